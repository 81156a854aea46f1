// The play view's page: it draws the shapes that come, and passes the keyboard on.

import '@vscode/codicons/dist/codicon.css';
import './play.css';
import { useLayoutEffect, useRef, type KeyboardEvent, type PointerEvent, type ReactNode, type WheelEvent } from 'react';
import { createRoot } from 'react-dom/client';
import { create } from 'zustand';
import type { Activity, FromPlay, Shapes, ToPlay } from '../../src/debug/protocol';
import { Timeline } from '../debug/Timeline';
import { around, draw, scaleOf, type Area, type Point } from './drawing';

interface State {
  world?: Shapes;
  activity?: Activity;
  /** It grows to hold all that has been seen, until the user moves it. */
  area?: Area;
  isMoved: boolean;
}

const vscode = acquireVsCodeApi();
const usePlay = create<State>(() => ({ isMoved: false }));
const held = new Set<string>();

function send(message: FromPlay): void {
  vscode.postMessage(message);
}

function setKey(key: string, down: boolean): void {
  if (held.has(key) === down) return;
  held[down ? 'add' : 'delete'](key);
  send({ do: 'key', key, down });
}

/** Keys are named by their places, so `w` is the same key in every layout. Shortcuts are left to VS Code. */
function onKey(event: KeyboardEvent): void {
  const down = event.type === 'keydown';
  if (down && (event.ctrlKey || event.metaKey || event.altKey || /^(F\d+|Tab)$/.test(event.code))) return;
  event.preventDefault();
  event.stopPropagation();
  setKey(
    event.code
      .replace(/^(Arrow|Key|Digit)/, '')
      .replace(/(?<=Shift)(Left|Right)$/, '')
      .toLowerCase(),
    down,
  );
}

function moveArea(move: (corner: Point, area: Area) => Point): void {
  const { area } = usePlay.getState();
  if (area) usePlay.setState({ area: { least: move(area.least, area), most: move(area.most, area) }, isMoved: true });
}

function zoom({ deltaY }: WheelEvent): void {
  moveArea((corner, { least, most }) => {
    const along = (axis: 0 | 1, middle = (least[axis] + most[axis]) / 2) =>
      middle + (corner[axis] - middle) * 1.001 ** deltaY;
    return [along(0), along(1)];
  });
}

function pan({ buttons, movementX, movementY, currentTarget }: PointerEvent): void {
  if (buttons === 0) return;
  moveArea(([x, z], area) => {
    const scale = scaleOf(area, currentTarget.clientWidth, currentTarget.clientHeight);
    return [x - movementX / scale, z - movementY / scale];
  });
}

function fit(): void {
  usePlay.setState(({ world }) => ({ area: around(world?.shapes ?? [], undefined), isMoved: false }));
}

function Ground(): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    let request = 0;
    const redraw = () => {
      cancelAnimationFrame(request);
      request = requestAnimationFrame(() => {
        const { world, area } = usePlay.getState();
        if (canvas.current) draw(canvas.current, world?.shapes ?? [], area);
      });
    };
    const [listening, unsubscribe] = [new AbortController(), usePlay.subscribe(redraw)];
    window.addEventListener('resize', redraw, listening);
    window.addEventListener('focus', () => canvas.current?.focus(), listening);
    canvas.current?.focus();
    return () => {
      listening.abort();
      unsubscribe();
    };
  }, []);
  return (
    <canvas
      ref={canvas}
      tabIndex={0}
      aria-label="The world from above"
      onKeyDown={onKey}
      onKeyUp={onKey}
      onBlur={() => held.forEach((key) => setKey(key, false))}
      onWheel={zoom}
      onPointerMove={pan}
      onDoubleClick={fit}
    />
  );
}

function Play(): ReactNode {
  const activity = usePlay(({ activity }) => activity);
  const isEmpty = usePlay(({ world }) => world?.count === 0);
  const hidden = usePlay(({ world }) => (world ? world.count - world.shapes.length : 0));
  return (
    <>
      <main>
        <Ground />
        {activity && <p className="hint">Click to play</p>}
        {activity && isEmpty && (
          <p className="middle">Nothing has a shape. set_box and set_sphere give an entity one.</p>
        )}
        {!activity && (
          <p className="middle">
            Nothing is running. <button onClick={() => send({ do: 'start' })}>Start</button>
          </p>
        )}
      </main>
      {activity && (
        <Timeline
          activity={activity}
          control={send}
          remark={hidden > 0 ? `${hidden} more shapes aren’t drawn.` : undefined}
        />
      )}
    </>
  );
}

window.addEventListener('message', ({ data }: MessageEvent<ToPlay>) => {
  const { area, isMoved, activity } = usePlay.getState();
  if (data.type === 'activity') usePlay.setState({ activity: data.activity });
  else usePlay.setState({ world: data.shapes, area: isMoved ? area : around(data.shapes.shapes, activity && area) });
});

const root = document.getElementById('root');
if (root) createRoot(root).render(<Play />);
send({ do: 'listen' });
