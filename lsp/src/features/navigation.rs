//! From a name to its declaration, and to its other uses. Finding those takes a view that reaches the whole project.

use versa_lang::check::query::{Occurrence, Symbol, Usage};
use versa_lang::source::FileId;
use versa_lang::types::TypeKind;

use super::describe;
use crate::View;
use crate::lsp::{DocumentHighlight, DocumentHighlightKind, Location, Position};

pub fn definition(view: &mut View, position: Position) -> Option<Location> {
    let symbol = view.occurrence_at(position)?.symbol;
    view.location(&view.session.declaration(view.project, symbol)?)
}

/// For a container or an optional, the type inside.
pub fn type_definition(view: &mut View, position: Position) -> Option<Location> {
    let symbol = view.occurrence_at(position)?.symbol;
    let mut ty = view.session.value_type(symbol);
    let program = view.session.program();
    while let TypeKind::List(inner) | TypeKind::Optional(inner) | TypeKind::Map(_, inner) = program.types.kind(ty) {
        ty = inner;
    }
    let symbol =
        if let Symbol::Mount(id) = symbol { Symbol::Behaviour(program[id].behaviour) } else { Symbol::Type(ty) };
    view.location(&view.session.declaration(view.project, symbol)?)
}

/// For a message, those who send it come first, and then those who handle it.
pub fn references(view: &mut View, position: Position, with_declaration: bool) -> Option<Vec<Location>> {
    let symbol = view.occurrence_at(position)?.symbol;
    let found = uses(view, symbol);
    let groups: [&[Usage]; 4] = [&[Usage::Declaration], &[Usage::Send], &[Usage::Handle], &[Usage::Read, Usage::Write]];
    Some(groups[usize::from(!with_declaration)..].iter().flat_map(|usages| located(view, &found, usages)).collect())
}

/// The handlers, transitions and waits that react to a message.
pub fn handlers(view: &mut View, position: Position) -> Option<Vec<Location>> {
    let symbol = view.occurrence_at(position)?.symbol;
    let found = uses(view, symbol);
    Some(located(view, &found, &[Usage::Handle]))
}

pub fn highlights(view: &mut View, position: Position) -> Option<Vec<DocumentHighlight>> {
    let symbol = view.occurrence_at(position)?.symbol;
    let occurrences = view.occurrences();
    let highlight = |occurrence: &Occurrence| DocumentHighlight {
        range: view.lines.range(occurrence.span),
        kind: Some(match occurrence.usage {
            Usage::Declaration => DocumentHighlightKind::TEXT,
            Usage::Write | Usage::Send => DocumentHighlightKind::WRITE,
            Usage::Read | Usage::Handle => DocumentHighlightKind::READ,
        }),
    };
    Some(occurrences.iter().filter(|it| it.symbol == symbol).map(highlight).collect())
}

fn located(view: &View, found: &[(FileId, Vec<Occurrence>)], usages: &[Usage]) -> Vec<Location> {
    let in_file = |(file, occurrences): &(FileId, Vec<Occurrence>)| {
        view.locations(*file, occurrences.iter().filter(|it| usages.contains(&it.usage)).map(|it| it.span))
    };
    found.iter().flat_map(in_file).collect()
}

/// The files that could name a symbol, if it were called `name`.
pub(super) fn possible_users(view: &View, symbol: Symbol, name: &str) -> Vec<FileId> {
    let mut files: Vec<FileId> = match view.session.declaration(view.project, symbol) {
        Some(declared) => [declared.file].into_iter().chain(view.project.dependents(declared.file)).collect(),
        None => (0..view.project.files.len() as u32).map(FileId).collect(),
    };
    files.retain(|&file| view.project.may_mention(file, name.rsplit('.').next().unwrap_or(name)));
    files
}

/// Each file that names a symbol, with the places.
pub(super) fn uses(view: &mut View, symbol: Symbol) -> Vec<(FileId, Vec<Occurrence>)> {
    let files = possible_users(view, symbol, &describe::name(view, symbol));
    let in_file = |file| {
        let mut occurrences = view.session.occurrences(view.project, file);
        occurrences.retain(|occurrence| occurrence.symbol == symbol);
        (!occurrences.is_empty()).then_some((file, occurrences))
    };
    files.into_iter().filter_map(in_file).collect()
}
