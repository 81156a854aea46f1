// Drawing arrows, moving their ends, and carrying states.

import { toWindow } from '../canvas/camera';
import type { Drag } from '../canvas/drag';
import { declarationEditor } from '../edits';
import { borderPoint, centre, contains, headOf, minus, pathOf, plus, rounded, straight } from '../geometry';
import type { Arrow, Chart, Point, Rect, StateBox } from '../host';
import { selectCreated } from '../navigation';
import { offerTrigger } from '../panels/DeclarationForm';
import { update, type Dragged } from '../store';
import { openPrompt } from '../ui/Prompt';
import { boxOf, boxUnder, isMarker, isOnFloor, outwardFrom, ownerAt } from './boxes';

/** A carried state stays in its parent, which then grows, until the pointer is this far outside. */
const PARENT_GRIP = 40;
const UNLIT: Dragged['lit'] = new Map();

/** The box that an arrow's end would be put on. */
function endAt(chart: Chart, at: Point, takesMarkers = false): StateBox | undefined {
  const box = boxUnder(chart, at, (box) => takesMarkers || !isMarker(box));
  return box && !isOnFloor(chart, box, at) ? box : undefined;
}

function arrowBetween(from: Rect, to: Rect, target: StateBox | undefined): Dragged {
  const route = straight(borderPoint(from, centre(to)), borderPoint(to, centre(from)));
  return { path: `${pathOf(route)} ${headOf(route)}`, look: 'arrow', lit: UNLIT, target: target?.id };
}

function dot(at: Point): Rect {
  return { ...at, width: 0, height: 0 };
}

/** Dropped on no state, the arrow leads to a new one. */
export function dragArrow(chart: Chart, source: StateBox): Drag {
  const send = declarationEditor();
  const connect = async (to: string, at: Point) => offerTrigger(await send({ op: 'connect', from: source.id, to }), at);
  return {
    over(at) {
      const target = endAt(chart, at);
      const text = !target ? 'To a new state' : target === source ? 'Back to itself' : undefined;
      const arrow = arrowBetween(source.rect, target && target !== source ? target.rect : dot(at), target);
      return { ...arrow, remark: text ? { at, text, isRefusal: false } : undefined };
    },
    async drop(at) {
      const [target, parent] = [endAt(chart, at), ownerAt(chart, at)];
      if (target) return connect(target.id, toWindow(at));
      if (!parent) return;
      const [inWindow, place] = [toWindow(at), rounded(minus(at, parent.rect))];
      const submit = async (name: string) => {
        const form = { kind: 'state', name: name || undefined } as const;
        const [added] = (await send({ op: 'add', parent: parent.id, form, at: place })).created;
        if (added) await connect(added, inWindow);
      };
      openPrompt({ at: inWindow, label: 'Name of the new state', submit });
    },
  };
}

export function dragArrowEnd(chart: Chart, arrow: Arrow, end: 'from' | 'to'): Drag {
  const send = declarationEditor();
  const fixed = boxOf(chart, end === 'from' ? arrow.to : arrow.from)?.rect ?? arrow.labelRect;
  return {
    over(at) {
      const target = endAt(chart, at, end === 'from');
      const loose = target && target.rect !== fixed ? target.rect : dot(at);
      return end === 'from' ? arrowBetween(loose, fixed, target) : arrowBetween(fixed, loose, target);
    },
    async drop(at) {
      const target = endAt(chart, at, end === 'from');
      if (target && target.id !== arrow[end])
        selectCreated(await send({ op: 'reconnect', arrow: arrow.id, [end]: target.id }));
    },
  };
}

/** The box that carried states would move into, unless they stay where they belong now. */
function newParent(chart: Chart, ids: string[], pointer: Point): StateBox | undefined {
  const parent = boxOf(chart, boxOf(chart, ids[0])?.parent);
  const isFree = (box: StateBox) => !isMarker(box) && !outwardFrom(chart, box).some(({ id }) => ids.includes(id));
  const under = boxUnder(chart, pointer, (box) => contains(box.rect, pointer) && isFree(box)) ?? chart.states[0];
  const isAround = under && outwardFrom(chart, parent).includes(under);
  if (!parent || under === parent || (isAround && contains(parent.rect, pointer, PARENT_GRIP))) return undefined;
  return ids.every((id) => boxOf(chart, id)?.parent === parent.id) ? under : undefined;
}

export function carryStates(chart: Chart, ids: string[], at: Point): void {
  const parent = newParent(chart, ids, at);
  const remark = parent && { at, text: `Move into ${parent.name}`, isRefusal: false };
  update({ dragged: { path: '', look: '', lit: UNLIT, target: parent?.id, remark } });
}

export async function placeStates(chart: Chart, positions: ReadonlyMap<string, Point>, pointer?: Point): Promise<void> {
  const send = declarationEditor();
  const parent = pointer && newParent(chart, [...positions.keys()], pointer);
  const states = [...positions].map(([address, to]) => ({ address, to }));
  if (!parent) {
    await send({ op: 'placeStates', states });
    return;
  }
  for (const { address, to } of states) {
    const corner = plus(boxOf(chart, boxOf(chart, address)?.parent)?.rect ?? parent.rect, to);
    await send({ op: 'reparent', address, parent: parent.id, at: rounded(minus(corner, parent.rect)) });
  }
}
