//! Spares the square root where a length or a distance is only ever compared with constants.
//!
//! A correctly rounded root never falls as its operand rises. So each constant has a square at which the comparison
//! turns, and comparing with that gives exactly the same answer.

use crate::compile::Constants;
use crate::compile::ir::{Instruction, Op, Position, Routine, Space};
use crate::compile::primitives::{Primitive, Test};

pub(super) fn compare_squares(routine: &mut Routine, constants: &mut Constants) {
    let mut is_squared: Vec<bool> = routine.locals.iter().map(|it| it.position == Position::Anywhere).collect();
    for instruction in &routine.code {
        let mentions = instruction.places().filter_map(|place| place.base());
        let allowed = match instruction.op {
            Op::Primitive(primitive) if squared(primitive).is_some() => instruction.defined(),
            _ => bound(instruction, constants).and_then(|(side, _)| instruction.operands[1 - side].base()),
        };
        mentions.filter(|&local| Some(local) != allowed).for_each(|local| is_squared[local.index()] = false);
    }
    for instruction in &mut routine.code {
        if !instruction.places().filter_map(|place| place.base()).any(|local| is_squared[local.index()]) {
            continue;
        }
        match (bound(instruction, constants), &mut instruction.op) {
            (Some((side, square)), _) => instruction.operands[side] = constants.plain(&[square.to_bits()]),
            (_, Op::Primitive(primitive)) => *primitive = squared(*primitive).unwrap_or(*primitive),
            _ => {}
        }
    }
}

fn squared(primitive: Primitive) -> Option<Primitive> {
    match primitive {
        Primitive::LengthVec2 => Some(Primitive::LengthSquaredVec2),
        Primitive::LengthVec3 => Some(Primitive::LengthSquaredVec3),
        Primitive::DistanceVec2 => Some(Primitive::DistanceSquaredVec2),
        Primitive::DistanceVec3 => Some(Primitive::DistanceSquaredVec3),
        _ => None,
    }
}

/// For an ordering of floats: which side is a constant, and the square that takes its place.
fn bound(instruction: &Instruction, constants: &Constants) -> Option<(usize, f64)> {
    let is_strict = match instruction.op {
        Op::Branch(Test::LessFloat | Test::NotLessFloat, _) => true,
        Op::Branch(Test::AtMostFloat | Test::NotAtMostFloat, _) => false,
        _ => return None,
    };
    let side = instruction.operands.iter().position(|place| place.space == Space::Constant)?;
    let root = f64::from_bits(constants.slots(instruction.operands[side], 1)[0]);
    // A few squares have each root. The comparison turns below the least of them, or above the greatest.
    let step = if is_strict == (side == 1) { f64::next_down } else { f64::next_up };
    let squares = std::iter::successors(Some(root * root), |&square| Some(step(square)));
    let last = (1e-100..1e100).contains(&root).then(|| squares.take_while(|square| square.sqrt() == root).last());
    Some((side, last??))
}
