import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { Graph } from '../support/graph';
import { versaProgram } from '../support/paths';
import { scenario } from '../support/scenario';
import { BRIEFLY, eventually } from '../support/workbench';

const SCRIPT = "<script>document.title = 'ran'</script>";
const IMAGE = '<img src=x onerror=alert(1)>';

const DOOR = `import rules

machine Door {
    // ${IMAGE}
    state Shut {
        -> Открыта after 1
    }

    state Открыта {}
}

/// ${IMAGE} ${SCRIPT}
fn greet() {
    print("🙂 ${SCRIPT}"); warn("late")
}

test "${SCRIPT}" { greet() }
`.replaceAll('\n', '\r\n');

const RULES = 'fn reach() -> vec3 { return vec3(1, 0, 0) }\n';

scenario(
  'the graph and the text follow each other, and looking changes nothing',
  { files: { 'door.vs': `\ufeff${DOOR}`, 'rules.vs': RULES } },
  async (code) => {
    const graph = await Graph.beside(code, 'door.vs');
    const cursorAt = (place: string) => code.page.locator('.statusbar', { hasText: place }).waitFor();
    const transform = () => graph.frame.locator('.react-flow__viewport').getAttribute('style');
    const changesView = async (gesture: () => Promise<unknown>) => {
      const before = await transform();
      await gesture();
      await eventually(async () => assert.notEqual(await transform(), before));
    };
    await graph.box('Shut').getByText('<img src=x').waitFor();
    await changesView(async () =>
      graph.drag(await graph.spot(0.8, 0.5), await graph.spot(0.7, 0.6), { button: 'right' }),
    );
    assert.equal(await graph.popup.count(), 0);
    await changesView(() => code.page.mouse.wheel(0, 300));
    await changesView(() => graph.button('Zoom In').click());
    await changesView(() => graph.press('Home'));

    // Markup in a string, a comment or a name is shown as it was typed.
    await graph.button('Go to Another Graph').click();
    await graph.popup.getByRole('menuitem', { name: SCRIPT }).click();
    await graph.shows(SCRIPT);
    await eventually(async () => {
      await graph.head(/^test/).hover();
      await graph.head('greet').hover();
      await graph.frame.getByRole('tooltip').getByText(`${IMAGE} ${SCRIPT}`).waitFor(BRIEFLY);
    });
    assert.equal(await graph.frame.locator('#root :is(script, img)').count(), 0);
    await graph.head('greet').dblclick();
    await graph.box('print').getByText('🙂 <script>').waitFor();
    assert.equal(await graph.frame.locator('#root :is(script, img)').count(), 0);
    assert.notEqual(await graph.stage.evaluate(() => document.title), 'ran');

    await graph.press('Home');
    await graph.click(graph.head('warn'));
    await graph.press('s');
    await cursorAt('Ln 14, Col 57');
    await code.moveAfter('door.vs', 'state Откр');
    await graph.selected('Открыта');
    await code.moveAfter('door.vs', '    pri');
    await graph.selected('print');
    assert.equal(await code.page.locator('.tab.dirty').count(), 0);
    await graph.text('door.vs', `\ufeff${DOOR}`);

    // Only the import knows the type of the new pin, and the fault is on the input that it feeds.
    await code.moveAfter('door.vs', 'fn greet() {');
    await code.paste(' wait rules.reach();');
    await graph.box(/reach/).locator('.pin.family-Geometry').waitFor();
    await graph.box(/^wait/).getByRole('img', { name: /vec3/ }).waitFor();

    await code.paste(' )');
    await graph.frame.locator('.banner', { hasText: 'last good picture' }).waitFor();
    await graph.click(graph.head(/^wait/));
    await graph.press('Delete');
    await graph.frame.getByRole('alert').getByText('Mend the syntax error').waitFor();
    await graph.text('door.vs', /wait rules\.reach\(\); \)\r\n/);
    await graph.button('Show in Text').click();
    await cursorAt('Ln 13, Col 34');
    await code.press('Delete');
    await graph.frame.locator('.banner').waitFor({ state: 'detached' });

    await graph.click(graph.head(/^wait/));
    await graph.press('Delete');
    await graph.text('door.vs', /^\ufeffimport rules\r\n[^]*fn greet\(\) \{\s*print/);
    assert.doesNotMatch(code.read('door.vs'), /[^\r]\n/);

    await code.clickLens('Show graph', 0);
    await graph.shows('Door');
  },
);

scenario(
  'a JSON graph is edited as a graph',
  { files: { 'hello.vs': 'fn main() { print("Hello") }\n' } },
  async (code) => {
    const versa = (...args: string[]) => execFileSync(versaProgram, args, { cwd: code.folder, encoding: 'utf8' });
    versa('convert', 'hello.vs', '-o', 'hello.vsg');
    await code.open('hello.vsg');
    await code.command('Versa: Open as Graph');
    const graph = await Graph.of(code);
    await graph.box('print').getByText('"Hello"').click();
    await graph.answer('value', 'Say "hi" {twice}');
    await graph.text('hello.vsg', /twice/);
    await eventually(() => assert.equal(versa('run', 'hello.vsg'), 'Say "hi" {twice}\n'));
  },
);
