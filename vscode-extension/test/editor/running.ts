import assert from 'node:assert/strict';
import fs from 'node:fs';
import { scenario } from '../support/scenario';
import { eventually } from '../support/workbench';

/** A shell would split this name, expand it, and take it for an option. */
const AWKWARD = '-Страж & $(echo 巡逻) $HOME.vs';

const MACHINES = `import words

machine First {
    on enter { print("first {words.word()}") }
}

machine Second {
    on enter { print("second {words.word()}") }
}
`;

const WORDS = 'fn word() -> string { return "saved" }\n';

const TASKS = { version: '2.0.0', tasks: [{ label: 'trace it', type: 'versa', args: ['run', '${file}', '--trace'] }] };

scenario(
  'a script with an awkward name runs, with its unsaved imports, and runs again while it is running',
  { files: { [AWKWARD]: MACHINES, 'words.vs': WORDS, '.vscode/tasks.json': JSON.stringify(TASKS) } },
  async (code) => {
    await code.open(AWKWARD);
    await code.command('Versa: Run Script');
    await code.terminalShows('first saved');

    await code.open('words.vs');
    await code.moveAfter('words.vs', '"saved');
    await code.paste(' anew');
    await code.open(AWKWARD);
    await code.command('Versa: Run Script');
    await code.terminalShows('first saved anew');

    await code.clickLens('Run', 1);
    await code.terminalShows('second saved anew');

    await code.command('Tasks: Run Task');
    await code.pick('trace it');
    await code.terminalShows('frame 0');
  },
);

scenario('an untitled script runs in an empty window, and its fault has its name', {}, async (code) => {
  await code.untitled('fn main() {\n    print("six times seven is {6 * 7}")\n    assert(false)\n}\n');
  await code.command('Versa: Run Script');
  await code.terminalShows('six times seven is 42');
  await code.terminalShows(/Untitled-\d\.vs:3:5/);
});

scenario('a script converts to both graph forms and back', { files: { 'два слова.vs': WORDS } }, async (code) => {
  const convert = async (form: string) => {
    await code.command('Versa: Convert Script…');
    await code.pick(form);
  };
  await code.open('два слова.vs');
  await code.moveAfter('два слова.vs', '"saved');
  await code.paste(' or not');
  await convert('JSON graph');
  await code.showing('два слова.vsg');
  assert.match(code.read('два слова.vsg'), /saved or not/);
  assert.equal(code.read('два слова.vs'), WORDS);

  await convert('Binary graph');
  await code.notification('Wrote два слова.vsb').waitFor();
  assert.ok(fs.statSync(code.path('два слова.vsb')).size > 0);

  // The text's own name is taken, so the extension asks for one.
  await convert('Text');
  const name = code.page.locator('.quick-input-widget input');
  await eventually(async () => assert.equal(await name.inputValue(), code.path('два слова.vs')));
  await name.fill(code.path('back.vs'));
  await code.press('Enter');
  await code.showing('back.vs');
  assert.match(code.read('back.vs'), /return "saved or not"/);

  await code.paste('fn (');
  await convert('JSON graph');
  await code.notification('back.vs was not converted. error[syntax]').waitFor();
  assert.ok(!fs.existsSync(code.path('back.vsg')));

  await code.open('два слова.vsg');
  await code.moveAfter('два слова.vsg', '"versa-graph');
  await code.paste('s');
  await code.command('View: Focus Problems (Errors, Warnings, Infos)');
  await code.page.locator('.markers-panel', { hasText: 'Value must be "versa-graph"' }).waitFor();
});
