//! Declares machines, behaviours and their states.

use super::*;
use crate::check::arguments::{match_arguments, slots_of};
use crate::script::{MessagePattern, StateKind, Trigger};

impl Checker<'_> {
    pub(super) fn name_machine(
        &mut self,
        scope: Scope,
        machine: &script::Machine<Graph>,
        is_behaviour: bool,
    ) -> MachineId {
        let id = MachineId(self.program.machines.len() as u32);
        self.program.types.machine_names.push(machine.name.name.clone());
        let handle = if is_behaviour { Type::ENTITY } else { self.program.types.intern(TypeKind::Machine(id)) };
        let root = self.name_state(scope, id, &machine.name, StateKind::Plain, &machine.members);
        MachineId::add(&mut self.program, Machine { is_behaviour, handle, parameters: Vec::new(), root, host: None });
        if is_behaviour {
            self.define(scope, Kind::Type, &machine.name, Declared::Behaviour(id));
        } else {
            self.define(scope, Kind::Type, &machine.name, Declared::Type(handle));
            self.module(scope).machines.push(id);
        }
        id
    }

    /// Adds a state and the states inside it, so that any transition can find its target.
    pub(super) fn name_state(
        &mut self,
        around: Scope,
        machine: MachineId,
        name: &Ident,
        kind: StateKind,
        members: &[Item],
    ) -> StateId {
        let state = State {
            name: name.name.clone(),
            kind,
            machine,
            parent: around.state,
            children: Vec::new(),
            initial: None,
            variables: Vec::new(),
            on_enter: Vec::new(),
            on_update: Vec::new(),
            on_exit: Vec::new(),
            on_message: Vec::new(),
            timed: Vec::new(),
            mounts: Vec::new(),
            transitions: Vec::new(),
            location: around.at(name.span),
        };
        let id = StateId::add(&mut self.program, state);
        let scope = Scope { state: Some(id), ..around };
        for member in members {
            match &member.kind {
                ItemKind::State(child) => {
                    let child_id =
                        with_stack(|| self.name_state(scope, machine, &child.name, child.kind, &child.members));
                    self.define(scope, Kind::State, &child.name, Declared::State(child_id));
                    self.program[id].children.push(child_id);
                    if child.initial {
                        self.mark_initial(id, child_id);
                    }
                }
                ItemKind::Error(Some(ident)) => {
                    self.names.broken.insert((scope.file, ident.name.clone()));
                }
                _ => {}
            }
        }
        let state = &mut self.program[id];
        state.initial = state.initial.or(state.children.first().copied());
        id
    }

    fn mark_initial(&mut self, parent: StateId, child: StateId) {
        let location = self.program[child].location.clone();
        let parent_name = &self.program[parent].name;
        if self.program[parent].kind == StateKind::Parallel {
            let message = format!("a region of the parallel state `{parent_name}` is marked `initial`");
            let diagnostic = Diagnostic::warning(Code::InitialState, location, message);
            self.diagnostics.push(diagnostic.help("remove `initial`: all the regions are entered together"));
        } else if let Some(first) = self.program[parent].initial {
            let diagnostic =
                Diagnostic::error(Code::InitialState, location, format!("`{parent_name}` has two initial states"));
            let diagnostic = diagnostic.related(self.program[first].location.clone(), "the first one");
            self.diagnostics.push(diagnostic.help("remove `initial` from one of them"));
        } else {
            self.program[parent].initial = Some(child);
        }
    }

    pub(super) fn declare_parameters(&mut self, file: FileId, id: MachineId, machine: &script::Machine<Graph>) {
        let fields = self.record_fields(file, &machine.parameters);
        let root = self.program[id].root;
        for (parameter, field) in machine.parameters.iter().zip(&fields) {
            let variable =
                self.add_variable(self.state_scope(root), &parameter.name, VariableRole::Parameter, field.ty);
            self.program[root].variables.push(variable);
        }
        self.program[id].parameters = fields;
    }

    pub(super) fn declare_members(&mut self, state: StateId, members: &[Item], depth: Depth) {
        let scope = self.state_scope(state);
        let mut children = 0;
        for member in depth.select(members) {
            match &member.kind {
                ItemKind::Variable(variable) => {
                    let id = self.declare_variable(scope, variable);
                    if variable.kind != VariableKind::Wire {
                        self.program[state].variables.push(id);
                    }
                }
                ItemKind::Function(function) => self.declare_function(scope, member, function),
                ItemKind::State(child) => {
                    let id = self.program[state].children[children];
                    children += 1;
                    with_stack(|| self.declare_members(id, &child.members, depth));
                }
                ItemKind::Handler(handler) => self.declare_handler(state, member.head, handler),
                ItemKind::Transition(transition) => self.declare_transition(state, member.head, transition),
                ItemKind::Use(mount) => self.declare_mount(state, member.head, mount),
                ItemKind::Error(_) => {}
                ItemKind::Struct(script::Record { name, .. })
                | ItemKind::Message(script::Record { name, .. })
                | ItemKind::Enum(script::Enum { name, .. })
                | ItemKind::Machine(script::Machine { name, .. })
                | ItemKind::Behaviour(script::Machine { name, .. }) => {
                    self.names.broken.insert((scope.file, name.name.clone()));
                    self.misplaced_in_machine(scope, member);
                }
                ItemKind::Import(_) | ItemKind::Test(_) => self.misplaced_in_machine(scope, member),
            }
        }
    }

    fn misplaced_in_machine(&mut self, scope: Scope, member: &Item) {
        self.misplaced(
            scope,
            member,
            "this can't be declared inside a machine",
            "move it to the top level of the file",
        );
    }

    fn declare_handler(&mut self, state: StateId, head: Span, handler: &script::Handler<Graph>) {
        let scope = self.state_scope(state);
        let body = self.add_body(scope, &handler.body, Role::Enter, head, Type::NOTHING);
        let mut time = |graph| self.add_body(scope, graph, Role::Time { any: false }, head, Type::FLOAT);
        let (role, timing) = match &handler.trigger {
            Trigger::Enter => (Role::Enter, None),
            Trigger::Update => (Role::Update, None),
            Trigger::Exit => (Role::Exit, None),
            Trigger::At(seconds) => (Role::At, Some(Timing::At(time(seconds)))),
            Trigger::Every(period) => (Role::Every, Some(Timing::Every(time(period)))),
            Trigger::During { from, to, .. } => (Role::During, Some(Timing::During(time(from), time(to)))),
            Trigger::Message(pattern) => {
                let (message, types) = self.message_pattern(scope, pattern);
                self.program[body].parameters = types;
                // With its message unknown, the body is still checked, under the rules of `on enter`.
                let Some(message) = message else { return };
                (Role::Message(message), None)
            }
        };
        self.program[body].role = role;
        if role == Role::During {
            self.program[body].parameters = vec![Type::FLOAT];
        }
        let state = &mut self.program[state];
        match role {
            Role::Enter => state.on_enter.push(body),
            Role::Update => state.on_update.push(body),
            Role::Exit => state.on_exit.push(body),
            Role::Message(message) => state.on_message.push((message, body)),
            _ => state.timed.extend(timing.map(|timing| Timed { timing, body })),
        }
    }

    /// The message, and the types of its fields.
    fn message_pattern(&mut self, scope: Scope, pattern: &MessagePattern) -> (Option<MessageId>, Vec<Type>) {
        self.check_distinct(scope.file, pattern.bindings.iter());
        let Some(message) = self.reported(self.resolve_message(scope.file, &pattern.message)) else {
            return (None, Vec::new());
        };
        let location = scope.at(pattern.message.span());
        self.diagnostics.extend(self.wrong_bindings(location, message, pattern.bindings.len()));
        (Some(message), self.program.message_record(message).fields.iter().map(|field| field.ty).collect())
    }

    pub(in crate::check) fn wrong_bindings(
        &self,
        location: Location,
        message: MessageId,
        bound: usize,
    ) -> Option<Diagnostic> {
        let Record { name, fields, location: declared } = self.program.message_record(message);
        (bound > fields.len()).then(|| {
            let text = format!("`{name}` has {}, but this binds {bound}", counted(fields.len(), "field"));
            Diagnostic::error(Code::WrongArguments, location, text)
                .related(declared.clone(), "the message is declared here")
                .help("bind at most one name to each field, in their order")
        })
    }

    fn declare_transition(&mut self, state: StateId, head: Span, transition: &script::Transition<Graph>) {
        let scope = self.state_scope(state);
        let any = transition.any;
        let (on, types) = transition.on.as_ref().map_or((None, Vec::new()), |on| self.message_pattern(scope, on));
        let mut clause = |graph: &Option<Graph>, role, result, parameters: &[Type]| {
            let body = self.add_body(scope, graph.as_ref()?, role, head, result);
            self.program[body].parameters = parameters.to_vec();
            Some(body)
        };
        let after = clause(&transition.after, Role::Time { any }, Type::FLOAT, &[]);
        let when = clause(&transition.when, Role::Condition { any }, Type::BOOL, &types);
        let action = clause(&transition.action, Role::Action { any }, Type::NOTHING, &types);
        if let (Some(after), Some(pattern)) = (after, &transition.on) {
            self.unreadable_bindings.insert(after, pattern.bindings.iter().map(|ident| ident.name.clone()).collect());
        }
        if any && self.program[state].children.is_empty() {
            let message = format!("`{}` has no states for this `any` transition to leave", self.program[state].name);
            let diagnostic = Diagnostic::warning(Code::UnreachableState, scope.at(head), message);
            self.diagnostics.push(diagnostic.help("move it out to the parent, or remove `any`"));
        }
        let target = self.reported(self.resolve_state(scope.file, state, &transition.target.state));
        if let Some(target) = target.filter(|_| on.is_some() == transition.on.is_some()) {
            let (history, priority) = (transition.target.history, transition.priority.unwrap_or(0));
            let location = scope.at(head);
            let transition = Transition { any, target, history, on, after, when, priority, action, location };
            self.program[state].transitions.push(transition);
        }
    }

    fn declare_mount(&mut self, state: StateId, head: Span, mount: &script::Use<Graph>) {
        let scope = self.state_scope(state);
        let value = |argument: &script::UseArgument<Graph>| {
            self.add_body(scope, &argument.value, Role::Argument, head, Type::ERROR)
        };
        let values: Vec<BodyId> = mount.arguments.iter().map(value).collect();
        let id = self.resolve_behaviour(scope, mount).map(|behaviour| {
            let slots = slots_of(&self.program[behaviour].parameters);
            let names = mount.arguments.iter().zip(0..).map(|(argument, index)| (index, argument.name.as_ref()));
            let arguments = match_arguments(&slots, names).unwrap_or_else(|mismatch| {
                self.diagnostics.push(mismatch.diagnostic(scope.at(head), &mount.behaviour.to_string(), &slots));
                Vec::new()
            });
            for (argument, slot) in arguments.iter().zip(&slots) {
                if let Argument::Input(index) = *argument {
                    self.program[values[index as usize]].result = slot.ty;
                }
            }
            MountId::add(&mut self.program, Mount { behaviour, state, values, arguments, location: scope.at(head) })
        });
        self.program[state].mounts.extend(id);
        if let Some(alias) = &mount.alias {
            self.define(scope, Kind::Value, alias, id.map_or(Declared::Broken, Declared::Mount));
        }
    }

    fn resolve_behaviour(&mut self, scope: Scope, mount: &script::Use<Graph>) -> Option<MachineId> {
        let path = &mount.behaviour;
        match self.reported(self.resolve_path(scope.file, path, Kind::Type, "behaviour"))? {
            Declared::Behaviour(behaviour) => Some(behaviour),
            _ => {
                let diagnostic =
                    Diagnostic::error(Code::WrongKind, scope.at(path.span()), format!("`{path}` is not a behaviour"));
                self.diagnostics.push(diagnostic.help("`use` mounts a `behaviour`; a machine is started with `spawn`"));
                None
            }
        }
    }
}
