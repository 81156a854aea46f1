//! What the compiler works out about bodies before it emits them: their size, and what they may change.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use versa_lang::check::{Argument, Body, BodyId, Callee, Checked, Dependency, Meaning, VariableId, VariableRole};
use versa_lang::graph::{NodeId, NodeKind, Receiver};
use versa_lang::schema::{Effect, Schema};
use versa_lang::types::{Type, TypeKind};
use versa_lang::with_stack;

use crate::Registry;

/// The most nodes of a body, with those of the bodies that it calls, that is compiled into its callers.
const LARGEST_INLINED: usize = 48;

/// The most nodes of a shared wire that is compiled anew at each use. A larger one is jumped to.
const LARGEST_COPIED: u32 = 16;

/// What evaluating something may change.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Effects {
    /// A local of this body.
    pub locals: bool,
    /// A variable outside it, or an entity.
    pub shared: bool,
}

impl std::ops::BitOr for Effects {
    type Output = Effects;

    fn bitor(self, other: Effects) -> Effects {
        Effects { locals: self.locals || other.locals, shared: self.shared || other.shared }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct NodeFacts {
    /// With those of the pulled nodes that feed it.
    pub effects: Effects,
    /// Whether it is a large wire with several uses, which is compiled once.
    pub is_subroutine: bool,
    pub size: u32,
}

pub(super) struct Facts<'p> {
    program: &'p Checked,
    registry: &'p Registry,
    schema: &'p Schema,
    is_debugging: bool,
    /// For each body, whether it may change anything outside itself but its `ref` parameters.
    writes: Vec<bool>,
    /// For each body, whether it may wait or run frames, itself or through what it calls.
    pauses: Vec<bool>,
    nodes: Vec<Option<Rc<[NodeFacts]>>>,
    inlined_sizes: Vec<Option<usize>>,
    reaches: FxHashMap<(BodyId, VariableId), bool>,
    /// For each message, whether anything waits on it.
    awaited: Vec<bool>,
    functions_send_to_self: bool,
    self_contained: FxHashMap<BodyId, bool>,
}

impl<'p> Facts<'p> {
    pub fn new(program: &'p Checked, registry: &'p Registry, is_debugging: bool) -> Facts<'p> {
        let schema = registry.schema();
        let count = program.bodies.len();
        let (nodes, inlined_sizes) = (vec![None; count], vec![None; count]);
        let (writes, pauses, reaches, self_contained) = Default::default();
        let (mut awaited, mut functions_send_to_self) = (vec![false; program.messages.len()], false);
        for (body, node) in program.bodies.iter().flat_map(|body| body.graph.ids().map(move |node| (body, node))) {
            match (&body.typed.node(node).meaning, &body.graph[node].kind) {
                (Meaning::Message(message), _) => awaited[message.index()] = true,
                (_, NodeKind::Send { to: Receiver::Own, .. }) => functions_send_to_self |= body.scope.state.is_none(),
                _ => {}
            }
        }
        let mut facts = Facts {
            program,
            registry,
            schema,
            is_debugging,
            writes,
            pauses,
            nodes,
            inlined_sizes,
            reaches,
            awaited,
            functions_send_to_self,
            self_contained,
        };
        let mut callers = vec![Vec::new(); count];
        BodyId::all(program).for_each(|id| facts.callees(id).for_each(|callee| callers[callee.index()].push(id)));
        let with_callers = |is_source: &dyn Fn(BodyId, &Body) -> bool| {
            let mut pending: Vec<BodyId> = BodyId::all(program).filter(|&id| is_source(id, &program[id])).collect();
            let mut marked = vec![false; count];
            while let Some(body) = pending.pop() {
                if !std::mem::replace(&mut marked[body.index()], true) {
                    pending.extend(&callers[body.index()]);
                }
            }
            marked
        };
        facts.writes = with_callers(&|id, body| {
            facts.runs_scripts(id) || body.graph.ids().any(|node| facts.own_effects(body, node).shared)
        });
        facts.pauses = with_callers(&|_, body| body.waits || facts.runs_frames(body));
        facts
    }

    /// Such a body is never inlined, and its locals own their values, so that a snapshot can name all that it holds.
    pub fn pauses(&self, body: BodyId) -> bool {
        self.pauses[body.index()]
    }

    pub fn is_awaited(&self, message: u32) -> bool {
        self.awaited[message as usize]
    }

    /// Whether a function outside any machine sends a message to whichever calls it.
    pub fn functions_send_to_self(&self) -> bool {
        self.functions_send_to_self
    }

    /// Whether a body changes nothing, and gives the same until a variable or a state of its machine changes.
    pub fn is_self_contained(&mut self, id: BodyId) -> bool {
        if let Some(&known) = self.self_contained.get(&id) {
            return known;
        }
        // This is what a recursive call finds.
        self.self_contained.insert(id, false);
        let (program, body) = (self.program, &self.program[id]);
        let is_plain = |ty: Type| match program.types.kind(program.types.without_optional(ty)) {
            TypeKind::Enum(_) => true,
            _ => ty <= Type::MAT4 && ty != Type::STRING,
        };
        let is_own = |variable: VariableId| match program[variable].kind {
            VariableRole::Const | VariableRole::Wire => true,
            _ => program[variable].scope.state.is_some(),
        };
        let is_built_in = |id: versa_lang::schema::NativeId| self.registry.natives[id.0 as usize].intrinsic.is_some();
        let is_closed = |node: NodeId| match &body.typed.node(node).meaning {
            Meaning::Variable(variable) | Meaning::MountVariable(_, variable) => is_own(*variable),
            Meaning::Operator(id) => is_built_in(*id),
            Meaning::Call(call) if let Callee::Native(id, _) = call.callee => is_built_in(id),
            Meaning::Call(call) => matches!(call.callee, Callee::Function(_) | Callee::MountFunction(..)),
            Meaning::InState(_) => !matches!(body.graph[node].kind, NodeKind::Method { .. }),
            Meaning::Plain
            | Meaning::Namespace(_)
            | Meaning::Constant(_)
            | Meaning::EnumCase(_)
            | Meaning::Field(_) => true,
            meaning => matches!(meaning, Meaning::Done(_) | Meaning::MountDone(_)),
        };
        let live = || body.graph.ids().filter(|&node| body.typed.node(node).live);
        let has_plain_pins = |node: NodeId| {
            let inputs = (0..body.graph[node].inputs.len()).map(|input| body.typed.input(node, input));
            inputs.flat_map(|pin| [pin.from, pin.to]).all(is_plain)
        };
        let callees: Vec<BodyId> = live().flat_map(|node| self.bodies_run_by(&body.typed.node(node).meaning)).collect();
        let is_contained = !self.writes[id.index()]
            && live().all(|node| is_closed(node) && has_plain_pins(node))
            && callees.into_iter().all(|callee| with_stack(|| self.is_self_contained(callee)));
        self.self_contained.insert(id, is_contained);
        is_contained
    }

    fn runs_frames(&self, body: &Body) -> bool {
        body.uses.contains(&Dependency::RunsScripts)
            && body.graph.ids().any(|node| match &body.typed.node(node).meaning {
                Meaning::Call(call) if let Callee::Native(id, _) = call.callee => {
                    self.schema.functions[id.0 as usize].effect == Effect::RunsFrames
                }
                _ => false,
            })
    }

    fn runs_scripts(&self, body: BodyId) -> bool {
        let body = &self.program[body];
        self.is_debugging
            || body.waits
            || body.uses.iter().any(|it| matches!(it, Dependency::Spawn(_) | Dependency::RunsScripts))
    }

    fn wire(&self, variable: VariableId) -> Option<BodyId> {
        self.program[variable].value.filter(|_| self.program[variable].kind == VariableRole::Wire)
    }

    fn callees(&self, body: BodyId) -> impl Iterator<Item = BodyId> + '_ {
        self.program[body].uses.iter().filter_map(|dependency| match *dependency {
            Dependency::Body(callee) | Dependency::HandleBody(callee) => Some(callee),
            Dependency::Variable(variable) | Dependency::HandleVariable(variable) => self.wire(variable),
            _ => None,
        })
    }

    /// The bodies that one node runs.
    fn bodies_run_by<'a>(&'a self, meaning: &'a Meaning) -> impl Iterator<Item = BodyId> + 'a {
        let (main, arguments) = match meaning {
            Meaning::Variable(id) | Meaning::HandleVariable(id) | Meaning::MountVariable(_, id) => {
                (self.wire(*id), &[][..])
            }
            Meaning::Call(call) => match call.callee {
                Callee::Function(id) | Callee::HandleFunction(id) | Callee::MountFunction(_, id) => {
                    (Some(self.program[id].body), &call.arguments[..])
                }
                _ => (None, &call.arguments[..]),
            },
            _ => (None, &[][..]),
        };
        main.into_iter()
            .chain(arguments.iter().filter_map(|it| if let Argument::Default(body) = it { Some(*body) } else { None }))
    }

    /// What a node changes by itself, apart from the bodies that it runs.
    fn own_effects(&self, body: &Body, node: NodeId) -> Effects {
        let mut effects = Effects::default();
        let mut changes_first = matches!(body.graph[node].kind, NodeKind::Set { .. });
        match &body.typed.node(node).meaning {
            _ if !body.typed.node(node).live => return effects,
            Meaning::Call(call) => match call.callee {
                Callee::Native(id, _) => {
                    let function = &self.schema.functions[id.0 as usize];
                    changes_first = function.changes_receiver();
                    effects.shared = function.effect != Effect::Pure;
                }
                Callee::Spawn(_) => effects.shared = true,
                _ => {}
            },
            _ => {}
        }
        let changed = body.graph[node]
            .inputs
            .iter()
            .enumerate()
            .filter(|(at, input)| input.by_ref || (changes_first && *at == 0));
        for (_, input) in changed {
            let mut link = input.link();
            while let Some(output) = link.filter(|output| is_path_step(body, output.node)) {
                link = body.graph[output.node].inputs[0].link();
            }
            let is_local = link.is_some_and(|output| body.graph[output.node].executed);
            effects = effects | Effects { locals: is_local, shared: !is_local };
        }
        effects
    }

    pub fn of_running(&self, body: BodyId) -> Effects {
        Effects { locals: false, shared: self.writes[body.index()] }
    }

    pub fn of_nodes(&mut self, id: BodyId) -> Rc<[NodeFacts]> {
        if let Some(known) = &self.nodes[id.index()] {
            return known.clone();
        }
        let body = &self.program[id];
        let mut facts = vec![NodeFacts::default(); body.graph.nodes.len()];
        body.graph
            .ids()
            .filter(|&node| body.typed.node(node).live)
            .for_each(|node| _ = self.of_node(body, node, &mut facts));
        self.nodes[id.index()].insert(facts.into()).clone()
    }

    fn of_node(&self, body: &Body, node: NodeId, known: &mut [NodeFacts]) -> NodeFacts {
        if known[node.index()].size > 0 {
            return known[node.index()];
        }
        let typed = body.typed.node(node);
        let mut facts = NodeFacts { effects: self.own_effects(body, node), is_subroutine: false, size: 1 };
        for callee in self.bodies_run_by(&typed.meaning) {
            facts.effects = facts.effects | self.of_running(callee);
            facts.size += 4;
        }
        let sources = body.graph[node].inputs.iter().filter_map(|input| input.link()).map(|output| output.node);
        for source in sources.filter(|&source| !body.graph[source].executed) {
            let part = with_stack(|| self.of_node(body, source, known));
            facts.effects = facts.effects | part.effects;
            facts.size = facts.size.saturating_add(if part.is_subroutine { 1 } else { part.size });
        }
        facts.is_subroutine = !body.graph[node].executed && typed.uses > 1 && facts.size > LARGEST_COPIED;
        known[node.index()] = facts;
        facts
    }

    /// Whether a body is small, and calls only bodies that are, so that it needs no frame of its own.
    pub fn is_inlined(&mut self, body: BodyId) -> bool {
        !self.is_debugging && self.inlined_size(body) <= LARGEST_INLINED
    }

    /// Whether it may be inlined into itself. A tail call in the copy would no longer be one.
    pub fn is_unrolled(&self, id: BodyId) -> bool {
        let Body { graph, typed, .. } = &self.program[id];
        let is_call = |node: NodeId| matches!(&typed.node(node).meaning, Meaning::Call(call) if matches!(call.callee, Callee::Function(_)));
        let ends_in_call = |node: NodeId| {
            matches!(graph[node].kind, NodeKind::Return)
                && graph[node].inputs.iter().filter_map(|it| it.link()).any(|it| is_call(it.node))
        };
        !self.is_debugging
            && !self.pauses(id)
            && graph.nodes.len() <= LARGEST_INLINED / 2
            && !graph.ids().any(ends_in_call)
    }

    fn inlined_size(&mut self, id: BodyId) -> usize {
        const NEVER: usize = LARGEST_INLINED + 1;
        if let Some(size) = self.inlined_sizes[id.index()] {
            return size;
        }
        // This is what a recursive call finds.
        self.inlined_sizes[id.index()] = Some(NEVER);
        let body = &self.program[id];
        if body.graph.nodes.len() > LARGEST_INLINED || self.pauses(id) {
            return NEVER;
        }
        let nodes = self.of_nodes(id);
        let mut size = 0;
        for node in body.graph.ids().filter(|&node| body.typed.node(node).live) {
            let (facts, typed) = (nodes[node.index()], body.typed.node(node));
            size += if facts.is_subroutine {
                NEVER
            } else if typed.uses > 1 && !body.graph[node].executed {
                facts.size as usize * typed.uses as usize
            } else {
                1
            };
            for callee in self.bodies_run_by(&typed.meaning).collect::<Vec<_>>() {
                size += with_stack(|| self.inlined_size(callee));
            }
        }
        *self.inlined_sizes[id.index()].insert(size.min(NEVER))
    }

    /// Whether running `body` may read or change `variable`.
    pub fn reaches(&mut self, body: BodyId, variable: VariableId) -> bool {
        if let Some(&known) = self.reaches.get(&(body, variable)) {
            return known;
        }
        let mention = |it: &Dependency| matches!(*it, Dependency::Variable(id) | Dependency::HandleVariable(id) if id == variable);
        let (mut pending, mut seen, mut found) = (vec![body], FxHashSet::default(), false);
        while let Some(next) = pending.pop().filter(|_| !found) {
            if seen.insert(next) {
                found = self.runs_scripts(next) || self.program[next].uses.iter().any(mention);
                pending.extend(self.callees(next));
            }
        }
        self.reaches.insert((body, variable), found);
        found
    }
}

/// Whether a node of a place names a part of what its first input names.
pub(super) fn is_path_step(body: &Body, node: NodeId) -> bool {
    matches!(body.typed.node(node).meaning, Meaning::Field(_))
        || matches!(body.graph[node].kind, NodeKind::Index | NodeKind::Relay { .. })
}

/// Whether any body calls a function that finds entities by where they are.
pub(super) fn searches_space(program: &Checked, registry: &crate::Registry) -> bool {
    let mut meanings =
        program.bodies.iter().flat_map(|body| body.graph.ids().map(|node| &body.typed.node(node).meaning));
    meanings.any(|meaning| match meaning {
        Meaning::Call(call) if let Callee::Native(id, _) = call.callee => {
            registry.natives[id.0 as usize].searches_space
        }
        _ => false,
    })
}
