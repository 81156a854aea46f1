//! The requests of a graph editor.

mod charts;
mod flows;
mod graph_files;
mod pictures;
mod random_charts;
mod random_flows;

use serde_json::{Value, json};

use crate::editor::{Editor, apply, items, string};

/// A graph editor on one picture of a document. It applies the server's edits, as the real one does.
pub struct Canvas {
    pub editor: Editor,
    pub address: String,
    pub view: Value,
    pub folded: Vec<String>,
}

impl Canvas {
    pub fn open(fixture: &str, address: &str) -> Canvas {
        let mut canvas =
            Canvas { editor: Editor::open(fixture), address: String::new(), view: Value::Null, folded: Vec::new() };
        canvas.show(address);
        canvas
    }

    pub fn reset(&mut self, text: &str, address: &str) {
        self.editor.set_text(text);
        self.show(address);
    }

    pub fn ask(&mut self, request: &str, mut params: Value) -> Value {
        let common = json!({ "uri": self.editor.uri, "version": self.editor.version, "address": self.address, "folded": self.folded });
        for (key, value) in common.as_object().unwrap() {
            params.as_object_mut().unwrap().entry(key).or_insert(value.clone());
        }
        let answer = self.editor.client.try_request(&format!("versa/graph/{request}"), params.clone());
        answer.unwrap_or_else(|error| panic!("{error}\n{params}\n{}", self.editor.text))
    }

    pub fn show(&mut self, address: &str) {
        self.view = self.ask("view", json!({ "address": address }));
        assert!(self.view["refused"].is_null(), "{}\n{}", self.view, self.editor.text);
        self.address = string(&self.view["picture"]["address"]).into();
    }

    pub fn list(&self, name: &str) -> &[Value] {
        items(&self.view["picture"][name])
    }

    /// The node with a title, or `title#2` for the second of them in the text.
    pub fn node(&self, name: &str) -> &Value {
        let (title, number) =
            name.split_once('#').map_or((name, 1), |(title, number)| (title, number.parse().unwrap()));
        let mut found: Vec<&Value> = self.list("nodes").iter().filter(|node| node["title"] == title).collect();
        found.sort_by_key(|node| ["line", "character"].map(|part| node["range"]["start"][part].as_u64()));
        let titles: Vec<&Value> = self.list("nodes").iter().map(|node| &node["title"]).collect();
        found.get(number - 1).unwrap_or_else(|| panic!("no `{name}` among {}\n{}", json!(titles), self.editor.text))
    }

    /// Puts ids in place of each `@title`, and a pin in place of each `@title:pin`.
    pub fn resolve(&self, value: Value) -> Value {
        match value {
            Value::String(text) if text.starts_with('@') => match text[1..].rsplit_once(':') {
                Some((node, pin)) => json!({ "node": self.node(node)["id"], "pin": pin }),
                None => self.node(&text[1..])["id"].clone(),
            },
            Value::Array(list) => list.into_iter().map(|it| self.resolve(it)).collect(),
            Value::Object(fields) => fields.into_iter().map(|(key, it)| (key, self.resolve(it))).collect(),
            other => other,
        }
    }

    /// Gives the server's answer, or why it refused.
    pub fn try_edit(&mut self, edit: Value) -> Result<Value, String> {
        let mut edit = self.resolve(edit);
        edit.as_object_mut().unwrap().entry("address").or_insert(json!(self.address));
        edit["folded"] = json!(self.folded);
        let answer = self.ask("edit", json!({ "edit": edit }));
        if let Some(reason) = answer["refused"].as_str() {
            return Err(reason.into());
        }
        self.editor.set_text(&apply(&self.editor.text, &answer["edits"]));
        let follow = |id: &String| answer["renamed"][id].as_str().unwrap_or(id).to_owned();
        self.folded = self.folded.iter().map(follow).collect();
        self.show(&follow(&self.address));
        Ok(answer)
    }

    pub fn edit(&mut self, edit: Value) -> Value {
        self.try_edit(edit.clone())
            .unwrap_or_else(|reason| panic!("{edit} was refused: {reason}\n{}", self.editor.text))
    }

    /// Makes each edit in turn, and shows the text or the refusal after each.
    pub fn story(&mut self, edits: Value) -> String {
        let mut shown = String::new();
        for edit in items(&edits) {
            let outcome = self
                .try_edit(edit.clone())
                .map_or_else(|reason| format!("refused: {reason}\n"), |_| self.editor.text.clone());
            shown += &format!("--- {edit}\n{}\n", outcome.trim_end().replace('\r', "␍").replace('\t', "→   "));
        }
        shown
    }
}

/// The stories of several texts, each as its text, its picture's address and its edits.
pub fn stories(cases: Value) -> String {
    let mut canvas = Canvas::open("//- main.vs\n", "");
    let story = |case: &Value| {
        canvas.reset(string(&case[0]), string(&case[1]));
        format!("=== {}\n{}\n", string(&case[0]).trim_end().replace('\r', "␍"), canvas.story(case[2].clone()))
    };
    items(&cases).iter().map(story).collect()
}

/// The same script as people might leave it: not formatted, and with other line endings and indentation.
pub fn untidy(text: &str, random: &mut fastrand::Rng) -> String {
    let text = match random.u8(..3) {
        0 => return text.into(),
        1 => text.replace("    ", "\t").replace(" {\n", "  { \n"),
        _ => text.replace("    ", "  ").replace("\n\n", "\n\n\n"),
    };
    let text = if random.bool() { text.replace('\n', "\r\n") } else { text };
    format!("{}{}", if random.bool() { "\u{FEFF}" } else { "" }, if random.bool() { text.trim_end() } else { &text })
}

/// The first few seeds, or the range in `VERSA_GRAPH_SEEDS`. Each is printed, for the report of a failure.
pub fn seeds(usual: u64) -> impl Iterator<Item = fastrand::Rng> {
    let asked = std::env::var("VERSA_GRAPH_SEEDS").unwrap_or(format!("0..{usual}"));
    let (first, end) = asked.split_once("..").unwrap();
    (first.parse().unwrap()..end.parse().unwrap()).inspect(|seed| println!("seed {seed}")).map(fastrand::Rng::with_seed)
}
