//! The host's calls of script functions and registered functions, and its spawning of machines.

use std::marker::PhantomData;
use std::sync::Arc;

use smallvec::SmallVec;
use versa_lang::check::{BodyId, MachineId};
use versa_lang::schema::{CallForm, Effect, NativeFunction, NativeId};
use versa_lang::script::Name;
use versa_lang::types::{Grade, Step, Type};

use super::{Engine, Handle, Instance, World};
use crate::compile::NO_GENERICS;
use crate::compile::ir::RoutineId;
use crate::interpreter::Exit;
use crate::reflect::{Reader, Reflect, Scratch, TypeRef, Writer};
use crate::value::{ShapeRef, Slot};
use crate::{Error, Fault, FaultKind, Program, Value};

/// A script's function whose types have been checked, to call with [`World::call`] any number of times.
///
/// After a reload it is looked up by its name at each call, until you get it anew from the new program.
///
/// `A` is a tuple of its parameters' types. `R` is its result, a tuple for several, or `()` for none.
pub struct ScriptFunction<A, R> {
    callee: Callee,
    /// For finding it again after a reload.
    name: Name,
    program: Arc<Program>,
    types: PhantomData<fn(A) -> R>,
}

#[derive(Clone)]
struct Callee {
    routine: RoutineId,
    machine: Option<MachineId>,
    parameters: Box<[ShapeRef]>,
    /// Where the result is left, after the arguments.
    result_offset: usize,
    result: ShapeRef,
}

impl<A, R> Clone for ScriptFunction<A, R> {
    fn clone(&self) -> Self {
        let ScriptFunction { callee, name, program, types } = self;
        ScriptFunction { callee: callee.clone(), name: name.clone(), program: program.clone(), types: *types }
    }
}

/// A tuple of up to six [`Reflect`] values, as the arguments of a script's function.
pub trait Arguments: sealed::Tuple {}

mod sealed {
    use super::*;

    pub trait Tuple {
        fn types() -> Vec<TypeRef>;

        /// Gives each to `put`, with its index.
        fn each(&self, put: &mut impl Put) -> Result<(), Fault>;
    }

    pub trait Put {
        fn put<T: Reflect>(&mut self, value: &T) -> Result<(), Fault>;
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt)*))*) => {$(
        impl<$($part: Reflect),*> Arguments for ($($part,)*) {}

        impl<$($part: Reflect),*> sealed::Tuple for ($($part,)*) {
            fn types() -> Vec<TypeRef> {
                vec![$($part::type_ref()),*]
            }

            #[inline(always)]
            fn each(&self, _put: &mut impl sealed::Put) -> Result<(), Fault> {
                $(_put.put(&self.$index)?;)*
                Ok(())
            }
        }
    )*};
}

tuples!(() (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5));

/// Writes arguments at the start of a frame, and takes them back unless it is forgotten.
struct Passing<'a> {
    frame: *mut Slot,
    shapes: &'a [ShapeRef],
    written: usize,
    end: usize,
}

impl sealed::Put for Passing<'_> {
    #[inline(always)]
    fn put<T: Reflect>(&mut self, value: &T) -> Result<(), Fault> {
        let (shape, place) = (&self.shapes[self.written], self.frame.wrapping_add(self.end));
        // SAFETY: a frame has room for its parameters, and a direct type has been compared with this one.
        unsafe {
            match T::DIRECT {
                Some(direct) => (direct.store)(value, place),
                None => Writer::fill(place, shape, |to| value.write(to))?,
            }
        }
        (self.written, self.end) = (self.written + 1, self.end + shape.size);
        Ok(())
    }
}

impl Drop for Passing<'_> {
    fn drop(&mut self) {
        self.shapes[..self.written].iter().fold(self.frame, |place, shape| {
            // SAFETY: these have been written, and nothing has taken them.
            unsafe { shape.release(place) };
            place.wrapping_add(shape.size)
        });
    }
}

fn wrong_use(message: impl std::fmt::Display) -> Fault {
    Fault::new(FaultKind::InvalidUse, message)
}

/// Whether a Rust type stands for a script's. A [`Value`] stands for any.
fn stands_for(rust: &TypeRef, script: &TypeRef) -> bool {
    match (rust, script) {
        (TypeRef::Results(ours), TypeRef::Results(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| stands_for(&a.1, &b.1))
        }
        _ => rust == script || *rust == Value::type_ref(),
    }
}

impl Program {
    /// Finds a file-level function, or a machine's as `Machine.function`, and checks its types once.
    pub fn function<A: Arguments, R: Reflect>(self: &Arc<Self>, name: &str) -> Result<ScriptFunction<A, R>, Fault> {
        let (body, callee) = self.find_function(name)?;
        let (declared, types) = (&self.checked[body], &self.checked.types);
        let script: Vec<Type> = declared.parameters.iter().copied().chain([declared.result]).collect();
        let rust: Vec<TypeRef> = A::types().into_iter().chain([R::type_ref()]).collect();
        // A script's own struct may have a built-in type's name, so for those the types themselves are compared.
        let fits = |(rust, &script): (&TypeRef, &Type)| match types
            .find(rust)
            .filter(|&ty| ty < Type::ANY || ty == Type::ENTITY)
        {
            Some(Type::ENTITY) => types.is_handle(script),
            Some(built_in) => built_in == script,
            None => stands_for(rust, &types.type_ref(script)),
        };
        if rust.len() != script.len() || !rust.iter().zip(&script).all(fits) {
            let show = |mut all: Vec<String>| {
                Some(all.pop().unwrap_or_default()).map(|result| format!("({}) -> {result}", all.join(", ")))
            };
            let (ours, theirs) = (
                show(rust.iter().map(ToString::to_string).collect()),
                show(script.iter().map(|&ty| types.show(ty).to_string()).collect()),
            );
            return Err(wrong_use(format_args!(
                "`{name}` is `{}`, not `{}`",
                theirs.unwrap_or_default(),
                ours.unwrap_or_default()
            )));
        }
        Ok(ScriptFunction { callee, name: name.into(), program: self.clone(), types: PhantomData })
    }

    fn find_function(&self, name: &str) -> Result<(BodyId, Callee), Fault> {
        let body = self.checked[self.exports.function(name)?].body;
        let why = || {
            wrong_use(format_args!(
                "the host can't call `{name}`: it waits, takes a `ref`, is `main`, or is a behaviour's"
            ))
        };
        Ok((body, self.callee(body).ok_or_else(why)?))
    }

    fn callee(&self, body: BodyId) -> Option<Callee> {
        let declared = &self.checked[body];
        let parameters: Box<[ShapeRef]> = declared.parameters.iter().map(|&ty| self.shapes.of(ty)).collect();
        Some(Callee {
            routine: *self.compiled.exported.get(&body)?,
            machine: declared.scope.state.map(|root| self.checked[root].machine),
            result_offset: parameters.iter().map(|shape| shape.size).sum(),
            parameters,
            result: self.shapes.of(declared.result),
        })
    }

    /// Whether values of one type convert to another, and at what risk.
    pub fn conversion(&self, from: &TypeRef, to: &TypeRef) -> Option<Grade> {
        let types = &self.checked.types;
        let (from, to) = (types.find(from)?, types.find(if let TypeRef::Optional(inner) = to { inner } else { to })?);
        types.conversion(from, to).map(|conversion| conversion.grade())
    }
}

impl Engine {
    /// The result is left on the stack, owned by the caller.
    #[inline(always)]
    fn call(
        &mut self,
        callee: &Callee,
        on: Option<Handle>,
        arguments: impl FnOnce(&mut Passing) -> Result<(), Fault>,
    ) -> Result<*mut Slot, Error> {
        let machine = self.machine_for(callee, on)?;
        let mut passing = Passing { frame: self.base, shapes: &callee.parameters, written: 0, end: 0 };
        arguments(&mut passing)?;
        std::mem::forget(passing);
        match self.execute(self.program().code.entry(callee.routine), self.base, machine) {
            Exit::Faulted => Err(self.host_call_faulted()),
            _ => Ok(self.base.wrapping_add(callee.result_offset)),
        }
    }

    #[inline(always)]
    fn machine_for(&mut self, callee: &Callee, on: Option<Handle>) -> Result<Instance, Fault> {
        match (callee.machine, on) {
            (None, None) => Ok(self.main),
            (Some(id), Some(entity)) => {
                self.entities.machine(entity, id.0).inspect(|&machine| self.prepare_visit(machine))
            }
            (Some(_), None) => Err(wrong_use("this is a machine's function: call it with `call_on`")),
            (None, Some(_)) => Err(wrong_use("this is not a machine's function: call it with `call`")),
        }
    }

    #[inline(always)]
    fn call_and_read<R: Reflect>(
        &mut self,
        callee: &Callee,
        on: Option<Handle>,
        arguments: impl FnOnce(&mut Passing) -> Result<(), Fault>,
    ) -> Result<R, Error> {
        let result = self.call(callee, on, arguments)?;
        // SAFETY: the result is ours and of its shape, and a direct type has been compared with it.
        unsafe {
            let Some(direct) = R::DIRECT else {
                let mut owned = Scratch::take(result, &callee.result);
                return Ok(R::read(Reader::of_slots(
                    owned.slots().as_ptr(),
                    &callee.result,
                    &raw mut self.registers().fuel,
                ))?);
            };
            Ok((direct.load)(result))
        }
    }

    /// The value of a parameter's or a field's default.
    pub(super) fn default_value<'p>(&mut self, body: BodyId) -> Result<Scratch<'p>, Error> {
        let default = self.program().callee(body).expect("every such default is compiled for the host");
        self.start_from_host();
        // SAFETY: the result is of that shape, and is ours.
        Ok(unsafe { Scratch::take(self.call(&default, None, |_| Ok(()))?, default.result.get()) })
    }

    /// Works out the default of a parameter or field, on top of the script code that `caller` is running.
    pub(super) fn run_default<'s>(&mut self, default: BodyId, caller: Instance) -> Result<Scratch<'s>, Fault> {
        self.check_depth()?;
        let program = self.program();
        let (routine, shape) =
            (program.compiled.exported[&default], program.shapes.of(program.checked[default].result));
        let (value, fuel) = self.nested(|engine| {
            let value = match engine.execute(program.code.entry(routine), engine.base, caller) {
                Exit::Faulted => Err(engine.unwind(engine.base).0),
                // SAFETY: the routine has left its result there, which is ours.
                _ => Ok(unsafe { Scratch::take(engine.base, shape.get()) }),
            };
            (value, engine.registers().fuel)
        });
        self.registers().fuel = fuel;
        value
    }

    fn spawn_for_host(&mut self, name: &str, on: Option<Handle>, given: &[(&str, Value)]) -> Result<Handle, Error> {
        let program = self.program();
        let id = program.exports.machine(name)?;
        let parameters = &program.checked[id].parameters;
        if let Some((unknown, _)) = given.iter().find(|(name, _)| parameters.iter().all(|it| it.name != *name)) {
            return Err(crate::exports::unknown(
                &format!("parameter of `{name}` called"),
                unknown,
                parameters.iter().map(|it| &it.name),
            )
            .into());
        }
        let mut values: SmallVec<[Scratch; 8]> = SmallVec::new();
        for parameter in parameters {
            let shape = program.shapes.of(parameter.ty).get();
            let in_parameter =
                |fault: Fault| Fault::new(fault.kind(), format_args!("in `{}` of `{name}`: {fault}", parameter.name));
            values.push(match (given.iter().find(|(name, _)| parameter.name == *name), parameter.default) {
                (Some((_, value)), _) => Scratch::new(shape, |to| to.value(value)).map_err(in_parameter)?,
                (None, Some(default)) => self.default_value(default)?,
                (None, None) => {
                    return Err(wrong_use(format_args!("`{name}` needs a value for `{}`", parameter.name)).into());
                }
            });
        }
        let arguments: SmallVec<[Slot; 32]> = values.iter_mut().flat_map(|value| &*value.slots()).copied().collect();
        self.start_from_host();
        // SAFETY: these are the machine's parameters, in order.
        let handle = unsafe { self.spawn_from_script(self.main, id.0, on, arguments.as_ptr()) }?;
        values.into_iter().for_each(Scratch::forget);
        Ok(handle)
    }

    /// Calls a registered function with dynamic values. The outer error says that they don't fit it.
    fn call_native(&mut self, id: NativeId, arguments: &mut [Value]) -> Result<Result<Value, Fault>, Fault> {
        let program = self.program();
        let (function, types) = (&program.registry.schema.functions[id.0 as usize], &program.checked.types);
        let not_by_name = || wrong_use(format_args!("`{function}` can be called only from a script"));
        let result = types
            .find(&function.result)
            .filter(|_| matches!(function.effect, Effect::Pure | Effect::Action))
            .ok_or_else(not_by_name)?;
        let parameters: Vec<Type> =
            function.parameters.iter().map(|it| types.find(&it.ty)).collect::<Option<_>>().ok_or_else(not_by_name)?;
        let site = program.registry.call_site(id, types, &program.shapes, NO_GENERICS, &parameters, result);
        if arguments.len() > parameters.len() {
            return Err(wrong_use(format_args!("`{function}` takes at most {} arguments", parameters.len())));
        }
        let value = |(index, shape): (usize, &ShapeRef)| {
            let default = || {
                default_of(function, index).ok_or_else(|| wrong_use(format_args!("`{function}` needs more arguments")))
            };
            let value = arguments.get(index).cloned().map_or_else(default, Ok)?;
            Scratch::new(shape.get(), |to| to.value(&value))
        };
        let mut values = site.parameters.iter().enumerate().map(value).collect::<Result<Vec<Scratch>, Fault>>()?;
        let mut rest: Vec<Slot> = values.iter_mut().skip(2).flat_map(|value| &*value.slots()).copied().collect();
        let [first, second] =
            [0, 1].map(|index| values.get_mut(index).map_or(std::ptr::null_mut(), |value| value.slots().as_mut_ptr()));
        let (mut out, registers) = (vec![0; site.result.size], self.registers_for_host());
        // SAFETY: the operands are of the function's types, and what it leaves in `out` and its receiver is too.
        Ok(unsafe {
            (site.thunk)(&site, registers, out.as_mut_ptr(), first, second, rest.as_mut_ptr()).and_then(|()| {
                let (mut result, fuel) = (Scratch::take(out.as_mut_ptr(), &site.result), &raw mut (*registers).fuel);
                if function.changes_receiver() {
                    arguments[0].update_from(Reader::of_slots(first, &site.parameters[0], fuel).value()?);
                }
                Reader::of_slots(result.slots().as_ptr(), &site.result, fuel).value()
            })
        })
    }
}

fn default_of(function: &NativeFunction, parameter: usize) -> Option<Value> {
    use versa_lang::schema::DefaultValue::*;
    Some(match function.parameters[parameter].default.as_ref()? {
        Bool(value) => (*value).into(),
        Int(value) => (*value).into(),
        Float(value) => (*value).into(),
        String(value) => value.as_str().into(),
    })
}

impl World {
    /// Spawns a machine on a new entity. Parameters that are left out take their defaults.
    ///
    /// A run-time error while it enters stops only the machine, and goes to the [`Host`](super::Host).
    pub fn spawn(&mut self, machine: &str, arguments: &[(&str, Value)]) -> Result<Handle, Error> {
        self.enter(|engine| engine.spawn_for_host(machine, None, arguments))
    }

    /// Spawns a machine on an entity that exists.
    pub fn spawn_on(&mut self, entity: Handle, machine: &str, arguments: &[(&str, Value)]) -> Result<Handle, Error> {
        self.enter(|engine| engine.spawn_for_host(machine, Some(entity), arguments))
    }

    /// Calls a file-level function, with one frame's budget of work.
    #[inline]
    pub fn call<A: Arguments, R: Reflect>(
        &mut self,
        function: &ScriptFunction<A, R>,
        arguments: A,
    ) -> Result<R, Error> {
        self.call_typed(None, function, &arguments)
    }

    /// Calls a root function of the machine on `entity`. An error in it doesn't stop the machine.
    #[inline]
    pub fn call_on<A: Arguments, R: Reflect>(
        &mut self,
        entity: Handle,
        function: &ScriptFunction<A, R>,
        arguments: A,
    ) -> Result<R, Error> {
        self.call_typed(Some(entity), function, &arguments)
    }

    #[inline(always)]
    fn call_typed<A: Arguments, R: Reflect>(
        &mut self,
        on: Option<Handle>,
        function: &ScriptFunction<A, R>,
        arguments: &A,
    ) -> Result<R, Error> {
        if !std::ptr::eq(self.engine().program(), &*function.program) {
            return self.call_again(on, &function.name, arguments);
        }
        self.enter(|engine| engine.call_and_read(&function.callee, on, |passing| arguments.each(passing)))
    }

    #[cold]
    #[inline(never)]
    fn call_again<A: Arguments, R: Reflect>(
        &mut self,
        on: Option<Handle>,
        name: &str,
        arguments: &A,
    ) -> Result<R, Error> {
        let function = self.program().function::<A, R>(name)?;
        self.call_typed(on, &function, arguments)
    }

    /// Calls a script's function by name, with a value for each parameter. A machine's needs its entity.
    pub fn call_named(
        &mut self,
        on: impl Into<Option<Handle>>,
        name: &str,
        arguments: &[Value],
    ) -> Result<Value, Error> {
        let (_, callee) = self.engine().program().find_function(name)?;
        if arguments.len() != callee.parameters.len() {
            return Err(wrong_use(format_args!(
                "`{name}` takes a value for each parameter: {}, not {}",
                callee.parameters.len(),
                arguments.len()
            ))
            .into());
        }
        self.enter(|engine| {
            engine.call_and_read(&callee, on.into(), |passing| {
                arguments.iter().try_for_each(|it| sealed::Put::put(passing, it))
            })
        })
    }

    /// Calls a registered function or method by name. A method's receiver is the first argument, and is changed
    /// there if the method changes it. The arguments' types choose among overloads.
    pub fn call_registered(&mut self, name: &str, arguments: &mut [Value]) -> Result<Value, Fault> {
        let schema = &self.engine().program().registry.schema;
        let own = arguments.first().map(|receiver| schema.methods_of(receiver.type_name())).unwrap_or_default();
        let mut candidates: Vec<_> =
            (0..).map(NativeId).zip(&schema.functions).filter(|(_, function)| function.name == name).collect();
        let all = candidates.clone();
        candidates.retain(|(id, function)| all.iter().all(|it| it.0.0 <= id.0 || !it.1.is_twin_of(function)));
        candidates
            .sort_by_key(|(_, function)| own.iter().position(|it| std::ptr::eq(*it, *function)).unwrap_or(usize::MAX));
        let mut misfit = None;
        for (id, _) in candidates {
            match self.enter(|engine| engine.call_native(id, arguments)) {
                Ok(outcome) => return outcome,
                Err(fault) => _ = misfit.get_or_insert(fault),
            }
        }
        let callable = schema.functions.iter().filter(|it| it.form != CallForm::Operator).map(|it| &it.name);
        Err(misfit.unwrap_or_else(|| crate::exports::unknown("registered function", name, callable)))
    }

    /// Converts a value by the table of conversions, as `as` does. Its type is the one that it tells itself.
    pub fn convert(&mut self, value: &Value, to: &TypeRef) -> Result<Value, Fault> {
        let program = self.engine().program();
        let types = &program.checked.types;
        let pair =
            types.named(value.type_name()).zip(types.find(if let TypeRef::Optional(inner) = to { inner } else { to }));
        let failed = || {
            Fault::new(FaultKind::Conversion, format_args!("this `{}` can't be converted to `{to}`", value.type_name()))
        };
        let Some((step, (from, to))) =
            pair.and_then(|(from, to)| types.conversion(from, to)).map(|it| it.step).zip(pair)
        else {
            return Some(Value::None)
                .filter(|none| value == none && matches!(to, TypeRef::Optional(_)))
                .ok_or_else(failed);
        };
        self.enter(|engine| {
            if let Step::Host(function, _) = step {
                return engine.call_native(function, &mut [value.clone()])?;
            }
            let callee = program.converter(from, to).ok_or_else(failed)?;
            engine.call_and_read(&callee, None, |passing| sealed::Put::put(passing, value)).map_err(|error| match error
            {
                Error::Script { report, .. } => report.fault,
                Error::Call(fault) => fault,
                _ => failed(),
            })
        })
    }
}

impl Program {
    fn converter(&self, from: Type, to: Type) -> Option<Callee> {
        let (routine, parameter) = (*self.compiled.converters.get(&(from, to))?, self.shapes.of(from));
        Some(Callee {
            routine,
            machine: None,
            parameters: [parameter].into(),
            result_offset: parameter.size,
            result: self.shapes.of(to),
        })
    }
}
