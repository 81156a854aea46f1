use std::path::PathBuf;
use std::time::{Duration, Instant};

use versa_runtime::{Settings, World};

use crate::console::Console;
use crate::launch::{self, Launch, Request, Start};
use crate::workspace::Workspace;
use crate::{Failure, Outcome, console};

/// Calls `main`, or else spawns a machine and runs frames until it finishes
#[derive(clap::Args)]
pub struct Arguments {
    /// The script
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
    #[command(flatten)]
    log: crate::log::Options,
}

fn seconds(text: &str) -> Result<f64, String> {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let value =
        text.split_once('/').map_or_else(|| number(text), |(above, below)| Some(number(above)? / number(below)?));
    value.filter(|value| value.is_finite() && *value > 0.0).ok_or("write a positive number, such as 0.1 or 1/60".into())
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

pub fn run(mut arguments: Arguments) -> Outcome {
    arguments.log.apply();
    let mut workspace = Workspace::load_one(&arguments.file)?;
    arguments.deliveries.sort_by_key(|(frame, _)| *frame);
    if let Some(((frame, message), frames)) = arguments.deliveries.last().zip(arguments.frames)
        && *frame > frames
    {
        return Err(Failure::Usage(format!("`--send {frame}:{message}` comes too late for `--frames {frames}`")));
    }
    let request = Request {
        machine: arguments.machine.as_deref(),
        settings: &arguments.settings,
        deliveries: &arguments.deliveries,
    };
    let Launch { program, start, additions } = launch::prepare(&mut workspace, &request)?;
    let settings = Settings { limits: workspace.config.limits, seed: arguments.seed, trace: arguments.trace };
    let host = Console::new(workspace.project.sources()).with_additions(additions);
    let mut world = launch::new_world_with(&program, settings, host)?;
    world.start(workspace.entries[0]).map_err(|_| Failure::Script)?;
    match start {
        Start::Main(main) => {
            if arguments.frames.is_some() || arguments.dt.is_some() {
                console::error("note: `main` runs its own frames with `tick`, so --frames and --dt have no effect\n");
            }
            _ = world.run(main);
        }
        Start::Machine { name, spawn, deliveries } => {
            let earlier: Vec<_> = world.machines().map(|machine| machine.handle).collect();
            world.run(spawn).map_err(|_| Failure::Script)?;
            let spawned = world.machines().find(|machine| machine.name == name && !earlier.contains(&machine.handle));
            if let Some(handle) = spawned.map(|machine| machine.handle) {
                run_frames(&mut world, handle, &arguments, &deliveries)?;
            }
        }
    }
    let faults = world.fault_count();
    // The process is about to end, so freeing a large world would be wasted time.
    std::mem::forget(world);
    if faults == 0 { Ok(()) } else { Err(Failure::Script) }
}

fn run_frames(
    world: &mut World,
    machine: versa_runtime::Handle,
    arguments: &Arguments,
    deliveries: &[versa_lang::check::BodyId],
) -> Outcome {
    let (seconds, start) = (arguments.dt.unwrap_or(1.0 / 60.0), Instant::now());
    let mut deliveries = arguments.deliveries.iter().map(|(frame, _)| *frame).zip(deliveries).peekable();
    for frame in 1..=arguments.frames.unwrap_or(u64::MAX) {
        if world.machines().find(|it| it.handle == machine).is_none_or(|it| it.finished || it.failed) {
            break;
        }
        if arguments.frames.is_none() {
            console::flush();
            let due = Duration::try_from_secs_f64(seconds * frame as f64).unwrap_or(Duration::MAX);
            std::thread::sleep(due.saturating_sub(start.elapsed()));
        }
        while let Some((_, &send)) = deliveries.next_if(|(due, _)| *due <= frame) {
            world.run(send).map_err(|_| Failure::Script)?;
        }
        world.tick(seconds).map_err(|fault| Failure::Usage(fault.to_string()))?;
    }
    Ok(())
}
