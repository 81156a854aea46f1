//! Buttons above what can be run or drawn. Their commands are the client's; the document comes first in each.

use serde_json::Value;
use versa_lang::graph::GraphItem;
use versa_lang::script::ItemKind;

use crate::View;
use crate::lsp::{CodeLens, Command};

pub fn code_lenses(view: &View) -> Vec<CodeLens> {
    let Some(uri) = view.uri(view.file) else { return Vec::new() };
    let mut lenses = Vec::new();
    let mut add = |item: &GraphItem, title: &str, command: &str, name: Option<&str>| {
        let arguments = [uri.as_str()].into_iter().chain(name).map(Value::from).collect();
        let command = Some(Command::new(title.into(), command.into(), Some(arguments)));
        lenses.push(CodeLens { range: view.lines.range(item.head), command, data: None });
    };
    for item in &view.script().items {
        match &item.kind {
            ItemKind::Function(function) if function.name.name == "main" => add(item, "Run", "versa.run", None),
            ItemKind::Machine(machine) => add(item, "Run", "versa.run", Some(&machine.name.name)),
            ItemKind::Test(test) => add(item, "Run test", "versa.test", Some(&test.name)),
            _ => {}
        }
        // The picture's name, as `versa render --only` takes it.
        let picture = match &item.kind {
            ItemKind::Function(function) => format!("fn {}", function.name.name),
            ItemKind::Machine(machine) | ItemKind::Behaviour(machine) => machine.name.name.to_string(),
            _ => continue,
        };
        add(item, "Show graph", "versa.showGraph", Some(&picture));
    }
    if let Some(first) = view.script().items.first() {
        add(first, "Convert…", "versa.convert", None);
    }
    lenses
}
