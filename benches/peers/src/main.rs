//! Runs a benchmark on one peer, set up for its best speed.
//!
//! `peer-X MODE FILE.lua` runs a workload. `peer-X MODE` prints the nanoseconds that each crossing between Rust and
//! a script takes. `MODE` is `--interpret` or `--native`.

#[path = "../../support/crossings.rs"]
mod crossings;
#[cfg_attr(feature = "mlua", path = "lua.rs")]
#[cfg_attr(feature = "rhai", path = "rhai.rs")]
mod peer;

use std::process::ExitCode;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [mode @ ("--interpret" | "--native")] => {
            peer::crossings(*mode == "--native").map(|times| times.iter().for_each(|time| println!("{time}")))
        }
        #[cfg(feature = "mlua")]
        [mode @ ("--interpret" | "--native"), path] => peer::run(path, *mode == "--native"),
        _ => Err("usage: peer-X --interpret|--native [FILE.lua]".into()),
    };
    outcome.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
