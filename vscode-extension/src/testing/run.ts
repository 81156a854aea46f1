import path from 'node:path';
import * as vscode from 'vscode';
import { messageOf } from '../problem';
import type { Program } from '../program';
import type { ScriptFile, ScriptFiles } from '../scripts';
import type { ErrorEvent, OutputEvent, Place, TestEvent } from './events';

/** A crowd of machines tends to fail together, and a loop can print without end. */
const MOST_ERRORS = 10;
const MOST_OUTPUT_LINES = 2000;

interface Attempt {
  /** None if the test runs only because it shares a wanted one's name. */
  test: vscode.TestItem | undefined;
  startTime: number;
  errors: ErrorEvent[];
  outputLines: number;
}

/** Runs some of one script's tests in one process, and reports them to the editor. */
export class ScriptRun {
  /** The tests that the process has yet to start, in written order. */
  private readonly coming: vscode.TestItem[];
  private readonly unreported: Set<vscode.TestItem>;
  private readonly options: string[];
  private readonly compileErrors: ErrorEvent[] = [];
  private readonly failureReports: Promise<void>[] = [];
  private attempt: Attempt | undefined;

  constructor(
    private readonly run: vscode.TestRun,
    private readonly script: vscode.Uri,
    tests: vscode.TestItem[],
    isWanted: (test: vscode.TestItem) => boolean,
  ) {
    const wanted = tests.filter(isWanted);
    const line = (test: vscode.TestItem) => test.range?.start.line ?? 0;
    this.coming = tests.toSorted((a, b) => line(a) - line(b));
    this.unreported = new Set(wanted);
    this.options = wanted.length === tests.length ? [] : wanted.map((test) => `--name=${test.label}`);
    wanted.forEach((test) => run.enqueued(test));
  }

  async perform(program: Program, files: ScriptFiles, signal: AbortSignal): Promise<void> {
    if (this.unreported.size === 0) return;
    let messages: vscode.TestMessage[];
    try {
      const file = await files.of(this.script);
      const args = ['test', file.argument, '--format=json', ...this.options];
      const onLine = (line: string) => this.receive(line, file);
      const { complaint } = await program.stream({ args, folder: file.folder, signal }, onLine);
      messages = await Promise.all(this.compileErrors.map((error) => this.message(error, file)));
      if (messages.length === 0) messages = [new vscode.TestMessage(complaint || 'versa gave this test no result.')];
    } catch (problem) {
      messages = [new vscode.TestMessage(messageOf(problem))];
    }
    await Promise.all(this.failureReports);
    this.unreported.forEach((test) => (signal.aborted ? this.run.skipped(test) : this.run.errored(test, messages)));
  }

  private receive(line: string, file: ScriptFile): void {
    let event;
    try {
      event = JSON.parse(line) as TestEvent;
    } catch {
      // A wrapper that `versa.path` names may print lines of its own.
      this.print(line);
      return;
    }
    switch (event.event) {
      case 'start':
        this.start(event.name);
        break;
      case 'output':
        this.output(event);
        break;
      case 'error':
        this.error(event);
        break;
      case 'end':
        this.end(event.passed, file);
        break;
    }
  }

  private start(name: string): void {
    const index = this.coming.findIndex((test) => test.label === name);
    const test = (index < 0 ? [] : this.coming.splice(index, 1)).find((it) => this.unreported.has(it));
    this.attempt = { test, startTime: performance.now(), errors: [], outputLines: 0 };
    if (test) this.run.started(test);
  }

  private output({ level, category, text }: OutputEvent): void {
    if (!this.attempt?.test) return;
    const count = ++this.attempt.outputLines;
    const prefix = level === 'print' ? '' : `${level}${category ? ` [${category}]` : ''}: `;
    if (count <= MOST_OUTPUT_LINES) this.print(prefix + text);
    if (count === MOST_OUTPUT_LINES + 1) this.print('… the rest is not shown; `versa test` prints it all');
  }

  private error(error: ErrorEvent): void {
    const errors = this.attempt?.errors ?? this.compileErrors;
    if (errors.length < MOST_ERRORS && !errors.some((other) => spell(other) === spell(error))) errors.push(error);
  }

  private end(passed: boolean, file: ScriptFile): void {
    if (this.attempt?.test) {
      const { test, errors, startTime } = this.attempt;
      const duration = performance.now() - startTime;
      errors.forEach((error) => this.print(`${spell(error)}: ${error.message}`));
      this.print(`${passed ? '\x1b[32mok  ' : '\x1b[31mFAIL'}\x1b[0m ${test.label}`);
      this.unreported.delete(test);
      if (passed) {
        this.run.passed(test, duration);
      } else {
        const messages = Promise.all(errors.map((error) => this.message(error, file)));
        this.failureReports.push(messages.then((all) => this.run.failed(test, all, duration)));
      }
    }
    this.attempt = undefined;
  }

  private print(text: string): void {
    this.run.appendOutput(`${text.replace(/\r?\n/g, '\r\n')}\r\n`, undefined, this.attempt?.test);
  }

  private async message(error: ErrorEvent, file: ScriptFile): Promise<vscode.TestMessage> {
    const { message, help, stack = [] } = error;
    const calls = stack.length > 1 ? stack.slice(0, 20).map((call) => `  in ${call.body} at ${spell(call)}`) : [];
    const result = new vscode.TestMessage([message, ...calls, ...(help ? [`help: ${help}`] : [])].join('\n'));
    result.location = await this.locate(error, file);
    return result;
  }

  private async locate(place: Place, file: ScriptFile): Promise<vscode.Location> {
    const found = path.resolve(file.folder, place.file);
    // The script itself may have run as a copy.
    const uri = found === path.resolve(file.folder, file.argument) ? this.script : vscode.Uri.file(found);
    const line = place.line - 1;
    const textOfLine = (document: vscode.TextDocument) => document.getText(new vscode.Range(line, 0, line + 1, 0));
    const text = await vscode.workspace.openTextDocument(uri).then(textOfLine, () => '');
    const before = Array.from(text).slice(0, place.column - 1);
    return new vscode.Location(uri, new vscode.Position(line, before.join('').length));
  }
}

function spell({ file, line, column }: Place): string {
  return `${file}:${line}:${column}`;
}
