//! Emits a machine's own code: its turn, its deliveries, and the firing of its transitions.
//!
//! That code is made of [`Piece`]s. A small one is emitted wherever it is needed, so that a leaf's turn is one straight
//! run with its handlers and conditions in it. A large one is a routine that is called, so the whole stays linear.

mod choosing;
mod firing;
mod turn;
mod walk;

use std::mem::offset_of;

use versa_lang::script::History;

use super::emit::Helper;
use super::*;
use crate::compile::chart::{Handler, Offset, ROOT, State, Transition};
use crate::interpreter::Registers;
use crate::world::Header;

/// The most instructions of a piece that is emitted in place, in a small chart and in a large one.
const LARGEST_IN_PLACE: [usize; 2] = [150, 12];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::compile) enum Piece {
    /// One that the engine runs.
    Start(Start),
    Handler(StateIndex, BodyId),
    /// It gives a `bool`. The number is a transition's, here and below.
    Condition(u32),
    /// Whether a better `any` of the state holds while its target is active. It takes the rank to be better than.
    ShutOut(StateIndex),

    /// A state's own entry, with its behaviours'.
    EnterOwn(StateIndex),
    /// A state and what is inside it, by default or by its deep history.
    Enter(StateIndex, bool),
    /// The child that was last active, deeply or not.
    Restore(StateIndex, bool),
    ExitOwn(StateIndex),
    /// Whichever child is active.
    ExitChild(StateIndex),
    Exit(StateIndex),
    /// The three steps of firing.
    Leave(u32),
    Act(u32),
    Arrive(u32),
    /// Fires several picks together, with the message that they are on.
    FireAll(Option<u32>),
    /// Fires the transitions that statements have asked for, and tells whether there were any.
    Requests,

    Update(StateIndex),
    Deliver(u32),
    Settle,
}

/// What the engine can ask of a machine. Those that settle answer whether it needs a turn in the next frame, and
/// otherwise leave its next alarm in the registers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::compile) enum Start {
    Spawn,
    Inbox,
    Turn,
    Destroy,
    /// Enters the state that it is given, or with zero settles.
    Mend,
}

impl Compiler<'_> {
    /// What a piece takes: a message's fields, or a number.
    fn taken_by(&self, chart: u32, piece: Piece) -> Type {
        let program = self.program;
        let message = match piece {
            Piece::Handler(_, body) => match program[body].role {
                Role::Message(message) => Some(message.0),
                Role::During => return Type::FLOAT,
                _ => None,
            },
            Piece::Condition(transition) | Piece::Act(transition) => {
                self.charts[chart as usize].transitions[transition as usize].message
            }
            Piece::FireAll(message) => message,
            Piece::Deliver(message) => Some(message),
            Piece::ShutOut(_) => return Type::INT,
            _ => None,
        };
        message.map_or(Type::NOTHING, |message| program.messages[message as usize].ty)
    }

    fn is_small(&mut self, chart: u32, piece: Piece) -> bool {
        let known = self.piece_sizes.get(&(chart, piece)).copied();
        let size = known.unwrap_or_else(|| {
            let code = versa_lang::with_stack(|| routine(self, Entry::Piece(chart, piece))).code;
            let size = code.iter().filter(|it| !matches!(it.op, Op::Label(_) | Op::Declare)).count();
            *self.piece_sizes.entry((chart, piece)).or_insert(size)
        });
        size <= LARGEST_IN_PLACE[usize::from(self.charts[chart as usize].is_large())]
    }
}

impl Piece {
    fn result(self) -> Type {
        if matches!(self, Piece::Condition(_) | Piece::ShutOut(_) | Piece::Requests) {
            Type::BOOL
        } else {
            Type::NOTHING
        }
    }
}

impl Builder<'_, '_> {
    /// The whole routine of a piece.
    pub(super) fn piece_routine(&mut self, chart: u32, piece: Piece) {
        (self.chart, self.routine.is_free) = (chart, true);
        if let Piece::Start(start) = piece {
            return self.start(start);
        }
        let ty = self.compiler.taken_by(chart, piece);
        let given = if self.size(ty) == 0 { self.zero(ty) } else { self.parameter(ty, true, &mut 0).fixed_for_good() };
        self.active.ending = Ending::Return;
        self.returns(piece.result());
        let result = match piece.result() {
            Type::BOOL => self.truth_of(|builder, no| builder.emit_test(piece, given, false, no)),
            _ => {
                self.emit_piece(piece, given);
                self.nothing()
            }
        };
        self.give(result);
    }

    fn piece(&mut self, piece: Piece) {
        let nothing = self.nothing();
        self.piece_with(piece, nothing);
    }

    fn piece_with(&mut self, piece: Piece, given: Value) {
        match self.compiler.is_small(self.chart, piece) {
            true => self.emit_piece(piece, given),
            false => _ = self.call_piece(piece, given),
        }
    }

    /// Jumps to `label` if a piece that gives a `bool` gives `sense`.
    fn test_piece(&mut self, piece: Piece, given: Value, sense: bool, label: Label) {
        if self.compiler.is_small(self.chart, piece) {
            return self.emit_test(piece, given, sense, label);
        }
        let answer = self.call_piece(piece, given);
        self.branch_if(answer, sense, label);
    }

    fn call_piece(&mut self, piece: Piece, given: Value) -> Value {
        let takes = self.size(self.compiler.taken_by(self.chart, piece)) > 0;
        let pointer = takes.then(|| Value::fresh(self.address(given.place), Type::INT));
        let (routine, passed) = (self.compiler.routine(Entry::Piece(self.chart, piece)), self.pass(pointer.as_slice()));
        self.consume(Op::Call(routine), piece.result(), &[], &passed)
    }

    fn emit_piece(&mut self, piece: Piece, given: Value) {
        versa_lang::with_stack(|| match piece {
            Piece::Handler(state, body) => {
                self.in_body(state, body, given, |builder, values| builder.inline(body, builder.active.unit, values));
            }
            Piece::EnterOwn(state) => self.enter_own(state),
            Piece::Enter(state, is_deep) => self.enter(state, &[], if is_deep { History::Deep } else { History::None }),
            Piece::Restore(state, is_deep) => self.restore(state, is_deep),
            Piece::ExitOwn(state) => self.exit_own(state),
            Piece::ExitChild(state) => self.exit_child(state),
            Piece::Exit(state) => self.exit(state, 0, false),
            Piece::Leave(transition) => self.leave(transition),
            Piece::Act(transition) => self.act(transition, given),
            Piece::Arrive(transition) => self.arrive(transition),
            Piece::FireAll(message) => self.fire_all(message, given),
            Piece::Update(state) => self.update(state),
            Piece::Deliver(message) => self.deliver(message, given),
            Piece::Settle => self.settle(),
            Piece::Start(_) | Piece::Condition(_) | Piece::ShutOut(_) | Piece::Requests => {
                unreachable!("these give an answer")
            }
        })
    }

    fn emit_test(&mut self, piece: Piece, given: Value, sense: bool, label: Label) {
        match piece {
            Piece::Condition(transition) => {
                let &Transition { state, condition: Some(body), .. } = self.transition(transition) else { return };
                self.in_body(state, body, given, |builder, values| {
                    builder.inline_test(body, builder.active.unit, values, sense, label)
                })
            }
            Piece::ShutOut(state) => self.shut_out_by_rank(state, given, sense, label),
            _ => self.fire_requests(sense, label),
        }
    }

    /// Gives `emit` the parameters of a body of `state`, which lie side by side in `given`.
    fn in_body<R>(
        &mut self,
        state: StateIndex,
        body: BodyId,
        given: Value,
        emit: impl FnOnce(&mut Self, &[Value]) -> R,
    ) -> R {
        let mut offset = 0;
        let parameter = |&ty: &Type| {
            offset += self.size(ty);
            given.part(offset - self.size(ty), ty)
        };
        let values: Vec<Value> = self.compiler.program[body].parameters.iter().map(parameter).collect();
        self.in_state_code(state, |builder| emit(builder, &values))
    }

    /// Emits code whose faults are the state's.
    fn in_state_code<R>(&mut self, state: StateIndex, emit: impl FnOnce(&mut Self) -> R) -> R {
        let unit = Some(Unit { chart: self.chart, root: self.state(state).unit });
        let outer = (std::mem::replace(&mut self.state, state), std::mem::replace(&mut self.active.unit, unit));
        let result = emit(self);
        (self.state, self.active.unit) = outer;
        result
    }

    fn run(&mut self, state: StateIndex, handler: Handler, given: Value) {
        match handler {
            Handler::Hook(index) => self.in_state_code(state, |builder| builder.hook(index, given)),
            Handler::Body(body) if self.compiler.runs_apart(body) => _ = self.run_apart(state, body, given),
            Handler::Body(body) => self.piece_with(Piece::Handler(state, body), given),
        }
    }

    /// Has the engine run a body as a run of its own, which can be left waiting. Gives a condition's answer.
    fn run_apart(&mut self, state: StateIndex, body: BodyId, given: Value) -> Value {
        let routine = self.compiler.handler(body, Unit { chart: self.chart, root: self.state(state).unit });
        let given = if self.compiler.program[body].parameters.is_empty() { self.nothing() } else { given };
        let number = u64::from(state) << 32 | u64::from(routine.0);
        self.running_helper(Helper { number, ..Helper::of(helpers::run_handler, given.ty) }, Type::BOOL, &[given])
    }

    /// Calls a helper that runs scripts above this frame.
    fn running_helper(&mut self, helper: Helper, result: Type, operands: &[Value]) -> Value {
        let result = self.helper(helper, result, operands);
        self.last_call = self.routine.code.len();
        result
    }

    fn state(&self, index: StateIndex) -> &State {
        &self.compiler.charts[self.chart as usize][index]
    }

    fn transition(&self, index: u32) -> &Transition {
        &self.own_chart().transitions[index as usize]
    }

    fn own_chart(&self) -> &crate::compile::chart::Chart {
        &self.compiler.charts[self.chart as usize]
    }

    fn float(&mut self, value: f64) -> Value {
        self.constant(Type::FLOAT, &[value.to_bits()])
    }

    /// Runs `emit` only if the machine has ever had a waiting handler or a request.
    fn if_pending(&mut self, emit: impl FnOnce(&mut Self)) {
        let skip = self.label();
        self.branch_if(header(Header::PENDING, Type::INT), false, skip);
        emit(self);
        self.bind(skip);
    }

    fn branch_on_status(&mut self, bit: u32, sense: bool, label: Label) {
        let bit = self.int(bit.into());
        let masked =
            self.primitive(Primitive::BitAnd, Type::INT, &[header(offset_of!(Header, status), Type::INT), bit]);
        self.branch_if(masked, sense, label);
    }
}

impl Value {
    /// The same value, which nothing can change.
    fn fixed_for_good(self) -> Value {
        Value { hold: Hold::Fixed, ..self }
    }
}

fn slot(offset: Offset, ty: Type) -> Value {
    Value { place: Place { space: Space::Machine, offset }, ty, hold: Hold::Shared }
}

fn header(bytes: usize, ty: Type) -> Value {
    Value { place: field_of(Space::Machine, bytes), ty, hold: Hold::Shared }
}

fn register(bytes: usize, ty: Type) -> Value {
    Value { place: field_of(Space::World, bytes), ty, hold: Hold::Shared }
}

fn now() -> Value {
    header(offset_of!(Header, now), Type::FLOAT)
}

fn steps() -> Value {
    register(offset_of!(Registers, steps), Type::INT)
}

fn horizon() -> Value {
    register(offset_of!(Registers, horizon), Type::FLOAT)
}

fn next_alarm() -> Value {
    register(offset_of!(Registers, seconds), Type::FLOAT)
}
