import * as vscode from 'vscode';
import { Problem, requireTrust, showProblem } from '../problem';
import type { Program } from '../program';
import { activeScript, nameOf, saveScripts, type ScriptFiles } from '../scripts';

export const DEBUG_TYPE = 'versa';

/** The script or level in the active tab. */
export function activeProgram(): vscode.Uri {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return uri?.path.endsWith('.level') ? uri : activeScript();
}

/** Fills in what a configuration leaves out, which with F5 and no `launch.json` is everything. */
export class Launcher implements vscode.DebugConfigurationProvider, vscode.DebugAdapterDescriptorFactory {
  constructor(
    private readonly program: Program,
    private readonly files: ScriptFiles,
  ) {}

  async start(script: vscode.Uri): Promise<boolean> {
    return vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(script), await this.configure(script));
  }

  async resolveDebugConfiguration(
    folder: vscode.WorkspaceFolder | undefined,
    given: vscode.DebugConfiguration,
  ): Promise<vscode.DebugConfiguration | undefined> {
    try {
      if (given.request === 'attach') return given;
      if (given.program === undefined) return { ...(await this.configure(activeProgram())), ...given };
      await saveScripts();
      return { cwd: folder?.uri.fsPath, ...given };
    } catch (problem) {
      showProblem(problem);
      return undefined;
    }
  }

  async createDebugAdapterDescriptor(): Promise<vscode.DebugAdapterDescriptor> {
    requireTrust();
    return new vscode.DebugAdapterExecutable(await this.program.find(), ['dap']);
  }

  private async configure(script: vscode.Uri): Promise<vscode.DebugConfiguration> {
    requireTrust();
    if (script.scheme !== 'file') throw new Problem('Save the script to a file first, so that it can be debugged.');
    await saveScripts();
    const { folder, argument } = await this.files.of(script);
    return { type: DEBUG_TYPE, request: 'launch', name: nameOf(script), program: argument, cwd: folder };
  }
}
