//! Pulled nodes.

use versa_lang::check::Property;
use versa_lang::graph::{OutputId, Source, TextPart};
use versa_lang::script::Constant;

use super::emit::Helper;
use super::places::Reading;
use super::*;

/// The large shared wires of a body. Each is compiled once, and ends in a switch back to whichever use jumped to it.
#[derive(Default)]
pub(super) struct Subroutines {
    by_node: FxHashMap<NodeId, usize>,
    all: Vec<Subroutine>,
}

impl Subroutines {
    pub fn exist(&self) -> bool {
        !self.all.is_empty()
    }
}

struct Subroutine {
    node: NodeId,
    start: Label,
    which_use: LocalId,
    result: LocalId,
    uses: Vec<Label>,
}

impl Builder<'_, '_> {
    /// An input's value, converted to its slot.
    pub(super) fn input(&mut self, node: NodeId, input: usize) -> Value {
        let value = self.unconverted(node, input);
        let to = self.active.body.typed.input(node, input).to;
        if value.ty == to { value } else { self.at(node, Some(input), |builder| builder.convert(value, to)) }
    }

    pub(super) fn unconverted(&mut self, node: NodeId, input: usize) -> Value {
        let value = self.arriving(node, input);
        self.probe_pin(node, input, value);
        value
    }

    fn arriving(&mut self, node: NodeId, input: usize) -> Value {
        match &self.node(node).inputs[input].source {
            Source::Missing => self.nothing(),
            Source::Constant(literal) => match &literal.value {
                Constant::None => self.zero(Type::NONE),
                Constant::Bool(value) => self.truth(*value),
                Constant::Int(value) => self.int(*value),
                Constant::Float(value) => self.constant(Type::FLOAT, &[value.to_bits()]),
                Constant::String(text) => self.text(text),
            },
            &Source::Link(output) if self.node(output.node).executed => self.local_value(output),
            Source::Link(output) if self.active.facts[output.node.index()].is_subroutine => {
                self.subroutine(output.node)
            }
            Source::Link(output) => self.value(output.node),
        }
    }

    /// Some inputs in order, each safe from those after it and from `then`.
    pub(super) fn inputs(&mut self, node: NodeId, inputs: std::ops::Range<usize>, then: Effects) -> Vec<Value> {
        let later = self.later_effects(node, inputs.clone(), then);
        let value = |(input, later)| {
            let value = self.input(node, input);
            self.protect(value, later)
        };
        inputs.zip(later).map(value).collect()
    }

    /// For each input, the effects of those after it and of `then`.
    pub(super) fn later_effects(&self, node: NodeId, inputs: std::ops::Range<usize>, then: Effects) -> Vec<Effects> {
        let step =
            |later: &mut Effects, input| Some(std::mem::replace(later, *later | self.input_effects(node, input)));
        let mut later: Vec<Effects> = inputs.rev().scan(then, step).collect();
        later.reverse();
        later
    }

    pub(super) fn all_inputs(&mut self, node: NodeId) -> Vec<Value> {
        self.inputs(node, 0..self.node(node).inputs.len(), Effects::default())
    }

    pub(super) fn local_value(&mut self, output: OutputId) -> Value {
        let (typed, node) = (&self.active.body.typed, self.node(output.node));
        if node.kind.is_loop() {
            self.loop_state(output.node);
        }
        if let Some(value) = self.active.locals[typed.local_index(output)] {
            return value;
        }
        let ty = typed.local(output);
        let hold = if node.outputs[output.index as usize].changeable { Hold::Local } else { Hold::Fixed };
        let local = self.local(ty);
        self.set_origin(local, Origin::Output(output));
        let value = Value { place: Place::local(local), ty, hold };
        *self.active.locals[typed.local_index(output)].insert(value)
    }

    pub(super) fn value(&mut self, node: NodeId) -> Value {
        self.at(node, None, |builder| match builder.active.body.typed.node(node).chained {
            Some(_) => builder.chain(node),
            None => {
                let reading = builder.reading(node, None);
                builder.load(reading)
            }
        })
    }

    /// A node of a `?.` chain, as an optional.
    fn chain(&mut self, node: NodeId) -> Value {
        let ty = self.active.body.typed.node(node).ty;
        self.unless_none(ty, |builder, absent| {
            let reading = builder.reading(node, Some(absent));
            builder.load(reading)
        })
    }

    /// The optional `ty` of what `present` gives, or `none` if it jumps to its label instead.
    pub(super) fn unless_none(&mut self, ty: Type, present: impl FnOnce(&mut Self, Label) -> Value) -> Value {
        let (result, absent, end) = (self.local(ty), self.label(), self.label());
        let value = present(self, absent);
        let value = self.convert(value, ty);
        self.assign(result, value);
        self.jump(end);
        self.bind(absent);
        let none = self.zero(ty);
        self.assign(result, none);
        self.bind(end);
        Value::fresh(result, ty)
    }

    /// What stands before a dot or bracket. In a chain, `none` jumps to `absent`.
    pub(super) fn receiver(&mut self, node: NodeId, absent: Option<Label>) -> Reading {
        let source = self.pulled(node, 0);
        let chained = source.and_then(|source| self.active.body.typed.node(source).chained);
        let reading = match self.fusable(node, 0).filter(|_| chained.is_some() || !self.is_debugging()) {
            Some(source) => {
                self.at(source, None, |builder| builder.reading(source, absent.filter(|_| chained.is_some())))
            }
            None => Reading::Value(self.unconverted(node, 0)),
        };
        let Some(absent) = absent else { return reading };
        let mut value = self.load(reading);
        if chained.is_some_and(|ty| ty != value.ty) {
            value = self.unwrap_or_jump(value, absent);
        }
        Reading::Value(if is_optional_member(&self.node(node).kind) {
            self.present_or_jump(value, absent)
        } else {
            value
        })
    }

    pub(super) fn receiver_value(&mut self, node: NodeId, absent: Option<Label>) -> Value {
        let reading = self.receiver(node, absent);
        self.load(reading)
    }

    /// A node's value, which for a list's element is not loaded yet, so that a field of it can be read alone.
    fn reading(&mut self, node: NodeId, absent: Option<Label>) -> Reading {
        let typed = self.active.body.typed.node(node);
        let ty = typed.chained.unwrap_or(typed.ty);
        Reading::Value(match (&typed.meaning, &self.node(node).kind) {
            (&Meaning::Field(index), _) => {
                let receiver = self.receiver(node, absent);
                return self.field(receiver, index);
            }
            (_, NodeKind::Index) => {
                let collection = self.receiver_value(node, absent);
                let collection = self.protect(collection, self.input_effects(node, 1));
                let index = self.input(node, 1);
                return self.element(collection, index, ty);
            }
            (Meaning::Call(call), _) => self.call(node, call, ty, absent),
            (&Meaning::EnumCase(case), _) => self.constant(ty, &[case.into()]),
            (&Meaning::Constant(index), _) => self.constant(ty, &self.compiler.registry.constants[index as usize]),
            (Meaning::Property(Property::Alive), _) => {
                let handle = self.receiver_value(node, absent);
                self.leads_to(handle, handle.ty)
            }
            (Meaning::Plain | Meaning::Operator(_), _) => self.computed(node, ty),
            _ => self.machine_value(node, ty, absent),
        })
    }

    fn computed(&mut self, node: NodeId, ty: Type) -> Value {
        match &self.node(node).kind {
            NodeKind::This => self.own_handle(ty),
            NodeKind::Unary(op) => self.unary(node, *op, ty),
            NodeKind::Binary(op) => self.binary(node, *op, ty),
            NodeKind::Cast { optional: true, .. } => self.try_convert(node, ty),
            NodeKind::Is { .. } => {
                let value = self.unconverted(node, 0);
                self.converts(value, self.active.body.typed.input(node, 0).to)
            }
            NodeKind::Select => self.select(node, ty),
            NodeKind::List => self.list(node, ty),
            NodeKind::Map => self.map(node, ty),
            NodeKind::Text(parts) => self.interpolation(node, parts),
            _ => self.input(node, 0),
        }
    }

    fn select(&mut self, node: NodeId, ty: Type) -> Value {
        let (result, otherwise, end) = (self.local(ty), self.label(), self.label());
        self.branch(node, 0, false, otherwise);
        for (input, next) in [(1, otherwise), (2, end)] {
            let value = self.input(node, input);
            self.assign(result, value);
            self.jump(end);
            self.bind(next);
        }
        Value::fresh(result, ty)
    }

    fn list(&mut self, node: NodeId, ty: Type) -> Value {
        let (TypeKind::List(element), count @ 1..) = (self.kind(ty), self.node(node).inputs.len()) else {
            return self.zero(ty);
        };
        let list = self.helper(Helper { number: count as u64, ..Helper::of(helpers::new_list, element) }, ty, &[]);
        for input in 0..count {
            let value = self.input(node, input);
            self.push(list.place, value);
        }
        list
    }

    pub(super) fn push(&mut self, list: Place, element: Value) {
        let shape = self.shape(element.ty);
        let element = if shape.is_counted() { self.own(element).place } else { self.operand(element) };
        let list = self.in_place(list);
        self.emit(Op::ListPush(shape), &[list, element]).consumes = u32::from(shape.is_counted());
    }

    fn map(&mut self, node: NodeId, ty: Type) -> Value {
        let empty = self.zero(ty);
        if self.node(node).inputs.is_empty() {
            return empty;
        }
        let map = self.own(empty);
        for first in (0..self.node(node).inputs.len()).step_by(2) {
            let entry = self.inputs(node, first..first + 2, Effects::default());
            let place = self.helper_pointer(Helper::of(helpers::map_entry, ty), &[map, entry[0]], true);
            self.store(place, entry[1]);
        }
        map
    }

    /// The holes are evaluated before any text is put together, since they may build strings of their own.
    fn interpolation(&mut self, node: NodeId, parts: &[TextPart]) -> Value {
        let mut holes = self.all_inputs(node).into_iter();
        let mut pieces = Vec::new();
        let mut before = String::new();
        for part in parts {
            match part {
                TextPart::Fixed { text, .. } => before += text,
                TextPart::Hole { decimals, .. } => {
                    pieces.extend(holes.next().map(|hole| (std::mem::take(&mut before), hole, *decimals)))
                }
            }
        }
        self.join_text(&pieces, &before)
    }

    /// A string of values, each after some fixed text and with its number of decimals, and then `after`.
    pub(super) fn join_text(&mut self, pieces: &[(String, Value, Option<u8>)], after: &str) -> Value {
        for (index, (before, value, decimals)) in pieces.iter().enumerate() {
            let thunk = if index == 0 { helpers::start_text } else { helpers::continue_text };
            let number = decimals.map_or(0, |decimals| u64::from(decimals) + 1);
            let before = self.text(before);
            self.helper(Helper { number, ..Helper::of(thunk, value.ty) }, Type::NOTHING, &[*value, before]);
        }
        let after = self.text(after);
        if pieces.is_empty() { after } else { self.helper(Helper::new(helpers::finish_text), Type::STRING, &[after]) }
    }

    fn subroutine(&mut self, node: NodeId) -> Value {
        let ty = self.active.body.typed.node(node).ty;
        let count = self.active.subroutines.all.len();
        let index = *self.active.subroutines.by_node.entry(node).or_insert(count);
        if index == count {
            let (start, which_use, result) = (self.label(), self.local(Type::INT), self.local(ty));
            self.active.subroutines.all.push(Subroutine { node, start, which_use, result, uses: Vec::new() });
        }
        let back = self.label();
        let subroutine = &mut self.active.subroutines.all[index];
        let Subroutine { start, which_use, result, .. } = *subroutine;
        let number = subroutine.uses.len() as i64;
        subroutine.uses.push(back);
        let number = self.int(number);
        self.assign(which_use, number);
        self.emit(Op::Jump(start), &[]).cost = self.active.facts[node.index()].size;
        self.bind(back);
        self.last_call = self.routine.code.len();
        self.own(Value::fresh(result, ty).fixed())
    }

    /// The switches come last, because one wire's code may add a use of another.
    pub(super) fn finish_subroutines(&mut self) {
        let mut ends = Vec::new();
        while let Some(&Subroutine { node, start, result, .. }) = self.active.subroutines.all.get(ends.len()) {
            self.bind(start);
            let value = self.value(node);
            self.assign(result, value);
            ends.push(self.label());
            self.jump(ends[ends.len() - 1]);
        }
        for (subroutine, end) in std::mem::take(&mut self.active.subroutines.all).into_iter().zip(ends) {
            self.bind(end);
            self.emit(Op::Switch { first: 0, labels: subroutine.uses.into() }, &[Place::local(subroutine.which_use)])
                .cost = 1;
        }
    }
}

/// Whether a node is written with `?.`.
pub(super) fn is_optional_member(kind: &NodeKind) -> bool {
    matches!(kind, NodeKind::Field { optional: true, .. } | NodeKind::Method { optional: true, .. })
}
