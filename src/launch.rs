//! Prepares a script for `versa run`.
//!
//! What the command line asks for is written as script, and added to the file's declarations. So values and
//! messages are spelled, converted and checked exactly as they are in the file.

use std::sync::Arc;

use versa_lang::check::{BodyId, Checked, MachineId, VariableId, VariableRole};
use versa_lang::diagnostic::{Diagnostic, nearest};
use versa_lang::graph::FlowGraph;
use versa_lang::project::Project;
use versa_lang::script::{Item, ItemKind, Name};
use versa_lang::source::FileId;
use versa_lang::types::Type;
use versa_runtime::{Host, Program, Registry, Settings, World};

use crate::Failure;
use crate::console::{self, Console};
use crate::workspace::Workspace;

/// The variable that holds the spawned machine, for the messages that follow.
const SPAWNED: &str = "_machine_of_the_command_line";

type Declaration = Item<Arc<FlowGraph>>;

pub struct Request<'a> {
    pub machine: Option<&'a str>,
    pub settings: &'a [(String, String)],
    pub deliveries: &'a [(u64, String)],
}

pub struct Launch {
    pub program: Arc<Program>,
    pub start: Start,
}

pub enum Start {
    Main(BodyId),
    /// The bodies that spawn the machine and send it each of the request's messages.
    Machine {
        name: Name,
        spawn: BodyId,
        deliveries: Vec<BodyId>,
    },
}

pub fn new_world(program: &Arc<Program>, settings: Settings, project: &Project) -> Result<World, Failure> {
    new_world_with(program, settings, Console::new(project.sources()))
}

pub fn new_world_with(program: &Arc<Program>, settings: Settings, host: impl Host + 'static) -> Result<World, Failure> {
    World::new(program.clone(), settings, host).map_err(|fault| {
        console::error(&format!("error: {fault} before starting; raise `memory_mib` in versa.toml\n"));
        Failure::Script
    })
}

pub fn prepare(workspace: &mut Workspace, request: &Request) -> Result<Launch, Failure> {
    let registry = Registry::standard();
    let (program, diagnostics) = workspace.compile(&registry);
    let (file, project) = (workspace.entries[0], &mut workspace.project);
    console::show_diagnostics(project.sources(), &diagnostics);
    let mut program = program.ok_or(Failure::Script)?;
    let checked = program.checked();
    let machine = choose_machine(checked, file, &project.source(file).name, request)?;
    let name = machine.map(|machine| checked[checked[machine].root].name.clone());

    let items = &mut project.files[file.0 as usize].script.items;
    for (variable, value) in request.settings {
        set(items, checked, find_variable(checked, file, machine, variable)?, value)?;
    }
    if let Some((name, machine)) = name.as_ref().zip(machine) {
        let is_set = |parameter: &Name| request.settings.iter().any(|(name, _)| name == parameter);
        if let Some(missing) = checked[machine].parameters.iter().find(|it| it.default.is_none() && !is_set(&it.name)) {
            let parameter = &missing.name;
            return Err(Failure::Usage(format!(
                "`{name}` needs a value for `{parameter}`; add --set {parameter}=VALUE"
            )));
        }
        items.push(parse(&format!("var {SPAWNED}: {name}?"), name)?);
        items.push(parse(&format!("test \"\" {{ {SPAWNED} = spawn {name}() }}"), name)?);
        for (_, message) in request.deliveries {
            items.push(parse(&format!("test \"\" {{ send {message} to {SPAWNED} }}"), message)?);
        }
    }
    if name.is_some() || !request.settings.is_empty() {
        let (changed, diagnostics) = Program::new(project, &registry);
        program = changed.ok_or_else(|| wrong_argument("--set or --send", &diagnostics))?;
    }

    let checked = program.checked();
    let module = &checked.modules[file.0 as usize];
    let start = match (name, module.main) {
        (Some(name), _) => {
            let added = &module.tests[module.tests.len() - 1 - request.deliveries.len()..];
            Start::Machine { name, spawn: added[0].1, deliveries: added[1..].iter().map(|test| test.1).collect() }
        }
        (None, main) => Start::Main(checked[main.expect("without a machine there is a `main`")].body),
    };
    Ok(Launch { program: Arc::new(program), start })
}

/// The machine to spawn, or none to call `main`.
fn choose_machine(
    checked: &Checked,
    file: FileId,
    path: &str,
    request: &Request,
) -> Result<Option<MachineId>, Failure> {
    let module = &checked.modules[file.0 as usize];
    let name = |machine: MachineId| checked[checked[machine].root].name.as_str();
    let message = match (request.machine, module.main, module.machines.first()) {
        (Some(wanted), ..) => match module.machines.iter().find(|&&machine| name(machine) == wanted) {
            Some(&machine) => return Ok(Some(machine)),
            None => format!(
                "`{path}` has no machine `{wanted}`{}",
                choices(wanted, module.machines.iter().map(|&it| name(it)))
            ),
        },
        (None, Some(_), _) if request.deliveries.is_empty() => return Ok(None),
        (None, Some(_), _) => {
            format!("--send needs a machine to send to, but `{path}` has a `main`; add --machine NAME")
        }
        (None, None, Some(&first)) => return Ok(Some(first)),
        (None, None, None) if module.tests.is_empty() => {
            format!("`{path}` has nothing to run: add `fn main()` or a machine")
        }
        (None, None, None) => format!("`{path}` has no `main` and no machine; `versa test` runs its tests"),
    };
    Err(Failure::Usage(message))
}

fn choices<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<&str> = names.collect();
    match nearest(wanted, &names) {
        Some(name) => format!("; did you mean `{name}`?"),
        None if names.is_empty() => String::new(),
        None => format!("; it has `{}`", names.join("`, `")),
    }
}

/// A variable at the root of the machine, or else of the file.
fn find_variable(
    checked: &Checked,
    file: FileId,
    machine: Option<MachineId>,
    name: &str,
) -> Result<VariableId, Failure> {
    let of_file = checked.globals.iter().filter(|&&variable| checked[variable].scope.file == file);
    let settable = machine.iter().flat_map(|&machine| &checked[checked[machine].root].variables).chain(of_file);
    settable.clone().copied().find(|&variable| checked[variable].name == name).ok_or_else(|| {
        let names = settable.map(|&variable| checked[variable].name.as_str());
        Failure::Usage(format!("the script has no `{name}` to set{}", choices(name, names)))
    })
}

/// Replaces a variable's first value, or a parameter's default. The type stays as it is.
fn set(items: &mut [Declaration], checked: &Checked, variable: VariableId, value: &str) -> Result<(), Failure> {
    let variable = &checked[variable];
    // A shell takes the quotes off a string, so one is taken as it stands unless it still has them.
    let is_bare_text = checked.types.without_optional(variable.ty) == Type::STRING && !value.starts_with('"');
    let quoted = || {
        format!("\"{}\"", value.escape_default().to_string().replace("\\'", "'").replace('{', "{{").replace('}', "}}"))
    };
    let written = if is_bare_text { quoted() } else { value.into() };
    let ty = checked.types.show(variable.ty);
    let ItemKind::Variable(new) = parse(&format!("var x: {ty} = {written}"), value)?.kind else { return Ok(()) };

    let owner = variable.scope.state.map(|root| &checked[root].name);
    let machine =
        items.iter().position(|item| matches!(&item.kind, ItemKind::Machine(it) if Some(&it.name.name) == owner));
    let members = match machine {
        None => items,
        Some(index) => match &mut items[index].kind {
            ItemKind::Machine(machine) if variable.kind == VariableRole::Parameter => {
                let parameter = machine.parameters.iter_mut().find(|parameter| parameter.name.name == variable.name);
                parameter.into_iter().zip(new.value).for_each(|(parameter, value)| parameter.default = Some(value));
                return Ok(());
            }
            ItemKind::Machine(machine) => &mut machine.members[..],
            _ => &mut [],
        },
    };
    for member in members {
        if let ItemKind::Variable(old) = &mut member.kind
            && old.name.name == variable.name
        {
            // The name of an imported type would need its import's in front, so such a type is inferred again.
            let can_name_type = !is_imported(checked, variable.ty, variable.scope.file);
            old.ty = old.ty.take().or(new.ty.clone().filter(|_| can_name_type));
            old.value = new.value.clone();
        }
    }
    Ok(())
}

fn is_imported(checked: &Checked, ty: Type, file: FileId) -> bool {
    use versa_lang::types::TypeKind::*;
    match checked.types.kind(ty) {
        List(inner) | Optional(inner) => is_imported(checked, inner, file),
        Map(key, value) => is_imported(checked, key, file) || is_imported(checked, value, file),
        Record(id) => checked.types[id].location.file != file,
        Enum(id) => checked.types[id].location.file != file,
        Machine(id) => checked[checked[id].root].location.file != file,
        _ => false,
    }
}

/// One declaration, into which `argument` has been put.
fn parse(text: &str, argument: &str) -> Result<Declaration, Failure> {
    let (mut script, diagnostics) = versa_lang::lower::read_text(text, FileId(0));
    match script.items.pop() {
        Some(item) if script.items.is_empty() && diagnostics.is_empty() => Ok(item),
        _ => Err(wrong_argument(&format!("`{argument}`"), &diagnostics)),
    }
}

fn wrong_argument(what: &str, diagnostics: &[Diagnostic]) -> Failure {
    let cause = diagnostics.iter().find(|diagnostic| diagnostic.is_error());
    let help = cause.and_then(|cause| cause.help.as_ref()).map(|help| format!("; {help}")).unwrap_or_default();
    Failure::Usage(format!(
        "in {what}: {}{help}",
        cause.map_or("this is not one value or message", |cause| &cause.message)
    ))
}
