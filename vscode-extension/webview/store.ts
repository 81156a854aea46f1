// The editor's whole state. The script itself is only ever the server's last view of it.

import type { ReactNode } from 'react';
import { create } from 'zustand';
import { indexOutline, type Outline } from './outline';
import { vscode, type Address, type Change, type Chart, type Flow, type Point, type Refusal } from './host';
import type { Remembered, View } from './host';

/** A link or an arrow that is being dragged. */
export interface Dragged {
  path: string;
  /** The classes of its line. */
  look: string;
  /** How each pin or state that could take it is lit, by id. */
  lit: ReadonlyMap<string, 'fits' | 'converts' | 'risky'>;
  target?: string;
  remark?: { at: Point; text: string; isRefusal: boolean };
}

export interface State extends Omit<Remembered, 'address'> {
  /** That of the document, when it was drawn. It is absent until then. */
  version?: number;
  outline: Outline;
  picture?: Chart | Flow;
  /** Goes up with each change to another picture. */
  visit: number;
  /** The pictures that were shown before this one. */
  past: Address[];
  /** Why the picture is out of date. It can't be edited meanwhile. */
  trouble?: Refusal;
  /** The ids of nodes, links, states and arrows, and the addresses of declarations. */
  selection: ReadonlySet<string>;
  /** Where boxes have been dragged to, until the server has drawn them there. */
  moved: ReadonlyMap<string, Point>;
  dragged?: Dragged;
  popup?: { content: ReactNode; key: number };
  tip?: { content: ReactNode; near: DOMRect };
  notice?: string;
  /** How many of the user's requests are still under way. */
  attempts: number;
}

const ROOM_FOR_PANELS = 760;

export const useEditor = create<State>(() => ({
  outline: indexOutline([]),
  visit: 0,
  past: [],
  selection: new Set(),
  moved: new Map(),
  attempts: 0,
  showsPanels: window.innerWidth >= ROOM_FOR_PANELS,
  showsMinimap: true,
  followsCursor: true,
  ...vscode.getState(),
}));

export const { getState: state, setState: update } = useEditor;

export function receiveView({ version, outline, picture }: View, change?: Change): void {
  const old = state();
  const follow = (id: string) => change?.renamed[id] ?? id;
  const left = old.picture && follow(old.picture.address);
  const isSame = left === picture?.address;
  // What was selected or opened before an outside change may now be something else.
  const isForeign = !change && version !== old.version;
  update({
    version,
    outline: indexOutline(outline),
    picture,
    trouble: undefined,
    visit: old.visit + (isSame ? 0 : 1),
    past: [...old.past.map(follow), ...(left && !isSame ? [left] : [])].slice(-100),
    selection: new Set(isSame ? [...old.selection].map(follow) : []),
    ...((isForeign || change || !isSame) && { moved: new Map(), tip: undefined }),
    ...((isForeign || !isSame) && { popup: undefined }),
  });
}

export function messageOf(problem: unknown): string {
  return problem instanceof Error ? problem.message : String(problem);
}

/** Runs something that the user asked for, and shows the reason if it is refused. */
export function attempt(work: () => unknown): void {
  const count = (step: number) => update({ attempts: state().attempts + step });
  const run = async () => await work();
  count(1);
  run()
    .catch((problem: unknown) => update({ notice: messageOf(problem) }))
    .finally(() => count(-1));
}
