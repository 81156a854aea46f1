import path from 'node:path';
import { repository } from '../../scripts/build';

export { repository };

/** `cargo test` names the program that it has built. */
export const versaProgram =
  process.env.VERSA ?? path.join(repository, 'target/debug', process.platform === 'win32' ? 'versa.exe' : 'versa');
