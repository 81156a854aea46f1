//! What a debugging program tells of itself: where its probes are, and where each statement's locals lie.

use std::ops::Range;

use rustc_hash::FxHashSet;
use versa_lang::check::BodyId;
use versa_lang::graph::{NodeId, OutputId};
use versa_lang::types::Type;

use super::chart::StateIndex;
use super::ir::{Instruction, Op, Place, Position, Routine, RoutineId, SiteId, Space};

/// A compiler that has this neither inlines nor optimises, and assumes that any call may change any variable, as a
/// debugger that has stopped in it may.
#[derive(Default)]
pub(crate) struct Probes {
    /// Whether the value on each data link is reported too.
    pub has_pins: bool,
    /// A function to export, with the chart and the root of the unit that it runs in.
    pub expression: Option<(BodyId, Option<(u32, StateIndex)>)>,
    /// In the order of their sites.
    pub statements: Vec<Statement>,
    pub pins: Vec<Pin>,
    /// The routines that other routines call. Rust starts the others.
    pub called: FxHashSet<RoutineId>,
    /// The part of the constants that is left for those of an expression's program.
    pub spare_constants: Range<u32>,
    /// How many of the statements know their locals' slots.
    pub placed: usize,
}

/// An executed node, as it is compiled at one place. A loop has one more for each way into a round.
pub(crate) struct Statement {
    pub body: BodyId,
    pub node: NodeId,
    /// The chart and the state that its body is written in.
    pub state: Option<(u32, StateIndex)>,
    pub sites: Range<u32>,
    /// Those in scope, which are kept alive throughout it.
    pub locals: Vec<KeptLocal>,
    /// Whether its routine has a caller's frame below its own.
    pub is_called: bool,
    /// Whether it runs some code as another machine.
    pub visits: bool,
    pub pauses: bool,
}

pub(crate) struct KeptLocal {
    pub output: OutputId,
    pub ty: Type,
    pub place: Place,
    pub is_changeable: bool,
    /// The first slot of the local that `place` is in, or is reached through.
    pub slot: u32,
    /// A slot that has to own its reference for the value to be valid.
    pub owner: Option<u32>,
}

/// A data input that has a link.
pub(crate) struct Pin {
    pub body: BodyId,
    pub node: NodeId,
    pub input: u32,
    /// The statement that was being compiled.
    pub statement: u32,
    pub ty: Type,
    /// Its offset among the constants, if it is one and so has no probe.
    pub constant: Option<u32>,
}

/// The closure of every probe's thunk.
pub(super) struct ProbeMark;

/// Whether an instruction is there only for the debugger, and so costs none of the budget.
pub(super) fn is_probe(instruction: &Instruction) -> bool {
    match &instruction.op {
        Op::Declare => instruction.out.is_none(),
        Op::Thunk(site) => site.closure.as_ref().is_some_and(|closure| closure.is::<ProbeMark>()),
        _ => false,
    }
}

impl Probes {
    pub fn new(has_pins: bool) -> Probes {
        Probes { has_pins, ..Probes::default() }
    }

    /// Takes the slots of the statements' locals from their finished routine. Its statements are the next, up to `end`.
    pub(super) fn place(&mut self, routine: &Routine, end: usize) {
        let slot = |local: super::ir::LocalId| match routine.locals[local.index()].position {
            Position::Frame(slot) => slot,
            _ => unreachable!("a local that is kept alive has slots of its own"),
        };
        for kept in self.statements[self.placed..end].iter_mut().flat_map(|statement| &mut statement.locals) {
            let (Space::Local(local) | Space::Pointer(local)) = kept.place.space else { continue };
            let owner = routine.locals[local.index()].owner.unwrap_or(local);
            kept.slot = slot(local);
            kept.owner = routine.locals[owner.index()].counted.map(|shape| slot(owner) + shape.counted[0]);
        }
        self.placed = end;
        self.called.extend(routine.callees());
    }

    /// An expression's program has nearly all of this one's constants, and some of its own.
    pub fn leave_room(&mut self, constants: &mut super::Constants) {
        let used = constants.slots.len();
        constants.slots.resize(2 * used + 1024, 0);
        self.spare_constants = used as u32..constants.slots.len() as u32;
    }

    /// The index of the statement that an instruction is part of.
    pub fn statement_at(&self, SiteId(site): SiteId) -> Option<usize> {
        let index = self.statements.partition_point(|statement| statement.sites.start <= site).checked_sub(1)?;
        self.statements[index].sites.contains(&site).then_some(index)
    }
}
