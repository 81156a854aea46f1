//! `versa test --format json` and `--name`, which editors build on.

mod support;

use serde_json::{Value, json};
use support::{Outcome, folder, versa};

const SCRIPT: &str = r#"fn check(n: int) {
    assert_eq(n, 2)
}
test "sums" { print("fine"); check(1 + 1) }
test "sums badly" {
    warn("careful", "maths")
    check(3)
}
test "--odd ✓" {}
"#;

fn test(script: &str, options: &[&str]) -> Outcome {
    versa(folder(&[("main.vs", script)]).path(), &[&["test", "main.vs"], options].concat())
}

fn events(outcome: &Outcome) -> Vec<Value> {
    outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_failure_comes_with_its_output_place_and_stack() {
    let outcome = test(SCRIPT, &["--format=json", "--name=sums badly"]);
    let error = json!({
        "event": "error", "code": "failed-assertion", "message": "assertion failed: 3 is not equal to 2",
        "file": "main.vs", "line": 2, "column": 5,
        "stack": [
            { "body": "fn check", "file": "main.vs", "line": 2, "column": 5 },
            { "body": "test \"sums badly\"", "file": "main.vs", "line": 7, "column": 5 },
        ],
    });
    let expected = [
        json!({ "event": "start", "name": "sums badly", "file": "main.vs", "line": 5, "column": 1 }),
        json!({ "event": "output", "level": "warning", "category": "maths", "text": "careful" }),
        error,
        json!({ "event": "end", "passed": false }),
    ];
    assert_eq!((events(&outcome), outcome.status, &*outcome.stderr), (expected.to_vec(), 1, ""));
}

#[test]
fn a_compile_error_is_an_event_outside_any_test() {
    let outcome = test("test \"t\" {\n    print(nobody)\n}\n", &["--format=json", "--name=t"]);
    let [error] = &events(&outcome)[..] else { panic!("{outcome}") };
    assert_eq!((&error["event"], &error["line"], &error["column"]), (&json!("error"), &json!(2), &json!(11)));
    assert_eq!(outcome.status, 1);
}

#[test]
fn names_match_exactly() {
    let outcome = test(SCRIPT, &["--name=sums", "--name=--odd ✓"]);
    assert_eq!(outcome.stdout, "fine\nok   main.vs: sums\nok   main.vs: --odd ✓\n2 passed, 0 failed\n");
}

#[test]
fn a_name_that_no_test_has_is_a_wrong_call() {
    let outcome = test(SCRIPT, &["--name=sum"]);
    assert_eq!((outcome.status, &*outcome.stderr), (2, "error: no test called `sum` was found\n"));
}
