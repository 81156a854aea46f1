//! Rhai, which has only an interpreter.

use std::cell::RefCell;
use std::rc::Rc;

use rhai::{CallFnOptions, Engine, OptimizationLevel, Scope};

use crate::Outcome;
use crate::crossings::{ROUNDS, Times, time};

const CROSSINGS: &str = "
fn call_host(n) { let sum = 0; for i in 0..n { sum = bump(sum, 1); } sum }
fn read_field(player, n) { let sum = 0; for i in 0..n { sum += player.level; } sum }
fn add(a, b) { a + b }
";

struct Player {
    level: i64,
}

pub fn crossings(_native: bool) -> Outcome<Times> {
    let mut engine = Engine::new();
    engine.set_optimization_level(OptimizationLevel::Full);
    engine.register_fn("bump", |a: i64, b: i64| a + b);
    engine.register_get("level", |player: &mut Rc<RefCell<Player>>| player.borrow().level);
    let (script, player) = (engine.compile(CROSSINGS)?, Rc::new(RefCell::new(Player { level: 1 })));
    let (mut scope, options) = (Scope::new(), || CallFnOptions::new().eval_ast(false));
    Ok([
        time(|| engine.call_fn(&mut scope, &script, "call_host", (ROUNDS,)))?,
        time(|| engine.call_fn(&mut scope, &script, "read_field", (player.clone(), ROUNDS)))?,
        time(|| {
            (0..ROUNDS).try_fold(0, |sum, _| {
                engine.call_fn_with_options::<i64>(options(), &mut scope, &script, "add", (sum, 1_i64))
            })
        })?,
    ])
}
