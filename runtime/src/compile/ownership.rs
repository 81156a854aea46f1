//! Adds the retains and releases that make each counted local own its value exactly while it is live.
//!
//! A local's last use hands its reference on, so a value that is only passed along is never counted, and a list
//! that one name holds stays unshared.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::ir::{Instruction, Label, Local, LocalId, Op, Owned, Place, Position, Routine, SiteId, Space};
use super::liveness::{Block, Liveness};

/// Must run before the locals are given their slots, while only parameters have a position in the frame.
pub(super) fn settle(routine: &mut Routine, liveness: &Liveness) {
    let old = std::mem::take(&mut routine.code);
    let mut pass = Pass {
        locals: &routine.locals,
        code: Vec::with_capacity(old.len()),
        owned: Vec::new(),
        since: FxHashMap::default(),
        live: vec![false; routine.locals.len()],
        site: old[0].site,
    };
    pass.enter(&liveness.blocks[0]);
    let mut detours = Vec::new();
    let mut old = old.into_iter();
    for (index, block) in liveness.blocks.iter().enumerate().skip(1) {
        let code = old.by_ref().take(block.code.len()).collect();
        let Some(mut last) = pass.block(block, code) else { continue };
        let dead_at = |target: &Block| -> Vec<LocalId> {
            let dead = |local: &LocalId| target.live_in.binary_search_by_key(&local.0, |it| it.0).is_err();
            pass.since.keys().copied().map(LocalId).filter(dead).collect()
        };
        for label in last.op.targets_mut() {
            let dead = dead_at(&liveness.blocks[liveness.label_blocks[label.0 as usize] as usize]);
            if !dead.is_empty() {
                detours.push((Label(routine.label_count), dead, std::mem::replace(label, Label(routine.label_count))));
                routine.label_count += 1;
            }
        }
        let after = if last.op.falls_through() { dead_at(&liveness.blocks[index + 1]) } else { Vec::new() };
        pass.code.push(last);
        after.into_iter().for_each(|local| pass.release(local));
    }
    pass.own_exactly(&[]);
    for (label, dead, target) in detours {
        pass.push(Op::Label(label), &[]);
        dead.into_iter().for_each(|local| pass.release(local));
        pass.push(Op::Jump(target), &[]);
    }
    (routine.code, routine.owned) = (pass.code, pass.owned);
}

struct Pass<'a> {
    locals: &'a [Local],
    code: Vec<Instruction>,
    owned: Vec<Owned>,
    /// The locals that own a value now, each with the instruction from which it has.
    since: FxHashMap<u32, u32>,
    /// All false between blocks.
    live: Vec<bool>,
    site: SiteId,
}

impl Pass<'_> {
    /// Releases the parameters that nothing uses, and empties the locals that only seem to be read before they are set.
    fn enter(&mut self, entry: &Block) {
        let is_parameter = |local: &Local| matches!(local.position, Position::Frame(_));
        for (local, id) in self.locals.iter().zip((0..).map(LocalId)).filter(|(local, _)| local.counted.is_some()) {
            let live = entry.live_out.binary_search_by_key(&id.0, |it| it.0).is_ok();
            if is_parameter(local) {
                self.since.insert(id.0, 0);
                if !live {
                    self.release(id);
                }
            } else if live {
                self.push(Op::Zero(local.size), &[]).out = Some(Place::local(id));
            }
        }
    }

    /// Rewrites a block. A jump that ends it is given back unwritten, as its edges may need releases.
    fn block(&mut self, block: &Block, code: Vec<Instruction>) -> Option<Instruction> {
        self.own_exactly(&block.live_in);
        for (mut instruction, dying) in code.iter().cloned().zip(self.deaths(block, &code)) {
            self.site = instruction.site;
            if !instruction.op.targets().is_empty() {
                return Some(instruction);
            }
            let mut retained = None;
            if let Op::Clone(shape) = instruction.op {
                let from = instruction.operands[0];
                let is_whole = |local: LocalId| from.offset == 0 && self.locals[local.index()].counted == Some(shape);
                let moves = matches!(from.space, Space::Local(local) if is_whole(local) && dying.contains(&local));
                instruction.op = Op::Copy(shape.size as u32);
                instruction.consumes = u32::from(moves);
                retained = instruction.out.filter(|_| !moves).map(|out| (out, shape));
            }
            let consumed: SmallVec<[LocalId; 4]> = instruction.consumed().collect();
            for &local in consumed.iter().filter(|local| !dying.contains(local)) {
                self.each_counted(local, Op::Retain);
            }
            let (defined, is_call) = (instruction.defined(), matches!(instruction.op, Op::Call(_)));
            self.code.push(instruction);
            for &local in consumed.iter().filter(|local| dying.contains(local)) {
                self.disown(local, is_call);
            }
            if let Some((out, shape)) = retained {
                shape.counted.iter().for_each(|&offset| _ = self.push(Op::Retain, &[out.plus(offset)]));
            }
            if let Some(local) = defined.filter(|local| self.locals[local.index()].counted.is_some()) {
                self.since.insert(local.0, self.code.len() as u32);
            }
            dying.into_iter().filter(|local| !consumed.contains(local)).for_each(|local| self.release(local));
        }
        None
    }

    /// For each instruction, the counted locals that it mentions and that are dead after it.
    fn deaths(&mut self, block: &Block, code: &[Instruction]) -> Vec<SmallVec<[LocalId; 2]>> {
        let counted = |local: &LocalId| self.locals[local.index()].counted.is_some();
        block.live_out.iter().for_each(|local| self.live[local.index()] = true);
        let mut deaths = vec![SmallVec::new(); code.len()];
        for (instruction, dying) in code.iter().zip(&mut deaths).rev() {
            if let Some(local) = instruction.defined().filter(counted) {
                dying.extend((!std::mem::take(&mut self.live[local.index()])).then_some(local));
            }
            for local in instruction.used(self.locals).filter(counted) {
                dying.extend((!std::mem::replace(&mut self.live[local.index()], true)).then_some(local));
            }
        }
        block.live_in.iter().for_each(|local| self.live[local.index()] = false);
        deaths
    }

    fn own_exactly(&mut self, locals: &[LocalId]) {
        let is_kept = |local: &u32| locals.binary_search_by_key(local, |it| it.0).is_ok();
        let gone: Vec<u32> = self.since.keys().copied().filter(|local| !is_kept(local)).collect();
        gone.into_iter().for_each(|local| self.disown(LocalId(local), false));
        locals.iter().for_each(|local| _ = self.since.entry(local.0).or_insert(self.code.len() as u32));
    }

    fn disown(&mut self, local: LocalId, passed: bool) {
        let end = self.code.len() as u32;
        self.owned.extend(self.since.remove(&local.0).map(|start| Owned { local, start, end, passed }));
    }

    fn release(&mut self, local: LocalId) {
        self.each_counted(local, Op::Release);
        self.disown(local, false);
    }

    fn each_counted(&mut self, local: LocalId, op: Op) {
        for &offset in self.locals[local.index()].counted.iter().flat_map(|shape| shape.counted.iter()) {
            self.push(op.clone(), &[Place::local(local).plus(offset)]);
        }
    }

    fn push(&mut self, op: Op, operands: &[Place]) -> &mut Instruction {
        self.code.push_mut(Instruction::new(op, operands, self.site))
    }
}
