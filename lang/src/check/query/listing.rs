//! What can be named: in a scope, after a dot, and along a path.

use rustc_hash::FxHashSet;

use super::*;
use crate::check::names::Kind;
use crate::schema::CallForm;
use crate::script::{Ident, Path};

/// A symbol, and how it is written where it was asked for.
#[derive(Clone, Debug)]
pub struct Named {
    pub name: Name,
    pub symbol: Symbol,
}

/// What stands before a dot.
#[derive(Clone, Copy, Debug)]
pub enum Owner {
    Namespace(Namespace),
    Value(Type),
}

fn named(name: impl Into<Name>, symbol: Symbol) -> Named {
    Named { name: name.into(), symbol }
}

fn word(word: Word) -> Named {
    named(word.name(), Symbol::Word(word))
}

impl Session<'_> {
    /// The names that can start an expression in `scope`, nearest first, without locals and without those hidden.
    pub fn names_in_scope(&self, scope: Scope) -> Vec<Named> {
        let scopes: Vec<Scope> = self.checker.outward(scope).collect();
        let mut found = self.declared_in(&scopes, &[Kind::Value, Kind::Function, Kind::Type]);
        found.retain(|it| self.starts_expression(it.symbol));
        let is_called = |it: &Named| match it.symbol {
            Symbol::Type(ty) => self.is_constructed(ty),
            Symbol::Word(word) => matches!(word, Word::InState | Word::Count | Word::Received),
            symbol => matches!(symbol, Symbol::Function(_) | Symbol::Native(_)),
        };
        let taken: FxHashSet<(Name, bool)> = found.iter().map(|it| (it.name.clone(), is_called(it))).collect();
        let mut library = self.library_under("");
        library.extend([Word::Time, Word::Count, Word::Received].map(word));
        library.extend(scope.state.iter().flat_map(|_| [Word::Done, Word::InState]).map(word));
        // A type such as `quat` is worth naming for the functions and constants that follow its dot.
        let owners = Type::built_in().filter(|(_, ty)| !self.library_of(*ty).is_empty());
        library.extend(owners.map(|(name, ty)| named(name, Symbol::Type(ty))));
        found.extend(library.into_iter().filter(|it| !taken.contains(&(it.name.clone(), is_called(it)))));
        found
    }

    fn starts_expression(&self, symbol: Symbol) -> bool {
        let types = &self.program().types;
        match symbol {
            Symbol::Type(ty) if matches!(types.kind(ty), TypeKind::Host(_)) => {
                self.is_constructed(ty) || !self.library_of(ty).is_empty()
            }
            Symbol::Type(ty) => matches!(types.kind(ty), TypeKind::Record(_) | TypeKind::Enum(_)),
            symbol => !matches!(symbol, Symbol::Behaviour(_)),
        }
    }

    /// Whether a value of the type is made by calling its name.
    pub fn is_constructed(&self, ty: Type) -> bool {
        let types = &self.program().types;
        match types.kind(ty) {
            TypeKind::Host(id) => types[id].kind == HostKind::Object && !types[id].sealed,
            kind => matches!(kind, TypeKind::Record(_)),
        }
    }

    fn is_spawned(&self, ty: Type) -> bool {
        let types = &self.program().types;
        types.is_handle(ty) && !matches!(types.kind(ty), TypeKind::Host(id) if types[id].sealed)
    }

    /// The functions and constants that follow a type's name and a dot.
    fn library_of(&self, ty: Type) -> Vec<Named> {
        self.library_under(&format!("{}.", self.program().types.library_name(ty)))
    }

    /// The names that can follow a dot.
    pub fn members(&self, owner: Owner) -> Vec<Named> {
        let program = self.program();
        match owner {
            Owner::Value(ty) => self.value_members(ty),
            Owner::Namespace(Namespace::Import(file)) => {
                let mut found = self.declared_in(&[Scope::of_file(file)], &[Kind::Value, Kind::Function, Kind::Type]);
                found.retain(|it| self.starts_expression(it.symbol) && !matches!(it.symbol, Symbol::Import(_)));
                found
            }
            Owner::Namespace(Namespace::Enum(id)) => {
                let cases = program.types[id].cases.iter().zip(0..);
                cases
                    .map(|(name, index)| named(name.clone(), Symbol::Case(id, index)))
                    .chain(self.library_under(&format!("{}.", program.types[id].name)))
                    .chain(self.library_under("enum."))
                    .collect()
            }
            Owner::Namespace(Namespace::Type(ty)) => self.library_of(ty),
            Owner::Namespace(Namespace::Mount(mount)) => {
                self.root_members(program[mount].behaviour).chain([word(Word::Done)]).collect()
            }
            Owner::Namespace(Namespace::Time) => {
                Clock::ALL.iter().map(|&it| named(it.name(), Symbol::Clock(it))).collect()
            }
            Owner::Namespace(_) => Vec::new(),
        }
    }

    fn value_members(&self, ty: Type) -> Vec<Named> {
        let types = &self.program().types;
        let fields = |record: RecordId| {
            let fields = types[record].fields.iter().zip(0..).filter(|(field, _)| !field.name.is_empty());
            fields.map(move |(field, index)| named(field.name.clone(), Symbol::Field(record, index)))
        };
        let mut found: Vec<Named> = match types.kind(types.strong(ty)) {
            TypeKind::Error => return Vec::new(),
            TypeKind::Record(record) => fields(record).collect(),
            TypeKind::Host(id) => fields(types[id].record).collect(),
            TypeKind::Machine(machine) => self.root_members(machine).collect(),
            _ => ty
                .components()
                .iter()
                .zip(0..)
                .map(|(&name, index)| named(name, Symbol::Component(ty, index)))
                .collect(),
        };
        let is_machine = matches!(types.kind(ty), TypeKind::Machine(_));
        let is_offered = |property: Property| match types.kind(ty) {
            TypeKind::Weak(_) => property == Property::Alive,
            _ => is_machine || types.is_handle(ty) && !property.needs_machine(),
        };
        let properties =
            Property::ALL.iter().filter(|&&it| is_offered(it) && found.iter().all(|own| own.name != it.name()));
        found.extend(properties.map(|&it| named(it.name(), Symbol::Property(it))).collect::<Vec<_>>());
        if is_machine {
            found.extend([Word::States, Word::InState].map(word));
        } else if types.host_kind(ty) == Some(HostKind::Behaviour) {
            found.push(word(Word::Done));
        }
        for (function, id) in self.schema().functions.iter().zip(0..) {
            if function.form == CallForm::Method && types.accepts_receiver(function, ty) {
                found.push(named(function.name.clone(), Symbol::Native(NativeId(id))));
            }
        }
        found
    }

    fn root_members(&self, machine: MachineId) -> impl Iterator<Item = Named> + use<> {
        let scope = self.checker.state_scope(self.program()[machine].root);
        let members = self.declared_in(&[scope], &[Kind::Value, Kind::Function]).into_iter();
        members.filter(|it| !matches!(it.symbol, Symbol::Mount(_)))
    }

    /// The names that can come next in a path of this kind, after `written`.
    pub fn path_continuations(&self, scope: Scope, kind: PathKind, written: &[Ident]) -> Vec<Named> {
        let file = Scope::of_file(scope.file);
        let scopes: Vec<Scope> = match (kind, written) {
            (PathKind::Import, _) => Vec::new(),
            (PathKind::State, []) => self.checker.outward(scope).collect(),
            (_, []) => self.checker.outward(file).collect(),
            (PathKind::State, _) => match self.resolve(scope, &Path(written.into()), kind) {
                Some(Symbol::State(state)) => vec![self.checker.state_scope(state)],
                _ => Vec::new(),
            },
            (_, _) => match self.resolve(file, &Path(written.into()), PathKind::Import) {
                Some(Symbol::Import(imported)) => vec![Scope::of_file(imported)],
                _ => Vec::new(),
            },
        };
        let mut found = self.declared_in(&scopes, &[kind.of_names()]);
        if written.is_empty() && !matches!(kind, PathKind::State | PathKind::Import) {
            let built_in = Type::built_in().filter(|_| kind.of_names() == Kind::Type);
            found.extend(built_in.map(|(name, ty)| named(name, Symbol::Type(ty))));
            let values = self.declared_in(&[file], &[Kind::Value]);
            found.extend(values.into_iter().filter(|it| matches!(it.symbol, Symbol::Import(_))));
        }
        found.retain(|it| match (kind, it.symbol) {
            (PathKind::Machine, Symbol::Type(ty)) => self.is_spawned(ty),
            (PathKind::Machine | PathKind::Type, Symbol::Behaviour(_)) | (PathKind::Behaviour, Symbol::Type(_)) => {
                false
            }
            _ => true,
        });
        found
    }

    /// What `scopes` declare, in their order and then in written order. An earlier scope hides a later one's name.
    fn declared_in(&self, scopes: &[Scope], kinds: &[Kind]) -> Vec<Named> {
        let entries = self.checker.names.declared.iter().filter(|(key, _)| kinds.contains(&key.1));
        let mut found: Vec<_> = entries
            .filter_map(|((scope, kind, name), (declared, span))| {
                Some(((scopes.iter().position(|it| it == scope)?, *span, name), *kind, declared.symbol()?))
            })
            .collect();
        found.sort_unstable_by_key(|entry| entry.0);
        let mut seen = FxHashSet::default();
        found.retain(|&((.., name), kind, _)| seen.insert((name, kind)));
        found.into_iter().map(|((.., name), _, symbol)| named(name.clone(), symbol)).collect()
    }

    /// The registry's functions and constants whose names are `prefix` and one more word.
    fn library_under(&self, prefix: &str) -> Vec<Named> {
        let schema = self.schema();
        let functions = schema.functions.iter().zip(0..).filter(|(it, _)| it.form == CallForm::Function);
        let functions = functions.map(|(it, id)| (&it.name, Symbol::Native(NativeId(id))));
        let constants = schema.constants.iter().zip(0..).map(|(it, index)| (&it.name, Symbol::Constant(index)));
        let all = functions.chain(constants).filter_map(|(name, symbol)| Some((name.strip_prefix(prefix)?, symbol)));
        all.filter(|(rest, _)| !rest.contains('.')).map(|(rest, symbol)| named(rest, symbol)).collect()
    }

    /// A type as `file` has to write it, with the name of an import before what is declared there.
    pub fn spell_type(&self, file: FileId, ty: Type) -> Option<String> {
        let program = self.program();
        let declared = match program.types.kind(ty) {
            TypeKind::Error | TypeKind::Nothing | TypeKind::None | TypeKind::Mixed => return None,
            TypeKind::List(element) => return Some(format!("[{}]", self.spell_type(file, element)?)),
            TypeKind::Optional(inner) => return Some(format!("{}?", self.spell_type(file, inner)?)),
            TypeKind::Map(key, value) => {
                return Some(format!("{{{}: {}}}", self.spell_type(file, key)?, self.spell_type(file, value)?));
            }
            TypeKind::Record(id) if program.types[id].name.is_empty() => return None,
            TypeKind::Record(id) => program.types[id].location.file,
            TypeKind::Enum(id) => program.types[id].location.file,
            TypeKind::Machine(id) => program[program[id].root].location.file,
            _ => file,
        };
        let name = program.types.show(ty);
        if declared == file || declared == FileId::HOST {
            return Some(name.to_string());
        }
        let values = self.declared_in(&[Scope::of_file(file)], &[Kind::Value]);
        let import = values.into_iter().find(|it| it.symbol == Symbol::Import(declared))?;
        Some(format!("{}.{name}", import.name))
    }
}
