//! The types and conversions that a host adds.

use serde::{Deserialize, Serialize};

use super::TypeRef;
use crate::script::Name;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HostType {
    pub name: Name,
    pub kind: HostKind,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub doc: Name,
    /// Its heading in the library's reference.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub category: Name,
    /// The type whose fields come first in this one's, and whose methods it has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<Name>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub interfaces: Vec<Name>,
    /// With the inherited ones. For an enum, its cases.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<HostField>,
    /// Whether only the host can make one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sealed: bool,
    /// Whether it is an asset whose paths name files of the project.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub from_file: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HostKind {
    /// A value, which is copied like a script's struct.
    Struct,
    Enum,
    /// A struct that can also be sent.
    Message,
    /// Shared and counted: every name for one sees its changes.
    Object,
    /// Methods that several types of object have.
    Interface,
    /// An object that is loaded by path, and never changes.
    Asset,
    /// Data on an entity, reached through a weak handle.
    Component,
    /// An object that a state mounts with `use`.
    Behaviour,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HostField {
    /// Empty for the place that carries a struct's hidden fields.
    pub name: Name,
    #[serde(rename = "type", skip_serializing_if = "TypeRef::is_nothing")]
    pub ty: TypeRef,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub doc: Name,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
    /// Whether a constructor may leave it out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
    /// The value that it then has, for editors to show.
    #[serde(skip_serializing_if = "serde_json::Value::is_null")]
    pub default: serde_json::Value,
    /// What editors call it.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub label: Name,
    /// The lowest and highest value that editors offer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub category: Name,
}

impl HostType {
    /// The fields that scripts see, without the place that carries the hidden ones.
    pub fn shown_fields(&self) -> impl Iterator<Item = &HostField> {
        self.fields.iter().filter(|field| !field.name.is_empty())
    }

    pub fn new(name: impl Into<Name>, kind: HostKind) -> HostType {
        let (doc, category, interfaces, fields) = Default::default();
        HostType {
            name: name.into(),
            kind,
            doc,
            category,
            parent: None,
            interfaces,
            fields,
            sealed: false,
            from_file: false,
        }
    }
}

impl HostKind {
    /// Whether scripts hold the fields themselves, and not a reference to them.
    pub const fn is_value(self) -> bool {
        matches!(self, HostKind::Struct | HostKind::Message)
    }

    /// Whether a script's value of it is a counted reference.
    pub const fn is_shared(self) -> bool {
        matches!(self, HostKind::Object | HostKind::Interface | HostKind::Asset | HostKind::Behaviour)
    }
}

impl HostField {
    pub fn new(name: impl Into<Name>, ty: TypeRef) -> HostField {
        HostField { name: name.into(), ty, ..HostField::default() }
    }
}
