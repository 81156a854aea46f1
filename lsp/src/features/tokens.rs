//! Colours by meaning.

use versa_lang::check::query::{Occurrence, Symbol, Usage};
use versa_lang::source::Span;
use versa_lang::syntax::{LexemeKind, lexemes};

use super::describe::{self, Class};
use crate::View;
use crate::lsp::{
    self, SemanticToken, SemanticTokenModifier, SemanticTokenType as Token, SemanticTokens, SemanticTokensLegend,
};

#[rustfmt::skip]
const TYPES: &[Token] = &[
    Token::VARIABLE, Token::PARAMETER, Token::PROPERTY, Token::FUNCTION, Token::METHOD, Token::TYPE, Token::STRUCT,
    Token::ENUM, Token::ENUM_MEMBER, Token::CLASS, Token::INTERFACE, Token::EVENT, Token::NAMESPACE, Token::KEYWORD,
    Token::STRING, Token::NUMBER, Token::COMMENT,
];

pub fn token_legend() -> SemanticTokensLegend {
    use SemanticTokenModifier as Modifier;
    let token_modifiers =
        vec![Modifier::DECLARATION, Modifier::READONLY, Modifier::DEFAULT_LIBRARY, Modifier::MODIFICATION];
    SemanticTokensLegend { token_types: TYPES.to_vec(), token_modifiers }
}

/// With `lexical`, keywords, literals and comments are tokens too, for an editor that has no grammar for Versa.
pub fn semantic_tokens(view: &mut View, range: Option<lsp::Range>, lexical: bool) -> SemanticTokens {
    let occurrences = view.occurrences();
    let mut tokens: Vec<(Span, Token, u32)> = occurrences.iter().filter_map(|it| of_name(view, it)).collect();
    if lexical {
        tokens.extend(of_lexemes(view.text));
        // The sort is stable, so a name wins over the keyword that it looks like.
        tokens.sort_by_key(|token| token.0.start);
        tokens.dedup_by_key(|token| token.0.start);
    }
    let wanted = range.map_or(Span::new(0..view.text.len()), |range| view.lines.span(range));
    let (mut data, mut previous) = (Vec::new(), lsp::Position::default());
    for (span, kind, modifiers) in tokens.into_iter().filter(|it| it.0.start < wanted.end && wanted.start < it.0.end) {
        // Few clients take a token of several lines.
        for line in view.lines.line_of(span.start)..=view.lines.line_of(span.end) {
            let line = Span::new(view.lines.line(line));
            let lsp::Range { start, end } =
                view.lines.range(Span { start: span.start.max(line.start), end: span.end.min(line.end) });
            if start < end {
                data.push(SemanticToken {
                    delta_line: start.line - previous.line,
                    delta_start: start.character - if start.line == previous.line { previous.character } else { 0 },
                    length: end.character - start.character,
                    token_type: TYPES.iter().position(|known| *known == kind).unwrap_or_default() as u32,
                    token_modifiers_bitset: modifiers,
                });
                previous = start;
            }
        }
    }
    SemanticTokens { result_id: None, data }
}

fn of_name(view: &View, &Occurrence { span, symbol, usage }: &Occurrence) -> Option<(Span, Token, u32)> {
    let class = describe::class(view, symbol);
    let kind = match class {
        Class::Local | Class::Variable | Class::Constant => Token::VARIABLE,
        Class::Parameter => Token::PARAMETER,
        Class::Field => Token::PROPERTY,
        Class::Function => Token::FUNCTION,
        Class::Method => Token::METHOD,
        Class::BuiltInType | Class::State => Token::TYPE,
        Class::Struct => Token::STRUCT,
        Class::Enum => Token::ENUM,
        Class::Case => Token::ENUM_MEMBER,
        Class::Machine => Token::CLASS,
        Class::Behaviour => Token::INTERFACE,
        Class::Message => Token::EVENT,
        Class::Namespace => Token::NAMESPACE,
        Class::Keyword => return None,
    };
    let is_library = !matches!(symbol, Symbol::Local(..)) && view.session.declaration(view.project, symbol).is_none();
    let modifiers = [usage == Usage::Declaration, class == Class::Constant, is_library, usage == Usage::Write];
    Some((span, kind, modifiers.iter().enumerate().map(|(bit, &is_set)| u32::from(is_set) << bit).sum()))
}

fn of_lexemes(text: &str) -> impl Iterator<Item = (Span, Token, u32)> {
    let mut previous = "";
    lexemes(text).into_iter().filter_map(move |lexeme| {
        let written = &text[lexeme.span.range()];
        let kind = match (lexeme.kind, std::mem::replace(&mut previous, written), written) {
            (LexemeKind::Reserved | LexemeKind::Unreserved, ..) | (_, "on", "enter" | "update" | "exit") => {
                Token::KEYWORD
            }
            (LexemeKind::String, ..) => Token::STRING,
            (LexemeKind::Number, ..) => Token::NUMBER,
            (LexemeKind::Comment, ..) => Token::COMMENT,
            _ => return None,
        };
        Some((lexeme.span, kind, 0))
    })
}
