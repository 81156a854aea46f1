//! Compiled code must give what copying every value would, and free all that it allocates, after a fault too.
//!
//! `VERSA_SEEDS=100000` runs more programs.

mod evaluate;
mod generate;
mod model;
#[path = "../support/mod.rs"]
mod support;

use evaluate::{Evaluator, Stop};
use generate::Generator;
use model::{STRUCTS, block};
use versa_runtime::Registry;

/// Tells whether the program ran to its end.
fn check(seed: u64, registry: &Registry) -> bool {
    let random = fastrand::Rng::with_seed(seed);
    let (functions, scope) = Default::default();
    let mut generator = Generator { random, functions, scope, names: 0, result: None, may_wait: false, in_loop: false };
    let variables: Vec<_> = (0..10).map(|_| generator.declaration(0)).collect();
    (0..12).for_each(|_| generator.add_function());
    let in_machine = seed.is_multiple_of(2);
    generator.may_wait = in_machine;
    let body = generator.block(14, 2, true);

    let mut evaluator =
        Evaluator { functions: &generator.functions, variables: Default::default(), output: String::new(), work: 0 };
    let outcome = evaluator.block(&variables).and_then(|()| evaluator.block(&body));
    if let Err(Stop::TooBig) = outcome {
        return false;
    }

    let functions = generator.functions.iter().enumerate().map(|(index, function)| function.text(index));
    let members: String = variables.iter().map(|variable| format!("{variable}\n")).chain(functions).collect();
    let text = match in_machine {
        true => format!(
            "{STRUCTS}machine M {{\n{members}on enter {}\n}}\nfn main() {{ spawn M(); tick(1, 2000) }}",
            block(&body)
        ),
        false => format!("{STRUCTS}{members}fn main() {}", block(&body)),
    };
    let leaked = support::leaked_bytes(|| {
        let output = support::run_main(&support::compile(&text, registry));
        let (printed, fault) = output.split_at(output.find("fault: ").unwrap_or(output.len()));
        let agrees = printed == evaluator.output;
        assert!(
            agrees && fault.is_empty() == outcome.is_ok(),
            "seed {seed}\n{text}\n--- got\n{output}--- expected\n{}",
            evaluator.output
        );
    });
    assert_eq!(leaked, 0, "seed {seed}\n{text}");
    outcome.is_ok()
}

#[test]
fn generated_programs_behave_as_if_every_value_were_copied() {
    let (registry, seeds) =
        (Registry::standard(), std::env::var("VERSA_SEEDS").map_or(300, |count| count.parse().unwrap()));
    // What the compilers keep for the whole process is no leak.
    support::run_main(&support::compile("fn main() { for i in 0..2 { print(i) } }", &registry));
    let finished = (0..seeds).filter(|&seed| check(seed, &registry)).count();
    assert!(finished as u64 * 3 > seeds, "only {finished} programs ran to their end");
}
