// What the state chart and the flow graph each give the canvas.

import { Handle, Position, type Edge, type EdgeTypes, type Node, type NodeTypes } from '@xyflow/react';
import type { ReactNode } from 'react';
import { minus } from '../geometry';
import type { Point, Rect } from '../host';
import type { Action } from '../ui/Menu';

export interface Scene {
  nodes: Node[];
  edges: Edge[];
  nodeTypes: NodeTypes;
  edgeTypes: EdgeTypes;
  /** Whether a selecting box takes what it only touches. */
  selectsTouched: boolean;
  /** How to link things here, for the foot of the canvas. */
  hint: string;
  /** The boxes that can be selected, where they lie in the picture. */
  boxes: { id: string; rect: Rect }[];
  /** Adjusts the position of a box that is being dragged alone. */
  snap?: (id: string, position: Point) => Point;
  /** Called as boxes are dragged, with the pointer's place in the picture. */
  carry?: (ids: string[], pointer: Point) => void;
  /** Positions are measured from each box's parent. There is no pointer if a key moved them. */
  place: (positions: ReadonlyMap<string, Point>, pointer?: Point) => Promise<unknown>;
  /** Offers what can be added at this point of the window. */
  add: (at: Point, query?: string) => void;
  /** What can be done with the selection, in groups. */
  actions: () => Action[][];
  tidy: () => Promise<unknown>;
  paste?: (text: string) => Promise<unknown>;
}

/** The server routes the lines, so all of a box's lines hang on its corner, and learn from it only how far it has moved. */
export function Anchors(): ReactNode {
  return (
    <>
      <Handle type="source" position={Position.Top} isConnectable={false} />
      <Handle type="target" position={Position.Top} isConnectable={false} />
    </>
  );
}

const ANCHORS: Node['handles'] = (['source', 'target'] as const).map((type) => {
  return { type, position: Position.Top, x: 0, y: 0, width: 0, height: 0 };
});

/** The fields of a node whose size is known, so that it need not be in sight to be measured. */
export function boxAt(rect: Rect, parent: Point = { x: 0, y: 0 }): Pick<Node, 'position' | 'measured' | 'handles'> {
  const size = { width: Math.round(rect.width), height: Math.round(rect.height) };
  return { position: minus(rect, parent), ...size, measured: size, handles: ANCHORS };
}
