// What part of a picture is in sight. None of this reaches the document.

import type { Viewport } from '@xyflow/react';
import { centre, contains, minus, plus, times, union } from '../geometry';
import type { Address, Point, Rect } from '../host';

export const MIN_ZOOM = 0.03;
export const MAX_ZOOM = 2.5;
const LEGIBLE_ZOOM = 0.7;
const ROOMY_ZOOM = 1.15;
const MARGIN = 36;

const viewports = new Map<Address, Viewport>();
const shown = { address: '', viewport: { x: 0, y: 0, zoom: 1 } };
const watchers = new Set<() => void>();
let pointer: Point | undefined;

export function stage(): HTMLElement {
  return document.getElementById('stage') ?? document.body;
}

export function focusCanvas(): void {
  stage().focus({ preventScroll: true });
}

function frame(): Rect {
  return stage().getBoundingClientRect();
}

/**
 * Turns to a picture, as it was last seen. A new one starts whole, or at its top left if that would be illegible.
 * Without `bounds` it is the picture that is shown already, perhaps under a new address.
 */
export function turnTo(address: Address, bounds: Rect | undefined): void {
  shown.address = address;
  if (bounds) moveTo(viewports.get(address) ?? fitting(bounds, LEGIBLE_ZOOM));
}

export function viewport(): Viewport {
  return shown.viewport;
}

export function watchViewport(watcher: () => void): () => void {
  watchers.add(watcher);
  return () => watchers.delete(watcher);
}

export function moveTo(viewport: Viewport): void {
  shown.viewport = viewport;
  viewports.set(shown.address, viewport);
  for (const watcher of watchers) watcher();
}

function fitting(bounds: Rect, leastZoom: number): Viewport {
  const { width, height } = frame();
  const whole = Math.min((width - 2 * MARGIN) / bounds.width, (height - 2 * MARGIN) / bounds.height);
  const zoom = Math.max(leastZoom, Math.min(whole, ROOMY_ZOOM));
  // A small graph is kept toward the top left, since it grows to the right and down.
  const start = (room: number) => Math.max(MARGIN, room / 4);
  return {
    x: Math.round(start(width - bounds.width * zoom) - bounds.x * zoom),
    y: Math.round(start(height - bounds.height * zoom) - bounds.y * zoom),
    zoom,
  };
}

export function fit(bounds: Rect): void {
  moveTo(fitting(bounds, MIN_ZOOM));
}

export function zoomTo(wanted: number): void {
  const zoom = Math.min(MAX_ZOOM, Math.max(MIN_ZOOM, wanted));
  const middle = centre(frame());
  moveTo({ ...minus(minus(middle, frame()), times(toPicture(middle), zoom)), zoom });
}

export function panBy(step: Point): void {
  if (step.x || step.y) moveTo({ ...viewport(), ...plus(viewport(), step) });
}

/** Pans as little as will show the boxes, or their top left if they don't fit. */
export function bringIntoView(rects: Rect[]): void {
  if (rects.length === 0) return;
  const [rect, window, { zoom }] = [rects.reduce(union), frame(), viewport()];
  const corner = minus(toWindow(rect), window);
  const step = (start: number, size: number, room: number) => {
    if ((start >= 0 && start + size <= room) || (start <= 0 && start + size >= room)) return 0;
    return Math.max(MARGIN - start, Math.min(0, room - MARGIN - size - start));
  };
  panBy({ x: step(corner.x, rect.width * zoom, window.width), y: step(corner.y, rect.height * zoom, window.height) });
}

/** How far to pan in one frame while something is dragged to `at`. */
export function edgePull(at: Point): Point {
  const window = frame();
  const pull = (offset: number, size: number) =>
    Math.min(14, Math.max(0, 16 - offset) / 2) - Math.min(14, Math.max(0, offset - size + 16) / 2);
  return { x: pull(at.x - window.x, window.width), y: pull(at.y - window.y, window.height) };
}

export function toPicture(inWindow: Point): Point {
  return times(minus(minus(inWindow, frame()), viewport()), 1 / viewport().zoom);
}

export function toWindow(inPicture: Point): Point {
  return plus(plus(times(inPicture, viewport().zoom), viewport()), frame());
}

export function trackPointer(at: Point): void {
  pointer = at;
}

/** Where a key's action takes place in the window: at the pointer if that is over the canvas, or else in the middle. */
export function actionPoint(): Point {
  return pointer && contains(frame(), pointer) ? pointer : centre(frame());
}
