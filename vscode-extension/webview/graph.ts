import type { FromWebview, ToWebview } from '../src/graph/messages';
import { Viewport } from './viewport';

declare function acquireVsCodeApi(): { postMessage(message: FromWebview): void };

const ZOOM_STEP = 1.25;

function element<T extends HTMLElement>(id: string, kind: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

const extension = acquireVsCodeApi();
const choice = element('choice', HTMLSelectElement);
const picture = element('picture', HTMLImageElement);
const problem = element('problem', HTMLDetailsElement);
const viewport = new Viewport(element('canvas', HTMLElement), picture, (scale) => {
  element('actual-size', HTMLElement).textContent = `${Math.round(scale * 100)}%`;
});

const controls = [
  { id: 'zoom-in', keys: ['+', '='], act: () => viewport.zoomTo(viewport.scale * ZOOM_STEP) },
  { id: 'zoom-out', keys: ['-'], act: () => viewport.zoomTo(viewport.scale / ZOOM_STEP) },
  { id: 'actual-size', keys: ['1'], act: () => viewport.zoomTo(1) },
  { id: 'fit', keys: ['0'], act: () => viewport.fit() },
];
for (const { id, act } of controls) element(id, HTMLButtonElement).addEventListener('click', act);
window.addEventListener('keydown', (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === choice) return;
  controls.find(({ keys }) => keys.includes(event.key))?.act();
});
choice.addEventListener('change', () => extension.postMessage({ type: 'choose', name: choice.value || undefined }));

function showPicture(svg: string, names: string[], chosen: string | undefined): void {
  choice.replaceChildren(new Option('Whole script', ''), ...names.map((name) => new Option(name, name)));
  choice.value = chosen ?? '';
  const description = chosen ?? 'Every chart and graph of the script';
  // An edit keeps the zoom and the place, and another picture starts afresh.
  if (picture.alt !== description) viewport.reset();
  picture.alt = description;
  picture.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  picture.hidden = false;
}

/** The last good picture stays, dimmed, while the script can't be drawn. */
function showProblem(text: string | undefined): void {
  const [headline = '', ...report] = text?.split('\n') ?? [];
  element('headline', HTMLElement).textContent = headline;
  element('report', HTMLElement).textContent = report.join('\n');
  problem.hidden = text === undefined;
  picture.classList.toggle('stale', !problem.hidden);
}

window.addEventListener('message', ({ data: message }: MessageEvent<ToWebview>) => {
  if (message.type === 'picture') showPicture(message.svg, message.names, message.chosen);
  showProblem(message.type === 'problem' ? message.text : undefined);
});
extension.postMessage({ type: 'ready' });
