// What `versa dap` adds to the Debug Adapter Protocol, and what the extension passes on to its pages.

import type { Position, Range } from '../graph/protocol';

export interface Place {
  path: string;
  range: Range;
}

/** The event `versa/activity`: what the instance in focus is doing. */
export interface Activity {
  frame: number;
  /** The frames that `versa/goTo` reaches. */
  firstFrame: number;
  lastFrame: number;
  stopped: boolean;
  /** Such as `Guard#3`. */
  instance: string;
  /** Whether breakpoints hold for it alone. */
  chosen: boolean;
  states: (Place & { name: string })[];
  /** Those that it has run in this frame. */
  statements: Place[];
  /** The last value of each data link, at its use. It is `fresh` if it is from this frame. */
  pins: (Place & { value: string; fresh: boolean })[];
  timeline: Moment[];
  /** The statement, state or transition that it has stopped at inside a frame. */
  current?: Place;
}

export interface Moment extends Partial<Place> {
  frame: number;
  event: 'spawn' | 'transition' | 'send' | 'receive' | 'destroy';
  subject: string;
}

/** The event `versa/shapes`. In a very full world, `shapes` has fewer than `count`. */
export interface Shapes {
  frame: number;
  count: number;
  shapes: Shape[];
}

export type Vector = [x: number, y: number, z: number];

export interface Shape {
  entity: string;
  kind: 'sphere' | 'box' | 'capsule';
  /** From side to side, with its scale. */
  size: Vector;
  position: Vector;
  rotation: [...Vector, w: number];
  color: [red: number, green: number, blue: number, opacity: number];
}

/** What a page's timeline asks for. */
export type Control = { do: 'pause' | 'continue' | 'back' | 'forward' | 'choose' } | { do: 'goTo'; frame: number };

export type FromGraph = Control | { do: 'listen' } | { do: 'toggleBreakpoint'; at: Position; present: Position[] };

export interface ToGraph {
  type: 'debug';
  /** With only the places in this file. */
  activity?: Activity;
  /** Whether the file has changes that the run hasn't got, so that its places don't fit. */
  isUnsaved: boolean;
  breakpoints: (Position & { enabled: boolean })[];
}

export type FromPlay = Control | { do: 'listen' } | { do: 'start' } | { do: 'key'; key: string; down: boolean };

export type ToPlay = { type: 'shapes'; shapes: Shapes } | { type: 'activity'; activity?: Activity };
