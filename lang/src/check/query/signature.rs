//! What a call takes and gives.

use super::*;
use crate::check::names::Kind;
use crate::graph::NodeKind;
use crate::schema::{CallForm, Generic};
use crate::types::Field;

#[derive(Clone, Debug)]
pub struct Signature {
    pub callee: Symbol,
    /// Without a method's receiver.
    pub parameters: Vec<SignatureParameter>,
    /// The result as it follows `->`, if the declaration has one.
    pub result: Option<String>,
}

#[derive(Clone, Debug)]
pub struct SignatureParameter {
    pub name: Name,
    /// The error type if each call chooses it.
    pub ty: Type,
    /// As it is declared: `by: int = 10`.
    pub written: String,
    pub is_optional: bool,
    /// What its name stands for in a named argument.
    pub symbol: Option<Symbol>,
}

impl Signature {
    /// The parameter that an argument fills: the one of its name, else the one at its position.
    pub fn parameter_for(&self, name: Option<&str>, position: usize) -> Option<usize> {
        match name {
            Some(name) => self.parameters.iter().position(|parameter| parameter.name == name),
            None => (position < self.parameters.len()).then_some(position),
        }
    }
}

impl Session<'_> {
    /// How a function, struct, machine, behaviour or message is given its arguments.
    pub fn signature(&mut self, project: &Project, callee: Symbol) -> Option<Signature> {
        let program = self.program();
        let of_fields = |fields: &[Field], symbol: &dyn Fn(u32) -> Option<Symbol>| {
            let shown = fields.iter().zip(0..).filter(|(field, _)| !field.name.is_empty());
            shown.map(|(field, index)| self.parameter(project, field, symbol(index))).collect()
        };
        let of_record = |id: RecordId| of_fields(&program.types[id].fields, &|index| Some(Symbol::Field(id, index)));
        let of_machine = |id: MachineId| {
            let Machine { parameters, root, host, .. } = &program[id];
            if let Some(TypeKind::Host(id)) = host.map(|object| program.types.kind(program[object].ty)) {
                return of_record(program.types[id].record);
            }
            let scope = self.checker.state_scope(*root);
            of_fields(parameters, &|index| {
                self.checker.names.own(scope, Kind::Value, &parameters[index as usize].name)?.symbol()
            })
        };
        let mention = |name: &str| {
            vec![SignatureParameter {
                name: name.into(),
                ty: Type::ERROR,
                written: name.into(),
                is_optional: false,
                symbol: None,
            }]
        };
        let parameters = match callee {
            Symbol::Function(id) => {
                let (body, node) = (program[id].body, program[program[id].body].graph.entry);
                of_fields(&program[id].parameters, &|index| Some(Symbol::Local(body, OutputId { node, index })))
            }
            Symbol::Message(id) => of_record(program[id].record),
            Symbol::Behaviour(id) => of_machine(id),
            Symbol::Type(ty) => match program.types.kind(ty) {
                TypeKind::Record(id) => of_record(id),
                TypeKind::Host(id) => of_record(program.types[id].record),
                TypeKind::Machine(id) => of_machine(id),
                TypeKind::Entity => Property::OF_NEW_ENTITY.iter().map(|&it| self.entity_parameter(it)).collect(),
                _ => return None,
            },
            Symbol::Native(id) => return Some(self.native_signature(id)),
            Symbol::Word(Word::InState) => mention("State"),
            Symbol::Word(Word::Count | Word::Received) => mention("Message"),
            Symbol::Word(Word::States) => Vec::new(),
            _ => return None,
        };
        let result = Some(self.value_type(callee))
            .filter(|&ty| ty != Type::NOTHING && matches!(callee, Symbol::Function(_) | Symbol::Word(_)));
        Some(Signature { callee, parameters, result: result.map(|ty| self.program().types.show(ty).to_string()) })
    }

    fn parameter(&self, project: &Project, field: &Field, symbol: Option<Symbol>) -> SignatureParameter {
        let program = self.program();
        let by_ref = if field.by_ref { "ref " } else { "" };
        let mut written = format!("{by_ref}{}: {}", field.name, program.types.show(field.ty));
        if let Some(default) = field.default {
            written += &format!(" = {}", self.short_text(project, default).unwrap_or("…"));
        } else if field.is_optional {
            let default = symbol.and_then(|symbol| self.host_field(symbol)).map(|field| &field.default);
            let default = default.filter(|value| value.is_number() || value.is_boolean() || value.is_string());
            written += &format!(" = {}", default.map_or("…".into(), ToString::to_string));
        }
        let is_optional = field.is_optional || field.default.is_some();
        SignatureParameter { name: field.name.clone(), ty: field.ty, written, is_optional, symbol }
    }

    /// The text of a value, if it is short enough to show beside its name.
    pub fn short_text<'p>(&self, project: &'p Project, value: BodyId) -> Option<&'p str> {
        let Body { graph, scope, .. } = &self.program()[value];
        let text =
            project.files.get(scope.file.0 as usize)?.source.text.as_ref()?.get(graph[graph.entry].span.range())?;
        ((1..=60).contains(&text.len()) && !text.contains('\n')).then_some(text)
    }

    fn entity_parameter(&mut self, property: Property) -> SignatureParameter {
        let ty = self.value_type(Symbol::Property(property));
        let written = format!("{}: {} = …", property.name(), self.program().types.show(ty));
        SignatureParameter {
            name: property.name().into(),
            ty,
            written,
            is_optional: true,
            symbol: Some(Symbol::Property(property)),
        }
    }

    fn native_signature(&mut self, id: NativeId) -> Signature {
        let function = &self.schema().functions[id.0 as usize];
        let parameters = function.parameters.iter().skip(usize::from(function.form == CallForm::Method));
        let parameters = parameters.map(|parameter| SignatureParameter {
            name: parameter.name.clone(),
            ty: self.checker.program.types.instantiate(&parameter.ty, &[Type::ERROR; Generic::COUNT]),
            written: parameter.to_string(),
            is_optional: parameter.default.is_some(),
            symbol: None,
        });
        let result = (function.result != crate::schema::TypeRef::Nothing).then(|| function.result.to_string());
        Signature { callee: Symbol::Native(id), parameters: parameters.collect(), result }
    }

    /// What a node of a checked body may be calling, whether or not its arguments fit. Overloads give several.
    pub(super) fn callees(&self, body: BodyId, node: NodeId) -> Vec<Symbol> {
        let Body { ref graph, scope, .. } = self.program()[body];
        let graph = graph.clone();
        let (name, candidates) = match &graph[node].kind {
            NodeKind::Call { function, .. } => {
                let declared = |kind| self.checker.lookup(scope, kind, &function.name);
                if let Some(declared) = declared(Kind::Function).or_else(|| declared(Kind::Type)) {
                    return declared.symbol().into_iter().collect();
                }
                let natives = self.checker.names.natives(CallForm::Function, &function.name);
                let words = [Word::InState, Word::Count, Word::Received].into_iter();
                let words = words.filter(|word| natives.is_empty() && function.name == word.name()).map(Symbol::Word);
                return natives.iter().map(|&id| Symbol::Native(id)).chain(words).collect();
            }
            NodeKind::Method { method, .. } => (&method.name, self.members(self.program()[body].receiver(node))),
            NodeKind::Custom(custom) => {
                let natives =
                    [CallForm::Node, CallForm::Function].map(|form| self.checker.names.natives(form, &custom.kind));
                return natives.concat().into_iter().map(Symbol::Native).collect();
            }
            kind @ (NodeKind::Spawn { .. } | NodeKind::Send { .. } | NodeKind::WaitOn { .. }) => {
                return parts::of_node(kind)
                    .into_iter()
                    .filter_map(|(path, kind)| self.resolve(scope, path, kind))
                    .collect();
            }
            _ => return Vec::new(),
        };
        let is_called = |symbol: &Symbol| {
            matches!(symbol, Symbol::Function(_) | Symbol::Native(_) | Symbol::Type(_) | Symbol::Word(_))
        };
        candidates.into_iter().filter(|it| it.name == *name).map(|it| it.symbol).filter(is_called).collect()
    }
}
