// A large view is slow to pass to the page, and most of it is as it was. So it goes as one string, in which each node
// or link that hasn't changed is only its index in the view before. The page gets the same object again for those.

import type { View } from './protocol';

const LISTS = ['nodes', 'links'] as const;

type Lists<Item> = Record<(typeof LISTS)[number], Item[]>;

export class ViewPacker {
  private last: Lists<string> & { rest: string } = { nodes: [], links: [], rest: '' };

  pack(view: View): { packed: string; isNew: boolean } {
    const flow = view.picture?.kind === 'flow' ? view.picture : undefined;
    const rest = JSON.stringify(flow ? { ...view, picture: { ...flow, nodes: [], links: [] } } : view);
    let isNew = rest !== this.last.rest;
    this.last.rest = rest;
    const lists = LISTS.map((name) => {
      const [before, items] = [this.last[name], (flow?.[name] ?? []).map((item) => JSON.stringify(item))];
      const indices = new Map(before.map((item, index) => [item, index]));
      isNew ||= items.length !== before.length || items.some((item, index) => item !== before[index]);
      this.last[name] = items;
      return `"${name}":[${items.map((item) => indices.get(item) ?? item).join()}]`;
    });
    return { packed: `{"view":${rest},${lists.join()}}`, isNew };
  }
}

export class ViewUnpacker {
  private last: Lists<unknown> = { nodes: [], links: [] };

  unpack(packed: string): View {
    const { view, ...lists } = JSON.parse(packed) as Lists<unknown> & { view: View };
    for (const name of LISTS) {
      const before = this.last[name];
      this.last[name] = lists[name].map((item) => (typeof item === 'number' ? before[item] : item));
    }
    if (view.picture?.kind === 'flow') Object.assign(view.picture, this.last);
    return view;
  }
}
