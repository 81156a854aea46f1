//! Removes the instructions whose results nothing reads, and the copies that only pass a result on.

use crate::compile::ir::{Access, Instruction, Local, LocalId, Op, Position, Routine, Space};

pub(super) fn remove_unused(routine: &mut Routine) {
    let Routine { code, locals, .. } = routine;
    let mut readers = vec![0_u32; locals.len()];
    code.iter().flat_map(|instruction| read_by(instruction, locals)).for_each(|local| readers[local.index()] += 1);
    // Going backward frees a whole chain at once.
    let mut is_kept = vec![true; code.len()];
    for (instruction, is_kept) in code.iter().zip(&mut is_kept).rev() {
        if let Some(Space::Local(out)) = instruction.out.map(|out| out.space)
            && let Local { counted: None, position: Position::Anywhere, .. } = locals[out.index()]
            && readers[out.index()] == 0
            && only_gives_its_result(instruction)
        {
            *is_kept = false;
            read_by(instruction, locals).for_each(|local| readers[local.index()] -= 1);
        }
    }
    let mut is_kept = is_kept.into_iter();
    code.retain(|_| is_kept.next() == Some(true));
    code.dedup_by(|copy, maker| {
        let is_passed_on = passes_on(maker, copy, locals, &readers);
        if is_passed_on {
            (maker.out, maker.defines) = (copy.out, copy.defines);
        }
        is_passed_on
    });
}

/// Whether `maker` could write its result where the instruction after it copies that.
fn passes_on(maker: &Instruction, copy: &Instruction, locals: &[Local], readers: &[u32]) -> bool {
    let (Op::Copy(size), Some(result), Some(out)) = (&copy.op, maker.defined(), copy.out) else { return false };
    let is_plain = |local: LocalId| locals[local.index()].counted.is_none();
    let local = &locals[result.index()];
    !matches!(maker.op, Op::Thunk(_) | Op::Call(_))
        && maker.op.can_write_to(out)
        && Some(copy.operands[0]) == maker.out
        && (local.size, local.position, readers[result.index()]) == (*size, Position::Anywhere, 1)
        && maker.consumes + copy.consumes == 0
        && is_plain(result)
        && out.base().is_none_or(is_plain)
}

fn read_by<'a>(instruction: &'a Instruction, locals: &'a [Local]) -> impl Iterator<Item = LocalId> + 'a {
    let places = instruction.operands.iter().copied().chain(instruction.out.filter(|out| out.is_indirect()));
    let bases = places.filter_map(|place| place.base());
    bases.flat_map(|local| std::iter::successors(Some(local), |it| locals[it.index()].owner))
}

fn only_gives_its_result(instruction: &Instruction) -> bool {
    match instruction.op {
        Op::Copy(_) => instruction.consumes == 0,
        Op::Primitive(primitive) => !primitive.can_fail(),
        Op::ListGet(_) => instruction.proven.is_inside,
        Op::Declare | Op::Zero(_) | Op::Address | Op::ListLength => true,
        Op::Find(_, access) | Op::MapFind(_, access) => access == Access::Try,
        _ => false,
    }
}
