import assert from 'node:assert/strict';
import fs from 'node:fs';
import { scenario } from '../support/scenario';
import type { Workbench } from '../support/workbench';

const SUMS = `import rules

test "sums" { assert_eq(1 + 1, 2) }

test "sums badly" {
    print("about to fail")
    rules.expect_two(3)
}
`;

const RULES = 'fn expect_two(n: int) {\n    print("🙂🙂"); assert_eq(n, 2)\n}\n';

/** A row of the Testing view, whose label holds its outcome. */
function row(code: Workbench, name: string, outcome = '') {
  return code.page.locator(`.test-explorer .monaco-list-row[aria-label^="${name} (${outcome}"]`);
}

async function runRow(code: Workbench, name: string): Promise<void> {
  await row(code, name).hover();
  await row(code, name).getByRole('button', { name: 'Run Test' }).click();
}

scenario(
  'the Testing view finds tests, runs the chosen ones, and shows a failure at its place',
  { files: { 'my tests/sums.vs': SUMS, 'my tests/rules.vs': RULES } },
  async (code) => {
    await code.showTests();
    await row(code, 'my tests/sums.vs').locator('.monaco-tl-twistie').click();
    assert.equal(await row(code, 'my tests/rules.vs').count(), 0);

    await runRow(code, 'sums');
    await row(code, 'sums', 'Passed').waitFor();
    assert.equal(await row(code, 'sums badly', 'Not yet run').count(), 1);

    await runRow(code, 'sums badly');
    await row(code, 'sums badly', 'Failed').waitFor();
    await code.page.locator('.panel .xterm-rows', { hasText: 'about to fail' }).waitFor();
    await row(code, 'sums badly').click();
    await code.page.locator('.tab.active', { hasText: 'rules.vs' }).waitFor();
    await code.page.locator('.test-output-peek', { hasText: '3 is not equal to 2' }).first().waitFor();
    await code.page.locator('.statusbar', { hasText: 'Ln 2, Col 18' }).waitFor();

    fs.writeFileSync(code.path('broken.vs'), 'test "cannot compile" { nobody() }\n');
    await runRow(code, 'broken.vs');
    await row(code, 'broken.vs', 'Errored').waitFor();
    fs.rmSync(code.path('my tests'), { recursive: true });
    await row(code, 'my tests/sums.vs').waitFor({ state: 'detached' });
  },
);

scenario(
  'the tests of an untitled script run from their lenses, and an endless one can be stopped',
  {},
  async (code) => {
    await code.untitled(
      'test "--short ✓" { assert(true) }\n\ntest "endless" {\n    print("begun")\n    while true {}\n}\n',
    );
    await code.showTests();
    await row(code, 'Untitled-1').locator('.monaco-tl-twistie').click();
    await code.clickLens('Run test', 0);
    await row(code, '--short ✓', 'Passed').waitFor();

    await code.clickLens('Run test', 1);
    await code.page.locator('.panel .xterm-rows', { hasText: 'begun' }).waitFor();
    await row(code, 'endless', 'Running').waitFor();
    await code.command('Test: Cancel Test Run');
    await row(code, 'endless', 'Running').waitFor({ state: 'detached' });
  },
);
