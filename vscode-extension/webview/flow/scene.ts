import { boxAt, type Scene } from '../canvas/scene';
import { flowEditor } from '../edits';
import { least, sagging } from '../geometry';
import type { Flow, Point } from '../host';
import { paste, selectionActions } from './actions';
import { LinkLine, type LinkEdge } from './LinkLine';
import { NodeBox, type BoxNode } from './NodeBox';
import { paletteFor } from './palette';
import { keyOf, pointOf, refOf, socketsOf } from './pins';

const nodeTypes = { box: NodeBox };
const edgeTypes = { link: LinkLine };

/** A dragged node jumps this far to make one of its links level. */
const MAGNET = 7;

export function flowScene(flow: Flow): Scene {
  const sockets = new Map(flow.nodes.flatMap(socketsOf).map((socket) => [keyOf(refOf(socket)), socket]));
  const nodes = flow.nodes.map((node): BoxNode => ({
    ...boxAt(node.rect),
    id: node.id,
    type: 'box',
    className: `category-${node.category}`,
    ariaRole: 'group',
    ariaLabel: node.title,
    data: { node },
  }));
  const edges = flow.links.flatMap((link): LinkEdge[] => {
    const [from, to, { id }] = [sockets.get(keyOf(link.from)), sockets.get(keyOf(link.to)), link];
    if (!from || !to) return [];
    const route = link.route ?? sagging(pointOf(from), pointOf(to));
    const ariaLabel = `Link from ${from.node.title} to ${to.node.title}`;
    return [{ id, type: 'link', source: from.node.id, target: to.node.id, ariaLabel, data: { link, route, from, to } }];
  });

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
