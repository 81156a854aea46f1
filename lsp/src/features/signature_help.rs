//! The parameters of the call around the cursor.

use versa_lang::check::query::Signature;
use versa_lang::syntax::{Lexeme, LexemeKind, lexemes};

use super::{Typing, describe};
use crate::View;
use crate::lsp::{Documentation, ParameterInformation, ParameterLabel, SignatureHelp, SignatureInformation};

/// A bracket that is open at the cursor.
struct Open<'t> {
    is_call: bool,
    /// Just past the bracket.
    end: usize,
    commas: usize,
    /// The name of the argument that has begun.
    name: Option<&'t str>,
}

pub fn signature_help(view: &mut View, typing: &Typing) -> Option<SignatureHelp> {
    let surroundings = typing.surroundings(view);
    let before = typing.before(&surroundings, typing.offset);
    let call = open_brackets(&before).into_iter().rfind(|open| open.is_call)?;
    // Arguments in the making rarely parse, so the checker sees none. It needs no text after the call either.
    let signatures = view.session.cursor(view.project, surroundings.scope, &before[..call.end], ")").call?.signatures;
    let active = |signature: &Signature| signature.parameter_for(call.name, call.commas);
    let chosen = signatures.iter().position(|signature| active(signature).is_some()).unwrap_or(0);
    let signatures: Vec<_> =
        signatures.iter().map(|signature| information(view, signature, active(signature))).collect();
    Some(SignatureHelp {
        active_parameter: signatures[chosen].active_parameter,
        active_signature: Some(chosen as u32),
        signatures,
    })
}

fn open_brackets(text: &str) -> Vec<Open<'_>> {
    let (mut open, mut previous): (Vec<Open>, Option<Lexeme>) = (Vec::new(), None);
    for lexeme in lexemes(text).into_iter().filter(|it| !matches!(it.kind, LexemeKind::Comment | LexemeKind::Newline)) {
        let word = previous.replace(lexeme).filter(|it| matches!(it.kind, LexemeKind::Name | LexemeKind::Unreserved));
        let (written, end) = (&text[lexeme.span.range()], lexeme.span.end as usize);
        if lexeme.kind == LexemeKind::String && written.starts_with('}') || matches!(written, ")" | "]" | "}") {
            open.pop();
        }
        match (written, open.last_mut()) {
            (",", Some(innermost)) => (innermost.commas, innermost.name) = (innermost.commas + 1, None),
            (":", Some(innermost)) => innermost.name = word.map(|word| &text[word.span.range()]),
            _ if written.ends_with(['(', '[', '{'])
                && (lexeme.kind != LexemeKind::String || written.ends_with('{')) =>
            {
                open.push(Open { is_call: written == "(" && word.is_some(), end, commas: 0, name: None });
            }
            _ => {}
        }
    }
    open
}

fn information(view: &View, signature: &Signature, active: Option<usize>) -> SignatureInformation {
    let name = describe::name(view, signature.callee);
    let documentation =
        |symbol| describe::documentation(view, symbol).map(|it| Documentation::MarkupContent(describe::markdown(it)));
    let mut start = name.encode_utf16().count() as u32 + 1;
    let parameters = signature.parameters.iter().map(|parameter| {
        let label = [start, start + parameter.written.encode_utf16().count() as u32];
        start = label[1] + ", ".len() as u32;
        ParameterInformation {
            label: ParameterLabel::LabelOffsets(label),
            documentation: parameter.symbol.and_then(documentation),
        }
    });
    SignatureInformation {
        parameters: Some(parameters.collect()),
        label: name + &describe::parameter_list(signature),
        documentation: documentation(signature.callee),
        // Past the last one, clients mark none; without a number they would mark the first.
        active_parameter: Some(active.unwrap_or(signature.parameters.len()) as u32),
    }
}
