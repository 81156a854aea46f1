// Going to pictures, and selecting in them.

import { bringIntoView } from './canvas/camera';
import { ask, type Address, type Change, type Declaration, type Range, type Rect } from './host';
import { holdsMembers } from './outline';
import { attempt, state, update } from './store';

export async function show(address: Address, selected?: string): Promise<void> {
  if (state().trouble) throw new Error('Other graphs can be opened once this one is up to date.');
  await ask('show', { address });
  if (selected) select([selected]);
}

/** The picture that a declaration is, or else the chart that has it. */
export function pictureOf(declaration: Declaration): Address | undefined {
  if (holdsMembers(declaration)) return declaration.address;
  const { bodies } = declaration;
  return (bodies.find(({ part }) => part === '') ?? bodies.find(({ part }) => part === 'when'))?.address;
}

export async function goBack(): Promise<void> {
  const past = state().past.filter((address) => state().outline.byAddress.has(address));
  const address = past.pop();
  if (!address) return;
  await show(address);
  update({ past });
}

export async function goUp(): Promise<void> {
  const { picture, outline } = state();
  const above = picture?.breadcrumbs.findLast(({ address }) => {
    const declaration = outline.byAddress.get(address);
    return address !== picture.address && declaration && holdsMembers(declaration);
  });
  if (picture && above) await show(above.address, outline.byAddress.get(picture.address)?.address);
}

/** Selects, and shows the selection on the canvas and in the text. */
export function select(ids: Iterable<string>): void {
  highlight(ids);
  markInText();
}

/** Selects without moving the text's cursor. */
export function highlight(ids: Iterable<string>): void {
  update({ selection: new Set(ids) });
  bringIntoView([...state().selection].flatMap((id) => elementAt(id).rect ?? []));
}

export function selectCreated({ created }: Change): void {
  if (created.length > 0) select(created);
}

export function markInText(open = false): void {
  const { selection, picture, trouble } = state();
  // The ranges of an outdated picture would mark the wrong text.
  if (trouble && !open) return;
  const [only] = selection.size === 1 ? selection : [];
  const range = trouble?.range ?? (only ? elementAt(only).range : open ? picture?.range : undefined);
  attempt(() => ask('reveal', { range, open }));
}

function elementAt(id: string): { rect?: Rect; range?: Range } {
  const { picture, outline } = state();
  const has = (element: { id: string }) => element.id === id;
  const declaration = outline.byAddress.get(id);
  const range = declaration && (holdsMembers(declaration) ? declaration.headRange : declaration.range);
  if (picture?.kind !== 'chart') return picture?.nodes.find(has) ?? picture?.links.find(has) ?? { range };
  const arrow = picture.arrows.find(has);
  const box = picture.states.find((it) => has(it) || it.members.some(({ address }) => address === id));
  return { rect: arrow?.label.length ? arrow.labelRect : box?.rect, range: arrow?.range ?? range };
}
