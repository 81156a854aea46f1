//! The embedding guide shows only code of the examples, which the tests run.

#[test]
fn each_rust_block_is_part_of_an_example() {
    let unindented = |text: &str| text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let examples = unindented(concat!(
        include_str!("../../examples/smallest.rs"),
        include_str!("../../examples/inspector.rs"),
        include_str!("../../examples/harvest/api.rs"),
        include_str!("../../examples/harvest/main.rs"),
    ));
    for block in include_str!("../../../docs/embedding.md").split("```rust\n").skip(1) {
        let code = unindented(block.split_once("```").unwrap().0);
        assert!(examples.contains(&code), "no example has:\n{code}");
    }
}
