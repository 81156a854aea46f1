import fs from 'node:fs/promises';
import path from 'node:path';
import esbuild from 'esbuild';
import { markdown } from '../grammar/markdown';
import { versa } from '../grammar/versa';

export const extensionFolder = path.resolve(__dirname, '..');
export const repository = path.dirname(extensionFolder);

/** Writes all that `package.json` expects under `dist`, except the `versa` program. */
export async function build(dist: string): Promise<void> {
  const common = {
    absWorkingDir: extensionFolder,
    bundle: true,
    minifyWhitespace: true,
    metafile: true,
    target: 'es2022',
  } as const;
  const bundles = await Promise.all([
    esbuild.build({
      ...common,
      entryPoints: ['src/extension.ts'],
      outdir: dist,
      platform: 'node',
      external: ['vscode'],
    }),
    esbuild.build({
      ...common,
      entryPoints: { main: 'webview/main.tsx', play: 'webview/play/play.tsx' },
      minify: true,
      loader: { '.ttf': 'file' },
      outdir: path.join(dist, 'webview'),
    }),
  ]);
  const files = {
    'versa.tmLanguage.json': JSON.stringify(versa),
    'markdown.tmLanguage.json': JSON.stringify(markdown),
    'versa-graph.schema.json': await fs.readFile(path.join(repository, 'docs/versa-graph.schema.json')),
    'bundled-licences.txt': await licences(bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs))),
  };
  for (const [name, content] of Object.entries(files)) await fs.writeFile(path.join(dist, name), content);
}

/** Packages that come without a copy of their repository's licence, and another from there that has one. */
const LICENSED_WITH: Record<string, string> = { 'node_modules/react-compiler-runtime': 'node_modules/react' };

/** The licence of each npm package that went into the bundle. */
async function licences(inputs: string[]): Promise<string> {
  const packages = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const notices = [...packages].sort().map(async (location) => {
    const folder = path.join(extensionFolder, LICENSED_WITH[location] ?? location);
    const file = (await fs.readdir(folder)).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`${location} has no licence file`);
    return `== ${location.split('node_modules/').at(-1) ?? ''} ==\n\n${await fs.readFile(path.join(folder, file), 'utf8')}`;
  });
  return (await Promise.all(notices)).join('\n');
}
