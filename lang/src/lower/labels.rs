//! Labels and jumps become execution links.

use rustc_hash::FxHashMap;

use super::{ExitId, Lowering};
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::{NodeId, NodeKind};
use crate::script::{Ident, Name};
use crate::source::Span;

#[derive(Default)]
pub struct Labels {
    defined: FxHashMap<Name, Label>,
    /// The label that stands just before the next executed node.
    waiting: Option<Name>,
    jumps: Vec<Jump>,
    /// The text of the innermost loop body or `sequence` branch from which control comes back, as a range of the
    /// labels that are defined in it.
    regions: Vec<(usize, usize)>,
    region: Option<usize>,
}

struct Label {
    node: NodeId,
    span: Span,
    /// How many labels are written before it.
    order: usize,
}

struct Jump {
    label: Ident,
    visit: bool,
    keyword: Span,
    region: Option<usize>,
    /// The links that it spells, each as an exit and a place among that exit's links.
    links: Vec<(ExitId, usize)>,
}

impl Labels {
    pub fn place_waiting(&mut self, node: NodeId) {
        if let Some(label) = self.waiting.take().and_then(|name| self.defined.get_mut(&name)) {
            label.node = node;
        }
    }
}

impl Lowering {
    /// Lowers text from which control comes back.
    pub(super) fn in_region(&mut self, lower: impl FnOnce(&mut Self)) {
        let region = self.labels.regions.len();
        self.labels.regions.push((self.labels.defined.len(), 0));
        let outer = self.labels.region.replace(region);
        lower(self);
        self.labels.regions[region].1 = self.labels.defined.len();
        self.labels.region = outer;
        self.open.clear();
    }

    /// Gives the label to the next executed node.
    pub(super) fn label(&mut self, Ident { name, span }: Ident) {
        if name == "_" {
            self.report(
                Code::Syntax,
                span,
                "a label can't be called `_`",
                "`goto _` stops a chain, and needs no label",
            );
        } else if let Some(first) = self.labels.defined.get(&name) {
            let fault = Diagnostic::error(Code::DuplicateLabel, self.at(span), format!("`{name}` is already a label"));
            self.diagnostics.push(fault.related(self.at(first.span), "it is defined here").help("rename one of them"));
        } else {
            let order = self.labels.defined.len();
            self.labels.defined.insert(name.clone(), Label { node: NodeId(0), span, order });
            self.labels.waiting = Some(name);
        }
    }

    pub(super) fn jump(&mut self, visit: bool, label: Ident, statement: Span) {
        let keyword = Span { start: statement.start, end: statement.start + if visit { 5 } else { 4 } };
        let open = std::mem::take(&mut self.open);
        if label.name == "_" {
            if visit {
                self.wrong_jump(keyword, "`visit` needs a label".into(), "write `goto _` to stop this chain", "goto");
            }
            return;
        }
        let reserve = |exit: ExitId| {
            let links = &mut self.nodes[exit.node.index()].exits[exit.index as usize].links;
            links.push(NodeId(0));
            (exit, links.len() - 1)
        };
        let links = open.into_iter().map(reserve).collect();
        self.labels.jumps.push(Jump { label, visit, keyword, region: self.labels.region, links });
    }

    /// Ends the body.
    pub(super) fn resolve_jumps(&mut self) {
        let Labels { defined, jumps, regions, .. } = std::mem::take(&mut self.labels);
        for jump in jumps {
            let target = match defined.get(&jump.label.name) {
                Some(label) => {
                    let region = jump.region.map(|region| regions[region]);
                    self.check_keyword(&jump, region.is_some_and(|(start, end)| !(start..end).contains(&label.order)));
                    label.node
                }
                None => self.undefined_label(&jump.label, &defined),
            };
            for (exit, place) in jump.links {
                self.nodes[exit.node.index()].exits[exit.index as usize].links[place] = target;
            }
        }
    }

    fn check_keyword(&mut self, jump: &Jump, comes_back: bool) {
        let name = &jump.label.name;
        if comes_back && !jump.visit {
            let message = format!("`goto {name}` leaves a loop or `sequence` that control will come back to");
            let help = "write `visit` to come back when that chain stops, or `break` to leave a loop for good";
            self.wrong_jump(jump.keyword, message, help, "visit");
        } else if jump.visit && !comes_back {
            let message = format!("`visit {name}` leaves no loop or `sequence`, so control doesn't come back");
            self.wrong_jump(jump.keyword, message, "write `goto`", "goto");
        }
    }

    fn wrong_jump(&mut self, keyword: Span, message: String, help: &str, meant: &str) {
        let fault = Diagnostic::error(Code::WrongJump, self.at(keyword), message);
        self.diagnostics.push(fault.help(help).fix(keyword, meant));
    }

    /// Gives an error node to jump to.
    fn undefined_label(&mut self, Ident { name, span }: &Ident, defined: &FxHashMap<Name, Label>) -> NodeId {
        // The parser has reported a jump with no name.
        if !name.is_empty() {
            let message = format!("this body has no label called `{name}`");
            let fault = Diagnostic::error(Code::UndefinedLabel, self.at(*span), message);
            self.diagnostics.push(match self.suggest(name, defined.keys()) {
                Some(near) => fault.correct(*span, near.as_str()),
                None => fault.help(format!("write `label {name}:` before the statement to go on from")),
            });
        }
        let node = self.execute(NodeKind::Error, Vec::new(), Vec::new(), *span);
        self.open.clear();
        node
    }
}
