//! The compile error that each misuse of a macro gives.

use syn::Item;

const MISUSES: &[(&str, &str)] = &[
    ("", "struct Pair(i64, i64);"),
    ("", "struct Slot<T> { item: T }"),
    ("", "enum Order { Go(f64) }"),
    ("", "enum Never {}"),
    ("", "#[versa(objekt)] struct Door {}"),
    ("", "#[versa(object, component)] struct Door {}"),
    ("", "#[versa(on_create = made)] struct Door {}"),
    ("", "struct Door { #[versa(read_only = true)] open: bool }"),
    ("", "struct Door { #[versa(skip, label = \"Open\")] open: bool }"),
    ("", "struct Door { #[versa(range = 0..5)] width: i64 }"),
    ("", "struct Door { #[versa(parent)] a: A, #[versa(parent)] b: B }"),
    ("", "struct Door { wait: f64 }"),
    ("", "fn open(&self) {}"),
    ("", "fn first<T>(all: Vec<T>) {}"),
    ("", "async fn walk() {}"),
    ("", "unsafe fn peek() {}"),
    ("", "fn sum((a, b): (i64, i64)) {}"),
    ("", "fn hit(#[versa(default = 1 + 1)] times: i64) {}"),
    ("pure, action", "fn hit() {}"),
    ("conversion = \"easy\"", "fn tile(at: Vec2) -> Tile {}"),
    ("conversion = \"safe\"", "fn tile(x: f64, y: f64) -> Tile {}"),
    ("", "impl Usable for Door {}"),
];

#[test]
fn each_says_what_to_do() {
    let explain = |&(options, source): &(&str, &str)| {
        let tokens = options.parse().unwrap();
        let expanded = match syn::parse_str(source).unwrap() {
            Item::Fn(mut item) => crate::functions::function(tokens, &mut item),
            Item::Impl(mut item) => crate::functions::methods(tokens, &mut item),
            _ => crate::types::derive(&syn::parse_str(source).unwrap()),
        };
        format!("{}\n    {}\n", format!("{options} {source}").trim(), expanded.expect_err(source))
    };
    insta::assert_snapshot!(MISUSES.iter().map(explain).collect::<String>());
}
