//! The registry as a file, and the rules that any schema must keep for the checker to rely on it.

use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::diagnostic::{Code, Diagnostic, Location};
use crate::project::Project;
use crate::schema::{CallForm, Generic, HostKind, HostType, NativeFunction, Schema, TypeRef};
use crate::source::{FileId, SourceFile, Span};
use crate::types::{MAX_TYPE_DEPTH, Type};

const FORMAT: &str = "versa-registry";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Heading {
    format: String,
    version: u32,
}

/// What is wrong with a schema.
#[derive(Debug)]
pub struct Problem {
    pub message: String,
    /// The list that has the faulty entry, as the file calls it, and the entry's index there.
    entry: (&'static str, usize),
}

/// Where the value of a top-level key starts in a file's text, or with an index that element of it.
fn offset_of(text: &str, key: &str, index: Option<usize>) -> usize {
    let find = || {
        let value = *serde_json::from_str::<FxHashMap<String, &RawValue>>(text).ok()?.get(key)?;
        index.map_or(Some(value), |index| serde_json::from_str::<Vec<&RawValue>>(value.get()).ok()?.get(index).copied())
    };
    find().map_or(0, |value| value.get().as_ptr().addr() - text.as_ptr().addr())
}

impl Schema {
    /// The text of a registry file.
    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct File<'a> {
            #[serde(flatten)]
            heading: Heading,
            #[serde(flatten)]
            schema: &'a Schema,
        }
        let file = File { heading: Heading { format: FORMAT.into(), version: VERSION }, schema: self };
        serde_json::to_string_pretty(&file).expect("a schema's maps all have string keys") + "\n"
    }

    /// Reads a registry file. A fault's place is in `file`, whose text this is.
    pub fn from_json(text: &str, file: FileId) -> Result<Schema, Box<Diagnostic>> {
        let fault = |message: String, at: usize, help: &str| {
            Box::new(
                Diagnostic::error(Code::InvalidRegistry, Location::new(file, Span::new(at..at)), message).help(help),
            )
        };
        const AGAIN: &str = "export the file from the game again, with `Registry::export`";
        let unreadable = |error: serde_json::Error| {
            let line = SourceFile::new("", Some(text.into())).line_range(error.line() as u32).unwrap_or_default();
            let at = text.floor_char_boundary(line.start + error.column().saturating_sub(1));
            fault(format!("this is not a valid registry file: {error}"), at, AGAIN)
        };
        let Heading { format, version } = serde_json::from_str(text).map_err(unreadable)?;
        if format != FORMAT {
            return Err(fault(
                format!("this is a `{format}` file, not a registry file"),
                offset_of(text, "format", None),
                AGAIN,
            ));
        }
        if version > VERSION {
            let message = format!("this registry file has version {version}, and this Versa reads up to {VERSION}");
            return Err(fault(message, offset_of(text, "version", None), "update Versa"));
        }
        let schema: Schema = serde_json::from_str(text).map_err(unreadable)?;
        let outcome = schema.validate().and_then(|()| schema.check_layouts());
        outcome.map_err(|Problem { message, entry }| fault(message, offset_of(text, entry.0, Some(entry.1)), AGAIN))?;
        Ok(schema)
    }

    /// Finds the first entry that is malformed, or names a type that isn't there.
    pub fn validate(&self) -> Result<(), Problem> {
        let mut types = FxHashMap::default();
        for (index, host) in self.types.iter().enumerate() {
            if Type::named(&host.name).is_some() || types.insert(host.name.as_str(), host).is_some() {
                return Err(Problem {
                    message: format!("two types are called `{}`", host.name),
                    entry: ("types", index),
                });
            }
        }
        let rules = Rules { types };
        each("types", &self.types, |host| (&host.name, rules.host_type(host)))?;
        let circular = circular_type(self);
        let is_acyclic = |name: &str| if Some(name) == circular { Err("is its own ancestor".into()) } else { Ok(()) };
        each("types", &self.types, |host| (&host.name, is_acyclic(&host.name)))?;
        each("constants", &self.constants, |constant| (&constant.name, rules.known(&constant.ty, 0)))?;
        each("functions", &self.functions, |function| (&function.name, rules.function(function)))
    }

    /// Finds a struct that holds itself or is too large, which the checker would have no file to report in.
    fn check_layouts(&self) -> Result<(), Problem> {
        let (_, faults) = crate::check::check(&Project::default(), self);
        let Some(Diagnostic { message, .. }) = faults.into_iter().find(Diagnostic::is_error) else { return Ok(()) };
        let index = self.types.iter().position(|host| message.starts_with(&format!("`{}`", host.name)));
        Err(Problem { message, entry: ("types", index.unwrap_or(0)) })
    }
}

/// Finds the first of a list's entries that breaks a rule. The rule gives its name too.
fn each<T>(list: &'static str, all: &[T], rule: impl Fn(&T) -> (&str, Result<(), String>)) -> Result<(), Problem> {
    all.iter().map(rule).enumerate().try_for_each(|(index, (name, outcome))| {
        outcome.map_err(|problem| Problem { message: format!("`{name}` {problem}"), entry: (list, index) })
    })
}

/// A type that its parents and interfaces lead back to.
fn circular_type(schema: &Schema) -> Option<&str> {
    let mut graph = DiGraph::<&str, ()>::new();
    let nodes: FxHashMap<_, _> = schema.types.iter().map(|host| (&host.name, graph.add_node(&host.name))).collect();
    for host in &schema.types {
        graph.extend_with_edges(host.parent.iter().chain(&host.interfaces).map(|up| (nodes[&host.name], nodes[up])));
    }
    petgraph::algo::toposort(&graph, None).err().map(|cycle| graph[cycle.node_id()])
}

struct Rules<'a> {
    types: FxHashMap<&'a str, &'a HostType>,
}

impl Rules<'_> {
    fn kind(&self, ty: &TypeRef) -> Option<HostKind> {
        let TypeRef::Named(name) = ty else { return None };
        self.types.get(name.as_str()).map(|host| host.kind)
    }

    fn known(&self, ty: &TypeRef, depth: u32) -> Result<(), String> {
        let inner = |ty| self.known(ty, depth + 1);
        match ty {
            _ if depth > MAX_TYPE_DEPTH => Err("has a type that nests too deep".into()),
            TypeRef::Named(name) if Type::named(name).is_none() && self.kind(ty).is_none() => {
                Err(format!("uses the type `{name}`, which is not registered"))
            }
            TypeRef::Weak(target) if !self.kind(target).is_some_and(HostKind::is_shared) => {
                Err(format!("uses `weak {target}`, but that is not an object"))
            }
            TypeRef::Optional(present) if matches!(**present, TypeRef::Optional(_)) => {
                Err(format!("uses `{ty}`, but optionals don't nest"))
            }
            TypeRef::Map(key, _) if !self.is_key(key) => {
                Err(format!("uses a map keyed by `{key}`, which can't be a key"))
            }
            TypeRef::List(part) | TypeRef::Optional(part) => inner(part),
            TypeRef::Map(_, value) => inner(value),
            TypeRef::Results(results) => results.iter().try_for_each(|(_, ty)| inner(ty)),
            _ => Ok(()),
        }
    }

    fn is_key(&self, ty: &TypeRef) -> bool {
        matches!(ty, TypeRef::Generic(Generic::Key))
            || matches!(ty, TypeRef::Named(name) if ["int", "string", "bool", "Entity"].contains(&name.as_str()))
            || matches!(self.kind(ty), Some(HostKind::Enum | HostKind::Component))
    }

    fn host_type(&self, host: &HostType) -> Result<(), String> {
        host.fields.iter().try_for_each(|field| self.known(&field.ty, 0))?;
        let is_interface = |name: &str| self.types.get(name).is_some_and(|it| it.kind == HostKind::Interface);
        if let Some(name) = host.interfaces.iter().find(|name| !is_interface(name)) {
            return Err(format!("implements `{name}`, which is not a registered interface"));
        }
        let Some(name) = &host.parent else { return Ok(()) };
        let parent =
            self.types.get(name.as_str()).ok_or(format!("has the parent `{name}`, which is not registered"))?;
        let inherited = parent.fields.iter().map(|field| (&field.name, &field.ty));
        if !inherited.eq(host.fields.iter().take(parent.fields.len()).map(|field| (&field.name, &field.ty))) {
            return Err(format!("doesn't start with the fields of its parent `{name}`"));
        }
        Ok(())
    }

    fn function(&self, function: &NativeFunction) -> Result<(), String> {
        function.parameters.iter().map(|it| &it.ty).chain([&function.result]).try_for_each(|ty| self.known(ty, 0))?;
        let exit = function.exit_type().and_then(|ty| self.kind(ty));
        let problem = match (function.form, function.parameters.len()) {
            (CallForm::Method, 0) => "is a method with no receiver",
            (CallForm::Operator, 0 | 3..) => "is an operator, but doesn't take one or two operands",
            (CallForm::Conversion(_), 0 | 2..) => "is a conversion, but doesn't take exactly one value",
            (CallForm::Conversion(_), _) if matches!(function.result, TypeRef::Nothing | TypeRef::Optional(_)) => {
                "is a conversion, so it must give a value that isn't optional; one that can fail gives a `Result`"
            }
            (CallForm::Node, _) if exit != Some(HostKind::Enum) => {
                "is a node, so its first result must be an enum of its exits"
            }
            (form, _)
                if function.parameters.iter().skip(usize::from(form == CallForm::Method)).any(|it| it.changed) =>
            {
                "changes a value that isn't its receiver; return the new value instead"
            }
            _ => return Ok(()),
        };
        Err(problem.into())
    }
}
