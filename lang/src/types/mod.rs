//! Types, interned so that comparing two is comparing two numbers.

mod conversion;
mod host;

use std::fmt;

pub use conversion::*;
pub use host::Host;
use rustc_hash::FxHashMap;

use crate::diagnostic::Location;
use crate::ids::{ids, tables};
pub use crate::schema::Grade;
use crate::schema::{Generic, HostKind, TypeRef};
use crate::script::Name;

// The checker has the tables of the last two. A type only names a machine, and a field its default's body.
ids!(RecordId, EnumId, HostId, MachineId, BodyId);

tables! {
    RecordId -> Types.records: Record,
    EnumId -> Types.enums: Enum,
    HostId -> Types.hosts: Host,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// The type of whatever has had its fault reported. It fits everywhere, so that one fault gives one message.
    Error,
    /// What a call with no result gives, and the element of a `[]` that nothing gives a type.
    Nothing,
    /// The type of `none` before it meets a slot.
    None,
    /// The element of a literal whose elements have no type in common. Only a slot can mend it.
    Mixed,
    /// Something of the host's that a script carries along but can't look into.
    Hidden,
    Bool,
    Int,
    Float,
    String,
    Vec2,
    Vec3,
    Vec4,
    Quat,
    Mat4,
    Any,
    Entity,
    List(Type),
    Map(Type, Type),
    Optional(Type),
    Record(RecordId),
    Enum(EnumId),
    Machine(MachineId),
    Host(HostId),
    Weak(HostId),
}

macro_rules! built_in_types {
    ($($index:literal $constant:ident $kind:ident $name:literal)*) => {
        impl Type {
            $(pub const $constant: Type = Type($index);)*
        }

        const BUILT_IN: &[(TypeKind, &str)] = &[$((TypeKind::$kind, $name)),*];
    };
}

built_in_types! {
    0 ERROR Error "_"
    1 NOTHING Nothing "nothing"
    2 NONE None "none"
    3 MIXED Mixed "_"
    4 HIDDEN Hidden "_"
    5 BOOL Bool "bool"
    6 INT Int "int"
    7 FLOAT Float "float"
    8 STRING String "string"
    9 VEC2 Vec2 "vec2"
    10 VEC3 Vec3 "vec3"
    11 VEC4 Vec4 "vec4"
    12 QUAT Quat "quat"
    13 MAT4 Mat4 "mat4"
    14 ANY Any "any"
    15 ENTITY Entity "Entity"
}

/// How deep lists, maps and optionals may nest in one type. Whatever walks a type may recurse this far.
pub const MAX_TYPE_DEPTH: u32 = 64;

impl Type {
    /// The types that a script can name without declaring them.
    pub fn built_in() -> impl Iterator<Item = (&'static str, Type)> {
        BUILT_IN.iter().zip(0..).skip(Type::BOOL.index()).map(|((_, name), index)| (*name, Type(index)))
    }

    pub fn named(name: &str) -> Option<Type> {
        Type::built_in().find(|(candidate, _)| *candidate == name).map(|(_, ty)| ty)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn is_number(self) -> bool {
        self == Type::INT || self == Type::FLOAT
    }

    /// The names of a vector's or quaternion's components.
    pub fn components(self) -> &'static [&'static str] {
        const ALL: &[&str] = &["x", "y", "z", "w"];
        match self {
            Type::VEC2 => &ALL[..2],
            Type::VEC3 => &ALL[..3],
            Type::VEC4 | Type::QUAT => ALL,
            _ => &[],
        }
    }
}

/// A struct, the fields of a message, or the several results of a function.
#[derive(Clone, Debug)]
pub struct Record {
    /// Empty for a function's results.
    pub name: Name,
    pub fields: Vec<Field>,
    pub location: Location,
}

/// A record's field, or a parameter.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
    pub by_ref: bool,
    pub default: Option<BodyId>,
    /// Whether the host has a default for it.
    pub is_optional: bool,
    pub is_read_only: bool,
    pub location: Location,
}

impl Field {
    pub fn new(name: Name, ty: Type, location: Location) -> Field {
        Field { name, ty, by_ref: false, default: None, is_optional: false, is_read_only: false, location }
    }
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: Name,
    pub cases: Vec<Name>,
    pub location: Location,
}

/// Every type of a program.
#[derive(Clone, Debug)]
pub struct Types {
    entries: Vec<Entry>,
    interned: FxHashMap<TypeKind, Type>,
    pub records: Vec<Record>,
    pub enums: Vec<Enum>,
    pub hosts: Vec<Host>,
    pub(crate) machine_names: Vec<Name>,
    pub(crate) host: host::HostTables,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    kind: TypeKind,
    depth: u32,
}

impl Default for Types {
    fn default() -> Types {
        let entries = BUILT_IN.iter().map(|&(kind, _)| Entry { kind, depth: 0 }).collect();
        let (interned, records, enums, hosts, machine_names, host) = Default::default();
        Types { entries, interned, records, enums, hosts, machine_names, host }
    }
}

impl Types {
    pub fn kind(&self, ty: Type) -> TypeKind {
        self.entries[ty.index()].kind
    }

    pub fn all(&self) -> impl Iterator<Item = Type> + use<> {
        (0..self.entries.len() as u32).map(Type)
    }

    pub(crate) fn depth(&self, ty: Type) -> u32 {
        self.entries[ty.index()].depth
    }

    /// The type of a compound or declared kind. One built from the error type is the error type.
    pub(crate) fn intern(&mut self, kind: TypeKind) -> Type {
        let depth = match kind {
            TypeKind::List(Type::ERROR) | TypeKind::Optional(Type::ERROR) => return Type::ERROR,
            TypeKind::Map(Type::ERROR, _) | TypeKind::Map(_, Type::ERROR) => return Type::ERROR,
            TypeKind::List(inner) | TypeKind::Optional(inner) => self.depth(inner) + 1,
            TypeKind::Map(key, value) => self.depth(key).max(self.depth(value)) + 1,
            _ => 0,
        };
        *self.interned.entry(kind).or_insert_with(|| {
            self.entries.push(Entry { kind, depth });
            Type(self.entries.len() as u32 - 1)
        })
    }

    /// `T?`. Optionals don't nest, so an optional stays as it is.
    pub(crate) fn optional(&mut self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Optional(_) | TypeKind::None | TypeKind::Nothing | TypeKind::Mixed => ty,
            _ => self.intern(TypeKind::Optional(ty)),
        }
    }

    /// The type that a signature means, given the type of each generic.
    pub(crate) fn instantiate(&mut self, pattern: &TypeRef, generics: &[Type; Generic::COUNT]) -> Type {
        let kind = match pattern {
            TypeRef::Nothing => return Type::NOTHING,
            TypeRef::Hidden => return Type::HIDDEN,
            TypeRef::Named(name) => return self.named(name).unwrap_or(Type::ERROR),
            TypeRef::Weak(target) => match self.find(target).map(|target| self.kind(target)) {
                Some(TypeKind::Host(id)) => TypeKind::Weak(id),
                _ => return Type::ERROR,
            },
            TypeRef::Results(results) => {
                return self.find(pattern).unwrap_or_else(|| self.add_results(pattern, results));
            }
            TypeRef::Generic(generic) => return generics[*generic as usize],
            TypeRef::Optional(inner) => {
                let inner = self.instantiate(inner, generics);
                return self.optional(if inner == Type::NOTHING { Type::NONE } else { inner });
            }
            TypeRef::List(element) => TypeKind::List(self.instantiate(element, generics)),
            TypeRef::Map(key, value) => {
                TypeKind::Map(self.instantiate(key, generics), self.instantiate(value, generics))
            }
        };
        self.intern(kind)
    }

    fn add_results(&mut self, pattern: &TypeRef, results: &[(Name, TypeRef)]) -> Type {
        let location = Location { file: crate::source::FileId::HOST, ..Location::default() };
        let field = |(name, ty): &(Name, TypeRef)| {
            Field::new(name.clone(), self.instantiate(ty, &[Type::NOTHING; Generic::COUNT]), location.clone())
        };
        let record = Record { name: Name::default(), fields: results.iter().map(field).collect(), location };
        let kind = TypeKind::Record(RecordId::add(self, record));
        let ty = self.intern(kind);
        self.host.results.insert(pattern.clone(), ty);
        ty
    }

    /// The names and types of what a call of type `ty` gives. A single result is called `result`.
    pub fn results_of(&self, ty: Type) -> Vec<(Name, Type)> {
        match self.kind(ty) {
            TypeKind::Nothing => Vec::new(),
            TypeKind::Record(id) if self[id].name.is_empty() => {
                self[id].fields.iter().map(|it| (it.name.clone(), it.ty)).collect()
            }
            _ => vec![("result".into(), ty)],
        }
    }

    /// A record as a type.
    pub fn of_record(&self, record: RecordId) -> Type {
        self.interned[&TypeKind::Record(record)]
    }

    /// The `T` of a `T?`.
    pub fn inside_optional(&self, ty: Type) -> Option<Type> {
        match self.kind(ty) {
            TypeKind::Optional(inner) => Some(inner),
            _ => None,
        }
    }

    pub fn without_optional(&self, ty: Type) -> Type {
        self.inside_optional(ty).unwrap_or(ty)
    }

    pub fn is_handle(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Entity | TypeKind::Machine(_))
            || self.host_kind(ty) == Some(HostKind::Component)
    }

    pub fn is_key(&self, ty: Type) -> bool {
        use TypeKind::*;
        matches!(self.kind(ty), Error | Int | String | Bool | Enum(_)) || self.is_handle(ty)
    }

    pub fn is_ordered(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Int | TypeKind::Float | TypeKind::String | TypeKind::Enum(_))
    }

    /// Whether a variable of this type may be declared without a value.
    pub fn has_zero(&self, ty: Type) -> bool {
        use TypeKind::*;
        !matches!(self.kind(ty), Quat | Mat4 | Entity | Record(_) | Enum(_) | Machine(_) | Host(_))
    }

    /// Whether `ty` says too little to be a variable's, as the types of `[]` and `none` do.
    pub(crate) fn is_incomplete(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::Nothing | TypeKind::None | TypeKind::Mixed => true,
            TypeKind::List(inner) | TypeKind::Optional(inner) => self.is_incomplete(inner),
            TypeKind::Map(key, value) => self.is_incomplete(key) || self.is_incomplete(value),
            _ => false,
        }
    }

    /// The type that holds both with no loss, or [`Type::MIXED`].
    pub(crate) fn common(&mut self, a: Type, b: Type) -> Type {
        use TypeKind::*;
        match (self.kind(a), self.kind(b)) {
            _ if a == b => a,
            (Error, _) | (_, Error) => Type::ERROR,
            (Nothing, _) => b,
            (_, Nothing) => a,
            (None, _) => self.optional(b),
            (_, None) => self.optional(a),
            (Int, Float) | (Float, Int) => Type::FLOAT,
            _ if self.is_handle(a) && self.is_handle(b) => Type::ENTITY,
            (Host(_), Weak(_)) if self.strong(b) == a => b,
            (Weak(_), Host(_)) if self.strong(a) == b => a,
            (Host(_), Host(_)) => {
                let is_above = |&(below, above): &(Type, Type)| {
                    self.conversion(below, above).is_some_and(|it| it.step == Step::Keep)
                };
                [(a, b), (b, a)].into_iter().find(is_above).map_or(Type::MIXED, |(_, above)| above)
            }
            (Optional(_), _) | (_, Optional(_)) => {
                let inner = self.common(self.without_optional(a), self.without_optional(b));
                self.optional(inner)
            }
            (List(a), List(b)) => {
                let element = self.common(a, b);
                self.intern(List(element))
            }
            (Map(key_a, value_a), Map(key_b, value_b)) => {
                let kind = Map(self.common(key_a, key_b), self.common(value_a, value_b));
                self.intern(kind)
            }
            _ => Type::MIXED,
        }
    }

    /// The type as a script writes it.
    pub fn show(&self, ty: Type) -> impl fmt::Display + '_ {
        fmt::from_fn(move |f| self.write(f, ty))
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, ty: Type) -> fmt::Result {
        let inner = |ty| self.show(if ty == Type::NOTHING { Type::MIXED } else { ty });
        match self.kind(ty) {
            TypeKind::List(element) => write!(f, "[{}]", inner(element)),
            TypeKind::Map(key, value) => write!(f, "{{{}: {}}}", inner(key), inner(value)),
            TypeKind::Optional(value) => write!(f, "{}?", inner(value)),
            TypeKind::Record(id) if self[id].name.is_empty() => {
                let fields: Vec<_> = self[id].fields.iter().map(|f| format!("{}: {}", f.name, inner(f.ty))).collect();
                write!(f, "({})", fields.join(", "))
            }
            TypeKind::Record(id) => f.write_str(&self[id].name),
            TypeKind::Enum(id) => f.write_str(&self[id].name),
            TypeKind::Host(id) => f.write_str(&self[id].name),
            TypeKind::Weak(id) => write!(f, "weak {}", self[id].name),
            TypeKind::Machine(id) => f.write_str(&self.machine_names[id.index()]),
            _ => f.write_str(BUILT_IN[ty.index()].1),
        }
    }
}
