// What can be done in any picture, and the keyboard.

import { actionPoint, fit, stage, viewport, zoomTo } from './canvas/camera';
import type { Scene } from './canvas/scene';
import { breakpointActions } from './debug/debugging';
import { foldAction } from './flow/actions';
import { centre, least, minus, plus, rounded, times, union } from './geometry';
import { ask, type Point } from './host';
import { goBack, goUp, markInText, select } from './navigation';
import { declarationActions } from './panels/declarations';
import { Help } from './panels/Help';
import { attempt, state, update } from './store';
import { shortcutOf } from './ui/keys';
import { actions, type Action } from './ui/Menu';
import { openPopup } from './ui/Popup';

const ZOOM_STEP = 1.25;
const NUDGE = 10;
const DIRECTIONS = { Left: { x: -1, y: 0 }, Right: { x: 1, y: 0 }, Up: { x: 0, y: -1 }, Down: { x: 0, y: 1 } };

type Toggle = 'showsPanels' | 'showsMinimap' | 'followsCursor';
const toggle = (setting: Toggle) => () => update({ [setting]: !state()[setting] });

export const COMMANDS = {
  panels: { title: 'Panels', icon: 'layout-sidebar-left', shortcut: 'P', run: toggle('showsPanels') },
  back: { title: 'Back', icon: 'arrow-left', shortcut: 'Alt+Left', run: goBack },
  up: { title: 'Up to the Chart', icon: 'arrow-up', shortcut: 'Alt+Up', run: goUp },
  fit: { title: 'Zoom to Fit', icon: 'screen-full', shortcut: 'Home', run: fitAll },
  zoomIn: { title: 'Zoom In', icon: 'zoom-in', shortcut: '+', run: () => zoomTo(viewport().zoom * ZOOM_STEP) },
  zoomOut: { title: 'Zoom Out', icon: 'zoom-out', shortcut: '-', run: () => zoomTo(viewport().zoom / ZOOM_STEP) },
  actualSize: { title: 'Actual Size', icon: 'blank', shortcut: '1', run: () => zoomTo(1) },
  minimap: { title: 'Minimap', icon: 'map', shortcut: 'M', run: toggle('showsMinimap') },
  follow: { title: 'Follow the Text Cursor', icon: 'link', run: toggle('followsCursor') },
  text: { title: 'Show in Text', icon: 'file-code', shortcut: 'S', run: () => markInText(true) },
  help: {
    title: 'Mouse and Keys',
    icon: 'question',
    shortcut: '?',
    run: () => openPopup(<Help at={stage().getBoundingClientRect()} />),
  },
} satisfies Record<string, Action>;

function fitAll(): void {
  const { picture } = state();
  if (picture) fit(picture.bounds);
}

/** Those that act on the whole picture. */
export function pictureActions(scene: Scene): Action[] {
  const { picture } = state();
  const fold = picture?.kind === 'flow' ? foldAction(picture.nodes) : undefined;
  const paste = async () => scene.paste?.((await ask('readClipboard', null)).text);
  return actions(
    { title: 'Add…', icon: 'add', shortcut: 'Space', run: () => scene.add(actionPoint()) },
    scene.paste && { title: 'Paste', icon: 'clippy', run: paste },
    {
      title: 'Select All',
      shortcut: 'Ctrl+A',
      run: () => update({ selection: new Set(scene.boxes.map(({ id }) => id)) }),
    },
    { title: 'Tidy the Layout', icon: 'wand', shortcut: 'T', run: scene.tidy },
    fold && { ...fold, title: fold.icon === 'fold' ? 'Fold All Formulas' : 'Unfold All Formulas' },
  );
}

function keyActions(scene: Scene): Action[] {
  const { selection } = state();
  const selected = scene.boxes.filter(({ id }) => selection.has(id));
  const frame = () => (selected.length > 0 ? fit(selected.map(({ rect }) => rect).reduce(union)) : fitAll());
  const steps = Object.entries(DIRECTIONS).flatMap(([key, direction]): Action[] => [
    { title: '', shortcut: key, run: () => selectToward(scene, direction) },
    { title: '', shortcut: `Shift+${key}`, run: () => nudge(scene, times(direction, NUDGE)) },
  ]);
  // With a selection, these keys are for it alone.
  const general = pictureActions(scene).filter(
    ({ shortcut }) => selected.length === 0 || (shortcut !== 'T' && shortcut !== 'E'),
  );
  return [
    ...scene.actions().flat(),
    ...declarationActions(selection, actionPoint()).flat(),
    ...breakpointActions(),
    ...general,
    ...steps,
    { title: '', shortcut: 'F', run: frame },
    { title: '', shortcut: 'Escape', run: () => select([]) },
  ];
}

function selectToward({ boxes }: Scene, direction: Point): void {
  const from = boxes.find(({ id }) => state().selection.has(id));
  const reach = (box: (typeof boxes)[number]) => {
    // A flow graph's chains line up at their tops, and a chart's columns at their middles.
    const anchor = ({ rect }: typeof box) => ({ x: centre(rect).x, y: rect.y });
    const step = minus(anchor(box), anchor(from ?? box));
    return {
      ahead: step.x * direction.x + step.y * direction.y,
      aside: Math.abs(step.x * direction.y - step.y * direction.x),
    };
  };
  const ahead = boxes.filter((box) => reach(box).ahead > 0);
  const next = from ? least(ahead, (box) => reach(box).ahead + 4 * reach(box).aside) : boxes[0];
  if (next) select([next.id]);
}

async function nudge(scene: Scene, step: Point): Promise<void> {
  const { selection, moved } = state();
  const movable = new Set(scene.boxes.map(({ id }) => id).filter((id) => selection.has(id)));
  const nodes = scene.nodes.filter(({ id, parentId }) => movable.has(id) && !movable.has(parentId ?? ''));
  const positions = new Map(nodes.map(({ id, position }) => [id, rounded(plus(moved.get(id) ?? position, step))]));
  if (positions.size === 0 || state().trouble) return;
  update({ moved: new Map([...moved, ...positions]) });
  await scene.place(positions);
}

export function isTyping({ target }: Event): boolean {
  return target instanceof Element && target.closest('input, textarea, select, .popup') !== null;
}

/** A key that is used here is kept from VS Code, which gets all the others, such as undo and save. */
export function onKeyDown(event: KeyboardEvent, scene: Scene | undefined): void {
  const shortcut = shortcutOf(event);
  if (isTyping(event)) {
    if (['Ctrl+Z', 'Ctrl+Shift+Z', 'Ctrl+Y', 'Ctrl+A'].includes(shortcut)) event.stopPropagation();
    return;
  }
  const isPressing =
    (event.target as Element).closest('button, summary, .entry') && ['Enter', 'Space'].includes(shortcut);
  const all = [...(scene ? keyActions(scene) : []), ...Object.values<Action>(COMMANDS)];
  const action = isPressing ? undefined : all.find((action) => action.shortcut === shortcut);
  if (!action) return;
  event.preventDefault();
  event.stopPropagation();
  attempt(action.run);
}
