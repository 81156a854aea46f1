import { boxAt, type Scene } from '../canvas/scene';
import { flowEditor } from '../edits';
import { least, sagging } from '../geometry';
import type { Flow, FlowNode, Link, Point } from '../host';
import { paste, selectionActions } from './actions';
import { LinkLine, type LinkEdge } from './LinkLine';
import { NodeBox, type BoxNode } from './NodeBox';
import { paletteFor } from './palette';
import { pointOf, socketsOf } from './pins';

const nodeTypes = { box: NodeBox };
const edgeTypes = { link: LinkLine };

/** A dragged node jumps this far to make one of its links level. */
const MAGNET = 7;

// What is unchanged keeps its object from one view to the next, and is then not drawn again.
const boxes = new WeakMap<FlowNode, BoxNode>();
const lines = new WeakMap<Link, LinkEdge>();

function boxOf(node: FlowNode): BoxNode {
  const box = boxes.get(node) ?? {
    ...boxAt(node.rect),
    id: node.id,
    type: 'box',
    className: `category-${node.category}`,
    ariaRole: 'group',
    ariaLabel: node.title,
    data: { node },
  };
  boxes.set(node, box);
  return box;
}

function lineOf(link: Link, source: FlowNode | undefined, target: FlowNode | undefined): LinkEdge | undefined {
  const known = lines.get(link);
  if (known?.data && known.data.from.node === source && known.data.to.node === target) return known;
  const from = source && socketsOf(source).find(({ pin }) => pin.id === link.from.pin);
  const to = target && socketsOf(target).find(({ pin }) => pin.id === link.to.pin);
  if (!from || !to) return undefined;
  const data = { link, from, to, route: link.route ?? sagging(pointOf(from), pointOf(to)) };
  const ariaLabel = `Link from ${from.node.title} to ${to.node.title}`;
  const line = { id: link.id, type: 'link', source: from.node.id, target: to.node.id, ariaLabel, data };
  lines.set(link, line);
  return line;
}

export function flowScene(flow: Flow): Scene {
  const byId = new Map(flow.nodes.map((node) => [node.id, node]));
  const nodes = flow.nodes.map(boxOf);
  const edges = flow.links.flatMap((link) => lineOf(link, byId.get(link.from.node), byId.get(link.to.node)) ?? []);

  const snap = (id: string, position: Point): Point => {
    const levels = edges.flatMap(({ source, target, data }) => {
      if (!data || (source === id) === (target === id)) return [];
      const [own, other] = source === id ? [data.from, data.to] : [data.to, data.from];
      return [pointOf(other).y - own.pin.y];
    });
    const y = least(levels, (level) => Math.abs(level - position.y));
    return y !== undefined && Math.abs(y - position.y) <= MAGNET ? { x: position.x, y } : position;
  };

  return {
    nodes,
    edges,
    nodeTypes,
    edgeTypes,
    selectsTouched: true,
    hint: 'Drag from a pin to link ',
    boxes: flow.nodes,
    snap,
    place: (positions) => flowEditor()({ op: 'move', nodes: [...positions].map(([node, to]) => ({ node, to })) }),
    add: (at, query) => paletteFor()(at, query),
    actions: () => selectionActions(flow),
    tidy: () => flowEditor()({ op: 'tidy' }),
    paste: (text) => paste(flow, text),
  };
}
