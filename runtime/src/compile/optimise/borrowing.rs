//! Removes the reference counting around a function that changes nothing outside itself.
//!
//! Whatever its caller holds stays as it is until it returns. So a parameter that it only reads is *borrowed*: the
//! caller goes on owning it. So is each local that only ever holds a part of such a parameter, or a constant.

use crate::compile::ir::{Instruction, Local, LocalId, Op, Origin, Place, Position, Routine, Space};

/// How far before a call its argument may be borrowed from where it is.
const FARTHEST_ARGUMENT: usize = 12;

/// All the program's locals, each borrowed until it is found not to be.
struct Loans {
    /// The number of each routine's first.
    firsts: Vec<usize>,
    owning: Vec<usize>,
    /// For each, those that have to own their values if it does.
    followers: Vec<Vec<usize>>,
}

pub(super) fn borrow_arguments(routines: &mut [Routine]) {
    let starts = routines.iter().scan(0, |next, routine| Some(std::mem::replace(next, *next + routine.locals.len())));
    let followers = vec![Vec::new(); routines.iter().map(|routine| routine.locals.len()).sum()];
    let mut loans = Loans { firsts: starts.collect(), owning: Vec::new(), followers };
    (0..routines.len()).for_each(|routine| loans.add_conditions(routines, routine));
    let mut owns = vec![false; loans.followers.len()];
    while let Some(local) = loans.owning.pop() {
        owns[local] = true;
        loans.owning.append(&mut loans.followers[local]);
    }
    for (routine, first) in routines.iter_mut().zip(loans.firsts) {
        for (local, &is_owner) in routine.locals.iter_mut().zip(&owns[first..]) {
            local.counted = local.counted.filter(|_| is_owner);
            local.owner = local.owner.filter(|owner| owns[first + owner.index()]);
        }
        for instruction in &mut routine.code {
            if let (Op::Clone(shape), Some(local)) = (&instruction.op, instruction.defined())
                && !owns[first + local.index()]
            {
                instruction.op = Op::Copy(shape.size as u32);
            }
        }
    }
    for caller in 0..routines.len() {
        let mut routine = std::mem::take(&mut routines[caller]);
        lend_arguments(&mut routine, caller, routines);
        routines[caller] = routine;
    }
}

/// The callee's parameter that an argument is for.
fn parameter_for(argument: &Local, callee: &Routine) -> Option<LocalId> {
    let Position::Outgoing(offset) = argument.position else { return None };
    let is_it = |it: &LocalId| matches!(callee.locals[it.index()], Local { position: Position::Frame(at), size: 1.., .. } if at == offset);
    callee.parameters.iter().copied().find(is_it)
}

impl Loans {
    fn add_conditions(&mut self, routines: &[Routine], index: usize) {
        let (routine, first) = (&routines[index], self.firsts[index]);
        let number = |local: LocalId| first + local.index();
        let is_counted = |local: &LocalId| routine.locals[local.index()].counted.is_some();
        let owns_anyway = |local: &usize| !routine.is_pure || routine.locals[*local].counted.is_none();
        self.owning.extend((0..routine.locals.len()).filter(owns_anyway).map(|local| first + local));
        for instruction in &routine.code {
            self.owning.extend(instruction.changed_in_place().iter().filter_map(|place| place.base()).map(number));
            let (from, out) = (instruction.operands.first().copied(), instruction.out.and_then(Place::base));
            let is_local = |out: &LocalId| instruction.defines && !routine.parameters.contains(out);
            match (&instruction.op, from) {
                (Op::Clone(_), Some(from)) => {
                    let copy = out.filter(is_local);
                    self.owning.extend(out.filter(|_| copy.is_none()).map(number));
                    match (routine.owner_of(from), copy) {
                        (Some(owner), Some(copy)) => self.followers[number(owner)].push(number(copy)),
                        _ if from.space == Space::Constant => {}
                        _ => self.owning.extend(copy.map(number)),
                    }
                    // Handing a value on may spare its new owner a copy.
                    if let Space::Local(source) = from.space {
                        copy.map_or(&mut self.owning, |copy| &mut self.followers[number(copy)]).push(number(source));
                    }
                }
                (Op::Copy(_), Some(from)) if from.space == Space::Constant && out.is_some_and(|it| is_local(&it)) => {}
                _ => self.owning.extend(out.map(number)),
            }
            for argument in instruction.consumed().filter(is_counted) {
                let parameter = instruction.op.callee().and_then(|callee| {
                    let parameter = parameter_for(&routine.locals[argument.index()], &routines[callee.0 as usize])?;
                    Some(self.firsts[callee.0 as usize] + parameter.index())
                });
                parameter.map_or(&mut self.owning, |it| &mut self.followers[it]).push(number(argument));
                // Nothing is left of the caller to release it.
                if let Op::TailCall(..) = instruction.op {
                    self.followers[number(argument)].extend(parameter);
                }
            }
        }
    }
}

/// Where an argument is owned and its parameter is not, passes the bits alone. `routines` lacks this one.
fn lend_arguments(routine: &mut Routine, index: usize, routines: &[Routine]) {
    for mut instruction in std::mem::take(&mut routine.code) {
        let arguments = if let Op::Call(_) = instruction.op { instruction.operands.len() } else { 0 };
        for at in 0..arguments {
            let (Some(callee), Some(argument)) = (instruction.op.callee(), instruction.operands[at].base()) else {
                continue;
            };
            let callee = if callee.0 as usize == index { &*routine } else { &routines[callee.0 as usize] };
            let parameter = parameter_for(&routine.locals[argument.index()], callee);
            if routine.locals[argument.index()].counted.is_some()
                && parameter.is_some_and(|parameter| callee.locals[parameter.index()].counted.is_none())
            {
                instruction.operands[at] = lend(routine, argument, &instruction);
            }
        }
        routine.code.push(instruction);
    }
}

fn lend(routine: &mut Routine, argument: LocalId, call: &Instruction) -> Place {
    let (owned, lent) = (Place::local(argument), Place::local(LocalId(routine.locals.len() as u32)));
    let Local { size, floats, position, .. } = routine.locals[argument.index()];
    routine.locals[argument.index()].position = Position::Anywhere;
    let is_quiet = |it: &&Instruction| {
        matches!(it.op, Op::Copy(_) | Op::Clone(_) | Op::Primitive(_) | Op::ListGet(_) | Op::ListLength) && it.defines
    };
    let mut recent = routine.code.iter().rev().take(FARTHEST_ARGUMENT).take_while(is_quiet);
    let made_at = recent.position(|it| it.out == Some(owned)).map(|back| routine.code.len() - 1 - back);
    let stays = |&at: &usize| {
        let owner = routine.owner_of(routine.code[at].operands[0]);
        let spares_it = |later: &Instruction| owner.is_none() || later.out.and_then(Place::base) != owner;
        matches!(routine.code[at].op, Op::Clone(_)) && routine.code[at + 1..].iter().chain([call]).all(spares_it)
    };
    let at = made_at.filter(stays).unwrap_or_else(|| {
        routine.code.push(Instruction { defines: true, ..Instruction::new(Op::Declare, &[owned], call.site) });
        routine.code.len() - 1
    });
    (routine.code[at].op, routine.code[at].out) = (Op::Copy(size), Some(lent));
    let owner = routine.owner_of(routine.code[at].operands[0]);
    routine.locals.push(Local { size, floats, counted: None, owner, position, ty: None, origin: Origin::Temporary });
    lent
}
