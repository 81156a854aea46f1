import { Fragment, type MouseEvent, type ReactNode } from 'react';
import { focusCanvas } from '../canvas/camera';
import { useZoom } from '../canvas/Canvas';
import type { Scene } from '../canvas/scene';
import { COMMANDS, pictureActions } from '../commands';
import { ask, type Address } from '../host';
import { pictureOf, show } from '../navigation';
import { attempt, state, useEditor } from '../store';
import { Icon, IconButton } from '../ui/Icon';
import { shortcutLabel } from '../ui/keys';
import { openMenu, type Action } from '../ui/Menu';
import { below } from '../ui/Popup';
import { ICONS } from './declarations';

function Tool({ action, pressed, disabled }: { action: Action; pressed?: boolean; disabled?: boolean }): ReactNode {
  const run = ({ detail: clicks }: MouseEvent) => {
    // After a click the keys are the canvas's again.
    if (clicks > 0) focusCanvas();
    return action.run();
  };
  const shortcut = action.shortcut && shortcutLabel(action.shortcut);
  return <IconButton icon={action.icon ?? 'blank'} title={action.title} {...{ shortcut, pressed, disabled, run }} />;
}

export function Toolbar({ scene }: { scene: Scene | undefined }): ReactNode {
  const breadcrumbs = useEditor(({ picture }) => picture?.breadcrumbs);
  const hasPast = useEditor(({ past }) => past.length > 0);
  const showsPanels = useEditor(({ showsPanels }) => showsPanels);
  const followsCursor = useEditor(({ followsCursor }) => followsCursor);
  const history = (step: 'undo' | 'redo') => () => ask('history', { step });
  const more = (event: MouseEvent) =>
    openMenu(below(event), scene ? pictureActions(scene) : [], [COMMANDS.text, COMMANDS.minimap, COMMANDS.help]);
  return (
    <header className="toolbar">
      <Tool action={COMMANDS.panels} pressed={showsPanels} />
      <Tool action={COMMANDS.back} disabled={!hasPast} />
      <nav aria-label="Breadcrumbs">
        <IconButton
          icon="list-tree"
          title="Go to Another Graph"
          run={(event) => openMenu(below(event), topPictures())}
        />
        {breadcrumbs?.map(({ title, address }, index) => (
          <Fragment key={index}>
            {index > 0 && <Icon name="chevron-right" />}
            <button aria-current={index === breadcrumbs.length - 1} onClick={() => attempt(() => goTo(address))}>
              {title}
            </button>
          </Fragment>
        ))}
      </nav>
      <Tool action={{ title: 'Undo', icon: 'discard', shortcut: 'Ctrl+Z', run: history('undo') }} />
      <Tool action={{ title: 'Redo', icon: 'redo', shortcut: 'Ctrl+Y', run: history('redo') }} />
      <Tool
        action={{ title: 'Tidy the Layout', icon: 'wand', shortcut: 'T', run: () => scene?.tidy() }}
        disabled={!scene}
      />
      <Tool action={COMMANDS.follow} pressed={followsCursor} />
      <IconButton icon="ellipsis" title="More" run={more} />
    </header>
  );
}

async function goTo(address: Address): Promise<void> {
  focusCanvas();
  await show(address, state().outline.byAddress.get(address)?.form.kind === 'state' ? address : undefined);
}

function topPictures(): Action[] {
  return state().outline.top.flatMap((declaration) => {
    const [picture, { title, form }] = [pictureOf(declaration), declaration];
    return picture && form.kind !== 'variable' ? [{ title, icon: ICONS[form.kind], run: () => show(picture) }] : [];
  });
}

export function ZoomTools(): ReactNode {
  const zoom = useZoom();
  return (
    <div className="zoom-tools">
      <Tool action={COMMANDS.zoomOut} />
      <button className="icon-button" title="Actual Size (1)" onClick={COMMANDS.actualSize.run}>
        {Math.round(zoom * 100)}%
      </button>
      <Tool action={COMMANDS.zoomIn} />
      <Tool action={COMMANDS.fit} />
    </div>
  );
}
