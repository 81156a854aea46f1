//! What a feature gets: one file, in its checked project.

use std::sync::Arc;

use versa_lang::check::Session;
use versa_lang::check::query::Occurrence;
use versa_lang::diagnostic::Location;
use versa_lang::graph::GraphScript;
use versa_lang::project::Project;
use versa_lang::source::{FileId, Span};

use crate::documents::Documents;
use crate::lines::Lines;
use crate::lsp::{self, Position, Uri};
use crate::root::Root;

pub struct View<'v, 's> {
    pub project: &'v Project,
    pub session: &'v mut Session<'s>,
    pub file: FileId,
    pub text: &'v str,
    pub lines: Lines<'v>,
    pub(crate) root: &'v Root,
    pub(crate) documents: &'v Documents,
    occurrences: &'v mut Option<(FileId, Arc<[Occurrence]>)>,
}

/// A file's text; a graph file has none.
pub fn text_of(project: &Project, file: FileId) -> &str {
    project.files.get(file.0 as usize).and_then(|file| file.source.text.as_deref()).unwrap_or_default()
}

impl<'v, 's> View<'v, 's> {
    pub(crate) fn new(
        root: &'v Root,
        project: &'v Project,
        documents: &'v Documents,
        session: &'v mut Session<'s>,
        occurrences: &'v mut Option<(FileId, Arc<[Occurrence]>)>,
        file: FileId,
    ) -> View<'v, 's> {
        let text = text_of(project, file);
        View { project, session, file, text, lines: Lines::new(text), root, documents, occurrences }
    }

    pub fn script(&self) -> &'v GraphScript {
        &self.project.files[self.file.0 as usize].script
    }

    /// This file's names, in written order.
    pub fn occurrences(&mut self) -> Arc<[Occurrence]> {
        self.occurrences.take_if(|(file, _)| *file != self.file);
        self.occurrences
            .get_or_insert_with(|| (self.file, self.session.occurrences(self.project, self.file).into()))
            .1
            .clone()
    }

    /// The name under the cursor, or just before it.
    pub fn occurrence_at(&mut self, position: Position) -> Option<Occurrence> {
        let (offset, occurrences) = (self.lines.offset(position), self.occurrences());
        let before = &occurrences[..occurrences.partition_point(|it| it.span.start <= offset)];
        before.last().filter(|it| offset <= it.span.end).copied()
    }

    pub fn uri(&self, file: FileId) -> Option<Uri> {
        Some(self.documents.locate(&self.project.files.get(file.0 as usize)?.path)?.0)
    }

    pub fn location(&self, location: &Location) -> Option<lsp::Location> {
        self.locations(location.file, [location.span]).pop()
    }

    pub fn locations(&self, file: FileId, spans: impl IntoIterator<Item = Span>) -> Vec<lsp::Location> {
        let Some(uri) = self.uri(file) else { return Vec::new() };
        let other = (file != self.file).then(|| Lines::new(text_of(self.project, file)));
        let lines = other.as_ref().unwrap_or(&self.lines);
        spans.into_iter().map(|span| lsp::Location::new(uri.clone(), lines.range(span))).collect()
    }
}
