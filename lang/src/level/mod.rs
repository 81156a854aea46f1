//! Level and template files: entities with their components and machines, as TOML.
//!
//! A file is checked against a program's declarations into a [`Plan`], which a world can carry out any number of times.

mod document;
mod entities;
mod order;
mod values;
mod write;

use std::sync::Arc;

pub use document::{Needs, needs};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
pub use write::write;

use crate::assets::AssetLiteral;
use crate::check::{Checked, RecordId};
use crate::diagnostic::{Code, Diagnostic, Location, Renderer, nearest};
use crate::schema::Schema;
use crate::script::Name;
use crate::source::{FileId, SourceFile, Span};
use crate::types::Type;

/// What a file is for. Its ending tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Level,
    /// One entity with its children, to make copies of.
    Template,
}

impl Kind {
    pub const ALL: [Kind; 2] = [Kind::Level, Kind::Template];

    pub fn of(path: &str) -> Option<Kind> {
        Kind::ALL.into_iter().find(|kind| path.rsplit_once('.').is_some_and(|(_, ending)| ending == kind.ending()))
    }

    /// Why the file at `path` can't be of this kind, if it can't.
    pub fn require(self, path: &str) -> Result<(), String> {
        if Kind::of(path) == Some(self) { Ok(()) } else { Err(format!("its name must end in `.{}`", self.ending())) }
    }

    pub fn ending(self) -> &'static str {
        if self == Kind::Level { "level" } else { "template" }
    }

    /// The type of asset that scripts know such a file as.
    pub fn type_name(self) -> &'static str {
        if self == Kind::Level { "Level" } else { "Template" }
    }
}

/// What an entity takes up, around its position and before its scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// It grows with the largest of the scales, and stays round.
    Sphere { radius: f64 },
    /// `size` is from side to side.
    Box { size: [f64; 3] },
    /// It stands along y, and `height` is from tip to tip. Its radius grows with the larger of the x and z scales.
    Capsule { radius: f64, height: f64 },
}

impl Shape {
    /// Itself, or why it can't be.
    pub fn validated(self) -> Result<Shape, String> {
        let lengths = match self {
            Shape::Sphere { radius } => [radius; 3],
            Shape::Box { size } => size,
            Shape::Capsule { radius, height } => [radius, height, 0.0],
        };
        match lengths.into_iter().find(|length| !(0.0..f64::INFINITY).contains(length)) {
            None => Ok(self),
            Some(length) => Err(format!("a shape's size must be finite and not negative, and this is {length:?}")),
        }
    }
}

/// A sound file, with its templates filled in.
#[derive(Debug, Default)]
pub struct Plan {
    pub entities: Vec<PlannedEntity>,
    /// Each machine by its entity and its place among that one's parts, in the order in which to spawn them.
    pub machines: Vec<(usize, usize)>,
    /// The scripts that it names, each with its path and where.
    pub scripts: Vec<(FileId, String, Location)>,
    /// The assets from files that its values name.
    pub assets: Vec<AssetLiteral>,
    /// The values that are still needed. A level may give those of a template that it places.
    pub missing: Vec<Diagnostic>,
    /// The files that the locations above are in.
    pub sources: Vec<Arc<SourceFile>>,
}

#[derive(Clone, Debug)]
pub struct PlannedEntity {
    pub name: Name,
    pub parent: Option<usize>,
    pub position: [f64; 3],
    pub rotation: Rotation,
    pub scale: [f64; 3],
    pub tags: Vec<Name>,
    pub shape: Option<Shape>,
    pub color: Option<[f64; 4]>,
    pub is_visible: bool,
    pub parts: Vec<Part>,
}

/// A machine or a component.
#[derive(Clone, Debug)]
pub struct Part {
    pub ty: Type,
    /// One for each parameter or field; none where it takes its default.
    pub values: Vec<Option<Datum>>,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rotation {
    Quaternion([f64; 4]),
    /// Yaw, pitch and roll.
    Degrees([f64; 3]),
}

/// A value that has been checked against its type.
#[derive(Clone, Debug)]
pub enum Datum {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    /// A vector or matrix, with its type's name.
    Floats(Name, Vec<f64>),
    Rotation(Rotation),
    /// An enum's name and a case's.
    Case(Name, Name),
    /// An entity of the plan, and the type of handle that is wanted to it.
    Entity(usize, Type),
    /// The name of an asset's type, and its path.
    Asset(Name, String),
    List(Vec<Datum>),
    Map(Vec<(Datum, Datum)>),
    Record(RecordId, Vec<Option<Datum>>),
}

/// The errors of some level files. Their locations are in `sources`, and not in the project.
#[derive(Debug)]
pub struct Faults {
    pub diagnostics: Vec<Diagnostic>,
    pub sources: Vec<Arc<SourceFile>>,
}

/// The first, in one line.
impl std::fmt::Display for Faults {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Some((first, others)) = self.diagnostics.split_first() else { return Ok(()) };
        write!(f, "{}: {}", Renderer::new(self.sources.clone(), false).place(&first.location), first.message)?;
        first.help.iter().try_for_each(|help| write!(f, "; {help}"))?;
        if others.is_empty() { Ok(()) } else { write!(f, " (and {} more)", others.len()) }
    }
}

/// What the paths in a level file lead to. Each is plain, and starts at the project root.
pub trait Surroundings {
    fn read(&self, path: &str) -> std::io::Result<Vec<u8>>;

    /// The program's file at a path, if it has that. If the file can't even be read, the error says why.
    fn script(&self, path: &str) -> Result<FileId, Option<std::io::Error>>;
}

/// The error for a level's script that is there, but not among those that run.
pub fn not_imported(path: &str, at: Location) -> Diagnostic {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    Diagnostic::error(Code::InvalidLevel, at, format!("the script `{path}` is not part of the program"))
        .help(format!("add `import {}` to the script that loads this file", stem.replace('/', ".")))
}

/// The most entities in a level, and the most text, with each use of a template counted.
const MOST_ENTITIES: usize = 500_000;
const MOST_BYTES: usize = crate::project::MAX_LEVEL_BYTES;
const MOST_NESTED_TEMPLATES: usize = 16;
/// Each suggestion looks at every name, so a flood of faults gets only the first few.
const MOST_SUGGESTIONS: usize = 100;

/// Checks the level or template at `path`.
pub fn plan(path: &str, program: &Checked, schema: &Schema, surroundings: &dyn Surroundings) -> Result<Plan, Faults> {
    let (plan, faults, templates, open) = Default::default();
    let mut planner = Planner { program, schema, surroundings, plan, faults, templates, open };
    let expanded = planner.file(path, None).filter(|_| planner.faults.is_empty());
    let Planner { mut plan, mut faults, .. } = planner;
    if let Some(expanded) = expanded {
        plan.entities = expanded.entities;
        plan.missing = order::missing_values(&plan.entities, program);
        plan.machines = order::machines(&plan.entities, program);
    }
    if Kind::of(path) == Some(Kind::Level) {
        faults.append(&mut plan.missing);
    }
    faults.sort_by_key(|fault| (fault.location.file, fault.location.span.start));
    if faults.is_empty() { Ok(plan) } else { Err(Faults { diagnostics: faults, sources: plan.sources }) }
}

struct Planner<'a> {
    program: &'a Checked,
    schema: &'a Schema,
    surroundings: &'a dyn Surroundings,
    plan: Plan,
    faults: Vec<Diagnostic>,
    /// By path; none for one whose faults have been reported.
    templates: FxHashMap<String, Option<Arc<Expanded>>>,
    /// The files being read, outermost first.
    open: Vec<String>,
}

/// The entities of one file.
struct Expanded {
    entities: Vec<PlannedEntity>,
    bytes: usize,
}

impl Planner<'_> {
    /// It gives none, so that a reader can end with it.
    fn report<T>(&mut self, at: &Location, message: impl Into<String>, help: impl Into<String>) -> Option<T> {
        self.faults.push(Diagnostic::error(Code::InvalidLevel, at.clone(), message).help(help));
        None
    }

    fn report_unknown<T, N: AsRef<str>>(
        &mut self,
        at: &Location,
        message: String,
        (name, known): (&str, impl IntoIterator<Item = N>),
        otherwise: impl Into<String>,
    ) -> Option<T> {
        let near = (self.faults.len() < MOST_SUGGESTIONS).then(|| nearest(name, known)).flatten();
        self.report(at, message, near.map_or(otherwise.into(), |near| format!("did you mean `{}`?", near.as_ref())))
    }
}

fn start_of(file: FileId) -> Location {
    Location::new(file, Span::default())
}
