import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after, test } from 'node:test';
import snippets from '../snippets.json';
import { versaProgram } from './support/paths';

/** What the placeholders name. */
const DECLARATIONS = `message Message
var condition = true
machine Machine {}
`;

/** A snippet is a declaration, a member of a state, or a statement. */
const PLACES = [
  (text: string) => text,
  (text: string) => `machine M {\nstate S {\n${text}\n}\nstate Target {}\n}`,
  (text: string) => `machine M {\non enter {\n${text}\n}\n}`,
];

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'versa-snippets-'));
after(() => fs.rmSync(folder, { recursive: true }));

for (const [name, { body }] of Object.entries(snippets)) {
  test(`the snippet "${name}" is valid as it expands`, () => {
    const expanded = [body]
      .flat()
      .join('\n')
      .replace(/\$\{\d+:([^}]*)\}|\$\d+/g, '$1');
    const outcomes = PLACES.map((place) => {
      fs.writeFileSync(path.join(folder, 'main.vs'), DECLARATIONS + place(expanded));
      return spawnSync(versaProgram, ['check', 'main.vs'], { cwd: folder, encoding: 'utf8' });
    });
    assert.ok(
      outcomes.some((outcome) => outcome.status === 0),
      outcomes.map((outcome) => outcome.error?.message ?? outcome.stderr).join('\n'),
    );
  });
}
