//! Finds what a breakpoint's line and column stand for, and whether it holds when that is met.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use versa_lang::diagnostic::Location;
use versa_lang::graph::NodeKind;
use versa_lang::source::{FileId, Span};

use super::session::probes_of;
use super::stack::Point;
use super::{Inspector, Stop};
use crate::{Event, Program};

/// Where and when to stop: before a statement, on entering a state, or when a transition fires.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Breakpoint {
    /// Counted from 1. With nothing on it, the next line that has something is taken.
    pub line: u32,
    /// In UTF-16 units from 1, as editors count. It picks the innermost thing there; without it, the line's first.
    pub column: Option<u32>,
    /// An expression that has to be true.
    pub condition: Option<String>,
    /// It holds from this hit on.
    pub from_hit: u64,
    /// Text with `{holes}` to put out in place of stopping.
    pub log: Option<String>,
}

#[derive(Default)]
pub(super) struct Breakpoints {
    all: Vec<Set>,
    last_id: u32,
    /// Indices into `all`.
    by_place: FxHashMap<(FileId, Span), Vec<usize>>,
}

struct Set {
    id: u32,
    file: PathBuf,
    breakpoint: Breakpoint,
    hits: u64,
    bound: Option<Location>,
}

/// What can be stopped at in a file, in the order of the text, with the outer of two first.
fn stopping_places(program: &Program, file: FileId) -> Vec<Span> {
    let checked = &program.checked;
    let statements = program.compiled.probes.iter().flat_map(|probes| &probes.statements).filter_map(|it| {
        let (body, node) = (&checked[it.body], &checked[it.body].graph[it.node]);
        (body.scope.file == file && !matches!(node.kind, NodeKind::Entry)).then_some(node.span)
    });
    let declarations = checked
        .states
        .iter()
        .flat_map(|state| state.transitions.iter().map(|it| &it.location).chain(state.parent.map(|_| &state.location)));
    let mut spans: Vec<Span> = declarations.filter(|it| it.file == file).map(|it| it.span).chain(statements).collect();
    spans.retain(|&span| program.is_written(file, span));
    spans.sort_unstable_by_key(|span| (span.start, u32::MAX - span.end));
    spans
}

fn resolve(program: &Program, file: FileId, places: &[Span], breakpoint: &Breakpoint) -> Option<Location> {
    let source = &program.sources[file.0 as usize];
    let (text, line) = (source.text.as_ref()?, source.line_range(breakpoint.line)?);
    let mut units = 0;
    let mut is_past = |character: char| {
        units += character.len_utf16() as u32;
        units >= breakpoint.column.unwrap_or(1)
    };
    let offset = text[line.clone()].find(&mut is_past).map_or(line.end, |at| line.start + at) as u32;
    let (before, after) = places.split_at(places.partition_point(|span| span.start <= offset));
    let around = before.iter().rfind(|span| span.end > offset);
    let on_line = places.iter().find(|span| line.contains(&(span.start as usize)));
    let span = if breakpoint.column.is_some() { around } else { on_line.or(around) };
    span.or(after.first()).map(|&span| Location::new(file, span))
}

impl Program {
    /// The file of the program at a path, however that is spelled.
    pub fn file_at(&self, path: &Path) -> Option<FileId> {
        let project = &self.origin.0;
        let by_name = || project.files.iter().position(|file| file.path == path).map(|index| FileId(index as u32));
        path.canonicalize().ok().and_then(|identity| project.find(&identity)).or_else(by_name)
    }
}

impl Breakpoints {
    pub fn bind(&mut self, program: &Program) {
        for of_file in self.all.chunk_by_mut(|a, b| a.file == b.file) {
            let found = program.file_at(&of_file[0].file).map(|file| (file, stopping_places(program, file)));
            for set in of_file {
                set.bound = found.as_ref().and_then(|(file, places)| resolve(program, *file, places, &set.breakpoint));
            }
        }
        self.by_place.clear();
        for (index, bound) in self.all.iter().enumerate().filter_map(|(index, set)| Some((index, set.bound.as_ref()?)))
        {
            self.by_place.entry((bound.file, bound.span)).or_default().push(index);
        }
    }
}

/// A log point's text as a string with holes.
fn as_literal(log: &str) -> String {
    let (mut literal, mut depth, mut characters) = (String::from('"'), 0_usize, log.chars().peekable());
    while let Some(character) = characters.next() {
        match character {
            '{' | '}' if depth == 0 && characters.next_if_eq(&character).is_some() => literal.push(character),
            '"' | '\\' if depth == 0 => literal.push('\\'),
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        literal.push(character);
    }
    literal + "\""
}

impl Inspector<'_> {
    /// Replaces the breakpoints of one file, and gives their ids.
    pub fn set_breakpoints(&mut self, file: impl AsRef<Path>, breakpoints: &[Breakpoint]) -> Vec<u32> {
        let (own, file) = (&mut self.session.breakpoints, file.as_ref());
        let mut old: Vec<Set> = own.all.extract_if(.., |set| set.file == file).collect();
        let first = own.all.len();
        for breakpoint in breakpoints {
            let unchanged =
                old.iter().position(|set| set.breakpoint == *breakpoint).map(|index| old.swap_remove(index));
            own.all.push(unchanged.unwrap_or_else(|| {
                own.last_id += 1;
                Set { id: own.last_id, file: file.into(), breakpoint: breakpoint.clone(), hits: 0, bound: None }
            }));
        }
        own.bind(&self.session.program);
        own.all[first..].iter().map(|set| set.id).collect()
    }

    /// Each breakpoint's id, with what it stands on in today's scripts.
    pub fn breakpoints(&self) -> impl Iterator<Item = (u32, Option<&Location>)> {
        self.session.breakpoints.all.iter().map(|set| (set.id, set.bound.as_ref()))
    }

    /// A replay counts no hits and logs nothing.
    pub(super) fn meet_breakpoints(&mut self, is_live: bool) -> Option<Stop> {
        let point = self.point.filter(|_| !self.session.breakpoints.by_place.is_empty())?;
        let place = match *point {
            Point::Statement { index, .. } => {
                let statement = &probes_of(self.engine).statements[index];
                let body = &self.engine.program().checked[statement.body];
                (body.scope.file, body.graph[statement.node].span)
            }
            Point::Chart { event: Event::Enter | Event::Transition, location, .. } => (location.file, location.span),
            _ => return None,
        };
        let instance = point.machine().into();
        if self.session.is_focus_chosen && self.session.focus != Some(instance) {
            return None;
        }
        let mut stop = None;
        for index in self.session.breakpoints.by_place.get(&place)?.clone() {
            let Set { id, breakpoint, .. } = &self.session.breakpoints.all[index];
            let (id, Breakpoint { condition, from_hit, log, line, .. }) = (*id, breakpoint.clone());
            match condition.map(|condition| self.text_at_point(&condition)).transpose() {
                Ok(None) => {}
                Ok(Some(answer)) if answer == "true" => {}
                Ok(Some(answer)) if answer == "false" => continue,
                Ok(Some(problem)) | Err(problem) => {
                    if is_live {
                        self.session.say(&format!("the condition on line {line} is neither true nor false: {problem}"));
                    }
                }
            }
            let hits = &mut self.session.breakpoints.all[index].hits;
            *hits += u64::from(is_live);
            match log {
                _ if *hits < from_hit => {}
                None => stop = stop.or(Some(Stop::Breakpoint(id))),
                Some(log) if is_live => {
                    let line = self.text_at_point(&as_literal(&log)).unwrap_or_else(|error| format!("{log}: {error}"));
                    self.session.say(&line);
                }
                Some(_) => {}
            }
        }
        stop
    }
}
