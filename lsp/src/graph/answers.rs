//! What a graph editor is told.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use versa_lang::layout::{BoxKind, Category, Rect, Route, Shape, TypeView};
use versa_lang::types::Grade;

use super::Form;
use super::requests::PinRef;
use crate::lsp::{Range, TextEdit};

pub type Answer<T> = Result<T, Refusal>;

#[derive(Debug, Serialize)]
pub struct Refusal {
    pub refused: String,
    pub cause: Cause,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    Syntax,
    Stale,
    Invalid,
}

impl Refusal {
    pub(crate) fn stale() -> Refusal {
        Refusal { cause: Cause::Stale, .."the text has changed since this picture was drawn".into() }
    }
}

impl From<String> for Refusal {
    fn from(refused: String) -> Refusal {
        Refusal { refused, cause: Cause::Invalid, range: None }
    }
}

impl From<&str> for Refusal {
    fn from(refused: &str) -> Refusal {
        refused.to_owned().into()
    }
}

#[derive(Serialize)]
pub struct Place {
    pub address: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub select: Option<String>,
}

#[derive(Clone, Serialize)]
pub struct Problem {
    pub severity: &'static str,
    pub code: &'static str,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
}

#[derive(Serialize)]
pub struct Overview {
    pub version: i32,
    pub outline: Vec<Declaration>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub picture: Option<Picture>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Declaration {
    pub address: String,
    pub title: String,
    pub detail: String,
    pub form: Form,
    pub comment: String,
    pub bodies: Vec<BodyName>,
    pub members: Vec<Declaration>,
    pub problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head_range: Option<Range>,
}

#[derive(Serialize)]
pub struct BodyName {
    pub address: String,
    pub part: String,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Picture {
    Chart(Chart),
    Flow(Flow),
}

/// What every picture has.
#[derive(Serialize)]
pub struct Frame {
    pub address: String,
    pub breadcrumbs: Vec<Crumb>,
    pub bounds: Rect,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
}

#[derive(Serialize)]
pub struct Crumb {
    pub title: String,
    pub address: String,
}

#[derive(Serialize)]
pub struct Chart {
    #[serde(flatten)]
    pub frame: Frame,
    pub states: Vec<StateBox>,
    pub arrows: Vec<Arrow>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StateBox {
    pub id: String,
    pub kind: BoxKind,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    pub initial: bool,
    pub rect: Rect,
    pub placed: bool,
    pub notes: Vec<String>,
    pub members: Vec<Member>,
    pub problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head_range: Option<Range>,
}

#[derive(Serialize)]
pub struct Member {
    pub head: String,
    pub detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opens: Option<String>,
    pub problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Arrow {
    pub id: String,
    pub kind: &'static str,
    pub from: String,
    pub to: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opens: Option<String>,
    pub label: Vec<String>,
    pub label_rect: Rect,
    pub route: Route,
    pub problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
}

#[derive(Serialize)]
pub struct Flow {
    #[serde(flatten)]
    pub frame: Frame,
    pub nodes: Vec<FlowNode>,
    pub links: Vec<Link>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FlowNode {
    pub id: String,
    pub title: String,
    pub shape: Shape,
    pub category: Category,
    pub rect: Rect,
    pub placed: bool,
    pub inputs: Vec<FlowPin>,
    pub outputs: Vec<FlowPin>,
    pub notes: Vec<String>,
    pub comment: String,
    pub loose: bool,
    pub entry: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fold: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub formula: Option<String>,
    pub spare_inputs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opens: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doc: Option<String>,
    pub problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
}

#[derive(Serialize)]
pub struct FlowPin {
    pub id: String,
    pub kind: &'static str,
    pub label: String,
    pub y: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#type: Option<TypeView>,
    pub linked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chip: Option<Chip>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<Field>,
    pub editable: bool,
    pub problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
}

#[derive(Serialize)]
pub struct Chip {
    pub kind: &'static str,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#type: Option<TypeView>,
}

#[derive(Default, Serialize)]
pub struct Field {
    pub kind: &'static str,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub value: Value,
    #[serde(flatten)]
    pub limits: Option<Limits>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choices: Option<Vec<String>>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Limits {
    pub min: f64,
    pub max: f64,
}

#[derive(Serialize)]
pub struct Link {
    pub id: String,
    pub kind: &'static str,
    pub from: PinRef,
    pub to: PinRef,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<Route>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversion: Option<Grade>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
}

#[derive(Serialize)]
pub struct Fits {
    pub fits: Vec<Fit>,
}

#[derive(Serialize)]
pub struct Fit {
    #[serde(flatten)]
    pub pin: PinRef,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversion: Option<Grade>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refused: Option<String>,
}

#[derive(Serialize)]
pub struct Palette {
    pub entries: Vec<PaletteEntry>,
}

#[derive(Serialize)]
pub struct PaletteEntry {
    pub title: String,
    pub group: String,
    pub category: Category,
    pub detail: String,
    pub doc: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversion: Option<Grade>,
    pub text: String,
}

#[derive(Serialize)]
pub struct Choices {
    pub triggers: Vec<String>,
    pub messages: Vec<String>,
    pub behaviours: Vec<Behaviour>,
    pub types: Vec<String>,
}

#[derive(Serialize)]
pub struct Behaviour {
    pub name: String,
    pub arguments: String,
}

#[derive(Serialize)]
pub struct Copied {
    pub text: String,
}

#[derive(Serialize)]
pub struct Edited {
    pub edits: Vec<TextEdit>,
    pub elsewhere: BTreeMap<String, Vec<TextEdit>>,
    pub renamed: BTreeMap<String, String>,
    pub created: Vec<String>,
}
