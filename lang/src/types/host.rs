//! The host's objects and components as types, and its entries in the table of conversions.

use rustc_hash::FxHashMap;

use super::{Grade, HostId, RecordId, Step, Type, TypeKind, Types};
use crate::schema::{HostKind, NativeId, TypeRef};
use crate::script::Name;

/// A type of the host whose fields stay in Rust. Its structs and enums are records and enums like a script's.
#[derive(Clone, Debug)]
pub struct Host {
    pub name: Name,
    pub kind: HostKind,
    /// Its fields, as a constructor takes them.
    pub record: RecordId,
    pub sealed: bool,
}

/// What the host's registry adds to a program's types.
#[derive(Clone, Debug, Default)]
pub(crate) struct HostTables {
    pub by_name: FxHashMap<Name, Type>,
    /// Each type's parent and interfaces.
    pub supertypes: FxHashMap<Type, Vec<Type>>,
    pub conversions: FxHashMap<(Type, Type), (NativeId, Grade)>,
    pub results: FxHashMap<TypeRef, Type>,
}

impl Types {
    /// A built-in type, or one of the host's.
    pub fn named(&self, name: &str) -> Option<Type> {
        Type::named(name).or_else(|| self.host.by_name.get(name).copied())
    }

    pub fn host_kind(&self, ty: Type) -> Option<HostKind> {
        match self.kind(ty) {
            TypeKind::Host(id) => Some(self[id].kind),
            _ => None,
        }
    }

    /// The object's type that a `weak` type points to; any other type as it is.
    pub fn strong(&self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Weak(id) => self.of_host(id),
            _ => ty,
        }
    }

    fn of_host(&self, id: HostId) -> Type {
        self.host.by_name[&self[id].name]
    }

    /// How many parents or interfaces up from `ty` the `ancestor` is.
    pub fn generations(&self, ty: Type, ancestor: Type) -> Option<u32> {
        if ty == ancestor {
            return Some(0);
        }
        let above = self.host.supertypes.get(&ty)?;
        above.iter().filter_map(|&parent| self.generations(parent, ancestor)).min().map(|steps| steps + 1)
    }

    pub(super) fn host_step(&self, from: Type, to: Type) -> Option<Step> {
        if let Some(&(function, grade)) = self.host.conversions.get(&(from, to)) {
            return Some(Step::Host(function, grade));
        }
        let is_shared = |ty| self.host_kind(ty).is_some_and(HostKind::is_shared);
        let is_interface = |ty| self.host_kind(ty) == Some(HostKind::Interface);
        let is_below = |below, above| self.generations(self.strong(below), self.strong(above)).is_some();
        Some(match (self.kind(from), self.kind(to)) {
            (TypeKind::Host(_), TypeKind::Entity) if !is_shared(from) => Step::Keep,
            (_, TypeKind::Host(_)) if self.is_handle(from) && !is_shared(to) => Step::FindComponent,
            (TypeKind::Host(_), TypeKind::Machine(_)) if !is_shared(from) => Step::FindMachine,
            (TypeKind::Record(_), TypeKind::Record(_)) if is_below(from, to) => Step::Prefix,
            (TypeKind::Weak(_), TypeKind::Weak(_)) if is_below(from, to) => Step::Keep,
            (TypeKind::Host(_), TypeKind::Weak(_)) if is_shared(from) && is_below(from, to) => Step::Downgrade,
            (TypeKind::Weak(_), TypeKind::Host(_)) if is_shared(to) && is_below(from, to) => Step::Cast,
            _ if !is_shared(from) || !is_shared(to) => return None,
            _ if is_below(from, to) => Step::Keep,
            _ if is_below(to, from) || is_interface(from) || is_interface(to) => Step::Cast,
            _ => return None,
        })
    }

    /// A type as a signature names it, with a machine's handle as the `Entity` that it is to Rust.
    pub fn type_ref(&self, ty: Type) -> TypeRef {
        let boxed = |ty| Box::new(self.type_ref(ty));
        match self.kind(ty) {
            TypeKind::Nothing => TypeRef::Nothing,
            TypeKind::List(element) => TypeRef::List(boxed(element)),
            TypeKind::Map(key, value) => TypeRef::Map(boxed(key), boxed(value)),
            TypeKind::Optional(inner) => TypeRef::Optional(boxed(inner)),
            TypeKind::Weak(id) => TypeRef::Weak(boxed(self.of_host(id))),
            TypeKind::Machine(_) => self.type_ref(Type::ENTITY),
            TypeKind::Record(id) if self[id].name.is_empty() => TypeRef::Results(
                self[id].fields.iter().map(|field| (field.name.clone(), self.type_ref(field.ty))).collect(),
            ),
            _ => TypeRef::Named(self.show(ty).to_string().into()),
        }
    }

    /// The type that a signature without generics means, if the program has it anywhere.
    pub fn find(&self, pattern: &TypeRef) -> Option<Type> {
        let kind = match pattern {
            TypeRef::Nothing => return Some(Type::NOTHING),
            TypeRef::Hidden => return Some(Type::HIDDEN),
            TypeRef::Named(name) => return self.named(name),
            TypeRef::Results(_) => return self.host.results.get(pattern).copied(),
            TypeRef::Generic(_) => return None,
            TypeRef::List(element) => TypeKind::List(self.find(element)?),
            TypeRef::Map(key, value) => TypeKind::Map(self.find(key)?, self.find(value)?),
            TypeRef::Optional(inner) => TypeKind::Optional(self.find(inner)?),
            TypeRef::Weak(target) => match self.kind(self.find(target)?) {
                TypeKind::Host(id) => TypeKind::Weak(id),
                _ => return None,
            },
        };
        self.interned.get(&kind).copied()
    }
}
