import type { PointerEvent as ReactPointerEvent } from 'react';
import { distance } from '../geometry';
import type { Point } from '../host';
import { attempt, state, update, type Dragged } from '../store';
import { pointerOf } from '../ui/Popup';
import { edgePull, panBy, toPicture } from './camera';

/** Dragging out a link or an arrow. Points are in the picture. */
export interface Drag {
  over(at: Point): Dragged;
  drop(at: Point, event: PointerEvent): unknown;
}

/** A press that moves less than this is a click. */
const SLACK = 4;

/** Follows a press until it is let go. The canvas pans at its edges, and Escape cancels. */
export function followDrag(press: ReactPointerEvent, begin: () => Drag, click?: () => unknown): void {
  if (press.button !== 0) return;
  const [start, { visit }] = [pointerOf(press), state()];
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  let [pointer, drag]: [Point, Drag | undefined] = [start, undefined];

  const stop = () => {
    listening.abort();
    update({ dragged: undefined });
  };
  const draw = () => {
    if (listening.signal.aborted) return;
    if (state().visit !== visit) {
      stop();
      return;
    }
    panBy(edgePull(pointer));
    update({ dragged: drag?.over(toPicture(pointer)) });
    requestAnimationFrame(draw);
  };
  const move = (event: PointerEvent) => {
    pointer = pointerOf(event);
    if (drag || distance(pointer, start) < SLACK) return;
    attempt(() => {
      try {
        drag = begin();
      } finally {
        if (drag) draw();
        else stop();
      }
    });
  };
  const release = (event: PointerEvent) => {
    stop();
    attempt(() => (drag ? drag.drop(toPicture(pointerOf(event)), event) : click?.()));
  };
  const cancel = (event: KeyboardEvent) => {
    if (event.key !== 'Escape') return;
    event.stopPropagation();
    stop();
  };
  window.addEventListener('pointermove', move, options);
  window.addEventListener('pointerup', release, options);
  window.addEventListener('pointercancel', stop, options);
  window.addEventListener('keydown', cancel, options);
}
