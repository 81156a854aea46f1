import * as vscode from 'vscode';
import { messageOf } from '../problem';
import { SCHEMES } from '../scripts';
import type { Server } from '../server';
import { isRefusal, type Calls, type Change, type FromWebview, type ToWebview } from './messages';
import { ViewPacker } from './packing';
import type { Address, NodeId, Position, Refusal, Requests } from './protocol';
import { showText, type TextSide } from './text';

type Answer = Calls[keyof Calls]['result'] | Refusal;

const STALE: Refusal = { refused: 'The text changed meanwhile, so this edit was not made.', cause: 'stale' };

function asRefusal(problem: unknown): Refusal {
  return { refused: messageOf(problem), cause: 'invalid' };
}

/** One open graph editor: it passes the page's requests to the language server, and keeps the page up to date. */
export class GraphSession implements vscode.Disposable {
  private readonly folds = new Map<Address | undefined, NodeId[]>();
  private readonly subscriptions: vscode.Disposable;
  /** What changes the picture takes turns, so that the page never gets an older one after a newer. */
  private lastTurn: Promise<unknown> = Promise.resolve();
  private isListening = false;
  private followsCursor = true;
  private isOutdated = false;
  /** Where the text cursor has gone, until the picture has followed it. */
  private cursor: Position | undefined;
  private packer = new ViewPacker();
  private isTroubled = false;

  constructor(
    readonly panel: vscode.WebviewPanel,
    readonly text: TextSide,
    private readonly server: Server,
    private address: Address | undefined,
  ) {
    const outdate = () => this.outdate();
    this.subscriptions = vscode.Disposable.from(
      text,
      panel.webview.onDidReceiveMessage(async (call: FromWebview) => {
        await this.post({ type: 'answer', id: call.id, result: await this.answer(call).catch(asRefusal) });
      }),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document === text.document && contentChanges.length > 0) outdate();
      }),
      // Types and faults may come from any file that the script imports.
      vscode.languages.onDidChangeDiagnostics(outdate),
      server.onDidStart(outdate),
      panel.onDidChangeViewState(() => {
        if (!panel.active) text.mark(undefined);
        outdate();
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor, selections: [selection] }) => {
        const isUsers = textEditor === vscode.window.activeTextEditor && textEditor.document === text.document;
        if (!isUsers || !this.followsCursor || !selection || panel.active) return;
        this.goTo({ line: selection.active.line, character: selection.active.character });
      }),
    );
  }

  show({ address }: Calls['show']['params']): Promise<null> {
    return this.inTurn(async () => {
      this.address = address ?? this.address;
      await this.draw();
      return null;
    });
  }

  /** Shows and selects what stands at a place in the text. */
  goTo(position: Position): void {
    this.cursor = position;
    this.inTurn(() => this.catchUp()).catch(console.error);
  }

  dispose(): void {
    this.isListening = false;
    this.subscriptions.dispose();
  }

  private async answer({ name, params }: FromWebview): Promise<Answer> {
    switch (name) {
      case 'show':
        if (this.isListening && params.address) return this.show(params);
        // The page has just loaded, and its address is only the one that it remembers.
        [this.isListening, this.packer] = [true, new ViewPacker()];
        return this.show({ address: this.address ?? params.address });
      case 'fold':
        return this.inTurn(() => this.fold(params));
      case 'edit':
        return this.inTurn(() => this.edit(params));
      case 'fits':
      case 'palette':
      case 'choices':
        return this.ask(`versa/graph/${name}`, { ...params, folded: this.folds.get(params.address) });
      case 'copy': {
        const copied = await this.ask('versa/graph/copy', { ...params, folded: this.folds.get(params.address) });
        if (!isRefusal(copied)) await vscode.env.clipboard.writeText(copied.text);
        return copied;
      }
      case 'readClipboard':
        return { text: await vscode.env.clipboard.readText() };
      case 'reveal':
        if (params.open) await showText(this.text.document.uri);
        if (params.open || this.panel.active) this.text.mark(params.range);
        return null;
      case 'follow':
        this.followsCursor = params.cursor;
        return null;
      case 'debug':
        return null;
      case 'history':
        await vscode.commands.executeCommand(params.step === 'undo' ? 'undo' : 'redo');
        return null;
    }
  }

  private async fold({ nodes, folded }: Calls['fold']['params']): Promise<null> {
    const others = this.folds.get(this.address)?.filter((node) => !nodes.includes(node)) ?? [];
    this.folds.set(this.address, folded ? [...others, ...nodes] : others);
    await this.draw();
    return null;
  }

  private async edit({ version, edit }: Calls['edit']['params']): Promise<Change | Refusal> {
    const folded = this.folds.get(this.address);
    const edited = await this.ask('versa/graph/edit', { version, edit: Object.assign(edit, { folded }) });
    if (isRefusal(edited)) return edited;
    if (!(await this.text.apply(edited, version))) {
      return this.text.document.version === version
        ? { refused: 'The file can’t be changed.', cause: 'invalid' }
        : STALE;
    }
    const { renamed, created } = edited;
    const follow = (id: string) => renamed[id] ?? id;
    this.address &&= follow(this.address);
    if (folded) this.folds.set(this.address, folded.map(follow));
    const change = { from: version, to: version + (edited.edits.length > 0 ? 1 : 0), renamed, created };
    await this.draw(change);
    return change;
  }

  private outdate(): void {
    this.isOutdated = true;
    this.inTurn(() => this.catchUp()).catch(console.error);
  }

  /** Of many turns in a row, only the first finds anything to do. */
  private async catchUp(): Promise<void> {
    if (!this.isListening || !this.panel.visible) return;
    if (this.isOutdated) await this.draw();
    const position = this.cursor;
    if (!position) return;
    this.cursor = undefined;
    let place = await this.ask('versa/graph/locate', { position });
    const folded = place && !isRefusal(place) ? this.folds.get(place.address) : undefined;
    if (folded?.length) place = await this.ask('versa/graph/locate', { position, folded });
    if (isRefusal(place)) return;
    if (place && place.address !== this.address) {
      this.address = place.address;
      await this.draw();
    }
    await this.post({ type: 'select', id: place?.select });
  }

  private async draw(change?: Change): Promise<void> {
    this.isOutdated = false;
    const view = await this.ask('versa/graph/view', { address: this.address, folded: this.folds.get(this.address) });
    const wasTroubled = this.isTroubled;
    this.isTroubled = isRefusal(view);
    if (isRefusal(view)) return this.post({ type: 'trouble', refusal: view });
    this.address = view.picture?.address;
    const { packed, isNew } = this.packer.pack(view);
    if (isNew || wasTroubled || change) await this.post({ type: 'view', packed, change });
  }

  private async ask<Method extends keyof Requests>(
    method: Method,
    params: Omit<Requests[Method]['params'], 'uri'> & { folded?: NodeId[] },
  ): Promise<Requests[Method]['result'] | Refusal> {
    const { uri } = this.text.document;
    if (!SCHEMES.includes(uri.scheme))
      return { refused: 'Only a file on disk can be shown as a graph.', cause: 'invalid' };
    return this.server.askAbout<Requests[Method]['result']>(uri, method, params).catch(asRefusal);
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.lastTurn.then(work);
    this.lastTurn = turn.catch(() => undefined);
    return turn;
  }

  private async post(message: ToWebview): Promise<void> {
    if (this.isListening) await this.panel.webview.postMessage(message);
  }
}
