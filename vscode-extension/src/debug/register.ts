import * as vscode from 'vscode';
import { registerCommand } from '../problem';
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
  const chosen = (target: unknown) => (target instanceof vscode.Uri ? target : activeProgram());
  return vscode.Disposable.from(
    view,
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, launcher),
    vscode.debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, launcher),
    registerCommand('versa.debug', (target) => launcher.start(chosen(target))),
    registerCommand('versa.play', (target) => view.play(chosen(target))),
    registerCommand('versa.showPlayView', () => view.show()),
    registerCommand('versa.stepFrame', () => live.control({ do: 'forward' })),
    registerCommand('versa.stepBackFrame', () => live.control({ do: 'back' })),
    registerCommand('versa.chooseInstance', () => live.control({ do: 'choose' })),
  );
}
