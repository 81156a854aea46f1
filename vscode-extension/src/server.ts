import * as vscode from 'vscode';
import {
  DocumentSymbolRequest,
  LanguageClient,
  State,
  TextDocumentSyncKind,
  type DocumentSymbol,
} from 'vscode-languageclient/node';
import { commandRemedy, messageOf, Problem, SHOW_LOG, showProblem } from './problem';
import { OPEN_SETTING, type Program } from './program';
import { LANGUAGE, SCHEMES } from './scripts';

/** The language server's life, and its entry in the status bar's language menu. */
export class Server implements vscode.Disposable {
  private readonly started = new vscode.EventEmitter<void>();
  readonly onDidStart = this.started.event;

  private readonly status = vscode.languages.createLanguageStatusItem('versa.server', LANGUAGE);
  private client: LanguageClient | undefined;
  /** Starts and stops take turns, so that there are never two servers. */
  private lastChange = Promise.resolve();

  constructor(
    private readonly program: Program,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.status.name = 'Versa language server';
    this.status.command = { title: 'Restart', command: 'versa.restartServer' };
  }

  restart(): Promise<void> {
    const start = async () => {
      try {
        await this.start();
      } catch (problem) {
        this.log.error(messageOf(problem));
        this.showState(State.Stopped);
        showProblem(problem);
      }
    };
    return (this.lastChange = this.stop().then(start));
  }

  stop(): Promise<void> {
    return (this.lastChange = this.lastChange.then(async () => {
      const client = this.client;
      this.client = undefined;
      await client?.dispose().catch((problem: unknown) => this.log.warn(messageOf(problem)));
    }));
  }

  async requireRunning(): Promise<void> {
    await this.lastChange;
    if (this.client?.isRunning()) return;
    const restart = commandRemedy('Restart It', 'versa.restartServer');
    throw new Problem("Versa's language server, which finds the tests, is not running.", restart, SHOW_LOG);
  }

  /** A script's declarations, open or not, or `undefined` while no server runs. */
  async symbols(script: vscode.Uri): Promise<DocumentSymbol[] | undefined> {
    await this.lastChange;
    if (!this.client?.isRunning()) return undefined;
    const textDocument = { uri: this.client.code2ProtocolConverter.asUri(script) };
    const symbols = await this.client.sendRequest(DocumentSymbolRequest.type, { textDocument });
    return (symbols ?? []).filter((symbol) => 'range' in symbol);
  }

  /** One of the server's own requests, whose parameters have the script's `uri`. */
  async askAbout<Result>(script: vscode.Uri, method: string, params: object): Promise<Result> {
    await this.lastChange;
    if (!this.client?.isRunning()) {
      throw new Problem("Versa's language server is not running. Run the command Versa: Restart Language Server.");
    }
    return this.client.sendRequest(method, { ...params, uri: this.client.code2ProtocolConverter.asUri(script) });
  }

  dispose(): void {
    this.status.dispose();
    this.started.dispose();
  }

  private async start(): Promise<void> {
    const command = await this.program.find();
    const version = await this.program.version();
    this.log.info(`Starting ${version} from ${command}`);
    const client = new LanguageClient(
      'versa',
      'Versa',
      { command, args: ['lsp'] },
      { documentSelector: SCHEMES.map((scheme) => ({ language: LANGUAGE, scheme })), outputChannel: this.log },
    );
    this.client = client;
    client.onDidChangeState(({ newState }) => {
      this.showState(newState, version);
      if (newState !== State.Running) return;
      followGraphFiles(client);
      this.started.fire();
    });
    await client.start().catch((problem: unknown) => {
      const message = `"${command}" did not start as Versa's language server: ${messageOf(problem)}`;
      throw new Problem(message, OPEN_SETTING, SHOW_LOG);
    });
  }

  private showState(state: State, version?: string): void {
    const isUp = state === State.Running || state === State.Starting;
    this.status.busy = state === State.Starting;
    this.status.severity = isUp ? vscode.LanguageStatusSeverity.Information : vscode.LanguageStatusSeverity.Error;
    this.status.text = isUp ? 'Language server' : 'No language server';
    this.status.detail = version;
  }
}

/** The graph editor needs the server to have a `.vsg` file's text. Every other feature of it stays JSON's. */
function followGraphFiles(client: LanguageClient): void {
  const documentSelector = [{ scheme: 'file', pattern: '**/*.vsg' }];
  const data = {
    id: 'vsg',
    registerOptions: { documentSelector, syncKind: TextDocumentSyncKind.Incremental },
  } as const;
  client.getFeature('textDocument/didOpen').register(data);
  client.getFeature('textDocument/didChange').register(data);
  client.getFeature('textDocument/didClose').register(data);
}
