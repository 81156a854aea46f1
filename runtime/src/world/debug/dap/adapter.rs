//! The frontend that an editor drives.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::TryRecvError;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::json;

use super::Connection;
use super::places::Counting;
use super::views::Watching;
use crate::debug::{CallId, Command, Frontend, Inspector, InstanceId, Stop};
use crate::{Program, World};

/// Serves one editor.
pub struct Adapter {
    pub(super) connection: Connection,
    pub(super) counting: Counting,
    pub(super) options: Options,
    /// A launched script doesn't start before the editor has set its breakpoints.
    pub(super) is_starting: bool,
    is_at_entry: bool,
    /// An editor that showed each stop of a drag along the timeline would take the timeline away, and one that showed
    /// the stop after a reload would take away what is being edited.
    pub(super) keeps_focus: bool,
    /// The instance of each thread by its id less one, and the id for each label, which outlasts reloads.
    threads: Vec<InstanceId>,
    thread_ids: FxHashMap<String, usize>,
    /// The call of each stack frame of this stop, by its id less one.
    pub(super) calls: Vec<CallId>,
    /// The breakpoints that were given with a column.
    pub(super) with_columns: rustc_hash::FxHashSet<u32>,
    pub(super) watching: Watching,
    /// The changes of keys that the world has yet to get, and how each key stands.
    pub(super) key_changes: Vec<(String, bool)>,
    keys: BTreeMap<String, bool>,
    pub(super) wants_reload: bool,
    program: Option<Arc<Program>>,
    on_disconnect: Option<Box<dyn FnOnce()>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Options {
    pub stop_on_entry: bool,
    pub no_debug: bool,
}

impl Adapter {
    /// Accepts the connection's `launch` or `attach`.
    pub fn new(connection: Connection) -> Adapter {
        connection.sender.respond(&connection.opening, Ok(json!({})));
        connection.sender.event("initialized", json!({}));
        let options: Options = connection.opening.arguments().unwrap_or_default();
        Adapter {
            counting: connection.initialize.arguments().unwrap_or_default(),
            is_starting: connection.opening.command == "launch",
            keeps_focus: false,
            is_at_entry: options.stop_on_entry,
            options,
            connection,
            threads: Vec::new(),
            thread_ids: FxHashMap::default(),
            calls: Vec::new(),
            with_columns: Default::default(),
            watching: Watching::default(),
            key_changes: Vec::new(),
            keys: BTreeMap::new(),
            wants_reload: false,
            program: None,
            on_disconnect: None,
        }
    }

    /// Calls `end` as soon as the editor leaves, which may be in the middle of a frame.
    pub fn on_disconnect(self, end: impl FnOnce() + 'static) -> Adapter {
        Adapter { on_disconnect: Some(Box::new(end)), ..self }
    }

    pub(super) fn thread_of(&mut self, inspector: &Inspector, instance: InstanceId) -> usize {
        let next = self.threads.len() + 1;
        let id = *self.thread_ids.entry(inspector.label(instance)).or_insert(next);
        self.threads.resize(self.threads.len().max(id), instance);
        self.threads[id - 1] = instance;
        id
    }

    /// Without a thread, the one in focus.
    pub(super) fn instance_of(&self, inspector: &Inspector, thread: Option<usize>) -> Result<InstanceId, String> {
        let Some(thread) = thread else { return Ok(inspector.stopped_in().unwrap_or(inspector.focus())) };
        self.threads.get(thread.wrapping_sub(1)).copied().ok_or_else(|| format!("there is no thread {thread}"))
    }

    /// Tells the editor what has moved with a reload.
    fn follow_reload(&mut self, inspector: &mut Inspector) {
        let new = inspector.program().clone();
        let Some(old) = self.program.replace(new.clone()).filter(|old| !Arc::ptr_eq(old, &new)) else { return };
        self.threads
            .iter_mut()
            .for_each(|instance| *instance = instance.in_other(&old, &new).unwrap_or(InstanceId::MAIN));
        let sender = self.connection.sender.clone();
        for (id, location) in inspector.breakpoints() {
            sender
                .event("breakpoint", json!({ "reason": "changed", "breakpoint": self.breakpoint(&new, id, location) }));
        }
        sender.event("versa/reloaded", json!({}));
        if inspector.stop().is_some() {
            self.keeps_focus = true;
            self.stopped(inspector);
        }
    }
}

impl Frontend for Adapter {
    fn serve(&mut self, inspector: &mut Inspector) -> Option<Command> {
        self.follow_reload(inspector);
        self.show(inspector, false);
        let command = loop {
            let waits = self.is_starting || (inspector.is_inside_frame() && inspector.stop().is_some());
            let request = match waits {
                _ if self.connection.sender.is_closed() => break Command::Detach,
                true => self.connection.requests.recv().map_err(TryRecvError::from),
                false => self.connection.requests.try_recv(),
            };
            match request {
                Ok(request) => match self.answer(inspector, &request) {
                    Some(command) => break command,
                    None => continue,
                },
                Err(TryRecvError::Empty) => return None,
                Err(TryRecvError::Disconnected) => break Command::Detach,
            }
        };
        if command == Command::Detach {
            self.on_disconnect.take().into_iter().for_each(|end| end());
        }
        Some(command)
    }

    fn stopped(&mut self, inspector: &mut Inspector) {
        let instance = inspector.stopped_in().unwrap_or(inspector.focus());
        let (frame, is_inside) = (inspector.frame(), inspector.is_inside_frame());
        let when = if is_inside { format!("in frame {frame}") } else { format!("after frame {frame}") };
        let mut body = json!({ "threadId": self.thread_of(inspector, instance), "allThreadsStopped": true });
        let (reason, what) = match inspector.stop() {
            Some(Stop::Breakpoint(id)) => {
                body["hitBreakpointIds"] = json!([id]);
                ("breakpoint", "Paused on breakpoint")
            }
            Some(Stop::Fault { message, .. }) => {
                body["text"] = json!(message);
                ("exception", "Run-time error")
            }
            Some(Stop::Pause) => ("pause", "Paused"),
            Some(Stop::StartOfHistory) => ("step", "At the start of the history,"),
            _ if self.is_at_entry => ("entry", "Paused"),
            _ => ("step", "Paused"),
        };
        (body["reason"], body["description"]) = (json!(reason), json!(format!("{what} {when}")));
        body["preserveFocusHint"] = json!(std::mem::take(&mut self.keeps_focus));
        self.is_at_entry = false;
        self.calls.clear();
        // Going back restores the keys of that time, and not those that are held now.
        self.key_changes.splice(0..0, self.keys.clone());
        self.show(inspector, true);
        self.connection.sender.event("stopped", body);
    }

    fn output(&mut self, line: &str) {
        self.connection.sender.output("console", &format!("{line}\n"));
    }

    fn between_frames(&mut self, world: &mut World) {
        for (key, is_down) in self.key_changes.drain(..) {
            if is_down {
                world.press_key(&key)
            } else {
                world.release_key(&key)
            }
            self.keys.insert(key, is_down);
        }
        if std::mem::take(&mut self.wants_reload) {
            match world.program().load_again().and_then(|program| world.reload(program)) {
                Ok(changes) => self.output(format!("reloaded\n{changes}").trim_end()),
                Err(error) => self.output(&format!("{error}\nthe old scripts go on")),
            }
        }
    }
}
