//! Reads a world's clock, entities and file-level variables, in the order that `records` gives.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use versa_lang::check::{BodyId, Dependency};
use versa_lang::types::Type;
use versa_lang::with_stack;

use super::fingerprint::all_uses;
use super::matching::Matching;
use super::mending::Mend;
use super::outline::{Outline, TypeIndex};
use super::plans::Plan;
use super::read_objects::Components;
use super::records::{EntityRecord, WorldRecord};
use super::stream::{Source, damaged};
use super::{Carried, Catalogue, Changes, Purpose, Snapshot};
use crate::reflect::{Float, Object, RunningTask, Scratch};
use crate::scene::Transform;
use crate::value::foreign::{self, Foreign};
use crate::value::{Slot, Text, heap};
use crate::world::clock::{self, Moment, valid_span};
use crate::world::entities::EntityRef;
use crate::world::{Engine, Handle, World};
use crate::{EntityKey, Error, Fault, Program};

pub(super) struct Reading<'e, 's> {
    pub engine: &'e mut Engine,
    pub program: &'s Program,
    pub catalogue: &'s Catalogue,
    pub snapshot: &'s Snapshot,
    pub outline: &'s Outline,
    pub matching: Rc<Matching>,
    pub purpose: Purpose,
    pub carried: &'s [Carried<'s>],
    pub changes: Changes,
    pub mends: Vec<Mend>,
    /// For a clone, the copy of each entity.
    pub copies: FxHashMap<Handle, Handle>,

    pub plans: FxHashMap<(TypeIndex, Type), Rc<Plan>>,
    pub struct_depth: u32,
    /// The parts that have been read, as each type, and those that are being read.
    pub parts: FxHashMap<(u32, Type), Option<Scratch<'s>>>,
    pub open_parts: FxHashSet<u32>,
    pub objects: FxHashMap<u32, Option<Object>>,
    /// The parts of the objects that are being made, and of those that lack a weak reference.
    pub making: Vec<u32>,
    pub unfinished: Vec<u32>,
    /// The tasks of the old world, each with its place in the new.
    pub tasks: Vec<(&'s RunningTask, Scratch<'s>)>,
    /// For each of the program's file-level variables that isn't set yet, its saved value if it has one.
    unset: Vec<Option<Option<(Source<'s>, TypeIndex)>>>,
}

pub(super) fn moment([seconds, error]: [Float; 2]) -> Result<Moment, Fault> {
    let is_finite = seconds.0.is_finite() && error.0.is_finite();
    is_finite.then_some(Moment { seconds: seconds.0, error: error.0 }).ok_or_else(|| damaged("a clock has no time"))
}

pub(super) fn span(value: Float) -> Result<f64, Fault> {
    valid_span(value.0, "a step or a scale").map_err(damaged)
}

impl<'e, 's> Reading<'e, 's> {
    pub fn new(engine: &'e mut Engine, snapshot: &'s Snapshot, purpose: Purpose, carried: &'s [Carried<'s>]) -> Self {
        let (program, outline) = (engine.program(), &*snapshot.outline);
        let catalogue = program.catalogue();
        let (changes, mends, copies, plans, struct_depth, parts, open_parts) = Default::default();
        let (objects, making, unfinished, tasks, unset) = Default::default();
        let matching = Rc::new(Matching::new(outline, catalogue));
        Reading {
            engine,
            program,
            catalogue,
            snapshot,
            outline,
            matching,
            purpose,
            carried,
            changes,
            mends,
            copies,
            plans,
            struct_depth,
            parts,
            open_parts,
            objects,
            making,
            unfinished,
            tasks,
            unset,
        }
    }

    /// Fills a new engine, which then takes the place of `old`.
    pub fn world(mut self, old: &mut World) -> Result<Changes, Error> {
        let from = &mut Source(&self.snapshot.world);
        let clock: WorldRecord = from.take()?;
        self.clock(&clock)?;
        let keys = self.entities(from, &clock)?;
        self.engine.restore_stage(from.take()?).map_err(damaged)?;
        self.variables(from)?;
        let mut broadcasts = Default::default();
        let read = self.messages(from, &mut broadcasts);
        self.engine.broadcasts = broadcasts;
        read?;
        self.main(from, &clock)?;
        self.machines(from)?;
        let components = self.components(from)?;
        self.finish_objects()?;
        from.0.is_empty().then_some(()).ok_or_else(|| damaged("it goes on after its end"))?;
        if self.purpose == Purpose::Save && self.engine.storage.own.is_some() {
            self.engine.storage().with_scene(|_| Ok(()))?;
        }
        // A new variable's value may read components.
        if self.purpose == Purpose::Reload {
            keys.iter().try_for_each(|&(entity, key)| self.engine.relink(entity, key))?;
        }
        (0..self.unset.len()).try_for_each(|index| self.set_variable(index))?;

        // From here on nothing is refused: a fault in a machine's new code stops only that machine.
        self.take_over_tasks();
        old.enter(|old| {
            old.stop_waiting(self.engine);
            self.engine.despawned.append(&mut old.despawned);
            self.engine.take_recorder(old);
        });
        if self.purpose == Purpose::Save
            && let Err(fault) = self.engine.take_over_storage(old.engine(), &keys)
        {
            self.changes.note(&format!("the storage is only partly restored: {fault}"));
        }
        if self.purpose == Purpose::Reload {
            self.renew_held_assets();
        }
        self.finish(components);
        Ok(self.changes)
    }

    /// Adds copies of a family of entities to the engine that it is in, and gives the first.
    pub fn family(mut self) -> Result<Handle, Error> {
        let (from, mut root) = (&mut Source(&self.snapshot.world), None);
        let outcome = (|| {
            for _ in 0..from.count()? {
                let record: EntityRecord = from.take()?;
                let entity = self.engine.new_entity(record.parent.map(|parent| self.handle(parent)))?;
                root.get_or_insert(entity.handle);
                self.copies.insert(Handle(record.handle), entity.handle);
                describe(entity, &record)?;
                self.engine.set_transform(entity.handle, entity.own_transform())?;
                self.engine.copy_details(Handle(record.handle), entity.handle)?;
            }
            self.machines(from)?;
            let components = self.components(from)?;
            self.finish_objects().map(|()| components)
        })();
        let components = outcome.inspect_err(|_| root.into_iter().for_each(|root| self.engine.doom(root)))?;
        self.finish(components);
        Ok(root.unwrap_or_default())
    }

    /// A task whose handler was cancelled has no other holder here, and stays behind.
    fn take_over_tasks(&mut self) {
        for (old, mut place) in self.tasks.drain(..) {
            let slot = place.slots()[0];
            // SAFETY: it holds a task.
            if let (Some(Foreign::Task(new)), true) = unsafe { (foreign::at(slot), heap::is_shared(slot)) } {
                new.0.set(old.0.take());
            }
        }
    }

    fn finish(&mut self, components: Components) {
        for (entity, ty, component) in components {
            if let Err(fault) = self.engine.insert_component(entity, &ty, component) {
                self.changes.note(&format!("one `{}` is dropped: {fault}", ty.name()));
            }
        }
        // What is shared with these would be copied at its next change.
        self.parts.clear();
        self.engine.mend(&self.mends);
    }

    fn clock(&mut self, clock: &WorldRecord) -> Result<(), Fault> {
        let engine = &mut *self.engine;
        engine.clocks.current = clock::Reading { time: moment(clock.time)?, delta: span(clock.delta)? };
        (engine.clocks.real, engine.seed) = (span(clock.real_time)?, clock.seed);
        let counts = [clock.frame, clock.machines_spawned, clock.entities_spawned];
        counts.iter().all(|&count| count < 1 << 62).then_some(()).ok_or_else(|| damaged("a count is too large"))?;
        (engine.machines_spawned, engine.main.random) = (clock.machines_spawned, clock.random.clone());
        let registers = engine.registers();
        (registers.frame, registers.real_delta) = (clock.frame as i64, span(clock.real_delta)?);
        registers.world_scale = span(clock.world_scale)?;
        Ok(())
    }

    /// Gives the entities that were in a storage, with their keys there.
    fn entities(&mut self, from: &mut Source<'s>, clock: &WorldRecord) -> Result<Vec<(EntityRef, EntityKey)>, Fault> {
        let (count, entities) = (from.count()?, &mut self.engine.entities);
        let clash = || damaged("its entities' handles clash");
        entities.make_records(count + clock.unused_handles.len(), clock.entities_spawned)?;
        let (mut keys, mut parents) = (Vec::new(), Vec::new());
        for _ in 0..count {
            let record: EntityRecord = from.take()?;
            let entity = entities.revive(Handle(record.handle), record.serial).ok_or_else(clash)?;
            describe(entity, &record)?;
            keys.extend(record.key.map(|key| (entity, key)));
            parents.extend(record.parent.map(|parent| (entity.handle, Handle(parent))));
        }
        let unused: Option<Vec<_>> = clock.unused_handles.iter().map(|&it| entities.revive(Handle(it), 0)).collect();
        unused.ok_or_else(clash)?.into_iter().for_each(|entity| entities.remove(entity));
        for (child, parent) in parents {
            entities.set_parent(child, Some(parent)).map_err(damaged)?;
        }
        Ok(keys)
    }

    pub fn living(&self, handle: u64) -> Result<EntityRef, Fault> {
        self.engine.entities.get(self.handle(handle)).ok_or_else(|| damaged("something is on an entity that it lacks"))
    }

    /// Sets those that are kept. The others may need machines, and are set when those are there.
    fn variables(&mut self, from: &mut Source<'s>) -> Result<(), Error> {
        self.unset = vec![Some(None); self.program.compiled.globals.len()];
        for (saved, own) in self.outline.variables.iter().zip(&self.matching.variables) {
            let value = from.sized()?;
            match *own {
                Some(own) => self.unset[own] = Some(Some((value, saved.holds.ty))),
                None if saved.holds.constant.is_some() => {}
                None => self.changes.note(&format!("`{}` is gone", saved.name)),
            }
        }
        (0..self.unset.len()).try_for_each(|index| self.keep_variable(index))
    }

    fn keep_variable(&mut self, index: usize) -> Result<(), Error> {
        let Some(Some((mut from, saved))) = self.unset[index].take_if(|value| value.is_some()) else { return Ok(()) };
        let global = &self.program.compiled.globals[index];
        let variable = &self.program.checked[global.variable];
        let shape = self.program.shapes.of(variable.ty);
        match self.owned(&mut from, saved, shape)? {
            // SAFETY: the variable is there.
            Some(value) => unsafe {
                value.replace(self.engine.registers_for_host().cast::<Slot>().add(global.offset as usize))
            },
            None => {
                self.note_reset(&variable.name, saved, shape);
                self.unset[index] = Some(None);
            }
        }
        Ok(())
    }

    fn set_variable(&mut self, index: usize) -> Result<(), Error> {
        self.keep_variable(index)?;
        if self.unset[index].take().is_none() {
            return Ok(());
        }
        let global = &self.program.compiled.globals[index];
        let declared = &self.catalogue.outline.variables[index];
        if declared.holds.constant.is_none() && !self.matching.variables.contains(&Some(index)) {
            self.changes.note(&format!("`{}` is new", declared.name));
        }
        self.program.checked[global.variable].value.map(|body| self.set_variables_for(body)).transpose()?;
        self.engine.set_up(global.setup)
    }

    /// Sets the file-level variables that a body may read.
    pub fn set_variables_for(&mut self, body: BodyId) -> Result<(), Error> {
        if self.program.checked[body].uses.is_empty() {
            return Ok(());
        }
        let globals = &self.program.compiled.globals;
        for used in all_uses(&self.program.checked, body).1 {
            let Dependency::Variable(id) = used else { continue };
            let offset = self.program.compiled.world_offsets.get(&id);
            let index = offset.map(|&offset| globals.partition_point(|global| global.offset < offset));
            let index = index.and_then(|first| (first..self.unset.len()).find(|&it| globals[it].variable == id));
            index.map(|index| with_stack(|| self.set_variable(index))).transpose()?;
        }
        Ok(())
    }
}

fn describe(mut entity: EntityRef, record: &EntityRecord) -> Result<(), Fault> {
    let usual = Transform::default();
    entity.name = Text::new(&record.name)?;
    entity.position = record.position.map(|it| it.0);
    entity.rotation = record.rotation.map_or(usual.rotation.into(), |all| all.map(|it| it.0));
    entity.scale = record.scale.map_or(usual.scale.into(), |all| all.map(|it| it.0));
    Ok(())
}
