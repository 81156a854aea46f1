import fs from 'node:fs/promises';
import * as oniguruma from 'vscode-oniguruma';
import { INITIAL, parseRawGrammar, Registry } from 'vscode-textmate';
import { markdown } from '../../grammar/markdown';
import { versa } from '../../grammar/versa';

export interface Token {
  line: number;
  text: string;
  scopes: string[];
}

const bareMarkdown = { scopeName: 'text.html.markdown', patterns: [] };

const registry = new Registry({
  onigLib: fs
    .readFile(require.resolve('vscode-oniguruma/release/onig.wasm'))
    .then((wasm) => oniguruma.loadWASM(wasm))
    .then(() => oniguruma),
  loadGrammar(scope) {
    const grammar = [versa, markdown, bareMarkdown].find((it) => it.scopeName === scope);
    return Promise.resolve(grammar && parseRawGrammar(JSON.stringify(grammar), 'grammar.json'));
  },
  getInjections: (scope) => (scope === bareMarkdown.scopeName ? [markdown.scopeName] : []),
});

/** Splits a text as the editor does. `open` counts the constructs that are unfinished at its end. */
export async function tokenize(text: string, scope = versa.scopeName): Promise<{ tokens: Token[]; open: number }> {
  const grammar = await registry.loadGrammar(scope);
  if (!grammar) throw new Error(`there is no grammar for ${scope}`);
  let stack = INITIAL;
  const tokens = text.split(/\r?\n/).flatMap((line, index) => {
    const result = grammar.tokenizeLine(line, stack);
    stack = result.ruleStack;
    return result.tokens.map((token) => ({
      line: index + 1,
      text: line.slice(token.startIndex, token.endIndex),
      scopes: token.scopes,
    }));
  });
  return { tokens, open: stack.depth - 1 };
}
