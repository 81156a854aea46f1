//! What each node's box shows, and how large it is.

use super::pins::{self, Typing};
use super::structure::{Feed, Structure};
use super::{CHIP_PADDING, Category, HEADER_HEIGHT, NodeView, PIN_INSET, Pin, PinContent, PinView, Shape};
use crate::graph::{FlowGraph, NodeId, NodeKind, OutputId, Source};
use crate::layout::{LINE_HEIGHT, Rect, largest, text_width};
use crate::words;

const ROW_HEIGHT: f64 = 22.0;
const PILL_HEIGHT: f64 = 24.0;
/// Between the left and the right text of a row.
const MIDDLE_GAP: f64 = 10.0;
const COLUMNS: usize = 44;
const NOTE_COLUMNS: usize = 30;

/// A box for each of [`Structure::shown`], all at the origin.
pub fn boxes(graph: &FlowGraph, structure: &Structure, caption: &str, typing: Option<Typing>) -> Vec<NodeView> {
    let builder = Builder { graph, structure, typing, is_read: read_outputs(graph) };
    let view = |(index, &id): (usize, &NodeId)| {
        let mut view = builder.node(id, caption, index >= structure.live);
        measure(&mut view);
        view
    };
    structure.shown.iter().enumerate().map(view).collect()
}

fn read_outputs(graph: &FlowGraph) -> rustc_hash::FxHashSet<OutputId> {
    graph.nodes.iter().flat_map(|node| &node.inputs).filter_map(|input| input.link()).collect()
}

struct Builder<'a> {
    graph: &'a FlowGraph,
    structure: &'a Structure,
    typing: Option<Typing<'a>>,
    is_read: rustc_hash::FxHashSet<OutputId>,
}

fn pin(pin: Pin, label: &str, is_linked: bool) -> PinView {
    let content = if is_linked { PinContent::Linked } else { PinContent::Unlinked };
    PinView { pin, label: words::cut(label, COLUMNS), ty: None, content, y: 0.0 }
}

impl Builder<'_> {
    fn node(&self, id: NodeId, caption: &str, loose: bool) -> NodeView {
        use NodeKind::*;
        let (graph, node) = (self.graph, &self.graph[id]);
        let feeds = &self.structure.feeds[id.index()];
        let shows_path = feeds.first() == Some(&Feed::Inline) && node.inputs[0].link().is_some();
        let (title, hidden_inputs) = match node.kind {
            Entry => (caption.to_owned(), 0),
            Set { .. } if shows_path => (format!("{} {}", words::value(graph, &node.inputs[0]), words::title(node)), 1),
            Field { .. } if shows_path => (words::summary(graph, id), 1),
            _ => (words::title(node), 0),
        };

        let mut inputs = Vec::new();
        if node.executed && id != graph.entry {
            let is_head = self.structure.previous[id.index()].is_none();
            inputs.push(pin(Pin::Execution(0), "", !(loose && is_head)));
        }
        // A `match` shows its cases at its exits.
        let is_shown =
            |&input: &usize| input == 0 || !matches!(node.kind, Match { .. }) || feeds[input] != Feed::Inline;
        inputs.extend((hidden_inputs..node.inputs.len()).filter(is_shown).map(|input| self.input(id, input)));

        let shape = match node.kind {
            _ if node.executed => Shape::Card,
            _ if inputs.is_empty() && !node.kind.is_call() => Shape::Pill,
            Field { .. } | Index | Unary(_) | Binary(_) | Cast { .. } | Is { .. } | Relay { .. } => Shape::Operator,
            _ => Shape::Card,
        };
        let pin_notes = node.inputs.iter().map(|input| &input.notes).chain(node.exits.iter().map(|exit| &exit.notes));
        let strays = graph.notes.iter().filter(|_| id == graph.entry);
        let comments = [&node.notes].into_iter().chain(pin_notes).flat_map(words::comments).chain(strays);
        NodeView {
            id: id.0,
            title: words::cut(&title, COLUMNS),
            shape,
            category: category(&node.kind, node.executed),
            rect: Rect::default(),
            inputs,
            outputs: self.outputs(id),
            notes: words::note_lines(comments, NOTE_COLUMNS),
            loose,
        }
    }

    fn input(&self, id: NodeId, index: usize) -> PinView {
        let input = &self.graph[id].inputs[index];
        let text = || words::cut(&words::value(self.graph, input), COLUMNS);
        let content = match (&input.source, self.structure.feeds[id.index()][index]) {
            (Source::Missing, _) => PinContent::Unlinked,
            (_, Feed::Inline) => PinContent::Constant(text()),
            (&Source::Link(output), Feed::Name) => {
                PinContent::Local(text(), self.typing.and_then(|typing| typing.output(self.graph, output)))
            }
            _ => PinContent::Linked,
        };
        let label = pins::input_label(self.graph, id, index, self.typing);
        let ty = self.typing.and_then(|typing| typing.input(id, index));
        PinView { ty, content, ..pin(Pin::Data(index as u32), &label, true) }
    }

    /// The exits, then the data outputs.
    fn outputs(&self, id: NodeId) -> Vec<PinView> {
        let node = &self.graph[id];
        let exits = node.exits.iter().zip(pins::exit_labels(self.graph, id)).zip(0..);
        let exits = exits.map(|((exit, label), index)| pin(Pin::Execution(index), &label, !exit.links.is_empty()));
        let count = if node.executed { node.outputs.len() as u32 } else { 1 };
        let data = (0..count).map(|index| {
            let output = OutputId { node: id, index };
            let name = words::output_name(self.graph, output).unwrap_or(if node.executed { "_" } else { "" });
            let ty = self.typing.and_then(|typing| typing.output(self.graph, output));
            PinView { ty, ..pin(Pin::Data(index), name, self.is_read.contains(&output)) }
        });
        exits.chain(data).collect()
    }
}

fn category(kind: &NodeKind, executed: bool) -> Category {
    use NodeKind::*;
    match kind {
        Entry | Request { .. } => Category::Event,
        Local { .. } | Set { .. } | Name(_) | This | Field { .. } => Category::Variable,
        Wait { .. } | WaitFrame | WaitUntil | WaitOn { .. } | During => Category::Time,
        Send { .. } | Spawn { .. } => Category::Message,
        _ if !executed => Category::Value,
        Call { .. } | Method { .. } | Custom(_) => Category::Call,
        _ => Category::Flow,
    }
}

/// The width of a pin's label and chip.
fn pin_width(pin: &PinView) -> f64 {
    let label = text_width(&pin.label);
    match &pin.content {
        PinContent::Constant(text) | PinContent::Local(text, _) => {
            label + text_width(text) + CHIP_PADDING * if label > 0.0 { 3.0 } else { 2.0 }
        }
        _ => label,
    }
}

fn side_by_side(left: f64, right: f64) -> f64 {
    left + right + if left > 0.0 && right > 0.0 { MIDDLE_GAP } else { 0.0 }
}

/// Gives the box its size, and each pin its height in it.
fn measure(view: &mut NodeView) {
    let title = text_width(&view.title);
    let (width, height) = if view.shape == Shape::Card {
        let is_in_header = |pins: &[PinView]| usize::from(matches!(pins, [PinView { pin: Pin::Execution(_), .. }, ..]));
        let (inputs, outputs) = (is_in_header(&view.inputs), is_in_header(&view.outputs));
        // A pulled card's output goes in its title bar too, which keeps a tree of them flat.
        let outputs = if matches!(view.outputs[..], [PinView { pin: Pin::Data(_), .. }]) { 1 } else { outputs };
        let (header_inputs, inputs) = view.inputs.split_at_mut(inputs);
        let (header_outputs, outputs) = view.outputs.split_at_mut(outputs);
        let header = side_by_side(title, largest(header_outputs.iter().map(pin_width)));
        header_inputs.iter_mut().chain(header_outputs).for_each(|pin| pin.y = HEADER_HEIGHT / 2.0);
        let rows = inputs.len().max(outputs.len());
        let width_at = |pins: &[PinView], row: usize| pins.get(row).map_or(0.0, pin_width);
        let widest = largest((0..rows).map(|row| side_by_side(width_at(inputs, row), width_at(outputs, row))));
        stack(inputs, HEADER_HEIGHT + 2.0);
        stack(outputs, HEADER_HEIGHT + 2.0);
        (header.max(widest).max(40.0), HEADER_HEIGHT + if rows > 0 { rows as f64 * ROW_HEIGHT + 4.0 } else { 0.0 })
    } else {
        let height = PILL_HEIGHT.max(view.inputs.len() as f64 * ROW_HEIGHT + 4.0);
        stack(&mut view.inputs, 2.0);
        view.outputs[0].y = height / 2.0;
        let right = side_by_side(title, pin_width(&view.outputs[0]));
        (side_by_side(largest(view.inputs.iter().map(pin_width)), right).max(12.0), height)
    };
    let notes = if view.notes.is_empty() { 0.0 } else { view.notes.len() as f64 * LINE_HEIGHT + 8.0 };
    let width = width.max(largest(view.notes.iter().map(|line| text_width(line))));
    view.rect = Rect::sized(width + 2.0 * PIN_INSET, height + notes);
}

fn stack(pins: &mut [PinView], top: f64) {
    for (row, pin) in pins.iter_mut().enumerate() {
        pin.y = top + (row as f64 + 0.5) * ROW_HEIGHT;
    }
}
