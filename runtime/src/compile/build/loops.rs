//! Loops. Each is tested once on entry and again after its body, so that a round takes one jump.

use versa_lang::graph::OutputId;

use super::emit::Helper;
use super::flow::Flow;
use super::places::Reading;
use super::*;

/// What a loop keeps between rounds.
#[derive(Clone, Copy)]
pub(super) struct Loop {
    /// The index, a map's cursor, or a `during`'s progress.
    position: LocalId,
    /// The end of the range, a pointer to a map's entry, or a `during`'s span.
    limit: LocalId,
    /// The list or map as it was at the start.
    collection: Value,
    /// A list's element or a map's entry, borrowed from it.
    element: LocalId,
    /// In a body that pauses, the locals that own the outputs, and what they are copied from.
    copies: [Option<(LocalId, Value)>; 2],
}

/// A `during` statement's span is when it began, and its two bounds.
const SPAN: Type = Type::VEC3;

impl Builder<'_, '_> {
    /// Also gives the loop's outputs their places.
    pub(super) fn loop_state(&mut self, node: NodeId) -> Loop {
        if let Some(&known) = self.active.loops.get(&node) {
            return known;
        }
        let typed = &self.active.body.typed;
        let fixed = |place, ty| Value { place, ty, hold: Hold::Fixed };
        let over =
            if matches!(self.node(node).kind, NodeKind::ForEach) { typed.input(node, 0).to } else { Type::NOTHING };
        let collection = fixed(Place::local(self.local(over)), over);
        let is_during = matches!(self.node(node).kind, NodeKind::During);
        let counter_type = if is_during { Type::FLOAT } else { Type::INT };
        let position = self.local(counter_type);
        let limit = match self.kind(over) {
            TypeKind::Map(..) => self.raw_local(1, Some(collection.place)),
            _ => self.local(if is_during { SPAN } else { Type::INT }),
        };
        for (local, part) in [(Some(position), "position"), (Some(limit), "limit"), (collection.place.base(), "over")] {
            local.inspect(|&local| self.set_origin(local, Origin::Loop(node, part)));
        }
        let mut state = Loop { position, limit, collection, element: position, copies: [None; 2] };
        let counter = fixed(Place::local(position), counter_type);
        let count = self.node(node).outputs.len();
        let outputs = match self.kind(over) {
            TypeKind::List(element) => {
                state.element = self.borrowed_local(element, Some(collection.place));
                let element = fixed(Place::local(state.element), element);
                [if count == 2 { counter } else { element }, element]
            }
            TypeKind::Map(key, value) => {
                let entry = Place { space: Space::Pointer(limit), offset: 0 };
                state.element = self.raw_local(1 + self.size(value), Some(entry));
                [fixed(Place::local(state.element), key), fixed(Place::local(state.element).plus(1), value)]
            }
            _ => [counter; 2],
        };
        for (index, mut value) in (0..count as u32).zip(outputs) {
            let output = OutputId { node, index };
            if self.pauses() && value.place != counter.place {
                let owned = self.local(value.ty);
                self.set_origin(owned, Origin::Output(output));
                state.copies[index as usize] = Some((owned, value));
                value.place = Place::local(owned);
            }
            self.active.locals[typed.local_index(output)] = Some(value);
        }
        self.active.loops.insert(node, state);
        state
    }

    pub(super) fn enter_loop(&mut self, flow: &mut Flow, node: NodeId) {
        match self.node(node).kind {
            NodeKind::While => return self.choose_exit(flow, node),
            NodeKind::DoWhile => return self.take_exit(flow, node, 0),
            _ => {}
        }
        let (state, done) = (self.loop_state(node), self.exit_label(flow, node, 1));
        let [position, limit] = [state.position, state.limit].map(|local| Value::fresh(local, Type::INT).fixed());
        let inputs = self.all_inputs(node);
        match self.node(node).kind {
            NodeKind::During => {
                let span = self.helper(Helper::new(helpers::start_span), SPAN, &inputs);
                self.assign(state.limit, span);
            }
            NodeKind::ForRange { inclusive, .. } => {
                let [from, to] = [(state.position, inputs[0], position), (state.limit, inputs[1], limit)];
                // The second was computed last, so it can be computed right where it belongs.
                let [to, from] = [to, from].map(|(local, value, stored)| {
                    self.assign(local, value);
                    if self.known(value).is_some() { value } else { stored }
                });
                if inclusive {
                    self.test(Test::Less, to, from, true, done)
                } else {
                    self.test(Test::Less, from, to, false, done)
                }
            }
            _ => {
                self.store(state.collection.place, inputs[0]);
                let zero = self.int(0);
                self.assign(state.position, zero);
                if let TypeKind::List(_) = self.kind(state.collection.ty) {
                    let length = self.length(state.collection);
                    self.assign(state.limit, length);
                } else {
                    // A cursor counts a map's gaps, which a snapshot doesn't keep.
                    if self.pauses() {
                        let map = state.collection;
                        self.helper(Helper::of(helpers::close_gaps, map.ty), Type::NOTHING, &[map]);
                    }
                    self.next_entry(state);
                }
                self.branch_if(limit, false, done);
            }
        }
        self.take_exit(flow, node, 0);
    }

    fn next_entry(&mut self, state: Loop) {
        let operands = [state.collection.place, Place::local(state.position)];
        self.define(state.limit, self.helper_op(Helper::new(helpers::map_next), Type::INT), &operands);
    }

    /// Sets a loop's outputs for the round that starts.
    pub(super) fn start_round(&mut self, node: NodeId) {
        if matches!(self.node(node).kind, NodeKind::While | NodeKind::DoWhile) {
            return;
        }
        let state = self.loop_state(node);
        let (position, pauses) = (Value::fresh(state.position, Type::INT).fixed(), self.pauses());
        match self.kind(state.collection.ty) {
            TypeKind::List(ty) => {
                let element = self.load(Reading::Element { list: state.collection, index: position, offset: 0, ty });
                let load = self.routine.code.last_mut().filter(|last| last.out == Some(element.place));
                let load = load.expect("the element has just been loaded");
                // A damaged snapshot could give a waiting loop any position.
                load.proven = Proven { exists: !pauses, is_inside: !pauses, is_unshared: false };
                load.out = Some(Place::local(state.element));
            }
            TypeKind::Map(_, value) => {
                let entry = Place { space: Space::Pointer(state.limit), offset: 0 };
                self.define(state.element, Op::Copy(1 + self.size(value)), &[entry]);
            }
            _ if matches!(self.node(node).kind, NodeKind::During) => {
                let span = Value::fresh(state.limit, SPAN).fixed();
                self.suspend(Helper::new(helpers::wait_for_span), &[span], Type::NOTHING);
                let progress = self.helper(Helper::new(helpers::span_progress), Type::FLOAT, &[span]);
                self.assign(state.position, progress);
            }
            _ => {}
        }
        state.copies.into_iter().flatten().for_each(|(local, borrowed)| self.assign(local, borrowed));
    }

    pub(super) fn repeat_loop(&mut self, flow: &mut Flow, node: NodeId) {
        if matches!(self.node(node).kind, NodeKind::While | NodeKind::DoWhile) {
            return self.choose_exit(flow, node);
        }
        let (state, body) = (self.loop_state(node), self.exit_label(flow, node, 0));
        match (&self.node(node).kind, self.kind(state.collection.ty)) {
            (NodeKind::During, _) => {
                let ended =
                    self.helper(Helper::new(helpers::end_span), Type::BOOL, &[Value::fresh(state.limit, SPAN).fixed()]);
                self.branch_if(ended, false, body);
            }
            (_, TypeKind::Map(..)) => {
                self.next_entry(state);
                self.branch_if(Value::fresh(state.limit, Type::INT), true, body);
            }
            (kind, _) => {
                let inclusive = matches!(kind, NodeKind::ForRange { inclusive: true, .. });
                self.emit(Op::Step { inclusive, body }, &[state.position, state.limit].map(Place::local));
            }
        }
        self.take_exit(flow, node, 1);
    }
}
