//! Takes the turns of independent machines on several threads: see [`independence`](crate::compile::independence).

use std::mem::offset_of;
use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::clock::ClockSetter;
use super::due::{Due, WINDOW};
use super::engine::Scheduled;
use super::{Engine, Entity, Header, Instance};
use crate::EngineChoice;
use crate::interpreter::{Exit, REGISTER_SLOTS, Registers};
use crate::value::Slot;

/// Waking the threads takes about as long as a few hundred turns, so fewer machines than this stay on one.
const FEWEST_SHARED: usize = 2000;

/// A turn that makes more calls than this inside one another is taken in order.
const DEEPEST: usize = 32;

/// Undoing a turn and taking it again, on a thread that has to fetch it, costs about what sharing this many gains.
const TURNS_PER_UNDOING: usize = 25;

/// How many frames sharing is left untried after one in which it has not paid. Each such frame doubles it, and each
/// that pays takes one off.
const SHORTEST_REST: u32 = 8;
const LONGEST_REST: u32 = 256;

/// The slots of an entity that its machine may write.
const OWN_MEMBERS: Range<usize> = offset_of!(Entity, position) / 8..offset_of!(Entity, serial) / 8;

/// A program's threads, which start when they are first needed.
#[derive(Default)]
pub(crate) struct Threads(OnceLock<Option<rayon::ThreadPool>>);

/// Where sharing is worth trying.
#[derive(Default)]
pub(super) struct Sharing {
    /// Stretches of the schedule with only independent machines, and what the schedule was like when they were found.
    stretches: Vec<Range<usize>>,
    found_for: (u64, usize),
    /// How many more frames it is left untried, and how many it was the last time.
    rest: u32,
    last_rest: u32,
}

/// What the threads did.
#[derive(Default)]
struct Tally {
    taken: usize,
    /// The places in the schedule of the turns that have to be taken in order.
    left: Vec<usize>,
    /// Each thread's copy of each counter, with its offset.
    counts: Vec<(u32, Slot)>,
}

struct Shared<T>(T);

// SAFETY: the threads only read the engine and each machine goes to one of them, while the world's own thread does
// nothing else. The code that they run counts no reference, and writes only its machine and that one's own entity.
unsafe impl<T> Sync for Shared<T> {}

impl<T> Shared<T> {
    fn get(&self) -> &T {
        &self.0
    }
}

impl Engine {
    fn fewest_shared(&self) -> usize {
        if self.program().compiled.engine == EngineChoice::Eager { 1 } else { FEWEST_SHARED }
    }

    /// The stretches of the schedule to share out in this frame.
    #[inline]
    pub(super) fn stretches_to_share(&mut self) -> Vec<Range<usize>> {
        if self.schedule.len() < self.fewest_shared() || !self.program().compiled.has_independent_machines {
            return Vec::new();
        }
        if self.sharing.rest > 0 {
            self.sharing.rest -= 1;
            return Vec::new();
        }
        let now = (self.machines_spawned, self.schedule.len());
        if std::mem::replace(&mut self.sharing.found_for, now) != now {
            self.sharing.stretches = self.find_stretches();
            if self.sharing.stretches.is_empty() {
                self.rest_sharing();
            }
        }
        self.sharing.stretches.clone()
    }

    fn find_stretches(&self) -> Vec<Range<usize>> {
        let is_alone = |machine: Instance| machine.entity.machines == Some(machine) && machine.next.is_none();
        let is_independent = |it: Instance| it.chart().independent.is_some_and(|own| !own.uses_entity || is_alone(it));
        let mut start = 0;
        let stretches = self.schedule.split(|it| !it.machine.is_none_or(is_independent)).map(|stretch| {
            start += stretch.len() + 1;
            start - 1 - stretch.len()..start - 1
        });
        // Each thread copies the file-level variables and the constants, which must not take longer than the turns.
        let fewest = self.fewest_shared().max(self.block_slots() / 16 * usize::from(self.fewest_shared() > 1));
        stretches.filter(|stretch| stretch.len() >= fewest).collect()
    }

    fn rest_sharing(&mut self) {
        if self.fewest_shared() > 1 {
            self.sharing.last_rest = (self.sharing.last_rest * 2).clamp(SHORTEST_REST, LONGEST_REST);
            self.sharing.rest = self.sharing.last_rest;
        }
    }

    fn block_slots(&self) -> usize {
        self.program().compiled.constants_start as usize + self.program().compiled.constants.slots.len()
    }

    fn counter(&mut self, offset: u32) -> &mut i64 {
        // SAFETY: a counter is an `int` in the world's block.
        unsafe { &mut *self.block().cast_mut().add(offset as usize).cast() }
    }

    /// Takes the turns of a stretch, in a frame that ends at `count`.
    pub(super) fn share_turns(&mut self, stretch: Range<usize>, count: usize) {
        let (program, engine) = (self.program(), Shared(self.registers_for_host()));
        let build = || rayon::ThreadPoolBuilder::new().num_threads(program.compiled.threads - 1).build().ok();
        // An earlier turn may have put a second machine on an entity.
        let is_as_found = self.sharing.found_for.0 == self.machines_spawned;
        // Near an overflow, the order of the additions would matter.
        let has_room = program.compiled.counters.iter().all(|&it| self.counter(it).unsigned_abs() < 1 << 62);
        let Some(pool) = program.threads.0.get_or_init(build).as_ref().filter(|_| is_as_found && has_room) else {
            self.rest_sharing();
            return self.take_turns(stretch, count);
        };
        self.awaiting_turn = stretch.end..count;
        let mut schedule = std::mem::take(&mut self.schedule);
        let batch = WINDOW.min(self.fewest_shared());
        let batches = schedule[stretch.clone()].chunks_mut(batch).zip(stretch.step_by(batch));
        let (batches, total) = (Shared(Mutex::new(batches)), Mutex::new(Tally::default()));
        // The world's own thread starts from the front and the others from the back, so each keeps to much the same
        // machines from frame to frame, and finds them in its cache.
        let work = |is_first: bool| {
            let next = || {
                let mut batches = batches.get().lock().unwrap_or_else(PoisonError::into_inner);
                if is_first { batches.next() } else { batches.next_back() }
            };
            // SAFETY: they are the registers of an engine that waits for the threads.
            let mut worker = unsafe { Worker::new(*engine.get()) };
            std::iter::from_fn(next).for_each(|(batch, start)| worker.take_turns(batch, start));
            let mut total = total.lock().unwrap_or_else(PoisonError::into_inner);
            total.taken += worker.tally.taken;
            total.left.append(&mut worker.tally.left);
            total.counts.extend(program.compiled.counters.iter().map(|&it| (it, worker.slots[it as usize])));
        };
        pool.in_place_scope(|scope| {
            (0..pool.current_num_threads()).for_each(|_| scope.spawn(|_| work(false)));
            work(true);
        });
        self.schedule = schedule;
        let Tally { taken, mut left, counts } = total.into_inner().unwrap_or_else(PoisonError::into_inner);
        let gains: Vec<_> = counts.into_iter().map(|(it, count)| (it, count as i64 - *self.counter(it))).collect();
        gains.into_iter().for_each(|(counter, gain)| *self.counter(counter) += gain);
        match taken >= FEWEST_SHARED / 2 + TURNS_PER_UNDOING * left.len() {
            true => self.sharing.last_rest = self.sharing.last_rest.saturating_sub(1),
            false => self.rest_sharing(),
        }
        left.sort_unstable();
        left.into_iter().for_each(|order| self.take_turns(order..order + 1, count));
    }
}

/// One thread's own registers, variables and stack.
struct Worker<'e> {
    engine: &'e Engine,
    /// A copy of the world's block, and then the stack.
    slots: Vec<Slot>,
    stack: usize,
    calls_left: i64,
    clocks: ClockSetter,
    /// A machine and its entity as they were before its turn.
    before: Vec<Slot>,
    /// The counters, likewise.
    counted: Vec<Slot>,
    tally: Tally,
}

impl<'e> Worker<'e> {
    unsafe fn new(world: *const Registers) -> Worker<'e> {
        // SAFETY: as the caller promises.
        let (world, engine) = unsafe { (&*world, &*(*world).engine) };
        let (stack, largest) = (engine.block_slots(), engine.program().code.largest_frame + 1);
        let usable = (DEEPEST * largest).min(1 << 12);
        let mut slots = vec![0; stack + usable + 2 * largest];
        let (variables, start) = (REGISTER_SLOTS as usize, slots.as_mut_ptr());
        // SAFETY: there is room for the block and the stack.
        unsafe {
            start.add(variables).copy_from(engine.block().add(variables), stack - variables);
            let Registers { engine, frame, real_delta, world_scale, .. } = *world;
            let blank = Registers::new(world.machine, start.add(stack + usable));
            start.cast::<Registers>().write(Registers { engine, frame, real_delta, world_scale, ..blank });
        }
        let calls_left = engine.calls_left.min(DEEPEST as i64);
        let (clocks, counted) = (ClockSetter::new(engine.clocks.current), Vec::new());
        Worker { engine, slots, stack, calls_left, clocks, before: Vec::new(), counted, tally: Tally::default() }
    }

    fn take_turns(&mut self, batch: &mut [Scheduled], start: usize) {
        let mut due = Due::new();
        for at in 0..due.list(batch, self.engine.clocks.current.time.seconds, self.engine.main) {
            let (machine, order) = (due.get(at), due.get(at).order as usize);
            due.fetch_after(at, machine.chart(), &self.engine.entities);
            match self.try_turn(machine) {
                Some(wake) => (batch[order - start].wake, self.tally.taken) = (wake, self.tally.taken + 1),
                None => self.tally.left.push(order),
            }
        }
    }

    /// Gives the time of the machine's next turn, or else leaves it as it was.
    #[inline(always)]
    fn try_turn(&mut self, machine: Instance) -> Option<f64> {
        let (engine, chart) = (self.engine, machine.chart());
        let own = chart.independent.filter(|_| machine.inbox.is_empty() && machine.is_running())?;
        let (size, members) = (chart.size as usize, if own.uses_entity { OWN_MEMBERS.len() } else { 0 });
        self.before.reserve(size + OWN_MEMBERS.len());
        let counters = &engine.program().compiled.counters;
        self.counted.clear();
        self.counted.extend(counters.iter().map(|&counter| self.slots[counter as usize]));
        let (before, block) = (self.before.as_mut_ptr(), self.slots.as_mut_ptr());
        // SAFETY: there is room for both copies, the routine is the chart's, and the block starts with registers.
        unsafe {
            let (entity, registers) = (machine.entity.slots().add(OWN_MEMBERS.start), block.cast::<Registers>());
            before.copy_from_nonoverlapping(machine.slots(), size);
            if own.uses_entity {
                before.add(size).copy_from_nonoverlapping(entity, OWN_MEMBERS.len());
            }
            machine.start_frame(chart, &mut self.clocks);
            ((*registers).fuel, (*registers).steps, (*registers).calls_left) = (engine.budget(), 0, self.calls_left);
            let exit = engine.program().code.start(own.turn).run(block.add(self.stack), machine, registers);
            if exit != Exit::Faulted {
                return Some(machine.next_wake(chart, exit == Exit::No, (*registers).seconds));
            }
            ((*registers).fault, (*registers).trail) = (None, Vec::new());
            // What is pending may have been made just now, and holds only scratch work.
            let pending = Header::PENDING / size_of::<Slot>();
            *before.add(pending) = *machine.slots().add(pending);
            machine.slots().copy_from_nonoverlapping(before, size);
            counters.iter().zip(&self.counted).for_each(|(&counter, &count)| *block.add(counter as usize) = count);
            entity.copy_from_nonoverlapping(before.add(size), members);
        }
        None
    }
}
