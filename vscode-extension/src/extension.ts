import * as vscode from 'vscode';
import { convertScript } from './convert';
import { linkGraph } from './debug/graph';
import { Live } from './debug/live';
import { registerDebugging } from './debug/register';
import { GraphEditors } from './graph/editors';
import { showText } from './graph/text';
import { registerCommand } from './problem';
import { PATH_SETTING, Program } from './program';
import { runScript, taskProvider } from './run';
import { activeScript, ScriptFiles } from './scripts';
import { Server } from './server';
import { TestingView } from './testing/view';

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('Versa', { log: true });
  const program = new Program(context.extensionPath, log);
  const files = new ScriptFiles();
  const languageServer = (server = new Server(program, log));
  const testing = new TestingView(languageServer, program, files);
  const live = new Live();
  const graphs = new GraphEditors(context.extensionUri, languageServer, (session) => linkGraph(session, live));

  context.subscriptions.push(
    log,
    program,
    files,
    languageServer,
    testing,
    graphs,
    live,
    registerDebugging(context.extensionUri, program, files, live),
    scriptCommand('versa.run', (script, machine) => runScript(program, files, script, machine)),
    scriptCommand('versa.test', (script, name) => testing.run(script, name)),
    scriptCommand('versa.showGraph', (script, address) => graphs.showBeside(script, address)),
    scriptCommand('versa.openGraph', (script) => graphs.open(script)),
    scriptCommand('versa.showText', showText),
    scriptCommand('versa.convert', (script) => convertScript(program, files, script)),
    vscode.commands.registerCommand('versa.restartServer', () => languageServer.restart()),
    vscode.commands.registerCommand('versa.showLog', () => log.show()),
    vscode.tasks.registerTaskProvider('versa', taskProvider(program)),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration(PATH_SETTING)) await languageServer.restart();
    }),
    // Trust can change what the path setting means.
    vscode.workspace.onDidGrantWorkspaceTrust(() => languageServer.restart()),
  );
  void languageServer.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}

/** A lens passes its script as a string and perhaps a name, a menu passes a `Uri`, and the palette nothing. */
function scriptCommand(id: string, action: (script: vscode.Uri, name?: string) => Promise<void>): vscode.Disposable {
  return registerCommand(id, (target, name) => {
    const given = typeof target === 'string' ? vscode.Uri.parse(target) : target;
    return action(given instanceof vscode.Uri ? given : activeScript(), typeof name === 'string' ? name : undefined);
  });
}
