//! Does nothing twice: reuses earlier results, reads copies from their sources, folds constants, drops the checks that
//! have been passed, and jumps past the tests whose outcome is known.
//!
//! It goes forward through the code with what is [known](super::knowledge). A loop starts with all that is known before
//! it, less what an earlier pass found to be lost on the way round, until a pass finds no more.

use super::knowledge::{Claim, Key, Knowledge, Known};
use super::memory::{Memory, Span};
use super::{label_positions, loop_ends};
use crate::compile::Constants;
use crate::compile::ir::*;
use crate::compile::primitives::Test;
use crate::registry::{CallSite, Changes, Reach};
use crate::value::{ShapeKind, ShapeRef, Slot};
use crate::world::HEADER_SLOTS;

/// After this many passes, loops start with nothing known.
const MOST_PASSES: usize = 5;

struct Pass<'r> {
    routine: &'r Routine,
    constants: &'r mut Constants,
    knowledge: Knowledge<'r>,
    positions: Vec<usize>,
    is_loop: Vec<bool>,
    /// For each label, what all the jumps forward to it know, and all the jumps back.
    ahead: Vec<Option<Known>>,
    back: Vec<Option<Known>>,
    /// What each loop started with in this pass.
    assumed: Vec<Option<Known>>,
    is_settled: bool,
}

pub(super) fn reuse_results(routine: &mut Routine, constants: &mut Constants) {
    open_tests(routine);
    let positions = label_positions(routine);
    let is_loop: Vec<bool> = loop_ends(routine, &positions).iter().map(Option::is_some).collect();
    let (knowledge, none) = (Knowledge::new(Memory::new(routine), &routine.locals), vec![None; positions.len()]);
    let [ahead, back, assumed] = [none.clone(), none.clone(), none];
    let mut pass = Pass { routine, constants, knowledge, positions, is_loop, ahead, back, assumed, is_settled: false };
    let mut code = Vec::new();
    for count in 0..=MOST_PASSES {
        if count == MOST_PASSES {
            pass.back.iter_mut().zip(&pass.is_loop).for_each(|(back, is_loop)| *back = is_loop.then(Known::default));
        }
        code = pass.run();
        if pass.is_settled {
            break;
        }
    }
    routine.code = code;
}

/// Where a test stands right after a label, gives each way to it a jump, and the way past it a label.
fn open_tests(routine: &mut Routine) {
    let mut old = std::mem::take(&mut routine.code).into_iter().peekable();
    while let Some(instruction) = old.next() {
        let (Op::Label(label), site) = (&instruction.op, instruction.site) else {
            routine.code.push(instruction);
            continue;
        };
        let test = old.next_if(|next| matches!(next.op, Op::Branch(..)));
        if test.is_some() && routine.code.last().is_some_and(|last| last.op.falls_through()) {
            routine.code.push(Instruction::new(Op::Jump(*label), &[], site));
        }
        routine.code.push(instruction);
        if let Some(test) = test {
            let past = Instruction::new(Op::Label(routine.new_label()), &[], site);
            routine.code.extend([test, past]);
        }
    }
}

fn meet(known: &mut Option<Known>, other: &Known) {
    match known {
        Some(known) => known.meet(other),
        None => *known = Some(other.clone()),
    }
}

impl Pass<'_> {
    fn run(&mut self) -> Vec<Instruction> {
        let (mut code, mut is_reached) = (Vec::with_capacity(self.routine.code.len()), true);
        (self.knowledge.known, self.is_settled) = (Known::default(), true);
        for (at, instruction) in self.routine.code.iter().enumerate() {
            if let Op::Label(Label(label)) = instruction.op {
                let mut known = self.ahead[label as usize].take();
                let ways = [is_reached.then_some(&self.knowledge.known), self.back[label as usize].as_ref()];
                ways.into_iter().flatten().for_each(|way| meet(&mut known, way));
                self.assumed[label as usize] = known.clone().filter(|_| self.is_loop[label as usize]);
                (is_reached, self.knowledge.known) = (known.is_some(), known.unwrap_or_default());
                code.push(instruction.clone());
            } else if is_reached {
                let mut instruction = instruction.clone();
                self.read_from_sources(&mut instruction);
                let is_jump = !instruction.op.targets().is_empty();
                if if is_jump { self.jump(&mut instruction, at) } else { self.step(&mut instruction) } {
                    is_reached = instruction.op.falls_through();
                    code.push(instruction);
                }
            }
        }
        code
    }

    fn local(&self, place: Place) -> Option<&Local> {
        place.base().map(|local| &self.routine.locals[local.index()])
    }

    /// The frame of a call is not kept track of.
    fn is_lasting(&self, place: Place) -> bool {
        self.local(place).is_none_or(|local| !matches!(local.position, Position::Outgoing(_)))
    }

    /// Whether any instruction may read it. A counted local that is read for longer might have to be copied.
    fn is_handy(&self, place: Place) -> bool {
        !place.is_indirect() && self.is_lasting(place) && self.local(place).is_none_or(|it| it.counted.is_none())
    }

    fn source(&self, mut part: Span) -> Place {
        // A copy of a copy is followed a few steps back.
        for _ in 0..4 {
            let Some(copy) = self.local(part.place).filter(|_| !part.place.is_indirect() && part.size > 0) else {
                break;
            };
            let keeps_the_same = |it: Place| self.local(it).is_none_or(|it| it.owner == copy.owner);
            let Some(source) = self.knowledge.source_of(part, |it| self.is_handy(it) && keeps_the_same(it)) else {
                break;
            };
            part.place = source;
        }
        part.place
    }

    fn read_from_sources(&self, instruction: &mut Instruction) {
        let in_frame = |pointer: LocalId| match self.source(Span::slot(Place::local(pointer))) {
            Place { space: Space::Local(source), offset: 0 } => source,
            _ => pointer,
        };
        for place in instruction.operands.iter_mut().chain(&mut instruction.out) {
            match (place.space, &instruction.op) {
                (Space::Pointer(pointer), _) => place.space = Space::Pointer(in_frame(pointer)),
                (Space::Local(pointer), Op::Become) => *place = Place::local(in_frame(pointer)),
                _ => {}
            }
        }
        for (at, size) in read_sizes(instruction).into_iter().enumerate().filter(|it| it.1 > 0) {
            instruction.operands[at] = self.source(Span { place: instruction.operands[at], size });
        }
    }

    fn constant(&self, Span { place, size }: Span) -> Option<&[Slot]> {
        (place.space == Space::Constant && !self.constants.is_text(place.offset))
            .then(|| self.constants.slots(place, size as usize))
    }

    fn outcome(&self, test: Test, operands: &[Place]) -> Option<bool> {
        let spans = [0, 1].map(|at| Span::slot(self.source(Span::slot(operands[at]))));
        if let Some((a, b)) = self.constant(spans[0]).zip(self.constant(spans[1])) {
            return Some(test.holds(a[0], b[0]));
        }
        let is_known = |test| self.knowledge.recall(Key::new(Claim::Holds(test), &spans)).is_some();
        [(test, true), (test.negated(), false)].into_iter().find(|it| is_known(it.0)).map(|it| it.1)
    }

    /// Tells whether the instruction is still needed, as does `step`.
    fn jump(&mut self, instruction: &mut Instruction, at: usize) -> bool {
        let is_free = instruction.cost == 0;
        match instruction.op {
            Op::Branch(test, label) if is_free && let Some(is_taken) = self.outcome(test, &instruction.operands) => {
                *instruction = Instruction::new(Op::Jump(label), &[], instruction.site);
                return is_taken && self.jump(instruction, at);
            }
            Op::Branch(test, label) => {
                let (before, spans) =
                    (self.knowledge.known.clone(), [0, 1].map(|at| Span::slot(instruction.operands[at])));
                self.learn(Key::new(Claim::Holds(test), &spans), Span::NONE);
                instruction.op = Op::Branch(test, self.arrive(label, at));
                self.knowledge.known = before;
                self.learn(Key::new(Claim::Holds(test.negated()), &spans), Span::NONE);
                return true;
            }
            Op::Step { .. } => self.knowledge.written(Span::slot(instruction.operands[0]), true),
            _ => {}
        }
        instruction.op.targets_mut().iter_mut().for_each(|label| *label = self.arrive(*label, at));
        true
    }

    /// Takes what is known to a label, or to where the tests there are known to lead, and gives that.
    fn arrive(&mut self, mut label: Label, from: usize) -> Label {
        let index = |label: Label| label.0 as usize;
        if self.positions[index(label)] < from {
            let known = &self.knowledge.known;
            self.is_settled &= self.assumed[index(label)].as_ref().is_some_and(|assumed| known.includes(assumed));
            meet(&mut self.back[index(label)], known);
            return label;
        }
        for _ in 0..4 {
            let at = self.positions[index(label)];
            let [test, past, ..] = &self.routine.code[at + 1..] else { break };
            let (&Op::Branch(kind, taken), &Op::Label(passed)) = (&test.op, &past.op) else { break };
            match self.outcome(kind, &test.operands).filter(|_| !self.is_loop[index(label)]) {
                Some(true) if self.positions[index(taken)] > at => label = taken,
                Some(false) => label = passed,
                _ => break,
            }
        }
        meet(&mut self.ahead[index(label)], &self.knowledge.known);
        label
    }

    fn learn(&mut self, key: Key, result: Span) {
        let is_self_made = key.operands.iter().any(|&operand| self.knowledge.memory.disturbs(result, operand));
        if key.operands.iter().all(|operand| self.is_lasting(operand.place))
            && (result.size == 0 || (self.is_handy(result.place) && !is_self_made))
        {
            self.knowledge.learn(key, result);
        }
    }

    fn step(&mut self, instruction: &mut Instruction) -> bool {
        let (key, out) =
            (key_of(instruction), instruction.out.map(|place| Span { place, size: self.written(instruction) }));
        if let Some((key, out)) = key.zip(out)
            && let Some(earlier) = self.earlier_result(key)
            && (key.claim != Claim::Copy || earlier == out.place || !self.is_handy(key.operands[0].place))
        {
            if earlier == out.place {
                return false;
            }
            *instruction =
                Instruction { op: Op::Copy(out.size), operands: [earlier][..].into(), ..instruction.clone() };
            return self.step(instruction);
        }
        self.change(instruction);
        let Some(out) = out else { return true };
        let is_plain =
            instruction.consumes == 0 && !matches!(instruction.op, Op::Clone(_) | Op::Thunk(_) | Op::Call(_));
        self.knowledge.written(out, is_plain);
        let Some(key) = key else { return true };
        match key.claim {
            Claim::Copy if !self.is_handy(out.place) => self.learn(Key::new(Claim::Copy, &[out]), key.operands[0]),
            // This much still holds when the map has got another holder.
            Claim::MapValue(Access::Write) => self.learn(Key { claim: Claim::MapValue(Access::Read), ..key }, out),
            _ => {}
        }
        self.learn(key, out);
        true
    }

    fn earlier_result(&mut self, key: Key) -> Option<Place> {
        let recall = |it: &Self, claim| it.knowledge.recall(Key { claim, ..key }).map(|result| result.place);
        let (claim, wanted): (&dyn Fn(Access) -> Claim, _) = match key.claim {
            Claim::Primitive(primitive) => {
                let operands = key.operands.into_iter().take(primitive.operand_sizes().len());
                let known: Option<Vec<&[Slot]>> = operands.map(|operand| self.constant(operand)).collect();
                let folded = known.and_then(|known| primitive.fold(&known));
                let folded = folded.map(|slots| self.constants.plain(&slots[..primitive.result_size() as usize]));
                return folded.or_else(|| recall(self, key.claim));
            }
            Claim::Find(machine, access) => (&move |access| Claim::Find(machine, access), access),
            Claim::MapValue(access) => (&Claim::MapValue, access),
            claim => return recall(self, claim),
        };
        let zero = self.constants.plain(&[0]);
        let is_there = |&found: &Place| self.outcome(Test::NotEqual, &[found, zero]) == Some(true);
        let mut enough = [Access::Write, Access::Read, Access::Try].into_iter().filter(|&access| access >= wanted);
        let tried = || recall(self, claim(Access::Try)).filter(|_| wanted == Access::Read).filter(is_there);
        enough.find_map(|access| recall(self, claim(access))).or_else(tried)
    }

    /// How many slots it writes at `out`, at most.
    fn written(&self, instruction: &Instruction) -> u32 {
        let whole = || instruction.out.and_then(|out| self.local(out)).map_or(1, |local| local.size);
        match &instruction.op {
            Op::Copy(size) | Op::Zero(size) | Op::ListGet(Element { size, .. }) => *size,
            Op::Clone(shape) => shape.size as u32,
            Op::Primitive(primitive) => primitive.result_size(),
            Op::Thunk(site) if !instruction.defines => site.result.size as u32,
            Op::Thunk(_) | Op::Call(_) | Op::Declare => whole(),
            _ => 1,
        }
    }

    /// Forgets what the instruction changes besides its result, and notes what it has checked.
    fn change(&mut self, instruction: &mut Instruction) {
        let first = instruction.operands.first().copied().unwrap_or(Span::NONE.place);
        match &instruction.op {
            Op::ListGet(_) | Op::ListSet(_) | Op::ListAddress { .. } | Op::ListPush(_) => self.use_list(instruction),
            Op::MapFind(_, Access::Write) => self.knowledge.copied_on_write(first),
            Op::Release => self.knowledge.written(Span::slot(first), false),
            &Op::Clone(shape) if holds_collections(shape) => self.knowledge.shared(),
            Op::Become => self.knowledge.machine_changed(),
            Op::Call(_) => self.knowledge.anything_happened(),
            Op::Thunk(site) => self.call_thunk(site, instruction.changed_in_place()),
            _ => {}
        }
    }

    fn call_thunk(&mut self, site: &CallSite, changed: &[Place]) {
        for &place in changed.iter().filter(|place| place.space != Space::Constant) {
            // Only a local's size is known. Elsewhere a receiver of several slots is plain, or is one variable.
            let size = if site.changes == Changes::First && site.parameters.first().is_none_or(|it| it.size == 1) {
                1
            } else {
                u32::MAX
            };
            self.knowledge.written(Span { place, size }, false);
            self.knowledge.elements_written(place, None);
            self.knowledge.copied_on_write(place);
        }
        let others = site.parameters.iter().skip(changed.len()).copied();
        match site.changes {
            Changes::Anything => self.knowledge.anything_happened(),
            Changes::Headers => {
                let header = Span { place: Place { space: Space::Machine, offset: 0 }, size: HEADER_SLOTS };
                self.knowledge.written(header, true);
            }
            _ if site.reach != Reach::Own && others.chain([site.result]).any(holds_collections) => {
                self.knowledge.shared()
            }
            _ => {}
        }
    }

    fn use_list(&mut self, instruction: &mut Instruction) {
        let [list, index] = [0, 1].map(|at| Span::slot(instruction.operands[at]));
        let keys = [
            Key::new(Claim::Exists, &[list]),
            Key::new(Claim::Inside, &[list, index]),
            Key::new(Claim::Unshared, &[list]),
        ];
        let [exists, is_inside, is_unshared] = keys.map(|key| self.knowledge.recall(key).is_some());
        let was = instruction.proven;
        instruction.proven =
            Proven { exists: exists || was.exists, is_inside: is_inside || was.is_inside, is_unshared };
        let (writes, pushes) = (!matches!(instruction.op, Op::ListGet(_)), matches!(instruction.op, Op::ListPush(_)));
        if pushes {
            self.knowledge.written(list, false);
        }
        if pushes || (writes && !is_unshared) {
            self.knowledge.copied_on_write(list.place);
        }
        if let Op::ListSet(element) = instruction.op {
            self.knowledge.elements_written(list.place, Some(element));
        }
        keys.into_iter()
            .zip([true, !pushes, writes])
            .filter(|it| it.1)
            .for_each(|(key, _)| self.learn(key, Span::NONE));
    }
}

fn holds_collections(shape: ShapeRef) -> bool {
    shape.is_counted() && !matches!(shape.kind, ShapeKind::Text)
}

/// The size of each operand that is only read, and may be read from any direct place. The others' are zero.
fn read_sizes(instruction: &Instruction) -> [u32; 3] {
    match &instruction.op {
        _ if instruction.consumes > 0 => [0; 3],
        Op::Primitive(primitive) => std::array::from_fn(|at| primitive.operand_sizes().get(at).copied().unwrap_or(0)),
        Op::Copy(size) | Op::Return(size) => [*size, 0, 0],
        Op::Switch { .. } | Op::Find(..) | Op::ListLength => [1, 0, 0],
        Op::Branch(..) | Op::ListGet(_) | Op::MapFind(_, Access::Try | Access::Read) => [1, 1, 0],
        Op::ListAddress { .. } | Op::MapFind(..) => [0, 1, 0],
        Op::ListSet(element) => [0, 1, element.size],
        Op::ListPush(shape) => [0, shape.size as u32, 0],
        _ => [0; 3],
    }
}

/// What an instruction computes, if it gives the same again for as long as its operands stay the same.
fn key_of(instruction: &Instruction) -> Option<Key> {
    let (claim, sizes): (_, &[u32]) = match &instruction.op {
        Op::Copy(size @ 1..) if instruction.consumes == 0 => (Claim::Copy, std::slice::from_ref(size)),
        &Op::Primitive(primitive) => (Claim::Primitive(primitive), primitive.operand_sizes()),
        Op::Address => (Claim::Address, &[1]),
        Op::ListLength => (Claim::Length, &[1]),
        &Op::ListGet(element @ Element { size: 1.., .. }) => (Claim::Element(element), &[1, 1]),
        Op::ListAddress { .. } => (Claim::ElementAddress, &[1, 1]),
        &Op::MapFind(_, access) => (Claim::MapValue(access), &[1, 1]),
        &Op::Find(machine, access) => (Claim::Find(machine, access), &[1]),
        _ => return None,
    };
    let span = |at: usize| sizes.get(at).map_or(Span::NONE, |&size| Span { place: instruction.operands[at], size });
    Some(Key { claim, operands: [0, 1, 2].map(span) })
}
