//! Where scripts spend their time. The clock is read whenever another body or another kind of machine takes over.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use versa_lang::check::{BodyId, MachineId, StateId};
use versa_lang::graph::NodeKind;

use super::session::probes_of;
use crate::compile::probes::Probes;
use crate::value::Slot;
use crate::world::Engine;
use crate::world::observer::Observer;
use crate::{Error, Fault, Program, World};

/// Times one world. Its scripts run unoptimised and with probes, so trust the shares more than the times.
pub struct Profiler(Rc<RefCell<Clock>>);

/// Each list has the largest share first, and adds up to the total.
#[derive(Debug, Default)]
pub struct Profile {
    /// By kind of machine, with `main` for what runs outside any.
    pub machines: Vec<Share>,
    /// By the state whose handler or condition was running, with all that it called.
    pub states: Vec<Share>,
    /// By function or handler, without the script functions that it called.
    pub functions: Vec<Share>,
}

/// One line of a [`Profile`].
#[derive(Debug, Default)]
pub struct Share {
    /// The machine, state or function.
    pub name: String,
    /// Its time, with that of the library and host functions that it called.
    pub time: Duration,
    /// How many functions and handlers began in it.
    pub calls: u64,
}

type Owner = (Option<MachineId>, Option<StateId>, BodyId);

struct Clock {
    program: Arc<Program>,
    running: Option<(Owner, Instant)>,
    spent: FxHashMap<Owner, (Duration, u64)>,
    /// By names, which outlast a reload.
    totals: [FxHashMap<String, (Duration, u64)>; 3],
}

impl Clock {
    fn switch_to(&mut self, owner: Option<Owner>) {
        let now = Instant::now();
        if let Some((last, since)) = std::mem::replace(&mut self.running, owner.map(|owner| (owner, now))) {
            self.spent.entry(last).or_default().0 += now - since;
        }
    }

    fn add_up(&mut self) {
        let checked = &self.program.checked;
        for ((machine, state, body), (time, calls)) in self.spent.drain() {
            let machine = machine.map_or("main".into(), |it| checked[checked[it].root].name.to_string());
            let state = state.map_or(machine.clone(), |state| checked.state_path(state));
            for (totals, name) in self.totals.iter_mut().zip([machine, state, checked.describe(body)]) {
                let total = totals.entry(name).or_default();
                *total = (total.0 + time, total.1 + calls);
            }
        }
    }
}

impl Observer for RefCell<Clock> {
    fn statement(&self, engine: &mut Engine, index: usize, _: *const Slot) -> Result<(), Fault> {
        let Some(mut clock) = self.try_borrow_mut().ok().filter(|it| std::ptr::eq(&*it.program, engine.program()))
        else {
            return Ok(());
        };
        let (statement, machine) = (&probes_of(engine).statements[index], engine.registers().machine.chart().machine);
        let (body, last) = (&engine.program().checked[statement.body], clock.running.map(|it| it.0));
        let callers_state = last.filter(|last| statement.is_called && last.0 == machine).and_then(|last| last.1);
        let is_function = matches!(body.role, versa_lang::check::Role::Function(_));
        let state = if is_function { callers_state.or(body.scope.state) } else { body.scope.state.or(callers_state) };
        let owner = (machine, state, statement.body);
        if last != Some(owner) {
            clock.switch_to(Some(owner));
        }
        if matches!(body.graph[statement.node].kind, NodeKind::Entry) {
            clock.spent.entry(owner).or_default().1 += 1;
        }
        Ok(())
    }
}

impl Profiler {
    /// It fails if the world can't be reloaded, and leaves it as it was.
    pub fn attach(world: &mut World) -> Result<Profiler, Error> {
        world.start_observing(Probes::new(false))?;
        let (program, (spent, totals)) = (world.program().clone(), Default::default());
        let clock = Rc::new(RefCell::new(Clock { program, running: None, spent, totals }));
        world.enter(|engine| engine.observer = Some(clock.clone()));
        Ok(Profiler(clock))
    }

    /// Times the scripts that `work` runs, such as in one frame.
    pub fn measure<R>(&mut self, world: &mut World, work: impl FnOnce(&mut World) -> R) -> R {
        let mut clock = self.0.borrow_mut();
        if !Arc::ptr_eq(&clock.program, world.program()) {
            clock.add_up();
            clock.program = world.program().clone();
        }
        clock.running = None;
        drop(clock);
        let result = work(world);
        self.0.borrow_mut().switch_to(None);
        result
    }

    /// All that has been measured so far.
    pub fn profile(&self) -> Profile {
        let mut clock = self.0.borrow_mut();
        clock.add_up();
        let [machines, states, functions] = clock.totals.each_ref().map(|totals| {
            let share = |(name, &(time, calls)): (&String, _)| Share { name: name.clone(), time, calls };
            let mut shares: Vec<Share> = totals.iter().map(share).collect();
            shares.sort_by(|a, b| (b.time, &a.name).cmp(&(a.time, &b.name)));
            shares
        });
        Profile { machines, states, functions }
    }

    /// Gives the world its ordinary program again.
    pub fn detach(self, world: &mut World) -> Result<(), Error> {
        world.stop_observing()
    }
}

/// Three tables, each of the twenty largest shares.
impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_ROWS: usize = 20;
        let total = self.machines.iter().map(|it| it.time).sum::<Duration>().max(Duration::from_nanos(1));
        for (heading, shares) in [("machine", &self.machines), ("state", &self.states), ("function", &self.functions)] {
            writeln!(f, "\n{:>10} {:>6} {:>10}  {heading}", "ms", "%", "calls")?;
            for Share { name, time, calls } in shares.iter().take(MOST_ROWS) {
                let (milliseconds, share) = (time.as_secs_f64() * 1e3, time.div_duration_f64(total) * 100.0);
                writeln!(f, "{milliseconds:>10.3} {share:>6.1} {calls:>10}  {name}")?;
            }
            if let Some(more @ 1..) = shares.len().checked_sub(MOST_ROWS) {
                writeln!(f, "{:>30}… and {more} more", "")?;
            }
        }
        Ok(())
    }
}
