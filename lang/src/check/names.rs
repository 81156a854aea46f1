//! Which declaration a name stands for.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Checker, FunctionId, MachineId, MessageId, MountId, Scope, StateId, VariableId, listed};
use crate::diagnostic::{Code, Diagnostic, Location, nearest};
use crate::schema::{CallForm, NativeId, Schema};
use crate::script::{Ident, Name, Path, TypeName, TypeNameKind};
use crate::source::{FileId, Span};
use crate::types::{Type, TypeKind};

/// Names of different kinds don't clash: `message Alarm` can stand beside `machine Alarm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Value,
    Function,
    Type,
    Message,
    State,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Declared {
    Variable(VariableId),
    Import(FileId),
    Mount(MountId),
    Function(FunctionId),
    Type(Type),
    Behaviour(MachineId),
    Message(MessageId),
    State(StateId),
    /// A declaration whose fault has been reported.
    Broken,
}

pub(super) struct Names {
    pub declared: FxHashMap<(Scope, Kind, Name), (Declared, Span)>,
    /// The names of declarations that didn't parse.
    pub broken: FxHashSet<(FileId, Name)>,
    natives: FxHashMap<(CallForm, Name), SmallVec<[NativeId; 4]>>,
    constants: FxHashMap<Name, u32>,
    /// Each suggestion looks at every name, so a file with thousands of unknown ones gets only the first few.
    pub suggestions_left: Cell<u32>,
}

impl Names {
    pub fn new(schema: &Schema) -> Names {
        let mut natives: FxHashMap<_, SmallVec<_>> = FxHashMap::default();
        for (function, id) in schema.functions.iter().zip(0..) {
            let overloads: &mut SmallVec<_> = natives.entry((function.form, function.name.clone())).or_default();
            let is_hidden = |earlier: &&mut NativeId| schema.functions[earlier.0 as usize].is_twin_of(function);
            match overloads.iter_mut().find(is_hidden) {
                Some(earlier) => *earlier = NativeId(id),
                None => overloads.push(NativeId(id)),
            }
        }
        let constants = schema.constants.iter().zip(0..).map(|(constant, id)| (constant.name.clone(), id)).collect();
        let (declared, broken) = Default::default();
        Names { declared, broken, natives, constants, suggestions_left: Cell::new(200) }
    }

    /// What `scope` itself declares under `name`.
    pub fn own(&self, scope: Scope, kind: Kind, name: &Name) -> Option<Declared> {
        self.declared.get(&(scope, kind, name.clone())).map(|(declared, _)| *declared)
    }

    pub fn natives(&self, form: CallForm, name: &str) -> &[NativeId] {
        self.natives.get(&(form, Name::new(name))).map_or(&[], |ids| ids)
    }

    pub fn constant(&self, name: &str) -> Option<u32> {
        self.constants.get(name).copied()
    }

    pub fn is_broken(&self, file: FileId, name: &Name) -> bool {
        self.broken.contains(&(file, name.clone()))
    }

    pub fn may_suggest(&self) -> bool {
        self.suggestions_left.replace(self.suggestions_left.get().saturating_sub(1)) > 0
    }

    /// The names of a kind that any of `scopes` declares.
    pub fn all_in(&self, scopes: &[Scope], kind: Kind) -> Vec<Name> {
        if !self.may_suggest() {
            return Vec::new();
        }
        let keys = self.declared.keys().filter(|key| key.1 == kind && scopes.contains(&key.0));
        let mut names: Vec<Name> = keys.map(|key| key.2.clone()).collect();
        names.sort();
        names
    }
}

impl Scope {
    /// What the host declares. It lies around every file.
    pub const HOST: Scope = Scope { file: FileId::HOST, state: None };

    pub fn of_file(file: FileId) -> Scope {
        Scope { file, state: None }
    }

    pub(super) fn at(self, span: Span) -> Location {
        Location::new(self.file, span)
    }
}

impl Diagnostic {
    /// Suggests the nearest of `candidates` in place of `ident`, or else gives the other advice.
    pub(super) fn suggest<T: AsRef<str>>(
        self,
        ident: &Ident,
        candidates: impl IntoIterator<Item = T>,
        otherwise: impl Into<String>,
    ) -> Diagnostic {
        match nearest(&ident.name, candidates) {
            Some(name) => self.correct(ident.span, name.as_ref()),
            None => self.help(otherwise),
        }
    }
}

/// A failed look-up: the diagnostic, unless the cause has been reported already.
pub(super) type Unknown = Option<Box<Diagnostic>>;

impl Checker<'_> {
    pub(super) fn define(&mut self, scope: Scope, kind: Kind, ident: &Ident, declared: Declared) {
        let key = (scope, kind, ident.name.clone());
        if let Some(&(_, first)) = self.names.declared.get(&key) {
            self.report_duplicate(scope.file, ident, first);
        } else {
            self.names.declared.insert(key, (declared, ident.span));
        }
    }

    pub(super) fn report_duplicate(&mut self, file: FileId, ident: &Ident, first: Span) {
        let message = format!("`{}` is declared twice", ident.name);
        let diagnostic = Diagnostic::error(Code::DuplicateName, Location::new(file, ident.span), message);
        let diagnostic = diagnostic.label("declared again here").related(Location::new(file, first), "first here");
        self.diagnostics.push(diagnostic.help("rename one of them"));
    }

    /// `scope` and the scopes around it, innermost first.
    pub(super) fn outward(&self, scope: Scope) -> impl Iterator<Item = Scope> + '_ {
        std::iter::successors(Some(scope), |scope| Some(Scope { state: self.program[scope.state?].parent, ..*scope }))
            .chain([Scope::HOST])
    }

    pub(super) fn lookup(&self, scope: Scope, kind: Kind, name: &Name) -> Option<Declared> {
        self.outward(scope).find_map(|scope| self.names.own(scope, kind, name))
    }

    /// The index of a struct's field or an enum's case.
    pub(super) fn member_index(&mut self, ty: Type, name: &Name) -> Option<u32> {
        const MOST_SEARCHED: usize = 32;
        let types = &self.program.types;
        let (fields, cases) = match types.kind(ty) {
            TypeKind::Record(id) => (&types[id].fields[..], &[][..]),
            TypeKind::Enum(id) => (&[][..], &types[id].cases[..]),
            _ => return None,
        };
        let mut members = fields.iter().map(|field| &field.name).chain(cases).zip(0..);
        if fields.len() + cases.len() <= MOST_SEARCHED {
            return members.find(|member| member.0 == name).map(|member| member.1);
        }
        let by_name = || members.map(|(name, index)| (name.clone(), index)).collect();
        self.members.entry(ty).or_insert_with(by_name).get(name).copied()
    }

    pub(super) fn visible(&self, scope: Scope, kind: Kind) -> Vec<Name> {
        self.names.all_in(&self.outward(scope).collect::<Vec<_>>(), kind)
    }

    pub(super) fn state_scope(&self, state: StateId) -> Scope {
        Scope { file: self.program[state].location.file, state: Some(state) }
    }

    /// Keeps the value, or reports why there is none.
    pub(super) fn reported<T>(&mut self, result: Result<T, Unknown>) -> Option<T> {
        result.map_err(|unknown| self.diagnostics.extend(unknown.map(|diagnostic| *diagnostic))).ok()
    }

    /// A file-level declaration, `Name` or `import.Name`. `noun` says what is wanted.
    pub(super) fn resolve_path(&self, file: FileId, path: &Path, kind: Kind, noun: &str) -> Result<Declared, Unknown> {
        let here = Scope::of_file(file);
        let scope = match &path.0[..] {
            [_] => here,
            [import, _] => match self.names.own(here, Kind::Value, &import.name) {
                Some(Declared::Import(imported)) => Scope::of_file(imported),
                Some(Declared::Broken) => return Err(None),
                _ => {
                    let message = format!("no file is imported as `{}`", import.name);
                    let diagnostic = Diagnostic::error(Code::UnknownName, here.at(import.span), message);
                    return Err(Some(diagnostic.help(format!("add `import {}` to this file", import.name)).into()));
                }
            },
            _ => {
                let message = format!("`{path}` is not a {noun}");
                let diagnostic = Diagnostic::error(Code::UnknownName, here.at(path.span()), message);
                return Err(Some(diagnostic.help("an import is used by its last name alone: `combat.Weapon`").into()));
            }
        };
        let ident = path.last();
        let scopes = if scope == here { &[scope, Scope::HOST][..] } else { &[scope] };
        if let Some(declared) = scopes.iter().find_map(|&scope| self.names.own(scope, kind, &ident.name)) {
            return Ok(declared);
        }
        if self.names.is_broken(scope.file, &ident.name) {
            return Err(None);
        }
        let sees_built_in = kind == Kind::Type && scope == here;
        if let Some(ty) = Type::named(&ident.name).filter(|_| sees_built_in) {
            return Ok(Declared::Type(ty));
        }
        let mut candidates = self.names.all_in(scopes, kind);
        if sees_built_in {
            candidates.extend(Type::built_in().map(|(name, _)| Name::new(name)));
        }
        let advice = match (noun, foreign_type_name(&ident.name)) {
            ("type", Some(ours)) => format!("Versa writes this type as {ours}"),
            ("type", None) => "declare it with `struct`, `enum` or `machine`, or import the file that does".into(),
            _ => format!("declare it at the top level of the file: `{noun} {}`", ident.name),
        };
        let diagnostic = Diagnostic::error(Code::UnknownName, here.at(ident.span), format!("unknown {noun} `{path}`"));
        let diagnostic = match self.imported(file, &[kind], &ident.name).filter(|_| scope == here) {
            Some(path) => diagnostic.correct(ident.span, path),
            None => diagnostic.suggest(ident, candidates, advice),
        };
        Err(Some(diagnostic.into()))
    }

    /// How `file` has to write a name that one of its imports declares.
    pub(super) fn imported(&self, file: FileId, kinds: &[Kind], name: &Name) -> Option<String> {
        let declares = |file, kind| self.names.own(Scope::of_file(file), kind, name);
        let offers = |&file: &FileId| {
            kinds.iter().any(|&kind| !matches!(declares(file, kind), None | Some(Declared::Import(_))))
        };
        let owner = self.program.modules.get(file.0 as usize)?.imports.iter().copied().find(offers)?;
        let is_owner = |alias: &Name| matches!(self.names.own(Scope::of_file(file), Kind::Value, alias), Some(Declared::Import(it)) if it == owner);
        let alias = self.names.all_in(&[Scope::of_file(file)], Kind::Value).into_iter().find(is_owner)?;
        Some(format!("{alias}.{name}"))
    }

    pub(super) fn resolve_message(&self, file: FileId, path: &Path) -> Result<MessageId, Unknown> {
        match self.resolve_path(file, path, Kind::Message, "message")? {
            Declared::Message(message) => Ok(message),
            _ => Err(None),
        }
    }

    /// A state, among the children of `from`, then its siblings, then outward. `file` holds the path.
    pub(super) fn resolve_state(&self, file: FileId, from: StateId, path: &Path) -> Result<StateId, Unknown> {
        let child = |parent, ident: &Ident| match self.names.own(self.state_scope(parent), Kind::State, &ident.name) {
            Some(Declared::State(child)) => Some(child),
            _ => None,
        };
        if let Some(state) = self.program.ancestry(from).find_map(|start| path.0.iter().try_fold(start, child)) {
            return Ok(state);
        }
        if path.0.iter().any(|part| self.names.is_broken(self.program[from].location.file, &part.name)) {
            return Err(None);
        }
        let machine = &self.program[self.program[from].machine];
        let message = format!("`{}` has no state `{path}` that can be seen from here", self.program[machine.root].name);
        let diagnostic = Diagnostic::error(Code::UnknownState, Location::new(file, path.span()), message);
        Err(Some(if self.names.may_suggest() { self.suggest_state(diagnostic, from, path) } else { diagnostic }.into()))
    }

    fn suggest_state(&self, diagnostic: Diagnostic, from: StateId, path: &Path) -> Diagnostic {
        let program = &self.program;
        let machine = program[from].machine;
        let states = || StateId::all(program).filter(|&s| program[s].machine == machine && program[s].parent.is_some());
        let wanted = &path.last().name;
        let exact = states().any(|state| program[state].name == *wanted);
        let name = if exact { Some(wanted) } else { nearest(wanted, states().map(|state| &program[state].name)) };
        let Some(state) = name.and_then(|name| states().find(|&state| program[state].name == *name)) else {
            let seen = program.ancestry(from).flat_map(|state| &program[state].children);
            let seen = listed(seen.map(|&state| &program[state].name));
            return diagnostic.help(format!("add `state {wanted} {{}}`; the states in sight are {seen}"));
        };
        let in_sight = |state: &StateId| program.ancestry(from).any(|around| program[*state].parent == Some(around));
        let steps = program.ancestry(state).position(|state| in_sight(&state)).unwrap_or(0);
        let mut names: Vec<&str> = program.ancestry(state).take(steps + 1).map(|s| program[s].name.as_str()).collect();
        names.reverse();
        let spelled = names.join(".");
        diagnostic.correct(path.span(), spelled)
    }

    /// The type that `name` writes. Its faults go into `faults`.
    pub(super) fn resolve_type(&mut self, file: FileId, name: &TypeName, faults: &mut Vec<Diagnostic>) -> Type {
        let invalid = |span, message: String, help: &str| {
            Diagnostic::error(Code::InvalidType, Location::new(file, span), message).help(help)
        };
        let kind = match &name.kind {
            TypeNameKind::Error => return Type::ERROR,
            TypeNameKind::Named(path) => {
                match self.resolve_path(file, path, Kind::Type, "type") {
                    Ok(Declared::Type(ty)) => return ty,
                    Ok(Declared::Behaviour(_)) => faults.push(invalid(
                        name.span,
                        format!("`{path}` is a behaviour, not a type"),
                        "mount it in a state with `use`, and reach its variables through its `as` name",
                    )),
                    Ok(_) => {}
                    Err(unknown) => faults.extend(unknown.map(|diagnostic| *diagnostic)),
                }
                return Type::ERROR;
            }
            TypeNameKind::List(element) => TypeKind::List(self.resolve_type(file, element, faults)),
            TypeNameKind::Map(key_name, value) => {
                let key = self.resolve_type(file, key_name, faults);
                let value = self.resolve_type(file, value, faults);
                if !self.program.types.is_key(key) {
                    faults.push(self.invalid_key(Location::new(file, key_name.span), key));
                    return Type::ERROR;
                }
                TypeKind::Map(key, value)
            }
            TypeNameKind::Optional(inner) => {
                let inner = self.resolve_type(file, inner, faults);
                if self.program.types.inside_optional(inner).is_some() {
                    faults.push(invalid(name.span, "optionals don't nest".into(), "write a single `?`"));
                    return inner;
                }
                TypeKind::Optional(inner)
            }
            TypeNameKind::Weak(inner) => {
                let inner = self.resolve_type(file, inner, faults);
                if let TypeKind::Host(id) = self.program.types.kind(inner)
                    && self.program.types[id].kind.is_shared()
                {
                    return self.program.types.intern(TypeKind::Weak(id));
                }
                if inner != Type::ERROR {
                    let message = format!("`{}` is not a shared object of the host", self.program.types.show(inner));
                    faults.push(invalid(name.span, message, "remove `weak`; handles are weak as they are"));
                }
                return inner;
            }
        };
        let ty = self.program.types.intern(kind);
        match self.too_deep(Location::new(file, name.span), ty) {
            Some(fault) => {
                faults.push(fault);
                Type::ERROR
            }
            None => ty,
        }
    }

    pub(super) fn too_deep(&self, location: Location, ty: Type) -> Option<Diagnostic> {
        let most = crate::types::MAX_TYPE_DEPTH;
        (self.program.types.depth(ty) > most).then(|| {
            Diagnostic::error(Code::LimitExceeded, location, format!("this type nests more than {most} levels deep"))
                .help("give the inner part a name with `struct`")
        })
    }

    pub(super) fn invalid_key(&self, location: Location, key: Type) -> Diagnostic {
        let message = format!("a map can't be keyed by `{}`", self.program.types.show(key));
        Diagnostic::error(Code::InvalidType, location, message).help(match self.program.types.kind(key) {
            TypeKind::Record(_) | TypeKind::Vec2 | TypeKind::Vec3 => {
                "make one key of its parts, as in `x + y * WIDTH` or `\"{x},{y}\"`"
            }
            _ => "use `int`, `string`, `bool`, an enum or a handle as the key",
        })
    }
}

/// Our spelling of a type that other languages name otherwise.
fn foreign_type_name(name: &str) -> Option<&'static str> {
    Some(match name.to_lowercase().as_str() {
        "i32" | "i64" | "u32" | "u64" | "usize" | "integer" | "long" => "`int`",
        "f32" | "f64" | "double" | "number" | "real" => "`float`",
        "str" | "text" | "char" => "`string`",
        "boolean" => "`bool`",
        "vector2" => "`vec2`",
        "vector3" | "vector" => "`vec3`",
        "quaternion" => "`quat`",
        "list" | "array" => "`[T]`, such as `[int]`",
        "map" | "dict" | "dictionary" => "`{K: V}`, such as `{string: int}`",
        _ => return None,
    })
}
