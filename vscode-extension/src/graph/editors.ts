import * as vscode from 'vscode';
import { page } from '../page';
import { Problem } from '../problem';
import type { Server } from '../server';
import type { Address } from './protocol';
import { GraphSession } from './session';
import { columnShowing, TextSide } from './text';

const VIEW_TYPE = 'versa.graph';

/** Opens scripts as graphs. VS Code keeps the text document, so saving, undo and reverting are its own. */
export class GraphEditors implements vscode.CustomTextEditorProvider, vscode.Disposable {
  private readonly sessions = new Set<GraphSession>();
  /** The picture that each script's next editor starts with. */
  private readonly openings = new Map<string, Address>();
  private readonly registration = vscode.window.registerCustomEditorProvider(VIEW_TYPE, this, {
    webviewOptions: { retainContextWhenHidden: true },
    supportsMultipleEditorsPerDocument: true,
  });

  constructor(
    private readonly extension: vscode.Uri,
    private readonly server: Server,
    /** Shows a debugged run in an editor. */
    private readonly link: (session: GraphSession) => vscode.Disposable,
  ) {}

  resolveCustomTextEditor(document: vscode.TextDocument, panel: vscode.WebviewPanel): void {
    const assets = vscode.Uri.joinPath(this.extension, 'dist', 'webview');
    const key = document.uri.toString();
    const session = new GraphSession(panel, new TextSide(document), this.server, this.openings.get(key));
    this.openings.delete(key);
    this.sessions.add(session);
    const debugging = this.link(session);
    panel.onDidDispose(() => {
      debugging.dispose();
      this.sessions.delete(session);
      session.dispose();
    });
    panel.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [assets] };
    panel.webview.html = page(panel.webview, assets);
  }

  /** Goes to the script's graph if that is in another group, and otherwise opens one beside the active editor. */
  async showBeside(script: vscode.Uri, address?: Address): Promise<void> {
    const text = columnShowing(script);
    const session = [...this.sessions].find(
      ({ text: { document }, panel }) => document.uri.toString() === script.toString() && panel.viewColumn !== text,
    );
    if (session) {
      session.panel.reveal();
      if (address) await session.show({ address });
      return;
    }
    if (address) this.openings.set(script.toString(), address);
    await this.open(script, vscode.ViewColumn.Beside);
  }

  async open(script: vscode.Uri, column = vscode.ViewColumn.Active): Promise<void> {
    if (script.path.endsWith('.vsb')) throw new Problem('A binary graph can’t be edited. Convert it to text first.');
    await vscode.commands.executeCommand('vscode.openWith', script, VIEW_TYPE, column);
  }

  dispose(): void {
    this.registration.dispose();
  }
}
