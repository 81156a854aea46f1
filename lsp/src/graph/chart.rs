//! A machine's state chart, with the address, text and faults of everything in it.

use versa_lang::layout::{ArrowView, BoxKind, MemberView, StateView, chart_view};
use versa_lang::script::ItemKind;
use versa_lang::source::Span;

use super::Answer;
use super::answers::{Arrow, Chart, Frame, Member, StateBox};
use super::desk::{Doc, Faults};
use super::index::Index;

const START: &str = "@start";
const ANY: &str = "@any";
const INITIAL: &str = "@initial";
const REQUEST: &str = "@request ";

/// What the id of a box or an arrow stands for.
pub enum Element {
    /// A state, a machine or a transition.
    Declared(usize),
    /// The dot in this state, or the arrow from it.
    Start(usize),
    Any(usize),
    /// The `->` statements of a handler that go to a state.
    Request {
        handler: usize,
        state: usize,
    },
}

pub fn element(index: &Index, id: &str) -> Answer<Element> {
    if let Ok(entry) = index.find(id) {
        return Ok(Element::Declared(entry));
    }
    if let Some((handler, state)) = id.split_once(REQUEST) {
        return Ok(Element::Request { handler: index.find(handler)?, state: index.find(state.trim_end_matches('+'))? });
    }
    match id.strip_suffix(ANY) {
        Some(parent) => index.find(parent).map(Element::Any),
        None => index.find(id.trim_end_matches(START).trim_end_matches(INITIAL)).map(Element::Start),
    }
}

pub fn picture(doc: &Doc, machine: usize, faults: &Faults) -> Chart {
    let (index, item) = (&doc.index, doc.index[machine].item);
    let view = chart_view(item).expect("a machine has a chart");
    let entry_at = |span: Span| index.around(span.start).unwrap_or(machine);
    let mut ids: Vec<String> = Vec::new();
    for state in &view.states {
        ids.push(match (state.kind, state.parent) {
            (BoxKind::Start, Some(parent)) => ids[parent].clone() + START,
            (BoxKind::Any, Some(parent)) => ids[parent].clone() + ANY,
            _ => index[entry_at(state.span)].address.clone(),
        });
    }
    let is_start = |state: usize| view.states[state].kind == BoxKind::Start;
    let mut is_initial = vec![false; ids.len()];
    view.arrows.iter().filter(|arrow| is_start(arrow.from)).for_each(|arrow| is_initial[arrow.to] = true);

    let member = |MemberView { head, detail, span }: &MemberView| {
        let entry = entry_at(*span);
        // A machine's parameter is no declaration of its own.
        let (name, own) = if entry == machine { (doc.text(*span), None) } else { ("", Some(entry)) };
        Member {
            head: head.clone(),
            detail: detail.clone(),
            address: own.map(|entry| index[entry].address.clone()),
            opens: index.parts(entry).into_iter().find(|part| part.name == name).map(|part| part.address),
            problems: doc.problems(own.into_iter().flat_map(|entry| &faults[entry])),
            range: doc.range(*span),
        }
    };
    let state = |(at, state): (usize, &StateView)| {
        let own = (!matches!(state.kind, BoxKind::Start | BoxKind::Any)).then(|| entry_at(state.span));
        StateBox {
            id: ids[at].clone(),
            kind: state.kind,
            name: state.name.clone(),
            parent: state.parent.map(|parent| ids[parent].clone()),
            initial: is_initial[at],
            rect: state.rect,
            placed: own.is_some_and(|it| matches!(&index[it].item.kind, ItemKind::State(it) if it.position.is_some())),
            notes: state.notes.clone(),
            members: state.members.iter().map(member).collect(),
            problems: doc.problems(own.into_iter().flat_map(|entry| &faults[entry])),
            range: doc.range(state.span),
            head_range: own.and_then(|entry| doc.range(index[entry].item.head)),
        }
    };
    let mut requests = Vec::new();
    let arrow = |arrow: &ArrowView| {
        let (entry, to) = (entry_at(arrow.span), &ids[arrow.to]);
        let address = index[entry].address.clone();
        let (kind, id, opens, faults) = if is_start(arrow.from) {
            ("initial", ids[arrow.from].replace(START, INITIAL), None, &[][..])
        } else if arrow.is_request {
            // One handler may go to a state both with and without its history.
            let id = format!("{address}{REQUEST}{to}");
            requests.push(id.clone());
            let repeats = requests.iter().filter(|other| **other == id).count() - 1;
            ("request", id + &"+".repeat(repeats), Some(address), &[][..])
        } else {
            ("transition", address, index.parts(entry).pop().map(|part| part.address), &faults[entry][..])
        };
        Arrow {
            id,
            kind,
            from: ids[arrow.from].clone(),
            to: to.clone(),
            opens,
            label: arrow.label.clone(),
            label_rect: arrow.label_rect,
            route: arrow.route.clone(),
            problems: doc.problems(faults),
            range: doc.range(arrow.span),
        }
    };
    let (address, breadcrumbs) = (index[machine].address.clone(), index.breadcrumbs(machine));
    Chart {
        frame: Frame { address, breadcrumbs, bounds: view.bounds, range: doc.range(item.span) },
        states: view.states.iter().enumerate().map(state).collect(),
        arrows: view.arrows.iter().map(arrow).collect(),
    }
}
