//! Each use of a local becomes a data link from the pin that holds it.

use rustc_hash::FxHashMap;

use super::Lowering;
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::{NodeId, NodeKind, OutputId, Source};
use crate::script::Name;
use crate::source::Span;
use crate::syntax::Lookup;

/// The locals in scope at one point of a body.
#[derive(Default)]
pub(crate) struct Scopes {
    visible: FxHashMap<Name, OutputId>,
    /// Each declaration in the open blocks, with the local that it hides.
    declared: Vec<(Name, Option<OutputId>)>,
}

/// A `$name` can be resolved only when the whole body is known. Until then its link comes from this node, and the
/// link's index counts those reads.
const UNRESOLVED: NodeId = NodeId(u32::MAX);

impl Scopes {
    pub fn get(&self, name: &str) -> Option<OutputId> {
        self.visible.get(name).copied()
    }

    pub fn declare(&mut self, name: &Name, local: OutputId) {
        self.declared.push((name.clone(), self.visible.insert(name.clone(), local)));
    }

    pub fn open(&self) -> usize {
        self.declared.len()
    }

    pub fn close(&mut self, scope: usize) {
        for (name, hidden) in self.declared.drain(scope..).rev() {
            match hidden {
                Some(hidden) => self.visible.insert(name, hidden),
                None => self.visible.remove(&name),
            };
        }
    }
}

impl Lowering {
    pub(super) fn declare_outputs(&mut self, node: NodeId) {
        for (index, output) in self.nodes[node.index()].outputs.iter().enumerate() {
            if let Some(ident) = &output.name {
                self.scopes.declare(&ident.name, OutputId { node, index: index as u32 });
            }
        }
    }

    pub(super) fn read(&mut self, name: Name, lookup: Lookup, span: Span) -> OutputId {
        if lookup == Lookup::Body {
            self.body_reads.push((name, span));
            return OutputId { node: UNRESOLVED, index: self.body_reads.len() as u32 - 1 };
        }
        let local = self.scopes.get(&name).filter(|_| lookup == Lookup::Scope);
        local.unwrap_or_else(|| self.pull(NodeKind::Name(name), Vec::new(), span))
    }

    /// Ends the body.
    pub(super) fn resolve_body_locals(&mut self) {
        self.scopes.close(0);
        if self.body_reads.is_empty() {
            return;
        }
        let mut by_name: FxHashMap<Name, Vec<(OutputId, Span)>> = FxHashMap::default();
        for (id, node) in self.nodes.iter().enumerate() {
            for (index, output) in node.outputs.iter().enumerate() {
                if let Some(ident) = &output.name {
                    let output = OutputId { node: NodeId(id as u32), index: index as u32 };
                    by_name.entry(ident.name.clone()).or_default().push((output, ident.span));
                }
            }
        }
        let reads = std::mem::take(&mut self.body_reads);
        let resolved: Vec<OutputId> = reads.iter().map(|(name, span)| self.only_local(name, *span, &by_name)).collect();
        for input in self.nodes.iter_mut().flat_map(|node| &mut node.inputs) {
            if let Source::Link(OutputId { node: UNRESOLVED, index }) = input.source {
                input.source = Source::Link(resolved[index as usize]);
            }
        }
    }

    fn only_local(&mut self, name: &Name, span: Span, by_name: &FxHashMap<Name, Vec<(OutputId, Span)>>) -> OutputId {
        match by_name.get(name).map_or(&[][..], Vec::as_slice) {
            [(only, _)] => return *only,
            [(_, first), (_, second), ..] => {
                let message = format!("this body has more than one local called `{name}`");
                let fault = Diagnostic::error(Code::UnknownLocal, self.at(span), message)
                    .related(self.at(*first), "one is here")
                    .related(self.at(*second), "and another here");
                self.diagnostics.push(fault.help("rename the one that is meant"));
            }
            [] => {
                let help = match self.suggest(name, by_name.keys()) {
                    Some(near) => format!("did you mean `${near}`?"),
                    None => "declare it with `let`, `var` or `wire`, or remove the `$`".into(),
                };
                self.report(Code::UnknownLocal, span, format!("this body has no local called `{name}`"), help);
            }
        }
        self.pull(NodeKind::Error, Vec::new(), span)
    }
}
