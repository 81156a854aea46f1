//! Spawning machines and destroying entities.

use super::engine::Scheduled;
use super::entities::EntityRef;
use super::instance::{EXITED, FAILED};
use super::{Engine, Event, Handle, Header, Instance};
use crate::compile::chart::ROOT;
use crate::value::{self, Slot, heap};
use crate::{Fault, FaultKind};

/// What a spawn takes from the spawner's budget. The new machine's own code has a budget of its own.
const SPAWN_WORK: usize = 100;

/// How many machines one sweep may both spawn and destroy. Exit handlers could otherwise keep it going for ever.
const MOST_SPAWNED_IN_SWEEP: usize = 100_000;

impl Engine {
    /// Takes over the references in `arguments`, unless it fails.
    ///
    /// # Safety
    /// `arguments` must point to values of the machine's parameters.
    pub(crate) unsafe fn spawn_from_script(
        &mut self,
        caller: Instance,
        chart: u32,
        on: Option<Handle>,
        arguments: *const Slot,
    ) -> Result<Handle, Fault> {
        self.check_depth()?;
        value::spend(&mut self.registers().fuel, SPAWN_WORK)?;
        let machine = self.add_machine(chart, on)?;
        let (handle, parameters) = (machine.handle, &machine.chart().parameters);
        // SAFETY: the parameters lie side by side in the instance, as they do in the arguments.
        unsafe { value::copy(arguments, machine.slots().add(parameters.start as usize), parameters.len()) };
        self.nested(|engine| {
            if engine.tracing {
                engine.trace(machine, Event::Spawn, "");
            }
            engine.start_turn();
            let outcome = engine.run(machine, ROOT, machine.chart().routines.spawn);
            engine.end_turn(machine, outcome);
        });
        self.return_to(caller);
        Ok(handle)
    }

    #[inline]
    fn add_machine(&mut self, index: u32, on: Option<Handle>) -> Result<Instance, Fault> {
        let chart = &self.program().compiled.charts[index as usize];
        heap::grow(&mut self.schedule, 1)?;
        let entity = match on {
            Some(handle) => self.entities.living(handle)?,
            None => self.new_entity(None)?,
        };
        if entity.machine(index).is_some() {
            return Err(Fault::new(FaultKind::InvalidUse, format_args!("this entity already has a `{}`", chart.name)));
        }
        let seed = self.next_seed();
        let taken = self.pools[index as usize].take(chart, entity, seed).and_then(|mut machine| {
            let copied = machine.inbox.copy_from(&mut self.letters, &self.broadcasts);
            if copied.is_err() {
                machine.inbox.clear(&mut self.letters);
                self.recycle(machine);
            }
            copied.map(|()| machine)
        });
        let machine = taken.inspect_err(|_| _ = on.is_none().then(|| self.forget_entity(entity)))?;
        self.enlist(machine);
        self.start_clock(machine);
        Ok(machine)
    }

    #[inline]
    pub(super) fn next_seed(&mut self) -> u64 {
        self.machines_spawned += 1;
        self.seed.wrapping_add(self.machines_spawned.wrapping_mul(0xD6E8_FEB8_6659_FD93))
    }

    /// Puts a new machine on its entity, and in the schedule, which must have the room.
    #[inline]
    pub(super) fn enlist(&mut self, mut machine: Instance) {
        let entity = machine.entity;
        match entity.each_machine().last() {
            Some(mut last) => last.next = Some(machine),
            None => self.entities.set_first_machine(entity, Some(machine)),
        }
        machine.order = self.schedule.len() as u32;
        self.schedule.push(Scheduled { wake: f64::INFINITY, machine: Some(machine) });
        self.note_labelled(entity.handle);
    }

    pub(crate) fn destroy_from_script(&mut self, caller: Instance, handle: Handle) {
        self.doom(handle);
        self.return_to(caller);
    }

    /// Adds an entity to those that the next sweep destroys.
    pub(crate) fn doom(&mut self, handle: Handle) {
        if let Some(mut entity) = self.entities.get(handle).filter(|entity| !entity.doomed) {
            entity.doomed = true;
            self.doomed.push(handle);
        }
    }

    /// Control goes back to `caller`. If that is `main`, what was destroyed meanwhile goes now.
    #[inline]
    pub(crate) fn return_to(&mut self, caller: Instance) {
        if caller.is_main() && !self.doomed.is_empty() {
            self.nested(Engine::sweep);
        }
    }

    /// Destroys the doomed entities. No machine's code may be running.
    pub(super) fn sweep(&mut self) {
        let (first_new, mut next) = (self.schedule.len(), 0);
        while let Some(&root) = self.doomed.get(next) {
            next += 1;
            if let Some(&soon) = self.doomed.get(next + 3) {
                self.entities.prefetch_record(soon);
                self.entities.prefetch_machine(soon, Header::PENDING);
            }
            self.dying.push(root);
            // Exit handlers may give the entity more children or machines, so it is looked at again after each.
            while let Some(&handle) = self.dying.last() {
                let Some(entity) = self.entities.get(handle) else {
                    self.dying.pop();
                    continue;
                };
                if self.entities.push_children(entity, &mut self.dying) {
                    continue;
                }
                match entity.each_machine().find(|machine| machine.status & EXITED == 0) {
                    Some(machine) => {
                        self.exit_machine(machine, machine.order as usize >= first_new + MOST_SPAWNED_IN_SWEEP)
                    }
                    None => self.remove_entity(entity),
                }
            }
        }
        self.doomed.clear();
        if self.gaps * 4 > self.schedule.len() {
            self.close_gaps();
        }
    }

    fn exit_machine(&mut self, mut machine: Instance, is_runaway: bool) {
        machine.status |= EXITED;
        if is_runaway {
            let message = "exit handlers keep spawning and destroying machines, so the frame can't end";
            self.fail(machine, ROOT, Fault::new(FaultKind::InvalidUse, message), Vec::new());
        } else if machine.status & FAILED == 0 {
            self.set_clocks(machine);
            self.start_turn();
            _ = self.run(machine, ROOT, machine.chart().routines.destroy);
        }
        if self.tracing {
            self.trace(machine, Event::Destroy, "");
        }
    }

    fn remove_entity(&mut self, entity: EntityRef) {
        while let Some(machine) = entity.machines {
            self.entities.set_first_machine(entity, machine.next);
            self.stop(machine);
            self.schedule[machine.order as usize].machine = None;
            self.gaps += 1;
            self.recycle(machine);
        }
        self.forget_entity(entity);
        self.dying.pop();
    }

    pub(super) fn recycle(&mut self, machine: Instance) {
        machine.chart().machine.inspect(|id| self.pools[id.index()].give(machine));
    }

    fn close_gaps(&mut self) {
        let first_gap = self.schedule.iter().position(|scheduled| scheduled.machine.is_none()).unwrap_or(0);
        self.schedule.retain(|scheduled| scheduled.machine.is_some());
        for (order, scheduled) in self.schedule.iter_mut().enumerate().skip(first_gap) {
            scheduled.machine.iter_mut().for_each(|machine| machine.order = order as u32);
        }
        self.gaps = 0;
    }
}
