import * as vscode from 'vscode';
import { SymbolKind, type DocumentSymbol } from 'vscode-languageclient/node';
import { messageOf } from '../problem';
import { LANGUAGE, openDocument, SCHEMES } from '../scripts';
import type { Server } from '../server';

const SCRIPTS = '**/*.vs';
const TYPING_PAUSE_MS = 200;

export function childrenOf(collection: vscode.TestItemCollection): vscode.TestItem[] {
  return [...collection].map(([, item]) => item);
}

/** Hidden folders and installed packages hold other people's scripts. */
function isInWorkspace(script: vscode.Uri): boolean {
  const folder = script.scheme === 'file' ? vscode.workspace.getWorkspaceFolder(script) : undefined;
  return folder !== undefined && !/\/(\.|node_modules\/)/.test(script.path.slice(folder.uri.path.length));
}

/** Keeps an item for each script that has tests, with the tests inside it, as the language server lists them. */
export class TestTree implements vscode.Disposable {
  private readonly subscriptions: vscode.Disposable[];
  private readonly pending = new Map<string, NodeJS.Timeout>();
  /** Scripts that aren't open are read only once the Testing view has asked for them. */
  private coversWorkspace = false;

  constructor(
    private readonly controller: vscode.TestController,
    private readonly server: Server,
  ) {
    controller.resolveHandler = controller.refreshHandler = () => {
      this.coversWorkspace = true;
      return this.updateAll();
    };
    const watcher = vscode.workspace.createFileSystemWatcher(SCRIPTS);
    // Deleting a folder reports only the folder.
    const deletions = vscode.workspace.createFileSystemWatcher('**', true, true, false);
    const onDocument = (document: vscode.TextDocument) => {
      if (document.languageId === LANGUAGE && SCHEMES.includes(document.uri.scheme)) this.updateSoon(document.uri);
    };
    this.subscriptions = [
      watcher,
      deletions,
      watcher.onDidCreate((script) => this.updateSoon(script)),
      watcher.onDidChange((script) => this.updateSoon(script)),
      deletions.onDidDelete((gone) => this.forget(gone)),
      server.onDidStart(() => this.updateAll()),
      vscode.workspace.onDidRenameFiles(() => this.updateAll()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.updateAll()),
      vscode.workspace.onDidOpenTextDocument(onDocument),
      vscode.workspace.onDidCloseTextDocument(onDocument),
      vscode.workspace.onDidChangeTextDocument((change) => onDocument(change.document)),
    ];
  }

  /** Gives the script's item, if it has tests. */
  async update(script: vscode.Uri): Promise<vscode.TestItem | undefined> {
    const [id, { items }] = [script.toString(), this.controller];
    const isOpen = openDocument(script)?.languageId === LANGUAGE;
    let symbols;
    try {
      symbols = isOpen || isInWorkspace(script) ? await this.server.symbols(script) : [];
    } catch (problem) {
      const known = items.get(id);
      if (known) known.error = messageOf(problem);
    }
    if (!symbols) return items.get(id);

    const tests = symbols.filter((symbol) => symbol.kind === SymbolKind.Function && symbol.detail === 'test');
    if (tests.length === 0) {
      items.delete(id);
      return undefined;
    }
    const item = items.get(id) ?? this.controller.createTestItem(id, vscode.workspace.asRelativePath(script), script);
    item.error = undefined;
    item.children.replace(this.testItems(item, tests));
    items.add(item);
    return item;
  }

  dispose(): void {
    this.pending.forEach(clearTimeout);
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  /** An item lasts while its name does, and so keeps its result. Two tests may share a name. */
  private testItems(script: vscode.TestItem, tests: DocumentSymbol[]): vscode.TestItem[] {
    const counts = new Map<string, number>();
    return tests.map(({ name, range: { start, end } }) => {
      const count = (counts.get(name) ?? 0) + 1;
      counts.set(name, count);
      const id = JSON.stringify([name, count]);
      const item = script.children.get(id) ?? this.controller.createTestItem(id, name, script.uri);
      item.range = new vscode.Range(start.line, start.character, end.line, end.character);
      return item;
    });
  }

  private async updateAll(): Promise<void> {
    const onDisk = this.coversWorkspace ? await vscode.workspace.findFiles(SCRIPTS) : [];
    const open = vscode.workspace.textDocuments.filter((it) => it.languageId === LANGUAGE).map((it) => it.uri);
    const known = childrenOf(this.controller.items).flatMap((item) => item.uri ?? []);
    const scripts = [...open, ...known, ...onDisk].filter((script) => SCHEMES.includes(script.scheme));
    // One at a time, so that the editor's own requests never queue behind a large project's.
    for (const script of new Map(scripts.map((it) => [it.toString(), it])).values()) await this.update(script);
  }

  private updateSoon(script: vscode.Uri): void {
    const id = script.toString();
    const update = () => {
      this.pending.delete(id);
      void this.update(script);
    };
    clearTimeout(this.pending.get(id));
    this.pending.set(id, setTimeout(update, TYPING_PAUSE_MS));
  }

  private forget(gone: vscode.Uri): void {
    for (const { id } of childrenOf(this.controller.items)) {
      if (`${id}/`.startsWith(`${gone.toString()}/`)) this.controller.items.delete(id);
    }
  }
}
