import * as vscode from 'vscode';
import { DEBUG_TYPE } from './launching';
import type { Activity, Control, Shapes } from './protocol';

interface Thread {
  id: number;
  name: string;
}

/** The Versa session that the pages show, and the last that it has sent. */
export class Live implements vscode.Disposable {
  activity: Activity | undefined;
  private session: vscode.DebugSession | undefined;
  private readonly watchers = { activity: 0, shapes: 0 };
  /** The frame to go to once the present journey is over. */
  private destination: number | undefined;
  private isTravelling = false;

  private readonly activityChanged = new vscode.EventEmitter<void>();
  private readonly shapesChanged = new vscode.EventEmitter<Shapes>();
  private readonly stopped = new vscode.EventEmitter<void>();
  readonly onStop = this.stopped.event;
  readonly onActivity = this.activityChanged.event;
  readonly onShapes = this.shapesChanged.event;

  private readonly subscriptions = vscode.Disposable.from(
    this.activityChanged,
    this.shapesChanged,
    this.stopped,
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
      createDebugAdapterTracker: () => ({
        onDidSendMessage: ({ event, body }: { event?: string; body?: { preserveFocusHint?: boolean } }) => {
          if (event === 'stopped' && !body?.preserveFocusHint) this.stopped.fire();
        },
      }),
    }),
    vscode.debug.onDidStartDebugSession((session) => this.follow(session)),
    vscode.debug.onDidChangeActiveDebugSession((session) => this.follow(session)),
    vscode.debug.onDidTerminateDebugSession((session) => {
      if (session.id !== this.session?.id) return;
      [this.session, this.activity] = [undefined, undefined];
      this.activityChanged.fire();
    }),
    vscode.debug.onDidReceiveDebugSessionCustomEvent((message) => {
      if (message.session.id !== this.session?.id) return;
      // A slow window then skips frames, and never falls behind the game.
      if (['versa/shapes', 'versa/activity'].includes(message.event)) void this.ask('versa/seen', {});
      if (message.event === 'versa/shapes') this.shapesChanged.fire(message.body as Shapes);
      if (message.event !== 'versa/activity') return;
      this.activity = message.body as Activity;
      this.activityChanged.fire();
    }),
    vscode.debug.onDidChangeActiveStackItem((item) => {
      if (item && item.session.id === this.session?.id) void this.ask('versa/focus', { threadId: item.threadId });
    }),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => {
      if (/\.vsg?$/.test(uri.path)) void this.ask('versa/reload', {});
    }),
  );

  get isRunning(): boolean {
    return this.session !== undefined;
  }

  /** The adapter sends only what some page is showing. */
  watch(what: 'activity' | 'shapes'): vscode.Disposable {
    const count = (step: number) => {
      this.watchers[what] += step;
      this.subscribe();
    };
    count(1);
    return new vscode.Disposable(() => count(-1));
  }

  async control(control: Control): Promise<void> {
    switch (control.do) {
      case 'pause':
      case 'continue':
        await vscode.commands.executeCommand(`workbench.action.debug.${control.do}`);
        return;
      case 'back':
      case 'forward':
        return this.ask('versa/stepFrame', { back: control.do === 'back' });
      case 'choose':
        return this.choose();
      case 'goTo':
        return this.goTo(control.frame);
    }
  }

  /** A session that is ending refuses everything, which nobody needs to hear of. */
  async ask<Result = void>(command: string, args: object): Promise<Result | undefined> {
    const answer: Thenable<Result> | undefined = this.session?.customRequest(command, args);
    return await answer?.then(undefined, () => undefined);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private follow(session: vscode.DebugSession | undefined): void {
    if (session?.type !== DEBUG_TYPE) return;
    this.session = session;
    this.subscribe();
  }

  private subscribe(): void {
    const { activity, shapes } = this.watchers;
    void this.ask('versa/watch', { activity: activity > 0, shapes: shapes > 0, paced: true });
  }

  /** Of the frames that a drag passes meanwhile, only the last is gone to. */
  private async goTo(frame: number): Promise<void> {
    this.destination = frame;
    while (!this.isTravelling && this.destination !== undefined) {
      const next = this.destination;
      [this.isTravelling, this.destination] = [true, undefined];
      await this.ask('versa/goTo', { frame: next });
      // This is answered only once the world has arrived.
      await this.ask('threads', {});
      this.isTravelling = false;
    }
  }

  private async choose(): Promise<void> {
    const picker = vscode.window.createQuickPick<vscode.QuickPickItem & { thread?: number }>();
    picker.placeholder = 'The instance to watch and to stop in, by its machine, name or state';
    const search = async (query: string) => {
      const found = await this.ask<{ instances: Thread[] }>('versa/instances', { query });
      const items = found?.instances.map(({ id, name }) => ({ label: name, thread: id })) ?? [];
      if (query === picker.value) picker.items = [{ label: 'Any instance' }, ...items];
    };
    picker.onDidChangeValue(search);
    picker.onDidAccept(() => {
      const thread = picker.selectedItems[0]?.thread;
      void this.ask('versa/focus', { threadId: thread, only: thread !== undefined });
      picker.hide();
    });
    picker.onDidHide(() => picker.dispose());
    picker.show();
    await search('');
  }
}
