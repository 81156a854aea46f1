//! An editor on a project that is written as one string.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::client::{self, Client, offset, position};
use crate::support;

/// Marks the cursor in a piece of text.
pub const CURSOR: char = '‸';

pub struct Editor {
    pub client: Client,
    folder: tempfile::TempDir,
    /// The document that is open, which is the fixture's first file.
    pub uri: String,
    pub text: String,
    pub version: usize,
}

/// Each `//- path` line starts a file. What stands before the first is `main.vs`.
pub fn files(fixture: &str) -> Vec<(&str, &str)> {
    let mut parts = fixture.split("//- ");
    let main = parts.next().filter(|text| !text.is_empty()).map(|text| ("main.vs", text));
    main.into_iter().chain(parts.map(|part| part.split_once('\n').unwrap())).collect()
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn apply(text: &str, edits: &Value) -> String {
    let span = |edit: &Value| offset(text, &edit["range"]["start"])..offset(text, &edit["range"]["end"]);
    let (mut edits, mut edited) = (items(edits).to_vec(), text.to_owned());
    edits.sort_by_key(|edit| span(edit).start);
    edits.iter().rev().for_each(|edit| edited.replace_range(span(edit), string(&edit["newText"])));
    edited
}

/// The line on which a range starts, with the range between `«` and `»`.
pub fn marked(text: &str, range: &Value) -> String {
    let (start, end) = (offset(text, &range["start"]), offset(text, &range["end"]));
    let before = text[..start].rsplit('\n').next().unwrap().trim_start();
    format!("{before}«{}»{}", &text[start..end], text[end..].lines().next().unwrap_or_default())
}

impl Editor {
    pub fn open(fixture: &str) -> Editor {
        Editor::with(fixture, client::full_capabilities())
    }

    pub fn with(fixture: &str, capabilities: Value) -> Editor {
        let files = files(fixture);
        let folder = support::folder(&files);
        let mut client = Client::start(Some(folder.path()), capabilities);
        let (uri, text) = (client::uri(&folder.path().join(files[0].0)), files[0].1.to_owned());
        client.open(&uri, &text);
        Editor { client, folder, uri, text, version: 0 }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A file's name in the project, and its text.
    pub fn file(&self, uri: &str) -> (String, String) {
        let path = uri.parse::<versa_lsp::lsp::Uri>().unwrap().to_file_path().unwrap().into_owned();
        let text = if uri == self.uri { self.text.clone() } else { std::fs::read_to_string(&path).unwrap() };
        (path.strip_prefix(self.folder.path()).unwrap().display().to_string().replace('\\', "/"), text)
    }

    pub fn replace(&mut self, span: std::ops::Range<usize>, text: &str) {
        let range = json!({ "start": position(&self.text, span.start), "end": position(&self.text, span.end) });
        self.text.replace_range(span, text);
        self.version += 1;
        self.client.change(&self.uri, self.version, json!([{ "range": range, "text": text }]));
    }

    pub fn set_text(&mut self, text: &str) {
        self.replace(0..self.text.len(), text);
    }

    /// The offset of the cursor in the first place that reads like `needle`.
    pub fn find(&self, needle: &str) -> usize {
        let start = self.text.find(&needle.replace(CURSOR, "")).unwrap_or_else(|| panic!("no `{needle}` in the text"));
        start + needle.find(CURSOR).unwrap_or(0)
    }

    pub fn try_ask(&mut self, method: &str, mut params: Value) -> Result<Value, Value> {
        params["textDocument"] = json!({ "uri": self.uri });
        self.client.try_request(&format!("textDocument/{method}"), params)
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.try_ask(method, params).unwrap_or_else(|error| panic!("{method} failed: {error}\n{}", self.text))
    }

    pub fn ask_at(&mut self, method: &str, offset: usize) -> Value {
        self.ask(method, json!({ "position": position(&self.text, offset), "context": { "includeDeclaration": true, "triggerKind": 1, "isRetrigger": false } }))
    }

    pub fn ask_about_all(&mut self, method: &str) -> Value {
        let range = json!({ "start": position(&self.text, 0), "end": position(&self.text, self.text.len()) });
        self.ask(method, json!({ "range": range, "context": { "diagnostics": [] }, "options": { "tabSize": 4, "insertSpaces": true } }))
    }

    pub fn diagnostics(&mut self) -> Vec<Value> {
        self.client.diagnostics(&self.uri, self.version)
    }

    /// Waits until the diagnostics shown for a file have exactly these codes.
    pub fn await_codes(&mut self, name: &str, codes: &[&str]) {
        let uri = client::uri(&self.path(name));
        let shown = |client: &Client| {
            let published = client.published.get(&uri);
            published.is_some_and(|it| {
                items(&it["diagnostics"]).iter().map(|it| string(&it["code"])).eq(codes.iter().copied())
            })
        };
        while !shown(&self.client) {
            self.client.receive();
        }
    }
}
