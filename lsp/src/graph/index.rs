//! A script's declarations as a flat list, and the addresses by which an editor knows them and their bodies.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use versa_lang::graph::{FlowGraph, GraphItem, GraphScript, parts};
use versa_lang::script::{Handler, Ident, ItemKind, Trigger};
use versa_lang::source::Span;
use versa_lang::words::head;

use super::Answer;
use super::answers::Crumb;

/// In written order, so each declaration comes just before those inside it.
pub struct Index<'s> {
    pub entries: Vec<Entry<'s>>,
}

pub struct Entry<'s> {
    /// Such as `machine Guard/state Alert/on enter`.
    pub address: String,
    pub item: &'s GraphItem,
    pub parent: Option<usize>,
    /// Its place among its siblings, after those of the declarations around it.
    pub path: Vec<usize>,
    /// The first entry that isn't inside it.
    pub end: usize,
}

/// One body of a declaration.
#[derive(Clone)]
pub struct Part<'s> {
    pub entry: usize,
    /// Its place among the declaration's bodies.
    pub place: usize,
    pub name: &'s str,
    pub address: String,
    pub graph: &'s Arc<FlowGraph>,
    pub is_value: bool,
}

/// Something that can be drawn.
pub enum Target<'s> {
    Chart(usize),
    Flow(Part<'s>),
}

impl Part<'_> {
    pub fn span(&self) -> Span {
        self.graph[self.graph.entry].span
    }
}

impl<'s> std::ops::Index<usize> for Index<'s> {
    type Output = Entry<'s>;

    fn index(&self, entry: usize) -> &Entry<'s> {
        &self.entries[entry]
    }
}

pub fn name_of(item: &GraphItem) -> Option<&Ident> {
    Some(match &item.kind {
        ItemKind::Variable(it) => &it.name,
        ItemKind::Struct(it) | ItemKind::Message(it) => &it.name,
        ItemKind::Enum(it) => &it.name,
        ItemKind::Function(it) => &it.name,
        ItemKind::Machine(it) | ItemKind::Behaviour(it) => &it.name,
        ItemKind::State(it) => &it.name,
        _ => return None,
    })
}

/// A time is left out, so that editing it keeps the address.
fn key(item: &GraphItem) -> String {
    match &item.kind {
        ItemKind::Handler(Handler { trigger: Trigger::At(_), .. }) => "at".into(),
        ItemKind::Handler(Handler { trigger: Trigger::Every(_), .. }) => "every".into(),
        ItemKind::Handler(Handler { trigger: Trigger::During { .. }, .. }) => "during".into(),
        kind => head(kind),
    }
}

/// Gives a key that has come before a number.
fn distinct(key: String, seen: &mut FxHashMap<String, u32>) -> String {
    match *seen.entry(key.clone()).and_modify(|count| *count += 1).or_insert(1) {
        1 => key,
        count => format!("{key} #{count}"),
    }
}

impl<'s> Index<'s> {
    pub fn of(script: &'s GraphScript) -> Index<'s> {
        let mut index = Index { entries: Vec::new() };
        index.add(&script.items, None);
        index
    }

    fn add(&mut self, items: &'s [GraphItem], parent: Option<usize>) {
        let mut seen = FxHashMap::default();
        for (place, item) in items.iter().enumerate() {
            let (key, own) = (distinct(key(item), &mut seen), self.entries.len());
            let (address, path) = match parent.map(|parent| &self[parent]) {
                Some(parent) => (format!("{}/{key}", parent.address), [&parent.path[..], &[place]].concat()),
                None => (key, vec![place]),
            };
            self.entries.push(Entry { address, item, parent, path, end: own });
            self.add(item.members(), Some(own));
            self.entries[own].end = self.entries.len();
        }
    }

    pub fn find(&self, address: &str) -> Answer<usize> {
        let found = self.entries.iter().position(|entry| entry.address == address);
        found.ok_or_else(|| format!("this file has no `{address}`").into())
    }

    /// The members of a declaration, or the top of the file.
    pub fn children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> + Clone {
        let (first, end) = parent.map_or((0, self.entries.len()), |parent| (parent + 1, self[parent].end));
        let inside = move |entry: usize| (entry < end).then_some(entry);
        std::iter::successors(inside(first), move |&entry| inside(self[entry].end))
    }

    /// An entry and those around it, innermost first.
    pub fn outward(&self, entry: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(entry), |&entry| self[entry].parent)
    }

    pub fn top(&self, entry: usize) -> usize {
        self.outward(entry).last().unwrap_or(entry)
    }

    pub fn holds(&self, outer: usize, inner: usize) -> bool {
        (outer..self[outer].end).contains(&inner)
    }

    /// The innermost declaration around a place in the text.
    pub fn around(&self, offset: u32) -> Option<usize> {
        let last = self.entries.partition_point(|entry| entry.item.span.start <= offset).checked_sub(1)?;
        self.outward(last).find(|&entry| offset <= self[entry].item.span.end)
    }

    pub fn parts(&self, entry: usize) -> Vec<Part<'s>> {
        let (Entry { address, item, .. }, mut seen) = (&self[entry], FxHashMap::default());
        let part = |(place, (name, graph)): (usize, (&'s str, _))| {
            let is_block = match item.kind {
                ItemKind::Function(_) | ItemKind::Test(_) | ItemKind::Handler(_) => name.is_empty(),
                ItemKind::Transition(_) => name == "action",
                _ => false,
            };
            let address =
                if name.is_empty() { address.clone() } else { distinct(format!("{address}:{name}"), &mut seen) };
            Part { entry, place, name, address, graph, is_value: !is_block }
        };
        parts(&item.kind).into_iter().enumerate().map(part).collect()
    }

    pub fn part(&self, address: &str) -> Option<Part<'s>> {
        let owners = (0..self.entries.len()).filter(|&entry| address.starts_with(&self[entry].address));
        owners.flat_map(|entry| self.parts(entry)).find(|part| part.address == address)
    }

    /// A declaration's main body, or else the chart that it is in, or else its first body.
    pub fn picture(&self, entry: usize) -> Option<Target<'s>> {
        let (parts, top) = (self.parts(entry), self.top(entry));
        let chart = matches!(self[top].item.kind, ItemKind::Machine(_) | ItemKind::Behaviour(_));
        let main = parts.iter().find(|part| part.name.is_empty()).cloned().map(Target::Flow);
        main.or(chart.then_some(Target::Chart(top))).or_else(|| parts.into_iter().next().map(Target::Flow))
    }

    /// The picture at an address, or with that name; else the nearest around it; else the file's most telling.
    pub fn nearest(&self, address: &str) -> Option<Target<'s>> {
        let is_around = |&entry: &usize| {
            let Entry { address: own, item, parent, .. } = &self[entry];
            let is_named = parent.is_none() && name_of(item).is_some_and(|name| name.name == address);
            is_named || address.strip_prefix(own).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', ':']))
        };
        let rank = |&entry: &usize| match &self[entry].item.kind {
            ItemKind::Machine(_) => 0,
            ItemKind::Behaviour(_) => 1,
            ItemKind::Function(function) => 2 + u8::from(function.name.name != "main"),
            ItemKind::Test(_) => 4,
            _ => u8::MAX,
        };
        let telling = self.children(None).filter(|entry| rank(entry) < u8::MAX).min_by_key(rank);
        let mut candidates = (0..self.entries.len()).rev().filter(is_around).chain(telling);
        self.part(address).map(Target::Flow).or_else(|| candidates.find_map(|entry| self.picture(entry)))
    }

    pub fn breadcrumbs(&self, entry: usize) -> Vec<Crumb> {
        let crumb = |entry: usize| {
            let Entry { address, item, .. } = &self[entry];
            let title = match name_of(item).filter(|_| item.is_container()) {
                Some(name) => name.name.to_string(),
                None => head(&item.kind),
            };
            Crumb { title, address: address.clone() }
        };
        let mut crumbs: Vec<Crumb> = self.outward(entry).map(crumb).collect();
        crumbs.reverse();
        crumbs
    }
}
