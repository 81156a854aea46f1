//! The one compiler, from checked graphs to typed code and state charts.
//!
//! `build` emits a routine with no thought for reference counts or frame slots. `optimise` takes out what it
//! can, and then `ownership` and `liveness` add those.

mod build;
pub(crate) mod chart;
mod constants;
mod facts;
mod fetching;
pub(crate) mod formulas;
pub(crate) mod independence;
pub(crate) mod ir;
mod liveness;
pub(crate) mod operand;
mod optimise;
mod ownership;
pub(crate) mod primitives;
pub(crate) mod probes;

use std::num::NonZero;

use chart::{Chart, Needs, Offset, Positions, StateIndex};
pub(crate) use constants::Constants;
use facts::Facts;
use ir::{Op, Place, Routine, RoutineId, Site};
use primitives::Primitive;
use probes::Probes;
use rustc_hash::FxHashMap;
use versa_lang::check::{Body, BodyId, Checked, MachineId, MessageId, Role, StateId, VariableId, VariableRole};
use versa_lang::schema::Generic;
use versa_lang::types::Type;
use versa_lang::with_stack;

use crate::interpreter::REGISTER_SLOTS;
use crate::reflect::Hook;
use crate::value::Shapes;
use crate::world::HEADER_SLOTS;
use crate::{EngineChoice, Registry};

/// Code that the compiler emits in place of calling a registered function.
#[derive(Clone, Copy)]
pub(crate) enum Intrinsic {
    Primitive(Primitive),
    /// The arguments, side by side.
    Compose,
    ListLength,
    ListIsEmpty,
    ListPush,
    MapGet,
    /// This primitive of a value and two bounds, unless the bounds are the wrong way round.
    Clamp(Primitive),
}

impl From<Primitive> for Intrinsic {
    fn from(primitive: Primitive) -> Intrinsic {
        Intrinsic::Primitive(primitive)
    }
}

/// A program as any engine takes it.
pub(crate) struct Compiled {
    pub routines: Vec<Routine>,
    /// The first is no place at all.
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
    /// The functions and defaults that the host can call, and the conversions that it can ask for.
    pub exported: FxHashMap<BodyId, RoutineId>,
    pub converters: FxHashMap<(Type, Type), RoutineId>,
    /// The result of each function's routine that can pause.
    pub results: FxHashMap<RoutineId, Type>,
    /// For each chart, what gives one variable its first value, should a snapshot have none for it.
    pub initialisers: FxHashMap<(u32, StateIndex, VariableId), RoutineId>,
    /// Where each file-level variable, and each constant that folded, is in a world's block.
    pub world_offsets: FxHashMap<VariableId, u32>,
    /// Whether the code tells the world of each entity that it moves.
    pub notes_moves: bool,
    /// Whether the code reports the states that it enters and exits.
    pub traces: bool,
    pub engine: EngineChoice,
    /// The most threads to use, and whether any machine can use them.
    pub threads: usize,
    pub has_independent_machines: bool,
    /// The slots of a world's block that threads [count in](independence).
    pub counters: Vec<u32>,
    /// Only in a debugging program.
    pub probes: Option<Probes>,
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
    /// Part of a machine's own code.
    Piece(u32, build::Piece),
    /// One variable of a chart's state.
    Variable(u32, StateIndex, VariableId),
    Global(VariableId),
    /// A body that the host calls.
    Exported(BodyId, Option<Unit>),
    /// A conversion that the host asks for.
    Conversion(Type, Type),
}

pub(crate) const NO_GENERICS: [Type; Generic::COUNT] = [Type::NOTHING; Generic::COUNT];

struct Compiler<'p> {
    program: &'p Checked,
    registry: &'p Registry,
    shapes: &'p Shapes,
    /// An empty body, for the routines that have none.
    no_body: &'p Body,
    facts: Facts<'p>,
    notes_moves: bool,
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
    piece_sizes: FxHashMap<(u32, build::Piece), usize>,
    sites: Vec<Site>,
    probes: Option<Probes>,
    traces: bool,
}

/// `program` must have been checked against `registry` with no error. Unless it is `for_host`, only what `main`,
/// the tests and the machines reach is compiled.
pub(crate) fn compile(
    program: &Checked,
    registry: &Registry,
    shapes: &Shapes,
    for_host: bool,
    probes: Option<Probes>,
    traces: bool,
) -> Compiled {
    let is_debugging = probes.is_some();
    let traces = traces || is_debugging;
    let no_body = &Body::empty();
    let mut first_free_slot = HEADER_SLOTS;
    let mut count_slot = || {
        first_free_slot += 1;
        first_free_slot - 1
    };
    let counts =
        program.messages.iter().map(|message| (message.counted || is_debugging).then(&mut count_slot)).collect();
    let mut compiler = Compiler {
        program,
        registry,
        shapes,
        no_body,
        facts: Facts::new(program, registry, is_debugging),
        notes_moves: is_debugging || registry.host_searches_space || facts::searches_space(program, registry),
        needs: Needs::of_states(program, is_debugging),
        positions: Positions::new(program),
        charts: Vec::new(),
        constants: Constants::default(),
        folded: FxHashMap::default(),
        globals: FxHashMap::default(),
        counts,
        first_free_slot,
        entries: Vec::new(),
        routine_ids: FxHashMap::default(),
        piece_sizes: FxHashMap::default(),
        sites: vec![Site { body: None, node: no_body.graph.entry, input: None, caller: None, state: 0 }],
        probes,
        traces,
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
        }
        compiler.charts.push(chart);
    }
    compiler.charts.push(Chart { size: first_free_slot, ..Chart::default() });
    let starts = program.modules.iter().flat_map(|module| {
        module.main.map(|main| program[main].body).into_iter().chain(module.tests.iter().map(|test| test.1))
    });
    let entries = starts.map(|body| (body, compiler.routine(Entry::Handler(body, None)))).collect();

    let (mut exported, converters) =
        if for_host { (compiler.export_functions(), compiler.export_conversions()) } else { Default::default() };
    exported.extend(compiler.export_defaults());
    if let Some((body, unit)) = compiler.probes.as_ref().and_then(|probes| probes.expression) {
        exported.insert(body, compiler.routine(Entry::Exported(body, unit.map(|(chart, root)| Unit { chart, root }))));
    }
    let initialisers = compiler.initialisers();

    let (mut routines, mut statement_ends) = (Vec::new(), Vec::new());
    while let Some(&entry) = compiler.entries.get(routines.len()) {
        routines.push(build::routine(&mut compiler, entry));
        statement_ends.push(compiler.probes.as_ref().map_or(0, |probes| probes.statements.len()));
    }
    // A debugger shows every value that the script names, at every statement.
    if !is_debugging {
        optimise::program(&mut routines, &mut compiler.constants);
    }
    for (routine, statements_end) in routines.iter_mut().zip(statement_ends) {
        finish(routine, &compiler.sites);
        compiler.probes.iter_mut().for_each(|probes| probes.place(routine, statements_end));
    }
    let result = |(&entry, &routine): (&Entry, &RoutineId)| match entry {
        Entry::Function(body, _) if compiler.facts.pauses(body) => Some((routine, program[body].result)),
        _ => None,
    };
    let results = compiler.routine_ids.iter().filter_map(result).collect();
    let Compiler {
        sites, mut charts, constants, counts, globals: mut world_offsets, folded, notes_moves, probes, ..
    } = compiler;
    world_offsets
        .extend(folded.into_iter().filter_map(|(constant, place)| Some((constant, constants_start + place?.offset))));
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let threads = if traces || program.machines.is_empty() {
        1
    } else {
        NonZero::new(registry.threads.unwrap_or(1)).map_or_else(cores, usize::from)
    };
    fetching::find_needs(&routines, &mut charts);
    let counters = match threads {
        1 => Vec::new(),
        _ => independence::prove(&mut routines, &mut charts, &globals, &constants, shapes),
    };
    Compiled {
        threads,
        counters,
        has_independent_machines: charts.iter().any(|chart| chart.independent.is_some()),
        routines,
        sites,
        charts,
        constants,
        constants_start,
        globals,
        counts,
        entries,
        exported,
        converters,
        initialisers,
        results,
        world_offsets,
        notes_moves,
        traces,
        engine: if is_debugging || !cfg!(feature = "native") { EngineChoice::Interpreter } else { registry.engine },
        probes,
    }
}

fn finish(routine: &mut Routine, sites: &[Site]) {
    charge_back_edges(routine, sites);
    let mut liveness = liveness::Liveness::new(routine);
    routine.held = liveness.blocks.iter_mut().filter_map(|block| block.held.take()).collect();
    ownership::settle(routine, &liveness);
    liveness::allocate(routine, &liveness);
}

/// Every loop has a jump back, which pays for the instructions that it jumps over. A call pays for the whole callee.
/// A machine's own loops have limits of their own.
fn charge_back_edges(routine: &mut Routine, sites: &[Site]) {
    let mut passed = vec![None; routine.label_count as usize];
    let mut length = 0;
    for instruction in &mut routine.code {
        match instruction.op {
            Op::Label(label) => passed[label.0 as usize] = Some(length),
            _ if probes::is_probe(instruction) => {}
            _ => length += 1,
        }
        let earliest = instruction.op.targets().iter().filter_map(|label| passed[label.0 as usize]).min();
        if let Some(start) =
            earliest.filter(|_| instruction.cost == 0 && sites[instruction.site.0 as usize].body.is_some())
        {
            instruction.cost = length - start;
        }
    }
    routine.cost = if routine.is_free { 0 } else { length };
}

impl Compiler<'_> {
    /// The routine for `entry`, which will be compiled if it hasn't been asked for before.
    fn routine(&mut self, entry: Entry) -> RoutineId {
        *self.routine_ids.entry(entry).or_insert_with(|| {
            self.entries.push(entry);
            RoutineId(self.entries.len() as u32 - 1)
        })
    }

    /// Whether a handler or a condition is a run of its own, and not part of its machine's code.
    fn runs_apart(&self, body: BodyId) -> bool {
        self.probes.is_some() || self.facts.pauses(body)
    }

    fn pauses(&self, routine: RoutineId) -> bool {
        matches!(self.entries[routine.0 as usize], Entry::Function(body, _) if self.facts.pauses(body))
    }

    fn handler(&mut self, body: BodyId, unit: Unit) -> RoutineId {
        self.routine(Entry::Handler(body, Some(unit)))
    }

    /// The file-level and root functions that need nothing but values.
    fn export_functions(&mut self) -> FxHashMap<BodyId, RoutineId> {
        let program = self.program;
        let functions = program.functions.iter().filter(|function| {
            let body = &program[function.body];
            !body.waits && body.role != Role::Main && function.parameters.iter().all(|parameter| !parameter.by_ref)
        });
        let functions = functions.filter_map(|function| match function.scope.state.map(|state| &program[state]) {
            None => Some((function.body, None)),
            Some(root) if root.parent.is_some() || program[root.machine].is_behaviour => None,
            Some(root) => Some((function.body, Some(Unit { chart: root.machine.0, root: chart::ROOT }))),
        });
        functions.map(|(body, unit)| (body, self.routine(Entry::Exported(body, unit)))).collect()
    }

    /// The defaults of machines' parameters and of structs' fields.
    fn export_defaults(&mut self) -> Vec<(BodyId, RoutineId)> {
        let Checked { machines, types, .. } = self.program;
        let fields =
            machines.iter().flat_map(|it| &it.parameters).chain(types.records.iter().flat_map(|it| &it.fields));
        fields.filter_map(|it| it.default).map(|body| (body, self.routine(Entry::Exported(body, None)))).collect()
    }

    fn initialisers(&mut self) -> FxHashMap<(u32, StateIndex, VariableId), RoutineId> {
        let of_chart = |(index, chart): (u32, &Chart)| {
            chart.variables.keys().map(|&(state, variable)| (index, state, variable)).collect::<Vec<_>>()
        };
        let variables: Vec<_> = (0..).zip(&self.charts).flat_map(of_chart).collect();
        let is_stored = |it: &(u32, StateIndex, VariableId)| self.program[it.2].kind != VariableRole::Wire;
        let variables: Vec<_> = variables.into_iter().filter(is_stored).collect();
        variables.into_iter().map(|it| (it, self.routine(Entry::Variable(it.0, it.1, it.2)))).collect()
    }

    /// The built-in entries of the table among the types that the host can name.
    fn export_conversions(&mut self) -> FxHashMap<(Type, Type), RoutineId> {
        let (types, schema) = (&self.program.types, self.registry.schema());
        let named: Vec<Type> =
            Type::built_in().map(|it| it.1).chain(schema.types.iter().filter_map(|it| types.named(&it.name))).collect();
        let pairs = named.iter().flat_map(|&from| named.iter().map(move |&to| (from, to)));
        pairs
            .filter(|&(from, to)| types.conversion(from, to).is_some())
            .map(|pair| (pair, self.routine(Entry::Conversion(pair.0, pair.1))))
            .collect()
    }

    /// If `state` is the root of a behaviour that is written in Rust: enter, update, exit, and its message handlers.
    fn hooks_of(&self, state: StateId) -> Vec<(Hook, Option<MessageId>)> {
        let program = self.program;
        let declared = program[program[state].machine].host.and_then(|_| self.registry.find_type(&program[state].name));
        let Some(hooks) = declared.and_then(|(_, runtime)| runtime.behaviour.as_ref()) else { return Vec::new() };
        // The host's messages are declared first, so they are found before any of a script's with the same name.
        let messages = hooks
            .messages
            .iter()
            .map(|name| MessageId::all(program).find(|&id| program.message_record(id).name == *name));
        hooks.hooks.iter().cloned().zip([None; 3].into_iter().chain(messages)).collect()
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
