import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import which from 'which';

/** code-server, which is VS Code for a browser, with everything that it stores kept in `home`. */
export class CodeServer {
  private readonly command: string;
  private readonly args: string[];
  private readonly env: NodeJS.ProcessEnv;

  constructor(home: string, extensions: string, settings: object, env: NodeJS.ProcessEnv = {}) {
    fs.mkdirSync(path.join(home, 'User'), { recursive: true });
    fs.writeFileSync(path.join(home, 'User/settings.json'), JSON.stringify(settings));
    fs.writeFileSync(path.join(home, 'config.yaml'), 'auth: none\n');
    const [command, ...args] = launcher();
    this.command = command;
    this.args = [...args, `--config=${home}/config.yaml`, `--user-data-dir=${home}`, `--extensions-dir=${extensions}`];
    // In an editor's own terminal, these variables would make code-server talk to that editor.
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('VSCODE_'));
    this.env = { ...Object.fromEntries(inherited), EXTENSIONS_GALLERY: '{}', XDG_DATA_HOME: home, ...env };
  }

  async install(vsix: string): Promise<void> {
    await promisify(execFile)(this.command, [...this.args, '--install-extension', vsix], { env: this.env });
  }

  async serve(options: string[]): Promise<{ url: string; stop: () => Promise<void> }> {
    const quiet = ['telemetry', 'update-check', 'getting-started-override', 'proxy'].map((it) => `--disable-${it}`);
    const args = [...this.args, '--bind-addr=127.0.0.1:0', ...quiet, ...options];
    const server = spawn(this.command, args, { env: this.env, detached: true });
    const exited = once(server, 'exit');
    // It starts processes of its own, so the whole group has to go, even if the tests are interrupted.
    const kill = () => {
      if (server.pid && server.exitCode === null) process.kill(-server.pid, 'SIGKILL');
    };
    process.once('exit', kill);
    const url = await new Promise<string>((resolve, reject) => {
      let log = '';
      const read = (data: Buffer) => {
        const address = /listening on (http:\S+)\s/.exec((log += data.toString()))?.[1];
        if (address) resolve(address);
      };
      server.stdout.on('data', read);
      server.stderr.on('data', read);
      exited.then(() => reject(new Error(`code-server ended:\n${log}`)), reject);
    });
    const stop = async () => {
      process.off('exit', kill);
      kill();
      await exited;
    };
    return { url, stop };
  }
}

/** conda-forge's wrapper takes any `node` from the PATH and splits arguments at spaces, so it is passed over. */
function launcher(): [string, ...string[]] {
  const program = which.sync(process.env.CODE_SERVER ?? 'code-server');
  const entry = path.join(program, '../../share/code-server/out/node/entry.js');
  const node = path.join(program, '../node');
  return fs.existsSync(entry) && fs.existsSync(node) ? [node, entry] : [program];
}
