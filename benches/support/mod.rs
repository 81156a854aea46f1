//! What the benchmarks share: running a command and reading the CPU time that it took.

use std::process::{Command, ExitCode, Output, Stdio};

pub type Outcome<T> = Result<T, String>;

/// The `versa` command, as this `cargo bench` built it.
pub fn versa() -> Command {
    Command::new(env!("CARGO_BIN_EXE_versa"))
}

/// Runs a benchmark under `cargo bench`, with the other arguments. `cargo test --all-targets` skips it.
pub fn main(benchmark: fn(&[String]) -> Outcome<()>) -> ExitCode {
    let (flags, arguments): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|argument| argument == "--bench");
    if !flags.is_empty()
        && let Err(message) = benchmark(&arguments)
    {
        eprintln!("error: {message}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

/// Runs a command, and gives the seconds of CPU time that it took too.
pub fn timed(command: &mut Command) -> Outcome<(Output, f64)> {
    let before = clock();
    let output = command.stdin(Stdio::null()).output().map_err(|error| format!("can't start {command:?}: {error}"))?;
    Ok((output, clock() - before))
}

/// Runs a command that must succeed and print `expected`, and gives the seconds of CPU time that it took.
pub fn measure(command: &mut Command, expected: &str) -> Outcome<f64> {
    let (output, seconds) = timed(command)?;
    if !output.status.success() {
        return Err(format!("{command:?} failed ({}):\n{}", output.status, String::from_utf8_lossy(&output.stderr)));
    }
    let printed = String::from_utf8_lossy(&output.stdout);
    if !printed.lines().eq(expected.lines()) {
        return Err(format!("{command:?} printed\n{printed}instead of\n{expected}"));
    }
    Ok(seconds)
}

/// The user and system time of all finished children, which a busy machine disturbs less than the wall clock.
#[cfg(unix)]
fn clock() -> f64 {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).expect("a process may always read its children's usage");
    (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
}

/// The wall clock, where children's CPU time can't be had.
#[cfg(not(unix))]
fn clock() -> f64 {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed().as_secs_f64()
}
