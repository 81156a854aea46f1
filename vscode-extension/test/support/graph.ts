import assert from 'node:assert/strict';
import type { FrameLocator, Locator } from 'playwright-core';
import { BRIEFLY, eventually, type Workbench } from './workbench';

interface Point {
  x: number;
  y: number;
}

/** The graph editor, as a user works it. Each step ends when the page has drawn what it led to. */
export class Graph {
  readonly frame: FrameLocator;
  readonly stage: Locator;

  private constructor(private readonly code: Workbench) {
    this.frame = code.page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
    this.stage = this.frame.locator('#stage');
  }

  /** The one that is open, or is being opened. */
  static async of(code: Workbench): Promise<Graph> {
    const graph = new Graph(code);
    await graph.settled();
    return graph;
  }

  static async beside(code: Workbench, file: string): Promise<Graph> {
    await code.open(file);
    await code.page.locator('.editor-actions').getByRole('button', { name: 'Show Graph' }).click();
    return Graph.of(code);
  }

  /** Opens a file as a graph, with no text editor. */
  static async alone(code: Workbench, file: string): Promise<Graph> {
    await code.open(file);
    await eventually(async () => {
      await code.command('View: Reopen Editor With...');
      await code.pick('Versa Graph', BRIEFLY);
    });
    return Graph.of(code);
  }

  async settled(): Promise<void> {
    await this.stage.and(this.frame.locator('[aria-busy=false]')).waitFor();
  }

  /** A node by its title, or a state by its name. */
  box(title: string | RegExp): Locator {
    return this.frame.locator('.react-flow__nodes').getByRole('group', { name: title, exact: true });
  }

  /** The part of a box that selects and moves it. */
  head(title: string | RegExp): Locator {
    return this.box(title).locator('header b, .node > header, .title').first();
  }

  pin(title: string | RegExp, name: string): Locator {
    return this.box(title).getByRole('button', { name, exact: true });
  }

  button(name: string): Locator {
    return this.frame.getByRole('button', { name, exact: true });
  }

  /** A row of the panels. */
  entry(title: string): Locator {
    return this.frame.getByLabel('Declarations').getByRole('button', { name: title, exact: true });
  }

  get popup(): Locator {
    return this.frame.locator('.popup');
  }

  async shows(title: string): Promise<void> {
    await this.frame.getByLabel('Breadcrumbs').locator('[aria-current=true]', { hasText: title }).waitFor();
  }

  async selected(title: string | RegExp): Promise<void> {
    await this.box(title).and(this.frame.locator('.selected')).waitFor();
  }

  /** A place on the canvas, by its shares of the width and the height. */
  async spot(across: number, down: number): Promise<Point> {
    const { x, y, width, height } = await this.bounds(this.stage);
    return { x: x + width * across, y: y + height * down };
  }

  async bounds(element: Locator) {
    await element.evaluate(() => new Promise(requestAnimationFrame));
    const bounds = await element.boundingBox();
    assert.ok(bounds);
    return bounds;
  }

  private async pointOf(place: Locator | Point): Promise<Point> {
    if ('x' in place) return place;
    const { x, y, width, height } = await this.bounds(place);
    return { x: x + width / 2, y: y + height / 2 };
  }

  async click(place: Locator | Point, button: 'left' | 'right' = 'left'): Promise<void> {
    const { x, y } = await this.pointOf(place);
    await this.code.page.mouse.click(x, y, { button });
    await this.settled();
  }

  /** `meanwhile` runs before the button is let go. */
  async drag(
    from: Locator | Point,
    to: Locator | Point,
    { button = 'left', meanwhile }: { button?: 'left' | 'right'; meanwhile?: () => Promise<unknown> } = {},
  ): Promise<void> {
    const { mouse } = this.code.page;
    const [start, end] = [await this.pointOf(from), await this.pointOf(to)];
    await mouse.move(start.x, start.y);
    await mouse.down({ button });
    // A drag is measured from where it is first taken for one.
    await mouse.move(start.x + 3, start.y + 3);
    await mouse.move(end.x, end.y, { steps: 3 });
    await meanwhile?.();
    await mouse.up({ button });
    await this.settled();
  }

  /** Types over what the open prompt holds, and confirms it. */
  async answer(label: string, text: string): Promise<void> {
    const field = this.popup.getByRole('textbox', { name: label, exact: true });
    await field.fill(text);
    await field.press('Enter');
    await field.waitFor({ state: 'detached' });
    await this.settled();
  }

  /** Searches the open palette, and takes its first entry, which has to be `title`. */
  async choose(query: string, title = query): Promise<void> {
    const search = this.popup.getByRole('combobox');
    await search.fill(query);
    const first = this.popup.locator('[role=listbox][aria-busy=false] [aria-selected=true]');
    await eventually(async () => assert.equal(await first.getAttribute('aria-label'), title));
    await search.press('Enter');
    await this.settled();
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) {
      await this.code.press(key);
      await this.settled();
    }
  }

  async menu(title: string): Promise<void> {
    await this.popup.getByRole('menuitem', { name: title, exact: true }).click();
    await this.settled();
  }

  /** Waits until the document, saved from the graph, is this text. */
  async text(file: string, expected: string | RegExp): Promise<void> {
    await this.code.saved(file, (text) =>
      typeof expected === 'string' ? assert.equal(text, expected) : assert.match(text, expected),
    );
    await this.settled();
  }
}
