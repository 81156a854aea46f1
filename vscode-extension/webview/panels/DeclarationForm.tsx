import { useEffect, useState, type ReactNode } from 'react';
import { boxOf, outwardFrom } from '../chart/boxes';
import { decorationOf } from '../decoration';
import { declarationEditor, editsSettled } from '../edits';
import { ask, type Address, type Change, type Choices, type Declaration, type Form, type Point } from '../host';
import { select, selectCreated, show } from '../navigation';
import { statesAround } from '../outline';
import { state, useEditor } from '../store';
import { Row, SelectRow, TextRow } from '../ui/fields';
import { Button, IconButton } from '../ui/Icon';
import type { Action } from '../ui/Menu';
import { openPopup, Popup, useClose } from '../ui/Popup';
import { Parameters } from './Parameters';

/** Selects the declaration, and opens its form over the canvas. */
export function openForm(address: Address, at: Point): void {
  select([address]);
  openPopup(<FormPopup at={at} />);
}

/** A transition without a trigger fires at once, which is seldom what is meant. */
export function offerTrigger(change: Change, at: Point): void {
  selectCreated(change);
  const created = state().outline.byAddress.get(change.created[0] ?? '');
  if (created?.form.kind === 'transition') openForm(created.address, at);
}

/** For a state of the chart that is shown, unless its parent starts in it already. */
export function initialAction({ address }: Declaration): Action | undefined {
  const { picture } = state();
  if (picture?.kind !== 'chart') return undefined;
  const [box, parent] = outwardFrom(picture, boxOf(picture, address));
  if (!box || box.initial || !parent || parent.kind === 'Parallel') return undefined;
  return {
    title: 'Make Initial',
    icon: 'circle-filled',
    shortcut: 'I',
    run: () => declarationEditor()({ op: 'setInitial', address }),
  };
}

/** It follows the selection, since that follows a declaration whose address changes. */
function FormPopup({ at }: { at: Point }): ReactNode {
  const close = useClose();
  const declaration = useEditor(({ outline, selection: [address] }) => outline.byAddress.get(address ?? ''));
  if (!declaration) return null;
  return (
    <Popup
      at={at}
      label={declaration.title}
      className="form"
      onLeave={() => (document.activeElement as HTMLElement | null)?.blur()}
      onKeyDown={({ key, shiftKey, target }) => {
        if (key !== 'Enter' || shiftKey || !(target instanceof HTMLTextAreaElement)) return;
        void editsSettled().then((succeeded) => succeeded && close());
      }}
    >
      <h2>{declaration.title}</h2>
      <DeclarationForm declaration={declaration} autoFocus />
    </Popup>
  );
}

const NO_CHOICES: Choices = { triggers: [], messages: [], behaviours: [], types: [] };

function useChoices(address: Address): Choices {
  const version = useEditor(({ version }) => version);
  const [choices, setChoices] = useState(NO_CHOICES);
  useEffect(() => {
    // Without them a field still takes what is typed.
    ask('choices', { address }).then(setChoices, () => setChoices(NO_CHOICES));
  }, [address, version]);
  return choices;
}

function plain<Word extends string>(...words: Word[]): (readonly [Word, string])[] {
  return words.map((word) => [word, word]);
}

type Fields = { [Kind in Form as Kind['kind']]: Partial<Kind> }[Form['kind']];

export function DeclarationForm({
  declaration,
  autoFocus,
}: {
  declaration: Declaration;
  autoFocus?: boolean;
}): ReactNode {
  const { address, form, bodies } = declaration;
  const choices = useChoices(address);
  const change = (fields: Fields) =>
    declarationEditor()({ op: 'change', address, form: { ...fields, kind: form.kind } });
  const text = (label: string, field: string, value: string | undefined) => {
    return { label, value: value ?? '', change: (text: string) => change({ [field]: text }) };
  };
  /** Opens one of its graphs, which `fields` makes if it has none yet. */
  const opener = (part: string, fields?: Fields) => {
    const open = async () => {
      let owner: Declaration | undefined = declaration;
      if (fields && !bodies.some((body) => body.part === part)) {
        const { renamed } = await change(fields);
        owner = state().outline.byAddress.get(renamed[address] ?? address);
      }
      const body = owner?.bodies.find((body) => body.part === part);
      if (body) await show(body.address);
    };
    const isOffered = fields ?? bodies.some((body) => body.part === part);
    return (
      isOffered && <IconButton icon="type-hierarchy" title={`Open ${part || 'the value'} as a graph`} run={open} />
    );
  };

  const rows = (): ReactNode => {
    switch (form.kind) {
      case 'machine':
      case 'behaviour':
      case 'message':
      case 'struct':
      case 'function':
        return (
          <>
            <Parameters
              label={form.kind === 'struct' ? 'Field' : 'Parameter'}
              list={form.parameters ?? []}
              types={choices.types}
              takesRef={form.kind === 'function'}
              change={(parameters) => change({ parameters })}
            />
            {form.kind === 'function' && (
              <TextRow {...text('Result', 'results', form.results)} placeholder="none" suggestions={choices.types} />
            )}
          </>
        );
      case 'variable':
        return (
          <>
            <SelectRow
              label="Kind"
              value={form.keyword ?? 'var'}
              options={plain('var', 'const', 'wire')}
              change={(keyword) => change({ keyword })}
            />
            <TextRow {...text('Type', 'type', form.type)} placeholder="that of its value" suggestions={choices.types} />
            <TextRow {...text('Value', 'value', form.value)} autoFocus={autoFocus}>
              {opener('')}
            </TextRow>
          </>
        );
      case 'enum':
        return (
          <TextRow
            label="Cases"
            value={form.cases?.join(', ') ?? ''}
            autoFocus={autoFocus}
            change={(list) => change({ cases: list.split(/[\s,]+/).filter(Boolean) })}
          />
        );
      case 'state':
        return (
          <SelectRow
            label="Kind"
            value={form.stateKind ?? 'plain'}
            options={plain('plain', 'parallel', 'final')}
            change={(stateKind) => change({ stateKind })}
          />
        );
      case 'handler':
        return (
          <TextRow {...text('Trigger', 'trigger', form.trigger)} suggestions={choices.triggers} autoFocus={autoFocus} />
        );
      case 'use':
        return (
          <>
            <TextRow
              {...text('Behaviour', 'behaviour', form.behaviour)}
              suggestions={choices.behaviours.map(({ name }) => name)}
            />
            <TextRow {...text('Arguments', 'arguments', form.arguments)} autoFocus={autoFocus} />
            <TextRow {...text('As', 'alias', form.alias)} placeholder="no name" />
          </>
        );
      case 'transition':
        return (
          <>
            <TextRow {...text('When', 'when', form.when)} placeholder="a condition" autoFocus={autoFocus}>
              {opener('when', { when: '_' })}
            </TextRow>
            <TextRow {...text('On', 'on', form.on)} placeholder="a message" suggestions={choices.messages} />
            <TextRow {...text('After', 'after', form.after)} placeholder="seconds">
              {opener('after')}
            </TextRow>
            <TextRow {...text('Priority', 'priority', form.priority)} placeholder="0" />
            <SelectRow
              label="Target"
              value={form.target ?? ''}
              options={statesAround(state().outline, address)}
              change={(target) => change({ target })}
            />
            <SelectRow
              label="History"
              value={form.history ?? 'none'}
              options={plain('none', 'shallow', 'deep')}
              change={(history) => change({ history })}
            />
            <Row label="Action">
              <span className="dim">{form.action ? 'runs as it fires' : 'none'}</span>
              {form.action && (
                <IconButton icon="trash" title="Remove the action" run={() => change({ action: false })} />
              )}
              {opener('action', { action: true })}
            </Row>
          </>
        );
      case 'test':
      case 'import':
        return null;
    }
  };

  const initial = initialAction(declaration);
  const describe = (comment: string) => declarationEditor()({ op: 'describe', address, comment });
  return (
    <div className="fields">
      {decorationOf(declaration).remarks}
      {'name' in form && <TextRow {...text('Name', 'name', form.name)} />}
      {rows()}
      <TextRow label="Comment" value={declaration.comment} change={describe} />
      {initial && <Button run={initial.run}>{initial.title}</Button>}
    </div>
  );
}
