import assert from 'node:assert/strict';
import { scenario } from '../support/scenario';
import { eventually, type Workbench } from '../support/workbench';

const DOOR = `import rules

machine Door {
    state Shut {
        -> Open after 1
    }

    state Open {}
}

fn greet() {
    print("<script>document.title = 'ran'</script>")
}
`;

const RULES = 'fn reach() -> vec3 { return vec3(1, 0, 0) }\n';

/** The words in the picture, once the browser has drawn it. */
async function pictureText(code: Workbench): Promise<string> {
  const picture = code.graph.locator('#picture');
  const source = await picture.evaluate(async (image: HTMLImageElement) => {
    await image.decode();
    return image.src;
  });
  return decodeURIComponent(source);
}

scenario(
  'the graph follows unsaved edits, and outlasts a syntax error',
  { files: { 'door.vs': DOOR, 'rules.vs': RULES } },
  async (code) => {
    const shows = (words: RegExp) => eventually(async () => assert.match(await pictureText(code), words));
    await code.open('door.vs');
    await code.page.locator('.editor-actions').getByRole('button', { name: 'Show Graph' }).click();
    await shows(/>Shut<[^]*&lt;script&gt;/);
    assert.notEqual(await code.graph.locator('body').evaluate(() => document.title), 'ran');

    await code.moveAfter('door.vs', 'fn greet() {');
    await code.paste('\n    print(rules.reach())');
    // Only the import knows the type in the key to the pins' colours.
    await shows(/>vec3</);

    await code.paste(' )');
    await code.graph.locator('#problem', { hasText: 'door.vs:12' }).waitFor();
    await shows(/>vec3</);
    await code.press('Backspace');
    await code.graph.locator('#problem').waitFor({ state: 'hidden' });

    await code.graph.getByLabel('Chart or graph').selectOption('Door');
    await shows(/<title>Door</);
    const width = async () => (await code.graph.locator('#picture').boundingBox())?.width ?? 0;
    const before = await width();
    await code.graph.getByLabel('Zoom in').click();
    await eventually(async () => assert.equal(Math.round(((await width()) / before) * 100), 125));

    const canvas = code.graph.locator('#canvas');
    const scrolled = () => canvas.evaluate((element) => element.scrollTop);
    await code.graph.locator('#picture').hover();
    await code.page.keyboard.down('Control');
    await code.page.mouse.wheel(0, -2000);
    await code.page.keyboard.up('Control');
    await code.graph.getByText('400%').waitFor();
    const start = await scrolled();
    await canvas.dragTo(canvas, { sourcePosition: { x: 200, y: 200 }, targetPosition: { x: 200, y: 260 }, steps: 3 });
    await eventually(async () => assert.ok((await scrolled()) < start));
    await code.press('1');
    await code.graph.getByText('100%').waitFor();
    assert.equal(code.read('door.vs'), DOOR);

    await code.clickLens('Show graph', 1);
    await shows(/<title>fn greet</);

    const filter = () => code.graph.locator('#picture').evaluate((picture) => getComputedStyle(picture).filter);
    assert.equal(await filter(), 'none');
    await code.command('Preferences: Toggle between Light/Dark Themes');
    await eventually(async () => assert.match(await filter(), /invert/));
  },
);
