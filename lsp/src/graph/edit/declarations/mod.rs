//! Adding, changing and removing declarations.

mod moves;

use std::collections::BTreeMap;

use versa_lang::script::{ItemKind, Position, StateKind};
use versa_lang::source::{FileId, Span};
use versa_lang::syntax::is_name;
use versa_lang::text::format;

use super::rewrite::{Rewrite, note_addresses};
use super::text::{Declares, Splice, splice, starts_line, to_comments};
use super::{Outcome, members};
use crate::graph::chart::{Element, element};
use crate::graph::desk::{Desk, Doc};
use crate::graph::form::{parameters_of, state_head};
use crate::graph::index::{Index, name_of};
use crate::graph::requests::{DeclarationEdit, Point};
use crate::graph::states::{Tree, is_state};
use crate::graph::{Answer, Form, Kind};

/// An edit of declarations.
#[derive(Default)]
pub struct Plan {
    pub splices: Vec<Splice>,
    /// The entries whose text is taken out.
    pub removed: Vec<usize>,
    /// Entries, or else the one that is added, with their new positions.
    pub placed: Vec<(Option<usize>, Option<Position>)>,
}

impl From<Vec<Splice>> for Plan {
    fn from(splices: Vec<Splice>) -> Plan {
        Plan { splices, ..Plan::default() }
    }
}

pub fn apply(doc: &mut Doc, edit: DeclarationEdit) -> Answer<Outcome> {
    let index = &doc.index;
    let plan = match edit {
        DeclarationEdit::Add { parent, form, at } => add(doc, parent.map(|it| index.find(&it)).transpose()?, form, at)?,
        DeclarationEdit::Remove { addresses } => remove(doc, &addresses)?,
        DeclarationEdit::Reparent { address, parent, at } => {
            let (entry, parent) = (index.find(&address)?, index.find(&parent)?);
            moves::reparent(doc, entry, parent, at)?
        }
        DeclarationEdit::Connect { from, to } => match element(index, &from)? {
            Element::Start(parent) => set_initial(doc, index.find(&to)?, Some(parent))?,
            from => {
                let (parent, any) = moves::source(doc, from)?;
                add(
                    doc,
                    Some(parent),
                    Form { kind: Kind::Transition, any: Some(any), target: Some(to), ..Form::default() },
                    None,
                )?
            }
        },
        DeclarationEdit::Reconnect { arrow, from, to } => moves::reconnect(doc, &arrow, from, to)?,
        DeclarationEdit::SetInitial { address } => set_initial(doc, index.find(&address)?, None)?,
        DeclarationEdit::PlaceStates { states } => {
            let placed = states.into_iter().map(|state| Ok((Some(index.find(&state.address)?), Some(state.to.into()))));
            Plan { placed: placed.collect::<Answer<_>>()?, ..Plan::default() }
        }
        DeclarationEdit::TidyChart { address } => {
            let entry = index.find(&address)?;
            Plan { placed: (entry..index[entry].end).map(|state| (Some(state), None)).collect(), ..Plan::default() }
        }
        DeclarationEdit::Describe { address, comment } => describe(doc, index.find(&address)?, &comment),
        DeclarationEdit::Change { .. } | DeclarationEdit::InBody => unreachable!("these need more than one look"),
    };
    carry_out(doc, plan)
}

fn carry_out(doc: &Doc, plan: Plan) -> Answer<Outcome> {
    let changes_code = !plan.splices.is_empty();
    let mut rewrite = Rewrite::new(doc, plan.splices, &plan.removed)?;
    let paths: Vec<Vec<usize>> = Index::of(&rewrite.read).entries.into_iter().map(|entry| entry.path).collect();
    for (entry, position) in plan.placed {
        let entry = entry.map_or(rewrite.created.first().copied(), |entry| rewrite.twins[entry]);
        if let Some(ItemKind::State(state)) = entry.map(|entry| &mut rewrite.placing(&paths[entry]).kind) {
            state.position = position;
        }
    }
    let mut outcome = rewrite.finish(doc)?;
    // A member that comes or goes can change how the lines around it break.
    if changes_code && format(doc.view.text, FileId::default()).is_ok_and(|formatted| formatted == doc.view.text) {
        let formatted = format(&outcome.text, FileId::default()).ok().filter(|text| !text.is_empty());
        outcome.text = formatted.unwrap_or(outcome.text);
    }
    Ok(outcome)
}

pub fn has_member_named(doc: &Doc, parent: Option<usize>, name: &str) -> bool {
    doc.index.children(parent).any(|it| name_of(doc.index[it].item).is_some_and(|ident| ident.name == name))
}

/// A name that nothing in the same machine, or else at the top of the file, has.
pub fn free_name(doc: &Doc, parent: Option<usize>, stem: &str) -> String {
    let machine = parent.map(|parent| doc.index.top(parent)).map_or(0..0, |top| top..doc.index[top].end);
    let taken: Vec<_> = machine.chain(doc.index.children(None)).filter_map(|it| name_of(doc.index[it].item)).collect();
    let mut names = [stem.to_owned()].into_iter().chain((2..).map(|number: u32| format!("{stem}{number}")));
    names.find(|name| taken.iter().all(|ident| ident.name != name)).unwrap_or_default()
}

/// A state's position is stored only among others that a person has placed.
pub fn position_among(doc: &Doc, parent: Option<usize>, at: Option<Point>) -> Option<Position> {
    let is_placed = |it: usize| matches!(&doc.index[it].item.kind, ItemKind::State(state) if state.position.is_some());
    at.filter(|_| doc.index.children(parent).any(is_placed)).map(Into::into)
}

fn add(doc: &Doc, parent: Option<usize>, mut form: Form, at: Option<Point>) -> Answer<Plan> {
    let container = parent.and_then(|it| doc.index.outward(it).find(|&it| doc.index[it].item.is_container()));
    let parent = match form.kind {
        Kind::State | Kind::Handler | Kind::Transition | Kind::Use => {
            Some(container.ok_or("this belongs in a machine or a state")?)
        }
        Kind::Variable | Kind::Function => container,
        _ => None,
    };
    let stem = match form.kind {
        Kind::Variable => "variable",
        Kind::Function => "new_function",
        Kind::Test => "new test",
        Kind::Import | Kind::Handler | Kind::Transition | Kind::Use => "",
        kind => &format!("{kind:?}"),
    };
    let name = form.name.take().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
    let name = form.name.insert(name.unwrap_or_else(|| free_name(doc, parent, stem)));
    if !stem.is_empty() && form.kind != Kind::Test && (!is_name(name) || has_member_named(doc, parent, name)) {
        return Err(format!("`{name}` can't be its name: it is taken, reserved, or not one word").into());
    }
    let target = match (form.kind, parent) {
        (Kind::Transition, Some(parent)) => Tree::of(&doc.index)
            .spell(parent, doc.index.find(form.target.as_deref().ok_or("a transition needs a target")?)?)?,
        _ => String::new(),
    };
    let block = match form.kind {
        Kind::Function if form.results.as_deref().is_some_and(|it| !it.trim().is_empty()) => " { return _ }",
        Kind::Function | Kind::Machine | Kind::Behaviour | Kind::State | Kind::Handler | Kind::Test => " {}",
        Kind::Transition if form.action == Some(true) => " {}",
        _ => "",
    };
    let splices = members::insert(doc, parent, form.kind, &(form.head(&target, None) + block), Declares::New);
    Ok(Plan { splices, removed: Vec::new(), placed: vec![(None, position_among(doc, parent, at))] })
}

fn remove(doc: &Doc, addresses: &[String]) -> Answer<Plan> {
    let index = &doc.index;
    let mut removed = Vec::new();
    for address in addresses {
        match element(index, address)? {
            Element::Declared(entry) => removed.push(entry),
            Element::Any(parent) => removed.extend(
                index
                    .children(Some(parent))
                    .filter(|&it| matches!(&index[it].item.kind, ItemKind::Transition(it) if it.any)),
            ),
            _ if addresses.len() > 1 => {}
            Element::Start(_) => return Err("a state with children starts in one of them".into()),
            Element::Request { .. } => return Err("this arrow is a statement: open its handler to delete it".into()),
        }
    }
    let leads_in = |entry: &usize| {
        let ItemKind::Transition(transition) = &index[*entry].item.kind else { return false };
        Tree::of(index)
            .target(*entry, &transition.target.state)
            .is_some_and(|to| removed.iter().any(|&it| index.holds(it, to)))
    };
    removed.extend((0..index.entries.len()).filter(leads_in).collect::<Vec<_>>());
    removed.sort_unstable();
    removed.dedup_by(|inner, outer| index.holds(*outer, *inner));
    Ok(Plan { splices: members::remove(doc, &removed), removed, placed: Vec::new() })
}

/// A state's head with or without `initial`, if that changes it.
pub fn mark_initial(doc: &Doc, entry: usize, initial: bool) -> Option<Splice> {
    let item = doc.index[entry].item;
    let ItemKind::State(state) = &item.kind else { return None };
    (state.initial != initial).then(|| splice(item.head.range(), state_head(initial, state.kind, &state.name.name)))
}

/// `dot` is the state whose initial child is being chosen.
pub fn set_initial(doc: &Doc, entry: usize, dot: Option<usize>) -> Answer<Plan> {
    let (index, parent) = (&doc.index, doc.index[entry].parent);
    if !is_state(index[entry].item) || dot.is_some_and(|dot| parent != Some(dot)) {
        return Err("a state starts in one of its own children".into());
    } else if parent
        .is_some_and(|it| matches!(&index[it].item.kind, ItemKind::State(it) if it.kind == StateKind::Parallel))
    {
        return Err("all the regions of a parallel state start together".into());
    }
    // The first needs no mark.
    let states = index.children(parent).filter(|&it| is_state(index[it].item)).enumerate();
    Ok(states
        .filter_map(|(place, state)| mark_initial(doc, state, state == entry && place > 0))
        .collect::<Vec<_>>()
        .into())
}

fn describe(doc: &Doc, entry: usize, comment: &str) -> Plan {
    let (text, start) = (doc.view.text, doc.index[entry].item.span.start as usize);
    let old = members::extent(doc, entry).start..start;
    let is_plain = !old.is_empty() && !text[old.clone()].starts_with("///");
    let indent = doc.view.lines.indentation(start as u32);
    let lines = to_comments(comment, if is_plain { "//" } else { "///" })
        .into_iter()
        .map(|it| format!("{}\n{indent}", it.text));
    let lines: String = lines.collect();
    let above = if starts_line(text, old.start) || lines.is_empty() { String::new() } else { format!("\n{indent}") };
    vec![splice(old, above + &lines)].into()
}

/// The next of a declaration's names that the form changes: its own, or that of a parameter or case in its place.
fn next_rename(doc: &Doc, entry: usize, form: &Form) -> Option<(Span, String)> {
    let item = doc.index[entry].item;
    let own = name_of(item).zip(form.name.as_deref().map(str::trim)).filter(|(old, new)| old.name != *new);
    let (old, new): (Vec<_>, Vec<&str>) = match &item.kind {
        ItemKind::Enum(it) => (
            it.cases.iter().map(|case| &case.name).collect(),
            form.cases.iter().flatten().map(|it| it.trim()).collect(),
        ),
        _ => (
            parameters_of(item).into_iter().flatten().map(|it| &it.name).collect(),
            form.parameters.iter().flatten().map(|it| it.name.trim()).collect(),
        ),
    };
    let is_renamed = |&(own, name): &(&versa_lang::script::Ident, &str)| {
        old.len() == new.len() && !new.contains(&own.name.as_str()) && old.iter().all(|it| it.name != name)
    };
    own.or_else(|| old.iter().copied().zip(new.iter().copied()).find(is_renamed))
        .map(|(old, new)| (old.span, new.into()))
}

pub fn change(desk: &mut Desk, address: &str, form: Form) -> Answer<Outcome> {
    let (entry, original) = desk.look(|doc| doc.index.find(address).map(|entry| (entry, doc.view.script().clone())))?;
    while let Some((span, name)) = desk.look(|doc| next_rename(doc, entry, &form)) {
        desk.rename(span, &name)?;
    }
    desk.look(|doc| {
        let mut outcome = carry_out(doc, new_head(doc, entry, form)?.into())?;
        // A rename leaves every entry in its place.
        let (index, mut renamed) = (Index::of(&original), BTreeMap::new());
        for (entry, now) in doc.index.entries.iter().enumerate() {
            note_addresses(&index, entry, outcome.renamed.get(&now.address).unwrap_or(&now.address), &mut renamed);
        }
        outcome.renamed = renamed;
        Ok(outcome)
    })
}

pub fn new_head(doc: &Doc, entry: usize, form: Form) -> Answer<Vec<Splice>> {
    let (item, old) = (doc.index[entry].item, Form::of(doc, entry));
    let is_machine = |form: &Form| matches!(form.kind, Kind::Machine | Kind::Behaviour);
    if form.kind != old.kind && !(is_machine(&form) && is_machine(&old)) {
        return Err("a declaration can't become another kind: add a new one".into());
    }
    let (new, mut splices, mut target) = (form.or(old.clone()), Vec::new(), String::new());
    let (start, mut end) = (item.span.start as usize, item.head.end as usize);
    match &item.kind {
        ItemKind::Machine(_) | ItemKind::Behaviour(_) => end = members::braces(doc.view.text, item).0,
        ItemKind::Function(_) | ItemKind::Test(_) | ItemKind::State(_) | ItemKind::Handler(_) => {}
        ItemKind::Transition(transition) => {
            target = match new.target.as_deref().filter(|_| new.target != old.target) {
                Some(address) => Tree::of(&doc.index).spell(entry, doc.index.find(address)?)?,
                None => transition.target.state.to_string(),
            };
            let action = if new.action == Some(true) { " {}" } else { "" };
            splices.extend((new.action != old.action).then(|| splice(end..item.span.end as usize, action)));
        }
        _ => end = item.span.end as usize,
    }
    if (Form { action: old.action, ..new.clone() }) != old {
        let head = new.head(&target, Some(item));
        let indent = doc.view.lines.indentation(item.span.start);
        let has_own_lines = new.parameters.is_some() || new.cases.is_some();
        splices.push(splice(start..end, if has_own_lines { doc.indented(&head, indent, 0) } else { head }));
    }
    Ok(splices)
}
