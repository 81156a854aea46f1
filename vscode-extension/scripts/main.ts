// `build` fills `dist`, to try the extension from its folder. `package` makes `versa.vsix`.

import path from 'node:path';
import { build, extensionFolder } from './build';
import { buildProgram, buildVsix } from './vsix';

async function main(goal: string | undefined): Promise<void> {
  if (goal === 'build') return build(path.join(extensionFolder, 'dist'));
  if (goal === 'package') return buildVsix(buildProgram(), path.join(extensionFolder, 'versa.vsix'));
  throw new Error('name a goal: `build` or `package`');
}

main(process.argv[2]).catch((problem: unknown) => {
  console.error(problem instanceof Error ? problem.message : problem);
  process.exitCode = 1;
});
