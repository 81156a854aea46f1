//! The one compiler, from checked graphs to typed code and state charts.
//!
//! `build` emits a routine with no thought for reference counts or frame slots; `ownership` and `liveness` add them.

mod build;
pub(crate) mod chart;
mod constants;
mod facts;
pub(crate) mod ir;
mod liveness;
mod ownership;
pub(crate) mod primitives;

use chart::{Chart, Needs, Offset, Positions, StateIndex};
pub(crate) use constants::Constants;
use facts::Facts;
use ir::{Op, Place, Routine, RoutineId, Site};
use primitives::Primitive;
use rustc_hash::FxHashMap;
use versa_lang::check::{BodyId, Checked, MachineId, VariableId, VariableRole};
use versa_lang::with_stack;

use crate::Registry;
use crate::interpreter::REGISTER_SLOTS;
use crate::value::Shapes;
use crate::world::HEADER_SLOTS;

/// Code that the compiler emits in place of calling a registered function.
#[derive(Clone, Copy)]
pub(crate) enum Intrinsic {
    Primitive(Primitive),
    /// The arguments, side by side.
    Compose,
    ListLength,
    ListPush,
}

impl From<Primitive> for Intrinsic {
    fn from(primitive: Primitive) -> Intrinsic {
        Intrinsic::Primitive(primitive)
    }
}

/// A program as any engine takes it.
pub(crate) struct Compiled {
    pub routines: Vec<Routine>,
    pub sites: Vec<Site>,
    /// One for each machine, by its index; a behaviour's is empty. The last is the one that `main` runs as.
    pub charts: Vec<Chart>,
    pub constants: Constants,
    /// Where the constants start in a world's block, after the file-level variables.
    pub constants_start: u32,
    pub globals: Vec<Global>,
    /// For each message, the slot of its count in every instance, if anything asks for it.
    pub counts: Vec<Option<Offset>>,
    /// `main` and the tests.
    pub entries: FxHashMap<BodyId, RoutineId>,
}

pub(crate) struct Global {
    pub variable: VariableId,
    pub offset: u32,
    pub setup: RoutineId,
}

/// A machine, or one `use` of a behaviour in it. Code inside one is compiled for its place in the instance.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Unit {
    chart: u32,
    root: StateIndex,
}

/// Something to compile.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Entry {
    /// A body that Rust runs.
    Handler(BodyId, Option<Unit>),
    /// A body that other code calls.
    Function(BodyId, Option<Unit>),
    /// The variables of a chart's state.
    Setup(u32, StateIndex),
    Global(VariableId),
}

struct Compiler<'p> {
    program: &'p Checked,
    registry: &'p Registry,
    shapes: &'p Shapes,
    facts: Facts<'p>,
    needs: Vec<Needs>,
    positions: Positions,
    charts: Vec<Chart>,
    constants: Constants,
    /// For each `const` that has been tried, its place in the pool if it folded.
    folded: FxHashMap<VariableId, Option<Place>>,
    globals: FxHashMap<VariableId, u32>,
    counts: Vec<Option<Offset>>,
    /// The first slot of an instance after its header and message counts.
    first_free_slot: Offset,
    entries: Vec<Entry>,
    routine_ids: FxHashMap<Entry, RoutineId>,
    sites: Vec<Site>,
}

/// `program` must have been checked against `registry` with no error.
pub(crate) fn compile(program: &Checked, registry: &Registry, shapes: &Shapes) -> Compiled {
    let mut first_free_slot = HEADER_SLOTS;
    let mut count_slot = || {
        first_free_slot += 1;
        first_free_slot - 1
    };
    let counts = program.messages.iter().map(|message| message.counted.then(&mut count_slot)).collect();
    let mut compiler = Compiler {
        program,
        registry,
        shapes,
        facts: Facts::new(program, registry.schema()),
        needs: Needs::of_states(program),
        positions: Positions::new(program),
        charts: Vec::new(),
        constants: Constants::default(),
        folded: FxHashMap::default(),
        globals: FxHashMap::default(),
        counts,
        first_free_slot,
        entries: Vec::new(),
        routine_ids: FxHashMap::default(),
        sites: Vec::new(),
    };

    let (mut globals, mut constants_start) = (Vec::new(), REGISTER_SLOTS);
    for &variable in &program.globals {
        if compiler.constant_of(variable).is_none() {
            compiler.globals.insert(variable, constants_start);
            globals.push(Global {
                variable,
                offset: constants_start,
                setup: compiler.routine(Entry::Global(variable)),
            });
            constants_start = constants_start.saturating_add(shapes.of(program[variable].ty).size as u32);
        }
    }
    for machine in MachineId::all(program) {
        let mut chart = Chart::default();
        if !program[machine].is_behaviour {
            chart = Chart::expand(program, machine, &mut compiler.positions);
            compiler.lay_out(&mut chart);
            chart.make_plans();
        }
        compiler.charts.push(chart);
    }
    compiler.charts.push(Chart { size: first_free_slot, ..Chart::default() });
    let starts = program.modules.iter().flat_map(|module| {
        module.main.map(|main| program[main].body).into_iter().chain(module.tests.iter().map(|test| test.1))
    });
    let entries = starts.map(|body| (body, compiler.routine(Entry::Handler(body, None)))).collect();

    let mut routines = Vec::new();
    while let Some(&entry) = compiler.entries.get(routines.len()) {
        routines.push(finish(build::routine(&mut compiler, entry)));
    }
    let Compiler { sites, charts, constants, counts, .. } = compiler;
    Compiled { routines, sites, charts, constants, constants_start, globals, counts, entries }
}

fn finish(mut routine: Routine) -> Routine {
    charge_back_edges(&mut routine);
    let liveness = liveness::Liveness::new(&routine);
    ownership::settle(&mut routine, &liveness);
    liveness::allocate(&mut routine, &liveness);
    routine
}

/// Every loop has a jump back, which pays for the instructions that it jumps over. A call pays for the whole callee.
fn charge_back_edges(routine: &mut Routine) {
    let mut passed = vec![None; routine.label_count as usize];
    let mut length = 0;
    for instruction in &mut routine.code {
        match instruction.op {
            Op::Label(label) => passed[label.0 as usize] = Some(length),
            _ => length += 1,
        }
        let earliest = instruction.op.targets().iter().filter_map(|label| passed[label.0 as usize]).min();
        if let Some(start) = earliest.filter(|_| instruction.cost == 0) {
            instruction.cost = length - start;
        }
    }
    routine.cost = length;
}

impl Compiler<'_> {
    /// The routine for `entry`, which will be compiled if it hasn't been asked for before.
    fn routine(&mut self, entry: Entry) -> RoutineId {
        *self.routine_ids.entry(entry).or_insert_with(|| {
            self.entries.push(entry);
            RoutineId(self.entries.len() as u32 - 1)
        })
    }

    fn handler(&mut self, body: BodyId, unit: Unit) -> RoutineId {
        self.routine(Entry::Handler(body, Some(unit)))
    }

    /// The value of a `const`, if it can be found without running anything.
    fn constant_of(&mut self, variable: VariableId) -> Option<Place> {
        let declared = &self.program[variable];
        let body = declared.value.filter(|_| declared.kind == VariableRole::Const)?;
        if let Some(&known) = self.folded.get(&variable) {
            return known;
        }
        let place = with_stack(|| self.fold_body(body));
        self.folded.insert(variable, place);
        place
    }
}
