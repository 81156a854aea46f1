//! A client of `versa lsp`, which speaks the protocol as an editor does.

#![allow(dead_code, reason = "the tests and the benchmark each use their own part of this")]

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};
use versa_lsp::lsp::Uri;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    pub server: Child,
    input: ChildStdin,
    messages: Receiver<Value>,
    next_id: u64,
    /// The last publication for each document.
    pub published: BTreeMap<String, Value>,
    /// The server's own requests so far. Each has been answered.
    pub asked: Vec<Value>,
}

pub fn uri(path: &Path) -> String {
    Uri::from_file_path(path).unwrap().as_str().into()
}

pub fn frame(body: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

/// What a modern editor can do.
pub fn full_capabilities() -> Value {
    json!({
        "textDocument": {
            "completion": { "completionItem": { "snippetSupport": true } },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            "semanticTokens": { "augmentsSyntaxTokens": true, "requests": {}, "tokenTypes": [], "tokenModifiers": [], "formats": [] },
        },
        "workspace": { "workspaceEdit": { "documentChanges": true }, "didChangeWatchedFiles": { "dynamicRegistration": true } },
    })
}

/// The position of a byte, worked out without the server's code.
pub fn position(text: &str, offset: usize) -> Value {
    let line_start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    json!({ "line": text[..offset].matches('\n').count(), "character": text[line_start..offset].encode_utf16().count() })
}

pub fn offset(text: &str, position: &Value) -> usize {
    let number = |name: &str| position[name].as_u64().unwrap() as usize;
    let start: usize = text.split_inclusive('\n').take(number("line")).map(str::len).sum();
    let units: Vec<u16> = text[start..].encode_utf16().take(number("character")).collect();
    start + String::from_utf16(&units).unwrap().len()
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        output.read_line(&mut header).ok().filter(|&count| count > 0)?;
    }
    let mut body = vec![0; header.trim().strip_prefix("Content-Length: ")?.parse().ok()?];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

impl Client {
    /// Starts a server and says nothing to it.
    pub fn spawn() -> Client {
        let mut command = Command::new(env!("CARGO_BIN_EXE_versa"));
        command.args(["lsp", "--stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let (input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, messages) = channel();
        std::thread::spawn(move || std::iter::from_fn(|| read_message(&mut output)).try_for_each(|it| sender.send(it)));
        Client { server, input, messages, next_id: 0, published: BTreeMap::new(), asked: Vec::new() }
    }

    pub fn start(folder: Option<&Path>, capabilities: Value) -> Client {
        let mut client = Client::spawn();
        client.request("initialize", json!({ "rootUri": folder.map(uri), "capabilities": capabilities }));
        client.notify("initialized", json!({}));
        client
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.input.write_all(bytes.as_ref()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(frame(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string()));
    }

    /// Gives the request's id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.next_id += 1;
        self.write(frame(
            &json!({ "jsonrpc": "2.0", "id": self.next_id, "method": method, "params": params }).to_string(),
        ));
        self.next_id
    }

    pub fn receive(&mut self) -> Value {
        let message = self.messages.recv_timeout(PATIENCE).expect("the server has stopped talking");
        if message["method"] == "textDocument/publishDiagnostics" {
            self.published.insert(message["params"]["uri"].as_str().unwrap().into(), message["params"].clone());
        } else if message.get("method").is_some() && message.get("id").is_some() {
            self.write(frame(&json!({ "jsonrpc": "2.0", "id": message["id"], "result": null }).to_string()));
            self.asked.push(message.clone());
        }
        message
    }

    /// The next answer, to whichever request.
    pub fn response(&mut self) -> Value {
        std::iter::repeat_with(|| self.receive()).find(|message| message.get("method").is_none()).unwrap()
    }

    /// The result, or the error.
    pub fn try_request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.send(method, params);
        let mut response = self.response();
        assert_eq!(response["id"], id);
        response.get_mut("result").map(Value::take).ok_or_else(|| response["error"].take())
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.try_request(method, params).unwrap_or_else(|error| panic!("{method} failed: {error}"))
    }

    pub fn open(&mut self, uri: &str, text: &str) {
        let document = json!({ "uri": uri, "languageId": "versa", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn change(&mut self, uri: &str, version: usize, changes: Value) {
        let document = json!({ "uri": uri, "version": version });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    }

    /// Waits for the diagnostics of one version of a document.
    pub fn diagnostics(&mut self, uri: &str, version: usize) -> Vec<Value> {
        while self.published.get(uri).is_none_or(|published| published["version"] != version) {
            self.receive();
        }
        self.published[uri]["diagnostics"].as_array().unwrap().clone()
    }

    /// Says `exit` with the input still open, and gives the status. The server must not have reported a panic.
    pub fn exit(mut self) -> i32 {
        self.notify("exit", Value::Null);
        let mut log = String::new();
        self.server.stderr.take().unwrap().read_to_string(&mut log).unwrap();
        assert_eq!(log, "");
        self.server.wait().unwrap().code().unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
        if let Some(mut log) = self.server.stderr.take() {
            let mut text = String::new();
            _ = log.read_to_string(&mut text);
            eprint!("{text}");
        }
    }
}
