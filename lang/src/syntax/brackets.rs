//! Makes the brackets balance, guessing from the indentation which one is at fault.

use super::token::{Token, Tokens};
use super::{Faults, MAX_BRACKET_DEPTH};
use crate::diagnostic::{Diagnostic, Location};
use crate::source::Span;

pub fn balance(tokens: &mut Tokens, faults: &mut Faults) -> Result<(), Box<Diagnostic>> {
    if !is_balanced(&tokens.kinds) {
        *tokens = Repair::new(tokens, faults).run(tokens)?;
    }
    Ok(())
}

fn is_balanced(tokens: &[Token]) -> bool {
    let mut due = Vec::new();
    for &token in tokens {
        if token.opens() {
            due.push(token.closer());
        }
        if due.len() > MAX_BRACKET_DEPTH || token.closes() && due.pop() != Some(token) {
            return false;
        }
    }
    due.is_empty()
}

pub fn unclosed(faults: &Faults, opener: Span, end: u32) -> Diagnostic {
    let written = &faults.text[opener.range()];
    let closer = match written {
        "(" => ")",
        "[" => "]",
        _ => "}",
    };
    let end = Span { start: end, end };
    faults
        .syntax(opener, format!("this `{written}` is never closed"))
        .related(Location::new(faults.file, end), "it seems to end here")
        .help(format!("add `{closer}`"))
        .fix(end, closer)
}

pub fn unopened(faults: &Faults, closer: Span) -> Diagnostic {
    let message = format!("this `{}` closes nothing", &faults.text[closer.range()]);
    faults.syntax(closer, message).help("remove it, or add the bracket that it should close").fix(closer, "")
}

struct Opener {
    closer: Token,
    span: Span,
    /// The indentation of its line.
    indent: u32,
}

struct Repair<'text, 'faults> {
    faults: &'faults mut Faults<'text>,
    open: Vec<Opener>,
    /// For each kind of bracket, how many more open than close. Guesses stop when it is 0.
    unclosed: [i64; 4],
    repaired: Tokens,
}

fn kind(closer: Token) -> usize {
    [Token::CloseParen, Token::CloseBracket, Token::CloseBrace].iter().position(|&kind| kind == closer).unwrap_or(3)
}

impl<'text, 'faults> Repair<'text, 'faults> {
    fn new(tokens: &Tokens, faults: &'faults mut Faults<'text>) -> Self {
        let mut unclosed = [0; 4];
        for &token in &tokens.kinds {
            if token.opens() {
                unclosed[kind(token.closer())] += 1;
            } else if token.closes() {
                unclosed[kind(token)] -= 1;
            }
        }
        Repair { faults, open: Vec::new(), unclosed, repaired: Tokens::default() }
    }

    fn run(mut self, tokens: &Tokens) -> Result<Tokens, Box<Diagnostic>> {
        let (mut indent, mut line_start) = (0, Some(0));
        for (&token, &span) in tokens.kinds.iter().zip(&tokens.spans) {
            let starts_line = token != Token::Newline && line_start.is_some();
            if starts_line && let Some(start) = line_start.take() {
                indent = span.start - start;
                self.close_outdented(token, indent);
            }
            if token == Token::Newline {
                line_start = Some(span.end);
            } else if token == Token::End {
                while !self.open.is_empty() {
                    self.close_innermost();
                }
            } else if token.opens() {
                self.open.push(Opener { closer: token.closer(), span, indent });
                if self.open.len() > MAX_BRACKET_DEPTH {
                    return Err(self.faults.too_deep(span));
                }
            } else if token.closes() && !self.close(token, span, starts_line.then_some(indent)) {
                continue;
            }
            self.repaired.push(token, span);
        }
        Ok(self.repaired)
    }

    /// Closes the brackets that a line which starts with `first` at `indent` can't be inside.
    fn close_outdented(&mut self, first: Token, indent: u32) {
        while let Some(innermost) = self.open.last()
            && self.unclosed[kind(innermost.closer)] > 0
            && (indent < innermost.indent || indent == innermost.indent && first != innermost.closer)
        {
            self.close_innermost();
        }
    }

    /// Says whether the closer is kept.
    fn close(&mut self, closer: Token, span: Span, indent: Option<u32>) -> bool {
        let is_spare = self.unclosed[kind(closer)] < 0;
        match self.open.last() {
            Some(innermost) if innermost.closer == closer => {
                let is_stray = is_spare && indent.is_some_and(|indent| indent > innermost.indent);
                if !is_stray {
                    self.open.pop();
                    return true;
                }
            }
            Some(innermost) if is_spare && self.unclosed[kind(innermost.closer)] > 0 => {
                let fault = unclosed(self.faults, innermost.span, span.start);
                let text = fault.fix.as_ref().map_or_else(String::new, |fix| fix.text.clone());
                let help = format!("write `{text}` in place of `{}`", &self.faults.text[span.range()]);
                self.faults.add(fault.help(help).fix(span, text));
                self.unclosed[kind(closer)] += 1;
                self.unclosed[kind(innermost.closer)] -= 1;
                self.repaired.push(innermost.closer, span);
                self.open.pop();
                return false;
            }
            _ if !is_spare && self.open.iter().any(|opener| opener.closer == closer) => {
                while self.open.pop_if(|opener| opener.closer == closer).is_none() {
                    self.close_innermost();
                }
                return true;
            }
            _ => {}
        }
        self.unclosed[kind(closer)] += 1;
        self.faults.add(unopened(self.faults, span));
        false
    }

    /// Reports the innermost bracket, and closes it after the last token that isn't a newline.
    fn close_innermost(&mut self) {
        let Some(opener) = self.open.pop() else { return };
        self.unclosed[kind(opener.closer)] -= 1;
        let at = self.repaired.kinds.iter().rposition(|&token| token != Token::Newline).unwrap_or(0);
        let end = self.repaired.spans[at].end;
        // An unclosed comment takes the rest of the file, and its closers with it.
        let is_swallowed = self.faults.text[end as usize..].trim_start().starts_with("/*")
            && !self.faults.text[end as usize..].contains("*/");
        if !is_swallowed {
            self.faults.add(unclosed(self.faults, opener.span, end));
        }
        self.repaired.kinds.insert(at + 1, opener.closer);
        self.repaired.spans.insert(at + 1, Span { start: end, end });
    }
}
