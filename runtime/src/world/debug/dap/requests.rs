//! The answer to each request.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};
use versa_lang::diagnostic::Location;

use super::{Adapter, Request};
use crate::Program;
use crate::debug::{Breakpoint, CallId, Command, Inspector, InstanceId, Parts, Stop, Variable};

/// How many instances are listed as threads, besides the one in focus. `versa/instances` finds the others.
const MOST_THREADS: usize = 50;
const MOST_INSTANCES: usize = 500;
const MOST_VARIABLES: usize = 1000;

/// The arguments of every request but `setBreakpoints`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Arguments {
    thread_id: Option<usize>,
    frame_id: Option<usize>,
    start_frame: usize,
    levels: usize,
    variables_reference: usize,
    filter: String,
    start: usize,
    count: usize,
    name: String,
    value: String,
    expression: String,
    context: String,
    filters: Vec<String>,
    frame: u64,
    back: bool,
    only: Option<bool>,
    query: String,
    key: String,
    down: bool,
}

#[derive(Deserialize)]
struct SetBreakpoints {
    source: Source,
    #[serde(default)]
    breakpoints: Vec<SourceBreakpoint>,
}

#[derive(Deserialize)]
struct Source {
    path: PathBuf,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SourceBreakpoint {
    line: u32,
    column: Option<u32>,
    condition: Option<String>,
    hit_condition: Option<String>,
    log_message: Option<String>,
}

type Answer = Result<Value, String>;

/// `text` is the key under which this kind of message has the value.
fn variable(variable: Variable, text: &str) -> Value {
    let Variable { value, ty, parts, length, .. } = variable;
    let mut body = json!({ text: value, "type": ty, "variablesReference": parts.map_or(0, |parts| parts.0 + 1) });
    length.inspect(|length| body["indexedVariables"] = json!(length));
    body
}

impl Adapter {
    pub(super) fn answer(&mut self, inspector: &mut Inspector, request: &Request) -> Option<Command> {
        let mut command = None;
        let answer = request.arguments().and_then(|arguments: Arguments| {
            command = self.command(inspector, &request.command, &arguments)?;
            match command {
                Some(_) => Ok(json!({ "allThreadsContinued": true })),
                None => self.look(inspector, request, arguments),
            }
        });
        self.keeps_focus |= matches!(command, Some(Command::GoTo(_)));
        let (sender, has_worked) = (self.connection.sender.clone(), answer.is_ok());
        sender.respond(request, answer);
        // An editor takes its own commands to resume the world, and has to be told of Versa's.
        if command.is_some() && request.command.starts_with("versa/") && inspector.stop().is_some() {
            let thread = self.thread_of(inspector, inspector.focus());
            sender.event("continued", json!({ "threadId": thread, "allThreadsContinued": true }));
        }
        if has_worked && matches!(request.command.as_str(), "versa/watch" | "versa/focus") {
            self.show(inspector, true);
        }
        command
    }

    fn command(
        &mut self,
        inspector: &mut Inspector,
        name: &str,
        arguments: &Arguments,
    ) -> Result<Option<Command>, String> {
        let instance = || self.instance_of(inspector, arguments.thread_id);
        Ok(Some(match name {
            "continue" => Command::Continue,
            "pause" => Command::Pause,
            "next" => Command::StepOver(instance()?),
            "stepIn" => Command::StepIn(instance()?),
            "stepOut" => Command::StepOut(instance()?),
            "stepBack" => Command::StepBack(instance()?),
            "reverseContinue" => Command::ReverseContinue,
            "versa/stepFrame" if arguments.back => Command::StepBackFrame,
            "versa/stepFrame" => Command::StepFrame,
            "versa/goTo" => Command::GoTo(arguments.frame),
            "disconnect" => Command::Detach,
            "configurationDone" if std::mem::take(&mut self.is_starting) => {
                if self.options.no_debug {
                    inspector.stop_on_faults(false);
                }
                if self.options.stop_on_entry { Command::StepIn(InstanceId::MAIN) } else { Command::Continue }
            }
            _ => return Ok(None),
        }))
    }

    fn look(&mut self, inspector: &mut Inspector, request: &Request, arguments: Arguments) -> Answer {
        let parts = Parts(arguments.variables_reference.wrapping_sub(1));
        match request.command.as_str() {
            "configurationDone" => {}
            "setBreakpoints" => return self.set_breakpoints(inspector, request.arguments()?),
            "setExceptionBreakpoints" => inspector.stop_on_faults(arguments.filters.iter().any(|it| it == "faults")),
            "threads" => return Ok(self.threads(inspector)),
            "stackTrace" => return self.stack_trace(inspector, &arguments),
            "scopes" => {
                let scopes = inspector.scopes(self.call(arguments.frame_id.unwrap_or(0))?).into_iter();
                let scope =
                    |(name, Parts(index))| json!({ "name": name, "variablesReference": index + 1, "expensive": false });
                return Ok(json!({ "scopes": scopes.map(scope).collect::<Value>() }));
            }
            "variables" => {
                let count = Some(arguments.count).filter(|&count| count > 0).unwrap_or(MOST_VARIABLES);
                let (range, is_named) =
                    (arguments.start..arguments.start.saturating_add(count), arguments.filter == "named");
                let named = |it: Variable| {
                    let (name, path) = (it.name.clone(), it.path.clone());
                    let mut body = variable(it, "value");
                    body["name"] = json!(name);
                    path.inspect(|path| body["evaluateName"] = json!(path));
                    body
                };
                let variables = inspector.variables(parts, if is_named { 0..0 } else { range });
                return Ok(json!({ "variables": variables.into_iter().map(named).collect::<Value>() }));
            }
            "setVariable" => {
                let set = inspector.set_variable(parts, &arguments.name, &arguments.value)?;
                return Ok(variable(set, "value"));
            }
            "evaluate" => {
                let focus = CallId(inspector.stopped_in().unwrap_or(inspector.focus()), 0);
                let call = arguments.frame_id.map(|id| self.call(id)).transpose()?;
                let call = call.or((!inspector.stack(focus.0).is_empty()).then_some(focus));
                let evaluate = if arguments.context == "repl" { Inspector::execute } else { Inspector::evaluate };
                return Ok(variable(evaluate(inspector, call, &arguments.expression)?, "result"));
            }
            "exceptionInfo" => {
                let Some(Stop::Fault { code, message }) = inspector.stop() else {
                    return Err("there is no error".into());
                };
                return Ok(json!({ "exceptionId": code, "description": message, "breakMode": "always" }));
            }
            "versa/instances" => return Ok(self.instances(inspector, &arguments.query)),
            "versa/focus" => match (self.instance_of(inspector, arguments.thread_id)?, arguments.only) {
                (instance, None) => inspector.look_at(instance),
                (instance, Some(only)) => inspector.choose(only.then_some(instance)),
            },
            "versa/watch" => self.watching = request.arguments()?,
            "versa/seen" => self.watching.unseen = self.watching.unseen.saturating_sub(1),
            "versa/key" => self.key_changes.push((arguments.key, arguments.down)),
            // What launches a script watches its files itself.
            "versa/reload" => self.wants_reload = self.connection.opening.command == "attach",
            unknown => return Err(format!("Versa's debugger has no `{unknown}`")),
        }
        Ok(json!({}))
    }

    fn call(&self, id: usize) -> Result<CallId, String> {
        self.calls.get(id.wrapping_sub(1)).copied().ok_or_else(|| "that call is over".into())
    }

    pub(super) fn breakpoint(&self, program: &Program, id: u32, location: Option<&Location>) -> Value {
        let mut body = json!({ "id": id, "verified": location.is_some() });
        match location {
            Some(location) => self.counting.write(program, location, &mut body),
            None => body["message"] = json!("nothing here is part of the running scripts"),
        }
        // With a column, an editor would draw a line's breakpoint inside the line.
        let dropped: &[&str] = if self.with_columns.contains(&id) {
            &["endLine", "endColumn"]
        } else {
            &["endLine", "endColumn", "column"]
        };
        body.as_object_mut().into_iter().for_each(|body| body.retain(|key, _| !dropped.contains(&key.as_str())));
        body
    }

    fn set_breakpoints(&mut self, inspector: &mut Inspector, arguments: SetBreakpoints) -> Answer {
        let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let read = |it: SourceBreakpoint| {
            let (line, column) = self.counting.read(it.line, it.column);
            let hit = given(it.hit_condition).map(|text| text.trim().trim_start_matches(">=").trim().parse().ok());
            Some(Breakpoint {
                line,
                column,
                condition: given(it.condition),
                from_hit: hit.unwrap_or(Some(0))?,
                log: given(it.log_message),
            })
        };
        let asked: Vec<Option<Breakpoint>> = arguments.breakpoints.into_iter().map(read).collect();
        let valid: Vec<Breakpoint> = asked.iter().flatten().cloned().collect();
        let mut ids = inspector.set_breakpoints(&arguments.source.path, &valid).into_iter();
        let mut answer = |asked: &Option<Breakpoint>| {
            let Some((asked, id)) = asked.as_ref().and_then(|asked| Some((asked, ids.next()?))) else {
                return json!({ "verified": false, "message": "a hit count is a number, such as 5: it stops from that hit on" });
            };
            self.with_columns.extend(asked.column.map(|_| id));
            self.breakpoint(inspector.program(), id, inspector.breakpoints().find(|it| it.0 == id).and_then(|it| it.1))
        };
        Ok(json!({ "breakpoints": asked.iter().map(&mut answer).collect::<Value>() }))
    }

    fn thread(&mut self, inspector: &Inspector, instance: InstanceId) -> Value {
        let (name, states) = inspector.describe(instance);
        let name = if name.is_empty() { name } else { format!(" {name:?}") };
        let states = if states.is_empty() { String::new() } else { format!(" in {}", states.join(", ")) };
        json!({ "id": self.thread_of(inspector, instance), "name": format!("{}{name}{states}", inspector.label(instance)) })
    }

    fn threads(&mut self, inspector: &mut Inspector) -> Value {
        let is_idle = inspector.stack(InstanceId::MAIN).is_empty();
        let mut instances: Vec<InstanceId> =
            inspector.instances().skip(usize::from(is_idle)).take(MOST_THREADS).collect();
        for instance in inspector.stopped_in().into_iter().chain([inspector.focus()]) {
            instances.extend((!instances.contains(&instance)).then_some(instance));
        }
        json!({ "threads": instances.into_iter().map(|it| self.thread(inspector, it)).collect::<Value>() })
    }

    fn instances(&mut self, inspector: &Inspector, query: &str) -> Value {
        let query = query.to_lowercase();
        let matches = |&instance: &InstanceId| {
            let (name, states) = inspector.describe(instance);
            [inspector.label(instance), name].iter().chain(&states).any(|it| it.to_lowercase().contains(&query))
        };
        let found = inspector.instances().skip(1).filter(matches).take(MOST_INSTANCES);
        json!({ "instances": found.map(|it| self.thread(inspector, it)).collect::<Value>() })
    }

    fn stack_trace(&mut self, inspector: &mut Inspector, arguments: &Arguments) -> Answer {
        let stack = inspector.stack(self.instance_of(inspector, arguments.thread_id)?);
        let levels = if arguments.levels == 0 { usize::MAX } else { arguments.levels };
        let frames = stack.iter().skip(arguments.start_frame).take(levels).map(|call| {
            self.calls.push(call.id);
            let mut frame = json!({ "id": self.calls.len(), "name": call.name, "line": 0, "column": 0 });
            self.counting.write(inspector.program(), &call.location, &mut frame);
            frame
        });
        Ok(json!({ "stackFrames": frames.collect::<Value>(), "totalFrames": stack.len() }))
    }
}
