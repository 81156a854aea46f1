//! Moving a member to another state, and an arrow's ends. Whatever names a state goes on naming that one.

use std::ops::Range;

use versa_lang::check::query::{Symbol, Usage};
use versa_lang::script::ItemKind;

use super::{Plan, has_member_named, mark_initial, new_head, position_among, set_initial};
use crate::graph::chart::{Element, element};
use crate::graph::desk::Doc;
use crate::graph::edit::members;
use crate::graph::edit::text::{Declares, Splice, reindented, splice, spliced};
use crate::graph::form::kind_of;
use crate::graph::index::name_of;
use crate::graph::requests::Point;
use crate::graph::states::{Tree, is_state};
use crate::graph::{Answer, Form, Kind};

/// A path that names a state.
struct Mention {
    range: Range<usize>,
    state: usize,
    /// The entry from which it is looked up.
    from: usize,
}

fn mentions(doc: &mut Doc, machine: usize) -> Vec<Mention> {
    let (text, mut found) = (doc.view.text, Vec::<Mention>::new());
    for occurrence in doc
        .view
        .occurrences()
        .iter()
        .filter(|it| matches!(it.symbol, Symbol::State(_)) && it.usage != Usage::Declaration)
    {
        let declared =
            doc.view.session.declaration(doc.view.project, occurrence.symbol).filter(|it| it.file == doc.view.file);
        let state = declared.and_then(|it| doc.index.around(it.span.start)).filter(|&it| doc.index.holds(machine, it));
        let (Some(state), range) = (state, occurrence.span.range()) else { continue };
        match found.last_mut() {
            Some(path) if text[path.range.end..range.start].trim() == "." => {
                (path.range.end, path.state) = (range.end, state)
            }
            _ => {
                // Through a handle, a path starts at the machine.
                let call = text[..range.start]
                    .trim_end()
                    .strip_suffix('(')
                    .and_then(|it| it.trim_end().strip_suffix("in_state"));
                let from = doc
                    .index
                    .around(occurrence.span.start)
                    .filter(|_| !call.is_some_and(|it| it.trim_end().ends_with('.')));
                found.push(Mention { range, state, from: from.unwrap_or(machine) });
            }
        }
    }
    found
}

/// The state that holds a transition which starts at a box, and whether it is an `any` transition.
pub fn source(doc: &Doc, from: Element) -> Answer<(usize, bool)> {
    match from {
        Element::Declared(state) if doc.index[state].item.is_container() => Ok((state, false)),
        Element::Any(parent) => Ok((parent, true)),
        _ => Err("a transition starts at a state, or at `any`".into()),
    }
}

pub fn reparent(doc: &mut Doc, entry: usize, parent: usize, at: Option<Point>) -> Answer<Plan> {
    let (index, item) = (&doc.index, doc.index[entry].item);
    if index[entry].parent == Some(parent) {
        return Ok(Plan {
            placed: at.map(|at| (Some(entry), Some(at.into()))).into_iter().collect(),
            ..Plan::default()
        });
    } else if !index[parent].item.is_container() || index.top(parent) != index.top(entry) {
        return Err("a member can move only to another state of its machine".into());
    } else if index.holds(entry, parent) {
        return Err("a state can't go inside itself".into());
    } else if let Some(name) = name_of(item).filter(|name| has_member_named(doc, Some(parent), &name.name)) {
        return Err(format!("that state already has a `{}`", name.name).into());
    }
    let mut splices = respelled(doc, entry, parent)?;
    splices.extend(mark_initial(doc, entry, false));
    let placed = is_state(item).then(|| (Some(entry), position_among(doc, Some(parent), at)));
    Ok(Plan { placed: placed.into_iter().collect(), ..relocate(doc, entry, parent, splices)? })
}

/// New paths for those that would name another state, or none, once `entry` is in `parent`.
fn respelled(doc: &mut Doc, entry: usize, parent: usize) -> Answer<Vec<Splice>> {
    let mentions = mentions(doc, doc.index.top(entry));
    let (tree, mut splices) = (Tree { index: &doc.index, moved: Some((entry, parent)) }, Vec::new());
    for Mention { range, state, from } in mentions {
        if tree.resolve(from, &doc.view.text[range.clone()].split('.').map(str::trim).collect::<Vec<_>>())
            != Some(state)
        {
            splices.push(splice(range, tree.spell(from, state)?));
        }
    }
    Ok(splices)
}

/// Moves a member's text, with those of the splices made in it that lie inside it.
fn relocate(doc: &Doc, entry: usize, parent: usize, splices: Vec<Splice>) -> Answer<Plan> {
    let (extent, item) = (members::extent(doc, entry), doc.index[entry].item);
    let (mut inner, mut splices): (Vec<_>, Vec<_>) =
        splices.into_iter().partition(|it| extent.contains(&it.range.start));
    let indent = doc.view.lines.indentation(item.span.start);
    let text = spliced(doc.view.text, extent, &mut inner, "\n")?;
    let text = reindented(text.trim_end_matches(';'), |own| own.strip_prefix(indent).unwrap_or_default().into());
    splices.extend(members::remove(doc, &[entry]));
    splices.extend(members::insert(doc, Some(parent), kind_of(item), &text, Declares::Moved(entry)));
    Ok(Plan { splices, removed: vec![entry], placed: Vec::new() })
}

pub fn reconnect(doc: &mut Doc, arrow: &str, from: Option<String>, to: Option<String>) -> Answer<Plan> {
    let target = to.map(|address| doc.index.find(&address)).transpose()?;
    let from = from.map(|id| source(doc, element(&doc.index, &id)?)).transpose()?;
    match (element(&doc.index, arrow)?, from, target) {
        (Element::Start(parent), None, Some(target)) => set_initial(doc, target, Some(parent)),
        (Element::Request { handler, state }, None, Some(target)) => {
            let path = Tree::of(&doc.index).spell(handler, target)?;
            let mut found = mentions(doc, doc.index.top(handler));
            found.retain(|it| {
                it.from == handler && it.state == state && doc.view.text[..it.range.start].trim_end().ends_with("->")
            });
            Ok(found.into_iter().map(|it| splice(it.range, path.clone())).collect::<Vec<_>>().into())
        }
        (Element::Declared(entry), ..) if let ItemKind::Transition(transition) = &doc.index[entry].item.kind => {
            let (index, own) = (&doc.index, doc.index[entry].parent);
            let (parent, any) =
                from.or(own.map(|own| (own, transition.any))).ok_or("this transition is in no machine")?;
            let mut splices = Vec::new();
            if let Some(target) = target.or(Tree::of(index).target(entry, &transition.target.state)) {
                let path = Tree::of(index).spell(parent, target)?;
                let form = Form { kind: Kind::Transition, any: Some(any), ..Form::default() };
                splices = new_head(doc, entry, form)?;
                // The head is written anew only if `any` comes or goes.
                let old = transition.target.state.to_string();
                match splices.first_mut() {
                    Some(head) => head.text = head.text.replacen(&format!("-> {old}"), &format!("-> {path}"), 1),
                    None => splices.push(splice(transition.target.state.span().range(), path)),
                }
            }
            if own == Some(parent) { Ok(splices.into()) } else { relocate(doc, entry, parent, splices) }
        }
        _ => Err("only the head of this arrow can move".into()),
    }
}
