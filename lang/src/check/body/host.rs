//! The host's objects, components and nodes.

use super::*;
use crate::check::arguments::slots_of;
use crate::graph::CustomNode;
use crate::schema::{CallForm, HostKind};
use crate::script::Ident;

impl BodyChecker<'_, '_> {
    /// A field of an object or component, or what else such a value offers without a call.
    pub(super) fn host_field(&mut self, node: NodeId, receiver: Type, name: &str) -> Option<Type> {
        let strong = self.types().strong(receiver);
        let TypeKind::Host(id) = self.kind(strong) else { return None };
        let host = &self.types()[id];
        let fields = &self.types()[host.record].fields;
        let (meaning, ty) = match (fields.iter().position(|field| field.name == name), name) {
            (_, "alive") if strong != receiver => (Meaning::Property(Property::Alive), Type::BOOL),
            (Some(index), _) => (Meaning::HostField(id, index as u32), fields[index].ty),
            (None, "done") if host.kind == HostKind::Behaviour => (Meaning::HostDone(id), Type::BOOL),
            (None, _) if host.kind == HostKind::Component => {
                let property = Property::named(name).filter(|property| !property.needs_machine())?;
                (Meaning::Property(property), self.types_mut().property_type(property))
            }
            _ => return None,
        };
        Some(self.mean(node, meaning, ty))
    }

    /// `Type(field: value)`.
    pub(super) fn construct_object(&mut self, node: NodeId, id: HostId, ty: Type, first: usize) -> Type {
        let crate::types::Host { name, kind, record, sealed } = self.types()[id].clone();
        let help = match kind {
            HostKind::Component => format!("a component is added with `spawn {name}(…) on entity`"),
            HostKind::Asset => format!("an asset is loaded by its path: `\"path\" as {name}`"),
            HostKind::Object if !sealed => {
                let slots = slots_of(&self.types()[record].fields);
                self.bind(node, &name, Callee::Construct(record), &slots, first..self.graph[node].inputs.len());
                return ty;
            }
            _ => "only the host makes these: get one from one of its functions".into(),
        };
        self.report(self.error(Code::WrongKind, node, format!("`{name}` can't be called")).help(help));
        self.give_up(node, first)
    }

    /// `node "kind"(…) -> (…) { … }`: a host's node with several exits, or any function of the registry.
    pub(super) fn custom_node(&mut self, node: NodeId, custom: &CustomNode) {
        let natives = |form| self.checker.names.natives(form, &custom.kind);
        let has_exits = !natives(CallForm::Node).is_empty();
        let candidates = natives(if has_exits { CallForm::Node } else { CallForm::Function }).to_vec();
        if candidates.is_empty() {
            let known = self.checker.schema.functions.iter().filter(|it| it.form == CallForm::Node).map(|it| &it.name);
            let help = match crate::diagnostic::nearest(&custom.kind, known) {
                Some(name) => format!("did you mean {name:?}?"),
                None => {
                    "the host must register this node, and `registry` in versa.toml must name the host's file".into()
                }
            };
            self.report(self.error(Code::UnknownName, node, format!("unknown node {:?}", custom.kind)).help(help));
            self.give_up(node, 0);
            return;
        }
        let ty = self.native_call(node, &custom.kind, &candidates, 0);
        self.typed.node_mut(node).ty = ty;
        if ty == Type::ERROR {
            return;
        }
        let mut results = self.types().results_of(ty);
        let exits = match results.first().map(|first| self.kind(first.1)) {
            Some(TypeKind::Enum(id)) if has_exits => self.types()[id].cases.clone(),
            _ => Vec::new(),
        };
        results.drain(..usize::from(has_exits));
        let outputs: Vec<Name> = results.iter().map(|result| result.0.clone()).collect();
        for (index, pin) in custom.outputs.iter().enumerate() {
            let found = self.pin(node, pin, &outputs, "output");
            self.set_local(node, index, found.map_or(Type::ERROR, |at| results[at].1));
        }
        let unknown = custom.exits.iter().filter(|pin| self.pin(node, pin, &exits, "exit").is_none()).count();
        let missing: Vec<&Name> =
            exits.iter().filter(|exit| custom.exits.iter().all(|pin| pin.name != **exit)).collect();
        if unknown == 0 && (!missing.is_empty() || custom.exits.len() != exits.len()) {
            let message = format!("{:?} needs one arm for each of its exits, {}", custom.kind, listed(&exits));
            let help =
                missing.first().map_or("remove the repeated arm".into(), |exit| format!("add `{exit} => {{ }}`"));
            self.report(self.error(Code::WrongResults, node, message).help(help));
        }
    }

    fn pin(&mut self, node: NodeId, pin: &Ident, known: &[Name], what: &str) -> Option<usize> {
        let found = known.iter().position(|name| *name == pin.name);
        if found.is_none() {
            let diagnostic = Diagnostic::error(
                Code::UnknownMember,
                self.scope.at(pin.span),
                format!("this node has no {what} `{}`", pin.name),
            );
            self.report_in(node, diagnostic.suggest(pin, known, format!("it has {}", listed(known))));
        }
        found
    }
}
