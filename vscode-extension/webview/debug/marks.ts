// Finds the elements of a picture that a run's places and the file's breakpoints stand for.

import type { Place, ToGraph } from '../../src/debug/protocol';
import { keyOf } from '../flow/pins';
import type { Chart, Flow, FlowNode, Link, Position, Range } from '../host';

/** How many frames a transition stays lit after it has fired. */
const AFTERGLOW = 20;

export interface Marks {
  /** The classes of nodes, links, states and arrows, by id. */
  looks: Map<string, string>;
  /** By the key of the pin. */
  values: Map<string, { value: string; fresh: boolean }>;
}

/** Something that can be stopped at, with the breakpoints that it has. */
export interface Stoppable {
  id: string;
  range: Range;
  breakpoints: ToGraph['breakpoints'];
}

const order = (a: Position, b: Position) => a.line - b.line || a.character - b.character;
const holds = ({ start, end }: Range, at: Position) => order(start, at) <= 0 && order(at, end) < 0;
const spell = (...positions: Position[]) => positions.map(({ line, character }) => `${line}:${character}`).join('-');

export function isStatement({ inputs }: FlowNode): boolean {
  return inputs.some(({ kind }) => kind === 'exec');
}

/** In the order of the text. */
export function stoppables(picture: Chart | Flow, breakpoints: ToGraph['breakpoints']): Stoppable[] {
  const states = picture.kind === 'chart' ? picture.states.filter(({ parent }) => parent !== undefined) : [];
  const elements =
    picture.kind === 'flow'
      ? picture.nodes.filter((node) => isStatement(node) && !node.loose)
      : [
          ...states.map(({ id, headRange }) => ({ id, range: headRange })),
          ...picture.arrows.filter(({ kind }) => kind !== 'initial'),
        ];
  const all = elements.flatMap(({ id, range }): Stoppable[] => (range ? [{ id, range, breakpoints: [] }] : []));
  all.sort((a, b) => order(a.range.start, b.range.start));
  for (const at of breakpoints) {
    // One with no column is on its line's first.
    const found =
      at.character === 0
        ? all.find(({ range }) => range.start.line === at.line)
        : all.findLast(({ range }) => holds(range, at));
    found?.breakpoints.push(at);
  }
  return all;
}

export function marksOf(picture: Chart | Flow | undefined, { activity, breakpoints }: Omit<ToGraph, 'type'>): Marks {
  const marks: Marks = { looks: new Map(), values: new Map() };
  if (!picture) return marks;
  const mark = (id: string | undefined, look: string) =>
    id && marks.looks.set(id, `${marks.looks.get(id) ?? ''} ${look}`);
  const places = stoppables(picture, breakpoints);
  const at = ({ range }: Partial<Place>) => range && places.findLast((it) => holds(it.range, range.start))?.id;
  for (const { id, breakpoints } of places) {
    if (breakpoints.length > 0)
      mark(id, breakpoints.some(({ enabled }) => enabled) ? 'breakpoint' : 'breakpoint disabled');
  }
  if (!activity) return marks;
  if (activity.current) mark(at(activity.current), 'current');
  if (picture.kind === 'chart') {
    for (const state of activity.states) mark(at(state), 'running');
    const fired = activity.timeline.filter(
      ({ frame }) => frame <= activity.frame && frame > activity.frame - AFTERGLOW,
    );
    for (const moment of fired) mark(at(moment), 'running');
    return marks;
  }

  const starts = new Set(
    [...activity.statements, ...(activity.current ? [activity.current] : [])].map(({ range }) => spell(range.start)),
  );
  const ran = new Set(places.filter(({ range }) => starts.has(spell(range.start))).map(({ id }) => id));
  if (ran.size > 0) ran.add(picture.nodes.find(({ entry }) => entry)?.id ?? '');
  for (const id of ran) mark(id, 'running');
  for (const link of taken(picture.links, ran)) mark(link.id, 'running');
  const pins = new Map(activity.pins.map((pin) => [spell(pin.range.start, pin.range.end), pin]));
  for (const { id, kind, range, route, from, to } of picture.links) {
    const seen = kind === 'data' && range && pins.get(spell(range.start, range.end));
    if (!seen) continue;
    if (seen.fresh) mark(id, 'running');
    if (seen.fresh || !marks.values.has(keyOf(from))) marks.values.set(keyOf(from), seen);
    if (!route) marks.values.set(keyOf(to), seen);
  }
  return marks;
}

/** The execution links between nodes that ran, less those that only skip a branch that ran. */
function taken(links: Link[], ran: Set<string>): Link[] {
  const between = links.filter(({ kind, from, to }) => kind === 'exec' && ran.has(from.node) && ran.has(to.node));
  const [leaving, arriving] = [
    Map.groupBy(between, ({ from }) => from.node),
    Map.groupBy(between, ({ to }) => to.node),
  ];
  const isSure = ({ to }: Link) => arriving.get(to.node)?.length === 1;
  const hasSureRival = ({ from }: Link) =>
    leaving.get(from.node)?.some((other) => other.from.pin !== from.pin && isSure(other));
  return between.filter((link) => isSure(link) || !hasSureRival(link));
}
