//! Short texts for nodes, statements and comments. They are for reading, and are cut where they grow long.

mod declarations;

pub use declarations::{bodies, head};
use unicode_width::UnicodeWidthChar;

use crate::graph::{FlowGraph, Input, Node, NodeId, NodeKind, OutputId, Receiver, Source, TextPart};
use crate::script::{BinaryOp, Comment, Notes, UnaryOp};
use crate::syntax::{Precedence, literal};

/// The most columns that any one text takes.
const LONGEST: usize = 72;
/// How many nodes one text may visit, which bounds the recursion on deep or cyclic graphs.
const MOST_NODES: u32 = 40;

/// `text` on one line of at most `columns`, with an ellipsis if it was longer.
pub fn cut(text: &str, columns: usize) -> String {
    let (mut short, mut used) = (String::new(), 0);
    for character in text.chars().map(|character| if character.is_control() { ' ' } else { character }) {
        used += character.width().unwrap_or(0).max(1);
        if used > columns {
            short.pop();
            short.push('…');
            break;
        }
        short.push(character);
    }
    short
}

/// The words of `text`, in lines of at most `columns`.
pub fn wrap(text: &str, columns: usize) -> Vec<String> {
    let options = textwrap::Options::new(columns).wrap_algorithm(textwrap::WrapAlgorithm::FirstFit);
    textwrap::wrap(&cut(text, usize::MAX), options).into_iter().map(Into::into).collect()
}

pub fn comments(notes: &Notes) -> impl Iterator<Item = &Comment> {
    notes.before().iter().chain(notes.after())
}

/// A declaration's comments, without those that a blank line parts from it, such as the heading of its file.
pub fn own_comments(notes: &Notes) -> impl Iterator<Item = &Comment> {
    comments(notes).skip(notes.before().iter().rposition(|comment| comment.blank_after).map_or(0, |last| last + 1))
}

/// Comments without their marks, as wrapped lines.
pub fn note_lines<'a>(comments: impl IntoIterator<Item = &'a Comment>, columns: usize) -> Vec<String> {
    let bare = |comment: &'a Comment| match comment.text.strip_prefix("/*") {
        Some(inside) => inside.trim_end_matches("*/"),
        None => comment.text.trim_start_matches('/'),
    };
    let words: Vec<&str> = comments.into_iter().flat_map(|comment| bare(comment).split_whitespace()).collect();
    if words.is_empty() { Vec::new() } else { wrap(&words.join(" "), columns) }
}

pub fn output_name(graph: &FlowGraph, output: OutputId) -> Option<&str> {
    Some(&graph[output.node].outputs.get(output.index as usize)?.name.as_ref()?.name)
}

/// What a node is, without its inputs: `if`, `+`, `.len`.
pub fn title(node: &Node) -> String {
    use NodeKind::*;
    let dot = |optional: &bool| if *optional { "?." } else { "." };
    let word = match &node.kind {
        Entry => "start",
        Local { .. } if node.outputs.iter().any(|output| output.changeable) => "var",
        Local { .. } => "let",
        Set { op } => return format!("{}=", op.map_or("", BinaryOp::symbol)),
        If | Select => "if",
        IfLet => "if let",
        Match { .. } => "match",
        ForRange { .. } | ForEach => "for",
        While => "while",
        DoWhile => "do while",
        During => "during",
        Break => "break",
        Continue => "continue",
        Return => "return",
        Pass => "pass",
        Wait { real: false } => "wait",
        Wait { real: true } => "wait real",
        WaitFrame => "wait frame",
        WaitUntil => "wait until",
        WaitOn { message } => return format!("wait on {message}"),
        Send { message, to: Receiver::All } => return format!("send {message} to all"),
        Send { message, .. } => return format!("send {message}"),
        Request { target: state } => return format!("-> {state}"),
        Custom(custom) => &custom.kind,
        Call { function } => &function.name,
        Method { method: member, optional } | Field { field: member, optional } => {
            return format!("{}{}", dot(optional), member.name);
        }
        Spawn { machine, .. } => return format!("spawn {machine}"),
        Error => "?",
        Name(name) => name,
        This => "self",
        Index => "[ ]",
        Unary(op) => op.symbol(),
        Binary(op) => op.symbol(),
        Cast { ty, optional } => return format!("as{} {ty}", if *optional { "?" } else { "" }),
        Is { ty } => return format!("is {ty}"),
        List => "list",
        Map => "map",
        Text(parts) => return string(parts, |_| String::new()),
        Relay { .. } => "wire",
    };
    word.to_owned()
}

fn string(parts: &[TextPart], mut hole: impl FnMut(usize) -> String) -> String {
    let (mut text, mut holes) = (String::from('"'), 0..);
    for part in parts {
        match part {
            TextPart::Fixed { text: fixed, .. } => literal::escape(fixed, &mut text),
            TextPart::Hole { decimals } => {
                let decimals = decimals.map(|decimals| format!(":.{decimals}")).unwrap_or_default();
                text += &format!("{{{}{decimals}}}", hole(holes.next().unwrap_or_default()));
            }
        }
    }
    text + "\""
}

/// The expression that feeds an input.
pub fn value(graph: &FlowGraph, input: &Input) -> String {
    cut(&Writer { graph, nodes_left: MOST_NODES }.input(input, None), LONGEST)
}

/// A node with its inputs, as it might be written. A statement's blocks are left out.
pub fn summary(graph: &FlowGraph, node: NodeId) -> String {
    cut(&Writer { graph, nodes_left: MOST_NODES }.node(&graph[node]), LONGEST)
}

/// What a body gives, or else how it starts.
pub fn value_of(graph: &FlowGraph) -> String {
    let Some(&first) = graph[graph.entry].exits.first().and_then(|exit| exit.links.first()) else {
        return String::new();
    };
    match (&graph[first].kind, &graph[first].inputs[..]) {
        (NodeKind::Return, [result]) => value(graph, result),
        _ if graph[first].exits.iter().all(|exit| exit.links.is_empty()) => summary(graph, first),
        _ => summary(graph, first) + " …",
    }
}

struct Writer<'a> {
    graph: &'a FlowGraph,
    nodes_left: u32,
}

impl Writer<'_> {
    /// An input's value. As an operand of `user` it gets the parentheses that it needs.
    fn input(&mut self, input: &Input, user: Option<(&NodeKind, usize)>) -> String {
        let output = match &input.source {
            Source::Missing => return "_".into(),
            Source::Link(output) => *output,
            Source::Constant(constant) => return literal::spelled(constant),
        };
        let source = &self.graph[output.node];
        if let Some(name) = output_name(self.graph, output) {
            return name.into();
        }
        if source.executed || self.nodes_left == 0 {
            return "…".into();
        }
        self.nodes_left -= 1;
        let needs_parentheses = user.is_some_and(|(user, index)| {
            let groups_right = matches!(user, NodeKind::Binary(BinaryOp::Power | BinaryOp::OrElse));
            let (inner, outer) = (Precedence::of(&source.kind), Precedence::of(user));
            inner < outer || inner == outer && (index == 0) == groups_right
        });
        let text = self.node(source);
        if needs_parentheses { format!("({text})") } else { text }
    }

    fn list(&mut self, inputs: &[Input]) -> String {
        let argument = |input: &Input| {
            let name = input.name.as_ref().map(|name| format!("{}: ", name.name)).unwrap_or_default();
            format!("{name}{}{}", if input.by_ref { "ref " } else { "" }, self.input(input, None))
        };
        inputs.iter().take(LONGEST / 2).map(argument).collect::<Vec<_>>().join(", ")
    }

    fn node(&mut self, node: &Node) -> String {
        use NodeKind::*;
        let (title, inputs) = (title(node), &node.inputs[..]);
        let mut operand = |index: usize| self.input(&inputs[index], Some((&node.kind, index)));
        let names = || {
            let names = node.outputs.iter().map(|output| output.name.as_ref().map_or("_", |name| &name.name));
            names.collect::<Vec<_>>().join(", ")
        };
        let text = match &node.kind {
            Binary(_) => format!("{} {title} {}", operand(0), operand(1)),
            Unary(UnaryOp::Not) => format!("not {}", operand(0)),
            Unary(_) => format!("{title}{}", operand(0)),
            Cast { .. } | Is { .. } => format!("{} {title}", operand(0)),
            Field { .. } => format!("{}{title}", operand(0)),
            Method { .. } => format!("{}{title}({})", operand(0), self.list(&inputs[1..])),
            Index => format!("{}[{}]", operand(0), self.list(&inputs[1..])),
            Set { .. } => format!("{} {title} {}", self.list(&inputs[..1]), self.list(&inputs[1..])),
            Select => {
                let [condition, yes, no] = [0, 1, 2].map(|index| self.input(&inputs[index], None));
                format!("if {condition} {{ {yes} }} else {{ {no} }}")
            }
            List => format!("[{}]", self.list(inputs)),
            Map => if inputs.is_empty() { "{:}" } else { "{…}" }.into(),
            Text(parts) => string(parts, |index| self.input(&inputs[index], None)),
            Relay { .. } => self.list(inputs),
            Send { to: Receiver::Target, .. } | Spawn { on: true, .. } => {
                let (arguments, receiver) = inputs.split_at(inputs.len() - 1);
                match &node.kind {
                    Send { .. } if arguments.is_empty() => format!("{title} to {}", self.list(receiver)),
                    Send { .. } => format!("{title}({}) to {}", self.list(arguments), self.list(receiver)),
                    _ => format!("{title}({}) on {}", self.list(arguments), self.list(receiver)),
                }
            }
            Send { .. } if inputs.is_empty() => title,
            Send { message, to: Receiver::All } => format!("send {message}({}) to all", self.list(inputs)),
            Call { .. } | Spawn { .. } | Send { .. } | Custom(_) => format!("{title}({})", self.list(inputs)),
            Local { .. } | IfLet if !inputs.is_empty() => format!("{title} {} = {}", names(), self.list(inputs)),
            Local { .. } => format!("{title} {}", names()),
            ForEach => format!("for {} in {}", names(), self.list(inputs)),
            ForRange { .. } | During => {
                let dots = if matches!(node.kind, ForRange { inclusive: true }) { "..=" } else { ".." };
                format!("{title} {} in {}{dots}{}", names(), self.list(&inputs[..1]), self.list(&inputs[1..]))
            }
            Match { .. } => format!("match {}", self.list(&inputs[..1])),
            _ => format!("{title} {}", self.list(inputs)).trim_end().to_owned(),
        };
        if node.kind.is_call() && node.executed && !node.outputs.is_empty() {
            return format!("let {} = {text}", names());
        }
        text
    }
}
