//! Renaming across files. The edited texts are checked before they are offered, so no clash needs a rule of its own.

use versa_lang::check::query::{Occurrence, Symbol};
use versa_lang::diagnostic::Code;
use versa_lang::source::FileId;
use versa_lang::syntax::is_name;
use versa_lang::text::keep_through_rename;

use super::{describe, edits_between, navigation};
use crate::lsp::{
    self, DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier, Position, TextDocumentEdit, WorkspaceEdit,
};
use crate::view::text_of;
use crate::{Lines, View};

pub struct RenamePlan {
    pub edits: Vec<TextDocumentEdit>,
    /// The edited files.
    pub texts: Vec<(FileId, String)>,
    name: String,
    /// For each file that has the old name or the new, what must stay as it is.
    meanings: Vec<(FileId, Meanings)>,
}

struct Meanings {
    symbols: Vec<Symbol>,
    clashes: usize,
}

fn renamable(view: &mut View, position: Position) -> Result<Occurrence, String> {
    let occurrence = view.occurrence_at(position).ok_or("there is no name here that can be renamed")?;
    let name = describe::name(view, occurrence.symbol);
    match view.session.declaration(view.project, occurrence.symbol) {
        _ if matches!(occurrence.symbol, Symbol::Import(_)) => Err(format!("`{name}` is the name of a file")),
        None => Err(format!("`{name}` is not declared in a script, so it can't be renamed here")),
        Some(_) => Ok(occurrence),
    }
}

pub fn prepare_rename(view: &mut View, position: Position) -> Result<lsp::Range, String> {
    renamable(view, position).map(|occurrence| view.lines.range(occurrence.span))
}

pub fn plan_rename(view: &mut View, position: Position, name: &str) -> Result<RenamePlan, String> {
    let symbol = renamable(view, position)?.symbol;
    if !is_name(name) {
        return Err(format!("`{name}` can't be a name: it is reserved, or not one word of letters, digits and `_`"));
    }
    let mut plan = RenamePlan { edits: Vec::new(), texts: Vec::new(), name: name.into(), meanings: Vec::new() };
    for (file, occurrences) in navigation::uses(view, symbol) {
        let (path, before) = (&view.project.files[file.0 as usize].path, text_of(view.project, file));
        let Some((uri, version)) = view.documents.locate(path).filter(|_| !before.is_empty()) else {
            return Err(format!("`{}` uses this name and is a graph file: convert it to text first", path.display()));
        };
        let (mut after, mut copied) = (String::new(), 0);
        for span in occurrences.iter().map(|occurrence| occurrence.span.range()) {
            after.extend([&before[copied..span.start], name]);
            copied = span.end;
        }
        after += &before[copied..];
        let placed = keep_through_rename(&view.project.files[file.0 as usize].script, after.clone());
        let lines = Lines::new(before);
        let words = || occurrences.iter().map(|it| lines.edit(it.span, name)).collect();
        let edits = if placed == after { words() } else { edits_between(before, &placed) };
        let edits = edits.into_iter().map(OneOf::Left).collect();
        plan.edits
            .push(TextDocumentEdit { text_document: OptionalVersionedTextDocumentIdentifier { uri, version }, edits });
        plan.texts.push((file, placed));
    }
    let mut files = navigation::possible_users(view, symbol, name);
    files.extend(plan.texts.iter().map(|(file, _)| *file));
    files.sort_unstable();
    files.dedup();
    plan.meanings = meanings(view, &files);
    Ok(plan)
}

fn meanings(view: &mut View, files: &[FileId]) -> Vec<(FileId, Meanings)> {
    let mut clashes = view.session.diagnostics(view.project);
    clashes
        .retain(|it| matches!(it.code, Code::DuplicateName | Code::ReservedName | Code::Syntax | Code::UnknownLocal));
    let of_file = |&file: &FileId| {
        // Ids follow the order of the declarations, which a rename leaves as it is.
        let symbols = view.session.occurrences(view.project, file).into_iter().map(|it| it.symbol).collect();
        (file, Meanings { symbols, clashes: clashes.iter().filter(|it| it.location.file == file).count() })
    };
    files.iter().map(of_file).collect()
}

impl RenamePlan {
    /// `view` is of the project with the edited texts in it.
    pub fn verify(&self, view: &mut View) -> Result<(), String> {
        let files: Vec<FileId> = self.meanings.iter().map(|(file, _)| *file).collect();
        for ((file, before), (_, after)) in self.meanings.iter().zip(meanings(view, &files)) {
            // A name that was unknown may be known now.
            let mut later = after.symbols.iter();
            if after.clashes > before.clashes || !before.symbols.iter().all(|symbol| later.any(|it| it == symbol)) {
                let file = view.project.files[file.0 as usize].path.file_name().unwrap_or_default().display();
                return Err(format!("`{}` already means something else where this name is used in {file}", self.name));
            }
        }
        Ok(())
    }
}

/// With `versioned`, the editor can refuse edits to a document that has changed since.
pub fn workspace_edit(edits: Vec<TextDocumentEdit>, versioned: bool) -> WorkspaceEdit {
    if versioned {
        return WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(edits)), ..Default::default() };
    }
    let plain = |edit| match edit {
        OneOf::Left(edit) | OneOf::Right(lsp::AnnotatedTextEdit { text_edit: edit, .. }) => edit,
    };
    WorkspaceEdit::new(
        edits.into_iter().map(|it| (it.text_document.uri, it.edits.into_iter().map(plain).collect())).collect(),
    )
}
