import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { chromium } from 'playwright-core';
import which from 'which';
import { buildVsix } from '../../scripts/vsix';
import { CodeServer } from './code-server';
import { repository, versaProgram } from './paths';
import { PATIENCE_MS, Workbench } from './workbench';

export interface Setup {
  /** The folder to open. With none, the window is empty. */
  files?: Record<string, string>;
  settings?: Record<string, unknown>;
  untrusted?: boolean;
  /** Takes the `versa` program out of the installed extension, and off the PATH. */
  withoutProgram?: boolean;
}

const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.reduceMotion': 'on',
  'chat.disableAIFeatures': true,
  'telemetry.telemetryLevel': 'off',
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'json.schemaDownload.enable': false,
  'git.enabled': false,
  'files.autoSave': 'off',
  'editor.minimap.enabled': false,
  // The terminal's text is then in the page, where a test can read it.
  'terminal.integrated.gpuAcceleration': 'off',
  'security.workspace.trust.startupPrompt': 'never',
};

/** Where a failing test leaves a picture of the window. */
const SCREENSHOTS = path.join(repository, 'target/editor-screenshots');

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'versa-editor-')));
process.once('SIGINT', () => process.exit(1)).once('SIGTERM', () => process.exit(1));
process.once('exit', () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

let installed: Promise<string> | undefined;

/** Installs the package that `VERSA_VSIX` names, or else a new one, and gives the folder of extensions. */
async function install(): Promise<string> {
  const vsix = process.env.VERSA_VSIX ?? path.join(scratch, 'versa.vsix');
  if (!process.env.VERSA_VSIX) await buildVsix(versaProgram, vsix);
  const extensions = path.join(scratch, 'extensions');
  await new CodeServer(path.join(scratch, 'installer'), extensions, {}).install(vsix);
  return extensions;
}

/** A test with a VS Code of its own, which has the packaged extension. */
export function scenario(name: string, setup: Setup, body: (workbench: Workbench) => Promise<void>): void {
  test(name, async () => {
    await using cleanup = new Cleanup();
    const extensions = await (installed ??= install());
    const home = fs.mkdtempSync(path.join(scratch, 'home-'));
    const folder = path.join(home, 'my игра');
    for (const [file, content] of Object.entries(setup.files ?? {})) {
      fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
      fs.writeFileSync(path.join(folder, file), content);
    }
    const env = { TMPDIR: fs.mkdtempSync(path.join(scratch, 't')), PATH: pathWithoutVersa() };
    if (setup.withoutProgram) cleanup.add(hideProgram(extensions));

    const server = new CodeServer(home, extensions, { ...QUIET_SETTINGS, ...setup.settings }, env);
    const { url, stop } = await server.serve(setup.untrusted ? [] : ['--disable-workspace-trust']);
    cleanup.add(stop);
    const browser = await chromium.launch({
      executablePath: which.sync(process.env.CHROMIUM ?? 'chromium'),
      // No name resolves, so the run is offline on any machine.
      args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
    });
    cleanup.add(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 1400, height: 860 } });
    page.setDefaultTimeout(PATIENCE_MS);
    try {
      await page.goto(setup.files ? `${url}?folder=${encodeURIComponent(folder)}` : `${url}?ew=true`);
      await page.locator('.monaco-workbench .statusbar-item').first().waitFor();
      await body(new Workbench(page, folder));
    } catch (failure) {
      await page.screenshot({ path: path.join(SCREENSHOTS, `${name.replace(/\W+/g, '-')}.png`) }).catch(console.error);
      throw failure;
    }
  });
}

/** With `UPDATE_PICTURES`, keeps the window as one of the manual's screenshots. */
export async function keep(code: Workbench, name: string): Promise<void> {
  if (process.env.UPDATE_PICTURES)
    await code.page.screenshot({ path: path.join(repository, `docs/images/${name}.png`) });
}

/** Undoes things, the last one first. */
class Cleanup {
  private readonly steps: (() => unknown)[] = [];

  add(step: () => unknown): void {
    this.steps.unshift(step);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const step of this.steps) await step();
  }
}

/** With no other `versa` in reach, the tests show that the package brings its own. */
function pathWithoutVersa(): string {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  return folders.filter((folder) => !fs.existsSync(path.join(folder, 'versa'))).join(path.delimiter);
}

/** Gives the function that puts it back. */
function hideProgram(extensions: string): () => void {
  const extension = fs.readdirSync(extensions).find((name) => name.startsWith('versa.')) ?? '';
  const program = path.join(extensions, extension, 'dist/versa');
  fs.renameSync(program, `${program}.hidden`);
  return () => fs.renameSync(`${program}.hidden`, program);
}
