import { execFileSync } from 'node:child_process';
import { versaProgram } from './paths';

/** The files that make a folder the project of a game, which adds a function and a component to the library. */
export function gameFiles(): Record<string, string> {
  const printed = execFileSync(versaProgram, ['registry'], { encoding: 'utf8' });
  const registry = JSON.parse(printed) as { functions: { name: string }[]; types: object[] };
  const model = registry.functions.find(({ name }) => name === 'random');
  const moonlight = { ...model, name: 'moonlight', category: 'Sky', doc: 'How bright the night is, from 0 to 1.' };
  const oil = { name: 'oil', type: { named: 'int' }, range: [5, 100] };
  const lantern = { name: 'Lantern', kind: 'component', fields: [oil] };
  const game = { ...registry, functions: [...registry.functions, moonlight], types: [...registry.types, lantern] };
  return { 'versa.toml': 'registry = "game.json"\n', 'game.json': JSON.stringify(game) };
}
