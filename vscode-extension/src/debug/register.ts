import * as vscode from 'vscode';
import { showProblem } from '../problem';
import type { Program } from '../program';
import type { ScriptFiles } from '../scripts';
import { activeProgram, DEBUG_TYPE, Launcher } from './launching';
import type { Live } from './live';
import { PlayView } from './play';

export function registerDebugging(
  extension: vscode.Uri,
  program: Program,
  files: ScriptFiles,
  live: Live,
): vscode.Disposable {
  const launcher = new Launcher(program, files);
  const view = new PlayView(extension, live, launcher);
  const command = (id: string, action: (script: () => vscode.Uri) => unknown) =>
    vscode.commands.registerCommand(id, async (target: unknown) => {
      try {
        await action(() => (target instanceof vscode.Uri ? target : activeProgram()));
      } catch (problem) {
        showProblem(problem);
      }
    });
  return vscode.Disposable.from(
    view,
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, launcher),
    vscode.debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, launcher),
    command('versa.debug', (script) => launcher.start(script())),
    command('versa.play', (script) => view.play(script())),
    command('versa.showPlayView', () => view.show()),
    command('versa.stepFrame', () => live.control({ do: 'forward' })),
    command('versa.stepBackFrame', () => live.control({ do: 'back' })),
    command('versa.chooseInstance', () => live.control({ do: 'choose' })),
  );
}
