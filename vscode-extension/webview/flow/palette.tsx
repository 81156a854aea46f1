import { toPicture } from '../canvas/camera';
import { flowEditor, shownBody } from '../edits';
import { rounded } from '../geometry';
import { ask, type Point } from '../host';
import { selectCreated } from '../navigation';
import { Picker, type Choice } from '../ui/Picker';
import { openPopup } from '../ui/Popup';
import { refOf, type Socket } from './pins';

const CAVEATS = { safe: undefined, lossy: 'lossy', fallible: 'can fail' };

/** Gives the function that offers new nodes at a point of the window: those that fit `socket`, if there is one. */
export function paletteFor(socket?: Socket): (at: Point, query?: string) => void {
  const [send, body, pin] = [flowEditor(), shownBody(), socket && refOf(socket)];
  return (at, initialQuery) => {
    const place = rounded(toPicture(at));
    const search = async (query: string): Promise<Choice[]> => {
      const { entries } = await ask('palette', { ...body, pin, query });
      return entries.map(({ text, conversion, ...entry }) => ({
        ...entry,
        caveat: conversion && CAVEATS[conversion],
        run: async () => selectCreated(await send({ op: 'addNode', text, pin, at: place })),
      }));
    };
    const placeholder = 'Search, or type a formula';
    openPopup(<Picker {...{ at, placeholder, initialQuery, search }} title={titleFor(socket)} />);
  };
}

function titleFor(socket: Socket | undefined): string {
  if (!socket) return 'Add a node';
  if (socket.pin.kind === 'exec') return socket.isInput ? 'Do before this' : 'Do next';
  return `Nodes that ${socket.isInput ? 'give' : 'take'} ${socket.pin.type?.name ?? 'a value'}`;
}
