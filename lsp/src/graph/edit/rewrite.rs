//! A changed text, read back: which declarations are the old ones, and where their positions are to be stored.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use versa_lang::graph::{GraphItem, GraphScript, bodies_mut, graphs};
use versa_lang::positions::{StoredLines, lines_of};
use versa_lang::script::{ItemKind, Position};
use versa_lang::source::FileId;
use versa_lang::text::{Parsed, parse};

use super::Outcome;
use super::text::{Declares, Splice, line_end, line_start, splice, spliced};
use crate::graph::Answer;
use crate::graph::desk::Doc;
use crate::graph::index::Index;

pub struct Rewrite {
    text: String,
    /// What the text holds, with the positions that its lines give so far.
    pub read: GraphScript,
    lines: StoredLines,
    /// The same, with the positions that it is to have.
    wanted: GraphScript,
    /// For each entry of the old index, its entry in the new.
    pub twins: Vec<Option<usize>>,
    pub created: Vec<usize>,
    /// The entries whose text has changed.
    touched: Vec<usize>,
}

pub fn item_mut<'s>(script: &'s mut GraphScript, path: &[usize]) -> &'s mut GraphItem {
    path[1..].iter().fold(&mut script.items[path[0]], |item, &member| &mut item.members_mut()[member])
}

fn state_position(item: &GraphItem) -> Option<Position> {
    if let ItemKind::State(state) = &item.kind { state.position } else { None }
}

fn positions(item: &GraphItem) -> impl Iterator<Item = Option<Position>> {
    graphs(&item.kind).flat_map(|graph| &graph.nodes).map(|node| node.position).chain([state_position(item)])
}

impl Rewrite {
    /// `removed` are the entries whose text the splices take out, for good or to move it.
    pub fn new(doc: &Doc, mut splices: Vec<Splice>, removed: &[usize]) -> Answer<Rewrite> {
        let (old, before) = (&doc.index, doc.view.text);
        let touched: Vec<usize> = splices.iter().filter_map(|splice| old.around(splice.range.start as u32)).collect();
        let text = spliced(before, 0..before.len(), &mut splices, doc.view.lines.ending())?;
        let Parsed { script, diagnostics, positions: lines } = parse(&text, FileId::default());
        let (mut read, faults) = versa_lang::lower::lower(script, FileId::default());
        if let Some(fault) = diagnostics.iter().chain(&faults).next() {
            return Err(fault.message.clone().into());
        }
        lines.place(&mut read);

        let new = Index::of(&read);
        let mut survivors = (0..old.entries.len()).filter(|&it| !removed.iter().any(|&gone| old.holds(gone, it)));
        let (mut twins, mut created, mut entry) = (vec![None; old.entries.len()], Vec::new(), 0);
        const UNEXPECTED: &str = "a field of this form holds more than it is for";
        while entry < new.entries.len() {
            let start = new[entry].item.span.start as usize;
            let maker = splices.iter().find(|it| it.declares != Declares::Nothing && it.range.contains(&start));
            match maker.map(|splice| splice.declares) {
                Some(Declares::Moved(moved)) => {
                    (moved..old[moved].end).zip(entry..).for_each(|(old, new)| twins[old] = Some(new))
                }
                Some(_) => created.push(entry),
                None => twins[survivors.next().ok_or(UNEXPECTED)?] = Some(entry),
            }
            entry = if maker.is_some() { new[entry].end } else { entry + 1 };
        }
        if survivors.next().is_some()
            || created.len() != splices.iter().filter(|it| it.declares == Declares::New).count()
        {
            return Err(UNEXPECTED.into());
        }

        let mut wanted = read.clone();
        for (entry, twin) in old.entries.iter().zip(&twins).filter_map(|(entry, twin)| Some((entry, (*twin)?))) {
            carry_positions(entry.item, item_mut(&mut wanted, &new[twin].path));
        }
        let touched = touched.into_iter().filter_map(|entry| twins[entry]).collect();
        Ok(Rewrite { text, read, lines, wanted, twins, created, touched })
    }

    /// The declaration at a path of the new index, for setting its positions.
    pub fn placing(&mut self, path: &[usize]) -> &mut GraphItem {
        item_mut(&mut self.wanted, path)
    }

    /// The text, with the position lines brought up to date where it has changed or they have.
    pub fn finish(self, doc: &Doc) -> Answer<Outcome> {
        let (read, wanted) = (Index::of(&self.read), Index::of(&self.wanted));
        let moved = (0..read.entries.len()).filter(|&it| !positions(read[it].item).eq(positions(wanted[it].item)));
        let owner =
            |entry| wanted.outward(entry).find(|&it| wanted[it].item.is_container() || wanted[it].parent.is_none());
        let owners: BTreeSet<usize> = moved.chain(self.touched).filter_map(owner).collect();

        let (text, mut stored, mut splices) = (&self.text, self.lines.spans(&self.read), Vec::new());
        for owner in owners {
            let old = stored.remove(&wanted[owner].path).unwrap_or_default();
            let new = lines_of(text, wanted[owner].item, doc.step());
            let new_lines = new.iter().flat_map(|(_, lines)| lines.trim().lines()).map(str::trim);
            if !new_lines.eq(old.iter().map(|span| text[span.range()].trim())) {
                let whole_line = |start: usize| {
                    line_start(text, start)..text[start..].find('\n').map_or(line_end(text, start), |at| start + at + 1)
                };
                splices.extend(old.iter().map(|span| splice(whole_line(span.start as usize), "")));
                splices.extend(new.map(|(at, lines)| splice(at..at, lines)));
            }
        }
        let text = spliced(text, 0..text.len(), &mut splices, doc.view.lines.ending())?;

        let mut renamed = BTreeMap::new();
        for (old, new) in self.twins.iter().enumerate().filter_map(|(old, new)| Some((old, (*new)?))) {
            note_addresses(&doc.index, old, &read[new].address, &mut renamed);
        }
        let created = self.created.iter().map(|&entry| read[entry].address.clone()).collect();
        Ok(Outcome { text, renamed, created, body: None })
    }
}

/// Notes that an entry, and so its bodies, now have another address.
pub fn note_addresses(index: &Index, entry: usize, new: &str, renamed: &mut BTreeMap<String, String>) {
    let old = &index[entry].address;
    if old != new {
        let addresses = index.parts(entry).into_iter().map(|part| part.address).chain([old.clone()]);
        renamed.extend(addresses.map(|address| (address.clone(), address.replacen(old, new, 1))));
    }
}

/// A body that has changed keeps what its lines still find.
fn carry_positions(old: &GraphItem, new: &mut GraphItem) {
    if let ItemKind::State(state) = &mut new.kind {
        state.position = state_position(old);
    }
    let (old, new): (Vec<_>, _) = (graphs(&old.kind).collect(), bodies_mut(&mut new.kind));
    let is_comparable = old.len() == new.len();
    for (old, new) in old.into_iter().zip(new).filter(|(old, new)| is_comparable && old.nodes.len() == new.nodes.len())
    {
        if old.nodes.iter().zip(&new.nodes).any(|(old, new)| old.position != new.position) {
            old.nodes.iter().zip(&mut Arc::make_mut(new).nodes).for_each(|(old, new)| new.position = old.position);
        }
    }
}
