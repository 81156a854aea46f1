//! Parts of values, and the paths through which they are changed.
//!
//! A path's handles and indices are evaluated once. It is then walked afresh for each read or write, so that no
//! pointer into a list is held while other code runs.

use versa_lang::graph::OutputId;

use super::emit::Helper;
use super::expressions::is_optional_member;
use super::machine::Member;
use super::*;
use crate::compile::facts::is_path_step;
use crate::value::ShapeKind;

/// A value that may still be inside a list.
#[derive(Clone, Copy)]
pub(super) enum Reading {
    Value(Value),
    Element { list: Value, index: Value, offset: u32, ty: Type },
}

pub(super) struct Path {
    pub root: Root,
    pub steps: Vec<PathStep>,
    pub ty: Type,
    /// Whether a step is into a map.
    pub has_lookup: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Root {
    Local(Value),
    Member(Member),
}

#[derive(Clone, Copy)]
pub(super) enum PathStep {
    Field(u32),
    /// A list's index or a map's key, and the type of what is there.
    Element(Value, Type),
    /// `?.`: the path ends at the label if there is no value.
    Present(Label),
}

impl Builder<'_, '_> {
    fn field_of(&self, ty: Type, index: u32) -> (u32, Type) {
        match (self.kind(ty), &self.shape(ty).kind) {
            (TypeKind::Record(id), ShapeKind::Record { fields, .. }) => {
                (fields[index as usize].1 as u32, self.compiler.program.types[id].fields[index as usize].ty)
            }
            _ => (index, Type::FLOAT),
        }
    }

    pub(super) fn field(&mut self, whole: Reading, index: u32) -> Reading {
        match whole {
            Reading::Value(value) => {
                let (offset, ty) = self.field_of(value.ty, index);
                Reading::Value(value.part(offset, ty))
            }
            Reading::Element { list, index: element, offset, ty } => {
                let (inside, ty) = self.field_of(ty, index);
                Reading::Element { list, index: element, offset: offset + inside, ty }
            }
        }
    }

    pub(super) fn element(&mut self, collection: Value, index: Value, ty: Type) -> Reading {
        match self.kind(collection.ty) {
            TypeKind::List(_) => Reading::Element { list: collection, index, offset: 0, ty },
            TypeKind::String => Reading::Value(self.helper(Helper::new(helpers::character), ty, &[collection, index])),
            _ => {
                let place = self.find_in_map(collection, index, Access::Read);
                Reading::Value(Value { place, ty, ..collection.fixed() })
            }
        }
    }

    pub(super) fn find_in_map(&mut self, map: Value, key: Value, access: Access) -> Place {
        let operands = [self.in_place(map.place), self.operand(key)];
        self.point(Op::MapFind(self.shape(map.ty), access), &operands, Some(map.place))
    }

    fn stride(&self, list: Type) -> u32 {
        if let TypeKind::List(element) = self.kind(list) { self.size(element) } else { 0 }
    }

    /// A counted element is borrowed from its list.
    pub(super) fn load(&mut self, reading: Reading) -> Value {
        let (list, index, offset, ty) = match reading {
            Reading::Value(value) => return value,
            Reading::Element { list, index, offset, ty } => (list, index, offset, ty),
        };
        let is_counted = self.shape(ty).is_counted();
        let op = Op::ListGet(Element { stride: self.stride(list.ty), offset, size: self.size(ty), is_counted });
        let operands = [self.in_place(list.place), self.operand(index)];
        if !is_counted {
            return self.compute(ty, op, &operands);
        }
        let borrowed = self.borrowed_local(ty, Some(list.place));
        self.define(borrowed, op, &operands);
        Value { place: Place::local(borrowed), ty, ..list.fixed() }
    }

    /// Evaluates the place that an input names, so that it holds still under `effects`. In a `?.` chain, `none`
    /// jumps to `absent`.
    pub(super) fn path(&mut self, node: NodeId, input: usize, effects: Effects, absent: Option<Label>) -> Path {
        let (body, mut nodes) = (self.active.body, Vec::new());
        let mut output: OutputId = self.node(node).inputs[input].link().expect("the checker found a place");
        while is_path_step(body, output.node) {
            nodes.push(output.node);
            output = self.node(output.node).inputs[0].link().expect("the checker found a place");
        }
        let effects = effects | self.input_effects(node, input);
        let (root, ty) = if self.node(output.node).executed {
            let local = self.local_value(output);
            (Root::Local(local), local.ty)
        } else {
            let member = self.at(output.node, None, |builder| builder.member(output.node, effects, absent));
            (Root::Member(member), member.ty)
        };
        let mut path = Path { root, steps: Vec::new(), ty, has_lookup: false };
        for step in nodes.into_iter().rev() {
            self.pass_optional(&mut path, step, absent);
            let typed = body.typed.node(step);
            let ty = typed.chained.unwrap_or(typed.ty);
            match (&typed.meaning, &self.node(step).kind) {
                (&Meaning::Field(index), _) => path.steps.push(PathStep::Field(index)),
                (_, NodeKind::Index) => {
                    let index = self.input(step, 1);
                    path.has_lookup |= matches!(self.kind(path.ty), TypeKind::Map(..));
                    path.steps.push(PathStep::Element(self.protect(index, effects).fixed(), ty));
                }
                _ => continue,
            }
            path.ty = ty;
        }
        path
    }

    /// If `node` is written with `?.` on an optional, tests it now, and adds the step into it.
    pub(super) fn pass_optional(&mut self, path: &mut Path, node: NodeId, absent: Option<Label>) {
        let inner = self.compiler.program.types.inside_optional(path.ty);
        if let Some((inner, absent)) = inner.zip(absent).filter(|_| is_optional_member(&self.node(node).kind)) {
            path.steps.push(PathStep::Present(absent));
            path.ty = inner;
            self.read(path);
        }
    }

    pub(super) fn read(&mut self, path: &Path) -> Value {
        let mut reading = Reading::Value(match path.root {
            Root::Local(value) => value,
            Root::Member(member) => self.read_member(member),
        });
        for &step in &path.steps {
            reading = match step {
                PathStep::Field(index) => self.field(reading, index),
                PathStep::Element(index, ty) => {
                    let collection = self.load(reading);
                    self.element(collection, index, ty)
                }
                PathStep::Present(absent) => {
                    let optional = self.load(reading);
                    Reading::Value(self.unwrap_or_jump(optional, absent))
                }
            };
        }
        self.load(reading)
    }

    /// The value at the end of a path, where it may be changed: every container on the way is made unshared.
    pub(super) fn writable(&mut self, root: Root, steps: &[PathStep]) -> Value {
        let mut value = match root {
            Root::Local(value) => value,
            Root::Member(member) => self.read_member(member),
        };
        for &step in steps {
            value = match step {
                PathStep::Field(index) => {
                    let (offset, ty) = self.field_of(value.ty, index);
                    value.part(offset, ty)
                }
                PathStep::Element(index, ty) => Value { place: self.element_address(value, index), ty, ..value },
                PathStep::Present(absent) if matches!(self.shape(value.ty).kind, ShapeKind::Boxed(_)) => {
                    self.branch_if(value, false, absent);
                    let (ty, first) = (self.compiler.program.types.without_optional(value.ty), self.int(0));
                    Value { place: self.element_address(value, first), ty, ..value }
                }
                PathStep::Present(absent) => self.unwrap_or_jump(value, absent),
            };
        }
        value
    }

    fn element_address(&mut self, collection: Value, index: Value) -> Place {
        if let TypeKind::Map(..) = self.kind(collection.ty) {
            return self.find_in_map(collection, index, Access::Write);
        }
        let operands = [self.in_place(collection.place), self.operand(index)];
        self.point(Op::ListAddress { stride: self.stride(collection.ty) }, &operands, Some(collection.place))
    }

    pub(super) fn write(&mut self, path: &Path, value: Value) {
        match path.root {
            Root::Member(member) if path.steps.is_empty() && self.set_guarded_member(member, value) => {}
            _ => self.through_copy(path, |builder, path| builder.write_in_place(path, value)),
        }
    }

    /// Gives `change` the value at the end of a path, to change where it is.
    pub(super) fn change<R>(&mut self, path: &Path, change: impl FnOnce(&mut Self, Value) -> R) -> R {
        self.through_copy(path, |builder, path| {
            let target = builder.writable(path.root, &path.steps);
            change(builder, target)
        })
    }

    /// What the host keeps is changed in a copy, which is then written back.
    fn through_copy<R>(&mut self, path: &Path, change: impl FnOnce(&mut Self, &Path) -> R) -> R {
        let member = match path.root {
            Root::Member(member) if self.is_kept_by_host(member) => member,
            Root::Member(member) => {
                let result = change(self, path);
                self.note_change(member);
                return result;
            }
            Root::Local(_) => return change(self, path),
        };
        let copy = Value { hold: Hold::Local, ..self.read_member(member) };
        let result = change(self, &Path { root: Root::Local(copy), steps: path.steps.clone(), ..*path });
        self.set_guarded_member(member, copy);
        result
    }

    fn write_in_place(&mut self, path: &Path, value: Value) {
        let is_counted = self.shape(value.ty).is_counted();
        // Walking the path may move or free what the value borrows from.
        let is_exposed = !path.steps.is_empty() && (is_counted || value.place.is_indirect());
        let value = if is_exposed { self.own(value) } else { value };
        let fields = path.steps.iter().rev().take_while(|step| matches!(step, PathStep::Field(_))).count();
        let (before, fields) = path.steps.split_at(path.steps.len() - fields);
        let Some((&PathStep::Element(index, element), before)) = before.split_last() else {
            let target = self.writable(path.root, &path.steps);
            return self.store(target.place, value);
        };
        let collection = self.writable(path.root, before);
        let (mut offset, mut ty) = (0, element);
        for step in fields {
            if let &PathStep::Field(index) = step {
                let field = self.field_of(ty, index);
                (offset, ty) = (offset + field.0, field.1);
            }
        }
        let place = match self.kind(collection.ty) {
            TypeKind::List(_) if !is_counted => {
                let element = Element { stride: self.size(element), offset, size: self.size(value.ty), is_counted };
                let operands = [self.in_place(collection.place), self.operand(index), value.place];
                self.emit(Op::ListSet(element), &operands);
                return;
            }
            TypeKind::Map(..) if fields.is_empty() => {
                self.helper_pointer(Helper::of(helpers::map_entry, collection.ty), &[collection, index], true)
            }
            _ => self.element_address(collection, index),
        };
        self.store(place.plus(offset), value);
    }
}
