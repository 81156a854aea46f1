import fs from 'node:fs';
import path from 'node:path';
import { repository } from '../support/paths';
import { scenario } from '../support/scenario';

const files = { 'guard.vs': fs.readFileSync(path.join(repository, 'examples/guard.vs'), 'utf8') };
const settings = {
  'window.commandCenter': false,
  'window.title': '${activeEditorShort}',
  'workbench.layoutControl.enabled': false,
  'breadcrumbs.enabled': false,
  'editor.fontSize': 13,
  'editor.stickyScroll.enabled': false,
};

// `UPDATE_PICTURES` keeps the scene as the manual's screenshot.
scenario('the example shows its tests, its chart and suggestions side by side', { files, settings }, async (code) => {
  await code.page.setViewportSize({ width: 1560, height: 880 });
  await code.open('guard.vs');
  await code.clickLens('Show graph', 0);
  await code.graph.getByAltText('Guard', { exact: true }).waitFor();
  await code.showTests();
  await code.page.locator('.test-explorer .monaco-tl-twistie.collapsed').click();
  await code.command('Test: Run All Tests');
  await code.page.locator('.test-explorer .monaco-list-row[aria-label^="guard.vs (Passed"]').waitFor();
  await code.command('View: Toggle Panel Visibility');

  await code.clickLens('Show graph', 0);
  await code.command('Increase Editor Width');
  await code.command('Increase Editor Width');
  await code.moveAfter('guard.vs', 'wire gap = self.position.');
  await code.press('Control+Space');
  await code.suggestion('-> float').waitFor();
  if (process.env.UPDATE_PICTURES)
    await code.page.screenshot({ path: path.join(repository, 'docs/images/vscode.png') });
});
