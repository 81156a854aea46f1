//! Prepares a script for `versa run`.
//!
//! What the command line asks for is written as script, and added to the file's declarations. So values and
//! messages are spelled, converted and checked exactly as they are in the file.

use std::sync::Arc;

use versa_lang::check::{BodyId, Checked, MachineId, VariableId, VariableRole};
use versa_lang::diagnostic::{Code, Diagnostic, Location, nearest};
use versa_lang::graph::GraphItem;
use versa_lang::project::Project;
use versa_lang::script::{ItemKind, Name};
use versa_lang::source::FileId;
use versa_lang::syntax::literal::quoted;
use versa_lang::types::Type;
use versa_runtime::Program;

use crate::workspace::Workspace;
use crate::{Failure, console, execution};

/// The variable that holds the spawned machine's entity, for the messages that follow and for a saved run.
pub const SPAWNED: &str = "_machine_of_the_command_line";

pub struct Request<'a> {
    pub machine: Option<&'a str>,
    /// The machine that has been running, which stays the one if the file still has it.
    pub preferred: Option<&'a str>,
    /// Whether the world comes from a save, so that nothing is spawned.
    pub is_resumed: bool,
    /// Whether the warnings have been shown before.
    pub is_quiet: bool,
    pub settings: &'a [(String, String)],
    pub deliveries: &'a [(u64, String)],
    pub execution: execution::Options,
}

pub struct Launch {
    pub program: Arc<Program>,
    pub start: Start,
    pub additions: Additions,
}

pub enum Start {
    Main(BodyId),
    /// The bodies that spawn the machine and send it each of the request's messages.
    Machine {
        name: Name,
        spawn: Option<BodyId>,
        deliveries: Vec<BodyId>,
    },
    /// The level's path, and the bodies that send each message to all its machines.
    Level {
        path: String,
        deliveries: Vec<BodyId>,
    },
}

/// The declarations that the command line adds to a file. Their spans lie past the file's end, one after another,
/// so a fault's place tells which argument it is in.
#[derive(Clone, Default)]
pub struct Additions {
    file: FileId,
    end: usize,
    /// Each argument as it was given, and where its declaration starts.
    arguments: Vec<(usize, String)>,
}

impl Additions {
    fn to(project: &Project, file: FileId) -> Additions {
        Additions { file, end: project.source(file).text.as_ref().map_or(0, String::len), arguments: Vec::new() }
    }

    /// One declaration, into which `argument` has been put.
    fn parse(&mut self, declaration: &str, argument: &str) -> Result<GraphItem, Failure> {
        let start = self.end + 1;
        self.arguments.push((start, argument.into()));
        self.end = start + declaration.len();
        let (mut script, diagnostics) = versa_lang::text::read_text(&(" ".repeat(start) + declaration), self.file);
        match script.items.pop() {
            Some(item) if script.items.is_empty() && diagnostics.is_empty() => Ok(item),
            _ => Err(Failure::Usage(match diagnostics.first() {
                Some(cause) => explain(argument, cause),
                None => format!("in `{argument}`: this is not one value or message"),
            })),
        }
    }

    pub fn argument_at(&self, location: &Location) -> Option<&str> {
        let found = self.arguments.iter().rfind(|(start, _)| *start <= location.span.start as usize);
        found.filter(|_| location.file == self.file).map(|(_, argument)| argument.as_str())
    }

    /// Shows the warnings about the arguments, and gives the first error.
    fn report(&self, diagnostics: &[Diagnostic]) -> Result<(), Failure> {
        for diagnostic in diagnostics {
            match self.argument_at(&diagnostic.location) {
                argument if diagnostic.is_error() => {
                    return Err(Failure::Usage(explain(argument.unwrap_or("--set"), diagnostic)));
                }
                Some(argument) if diagnostic.code != Code::UnusedVariable => {
                    console::warning(explain(argument, diagnostic));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

pub fn prepare(workspace: &mut Workspace, request: &Request) -> Result<Launch, Failure> {
    let registry = workspace.registry(request.execution);
    let (program, diagnostics) = workspace.compile(&registry);
    if !request.is_quiet || program.is_none() {
        console::show_diagnostics(workspace.project.sources(), &diagnostics);
    }
    let mut program = program.ok_or(Failure::Script)?;
    let checked = program.checked();
    let level = workspace.level_to_run(&registry, checked)?;
    let (file, project) = (workspace.entries[0], &mut workspace.project);
    let machine = match (&level, request.machine) {
        (Some(_), Some(_)) => {
            return Err(Failure::Usage("a level spawns its own machines; leave out --machine".into()));
        }
        (Some(_), None) => None,
        (None, _) => choose_machine(checked, file, &project.source(file).name, request)?,
    };
    let name = machine.map(|machine| checked[checked[machine].root].name.clone());

    let mut additions = Additions::to(project, file);
    let items = &mut project.files[file.0 as usize].script.items;
    for (variable, value) in request.settings {
        set(items, &mut additions, checked, find_variable(checked, file, machine, variable)?, value)?;
    }
    if name.is_some() || request.is_resumed {
        items.push(additions.parse(&format!("var {SPAWNED}: Entity?"), "--machine")?);
    }
    if let Some((name, machine)) = name.as_ref().zip(machine).filter(|_| !request.is_resumed) {
        let is_set = |parameter: &Name| request.settings.iter().any(|(name, _)| name == parameter);
        if let Some(missing) = checked[machine].parameters.iter().find(|it| it.default.is_none() && !is_set(&it.name)) {
            let parameter = &missing.name;
            return Err(Failure::Usage(format!(
                "`{name}` needs a value for `{parameter}`; add --set {parameter}=VALUE"
            )));
        }
        let spawn = format!("spawn {name}()");
        items.push(additions.parse(&format!("test \"\" {{ {SPAWNED} = {spawn} }}"), &spawn)?);
    }
    let receiver = name.as_ref().map_or("all".into(), |name| format!("({SPAWNED} as Entity as {name})"));
    for (frame, message) in request.deliveries {
        let send = format!("test \"\" {{ send {message} to {receiver} }}");
        items.push(additions.parse(&send, &format!("--send {frame}:{message}"))?);
    }
    if !additions.arguments.is_empty() {
        let (changed, diagnostics) = Program::new(project, &registry);
        additions.report(&diagnostics)?;
        program = changed.ok_or(Failure::Script)?;
    }

    let checked = program.checked();
    let module = &checked.modules[file.0 as usize];
    let (earlier, sends) = module.tests.split_at(module.tests.len() - request.deliveries.len());
    let deliveries = sends.iter().map(|test| test.1).collect();
    let start = match (name, level) {
        (Some(name), _) => {
            Start::Machine { name, spawn: earlier.last().filter(|_| !request.is_resumed).map(|it| it.1), deliveries }
        }
        (None, Some(path)) => Start::Level { path, deliveries },
        (None, None) => Start::Main(checked[module.main.expect("without a machine there is a `main`")].body),
    };
    Ok(Launch { program: Arc::new(program), start, additions })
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
    let preferred = request.preferred.filter(|&wanted| module.machines.iter().any(|&it| name(it) == wanted));
    let message = match (request.machine.or(preferred), module.main, module.machines.first()) {
        (Some(wanted), ..) => match module.machines.iter().find(|&&machine| name(machine) == wanted) {
            Some(&machine) => return Ok(Some(machine)),
            None => format!(
                "`{path}` has no machine `{wanted}`{}",
                choices(wanted, module.machines.iter().map(|&it| name(it)))
            ),
        },
        (None, Some(_), _) if request.deliveries.is_empty() || request.is_resumed => return Ok(None),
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
fn set(
    items: &mut [GraphItem],
    additions: &mut Additions,
    checked: &Checked,
    variable: VariableId,
    value: &str,
) -> Result<(), Failure> {
    let variable = &checked[variable];
    // A shell takes the quotes off a string, so one is taken as it stands unless it still has them.
    let is_bare_text = checked.types.without_optional(variable.ty) == Type::STRING && !value.starts_with('"');
    let written = if is_bare_text { quoted(value) } else { value.into() };
    let ty = checked.types.show(variable.ty);
    let declaration =
        additions.parse(&format!("var x: {ty} = {written}"), &format!("--set {}={value}", variable.name))?;
    let ItemKind::Variable(new) = declaration.kind else { return Ok(()) };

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

fn explain(argument: &str, cause: &Diagnostic) -> String {
    let help = cause.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
    format!("in `{argument}`: {}{help}", cause.message)
}
