// `npm run bench`: how long the graph editor takes to open a large graph, and to show an edit in the other view.
// Times run from the key, click or paste to the first frame drawn after the page has changed.

import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import type { Locator } from 'playwright-core';
import { Graph } from './support/graph';
import { scenario } from './support/scenario';

const ROUNDS = 15;

/** A loop, a branch and some arithmetic. */
const STATEMENTS = `    for i in 0..n {
        let d = (goal - spots[i]).length()
        if d < reach * 2 and alive { hits += max(d^2, 1) } else { print("missed {i}") }
    }
`;
const SCRIPT = `var goal = vec3(1, 2, 3)
var spots: [vec3]
var reach = 2.0
var alive = true
var hits = 0.0

fn sweep(n: int) {
    print(7000)
${STATEMENTS.repeat(32)}}
`;

/** Runs in each new page, and notes the end of the first frame that has nodes. */
const STAMP_OPENING = `window.opened = new Promise((resolve) => {
  const timer = setInterval(() => {
    if (window !== top && !document.querySelector('.node')) return;
    clearInterval(timer);
    requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
  }, 5);
});`;

type Stamps = Record<string, Promise<number>>;

/** Starts to watch for an event in the element's page. What it gives then tells when that came, by the wall clock. */
async function stamp(element: Locator, event: string): Promise<() => Promise<number>> {
  await element.evaluate((_, event) => {
    (window as unknown as Stamps).event = new Promise((resolve) => {
      window.addEventListener(event, () => resolve(Date.now()), { capture: true, once: true });
    });
  }, event);
  return () => element.evaluate(() => (window as unknown as Stamps).event as Promise<number>);
}

/** The same, for the end of the first frame in which the element holds this text. */
async function stampDrawing(element: Locator, text: string): Promise<() => Promise<number>> {
  await element.evaluate((element, text) => {
    (window as unknown as Stamps).drawn = new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (!element.textContent.includes(text)) return;
        observer.disconnect();
        requestAnimationFrame(() => window.setTimeout(() => resolve(Date.now())));
      });
      observer.observe(element, { subtree: true, childList: true, characterData: true, attributes: true });
      element.toggleAttribute('data-watched');
    });
  }, text);
  return () => element.evaluate(() => (window as unknown as Stamps).drawn as Promise<number>);
}

async function report(title: string, rounds: number, once: (round: number) => Promise<number>): Promise<void> {
  const times = [];
  for (let round = 0; round < rounds; round++) {
    // What the last round set going has time to end.
    await setTimeout(600);
    times.push(await once(round));
  }
  const sorted = times.toSorted((a, b) => a - b);
  console.log(`| ${title} | ${times[0] ?? 0} | ${sorted[rounds >> 1] ?? 0} | ${sorted.at(-1) ?? 0} |`);
}

scenario('the speed of the graph editor', { files: { 'large.vs': SCRIPT } }, async (code) => {
  const body = code.page.locator('body');
  await code.page.addInitScript(STAMP_OPENING);
  await code.open('large.vs');
  await code.lens('Show graph').waitFor();
  console.log('| milliseconds | first | median | worst |\n|---|--:|--:|--:|');

  await report('open the editor', 5, async (round) => {
    if (round > 0) {
      await code.command('View: Close Editor');
      await setTimeout(600);
    }
    const clicked = await stamp(body, 'pointerdown');
    await code.lens('Show graph').click();
    const { stage } = await Graph.of(code);

    return (await stage.evaluate(() => (window as unknown as Stamps).opened as Promise<number>)) - (await clicked());
  });

  const graph = await Graph.of(code);
  const nodes = await graph.frame.locator('.react-flow__minimap-node').count();
  assert.ok(nodes >= 500, `only ${nodes} nodes`);
  let number = 7000;
  const typeInText = async () => {
    await code.press('Shift+ArrowLeft');
    await setTimeout(300);
    number = 7000 + ((number + 1) % 10);
    const [pressed, drawn] = [await stamp(body, 'keydown'), await stampDrawing(graph.stage, String(number))];
    await code.press(String(number % 10));
    return (await drawn()) - (await pressed());
  };

  await code.editor.click();
  await code.moveAfter('large.vs', '7000');
  await report('text to graph', ROUNDS, typeInText);

  // This one moves the range of every later node.
  await code.moveAfter('large.vs', 'fn sweep(n: int) {');
  await report('text to graph, adding a line', ROUNDS, async (round) => {
    await code.page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await code.page.evaluate((line) => navigator.clipboard.writeText(line), `\n    print(${8000 + round})`);
    const [pasted, drawn] = [await stamp(body, 'paste'), await stampDrawing(graph.stage, String(8000 + round))];
    await code.press('ControlOrMeta+V');
    const time = (await drawn()) - (await pasted());
    await code.press('ControlOrMeta+Z');
    return time;
  });

  await report('graph to text', ROUNDS, async () => {
    await graph.frame.locator('.chip', { hasText: String(number) }).click();
    await graph.popup.getByRole('textbox').fill(String(++number));
    await setTimeout(300);
    const [pressed, drawn] = [await stamp(graph.stage, 'keydown'), await stampDrawing(code.editor, String(number))];
    await code.press('Enter');
    return (await drawn()) - (await pressed());
  });
  console.log(`The graph has ${nodes} nodes.`);
});
