import * as vscode from 'vscode';
import type { FromWebview } from '../graph/messages';
import type { Position } from '../graph/protocol';
import type { GraphSession } from '../graph/session';
import type { Live } from './live';
import type { Place, ToGraph } from './protocol';

/** How long after the first sign of a stop the text may still come to cover the graph. */
const COVERING_MS = 1500;

/** Shows a graph editor its file's breakpoints and what the debugged run does in it, for as long as it is open. */
export function linkGraph(session: GraphSession, live: Live): vscode.Disposable {
  const [{ webview }, { document }] = [session.panel, session.text];
  const isHere = ({ path }: Partial<Place>) => path && vscode.Uri.file(path).toString() === document.uri.toString();
  const breakpoints = () =>
    vscode.debug.breakpoints
      .filter((it) => it instanceof vscode.SourceBreakpoint)
      .filter(({ location }) => location.uri.toString() === document.uri.toString());

  let lastStop = '';
  const post = () => {
    const all = live.activity;
    const here = <T extends Place>(places: T[]) => (document.isDirty ? [] : places.filter(isHere));
    const activity = all && {
      ...all,
      states: here(all.states),
      statements: here(all.statements),
      pins: here(all.pins),
      timeline: all.timeline.map((moment) => (isHere(moment) ? moment : { ...moment, range: undefined })),
      current: here(all.current ? [all.current] : [])[0],
    };
    const marks = breakpoints().map(({ location: { range }, enabled }) => {
      return { line: range.start.line, character: range.start.character, enabled };
    });
    void webview.postMessage({
      type: 'debug',
      activity,
      isUnsaved: document.isDirty,
      breakpoints: marks,
    } satisfies ToGraph);
    const stop = JSON.stringify([activity?.frame, activity?.current]);
    if (stop !== lastStop && activity?.current) session.goTo(activity.current.range.start);
    lastStop = stop;
  };

  const toggle = (at: Position, present: Position[]) => {
    const positionOf = ({ line, character }: Position) => new vscode.Position(line, character);
    const old = breakpoints().filter(({ location }) =>
      present.some((it) => location.range.start.isEqual(positionOf(it))),
    );
    if (old.length > 0) vscode.debug.removeBreakpoints(old);
    else vscode.debug.addBreakpoints([new vscode.SourceBreakpoint(new vscode.Location(document.uri, positionOf(at)))]);
  };

  // At a stop VS Code opens the text, over the graph that was being watched. It may do so before or after it names
  // the frame, and a stop at the same place names none.
  let covered: { wasActive: boolean; until?: number } | undefined;
  const uncover = () => {
    if (!covered || Date.now() > (covered.until ??= Date.now() + COVERING_MS)) return;
    const current = live.activity?.current;
    if (!current || isHere(current)) session.panel.reveal(undefined, !covered.wasActive);
  };

  return vscode.Disposable.from(
    live.onStop(() => (covered = session.panel.visible ? { wasActive: session.panel.active } : undefined)),
    vscode.debug.onDidChangeActiveStackItem((item) => item instanceof vscode.DebugStackFrame && uncover()),
    session.panel.onDidChangeViewState(() => !session.panel.visible && uncover()),
    live.watch('activity'),
    live.onActivity(post),
    vscode.debug.onDidChangeBreakpoints(post),
    vscode.workspace.onDidChangeTextDocument((change) => change.document === document && post()),
    webview.onDidReceiveMessage(async ({ name, params }: FromWebview) => {
      if (name !== 'debug') return;
      if (params.do === 'listen') post();
      else if (params.do === 'toggleBreakpoint') toggle(params.at, params.present);
      else await live.control(params);
    }),
  );
}
