//! Edits of one node: its constants, its text, its pins and its comment.

use serde_json::Value;
use versa_lang::graph::{Exit, Input, Mark, Node, NodeId, NodeKind, Output, Receiver, Source};
use versa_lang::syntax::is_name;
use versa_lang::syntax::literal::quoted;
use versa_lang::types::Type;
use versa_lang::words;

use super::{Draft, marks};
use crate::graph::Answer;
use crate::graph::answers::Limits;
use crate::graph::desk::Doc;
use crate::graph::edit::text::to_comments;
use crate::graph::flow::{End, Pin, field, formula, ident, is_removable, plain_value, signature_of, spare_inputs};
use crate::graph::outline::comment_text;

impl Draft<'_> {
    /// The nodes of a formula, read as it would be at `node`.
    fn value(&mut self, doc: &Doc, node: NodeId, text: &str) -> Answer<Source> {
        if text.trim().is_empty() {
            return Ok(Source::Missing);
        }
        let snippet = self.parse_for(doc, text, Some((node, Pin::Input(0))))?;
        Ok(self.source_of(&snippet))
    }

    pub(super) fn set_input(
        &mut self,
        doc: &mut Doc,
        (node, pin): End,
        text: Option<String>,
        value: Option<Value>,
    ) -> Answer<()> {
        let Pin::Input(input) = pin else { return Err("only a data input holds a value".into()) };
        let field = field(doc, self.sheet, node, input).unwrap_or_default();
        let was_float = field.value.is_number() && self.sheet.body.arriving_type(node, input) == Type::FLOAT;
        let text = match (text, value) {
            (Some(text), _) => text,
            (_, Some(Value::String(choice))) if field.choices.is_some() => choice,
            (_, Some(Value::String(text))) => quoted(&text),
            // A variable may take its type from the spelling.
            (_, Some(Value::Number(number))) if was_float => format!("{:?}", number.as_f64().unwrap_or_default()),
            (_, Some(value @ (Value::Number(_) | Value::Bool(_)))) => value.to_string(),
            _ => return Err("an input needs a `text` or a `value`".into()),
        };
        if let Some(Limits { min, max }) = field.limits
            && text.trim().parse().is_ok_and(|number: f64| number.is_finite() && !(min..=max).contains(&number))
        {
            return Err(format!("this value goes from {min} to {max}").into());
        }
        let source = self.value(doc, node, &text)?;
        self.clear(node, input);
        self.feed(node, input, source);
        Ok(())
    }

    /// Puts what `text` spells in a node's place. Its name, comment, position and the links out of it stay.
    pub(super) fn set_formula(&mut self, doc: &mut Doc, id: NodeId, text: &str) -> Answer<()> {
        formula(doc, self.sheet, id).ok_or("this node has no text of its own")?;
        if let NodeKind::Relay { .. } = self[id].kind {
            return self.set_input(doc, (id, Pin::Input(0)), Some(text.into()), None);
        }
        let root = if self[id].executed {
            let here = Some((id, Pin::Start));
            let snippet = self
                .parse_for(doc, text, here)
                .or_else(|fault| self.parse_for(doc, &format!("{text} {{}}"), here).map_err(|_| fault))?;
            match snippet.outline[..] {
                [Mark::Statement(root)] | [Mark::Statement(root), Mark::Open, Mark::Close] => root,
                _ => return Err("this node takes one statement, without its block".into()),
            }
        } else {
            self.parse_for(doc, text, Some((id, Pin::Input(0))))?.root.ok_or("this text has no value")?
        };
        let mut new = self[root].clone();
        let shape = |node: &Node| (node.exits.len().max(1), node.kind.is_loop());
        if shape(&new) != shape(&self[id]) {
            return Err("that statement has other exits than this one: add it as a new node".into());
        }
        self.remove(root);
        (0..self[id].inputs.len()).for_each(|input| self.clear(id, input));
        let next = marks::next_statement(&self.graph, id);
        let old = &mut self[id];
        if !new.executed || new.outputs.is_empty() && new.kind.is_call() && old.kind.is_call() {
            new.outputs = std::mem::take(&mut old.outputs);
        }
        old.exits.resize(new.exits.len(), Exit { links: next.into_iter().collect(), ..Exit::default() });
        (old.kind, old.inputs, old.outputs) = (new.kind, new.inputs, new.outputs);
        Ok(())
    }

    pub(super) fn add_input(&mut self, doc: &mut Doc, id: NodeId, name: &str) -> Answer<()> {
        if !spare_inputs(doc, self.sheet, id).iter().any(|spare| spare == name) {
            return Err(format!("this node has no room for `{name}`").into());
        }
        if let Some((signature, arguments)) = signature_of(doc, &self.sheet.graph()[id])
            && let Some(index) = signature.parameter_for(Some(name), 0)
        {
            let parameter = &signature.parameters[index];
            let mut input = Input::new(self.value(doc, id, &plain_value(doc, parameter.ty))?);
            let is_next = index == arguments.len() && self[id].inputs.iter().all(|input| input.name.is_none());
            input.name = (parameter.is_optional || !is_next).then(|| Box::new(ident(name)));
            input.by_ref = parameter.written.starts_with("ref ");
            self[id].inputs.insert(arguments.end, input);
            return Ok(());
        }
        let (mut sources, last) = (vec![Source::Missing], self[id].inputs.len().checked_sub(1));
        match &mut self[id].kind {
            NodeKind::List if let Some(last) = last => {
                sources[0] = self.value(doc, id, &plain_value(doc, self.sheet.body.arriving_type(id, last)))?;
            }
            NodeKind::Map => sources.push(Source::Missing),
            NodeKind::Send { to, .. } => *to = Receiver::Target,
            NodeKind::Spawn { on, .. } => *on = true,
            NodeKind::Match { .. } => sources[0] = self.add_arm(doc, id, name)?,
            _ => {}
        }
        self[id].inputs.extend(sources.into_iter().map(Input::new));
        Ok(())
    }

    /// Gives the new arm's case.
    fn add_arm(&mut self, doc: &Doc, id: NodeId, name: &str) -> Answer<Source> {
        let (graph, count) = (self.sheet.graph(), self[id].exits.len() - 1);
        let is_new = |case: &String| graph[id].inputs[1..].iter().all(|it| words::value(graph, it) != *case);
        let case = match self.sheet.body.arriving_type(id, 0) {
            _ if name != "arm" => Some(name.into()),
            Type::STRING => (1..).map(|it: u32| format!("\"case {it}\"")).find(is_new),
            Type::BOOL => ["true", "false"].map(String::from).into_iter().find(is_new),
            _ => (0..).map(|it: u32| it.to_string()).find(is_new),
        };
        let source = self.value(doc, id, &case.unwrap_or_default())?;
        if let Some(at) = marks::place_of(graph, id) {
            let end = marks::exit_blocks(graph, at)[..count].last().map_or(at + 2, |block| block.end);
            self.graph.outline.splice(end..end, [Mark::Open, Mark::Close]);
        }
        let arm = Exit { links: marks::next_statement(graph, id).into_iter().collect(), ..Exit::default() };
        self[id].exits.insert(count, arm);
        if let NodeKind::Match { arms, .. } = &mut self[id].kind {
            arms.push(1);
        }
        Ok(source)
    }

    /// Puts other cases in place of an arm's. With none, the arm goes.
    fn set_cases(&mut self, id: NodeId, arm: usize, cases: Vec<Input>) -> Answer<()> {
        let NodeKind::Match { arms, .. } = &mut self[id].kind else {
            return Err("only the arms of a `match` can change".into());
        };
        let count = std::mem::replace(arms.get_mut(arm).ok_or("`else` has no cases")?, cases.len() as u32) as usize;
        let first = 1 + arms[..arm].iter().sum::<u32>() as usize;
        arms.retain(|&cases| cases > 0);
        if cases.is_empty() {
            self[id].exits.remove(arm);
        }
        (first..first + count).for_each(|input| self.clear(id, input));
        self[id].inputs.splice(first..first + count, cases);
        Ok(())
    }

    pub(super) fn remove_input(&mut self, doc: &mut Doc, (id, pin): End) -> Answer<()> {
        let input = match pin {
            Pin::Exit(arm) => return self.set_cases(id, arm, Vec::new()).map(|()| self.cut_off_dead_branches()),
            Pin::Input(input) if is_removable(doc, self.sheet, id, input) => input,
            _ => return Err("this node needs that pin".into()),
        };
        let (mut inputs, is_last) = (input..input + 1, input + 1 == self[id].inputs.len());
        match &mut self[id].kind {
            NodeKind::Map => inputs = input & !1..(input | 1) + 1,
            NodeKind::Send { to: to @ Receiver::Target, .. } if is_last => *to = Receiver::Own,
            NodeKind::Spawn { on, .. } if is_last => *on = false,
            _ => {}
        }
        inputs.clone().for_each(|input| self.clear(id, input));
        self[id].inputs.drain(inputs);
        Ok(())
    }

    pub(super) fn name_output(&mut self, doc: &mut Doc, (id, pin): End, name: &str) -> Answer<()> {
        let index = match pin {
            Pin::Output(index) => index as usize,
            Pin::Exit(arm) => {
                let Source::Link(list) = self.value(doc, id, &format!("[{name}]"))? else {
                    return Err("an arm needs a case".into());
                };
                let cases =
                    Some(self[list.node].inputs.clone()).filter(|it| !it.is_empty()).ok_or("an arm needs a case")?;
                self.remove(list.node);
                return self.set_cases(id, arm, cases);
            }
            _ => return Err("only an output has a name".into()),
        };
        let is_own = |(_, local): &(_, versa_lang::graph::OutputId)| local.node == id && local.index as usize == index;
        let mut locals = marks::visible(&self.graph, self.place_of((id, Pin::Start)));
        locals.retain(|local| !is_own(local) && !self.sheet.offered.contains(&local.1));
        let is_read = self.graph.nodes.iter().any(|node| matches!(&node.kind, NodeKind::Name(read) if read == name));
        let is_beside = self[id]
            .outputs
            .iter()
            .enumerate()
            .any(|(at, it)| at != index && it.name.as_ref().is_some_and(|it| it.name == name));
        if !name.is_empty() && !is_name(name) || name.is_empty() && id == self.graph.entry {
            return Err(format!(
                "`{name}` can't be a name: it is reserved, or not one word of letters, digits and `_`"
            )
            .into());
        } else if is_read || is_beside || locals.iter().any(|local| local.0 == name) {
            return Err(format!("`{name}` already means something else here").into());
        }
        // A name with a span is one that a person chose.
        let name =
            (!name.is_empty()).then(|| versa_lang::script::Ident { span: self.sheet.part.span(), ..ident(name) });
        match self[id].executed {
            true => self[id].outputs[index].name = name,
            false => {
                self[id].outputs = name.into_iter().map(|it| Output { name: Some(it), changeable: false }).collect()
            }
        }
        Ok(())
    }

    /// The entry shows the comments that belong to no node.
    pub(super) fn comment(&mut self, id: NodeId, text: &str) {
        let mut comments = to_comments(text, "//");
        if id == self.graph.entry {
            self.only_moves = comment_text(&self.graph.notes) == text;
            self.graph.outline.retain(|mark| !matches!(mark, Mark::Note | Mark::NoteBeside));
            self.graph.notes = comments;
            return;
        }
        self.only_moves = comment_text(words::comments(&self[id].notes)) == text;
        let notes = self[id].notes.edit();
        let stays_beside = notes.before.is_empty() && !notes.after.is_empty() && comments.len() == 1;
        (notes.before, notes.after) =
            if stays_beside { (Vec::new(), comments.split_off(0)) } else { (comments, Vec::new()) };
    }
}
