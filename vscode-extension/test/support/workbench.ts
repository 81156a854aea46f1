import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Locator, Page } from 'playwright-core';

/** How long anything may take on a busy machine. No test measures time. */
export const PATIENCE_MS = Number(process.env.VERSA_PATIENCE_MS ?? 120_000);

const BRIEF_MS = 5000;
/** For a wait inside `eventually`, after which the whole attempt is made again. It grows, to suit a slow machine. */
export const BRIEFLY = { timeout: BRIEF_MS };

/** Tries `attempt` until it stops throwing. */
export async function eventually<T>(attempt: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (let timeout = BRIEF_MS; ; timeout = Math.min(timeout * 1.5, PATIENCE_MS / 4)) {
    try {
      BRIEFLY.timeout = timeout;
      return await attempt();
    } catch (failure) {
      if (Date.now() > deadline) throw failure;
      await setTimeout(200);
    }
  }
}

/** VS Code's window, as a user works it. */
export class Workbench {
  constructor(
    readonly page: Page,
    readonly folder: string,
  ) {}

  /** The text editor of the first group. */
  get editor(): Locator {
    return this.page.locator('.editor-instance > .monaco-editor').first();
  }

  path(file: string): string {
    return path.join(this.folder, file);
  }

  read(file: string): string {
    return fs.readFileSync(this.path(file), 'utf8');
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Puts text in as a paste does, with no brackets closed and no suggestions. */
  async paste(text: string): Promise<void> {
    await this.page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await this.page.evaluate((it) => navigator.clipboard.writeText(it), text);
    await this.press('ControlOrMeta+V');
  }

  async pick(label: string, timeout?: { timeout: number }): Promise<void> {
    const name = this.page.locator('.label-name').getByText(label, { exact: true });
    await this.page.locator('.quick-input-list .monaco-list-row', { has: name }).first().click(timeout);
  }

  /** The list is fixed when it opens, so it is opened again if the entry isn't there yet. */
  private quickOpen(query: string, label: string): Promise<void> {
    return eventually(async () => {
      await this.press('F1');
      await this.page.locator('.quick-input-widget input').fill(query, BRIEFLY);
      await this.pick(label, BRIEFLY);
    });
  }

  command(title: string): Promise<void> {
    return this.quickOpen(`>${title}`, title);
  }

  async open(file: string): Promise<void> {
    await this.quickOpen(file, path.basename(file));
    await this.showing(path.basename(file));
  }

  async showing(name: string): Promise<void> {
    await this.page.locator('.tab.active', { hasText: name }).first().waitFor();
    await this.editor.and(this.page.locator('.focused')).waitFor();
  }

  /** Opens an untitled Versa file with this text. */
  async untitled(text: string): Promise<void> {
    await this.command('File: New Untitled Text File');
    await this.showing('Untitled');
    await eventually(async () => {
      await this.command('Change Language Mode');
      await this.page.getByPlaceholder('Select Language Mode').fill('Versa', BRIEFLY);
      await this.pick('Versa', BRIEFLY);
    });
    await this.showing('Untitled');
    await this.paste(text);
  }

  /** Puts the cursor just after `text`, which is sought in the file as it was last saved. */
  async moveAfter(file: string, text: string): Promise<void> {
    const content = this.read(file);
    assert.ok(content.includes(text), `${file} has no ${text}`);
    const lines = content.slice(0, content.indexOf(text) + text.length).split('\n');
    const [line, column] = [lines.length, (lines.at(-1)?.length ?? 0) + 1];
    await this.press('F1');
    await this.page.locator('.quick-input-widget input').fill(`:${line}:${column}`);
    await this.page.locator('.quick-input-list', { hasText: `line ${line}` }).waitFor();
    await this.press('Enter');
    await this.page.locator('.statusbar', { hasText: `Ln ${line}, Col ${column}` }).waitFor();
  }

  /** Saves until the file on disk passes `check`, since an edit may still be on its way. */
  saved(file: string, check: (content: string) => void): Promise<void> {
    return eventually(async () => {
      await this.press('ControlOrMeta+S');
      check(this.read(file));
    });
  }

  async showTests(): Promise<void> {
    await this.page.locator('.activitybar').getByRole('tab', { name: 'Testing' }).click();
  }

  lens(title: string): Locator {
    return this.editor.locator('.codelens-decoration a', { hasText: title });
  }

  /** An editor asks for lenses only when it has the focus, and drops the question when it loses it. */
  clickLens(title: string, index: number): Promise<void> {
    return eventually(async () => {
      await this.press('F1', 'Escape');
      await this.editor.getByRole('textbox').first().focus(BRIEFLY);
      await this.lens(title).nth(index).click(BRIEFLY);
    });
  }

  suggestion(label: string): Locator {
    return this.page.locator('.suggest-widget.visible .monaco-list-row', { hasText: label }).first();
  }

  notification(text: string): Locator {
    return this.page.locator('.notification-list-item', { hasText: text }).first();
  }

  async terminalShows(text: string | RegExp): Promise<void> {
    await this.page.locator('.terminal-wrapper.active .xterm-rows', { hasText: text }).waitFor();
  }

  /** Waits until the status bar counts these problems. */
  async problems(errors: number, warnings: number): Promise<void> {
    await this.page
      .locator('#status\\.problems', { hasText: new RegExp(`^\\s*${errors}\\s+${warnings}\\s*$`) })
      .waitFor();
  }
}
