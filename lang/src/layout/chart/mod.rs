//! A machine as nested boxes and arrows, running from top to bottom.
//!
//! The inside of each box is laid out in layers, innermost box first. An arrow is cut into one stretch for each box
//! that it runs in, and keeps a column of its own through every layer, so it never crosses a state or a label.

mod direct;
mod inside;
mod layers;
mod ranks;
mod states;

use serde::Serialize;

use super::{LINE_HEIGHT, Rect, Route, largest, text_width};
use crate::graph::GraphItem;
use crate::source::Span;

/// From a state's edge to its text and its children.
pub const STATE_PADDING: f64 = 12.0;
/// The height of the line with a state's name.
pub const NAME_HEIGHT: f64 = 30.0;
pub const LABEL_PADDING: f64 = 4.0;

#[derive(Clone, Debug, Serialize)]
pub struct ChartView {
    /// The machine comes first, and each box before those inside it.
    pub states: Vec<StateView>,
    pub arrows: Vec<ArrowView>,
    pub bounds: Rect,
}

#[derive(Clone, Debug, Serialize)]
pub struct StateView {
    pub name: String,
    pub kind: BoxKind,
    pub parent: Option<usize>,
    pub rect: Rect,
    /// The lines of its comments, under its name.
    pub notes: Vec<String>,
    /// A line for each member that is no state or arrow, under the notes.
    pub members: Vec<MemberView>,
    /// The text of its declaration. A dot and an `any` have none.
    #[serde(skip)]
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum BoxKind {
    Machine,
    Behaviour,
    Plain,
    Parallel,
    Final,
    /// The dot that points at a state's initial child.
    Start,
    /// The source of a state's `any` transitions.
    Any,
}

#[derive(Clone, Debug, Serialize)]
pub struct MemberView {
    /// `on enter`, `var hp`.
    pub head: String,
    /// Its value, or its first statement.
    pub detail: String,
    /// The text of its declaration, or of a parameter's name.
    #[serde(skip)]
    pub span: Span,
}

#[derive(Clone, Debug, Serialize)]
pub struct ArrowView {
    /// Indices into [`ChartView::states`].
    pub from: usize,
    pub to: usize,
    /// Whether it is a `->` statement in a handler.
    pub is_request: bool,
    pub label: Vec<String>,
    pub label_rect: Rect,
    pub route: Route,
    /// The text of its transition or statement. The arrow from a dot has none.
    #[serde(skip)]
    pub span: Span,
}

impl BoxKind {
    /// The word that is shown after the name.
    pub fn word(self) -> &'static str {
        match self {
            BoxKind::Machine => "machine",
            BoxKind::Behaviour => "behaviour",
            BoxKind::Parallel => "parallel",
            _ => "",
        }
    }
}

impl StateView {
    /// The size of its name, notes and members, with their padding.
    pub fn text_size(&self) -> Rect {
        let spaced = |left: &str, right: &str| text_width(format!("{left} {right}").trim_end());
        let members = self.members.iter().map(|member| spaced(&member.head, &member.detail));
        let lines = self.notes.iter().map(|line| text_width(line)).chain(members);
        let width = largest(lines).max(spaced(&self.name, self.kind.word())) + 2.0 * STATE_PADDING;
        match (self.kind, self.notes.len() + self.members.len()) {
            (BoxKind::Start, _) => Rect::sized(12.0, 12.0),
            (BoxKind::Any, _) => Rect::sized(width, 22.0),
            (_, 0) => Rect::sized(width, NAME_HEIGHT),
            (_, lines) => Rect::sized(width, NAME_HEIGHT + lines as f64 * LINE_HEIGHT + STATE_PADDING),
        }
    }
}

/// Lays out a machine or a behaviour. Any other declaration has no chart.
pub fn chart_view(item: &GraphItem) -> Option<ChartView> {
    let states::Read { mut chart, positions } = states::read(item)?;
    let plan = ranks::Plan::of(&chart);
    let mut insides = inside::Insides::new(&plan, &positions);
    for state in (0..chart.states.len()).rev() {
        insides.arrange(&mut chart, state);
    }
    for state in 1..chart.states.len() {
        let StateView { rect, parent, .. } = chart.states[state];
        let origin = chart.states[parent.unwrap_or_default()].rect.corner();
        chart.states[state].rect = rect.at(rect.corner() + origin);
    }
    insides.route(&mut chart);
    let bounds = chart.states[0].rect;
    chart.bounds = chart.arrows.iter().fold(bounds, |bounds, arrow| arrow.route.widen(bounds).union(arrow.label_rect));
    Some(chart)
}
