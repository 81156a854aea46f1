import { actionPoint, toPicture, toWindow } from '../canvas/camera';
import { boxAt, type Scene } from '../canvas/scene';
import { declarationEditor } from '../edits';
import { minus, plus, rounded } from '../geometry';
import type { Chart, StateBox } from '../host';
import { show } from '../navigation';
import { declarationActions, openMembers } from '../panels/declarations';
import { state } from '../store';
import { actions, type Action } from '../ui/Menu';
import { ArrowLine, type ArrowEdge } from './ArrowLine';
import { isMarker, NAME_HEIGHT, ownerAt } from './boxes';
import { carryStates, placeStates } from './gestures';
import { StateCard, type StateNode } from './StateCard';

const nodeTypes = { state: StateCard };
const edgeTypes = { arrow: ArrowLine };

/** Above every state, even one that is raised because it is selected. */
const ARROW_LAYER = 2000;

export function chartScene(chart: Chart): Scene {
  const boxes = new Map(chart.states.map((box) => [box.id, box]));
  const parents = new Set(chart.states.map(({ parent }) => parent));
  const depths = new Map<string | undefined, number>();
  const nodeOf = (box: StateBox): StateNode => {
    const parent = boxes.get(box.parent ?? '');
    const depth = (depths.get(box.parent) ?? -1) + 1;
    depths.set(box.id, depth);
    const isOpen = !parent || parents.has(box.id);
    const looks = [isOpen && 'open', parent?.kind === 'Parallel' && 'region'].filter(Boolean).join(' ');
    return {
      ...boxAt(box.rect, parent?.rect),
      id: box.id,
      type: 'state',
      parentId: box.parent,
      // Past the last shade, the last two take turns.
      className: `shade-${depth === 0 ? 0 : 2 - (depth % 2)}`,
      ariaRole: 'group',
      ariaLabel: box.kind === 'Start' ? `Start of ${parent?.name ?? ''}` : box.name,
      // Among its children a state is part of the canvas, where one can select and pan.
      ...(isOpen && { style: { pointerEvents: 'none' } }),
      ...((!parent || isMarker(box)) && { draggable: false }),
      ...(isMarker(box) && { selectable: false }),
      data: { chart, box, looks },
    };
  };
  const edges = chart.arrows.flatMap((arrow): ArrowEdge[] => {
    const [from, to] = [boxes.get(arrow.from), boxes.get(arrow.to)];
    if (!from || !to) return [];
    const data = { chart, arrow, from: from.rect, to: to.rect };
    const ariaLabel = `Arrow from ${from.kind === 'Start' ? 'the start' : from.name} to ${to.name}`;
    return [{ id: arrow.id, type: 'arrow', source: from.id, target: to.id, zIndex: ARROW_LAYER, ariaLabel, data }];
  });

  const selectionActions = (): Action[][] => {
    const { selection } = state();
    const box = chart.states.find(({ id }) => selection.has(id));
    const arrow = chart.arrows.find(({ id }) => selection.has(id));
    const opens = arrow?.kind === 'request' ? arrow.opens : undefined;
    return [
      actions(
        opens !== undefined && {
          title: 'Open Its Handler',
          icon: 'go-to-file',
          shortcut: 'Enter',
          run: () => show(opens),
        },
      ),
      ...declarationActions(selection, box ? toWindow(plus(box.rect, { x: 8, y: NAME_HEIGHT })) : actionPoint()),
    ];
  };

  return {
    nodes: chart.states.map(nodeOf),
    edges,
    nodeTypes,
    edgeTypes,
    selectsTouched: false,
    hint: 'Drag from a state’s edge for a transition',
    boxes: chart.states.filter((box) => !isMarker(box) && box.parent !== undefined),
    carry: (ids, pointer) => carryStates(chart, ids, pointer),
    place: (positions, pointer) => placeStates(chart, positions, pointer),
    add(at, query) {
      const owner = ownerAt(chart, toPicture(at));
      if (owner) openMembers(owner.id, at, rounded(minus(toPicture(at), owner.rect)), query);
    },
    actions: selectionActions,
    tidy: () => declarationEditor()({ op: 'tidyChart', address: chart.address }),
  };
}
