import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { repository, versaProgram } from '../support/paths';
import { gameFiles } from '../support/registry';
import { scenario } from '../support/scenario';
import { BRIEFLY, eventually, type Workbench } from '../support/workbench';

const GUARD = fs.readFileSync(path.join(repository, 'examples/guard.vs'), 'utf8');

function suggest(code: Workbench, label: string): Promise<void> {
  return eventually(async () => {
    await code.press('Escape', 'Control+Space');
    await code.suggestion(label).and(code.page.locator('.focused')).waitFor(BRIEFLY);
  });
}

scenario(
  'an example is completed from a registry file, mended, renamed in, formatted and run',
  { files: { 'guard.vs': GUARD, ...gameFiles() } },
  async (code) => {
    const saved = (expected: RegExp) => code.saved('guard.vs', (text) => assert.match(text, expected));
    await code.open('guard.vs');
    await code.lens('Show graph').first().waitFor();

    await code.moveAfter('guard.vs', 'hp -= damage');
    await code.press('Enter');
    await code.page.keyboard.type('let _glow: int = moonl');
    await suggest(code, 'moonlight');
    await code.press('Enter');
    await saved(/damage\n {8}let _glow: int = moonlight\(\)\n/);

    await code.problems(0, 1);
    await code.editor.locator('.squiggly-warning').waitFor({ state: 'attached' });
    await code.moveAfter('guard.vs', '= moon');
    await code.command('Show or Focus Hover');
    await code.page
      .locator('.monaco-hover', { hasText: 'lossy-conversion' })
      .filter({ hasText: 'How bright' })
      .waitFor();
    await code.press('Escape', 'ControlOrMeta+Period');
    await code.page.locator('.action-widget .monaco-list-row.focused', { hasText: 'as int' }).waitFor();
    await code.press('Enter');
    await saved(/moonlight\(\) as int\n/);
    await code.problems(0, 0);

    await code.moveAfter('guard.vs', 'state Chas');
    await code.press('F2');
    await code.page.locator('.rename-input:focus').fill('Погоня');
    await code.press('Enter');
    await saved(/state Погоня \{[^]*-> Погоня when[^]*in_state\(Combat\.Погоня\)/);

    const tidy = execFileSync(versaProgram, ['fmt', '-'], { input: code.read('guard.vs'), encoding: 'utf8' });
    await code.moveAfter('guard.vs', 'var hp =');
    await code.paste('     ');
    await saved(/var hp = {6}100/);
    await code.command('Format Document');
    await code.saved('guard.vs', (text) => assert.equal(text, tidy));

    // Only the game has the function, so the script runs once the call is gone.
    await code.command('Versa: Run Script');
    await code.terminalShows('this needs the game');
    await code.moveAfter('guard.vs', 'let _glow');
    await code.command('Delete Line');
    await code.clickLens('Run', 0);
    await code.terminalShows('The gate stands open.');
  },
);

scenario(
  'typing expands snippets, closes brackets and continues doc comments, and Markdown has colours',
  {
    files: { 'new.vs': '', 'notes.md': '```versa\nmachine Lamp {}\n```\n' },
    settings: {
      '[versa]': { 'editor.quickSuggestions': { other: 'off' } },
      'editor.suggestOnTriggerCharacters': false,
      'editor.experimental.asyncTokenization': false,
    },
  },
  async (code) => {
    await code.open('new.vs');
    await code.page.locator('.statusbar', { hasText: 'Versa' }).waitFor();
    await code.page.keyboard.type('twostates');
    await suggest(code, 'twostates');
    await code.press('Enter');
    await code.editor.locator('.bracket-highlighting-0').first().waitFor();
    for (const name of ['Lamp', 'Off', 'On']) {
      await code.page.keyboard.type(name);
      await code.press('Tab');
    }
    await code.press('Escape', 'Escape', 'ControlOrMeta+End');
    for (const line of ['\n', 'fn f() {\n', 'print("a {1}")\n', '/// One.\n', 'Two.']) {
      // The editor applies a language's rules only to lines that it has coloured, which it does when it is idle.
      await code.command('Developer: Force Retokenize');
      await code.page.locator('.quick-input-widget').waitFor({ state: 'hidden' });
      await code.showing('new.vs');
      await code.page.keyboard.type(line);
    }
    const machine =
      'machine Lamp {\n    state Off {\n        -> On after 1\n    }\n\n    state On {\n        -> Off after 1\n    }\n}';
    await code.saved('new.vs', (text) =>
      assert.equal(text, `${machine}\nfn f() {\n    print("a {1}")\n    /// One.\n    /// Two.\n}`),
    );

    // Text that has no colours is one piece.
    await code.open('notes.md');
    await code.editor.locator('.view-line span').getByText('Lamp', { exact: true }).waitFor();
  },
);
