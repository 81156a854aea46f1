// Finding the boxes of a state chart.

import { contains } from '../geometry';
import type { Chart, Point, StateBox } from '../host';

export const NAME_HEIGHT = 30;
export const LINE_HEIGHT = 16;

/** `Start` and `Any` only mark where arrows begin. */
export function isMarker({ kind }: StateBox): boolean {
  return kind === 'Start' || kind === 'Any';
}

export function boxOf(chart: Chart, id: string | undefined): StateBox | undefined {
  return chart.states.find((box) => box.id === id);
}

/** The box, its parent, and so on out to the machine. */
export function outwardFrom(chart: Chart, box: StateBox | undefined): StateBox[] {
  return box ? [box, ...outwardFrom(chart, boxOf(chart, box.parent))] : [];
}

/** The innermost box at a point, of those that `allows` lets through. */
export function boxUnder(chart: Chart, at: Point, allows: (box: StateBox) => boolean): StateBox | undefined {
  return chart.states.findLast((box) => contains(box.rect, at, 6) && allows(box));
}

/** The state, or else the machine, in which something that is put at this point belongs. */
export function ownerAt(chart: Chart, at: Point): StateBox | undefined {
  return boxUnder(chart, at, (box) => !isMarker(box)) ?? chart.states[0];
}

export function textHeight({ notes, members }: StateBox): number {
  const lines = notes.length + members.length;
  return NAME_HEIGHT + (lines > 0 ? lines * LINE_HEIGHT + 8 : 0);
}

/** Whether the point is among the box's children, and not on its text or its border. */
export function isOnFloor(chart: Chart, box: StateBox, at: Point): boolean {
  const isOpen = box.parent === undefined || chart.states.some(({ parent }) => parent === box.id);
  return isOpen && contains(box.rect, at, -8) && at.y > box.rect.y + textHeight(box);
}
