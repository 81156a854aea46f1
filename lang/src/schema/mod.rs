//! The registry as plain data: everything the checker and the editor know about the library and the host.

mod host;
mod precedence;

use std::fmt;

pub use host::*;
use serde::{Deserialize, Serialize};

use crate::script::Name;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Schema {
    #[serde(default)]
    pub types: Vec<HostType>,
    pub functions: Vec<NativeFunction>,
    pub constants: Vec<NativeConstant>,
}

/// An index into [`Schema::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NativeId(pub u32);

/// A function written in Rust. Several may share a name; the arguments' types choose among them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NativeFunction {
    /// `sqrt`; `quat.from_euler` for one that belongs to a type; a symbol such as `+` for an operator.
    pub name: Name,
    pub form: CallForm,
    pub parameters: Vec<NativeParameter>,
    pub result: TypeRef,
    pub effect: Effect,
    pub category: Name,
    pub doc: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallForm {
    Function,
    /// Called on its first parameter.
    Method,
    Operator,
    /// Has an execution output for each case of its first result, and is written with `node`.
    Node,
    /// An entry of the table of conversions, from its parameter to its result.
    Conversion(Grade),
}

/// How much can go wrong in a conversion, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    Safe,
    Lossy,
    Fallible,
}

/// What a call may do besides giving its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// Nothing, or it changes its receiver.
    Pure,
    /// It prints, draws a random number or acts on the host or an entity, but no script variable changes.
    Action,
    /// It starts something that the handler then waits for.
    Waits,
    /// It may run script code, and so change anything.
    RunsScripts,
    /// It runs frames, so a machine can't call it.
    RunsFrames,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NativeParameter {
    pub name: Name,
    #[serde(rename = "type")]
    pub ty: TypeRef,
    /// Whether the call changes the variable that is passed. Only a receiver can.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub changed: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<DefaultValue>,
    /// Whether it is the dotted path of a field of `T` that has an order.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub names_field: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum DefaultValue {
    Bool(bool),
    Int(i64),
    Float(f64),
    String(Name),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NativeConstant {
    /// `PI`; `quat.IDENTITY` for one that belongs to a type.
    pub name: Name,
    #[serde(rename = "type")]
    pub ty: TypeRef,
    pub category: Name,
    pub doc: Name,
}

/// A type in a signature.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TypeRef {
    #[default]
    Nothing,
    /// What carries a struct's hidden fields.
    Hidden,
    Named(Name),
    List(Box<TypeRef>),
    Map(Box<TypeRef>, Box<TypeRef>),
    Optional(Box<TypeRef>),
    Weak(Box<TypeRef>),
    /// Several results, each with its name.
    Results(Vec<(Name, TypeRef)>),
    Generic(Generic),
}

impl TypeRef {
    pub fn named(name: &str) -> TypeRef {
        TypeRef::Named(name.into())
    }

    pub fn is_nothing(&self) -> bool {
        *self == TypeRef::Nothing
    }
}

/// A type that each call chooses anew.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Generic {
    /// Any type.
    Item,
    /// A type that `<` compares.
    Ordered,
    /// A map's key.
    Key,
}

impl Generic {
    pub const COUNT: usize = 3;
}

impl Schema {
    pub fn host_type(&self, name: &str) -> Option<&HostType> {
        self.types.iter().find(|host| host.name == name)
    }

    /// The methods of a type, then those of its parents and interfaces.
    pub fn methods_of(&self, name: &str) -> Vec<&NativeFunction> {
        let is_own = |function: &&NativeFunction| {
            function.form == CallForm::Method && function.parameters[0].ty == TypeRef::named(name)
        };
        let above = self.host_type(name).into_iter().flat_map(|host| host.parent.iter().chain(&host.interfaces));
        self.functions.iter().filter(is_own).chain(above.flat_map(|parent| self.methods_of(parent))).collect()
    }
}

impl NativeFunction {
    /// For a node, the type whose cases are its exits.
    pub fn exit_type(&self) -> Option<&TypeRef> {
        match &self.result {
            TypeRef::Results(results) => results.first().map(|first| &first.1),
            only => Some(only),
        }
    }

    pub fn changes_receiver(&self) -> bool {
        self.parameters.first().is_some_and(|receiver| receiver.changed)
    }
}

impl fmt::Display for NativeFunction {
    /// The signature as a script would declare it, with a method's receiver in front.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.form, &self.parameters[..]) {
            (CallForm::Operator, [operand]) => write!(f, "{}{}", self.name, operand.ty)?,
            (CallForm::Operator, [left, right]) => write!(f, "{} {} {}", left.ty, self.name, right.ty)?,
            (CallForm::Conversion(_), [from]) => return write!(f, "{} as {}", from.ty, self.result),
            (CallForm::Node, parameters) => write!(f, "node {:?}({})", self.name, joined(parameters))?,
            (CallForm::Method, [receiver, rest @ ..]) => write!(f, "{}.{}({})", receiver.ty, self.name, joined(rest))?,
            (_, parameters) => write!(f, "{}({})", self.name, joined(parameters))?,
        }
        if self.result == TypeRef::Nothing { Ok(()) } else { write!(f, " -> {}", self.result) }
    }
}

fn joined(parameters: &[NativeParameter]) -> String {
    parameters.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for NativeParameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.ty)?;
        match &self.default {
            None => Ok(()),
            Some(DefaultValue::Bool(value)) => write!(f, " = {value}"),
            Some(DefaultValue::Int(value)) => write!(f, " = {value}"),
            Some(DefaultValue::Float(value)) => write!(f, " = {value:?}"),
            Some(DefaultValue::String(value)) => write!(f, " = {value:?}"),
        }
    }
}

impl fmt::Display for TypeRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            TypeRef::Nothing => f.write_str("nothing"),
            TypeRef::Hidden => f.write_str("_"),
            TypeRef::Named(name) => f.write_str(name),
            TypeRef::Weak(target) => write!(f, "weak {target}"),
            TypeRef::Results(results) => {
                let results: Vec<String> = results.iter().map(|(name, ty)| format!("{name}: {ty}")).collect();
                write!(f, "({})", results.join(", "))
            }
            TypeRef::List(element) => write!(f, "[{element}]"),
            TypeRef::Map(key, value) => write!(f, "{{{key}: {value}}}"),
            TypeRef::Optional(inner) => write!(f, "{inner}?"),
            TypeRef::Generic(Generic::Item | Generic::Ordered) => f.write_str("T"),
            TypeRef::Generic(Generic::Key) => f.write_str("K"),
        }
    }
}
