//! The keywords that can come next, each with the snippet that it starts.

use versa_lang::check::query::{Cursor, PathKind, Position};

/// A label, and a snippet if more than the label is to be written.
pub type Keyword = (&'static str, &'static str);

const ANYWHERE: &[Keyword] =
    &[("fn", "fn ${1:name}($2) {\n\t$0\n}"), ("var", "var ${1:name} = $0"), ("const", "const ${1:NAME} = $0")];

const IN_FILES: &[Keyword] = &[
    ("machine", "machine ${1:Name} {\n\t$0\n}"),
    ("behaviour", "behaviour ${1:Name} {\n\t$0\n}"),
    ("message", "message ${1:Name}"),
    ("struct", "struct ${1:Name} {\n\t$0\n}"),
    ("enum", "enum ${1:Name} { $0 }"),
    ("import", "import $0"),
    ("test", "test \"${1:what it shows}\" {\n\t$0\n}"),
];

const IN_STATES: &[Keyword] = &[
    ("state", "state ${1:Name} {\n\t$0\n}"),
    ("initial state", "initial state ${1:Name} {\n\t$0\n}"),
    ("parallel state", "parallel state ${1:Name} {\n\t$0\n}"),
    ("final state", "final state ${1:Name} {$0}"),
    ("on", "on $1 {\n\t$0\n}"),
    ("on enter", "on enter {\n\t$0\n}"),
    ("on update", "on update {\n\t$0\n}"),
    ("on exit", "on exit {\n\t$0\n}"),
    ("at", "at ${1:1} {\n\t$0\n}"),
    ("every", "every ${1:1} {\n\t$0\n}"),
    ("during", "during ${1:t} in ${2:0}..${3:1} {\n\t$0\n}"),
    ("any ->", "any -> $0"),
    ("use", "use $0"),
    ("wire", "wire ${1:name} = $0"),
];

const STATEMENTS: &[Keyword] = &[
    ("let", "let ${1:name} = $0"),
    ("var", "var ${1:name} = $0"),
    ("wire", "wire ${1:name} = $0"),
    ("if", "if $1 {\n\t$0\n}"),
    ("if let", "if let ${1:name} = $2 {\n\t$0\n}"),
    ("match", "match $1 {\n\t$0\n}"),
    ("for", "for ${1:item} in $2 {\n\t$0\n}"),
    ("while", "while $1 {\n\t$0\n}"),
    ("do", "do {\n\t$0\n} while $1"),
    ("during", "during ${1:t} in ${2:0}..${3:1} {\n\t$0\n}"),
    ("wait", "wait $0"),
    ("send", "send $0"),
    ("spawn", "spawn $0"),
    ("return", ""),
    ("break", ""),
    ("continue", ""),
];

const VALUES: &[Keyword] = &[
    ("true", ""),
    ("false", ""),
    ("none", ""),
    ("not", "not $0"),
    ("spawn", "spawn $0"),
    ("if", "if $1 { $2 } else { $0 }"),
];

/// The clauses of a transition, in their order.
const CLAUSES: &[Keyword] = &[
    ("deep history", ""),
    ("history", ""),
    ("on", "on $0"),
    ("after", "after $0"),
    ("when", "when $0"),
    ("priority", "priority $0"),
];

fn plain(labels: &[&'static str]) -> Vec<Keyword> {
    labels.iter().map(|&label| (label, "")).collect()
}

/// The parser gets over a missing `in`, and so takes what stands in its place for a value.
pub fn only_in_is_due(words: &[&str]) -> bool {
    matches!(words, ["for" | "during", name] | ["for", _, ",", name] if *name == "_" || versa_lang::syntax::is_name(name))
}

/// `words` are the tokens of the statement or member so far, and `follows_block` says that a `}` stands before it.
pub fn keywords(cursor: &Cursor, words: &[&str], follows_block: bool) -> Vec<Keyword> {
    let in_state = cursor.scope.state.is_some();
    let this = plain(if in_state { &["self"] } else { &[] });
    match (&cursor.position, words) {
        _ if only_in_is_due(words) => plain(&["in"]),
        (_, ["initial"]) => plain(&["state", "parallel state", "final state"]),
        (_, ["parallel" | "final"] | ["initial", "parallel" | "final"]) => plain(&["state"]),
        (Position::BetweenDeclarations, []) => [ANYWHERE, if in_state { IN_STATES } else { IN_FILES }].concat(),
        (Position::Statement, _) => [
            STATEMENTS,
            &this,
            if follows_block { &[("else", "else {\n\t$0\n}"), ("else if", "else if $1 {\n\t$0\n}")] } else { &[] },
        ]
        .concat(),
        (Position::Value, ["wait"]) => [&plain(&["frame", "until", "on", "real"]), &this[..]].concat(),
        (Position::Value, ["send", .., "to"]) => [plain(&["all"]), this].concat(),
        (Position::Value, ["if"] | ["else", "if"]) => [VALUES, &this, &[("let", "let ${1:name} = $0")]].concat(),
        (Position::Value, _) => [VALUES, &this].concat(),
        (Position::Path(PathKind::HandledMessage, _), ["on"]) => plain(&["enter", "update", "exit"]),
        (Position::BetweenDeclarations | Position::Other, _) => after_operand(words),
        _ => Vec::new(),
    }
}

/// What can follow a name or a value.
fn after_operand(words: &[&str]) -> Vec<Keyword> {
    let operators = || plain(&["and", "or", "as", "is", "in", "div", "xor"]);
    match words {
        ["->", _, ..] | ["any", "->", _, ..] if !matches!(words.last(), Some(&"(" | &",")) => {
            let written = CLAUSES.iter().rposition(|(clause, _)| words.contains(clause)).map_or(0, |last| last + 1);
            [&CLAUSES[written..], &if words.contains(&"when") { operators() } else { Vec::new() }].concat()
        }
        ["send", _, ..] if !words.contains(&"to") => plain(&["to", "to all"]),
        ["use", _, ..] if !words.contains(&"as") => plain(&["as"]),
        ["else"] => plain(&["if"]),
        ["let" | "var" | "const" | "wire", ..] if !words.contains(&"=") => Vec::new(),
        ["if", "let"] | ["for", .., ","] | ["for"] => Vec::new(),
        ["let" | "var" | "const" | "wire" | "if" | "while" | "return" | "wait", ..] | [_, .., ")"]
            if words.contains(&"spawn") =>
        {
            plain(&["on"])
        }
        ["let" | "var" | "const" | "wire" | "if" | "while" | "return" | "wait", ..] => operators(),
        _ => Vec::new(),
    }
}
