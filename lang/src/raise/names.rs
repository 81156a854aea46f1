//! The names of locals. Each keeps its own, unless a link can't be written with it.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::format_smolstr;

use crate::graph::{FlowGraph, NodeKind, OutputId};
use crate::lower::Scopes;
use crate::script::Name;
use crate::syntax::Lookup;

pub struct Names<'g> {
    graph: &'g FlowGraph,
    given: FxHashMap<OutputId, Name>,
    /// The locals that have each name. It is filled when a `$` is first needed.
    holders: Option<FxHashMap<Name, Vec<OutputId>>>,
    /// The locals that need a name of their own, in the order that this was found.
    clashes: Vec<OutputId>,
    pub scopes: Scopes,
}

impl<'g> Names<'g> {
    pub fn new(graph: &'g FlowGraph) -> Names<'g> {
        Names { graph, given: FxHashMap::default(), holders: None, clashes: Vec::new(), scopes: Scopes::default() }
    }

    pub fn of(&self, local: OutputId) -> Option<Name> {
        let own = || Some(&self.graph[local.node].outputs.get(local.index as usize)?.name.as_ref()?.name);
        self.given.get(&local).or_else(own).cloned()
    }

    pub fn declare(&mut self, local: OutputId) {
        if let Some(name) = self.of(local) {
            self.scopes.declare(&name, local);
        }
    }

    /// How a link from `local` is written here.
    pub fn read(&mut self, local: OutputId, wants_sigil: bool) -> (Name, Lookup) {
        let Some(name) = self.of(local) else {
            self.clashes.push(local);
            return (Name::default(), Lookup::Scope);
        };
        let is_visible = self.scopes.get(&name) == Some(local);
        if is_visible && !wants_sigil {
            return (name, Lookup::Scope);
        }
        if self.holders.is_none() {
            self.holders = Some(self.find_holders());
        }
        let holders = self.holders.as_ref().map_or(&[][..], |holders| &holders[&name]);
        if holders.len() == 1 {
            return (name, Lookup::Body);
        }
        match is_visible {
            true => {}
            // A parameter's name belongs to its declaration, so what hides it gives way.
            false if local.node == self.graph.entry => self.clashes.extend(self.scopes.get(&name)),
            false => self.clashes.push(local),
        }
        (name, Lookup::Scope)
    }

    /// How a name that isn't a local is written here.
    pub fn read_outside(&mut self, name: &str, wants_sigil: bool) -> Lookup {
        match self.scopes.get(name) {
            _ if wants_sigil => Lookup::Outside,
            Some(hiding) if hiding.node == self.graph.entry => Lookup::Outside,
            hiding => {
                self.clashes.extend(hiding);
                Lookup::Scope
            }
        }
    }

    fn find_holders(&self) -> FxHashMap<Name, Vec<OutputId>> {
        let mut holders: FxHashMap<Name, Vec<OutputId>> = FxHashMap::default();
        for node in self.graph.ids() {
            for index in 0..self.graph[node].outputs.len().max(1) as u32 {
                let local = OutputId { node, index };
                self.of(local).into_iter().for_each(|name| holders.entry(name).or_default().push(local));
            }
        }
        holders
    }

    /// Names the locals that clashed, and says whether there were any. If so, the body has to be written again.
    pub fn settle_clashes(&mut self) -> bool {
        self.scopes.close(0);
        let mut clashes = std::mem::take(&mut self.clashes);
        clashes.retain(|local| local.node != self.graph.entry);
        if clashes.is_empty() {
            return false;
        }
        let holders = self.find_holders();
        // A renamed local may only uncover another of its name. Rather than peel them off one by one, rename them all.
        if !self.given.is_empty() {
            let names: FxHashSet<Name> = clashes.iter().filter_map(|&local| self.of(local)).collect();
            let namesakes = names.iter().flat_map(|name| &holders[name]);
            clashes.extend(namesakes.filter(|local| local.node != self.graph.entry));
        }
        let mut taken: FxHashSet<Name> = holders.keys().cloned().collect();
        taken.extend(self.graph.nodes.iter().filter_map(|node| match &node.kind {
            NodeKind::Name(name) => Some(name.clone()),
            _ => None,
        }));
        let mut counts: FxHashMap<Name, u32> = FxHashMap::default();
        for local in clashes {
            if self.given.contains_key(&local) {
                continue;
            }
            let stem = self.of(local).unwrap_or_else(|| stem(&self.graph[local.node].kind).into());
            let count = counts.entry(stem.clone()).or_default();
            let name = loop {
                *count += 1;
                let name = if *count == 1 { stem.clone() } else { format_smolstr!("{stem}_{count}") };
                if taken.insert(name.clone()) {
                    break name;
                }
            };
            self.given.insert(local, name);
        }
        self.holders = None;
        true
    }
}

fn stem(kind: &NodeKind) -> &'static str {
    match kind {
        NodeKind::ForRange { .. } => "i",
        NodeKind::ForEach => "item",
        NodeKind::During => "t",
        _ if kind.is_call() => "result",
        _ => "value",
    }
}
