import * as vscode from 'vscode';
import { requireTrust } from './problem';
import type { Program } from './program';
import { saveScripts, type ScriptFiles } from './scripts';

interface Definition extends vscode.TaskDefinition {
  args?: string[];
}

/** Runs a script as a task, whose terminal has colours, links to faults and Ctrl+C. */
export async function runScript(program: Program, files: ScriptFiles, script: vscode.Uri, machine?: string) {
  requireTrust();
  await saveScripts();
  const { folder, argument } = await files.of(script);
  const args = ['run', argument, ...(machine ? ['--machine', machine] : [])];
  const task = new vscode.Task(
    { type: 'versa', args },
    vscode.workspace.getWorkspaceFolder(script) ?? vscode.TaskScope.Workspace,
    `run ${argument}${machine ? ` (${machine})` : ''}`,
    'versa',
    new vscode.ProcessExecution(await program.find(), args, { cwd: folder }),
    [],
  );
  task.presentationOptions = { clear: true, echo: false, showReuseMessage: false };
  // A machine may never finish, so running it again starts it afresh.
  const isSame = ({ task: other }: vscode.TaskExecution) => other.source === task.source && other.name === task.name;
  await Promise.all(vscode.tasks.taskExecutions.filter(isSame).map(terminate));
  await vscode.tasks.executeTask(task);
}

function terminate(execution: vscode.TaskExecution): Promise<void> {
  return new Promise((resolve) => {
    const listener = vscode.tasks.onDidEndTask((ended) => {
      if (ended.execution !== execution) return;
      listener.dispose();
      resolve();
    });
    execution.terminate();
  });
}

/** Lets `tasks.json` call the program without knowing where it is. */
export function taskProvider(program: Program): vscode.TaskProvider {
  return {
    provideTasks: () => [],
    async resolveTask(task) {
      const definition: Definition = task.definition;
      const execution = new vscode.ProcessExecution(await program.find(), definition.args ?? []);
      return new vscode.Task(definition, task.scope ?? vscode.TaskScope.Workspace, task.name, 'versa', execution, []);
    },
  };
}
