//! Turns the trees of declarations into the program's tables.
//!
//! The first pass gives every file-level type, message and import its name; the second can then resolve signatures
//! in any order.

mod host;
mod sizes;
mod states;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::names::{Declared, Kind};
use super::*;
use crate::diagnostic::Code;
use crate::graph::FlowGraph;
use crate::script::{self, Ident, ItemKind, Parameter, TypeName, VariableKind};
use crate::source::FileId;
use crate::types::{Enum, Field, Record, Type, TypeKind};

type Graph = Arc<FlowGraph>;
type Item = script::Item<Graph>;

/// A declaration that has its name, and whose insides are still to be resolved.
enum Named<'p> {
    Record(RecordId, &'p script::Record<Graph>),
    Machine(MachineId, &'p script::Machine<Graph>),
}

/// How much of a file is declared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Depth {
    Nothing,
    /// What other files can name.
    Interface,
    Everything,
}

impl Depth {
    fn select(self, items: &[Item]) -> impl Iterator<Item = &Item> {
        items.iter().filter(move |item| match item.kind {
            ItemKind::Handler(_) | ItemKind::Transition(_) | ItemKind::Test(_) => self == Depth::Everything,
            _ => self > Depth::Nothing,
        })
    }
}

impl Checker<'_> {
    pub(super) fn declare(&mut self, project: &Project, depth: &dyn Fn(FileId) -> Depth) {
        let files = || project.files.iter().zip((0..).map(FileId)).filter(|(_, id)| depth(*id) > Depth::Nothing);
        self.program.modules.resize_with(project.files.len(), Module::default);
        self.declare_host();
        let mut named = Vec::new();
        for (file, id) in files() {
            let mut imports = file.imports.iter().copied();
            for item in &file.script.items {
                named.extend(self.name_item(Scope::of_file(id), item, &mut imports).map(|item| (id, item)));
            }
        }
        for (file, item) in named.iter().filter(|(file, _)| depth(*file) > Depth::Nothing) {
            match *item {
                Named::Record(id, record) => self.program.types[id].fields = self.record_fields(*file, &record.fields),
                Named::Machine(id, machine) => self.declare_parameters(*file, id, machine),
            }
        }
        for (file, id) in files() {
            for item in depth(id).select(&file.script.items) {
                self.declare_file_item(Scope::of_file(id), item);
            }
        }
        for (file, item) in &named {
            if let Named::Machine(id, machine) = *item {
                self.declare_members(self.program[id].root, &machine.members, depth(*file));
            }
        }
        self.check_record_sizes();
        self.check_mounts();
    }

    fn name_item<'p>(
        &mut self,
        scope: Scope,
        item: &'p Item,
        imports: &mut impl Iterator<Item = Option<FileId>>,
    ) -> Option<Named<'p>> {
        match &item.kind {
            ItemKind::Import(path) => {
                let imported = imports.next().flatten();
                self.module(scope).imports.extend(imported);
                self.define(scope, Kind::Value, path.last(), imported.map_or(Declared::Broken, Declared::Import));
                None
            }
            ItemKind::Struct(record) => {
                let id = self.add_record(scope, &record.name);
                let ty = self.program.types.intern(TypeKind::Record(id));
                self.define(scope, Kind::Type, &record.name, Declared::Type(ty));
                Some(Named::Record(id, record))
            }
            ItemKind::Message(record) => {
                if let name @ ("enter" | "update" | "exit") = record.name.name.as_str() {
                    let message = format!("a message can't be called `{name}`");
                    let diagnostic = Diagnostic::error(Code::ReservedName, scope.at(record.name.span), message);
                    self.diagnostics.push(diagnostic.help(format!("rename it: `on {name}` has a meaning already")));
                }
                let id = self.add_record(scope, &record.name);
                let ty = self.program.types.intern(TypeKind::Record(id));
                let message = MessageId::add(&mut self.program, Message { record: id, ty, counted: false });
                self.define(scope, Kind::Message, &record.name, Declared::Message(message));
                Some(Named::Record(id, record))
            }
            ItemKind::Enum(declaration) => {
                self.declare_enum(scope, declaration);
                None
            }
            ItemKind::Machine(machine) => Some(Named::Machine(self.name_machine(scope, machine, false), machine)),
            ItemKind::Behaviour(machine) => Some(Named::Machine(self.name_machine(scope, machine, true), machine)),
            ItemKind::Error(Some(ident)) => {
                self.names.broken.insert((scope.file, ident.name.clone()));
                None
            }
            _ => None,
        }
    }

    fn declare_file_item(&mut self, scope: Scope, item: &Item) {
        match &item.kind {
            ItemKind::Variable(variable) => {
                if variable.kind == VariableKind::Wire {
                    self.misplaced(scope, item, "a `wire` belongs in a machine or a body", "write a `fn` instead");
                }
                self.declare_variable(scope, variable);
            }
            ItemKind::Function(function) => self.declare_function(scope, item, function),
            ItemKind::Test(test) => {
                let role = Role::Test(self.module(scope).tests.len() as u32);
                let body = self.add_body(scope, &test.body, role, item.head, Type::NOTHING);
                self.module(scope).tests.push((test.name.clone(), body));
            }
            ItemKind::State(_) | ItemKind::Handler(_) | ItemKind::Transition(_) | ItemKind::Use(_) => {
                self.misplaced(scope, item, "this belongs in a machine", "put it inside `machine Name { … }`");
            }
            _ => {}
        }
    }

    fn misplaced(&mut self, scope: Scope, item: &Item, message: &str, help: &str) {
        self.diagnostics.push(Diagnostic::error(Code::Misplaced, scope.at(item.head), message).help(help));
    }

    fn module(&mut self, scope: Scope) -> &mut Module {
        &mut self.program.modules[scope.file.0 as usize]
    }

    fn add_record(&mut self, scope: Scope, name: &Ident) -> RecordId {
        let record = Record { name: name.name.clone(), fields: Vec::new(), location: scope.at(name.span) };
        RecordId::add(&mut self.program.types, record)
    }

    fn declare_enum(&mut self, scope: Scope, declaration: &script::Enum) {
        self.check_distinct(scope.file, declaration.cases.iter().map(|case| &case.name));
        let cases = declaration.cases.iter().map(|case| case.name.name.clone()).collect();
        let location = scope.at(declaration.name.span);
        let id = EnumId::add(&mut self.program.types, Enum { name: declaration.name.name.clone(), cases, location });
        let ty = self.program.types.intern(TypeKind::Enum(id));
        self.define(scope, Kind::Type, &declaration.name, Declared::Type(ty));
    }

    fn check_distinct<'i>(&mut self, file: FileId, idents: impl ExactSizeIterator<Item = &'i Ident>) {
        if idents.len() < 2 {
            return;
        }
        let mut seen = FxHashMap::default();
        for ident in idents.filter(|ident| ident.name != "_") {
            if let Some(first) = seen.insert(&ident.name, ident.span) {
                self.report_duplicate(file, ident, first);
            }
        }
    }

    fn declared_type(&mut self, file: FileId, name: &TypeName) -> Type {
        let mut faults = Vec::new();
        let ty = self.resolve_type(file, name, &mut faults);
        self.diagnostics.append(&mut faults);
        ty
    }

    /// Parameters, whose defaults see the names of `scope`.
    fn parameters(&mut self, scope: Scope, parameters: &[Parameter<Graph>]) -> Vec<Field> {
        self.check_distinct(scope.file, parameters.iter().map(|parameter| &parameter.name));
        let field = |parameter: &Parameter<Graph>| {
            let span = parameter.name.span;
            let ty = self.declared_type(scope.file, &parameter.ty);
            let mut default = parameter.default.as_ref();
            if parameter.by_ref && default.take().is_some() {
                let diagnostic = Diagnostic::error(Code::InvalidRef, scope.at(span), "a `ref` can't have a default");
                self.diagnostics.push(diagnostic.help("remove the default: the caller names the variable"));
            }
            let default = default.map(|graph| self.add_body(scope, graph, Role::Default, span, ty));
            Field { by_ref: parameter.by_ref, default, ..Field::new(parameter.name.name.clone(), ty, scope.at(span)) }
        };
        parameters.iter().map(field).collect()
    }

    /// Parameters that are stored, and so can't be `ref`.
    fn record_fields(&mut self, file: FileId, parameters: &[Parameter<Graph>]) -> Vec<Field> {
        let mut fields = self.parameters(Scope::of_file(file), parameters);
        for field in fields.iter_mut().filter(|field| field.by_ref) {
            let message = "only a function's parameter can be `ref`";
            let diagnostic = Diagnostic::error(Code::InvalidRef, field.location.clone(), message);
            self.diagnostics.push(diagnostic.help("remove `ref`"));
            field.by_ref = false;
        }
        fields
    }

    fn declare_variable(&mut self, scope: Scope, variable: &script::Variable<Graph>) -> VariableId {
        let kind = match variable.kind {
            VariableKind::Const => VariableRole::Const,
            VariableKind::Var => VariableRole::Var,
            VariableKind::Wire => VariableRole::Wire,
        };
        let written = variable.ty.as_ref().map(|name| self.declared_type(scope.file, name));
        let ty = written.unwrap_or(Type::ERROR);
        let id = self.add_variable(scope, &variable.name, kind, ty);
        match &variable.value {
            Some(graph) => {
                let body = self.add_body(scope, graph, Role::Value(id), variable.name.span, ty);
                self.program[id].value = Some(body);
                self.program[id].inferred = written.is_none();
            }
            None => {
                let written = written.filter(|_| kind == VariableRole::Var);
                self.diagnostics.extend(self.needs_value(scope.at(variable.name.span), &variable.name.name, written));
            }
        }
        id
    }

    /// The fault of a variable declared without a value, if its type has no zero to start at.
    pub(super) fn needs_value(&self, location: Location, name: &str, ty: Option<Type>) -> Option<Diagnostic> {
        let types = &self.program.types;
        let (message, help) = match ty {
            Some(ty) if types.has_zero(ty) => return None,
            Some(ty) => (
                format!("`{name}` needs a value, because `{}` has no zero", types.show(ty)),
                format!("add `= …`, or make the type `{}?` to start at `none`", types.show(ty)),
            ),
            None => (format!("`{name}` needs a value"), "add `= …`".into()),
        };
        Some(Diagnostic::error(Code::MissingValue, location, message).help(help))
    }

    fn add_variable(&mut self, scope: Scope, name: &Ident, kind: VariableRole, ty: Type) -> VariableId {
        let location = scope.at(name.span);
        let variable = Variable { name: name.name.clone(), kind, ty, inferred: false, scope, value: None, location };
        let id = VariableId::add(&mut self.program, variable);
        // A doubled parameter has been reported with the other parameters.
        let doubled = kind == VariableRole::Parameter && self.names.own(scope, Kind::Value, &name.name).is_some();
        if name.name != "_" && !doubled {
            self.define(scope, Kind::Value, name, Declared::Variable(id));
        }
        id
    }

    fn declare_function(&mut self, scope: Scope, item: &Item, function: &script::Function<Graph>) {
        let id = FunctionId(self.program.functions.len() as u32);
        let parameters = self.parameters(scope, &function.parameters);
        let result = self.result_type(scope, function);
        let is_main = scope.state.is_none() && function.name.name == "main";
        if is_main {
            self.module(scope).main.get_or_insert(id);
            if !parameters.is_empty() || result != Type::NOTHING {
                let message = "`main` takes no parameters and has no result";
                self.misplaced(scope, item, message, "write `fn main() { … }`");
            }
        }
        let role = if is_main { Role::Main } else { Role::Function(id) };
        let body = self.add_body(scope, &function.body, role, function.name.span, result);
        self.program[body].parameters = parameters.iter().map(|parameter| parameter.ty).collect();
        let (name, location) = (function.name.name.clone(), scope.at(function.name.span));
        FunctionId::add(&mut self.program, Function { name, scope, parameters, body, location });
        self.define(scope, Kind::Function, &function.name, Declared::Function(id));
    }

    fn result_type(&mut self, scope: Scope, function: &script::Function<Graph>) -> Type {
        match &function.results[..] {
            [] => Type::NOTHING,
            [only] => self.declared_type(scope.file, &only.ty),
            several => {
                let field = |(index, result): (usize, &script::FunctionResult)| {
                    let name =
                        result.name.as_ref().map_or_else(|| index.to_string().into(), |ident| ident.name.clone());
                    Field::new(name, self.declared_type(scope.file, &result.ty), scope.at(result.ty.span))
                };
                let fields = several.iter().enumerate().map(field).collect();
                let record = Record { name: Name::default(), fields, location: scope.at(function.name.span) };
                let id = RecordId::add(&mut self.program.types, record);
                self.program.types.intern(TypeKind::Record(id))
            }
        }
    }

    pub(super) fn add_body(&mut self, scope: Scope, graph: &Graph, role: Role, head: Span, result: Type) -> BodyId {
        self.progress.push(Progress::Untouched);
        let body = Body {
            graph: graph.clone(),
            role,
            scope,
            parameters: Vec::new(),
            result,
            location: scope.at(head),
            typed: TypedGraph::default(),
            waits: false,
            uses: Vec::new(),
        };
        BodyId::add(&mut self.program, body)
    }
}
