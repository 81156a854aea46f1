//! The one checker. It works on graphs, and its findings go into side tables.
//!
//! The order is: declare every name, resolve the signatures, check each body, then check what spans bodies
//! (waiting, the order of variables, lints). A variable's inferred type is found when something first needs it.

mod arguments;
mod body;
mod declare;
mod expression;
mod lints;
mod names;
mod order;
mod program;
pub mod query;
mod session;
mod typed;
mod waits;

pub use expression::{Binding, Expression, check_expression};
pub use program::*;
use rustc_hash::FxHashMap;
pub use session::Session;
pub use typed::*;

use self::declare::Depth;
use crate::diagnostic::{Diagnostic, Location, NodeLocation, counted};
use crate::graph::NodeId;
use crate::project::Project;
use crate::schema::Schema;
use crate::script::Name;
use crate::source::{FileId, Span};
use crate::types::Type;
use crate::with_stack;

/// Checks a project. The diagnostics include those of reading it, in order of file and place.
pub fn check(project: &Project, schema: &Schema) -> (Checked, Vec<Diagnostic>) {
    let checker = Checker::finished(project, schema);
    (checker.program, checker.diagnostics)
}

struct Checker<'a> {
    schema: &'a Schema,
    program: Checked,
    names: names::Names,
    diagnostics: Vec<Diagnostic>,
    /// For each body.
    progress: Vec<Progress>,
    calls: Vec<waits::CallSite>,
    /// For the time of an `after`, the bindings of its transition's message.
    unreadable_bindings: FxHashMap<BodyId, Vec<Name>>,
    /// The variables whose cycle has been reported.
    cyclic: Vec<VariableId>,
    /// The places of the fields or cases of each large struct or enum that has been looked into.
    members: FxHashMap<Type, FxHashMap<Name, u32>>,
}

impl<'a> Checker<'a> {
    /// A checker that knows the declarations and has looked at no body.
    fn declared(project: &Project, schema: &'a Schema, depth: &dyn Fn(FileId) -> Depth) -> Checker<'a> {
        let mut checker = Checker {
            schema,
            program: Checked::default(),
            names: names::Names::new(schema),
            diagnostics: project.diagnostics.clone(),
            progress: Vec::new(),
            calls: Vec::new(),
            unreadable_bindings: FxHashMap::default(),
            cyclic: Vec::new(),
            members: FxHashMap::default(),
        };
        checker.declare(project, depth);
        checker
    }

    fn finished(project: &Project, schema: &'a Schema) -> Checker<'a> {
        let mut checker = Checker::declared(project, schema, &|_| Depth::Everything);
        for body in BodyId::all(&checker.program) {
            checker.check_body(body);
        }
        checker.check_across_bodies();
        checker.order_variables();
        checker
    }

    fn check_across_bodies(&mut self) {
        self.check_waits();
        self.check_variable_cycles();
        self.lint();
        self.diagnostics.sort_by_key(|diagnostic| (diagnostic.location.file, diagnostic.location.span.start));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Untouched,
    Started,
    Done,
}

impl Checked {
    /// The place of a node, or of one of its inputs.
    pub fn locate(&self, body: BodyId, node: NodeId, input: Option<usize>) -> Location {
        let graph = self[body].graph.clone();
        let span = input.map_or(graph[node].span, |input| graph[node].inputs[input].span);
        let span = if span == Span::default() { self[body].location.span } else { span };
        let input = input.map(|input| input as u32);
        let node = Some(NodeLocation { graph, body: self.describe(body).into(), node, input });
        Location { file: self[body].scope.file, span, node }
    }
}

/// `` `a`, `b` and `c` ``, cut short if there are many.
fn listed<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 12;
    let mut items: Vec<String> = items.into_iter().map(|item| format!("`{item}`")).collect();
    if items.len() > MOST {
        let others = items.len() - MOST;
        items.truncate(MOST);
        items.push(format!("{others} more"));
    }
    match items.split_last() {
        None => "none".into(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    }
}
