//! What a graph editor asks.

use serde::Deserialize;

use super::Form;
use crate::lsp::{Position, Uri};

#[derive(Deserialize)]
pub struct ViewParams {
    pub uri: Uri,
    pub address: Option<String>,
    #[serde(default)]
    pub folded: Vec<String>,
}

#[derive(Deserialize)]
pub struct LocateParams {
    pub uri: Uri,
    pub position: Position,
    #[serde(default)]
    pub folded: Vec<String>,
}

#[derive(Deserialize)]
pub struct InBody {
    pub uri: Uri,
    pub version: i32,
    pub address: String,
    #[serde(default)]
    pub folded: Vec<String>,
}

#[derive(Deserialize)]
pub struct FitsParams {
    #[serde(flatten)]
    pub body: InBody,
    pub pin: PinRef,
}

#[derive(Deserialize)]
pub struct PaletteParams {
    #[serde(flatten)]
    pub body: InBody,
    pub pin: Option<PinRef>,
    #[serde(default)]
    pub query: String,
}

#[derive(Deserialize)]
pub struct CopyParams {
    #[serde(flatten)]
    pub body: InBody,
    pub nodes: Vec<String>,
}

#[derive(Deserialize)]
pub struct EditParams {
    pub uri: Uri,
    pub version: i32,
    /// A [`DeclarationEdit`] or a [`BodyEdit`], as its `op` says.
    pub edit: serde_json::Value,
}

#[derive(Clone, Deserialize, serde::Serialize)]
pub struct PinRef {
    pub node: String,
    pub pin: String,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl From<Point> for versa_lang::script::Position {
    fn from(point: Point) -> Self {
        Self { x: point.x.round() as i32, y: point.y.round() as i32 }
    }
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "camelCase")]
pub enum DeclarationEdit {
    Add {
        parent: Option<String>,
        form: Form,
        at: Option<Point>,
    },
    Change {
        address: String,
        form: Form,
    },
    Remove {
        addresses: Vec<String>,
    },
    Reparent {
        address: String,
        parent: String,
        at: Option<Point>,
    },
    Connect {
        from: String,
        to: String,
    },
    Reconnect {
        arrow: String,
        from: Option<String>,
        to: Option<String>,
    },
    SetInitial {
        address: String,
    },
    PlaceStates {
        states: Vec<PlacedState>,
    },
    TidyChart {
        address: String,
    },
    Describe {
        address: String,
        comment: String,
    },
    #[serde(other)]
    InBody,
}

#[derive(Deserialize)]
pub struct PlacedState {
    pub address: String,
    pub to: Point,
}

#[derive(Deserialize)]
pub struct BodyEdit {
    #[serde(flatten)]
    pub edit: FlowEdit,
    pub address: String,
    #[serde(default)]
    pub folded: Vec<String>,
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "camelCase")]
pub enum FlowEdit {
    AddNode { text: String, pin: Option<PinRef>, at: Option<Point> },
    Link { from: PinRef, to: PinRef, also: Option<bool> },
    Unlink { links: Vec<Ends> },
    SetInput { pin: PinRef, text: Option<String>, value: Option<serde_json::Value> },
    SetFormula { node: String, text: String },
    AddInput { node: String, name: String },
    RemoveInput { pin: PinRef },
    NameOutput { pin: PinRef, name: String },
    Move { nodes: Vec<PlacedNode> },
    Delete { nodes: Vec<String> },
    Duplicate { nodes: Vec<String>, at: Option<Point> },
    Comment { node: String, text: String },
    Tidy { nodes: Option<Vec<String>> },
    Collapse { nodes: Vec<String>, name: Option<String> },
}

#[derive(Deserialize)]
pub struct Ends {
    pub from: PinRef,
    pub to: Option<PinRef>,
}

#[derive(Deserialize)]
pub struct PlacedNode {
    pub node: String,
    pub to: Point,
}
