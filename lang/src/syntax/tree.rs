//! The syntax tree of a body.
//!
//! Node kinds are syntactic, so the tree uses them too: an expression is a kind with its operands in pin order, and
//! so are most statements. What the tree adds is what text has and a graph hasn't: blocks, scopes and labels.

use crate::graph::{NodeKind, Output};
use crate::script::{BinaryOp, Ident, Literal, Name, Notes, Script, TypeName, UnaryOp};
use crate::source::Span;

pub type SyntaxScript = Script<Body>;

#[derive(Clone, Debug)]
pub enum Body {
    /// Where a value is due, this is written `do { … }`.
    Block(Block),
    Value(Expr),
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub statements: Vec<Statement>,
    /// The comments after the last statement.
    pub closing: Notes,
    /// For an arm of a `match` or `node`, the comments around the whole arm.
    pub arm_notes: Notes,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
    pub notes: Notes,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Action(Action),
    /// An `if` and each `else if`, side by side so that a long chain isn't deep.
    If {
        branches: Vec<Action>,
        otherwise: Option<Block>,
    },
    Wire {
        name: Ident,
        ty: Option<Box<TypeName>>,
        value: Box<Expr>,
    },
    /// An expression that isn't a call, which only `loose` may hold.
    Bare(Box<Expr>),
    Label(Ident),
    /// `goto` or `visit`. The label may be `_`.
    Jump {
        visit: bool,
        label: Ident,
    },
    Sequence(Vec<Block>),
    Loose(Block),
}

/// A statement that is one executed node.
#[derive(Clone, Debug)]
pub struct Action {
    pub kind: NodeKind,
    pub inputs: Vec<Expr>,
    pub outputs: Vec<Output>,
    /// One for each of its first exits: a loop's body, the arms of a `match`.
    pub blocks: Vec<Block>,
    /// The comments after its last arm.
    pub closing: Notes,
    /// The text up to its first block. For `let a = f(x)`, the call.
    pub head: Span,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub operands: Vec<Expr>,
    /// The parameter's name, if this is a named argument.
    pub name: Option<Box<Ident>>,
    /// Whether this is an argument marked `ref`.
    pub by_ref: bool,
    /// The pairs of parentheses written around it. The printer adds those that are needed.
    pub parentheses: u8,
    /// The levels of operands below it.
    pub depth: u16,
    pub span: Span,
    /// The span with its parentheses.
    pub outer: Span,
    pub notes: Notes,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(Literal),
    /// `_`.
    Missing,
    Name(Name, Lookup),
    /// `(a, b)`, which only `return` may take.
    Tuple,
    /// Any pulled kind but `Name` and `Relay`. An `Error` keeps the operands that did parse.
    Operation(NodeKind),
}

/// Where a name is looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup {
    /// `a`: among the locals in scope, then outside the body.
    Scope,
    /// `$a`: among all the body's locals.
    Body,
    /// `$.a`: outside the body, though a parameter may hide it.
    Outside,
}

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Lowest,
    Or,
    And,
    Not,
    Comparison,
    OrElse,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Cast,
    Prefix,
    Power,
    /// `if` and `spawn`, which end clearly but read badly before a dot.
    Keyword,
    Postfix,
}

impl Precedence {
    pub fn of_binary(op: BinaryOp) -> Precedence {
        use BinaryOp::*;
        match op {
            Power => Precedence::Power,
            Multiply | Divide | FloorDivide | Remainder => Precedence::Product,
            Add | Subtract => Precedence::Sum,
            ShiftLeft | ShiftRight => Precedence::Shift,
            BitAnd => Precedence::BitAnd,
            BitXor => Precedence::BitXor,
            BitOr => Precedence::BitOr,
            OrElse => Precedence::OrElse,
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual | In => Precedence::Comparison,
            And => Precedence::And,
            Or => Precedence::Or,
        }
    }

    pub fn of(kind: &NodeKind) -> Precedence {
        match kind {
            NodeKind::Binary(op) => Precedence::of_binary(*op),
            NodeKind::Unary(UnaryOp::Not) => Precedence::Not,
            NodeKind::Unary(_) => Precedence::Prefix,
            NodeKind::Cast { .. } => Precedence::Cast,
            NodeKind::Is { .. } => Precedence::Comparison,
            NodeKind::Spawn { on: true, .. } => Precedence::Lowest,
            NodeKind::Spawn { .. } | NodeKind::Select => Precedence::Keyword,
            _ => Precedence::Postfix,
        }
    }

    pub fn groups_from_the_right(self) -> bool {
        matches!(self, Precedence::Power | Precedence::OrElse)
    }
}

impl Clone for Expr {
    fn clone(&self) -> Expr {
        let operands = if self.operands.is_empty() { Vec::new() } else { crate::with_stack(|| self.operands.clone()) };
        Expr { kind: self.kind.clone(), operands, name: self.name.clone(), notes: self.notes.clone(), ..*self }
    }
}

impl Expr {
    pub fn new(kind: ExprKind, operands: Vec<Expr>, span: Span) -> Expr {
        let depth = operands.iter().map(|operand| operand.depth.saturating_add(1)).max().unwrap_or(0);
        let notes = Notes::default();
        Expr { kind, operands, name: None, by_ref: false, parentheses: 0, depth, span, outer: span, notes }
    }

    pub fn error(span: Span) -> Expr {
        Expr::new(ExprKind::Operation(NodeKind::Error), Vec::new(), span)
    }

    pub fn operation(&self) -> Option<&NodeKind> {
        match &self.kind {
            ExprKind::Operation(kind) => Some(kind),
            _ => None,
        }
    }

    pub fn is_error(&self) -> bool {
        matches!(self.operation(), Some(NodeKind::Error))
    }

    pub fn contains_error(&self) -> bool {
        self.is_error() || crate::with_stack(|| self.operands.iter().any(Expr::contains_error))
    }

    /// Whether it would be executed, as a statement or as the value of a `let`.
    pub fn is_plain_call(&self) -> bool {
        self.parentheses == 0 && self.operation().is_some_and(NodeKind::is_call)
    }

    pub fn precedence(&self) -> Precedence {
        self.operation().map_or(Precedence::Postfix, Precedence::of)
    }
}

impl Action {
    pub fn new(kind: NodeKind, inputs: Vec<Expr>, head: Span) -> Action {
        Action { kind, inputs, outputs: Vec::new(), blocks: Vec::new(), closing: Notes::default(), head }
    }

    /// Whether its blocks are arms, between one more pair of braces.
    pub fn has_arms(&self) -> bool {
        self.kind.arm_count().is_some()
    }
}

impl Body {
    pub fn span(&self) -> Span {
        match self {
            Body::Block(block) => block.span,
            Body::Value(value) => value.outer,
        }
    }
}
