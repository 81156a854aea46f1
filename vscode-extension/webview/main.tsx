// The graph editor's page. It draws what the language server sends and forwards what the user does.

import '@vscode/codicons/dist/codicon.css';
import '@xyflow/react/base.css';
import './styles/theme.css';
import './styles/page.css';
import './styles/popups.css';
import './styles/flow.css';
import './styles/chart.css';

import { createRoot } from 'react-dom/client';
import { ViewUnpacker } from '../src/graph/packing';
import { App } from './App';
import { focusCanvas, turnTo } from './canvas/camera';
import { listenToDebugger, receiveDebug } from './debug/debugging';
import { ask, listen, vscode } from './host';
import { highlight } from './navigation';
import { attempt, receiveView, state, update, useEditor } from './store';
import { hideTip } from './ui/Tip';

const unpacker = new ViewUnpacker();

listen((message) => {
  switch (message.type) {
    case 'view': {
      const view = unpacker.unpack(message.packed);
      const [{ visit }, { picture }] = [state(), view];
      receiveView(view, message.change);
      if (picture) turnTo(picture.address, state().visit === visit ? undefined : picture.bounds);
      return;
    }
    case 'trouble':
      return update({ trouble: message.refusal, popup: undefined, moved: new Map() });
    case 'debug':
      return receiveDebug(message);
    case 'select':
      // It follows the text cursor, so it is out of date if the user has come here since.
      if (!document.hasFocus()) highlight(message.id === undefined ? [] : [message.id]);
  }
});

useEditor.subscribe(({ picture, showsPanels, showsMinimap, followsCursor, popup }, old) => {
  const kept = { address: picture?.address, showsPanels, showsMinimap, followsCursor };
  if (JSON.stringify(kept) !== JSON.stringify(vscode.getState())) vscode.setState(kept);
  if (followsCursor !== old.followsCursor) attempt(() => ask('follow', { cursor: followsCursor }));
  if (!popup && old.popup && document.hasFocus() && document.activeElement?.closest('.popup')) focusCanvas();
});

for (const type of ['pointerdown', 'keydown', 'wheel']) {
  const clear = () => {
    hideTip();
    if (state().notice) update({ notice: undefined });
  };
  document.addEventListener(type, clear, { capture: true, passive: true });
}
document.addEventListener('contextmenu', (event) => {
  if (!(event.target as Element).matches('input, textarea')) event.preventDefault();
});

const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);
attempt(() => ask('show', { address: vscode.getState()?.address }));
attempt(() => ask('follow', { cursor: state().followsCursor }));
listenToDebugger();
