//! Random programs that alias, change and pass values in every way that the compiler has a short cut for.

use fastrand::Rng;

use crate::model::Ty::*;
use crate::model::*;

const TYPES: &[Ty] = &[
    Int,
    Int,
    Text,
    Text,
    Node,
    Pair,
    List(&Int),
    List(&Text),
    List(&Pair),
    List(&Node),
    List(&List(&Int)),
    Map(&Text, &Int),
    Map(&Text, &List(&Int)),
    Map(&Int, &Pair),
    Maybe(&Int),
    Maybe(&Text),
    Maybe(&Pair),
    Maybe(&Node),
];

const TEXTS: &[&str] = &["", "ab", "a key that is long", "déjà vu, encore"];

pub struct Generator {
    pub random: Rng,
    pub functions: Vec<Function>,
    /// Each with whether it can be changed.
    pub scope: Vec<(String, Ty, bool)>,
    pub names: usize,
    /// The result of the function being made.
    pub result: Option<Ty>,
    pub may_wait: bool,
    pub in_loop: bool,
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn name(&mut self, ty: Ty, changeable: bool) -> String {
        self.names += 1;
        self.scope.push((format!("v{}", self.names), ty, changeable));
        format!("v{}", self.names)
    }

    pub fn declaration(&mut self, depth: u32) -> Statement {
        let ty = self.pick(TYPES);
        let value = self.value(ty, depth);
        Statement::Declare(self.name(ty, true), ty, value)
    }

    pub fn add_function(&mut self) {
        let (outer, result, parameter_count) = (self.scope.len(), self.pick(TYPES), self.random.u8(..4));
        let parameter = |_| {
            let (ty, by_ref) = (self.pick(TYPES), self.random.u8(..3) == 0);
            (self.name(ty, by_ref), ty, by_ref)
        };
        let parameters = (0..parameter_count).map(parameter).collect();
        self.result = Some(result);
        let (count, depth) = self.pick(&[(0, 1), (1, 0), (1, 1), (5, 2)]);
        let mut body: Vec<Statement> = (0..count).map(|_| self.statement(depth)).collect();
        body.push(Statement::Return(self.value(result, depth)));
        self.scope.truncate(outer);
        self.result = None;
        self.functions.push(Function { parameters, result, body });
    }

    /// Up to `most` statements, after which every variable in sight is printed if `prints`.
    pub fn block(&mut self, most: usize, depth: u32, prints: bool) -> Vec<Statement> {
        let outer = self.scope.len();
        let mut block: Vec<Statement> = (0..self.random.usize(1..=most)).map(|_| self.statement(depth)).collect();
        let read = |(name, ..): &(String, Ty, bool)| {
            Statement::Print(Expr::Read(Place { variable: name.clone(), steps: Vec::new() }))
        };
        block.extend(self.scope.iter().filter(|_| prints).map(read));
        self.scope.truncate(outer);
        block
    }

    fn body_with(&mut self, ty: Ty, depth: u32, is_loop: bool) -> (String, Vec<Statement>) {
        let (name, outer) = (self.name(ty, false), self.in_loop);
        self.in_loop |= is_loop;
        let body = self.block(3, depth, false);
        self.scope.pop();
        self.in_loop = outer;
        (name, body)
    }

    fn statement(&mut self, depth: u32) -> Statement {
        std::iter::repeat_with(|| self.try_statement(depth)).flatten().next().unwrap()
    }

    fn try_statement(&mut self, depth: u32) -> Option<Statement> {
        let (ty, inner) = (self.pick(TYPES), depth.checked_sub(1));
        Some(match (self.random.u8(..20), ty) {
            (0..3, _) => self.declaration(depth),
            (3..7, _) => Statement::Set(self.place(ty, true, depth)?, self.value(ty, depth)),
            (7..9, Int | Text | List(_)) => Statement::Add(self.place(ty, true, depth)?, self.value(ty, depth)),
            (9..11, List(element)) => Statement::Push(self.place(ty, true, depth)?, self.value(*element, depth)),
            (9, Map(key, _)) => Statement::Remove(self.place(ty, true, depth)?, self.key(*key, depth)),
            (11, _) => Statement::Print(self.value(ty, depth)),
            (12..14, _) => Statement::Run(self.call(ty, depth)?),
            (14, _) => Statement::If(self.test(inner?), self.block(2, inner?, false), self.block(2, inner?, false)),
            (15, Maybe(present)) => {
                let (value, (name, body)) = (self.value(ty, depth), self.body_with(*present, inner?, false));
                Statement::IfLet(name, value, body)
            }
            (16, List(element) | Map(_, element)) => {
                let (value, (name, body)) = (self.value(ty, inner?), self.body_with(*element, inner?, true));
                Statement::Each(name, value, body)
            }
            (16, Node | Pair) => {
                let outer = self.in_loop;
                self.in_loop = inner.is_some() || outer;
                let body = self.block(3, inner?, false);
                self.in_loop = outer;
                Statement::Repeat(body)
            }
            (17, Int) if self.in_loop => Statement::Break,
            (17, Text) => Statement::Return(self.value(self.result?, depth)),
            (18, _) if self.may_wait => Statement::Wait,
            _ => return None,
        })
    }

    fn test(&mut self, depth: u32) -> Test {
        let ty = self.pick(TYPES);
        Test(self.value(ty, depth), self.value(ty, depth))
    }

    /// Mostly one that is there, so that most programs run to their end.
    fn key(&mut self, ty: Ty, depth: u32) -> Expr {
        let usual = || Expr::Literal(if ty == Int { Value::Int(0) } else { Value::Text(TEXTS[2].into()) });
        match self.random.u8(..40) {
            0 => self.value(ty, 0),
            1..12 if depth > 0 => Expr::Select(Box::new(self.test(depth - 1)), Box::new(usual()), Box::new(usual())),
            _ => usual(),
        }
    }

    fn place(&mut self, wanted: Ty, changed: bool, depth: u32) -> Option<Place> {
        for _ in 0..12 {
            let (variable, mut ty, changeable) = self.random.choice(&self.scope)?.clone();
            let mut route = Vec::new();
            while ty != wanted && (changeable || !changed) {
                let field = self.random.usize(..ty.fields().len().max(1));
                let (step, next) = match ty {
                    Node | Pair => (Ok((ty, field)), ty.fields()[field].1),
                    List(element) => (Err(Int), *element),
                    Map(key, value) => (Err(*key), *value),
                    _ => break,
                };
                route.push(step);
                ty = next;
            }
            if ty == wanted && (changeable || !changed) {
                let step = |step: Result<(Ty, usize), Ty>| {
                    step.map_or_else(|key| Step::Index(self.key(key, depth)), |(ty, at)| Step::Field(ty, at))
                };
                return Some(Place { variable, steps: route.into_iter().map(step).collect() });
            }
        }
        None
    }

    fn call(&mut self, result: Ty, depth: u32) -> Option<Expr> {
        let fitting: Vec<usize> =
            (0..self.functions.len()).filter(|&index| self.functions[index].result == result).collect();
        let (function, mut arguments) = (self.random.choice(fitting)?, Vec::new());
        for (_, ty, by_ref) in self.functions[function].parameters.clone() {
            let taken = |place: &Place| {
                arguments.iter().any(|it| matches!(it, Argument::Ref(other) if other.variable == place.variable))
            };
            let argument = match by_ref {
                true => Argument::Ref(self.place(ty, true, depth.saturating_sub(1)).filter(|place| !taken(place))?),
                false => Argument::Value(self.value(ty, depth.saturating_sub(1))),
            };
            arguments.push(argument);
        }
        Some(Expr::Call(function, arguments))
    }

    fn value(&mut self, ty: Ty, depth: u32) -> Expr {
        std::iter::repeat_with(|| self.try_value(ty, depth)).flatten().next().unwrap()
    }

    fn try_value(&mut self, ty: Ty, depth: u32) -> Option<Expr> {
        let (other, inner) = (self.pick(TYPES), depth.checked_sub(1));
        let operand = |generator: &mut Self, ty| Some(Box::new(generator.value(ty, inner?)));
        Some(match (self.random.u8(..16), ty, other) {
            (0..6, ..) => Expr::Read(self.place(ty, false, depth)?),
            (6, ..) => self.literal(ty, depth.saturating_sub(1)),
            (7, Int | Text | List(_), _) => Expr::Join(operand(self, ty)?, operand(self, ty)?),
            (8, Text, _) => Expr::Show(vec![*operand(self, other)?, *operand(self, Text)?]),
            (8, Int, Text | List(_) | Map(..)) => Expr::Len(operand(self, other)?),
            (8..10, Maybe(wanted), List(element)) if wanted == element => Expr::Pop(self.place(other, true, inner?)?),
            (10, Maybe(wanted), List(element)) if wanted == element => {
                Expr::Get(operand(self, other)?, operand(self, Int)?)
            }
            (10, Maybe(wanted), Map(key, value)) if wanted == value => {
                Expr::Get(operand(self, other)?, operand(self, *key)?)
            }
            (9..11, _, Maybe(present)) if *present == ty => Expr::OrElse(operand(self, other)?, operand(self, ty)?),
            (9..11, _, Node | Pair) => {
                let field = other.fields().iter().position(|field| field.1 == ty)?;
                Expr::Field(operand(self, other)?, other, field)
            }
            (11, ..) => Expr::Select(Box::new(self.test(inner?)), operand(self, ty)?, operand(self, ty)?),
            (12.., ..) if depth > 0 => self.call(ty, depth)?,
            _ => return None,
        })
    }

    fn literal(&mut self, ty: Ty, depth: u32) -> Expr {
        let parts = match ty {
            Int => return Expr::Literal(Value::Int(self.random.i64(0..3))),
            Text => return Expr::Literal(Value::Text(self.pick(TEXTS).into())),
            Maybe(_) if self.random.bool() => vec![Expr::Literal(Value::None)],
            Maybe(present) => vec![self.value(*present, depth)],
            Node | Pair => ty.fields().iter().map(|field| self.value(field.1, depth)).collect(),
            List(element) => (0..self.random.u8(2..4)).map(|_| self.value(*element, depth)).collect(),
            Map(key, value) => {
                vec![self.key(*key, 0), self.value(*value, depth), self.value(*key, 0), self.value(*value, 0)]
            }
        };
        Expr::Build(ty, parts)
    }
}
