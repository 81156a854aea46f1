import { useEffect, useMemo, type DragEvent, type ReactNode } from 'react';
import { trackPointer } from './canvas/camera';
import { Canvas } from './canvas/Canvas';
import type { Scene } from './canvas/scene';
import { chartScene } from './chart/scene';
import { isTyping, onKeyDown } from './commands';
import { DebugTimeline } from './debug/debugging';
import { flowScene } from './flow/scene';
import { markInText } from './navigation';
import { Browser, DRAGGED_NAME } from './panels/Browser';
import { addNamed } from './panels/declarations';
import { Details } from './panels/Details';
import { Toolbar, ZoomTools } from './panels/Toolbar';
import { attempt, useEditor } from './store';
import { Button, Icon } from './ui/Icon';
import { Message } from './ui/Message';
import { below, CurrentPopup, pointerOf } from './ui/Popup';
import { CurrentTip } from './ui/Tip';

export function App(): ReactNode {
  const picture = useEditor(({ picture }) => picture);
  const showsPanels = useEditor(({ showsPanels }) => showsPanels);
  const scene = useMemo(
    () => picture && (picture.kind === 'chart' ? chartScene(picture) : flowScene(picture)),
    [picture],
  );

  useEffect(() => {
    const listening = new AbortController();
    const paste = (event: ClipboardEvent) => {
      const text = event.clipboardData?.getData('text/plain');
      if (text && !isTyping(event)) attempt(() => scene?.paste?.(text));
    };
    document.addEventListener('keydown', (event) => onKeyDown(event, scene), listening);
    document.addEventListener('paste', paste, listening);
    return () => listening.abort();
  }, [scene]);

  return (
    <>
      <Toolbar scene={scene} />
      {showsPanels && (
        <aside>
          <Browser />
          <Details />
        </aside>
      )}
      <Stage scene={scene} />
      <DebugTimeline />
      <CurrentPopup />
      <CurrentTip />
    </>
  );
}

function Stage({ scene }: { scene: Scene | undefined }): ReactNode {
  const trouble = useEditor(({ trouble }) => trouble);
  const notice = useEditor(({ notice }) => notice);
  const version = useEditor(({ version }) => version);
  const isBusy = useEditor(({ attempts }) => attempts > 0);
  const kind = useEditor(({ picture }) => picture?.kind);
  const drop = (event: DragEvent) => {
    const name = event.dataTransfer.getData(DRAGGED_NAME);
    if (name) attempt(() => scene?.add(pointerOf(event), name));
  };
  return (
    <main
      id="stage"
      tabIndex={0}
      aria-label="Canvas"
      aria-busy={isBusy || (version === undefined && !trouble)}
      className={trouble ? 'outdated' : undefined}
      onPointerMove={(event) => trackPointer(pointerOf(event))}
      onDragOver={(event) => event.dataTransfer.types.includes(DRAGGED_NAME) && event.preventDefault()}
      onDrop={drop}
    >
      {scene && <Canvas key={kind} scene={scene} />}
      {scene && <ZoomTools />}
      {scene && !trouble && (
        <p className="hint">
          <span>Right-click to add</span>
          <span>{scene.hint}</span>
          <span>Right-drag to pan</span>
          <span>? for keys</span>
        </p>
      )}
      {!scene && !trouble && version !== undefined && <Welcome />}
      {trouble && (
        <div className="banner" role="status">
          <Icon name="error" />
          <p>
            <Message text={trouble.refused} />
            {scene && <small>This is the last good picture. It can’t be edited until that is mended.</small>}
          </p>
          {trouble.cause === 'syntax' && <Button run={() => markInText(true)}>Show in Text</Button>}
        </div>
      )}
      {notice && (
        <div className="notice problem error" role="alert">
          <Icon name="circle-slash" /> <Message text={notice} />
        </div>
      )}
    </main>
  );
}

function Welcome(): ReactNode {
  return (
    <div className="welcome">
      <h1>Nothing to draw yet</h1>
      <p>A machine has states and reacts over time. A function is one flow graph, and the one named main runs first.</p>
      <div>
        <Button run={(event) => addNamed({ kind: 'machine' }, below(event))}>New Machine</Button>
        <Button run={(event) => addNamed({ kind: 'function' }, below(event))}>New Function</Button>
      </div>
    </div>
  );
}
