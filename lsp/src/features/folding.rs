//! Brackets, runs of comments and runs of imports that span lines. Only the lexer is needed, so any text folds.

use versa_lang::syntax::{LexemeKind, lexemes};

use crate::Lines;
use crate::lsp::{FoldingRange, FoldingRangeKind};

pub fn folding_ranges(text: &str) -> Vec<FoldingRange> {
    let lines = Lines::new(text);
    let range = |start_line, end_line, kind| FoldingRange { start_line, end_line, kind, ..Default::default() };
    let (mut brackets, mut runs, mut open) = (Vec::new(), Vec::<FoldingRange>::new(), Vec::new());
    let mut starts_line = true;
    for lexeme in lexemes(text) {
        let (first, last) = (lines.line_of(lexeme.span.start), lines.line_of(lexeme.span.end));
        let run = match (lexeme.kind, &text[lexeme.span.range()]) {
            (LexemeKind::Comment, _) if starts_line => Some(FoldingRangeKind::Comment),
            (LexemeKind::Reserved, "import") => Some(FoldingRangeKind::Imports),
            (LexemeKind::Punctuation, "{" | "(" | "[") => {
                open.push(first);
                None
            }
            (LexemeKind::Punctuation, "}" | ")" | "]") => {
                // The closing line stays in sight, since an `else` may follow on it.
                brackets.extend(open.pop().map(|start| range(start, first.saturating_sub(starts_line.into()), None)));
                None
            }
            _ => None,
        };
        match runs.last_mut() {
            _ if run.is_none() => {}
            Some(earlier) if earlier.kind == run && earlier.end_line + 1 == first => earlier.end_line = last,
            _ => runs.push(range(first, last, run)),
        }
        starts_line = lexeme.kind == LexemeKind::Newline;
    }
    let mut ranges: Vec<_> = brackets.into_iter().chain(runs).filter(|it| it.start_line < it.end_line).collect();
    ranges.sort_by_key(|it| (it.start_line, std::cmp::Reverse(it.end_line)));
    ranges.dedup_by_key(|it| it.start_line);
    ranges
}
