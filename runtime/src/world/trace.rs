//! Describes what machines do, for a host that has asked, and lists their states.

use versa_lang::script::History;

use super::choosing::Pick;
use super::observer::Happening;
use super::{Engine, Event, Handle, Instance, Trace};
use crate::compile::chart::{ROOT, StateIndex};
use crate::value::Slot;

impl Engine {
    /// The paths of a machine's own active leaves. One that failed halfway into a state has that state as a leaf.
    pub(crate) fn active_paths(&self, machine: Instance) -> Vec<String> {
        let chart = machine.chart();
        let (mut paths, mut pending) = (Vec::new(), vec![ROOT]);
        while let Some(root) = pending.pop() {
            match machine.tip(chart[root].region) {
                0 | ROOT => {}
                tip if chart[tip].is_parallel && !chart[tip].children.is_empty() => {
                    pending.extend(chart[tip].children.iter().rev())
                }
                tip => paths.push(self.program().state_path(chart, tip, false)),
            }
        }
        paths
    }

    #[cold]
    pub(super) fn trace(&mut self, machine: Instance, event: Event, subject: &str) {
        self.report(Happening { machine, event, subject, place: None });
    }

    fn report(&mut self, happening: Happening) {
        let Happening { machine, event, subject, .. } = happening;
        if self.observer.clone().is_some_and(|observer| !observer.happening(self, happening)) {
            return;
        }
        let frame = self.registers().frame as u64;
        let machine = (!machine.is_main()).then(|| (machine.chart().name.as_str(), machine.handle));
        self.tell(|host| host.trace(Trace { frame, machine, event, subject }));
    }

    pub(crate) fn trace_firing(&mut self, machine: Instance, transition: u32) {
        if self.tracing {
            self.trace_transition(machine, machine.pick(transition, None));
        }
    }

    pub(crate) fn trace_state(&mut self, machine: Instance, state: StateIndex, event: Event) {
        if state != ROOT && self.tracing {
            let (program, chart) = (self.program(), machine.chart());
            let set = if event == Event::Enter { chart[state].parent } else { state };
            let place = chart[state].source.map(|source| (&program.checked[source].location, set));
            self.report(Happening { machine, event, subject: &program.state_path(chart, state, false), place });
        }
    }

    #[cold]
    pub(super) fn trace_transition(&mut self, machine: Instance, pick: Pick) {
        let (program, chart) = (self.program(), machine.chart());
        let transition = &chart.transitions[pick.transition as usize];
        let path = |state| program.state_path(chart, state, state == ROOT);
        let mut text = format!("{} -> {}", path(pick.source), path(transition.target));
        text += match transition.history {
            History::None => "",
            History::Shallow => " history",
            History::Deep => " deep history",
        };
        text.extend(transition.message.map(|message| format!(" on {}", program.message_shapes[message as usize].name)));
        let is_request = transition.is_request;
        let causes = [
            (transition.deadline.is_some(), "time"),
            (transition.condition.is_some(), "condition"),
            (is_request, "requested"),
        ];
        let causes: Vec<&str> = causes.iter().filter(|cause| cause.0).map(|cause| cause.1).collect();
        text.extend((!causes.is_empty()).then(|| format!(" ({})", causes.join(", "))));
        let written = chart[transition.state].source.filter(|_| !is_request).map(|source| &program.checked[source]);
        let index = pick.transition.wrapping_sub(chart[transition.state].transitions.start) as usize;
        let place = written.map(|state| (&state.transitions[index].location, transition.state));
        self.report(Happening { machine, event: Event::Transition, subject: &text, place });
    }

    #[cold]
    pub(super) fn trace_send(&mut self, sender: Instance, message: u32, payload: &[Slot], to: Option<Handle>) {
        let receiver = match to.map(|handle| (handle, self.entities.get(handle))) {
            None => "all".into(),
            Some((handle, _)) if handle == sender.handle => "itself".into(),
            Some((_, None)) => "a dead handle".into(),
            Some((handle, Some(entity))) => {
                let only = entity.machines.filter(|machine| machine.next.is_none());
                format!("{}#{handle}", only.map_or("Entity", |machine| &machine.chart().name))
            }
        };
        self.trace(sender, Event::Send, &format!("{} to {receiver}", self.describe(message, payload.as_ptr())));
    }

    #[cold]
    pub(super) fn trace_delivery(&mut self, machine: Instance, message: u32, payload: *const Slot) {
        self.trace(machine, Event::Receive, &self.describe(message, payload));
    }

    fn describe(&self, message: u32, payload: *const Slot) -> String {
        // SAFETY: the payload is that message's.
        let text = unsafe { self.program().message_shapes[message as usize].excerpt(payload) };
        text.strip_suffix("()").map_or_else(|| text.clone(), str::to_owned)
    }
}
