import * as vscode from 'vscode';
import { messageOf } from '../problem';
import { Failure, type Program } from '../program';
import { nameOf, openDocument, ownFile, type ScriptFiles } from '../scripts';
import type { FromWebview, ToWebview } from './messages';
import { page } from './page';

const TYPING_PAUSE_MS = 150;

/** At most one panel for each script. */
export class GraphPanels implements vscode.Disposable {
  private readonly panels = new Map<string, GraphPanel>();

  constructor(
    private readonly extension: vscode.Uri,
    private readonly program: Program,
    private readonly files: ScriptFiles,
  ) {}

  async show(script: vscode.Uri, name?: string): Promise<void> {
    await this.program.find();
    const key = script.toString();
    let panel = this.panels.get(key);
    if (!panel) {
      panel = new GraphPanel(script, this.extension, this.program, this.files);
      panel.view.onDidDispose(() => this.panels.delete(key));
      this.panels.set(key, panel);
    }
    panel.view.reveal(undefined, true);
    panel.choose(name);
  }

  dispose(): void {
    for (const panel of this.panels.values()) panel.view.dispose();
  }
}

/** Shows what `versa render` draws, and draws again when the script changes. */
class GraphPanel {
  readonly view: vscode.WebviewPanel;
  private wanted: string | undefined;
  private timer: NodeJS.Timeout | undefined;
  private drawing = new AbortController();

  constructor(
    private readonly script: vscode.Uri,
    extension: vscode.Uri,
    private readonly program: Program,
    private readonly files: ScriptFiles,
  ) {
    const assets = vscode.Uri.joinPath(extension, 'dist', 'webview');
    this.view = vscode.window.createWebviewPanel(
      'versa.graph',
      `Graph of ${nameOf(script)}`,
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableForms: false, localResourceRoots: [assets], retainContextWhenHidden: true },
    );
    this.view.iconPath = vscode.Uri.joinPath(extension, 'images', 'script.svg');
    this.view.webview.html = page(this.view.webview, assets);

    const drawSoon = () => this.drawAfter(TYPING_PAUSE_MS);
    // The pins' types may come from any script.
    const watcher = vscode.workspace.createFileSystemWatcher('**/*.{vs,vsg,vsb}');
    const subscriptions = vscode.Disposable.from(
      watcher,
      watcher.onDidCreate(drawSoon),
      watcher.onDidChange(drawSoon),
      watcher.onDidDelete(drawSoon),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.toString() === script.toString()) drawSoon();
      }),
      this.view.webview.onDidReceiveMessage((message: FromWebview) => {
        this.choose(message.type === 'choose' ? message.name : this.wanted);
      }),
    );
    this.view.onDidDispose(() => {
      this.stopDrawing();
      subscriptions.dispose();
    });
  }

  choose(name: string | undefined): void {
    this.wanted = name;
    this.drawAfter(0);
  }

  private stopDrawing(): void {
    clearTimeout(this.timer);
    this.drawing.abort();
  }

  private drawAfter(delay: number): void {
    this.stopDrawing();
    const { signal } = (this.drawing = new AbortController());
    const drawAndShow = async () => {
      const message = await this.draw(signal);
      if (!signal.aborted) await this.view.webview.postMessage(message);
    };
    this.timer = setTimeout(() => void drawAndShow(), delay);
  }

  private async draw(signal: AbortSignal): Promise<ToWebview> {
    try {
      // Unsaved text is drawn in its file's place, so that its imports and its host's registry are found.
      const unsaved = this.script.scheme === 'file' ? openDocument(this.script) : undefined;
      const input = unsaved?.isDirty ? unsaved.getText() : undefined;
      const { folder, argument } = input === undefined ? await this.files.of(this.script) : ownFile(this.script);
      const args = ['render', argument, ...(input === undefined ? [] : ['--stdin'])];
      const render = (...options: string[]) =>
        this.program.output({ args: [...args, ...options], folder, input, signal });
      const names = await render('--list');
      const chosen = names.find((name) => name === this.wanted);
      const svg = await render(...(chosen ? [`--only=${chosen}`] : []));
      return { type: 'picture', svg: svg.join('\n'), names, chosen };
    } catch (problem) {
      return { type: 'problem', text: problem instanceof Failure ? problem.report : messageOf(problem) };
    }
  }
}
