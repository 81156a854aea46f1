//! The state of one world, and the running of compiled code in it.

use std::alloc::{self, Layout};
use std::any::TypeId;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use versa_lang::config::Limits;

use super::Settings;
use super::clock::Clocks;
use super::entities::{Entities, Handle};
use super::host::Host;
use super::instance::{Instance, Pool};
use super::queue::{Letters, Queue};
use super::stage::{Indexes, Stage};
use super::stepping::Asked;
use super::storage::Storage;
use super::waits::Wake;
use crate::compile::chart::StateIndex;
use crate::compile::ir::RoutineId;
use crate::interpreter::{Exit, Instruction, Registers, execute};
use crate::registry::Lent;
use crate::value::{Slot, Text, heap};
use crate::{EntityKey, Fault, Object, Program};

pub(crate) struct Engine {
    pub entities: Entities,
    pub host: Box<dyn Host>,
    /// Scratch space for putting a string together.
    pub buffer: String,
    /// What the running handler waits for next, or last waited for.
    pub wake: Wake,
    /// The bytes of the reservations that have been dropped, and still count.
    pub refunds: Arc<std::sync::atomic::AtomicUsize>,
    /// The loaded assets, by type and path.
    pub assets: FxHashMap<TypeId, FxHashMap<Box<str>, Object>>,
    /// Who hears the probes of a debugging program.
    pub observer: Option<Rc<dyn super::observer::Observer>>,

    pub(super) stage: Stage,
    pub(super) indexes: Indexes,
    pub(super) storage: Rc<Storage>,
    /// The handle of each entity that is in the storage.
    pub(super) handles: FxHashMap<EntityKey, Handle>,
    /// The destroyed entities that the game's own storage has yet to hear of.
    pub(super) despawned: Vec<EntityKey>,

    /// The machines in spawn order, with gaps where some have been destroyed.
    pub(super) schedule: Vec<Scheduled>,
    pub(super) gaps: usize,
    /// The part of the schedule that this frame has yet to reach.
    pub(super) awaiting_turn: Range<usize>,
    /// The end of the part whose due machines have been listed, or zero once another of those has been woken.
    pub(super) listed_until: usize,
    pub(super) sharing: super::threads::Sharing,
    pub(super) clocks: Clocks,
    /// The messages to all that arrive in the next frame, for the machines that are spawned before it.
    pub(super) broadcasts: Queue,
    pub(super) letters: Letters,
    pub(super) rescaled: Vec<(Handle, u32)>,
    /// The entities to destroy, in call order.
    pub(super) doomed: Vec<Handle>,
    /// Scratch space for walking a tree of entities.
    pub(super) dying: Vec<Handle>,
    /// Kept from one halt to the next, so that finishing allocates nothing.
    pub(super) spare_halt: Option<Fault>,
    pub(super) pools: Vec<Pool>,
    pub(super) spare_stacks: Vec<Vec<Slot>>,
    /// The machine that `main` and tests run as.
    pub(super) main: Instance,
    pub(super) machines_spawned: u64,
    pub(super) faults: usize,
    pub(super) limits: Limits,
    pub(super) seed: u64,
    pub(super) tracing: bool,
    /// Whether `main` is running for a host that runs its frames, and the frames that it waits for.
    pub(super) is_stepped: bool,
    pub(super) asked: Option<Asked>,

    /// Where on the stack a run starts, and how many calls it may make.
    pub(super) base: *mut Slot,
    pub(super) calls_left: i64,
    /// Where the innermost [`Engine::nested`] work started. A handler's base is above its machine's own frames.
    pub(super) nested_base: *mut Slot,
    /// The registers, the file-level variables and the constants.
    block: Block,
    stack: Block,
    /// Last, because all the above points into it.
    program: Arc<Program>,
}

#[derive(Clone, Copy)]
pub(super) struct Scheduled {
    /// The world's time from which the machine needs a turn.
    pub wake: f64,
    pub machine: Option<Instance>,
}

/// The machine's turn can't go on: it has failed or finished, or is stuck in a cycle.
pub(crate) struct Halt;

/// Zeroed slots, whose pages cost nothing until they are touched.
struct Block(*mut Slot, Layout);

impl Block {
    fn new(slots: usize) -> Block {
        let layout = Layout::array::<Slot>(slots).expect("the size is bounded by the program's limits");
        // SAFETY: neither block is empty.
        let slots = unsafe { alloc::alloc_zeroed(layout) };
        if slots.is_null() {
            alloc::handle_alloc_error(layout);
        }
        Block(slots.cast(), layout)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(self.0.cast(), self.1) }
    }
}

impl Engine {
    /// Where native code finds the entities.
    pub const ENTITIES: usize = std::mem::offset_of!(Engine, entities);

    /// The caller's meter must have room for the program's constants.
    pub(super) fn new(program: Arc<Program>, settings: Settings, host: Box<dyn Host>) -> Result<Engine, Fault> {
        let Settings { limits, seed, trace } = settings;
        let (compiled, entities) = (&program.compiled, Entities::default());
        let mut pools: Vec<Pool> = compiled.charts.iter().map(|_| Pool::default()).collect();
        let main_chart = compiled.charts.len() - 1;
        let texts = compiled.constants.texts.iter().map(|(text, &offset)| Ok((Text::new(text)?, offset)));
        let texts = texts.collect::<Result<Vec<_>, Fault>>()?;
        let mut main = pools[main_chart].take(&compiled.charts[main_chart], entities.stand_in(), seed)?;
        main.handle = Handle(0);

        // Past the limit there is room for a message, a frame and that frame's outgoing arguments.
        let largest_message = program.message_shapes.iter().map(|shape| shape.size).max().unwrap_or(0);
        let largest = program.code.largest_frame + largest_message + 1;
        // A machine's own code takes frames that don't count as calls: a few for each spawn and each level of states.
        let usable = (largest * (3 * limits.call_depth as usize + 1000)).min(heap::room() / 4 / size_of::<Slot>());
        let stack = Block::new(usable + 3 * largest);
        let block = Block::new(compiled.constants_start as usize + compiled.constants.slots.len());
        // SAFETY: the block has room for the registers, and for the constants at their offset.
        unsafe {
            block.0.cast::<Registers>().write(Registers::new(main, stack.0.add(usable)));
            let constants = block.0.add(compiled.constants_start as usize);
            constants.copy_from(compiled.constants.slots.as_ptr(), compiled.constants.slots.len());
            texts.into_iter().for_each(|(text, offset)| *constants.add(offset as usize) = text.into_slot());
        }
        Ok(Engine {
            entities,
            host,
            buffer: String::new(),
            wake: Wake::Frame,
            refunds: Arc::default(),
            assets: FxHashMap::default(),
            observer: None,
            stage: Stage::default(),
            indexes: Indexes::default(),
            storage: Rc::new(Storage {
                lent: Lent::default(),
                built_in: Default::default(),
                own: program.registry.scene,
                has_updates: false.into(),
                holders: Default::default(),
            }),
            handles: FxHashMap::default(),
            despawned: Vec::new(),
            schedule: Vec::new(),
            gaps: 0,
            awaiting_turn: 0..0,
            listed_until: 0,
            sharing: Default::default(),
            clocks: Clocks::default(),
            broadcasts: Queue::default(),
            letters: Letters::new(&program.message_shapes),
            rescaled: Vec::new(),
            doomed: Vec::new(),
            dying: Vec::new(),
            spare_halt: None,
            pools,
            spare_stacks: Vec::new(),
            main,
            machines_spawned: 0,
            faults: 0,
            limits,
            seed,
            tracing: trace,
            is_stepped: false,
            asked: None,
            base: stack.0,
            nested_base: stack.0,
            calls_left: limits.call_depth.into(),
            block,
            stack,
            program,
        })
    }

    /// The program is shared and never changes, and this engine holds it until it is dropped.
    #[inline(always)]
    pub(crate) fn program<'p>(&self) -> &'p Program {
        // SAFETY: as above; no caller lets the reference leave the engine.
        unsafe { &*Arc::as_ptr(&self.program) }
    }

    pub(super) fn shared_program(&self) -> &Arc<Program> {
        &self.program
    }

    pub(super) fn settings(&self) -> Settings {
        Settings { limits: self.limits, seed: self.seed, trace: self.tracing }
    }

    /// The last frame's number and its unscaled seconds.
    pub(super) fn frame_and_step(&self) -> (u64, f64) {
        // SAFETY: the registers start the block.
        let registers = unsafe { &*self.block.0.cast::<Registers>() };
        (registers.frame as u64, registers.real_delta)
    }

    /// The world's block, which the offsets of file-level variables count from.
    pub(super) fn block(&self) -> *const Slot {
        self.block.0
    }

    /// How far up the stack a frame is. Unlike its address, that is the same in a restored world.
    pub(super) fn height(&self, frame: *const Slot) -> usize {
        frame.addr().saturating_sub(self.stack.0.addr())
    }

    /// Whether no script code is under the run that is going on.
    pub(super) fn is_at_top(&self) -> bool {
        self.base == self.stack.0
    }

    #[inline(always)]
    pub(super) fn registers(&mut self) -> &mut Registers {
        // SAFETY: they start the block.
        unsafe { &mut *self.block.0.cast() }
    }

    /// The scratch string, emptied. One that has grown large is let go.
    pub fn take_buffer(&mut self) -> String {
        let mut buffer = std::mem::take(&mut self.buffer);
        buffer.clear();
        buffer.shrink_to(1 << 16);
        buffer
    }

    /// Runs `work` on top of the script code that has called into the engine, which then goes on as it was.
    pub(super) fn nested<R>(&mut self, work: impl FnOnce(&mut Engine) -> R) -> R {
        let Registers { fuel, calls_left, top, machine, steps, horizon, seconds, .. } = *self.registers();
        let outer = (self.base, self.nested_base, self.calls_left, self.wake);
        (self.base, self.nested_base, self.calls_left) = (top, top, calls_left - 1);
        self.registers().calls_left = calls_left - 1;
        let result = versa_lang::with_stack(|| work(self));
        (self.base, self.nested_base, self.calls_left, self.wake) = outer;
        let registers = self.registers();
        (registers.fuel, registers.calls_left, registers.top, registers.machine) = (fuel, calls_left, top, machine);
        (registers.steps, registers.horizon, registers.seconds) = (steps, horizon, seconds);
        result
    }

    /// Runs handlers for the machine's own code that has called into the engine, on its budget.
    #[inline(always)]
    pub(crate) fn above<R>(&mut self, work: impl FnOnce(&mut Engine) -> Result<R, Halt>) -> Result<R, Fault> {
        let Registers { top, machine, .. } = *self.registers();
        let outer = std::mem::replace(&mut self.base, top);
        let result = work(self);
        (self.base, self.registers().machine) = (outer, machine);
        result.map_err(|Halt| self.halt())
    }

    /// What ends the running machine's turn, once the cause has been dealt with.
    pub(crate) fn halt(&mut self) -> Fault {
        self.spare_halt.take().unwrap_or_else(Fault::halt)
    }

    /// Fails if the calling script has no room left for [`Engine::nested`].
    #[inline]
    pub(super) fn check_depth(&mut self) -> Result<(), Fault> {
        let registers = self.registers();
        if registers.calls_left <= 0 || registers.top > registers.stack_limit { Err(Fault::too_deep()) } else { Ok(()) }
    }

    /// Runs `main`, a test or a file-level variable's value, and tells whether it ran to its end.
    pub(super) fn run_outside_machines(&mut self, routine: RoutineId) -> bool {
        self.start_from_host();
        self.registers().fuel = i64::MAX;
        self.run(self.main, 0, routine).is_ok()
    }

    /// Sets a file-level variable, with one frame's budget of work.
    pub(super) fn set_up(&mut self, routine: RoutineId) -> Result<(), crate::Error> {
        self.start_from_host();
        match self.execute(self.program().code.entry(routine), self.base, self.main) {
            Exit::Faulted => Err(self.host_call_faulted()),
            _ => Ok(()),
        }
    }

    /// Makes the registers what they would be in a call from `main`, with one frame's budget.
    #[inline(always)]
    pub(super) fn start_from_host(&mut self) {
        debug_assert!(self.base == self.stack.0);
        let (calls_left, top, machine) = (self.calls_left, self.base, self.main);
        self.start_turn();
        let registers = self.registers();
        (registers.calls_left, registers.top, registers.machine) = (calls_left, top, machine);
    }

    /// The registers, for code that reaches the engine through them and not through `self`.
    #[inline(always)]
    pub(super) fn registers_for_host(&mut self) -> *mut Registers {
        let registers = self.block.0.cast::<Registers>();
        // SAFETY: they start the block.
        unsafe { (*registers).engine = self };
        registers
    }

    /// Gives a machine its budget for a frame, a spawn or its exit.
    #[inline(always)]
    pub(super) fn start_turn(&mut self) {
        (self.registers().fuel, self.registers().steps) = (self.budget(), 0);
    }

    #[inline(always)]
    pub(super) fn budget(&self) -> i64 {
        self.limits.work_per_frame.min(i64::MAX as u64) as i64
    }

    /// Runs a routine of `state`, whose parameters are at the base, and gives its answer.
    #[inline(always)]
    pub(crate) fn run(&mut self, machine: Instance, state: StateIndex, routine: RoutineId) -> Result<bool, Halt> {
        self.wake = Wake::Frame;
        let base = self.base;
        // SAFETY: as in `execute`.
        match unsafe { self.program().code.start(routine).run(base, machine, self.registers_for_host()) } {
            Exit::No => Ok(false),
            Exit::Yes => Ok(true),
            Exit::Suspended => self.add_waiter(machine, state, base).map(|()| false),
            _ => Err(self.faulted(machine, state, base)),
        }
    }

    #[inline(always)]
    pub(super) fn execute(&mut self, instruction: *const Instruction, frame: *mut Slot, machine: Instance) -> Exit {
        // SAFETY: the routines of a chart are run only on its instances, in frames at or above the base, which is
        // below the stack's limit by the checks in `check_depth`.
        unsafe { execute(instruction, frame, machine, self.registers_for_host()) }
    }

    /// How many calls were under way when the last run stopped. The count is then set back for the next.
    #[inline]
    pub(super) fn take_depth(&mut self) -> u32 {
        let calls_left = self.calls_left;
        (calls_left - std::mem::replace(&mut self.registers().calls_left, calls_left)) as u32
    }

    /// Takes a machine that has failed, finished or exited off the schedule, and drops what was waiting for it.
    pub(crate) fn stop(&mut self, mut machine: Instance) {
        self.schedule[machine.order as usize].wake = f64::INFINITY;
        machine.inbox.clear(&mut self.letters);
        if let Some(pending) = machine.pending_if_any() {
            pending.requests.clear();
            pending.own_messages.clear(&mut self.letters);
            self.cancel_waiters(machine, None);
        }
    }

    /// Gets a machine ready for a call or a change from outside.
    #[inline(always)]
    pub(crate) fn prepare_visit(&mut self, machine: Instance) {
        self.set_clocks(machine);
        if machine.chart().wakes_on_write {
            self.wake_up(machine);
        }
    }

    #[inline(always)]
    pub(super) fn reschedule(&mut self, machine: Instance, wake: f64) {
        let order = machine.order as usize;
        self.schedule[order].wake = wake;
        if (self.awaiting_turn.start..self.listed_until).contains(&order) {
            self.listed_until = 0;
        }
    }

    #[inline(always)]
    pub(crate) fn wake_up(&mut self, machine: Instance) {
        if machine.is_running() {
            self.reschedule(machine, f64::NEG_INFINITY);
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        let program = self.program();
        for machine in self.schedule.clone().into_iter().filter_map(|scheduled| scheduled.machine) {
            self.stop(machine);
            self.recycle(machine);
        }
        self.cancel_waiters(self.main, None);
        self.broadcasts.clear(&mut self.letters);
        self.pools[program.compiled.charts.len() - 1].give(self.main);
        // SAFETY: the variables are valid, if only as zeros, and the world owns them and its copies of the constants.
        unsafe {
            for global in &program.compiled.globals {
                program
                    .shapes
                    .of(program.checked[global.variable].ty)
                    .release(self.block.0.add(global.offset as usize));
            }
            for offset in program.compiled.constants.texts.values() {
                heap::release(*self.block.0.add((program.compiled.constants_start + offset) as usize));
            }
        }
    }
}
