//! Strings. Lengths and indices count Unicode scalar values.

use super::{count, slice_range};
use crate::registry::{Category, Context, Listed};
use crate::{Fault, FaultKind, Text};

pub(super) fn register(library: &mut Category) {
    library.method("len()", "The number of characters.", |text: &Text| text.character_count() as i64);
    library.method("is_empty()", "Whether there are no characters.", str::is_empty);
    library.method("slice(from, to)", "The characters from `from` up to, but not including, `to`.", slice);
    library.method("split(separator)", "The parts between the separators, empty ones too.", split);
    library.method("chars()", "Each character as a string of its own.", chars);
    library.method("trim()", "The text without white space at its ends.", trim);
    library.method("upper()", "The text in capitals.", |context: Context, text: &str| {
        recase(context, text, str::make_ascii_uppercase, str::to_uppercase)
    });
    library.method("lower()", "The text in small letters.", |context: Context, text: &str| {
        recase(context, text, str::make_ascii_lowercase, str::to_lowercase)
    });
    library.method("replace(a, b)", "The text with each `a` replaced by `b`.", replace);
    library.method("repeat(n)", "The text `n` times over.", repeat);
    library.method(
        "starts_with(s)",
        "Whether the text begins with `s`.",
        |mut context: Context, text: &str, part: &str| scan(&mut context, part).map(|()| text.starts_with(part)),
    );
    library.method(
        "ends_with(s)",
        "Whether the text ends with `s`.",
        |mut context: Context, text: &str, part: &str| scan(&mut context, part).map(|()| text.ends_with(part)),
    );
    library.method("find(s)", "The index at which `s` first occurs, or `none`.", find);
}

/// Spends the work of reading `text` once.
fn scan(context: &mut Context, text: &str) -> Result<(), Fault> {
    context.spend(text.len() / 4)
}

/// Where `part`, which isn't empty, next occurs. Short texts are searched without the set-up that long ones repay.
fn position(text: &str, part: &str) -> Option<usize> {
    let (text, part) = (text.as_bytes(), part.as_bytes());
    match part {
        [byte] => memchr::memchr(*byte, text),
        _ if text.len() < 256 => memchr::memchr_iter(part[0], text).find(|&at| text[at..].starts_with(part)),
        _ => memchr::memmem::find(text, part),
    }
}

/// The parts of `text` around each `separator`, which isn't empty.
fn parts<'a>(text: &'a str, separator: &'a str) -> impl Iterator<Item = &'a str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = position(text, separator);
        rest = end.map(|end| &text[end + separator.len()..]);
        Some(&text[..end.unwrap_or(text.len())])
    })
}

fn not_empty(part: &str, role: &str, advice: &str) -> Result<(), Fault> {
    if part.is_empty() {
        Err(Fault::new(FaultKind::InvalidValue, format_args!("{role} can't be empty{advice}")))
    } else {
        Ok(())
    }
}

fn slice<'a>(mut context: Context<'a>, text: &'a Text, from: i64, to: i64) -> Result<&'a str, Fault> {
    let range = slice_range(from, to, text.character_count())?;
    let (part, read) = text.characters(range.start, range.end);
    context.spend((read + part.len()) / 4)?;
    Ok(part)
}

fn split<'a>(
    mut context: Context<'a>,
    text: &'a str,
    separator: &'a str,
) -> Result<Listed<impl Iterator<Item = &'a str>>, Fault> {
    not_empty(separator, "the separator", "; `.chars()` splits into characters")?;
    context.spend(text.len())?;
    Ok(Listed(parts(text, separator)))
}

fn chars<'a>(mut context: Context<'a>, text: &'a str) -> Result<Listed<impl Iterator<Item = &'a str>>, Fault> {
    context.spend(text.len())?;
    Ok(Listed(text.char_indices().map(|(at, character)| &text[at..at + character.len_utf8()])))
}

fn trim<'a>(mut context: Context<'a>, text: &'a str) -> Result<&'a str, Fault> {
    scan(&mut context, text).map(|()| text.trim())
}

fn recase(mut context: Context, text: &str, ascii: fn(&mut str), unicode: fn(&str) -> String) -> Result<Text, Fault> {
    context.spend(text.len())?;
    context.check_room(text.len())?;
    if !text.is_ascii() {
        return Text::new(&unicode(text));
    }
    context.with_buffer(|_, buffer| {
        buffer.push_str(text);
        ascii(buffer);
        Text::new(buffer)
    })
}

fn replace(mut context: Context, text: &str, old: &str, new: &str) -> Result<Text, Fault> {
    not_empty(old, "the text to replace", "")?;
    context.with_buffer(|context, buffer| {
        for (index, part) in parts(text, old).enumerate() {
            context.check_room(buffer.len() + new.len() + part.len())?;
            context.spend(1 + (old.len() + new.len() + part.len()) / 4)?;
            buffer.push_str(if index > 0 { new } else { "" });
            buffer.push_str(part);
        }
        Text::new(buffer)
    })
}

fn repeat(mut context: Context, text: &str, n: i64) -> Result<String, Fault> {
    let bytes = text.len().saturating_mul(count(n)?);
    context.check_room(bytes)?;
    context.spend(bytes / 4)?;
    Ok(text.repeat(n as usize))
}

fn find(mut context: Context, text: &str, part: &str) -> Result<Option<i64>, Fault> {
    let found = if part.is_empty() { Some(0) } else { position(text, part) };
    scan(&mut context, &text[..found.unwrap_or(text.len())])?;
    Ok(found.map(|at| text[..at].chars().count() as i64))
}
