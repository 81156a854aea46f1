// Scenes that `UPDATE_PICTURES` keeps as the manual's screenshots.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { Graph } from '../support/graph';
import { repository } from '../support/paths';
import { keep, scenario } from '../support/scenario';
import { eventually } from '../support/workbench';

const TURRET = `enum Stance { Idle, Wary, Firing }

message Shot(damage: int)

machine Turret(reach: float = 12.0) {
    var stance = Stance.Idle
    var heat = 0.0

    fn scan(targets: [Entity]) {
        for target in targets {
            if self.position.distance(target.position) < reach {
                // Hot barrels hit harder.
                send Shot(round(heat * 2)) to target
            } else {
                stance = Stance.Wary
                heat = max(heat - time.delta, 0.0)
            }
        }
    }

    on update { scan([]) }
}
`;

const files = { 'guard.vs': fs.readFileSync(path.join(repository, 'examples/guard.vs'), 'utf8'), 'turret.vs': TURRET };
const settings = {
  'window.commandCenter': false,
  'window.title': '${activeEditorShort}',
  'workbench.layoutControl.enabled': false,
  'breadcrumbs.enabled': false,
  'editor.fontSize': 13,
  'editor.stickyScroll.enabled': false,
};

scenario(
  'the example shows its chart, its tests and suggestions beside its text',
  { files, settings },
  async (code) => {
    await code.page.setViewportSize({ width: 1560, height: 940 });
    await code.command('View: Toggle Primary Side Bar Visibility');
    const graph = await Graph.beside(code, 'guard.vs');
    await graph.click(graph.stage.getByText('when hp < 30'));
    await keep(code, 'editor-chart');
    await code.command('View: Close Editor');

    await code.page.setViewportSize({ width: 1300, height: 700 });
    await code.showTests();
    await code.page.locator('.test-explorer .monaco-tl-twistie.collapsed').click();
    await code.command('Test: Run All Tests');
    await code.page.locator('.test-explorer .monaco-list-row[aria-label^="guard.vs (Passed"]').waitFor();
    await code.command('View: Toggle Panel Visibility');
    await code.open('guard.vs');
    await code.moveAfter('guard.vs', 'wire gap = self.position.');
    await code.press('Control+Space');
    await code.suggestion('-> float').waitFor();
    await keep(code, 'vscode');
  },
);

scenario('a flow graph takes the colours of a dark and of a light theme', { files, settings }, async (code) => {
  await code.page.setViewportSize({ width: 1560, height: 720 });
  await code.command('View: Toggle Primary Side Bar Visibility');
  const graph = await Graph.alone(code, 'turret.vs');
  await graph.entry('fn scan').click();
  await graph.shows('fn scan');
  const brightness = () =>
    graph
      .box('if')
      .locator('.node')
      .evaluate((node) => Number(/[\d.]+/.exec(getComputedStyle(node).backgroundColor)));
  assert.ok((await brightness()) < 0.3);

  await graph.drag(graph.pin('self.position', 'result'), await graph.spot(0.2, 0.42));
  await graph.popup.getByRole('combobox').fill('length');
  await graph.popup.locator('[aria-busy=false]').waitFor();
  await keep(code, 'editor-palette');
  await graph.press('Escape');

  await code.command('Preferences: Toggle between Light/Dark Themes');
  await eventually(async () => assert.ok((await brightness()) > 0.9));
  const meanwhile = async () => {
    await graph.frame
      .getByRole('tooltip')
      .getByText(/Converts float to int/)
      .waitFor();
    await keep(code, 'editor-flow');
    await code.press('Escape');
  };
  await graph.drag(graph.pin('reach', 'result'), graph.pin(/^send/, 'damage'), { meanwhile });
  await graph.text('turret.vs', TURRET);

  await code.command('Preferences: Toggle between Light/Dark Themes');
  await code.page.setViewportSize({ width: 1700, height: 520 });
  await graph.button('Panels').click();
  await code.command('Versa: Show Text');
  await code.showing('turret.vs');
  await code.command('View: Move Editor Group Left');
  for (let step = 0; step < 4; step++) await code.command('Decrease Editor Width');
  await code.moveAfter('turret.vs', '    sen');
  await graph.selected(/^send/);
  await graph.button('Zoom to Fit').click();
  await graph.click(graph.head(/^send/));
  await code.page.mouse.move(1200, 400);
  await keep(code, 'editor-side-by-side');
});
