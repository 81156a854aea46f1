//! Hands routines to Cranelift, and owns the code that it makes.

use cranelift_codegen::Context;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module as _};
use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::{Plan, plan};
use super::translate::{Callees, translate};
use crate::Program;
use crate::compile::ir::{Routine, RoutineId};

/// Register allocation takes more than linear time, so a routine longer than this stays interpreted.
const LONGEST_ROUTINE: usize = 30_000;

/// What a native frame takes beside its spills: a return address, saved registers and arguments.
const FRAME_OVERHEAD: usize = 96;

#[derive(Default)]
pub(in crate::native) struct Module {
    jit: Option<Box<JITModule>>,
    functions: FxHashMap<RoutineId, Function>,
    /// The routines that have been put off once.
    postponed: FxHashSet<RoutineId>,
}

pub(super) struct Function {
    pub id: FuncId,
    pub plan: Plan,
    frame_bytes: usize,
}

pub(in crate::native) struct Compiled {
    pub entry: *mut (),
    pub stack: usize,
    pub stack_per_call: usize,
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the program is being dropped, so no world is running its code.
        self.jit.take().into_iter().for_each(|jit| unsafe { jit.free_memory() });
    }
}

fn new_jit() -> Option<Box<JITModule>> {
    let mut flags = settings::builder();
    let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
    let settings = [
        ("opt_level", "speed"),
        ("enable_verifier", verifies),
        ("enable_pinned_reg", "true"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        // Tail calls need this.
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
    ];
    settings.into_iter().try_for_each(|(name, value)| flags.set(name, value)).ok()?;
    let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
    Some(Box::new(JITModule::new(JITBuilder::with_isa(isa, cranelift_module::default_libcall_names()))))
}

/// The routines that `root` leads to, each after those that it calls unless they call it back, and whether any does.
fn reachable(routines: &[Routine], root: RoutineId, is_wanted: impl Fn(RoutineId) -> bool) -> (Vec<RoutineId>, bool) {
    let (mut order, mut is_finished, mut is_recursive) = (Vec::new(), FxHashMap::default(), false);
    let mut pending = vec![(root, false)];
    while let Some((routine, is_leaving)) = pending.pop() {
        match is_finished.get(&routine) {
            _ if is_leaving => _ = is_finished.insert(*order.push_mut(routine), true),
            Some(&is_finished) => is_recursive |= !is_finished,
            None if is_wanted(routine) => {
                is_finished.insert(routine, false);
                pending.push((routine, true));
                pending.extend(routines[routine.0 as usize].callees().map(|callee| (callee, false)));
            }
            None => {}
        }
    }
    (order, is_recursive)
}

impl Module {
    /// What has to be compiled for `root` to run.
    pub fn missing(&self, routines: &[Routine], root: RoutineId) -> Vec<RoutineId> {
        reachable(routines, root, |routine| !self.functions.contains_key(&routine)).0
    }

    /// Tells whether this is the first time.
    pub fn postpone(&mut self, routine: RoutineId) -> bool {
        self.postponed.insert(routine)
    }

    /// None if Cranelift can't: the processor is not one that it knows, the system gives no memory that may be
    /// executed, or a routine is too long. The interpreter then goes on.
    pub fn compile(&mut self, program: &Program, root: RoutineId, missing: &[RoutineId]) -> Option<Compiled> {
        let routines = &program.compiled.routines;
        missing.iter().all(|routine| routines[routine.0 as usize].code.len() <= LONGEST_ROUTINE).then_some(())?;
        self.jit = self.jit.take().or_else(new_jit);
        let entry = self.define(program, root, missing);
        if entry.is_none() {
            missing.iter().for_each(|routine| _ = self.functions.remove(routine));
        }
        let (all, is_recursive) = reachable(routines, root, |_| true);
        let frames = || all.iter().filter_map(|routine| Some(self.functions.get(routine)?.frame_bytes));
        let stack_per_call = frames().max().filter(|_| is_recursive).unwrap_or(0);
        Some(Compiled { entry: entry?, stack: frames().sum(), stack_per_call })
    }

    fn define(&mut self, program: &Program, root: RoutineId, missing: &[RoutineId]) -> Option<*mut ()> {
        let (jit, routines) = (self.jit.as_deref_mut()?, &program.compiled.routines);
        let plans = plan(routines, missing, |routine| self.functions.get(&routine).map(|it| it.plan.uses_frame));
        for (&routine, plan) in missing.iter().zip(plans) {
            let id = jit.declare_anonymous_function(&plan.signature(jit.isa().default_call_conv())).ok()?;
            self.functions.insert(routine, Function { id, plan, frame_bytes: 0 });
        }
        let (mut context, mut scratch) = (jit.make_context(), FunctionBuilderContext::new());
        let mut define = |jit: &mut JITModule, functions: &FxHashMap<_, _>, routine, id, is_wrapper| {
            context.clear();
            translate(program, routine, is_wrapper, Callees { jit, functions }, &mut context.func, &mut scratch);
            let defined = jit.define_function(id, &mut context);
            debug_assert!(defined.is_ok(), "{defined:?}\n{}", context.func);
            defined.ok().map(|()| frame_bytes(&context))
        };
        for routine in missing {
            let bytes = define(jit, &self.functions, *routine, self.functions[routine].id, false)?;
            self.functions.get_mut(routine)?.frame_bytes = bytes;
        }
        let mut entry = self.functions[&root].id;
        if routines[root.0 as usize].is_called {
            entry = jit.declare_anonymous_function(&Plan::entry_signature(jit.isa().default_call_conv())).ok()?;
            define(jit, &self.functions, root, entry, true)?;
        }
        jit.finalize_definitions().ok()?;
        Some(jit.get_finalized_function(entry).cast_mut().cast())
    }
}

fn frame_bytes(context: &Context) -> usize {
    let layout = context.compiled_code().and_then(|code| code.buffer.frame_layout());
    layout.map_or(0, |layout| layout.frame_to_fp_offset as usize) + FRAME_OVERHEAD
}
