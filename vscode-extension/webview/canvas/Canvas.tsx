import { Background, MiniMap, ReactFlow, SelectionMode, ViewportPortal } from '@xyflow/react';
import type { Edge, EdgeChange, Node, NodeChange } from '@xyflow/react';
import { useMemo, useRef, useSyncExternalStore, type MouseEvent as ReactMouseEvent, type ReactNode } from 'react';
import { breakpointActions } from '../debug/debugging';
import { rounded } from '../geometry';
import type { Point } from '../host';
import { markInText } from '../navigation';
import { attempt, state, update, useEditor } from '../store';
import { Icon } from '../ui/Icon';
import { openMenu } from '../ui/Menu';
import { pointerOf } from '../ui/Popup';
import { Message } from '../ui/Message';
import { Tip } from '../ui/Tip';
import { MAX_ZOOM, MIN_ZOOM, moveTo, toPicture, toWindow, viewport, watchViewport } from './camera';
import type { Scene } from './scene';

/** In a larger picture, only what is in sight is drawn. */
const ALWAYS_DRAWN = 120;
const PANNING_BUTTONS = [1, 2];
const ADDING_KEYS = ['Shift', 'Control', 'Meta'];

export function useZoom(): number {
  return useSyncExternalStore(watchViewport, () => viewport().zoom);
}

/** Panning, zooming, selecting and moving, which are the same in every picture. */
export function Canvas({ scene }: { scene: Scene }): ReactNode {
  const selection = useEditor(({ selection }) => selection);
  const moved = useEditor(({ moved }) => moved);
  const isLocked = useEditor(({ trouble }) => trouble !== undefined);
  const showsMinimap = useEditor(({ showsMinimap }) => showsMinimap);
  const shown = useSyncExternalStore(watchViewport, viewport);
  const isBoxing = useRef(false);

  const nodes = useMemo(
    () =>
      scene.nodes.map((node) => {
        const [selected, position] = [selection.has(node.id), moved.get(node.id)];
        return selected || position ? { ...node, selected, position: position ?? node.position } : node;
      }),
    [scene, selection, moved],
  );
  const edges = useMemo(
    () => scene.edges.map((edge) => (selection.has(edge.id) ? { ...edge, selected: true } : edge)),
    [scene, selection],
  );

  const apply = (changes: Iterable<NodeChange | EdgeChange>) => {
    const all = [...changes];
    const moves = all.flatMap((it) => (it.type === 'position' && it.position ? [[it.id, it.position] as const] : []));
    const snap = (id: string, to: Point) => rounded((moves.length === 1 ? scene.snap?.(id, to) : undefined) ?? to);
    if (moves.length > 0)
      update({ moved: new Map([...state().moved, ...moves.map(([id, to]) => [id, snap(id, to)] as const)]) });

    const picks = all.filter((change) => change.type === 'select');
    if (picks.length === 0) return;
    const drawn = new Set([...scene.nodes, ...scene.edges].map(({ id }) => id));
    const selection = new Set([...state().selection].filter((id) => drawn.has(id)));
    for (const { id, selected } of picks) selection[selected ? 'add' : 'delete'](id);
    update({ selection });
  };
  const openMenuFor = (event: ReactMouseEvent, { id }: Node | Edge) => {
    event.preventDefault();
    if (!state().selection.has(id)) update({ selection: new Set([id]) });
    markInText();
    openMenu(pointerOf(event), ...scene.actions(), breakpointActions());
  };

  return (
    <ReactFlow
      nodes={nodes}
      edges={edges}
      nodeTypes={scene.nodeTypes}
      edgeTypes={scene.edgeTypes}
      viewport={shown}
      onViewportChange={moveTo}
      minZoom={MIN_ZOOM}
      maxZoom={MAX_ZOOM}
      className={shown.zoom < 0.35 ? 'distant' : undefined}
      onlyRenderVisibleElements={nodes.length > ALWAYS_DRAWN}
      attributionPosition="top-right"
      panOnDrag={PANNING_BUTTONS}
      panActivationKeyCode="Alt"
      paneDragThreshold={3}
      zoomOnDoubleClick={false}
      selectionOnDrag
      selectionMode={scene.selectsTouched ? SelectionMode.Partial : SelectionMode.Full}
      selectionKeyCode={null}
      multiSelectionKeyCode={ADDING_KEYS}
      deleteKeyCode={null}
      disableKeyboardA11y
      nodesFocusable={false}
      edgesFocusable={false}
      nodesConnectable={false}
      nodesDraggable={!isLocked}
      nodeDragThreshold={3}
      elevateEdgesOnSelect={false}
      onNodesChange={apply}
      onEdgesChange={(changes) => {
        // A box takes nodes and states alone: deleting their lines too would cut the chains that they stand in.
        if (!isBoxing.current) apply(changes);
      }}
      onSelectionStart={() => {
        isBoxing.current = true;
        update({ selection: new Set() });
      }}
      onSelectionEnd={() => {
        isBoxing.current = false;
        markInText();
      }}
      onNodeClick={() => markInText()}
      onEdgeClick={() => markInText()}
      onPaneClick={() => {
        update({ selection: new Set() });
        markInText();
      }}
      onNodeDrag={(event, _, carried) => {
        if ('clientX' in event)
          scene.carry?.(
            carried.map(({ id }) => id),
            toPicture(pointerOf(event)),
          );
      }}
      onNodeDragStop={(event, _, carried) => {
        const positions = new Map(carried.map(({ id, position }) => [id, state().moved.get(id) ?? rounded(position)]));
        update({ dragged: undefined });
        attempt(() => scene.place(positions, 'clientX' in event ? toPicture(pointerOf(event)) : undefined));
      }}
      onNodeContextMenu={openMenuFor}
      onEdgeContextMenu={openMenuFor}
      onPaneContextMenu={(event) => attempt(() => scene.add(pointerOf(event)))}
      onDoubleClick={(event) => {
        if ((event.target as Element).matches('.react-flow__pane')) attempt(() => scene.add(pointerOf(event)));
      }}
    >
      <Background gap={20} size={1.5} />
      {showsMinimap && <MiniMap pannable zoomable nodeBorderRadius={6} nodeClassName={classOf} style={MINIMAP_SIZE} />}
      <DraggedLine />
    </ReactFlow>
  );
}

const MINIMAP_SIZE = { width: 140, height: 92 };

function classOf({ className }: Node): string {
  return className ?? '';
}

function DraggedLine(): ReactNode {
  const dragged = useEditor(({ dragged }) => dragged);
  if (!dragged) return null;
  const { remark } = dragged;
  const near = remark && toWindow(remark.at);
  return (
    <>
      <ViewportPortal>
        <svg className="dragged">
          <path className={dragged.look} d={dragged.path} />
        </svg>
      </ViewportPortal>
      {near && (
        <Tip side="bottom" near={new DOMRect(near.x + 12, near.y - 8, 0, 24)}>
          <p className={`problem ${remark.isRefusal ? 'error' : ''}`}>
            <Icon name={remark.isRefusal ? 'circle-slash' : 'check'} />
            <Message text={remark.text} />
          </p>
        </Tip>
      )}
    </>
  );
}
