// The colours that show before the language server's do.
//
// Most of Versa's words are special only in their position, and three things find that position here:
// - Braces are followed, so `at (1) {` among a state's members is told from the call `at(1)` in code.
// - START holds where a member or a statement begins.
// - AFTER_OPERAND holds where a name can't stand. Every keyword takes the spaces after it, so it never looks like one.

import type { Captures, Grammar, Rule } from './rule';

const re = String.raw;

const LETTER = re`\p{XID_Continue}`;
const WORD_START = re`(?<!${LETTER})`;
const WORD_END = re`(?!${LETTER})`;
const word = (words: string) => re`${WORD_START}(?:${words})${WORD_END}`;

const CONTROL = 'break|continue|do|else|for|goto|if|match|return|send|spawn|wait|while';
const OPERATOR_WORDS = 'and|as|div|in|not|or|xor';
const STORAGE = 'const|enum|fn|let|struct|var';
export const RESERVED = `${CONTROL}|${OPERATOR_WORDS}|${STORAGE}|false|import|none|ref|self|true`;
const BUILT_IN_TYPES = 'bool|int|float|string|vec2|vec3|vec4|quat|mat4|any';

const NAME = re`${WORD_START}(?!(?:${RESERVED})${WORD_END})[\p{XID_Start}_]${LETTER}*+`;
const PATH = re`${NAME}(?:\.${NAME})*+`;
/** It holds a group of its own, so it has to be a pattern's last capture. */
const TYPE = re`(?<type>(?:(?:weak\s+(?=${NAME}))?${PATH}|\[\s*\g<type>\s*\]|\{\s*\g<type>\s*:\s*\g<type>\s*\})(?:\?(?![?.]))?)`;

const START = re`(?:^\x{FEFF}?|(?<=[{};])|(?<=\*/))\s*+`;
const END = re`(?=\s*(?:$|[;}]|/[/*]))`;
const BEFORE_BLOCK = re`(?=\s*(?:$|\{|/[/*]))`;
const AFTER_OPERAND = re`(?:(?<=[${LETTER}?])\s++|(?<=[)\]}"])\s*+)`;

const scope = (name: string): Rule => ({ name: `${name}.versa` });
const include = (...names: string[]): Rule[] => names.map((name) => ({ include: `#${name}` }));

/** A string is a scope, and a rule is itself. They go to the pattern's groups in order. */
function captures(parts: (string | Rule)[]): Captures {
  return Object.fromEntries(parts.map((part, index) => [index + 1, typeof part === 'string' ? scope(part) : part]));
}

const groups = (match: string, ...parts: (string | Rule)[]): Rule => ({ match, captures: captures(parts) });
const token = (match: string, name: string): Rule => ({ match, ...scope(name) });
const keyword = (words: string, name: string): Rule => groups(re`(${word(words)})\s*`, name);

const KEYWORD = 'keyword.control';
const DECLARES = 'storage.type';
const MODIFIER = 'storage.modifier';
const VARIABLE = 'variable.other';
const STATE = 'entity.name.type.state';
const MESSAGE = 'entity.name.type.message';
const LABEL = 'entity.name.label';
const ARROW = 'keyword.control.transition';
const OPERATOR_WORD = 'keyword.operator.expression';
const typeName: Rule = { patterns: include('type') };

/** A pair of braces. */
const braces = (patterns: Rule[]): Rule => ({ begin: re`\{`, end: re`\}`, patterns });

/** A head and its braces. A head whose braces aren't typed yet ends with its line. */
const declaration = (begin: string, parts: string[], patterns: Rule[]): Rule => ({
  begin,
  beginCaptures: captures(parts),
  end: re`(?<=\})|(?=[;}])|^(?=\s*[^\s{/])`,
  patterns: [...include('comment'), ...patterns],
});

const comment: Rule[] = [
  token('///(?!/).*', 'comment.line.documentation'),
  token('//.*', 'comment.line.double-slash'),
  { begin: re`/\*`, end: re`\*/`, ...scope('comment.block') },
];

const string: Rule = {
  begin: '"',
  end: '"|$',
  ...scope('string.quoted.double'),
  patterns: [
    token(re`\\[ntr"\\]|\\u\{\h+\}|\{\{|\}\}`, 'constant.character.escape'),
    token(re`\\u\{\w*\}?|\\.|\}`, 'invalid.illegal.escape'),
    {
      begin: re`\{`,
      end: re`\}|$`,
      beginCaptures: { 0: scope('punctuation.definition.template-expression.begin') },
      endCaptures: { 0: scope('punctuation.definition.template-expression.end') },
      // This scope makes the editor treat a hole as code: it suggests as you type there.
      ...scope('meta.embedded.line'),
      patterns: [token(re`:\.\d*`, 'constant.other.placeholder'), ...include('hole')],
    },
  ],
};

const number: Rule[] = [
  token(re`${WORD_START}(?:0x[\h_]+|0b[01_]+)${WORD_END}`, 'constant.numeric'),
  token(re`${WORD_START}(?>\d[\d_]*(?:\.\d[\d_]*)?(?:[eE][+-]?\d[\d_]*)?)${WORD_END}`, 'constant.numeric'),
  token(re`${WORD_START}\d[\w]*(?:\.\d\w*)?`, 'invalid.illegal.number'),
];

const type: Rule[] = [
  token(re`${word('weak')}(?=\s)`, MODIFIER),
  token(re`${NAME}(?=\.)`, 'entity.name.namespace'),
  token(word(BUILT_IN_TYPES), 'support.type.primitive'),
  token(NAME, 'entity.name.type'),
];

const clause: Rule[] = [
  groups(re`${AFTER_OPERAND}(to\s+all)${END}`, KEYWORD),
  groups(re`${AFTER_OPERAND}(is)${WORD_END}\s*(${TYPE})?`, OPERATOR_WORD, typeName),
  groups(re`${AFTER_OPERAND}(on|after|when|priority|to)${WORD_END}\s*`, KEYWORD),
];

const name: Rule[] = [
  groups(re`(?<=\.)(?<!\.\.)(${NAME})(?=\s*\()`, 'entity.name.function.member'),
  groups(re`(?<=\.)(?<!\.\.)(?!\p{Lu})(${NAME})`, 'variable.other.property'),
  groups(re`(?:^|(?<=[(,]))\s*(${NAME})(?=\s*:(?!\.))`, 'variable.parameter'),
  token(re`${word('vec2|vec3|vec4|quat|mat4')}(?=[.(])`, 'support.type.primitive'),
  token(re`${word('time')}(?=\.)`, 'variable.language'),
  token(re`${WORD_START}\p{Lu}[\p{Lu}\d_]+${WORD_END}`, 'variable.other.constant'),
  token(re`(?=\p{Lu})${NAME}`, 'entity.name.type'),
  token(re`${NAME}(?=\s*\()`, 'entity.name.function'),
  token(re`\$?${NAME}`, VARIABLE),
];

const expression: Rule[] = [
  ...include('comment', 'string', 'number'),
  ...clause,
  groups(re`(${word('as')}\??)\s*(${TYPE})?`, OPERATOR_WORD, typeName),
  keyword(CONTROL, KEYWORD),
  keyword(OPERATOR_WORDS, OPERATOR_WORD),
  keyword(STORAGE, DECLARES),
  keyword('import', KEYWORD),
  keyword('ref', MODIFIER),
  token(word('true|false|none'), 'constant.language'),
  token(word('self'), 'variable.language.self'),
  ...name,
  groups(re`(\.\.=?|\?[?.]|<<|>>|[-=]>|[-+*/%=!<>]=|[-+*/%^~&|<>=])\s*`, 'keyword.operator'),
];

/** What is written alike among members and in code. */
const shared: Rule[] = [
  groups(re`(${word('let|var')})\s+(${NAME})\s*:\s*(${TYPE})`, DECLARES, VARIABLE, typeName),
  groups(re`${START}(wire)\s+(${NAME})(?:\s*:\s*(${TYPE})|(?=\s*[=:]))`, DECLARES, VARIABLE, typeName),
  groups(re`${START}(during)\s+(?=${NAME}\s+in${WORD_END})`, KEYWORD),
];

const TARGET = re`(->)\s*(?:(${PATH})(?:\s+((?:deep\s+)?history)${WORD_END})?)?`;

const statement: Rule[] = [
  ...shared,
  groups(re`${START}${TARGET}`, ARROW, STATE, KEYWORD),
  groups(re`(${word('wait')}\s+on)\s+(${PATH})`, KEYWORD, MESSAGE),
  groups(re`(${word('wait')}\s+(?:frame${END}|(?:until|real)${WORD_END}))\s*`, KEYWORD),
  groups(re`(${word('send')})\s+(${PATH})`, KEYWORD, MESSAGE),
  groups(re`${START}(sequence|loose|then)${BEFORE_BLOCK}`, KEYWORD),
  groups(re`${START}(label)\s+(${NAME})\s*:`, KEYWORD, LABEL),
  groups(re`${START}(visit|goto)\s+(${NAME})${END}`, KEYWORD, LABEL),
  groups(re`${START}(node)\s*(?=")`, KEYWORD),
  ...include('block', 'expression'),
];

const parameter: Rule[] = [
  groups(re`(?:(${word('ref')})\s+)?(${NAME})\s*:\s*(${TYPE})`, MODIFIER, 'variable.parameter', typeName),
  ...include('block', 'parentheses', 'expression'),
];

/** One that is never closed ends with the braces around it. */
const parentheses = (patterns: Rule[]): Rule => ({ begin: re`\(`, end: re`\)|(?=\})`, patterns });
const parameters = parentheses(parameter);
const members = braces(include('member'));

const member: Rule[] = [
  groups(re`(${word('import')})\s+(${PATH})`, 'keyword.control.import', 'entity.name.namespace'),
  groups(re`(${word('const')})\s+(${NAME})(?:\s*:\s*(${TYPE}))?`, DECLARES, 'variable.other.constant', typeName),
  declaration(re`${START}(machine|behaviour)\s+(${NAME})`, [DECLARES, 'entity.name.type'], [parameters, members]),
  declaration(
    re`${START}((?:(?:initial|parallel|final)\s+)*)(state)\s+(${NAME})`,
    [MODIFIER, DECLARES, STATE],
    [members],
  ),
  declaration(re`(${word('struct')})\s+(${NAME})`, [DECLARES, 'entity.name.type'], [braces(parameter)]),
  declaration(
    re`(${word('enum')})\s+(${NAME})`,
    [DECLARES, 'entity.name.type'],
    [braces([...include('comment'), token(NAME, 'variable.other.enummember')])],
  ),
  {
    begin: re`(${word('fn')})\s+(${NAME})`,
    beginCaptures: captures([DECLARES, 'entity.name.function']),
    end: re`(?=[;{}])|^(?=\s*[^\s/-])`,
    patterns: [...include('comment'), parameters, groups(re`(->)\s*(${TYPE})?`, 'keyword.operator', typeName)],
  },
  {
    begin: re`${START}(message)\s+(${NAME})`,
    beginCaptures: captures([DECLARES, MESSAGE]),
    end: re`(?![\s(])|$`,
    patterns: [parameters],
  },
  groups(re`${START}(test)\s*(?=")`, DECLARES),
  groups(re`${START}(on\s+(?:enter|update|exit))${WORD_END}`, KEYWORD),
  groups(re`${START}(on)\s+(${PATH})`, KEYWORD, MESSAGE),
  groups(re`${START}(at|every)${WORD_END}\s*(?=[${LETTER}($~-])`, KEYWORD),
  {
    begin: re`${START}(use)\s+(${PATH})`,
    beginCaptures: captures([KEYWORD, typeName]),
    end: re`(?=[;}])|$`,
    patterns: [groups(re`(${word('as')})\s+(${NAME})`, KEYWORD, VARIABLE), ...include('comment', 'parentheses')],
  },
  groups(re`${START}(?:(any)\s*)?${TARGET}(?:\s+(on)\s+(${PATH}))?`, KEYWORD, ARROW, STATE, KEYWORD, KEYWORD, MESSAGE),
  ...shared,
  ...include('block', 'expression'),
];

export const versa: Grammar = {
  scopeName: 'source.versa',
  patterns: include('member'),
  repository: {
    member: { patterns: member },
    statement: { patterns: statement },
    block: braces(include('statement')),
    parentheses: parentheses(include('block', 'parentheses', 'expression')),
    expression: { patterns: expression },
    hole: { patterns: [{ begin: re`\{`, end: re`\}|$`, patterns: include('hole') }, ...include('expression')] },
    type: { patterns: type },
    number: { patterns: number },
    comment: { patterns: comment },
    string,
  },
};
