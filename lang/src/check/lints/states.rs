//! States that can't be entered, and transitions that go round for ever.

use crate::check::{Checked, Meaning, StateId, Transition};
use crate::diagnostic::{Code, Diagnostic};
use crate::script::StateKind;

pub(super) fn unreachable(program: &Checked) -> Vec<Diagnostic> {
    let mut targets: Vec<Vec<StateId>> =
        program.states.iter().map(|state| state.transitions.iter().map(|it| it.target).collect()).collect();
    for body in &program.bodies {
        let Some(state) = body.scope.state else { continue };
        targets[state.index()].extend(body.typed.nodes.iter().filter_map(|node| match node.meaning {
            Meaning::State(target) if node.live => Some(target),
            _ => None,
        }));
    }

    let mut active = vec![false; program.states.len()];
    let mut entered_by_default = active.clone();
    let mut pending: Vec<StateId> = program.machines.iter().map(|machine| machine.root).collect();
    while let Some(target) = pending.pop() {
        if std::mem::replace(&mut entered_by_default[target.index()], true) {
            continue;
        }
        pending.extend(program[target].initial);
        for state in program.ancestry(target) {
            if std::mem::replace(&mut active[state.index()], true) {
                break;
            }
            pending.extend(&targets[state.index()]);
            if program[state].kind == StateKind::Parallel {
                pending.extend(&program[state].children);
            }
        }
    }

    let outermost =
        |state: &StateId| !active[state.index()] && program[*state].parent.is_some_and(|it| active[it.index()]);
    let warn = |state: StateId| {
        let name = &program[state].name;
        Diagnostic::warning(
            Code::UnreachableState,
            program[state].location.clone(),
            format!("`{name}` is never entered"),
        )
        .help(format!("add a transition `-> {name}`, mark it `initial`, or remove it"))
    };
    StateId::all(program).filter(outermost).map(warn).collect()
}

pub(super) fn endless_cycles(program: &Checked) -> Vec<Diagnostic> {
    // The transition that a state takes at once, from among its own and those around it.
    let mut taken: Vec<Option<&Transition>> = Vec::with_capacity(program.states.len());
    for state in &program.states {
        let inherited = state.parent.and_then(|parent| taken[parent.index()]);
        let own =
            state.transitions.iter().filter(|it| !it.any && it.on.is_none() && it.after.is_none() && it.when.is_none());
        taken.push(own.chain(inherited).min_by_key(|transition| std::cmp::Reverse(transition.priority)));
    }
    let leaf = |state| std::iter::successors(Some(state), |&state: &StateId| program[state].initial).last();
    let finishes = |state: StateId| {
        program[state].kind == StateKind::Final && program[state].parent.is_some_and(|it| program[it].parent.is_none())
    };
    let next = |state: StateId| leaf(taken[state.index()].filter(|_| !finishes(state))?.target);

    let mut warnings = Vec::new();
    let mut visited_from = vec![None; program.states.len()];
    for start in StateId::all(program).filter(|&state| program[state].children.is_empty()) {
        let mut walk = std::iter::successors(Some(start), |&state| next(state));
        let seen = walk.find(|state| {
            let mark = &mut visited_from[state.index()];
            mark.is_some() || mark.replace(start).is_some()
        });
        if let Some(first) = seen.filter(|state| visited_from[state.index()] == Some(start))
            && let Some(transition) = taken[first.index()]
        {
            let rest = std::iter::successors(next(first), |&state| next(state)).take_while(|&state| state != first);
            let names: Vec<&str> =
                [first].into_iter().chain(rest).chain([first]).map(|it| program[it].name.as_str()).collect();
            let message = format!("these transitions go round without end: {}", names.join(" -> "));
            let diagnostic = Diagnostic::warning(Code::TransitionCycle, transition.location.clone(), message);
            warnings.push(diagnostic.help("give one of them a trigger: `on`, `after` or `when`"));
        }
    }
    warnings
}
