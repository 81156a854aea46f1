//! What a name stands for: where it belongs, its declaration and its documentation.

use versa_lang::check::query::{Symbol, Word};
use versa_lang::types::Type;

use super::describe;
use crate::View;
use crate::lsp::{Hover, HoverContents, Position};

pub fn hover(view: &mut View, position: Position) -> Option<Hover> {
    let occurrence = view.occurrence_at(position)?;
    let symbol = occurrence.symbol;
    let declaration = match symbol {
        Symbol::Word(Word::This) => {
            let (scope, _) = view.session.surroundings(view.project, view.file, occurrence.span.range());
            let program = view.session.program();
            describe::typed(
                view,
                "self",
                scope.state.map_or(Type::ERROR, |state| program[program[state].machine].handle),
            )
        }
        _ => describe::declaration(view, symbol),
    };
    let owner = describe::owner(view, symbol).map_or(String::new(), |owner| format!("// in {owner}\n"));
    let mut text = format!("```versa\n{owner}{declaration}\n```");
    if let Some(documentation) = describe::documentation(view, symbol) {
        text += &format!("\n\n{documentation}");
    }
    Some(Hover {
        contents: HoverContents::Markup(describe::markdown(text)),
        range: Some(view.lines.range(occurrence.span)),
    })
}
