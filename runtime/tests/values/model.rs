//! A small part of the language as a tree, and its text.

use std::fmt::{self, Display};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Ty {
    Int,
    Text,
    /// Holds itself, so its optional is boxed.
    Node,
    /// Is stored inline everywhere.
    Pair,
    List(&'static Ty),
    Map(&'static Ty, &'static Ty),
    Maybe(&'static Ty),
}

pub const STRUCTS: &str =
    "struct Node { n: int, tag: string, xs: [int], next: Node? }\nstruct Pair { a: string, b: int }\n";

impl Ty {
    pub fn fields(self) -> &'static [(&'static str, Ty)] {
        match self {
            Ty::Node => {
                &[("n", Ty::Int), ("tag", Ty::Text), ("xs", Ty::List(&Ty::Int)), ("next", Ty::Maybe(&Ty::Node))]
            }
            Ty::Pair => &[("a", Ty::Text), ("b", Ty::Int)],
            _ => &[],
        }
    }
}

#[derive(Clone, Debug)]
pub enum Value {
    Int(i64),
    Text(String),
    None,
    Struct(Ty, Vec<Value>),
    List(Vec<Value>),
    Map(Vec<(Value, Value)>),
}

pub enum Expr {
    Literal(Value),
    /// A place, read.
    Read(Place),
    /// Builds a struct, list or map of this type.
    Build(Ty, Vec<Expr>),
    Join(Box<Expr>, Box<Expr>),
    Show(Vec<Expr>),
    Len(Box<Expr>),
    Field(Box<Expr>, Ty, usize),
    /// `collection.get(key)`.
    Get(Box<Expr>, Box<Expr>),
    OrElse(Box<Expr>, Box<Expr>),
    Select(Box<Test>, Box<Expr>, Box<Expr>),
    Pop(Place),
    Call(usize, Vec<Argument>),
}

pub enum Argument {
    Value(Expr),
    Ref(Place),
}

pub struct Test(pub Expr, pub Expr);

pub struct Place {
    pub variable: String,
    pub steps: Vec<Step>,
}

pub enum Step {
    Field(Ty, usize),
    Index(Expr),
}

pub enum Statement {
    Declare(String, Ty, Expr),
    Set(Place, Expr),
    Add(Place, Expr),
    Push(Place, Expr),
    Remove(Place, Expr),
    Print(Expr),
    Run(Expr),
    If(Test, Vec<Statement>, Vec<Statement>),
    IfLet(String, Expr, Vec<Statement>),
    Repeat(Vec<Statement>),
    Each(String, Expr, Vec<Statement>),
    Break,
    Return(Expr),
    Wait,
}

pub struct Function {
    /// Each with its name, its type and whether it is a `ref`.
    pub parameters: Vec<(String, Ty, bool)>,
    pub result: Ty,
    pub body: Vec<Statement>,
}

fn joined<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Int => f.write_str("int"),
            Ty::Text => f.write_str("string"),
            Ty::Node | Ty::Pair => write!(f, "{self:?}"),
            Ty::List(element) => write!(f, "[{element}]"),
            Ty::Map(key, value) => write!(f, "{{{key}: {value}}}"),
            Ty::Maybe(inner) => write!(f, "{inner}?"),
        }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Int(number) => write!(f, "{number}"),
            Value::Text(text) => write!(f, "{text:?}"),
            Value::None => f.write_str("none"),
            Value::Struct(ty, values) => {
                write!(
                    f,
                    "{ty}({})",
                    joined(ty.fields().iter().zip(values).map(|(field, value)| format!("{}: {value}", field.0)))
                )
            }
            Value::List(elements) => write!(f, "[{}]", joined(elements)),
            Value::Map(entries) if entries.is_empty() => f.write_str("{:}"),
            Value::Map(entries) => {
                write!(f, "{{{}}}", joined(entries.iter().map(|(key, value)| format!("{key}: {value}"))))
            }
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Map(a), Value::Map(b)) => a.len() == b.len() && a.iter().all(|entry| b.contains(entry)),
            (Value::List(a), Value::List(b)) | (Value::Struct(_, a), Value::Struct(_, b)) => a == b,
            _ => self.to_string() == other.to_string(),
        }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.variable)?;
        self.steps.iter().try_for_each(|step| match step {
            Step::Field(ty, index) => write!(f, ".{}", ty.fields()[*index].0),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}

impl Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}) != ({})", self.0, self.1)
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Expr::Literal(value) => write!(f, "{value}"),
            Expr::Read(place) => write!(f, "{place}"),
            Expr::Build(ty @ Ty::List(_), parts) => write!(f, "([{}] as {ty})", joined(parts)),
            Expr::Build(ty @ Ty::Map(..), parts) => {
                write!(
                    f,
                    "({{{}}} as {ty})",
                    joined(parts.chunks(2).map(|entry| format!("{}: {}", entry[0], entry[1])))
                )
            }
            Expr::Build(ty @ Ty::Maybe(_), parts) => write!(f, "({} as {ty})", parts[0]),
            Expr::Build(ty, parts) => write!(f, "{ty}({})", joined(parts)),
            Expr::Join(left, right) => write!(f, "({left} + {right})"),
            Expr::Show(parts) => {
                write!(f, "\"<{}>\"", parts.iter().map(|part| format!("{{({part})}}")).collect::<String>())
            }
            Expr::Len(whole) => write!(f, "{whole}.len()"),
            Expr::Field(whole, ty, index) => write!(f, "{whole}.{}", ty.fields()[*index].0),
            Expr::Get(whole, key) => write!(f, "{whole}.get({key})"),
            Expr::OrElse(left, right) => write!(f, "({left} ?? {right})"),
            Expr::Select(test, yes, no) => write!(f, "(if {test} {{ {yes} }} else {{ {no} }})"),
            Expr::Pop(place) => write!(f, "{place}.pop()"),
            Expr::Call(function, arguments) => {
                let argument = |argument: &Argument| match argument {
                    Argument::Value(value) => value.to_string(),
                    Argument::Ref(place) => format!("ref {place}"),
                };
                write!(f, "f{function}({})", joined(arguments.iter().map(argument)))
            }
        }
    }
}

pub fn block(statements: &[Statement]) -> String {
    format!("{{\n{}}}", statements.iter().map(|statement| format!("{statement}\n")).collect::<String>())
}

impl Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Statement::Declare(name, ty, value) => write!(f, "var {name}: {ty} = {value}"),
            Statement::Set(place, value) => write!(f, "{place} = {value}"),
            Statement::Add(place, value) => write!(f, "{place} += {value}"),
            Statement::Push(place, value) => write!(f, "{place}.push({value})"),
            Statement::Remove(place, key) => write!(f, "{place}.remove({key})"),
            Statement::Print(value) => write!(f, "print({value})"),
            Statement::Run(call) => write!(f, "{call}"),
            Statement::If(test, yes, no) => write!(f, "if {test} {} else {}", block(yes), block(no)),
            Statement::IfLet(name, value, body) => write!(f, "if let {name} = {value} {}", block(body)),
            Statement::Repeat(body) => write!(f, "for _ in 0..2 {}", block(body)),
            Statement::Each(name, whole, body) => write!(f, "for _, {name} in {whole} {}", block(body)),
            Statement::Break => f.write_str("break"),
            Statement::Return(value) => write!(f, "return {value}"),
            Statement::Wait => f.write_str("wait frame"),
        }
    }
}

impl Function {
    pub fn text(&self, index: usize) -> String {
        let parameter =
            |(name, ty, by_ref): &(String, Ty, bool)| format!("{}{name}: {ty}", if *by_ref { "ref " } else { "" });
        format!(
            "fn f{index}({}) -> {} {}\n",
            joined(self.parameters.iter().map(parameter)),
            self.result,
            block(&self.body)
        )
    }
}
