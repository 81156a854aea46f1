import * as vscode from 'vscode';
import { page } from '../page';
import { showProblem } from '../problem';
import type { Launcher } from './launching';
import type { Live } from './live';
import type { FromPlay, ToPlay } from './protocol';

/** The one panel that draws the debugged world and feeds it keys. */
export class PlayView implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private script: vscode.Uri | undefined;

  constructor(
    private readonly extension: vscode.Uri,
    private readonly live: Live,
    private readonly launcher: Launcher,
  ) {}

  /** Starts the script in place of what was being played. */
  async play(script: vscode.Uri): Promise<void> {
    this.script = script;
    if (this.live.isRunning && this.panel) await vscode.commands.executeCommand('workbench.action.debug.stop');
    if (await this.launcher.start(script)) this.show();
  }

  show(): void {
    if (this.panel) return this.panel.reveal();
    const assets = vscode.Uri.joinPath(this.extension, 'dist', 'webview');
    const options = { enableScripts: true, localResourceRoots: [assets], retainContextWhenHidden: true };
    const panel = (this.panel = vscode.window.createWebviewPanel(
      'versa.play',
      'Play',
      vscode.ViewColumn.Beside,
      options,
    ));
    const post = (message: ToPlay) => void panel.webview.postMessage(message);
    const subscriptions = [
      this.live.onShapes((shapes) => post({ type: 'shapes', shapes })),
      this.live.onActivity(() => post({ type: 'activity', activity: this.live.activity })),
    ];
    panel.webview.onDidReceiveMessage(async (message: FromPlay) => {
      if (message.do === 'listen') subscriptions.push(this.live.watch('shapes'), this.live.watch('activity'));
      else if (message.do === 'key') await this.live.ask('versa/key', { key: message.key, down: message.down });
      else if (message.do !== 'start') await this.live.control(message);
      else if (this.script) await this.play(this.script).catch(showProblem);
      else await vscode.commands.executeCommand('workbench.action.debug.start');
    });
    panel.onDidDispose(() => {
      vscode.Disposable.from(...subscriptions).dispose();
      this.panel = undefined;
    });
    panel.webview.html = page(panel.webview, assets, 'play');
  }

  dispose(): void {
    this.panel?.dispose();
  }
}
