//! What the fields of a form can hold.

use versa_lang::check::Scope;
use versa_lang::check::query::{Named, PathKind, Symbol};
use versa_lang::script::Ident;

use super::answers::{Behaviour, Choices};
use super::desk::Doc;
use super::flow::arguments;

/// The messages, types or behaviours that the file can name, with those of its imports.
pub fn paths(doc: &Doc, kind: PathKind) -> Vec<(String, Symbol)> {
    let after = |written: &[Ident]| doc.view.session.path_continuations(Scope::of_file(doc.view.file), kind, written);
    let mut found = Vec::new();
    for Named { name, symbol } in after(&[]) {
        if let Symbol::Import(_) = symbol {
            let imported = after(&[Ident { name: name.clone(), span: Default::default() }]);
            found.extend(imported.into_iter().map(|it| (format!("{name}.{}", it.name), it.symbol)));
        } else {
            found.push((name.into(), symbol));
        }
    }
    found
}

pub fn choices(doc: &mut Doc) -> Choices {
    let handled = paths(doc, PathKind::HandledMessage);
    let behaviours = paths(doc, PathKind::Behaviour).into_iter().map(|(name, symbol)| Behaviour {
        name,
        arguments: doc.signature(symbol).map(|it| arguments(doc, &it, true)).unwrap_or_default(),
    });
    let behaviours = behaviours.collect();
    // A body offers the fields of its message, and binds one when it is first linked.
    let messages: Vec<String> = handled.into_iter().map(|(name, _)| name).collect();
    let events = ["enter", "update", "exit"].into_iter().chain(messages.iter().map(String::as_str));
    let timed = ["at 1", "every 1", "during t in 0..1"].map(String::from);
    Choices {
        triggers: events.map(|event| format!("on {event}")).chain(timed).collect(),
        messages,
        behaviours,
        types: paths(doc, PathKind::Type).into_iter().map(|(name, _)| name).collect(),
    }
}
