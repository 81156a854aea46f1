import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { Graph } from '../support/graph';
import { repository } from '../support/paths';
import { scenario } from '../support/scenario';
import { eventually } from '../support/workbench';

/** The steps below are those of the guide's first machine, and this is the text that it promises. */
const ROCKET = /```versa\n([^]*?)```/.exec(fs.readFileSync(path.join(repository, 'docs/graph-editor.md'), 'utf8'))?.[1];

scenario(
  'a machine is built in the graph alone, runs, follows its text, and is undone',
  { files: { 'rocket.vs': '' } },
  async (code) => {
    assert.ok(ROCKET);
    const graph = await Graph.alone(code, 'rocket.vs');
    await graph.button('New Machine').click();
    await graph.answer('Name of the new machine', 'Rocket');
    for (const [kind, name] of [
      ['state', 'Counting'],
      ['final state', 'Flying'],
    ] as const) {
      await graph.click(await graph.spot(0.6, 0.5), 'right');
      await graph.choose(kind);
      await graph.answer('Name of the new state', name);
    }
    const { x, y, width, height } = await graph.bounds(graph.box('Counting'));
    await graph.drag({ x: x + width / 2, y: y + height + 2 }, graph.head('Flying'));
    await graph.answer('When', 'time.local > 1');

    await graph.click(graph.head('Counting'));
    await graph.press('Space');
    await graph.choose('on enter');
    await graph.shows('on enter');
    await graph.drag(graph.pin('on enter', 'then'), await graph.spot(0.6, 0.4));
    await graph.choose('for');
    await graph.box('for').getByText('10').click();
    await graph.answer('to', '3');
    await graph.drag(graph.pin('for', 'body'), await graph.spot(0.7, 0.5));
    await graph.choose('print');
    await graph.drag(graph.pin('for', 'i'), graph.pin('print', 'value'));
    await graph.text('rocket.vs', ROCKET);
    await code.problems(0, 0);

    await code.command('Versa: Run Script');
    await code.terminalShows('012');
    await code.command('View: Toggle Panel Visibility');

    await code.command('Versa: Show Text');
    await code.showing('rocket.vs');
    await code.moveAfter('rocket.vs', 'print(i)');
    await code.paste('; warn("soon")');
    await graph.box('warn').getByText('"soon"').waitFor();

    await graph.click(await graph.spot(0.5, 0.7));
    // VS Code polls for a webview's focus, and drops an undo that comes before it has noticed.
    await code.page.locator('.editor-group-container').first().and(code.page.locator('.active')).waitFor();
    await graph.press('ControlOrMeta+Z');
    await graph.box('warn').waitFor({ state: 'detached' });
    await graph.text('rocket.vs', ROCKET);
    // One gesture is one step.
    await graph.press('ControlOrMeta+Z');
    await graph.text('rocket.vs', ROCKET.replace('print(i)', 'print("")'));
    await eventually(async () => {
      await graph.press('ControlOrMeta+Z');
      assert.ok(await graph.button('New Machine').isVisible());
    });
    await graph.text('rocket.vs', '');
    await graph.button('Redo').click();
    await graph.box('Rocket').waitFor();
  },
);
