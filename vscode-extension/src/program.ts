import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import readline from 'node:readline';
import { text } from 'node:stream/consumers';
import * as vscode from 'vscode';
import which from 'which';
import { commandRemedy, messageOf, Problem, SHOW_LOG, type Remedy } from './problem';

export const PATH_SETTING = 'versa.path';
export const OPEN_SETTING: Remedy = {
  title: 'Open Setting',
  apply() {
    // The page that counts is the one with the value. A remote window's user settings don't list it at all.
    const isInWorkspace = vscode.workspace.getConfiguration().inspect(PATH_SETTING)?.workspaceValue !== undefined;
    const page = isInWorkspace ? 'WorkspaceSettings' : vscode.env.remoteName ? 'RemoteSettings' : 'Settings';
    return vscode.commands.executeCommand(`workbench.action.open${page}`, { query: PATH_SETTING });
  },
};

const VERSION_TIMEOUT_MS = 60_000;

export interface Call {
  args: string[];
  folder: string;
  /** Ends the process. */
  signal?: AbortSignal;
}

export interface Ending {
  succeeded: boolean;
  /** What it wrote to standard error. */
  complaint: string;
}

/** The `versa` program. It is started with a list of arguments, never through a shell. */
export class Program implements vscode.Disposable {
  /** An endless test would otherwise outlive the window. */
  private readonly running = new Set<ChildProcess>();

  constructor(
    private readonly extensionFolder: string,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  async find(): Promise<string> {
    const chosen = vscode.workspace.getConfiguration().get<string>(PATH_SETTING)?.trim();
    if (chosen) return findChosen(chosen);
    const found = (await this.findOwn()) ?? (await which('versa', { nothrow: true }));
    if (found) return found;
    throw new Problem(
      `The versa program was not found in this extension or on the PATH. Run "cargo install --locked --path ." in Versa's repository, or set ${PATH_SETTING}.`,
      OPEN_SETTING,
      commandRemedy('Try Again', 'versa.restartServer'),
    );
  }

  /** Such as `versa 0.1.0`. It tells a wrong program from a right one before the editor tries to talk to it. */
  async version(): Promise<string> {
    const command = await this.find();
    const call = { args: ['--version'], folder: os.tmpdir(), signal: AbortSignal.timeout(VERSION_TIMEOUT_MS) };
    const lines = await this.output(call).catch((problem: unknown) => [messageOf(problem)]);
    const version = lines.find((line) => /^versa \d/.test(line));
    if (version) return version;
    this.log.error(`${command} --version: ${lines.join('\n')}`);
    const message = `"${command}" is not a versa program that runs on this system. Set ${PATH_SETTING} to one that is.`;
    throw new Problem(message, OPEN_SETTING, SHOW_LOG);
  }

  /** Hands over each line of standard output as it comes. */
  async stream({ args, folder, signal }: Call, onLine: (line: string) => void): Promise<Ending> {
    const child = spawn(await this.find(), args, {
      cwd: folder,
      signal,
      stdio: ['ignore', 'pipe', 'pipe'],
      windowsHide: true,
    });
    this.running.add(child.once('close', () => this.running.delete(child)));
    readline.createInterface(child.stdout).on('line', onLine);
    const [complaint] = await Promise.all([text(child.stderr), once(child, 'close')]);
    if (complaint) this.log.debug(`versa ${args.join(' ')}\n${complaint}`);
    return { succeeded: child.exitCode === 0, complaint: complaint.trim() };
  }

  /** The lines of standard output, from a call that has to succeed. */
  async output(call: Call): Promise<string[]> {
    const lines: string[] = [];
    const { succeeded, complaint } = await this.stream(call, (line) => lines.push(line));
    if (succeeded) return lines;
    throw new Failure(complaint || `versa ${call.args.join(' ')} ended unexpectedly`, this.log);
  }

  dispose(): void {
    for (const child of this.running) child.kill();
  }

  private async findOwn(): Promise<string | null> {
    const own = path.join(this.extensionFolder, 'dist', process.platform === 'win32' ? 'versa.exe' : 'versa');
    const find = () => which(own, { nothrow: true });
    // Some ways of unpacking an extension drop the permission to execute.
    return (await find()) ?? fs.chmod(own, 0o755).then(find, () => null);
  }
}

/** A call that failed. The message is the first line of its report. */
class Failure extends Problem {
  constructor(report: string, log: vscode.LogOutputChannel) {
    const showReport = () => {
      log.error(report);
      log.show();
    };
    super(report.split('\n')[0] ?? '', { title: SHOW_LOG.title, apply: showReport });
  }
}

async function findChosen(chosen: string): Promise<string> {
  let location = chosen.replace(/^~(?=[/\\])/, () => os.homedir());
  if (/[/\\]/.test(location) && !path.isAbsolute(location)) {
    const workspace = vscode.workspace.workspaceFolders?.[0];
    if (!workspace || !vscode.workspace.isTrusted) {
      throw new Problem(`${PATH_SETTING} is relative, so it needs an open folder that you trust.`, OPEN_SETTING);
    }
    location = path.resolve(workspace.uri.fsPath, location);
  }
  const found = await which(location, { nothrow: true });
  if (found) return found;
  throw new Problem(
    `There is no program at "${location}". Correct ${PATH_SETTING}, or clear it to use the extension's own versa.`,
    OPEN_SETTING,
  );
}
