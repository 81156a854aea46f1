//! The part of the catalogue that matches what was typed and fits the dragged pin, best first.

mod catalogue;

use versa_lang::check::{Body, Callee, Meaning};
use versa_lang::graph::{NodeId, NodeKind, OutputId, Source};
use versa_lang::layout::Category;
use versa_lang::syntax::is_name;
use versa_lang::types::{Grade, Type};

use self::catalogue::{catalogue, is_pure};
use super::Answer;
use super::answers::PaletteEntry;
use super::desk::Doc;
use super::edit::Draft;
use super::flow::{End, Pin, Sheet, accepts, best_input, slot};

pub fn palette(doc: &mut Doc, sheet: &Sheet, dragged: Option<End>, query: &str) -> Answer<Vec<PaletteEntry>> {
    let locals = Draft::of(sheet).locals(doc, dragged);
    let dragged_type = dragged.and_then(|(node, pin)| match pin {
        Pin::Output(index) => Some(sheet.body.output_type(OutputId { node, index })),
        _ => None,
    });
    let words = query.to_lowercase();
    let entries = catalogue(doc, sheet, &locals, dragged_type).into_iter();
    let mut ranked: Vec<(u8, PaletteEntry)> = entries.filter_map(|it| Some((closeness(&it, &words)?, it))).collect();
    if let Some(dragged) = dragged {
        // Each in a block of its own, so that one's locals don't hide another's names.
        let blocks: String = ranked.iter().map(|(_, entry)| format!("loose {{ {} }}\n", entry.text)).collect();
        let mut draft = Draft::of(sheet);
        let snippet = draft.parse(&blocks, &locals)?;
        let mut roots = snippet.outline.iter().filter_map(|mark| mark.node());
        let body = sheet.check(doc, &draft.graph);
        ranked.retain_mut(|(_, entry)| {
            let fit = roots.next().and_then(|root| fit(doc, sheet, &body, root, dragged));
            entry.conversion = fit.flatten();
            fit.is_some_and(|grade| grade.is_none_or(|grade| grade == Grade::Safe || !query.is_empty()))
        });
    }
    ranked.sort_by_key(|(closeness, entry)| (*closeness, entry.conversion));
    let mut entries: Vec<PaletteEntry> = ranked.into_iter().map(|(_, entry)| entry).collect();
    if !query.is_empty() && !is_name(query) && entries.iter().all(|entry| entry.title != query) {
        entries.splice(0..0, formula(doc, sheet, dragged, query));
    }
    Ok(entries)
}

/// How well an entry matches, from 0 for the best.
fn closeness(entry: &PaletteEntry, query: &str) -> Option<u8> {
    let title = entry.title.to_lowercase();
    let title_words = || title.split([' ', '.', '_']);
    let has_all = |text: &str| query.split_whitespace().all(|word| text.contains(word));
    let tests = [
        query.is_empty()
            || title.trim_start_matches('.') == query
            || entry.group == "Operators" && title_words().next() == Some(query),
        title.trim_start_matches('.').starts_with(query),
        title_words().any(|word| word.starts_with(query)),
        has_all(&title),
        has_all(&format!("{title} {} {}", entry.group, entry.doc).to_lowercase()),
    ];
    tests.iter().position(|&holds| holds).map(|rank| rank as u8)
}

/// The conversion by which a new node would link to the dragged pin, if it can.
fn fit(doc: &mut Doc, sheet: &Sheet, body: &Body, root: NodeId, (node, pin): End) -> Option<Option<Grade>> {
    let new = &body.graph[root];
    match pin {
        Pin::Exit(_) => new.executed.then_some(None),
        Pin::Start => (!new.exits.is_empty()).then_some(None),
        Pin::Output(index) => {
            let ty = sheet.body.output_type(OutputId { node, index });
            let (_, probe) = best_input(doc, sheet, body, root, ty).ok()?;
            (probe.is_certain || ty == Type::ERROR).then_some(probe.grade)
        }
        Pin::Input(_) if new.executed && !new.kind.is_call() => None,
        Pin::Input(input) => {
            let mut results = vec![body.typed.node(root).ty];
            // What an operator gives depends on what it will be given.
            if let Some(open) = new.inputs.iter().position(|it| matches!(it.source, Source::Missing))
                && (results[0] == Type::ERROR || matches!(new.kind, NodeKind::List | NodeKind::Map))
            {
                let wanted = slot(doc, &sheet.body, node, input);
                let operands = [wanted, Type::FLOAT, Type::INT, Type::VEC3, Type::STRING];
                results.extend(
                    operands
                        .into_iter()
                        .filter_map(|ty| Some(accepts(doc, sheet, body, (root, open), ty).ok()?.result)),
                );
            }
            results.retain(|&ty| ty != Type::ERROR);
            if results.is_empty()
                && matches!(new.kind, NodeKind::Index | NodeKind::Select | NodeKind::List | NodeKind::Map)
            {
                return Some(Some(Grade::Safe)).filter(|_| {
                    !matches!(new.kind, NodeKind::List | NodeKind::Map) || is_container(doc, sheet, node, input)
                });
            }
            results
                .into_iter()
                .filter_map(|ty| Some(accepts(doc, sheet, &sheet.body, (node, input), ty).ok()?.grade))
                .min()
        }
    }
}

fn is_container(doc: &mut Doc, sheet: &Sheet, node: NodeId, input: usize) -> bool {
    use versa_lang::types::TypeKind::*;
    let wanted = slot(doc, &sheet.body, node, input);
    matches!(doc.types().kind(wanted), List(_) | Map(..) | Any | Error)
}

/// What was typed, if it spells nodes. A call that only gives a value is pulled.
fn formula(doc: &mut Doc, sheet: &Sheet, dragged: Option<End>, text: &str) -> Option<PaletteEntry> {
    let mut draft = Draft::of(sheet);
    let root = draft.parse_for(doc, text, dragged).ok()?.root?;
    let body = sheet.check(doc, &draft.graph);
    let is_pure = match &body.typed.node(root).meaning {
        Meaning::Call(call) if let Callee::Native(id, _) = call.callee => {
            is_pure(&doc.view.session.schema().functions[id.0 as usize])
        }
        Meaning::Call(call) => matches!(call.callee, Callee::Construct(_)),
        _ => false,
    };
    let (node, ty) = (&body.graph[root], body.typed.node(root).ty);
    let is_pulled = node.executed && is_pure && node.outputs.is_empty();
    Some(PaletteEntry {
        title: text.into(),
        group: "Formula".into(),
        category: if node.executed && !is_pulled { Category::Call } else { Category::Value },
        detail: if matches!(ty, Type::ERROR | Type::NOTHING) {
            String::new()
        } else {
            doc.types().show(ty).to_string()
        },
        doc: "The nodes that this text spells.".into(),
        conversion: None,
        text: if is_pulled { format!("({text})") } else { text.into() },
    })
}
