// What the graph editor's page and the extension say to each other. The extension adds the document to each request.

import type { FromGraph, ToGraph } from '../debug/protocol';
import type { Address, Edit, Edited, NodeId, Range, Refusal, Requests } from './protocol';

type Relayed<Name extends 'fits' | 'palette' | 'choices' | 'copy'> = {
  params: Omit<Requests[`versa/graph/${Name}`]['params'], 'uri' | 'folded'>;
  result: Exclude<Requests[`versa/graph/${Name}`]['result'], Refusal>;
};

/** What the page can ask for. Any of them may be answered with a `Refusal`. */
export interface Calls {
  /** A `view` message comes before the answer, and again whenever the picture changes. */
  show: { params: { address?: Address }; result: null };
  /** Sets the nodes of the present picture that are shown as formulas. */
  fold: { params: { nodes: NodeId[]; folded: boolean }; result: null };
  /** Applies the edit to the document. The new `view` comes before the answer. */
  edit: { params: { version: number; edit: Edit }; result: Change };
  fits: Relayed<'fits'>;
  palette: Relayed<'palette'>;
  choices: Relayed<'choices'>;
  /** Puts the text on the clipboard too. */
  copy: Relayed<'copy'>;
  readClipboard: { params: null; result: { text: string } };
  /** Marks a range in the text editors that are showing. With `open`, one is opened and gets the focus. */
  reveal: { params: { range?: Range; open?: boolean }; result: null };
  follow: { params: { cursor: boolean }; result: null };
  /** `linkGraph` acts on it. */
  debug: { params: FromGraph; result: null };
  history: { params: { step: 'undo' | 'redo' }; result: null };
}

export type FromWebview = {
  [Name in keyof Calls]: { id: number; name: Name; params: Calls[Name]['params'] };
}[keyof Calls];

/** An edit that was applied, and took the document from one version to another. */
export interface Change extends Pick<Edited, 'renamed' | 'created'> {
  from: number;
  to: number;
}

export type ToWebview =
  | { type: 'view'; packed: string; change?: Change }
  /** There is no view of the document as it stands. */
  | { type: 'trouble'; refusal: Refusal }
  | ToGraph
  | { type: 'select'; id?: string }
  | { type: 'answer'; id: number; result: Calls[keyof Calls]['result'] | Refusal };

export function isRefusal(result: unknown): result is Refusal {
  return typeof result === 'object' && result !== null && 'refused' in result;
}
