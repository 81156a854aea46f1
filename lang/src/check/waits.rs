//! Finds the functions that wait, and checks where waits stand.

use super::*;
use crate::diagnostic::{Code, Severity};
use crate::script::StateKind;

/// A wait, or a call of a script function.
#[derive(Clone)]
pub(super) struct CallSite {
    pub body: BodyId,
    pub node: NodeId,
    /// None for a wait itself.
    pub callee: Option<FunctionId>,
    /// Whether it runs as the caller's machine and state, not through a handle or an `as` name.
    pub direct: bool,
    /// Whether it is a statement, or the whole value of a `let`, `var` or assignment.
    pub stands_alone: bool,
    pub in_during: bool,
}

impl Checker<'_> {
    pub(super) fn check_waits(&mut self) {
        let mut sites = std::mem::take(&mut self.calls);
        sites.sort_by_key(|site| site.callee);
        let program = &mut self.program;
        let calls_of = |callee| {
            let start = sites.partition_point(|site| site.callee < callee);
            sites[start..].iter().take_while(move |site| site.callee == callee)
        };
        let mut pending: Vec<&CallSite> = calls_of(None).collect();
        while let Some(site) = pending.pop() {
            let live = program[site.body].typed.node(site.node).live;
            if let Some((reason, help)) = obstacle(program, site) {
                let message = match site.callee {
                    Some(callee) => format!("`{}` waits, and {reason}", program[callee].name),
                    None => format!("this waits, and {reason}"),
                };
                let location = program.locate(site.body, site.node, None);
                let diagnostic = Diagnostic::error(Code::MisplacedWait, location, message).help(help);
                self.diagnostics.push(Diagnostic {
                    severity: if live { Severity::Error } else { Severity::Warning },
                    ..diagnostic
                });
            } else if live
                && !std::mem::replace(&mut program[site.body].waits, true)
                && let Role::Function(function) = program[site.body].role
            {
                pending.extend(calls_of(Some(function)));
            }
        }
    }
}

/// Why a wait can't stand at `site`, and what to do instead.
fn obstacle(program: &Checked, site: &CallSite) -> Option<(&'static str, &'static str)> {
    let Body { role, scope, .. } = program[site.body];
    let has_ref = site.callee.is_some_and(|callee| program[callee].parameters.iter().any(|it| it.by_ref));
    let finishes_machine = |state: StateId| {
        let machine = &program[program[state].machine];
        !machine.is_behaviour && program[state].kind == StateKind::Final && program[state].parent == Some(machine.root)
    };
    const IN_HANDLERS: &str = "move it into `on enter`, a message handler, `at` or `every`";
    Some(match role {
        Role::Main | Role::Test(_) => ("only a machine can wait", "let time pass with `tick(seconds)`"),
        Role::Update => ("`on update` can't wait", "write a loop with `wait` in `on enter`, or use `every`"),
        Role::Exit => ("`on exit` can't wait", "wait in the next state's `on enter`"),
        Role::Action { .. } => ("a transition can't wait", "wait in the target's `on enter`"),
        Role::During => ("the body of a `during` can't wait", IN_HANDLERS),
        Role::Value(_) | Role::Default | Role::Argument | Role::Time { .. } | Role::Condition { .. } => {
            ("a value or condition can't wait", IN_HANDLERS)
        }
        _ if site.in_during => ("the body of a `during` can't wait", "wait before or after the `during`"),
        _ if !site.stands_alone => ("an expression can't wait", "call it in a `let` of its own, and use that here"),
        _ if !site.direct => {
            ("a call through a handle or `as` name can't wait", "`send` a message, and wait in its handler")
        }
        _ if has_ref => ("a function that waits can't take a `ref`", "return the new value instead"),
        Role::Function(_) => return None,
        _ if scope.state.is_some_and(|state| program.ancestry(state).any(finishes_machine)) => {
            ("a finished machine gets no more updates", "wait in a state before the final one")
        }
        _ => return None,
    })
}
