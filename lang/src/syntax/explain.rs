//! What to say when the parser meets a token that it didn't expect.

use super::Faults;
use super::token::{Token, Tokens};
use crate::diagnostic::{Diagnostic, nearest};
use crate::source::Span;

/// What the parser wanted, and a next step for when nothing better is known.
#[derive(Clone, Copy)]
pub struct Expected {
    pub what: &'static str,
    pub help: &'static str,
}

pub const fn expected(what: &'static str, help: &'static str) -> Expected {
    Expected { what, help }
}

pub const VALUE: Expected = expected("a value", "write a literal, a name, a call or another expression");
pub const NAME: Expected = expected("a name", "a name starts with a letter or `_`");
pub const STATEMENT: Expected = expected("a statement", "write a `let`, an assignment, a call or another statement");
pub const LINE_END: Expected = expected("the end of the line", "start a new line here, or write `;`");
pub const DECLARATION: Expected =
    expected("a declaration", "statements go in a function or handler, such as `fn main() { … }` or `on update { … }`");

const DECLARATION_WORDS: &str = "import const var wire struct enum message fn machine behaviour test \
                                 state initial parallel final on at every during use any";
const STATEMENT_WORDS: &str = "let var wire while for match return send wait spawn goto visit during break continue";

pub fn unexpected(faults: &Faults, tokens: &Tokens, at: usize, expected: Expected) -> Diagnostic {
    let place = Place { faults, tokens, at, expected };
    place.known_slip().unwrap_or_else(|| place.plain())
}

struct Place<'a> {
    faults: &'a Faults<'a>,
    tokens: &'a Tokens,
    at: usize,
    expected: Expected,
}

impl Place<'_> {
    fn token(&self, offset: isize) -> Token {
        let token = self.at.checked_add_signed(offset).and_then(|at| self.tokens.kinds.get(at));
        token.copied().unwrap_or(Token::Newline)
    }

    fn span(&self, offset: isize) -> Span {
        self.tokens.spans[self.at.saturating_add_signed(offset)]
    }

    fn text(&self, offset: isize) -> &str {
        &self.faults.text[self.span(offset).range()]
    }

    fn wants(&self, expected: Expected) -> bool {
        self.expected.what == expected.what
    }

    fn plain(&self) -> Diagnostic {
        let Expected { what, help } = self.expected;
        let gap = &self.faults.text[self.span(-1).end.min(self.span(0).start) as usize..self.span(0).start as usize];
        let is_cut_short = matches!(self.token(0), Token::Newline | Token::End)
            || gap.contains('\n') && self.token(-1).joins_operands();
        let (span, message) = match self.token(0) {
            _ if is_cut_short => (self.span(-1), format!("expected {what} after {}", self.describe(-1))),
            _ => (self.span(0), format!("expected {what}, found {}", self.describe(0))),
        };
        self.faults.syntax(span, message).help(help)
    }

    fn describe(&self, offset: isize) -> String {
        match self.token(offset) {
            Token::String | Token::TextStart => "a string".into(),
            Token::TextEnd if offset < 0 => "a string".into(),
            Token::TextMiddle | Token::TextEnd => "`}`".into(),
            _ => format!("`{}`", self.text(offset)),
        }
    }

    fn say(&self, offset: isize, message: impl Into<String>, help: &str) -> Option<Diagnostic> {
        Some(self.faults.syntax(self.span(offset), message).help(help))
    }

    fn replace(&self, span: Span, message: impl Into<String>, text: &str) -> Option<Diagnostic> {
        Some(self.faults.syntax(span, message).help(format!("write `{}`", text.trim())).fix(span, text))
    }

    /// The slips of someone who knows another language, or whose fingers slipped.
    fn known_slip(&self) -> Option<Diagnostic> {
        use Token::*;
        let (before, found, after) = (self.token(-1), self.token(0), self.token(1));
        let word = self.text(0);
        let starts_line = self.wants(STATEMENT) || self.wants(DECLARATION);
        let follows_first_word = before.is_name() && (self.token(-2).ends_statement() || self.token(-2) == OpenBrace);
        match found {
            _ if found.is_reserved() && (self.wants(NAME) || starts_line && after == Assign) => {
                let message = format!("`{word}` is a reserved word, so it can't be a name");
                self.say(0, message, &format!("choose another name, such as `{word}_`"))
            }
            _ if self.wants(VALUE) && before == Minus && self.token(-2) == Minus => {
                self.replace(self.span(-2).to(self.span(-1)), "Versa has no `--`", " -= 1")
            }
            Assign if before.joins_operands() && self.span(-1).end == self.span(0).start => {
                let operator = self.text(-1);
                self.say(-1, format!("Versa has no `{operator}=`"), &format!("write `a = a {operator} b`"))
            }
            Dot if after == Number && self.wants(VALUE) => self.replace(
                self.span(0).to(self.span(1)),
                "a number starts with a digit",
                &format!("0.{}", self.text(1)),
            ),
            _ if before == Dot && self.token(-2) == Number && !found.is_name() => {
                let number = format!("{}.0", self.text(-2));
                self.replace(self.span(-2).to(self.span(-1)), "a number can't end with its dot", &number)
            }
            Not if after == In => self.say(0, "Versa has no `not in`", "write `not x in xs`"),
            Question if !self.wants(VALUE) => self.say(0, "Versa has no `? :`", "write `if c { a } else { b }`"),
            Let if before == While => {
                self.say(0, "Versa has no `while let`", "write `while true { if let x = value { … } else { break } }`")
            }
            Match if self.wants(VALUE) => {
                self.say(0, "`match` gives no value", "assign or `return` in each arm, or look the value up in a map")
            }
            Range | RangeInclusive => {
                let help = "use `range(from, to, step)` or `.slice(from, to)`, or compare both ends";
                self.say(0, "a range stands only in `for` and `during`", help)
            }
            _ if matches!(word, "step" | "by") && self.expected.what == "`{`" => {
                self.say(0, "a range has no step", "write `for i in range(from, to, step)`")
            }
            Else if starts_line => self.say(0, "this `else` follows no `if`", "put it straight after the `if` block"),
            OpenBrace if before.is_name() && self.wants(LINE_END) && self.token(2) == Colon => {
                let help = format!("write `{}(field: value)`", self.text(-1));
                self.say(0, "a struct is built with parentheses", &help)
            }
            OpenBrace if follows_first_word && self.wants(LINE_END) && self.text(-1) == "loop" => {
                self.replace(self.span(-1), "Versa has no `loop`", "while true")
            }
            Bar if self.wants(VALUE) && after.is_name() && matches!(before, OpenParen | Comma | Assign) => {
                self.say(0, "functions aren't values", "write a `for` loop; `sort_by` and its kin take a field's name")
            }
            Less if before.is_name() && !self.wants(VALUE) => {
                self.say(0, "types take no `<…>`", "a list is `[T]`, a map `{K: V}` and an optional `T?`")
            }
            Fn | Struct | Enum | Import if self.wants(STATEMENT) => {
                self.say(0, format!("`{word}` can't stand inside a body"), "move the declaration out of it")
            }
            _ if starts_line && found.joins_operands() => {
                let help = "to go on from the line before, end that line with the operator";
                self.say(0, format!("a line can't start with `{word}`"), help)
            }
            _ if self.wants(DECLARATION) && found.is_name() && (after.is_name() || after == String) => {
                self.misspelt_keyword(0, DECLARATION_WORDS)
            }
            _ if self.wants(LINE_END) && follows_first_word => self.misspelt_keyword(-1, STATEMENT_WORDS),
            _ => Option::None,
        }
    }

    fn misspelt_keyword(&self, offset: isize, keywords: &'static str) -> Option<Diagnostic> {
        let word = self.text(offset);
        let meant = match word {
            "local" | "auto" | "int" | "float" | "bool" | "string" | "mut" => "var",
            "class" if offset == 0 => "struct",
            "switch" => "match",
            "foreach" => "for",
            _ if offset < 0 && DECLARATION_WORDS.split_whitespace().any(|keyword| keyword == word) => {
                return self.say(
                    offset,
                    format!("`{word}` can't stand inside a body"),
                    "move the declaration out of it",
                );
            }
            _ => nearest(word, keywords.split_whitespace())?,
        };
        self.replace(self.span(offset), format!("`{word}` is not a keyword"), meant)
    }
}
