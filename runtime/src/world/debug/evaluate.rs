//! Runs what a user types, through the real checker and compiler.
//!
//! The project is compiled once more with the text as a function. That program has the same ids and layouts as the
//! running one, and shares its shapes, so its code can work on the running instances. Its constants go into room that
//! a debugging program leaves for them.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use versa_lang::check::{Binding, BodyId, Callee, Checked, Dependency, Meaning, Scope, check_expression};
use versa_lang::graph::NodeKind;
use versa_lang::schema::Effect;
use versa_lang::types::Type;

use super::Inspector;
use super::session::probes_of;
use super::stack::Frame;
use super::variables::Owned;
use crate::compile::chart::StateIndex;
use crate::compile::ir::RoutineId;
use crate::compile::probes::Probes;
use crate::compile::{Compiled, compile};
use crate::interpreter::{Code, Exit, Registers};
use crate::value::{Printer, Shapes, Slot, Text};
use crate::world::snapshot::all_uses;
use crate::world::{Engine, Instance};
use crate::{Fault, Program};

/// How many compiled expressions are kept. Each is as large as the program.
const MOST_KEPT: usize = 32;
const CALL_DEPTH: usize = 200;

#[derive(Default)]
pub(super) struct Expressions {
    compiled: FxHashMap<Question, Result<Rc<Expression>, String>>,
    /// The stack that they run on, since the world's is in use.
    stack: Vec<Slot>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Question {
    text: String,
    scope: Scope,
    unit: Option<(u32, StateIndex)>,
    bindings: Vec<Binding>,
}

pub(super) struct Expression {
    code: Code,
    compiled: Compiled,
    routine: RoutineId,
    has_value: bool,
    /// Whether it may destroy a machine at once, which is safe only between frames.
    runs_scripts: bool,
    /// The code points into these.
    _shapes: Shapes,
}

impl Expression {
    fn new(program: &Program, question: &Question, room: std::ops::Range<u32>) -> Result<Expression, String> {
        let Question { text, scope, unit, bindings } = question;
        let checked = check_expression(&program.origin.0, program.registry.schema(), *scope, bindings, text);
        let checked =
            checked.map_err(|error| error.message + &error.help.map(|it| format!("; {it}")).unwrap_or_default())?;
        let (body, checked) = (checked.body, checked.program);
        let (bodies, uses) = all_uses(&checked, body);
        if checked[body].waits || bodies.iter().any(|&body| runs_frames(&checked, program, body)) {
            return Err("the debugger can't wait or run frames here; step instead".into());
        }
        if lets_new_type_out(&checked, program, body) {
            return Err("the scripts have no value of this type, so none can be stored in an `any`".into());
        }
        let shapes = Shapes::extending(&program.shapes, &checked.types, &program.registry);
        let probes = Probes { expression: Some((body, *unit)), ..Probes::new(false) };
        let mut compiled = compile(&checked, &program.registry, &shapes, false, Some(probes), true);
        let sizes = |compiled: &Compiled| compiled.charts.iter().map(|chart| chart.size).collect::<Vec<_>>();
        if compiled.constants.slots.len() > room.len() || sizes(&compiled) != sizes(&program.compiled) {
            return Err("this expression is too large".into());
        }
        compiled.constants_start += room.start;
        let code = Code::new(&compiled);
        compiled.routines = Vec::new();
        Ok(Expression {
            code,
            routine: compiled.exported[&body],
            compiled,
            has_value: checked[body].result == Type::ANY,
            runs_scripts: uses.contains(&Dependency::RunsScripts),
            _shapes: shapes,
        })
    }
}

fn runs_frames(checked: &Checked, program: &Program, body: BodyId) -> bool {
    checked[body].graph.ids().any(|node| match &checked[body].typed.node(node).meaning {
        Meaning::Call(call) if let Callee::Native(id, _) = call.callee => {
            program.registry.schema.functions[id.0 as usize].effect == Effect::RunsFrames
        }
        _ => false,
    })
}

/// A value of a type that only the expression has would outlive its shape.
fn lets_new_type_out(checked: &Checked, program: &Program, body: BodyId) -> bool {
    let (known, body) = (program.checked.types.all().count(), &checked[body]);
    let nodes = body.graph.ids().filter(|&node| !matches!(body.graph[node].kind, NodeKind::Return));
    let mut links = nodes.flat_map(|node| (0..body.graph[node].inputs.len()).map(move |at| body.typed.input(node, at)));
    links.any(|link| link.from.index() >= known && checked.types.without_optional(link.to) == Type::ANY)
}

impl Engine {
    /// Runs an expression whose arguments start `stack`, and leaves all else as the stopped run needs it.
    ///
    /// # Safety
    /// The expression must have been compiled for this program and machine, and its arguments must be there.
    unsafe fn run_aside(
        &mut self,
        expression: &Expression,
        machine: Instance,
        stack: &mut [Slot],
    ) -> Result<(), Fault> {
        let (constants, registers) = (&expression.compiled.constants, self.registers_for_host());
        let texts = constants.texts.iter().map(|(text, &offset)| Ok((Text::new(text)?, offset)));
        let texts = texts.collect::<Result<Vec<_>, Fault>>()?;
        let margin = 3 * (expression.code.largest_frame + self.program().code.largest_frame + 1);
        let base = stack.as_mut_ptr();
        // SAFETY: the block has room for the constants, whose texts live until this returns. The copy of the
        // registers is written back over all that the run does to them.
        unsafe {
            let pool = registers.cast::<Slot>().add(expression.compiled.constants_start as usize);
            pool.copy_from(constants.slots.as_ptr(), constants.slots.len());
            texts.iter().for_each(|(text, at)| *pool.add(*at as usize) = *std::ptr::from_ref(text).cast());
            let (outer, doomed) = (registers.read(), std::mem::take(&mut self.doomed));
            (&raw mut (*registers).fault).write(None);
            ((*registers).top, (*registers).stack_limit) = (base, base.add(stack.len() - margin));
            ((*registers).calls_left, (*registers).fuel) =
                (CALL_DEPTH as i64, self.limits.work_per_frame.min(1 << 30) as i64);
            let exit = self.nested(|engine| engine.execute(expression.code.entry(expression.routine), base, machine));
            let Registers { instruction, stopped_frame, fault, world_scale, .. } = registers.read();
            if exit == Exit::Faulted {
                expression.code.unwind(instruction, stopped_frame, base, drop);
            }
            registers.write(Registers { world_scale, ..outer });
            self.doomed.splice(0..0, doomed);
            fault.map_or(Ok(()), Err)
        }
    }
}

impl Inspector<'_> {
    /// Gives the value as an `any`, or none for statements. Unless it `may_change` things, it leaves the machine's
    /// random numbers as they were.
    pub(super) fn run_text(&mut self, frame: &Frame, text: &str, may_change: bool) -> Result<Option<Owned>, String> {
        let program = self.engine.program();
        let mut machine = frame.machine.unwrap_or(self.engine.main);
        let chart = machine.chart();
        let unit = frame.state.zip(chart.machine).map(|(state, id)| (id.0, chart[state].unit));
        let binding = |local: &super::stack::Local| Binding {
            name: self.name_of(frame, local.kept.output),
            ty: local.kept.ty,
            by_ref: local.is_changeable,
        };
        let question = Question {
            text: text.into(),
            scope: frame.scope,
            unit,
            bindings: frame.locals.iter().map(binding).collect(),
        };
        let Expressions { compiled, stack } = &mut self.session.expressions;
        if compiled.len() >= MOST_KEPT && !compiled.contains_key(&question) {
            compiled.clear();
        }
        let room = probes_of(self.engine).spare_constants.clone();
        let entry = compiled.entry(question).or_insert_with_key(|it| Expression::new(program, it, room).map(Rc::new));
        let expression = entry.clone()?;
        if expression.runs_scripts && self.point.is_some() {
            return Err("this can be run only between frames; step to the end of the frame first".into());
        }
        if !expression.has_value && !may_change {
            return Err("this is a statement, and gives no value".into());
        }
        let largest_message = program.message_shapes.iter().map(|shape| shape.size).max().unwrap_or(0);
        let largest = expression.code.largest_frame + program.code.largest_frame + largest_message + 1;
        stack.resize(stack.len().max((largest * CALL_DEPTH).min(1 << 20) + 4 * largest), 0);
        let mut end = 0;
        // SAFETY: the locals are valid, and the frame has room for its parameters and then its result.
        unsafe {
            for local in &frame.locals {
                let shape = program.shapes.of(local.kept.ty);
                match local.is_changeable {
                    true => stack[end] = local.at as Slot,
                    false => shape.clone_to(local.at, stack.as_mut_ptr().add(end)),
                }
                end += if local.is_changeable { 1 } else { shape.size };
            }
            if !machine.is_main() {
                self.engine.set_clocks(machine);
            }
            let random = machine.random.clone();
            let outcome = self.engine.run_aside(&expression, machine, stack);
            if !may_change {
                machine.random = random;
            }
            outcome.map_err(|fault| fault.to_string())?;
            let result = || Owned::take(&stack[end], program.shapes.of(Type::ANY), Some(expression.clone()));
            Ok(expression.has_value.then(result))
        }
    }

    /// An expression's value where the world is, as `print` shows it.
    pub(super) fn text_at_point(&mut self, text: &str) -> Result<String, String> {
        let frame = self.running_frames().into_iter().next().ok_or("nothing is running")?;
        let (value, mut out) = (self.run_text(&frame, text, false)?, String::new());
        let mut printer = Printer { out: &mut out, fuel: &mut 1_000_000, decimals: None };
        // SAFETY: it is a valid value of its shape.
        let shown = value.map(|value| unsafe { printer.show(value.at(), &value.shape) });
        shown.transpose().map(|_| out).map_err(|fault| fault.to_string())
    }
}
