//! `cargo bench --bench embedding`: times the crossings between Rust and a script, beside mlua and Rhai.

#[path = "support/crossings.rs"]
mod crossings;
#[path = "support/peers.rs"]
mod peers;
#[expect(dead_code, reason = "this benchmark runs no command of Versa's")]
mod support;

use std::process::{Command, ExitCode};

use crossings::{ROUNDS, Times, time};
use peers::{LUAJIT, LUAJIT_INTERPRETER, LUAU, LUAU_NATIVE, Peer};
use support::Outcome;
use versa_runtime::{Error, Program, Reflect, Registry, Shared, function};

const RHAI: Peer = Peer { title: "Rhai", feature: "rhai", mode: "--interpret" };
const PEERS: [Peer; 5] = [LUAJIT_INTERPRETER, LUAJIT, LUAU, LUAU_NATIVE, RHAI];

const CROSSINGS: &str = "
fn call_host(n: int) -> int { var sum = 0; for i in 0..n { sum = bump(sum, 1) }; return sum }
fn read_field(player: Player, n: int) -> int { var sum = 0; for i in 0..n { sum += player.level }; return sum }
fn add(a: int, b: int) -> int { return a + b }
";

#[derive(Reflect)]
#[versa(object)]
struct Player {
    level: i64,
}

#[function]
fn bump(a: i64, b: i64) -> i64 {
    a + b
}

fn main() -> ExitCode {
    support::main(|_| {
        let theirs = PEERS.iter().map(time_peer).collect::<Outcome<Vec<_>>>()?;
        let ours = time_versa().map_err(|error| error.to_string())?;
        println!("Nanoseconds for one crossing, with the loop around it.\n");
        println!("| | script calls host | script reads a field | host calls script |\n|---|--:|--:|--:|");
        print_row("Versa", ours);
        PEERS.iter().zip(&theirs).for_each(|(peer, &times)| print_row(peer.title, times));
        let best = |crossing: usize| theirs.iter().map(|times| times[crossing]).fold(f64::INFINITY, f64::min);
        print_row("best peer ÷ Versa", std::array::from_fn(|crossing| best(crossing) / ours[crossing]));
        Ok(())
    })
}

fn print_row(title: &str, [call, read, callback]: Times) {
    println!("| {title} | {call:.1} | {read:.1} | {callback:.1} |");
}

fn time_versa() -> Result<Times, Error> {
    let program = Program::from_text("crossings.vs", CROSSINGS, &Registry::discover())?;
    let (call_host, read_field) = (program.function("call_host")?, program.function("read_field")?);
    let add = program.function::<(i64, i64), i64>("add")?;
    let (mut world, player) = (program.world()?, Shared::new(Player { level: 1 }));
    Ok([
        time(|| world.call(&call_host, (ROUNDS,)))?,
        time(|| world.call(&read_field, (player.clone(), ROUNDS)))?,
        time(|| (0..ROUNDS).try_fold(0, |sum, _| world.call(&add, (sum, 1))))?,
    ])
}

fn time_peer(peer: &Peer) -> Outcome<Times> {
    let output = Command::new(peer.runner()?).arg(peer.mode).output().map_err(|error| error.to_string())?;
    let times: Vec<f64> = String::from_utf8_lossy(&output.stdout).lines().flat_map(str::parse).collect();
    times.try_into().map_err(|_| format!("{} failed:\n{}", peer.title, String::from_utf8_lossy(&output.stderr)))
}
