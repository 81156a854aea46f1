//! Lays the JSON out for reading and for diffs: a line for each node and link, and no field that has its default.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::body::{links, mark_text};
use super::node::NodeRecord;
use crate::graph::FlowGraph;

/// In `declarations`, a body is a list of one number: its index in `graphs`. Nothing else there is a list of numbers.
pub fn write(mut declarations: Value, graphs: &[Arc<FlowGraph>]) -> Vec<u8> {
    prune(&mut declarations);
    let mut writer = Writer { out: Vec::new(), depth: 0, graphs };
    writer.value(&declarations);
    writer.out.push(b'\n');
    writer.out
}

fn prune(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(prune),
        Value::Object(fields) => fields.retain(|_, field| {
            crate::with_stack(|| prune(field));
            !matches!(field, Value::Null | Value::Bool(false)) && field.as_array().is_none_or(|items| !items.is_empty())
        }),
        _ => {}
    }
}

struct Writer<'a> {
    out: Vec<u8>,
    depth: usize,
    graphs: &'a [Arc<FlowGraph>],
}

impl Writer<'_> {
    fn compact(&mut self, value: &impl Serialize) {
        serde_json::to_writer(&mut self.out, value).expect("writing to memory can't fail");
    }

    fn new_line(&mut self) {
        self.out.push(b'\n');
        self.out.resize(self.out.len() + 2 * self.depth, b' ');
    }

    fn lines<T>(&mut self, brackets: &[u8; 2], items: impl IntoIterator<Item = T>, write: impl Fn(&mut Self, T)) {
        self.out.push(brackets[0]);
        self.depth += 1;
        let start = self.out.len();
        for item in items {
            self.out.extend((self.out.len() > start).then_some(b','));
            self.new_line();
            write(self, item);
        }
        self.depth -= 1;
        if self.out.len() > start {
            self.new_line();
        }
        self.out.push(brackets[1]);
    }

    fn key(&mut self, key: &str) {
        self.compact(&key);
        self.out.extend(b": ");
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Array(items) => match items.first().and_then(Value::as_u64) {
                Some(index) => self.graph(&self.graphs[index as usize]),
                None => self.lines(b"[]", items, Self::value),
            },
            Value::Object(fields) => self.lines(b"{}", fields, |this, (key, field)| {
                this.key(key);
                crate::with_stack(|| this.value(field));
            }),
            _ => self.compact(value),
        }
    }

    fn graph(&mut self, graph: &FlowGraph) {
        let extras = [("notes", graph.notes.len()), ("outline", graph.outline.len())];
        let extras = extras.into_iter().filter(|(_, count)| *count > 0).map(|(key, _)| key);
        self.lines(b"{}", ["nodes", "links"].into_iter().chain(extras), |this, key| {
            this.key(key);
            match key {
                "nodes" => this.lines(b"[]", graph.ids(), |this, id| this.compact(&NodeRecord::of(graph, id))),
                "links" => this.lines(b"[]", links(graph), |this, link| this.compact(&link)),
                "notes" => this.lines(b"[]", &graph.notes, Self::compact),
                _ => this.compact(&graph.outline.iter().map(|mark| mark_text(graph, mark)).collect::<Vec<_>>()),
            }
        });
    }
}
