//! Quick fixes: the checker's own, and those that write more than a word.

use std::collections::HashMap;
use std::sync::Arc;

use versa_lang::check::{Body, Meaning};
use versa_lang::diagnostic::{Code, Diagnostic};
use versa_lang::graph::{Input, NodeId, NodeKind};
use versa_lang::script::{ItemKind, Trigger};
use versa_lang::source::Span;
use versa_lang::syntax::{LexemeKind, Precedence, is_name, lexemes};
use versa_lang::types::TypeKind;

use super::completion::importable;
use crate::View;
use crate::lsp::{self, CodeAction, CodeActionKind, WorkspaceEdit};

/// A title, and texts to write in place of spans. Their lines end in `\n`.
type Fix = (String, Vec<(Span, String)>);

pub fn quick_fixes(view: &mut View, range: lsp::Range) -> Vec<CodeAction> {
    let (wanted, mut actions) = (view.lines.span(range), Vec::new());
    let Some(uri) = view.uri(view.file) else { return actions };
    let bodies = view.session.check_bodies(view.file);
    for diagnostic in view.session.file_diagnostics(view.project, view.file) {
        let span = diagnostic.location.span;
        if span.end < wanted.start || wanted.end < span.start {
            continue;
        }
        let node = diagnostic.location.node.as_ref().and_then(|at| {
            let mut bodies = bodies.iter().map(|&body| &view.session.program()[body]);
            Some((bodies.find(|body| Arc::ptr_eq(&body.graph, &at.graph))?, at.node, at.input))
        });
        let mut fixes: Vec<Fix> = suggested(view, &diagnostic).into_iter().collect();
        match (diagnostic.code, node) {
            (Code::LossyConversion | Code::FallibleConversion, Some((body, node, input))) => {
                fixes.extend(state_conversion(view, body, node, input));
            }
            (Code::InvalidMatch, Some((body, node, None))) => fixes.extend(add_arms(view, body, node)),
            (Code::UnknownState, _) => fixes.extend(create_state(view, &diagnostic)),
            (Code::UnknownName, _) => {
                fixes.extend(create_message(view, &diagnostic, node.map(|(body, node, _)| (body, node))));
                fixes.extend(add_import(view, span));
            }
            _ => {}
        }
        for (index, (title, edits)) in fixes.into_iter().enumerate() {
            let edit = |(span, text): (Span, String)| view.lines.edit(span, text.replace('\n', view.lines.ending()));
            actions.push(CodeAction {
                title,
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![super::diagnostics::convert(view, &diagnostic)]),
                edit: Some(WorkspaceEdit::new(HashMap::from([(uri.clone(), edits.into_iter().map(edit).collect())]))),
                is_preferred: Some(index == 0),
                ..Default::default()
            });
        }
    }
    actions
}

fn insert(offset: u32, text: impl Into<String>) -> (Span, String) {
    (Span { start: offset, end: offset }, text.into())
}

/// The end of the line at `offset` if only a comment follows there, else `offset`.
fn after_comment(view: &View, offset: u32) -> u32 {
    let end = view.lines.line(view.lines.line_of(offset)).end.max(offset as usize);
    if view.text[offset as usize..end].trim_start().starts_with("//") { end as u32 } else { offset }
}

fn suggested(view: &View, diagnostic: &Diagnostic) -> Option<Fix> {
    let fix = diagnostic.fix.as_ref()?;
    let title = match (view.text.get(fix.span.range())?.trim(), fix.text.trim()) {
        ("", "") => "Write a plain space".into(),
        ("", new) => format!("Insert `{new}`"),
        (old, "") => format!("Remove `{old}`"),
        (_, new) => format!("Change to `{new}`"),
    };
    Some((title, vec![(fix.span, fix.text.clone())]))
}

/// Where an input's text ends, with its parentheses.
pub(super) fn end_of_input(text: &str, input: &Input) -> u32 {
    let mut end = input.span.end as usize;
    for _ in 0..input.hint.parentheses {
        match text.get(end..).and_then(|rest| rest.trim_start().strip_prefix(')')) {
            Some(rest) => end = text.len() - rest.len(),
            None => break,
        }
    }
    end as u32
}

fn state_conversion(view: &View, body: &Body, id: NodeId, input: Option<u32>) -> Option<Fix> {
    let (types, node) = (&view.session.program().types, &body.graph[id]);
    let spell = |ty| view.session.spell_type(view.file, types.without_optional(ty));
    let Some(index) = input.map(|index| index as usize) else {
        // What converts in `x += y` is the sum, which has no text to put `as` after.
        let (NodeKind::Set { op: Some(op), .. }, [place, value]) = (&node.kind, &node.inputs[..]) else { return None };
        let (target, ty) = (&view.text[place.span.range()], spell(body.arriving_type(id, 0))?);
        let written = view.text[place.span.end as usize..node.span.end as usize].split_once('=')?.1.trim_start();
        let is_loose = value.hint.parentheses == 0 && precedence(body, value) <= Precedence::of_binary(*op);
        let value = if is_loose { format!("({written})") } else { written.into() };
        let text = format!("{target} = ({target} {} {value}) as {ty}", op.symbol()).replace('\r', "");
        // Writing the target twice would make its calls twice.
        return (!target.contains('(')).then(|| (format!("Convert with `as {ty}`"), vec![(node.span, text)]));
    };
    let (input, ty) = (&node.inputs[index], spell(body.typed.input(id, index).to)?);
    let end = end_of_input(view.text, input);
    let edits = if end == input.span.end && precedence(body, input) < Precedence::Cast {
        vec![insert(input.span.start, "("), insert(end, format!(") as {ty}"))]
    } else {
        vec![insert(end, format!(" as {ty}"))]
    };
    Some((format!("Convert with `as {ty}`"), edits))
}

/// How tightly the text of an input holds together. A local or a wire is only a name there.
fn precedence(body: &Body, input: &Input) -> Precedence {
    let source = input.link().map(|output| &body.graph[output.node]).filter(|node| node.outputs.is_empty());
    source.map_or(Precedence::Postfix, |node| Precedence::of(&node.kind))
}

/// One level of indentation, as the file has it at `offset`.
fn indent_step(view: &View, offset: u32) -> &'static str {
    if view.lines.indentation(offset).starts_with('\t') || view.text.contains("\n\t") { "\t" } else { "    " }
}

fn add_arms(view: &View, body: &Body, id: NodeId) -> Option<Fix> {
    let (types, node, ty) = (&view.session.program().types, &body.graph[id], body.arriving_type(id, 0));
    let TypeKind::Enum(declared) = types.kind(ty) else { return None };
    let case_of = |input: &Input| match body.typed.node(input.link()?.node).meaning {
        Meaning::EnumCase(case) => Some(case as usize),
        _ => None,
    };
    let covered: Vec<usize> = node.inputs[1..].iter().map(case_of).collect::<Option<_>>()?;
    let rest = &view.text[node.span.end as usize..body.graph[body.graph.entry].span.end as usize];
    let (mut depth, mut last_end) = (0, 0);
    let closer = lexemes(rest).into_iter().filter(|it| it.kind != LexemeKind::Newline).find(|lexeme| {
        let written = &rest[lexeme.span.range()];
        depth += i32::from(written == "{") - i32::from(written == "}");
        last_end = if depth > 0 { lexeme.span.end } else { last_end };
        depth == 0
    })?;
    let (name, indent) = (view.session.spell_type(view.file, ty)?, view.lines.indentation(node.span.start));
    let missing = types[declared].cases.iter().enumerate().filter(|(index, _)| !covered.contains(index));
    let step = indent_step(view, node.span.start);
    let arms: String = missing.map(|(_, case)| format!("\n{indent}{step}{name}.{case} => {{}}")).collect();
    let gap = Span { start: node.span.end + last_end, end: node.span.end + closer.span.start };
    Some(("Add the missing arms".into(), vec![(gap, format!("{arms}\n{indent}"))]))
}

/// The new state follows the one in which its name is written. At the root, and for `any`, it is the last child.
fn create_state(view: &View, diagnostic: &Diagnostic) -> Option<Fix> {
    let name = Some(&view.text[diagnostic.location.span.range()]).filter(|name| is_name(name))?;
    let around: Vec<_> = view.project.items_around(&diagnostic.location).collect();
    let (member, owner) = (around.last()?, around.iter().rfind(|item| item.is_container())?);
    // `guard.in_state(Name)` is about another machine.
    if diagnostic.location.node.as_ref().is_some_and(|at| matches!(at.graph[at.node].kind, NodeKind::Method { .. })) {
        return None;
    }
    let is_any = matches!(&member.kind, ItemKind::Transition(transition) if transition.any);
    let previous = if matches!(owner.kind, ItemKind::State(_)) && !is_any { owner } else { owner.members().last()? };
    let text = format!("\n\n{}state {name} {{}}", view.lines.indentation(previous.span.start));
    Some((format!("Create the state `{name}`"), vec![insert(after_comment(view, previous.span.end), text)]))
}

/// Its fields follow the arguments that are sent, or the names that are bound.
fn create_message(view: &View, diagnostic: &Diagnostic, node: Option<(&Body, NodeId)>) -> Option<Fix> {
    let span = diagnostic.location.span;
    let is_qualified = view.text[..span.start as usize].ends_with('.');
    let name = Some(&view.text[span.range()]).filter(|name| is_name(name) && !is_qualified)?;
    diagnostic.message.strip_prefix("unknown message")?;
    let mut fields: Vec<(Option<&str>, Option<String>)> = Vec::new();
    match (node.map(|(body, id)| (body, id, &body.graph[id])), &view.project.item_at(&diagnostic.location)?.kind) {
        (Some((body, id, node)), _) => {
            if let NodeKind::Send { to, .. } = node.kind {
                let count = node.inputs.len() - usize::from(to == versa_lang::graph::Receiver::Target);
                fields.extend(node.inputs[..count].iter().enumerate().map(|(index, input)| {
                    let last_word = view.text[input.span.range()].rsplit('.').next().filter(|word| is_name(word));
                    let name = input.name.as_ref().map(|ident| ident.name.as_str()).or(last_word);
                    (name, view.session.spell_type(view.file, body.arriving_type(id, index)))
                }));
            } else if let NodeKind::WaitOn { .. } = node.kind {
                fields.extend(node.outputs.iter().map(|it| (it.name.as_ref().map(|ident| ident.name.as_str()), None)));
            }
        }
        (None, kind) => {
            let pattern = match kind {
                ItemKind::Handler(versa_lang::script::Handler { trigger: Trigger::Message(pattern), .. }) => pattern,
                ItemKind::Transition(transition) => transition.on.as_ref()?,
                _ => return None,
            };
            fields
                .extend(pattern.bindings.iter().map(|it| (Some(it.name.as_str()).filter(|name| is_name(name)), None)));
        }
    }
    let field = |(index, (name, ty)): (usize, &(Option<&str>, Option<String>))| {
        let numbered = || if fields.len() == 1 { "value".into() } else { format!("value{}", index + 1) };
        let name = name.filter(|_| fields[..index].iter().all(|earlier| earlier.0 != *name));
        format!("{}: {}", name.map_or_else(numbered, String::from), ty.as_deref().unwrap_or("any"))
    };
    let fields: Vec<String> = fields.iter().enumerate().map(field).collect();
    let fields = if fields.is_empty() { String::new() } else { format!("({})", fields.join(", ")) };
    let edit =
        add_declaration(view, format!("message {name}{fields}"), span, |kind| matches!(kind, ItemKind::Message(_)));
    Some((format!("Create the message `{name}`"), vec![edit]))
}

fn add_import(view: &View, span: Span) -> Option<Fix> {
    let name = Some(&view.text[span.range()]).filter(|_| view.text[span.end as usize..].starts_with('.'))?;
    let path = importable(view)
        .into_iter()
        .filter(|path| path.last().is_some_and(|last| last == name))
        .min_by_key(Vec::len)?;
    let line = format!("import {}", path.join("."));
    let first = view.script().items.first()?.span;
    Some((
        format!("Add `{line}`"),
        vec![add_declaration(view, line, first, |kind| matches!(kind, ItemKind::Import(_)))],
    ))
}

/// Adds a line after the last declaration of its kind, or else above the one around `near` and its comments.
fn add_declaration(
    view: &View,
    line: String,
    near: Span,
    is_alike: impl Fn(&ItemKind<Arc<versa_lang::graph::FlowGraph>>) -> bool,
) -> (Span, String) {
    let items = &view.script().items;
    if let Some(alike) = items.iter().rfind(|item| is_alike(&item.kind)) {
        return insert(after_comment(view, alike.span.end), format!("\n{line}"));
    }
    let start = items.iter().rfind(|item| item.span.start <= near.start).map_or(0, |item| item.span.start);
    let mut first = view.lines.line_of(start);
    if !view.text[view.lines.line(first).start..start as usize].trim().is_empty() {
        return insert(start, format!("{line}\n\n"));
    }
    while first > 0 && view.text[view.lines.line(first - 1)].trim_start().starts_with("//") {
        first -= 1;
    }
    insert(view.lines.line(first).start as u32, format!("{line}\n\n"))
}
