import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { Graph } from '../support/graph';
import { repository } from '../support/paths';
import { keep, scenario } from '../support/scenario';
import { eventually, type Workbench } from '../support/workbench';

const RUNNER = `machine Runner {
    var laps = 0

    state Running {
        on update {
            laps += 1
            self.position.x = time.frame * 10
            if laps % 30 == 0 { print("at {self.position.x}") }
        }
        -> Resting when laps == 3
    }

    state Resting {
        -> Running after 0.1
    }
}
`;

const settings = { 'debug.openDebug': 'neverOpen', 'debug.toolBarLocation': 'commandCenter' };

function press(code: Workbench, title: string): Promise<void> {
  return code.page.locator('.command-center').getByRole('button', { name: title }).click();
}

scenario(
  'a run stops at a node, shows its pins, goes back and takes an edit',
  { files: { 'runner.vs': RUNNER }, settings },
  async (code) => {
    await code.command('View: Toggle Primary Side Bar Visibility');
    const graph = await Graph.alone(code, 'runner.vs');
    const timeline = graph.frame.getByLabel('Timeline');
    const atFrame = (frame: number) => timeline.getByText(`frame ${frame}`, { exact: true }).waitFor();
    const product = (value: number) =>
      graph.box('*').locator('.last-value').getByText(String(value), { exact: true }).waitFor();

    await graph.stage.getByText('on update').dblclick();
    await graph.shows('on update');
    await graph.click(graph.head('if'));
    await graph.press('F9');
    await graph.box('if').locator('.breakpoint').waitFor();
    await code.press('F5');
    await graph.box('if').locator('.current').waitFor();
    await atFrame(1);
    await product(10);
    for (const frame of [2, 3]) {
      await graph.button('Continue').click();
      await atFrame(frame);
      await product(frame * 10);
    }
    await keep(code, 'debugging-flow');

    await graph.button('Back a Frame').click();
    await atFrame(2);
    await product(20);

    await graph.click(graph.box('*').locator('.chip'));
    await graph.popup.getByRole('textbox').fill('25');
    await graph.press('Enter');
    await graph.text('runner.vs', /time.frame \* 25/);
    await code.page.locator('.repl', { hasText: 'reloaded' }).waitFor();
    await graph.button('Continue').click();
    await atFrame(3);
    await product(75);

    await graph.click(graph.head('if'));
    await graph.press('F9');
    await graph.box('if').locator('.breakpoint').waitFor({ state: 'detached' });
    await graph.press('Alt+ArrowUp');
    await graph.box('Running').locator('.running').waitFor();
    await graph.click(graph.stage.getByText('after 0.1'));
    await graph.press('F9');
    await graph.stage.locator('.arrow-label.breakpoint').waitFor();
    await graph.button('Continue').click();
    await graph.stage.locator('.arrow-label.current').waitFor();
    await graph.box('Resting').locator('.running').waitFor();
    await atFrame(9);

    await timeline.getByRole('slider').fill('1');
    await atFrame(1);
    await graph.box('Running').locator('.running').waitFor();
  },
);

scenario(
  'F5 in a text stops at a line and shows its variables',
  { files: { 'runner.vs': RUNNER }, settings: { ...settings, 'debug.openDebug': 'openOnDebugBreak' } },
  async (code) => {
    await code.open('runner.vs');
    await code.lens('Run').first().waitFor();
    await code.moveAfter('runner.vs', 'self.position.x =');
    await code.press('F9', 'F5');
    const stack = code.page.locator('.debug-call-stack');
    await stack.getByText('Runner.Running: on update').waitFor();
    const variables = code.page.locator('.debug-variables');
    await variables.getByText('Runner', { exact: true }).click();
    await variables.locator('.monaco-list-row', { hasText: /laps =\s*1$/ }).waitFor();
    await press(code, 'Step Back a Frame');
    await stack.getByText('state Runner.Running').waitFor();
  },
);

const breakout = path.join(repository, 'examples/breakout');
const game = Object.fromEntries(
  fs.readdirSync(breakout).map((name) => [name, fs.readFileSync(path.join(breakout, name), 'utf8')]),
);
// With no ball served, the game can't end before the test does.
game['breakout.vs'] = (game['breakout.vs'] ?? '').replace('-> Flying after 3', '');

scenario('a game is played in the play view while its script is edited', { files: game, settings }, async (code) => {
  await code.command('View: Toggle Primary Side Bar Visibility');
  await code.open('breakout.vs');
  await code.moveAfter('breakout.vs', 'self.position.x = clamp(x, -reach, ');
  await code.open('breakout.level');
  // Playing has to save the level first.
  await code.page.keyboard.type('# Not saved yet.\n');
  await code.command('Versa: Play');
  const canvas = code.page.frameLocator('iframe.webview.ready').frameLocator('#active-frame').locator('canvas');
  /** Where the paddle is across the picture, from 0 to 1. Nothing else has its colour. */
  const paddle = () =>
    canvas.evaluate((element: HTMLCanvasElement) => {
      const pixels = element.getContext('2d')?.getImageData(0, 0, element.width, element.height).data ?? [];
      let [sum, count] = [0, 0];
      for (let at = 0; at < pixels.length; at += 4) {
        const isCyan = (pixels[at] ?? 0) < 120 && (pixels[at + 1] ?? 0) > 180 && (pixels[at + 2] ?? 0) > 180;
        if (isCyan) [sum, count] = [sum + ((at / 4) % element.width), count + 1];
      }
      return sum / count / element.width;
    });
  await eventually(async () => assert.ok(Math.abs((await paddle()) - 0.5) < 0.02));
  await canvas.click();
  await code.page.keyboard.down('ArrowRight');
  await eventually(async () => assert.ok((await paddle()) > 0.6));
  await code.page.keyboard.up('ArrowRight');

  await code.page.locator('.tab', { hasText: 'breakout.vs' }).click();
  await code.showing('breakout.vs');
  await code.paste('-0.8 * ');
  await code.saved('breakout.vs', (text) => assert.match(text, /-0.8 \* reach/));
  await eventually(async () => assert.ok((await paddle()) < 0.4));
});
