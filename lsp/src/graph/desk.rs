//! The document that a request is about. A `.vsg` document is worked on as the text that it converts to.

use std::collections::BTreeMap;

use versa_lang::check::query::{Signature, Symbol};
use versa_lang::diagnostic::{Code, Diagnostic};
use versa_lang::file::Form;
use versa_lang::graph::GraphScript;
use versa_lang::source::{FileId, Span};
use versa_lang::types::Types;

use super::answers::{Cause, Problem};
use super::index::Index;
use super::{Answer, Refusal};
use crate::documents::{Document, Documents};
use crate::features::{edits_between, plan_rename, with_help};
use crate::lsp::{Range, TextEdit};
use crate::view::text_of;
use crate::workspace::Workspace;
use crate::{Lines, Reach, View};

pub struct Desk<'a> {
    workspace: &'a mut Workspace,
    documents: &'a Documents,
    pub document: &'a Document,
    file: FileId,
    /// What a `.vsg` document holds, and the text of that.
    pub graph_file: Option<(GraphScript, String)>,
    /// The texts of the other files from before a rename changed them.
    others: BTreeMap<FileId, String>,
}

/// A text with no syntax error, in its checked project.
pub struct Doc<'d, 'v, 's> {
    pub view: &'d mut View<'v, 's>,
    pub index: Index<'v>,
    /// Whether the editor has this text.
    pub has_ranges: bool,
}

/// The diagnostics of each entry of the index, without those of its members.
pub type Faults = Vec<Vec<Diagnostic>>;

impl<'a> Desk<'a> {
    pub fn open(
        workspace: &'a mut Workspace,
        documents: &'a Documents,
        document: &'a Document,
        file: FileId,
    ) -> Answer<Desk<'a>> {
        workspace.refresh(documents);
        let is_text = !matches!(Form::of(&document.path), Some(Form::Json | Form::Binary));
        let is_blank = document.text.trim().is_empty();
        let mut faults = workspace.project.diagnostics.iter().filter(|it| it.location.file == file);
        if let Some(fault) = faults.find(|it| it.code != Code::MissingImport && !is_blank) {
            let range = is_text.then(|| Lines::new(&document.text).range(fault.location.span));
            return Err(Refusal { refused: fault.message.clone(), cause: Cause::Syntax, range });
        }
        let mut graph_file = None;
        if !is_text {
            let script = workspace.project.files[file.0 as usize].script.clone();
            let text = versa_lang::text::to_text(&script).ok_or("this graph is nested too deeply to be edited")?;
            workspace.try_out(vec![(file, text.clone())]);
            graph_file = Some((script, text));
        }
        Ok(Desk { workspace, documents, document, file, graph_file, others: BTreeMap::new() })
    }

    pub fn version(&self) -> i32 {
        self.document.version
    }

    pub fn look<T>(&mut self, look: impl FnOnce(&mut Doc) -> T) -> T {
        let has_ranges = self.graph_file.is_none();
        self.workspace.view(self.documents, self.file, Reach::File, |view| {
            look(&mut Doc { index: Index::of(view.script()), view, has_ranges })
        })
    }

    /// Renames what is declared at `span`, with its uses. Later looks see the new texts.
    pub fn rename(&mut self, span: Span, name: &str) -> Answer<()> {
        let plan = |view: &mut View| plan_rename(view, view.lines.position(span.start), name);
        let plan = self.workspace.view(self.documents, self.file, Reach::Project, plan)?;
        for &(other, _) in plan.texts.iter().filter(|(other, _)| *other != self.file) {
            self.others.entry(other).or_insert_with(|| text_of(&self.workspace.project, other).into());
        }
        self.workspace.try_out(plan.texts.clone());
        Ok(self.workspace.view(self.documents, self.file, Reach::Project, |view| plan.verify(view))?)
    }

    /// An error that the file would have more often with this text. Later looks see that text.
    pub fn new_error(&mut self, text: &str) -> Option<String> {
        let errors =
            |doc: &mut Doc| doc.faults().into_iter().flatten().filter(Diagnostic::is_error).collect::<Vec<_>>();
        let before = self.look(errors);
        self.workspace.try_out(vec![(self.file, text.into())]);
        let after = self.look(errors);
        let count = |errors: &[Diagnostic], code: Code| errors.iter().filter(|it| it.code == code).count();
        after.iter().find(|it| count(&after, it.code) > count(&before, it.code)).map(|it| it.message.clone())
    }

    /// What renames have changed in other files, by URI.
    pub fn edits_elsewhere(&self) -> BTreeMap<String, Vec<TextEdit>> {
        let project = &self.workspace.project;
        let elsewhere = self.others.iter().filter_map(|(&other, before)| {
            let (uri, _) = self.documents.locate(&project.files[other.0 as usize].path)?;
            Some((uri.as_str().to_owned(), edits_between(before, text_of(project, other))))
        });
        elsewhere.collect()
    }
}

impl<'v> Doc<'_, 'v, '_> {
    pub fn text(&self, span: Span) -> &'v str {
        &self.view.text[span.range()]
    }

    pub fn range(&self, span: Span) -> Option<Range> {
        (self.has_ranges && span != Span::default()).then(|| self.view.lines.range(span))
    }

    pub fn types(&self) -> &Types {
        &self.view.session.program().types
    }

    /// What the name that ends with `span` stands for.
    pub fn symbol(&mut self, span: Span) -> Option<Symbol> {
        let occurrences = self.view.occurrences();
        Some(occurrences[occurrences.binary_search_by_key(&span.end, |it| it.span.end).ok()?].symbol)
    }

    pub fn signature(&mut self, symbol: Symbol) -> Option<Signature> {
        self.view.session.signature(self.view.project, symbol)
    }

    pub fn faults(&mut self) -> Faults {
        let mut faults = vec![Vec::new(); self.index.entries.len()];
        for fault in self.view.session.file_diagnostics(self.view.project, self.view.file) {
            if let Some(entry) = self.index.around(fault.location.span.start) {
                faults[entry].push(fault);
            }
        }
        faults
    }

    pub fn problems<'f>(&self, faults: impl IntoIterator<Item = &'f Diagnostic>) -> Vec<Problem> {
        let problem = |fault: &Diagnostic| Problem {
            severity: if fault.is_error() { "error" } else { "warning" },
            code: fault.code.name(),
            message: with_help(fault.message.clone(), fault),
            range: self.range(fault.location.span),
        };
        faults.into_iter().map(problem).collect()
    }
}
