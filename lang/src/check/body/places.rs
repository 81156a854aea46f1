//! Which inputs name something that can be changed.

use super::*;

/// The variable at the root of a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Root {
    Local(OutputId),
    Variable(VariableId),
    Mounted(MountId, VariableId),
    /// Something behind the handle that this output gives.
    Handle(OutputId, HandleMember),
    Clock(Clock),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HandleMember {
    Variable(VariableId),
    Property(Property),
    Field(u32),
}

pub(super) struct Place {
    pub root: Root,
    /// Whether the place is a whole variable whose type was only inferred.
    pub inferred: bool,
}

/// Why something can't be changed, and what to do about it.
type Refusal = (String, &'static str, Option<Location>);

impl BodyChecker<'_, '_> {
    /// Checks that an input, which has been peeked, can be changed.
    pub(super) fn place(&mut self, node: NodeId, input: usize) -> Option<Place> {
        if self.typed.input(node, input).from == Type::ERROR {
            return None;
        }
        let (message, help, declared) = match self.find_place(self.graph[node].inputs[input].link()) {
            Ok(place) => {
                if matches!(place.root, Root::Handle(_, HandleMember::Property(Property::Rotation)))
                    && self.place_type(node, input) == Type::FLOAT
                {
                    let (location, message) =
                        (self.location(node, Some(input)), "this part of a rotation is not an angle");
                    let help =
                        "turn with `rotate(vec3.UP, angle)`, or set `rotation = quat.from_euler(yaw, pitch, roll)`";
                    self.report(Diagnostic::warning(Code::RotationComponent, location, message).help(help));
                }
                return Some(place);
            }
            Err(refusal) => refusal,
        };
        let mut diagnostic = self.error_at(Code::Unchangeable, node, input, message).help(help);
        if let Some(location) = declared {
            diagnostic = diagnostic.related(location, "declared here");
        }
        self.report(diagnostic);
        None
    }

    /// The type of the place that an input names: in a `?.` chain, its type when it is there.
    pub(super) fn place_type(&self, node: NodeId, input: usize) -> Type {
        let chained = self.pulled(node, input).and_then(|source| self.typed.node(source).chained);
        chained.unwrap_or(self.typed.input(node, input).from)
    }

    fn find_place(&self, mut link: Option<OutputId>) -> Result<Place, Refusal> {
        let temporary =
            || ("this value is temporary, so a change to it would be lost".into(), "hold it in a `var` first", None);
        let mut whole = true;
        loop {
            let output = link.ok_or_else(temporary)?;
            let node = &self.graph[output.node];
            if node.executed {
                return self.local_place(output, whole);
            }
            link = node.inputs.first().and_then(|input| input.link());
            let behind_handle = |member| Root::Handle(link.unwrap_or(output), member);
            let read_only = |name| (format!("`{name}` is read-only"), "it changes by itself as the world runs", None);
            if let Some(field) = self.host_or_struct_field(output.node).filter(|field| field.is_read_only) {
                return Err((format!("`{}` is read-only", field.name), "only the host changes it", None));
            }
            let (root, variable) = match (&self.typed.node(output.node).meaning, &node.kind) {
                (&Meaning::HostField(_, index), _) => (behind_handle(HandleMember::Field(index)), None),
                (&Meaning::Variable(id), _) => (Root::Variable(id), Some(id)),
                (&Meaning::MountVariable(mount, id), _) => (Root::Mounted(mount, id), Some(id)),
                (&Meaning::HandleVariable(id), _) => (behind_handle(HandleMember::Variable(id)), Some(id)),
                (&Meaning::Property(it), _) if it.is_settable() => (behind_handle(HandleMember::Property(it)), None),
                (&Meaning::Clock(clock), _) if clock.is_settable() => (Root::Clock(clock), None),
                (Meaning::Property(property), _) => return Err(read_only(property.name())),
                (Meaning::Clock(clock), _) => return Err(read_only(clock.name())),
                (_, NodeKind::Index) if self.typed.input(output.node, 0).to == Type::STRING => {
                    return Err(("a string can't be changed".into(), "build a new one, with `slice` and `+`", None));
                }
                (Meaning::Field(_), _) | (_, NodeKind::Index) => {
                    whole = false;
                    continue;
                }
                (_, NodeKind::Relay { ty: None, .. }) => continue,
                _ => return Err(temporary()),
            };
            let Some(variable) = variable.map(|id| &self.checker.program[id]) else {
                return Ok(Place { root, inferred: false });
            };
            let (what, help) = match variable.kind {
                VariableRole::Const => ("a constant", "declare it with `var`"),
                VariableRole::Wire => ("a `wire`", "a `wire` is a formula: change the variables that it reads"),
                _ => return Ok(Place { root, inferred: whole && variable.inferred }),
            };
            let message = format!("`{}` can't be changed, because it is {what}", variable.name);
            return Err((message, help, Some(variable.location.clone())));
        }
    }

    fn host_or_struct_field(&self, node: NodeId) -> Option<&crate::types::Field> {
        let (record, index) = match self.typed.node(node).meaning {
            Meaning::HostField(id, index) => (self.types()[id].record, index),
            Meaning::Field(index) if let TypeKind::Record(record) = self.kind(self.typed.input(node, 0).to) => {
                (record, index)
            }
            _ => return None,
        };
        self.types()[record].fields.get(index as usize)
    }

    fn local_place(&self, output: OutputId, whole: bool) -> Result<Place, Refusal> {
        let node = &self.graph[output.node];
        let local = &node.outputs[output.index as usize];
        let place = |inferred| Ok(Place { root: Root::Local(output), inferred: whole && inferred });
        let (what, help) = match (&node.kind, self.role) {
            (NodeKind::Entry, Role::Function(function)) => {
                if self.checker.program[function].parameters.get(output.index as usize).is_some_and(|it| it.by_ref) {
                    return place(false);
                }
                ("a plain parameter", "mark it `ref` to change the caller's variable, or copy it into a `var`")
            }
            (kind, _) if kind.is_loop() => {
                ("a loop variable", "change the collection through an index, or copy it into a `var`")
            }
            (NodeKind::Entry | NodeKind::WaitOn { .. } | NodeKind::IfLet, _) => ("a binding", "copy it into a `var`"),
            (kind, _) if local.changeable => return place(!matches!(kind, NodeKind::Local { ty: Some(_), .. })),
            _ => ("a `let`", "declare it with `var`"),
        };
        let name = local.name.as_ref().map_or("this local".into(), |ident| format!("`{}`", ident.name));
        let declared = local.name.as_ref().map(|ident| self.scope.at(ident.span));
        Err((format!("{name} can't be changed, because it is {what}"), help, declared))
    }
}
