//! Completion. The checker says what can be named at the cursor; this ranks it and says what to write.

mod imports;
mod keywords;

pub(super) use imports::importable;
use versa_lang::check::query::{Arguments, Cursor, Named, PathKind, Position, Symbol};
use versa_lang::check::{EnumId, Namespace, query};
use versa_lang::schema::CallForm;
use versa_lang::source::Span;
use versa_lang::syntax::{Lexeme, LexemeKind, lexemes};
use versa_lang::types::{Grade, Type, TypeKind};

use super::Typing;
use super::describe::{self, Class};
use crate::View;
use crate::lsp::{
    self, CompletionItem, CompletionItemKind as Kind, CompletionItemLabelDetails, Documentation, InsertTextFormat,
};

#[derive(Clone, Copy, Default)]
pub struct CompletionOptions {
    pub snippets: bool,
    /// Whether a typed space asked for it. That opens a list only where one kind of name is due, as after `->`.
    pub after_space: bool,
}

/// How well an item suits the cursor, best first. Within one rank, nearer declarations come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Exact,
    Converts,
    ArgumentName,
    Other,
    Keyword,
}

pub fn completion(view: &mut View, typing: &Typing, options: CompletionOptions) -> Vec<CompletionItem> {
    let surroundings = typing.surroundings(view);
    let text = &typing.text[surroundings.range.clone()];
    let (all, offset) = (lexemes(text), (typing.offset - surroundings.range.start) as u32);
    let Some((word, earlier)) = word_at(text, &all, offset) else { return Vec::new() };
    let (start, end) = (surroundings.range.start + word.start as usize, surroundings.range.start + word.end as usize);
    let after = typing.after(&surroundings, end);
    let cursor = view.session.cursor(view.project, surroundings.scope, &typing.before(&surroundings, start), after);
    let names_one_kind = matches!(cursor.position, Position::Path(kind, _) if kind != PathKind::Type);
    if options.after_space && !names_one_kind {
        return Vec::new();
    }

    let mut earlier = earlier.iter().filter(|it| it.kind != LexemeKind::Comment).map(|it| &text[it.span.range()]).rev();
    let mut words: Vec<&str> = earlier.clone().take_while(|word| !matches!(*word, "\n" | ";" | "{" | "}")).collect();
    words.reverse();
    let follows_block = earlier.find(|word| *word != "\n") == Some("}");

    let mut list = List {
        range: typing.lines.range(Span::new(start..typing.offset)),
        snippets: options.snippets,
        adds_parentheses: options.snippets && !after.starts_with('('),
        expected: cursor.expected,
        items: Vec::new(),
        view,
    };
    if !keywords::only_in_is_due(&words) {
        list.add_names(&cursor, matches!(words.last(), None | Some(&"(" | &",")));
    }
    keywords::keywords(&cursor, &words, follows_block).into_iter().for_each(|keyword| list.add_keyword(keyword));
    list.items.sort_by_key(|(rank, _)| *rank);
    let mut items: Vec<CompletionItem> = list.items.into_iter().map(|(_, item)| item).collect();
    let dot = typing.text[..start].trim_end().len().saturating_sub(1);
    for (index, item) in items.iter_mut().enumerate() {
        item.sort_text = Some(format!("{index:05}"));
        if cursor.position == (Position::Member { may_be_none: true }) {
            item.additional_text_edits = Some(vec![typing.lines.edit(Span::new(dot..dot), "?")]);
        }
    }
    items
}

/// The word that the cursor is in or after, empty if there is none, and the lexemes before it. `None` in a comment, a
/// number or the fixed text of a string.
fn word_at<'l>(text: &str, lexemes: &'l [Lexeme], offset: u32) -> Option<(Span, &'l [Lexeme])> {
    let begun = &lexemes[..lexemes.partition_point(|lexeme| lexeme.span.start < offset)];
    let empty = Some((Span { start: offset, end: offset }, begun));
    let Some((last, earlier)) = begun.split_last() else { return empty };
    let (written, is_inside) = (&text[last.span.range()], offset < last.span.end);
    match last.kind {
        LexemeKind::Comment if written.starts_with("//") => None,
        _ if offset > last.span.end => empty,
        LexemeKind::Name | LexemeKind::Unreserved | LexemeKind::Reserved => Some((last.span, earlier)),
        LexemeKind::String if !written.ends_with('{') => None,
        LexemeKind::Number => None,
        // `0..` and `1.` end in a dot, which isn't one after which members are wanted.
        _ if written == ".." || written == "." && earlier.last().is_some_and(|it| it.kind == LexemeKind::Number) => {
            None
        }
        _ => empty.filter(|_| !is_inside),
    }
}

struct List<'l, 'v, 's> {
    view: &'l mut View<'v, 's>,
    /// What has been typed of the word.
    range: lsp::Range,
    snippets: bool,
    adds_parentheses: bool,
    expected: Type,
    items: Vec<(Rank, CompletionItem)>,
}

impl List<'_, '_, '_> {
    fn add_names(&mut self, cursor: &Cursor, starts_argument: bool) {
        match (&cursor.position, &cursor.call) {
            (Position::Path(PathKind::Import, written), _) => {
                for (name, is_folder) in imports::next_parts(self.view, written) {
                    self.add(Rank::Other, &name, if is_folder { Kind::FOLDER } else { Kind::MODULE }, None);
                }
            }
            (Position::Binding, Some(Arguments { signatures, current, .. })) => {
                for field in signatures.iter().filter_map(|signature| signature.parameters.get(*current)) {
                    self.add(Rank::Exact, &field.name, Kind::VARIABLE, None).detail = Some(field.written.clone());
                }
            }
            (Position::Statement, _) => self.add_host_nodes(),
            (Position::Value, Some(call)) if starts_argument => self.add_argument_names(call),
            _ => {}
        }
        for (name, ty) in &cursor.locals {
            let detail = describe::typed(self.view, name, *ty);
            let item = self.add(self.rank(*ty), name, Kind::VARIABLE, None);
            (item.label_details, item.detail) = (beside(&detail[name.len()..]), Some(detail));
        }
        let types = &self.view.session.program().types;
        let wanted = types.without_optional(self.expected);
        if let (Position::Value, TypeKind::Enum(id)) = (&cursor.position, types.kind(wanted)) {
            self.add_cases(id, wanted);
        }
        let mut names: Vec<&Named> = cursor.names.iter().collect();
        names.retain(|it| {
            matches!(it.symbol, Symbol::Function(_) | Symbol::Native(_))
                || cursor.locals.iter().all(|local| local.0 != it.name)
        });
        // Overloads are one item, which is as good as the best of them.
        let mut overloads = rustc_hash::FxHashMap::default();
        for named in names {
            self.add_symbol(&named.name, named.symbol, &cursor.position);
            let last = self.items.len() - 1;
            let first =
                if let Symbol::Native(_) = named.symbol { *overloads.entry(&named.name).or_insert(last) } else { last };
            if first != last && self.items[last].0 < self.items[first].0 {
                self.items.swap(first, last);
            }
            self.items.truncate(last + usize::from(first == last));
        }
    }

    fn add_argument_names(&mut self, call: &Arguments) {
        let unnamed = call.names[..call.current].iter().filter(|name| name.is_none()).count();
        let must_be_named = unnamed < call.current;
        let mut offered: Vec<_> = call.names.iter().flatten().collect();
        for parameter in call.signatures.iter().flat_map(|signature| signature.parameters.iter().skip(unnamed)) {
            if !offered.contains(&&parameter.name) {
                offered.push(&parameter.name);
                let documentation = parameter.symbol.and_then(|symbol| self.documentation(symbol));
                let rank = if must_be_named { Rank::Exact } else { Rank::ArgumentName };
                let item = self.add(
                    rank,
                    &format!("{}:", parameter.name),
                    Kind::PROPERTY,
                    Some(format!("{}: ", parameter.name)),
                );
                (item.detail, item.documentation) = (Some(parameter.written.clone()), documentation);
            }
        }
    }

    /// A node with several exits has a statement of its own, with an arm for each.
    fn add_host_nodes(&mut self) {
        let schema = self.view.session.schema();
        for node in schema.functions.iter().filter(|function| function.form == CallForm::Node) {
            let exits =
                node.exit_type().and_then(|ty| schema.host_type(&ty.to_string())).map_or(&[][..], |it| &it.fields);
            let arms: String =
                exits.iter().zip(2..).map(|(exit, stop)| format!("\t{} => {{${stop}}}\n", exit.name)).collect();
            let label = format!("node {:?}", node.name);
            let snippet = self.snippets.then(|| format!("{label}($1) {{\n{arms}}}"));
            let item = self.add(Rank::Other, &label, Kind::FUNCTION, snippet);
            item.detail = Some(node.to_string());
            item.documentation = Some(Documentation::MarkupContent(describe::markdown(node.doc.to_string())));
        }
    }

    fn add_cases(&mut self, id: EnumId, ty: Type) {
        let Some(owner) = self.view.session.spell_type(self.view.file, ty) else { return };
        let members = self.view.session.members(query::Owner::Namespace(Namespace::Enum(id)));
        for case in members.iter().filter(|member| matches!(member.symbol, Symbol::Case(..))) {
            self.add_symbol(&format!("{owner}.{}", case.name), case.symbol, &Position::Value);
        }
    }

    fn add_symbol(&mut self, name: &str, symbol: Symbol, position: &Position) {
        let (ty, class) = (self.view.session.value_type(symbol), describe::class(self.view, symbol));
        let signature = self.view.session.signature(self.view.project, symbol);
        let (is_called, is_a_value) = match position {
            Position::Path(PathKind::SentMessage | PathKind::Behaviour, _) => {
                (signature.as_ref().is_some_and(|it| !it.parameters.is_empty()), false)
            }
            Position::Path(kind, _) => (*kind == PathKind::Machine, false),
            _ if let Symbol::Type(ty) = symbol => [self.view.session.is_constructed(ty); 2].into(),
            _ => (true, true),
        };
        let call = signature.as_ref().filter(|_| is_called && self.adds_parentheses);
        let snippet = call.map(|it| format!("{name}({})", if it.parameters.is_empty() { "" } else { "$0" }));
        let summary = match &signature {
            Some(signature) => describe::parameter_list(signature),
            None if is_a_value && class != Class::Case => describe::typed(self.view, "", ty),
            None => String::new(),
        };
        let (detail, documentation) = (describe::declaration(self.view, symbol), self.documentation(symbol));
        let rank = match if is_a_value { self.rank(ty) } else { Rank::Other } {
            // The library has many functions of each common type, which would bury the script's own names.
            Rank::Exact if matches!((symbol, position), (Symbol::Native(_), Position::Value)) => Rank::Converts,
            rank => rank,
        };
        let item = self.add(rank, name, kind_of(class), snippet);
        (item.detail, item.documentation, item.label_details) = (Some(detail), documentation, beside(&summary));
    }

    fn add_keyword(&mut self, (label, snippet): keywords::Keyword) {
        let is_optional = self.view.session.program().types.inside_optional(self.expected).is_some();
        let rank = match label {
            "true" | "false" if self.expected == Type::BOOL => Rank::Exact,
            "none" if is_optional => Rank::Exact,
            _ => Rank::Keyword,
        };
        let snippet = (self.snippets && !snippet.is_empty()).then(|| snippet.into());
        self.add(rank, label, Kind::KEYWORD, snippet);
    }

    fn add(&mut self, rank: Rank, label: &str, kind: Kind, text: Option<String>) -> &mut CompletionItem {
        let item = CompletionItem {
            label: label.into(),
            kind: Some(kind),
            insert_text_format: text.as_ref().filter(|text| text.contains('$')).map(|_| InsertTextFormat::SNIPPET),
            text_edit: Some(lsp::TextEdit::new(self.range, text.unwrap_or_else(|| label.into())).into()),
            ..Default::default()
        };
        &mut self.items.push_mut((rank, item)).1
    }

    fn documentation(&self, symbol: Symbol) -> Option<Documentation> {
        describe::documentation(self.view, symbol).map(|text| Documentation::MarkupContent(describe::markdown(text)))
    }

    fn rank(&self, ty: Type) -> Rank {
        let types = &self.view.session.program().types;
        match types.conversion(ty, self.expected) {
            _ if ty == Type::ERROR || self.expected == Type::ERROR => Rank::Other,
            _ if ty == self.expected || ty == types.without_optional(self.expected) => Rank::Exact,
            Some(conversion) if conversion.grade() == Grade::Safe => Rank::Converts,
            _ => Rank::Other,
        }
    }
}

fn beside(text: &str) -> Option<CompletionItemLabelDetails> {
    (!text.is_empty()).then(|| CompletionItemLabelDetails { detail: Some(text.into()), description: None })
}

fn kind_of(class: Class) -> Kind {
    match class {
        Class::Local | Class::Parameter | Class::Variable => Kind::VARIABLE,
        Class::Constant => Kind::CONSTANT,
        Class::Field => Kind::FIELD,
        Class::Function => Kind::FUNCTION,
        Class::Method => Kind::METHOD,
        Class::BuiltInType | Class::Struct => Kind::STRUCT,
        Class::Enum => Kind::ENUM,
        Class::Case => Kind::ENUM_MEMBER,
        Class::Machine => Kind::CLASS,
        Class::Behaviour => Kind::INTERFACE,
        Class::Message => Kind::EVENT,
        Class::State => Kind::REFERENCE,
        Class::Namespace => Kind::MODULE,
        Class::Keyword => Kind::KEYWORD,
    }
}
