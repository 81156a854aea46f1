//! Typed code: what the compiler hands to an engine.
//!
//! An operand is a [`Place`], so an instruction reads a machine's variable or a constant as directly as a local.
//! A local with counted slots *owns* them exactly while it is live; `ownership` adds the retains and releases that
//! make this so.

use smallvec::SmallVec;
use versa_lang::check::BodyId;
use versa_lang::graph::{NodeId, OutputId};
use versa_lang::types::Type;

use super::chart::StateIndex;
use super::primitives::{Primitive, Test};
use crate::registry::{CallSite, Changes};
use crate::value::ShapeRef;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LocalId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Label(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct RoutineId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SiteId(pub u32);

/// The first of some slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub space: Space,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    Local(LocalId),
    /// The running machine's block.
    Machine,
    /// The world's block: the registers, then the file-level variables.
    World,
    /// The program's constants.
    Constant,
    /// The running machine's entity. Only `Copy`, `Retain`, `Release` and `Address` reach it.
    Entity,
    /// Where a local points. Those four reach it, and so does the first operand of a list operation or a thunk,
    /// at offset 0.
    Pointer(LocalId),
}

#[derive(Clone, Debug)]
pub(crate) struct Local {
    pub size: u32,
    /// A bit for each slot that is best kept in a register for floats.
    pub floats: u16,
    /// Its shape, if it owns counted slots.
    pub counted: Option<ShapeRef>,
    /// The local that it borrows from or points into, which lives as long as this one.
    pub owner: Option<LocalId>,
    pub position: Position,
    /// None if it points or borrows.
    pub ty: Option<Type>,
    pub origin: Origin,
}

/// What a local stands for in its routine's graph. Snapshots name a waiting handler's values by this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Temporary,
    Output(OutputId),
    /// A named part of what a loop keeps between rounds.
    Loop(NodeId, &'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Position {
    /// Not chosen yet.
    Anywhere,
    /// At this offset from the frame's start. Parameters come first.
    Frame(u32),
    /// At this offset in the frame of the next call.
    Outgoing(u32),
}

#[derive(Clone)]
pub(crate) struct Instruction {
    pub op: Op,
    pub out: Option<Place>,
    /// Whether `out` is a whole local whose old value is dead.
    pub defines: bool,
    pub operands: SmallVec<[Place; 3]>,
    /// How many of the last operands give up their references to the instruction.
    pub consumes: u32,
    /// The budget spent when it jumps; zero for a jump that can't be part of a loop.
    pub cost: u32,
    /// Whether a run may be left at it for a later frame: a `Suspend`, or a call of a routine that has one.
    pub pauses: bool,
    /// How many calls a `Call` counts as. From a function that is inlined into itself, it stands for that one too.
    pub levels: u8,
    pub proven: Proven,
    pub site: SiteId,
}

/// What a list operation needn't check.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Proven {
    /// The list isn't null.
    pub exists: bool,
    pub is_inside: bool,
    pub is_unshared: bool,
}

#[derive(Clone)]
pub(crate) enum Op {
    Label(Label),
    /// Starts the life of `out`, whose parts are written next. It makes no code.
    Declare,
    Jump(Label),
    /// `a, b`.
    Branch(Test, Label),
    /// `counter, limit`: adds one to the counter and jumps, unless that passes the end of the range.
    Step {
        inclusive: bool,
        body: Label,
    },
    /// `value`: jumps to the label at `value - first`, or to the last if there is none.
    Switch {
        first: i64,
        labels: Box<[Label]>,
    },

    /// `from -> out`: this many slots, bit for bit.
    Copy(u32),
    /// `from -> out`, which then owns the value. `ownership` turns it into a `Copy`, with or without retains.
    Clone(ShapeRef),
    /// `-> out`: this many zeros.
    Zero(u32),
    /// `slot`.
    Retain,
    /// `slot`.
    Release,
    /// `place -> pointer`.
    Address,
    Primitive(Primitive),

    /// `list -> length`.
    ListLength,
    /// `list, index -> out`: part of an element, bit for bit.
    ListGet(Element),
    /// `list, index, value`: overwrites part of an element, which has nothing counted in it.
    ListSet(Element),
    /// `list, index -> pointer` to an element that may be written.
    ListAddress {
        stride: u32,
    },
    /// `list, element`, which it consumes.
    ListPush(ShapeRef),

    /// `map, key -> pointer` to the value, in a map of this shape.
    MapFind(ShapeRef, Access),

    /// `handle -> pointer` to the entity, or to its machine that has this index.
    Find(Option<u32>, Access),
    /// `pointer`: runs what follows as that machine.
    Become,
    /// `first, second, rest -> out`, then any operands that only have to be alive.
    Thunk(Box<CallSite>),

    /// `arguments… -> out`. The arguments are in their outgoing positions.
    Call(RoutineId),
    /// `arguments…`, which take this many slots.
    TailCall(RoutineId, u32),
    /// `[result]` of this many slots.
    Return(u32),
    /// Ends a run that Rust started, with this answer.
    Finish(bool),
    /// `-> [message]`: ends the run for now. The thunk before it has said what to wait for.
    Suspend,
}

/// What something is looked up for. Each gives a pointer that would do for those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Access {
    /// The pointer is null if it isn't there. For the others that is a fault.
    Try,
    Read,
    /// A map is first made unshared.
    Write,
}

/// Which slots of a list's element are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Element {
    pub stride: u32,
    pub offset: u32,
    pub size: u32,
    /// Whether any of them is counted.
    pub is_counted: bool,
}

/// The node that an instruction came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Site {
    /// None in a routine that only runs other bodies.
    pub body: Option<BodyId>,
    pub node: NodeId,
    /// The input whose link converts, if it is that.
    pub input: Option<u32>,
    /// The call that this body was inlined at.
    pub caller: Option<SiteId>,
    /// In a machine's own code, the state that it is run for.
    pub state: StateIndex,
}

/// A function, a handler or the like.
#[derive(Clone, Default)]
pub(crate) struct Routine {
    pub code: Vec<Instruction>,
    pub locals: Vec<Local>,
    pub label_count: u32,
    /// In order, at the start of the frame. Where Rust reads a result, that is the last.
    pub parameters: Vec<LocalId>,
    /// The size of what it returns, and which of those slots are floats.
    pub result: (u32, u16),
    /// Whether other code calls it. If not, Rust starts it.
    pub is_called: bool,
    /// Whether it is `main` or a test.
    pub is_main: bool,
    /// Whether it is a function that changes nothing outside itself.
    pub is_pure: bool,
    /// The slots of the frame. A callee's starts one slot above, after the return address.
    pub frame: u32,
    /// The slots that it may touch, with those of outgoing arguments.
    pub extent: u32,
    /// The budget spent on calling it.
    pub cost: u32,
    /// Whether it is a machine's own code, a call of which counts against neither the budget nor the depth.
    pub is_free: bool,
    /// What to release if it faults or is cancelled.
    pub owned: Vec<Owned>,
    /// For each instruction that pauses, in order, the locals that are live across it.
    pub held: Vec<Vec<LocalId>>,
}

/// A local that owns its value on entry to each instruction of `start..end`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Owned {
    pub local: LocalId,
    pub start: u32,
    pub end: u32,
    /// Whether the last of those is a call that takes it, so that it is the callee's once the call is under way.
    pub passed: bool,
}

impl Place {
    pub fn local(local: LocalId) -> Place {
        Place { space: Space::Local(local), offset: 0 }
    }

    pub fn plus(self, slots: u32) -> Place {
        Place { offset: self.offset + slots, ..self }
    }

    /// The local that it is in, or is reached through.
    pub fn base(self) -> Option<LocalId> {
        match self.space {
            Space::Local(local) | Space::Pointer(local) => Some(local),
            _ => None,
        }
    }

    pub fn is_indirect(self) -> bool {
        matches!(self.space, Space::Entity | Space::Pointer(_))
    }
}

impl Routine {
    pub fn callees(&self) -> impl Iterator<Item = RoutineId> {
        self.code.iter().filter_map(|instruction| instruction.op.callee())
    }

    /// Only once its loops have been charged.
    pub fn has_loop(&self) -> bool {
        self.code.iter().any(|instruction| instruction.cost > 0)
    }

    pub fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count - 1)
    }

    /// For each label, whether anything jumps to it.
    pub fn jumped_to(&self) -> Vec<bool> {
        let mut is_target = vec![false; self.label_count as usize];
        self.code.iter().flat_map(|it| it.op.targets()).for_each(|label| is_target[label.0 as usize] = true);
        is_target
    }

    /// What has to stay alive for something that borrows from a place, or points to it.
    pub fn owner_of(&self, place: Place) -> Option<LocalId> {
        match place.space {
            Space::Local(local) => self.locals[local.index()].owner.or(Some(local)),
            Space::Pointer(pointer) => self.locals[pointer.index()].owner,
            _ => None,
        }
    }

    pub fn has_slots(&self, local: LocalId) -> bool {
        self.locals[local.index()].position != Position::Anywhere
    }

    pub fn slot_of(&self, local: LocalId) -> u32 {
        match self.locals[local.index()].position {
            Position::Frame(slot) => slot,
            Position::Outgoing(slot) => self.frame + 1 + slot,
            Position::Anywhere => unreachable!("every local that is mentioned has its slots"),
        }
    }
}

impl LocalId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Instruction {
    pub fn new(op: Op, operands: &[Place], site: SiteId) -> Instruction {
        let (operands, proven) = (operands.into(), Proven::default());
        Instruction {
            op,
            out: None,
            defines: false,
            operands,
            consumes: 0,
            cost: 0,
            pauses: false,
            levels: 0,
            proven,
            site,
        }
    }

    /// The local that it gives a new value.
    pub fn defined(&self) -> Option<LocalId> {
        self.out.filter(|_| self.defines).and_then(Place::base)
    }

    pub fn places(&self) -> impl Iterator<Item = Place> {
        self.operands.iter().copied().chain(self.out)
    }

    /// The operands that it may change where they are, itself or through a pointer that it makes.
    pub fn changed_in_place(&self) -> &[Place] {
        let count = match &self.op {
            Op::Thunk(site) if site.changes == Changes::Anything => self.operands.len().min(2),
            Op::Thunk(site) => usize::from(site.changes == Changes::First),
            Op::Address | Op::ListSet(_) | Op::ListAddress { .. } | Op::ListPush(_) => 1,
            Op::MapFind(_, Access::Write) | Op::Step { .. } | Op::Release => 1,
            _ => 0,
        };
        &self.operands[..count]
    }

    /// The locals that must be alive for it, with repeats.
    pub fn used<'a>(&'a self, locals: &'a [Local]) -> impl Iterator<Item = LocalId> + 'a {
        let places = self.operands.iter().copied().chain(self.out.filter(|_| !self.defines));
        places
            .filter_map(Place::base)
            .flat_map(|local| std::iter::successors(Some(local), |it| locals[it.index()].owner))
    }

    pub fn consumed(&self) -> impl Iterator<Item = LocalId> + '_ {
        self.operands[self.operands.len() - self.consumes as usize..].iter().filter_map(|place| place.base())
    }
}

impl Op {
    /// Whether its result may go straight to a place that is not a whole local made for it.
    pub fn can_write_to(&self, out: Place) -> bool {
        match self {
            Op::Copy(_) => true,
            Op::Primitive(primitive) if primitive.operand_sizes().len() > 2 => matches!(out.space, Space::Local(_)),
            Op::Primitive(_) | Op::ListLength | Op::ListGet(_) | Op::Thunk(_) | Op::Clone(_) => !out.is_indirect(),
            Op::Call(_) => matches!(out.space, Space::Local(_)),
            _ => false,
        }
    }

    pub fn callee(&self) -> Option<RoutineId> {
        if let Op::Call(callee) | Op::TailCall(callee, _) = *self { Some(callee) } else { None }
    }

    pub fn targets(&self) -> &[Label] {
        match self {
            Op::Jump(label) | Op::Branch(_, label) | Op::Step { body: label, .. } => std::slice::from_ref(label),
            Op::Switch { labels, .. } => labels,
            _ => &[],
        }
    }

    pub fn targets_mut(&mut self) -> &mut [Label] {
        match self {
            Op::Jump(label) | Op::Branch(_, label) | Op::Step { body: label, .. } => std::slice::from_mut(label),
            Op::Switch { labels, .. } => labels,
            _ => &mut [],
        }
    }

    pub fn falls_through(&self) -> bool {
        !matches!(self, Op::Jump(_) | Op::Switch { .. } | Op::TailCall(..) | Op::Return(_) | Op::Finish(_))
    }
}
