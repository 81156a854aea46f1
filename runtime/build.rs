//! Chooses how the interpreter goes from one instruction to the next.
//!
//! Stable Rust doesn't promise tail calls. They are relied on only where LLVM is known to make them: in optimised
//! builds for these targets. Anywhere else a loop calls the same handlers.

fn main() {
    let setting = |name| std::env::var(name).unwrap_or_default();
    let optimised = matches!(setting("OPT_LEVEL").as_str(), "2" | "3" | "s" | "z");
    let checked = std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some();
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(tail_calls)");
    if optimised && !checked && matches!(setting("CARGO_CFG_TARGET_ARCH").as_str(), "x86_64" | "aarch64") {
        println!("cargo::rustc-cfg=tail_calls");
    }
}
