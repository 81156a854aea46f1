mod driver;
mod recording;
mod saving;
mod watch;

use std::path::PathBuf;

use versa_runtime::debug::Profiler;

pub use self::driver::{Driver, Observer};
use crate::console::status;
use crate::{Failure, Outcome};

/// Runs a script's `main`, or else its first machine, or a level
#[derive(clap::Args)]
#[command(after_help = super::examples(&[
    ("versa run", "run the main.vs of this folder"),
    ("versa run main.vs --machine Slime --frames 300 --send '10:Hit(3)' --trace", "try one machine, and see why it does what it does"),
    ("versa run --machine Slime --frames 60 --set hp=50 --save slime.json", "save the world after a second"),
    ("versa run --load slime.json --frames 60", "go on from there"),
    ("versa run --watch", "reload at each save, until Ctrl-C"),
]))]
pub struct Arguments {
    /// The script or level; a folder stands for its main.vs
    #[arg(default_value = ".")]
    file: PathBuf,
    /// Spawn this machine, in place of `main` or the first one
    #[arg(long, value_name = "NAME")]
    machine: Option<String>,
    /// Run at most this many frames, back to back; without it they follow the wall clock
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// The seconds in a frame [default: 1/60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    dt: Option<f64>,
    /// Give a parameter or variable of the machine, or of the file, its first value
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    settings: Vec<(String, String)>,
    /// Deliver a message to the machine in a frame, counted from 1
    #[arg(long = "send", value_name = "FRAME:MESSAGE(ARGS)", value_parser = delivery)]
    deliveries: Vec<(u64, String)>,
    /// The seed of the random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Log states, transitions and messages to standard error, frame by frame
    #[arg(long)]
    trace: bool,
    /// Reload the scripts whenever they are saved, keeping what runs
    #[arg(long, conflicts_with = "record")]
    pub watch: bool,
    /// Show the time by machine, state and function on standard error when the run ends
    #[arg(long)]
    pub profile: bool,
    #[command(flatten)]
    log: crate::log::Options,
    #[command(flatten)]
    saves: saving::Options,
    #[command(flatten)]
    recordings: recording::Options,
    #[command(flatten)]
    execution: crate::execution::Options,
}

fn seconds(text: &str) -> Result<f64, String> {
    versa_runtime::recording::parse_seconds(text)
        .filter(|value| *value > 0.0)
        .ok_or("write a positive number, such as 0.1 or 1/60".into())
}

fn setting(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE, such as speed=3.5")?;
    Ok((name.trim().into(), value.into()))
}

fn delivery(text: &str) -> Result<(u64, String), String> {
    let parsed = text.split_once(':').and_then(|(frame, message)| Some((frame.trim().parse().ok()?, message.into())));
    match parsed {
        Some((0, _)) => Err("frames are counted from 1".into()),
        parsed => parsed.ok_or("write it as FRAME:MESSAGE(ARGS), such as 10:Hit(25)".into()),
    }
}

pub fn run(arguments: Arguments) -> Outcome {
    status::show("compiling", None);
    let is_profiled = arguments.profile;
    let has_last_words = is_profiled || arguments.saves.save.is_some() || arguments.recordings.record.is_some();
    let mut driver = Driver::new(arguments)?;
    saving::catch_interrupts(has_last_words);
    if is_profiled {
        let profiler = Profiler::attach(&mut driver.world).map_err(|error| Failure::Usage(error.to_string()))?;
        driver.observer = Observer::Profiler(profiler);
    }
    status::show(
        if driver.is_paced { "running until it ends, or until Ctrl-C" } else { "running" },
        driver.most_frames(),
    );
    let outcome = driver.run();
    // The process is about to end, so freeing a large world would be wasted time.
    std::mem::forget(driver);
    crate::console::flush();
    outcome.and(if crate::console::has_lost_output() { Err(Failure::Script) } else { Ok(()) })
}
