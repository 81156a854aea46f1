//! How each routine is called, and which of its locals stay in memory.

use cranelift_codegen::ir::{AbiParam, Signature, Type, types};
use cranelift_codegen::isa::CallConv;
use rustc_hash::FxHashMap;

use crate::compile::ir::{Access, Local, LocalId, Op, Routine, RoutineId, Space};

/// A local of more slots than this stays in memory.
pub(super) const LARGEST_IN_REGISTERS: u32 = 16;

/// Arguments or a result of more slots than this are passed at the start of the callee's frame.
const MOST_PASSED: u32 = 8;

/// A routine that Rust starts is an [`Entry`](crate::native::Entry). One that others call takes the frame if it needs it, the
/// gate's number if it can pause, the calls and the budget that are left, and its arguments. It gives the budget, or
/// [`STOPPED`], and its result.
pub(super) struct Plan {
    pub is_called: bool,
    pub uses_frame: bool,
    pub pauses: bool,
    /// None where they are passed in memory.
    pub parameters: Option<Vec<Type>>,
    pub result: Option<Vec<Type>>,
    /// For each local, whether it has no registers.
    pub in_memory: Vec<bool>,
}

/// A routine has faulted or is left waiting. No budget that is given back is below -1.
pub(super) const STOPPED: i64 = -2;

pub(super) fn slot_types(size: u32, floats: u16) -> impl Iterator<Item = Type> {
    (0..size).map(move |slot| if slot < u16::BITS && floats >> slot & 1 == 1 { types::F64 } else { types::I64 })
}

/// `known` tells whether a routine that is compiled already uses its frame.
pub(super) fn plan(routines: &[Routine], wanted: &[RoutineId], known: impl Fn(RoutineId) -> Option<bool>) -> Vec<Plan> {
    let mut plans: Vec<Plan> = wanted.iter().map(|id| Plan::new(&routines[id.0 as usize])).collect();
    let mut callers: FxHashMap<RoutineId, Vec<usize>> = FxHashMap::default();
    for (caller, id) in wanted.iter().enumerate() {
        for callee in routines[id.0 as usize].callees() {
            callers.entry(callee).or_default().push(caller);
            plans[caller].uses_frame |= known(callee) == Some(true);
        }
    }
    let mut pending: Vec<usize> = (0..plans.len()).filter(|&index| plans[index].uses_frame).collect();
    while let Some(index) = pending.pop() {
        let callers = callers.remove(&wanted[index]).unwrap_or_default().into_iter();
        pending.extend(callers.filter(|&caller| !std::mem::replace(&mut plans[caller].uses_frame, true)));
    }
    plans
}

impl Plan {
    fn new(routine: &Routine) -> Plan {
        let local = |id: &LocalId| &routine.locals[id.index()];
        let mut in_memory: Vec<bool> = routine.locals.iter().map(|local| local.size > LARGEST_IN_REGISTERS).collect();
        let passed: u32 = routine.parameters.iter().map(|it| local(it).size).sum();
        let (mut uses_frame, pauses) = (!routine.is_called, !routine.held.is_empty());
        for instruction in &routine.code {
            match (&instruction.op, instruction.operands.first().map(|place| place.space)) {
                (Op::Address, Some(Space::Local(local))) => in_memory[local.index()] = true,
                (Op::Thunk(_) | Op::ListSet(_) | Op::ListAddress { .. } | Op::ListPush(_), _) => uses_frame = true,
                (Op::MapFind(_, Access::Write), _) => uses_frame = true,
                _ => {}
            }
        }
        // Rust writes these and reads them.
        routine.parameters.iter().for_each(|it| in_memory[it.index()] |= !routine.is_called);
        let types = |local: &Local| slot_types(local.size, local.floats);
        let parameters =
            (passed <= MOST_PASSED).then(|| routine.parameters.iter().map(local).flat_map(types).collect());
        let (size, floats) = routine.result;
        let result = (size <= MOST_PASSED).then(|| slot_types(size, floats).collect());
        uses_frame |= pauses || parameters.is_none() || result.is_none() || in_memory.contains(&true);
        uses_frame |= routine.locals.iter().any(|local| local.counted.is_some());
        Plan { is_called: routine.is_called, uses_frame, pauses, parameters, result, in_memory }
    }

    pub fn entry_signature(convention: CallConv) -> Signature {
        let (params, returns) = (vec![AbiParam::new(types::I64); 4], vec![AbiParam::new(types::I8)]);
        Signature { params, returns, call_conv: convention }
    }

    pub fn signature(&self, convention: CallConv) -> Signature {
        if !self.is_called {
            return Plan::entry_signature(convention);
        }
        let own = std::iter::repeat_n(types::I64, 2 + usize::from(self.uses_frame) + usize::from(self.pauses));
        let params = own.chain(self.parameters.iter().flatten().copied()).map(AbiParam::new).collect();
        let returns = [types::I64].iter().chain(self.result.iter().flatten()).copied().map(AbiParam::new).collect();
        Signature { params, returns, call_conv: CallConv::Tail }
    }
}
