import type { Grammar } from './rule';

const fence = { name: 'punctuation.definition.markdown' };

/** Colours the `versa` blocks of Markdown files. */
export const markdown: Grammar = {
  scopeName: 'markdown.versa.codeblock',
  injectionSelector: 'L:text.html.markdown -markup.fenced_code',
  patterns: [
    {
      name: 'markup.fenced_code.block.markdown',
      begin: String.raw`(?:^|\G)\s*(\x60{3,}|~{3,})\s*(versa)\s*$`,
      beginCaptures: { 1: fence, 2: { name: 'fenced_code.block.language.markdown' } },
      end: String.raw`(?:^|\G)\s*(\1)\s*$`,
      endCaptures: { 1: fence },
      patterns: [
        {
          begin: String.raw`(?:^|\G)(?=.)`,
          while: String.raw`(?:^|\G)(?!\s*(?:\x60{3,}|~{3,})\s*$)`,
          contentName: 'meta.embedded.block.versa',
          patterns: [{ include: 'source.versa' }],
        },
      ],
    },
  ],
};
