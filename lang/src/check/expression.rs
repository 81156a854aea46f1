//! Checks what a user types into a debugger, as a function that is added to a checked project.

use super::*;
use crate::script::ItemKind;
use crate::types::{Field, Type};

/// A local that the text may name.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Binding {
    pub name: Name,
    pub ty: Type,
    pub by_ref: bool,
}

pub struct Expression {
    /// What [`check`] gives, with the new function and any types that only it needs at the ends of their tables.
    pub program: Checked,
    /// It takes the bindings. Its result is `any` for an expression, and nothing for statements.
    pub body: BodyId,
}

/// Checks `text` as an expression that stands in `scope`, or else as statements. The project must have no errors.
pub fn check_expression(
    project: &Project,
    schema: &Schema,
    scope: Scope,
    bindings: &[Binding],
    text: &str,
) -> Result<Expression, Box<Diagnostic>> {
    let parameters: String = bindings.iter().map(|binding| format!("{}: int, ", binding.name)).collect();
    let attempt = |body: String, result: Type| {
        let (script, mut diagnostics) = crate::text::read_text(&format!("fn f({parameters}) {{{body}\n}}"), scope.file);
        let location = Location::new(scope.file, Span::default());
        let graph = match &script.items[..] {
            [item] if let (ItemKind::Function(function), []) = (&item.kind, &diagnostics[..]) => &function.body,
            _ => {
                diagnostics.push(Diagnostic::error(crate::diagnostic::Code::Syntax, location, "a `}` has no `{`"));
                return Err((false, Box::new(diagnostics.swap_remove(0))));
            }
        };
        let mut checker = Checker::finished(project, schema);
        checker.diagnostics.clear();
        let function = FunctionId(checker.program.functions.len() as u32);
        let body = checker.add_body(scope, graph, Role::Function(function), Span::default(), result);
        checker.program[body].parameters = bindings.iter().map(|binding| binding.ty).collect();
        let parameter =
            |it: &Binding| Field { by_ref: it.by_ref, ..Field::new(it.name.clone(), it.ty, location.clone()) };
        let parameters = bindings.iter().map(parameter).collect();
        FunctionId::add(&mut checker.program, Function { name: Name::default(), scope, parameters, body, location });
        checker.check_body(body);
        checker.check_waits();
        match checker.diagnostics.into_iter().find(Diagnostic::is_error) {
            // The user has written no parameters, and can't mark one.
            Some(mut error) if error.message.ends_with(", because it is a plain parameter") => {
                error.message.truncate(error.message.len() - ", because it is a plain parameter".len());
                let help = "only a `var` can, and in a caller only one with no string or collection in it";
                Err((true, Box::new(error.help(help))))
            }
            Some(error) => Err((true, Box::new(error))),
            None => Ok(Expression { program: checker.program, body }),
        }
    };
    attempt(format!("return ({text}\n)"), Type::ANY).or_else(|(is_expression, first)| {
        attempt(text.into(), Type::NOTHING).map_err(|(_, second)| if is_expression { first } else { second })
    })
}
