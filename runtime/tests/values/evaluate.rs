//! The plainest possible evaluator: every value is copied, and every `ref` is copied in and back.

use std::collections::HashMap;

use crate::model::*;

/// Why evaluation doesn't just go on.
pub enum Stop {
    Fault,
    /// The program runs too long, or its values grow too large, to be worth comparing.
    TooBig,
    Break,
    Return(Value),
}

/// A place whose indices have been evaluated.
struct Path<'p>(&'p str, Vec<Result<usize, Value>>);

pub struct Evaluator<'p> {
    pub functions: &'p [Function],
    /// Every variable of a program has its own name, and no function calls itself.
    pub variables: HashMap<&'p str, Value>,
    pub output: String,
    pub work: usize,
}

fn shown(value: &Value) -> String {
    if let Value::Text(text) = value { text.clone() } else { value.to_string() }
}

fn position(whole: &Value, key: &Value) -> Option<usize> {
    match (whole, key) {
        (Value::List(elements), Value::Int(index)) => Some(*index as usize).filter(|&index| index < elements.len()),
        (Value::Map(entries), _) => entries.iter().position(|entry| entry.0 == *key),
        _ => None,
    }
}

fn part<'v>(whole: &'v mut Value, step: &Result<usize, Value>) -> Result<&'v mut Value, Stop> {
    let index = step.clone().or_else(|key| position(whole, &key).ok_or(Stop::Fault))?;
    match whole {
        Value::List(parts) | Value::Struct(_, parts) => Ok(&mut parts[index]),
        Value::Map(entries) => Ok(&mut entries[index].1),
        _ => unreachable!(),
    }
}

fn join(left: Value, right: Value) -> Result<Value, Stop> {
    Ok(match (left, right) {
        (Value::Int(a), Value::Int(b)) => Value::Int(a.checked_add(b).ok_or(Stop::Fault)?),
        (Value::Text(a), Value::Text(b)) => Value::Text(a + &b),
        (Value::List(a), Value::List(b)) => Value::List([a, b].concat()),
        _ => unreachable!(),
    })
}

fn insert(entries: &mut Vec<(Value, Value)>, key: Value, value: Value) {
    match entries.iter_mut().find(|entry| entry.0 == key) {
        Some(entry) => entry.1 = value,
        None => entries.push((key, value)),
    }
}

impl<'p> Evaluator<'p> {
    pub fn block(&mut self, statements: &'p [Statement]) -> Result<(), Stop> {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &'p Statement) -> Result<(), Stop> {
        match statement {
            Statement::Declare(name, _, value) => {
                let value = self.value(value)?;
                self.variables.insert(name, value);
            }
            Statement::Set(place, value) => {
                let (path, value) = (self.path(place)?, self.value(value)?);
                self.write(path, value)?;
            }
            Statement::Add(place, value) => {
                let path = self.path(place)?;
                let sum = join(self.at(&path)?.clone(), self.value(value)?)?;
                self.write(path, sum)?;
            }
            Statement::Push(place, value) | Statement::Remove(place, value) => {
                let (path, value) = (self.path(place)?, self.value(value)?);
                match self.at(&path)? {
                    Value::List(elements) => elements.push(value),
                    Value::Map(entries) => entries.retain(|entry| entry.0 != value),
                    _ => unreachable!(),
                }
            }
            Statement::Print(value) => {
                let line = shown(&self.value(value)?);
                self.output += &(line + "\n");
            }
            Statement::Run(call) => _ = self.value(call)?,
            Statement::If(test, yes, no) => {
                let holds = self.test(test)?;
                self.block(if holds { yes } else { no })?;
            }
            Statement::IfLet(name, value, body) => match self.value(value)? {
                Value::None => {}
                value => {
                    self.variables.insert(name, value);
                    self.block(body)?;
                }
            },
            Statement::Repeat(body) => self.rounds("_", vec![Value::None; 2], body)?,
            Statement::Each(name, whole, body) => match self.value(whole)? {
                Value::List(elements) => self.rounds(name, elements, body)?,
                Value::Map(entries) => self.rounds(name, entries.into_iter().map(|entry| entry.1).collect(), body)?,
                _ => unreachable!(),
            },
            Statement::Break => return Err(Stop::Break),
            Statement::Return(value) => return Err(Stop::Return(self.value(value)?)),
            Statement::Wait => {}
        }
        Ok(())
    }

    fn rounds(&mut self, name: &'p str, values: Vec<Value>, body: &'p [Statement]) -> Result<(), Stop> {
        let outcome = values.into_iter().try_for_each(|value| {
            self.variables.insert(name, value);
            self.block(body)
        });
        if let Err(Stop::Break) = outcome { Ok(()) } else { outcome }
    }

    fn test(&mut self, Test(left, right): &'p Test) -> Result<bool, Stop> {
        Ok(self.value(left)? != self.value(right)?)
    }

    fn path(&mut self, place: &'p Place) -> Result<Path<'p>, Stop> {
        let step = |step: &'p Step| match step {
            Step::Field(_, index) => Ok(Ok(*index)),
            Step::Index(index) => self.value(index).map(Err),
        };
        Ok(Path(&place.variable, place.steps.iter().map(step).collect::<Result<_, _>>()?))
    }

    fn at(&mut self, Path(variable, steps): &Path) -> Result<&mut Value, Stop> {
        steps.iter().try_fold(self.variables.get_mut(*variable).unwrap(), part)
    }

    fn write(&mut self, mut path: Path, value: Value) -> Result<(), Stop> {
        let last = path.1.pop();
        match (self.at(&path)?, last) {
            (Value::Map(entries), Some(Err(key))) => insert(entries, key, value),
            (whole, Some(step)) => *part(whole, &step)? = value,
            (whole, None) => *whole = value,
        }
        Ok(())
    }

    fn value(&mut self, expr: &'p Expr) -> Result<Value, Stop> {
        let value = self.compute(expr)?;
        self.work += value.to_string().len();
        if self.work > 300_000 { Err(Stop::TooBig) } else { Ok(value) }
    }

    fn compute(&mut self, expr: &'p Expr) -> Result<Value, Stop> {
        Ok(match expr {
            Expr::Literal(value) => value.clone(),
            Expr::Read(place) => {
                let mut value = self.variables[&*place.variable].clone();
                for step in &place.steps {
                    let step = match step {
                        Step::Field(_, index) => Ok(*index),
                        Step::Index(index) => Err(self.value(index)?),
                    };
                    value = part(&mut value, &step)?.clone();
                }
                value
            }
            Expr::Build(ty, parts) => {
                let mut parts = parts.iter().map(|part| self.value(part)).collect::<Result<Vec<_>, _>>()?;
                match ty {
                    Ty::List(_) => Value::List(parts),
                    Ty::Maybe(_) => parts.remove(0),
                    Ty::Map(..) => {
                        let mut entries = Vec::new();
                        parts.chunks(2).for_each(|entry| insert(&mut entries, entry[0].clone(), entry[1].clone()));
                        Value::Map(entries)
                    }
                    _ => Value::Struct(*ty, parts),
                }
            }
            Expr::Join(left, right) => join(self.value(left)?, self.value(right)?)?,
            Expr::Show(parts) => {
                let shown: Result<String, Stop> = parts.iter().map(|part| Ok(shown(&self.value(part)?))).collect();
                Value::Text(format!("<{}>", shown?))
            }
            Expr::Len(whole) => Value::Int(match self.value(whole)? {
                Value::Text(text) => text.chars().count(),
                Value::List(elements) => elements.len(),
                Value::Map(entries) => entries.len(),
                _ => unreachable!(),
            } as i64),
            Expr::Field(whole, _, index) => part(&mut self.value(whole)?, &Ok(*index))?.clone(),
            Expr::Get(whole, key) => {
                part(&mut self.value(whole)?, &Err(self.value(key)?)).map_or(Value::None, |it| it.clone())
            }
            Expr::OrElse(left, right) => match self.value(left)? {
                Value::None => self.value(right)?,
                present => present,
            },
            Expr::Select(test, yes, no) => {
                let holds = self.test(test)?;
                self.value(if holds { yes } else { no })?
            }
            Expr::Pop(place) => {
                let path = self.path(place)?;
                let Value::List(elements) = self.at(&path)? else { unreachable!() };
                elements.pop().unwrap_or(Value::None)
            }
            Expr::Call(function, arguments) => self.call(&self.functions[*function], arguments)?,
        })
    }

    fn call(&mut self, function: &'p Function, arguments: &'p [Argument]) -> Result<Value, Stop> {
        let (mut values, mut refs) = (Vec::new(), Vec::new());
        for ((name, ..), argument) in function.parameters.iter().zip(arguments) {
            match argument {
                Argument::Value(value) => values.push((&**name, self.value(value)?)),
                Argument::Ref(place) => refs.push((&**name, self.path(place)?)),
            }
        }
        for (name, path) in &refs {
            values.push((name, self.at(path)?.clone()));
        }
        self.variables.extend(values);
        let result = match self.block(&function.body) {
            Err(Stop::Return(result)) => result,
            outcome => return Err(outcome.err().unwrap()),
        };
        refs.into_iter().try_for_each(|(name, path)| self.write(path, self.variables[name].clone()))?;
        Ok(result)
    }
}
