import assert from 'node:assert/strict';
import fs from 'node:fs';
import { versaProgram } from '../support/paths';
import { scenario } from '../support/scenario';
import { eventually, type Workbench } from '../support/workbench';

const FAULTY = 'fn main() {\n    print(nobody)\n}\n';

function choosePath(code: Workbench, path: string): void {
  fs.writeFileSync(code.path('.vscode/settings.json'), JSON.stringify({ 'versa.path': path }));
}

/** A `versa` that leaves a mark when it is used. */
function addWrapper(code: Workbench): { wasUsed: () => boolean } {
  fs.writeFileSync(code.path('tools/my versa'), `#!/bin/sh\n: > "$0.used"\nexec '${versaProgram}' "$@"\n`);
  fs.chmodSync(code.path('tools/my versa'), 0o755);
  return { wasUsed: () => fs.existsSync(code.path('tools/my versa.used')) };
}

scenario(
  'with no program the message says what to do, and the setting mends it at once',
  { files: { 'main.vs': FAULTY, '.vscode/settings.json': '{}', 'tools/my versa': '' }, withoutProgram: true },
  async (code) => {
    await code.open('main.vs');
    await code
      .notification('Run "cargo install --locked --path ." in Versa\'s repository, or set versa.path')
      .waitFor();

    await code.command('Versa: Run Tests in Script');
    await code.notification('which finds the tests, is not running').waitFor();
    await code.command('Notifications: Clear All Notifications');

    choosePath(code, 'tools/absent');
    await code.notification(`There is no program at "${code.path('tools/absent')}"`).waitFor();
    choosePath(code, process.execPath);
    await code.notification('is not a versa program').waitFor();

    const wrapper = addWrapper(code);
    choosePath(code, 'tools/my versa');
    await code.problems(1, 0);
    assert.ok(wrapper.wasUsed());

    await code.notification('is not a versa program').getByRole('button', { name: 'Open Setting' }).click();
    const field = code.page.locator('.setting-item-contents', { hasText: 'serves the editor' }).locator('input');
    assert.equal(await field.inputValue(), 'tools/my versa');
  },
);

scenario(
  'an untrusted workspace gets diagnostics, but runs nothing and cannot choose the program',
  {
    files: { 'main.vs': FAULTY, '.vscode/settings.json': '{ "versa.path": "tools/my versa" }', 'tools/my versa': '' },
    untrusted: true,
  },
  async (code) => {
    const wrapper = addWrapper(code);
    await code.open('main.vs');
    await code.command('Versa: Restart Language Server');
    await code.problems(1, 0);
    await code.command('Versa: Run Script');
    const refusal = code.notification('only in a workspace that you trust');
    await refusal.waitFor();
    assert.ok(!wrapper.wasUsed());

    await refusal.getByRole('button', { name: 'Manage Workspace Trust' }).click();
    await code.page
      .getByRole('button', { name: /^Trust\b/ })
      .first()
      .click();
    await eventually(() => assert.ok(wrapper.wasUsed()));
  },
);
