//! Writes a world's clock, entities and machines, in the order that `records` gives.

use smallvec::SmallVec;

use super::records::*;
use super::write_values::{Writing, unsavable};
use super::{Carried, Purpose, Snapshot};
use crate::compile::chart::{ROOT, StateIndex};
use crate::reflect::Float;
use crate::scene::Transform;
use crate::value::Slot;
use crate::world::entities::EntityRef;
use crate::world::instance::{FAILED, RESCALED, WARNED};
use crate::world::queue::Queue;
use crate::world::waits::Waiter;
use crate::world::{Handle, Instance, Timeline, Wake};
use crate::{Fault, Program};

/// About what a small machine and its entity take.
const USUAL_BYTES: usize = 256;

fn within(what: impl FnOnce() -> String, outcome: Result<(), Fault>) -> Result<(), Fault> {
    outcome.map_err(|fault| Fault::new(fault.kind(), format_args!("can't save {}: {fault}", what())))
}

impl<'w> Writing<'_, 'w> {
    pub fn world(mut self) -> Result<(Snapshot, Vec<Carried<'w>>), Fault> {
        let program = self.program;
        let entities: Vec<EntityRef> =
            self.engine.entities.indices().filter_map(|it| self.engine.entities.by_index(it)).collect();
        let machines: Vec<Instance> = self.engine.schedule.iter().filter_map(|it| it.machine).collect();
        self.out.0.reserve(USUAL_BYTES * entities.len().max(machines.len()));
        self.clock();
        self.entities(&entities)?;
        self.out.put(&self.engine.stage);
        let block = self.engine.registers_for_host().cast::<Slot>();
        for global in &program.compiled.globals {
            let variable = &program.checked[global.variable];
            let (at, shape) = (block.wrapping_add(global.offset as usize), program.shapes.of(variable.ty));
            // SAFETY: the variable is there.
            let value = self.aside(|writing| unsafe { writing.value(at, &shape) });
            within(|| format!("`{}`", variable.name), value.map(|value| self.out.put_sized(&value)))?;
        }
        let broadcasts = std::mem::take(&mut self.engine.broadcasts);
        let written = self.messages(&broadcasts);
        self.engine.broadcasts = broadcasts;
        written?;
        let mut main = self.engine.main;
        match main.pending().waiters.first() {
            Some(waiter) if self.purpose == Purpose::Save || self.is_whole(waiter) => self.frames(waiter)?,
            _ => self.out.put(&0_usize),
        }
        self.machines(&machines)?;
        self.components(if self.purpose == Purpose::Reload { &[] } else { &entities })?;
        self.finish()
    }

    /// An entity with all that is under it. The stream has only the entities, machines and components.
    pub fn family(mut self, root: Handle) -> Result<(Snapshot, Vec<Carried<'w>>), Fault> {
        let (mut entities, mut pending) = (Vec::new(), vec![root]);
        while let Some(handle) = pending.pop() {
            let entity = *entities.push_mut(self.engine.entities.living(handle)?);
            self.engine.entities.push_children(entity, &mut pending);
        }
        let mut machines: Vec<Instance> = entities.iter().flat_map(|entity| entity.each_machine()).collect();
        machines.sort_by_key(|machine| machine.order);
        self.entities(&entities)?;
        self.machines(&machines)?;
        self.components(&entities)?;
        self.finish()
    }

    fn clock(&mut self) {
        let engine = &mut *self.engine;
        let (clocks, (frame, real_delta)) = (engine.clocks.current, engine.frame_and_step());
        self.out.put(&WorldRecord {
            frame,
            time: [clocks.time.seconds, clocks.time.error].map(Float),
            delta: Float(clocks.delta),
            real_time: Float(engine.clocks.real),
            real_delta: Float(real_delta),
            world_scale: Float(engine.registers().world_scale),
            seed: engine.seed,
            machines_spawned: engine.machines_spawned,
            entities_spawned: engine.entities.spawned,
            unused_handles: engine.entities.unused().iter().map(|handle| handle.0).collect(),
            random: engine.main.random.clone(),
            tick: engine.asked,
        });
    }

    fn entities(&mut self, entities: &[EntityRef]) -> Result<(), Fault> {
        fn unless_usual<const N: usize>(value: [f64; N], usual: [f64; N]) -> Option<[Float; N]> {
            (value.map(f64::to_bits) != usual.map(f64::to_bits)).then(|| value.map(Float))
        }
        let usual = Transform::default();
        // The built-in storage hands out keys as it goes, so they would make equal worlds save differently.
        let has_keys = self.purpose == Purpose::Reload || self.engine.storage.own.is_some();
        self.out.put(&entities.len());
        for entity in entities {
            // A reload leaves the game's own scene alone, so it needs no loan.
            let Transform { position, rotation, scale } = match self.purpose {
                Purpose::Reload => entity.own_transform(),
                _ => self.engine.transform(entity.handle)?,
            };
            self.out.put(&EntityRecord {
                handle: entity.handle.0,
                serial: entity.serial,
                name: entity.name.as_str().into(),
                parent: (entity.parent[0] != 0).then_some(entity.parent[1]),
                position: position.to_array().map(Float),
                rotation: unless_usual(rotation.into(), usual.rotation.into()),
                scale: unless_usual(scale.into(), usual.scale.into()),
                key: self.engine.entities.key(*entity).filter(|_| has_keys),
            });
        }
        Ok(())
    }

    fn components(&mut self, entities: &[EntityRef]) -> Result<(), Fault> {
        let (storage, types, mut count) = (self.engine.storage(), &self.catalogue.components, 0_usize);
        let stored: Vec<_> =
            entities.iter().filter_map(|&it| Some((it.handle, self.engine.entities.key(it)?))).collect();
        let written = self.aside(|writing| {
            for (entity, key) in stored {
                for (index, (ty, shape)) in types.iter().enumerate() {
                    let outcome = storage.with_scene(|scene| {
                        let Some(fields) = scene.component(key, ty).and_then(ty.fields) else { return Ok(()) };
                        count += 1;
                        writing.out.put(&(entity.0, index));
                        writing.fields(shape.get(), fields)
                    });
                    within(|| format!("the `{}` of Entity#{entity}", ty.name()), outcome)?;
                }
            }
            Ok(())
        })?;
        self.out.put(&count);
        self.out.0.extend(written.0);
        Ok(())
    }

    fn machines(&mut self, machines: &[Instance]) -> Result<(), Fault> {
        self.out.put(&machines.len());
        machines.iter().try_for_each(|&machine| {
            within(|| format!("{}#{}", machine.chart().name, machine.handle), self.machine(machine))
        })
    }

    fn machine(&mut self, mut machine: Instance) -> Result<(), Fault> {
        let (chart, program) = (machine.chart(), self.program);
        let kind = self.catalogue.machine_of_chart[chart.machine.map_or(0, |id| id.index())];
        self.out.put(&kind);
        self.out.put(&MachineRecord {
            entity: machine.handle.0,
            failed: machine.status & FAILED != 0,
            warned: machine.status & WARNED != 0,
            random: machine.random.clone(),
            rate: Float(machine.rate),
            offset: [machine.offset.seconds, machine.offset.error].map(Float),
            next_rate: (machine.status & RESCALED != 0).then_some(Float(machine.time_scale)),
        });
        let active = machine.active_states();
        self.out.put(&active.len());
        active.into_iter().try_for_each(|state| self.state(machine, kind, state))?;

        let last_children = chart.histories.iter().map(|&slot| machine.tip(slot)).filter(|&child| child != 0);
        self.out.put(&last_children.map(|child| child - ROOT).collect::<SmallVec<[u32; 4]>>()[..]);
        let counts = program.compiled.counts.iter().enumerate().take_while(|_| !chart.counts.is_empty());
        let counts = counts.filter_map(|(message, slot)| Some((message, machine.get((*slot)?))));
        self.out.put(&counts.filter(|count| count.1 != 0).collect::<SmallVec<[_; 2]>>()[..]);
        self.messages(&machine.inbox)?;

        let Some(pending) = machine.pending_if_any() else {
            self.out.put(&[0_usize; 3]);
            return Ok(());
        };
        self.messages(&pending.own_messages)?;
        self.out.put(&pending.requests.len());
        for request in pending.requests.iter().map(|&request| &chart.transitions[request as usize]) {
            self.out.put(&(request.state - ROOT, request.target - ROOT, request.history));
        }
        self.out.put(&pending.waiters.len());
        pending.waiters.iter().try_for_each(|waiter| {
            let until = match waiter.wake {
                Wake::Frame => Until::Frame,
                Wake::At(Timeline::Scaled, time) => Until::Time(Float(time)),
                Wake::At(Timeline::Real, time) => Until::RealTime(Float(time)),
                Wake::Span(time) => Until::Span(Float(time)),
                Wake::Message(_) => Until::Message,
            };
            self.out.put(&(waiter.state - ROOT, WaitRecord { until, since_frame: waiter.since_frame }));
            self.frames(waiter)
        })
    }

    #[inline]
    fn state(&mut self, machine: Instance, kind: usize, index: StateIndex) -> Result<(), Fault> {
        let places = &self.catalogue.machines[kind].1[(index - ROOT) as usize];
        let entered = machine.entry_time(index);
        self.out.put(&(index - ROOT, entered.seconds, entered.error));
        for (variable, offset, shape) in &places.variables {
            // SAFETY: the state is active, so its variable is there.
            let outcome = unsafe { self.value(machine.slots().add(*offset as usize), shape) };
            outcome
                .map_err(|fault| unsavable(format_args!("in `{}`, {fault}", self.program.checked[*variable].name)))?;
        }
        for timer in &places.timers {
            (timer.slots..timer.slots + timer.kind.size()).for_each(|slot| self.out.put(&machine.time(slot)));
        }
        Ok(())
    }

    #[inline]
    fn messages(&mut self, queue: &Queue) -> Result<(), Fault> {
        let shapes = &self.program.message_shapes;
        self.out.put(&queue.iter().count());
        queue.iter().try_for_each(|(message, payload)| {
            self.out.put(&message);
            // SAFETY: the payload is that message's.
            unsafe { self.value(payload, &shapes[message as usize]) }
        })
    }

    fn is_whole(&self, waiter: &Waiter) -> bool {
        pauses_of(self.program, waiter).iter().all(|&(pause, _)| self.catalogue.pauses[pause].held.is_some())
    }

    fn frames(&mut self, waiter: &Waiter) -> Result<(), Fault> {
        let frames = pauses_of(self.program, waiter);
        self.out.put(&frames.len());
        for (pause, frame) in frames {
            let (places, saved) = (&self.catalogue.pauses[pause], &self.catalogue.outline.pauses[pause]);
            let borrows =
                || unsavable(format_args!("can't save `{}`: it runs frames while it holds a `ref`", saved.body));
            self.out.put(&pause);
            for ((slot, shape), (name, _)) in places.held.as_ref().ok_or_else(borrows)?.iter().zip(&saved.holds) {
                // SAFETY: the local is live across the pause.
                let outcome = unsafe { self.value(frame.add(*slot as usize), shape) };
                outcome.map_err(|fault| unsavable(format_args!("in `{name}` of `{}`, {fault}", saved.body)))?;
            }
        }
        Ok(())
    }
}

/// Each of a waiter's frames, outermost first, with the index of the pause that it stands at.
fn pauses_of(program: &Program, waiter: &Waiter) -> SmallVec<[(usize, *const Slot); 4]> {
    let mut frames: SmallVec<_> = waiter.frames().map(|(at, frame)| (program.code.pause_at(at), frame)).collect();
    frames.reverse();
    frames
}
