import { execFileSync } from 'node:child_process';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { createVSIX } from '@vscode/vsce';
import manifest from '../package.json';
import { build, extensionFolder, repository } from './build';

/** Builds the optimised `versa` program, and gives its path. */
export function buildProgram(): string {
  const args = ['build', '--release', '--locked', '--bin=versa', '--message-format=json-render-diagnostics'];
  const output = execFileSync('cargo', args, { cwd: repository, stdio: ['ignore', 'pipe', 'inherit'] });
  const messages = output.toString().trim().split('\n');
  const executables = messages.map((line) => (JSON.parse(line) as { executable?: string | null }).executable);
  const program = executables.findLast(Boolean);
  if (!program) throw new Error('cargo built no program');
  return program;
}

/** Packs the extension with `program` inside, for this machine's kind of system. */
export async function buildVsix(program: string, packagePath: string): Promise<void> {
  const stage = await fs.mkdtemp(path.join(os.tmpdir(), 'versa-vsix-'));
  try {
    for (const name of [...manifest.files.filter((it) => it !== 'dist'), 'package.json', 'README.md']) {
      await fs.cp(path.join(extensionFolder, name), path.join(stage, name), { recursive: true });
    }
    await build(path.join(stage, 'dist'));
    await fs.copyFile(program, path.join(stage, 'dist', `versa${path.extname(program)}`));
    for (const licence of ['LICENSE-MIT', 'LICENSE-APACHE']) {
      await fs.copyFile(path.join(repository, licence), path.join(stage, 'dist', licence));
    }
    await createVSIX({
      cwd: stage,
      packagePath,
      target: `${process.platform}-${process.arch}`,
      dependencies: false,
      allowMissingRepository: true,
      skipLicense: true,
    });
  } finally {
    await fs.rm(stage, { recursive: true, force: true });
  }
}
