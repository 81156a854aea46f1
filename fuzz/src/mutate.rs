//! Edits of whole words and lines. A change of bytes seldom gets past a parser, and hardly ever past the checker.

use fastrand::Rng;

/// Numbers at which arithmetic, indices and clocks go wrong.
const EDGES: &str = "0 1 2 3 63 64 255 65536 2147483648 4294967295 9223372036854775807 -1 -9223372036854775807 \
    0.0 0.5 -0.0 1e-320 1e18 1e308";
const OPERATORS: &str = "+ - * / % ^ div << >> & | xor == != < <= > >= and or ?? in += -= *= /= %= = .. ..=";

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Number,
    Word,
    Operator,
    Space,
    Other,
}

/// None leaves this change to libFuzzer, as it does all that isn't text.
pub fn by_words(input: &[u8], seed: u32) -> Option<String> {
    let (text, random) = (str::from_utf8(input).ok()?, &mut Rng::with_seed(seed.into()));
    match random.u8(..10) {
        0..2 => None,
        2..5 => change_line(text, random),
        _ => change_word(text, random),
    }
}

fn change_line(text: &str, random: &mut Rng) -> Option<String> {
    let mut lines: Vec<&str> = text.lines().collect();
    let (from, to) = (random.choice(0..lines.len())?, random.choice(0..lines.len())?);
    let run = from..lines.len().min(from + if random.bool() { 1 } else { random.usize(1..12) });
    match random.u8(..4) {
        0 => drop(lines.drain(run)),
        1 => lines.swap(from, to),
        _ => drop(lines.splice(to..to, lines[run].to_vec())),
    }
    Some(lines.join("\n") + "\n")
}

fn change_word(text: &str, random: &mut Rng) -> Option<String> {
    let mut words = words(text);
    let candidates: Vec<usize> = (0..words.len()).filter(|&it| words[it].0 != Class::Space).collect();
    let at = random.choice(candidates)?;
    let others: Vec<&str> = match words[at].0 {
        Class::Number if random.bool() => EDGES.split(' ').collect(),
        Class::Operator if random.bool() => OPERATORS.split(' ').collect(),
        Class::Other => vec![" /* a */ ", " // b\n", "\n", "\n\n", "(", ")", ",", ";", ""],
        class => words.iter().filter(|word| word.0 == class).map(|word| word.1).collect(),
    };
    let new = random.choice(others)?;
    match words[at].0 {
        Class::Other if !new.is_empty() => words.insert(at + random.usize(..2), (Class::Other, new)),
        _ => words[at].1 = new,
    }
    Some(words.into_iter().map(|word| word.1).collect())
}

fn words(mut text: &str) -> Vec<(Class, &str)> {
    let class_of = |letter: char| match letter {
        '0'..='9' => Class::Number,
        _ if letter.is_alphabetic() || letter == '_' => Class::Word,
        _ if letter.is_whitespace() => Class::Space,
        _ if "+-*/%^<>=!&|?".contains(letter) => Class::Operator,
        _ => Class::Other,
    };
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let class = class_of(first);
        let goes_on = |letter| match (class, class_of(letter)) {
            (Class::Other, _) => false,
            (Class::Word, Class::Number) => true,
            (class, next) => class == next,
        };
        let length = text.len() - text[first.len_utf8()..].trim_start_matches(goes_on).len();
        words.push((class, &text[..length]));
        text = &text[length..];
    }
    words
}
