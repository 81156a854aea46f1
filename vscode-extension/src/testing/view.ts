import * as vscode from 'vscode';
import { Problem, requireTrust, showProblem } from '../problem';
import type { Program } from '../program';
import { nameOf, saveScripts, type ScriptFiles } from '../scripts';
import type { Server } from '../server';
import { ScriptRun } from './run';
import { childrenOf, TestTree } from './tree';

export class TestingView implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController('versa', 'Versa');
  private readonly tree: TestTree;
  private readonly profile: vscode.TestRunProfile;

  constructor(
    private readonly server: Server,
    private readonly program: Program,
    private readonly files: ScriptFiles,
  ) {
    this.tree = new TestTree(this.controller, server);
    const onRequest = (request: vscode.TestRunRequest) => this.fulfil(request).catch(showProblem);
    this.profile = this.controller.createRunProfile('Run', vscode.TestRunProfileKind.Run, onRequest, true);
  }

  /** Runs a script's tests, or those with one name. */
  async run(script: vscode.Uri, name?: string): Promise<void> {
    await this.server.requireRunning();
    const item = await this.tree.update(script);
    const tests = item ? childrenOf(item.children).filter((test) => name === undefined || test.label === name) : [];
    if (tests.length === 0) throw new Problem(`${nameOf(script)} has no ${name ? `test called "${name}"` : 'tests'}.`);
    await this.fulfil(new vscode.TestRunRequest(tests, undefined, this.profile), { showOutput: true });
  }

  dispose(): void {
    this.tree.dispose();
    this.controller.dispose();
  }

  private async fulfil(request: vscode.TestRunRequest, { showOutput = false } = {}): Promise<void> {
    requireTrust();
    await saveScripts();
    const isIn = (items: readonly vscode.TestItem[], test: vscode.TestItem) =>
      items.some((item) => item === test || item === test.parent);
    const isWanted = (test: vscode.TestItem) =>
      (!request.include || isIn(request.include, test)) && !isIn(request.exclude ?? [], test);
    const scripts = request.include?.map((item) => item.parent ?? item) ?? childrenOf(this.controller.items);

    const run = this.controller.createTestRun(request);
    // The editor opens the output by itself only for runs that it starts.
    if (showOutput) void vscode.commands.executeCommand('testing.showMostRecentOutput');
    const cancellation = new AbortController();
    run.token.onCancellationRequested(() => cancellation.abort());
    try {
      const scriptRuns = [];
      for (const { uri } of new Set(scripts)) {
        const item = uri && (await this.tree.update(uri));
        if (item) scriptRuns.push(new ScriptRun(run, uri, childrenOf(item.children), isWanted));
      }
      for (const scriptRun of scriptRuns) await scriptRun.perform(this.program, this.files, cancellation.signal);
    } finally {
      run.end();
    }
  }
}
