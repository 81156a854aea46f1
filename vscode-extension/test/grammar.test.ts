import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { RESERVED } from '../grammar/versa';
import { repository, versaProgram } from './support/paths';
import { tokenize, type Token } from './support/tokens';

const innermost = (token: Token) => token.scopes.at(-1) ?? '';
const isKeyword = (token: Token) => /^(keyword|storage)/.test(innermost(token)) && /^[a-z]/.test(token.text);

/** In `marked`, exactly the words between ‹ and › are keywords. */
async function checkKeywords(marked: string) {
  const { tokens } = await tokenize(marked.replace(/[‹›]/g, ''));
  const lines = marked.split('\n').map(() => '');
  for (const token of tokens) {
    const text = isKeyword(token) ? token.text.replace(/[a-z?]+/g, '‹$&›') : token.text;
    lines[token.line - 1] = `${lines[token.line - 1] ?? ''}${text}`;
  }
  assert.equal(lines.join('\n'), marked);
}

/** Each named piece of `source` is a token, and has that scope wherever it stands. */
async function checkScopes(source: string, expected: Record<string, string>, grammar?: string) {
  const { tokens } = await tokenize(source, grammar);
  const scopesOf = (text: string) =>
    [...new Set(tokens.filter((token) => token.text.trim() === text).map(innermost))].join(' ').replace(/\.versa/g, '');
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((text) => [text, scopesOf(text)])), expected);
}

test('the words of declarations and members are keywords in their place', () =>
  checkKeywords(`‹import› ai.steering
‹message› Hit(damage: int)
‹behaviour› Blink(period: float) { ‹every› period { } }
‹machine› Guard(boss: ‹weak› Boss) {
    ‹wire› gap: float = 1
    ‹use› Blink(period: 0.5) ‹as› eyes
    ‹any› -> Dead ‹when› hp <= 0 ‹priority› 1
    ‹initial› ‹parallel› ‹state› Alive
    {
        ‹on› ‹enter› { } ‹on› ‹exit› { }
        ‹at› (1 + 2) { }; ‹during› t ‹in› 0..1 { }
        -> Alive.Idle ‹deep› ‹history› ‹on› Hit(n) ‹after› 2 ‹when› n > 1 { ‹send› Hit(1) ‹to› ‹all› }
    }
    /* last */ ‹final› ‹state› Dead {}
}
‹test› "it works" {}`));

test('the words of statements are keywords in their place', () =>
  checkKeywords(`‹fn› f(‹ref› xs: [int]) {
    ‹wait› ‹frame›; ‹wait› ‹real› 1; ‹wait› ‹until› x ‹is› int; ‹wait› ‹on› Hit(n) // why
    ‹sequence› { ‹visit› again } ‹then› { }
    ‹then› { ‹goto› _ }
    ‹label› again:
    ‹loose› { ‹wire› d = x ‹as?› int ?? 0 }
    ‹node› "host.door"(open: true) -> (by: who) { opened => { } }
    ‹send› Hit(1) ‹to› (‹spawn› Guard() ‹on› self)
    -> Idle ‹history›
}`));

test('the same words are names anywhere else', () =>
  checkKeywords(`‹struct› Sign { to: int, state: string, on: bool, any: any }
‹enum› Word { state, on, after, test }
‹fn› visit(message: string, weak: int) -> int {
    at(1); every(2); use(3); test("x"); state = machine
    label.to += 1; wire += 1; loose[0] = during; node -= 1
    ‹wait› (frame); ‹wait› frame * 2
    ‹for› on ‹in› sequence { visit("the inn") }
    ‹send› Hit ‹to› all.first
    ‹let› to = after ?? when
    ‹if› ‹not› priority ‹and› is { ‹return› to }
}
‹machine› M {
    ‹var› state = initial
    ‹state› history { -> history ‹after› after ‹when› when ‹priority› 1 }
}`));

test('names in any alphabet are whole, even when they start like a keyword', () =>
  checkScopes('machine Страж { state 巡逻 { -> 警戒 on Шум } fn लिखें() { ifé = forÿ.größe + e\u0301if } }', {
    Страж: 'entity.name.type',
    巡逻: 'entity.name.type.state',
    警戒: 'entity.name.type.state',
    Шум: 'entity.name.type.message',
    लिखें: 'entity.name.function',
    ifé: 'variable.other',
    forÿ: 'variable.other',
    größe: 'variable.other.property',
    'e\u0301if': 'variable.other',
  }));

test('a hole is code, and may hold strings, maps and holes', () =>
  checkScopes(String.raw`var s = "a {f("b {deep} c", {1: x}[1]):.2} // d {{ \u{1F600} \q }" + after`, {
    a: 'string.quoted.double',
    f: 'entity.name.function',
    deep: 'variable.other',
    c: 'string.quoted.double',
    x: 'variable.other',
    ':.2': 'constant.other.placeholder',
    '// d': 'string.quoted.double',
    '{{': 'constant.character.escape',
    '\\u{1F600}': 'constant.character.escape',
    '\\q': 'invalid.illegal.escape',
    after: 'variable.other',
  }));

test('types, numbers and comments', () =>
  checkScopes(
    `/// doc
fn f(by: [ai.Path?] = g(n: MAX_HP)) -> {string: vec3} { /* block */
    let int2: float = 0xFF + 0b101 + 1_000..1e-3 + 1.5.abs() + 12px // line
}`,
    {
      '/// doc': 'comment.line.documentation',
      block: 'comment.block',
      '// line': 'comment.line.double-slash',
      by: 'variable.parameter',
      n: 'variable.parameter',
      ai: 'entity.name.namespace',
      Path: 'entity.name.type',
      MAX_HP: 'variable.other.constant',
      int2: 'variable.other',
      abs: 'entity.name.function.member',
      '..': 'keyword.operator',
      '12px': 'invalid.illegal.number',
      ...Object.fromEntries(['string', 'vec3', 'float'].map((text) => [text, 'support.type.primitive'])),
      ...Object.fromEntries(['0xFF', '0b101', '1_000', '1e-3', '1.5'].map((text) => [text, 'constant.numeric'])),
    },
  ));

test('what is half typed does not spill into the lines below', () =>
  checkKeywords(`‹machine› M {
    ‹state› Unfinished
    ‹on› ‹enter› {
        print("never closed
        print("a hole {f({
        ‹wait› ‹frame›
    }
    ‹state› A { ‹fn› f(a: }
    ‹fn› g
    ‹use› Blink
    ‹every› 1 { }
}`));

test('a versa block in Markdown is coloured, and ends at its fence', () =>
  checkScopes(
    '```versa\nmachine Open {\n```\nwhile',
    { machine: 'storage.type', while: 'text.html.markdown' },
    'text.html.markdown',
  ));

const scripts = ['examples', 'tests/conformance', 'benches/workloads'].flatMap((folder) =>
  fs
    .readdirSync(path.join(repository, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.vs'))
    .map((name) => path.join(repository, folder, name)),
);

test('every script of the repository closes what it opens, with no word left plain and none invalid', async () => {
  assert.ok(scripts.length > 100);
  for (const script of scripts) {
    const { tokens, open } = await tokenize(`${fs.readFileSync(script, 'utf8')}\n`);
    const isPlainWord = (token: Token) => /^(source|meta)/.test(innermost(token)) && /[\p{L}\d]/u.test(token.text);
    const wrong = tokens.filter((token) => isPlainWord(token) || innermost(token).startsWith('invalid'));
    assert.deepEqual({ open, wrong }, { open: 0, wrong: [] }, script);
  }
});

// The parser is the judge: a name can be respelled and the script still parses, and an unreserved keyword can't.
test('the grammar and the parser agree on which words of those scripts are keywords', async (context) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'versa-grammar-'));
  context.after(() => fs.rmSync(folder, { recursive: true }));
  const respelled = (tokens: Token[], isChosen: (token: Token) => boolean) =>
    tokens
      .map((token, index) => {
        const text = isChosen(token) ? token.text.replace(/\p{XID_Continue}+/u, '$&_x') : token.text;
        return token.line === tokens[index - 1]?.line ? text : `\n${text}`;
      })
      .join('')
      .replace('\uFEFF', '');

  const reserved = new RegExp(`^(${RESERVED})\\b`);
  const shouldFail = new Map<string, string>();
  const seen = new Set<string>();
  for (const [index, script] of scripts.entries()) {
    const { tokens } = await tokenize(fs.readFileSync(script, 'utf8'));
    const isName = (token: Token) => /^(variable\.(other|parameter)|entity|support)/.test(innermost(token));
    fs.writeFileSync(path.join(folder, `names-${index}-${path.basename(script)}`), respelled(tokens, isName));
    for (const keyword of tokens.filter((token) => isKeyword(token) && !reserved.test(token.text))) {
      const line = respelled(
        tokens.filter((token) => token.line === keyword.line),
        (token) => token === keyword,
      ).trim();
      const shape = line.replace(/"[^"]*"|\d+/g, '');
      if (seen.has(shape)) continue;
      seen.add(shape);
      const name = `keyword-${seen.size}.vs`;
      shouldFail.set(name, `${script}: ${line}`);
      fs.writeFileSync(
        path.join(folder, name),
        respelled(tokens, (token) => token === keyword),
      );
    }
  }

  const checked = spawnSync(versaProgram, ['check', '--format=json'], { cwd: folder, maxBuffer: 1 << 28 });
  assert.ifError(checked.error);
  const faults = checked.stdout.toString().trim().split('\n');
  const unparsed = new Set(
    faults
      .map((line) => JSON.parse(line) as { file: string; code: string })
      .filter((fault) => fault.code === 'syntax')
      .map((fault) => path.basename(fault.file)),
  );
  const keywordsTakenForNames = [...unparsed].filter((name) => !shouldFail.has(name));
  const namesTakenForKeywords = [...shouldFail].filter(([name]) => !unparsed.has(name)).map(([, where]) => where);
  assert.deepEqual(
    { keywordsTakenForNames, namesTakenForKeywords },
    { keywordsTakenForNames: [], namesTakenForKeywords: [] },
  );
});
