//! Messages to and from an editor: their framing, and the opening of a session.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const LARGEST_MESSAGE: u64 = 16 << 20;
const LONGEST_HEADER: u64 = 1024;

/// What an editor asks for.
#[derive(Clone, Debug, Deserialize)]
pub struct Request {
    seq: i64,
    /// Such as `launch`.
    pub command: String,
    #[serde(default)]
    arguments: Value,
}

/// Writes responses and events. Its clones write to the same editor.
#[derive(Clone)]
pub struct Sender(Arc<Mutex<Line>>);

struct Line {
    /// None once a write has failed.
    to: Option<Box<dyn Write + Send>>,
    seq: i64,
}

/// An editor that has asked to launch or to attach, and waits for the answer.
pub struct Connection {
    /// The `launch` or `attach`.
    pub opening: Request,
    /// For the answer, and for the scripts' output.
    pub sender: Sender,
    pub(super) initialize: Request,
    pub(super) requests: Receiver<Request>,
}

fn invalid(cause: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.to_string())
}

/// None at the end of the input.
fn read_message<T: DeserializeOwned>(from: &mut impl BufRead) -> io::Result<Option<T>> {
    let (mut header, mut length) = (from.by_ref().take(LONGEST_HEADER), None);
    loop {
        let mut line = String::new();
        if header.read_line(&mut line)? == 0 {
            return if header.limit() == LONGEST_HEADER { Ok(None) } else { Err(invalid("a header doesn't end")) };
        }
        match line.trim_end().split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => length = value.trim().parse().ok(),
            Some(_) => {}
            None if line.trim_end().is_empty() => break,
            None => return Err(invalid("this is not the Debug Adapter Protocol")),
        }
    }
    let length: u64 = length.ok_or_else(|| invalid("a message has no Content-Length"))?;
    if length > LARGEST_MESSAGE {
        return Err(invalid("a message is larger than 16 MiB"));
    }
    let mut content = Vec::new();
    from.take(length).read_to_end(&mut content)?;
    serde_json::from_slice(&content).map(Some).map_err(invalid)
}

impl Request {
    /// Its arguments, or what is wrong with them.
    pub fn arguments<T: DeserializeOwned>(&self) -> Result<T, String> {
        let none = json!({});
        let arguments = if self.arguments.is_null() { &none } else { &self.arguments };
        T::deserialize(arguments).map_err(|error| format!("in the arguments of `{}`: {error}", self.command))
    }

    fn to_message(&self) -> Value {
        json!({ "type": "request", "seq": self.seq, "command": self.command, "arguments": self.arguments })
    }
}

impl Sender {
    fn new(to: impl Write + Send + 'static) -> Sender {
        Sender(Arc::new(Mutex::new(Line { to: Some(Box::new(to)), seq: 0 })))
    }

    fn write(&self, mut message: Value, is_numbered_here: bool) {
        let line = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        line.seq += 1;
        if is_numbered_here {
            message["seq"] = line.seq.into();
        }
        let content = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{content}", content.len());
        line.to.take_if(|to| to.write_all(framed.as_bytes()).and_then(|()| to.flush()).is_err());
    }

    pub(super) fn is_closed(&self) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).to.is_none()
    }

    /// Answers with a body, or refuses with a sentence for the user.
    pub fn respond(&self, request: &Request, outcome: Result<Value, String>) {
        let mut response = json!({ "type": "response", "request_seq": request.seq, "command": request.command, "success": outcome.is_ok() });
        match outcome {
            Ok(body) => response["body"] = body,
            Err(message) => (response["message"], response["body"]) = (message.into(), json!({})),
        }
        self.write(response, true);
    }

    /// Sends an event.
    pub fn event(&self, event: &str, body: Value) {
        self.write(json!({ "type": "event", "event": event, "body": body }), true);
    }

    /// Adds text to the editor's console. The categories are `stdout`, `stderr` and `console`.
    pub fn output(&self, category: &str, text: &str) {
        self.event("output", json!({ "category": category, "output": text }));
    }
}

impl Connection {
    /// Answers `initialize` and reads on to a `launch` or `attach`. Gives none if the editor leaves before that.
    pub fn open(from: impl Read + Send + 'static, to: impl Write + Send + 'static) -> io::Result<Option<Connection>> {
        Connection::open_if(from, to, |_| Ok(()))
    }

    /// Nothing more is read from an editor whose opening isn't admitted.
    pub(super) fn open_if(
        from: impl Read + Send + 'static,
        to: impl Write + Send + 'static,
        admit: impl FnOnce(&Request) -> Result<(), String>,
    ) -> io::Result<Option<Connection>> {
        let (mut from, sender) = (BufReader::new(from), Sender::new(to));
        let mut expect = |commands: &[&str]| -> io::Result<Option<Request>> {
            let Some(request) = read_message::<Request>(&mut from)? else { return Ok(None) };
            match request.command.as_str() {
                command if commands.contains(&command) => return Ok(Some(request)),
                "disconnect" => sender.respond(&request, Ok(json!({}))),
                _ => sender.respond(&request, Err(format!("`{}` has to come first", commands.join("` or `")))),
            }
            Ok(None)
        };
        let Some(initialize) = expect(&["initialize"])? else { return Ok(None) };
        sender.respond(&initialize, Ok(capabilities()));
        let Some(opening) = expect(&["launch", "attach"])? else { return Ok(None) };
        if let Err(refusal) = admit(&opening) {
            sender.respond(&opening, Err(refusal));
            return Ok(None);
        }
        let ((queue, requests), errors) = (mpsc::channel(), sender.clone());
        std::thread::Builder::new().name("versa-dap-reader".into()).spawn(move || {
            loop {
                match read_message(&mut from) {
                    Ok(Some(request)) => _ = queue.send(request),
                    Ok(None) => break,
                    Err(error) => break errors.output("console", &format!("the connection is broken: {error}\n")),
                }
            }
        })?;
        Ok(Some(Connection { opening, sender, initialize, requests }))
    }

    /// After a refusal: refuses all else too, until the editor disconnects.
    pub fn wait_for_end(self) {
        for request in &self.requests {
            if request.command == "disconnect" {
                return self.sender.respond(&request, Ok(json!({})));
            }
            self.sender.respond(&request, Err("nothing is running".into()));
        }
    }

    /// Passes the session on to a game's [`DebugServer`](super::DebugServer) on this computer, until either side ends it.
    pub fn forward(self, port: u16) {
        let connected = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).and_then(|game| {
            game.set_nodelay(true)?;
            Ok((BufReader::new(game.try_clone()?), Sender::new(game.try_clone()?), game))
        });
        let (mut from_game, to_game, game) = match connected {
            Ok(connected) => connected,
            Err(error) => {
                return self.sender.respond(&self.opening, Err(format!("no game listens on port {port}: {error}")));
            }
        };
        let Connection { opening, sender, initialize, requests } = self;
        let first = [initialize, opening.clone()];
        std::thread::spawn(move || {
            first.into_iter().chain(requests).for_each(|request| to_game.write(request.to_message(), false));
            _ = game.shutdown(std::net::Shutdown::Write);
        });
        let mut is_answered = false;
        while let Ok(Some(message @ Value::Object(_))) = read_message(&mut from_game) {
            is_answered |= message["command"] == "attach";
            if message["command"] != "initialize" {
                sender.write(message, true);
            }
        }
        match is_answered {
            true => sender.event("terminated", json!({})),
            false => sender.respond(&opening, Err(format!("what listens on port {port} is not a Versa game"))),
        }
    }
}

fn capabilities() -> Value {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsHitConditionalBreakpoints": true,
        "supportsLogPoints": true,
        "supportsEvaluateForHovers": true,
        "supportsStepBack": true,
        "supportsSetVariable": true,
        "supportsExceptionInfoRequest": true,
        "supportsDelayedStackTraceLoading": true,
        "exceptionBreakpointFilters": [{ "filter": "faults", "label": "Run-time errors", "default": true }],
    })
}
