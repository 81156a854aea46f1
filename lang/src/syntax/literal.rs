//! The value of a literal, and the plainest way to write one.

use std::ops::Range;

use smol_str::SmolStr;

use crate::script::{Constant, Literal};

/// Why a literal has no value.
#[derive(Debug)]
pub struct LiteralFault {
    /// The faulty bytes of the text that was given.
    pub range: Range<usize>,
    pub message: String,
    pub help: &'static str,
}

pub(crate) const INT_RANGE: &str = "an `int` is at most 9_223_372_036_854_775_807; write a larger number as a `float`";

pub fn number(written: &str) -> Result<Literal, LiteralFault> {
    let fault =
        |what: &str, help| LiteralFault { range: 0..written.len(), message: format!("`{written}` {what}"), help };
    let malformed = || fault("is not a number", "numbers look like `12`, `1_000`, `0xFF`, `0b101`, `1.5` and `1e-3`");
    let spaced = written.contains('_').then(|| written.replace('_', ""));
    let plain = spaced.as_deref().unwrap_or(written);
    let (radix, digits) = match plain.as_bytes() {
        [b'0', b'x', ..] => (16, &plain[2..]),
        [b'0', b'b', ..] => (2, &plain[2..]),
        [b'0'..=b'9', ..] => (10, plain),
        _ => return Err(malformed()),
    };
    let (value, is_plainest) = if !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix)) {
        let value = u64::from_str_radix(digits, radix).ok().filter(|&value| value <= 1 << 63);
        let value = value.ok_or_else(|| fault("is too large for an `int`", INT_RANGE))?;
        (Constant::Int(value as i64), spaced.is_none() && (written == "0" || !written.starts_with('0')))
    } else {
        let value: f64 = plain.parse().map_err(|_| malformed())?;
        if value.is_infinite() {
            return Err(fault("is too large for a `float`", "write `INF` for infinity"));
        }
        (Constant::Float(value), smol_str::format_smolstr!("{value:?}") == written)
    };
    Ok(Literal { value, spelling: (!is_plainest).then(|| written.into()) })
}

/// The text that a piece of a string stands for. The piece has no quotes and no holes.
pub fn unescape(written: &str) -> Result<SmolStr, LiteralFault> {
    if !written.contains(['\\', '{', '}']) {
        return Ok(written.into());
    }
    let mut text = String::new();
    let mut rest = written;
    while let Some(character) = rest.chars().next() {
        let start = written.len() - rest.len();
        let fault = |length: usize, what: &str, help| LiteralFault {
            range: start..start + length,
            message: format!("`{}` {what}", &rest[..length]),
            help,
        };
        let (meant, length) = match rest.as_bytes() {
            [b'{', b'{', ..] | [b'}', b'}', ..] => (character, 2),
            [b'{' | b'}', ..] => return Err(fault(1, "stands alone in a string", "write a brace twice to get one")),
            [b'\\', b'n', ..] => ('\n', 2),
            [b'\\', b't', ..] => ('\t', 2),
            [b'\\', b'r', ..] => ('\r', 2),
            [b'\\', escaped @ (b'"' | b'\\'), ..] => (*escaped as char, 2),
            [b'\\', b'u', b'{', after @ ..] => {
                let end = 3 + after.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
                let is_closed = rest[end..].starts_with('}');
                let meant = u32::from_str_radix(&rest[3..end], 16).ok().and_then(char::from_u32).filter(|_| is_closed);
                let help = "write a Unicode scalar value in hexadecimal, as in `\\u{1F600}`";
                (meant.ok_or_else(|| fault(end + usize::from(is_closed), "is not a character", help))?, end + 1)
            }
            [b'\\', ..] => {
                let length = 1 + rest[1..].chars().next().map_or(0, char::len_utf8);
                let help = r#"the escapes are `\n`, `\t`, `\r`, `\"`, `\\` and `\u{…}`; a brace is `{{` or `}}`"#;
                return Err(fault(length, "is not an escape", help));
            }
            _ => (character, character.len_utf8()),
        };
        text.push(meant);
        rest = &rest[length..];
    }
    Ok(text.into())
}

/// Writes `text` as a piece of a string, in the plainest way.
pub fn escape(text: &str, out: &mut String) {
    for character in text.chars() {
        match character {
            '{' | '}' => out.extend([character, character]),
            '"' | '\\' => out.extend(['\\', character]),
            '\n' | '\t' | '\r' => out.extend(character.escape_default()),
            _ if character.is_control() => out.extend(character.escape_unicode()),
            _ => out.push(character),
        }
    }
}

/// Whether `written` is how [`escape`] writes the text that it stands for.
pub(crate) fn is_plainest(written: &str) -> bool {
    if !written.contains("\\u") {
        return !written.contains(char::is_control);
    }
    let mut plainest = String::new();
    escape(&unescape(written).unwrap_or_default(), &mut plainest);
    plainest == written
}

/// The literal that is written as `written`, if that is one.
pub fn parse(written: &str) -> Option<Literal> {
    let plain = |value| Some(Literal { value, spelling: None });
    match written {
        "none" => plain(Constant::None),
        "true" | "false" => plain(Constant::Bool(written == "true")),
        _ => match written.strip_prefix('"') {
            Some(rest) => {
                let piece = rest.strip_suffix('"')?;
                let spelling = (!is_plainest(piece)).then(|| written.into());
                Some(Literal { value: Constant::String(whole_piece(piece)?), spelling })
            }
            None => number(written).ok(),
        },
    }
}

/// The text of a piece of a string, if all of `written` can stand between two quotes.
pub fn whole_piece(written: &str) -> Option<SmolStr> {
    let is_whole = super::lexer::piece_end(written.as_bytes(), 0) == (written.len(), None) && !written.contains('\r');
    unescape(written).ok().filter(|_| is_whole)
}

/// A literal as it was typed.
pub fn spelled(literal: &Literal) -> String {
    match (&literal.spelling, &literal.value) {
        (Some(spelling), _) => spelling.to_string(),
        (_, Constant::None) => "none".into(),
        (_, Constant::Bool(value)) => value.to_string(),
        (_, Constant::Int(bits)) => (*bits as u64).to_string(),
        (_, Constant::Float(value)) => format!("{value:?}"),
        (_, Constant::String(text)) => quoted(text),
    }
}

/// Text as a string literal.
pub fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    escape(text, &mut literal);
    literal + "\""
}
