//! Finds the machines whose turns can be taken side by side, and makes the code that other threads run for them.
//!
//! A machine is independent if nothing that it does reaches another machine's state. Much that it does still has to
//! happen in spawn order or on the world's own thread: printing, sending, counting references, and using a file-level
//! variable that some independent machine changes. In the copy of its code that threads run, each such instruction
//! gives up. The turn is then undone, and taken again in order.
//!
//! A variable that they only ever add small constants to is a *counter*. The order makes no difference to its sum, so
//! each thread counts in a copy of its own.

use rustc_hash::{FxHashMap, FxHashSet};

use super::chart::Chart;
use super::ir::{Instruction, Op, Place, Routine, RoutineId, Space};
use super::primitives::Primitive;
use super::{Constants, Global};
use crate::helpers;
use crate::interpreter::REGISTER_SLOTS;
use crate::registry::{CallSite, Reach, Thunk};
use crate::value::Shapes;

/// What threads run for a machine.
#[derive(Clone, Copy)]
pub(crate) struct Independent {
    pub turn: RoutineId,
    pub uses_entity: bool,
}

fn reach(instruction: &Instruction) -> Reach {
    match &instruction.op {
        Op::Find(..) | Op::Become => Reach::Anything,
        Op::Thunk(site) => site.reach,
        Op::Retain | Op::Release | Op::ListSet(_) | Op::ListAddress { .. } | Op::ListPush(_) => Reach::InOrder,
        // A long string notes its hash when it is first a key.
        Op::MapFind(..) => Reach::InOrder,
        _ if instruction.pauses => Reach::InOrder,
        _ => Reach::Own,
    }
}

fn callee(instruction: &Instruction) -> Option<RoutineId> {
    match &instruction.op {
        Op::Thunk(site) if std::ptr::fn_addr_eq(site.thunk, helpers::run_handler as Thunk) => {
            Some(RoutineId(site.number as u32))
        }
        op => op.callee(),
    }
}

/// The places that an instruction may change, itself or through a pointer that it makes.
fn changed(instruction: &Instruction) -> impl Iterator<Item = Place> {
    instruction.changed_in_place().iter().copied().chain(instruction.out)
}

/// The place that an instruction adds a small constant to, or takes one from.
fn counted(instruction: &Instruction, constants: &Constants) -> Option<Place> {
    let (Op::Primitive(Primitive::AddInt | Primitive::SubtractInt), &[place, step]) =
        (&instruction.op, &instruction.operands[..])
    else {
        return None;
    };
    let is_small = step.space == Space::Constant && (constants.slots(step, 1)[0] as i64).unsigned_abs() < 1 << 16;
    instruction.out.filter(|&out| out == place && is_small)
}

/// Marks the routines that are a source, or lead to one.
pub(super) fn leading_to(routines: &[Routine], is_source: impl Fn(&Instruction) -> bool) -> Vec<bool> {
    let mut callers = vec![Vec::new(); routines.len()];
    for (caller, routine) in routines.iter().enumerate() {
        routine.code.iter().filter_map(callee).for_each(|callee| callers[callee.0 as usize].push(caller));
    }
    let mut pending: Vec<usize> = (0..routines.len()).filter(|&it| routines[it].code.iter().any(&is_source)).collect();
    let mut marked = vec![false; routines.len()];
    while let Some(routine) = pending.pop() {
        marked[routine] = true;
        pending.append(&mut callers[routine]);
    }
    marked
}

/// Adds the routines that threads run, and tells each independent chart of its own. Gives the counters' offsets.
pub(super) fn prove(
    routines: &mut Vec<Routine>,
    charts: &mut [Chart],
    globals: &[Global],
    constants: &Constants,
    shapes: &Shapes,
) -> Vec<u32> {
    let is_entangled = leading_to(routines, |it| reach(it) == Reach::Anything);
    let uses_entity = leading_to(routines, |it| it.places().any(|place| place.space == Space::Entity));
    // A handler that the spawn leaves waiting goes on in some turn.
    let starts =
        |chart: &Chart| [chart.routines.spawn, chart.routines.inbox, chart.routines.turn].map(|it| it.0 as usize);
    let is_independent =
        |chart: &&mut Chart| chart.machine.is_some() && !starts(chart).iter().any(|&it| is_entangled[it]);
    let mut charts: Vec<&mut Chart> = charts.iter_mut().filter(is_independent).collect();

    let global = |place: Place| {
        let is_global = place.space == Space::World && place.offset >= REGISTER_SLOTS;
        is_global.then(|| globals.partition_point(|global| global.offset <= place.offset))
    };
    let (mut written, mut seen) = (FxHashSet::default(), vec![false; routines.len()]);
    let (mut counters, mut not_only_counted) = (Vec::new(), FxHashSet::default());
    let mut pending: Vec<usize> = charts.iter().flat_map(|chart| starts(chart)).collect();
    while let Some(routine) = pending.pop() {
        if !std::mem::replace(&mut seen[routine], true) {
            written.extend(routines[routine].code.iter().flat_map(changed).filter_map(global));
            for instruction in &routines[routine].code {
                match counted(instruction, constants) {
                    Some(place) => counters.extend(global(place).map(|_| place)),
                    None => not_only_counted.extend(instruction.places().filter_map(global)),
                }
            }
            pending.extend(routines[routine].code.iter().filter_map(callee).map(|it| it.0 as usize));
        }
    }
    written.retain(|variable| not_only_counted.contains(variable));
    counters.retain(|&place| global(place).is_some_and(|variable| !written.contains(&variable)));
    let gives_up = |instruction: &Instruction| {
        reach(instruction) != Reach::Own || instruction.places().filter_map(global).any(|it| written.contains(&it))
    };

    let mut copies = Copies { first: routines.len(), originals: Vec::new(), known: FxHashMap::default() };
    for chart in &mut charts {
        let uses_entity = starts(chart).iter().any(|&it| uses_entity[it]);
        chart.independent = Some(Independent { turn: copies.of(chart.routines.turn), uses_entity });
    }
    let give_up = CallSite::bare(helpers::give_up, shapes);
    while let Some(original) = copies.originals.get(routines.len() - copies.first) {
        // It never takes a reference and never waits.
        let mut copy = Routine { owned: Vec::new(), held: Vec::new(), ..routines[original.0 as usize].clone() };
        for instruction in &mut copy.code {
            if gives_up(instruction) {
                *instruction = Instruction::new(Op::Thunk(Box::new(give_up.clone())), &[], instruction.site);
            } else if let Op::Call(callee) | Op::TailCall(callee, _) = &mut instruction.op {
                *callee = copies.of(*callee);
            }
        }
        routines.push(copy);
    }
    counters.into_iter().map(|place| place.offset).collect::<FxHashSet<u32>>().into_iter().collect()
}

struct Copies {
    first: usize,
    originals: Vec<RoutineId>,
    known: FxHashMap<RoutineId, RoutineId>,
}

impl Copies {
    fn of(&mut self, original: RoutineId) -> RoutineId {
        *self.known.entry(original).or_insert_with(|| {
            self.originals.push(original);
            RoutineId((self.first + self.originals.len() - 1) as u32)
        })
    }
}
