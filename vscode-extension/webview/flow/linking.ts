// Dragging a link out of a pin.

import { toWindow } from '../canvas/camera';
import type { Drag } from '../canvas/drag';
import { flowEditor, shownBody } from '../edits';
import { across, contains, distance, least, pathOf } from '../geometry';
import { ask, type Fit, type Flow, type Grade, type Point } from '../host';
import { select } from '../navigation';
import type { Dragged } from '../store';
import { paletteFor } from './palette';
import { colourOf, keyOf, pointOf, refOf, socketsOf, type Socket } from './pins';

/** How near a pin the pointer means that very pin. Elsewhere on a node it means the one that fits best. */
const REACH = 14;

const LIGHTS = { safe: 'converts', lossy: 'risky', fallible: 'risky' } as const;
const CONVERSIONS: Record<Grade, string> = {
  safe: '',
  lossy: ', which loses part of it',
  fallible: ', which can fail',
};

export function dragLink(flow: Flow, origin: Socket): Drag {
  const [send, from, start] = [flowEditor(), refOf(origin), pointOf(origin)];
  const palette = paletteFor(origin);
  const verdicts = new Map<string, Fit>();
  let lit: Dragged['lit'] = new Map();
  const judged = ask('fits', { ...shownBody(), pin: from }).then(({ fits }) => {
    for (const fit of fits) verdicts.set(keyOf(fit), fit);
    const fitting = fits.filter(({ refused }) => !refused);
    lit = new Map([...fitting, from].map((fit: Fit) => [keyOf(fit), fit.conversion ? LIGHTS[fit.conversion] : 'fits']));
  });
  // A failure is reported when the link is dropped.
  judged.catch(() => undefined);
  const verdictOn = (socket: Socket) => verdicts.get(keyOf(refOf(socket)));

  const targetAt = (at: Point): Socket | undefined => {
    const sockets = flow.nodes.filter(({ rect }) => contains(rect, at, REACH)).flatMap(socketsOf);
    const gap = (socket: Socket) => distance(pointOf(socket), at);
    const nearest = least(sockets, gap);
    if (!nearest || gap(nearest) <= REACH) return nearest;
    const facing = sockets.filter(({ node, isInput }) => contains(node.rect, at) && isInput !== origin.isInput);
    const alike = facing.filter(({ pin }) => pin.kind === origin.pin.kind);
    const rise = (socket: Socket) => Math.abs(pointOf(socket).y - at.y);
    const cost = (socket: Socket) => rise(socket) + (rise(socket) > REACH && verdictOn(socket)?.refused ? 1000 : 0);
    return least(alike, cost) ?? least(facing, gap) ?? (contains(nearest.node.rect, at) ? nearest : undefined);
  };

  return {
    over(at) {
      const target = targetAt(at);
      const verdict = target && verdictOn(target);
      const end = target && verdict && !verdict.refused ? pointOf(target) : at;
      const text = target && verdict && remarkOn(verdict, origin, target);
      return {
        path: pathOf(origin.isInput ? across(end, start) : across(start, end)),
        look: `link ${colourOf(origin.pin)} ${verdict?.refused ? 'refused' : ''}`,
        lit,
        target: verdict && keyOf(verdict),
        remark: text ? { at, text, isRefusal: verdict.refused !== undefined } : undefined,
      };
    },
    async drop(at, { shiftKey }) {
      await judged;
      const target = targetAt(at);
      if (!target) {
        palette(toWindow(at));
        return;
      }
      if (target.pin === origin.pin) return;
      const refused = verdictOn(target)?.refused;
      if (refused) throw new Error(refused);
      const { renamed } = await send({ op: 'link', from, to: refOf(target), also: shiftKey });
      select([renamed[target.node.id] ?? target.node.id]);
    },
  };
}

function remarkOn({ refused, conversion }: Fit, origin: Socket, target: Socket): string | undefined {
  if (refused || !conversion) return refused;
  const [from, to] = (origin.isInput ? [target, origin] : [origin, target]).map(({ pin }) => pin.type?.name ?? '?');
  return `Converts \`${from ?? ''}\` to \`${to ?? ''}\`${CONVERSIONS[conversion]}.`;
}
