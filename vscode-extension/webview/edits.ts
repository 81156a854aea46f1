// Sending edits. Each is tied to the view in which the user began it, so it is refused if the text has changed since.

import { ask, type Change, type DeclarationEdit, type Edit, type FlowEdit, type InBody } from './host';
import { state, update } from './store';

/** The fields of an edit that hold ids or addresses. */
const NAMING = new Set(['address', 'addresses', 'parent', 'target', 'arrow', 'node', 'nodes', 'from', 'to']);

/** This editor's own latest changes, by the version that each started from. */
const changes = new Map<number, Change>();
const CHANGES_KEPT = 50;
let underWay = 0;
let lastEdit = Promise.resolve(true);

export function declarationEditor(): (edit: DeclarationEdit) => Promise<Change> {
  const version = editableVersion();
  return (edit) => send(version, edit);
}

export function flowEditor(): (edit: FlowEdit) => Promise<Change> {
  const { version, address } = shownBody();
  return (edit) => send(version, { ...edit, address });
}

export function shownBody(): Pick<InBody, 'version' | 'address'> {
  return { version: editableVersion(), address: state().picture?.address ?? '' };
}

function editableVersion(): number {
  const { version, trouble } = state();
  if (trouble?.cause === 'syntax') throw new Error('Mend the syntax error in the text first.');
  if (trouble || version === undefined) throw new Error(trouble?.refused ?? 'The graph is not ready yet.');
  return version;
}

/** Waits for the edits that are on their way, and tells whether the last of them was made. */
export async function editsSettled(): Promise<boolean> {
  return underWay === 0 || lastEdit;
}

function send(version: number, edit: Edit): Promise<Change> {
  underWay++;
  const sent = lastEdit
    .then(async () => {
      const change = await ask('edit', afterOwnChanges(version, edit));
      if (change.to > change.from) changes.set(change.from, change);
      for (const from of changes.keys()) if (changes.size > CHANGES_KEPT) changes.delete(from);
      return change;
    })
    .finally(() => underWay--);
  lastEdit = sent.then(
    () => true,
    () => {
      update({ moved: new Map() });
      return false;
    },
  );
  return sent;
}

/** A quick user begins an edit before the last one is drawn. */
function afterOwnChanges(version: number, edit: Edit): { version: number; edit: Edit } {
  const change = changes.get(version);
  if (!change) return { version, edit };
  const follow = (value: unknown): unknown =>
    typeof value === 'string' ? (change.renamed[value] ?? value) : Array.isArray(value) ? value.map(follow) : value;
  const reviver = (key: string, value: unknown) => (NAMING.has(key) ? follow(value) : value);
  return afterOwnChanges(change.to, JSON.parse(JSON.stringify(edit), reviver) as Edit);
}
