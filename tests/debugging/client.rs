//! An editor's side of `versa dap`.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

/// How long anything may take on a busy machine. No test measures time.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Ends the process when a test does.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Client {
    pub process: Process,
    messages: Receiver<Value>,
    events: VecDeque<Value>,
    seq: u64,
    pub output: String,
    pub script: PathBuf,
    pub thread: Value,
    pub frames: Vec<Value>,
}

impl Client {
    pub fn start(script: PathBuf) -> Client {
        let mut command = Command::new(env!("CARGO_BIN_EXE_versa"));
        let mut child = command.arg("dap").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut from, (queue, messages)) = (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            let mut header = String::new();
            while from.read_line(&mut header).unwrap() > 0 && from.read_line(&mut header).unwrap() > 0 {
                let mut content = vec![0; header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
                from.read_exact(&mut content).unwrap();
                _ = queue.send(serde_json::from_slice(&content).unwrap());
                header.clear();
            }
        });
        let (events, seq, output, thread, frames) = Default::default();
        let mut client = Client { process: Process(child), messages, events, seq, output, script, thread, frames };
        assert_eq!(client.ask("initialize", json!({ "adapterID": "versa" }))["supportsStepBack"], true);
        client
    }

    /// Launches the script with these breakpoints, and lets it run.
    pub fn launch(script: PathBuf, mut arguments: Value, breakpoints: Value) -> Client {
        arguments["program"] = json!(script);
        let mut client = Client::start(script);
        client.ask("launch", arguments);
        client.event("initialized");
        client.set_breakpoints(breakpoints);
        client.ask("configurationDone", json!({}));
        client
    }

    fn next(&mut self) -> Value {
        let message = self.messages.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("silence after\n{}", self.output));
        self.output += message["body"]["output"].as_str().unwrap_or_default();
        message
    }

    pub fn try_ask(&mut self, command: &str, arguments: Value) -> Result<Value, String> {
        self.seq += 1;
        let request = json!({ "seq": self.seq, "type": "request", "command": command, "arguments": arguments });
        let (to, request) = (self.process.0.stdin.as_mut().unwrap(), request.to_string());
        write!(to, "Content-Length: {}\r\n\r\n{request}", request.len()).unwrap();
        loop {
            match self.next() {
                event if event["type"] == "event" => self.events.push_back(event),
                response => {
                    assert_eq!((&response["request_seq"], &response["command"]), (&json!(self.seq), &json!(command)));
                    let refusal = response["message"].as_str().map(str::to_owned);
                    return refusal.map_or(Ok(response["body"].clone()), Err);
                }
            }
        }
    }

    #[track_caller]
    pub fn ask(&mut self, command: &str, arguments: Value) -> Value {
        self.try_ask(command, arguments).unwrap()
    }

    /// The body of the next event of this name. Those before it are dropped.
    pub fn event(&mut self, name: &str) -> Value {
        loop {
            let event = self.events.pop_front().unwrap_or_else(|| self.next());
            if event["event"] == name {
                return event["body"].clone();
            }
            assert_ne!(event["event"], "terminated", "it has ended before `{name}`:\n{}", self.output);
        }
    }

    pub fn set_breakpoints(&mut self, breakpoints: Value) -> Value {
        let arguments = json!({ "source": { "path": self.script }, "breakpoints": breakpoints });
        self.ask("setBreakpoints", arguments)["breakpoints"].take()
    }

    /// Waits for a stop, and gives its cause and its call stack.
    pub fn stop(&mut self) -> String {
        let stopped = self.event("stopped");
        self.thread = stopped["threadId"].clone();
        let trace = self.ask("stackTrace", json!({ "threadId": self.thread }));
        self.frames = trace["stackFrames"].as_array().unwrap().clone();
        let call = |it: &Value| format!("{} {}:{}", it["name"].as_str().unwrap(), it["line"], it["column"]);
        let calls: Vec<String> = self.frames.iter().map(call).collect();
        format!("{}: {}", stopped["description"].as_str().unwrap(), calls.join(" < "))
    }

    pub fn go(&mut self, command: &str) -> String {
        self.go_with(command, json!({}))
    }

    pub fn go_with(&mut self, command: &str, mut arguments: Value) -> String {
        arguments["threadId"] = self.thread.clone();
        self.ask(command, arguments);
        self.stop()
    }

    /// The value, or else the refusal, as if typed into the console.
    pub fn evaluate(&mut self, call: usize, expression: &str) -> String {
        let arguments = json!({ "expression": expression, "frameId": self.frames[call]["id"], "context": "repl" });
        self.try_ask("evaluate", arguments).map_or_else(|refusal| refusal, |it| it["result"].as_str().unwrap().into())
    }

    pub fn scopes(&mut self, call: usize) -> Vec<Value> {
        self.ask("scopes", json!({ "frameId": self.frames[call]["id"] }))["scopes"].as_array().unwrap().clone()
    }

    pub fn inside(&mut self, holder: &Value) -> Vec<Value> {
        let arguments = json!({ "variablesReference": holder["variablesReference"] });
        self.ask("variables", arguments)["variables"].as_array().unwrap().clone()
    }

    /// A line for each scope but the entity's.
    pub fn variables(&mut self, call: usize) -> String {
        let show = |it: &Value| format!("{} = {}", it["name"].as_str().unwrap(), it["value"].as_str().unwrap());
        let scopes = self.scopes(call).into_iter().filter(|scope| scope["name"] != "Entity");
        let line = |scope: Value| {
            let variables: Vec<String> = self.inside(&scope).iter().map(show).collect();
            format!("  {}: {}\n", scope["name"].as_str().unwrap(), variables.join(", "))
        };
        scopes.map(line).collect()
    }
}
