//! Carrying out the plans of levels and templates.
//!
//! A loaded level is an entity that has all the others inside it, so unloading one is destroying that.

use std::sync::Arc;

use glam::{DQuat, DVec3, EulerRot};
use smallvec::SmallVec;
use versa_lang::level::{Datum, Kind, Part, Plan, PlannedEntity, Rotation};
use versa_lang::source::FileId;
use versa_lang::types::{Field, TypeKind};

use super::{Filter, Found};
use crate::reflect::{Reader, Scratch};
use crate::value::Slot;
use crate::world::Engine;
use crate::world::access::through_context;
use crate::{Context, Fault, FaultKind, Handle, Transform, Value, World};

/// What each entity, and each of its values, takes from the budget of the machine that asks for it.
const ENTITY_WORK: usize = 100;
const VALUE_WORK: usize = 16;

/// Where the outermost entity of a template goes. What isn't given stays as the file has it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Placement {
    /// Its parent.
    pub parent: Option<Handle>,
    /// Its position in the world.
    pub position: Option<DVec3>,
    /// Its rotation in the world.
    pub rotation: Option<DQuat>,
}

fn rotation(written: Rotation) -> DQuat {
    match written {
        Rotation::Quaternion(parts) => DQuat::from_array(parts),
        Rotation::Degrees(angles) => {
            let [yaw, pitch, roll] = angles.map(f64::to_radians);
            DQuat::from_euler(EulerRot::YXZ, yaw, pitch, roll)
        }
    }
}

fn plain(path: &str) -> String {
    versa_lang::assets::normalise("", path).unwrap_or_else(|_| path.into())
}

impl Engine {
    /// The variables of these files have been set, so a level may spawn their machines.
    pub(in crate::world) fn note_started(&mut self, files: &[bool]) {
        let started = self.indexes.started.get_or_insert_with(|| files.into());
        started.iter_mut().zip(files).for_each(|(started, now)| *started |= now);
    }
}

impl Context<'_> {
    /// The level that an entity is in.
    pub fn level_of(&mut self, entity: Handle) -> Result<Option<Handle>, Fault> {
        let entity = self.engine().entities.living(entity)?;
        self.engine().metered(|engine, fuel| {
            let mut lineage = engine.lineage(entity).inspect(|_| *fuel -= 1).map(|it| it.handle);
            lineage.find(|&it| engine.stage.details(it).level.is_some())
        })
    }

    /// The first loaded copy of a level.
    pub fn find_level(&mut self, path: &str) -> Result<Option<Handle>, Fault> {
        self.find(Filter::Level(Some(&plain(path))))
    }

    /// Every loaded level, in the order of loading.
    pub fn levels(&mut self) -> Result<Found, Fault> {
        self.find_all(Filter::Level(None))
    }

    /// Destroys each loaded copy of a level, with all that is in it.
    pub fn unload_level(&mut self, path: &str) -> Result<(), Fault> {
        let copies = self.find_all(Filter::Level(Some(&plain(path))))?;
        copies.iter().for_each(|level| self.destroy(level));
        Ok(())
    }

    // The rest run script code, which could free what another operand borrows, so they aren't public.

    pub(crate) fn plan(&mut self, path: &str, kind: Kind) -> Result<Arc<Plan>, Fault> {
        let failed = |cause: &dyn std::fmt::Display| {
            Fault::new(FaultKind::InvalidValue, versa_lang::assets::load_failure(kind.type_name(), path, cause))
        };
        kind.require(path).map_err(|cause| failed(&cause))?;
        let engine = self.engine();
        engine.program().levels().usable_plan(path, engine.indexes.started.as_deref()).map_err(|faults| failed(&faults))
    }

    /// If the caller is `main`, what has been destroyed goes now.
    pub(crate) fn settle_destroyed(&mut self) {
        let caller = self.registers().machine;
        self.engine().return_to(caller);
    }

    pub(crate) fn load_level(&mut self, path: &str) -> Result<Handle, Fault> {
        let (plan, path) = (self.plan(path, Kind::Level)?, plain(path));
        self.under_new_entity(None, |context, root| {
            context.set_name(root, &path)?;
            context.engine().details_mut(root)?.level = Some(path.into());
            let handles = plan.entities.iter().map(|_| context.engine().new_entity(Some(root)).map(|it| it.handle));
            let handles: Vec<Handle> = handles.collect::<Result<_, _>>()?;
            context.set_up_entities(&plan, &handles)?;
            context.spawn_machines(&plan, &handles)
        })
    }

    pub(crate) fn instantiate(&mut self, path: &str, placement: Placement) -> Result<Handle, Fault> {
        let plan = self.plan(path, Kind::Template)?;
        self.under_new_entity(placement.parent, |context, root| {
            let handle = |entity: &PlannedEntity| match entity.parent {
                Some(_) => context.engine().new_entity(Some(root)).map(|it| it.handle),
                None => Ok(root),
            };
            let handles: SmallVec<[Handle; 8]> = plan.entities.iter().map(handle).collect::<Result<_, _>>()?;
            context.set_up_entities(&plan, &handles)?;
            let (mut own, around) = (context.transform(root)?, context.parent_transform(root)?);
            own.position = placement.position.map_or(own.position, |position| around.undo(position));
            own.rotation = placement.rotation.map_or(own.rotation, |rotation| around.rotation.inverse() * rotation);
            context.set_transform(root, own)?;
            context.spawn_machines(&plan, &handles)
        })
    }

    /// If `fill` fails, the entity is destroyed with what it has got so far.
    fn under_new_entity(
        &mut self,
        parent: Option<Handle>,
        fill: impl FnOnce(&mut Self, Handle) -> Result<(), Fault>,
    ) -> Result<Handle, Fault> {
        let root = self.engine().new_entity(parent)?.handle;
        fill(self, root).map(|()| root).inspect_err(|_| self.destroy(root))
    }

    fn set_up_entities(&mut self, plan: &Plan, handles: &[Handle]) -> Result<(), Fault> {
        let program = self.engine().program();
        for (planned, &entity) in plan.entities.iter().zip(handles) {
            self.spend(ENTITY_WORK)?;
            let (position, scale) = (planned.position.into(), planned.scale.into());
            self.set_transform(entity, Transform { position, rotation: rotation(planned.rotation), scale })?;
            self.set_name(entity, &planned.name)?;
            planned.parent.map_or(Ok(()), |parent| self.set_parent(entity, Some(handles[parent])))?;
            planned.tags.iter().try_for_each(|tag| self.add_tag(entity, tag))?;
            planned.shape.map_or(Ok(()), |shape| self.set_shape(entity, Some(shape)))?;
            planned.color.map_or(Ok(()), |color| self.set_color(entity, color.into()))?;
            if !planned.is_visible {
                self.set_visible(entity, false)?;
            }
            for part in &planned.parts {
                let TypeKind::Host(host) = program.checked.types.kind(part.ty) else { continue };
                let host = &program.checked.types[host];
                let ty = program.registry.find_type(&host.name).and_then(|(_, runtime)| runtime.component);
                let ty = ty.ok_or_else(|| Fault::host("the host's declaration of this type is incomplete"))?;
                let component = self.record(host.record, &part.values, handles).and_then(|fields| {
                    crate::registry::guarded(|| (ty.construct)(&mut Reader::of_value(&fields).fields()?))
                });
                let component = component.map_err(|fault| in_part(plan, part, fault))?;
                self.engine().insert_component(entity, &ty, component)?;
            }
        }
        Ok(())
    }

    fn spawn_machines(&mut self, plan: &Plan, handles: &[Handle]) -> Result<(), Fault> {
        plan.machines.iter().try_for_each(|&(entity, part)| {
            let part = &plan.entities[entity].parts[part];
            self.spawn_machine(part, handles[entity], handles).map_err(|fault| in_part(plan, part, fault))
        })
    }

    fn spawn_machine(&mut self, part: &Part, entity: Handle, handles: &[Handle]) -> Result<(), Fault> {
        let (program, caller) = (self.engine().program(), self.registers().machine);
        let TypeKind::Machine(machine) = program.checked.types.kind(part.ty) else { return Ok(()) };
        let mut values: SmallVec<[Scratch; 8]> = SmallVec::new();
        for (parameter, given) in program.checked[machine].parameters.iter().zip(&part.values) {
            values.push(match (given, parameter.default) {
                (None, Some(default)) => self.engine().run_default(default, caller)?,
                _ => {
                    let value = self.field(parameter, given, handles)?.unwrap_or_default();
                    Scratch::new(program.shapes.of(parameter.ty).get(), |to| to.value(&value))?
                }
            });
        }
        // An earlier machine may have destroyed the entity as it entered.
        if self.is_alive(entity) {
            let arguments: SmallVec<[Slot; 32]> =
                values.iter_mut().flat_map(|value| &*value.slots()).copied().collect();
            // SAFETY: these are the machine's parameters, in order.
            unsafe { self.engine().spawn_from_script(caller, machine.0, Some(entity), arguments.as_ptr()) }?;
            values.into_iter().for_each(Scratch::forget);
        }
        Ok(())
    }

    /// None where the host has the default.
    fn field(&mut self, field: &Field, given: &Option<Datum>, handles: &[Handle]) -> Result<Option<Value>, Fault> {
        match (given, field.default) {
            (Some(datum), _) => self.value(datum, handles).map(Some),
            (None, Some(default)) => {
                let (caller, shape) = (self.registers().machine, self.engine().program().shapes.of(field.ty).get());
                let mut value = self.engine().run_default(default, caller)?;
                // SAFETY: a default is of its field's type, and no script runs while it is read.
                unsafe { Reader::of_slots(value.slots().as_ptr(), shape, &raw mut self.registers().fuel) }
                    .value()
                    .map(Some)
            }
            (None, None) => Ok(Some(Value::None).filter(|_| !field.is_optional)),
        }
    }

    fn record(
        &mut self,
        id: versa_lang::check::RecordId,
        given: &[Option<Datum>],
        handles: &[Handle],
    ) -> Result<Value, Fault> {
        let (program, mut values) = (self.engine().program(), Vec::new());
        let record = &program.checked.types[id];
        for (field, given) in record.fields.iter().zip(given) {
            values.extend(self.field(field, given, handles)?.map(|value| (field.name.as_str(), value)));
        }
        match record.location.file {
            FileId::HOST => crate::registry::guarded(|| program.registry.construct(&record.name, &values)),
            _ => {
                Ok(Value::Struct(record.name.clone(), values.into_iter().map(|(name, it)| (name.into(), it)).collect()))
            }
        }
    }

    fn value(&mut self, datum: &Datum, handles: &[Handle]) -> Result<Value, Fault> {
        self.spend(VALUE_WORK)?;
        Ok(match datum {
            Datum::None => Value::None,
            Datum::Bool(value) => Value::Bool(*value),
            Datum::Int(value) => Value::Int(*value),
            Datum::Float(value) => Value::Float(*value),
            Datum::Text(text) => self.spend(text.len() / 16).map(|()| Value::String(text.clone()))?,
            Datum::Floats(name, parts) => Value::Floats(name.clone(), parts.clone()),
            Datum::Rotation(written) => rotation(*written).into(),
            Datum::Case(name, case) => Value::Case(name.clone(), case.clone()),
            Datum::Entity(index, _) => Value::Entity(handles[*index]),
            Datum::Asset(type_name, path) => Value::Object(self.asset_named(type_name, path)?),
            Datum::List(all) => Value::List(all.iter().map(|it| self.value(it, handles)).collect::<Result<_, _>>()?),
            Datum::Map(entries) => {
                let entry =
                    |(key, value): &(Datum, Datum)| Ok((self.value(key, handles)?, self.value(value, handles)?));
                Value::Map(entries.iter().map(entry).collect::<Result<_, Fault>>()?)
            }
            Datum::Record(id, fields) => self.record(*id, fields, handles)?,
        })
    }
}

/// Adds the place in the file, unless the fault is the whole world's.
fn in_part(plan: &Plan, part: &Part, fault: Fault) -> Fault {
    let place = versa_lang::diagnostic::Renderer::new(plan.sources.clone(), false).place(&part.location);
    match fault.kind() {
        FaultKind::WorkLimit | FaultKind::MemoryLimit | FaultKind::DepthLimit => fault,
        kind => Fault::new(kind, format_args!("{place}: {fault}")),
    }
}

impl World {
    /// Loads a level from the registry's [files](crate::Registry::files), and gives the entity that holds all of it.
    ///
    /// A fault names the file and line, and leaves nothing behind. A run-time error in one of the level's machines
    /// stops only that machine, and goes to the [`Host`](crate::Host).
    pub fn load_level(&mut self, path: &str) -> Result<Handle, Fault> {
        self.with_context(|mut context| {
            // A level may be larger than what one machine can make in a frame.
            let fuel = &mut context.registers().fuel;
            *fuel = fuel.saturating_add(1 << 30);
            context.load_level(path)
        })
    }

    /// Makes a copy of a template, likewise, and gives its outermost entity.
    pub fn instantiate(&mut self, path: &str, placement: Placement) -> Result<Handle, Fault> {
        self.with_context(|mut context| context.instantiate(path, placement))
    }

    through_context! {
        fn unload_level(path: &str) -> Result<(), Fault>;
        fn find_level(path: &str) -> Result<Option<Handle>, Fault>;
        fn levels() -> Result<Found, Fault>;
    }
}
