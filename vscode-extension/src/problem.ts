import * as vscode from 'vscode';

/** A button under a message. */
export interface Remedy {
  title: string;
  apply(): unknown;
}

/** Something that the user can put right. */
export class Problem extends Error {
  readonly remedies: Remedy[];

  constructor(message: string, ...remedies: Remedy[]) {
    super(message);
    this.remedies = remedies;
  }
}

export function commandRemedy(title: string, command: string, ...args: unknown[]): Remedy {
  return { title, apply: () => vscode.commands.executeCommand(command, ...args) };
}

export const SHOW_LOG = commandRemedy('Show Log', 'versa.showLog');

export function messageOf(problem: unknown): string {
  return problem instanceof Error ? problem.message : String(problem);
}

export function showProblem(problem: unknown): void {
  const remedies = problem instanceof Problem ? problem.remedies : [];
  // A notification turns `[text](target)` into a link, and messages quote scripts and file names.
  const text = messageOf(problem).replaceAll('](', '] (');
  void vscode.window.showErrorMessage(text, ...remedies).then((remedy) => remedy?.apply());
}

export function requireTrust(): void {
  if (vscode.workspace.isTrusted) return;
  const manage = commandRemedy('Manage Workspace Trust', 'workbench.trust.manage');
  throw new Problem('Versa runs scripts only in a workspace that you trust.', manage);
}

/** A command whose failure is shown with its remedies. */
export function registerCommand(id: string, action: (...args: unknown[]) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(id, async (...args: unknown[]) => {
    try {
      await action(...args);
    } catch (problem) {
      showProblem(problem);
    }
  });
}
