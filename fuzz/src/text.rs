//! Scripts as text: the parser with the checker, and the formatter.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use versa_lang::check::{Checked, check};
use versa_lang::diagnostic::Renderer;
use versa_lang::project::Project;
use versa_lang::schema::Schema;
use versa_lang::source::FileId;
use versa_lang::syntax::{LexemeKind, lexemes};
use versa_lang::text::{self, read_text};

use crate::worlds::REGISTRY;

/// Any bytes give a tree, and faults that can be drawn.
pub fn parse(input: &[u8]) {
    check_and_draw_faults(&project("main.vs", input), REGISTRY.schema());
}

/// Formatting keeps the graph, the words and the comments, is what the graph prints as, and changes nothing twice.
pub fn format(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    let Ok(formatted) = text::format(text, FileId(0)) else { return };
    assert_eq!(text::format(&formatted, FileId(0)).unwrap(), formatted, "a second formatting changes it");

    let plain = |text: &str| text.strip_prefix('\u{FEFF}').unwrap_or(text).to_owned();
    let (before, after) = (plain(text), plain(&formatted));
    let [old, new] = [&before, &after].map(|text| read_text(text, FileId(0)).0);
    crate::compare::same_script(&old, &new).unwrap();
    assert_eq!(text::in_the_manner_of(&before, text::to_text(&old).unwrap()), after, "the graph prints otherwise");
    assert_eq!(content(&before), content(&after), "formatting loses or adds something");
}

/// The words of the comments and the numbers, sorted, since a comment may move. Stale positions are dropped.
fn content(text: &str) -> Vec<&str> {
    let kept = lexemes(text).into_iter().filter(|it| matches!(it.kind, LexemeKind::Comment | LexemeKind::Number));
    let pieces =
        kept.map(|it| &text[it.span.range()]).filter(|piece| !piece.starts_with("//@") && !piece.starts_with("//^"));
    let mut words: Vec<&str> = pieces.flat_map(|piece| piece.split(|it: char| !it.is_alphanumeric())).collect();
    words.retain(|word| !word.is_empty());
    words.sort_unstable();
    words
}

pub fn project(name: &str, content: &[u8]) -> Project {
    let mut project = Project::default();
    project.load(&HashMap::from([(PathBuf::from(name), content.to_vec())]), Path::new(name), &[]);
    project
}

pub fn check_and_draw_faults(project: &Project, schema: &Schema) -> Checked {
    let (checked, diagnostics) = check(project, schema);
    let mut renderer = Renderer::new(project.sources(), false);
    for diagnostic in diagnostics.iter().take(8) {
        assert!(renderer.diagnostic(diagnostic).contains(diagnostic.code.name()));
    }
    checked
}
