//! The host's access to variables, entities, components and messages between frames.

use versa_lang::check::{VariableId, VariableRole};

use super::{Engine, Handle, World};
use crate::compile::chart::ROOT;
use crate::reflect::{HostType, Reader, Reflect, Scratch};
use crate::registry::Context;
use crate::scene::{EntityKey, Transform};
use crate::value::Slot;
use crate::{Fault, FaultKind, Value};

impl Engine {
    /// A root variable of one of the entity's machines, or with no entity a file-level one, and where it is.
    fn variable(&mut self, of: Option<Handle>, name: &str) -> Result<(VariableId, *mut Slot), Fault> {
        let (program, block) = (self.program(), self.registers_for_host().cast::<Slot>());
        let in_block = |id: VariableId| (id, block.wrapping_add(program.compiled.world_offsets[&id] as usize));
        let Some(entity) = of else { return program.exports.global(name).map(in_block) };
        let machines = || self.entities.get(entity).into_iter().flat_map(|entity| entity.each_machine());
        let members = |machine: super::Instance| machine.chart().machine.map(|id| &program.exports.members[id.index()]);
        self.entities.living(entity)?;
        let Some((machine, &id)) = machines().find_map(|machine| Some((machine, members(machine)?.get(name)?))) else {
            return Err(crate::exports::unknown(
                "variable on this entity called",
                name,
                machines().filter_map(members).flat_map(|it| it.keys()),
            ));
        };
        // A constant that needs no running is kept once for the whole world.
        Ok(match program.compiled.world_offsets.contains_key(&id) {
            true => in_block(id),
            false => (id, machine.slots().wrapping_add(machine.chart().variables[&(ROOT, id)] as usize)),
        })
    }

    fn get<T: Reflect>(&mut self, of: Option<Handle>, name: &str) -> Result<T, Fault> {
        let (program, (id, place)) = (self.program(), self.variable(of, name)?);
        // SAFETY: the place holds the variable, and no script runs meanwhile.
        let reader = unsafe {
            Reader::of_slots(place, program.shapes.of(program.checked[id].ty).get(), &raw mut self.registers().fuel)
        };
        T::read(reader).map_err(|fault| Fault::new(fault.kind(), format_args!("in `{name}`: {fault}")))
    }

    fn set<T: Reflect>(&mut self, of: Option<Handle>, name: &str, value: &T) -> Result<(), Fault> {
        let (program, (id, place)) = (self.program(), self.variable(of, name)?);
        if program.checked[id].kind == VariableRole::Const {
            return Err(Fault::new(FaultKind::InvalidUse, format_args!("`{name}` is a constant")));
        }
        let new = Scratch::new(program.shapes.of(program.checked[id].ty).get(), |to| value.write(to));
        let machines =
            of.and_then(|entity| self.entities.get(entity)).into_iter().flat_map(|entity| entity.each_machine());
        machines.for_each(|machine| self.prepare_visit(machine));
        // SAFETY: the place owns a value of the variable's type.
        unsafe { new.map_err(|fault| Fault::new(fault.kind(), format_args!("in `{name}`: {fault}")))?.replace(place) };
        Ok(())
    }
}

/// Declares methods of the world that are those of its [`Context`].
macro_rules! through_context {
    ($(fn $name:ident $(<$($generic:ident $(: $($bound:path)|+)?),*>)? ($($parameter:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        #[doc = concat!("As [`Context::", stringify!($name), "`].")]
        pub fn $name $(<$($generic $(: $($bound +)+)?),*>)? (&mut self, $($parameter: $ty),*) -> $result {
            self.with_context(|mut context| context.$name $(::<$($generic),*>)? ($($parameter),*))
        }
    )*};
}

pub(super) use through_context;

impl World {
    pub(super) fn with_context<R>(&mut self, work: impl FnOnce(Context<'_>) -> R) -> R {
        // SAFETY: no script is running, and the engine is used only through the context until it is gone.
        self.enter(|engine| work(unsafe { Context::new(engine.registers_for_host()) }))
    }

    /// Reads a root variable or parameter of a machine on `entity`. `T` may be [`Value`].
    pub fn get<T: Reflect>(&mut self, entity: Handle, name: &str) -> Result<T, Fault> {
        self.enter(|engine| engine.get(Some(entity), name))
    }

    /// Sets a root variable or parameter of a machine on `entity`. The machine settles in its next frame.
    pub fn set<T: Reflect>(&mut self, entity: Handle, name: &str, value: T) -> Result<(), Fault> {
        self.enter(|engine| engine.set(Some(entity), name, &value))
    }

    /// Reads a file-level variable or constant.
    pub fn global<T: Reflect>(&mut self, name: &str) -> Result<T, Fault> {
        self.enter(|engine| engine.get(None, name))
    }

    /// Sets a file-level variable.
    pub fn set_global<T: Reflect>(&mut self, name: &str, value: T) -> Result<(), Fault> {
        self.enter(|engine| engine.set(None, name, &value))
    }

    /// The dotted paths of the active leaves of the machines on `entity`, as `states()` gives them.
    pub fn states(&self, entity: Handle) -> Vec<String> {
        let machines = self.engine().entities.get(entity).into_iter().flat_map(|entity| entity.each_machine());
        machines.flat_map(|machine| self.engine().active_paths(machine)).collect()
    }

    /// Whether the entity still exists.
    pub fn is_alive(&self, entity: Handle) -> bool {
        self.engine().entities.get(entity).is_some()
    }

    /// Ends an entity at once, with its children and machines, whose states exit.
    pub fn destroy(&mut self, entity: Handle) {
        self.enter(|engine| engine.doom(entity));
    }

    /// Gives an entity a component that [`Registry::construct`](crate::Registry::construct) has made.
    pub fn insert_value(&mut self, entity: Handle, component: &Value) -> Result<(), Fault> {
        let ty = self.component_named(component.type_name())?;
        self.enter(|engine| {
            engine.insert_component(entity, &ty, (ty.construct)(&mut Reader::of_value(component).fields()?)?)
        })
    }

    /// A copy of the shown fields of an entity's component, by the name of its type.
    pub fn component_value(&mut self, entity: Handle, type_name: &str) -> Result<Value, Fault> {
        let (ty, (storage, key)) = (self.component_named(type_name)?, self.engine().locate(entity));
        storage.with_component(key, &ty, |component| {
            (ty.fields)(component).map(|it| crate::reflect::dynamic(|to| to.fields(type_name, it)))
        })
    }

    pub(super) fn component_named(&self, name: &str) -> Result<crate::ComponentType, Fault> {
        let found = self.engine().program().registry.find_type(name).and_then(|(_, runtime)| runtime.component);
        found.ok_or_else(|| Fault::new(FaultKind::InvalidUse, format_args!("`{name}` is not a registered component")))
    }

    /// The built-in storage, for the game's own systems. An entity's [`World::key`] is its bits there.
    ///
    /// Despawn with [`World::destroy`], so that machines exit and handles die.
    pub fn hecs(&mut self) -> std::cell::RefMut<'_, hecs::World> {
        self.engine().storage.built_in.borrow_mut()
    }

    /// As [`Context::send_named`].
    pub fn send_named(&mut self, to: impl Into<Option<Handle>>, message: &str, fields: &[Value]) -> Result<(), Fault> {
        self.with_context(|mut context| context.send_named(to, message, fields))
    }

    /// As [`Context::component`].
    pub fn component<T: HostType, R>(&mut self, entity: Handle, work: impl FnOnce(&mut T) -> R) -> Result<R, Fault> {
        self.with_context(|mut context| context.component(entity, work))
    }

    through_context! {
        fn spawn_entity() -> Result<Handle, Fault>;
        fn adopt(key: EntityKey) -> Result<Handle, Fault>;
        fn key(entity: Handle) -> Result<EntityKey, Fault>;
        fn transform(entity: Handle) -> Result<Transform, Fault>;
        fn set_transform(entity: Handle, transform: Transform) -> Result<(), Fault>;
        fn send<M: HostType | Reflect>(to: Handle, message: &M) -> Result<(), Fault>;
        fn broadcast<M: HostType | Reflect>(message: &M) -> Result<(), Fault>;
        fn has<T: HostType>(entity: Handle) -> bool;
        fn insert<T: HostType>(entity: Handle, component: T) -> Result<(), Fault>;
        fn remove<T: HostType>(entity: Handle) -> Result<bool, Fault>;
        fn entities_with<T: HostType>() -> Result<Vec<Handle>, Fault>;
    }
}
