//! Emits a debugging program's probes, and keeps its locals alive for as long as they are in scope.

use std::sync::Arc;

use versa_lang::graph::{FlowGraph, Mark, OutputId};

use super::emit::Helper;
use super::schedule::Point;
use super::*;
use crate::compile::probes::{KeptLocal, Pin, ProbeMark, Statement};

/// The most locals that one statement shows. Without a limit, a long body would cost its length squared.
const MOST_LOCALS: usize = 64;

/// For each statement, the named locals that it sees, innermost last.
pub(super) type Scopes = FxHashMap<NodeId, Vec<OutputId>>;

fn named_outputs(graph: &FlowGraph, node: NodeId) -> impl Iterator<Item = OutputId> + '_ {
    (0..).zip(&graph[node].outputs).filter(|it| it.1.name.is_some()).map(move |(index, _)| OutputId { node, index })
}

/// The outline has the blocks, which the links don't show.
fn scopes_of(graph: &FlowGraph) -> Scopes {
    let name = |output: &OutputId| graph[output.node].outputs[output.index as usize].name.as_ref().map(|it| &it.name);
    let mut visible: Vec<OutputId> = named_outputs(graph, graph.entry).collect();
    let (mut scopes, mut blocks, mut of_next_block) = (Scopes::default(), Vec::new(), Vec::new());
    for mark in &graph.outline {
        match *mark {
            Mark::Statement(node) | Mark::ElseIf(node) if node.index() < graph.nodes.len() && graph[node].executed => {
                let nearest = &visible[visible.len().saturating_sub(MOST_LOCALS)..];
                let is_shown = |&(at, it): &(usize, &OutputId)| nearest[at + 1..].iter().all(|x| name(x) != name(it));
                scopes.insert(node, nearest.iter().enumerate().filter(is_shown).map(|it| *it.1).collect());
                let binds_in_block = graph[node].kind.is_loop() || matches!(graph[node].kind, NodeKind::IfLet);
                if binds_in_block { &mut of_next_block } else { &mut visible }.extend(named_outputs(graph, node));
            }
            Mark::Open => {
                blocks.push(visible.len());
                visible.append(&mut of_next_block);
            }
            Mark::Close => visible.truncate(blocks.pop().unwrap_or(usize::MAX)),
            _ => {}
        }
    }
    scopes
}

impl Builder<'_, '_> {
    pub(super) fn is_debugging(&self) -> bool {
        self.compiler.probes.is_some()
    }

    /// None if nothing is probed, or if a jump may pass over a declaration, so that being in scope doesn't mean set.
    pub(super) fn scopes(&self) -> Option<Scopes> {
        let graph = &*self.active.body.graph;
        let has_jumps = || graph.outline.iter().any(|mark| matches!(mark, Mark::Label(_)));
        (self.is_debugging() && graph.file_ids.is_empty() && !has_jumps()).then(|| scopes_of(graph))
    }

    /// Starts the code of a point, and gives what [`Builder::end_probed`] takes.
    pub(super) fn start_probed(&mut self, scopes: Option<&Scopes>, point: Point) -> Option<usize> {
        let (index, body) = (self.compiler.probes.as_ref()?.statements.len(), self.active.id?);
        let node = match point {
            Point::Node(node) | Point::Repeat(node) => node,
            Point::Link { node, .. } if self.node(node).kind.is_loop() => node,
            _ => return None,
        };
        let locals = self.locals_in_scope(scopes, node);
        let state = self.active.body.scope.state.and(self.active.unit).map(|unit| (unit.chart, self.own_state()));
        let first_site = self.at(node, None, |builder| builder.site().0);
        let statement = Statement {
            body,
            node,
            state,
            sites: first_site..first_site,
            locals,
            is_called: matches!(self.active.ending, Ending::Return),
            visits: false,
            pauses: false,
        };
        self.compiler.probes.as_mut()?.statements.push(statement);
        if !matches!(point, Point::Link { .. }) {
            let helper =
                Helper { closure: Some(Arc::new(ProbeMark)), ..Helper::numbered(helpers::probe, index as u64) };
            self.at(node, None, |builder| builder.helper(helper, Type::NOTHING, &[]));
        }
        Some(self.routine.code.len())
    }

    fn locals_in_scope(&self, scopes: Option<&Scopes>, node: NodeId) -> Vec<KeptLocal> {
        let Body { graph, typed, .. } = self.active.body;
        let outputs = match scopes.and_then(|scopes| scopes.get(&node)) {
            Some(outputs) => outputs.clone(),
            // An unset local is zeros if it is counted and noise otherwise, which only a snapshot would mind.
            None if scopes.is_none() && !self.pauses() => {
                let declares = |&it: &NodeId| it != node && graph[it].executed && !graph[it].kind.is_loop();
                graph.ids().take(4 * MOST_LOCALS).filter(declares).flat_map(|it| named_outputs(graph, it)).collect()
            }
            None => named_outputs(graph, graph.entry).collect(),
        };
        let kept = |output: OutputId| {
            let Value { place, ty, hold } = self.active.locals[typed.local_index(output)]?;
            let is_there = self.size(ty) > 0 && (place.base().is_some() || place.space == Space::Constant);
            is_there.then_some(KeptLocal {
                output,
                ty,
                place,
                is_changeable: hold == Hold::Local,
                slot: 0,
                owner: None,
            })
        };
        outputs.into_iter().filter_map(kept).collect()
    }

    /// Uses the statement's locals at each way out of its code, and before each new value that it gives them.
    pub(super) fn end_probed(&mut self, start: Option<usize>) {
        let (Some(start), Some(probes)) = (start, &mut self.compiler.probes) else { return };
        let statement = probes.statements.last_mut().expect("it has been started");
        let kept: Vec<Place> = statement.locals.iter().filter_map(|it| it.place.base()).map(Place::local).collect();
        let keep = Instruction::new(Op::Declare, &kept, SiteId(statement.sites.start));
        statement.sites.end = self.compiler.sites.len() as u32;
        for instruction in self.routine.code.split_off(start) {
            statement.visits |= matches!(instruction.op, Op::Become);
            statement.pauses |= instruction.pauses;
            if !instruction.op.falls_through()
                || instruction.defined().is_some_and(|it| kept.contains(&Place::local(it)))
            {
                self.routine.code.push(keep.clone());
            }
            self.routine.code.push(instruction);
        }
        if self.routine.code.last().is_some_and(|last| last.op.falls_through()) {
            self.routine.code.push(keep);
        }
    }

    /// Reports the value that has arrived at an input.
    pub(super) fn probe_pin(&mut self, node: NodeId, input: usize, value: Value) {
        let is_worth_it =
            self.is_debugging() && self.node(node).inputs[input].link().is_some() && self.size(value.ty) > 0;
        let probes = self.compiler.probes.as_mut().filter(|probes| probes.has_pins && is_worth_it);
        let Some((probes, body)) = probes.zip(self.active.id) else { return };
        let constant = (value.place.space == Space::Constant).then_some(value.place.offset);
        let number = probes.pins.len() as u64;
        let statement = probes.statements.len().saturating_sub(1) as u32;
        probes.pins.push(Pin { body, node, statement, input: input as u32, ty: value.ty, constant });
        if constant.is_none() {
            let helper =
                Helper { number, closure: Some(Arc::new(ProbeMark)), ..Helper::of(helpers::probe_pin, value.ty) };
            self.helper(helper, Type::NOTHING, &[value]);
        }
    }
}
