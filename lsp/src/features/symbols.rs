//! The outline of a file, and the search for a declaration by name.

use rustc_hash::FxHashSet;
use versa_lang::graph::GraphItem;
use versa_lang::project::Project;
use versa_lang::script::{Ident, ItemKind, Parameter, VariableKind};
use versa_lang::source::Span;

use crate::documents::Documents;
use crate::lsp::{DocumentSymbol, DocumentSymbolResponse, Location, SymbolInformation, SymbolKind, Uri};
use crate::{Lines, View};

/// The editor asks again at each keystroke, so the best few are enough.
const MOST_MATCHES: usize = 256;
/// Some clients refuse JSON that nests deeper than 128, and each level of the outline takes two.
const MOST_LEVELS: usize = 48;

struct Entry<'s> {
    name: &'s str,
    kind: SymbolKind,
    detail: &'s str,
    span: Span,
    name_span: Span,
    children: Vec<Entry<'s>>,
}

fn outline<'s>(text: &'s str, items: &'s [GraphItem]) -> Vec<Entry<'s>> {
    items.iter().filter_map(|item| entry(text, item)).filter(|entry| !entry.name.trim().is_empty()).collect()
}

fn entry<'s>(text: &'s str, item: &'s GraphItem) -> Option<Entry<'s>> {
    let written = |span: Span| text.get(span.range()).and_then(|text| text.lines().next()).unwrap_or_default();
    let leaf = |name: &'s Ident, kind, detail| Entry {
        name: &name.name,
        kind,
        detail,
        span: name.span,
        name_span: name.span,
        children: Vec::new(),
    };
    let fields = |fields: &'s [Parameter<_>]| {
        fields
            .iter()
            .filter(|it| !it.name.name.is_empty())
            .map(|it| leaf(&it.name, SymbolKind::FIELD, written(it.ty.span)))
            .collect()
    };
    let headed =
        |name, kind, detail| Entry { name, kind, detail, span: item.span, name_span: item.head, children: Vec::new() };
    let mut entry = match &item.kind {
        ItemKind::Variable(variable) => {
            let kind = if variable.kind == VariableKind::Const { SymbolKind::CONSTANT } else { SymbolKind::VARIABLE };
            leaf(&variable.name, kind, variable.ty.as_ref().map_or("", |ty| written(ty.span)))
        }
        ItemKind::Struct(it) => Entry { children: fields(&it.fields), ..leaf(&it.name, SymbolKind::STRUCT, "") },
        ItemKind::Message(it) => Entry { children: fields(&it.fields), ..leaf(&it.name, SymbolKind::EVENT, "message") },
        ItemKind::Enum(declared) => {
            let cases = declared.cases.iter().filter(|case| !case.name.name.is_empty());
            let children = cases.map(|case| leaf(&case.name, SymbolKind::ENUM_MEMBER, "")).collect();
            Entry { children, ..leaf(&declared.name, SymbolKind::ENUM, "") }
        }
        ItemKind::Function(it) => {
            leaf(&it.name, SymbolKind::FUNCTION, written(Span { start: it.name.span.end, ..item.head }))
        }
        ItemKind::Machine(it) => {
            Entry { children: fields(&it.parameters), ..leaf(&it.name, SymbolKind::CLASS, "machine") }
        }
        ItemKind::Behaviour(it) => {
            Entry { children: fields(&it.parameters), ..leaf(&it.name, SymbolKind::INTERFACE, "behaviour") }
        }
        ItemKind::State(state) => leaf(&state.name, SymbolKind::NAMESPACE, "state"),
        ItemKind::Test(test) => headed(&test.name, SymbolKind::FUNCTION, "test"),
        ItemKind::Handler(_) => headed(written(item.head), SymbolKind::METHOD, ""),
        ItemKind::Transition(_) => headed(written(item.head), SymbolKind::OPERATOR, ""),
        ItemKind::Use(_) => headed(written(item.head), SymbolKind::OBJECT, ""),
        ItemKind::Import(_) | ItemKind::Error(_) => return None,
    };
    entry.span = item.span;
    entry.children.extend(outline(text, item.members()));
    Some(entry)
}

pub fn document_symbols(view: &View, nested: bool) -> DocumentSymbolResponse {
    let entries = outline(view.text, &view.script().items);
    match view.uri(view.file).filter(|_| !nested) {
        Some(uri) => {
            let flat = flatten(&entries, "").into_iter();
            DocumentSymbolResponse::Flat(
                flat.map(|(entry, around)| information(entry, around, &uri, &view.lines)).collect(),
            )
        }
        None => {
            DocumentSymbolResponse::Nested(entries.iter().map(|entry| nest(entry, &view.lines, MOST_LEVELS)).collect())
        }
    }
}

#[expect(deprecated, reason = "the struct can't be built without that field")]
fn nest(entry: &Entry, lines: &Lines, levels: usize) -> DocumentSymbol {
    let children = if levels > 1 { &entry.children[..] } else { &[] };
    DocumentSymbol {
        name: entry.name.into(),
        detail: (!entry.detail.is_empty()).then(|| entry.detail.into()),
        kind: entry.kind,
        tags: None,
        deprecated: None,
        range: lines.range(entry.span),
        selection_range: lines.range(entry.name_span),
        children: Some(children.iter().map(|child| nest(child, lines, levels - 1)).collect()),
    }
}

/// Each entry with the name of the one around it.
fn flatten<'e, 's>(entries: &'e [Entry<'s>], around: &'s str) -> Vec<(&'e Entry<'s>, &'s str)> {
    entries.iter().flat_map(|entry| [(entry, around)].into_iter().chain(flatten(&entry.children, entry.name))).collect()
}

#[expect(deprecated, reason = "the struct can't be built without that field")]
fn information(entry: &Entry, around: &str, uri: &Uri, lines: &Lines) -> SymbolInformation {
    SymbolInformation {
        name: entry.name.into(),
        kind: entry.kind,
        tags: None,
        deprecated: None,
        location: Location::new(uri.clone(), lines.range(entry.name_span)),
        container_name: (!around.is_empty()).then(|| around.into()),
    }
}

/// Lower is better: the whole name, its start, a part of it, its letters in order.
fn closeness(name: &str, query: &str) -> Option<usize> {
    let name = name.to_lowercase();
    let mut letters = name.chars();
    let has_letters = query.chars().all(|wanted| letters.any(|letter| letter == wanted));
    [name == query, name.starts_with(query), name.contains(query), has_letters].iter().position(|&holds| holds)
}

pub fn workspace_symbols<'p>(
    projects: impl Iterator<Item = &'p Project>,
    documents: &Documents,
    query: &str,
) -> Vec<SymbolInformation> {
    let (query, mut seen, mut found) = (query.to_lowercase(), FxHashSet::default(), Vec::new());
    for file in projects.flat_map(|project| &project.files).filter(|file| seen.insert(&file.path)) {
        let text = file.source.text.as_deref().unwrap_or_default();
        let entries = outline(text, &file.script.items);
        let mut matches = flatten(&entries, "");
        matches
            .retain(|(entry, _)| ![SymbolKind::METHOD, SymbolKind::OPERATOR, SymbolKind::OBJECT].contains(&entry.kind));
        let matches: Vec<_> = matches.into_iter().filter_map(|it| Some((closeness(it.0.name, &query)?, it))).collect();
        if let Some((uri, _)) = matches.first().and_then(|_| documents.locate(&file.path)) {
            let lines = Lines::new(text);
            found.extend(
                matches.into_iter().map(|(rank, (entry, around))| (rank, information(entry, around, &uri, &lines))),
            );
        }
    }
    found.sort_by_key(|(rank, _)| *rank);
    found.into_iter().take(MOST_MATCHES).map(|(_, symbol)| symbol).collect()
}
