import type { Address, Declaration } from './host';

export interface Outline {
  top: Declaration[];
  /** Each declaration, under its own address and those of its bodies. */
  byAddress: ReadonlyMap<Address, Declaration>;
  parents: ReadonlyMap<Declaration, Declaration>;
}

export function indexOutline(top: Declaration[]): Outline {
  const [byAddress, parents] = [new Map<Address, Declaration>(), new Map<Declaration, Declaration>()];
  for (const declaration of top.flatMap(withMembers)) {
    for (const { address } of [declaration, ...declaration.bodies]) byAddress.set(address, declaration);
    for (const member of declaration.members) parents.set(member, declaration);
  }
  return { top, byAddress, parents };
}

/** The declaration and all inside it, in written order. */
export function withMembers(declaration: Declaration): Declaration[] {
  return [declaration, ...declaration.members.flatMap(withMembers)];
}

/** From the top of the file down to the declaration at `address`. */
export function trailTo(outline: Outline, address: Address | undefined): Declaration[] {
  const trail = [];
  let declaration = address === undefined ? undefined : outline.byAddress.get(address);
  for (; declaration; declaration = outline.parents.get(declaration)) trail.unshift(declaration);
  return trail;
}

/** The states of the machine that holds `address`, each with its path. */
export function statesAround(outline: Outline, address: Address): [address: Address, path: string][] {
  const members = trailTo(outline, address).slice(0, 1).flatMap(withMembers);
  const states = members.filter(({ form }) => form.kind === 'state');
  return states.map(({ address }) => [address, trailTo(outline, address).slice(1).map(nameOf).join('.')]);
}

/** Whether it is a box of a chart. */
export function holdsMembers({ form }: Declaration): boolean {
  return form.kind === 'machine' || form.kind === 'behaviour' || form.kind === 'state';
}

export function nameOf({ form, title }: Declaration): string {
  return ('name' in form ? form.name : undefined) ?? title;
}
