// What can be done with declarations, whether in a chart or in the panels.

import { declarationEditor } from '../edits';
import { ask, type Address, type Change, type Declaration, type Form, type Point } from '../host';
import { pictureOf, select, selectCreated, show } from '../navigation';
import { holdsMembers, nameOf, statesAround } from '../outline';
import { state } from '../store';
import { actions, type Action } from '../ui/Menu';
import { Picker, type Choice } from '../ui/Picker';
import { openPopup } from '../ui/Popup';
import { openPrompt } from '../ui/Prompt';
import { initialAction, offerTrigger, openForm } from './DeclarationForm';

export type NamedForm = Exclude<Form, { kind: 'handler' | 'use' | 'transition' }>;

export const ICONS: Record<Form['kind'], string> = {
  machine: 'type-hierarchy-sub',
  behaviour: 'symbol-interface',
  state: 'circle-large',
  handler: 'symbol-event',
  transition: 'arrow-right',
  use: 'plug',
  function: 'symbol-method',
  test: 'beaker',
  variable: 'symbol-variable',
  message: 'mail',
  struct: 'symbol-structure',
  enum: 'symbol-enum',
  import: 'references',
};

/** What a double click does: it opens the declaration's graph, or else what it has to edit. */
export async function activateDeclaration(address: Address, at: Point, opens?: Address): Promise<void> {
  const declaration = state().outline.byAddress.get(address);
  if (!declaration) return;
  if (holdsMembers(declaration)) {
    rename(declaration, at);
    return;
  }
  const hasFlow = ['handler', 'function', 'test'].includes(declaration.form.kind);
  const picture = hasFlow ? (opens ?? pictureOf(declaration)) : undefined;
  if (picture) await show(picture);
  else openForm(address, at);
}

export function declarationActions(ids: ReadonlySet<string>, at: Point): Action[][] {
  const { byAddress } = state().outline;
  const addresses = [...ids].filter((id) => byAddress.get(id)?.address === id);
  const only = addresses.length === 1 ? byAddress.get(addresses[0] ?? '') : undefined;
  const remove = async () => {
    await declarationEditor()({ op: 'remove', addresses });
    select([]);
  };
  const removal = addresses.length > 0 && { title: 'Delete', icon: 'trash', shortcut: 'Delete', run: remove };
  return [only ? actionsOn(only, at) : [], actions(removal)];
}

function actionsOn(declaration: Declaration, at: Point): Action[] {
  const { address, form, bodies } = declaration;
  const main = holdsMembers(declaration) ? undefined : pictureOf(declaration);
  const opening = bodies.map(({ address, part }) => ({
    title: part ? `Open “${part}”` : 'Open',
    icon: 'go-to-file',
    shortcut: address === main ? 'O' : undefined,
    run: () => show(address),
  }));
  const describe = () => {
    const send = declarationEditor();
    const submit = (comment: string) => send({ op: 'describe', address, comment });
    openPrompt({ at, label: 'Comment', value: declaration.comment, multiline: true, submit });
  };
  return actions(
    opening,
    holdsMembers(declaration) && {
      title: 'Add Inside…',
      icon: 'add',
      shortcut: 'Space',
      run: () => openMembers(address, at),
    },
    form.kind === 'state' &&
      actions(
        { title: 'Transition To…', icon: 'arrow-right', shortcut: 'L', run: () => openTargets(declaration, at) },
        initialAction(declaration),
      ),
    { title: 'Edit…', icon: 'settings', shortcut: 'Enter', run: () => openForm(address, at) },
    'name' in form && { title: 'Rename…', icon: 'edit', shortcut: 'F2', run: () => rename(declaration, at) },
    { title: 'Comment…', icon: 'comment', shortcut: 'C', run: describe },
  );
}

function rename(declaration: Declaration, at: Point): void {
  const [send, { address, form }] = [declarationEditor(), declaration];
  const submit = (name: string) => send({ op: 'change', address, form: { kind: form.kind, name } as Form });
  openPrompt({ at, label: `Name of the ${form.kind}`, value: nameOf(declaration), submit });
}

/** Asks for a name, and adds the declaration to `parent`, or else to the file. */
export function addNamed(form: NamedForm, at: Point, parent?: Address, place?: Point): void {
  const send = declarationEditor();
  const submit = async (name: string) => {
    await goToCreated(await send({ op: 'add', parent, form: { ...form, name: name || undefined }, at: place }), at);
  };
  openPrompt({ at, label: `Name of the new ${form.kind}`, submit });
}

async function goToCreated(change: Change, at: Point): Promise<void> {
  const created = state().outline.byAddress.get(change.created[0] ?? '');
  if (!created) return;
  const { kind } = created.form;
  const picture = ['machine', 'behaviour', 'function', 'test', 'handler'].includes(kind)
    ? pictureOf(created)
    : undefined;
  if (picture) {
    await show(picture);
    const { picture: shown } = state();
    if (shown?.kind === 'flow') select(shown.nodes.filter(({ entry }) => entry).map(({ id }) => id));
    return;
  }
  selectCreated(change);
  if (kind !== 'state' && kind !== 'import') openForm(created.address, at);
}

/** Offers what a machine or state can hold. A new state is put at `place`, measured from the owner's corner. */
export function openMembers(parent: Address, at: Point, place?: Point, initialQuery?: string): void {
  const [send, owner] = [declarationEditor(), state().outline.byAddress.get(parent)];
  if (!owner) return;
  const named = (title: string, group: string, category: string, doc: string, form: NamedForm): Choice => {
    return { title, group, category, doc, run: () => addNamed(form, at, parent, place) };
  };
  const unnamed = (title: string, group: string, category: string, form: Form): Choice => {
    return { title, group, category, run: async () => goToCreated(await send({ op: 'add', parent, form }), at) };
  };
  const fromAny = {
    title: 'transition from any',
    group: 'States',
    category: 'Flow',
    run: () => openTargets(owner, at, true),
  };
  const choices = ask('choices', { address: parent }).then(({ triggers, behaviours }) => [
    named('state', 'States', 'Flow', 'One child of a state is active at a time.', { kind: 'state' }),
    named('parallel state', 'States', 'Flow', 'All its children are active at once.', {
      kind: 'state',
      stateKind: 'parallel',
    }),
    named('final state', 'States', 'Flow', 'While it is active, its parent is `done`.', {
      kind: 'state',
      stateKind: 'final',
    }),
    ...(owner.members.some(holdsMembers) ? [{ ...fromAny, doc: 'A way out of whichever child is active.' }] : []),
    ...triggers.map((trigger) => unnamed(trigger, 'Handlers', 'Event', { kind: 'handler', trigger })),
    ...behaviours.map(({ name, ...rest }) =>
      unnamed(`use ${name}`, 'Behaviours', 'Message', { kind: 'use', behaviour: name, ...rest }),
    ),
    named('variable', 'Declarations', 'Variable', 'It is set afresh at each entry.', { kind: 'variable' }),
    named('function', 'Declarations', 'Call', 'It can be called here and in the states inside.', { kind: 'function' }),
  ]);
  const search = async (query: string) => matching(await choices, query);
  openPopup(<Picker {...{ at, search, initialQuery }} title={`Add to ${nameOf(owner)}`} placeholder="Search" />);
}

function openTargets(source: Declaration, at: Point, any = false): void {
  const send = declarationEditor();
  const choices = statesAround(state().outline, source.address).map(([target, title]) => ({
    title,
    group: 'States',
    category: 'Flow',
    run: async () =>
      offerTrigger(await send({ op: 'add', parent: source.address, form: { kind: 'transition', any, target } }), at),
  }));
  const title = `Transition from ${any ? 'any child of ' : ''}${nameOf(source)} to`;
  openPopup(
    <Picker at={at} title={title} placeholder="Search" search={(query) => Promise.resolve(matching(choices, query))} />,
  );
}

/** Those whose titles hold the query, the ones that start with it first. */
function matching(choices: Choice[], query: string): Choice[] {
  const place = ({ title }: Choice) => title.toLowerCase().indexOf(query.trim().toLowerCase());
  return choices.filter((choice) => place(choice) >= 0).sort((a, b) => Math.sign(place(a)) - Math.sign(place(b)));
}
