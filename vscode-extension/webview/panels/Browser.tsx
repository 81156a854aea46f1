// The lists of a script's graphs, functions, variables, messages and types.

import type { KeyboardEvent, MouseEvent, ReactNode } from 'react';
import { decorationOf } from '../decoration';
import type { Declaration, Form, Point } from '../host';
import { pictureOf, select, show } from '../navigation';
import { holdsMembers, nameOf, trailTo, withMembers } from '../outline';
import { attempt, state, useEditor } from '../store';
import { Icon, IconButton } from '../ui/Icon';
import { openMenu, type Action } from '../ui/Menu';
import { below, pointerOf } from '../ui/Popup';
import { addNamed, declarationActions, ICONS, type NamedForm } from './declarations';

/** The kind of data of a name that is dragged to the canvas. */
export const DRAGGED_NAME = 'application/x-versa-name';

const OPENED: Form['kind'][] = ['machine', 'behaviour', 'state', 'handler', 'function', 'test'];
const DRAGGED: Form['kind'][] = ['variable', 'function', 'message', 'struct', 'enum', 'machine', 'behaviour'];

export function Browser(): ReactNode {
  const outline = useEditor(({ outline }) => outline);
  const address = useEditor(({ picture }) => picture?.address);
  const [shown] = trailTo(outline, address);
  // Only the machine that is being shown is spread out.
  const all = outline.top.flatMap((declaration) => (declaration === shown ? withMembers(declaration) : [declaration]));
  const ofKind = (...kinds: Form['kind'][]) => all.filter(({ form }) => kinds.includes(form.kind));
  return (
    <nav className="browser" aria-label="Declarations">
      <Section
        title="Graphs"
        isTree
        list={ofKind('machine', 'behaviour', 'state', 'handler', 'test')}
        adds={['machine', 'behaviour', 'test']}
      />
      <Section title="Functions" list={ofKind('function')} adds={['function']} />
      <Section title="Variables" list={ofKind('variable')} adds={['variable']} />
      <Section title="Messages" list={ofKind('message')} adds={['message']} />
      <Section
        title="Types and imports"
        list={ofKind('struct', 'enum', 'import')}
        adds={['struct', 'enum', 'import']}
      />
    </nav>
  );
}

interface SectionProps {
  title: string;
  list: Declaration[];
  adds: NamedForm['kind'][];
  isTree?: boolean;
}

function Section({ title, list, adds, isTree = false }: SectionProps): ReactNode {
  const add = (event: MouseEvent) => {
    // It stands in the summary, which a click would fold.
    event.preventDefault();
    const at = below(event);
    const ways = adds.flatMap((kind) => waysToAdd(kind, at));
    if (ways.length === 1) ways[0]?.run();
    else openMenu(at, ways);
  };
  return (
    <details open aria-label={title}>
      <summary>
        <Icon name="chevron-right" />
        <h2>{title}</h2>
        <IconButton icon="add" title={`Add to ${title}`} run={add} />
      </summary>
      {list.map((declaration) => (
        <Entry key={declaration.address} declaration={declaration} isTree={isTree} />
      ))}
    </details>
  );
}

/** A variable or function can go into the file, or into any state around what is selected or shown. */
function waysToAdd(kind: NamedForm['kind'], at: Point): Action[] {
  const add = (parent?: string) => () => addNamed({ kind }, at, parent);
  if (kind !== 'variable' && kind !== 'function') return [{ title: `New ${kind}`, icon: ICONS[kind], run: add() }];
  const { outline, picture, selection } = state();
  const here = [...selection].find((id) => outline.byAddress.has(id)) ?? picture?.address;
  const owners = trailTo(outline, here).filter(holdsMembers).reverse();
  return [
    ...owners.map((owner) => ({ title: `In ${nameOf(owner)}`, icon: ICONS[owner.form.kind], run: add(owner.address) })),
    { title: 'In the file', icon: 'file', run: add() },
  ];
}

function Entry({ declaration, isTree }: { declaration: Declaration; isTree: boolean }): ReactNode {
  const { address, form, detail } = declaration;
  const isSelected = useEditor(({ selection }) => selection.has(address));
  const isShown = useEditor(({ outline, picture }) => outline.byAddress.get(picture?.address ?? '') === declaration);
  const owners = trailTo(state().outline, address).slice(0, -1);
  const owner = isTree ? undefined : owners.at(-1);
  const open = async () => {
    const picture = OPENED.includes(form.kind) ? pictureOf(declaration) : undefined;
    if (picture) await show(picture, address);
    else select([address]);
  };
  const openActions = (event: MouseEvent) => {
    event.preventDefault();
    select([address]);
    openMenu(pointerOf(event), ...declarationActions(state().selection, pointerOf(event)));
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === 'Enter') attempt(open);
  };
  return (
    <div
      role="button"
      tabIndex={0}
      aria-label={declaration.title}
      aria-current={isShown}
      title={`${declaration.title} ${detail}`}
      className={`entry ${isSelected ? 'selected' : ''} ${decorationOf(declaration).className}`}
      style={{ paddingLeft: 20 + (isTree ? 12 * owners.length : 0) }}
      draggable={DRAGGED.includes(form.kind)}
      onDragStart={({ dataTransfer }) => dataTransfer.setData(DRAGGED_NAME, nameOf(declaration))}
      onClick={() => attempt(open)}
      onKeyDown={onKeyDown}
      onContextMenu={openActions}
    >
      <Icon name={ICONS[form.kind]} />
      <span className="name">{nameOf(declaration)}</span>
      <span className="detail">{!isTree && detail}</span>
      {owner && <small>{nameOf(owner)}</small>}
    </div>
  );
}
