//! Symbols in words: their declarations, documentation and kinds.

use versa_lang::check::query::{Signature, Symbol, Word};
use versa_lang::check::{Role, VariableRole};
use versa_lang::graph::NodeKind;
use versa_lang::schema::{CallForm, HostField, HostKind};
use versa_lang::script::{ItemKind, Notes, StateKind};
use versa_lang::types::{Type, TypeKind};

use crate::View;
use crate::lsp::{MarkupContent, MarkupKind};

/// A longer struct or enum is cut short.
const MOST_MEMBERS: usize = 12;

/// What a symbol is, as far as icons and colours tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Local,
    Parameter,
    Variable,
    Constant,
    Field,
    Function,
    Method,
    BuiltInType,
    Struct,
    Enum,
    Case,
    Machine,
    Behaviour,
    Message,
    State,
    Namespace,
    Keyword,
}

pub fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

pub fn class(view: &View, symbol: Symbol) -> Class {
    let program = view.session.program();
    match symbol {
        Symbol::Local(body, output) if output.node == program[body].graph.entry => Class::Parameter,
        Symbol::Local(..) => Class::Local,
        Symbol::Variable(id) => match program[id].kind {
            VariableRole::Const => Class::Constant,
            _ if program[id].scope.state.is_some() => Class::Field,
            _ => Class::Variable,
        },
        Symbol::Function(id) if program[id].scope.state.is_some() => Class::Method,
        Symbol::Native(id) if view.session.schema().functions[id.0 as usize].form == CallForm::Method => Class::Method,
        Symbol::Function(_) | Symbol::Native(_) => Class::Function,
        Symbol::Type(ty) => match program.types.kind(ty) {
            TypeKind::Record(_) => Class::Struct,
            TypeKind::Enum(_) => Class::Enum,
            TypeKind::Machine(_) | TypeKind::Host(_) => Class::Machine,
            _ => Class::BuiltInType,
        },
        Symbol::Behaviour(_) => Class::Behaviour,
        Symbol::Message(_) => Class::Message,
        Symbol::State(_) => Class::State,
        Symbol::Case(..) => Class::Case,
        Symbol::Import(_) | Symbol::Word(Word::Time) => Class::Namespace,
        Symbol::Constant(_) => Class::Constant,
        Symbol::Mount(_) | Symbol::Field(..) | Symbol::Property(_) | Symbol::Clock(_) | Symbol::Component(..) => {
            Class::Field
        }
        Symbol::Word(Word::Done) => Class::Field,
        Symbol::Word(Word::This) => Class::Keyword,
        Symbol::Word(_) => Class::Function,
    }
}

pub fn name(view: &View, symbol: Symbol) -> String {
    let (program, schema) = (view.session.program(), view.session.schema());
    match symbol {
        Symbol::Local(body, output) => {
            let local = program[body].graph[output.node].outputs.get(output.index as usize);
            local.and_then(|local| local.name.as_ref()).map_or("_", |ident| &ident.name).into()
        }
        Symbol::Variable(id) => program[id].name.to_string(),
        Symbol::Function(id) => program[id].name.to_string(),
        Symbol::Type(ty) => program.types.show(ty).to_string(),
        Symbol::Behaviour(id) => program[program[id].root].name.to_string(),
        Symbol::Message(id) => program.message_record(id).name.to_string(),
        Symbol::State(id) => program[id].name.to_string(),
        Symbol::Field(record, index) => program.types[record].fields[index as usize].name.to_string(),
        Symbol::Case(id, index) => program.types[id].cases[index as usize].to_string(),
        Symbol::Import(file) => {
            view.project.files[file.0 as usize].path.file_stem().unwrap_or_default().to_string_lossy().into()
        }
        Symbol::Mount(id) => match view.project.item_at(&program[id].location).map(|item| &item.kind) {
            Some(ItemKind::Use(mount)) => mount.alias.as_ref().map_or("_", |alias| &alias.name).into(),
            _ => "_".into(),
        },
        Symbol::Native(id) => schema.functions[id.0 as usize].name.to_string(),
        Symbol::Constant(index) => schema.constants[index as usize].name.to_string(),
        Symbol::Property(property) => property.name().into(),
        Symbol::Clock(clock) => clock.name().into(),
        Symbol::Component(ty, index) => ty.components()[index as usize].into(),
        Symbol::Word(word) => word.name().into(),
    }
}

/// `(a: int, b: int = 1) -> int`.
pub fn parameter_list(signature: &Signature) -> String {
    let parameters: Vec<&str> = signature.parameters.iter().map(|parameter| parameter.written.as_str()).collect();
    let result = signature.result.as_ref().map_or(String::new(), |result| format!(" -> {result}"));
    format!("({}){result}", parameters.join(", "))
}

/// `name: type`, or the name alone if a fault hides the type.
pub fn typed(view: &View, name: &str, ty: Type) -> String {
    if ty == Type::ERROR { name.into() } else { format!("{name}: {}", view.session.program().types.show(ty)) }
}

/// The symbol as a script would declare it.
pub fn declaration(view: &mut View, symbol: Symbol) -> String {
    let (ty, signature) = (view.session.value_type(symbol), view.session.signature(view.project, symbol));
    let (program, name) = (view.session.program(), name(view, symbol));
    let list = signature.as_ref().map_or(String::new(), parameter_list);
    let optional_list = if list == "()" { "" } else { &list };
    let fields = || signature.iter().flat_map(|it| &it.parameters).map(|it| it.written.as_str());
    match symbol {
        Symbol::Type(_)
            if let Some(host) = view.session.host_type(symbol).filter(|host| host.kind != HostKind::Enum) =>
        {
            let above: Vec<&str> = host.parent.iter().chain(&host.interfaces).map(|name| name.as_str()).collect();
            let name = if above.is_empty() { name } else { format!("{name}: {}", above.join(", ")) };
            braced(&format!("{:?}", host.kind).to_lowercase(), &name, fields())
        }
        Symbol::Local(body, output) => {
            let node = &program[body].graph[output.node];
            let keyword = match (&node.kind, program[body].role) {
                (NodeKind::Entry, Role::Function(id)) if program[id].parameters[output.index as usize].by_ref => "ref ",
                (NodeKind::Entry | NodeKind::WaitOn { .. }, _) => "",
                _ if !node.executed => "wire ",
                _ if node.outputs[output.index as usize].changeable => "var ",
                _ => "let ",
            };
            format!("{keyword}{}", typed(view, &name, ty))
        }
        Symbol::Variable(id) => {
            let keyword = match program[id].kind {
                VariableRole::Const => "const ",
                VariableRole::Var => "var ",
                VariableRole::Wire => "wire ",
                VariableRole::Parameter => "",
            };
            let value = program[id].value.and_then(|value| view.session.short_text(view.project, value));
            format!("{keyword}{}{}", typed(view, &name, ty), value.map_or(String::new(), |text| format!(" = {text}")))
        }
        Symbol::Native(id) => match &view.session.schema().functions[id.0 as usize] {
            node if node.form == CallForm::Node => node.to_string(),
            function => format!("fn {function}"),
        },
        Symbol::Function(_) | Symbol::Word(_) if signature.is_some() => format!("fn {name}{list}"),
        Symbol::Type(ty) => match program.types.kind(ty) {
            TypeKind::Record(_) => braced("struct", &name, fields()),
            TypeKind::Enum(id) => braced("enum", &name, program.types[id].cases.iter().map(|case| case.as_str())),
            TypeKind::Machine(_) => format!("machine {name}{optional_list}"),
            _ => name,
        },
        Symbol::Behaviour(_) => format!("behaviour {name}{optional_list}"),
        Symbol::Message(_) => format!("message {name}{optional_list}"),
        Symbol::State(id) => {
            let parent = program[id].parent.map(|parent| &program[parent]);
            let is_initial = parent.is_some_and(|it| it.initial == Some(id) && it.kind != StateKind::Parallel);
            let kind = match program[id].kind {
                StateKind::Plain => "",
                StateKind::Parallel => "parallel ",
                StateKind::Final => "final ",
            };
            format!("{}{kind}state {name}", if is_initial { "initial " } else { "" })
        }
        Symbol::Case(..) => format!("{}.{name}", program.types.show(ty)),
        Symbol::Import(_) => format!("import {name}"),
        Symbol::Mount(id) => format!("use {} as {name}", program[program[program[id].behaviour].root].name),
        Symbol::Constant(_) => format!("const {}", typed(view, &name, ty)),
        Symbol::Clock(_) => format!("time.{}", typed(view, &name, ty)),
        _ => typed(view, &name, ty),
    }
}

fn braced<'m>(keyword: &str, name: &str, members: impl Iterator<Item = &'m str>) -> String {
    let mut members: Vec<&str> = members.take(MOST_MEMBERS + 1).collect();
    members.iter_mut().skip(MOST_MEMBERS).for_each(|member| *member = "…");
    if members.is_empty() {
        format!("{keyword} {name} {{}}")
    } else {
        format!("{keyword} {name} {{ {} }}", members.join(", "))
    }
}

/// The machine, state or record that the symbol is a member of.
pub fn owner(view: &View, symbol: Symbol) -> Option<String> {
    let program = view.session.program();
    let state = match symbol {
        Symbol::Variable(id) => program[id].scope.state,
        Symbol::Function(id) => program[id].scope.state,
        Symbol::State(id) => program[id].parent,
        Symbol::Mount(id) => Some(program[id].state),
        Symbol::Field(record, _) => return Some(program.types[record].name.to_string()),
        _ => None,
    };
    state.map(|state| program.state_path(state))
}

/// The registry's text, or the `///` lines above the declaration.
pub fn documentation(view: &View, symbol: Symbol) -> Option<String> {
    let schema = view.session.schema();
    let text = match symbol {
        _ if let Some(host) = view.session.host_type(symbol) => host.doc.to_string(),
        _ if let Some(field) = view.session.host_field(symbol) => field_documentation(field),
        Symbol::Native(id) => schema.functions[id.0 as usize].doc.to_string(),
        Symbol::Constant(index) => schema.constants[index as usize].doc.to_string(),
        Symbol::Property(property) => property.doc().into(),
        Symbol::Clock(clock) => clock.doc().into(),
        Symbol::Word(word) => word.doc().into(),
        Symbol::Import(_) => return None,
        Symbol::Mount(id) => return documentation(view, Symbol::Behaviour(view.session.program()[id].behaviour)),
        _ => notes(view, symbol)?.documentation().collect::<Vec<_>>().join("\n"),
    };
    (!text.is_empty()).then_some(text)
}

fn field_documentation(field: &HostField) -> String {
    let range = field.range.map(|[low, high]| format!("From {low} to {high}."));
    let sentences = [Some(field.doc.to_string()), range, field.read_only.then(|| "Read-only.".into())];
    sentences.into_iter().flatten().filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ")
}

fn notes<'v>(view: &'v View, symbol: Symbol) -> Option<&'v Notes> {
    if let Symbol::Local(body, output) = symbol
        && let graph = &view.session.program()[body].graph
        && output.node != graph.entry
    {
        return Some(&graph[output.node].notes);
    }
    let location = view.session.declaration(view.project, symbol)?;
    let item = view.project.item_at(&location)?;
    let parameters = match &item.kind {
        ItemKind::Struct(record) | ItemKind::Message(record) => &record.fields[..],
        ItemKind::Machine(machine) | ItemKind::Behaviour(machine) => &machine.parameters,
        ItemKind::Function(function) => &function.parameters,
        ItemKind::Enum(declared) if matches!(symbol, Symbol::Case(..)) => {
            return declared.cases.iter().find(|case| case.name.span == location.span).map(|case| &case.notes);
        }
        _ if matches!(symbol, Symbol::Local(..)) => return None,
        _ => &[],
    };
    Some(parameters.iter().find(|it| it.name.span == location.span).map_or(&item.notes, |parameter| &parameter.notes))
}
