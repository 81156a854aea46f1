//! Strings. Lengths and indices count Unicode scalar values.

use versa_lang::schema::DefaultValue;

use super::{count, invalid, slice_range};
use crate::registry::{Category, Context, Listed};
use crate::{Fault, FaultKind, Text};

pub(super) fn register(library: &mut Category) {
    library.method("len()", "The number of characters.", |text: &Text| text.character_count() as i64);
    library.method("is_empty()", "Whether there are no characters.", str::is_empty);
    let doc = "The characters from `from` up to, but not including, `to`, or else to the end.";
    library.method("slice(from, to)", doc, slice);
    library.method("slice(from)", doc, rest);
    library.method("insert(i, s)", "The text with `s` put in, so that it starts at the index `i`.", insert);
    let doc =
        "The parts between the separators, empty ones too. With `most`, the last of that many holds all the rest.";
    library.method("split(separator)", doc, split);
    library.method("split(separator, most)", doc, split_at_most);
    library.method("chars()", "Each character as a string of its own.", chars);
    library.method("trim()", "The text without white space at its ends.", trim);
    library.method("trim_start()", "The text without white space at its start.", trim_start);
    library.method("trim_end()", "The text without white space at its end.", trim_end);
    library.method("trim_prefix(s)", "The text without `s` at its start, if it is there.", trim_prefix);
    library.method("trim_suffix(s)", "The text without `s` at its end, if it is there.", trim_suffix);
    library.method("left(n)", "The first `n` characters, or all if there are fewer.", left);
    library.method("right(n)", "The last `n` characters, or all if there are fewer.", right);
    library.method("lines()", "The lines, without their endings.", lines);
    library.method("words()", "The parts between white space, with no empty ones.", words);
    let space = || DefaultValue::String(" ".into());
    let doc = "The text with a character added at its start until it is `width` long.";
    let pad_start = |context: Context, text: &Text, width: i64, fill: &str| {
        padding(context, text, width, fill).map(|padding| padding + text.as_str())
    };
    library.method("pad_start(width, fill)", doc, pad_start).default("fill", space());
    let doc = "The text with a character added at its end until it is `width` long.";
    let pad_end = |context: Context, text: &Text, width: i64, fill: &str| {
        padding(context, text, width, fill).map(|padding| text.as_str().to_owned() + &padding)
    };
    library.method("pad_end(width, fill)", doc, pad_end).default("fill", space());
    library.method("reversed()", "The characters in the opposite order.", |mut context: Context, text: &str| {
        context.spend(text.len()).map(|()| text.chars().rev().collect::<String>())
    });
    library.method("capitalize()", "The text with a capital first.", |mut context: Context, text: &str| {
        let (first, rest) = text.split_at(text.ceil_char_boundary(1));
        scan(&mut context, text).map(|()| first.to_uppercase() + rest)
    });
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
    let doc = "The index at which `s` first occurs, starting at `from`, or `none`.";
    library.method("find(s, from)", doc, find).default("from", DefaultValue::Int(0));
    library.method("rfind(s)", "The index at which `s` last occurs, or `none`.", rfind);
    library.method(
        "count(s)",
        "How often `s` occurs, without overlaps.",
        |mut context: Context, text: &str, part: &str| {
            not_empty(part, "the text to count", "")?;
            context.spend(text.len()).map(|()| parts(text, part).count() - 1)
        },
    );
    library.method("code()", "The Unicode number of the first character.", |text: &str| {
        text.chars().next().map(u32::from).ok_or_else(|| invalid("an empty string has no first character"))
    });
    library.function("string.from_code(code)", "The character with this Unicode number.", |code: i64| {
        let character = u32::try_from(code).ok().and_then(char::from_u32);
        character.map(String::from).ok_or_else(|| invalid(format_args!("no character has the number {code}")))
    });
    library.function("string.from_int(n, base)", "A number's digits in a base from 2 to 36.", from_int);
    let doc = "The number with these digits in a base from 2 to 36, or `none`. For base 10, `as? int` does too.";
    library.method("parse_int(base)", doc, |mut context: Context, text: &str, base: i64| {
        scan(&mut context, text).and_then(|()| Ok(i64::from_str_radix(text, valid_base(base)?).ok()))
    });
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

fn rest<'a>(context: Context<'a>, text: &'a Text, from: i64) -> Result<&'a str, Fault> {
    slice(context, text, from, text.character_count() as i64)
}

fn insert<'a>(mut context: Context<'a>, text: &'a Text, index: i64, part: &str) -> Result<String, Fault> {
    let bytes = text.as_str().len() + part.len();
    context.check_room(bytes)?;
    context.spend(bytes / 4)?;
    let before = slice(context, text, 0, index)?;
    Ok([before, part, &text.as_str()[before.len()..]].concat())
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

fn split_at_most<'a>(
    mut context: Context<'a>,
    text: &'a str,
    separator: &'a str,
    most: i64,
) -> Result<Listed<std::str::SplitN<'a, &'a str>>, Fault> {
    not_empty(separator, "the separator", "")?;
    if most < 1 {
        return Err(invalid(format_args!("a text splits into at least 1 part, and not {most}")));
    }
    context.spend(text.len()).map(|()| Listed(text.splitn(most as usize, separator)))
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

fn find(mut context: Context, text: &Text, part: &str, from: i64) -> Result<Option<i64>, Fault> {
    let Some(start) = Some(count(from)?).filter(|&start| start <= text.character_count()) else { return Ok(None) };
    let (before, read) = text.characters(0, start);
    let rest = &text.as_str()[before.len()..];
    let found = if part.is_empty() { Some(0) } else { position(rest, part) };
    context.spend((read + found.unwrap_or(rest.len())) / 4)?;
    Ok(found.map(|at| from + rest[..at].chars().count() as i64))
}

fn rfind(mut context: Context, text: &str, part: &str) -> Result<Option<usize>, Fault> {
    scan(&mut context, text).map(|()| text.rfind(part).map(|at| text[..at].chars().count()))
}

fn trim_start<'a>(mut context: Context<'a>, text: &'a str) -> Result<&'a str, Fault> {
    scan(&mut context, text).map(|()| text.trim_start())
}

fn trim_end<'a>(mut context: Context<'a>, text: &'a str) -> Result<&'a str, Fault> {
    scan(&mut context, text).map(|()| text.trim_end())
}

fn trim_prefix<'a>(mut context: Context<'a>, text: &'a str, prefix: &str) -> Result<&'a str, Fault> {
    scan(&mut context, text).map(|()| text.strip_prefix(prefix).unwrap_or(text))
}

fn trim_suffix<'a>(mut context: Context<'a>, text: &'a str, suffix: &str) -> Result<&'a str, Fault> {
    scan(&mut context, text).map(|()| text.strip_suffix(suffix).unwrap_or(text))
}

fn left<'a>(context: Context<'a>, text: &'a Text, n: i64) -> Result<&'a str, Fault> {
    slice(context, text, 0, count(n)?.min(text.character_count()) as i64)
}

fn right<'a>(context: Context<'a>, text: &'a Text, n: i64) -> Result<&'a str, Fault> {
    let length = text.character_count();
    slice(context, text, length.saturating_sub(count(n)?) as i64, length as i64)
}

fn lines<'a>(mut context: Context<'a>, text: &'a str) -> Result<Listed<std::str::Lines<'a>>, Fault> {
    context.spend(text.len()).map(|()| Listed(text.lines()))
}

fn words<'a>(mut context: Context<'a>, text: &'a str) -> Result<Listed<std::str::SplitWhitespace<'a>>, Fault> {
    context.spend(text.len()).map(|()| Listed(text.split_whitespace()))
}

fn padding(mut context: Context, text: &Text, width: i64, fill: &str) -> Result<String, Fault> {
    if fill.chars().take(2).count() != 1 {
        return Err(invalid("the fill must be one character"));
    }
    scan(&mut context, text.as_str())?;
    repeat(context, fill, width.saturating_sub(text.character_count() as i64).max(0))
}

fn valid_base(base: i64) -> Result<u32, Fault> {
    let outside = || invalid(format_args!("a base is from 2 to 36, and this is {base}"));
    if (2..=36).contains(&base) { Ok(base as u32) } else { Err(outside()) }
}

fn from_int(n: i64, base: i64) -> Result<String, Fault> {
    let base = u64::from(valid_base(base)?);
    let rests = std::iter::successors(Some(n.unsigned_abs()), |rest| Some(rest / base).filter(|&rest| rest > 0));
    let digits = rests.filter_map(|rest| char::from_digit((rest % base) as u32, 36)).chain((n < 0).then_some('-'));
    Ok(digits.collect::<Vec<_>>().iter().rev().collect())
}
