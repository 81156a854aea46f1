import assert from 'node:assert/strict';
import { Graph } from '../support/graph';
import { gameFiles } from '../support/registry';
import { scenario } from '../support/scenario';
import { eventually } from '../support/workbench';

const HEAD = `enum Mood { Calm, Angry }

var x = 1.5
var y = 4
var z = 0.0

fn act(mood: Mood, loud: bool) {
    if loud { print(mood) }
}

fn fill(lantern: Lantern) { lantern.oil = 50 }
`;

function script(...statements: string[]): string {
  const lines = statements.map((statement) => `\n    ${statement}`).join('');
  return `${HEAD}\nfn main() {${statements.length === 1 ? ` ${lines.trim()} ` : `${lines}\n`}}\n`;
}

scenario(
  'pins take formulas, choices and the links that fit',
  { files: { ...gameFiles(), 'main.vs': script('z = 1.0', 'act(Mood.Calm, false)') } },
  async (code) => {
    const graph = await Graph.alone(code, 'main.vs');
    const formula = 'z = (x^3 + y + 1) * 2';
    const acts = (rest: string) => graph.text('main.vs', script(formula, `act(${rest})`));
    await graph.click(graph.pin('z =', 'value'));
    await graph.popup.getByRole('textbox').fill('(x^');
    await graph.press('Enter');
    await graph.popup.getByRole('alert').waitFor();
    await graph.answer('value', '(x^3+y+1)*2');
    await acts('Mood.Calm, false');

    await graph.press('Home');
    await graph.click(graph.head('*'));
    await graph.press('e');
    await graph.box('^').waitFor({ state: 'detached' });
    await graph.press('e');
    await graph.box('^').waitFor();

    await graph.click(graph.pin('act', 'mood'));
    await graph.button('Mood.Angry').click();
    await acts('Mood.Angry, false');
    await graph.box('act').getByText('false').click();
    await acts('Mood.Angry, true');

    await graph.press('Home');
    const meanwhile = async () => {
      await graph.box('z =').locator('.pin.input.fits').waitFor();
      await graph.box('act').locator('.pin.unfit', { hasText: 'mood' }).waitFor();
      await graph.frame
        .getByRole('tooltip')
        .getByText(/Mood.*float/)
        .waitFor();
    };
    await graph.drag(graph.pin('x', 'result'), graph.pin('act', 'mood'), { meanwhile });
    await graph.frame
      .getByRole('alert')
      .getByText(/Mood.*float/)
      .waitFor();
    await acts('Mood.Angry, true');

    await graph.drag(graph.pin('act', 'loud'), await graph.spot(0.5, 0.6));
    await graph.popup.getByRole('option', { name: 'chance', exact: true }).waitFor();
    assert.equal(await graph.popup.getByRole('option', { name: 'sqrt', exact: true }).count(), 0);
    await graph.choose('chance(0.5)');
    await acts('Mood.Angry, chance(0.5)');

    await graph.press('Home');
    await code.page.keyboard.down('Alt');
    await graph.click(graph.pin('act', 'loud'));
    await code.page.keyboard.up('Alt');
    await graph.box('act').locator('.pin.has-error', { hasText: 'loud' }).waitFor();

    // The game's registry gives the field its range, and the palette its function.
    await graph.entry('fn fill').click();
    await graph.box(/oil/).getByText('50').click();
    const slider = await graph.bounds(graph.popup.getByRole('slider'));
    await graph.click({ x: slider.x + 2, y: slider.y + slider.height / 2 });
    await graph.text('main.vs', /lantern\.oil = 5 /);
    await graph.drag(graph.pin(/oil/, 'value'), await graph.spot(0.3, 0.6));
    await graph.choose('moonl', 'moonlight');
    await graph.text('main.vs', /lantern\.oil = moonlight\(\)/);
  },
);

scenario(
  'nodes are copied, pasted, collapsed, moved and deleted, and the panels add declarations',
  { files: { ...gameFiles(), 'main.vs': script('z = x', 'print(z)') } },
  async (code) => {
    const graph = await Graph.alone(code, 'main.vs');
    const holds = (...statements: string[]) => graph.text('main.vs', script(...statements));
    await graph.click(graph.head('fn main'));
    await graph.press('ArrowRight', 'c');
    await graph.answer('Comment', 'Keep it.');
    await holds('// Keep it.', 'z = x', 'print(z)');

    await code.page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await graph.press('ControlOrMeta+X');
    await holds('print(z)');
    assert.equal((await code.page.evaluate(() => navigator.clipboard.readText())).trim(), '// Keep it.\nz = x');

    await graph.click(graph.head('print'));
    await graph.press('ControlOrMeta+D');
    await graph.text('main.vs', /loose \{ print\(z\) \}/);
    await graph.press('Delete');
    await holds('print(z)');

    await graph.drag(graph.head('print'), await graph.spot(0.6, 0.6));
    await graph.text('main.vs', /\d+,\d+ fn main: print\(z\)/);
    await graph.press('t');
    await holds('print(z)');

    await code.paste('y += 1\nwarn("y grew")');
    await holds('print(z)', 'y += 1', 'warn("y grew")');
    await graph.press('Escape', 'Home');
    const [first, last] = [await graph.bounds(graph.box('y +=')), await graph.bounds(graph.box('warn'))];
    await graph.drag({ x: first.x + 20, y: first.y - 40 }, { x: last.x + 20, y: last.y + 10 });
    await graph.click(graph.head('warn'), 'right');
    await graph.menu('Collapse into a Function…');
    await graph.answer('Name of the new function', 'grow');
    await graph.text('main.vs', `${script('print(z)', 'grow()')}\nfn grow() {\n    y += 1\n    warn("y grew")\n}\n`);

    await graph.head('grow').dblclick();
    await graph.shows('fn grow');
    const details = graph.frame.getByLabel('Details');
    await details.getByLabel('Name', { exact: true }).fill('swell');
    // The click leaves the field, so it sends a second edit before the first is drawn.
    await graph.button('Add a parameter').click();
    await graph.text('main.vs', /swell\(.*\n\}\n\nfn swell\(value1: float\) \{/);
    await graph.button('Back').click();
    await graph.shows('fn main');

    await graph.button('Add to Variables').click();
    await graph.answer('Name of the new variable', 'score');
    await graph.answer('Value', '7');
    await graph.button('Add to Messages').click();
    await graph.answer('Name of the new message', 'Scored');
    await graph.press('Escape');
    await graph.text('main.vs', /^(?=[^]*\nvar score = 7\n)(?=[^]*\bmessage Scored\n)/);

    await graph.entry('var score').dragTo(graph.stage, { targetPosition: { x: 300, y: 450 } });
    await eventually(async () => assert.equal(await graph.popup.getByRole('combobox').inputValue(), 'score'));
    await graph.choose('score');
    await graph.drag(graph.pin('score', 'result'), graph.head('print'));
    await graph.text('main.vs', /print\(score\)/);
  },
);
