//! Variables as a tree that is opened a level at a time.

use std::ops::Range;
use std::rc::Rc;

use versa_lang::check::{Scope, VariableId, VariableRole};
use versa_lang::graph::OutputId;
use versa_lang::script::Name;
use versa_lang::source::FileId;
use versa_lang::types::Type;

use super::evaluate::Expression;
use super::stack::Frame;
use super::{CallId, Inspector, InstanceId};
use crate::compile::chart::StateIndex;
use crate::reflect::{Fields, Scratch};
use crate::value::{ShapeKind, ShapeRef, Slot, foreign, list, map};
use crate::world::{Engine, Instance};
use crate::{Fault, Handle};

/// A variable, a part of one, or an expression's value.
#[derive(Clone, Debug, Default)]
pub struct Variable {
    /// A name, an index or a key.
    pub name: String,
    /// As `print` would show it inside a list, cut short if it is long.
    pub value: String,
    /// The name of its type.
    pub ty: String,
    /// What is inside it, if anything can be.
    pub parts: Option<Parts>,
    /// The length of a list or map.
    pub length: Option<usize>,
    /// An expression that names it, if there is one.
    pub path: Option<String>,
}

/// Stands for a group of variables until the world goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parts(pub usize);

/// Whose names a path uses.
#[derive(Clone, Copy)]
enum Within {
    Call(CallId),
    State(InstanceId, StateIndex),
    File(FileId),
}

#[derive(Clone)]
pub(super) struct Holder {
    within: Within,
    path: Option<String>,
    /// With none, the holder is the scope itself.
    value: Option<Rc<Owned>>,
}

/// A copy of a value, which holds still whatever happens to the original.
pub(super) struct Owned {
    slots: Vec<Slot>,
    pub shape: ShapeRef,
    /// The owner of its shapes, if that isn't the program.
    source: Option<Rc<Expression>>,
}

impl Owned {
    /// # Safety
    /// `value` must point to an owned value of `shape`, which is dead afterwards.
    pub unsafe fn take(value: *const Slot, shape: ShapeRef, source: Option<Rc<Expression>>) -> Owned {
        // SAFETY: as the caller promises.
        Owned { slots: unsafe { std::slice::from_raw_parts(value, shape.size) }.into(), shape, source }
    }

    pub fn at(&self) -> *const Slot {
        self.slots.as_ptr()
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: it owns the value.
        unsafe { self.shape.release(self.at()) }
    }
}

impl Engine {
    pub(super) fn constants(&self) -> *const Slot {
        self.block().wrapping_add(self.program().compiled.constants_start as usize)
    }
}

fn member(path: &Option<String>, name: &str) -> Option<String> {
    path.as_ref().map(|path| format!("{path}.{name}"))
}

impl Inspector<'_> {
    /// The groups of variables that a call sees, innermost first.
    pub fn scopes(&mut self, call: CallId) -> Vec<(String, Parts)> {
        let Ok(frame) = self.frame_within(Within::Call(call)) else { return Vec::new() };
        let program = self.engine.program();
        let mut scopes = Vec::from_iter(frame.body.map(|_| ("Locals".to_owned(), Within::Call(call))));
        if let Some((machine, state)) = frame.machine.zip(frame.state) {
            let chart = machine.chart();
            let has_variables =
                |it: &StateIndex| chart[*it].source.is_some_and(|it| !program.checked[it].variables.is_empty());
            let scope = |state| (program.state_path(chart, state, true), Within::State(machine.into(), state));
            scopes.extend(chart.ancestry(state).filter(has_variables).map(scope));
        }
        scopes.push(("File".into(), Within::File(frame.scope.file)));
        let mut scopes: Vec<_> = scopes
            .into_iter()
            .map(|(name, within)| (name, self.hold(Holder { within, path: None, value: None })))
            .collect();
        if let Some(machine) = frame.machine.filter(|machine| !machine.is_main()) {
            let within =
                Holder { within: Within::State(machine.into(), crate::compile::chart::ROOT), path: None, value: None };
            // SAFETY: a handle is one plain slot.
            let entity = unsafe {
                self.variable(&within, "", Some("self".into()), &machine.handle.0, program.shapes.of(Type::ENTITY))
            };
            scopes.splice(scopes.len() - 1..scopes.len() - 1, entity.parts.map(|parts| ("Entity".into(), parts)));
        }
        scopes
    }

    /// What is in a group or a value. Of a list or a map, only those in `range`.
    pub fn variables(&mut self, parts: Parts, range: Range<usize>) -> Vec<Variable> {
        let Some(holder) = self.session.parts.get(parts.0).cloned() else { return Vec::new() };
        let program = self.engine.program();
        // SAFETY: locals, the variables of active states and owned values are all valid.
        unsafe {
            match (&holder.value, holder.within) {
                (Some(value), _) => self.inside(&holder, value.at(), value.shape, range),
                (None, Within::Call(_)) => {
                    let Ok(frame) = self.frame_within(holder.within) else { return Vec::new() };
                    let local = |local: &super::stack::Local| {
                        let name = self.name_of(&frame, local.kept.output);
                        self.variable(
                            &holder,
                            &name,
                            Some(name.to_string()),
                            local.at,
                            program.shapes.of(local.kept.ty),
                        )
                    };
                    frame.locals.iter().map(local).collect()
                }
                (None, Within::State(instance, state)) => {
                    let machine = self.engine.find_instance(instance);
                    machine.map(|machine| self.of_state(&holder, machine, state)).unwrap_or_default()
                }
                (None, Within::File(file)) => {
                    let own = program.checked.globals.iter().filter(|&&it| program.checked[it].scope.file == file);
                    own.filter_map(|&variable| self.declared(&holder, variable, None)).collect()
                }
            }
        }
    }

    /// The value of an expression in a call's scope, or with none in that of the program's first file.
    pub fn evaluate(&mut self, call: Option<CallId>, text: &str) -> Result<Variable, String> {
        self.answer(call.map_or(Within::File(FileId(0)), Within::Call), text, false)
    }

    /// The same, but the text may be statements, such as an assignment or a `send`. Their value is empty.
    pub fn execute(&mut self, call: Option<CallId>, text: &str) -> Result<Variable, String> {
        self.answer(call.map_or(Within::File(FileId(0)), Within::Call), text, true)
    }

    /// Assigns an expression to one of the variables in `parts`, and gives that as it then is.
    pub fn set_variable(&mut self, parts: Parts, name: &str, value: &str) -> Result<Variable, String> {
        let index = name.parse::<usize>().ok().filter(|_| self.is_list(parts));
        let found =
            self.variables(parts, index.map_or(0..10_000, |at| at..at + 1)).into_iter().find(|it| it.name == name);
        let path = found.and_then(|it| it.path).ok_or_else(|| format!("`{name}` can't be set"))?;
        let within = self.session.parts[parts.0].within;
        self.answer(within, &format!("{path} = {value}"), true)?;
        self.answer(within, &path, false)
    }

    fn is_list(&self, parts: Parts) -> bool {
        let value = self.session.parts.get(parts.0).and_then(|holder| holder.value.as_ref());
        value.is_some_and(|value| matches!(value.shape.kind, ShapeKind::List(_)))
    }

    fn answer(&mut self, within: Within, text: &str, may_change: bool) -> Result<Variable, String> {
        let frame = self.frame_within(within)?;
        let Some(value) = self.run_text(&frame, text, may_change)?.map(Rc::new) else { return Ok(Variable::default()) };
        let is_path = text.chars().all(|it| it.is_alphanumeric() || "_.[]".contains(it));
        let holder = Holder { within, path: None, value: Some(value.clone()) };
        // SAFETY: it is owned.
        unsafe {
            let (at, shape) = value.shape.content(value.at()).unwrap_or((value.at(), value.shape));
            Ok(self.variable(&holder, text, is_path.then(|| text.into()), at, shape))
        }
    }

    fn frame_within(&mut self, within: Within) -> Result<Frame, String> {
        let frame = match within {
            Within::Call(CallId(instance, index)) => self.frames(instance).into_iter().nth(index),
            Within::State(instance, state) => self.engine.find_instance(instance).map(|it| self.state_frame(it, state)),
            Within::File(file) => {
                Some(Frame { scope: Scope { file, state: None }, ..self.state_frame(self.engine.main, 0) })
            }
        };
        frame.ok_or_else(|| "that call is over".into())
    }

    pub(super) fn name_of(&self, frame: &Frame, output: OutputId) -> Name {
        let graph = frame.body.map(|body| &self.engine.program().checked[body].graph);
        let name = graph.and_then(|graph| graph[output.node].outputs[output.index as usize].name.as_ref());
        name.map(|it| it.name.clone()).unwrap_or_default()
    }

    fn hold(&mut self, holder: Holder) -> Parts {
        self.session.parts.push(holder);
        Parts(self.session.parts.len() - 1)
    }

    fn of_state(&mut self, holder: &Holder, machine: Instance, state: StateIndex) -> Vec<Variable> {
        let (program, chart) = (self.engine.program(), machine.chart());
        let place =
            |variable| chart.variables.get(&(state, variable)).map(|&at| machine.slots().wrapping_add(at as usize));
        let variables = chart[state].source.into_iter().flat_map(|source| &program.checked[source].variables);
        variables.filter_map(|&variable| self.declared(holder, variable, place(variable))).collect()
    }

    /// A state's counted variables are valid even while it isn't active, and others can't do harm.
    fn declared(&mut self, holder: &Holder, id: VariableId, in_machine: Option<*mut Slot>) -> Option<Variable> {
        let program = self.engine.program();
        let variable = Some(&program.checked[id])
            .filter(|it| it.kind != VariableRole::Wire && program.is_written(it.location.file, it.location.span))?;
        let in_world = program.compiled.world_offsets.get(&id).map(|&at| self.engine.block().wrapping_add(at as usize));
        let at = in_world.or(in_machine.map(<*mut _>::cast_const))?;
        let path =
            if holder.value.is_some() { member(&holder.path, &variable.name) } else { Some(variable.name.to_string()) };
        // SAFETY: the variable is there.
        Some(unsafe { self.variable(holder, &variable.name, path, at, program.shapes.of(variable.ty)) })
    }

    /// # Safety
    /// `at` must point to a valid value of `shape`.
    unsafe fn variable(
        &mut self,
        holder: &Holder,
        name: &str,
        path: Option<String>,
        at: *const Slot,
        shape: ShapeRef,
    ) -> Variable {
        // SAFETY: as the caller promises; each kind is read by its own layout.
        unsafe {
            let mut variable = Variable {
                name: name.into(),
                value: shape.excerpt(at),
                ty: shape.name.clone(),
                path,
                ..Variable::default()
            };
            let Some((at, inner)) = shape.content(at) else { return variable };
            let has_parts = match inner.kind {
                ShapeKind::List(_) => *variable.length.insert(list::length(*at)) > 0,
                ShapeKind::Map(..) => *variable.length.insert(map::at(*at).map_or(0, |map| map.len())) > 0,
                ShapeKind::Handle => self.engine.entities.get(Handle(*at)).is_some(),
                ShapeKind::Record { .. } | ShapeKind::Floats | ShapeKind::Object(_) | ShapeKind::Weak => true,
                _ => false,
            };
            if has_parts {
                inner.retain(at);
                let source = holder.value.as_ref().and_then(|value| value.source.clone());
                let path = variable.path.clone().and_then(|path| match shape.kind {
                    _ if inner == shape => Some(path),
                    ShapeKind::Any(_) => None,
                    _ => matches!(inner.kind, ShapeKind::List(_) | ShapeKind::Map(..))
                        .then_some(None)
                        .unwrap_or(Some(path + "?")),
                });
                let value = Some(Rc::new(Owned::take(at, inner, source)));
                variable.parts = Some(self.hold(Holder { within: holder.within, path, value }));
            }
            variable
        }
    }

    /// # Safety
    /// `at` must point to a valid value of `shape`.
    unsafe fn inside(
        &mut self,
        holder: &Holder,
        at: *const Slot,
        shape: ShapeRef,
        range: Range<usize>,
    ) -> Vec<Variable> {
        let (program, path) = (self.engine.program(), &holder.path);
        let indexed = |key: &str| path.as_ref().map(|path| format!("{path}[{key}]"));
        // SAFETY: as the caller promises; each kind is read by its own layout.
        unsafe {
            match &shape.kind {
                ShapeKind::Record { fields, .. } => (fields.iter().filter(|field| !field.0.is_empty()))
                    .map(|(name, offset, shape)| {
                        self.variable(holder, name, member(path, name), at.add(*offset), *shape)
                    })
                    .collect(),
                ShapeKind::Floats => (shape.ty.components().iter().enumerate())
                    .map(|(index, name)| {
                        self.variable(holder, name, member(path, name), at.add(index), program.shapes.of(Type::FLOAT))
                    })
                    .collect(),
                ShapeKind::List(element) => (range.start..range.end.min(list::length(*at)))
                    .map(|index| {
                        let (name, at) = (index.to_string(), list::elements(*at).add(index * element.size));
                        self.variable(holder, &name, indexed(&name), at, *element)
                    })
                    .collect(),
                ShapeKind::Map(key, value) => {
                    (map::at(*at).into_iter().flat_map(|map| map.keys()).take(range.end).skip(range.start))
                        .map(|entry| {
                            let name = key.excerpt(entry);
                            let spelled = name.replace('{', "{{").replace('}', "}}");
                            let path = indexed(&spelled).filter(|_| !matches!(key.kind, ShapeKind::Handle));
                            self.variable(holder, &name, path, entry.add(1), *value)
                        })
                        .collect()
                }
                ShapeKind::Object(_) | ShapeKind::Weak => {
                    let object = foreign::living(foreign::at(*at));
                    let name = |object: &crate::Object| self.engine.program().registry.name_of_object(object);
                    let copy = object.and_then(|it| self.copy_fields(name(&it), &*it.fields().ok()?).ok());
                    copy.map(|(mut copy, shape)| self.inside(holder, copy.slots().as_ptr(), shape, range))
                        .unwrap_or_default()
                }
                ShapeKind::Handle => self.of_entity(holder, Handle(*at)),
                _ => Vec::new(),
            }
        }
    }

    fn copy_fields(&self, type_name: &str, fields: &dyn Fields) -> Result<(Scratch<'static>, ShapeRef), Fault> {
        let shape = self.engine.program().fields_of(type_name).ok_or_else(|| Fault::host("it has no fields"))?;
        Ok((Scratch::new(shape.get(), |to| to.fields(type_name, fields))?, shape))
    }

    /// Its own members, then its machines with their root variables, then its components.
    fn of_entity(&mut self, holder: &Holder, handle: Handle) -> Vec<Variable> {
        let (program, mut variables) = (self.engine.program(), Vec::new());
        let Some(entity) = self.engine.entities.get(handle) else { return variables };
        let transform = self.engine.transform(handle).unwrap_or_else(|_| entity.own_transform());
        let (position, rotation, scale) =
            (transform.position.to_array(), transform.rotation.to_array(), transform.scale.to_array());
        let members = [
            ("name", std::ptr::from_ref(&entity.name).cast::<Slot>(), Type::STRING),
            ("position", position.as_ptr().cast(), Type::VEC3),
            ("rotation", rotation.as_ptr().cast(), Type::QUAT),
            ("scale", scale.as_ptr().cast(), Type::VEC3),
            ("parent", entity.parent[1..].as_ptr(), Type::ENTITY),
        ];
        for (name, at, ty) in members.into_iter().take(if entity.parent[0] == 0 { 4 } else { 5 }) {
            // SAFETY: each member is of its type.
            variables
                .push(unsafe { self.variable(holder, name, member(&holder.path, name), at, program.shapes.of(ty)) });
        }
        let cast = |name: &str| holder.path.as_ref().map(|path| format!("({} as {name})", path.trim_end_matches('?')));
        for machine in entity.each_machine() {
            let name = machine.chart().name.to_string();
            let root =
                Holder { within: Within::State(machine.into(), crate::compile::chart::ROOT), path: None, value: None };
            let (value, parts) = (self.engine.active_paths(machine).join(", "), Some(self.hold(root)));
            variables.push(Variable { ty: name.clone(), name, value, parts, ..Variable::default() });
        }
        let (storage, key) = self.engine.locate(handle);
        for ty in program.registry.types.iter().filter_map(|it| it.component) {
            let copy = storage.with_component(key, &ty, |it| (ty.fields)(it).map(|it| self.copy_fields(ty.name(), it)));
            if let Ok((mut copy, shape)) = copy {
                // SAFETY: the copy is of that shape.
                variables
                    .push(unsafe { self.variable(holder, ty.name(), cast(ty.name()), copy.slots().as_ptr(), shape) });
            }
        }
        variables
    }
}
