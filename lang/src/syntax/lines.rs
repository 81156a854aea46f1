//! Drops the newlines that end nothing.

use super::token::{Token, Tokens};

/// Keeps one newline wherever a statement or member may end. The brackets must balance.
pub fn keep_line_ends(tokens: &mut Tokens) {
    // For each open bracket, whether lines end inside it.
    let mut lines_end = vec![true];
    let mut previous = Token::Newline;
    let mut line_end = None;
    let mut kept = 0;
    for at in 0..tokens.kinds.len() {
        let (token, span) = (tokens.kinds[at], tokens.spans[at]);
        if token == Token::Newline {
            line_end.get_or_insert(span);
            continue;
        }
        if let Some(span) = line_end.take()
            && lines_end.last() == Some(&true)
            && !goes_on(previous, &tokens.kinds[at..])
        {
            (tokens.kinds[kept], tokens.spans[kept]) = (Token::Newline, span);
            kept += 1;
            previous = Token::Newline;
        }
        if token.opens() {
            lines_end.push(token == Token::OpenBrace && !operand_is_due(previous));
        } else if token.closes() {
            lines_end.pop();
        }
        (tokens.kinds[kept], tokens.spans[kept]) = (token, span);
        kept += 1;
        previous = token;
    }
    tokens.kinds.truncate(kept);
    tokens.spans.truncate(kept);
}

fn goes_on(previous: Token, next: &[Token]) -> bool {
    use Token::*;
    // A line that plainly starts afresh shows that the operand is missing, and must not be taken for it.
    let starts_afresh = matches!(next[0], Let | Var | Const | Fn | For | While | Return | Send | Wait | Match | Arrow)
        || matches!(next, [On | State | Use | Wire | Message | Machine | Behaviour, Name, ..]);
    matches!(previous, Newline | OpenBrace | Comma)
        || previous.joins_operands() && !starts_afresh
        || matches!(next, [Dot | OptionalDot | Else | OpenBrace, ..] | [Then, OpenBrace, ..])
}

/// Whether a `{` after this token is surely a map. After a word such as `when` only the parser can tell.
fn operand_is_due(previous: Token) -> bool {
    use Token::*;
    previous.joins_operands()
        || matches!(previous, OpenParen | OpenBracket | Comma | Colon | Return | If | While | Match | Not | Wait)
}
