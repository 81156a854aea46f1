// The graph editor while a script is debugged: what lights up, the values on the pins, breakpoints and the timeline.

import './debugging.css';
import type { ReactNode } from 'react';
import { create } from 'zustand';
import type { FromGraph, ToGraph } from '../../src/debug/protocol';
import { ask, type Flow } from '../host';
import { attempt, state, useEditor } from '../store';
import type { Action } from '../ui/Menu';
import { isStatement, marksOf, stoppables, type Marks } from './marks';
import { Timeline } from './Timeline';

const useDebug = create<Omit<ToGraph, 'type'> & Marks>(() => ({
  isUnsaved: false,
  breakpoints: [],
  looks: new Map(),
  values: new Map(),
}));

function send(message: FromGraph): void {
  attempt(() => ask('debug', message));
}

export function listenToDebugger(): void {
  useEditor.subscribe(({ picture }, old) => {
    if (picture !== old.picture) useDebug.setState(marksOf(picture, useDebug.getState()));
  });
  send({ do: 'listen' });
}

export function receiveDebug({ activity, isUnsaved, breakpoints }: ToGraph): void {
  const received = { activity, isUnsaved, breakpoints };
  useDebug.setState({ ...received, ...marksOf(state().picture, received) });
}

/** The classes of a node, link, state or arrow. */
export function useDebugLook(id: string): string {
  return useDebug(({ looks }) => looks.get(id) ?? '');
}

export function PinValue({ pin }: { pin: string }): ReactNode {
  const value = useDebug(({ values }) => values.get(pin)?.value);
  const isFresh = useDebug(({ values }) => values.get(pin)?.fresh);
  if (value === undefined) return null;
  const short = value.startsWith('"') ? value : value.replace(/\d+\.\d{4,}/g, (number) => Number(number).toFixed(3));
  return (
    <output className={`last-value ${isFresh ? '' : 'old'}`} title={value}>
      {short.replace(/^vec\d/, '')}
    </output>
  );
}

export function DebugTimeline(): ReactNode {
  const activity = useDebug(({ activity }) => activity);
  const isUnsaved = useDebug(({ isUnsaved }) => isUnsaved);
  const remark = isUnsaved ? 'Save, and the run takes your changes.' : undefined;
  return activity && <Timeline activity={activity} control={send} remark={remark} />;
}

/** A node that only gives a value stands for the statement that it feeds, and the entry for the first. */
function statementOf({ nodes, links }: Flow, id: string): string | undefined {
  let node = nodes.find((it) => it.id === id);
  // A faulty graph may have a cycle of values.
  for (let steps = 0; node && !isStatement(node) && steps < nodes.length; steps++) {
    const { id, entry } = node;
    const onward = links.find(({ kind, from }) => from.node === id && (kind === 'exec' || !entry));
    node = nodes.find((it) => it.id === onward?.to.node);
  }
  return node?.id;
}

/** For the one node, state or arrow that is selected. */
export function breakpointActions(): Action[] {
  const { picture, selection } = state();
  const [selected] = selection;
  if (!picture || selected === undefined || selection.size > 1) return [];
  const id = picture.kind === 'flow' ? statementOf(picture, selected) : selected;
  const place = stoppables(picture, useDebug.getState().breakpoints).find((it) => it.id === id);
  if (!place) return [];
  const title = place.breakpoints.length > 0 ? 'Remove Breakpoint' : 'Add Breakpoint';
  const run = () => ask('debug', { do: 'toggleBreakpoint', at: place.range.start, present: place.breakpoints });
  return [{ title, icon: 'debug-breakpoint', shortcut: 'F9', run }];
}
