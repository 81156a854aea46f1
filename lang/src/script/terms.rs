//! Names, written types, literals and operators: the small pieces that both forms hold unchanged.

use std::fmt;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use smol_str::SmolStr;
use unicode_normalization::UnicodeNormalization;

use crate::source::Span;

/// A name in Unicode normal form C.
pub type Name = SmolStr;

pub fn normal_name(written: &str) -> Name {
    if written.is_ascii() { written.into() } else { written.nfc().collect() }
}

/// The top left corner of a box, in pixels. `y` grows downward.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Position {
    pub x: i32,
    pub y: i32,
}

/// A name where it is written. As a binding, `_` ignores its value.
#[derive(Clone, Debug)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

/// One or more names joined by dots.
#[derive(Clone, Debug)]
pub struct Path(pub SmallVec<[Ident; 1]>);

impl Path {
    pub fn last(&self) -> &Ident {
        &self.0[self.0.len() - 1]
    }

    pub fn span(&self) -> Span {
        self.0[0].span.to(self.last().span)
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, part) in self.0.iter().enumerate() {
            write!(f, "{}{}", if index > 0 { "." } else { "" }, part.name)?;
        }
        Ok(())
    }
}

/// A type as it is written.
#[derive(Clone, Debug)]
pub struct TypeName {
    pub kind: TypeNameKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TypeNameKind {
    Named(Path),
    List(Box<TypeName>),
    Map(Box<TypeName>, Box<TypeName>),
    Optional(Box<TypeName>),
    Weak(Box<TypeName>),
    /// Text that didn't parse.
    Error,
}

/// A constant, with what it takes to write it as it was typed.
#[derive(Clone, Debug)]
pub struct Literal {
    pub value: Constant,
    /// The typed text, where it isn't the plainest spelling of the value: `0xFF`, `1_000`, `"\u{EB}"`.
    pub spelling: Option<SmolStr>,
}

/// A literal's value. Numbers are never negative: a minus sign is an operator.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    None,
    Bool(bool),
    /// The bits of the number. `i64::MIN` stands for 9223372036854775808, which is valid only after a minus sign.
    Int(i64),
    Float(f64),
    String(SmolStr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UnaryOp {
    Negate,
    BitNot,
    Not,
}

impl UnaryOp {
    pub const ALL: [UnaryOp; 3] = [UnaryOp::Negate, UnaryOp::BitNot, UnaryOp::Not];

    pub fn symbol(self) -> &'static str {
        match self {
            UnaryOp::Negate => "-",
            UnaryOp::BitNot => "~",
            UnaryOp::Not => "not",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BinaryOp {
    Power,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitXor,
    BitOr,
    OrElse,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    And,
    Or,
}

impl BinaryOp {
    #[rustfmt::skip]
    pub const ALL: [BinaryOp; 22] = {
        use BinaryOp::*;
        [
            Power, Multiply, Divide, FloorDivide, Remainder, Add, Subtract, ShiftLeft, ShiftRight, BitAnd, BitXor,
            BitOr, OrElse, Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, In, And, Or,
        ]
    };

    /// Whether it has a compound assignment, such as `+=`.
    pub fn can_assign(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Subtract | Multiply | Divide | Remainder)
    }

    pub fn symbol(self) -> &'static str {
        match self {
            BinaryOp::Power => "^",
            BinaryOp::Multiply => "*",
            BinaryOp::Divide => "/",
            BinaryOp::FloorDivide => "div",
            BinaryOp::Remainder => "%",
            BinaryOp::Add => "+",
            BinaryOp::Subtract => "-",
            BinaryOp::ShiftLeft => "<<",
            BinaryOp::ShiftRight => ">>",
            BinaryOp::BitAnd => "&",
            BinaryOp::BitXor => "xor",
            BinaryOp::BitOr => "|",
            BinaryOp::OrElse => "??",
            BinaryOp::Equal => "==",
            BinaryOp::NotEqual => "!=",
            BinaryOp::Less => "<",
            BinaryOp::LessOrEqual => "<=",
            BinaryOp::Greater => ">",
            BinaryOp::GreaterOrEqual => ">=",
            BinaryOp::In => "in",
            BinaryOp::And => "and",
            BinaryOp::Or => "or",
        }
    }
}

impl Constant {
    pub fn is_number(&self) -> bool {
        matches!(self, Constant::Int(_) | Constant::Float(_))
    }
}

impl fmt::Display for TypeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            TypeNameKind::Named(path) => path.fmt(f),
            TypeNameKind::List(element) => write!(f, "[{element}]"),
            TypeNameKind::Map(key, value) => write!(f, "{{{key}: {value}}}"),
            TypeNameKind::Optional(inner) => write!(f, "{inner}?"),
            TypeNameKind::Weak(shared) => write!(f, "weak {shared}"),
            TypeNameKind::Error => f.write_str("_"),
        }
    }
}
