// A hole holds any expression, strings with holes too; comment marks and doubled braces in a string are text.
fn main() {
    let names = ["Ann", "Bob"]
    let ages = {"Ann": 30}
    print("{"<{names[0] + "!"}>"} and {names.join(", ")}")
    print("{ages["Ann"]} {ages.get("Bob") ?? -1}")
    print("{{{names.len()}}}")
    print("// not a comment /* nor this */")
    print("{2.0:.0} {1.25:.3} {-0.76:.1} {1 / 3:.4}")
    print("a\tb".len())
    print("\r\n".len())
}
