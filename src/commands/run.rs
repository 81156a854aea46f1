mod recording;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use versa_runtime::{Settings, World};

use self::recording::Tape;
use crate::console::Console;
use crate::launch::{self, Launch, Request, Start};
use crate::workspace::Workspace;
use crate::{Failure, Outcome, console};

/// Calls `main`, or else spawns a machine or loads a level and runs frames until it finishes
#[derive(clap::Args)]
pub struct Arguments {
    /// The script or level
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
    #[command(flatten)]
    recordings: recording::Options,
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

pub fn run(mut arguments: Arguments) -> Outcome {
    arguments.log.apply();
    let mut workspace = Workspace::load_one(&arguments.file)?;
    arguments.deliveries.sort_by_key(|(frame, _)| *frame);
    let mut tape = Tape::open(&mut arguments)?;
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
    tape.start(&mut world)?;
    world.start_each(&workspace.entries).map_err(|_| Failure::Script)?;
    let outcome = play(&mut world, start, &arguments, &mut tape);
    outcome.and(tape.save(&world))?;
    let faults = world.fault_count();
    // The process is about to end, so freeing a large world would be wasted time.
    std::mem::forget(world);
    if faults == 0 { Ok(()) } else { Err(Failure::Script) }
}

fn play(world: &mut World, start: Start, arguments: &Arguments, tape: &mut Tape) -> Outcome {
    match start {
        Start::Main(main) => {
            if arguments.recordings.replay.is_none() && (arguments.frames.is_some() || arguments.dt.is_some()) {
                console::error("note: `main` runs its own frames with `tick`, so --frames and --dt have no effect\n");
            }
            _ = world.run(main);
        }
        Start::Machine { name, spawn, deliveries } => {
            let earlier: Vec<_> = world.machines().map(|machine| machine.handle).collect();
            world.run(spawn).map_err(|_| Failure::Script)?;
            let spawned = world.machines().find(|machine| machine.name == name && !earlier.contains(&machine.handle));
            if let Some(handle) = spawned.map(|machine| machine.handle) {
                run_frames(world, Some(handle), arguments, &deliveries, tape)?;
            }
        }
        Start::Level { path, deliveries } => {
            world.load_level(&path).map_err(|fault| {
                console::error(&format!("error[{}]: {fault}\n", fault.kind().code()));
                Failure::Script
            })?;
            run_frames(world, None, arguments, &deliveries, tape)?;
        }
    }
    Ok(())
}

/// Runs frames for as long as the machine runs, or with none given, any.
fn run_frames(
    world: &mut World,
    machine: Option<versa_runtime::Handle>,
    arguments: &Arguments,
    deliveries: &[versa_lang::check::BodyId],
    tape: &mut Tape,
) -> Outcome {
    let (mut seconds, start) = (arguments.dt.unwrap_or(1.0 / 60.0), Instant::now());
    let mut deliveries = arguments.deliveries.iter().map(|(frame, _)| *frame).zip(deliveries).peekable();
    for frame in 1..=arguments.frames.unwrap_or(u64::MAX) {
        let watched = world.machines().find(|it| machine.map_or(!it.finished && !it.failed, |own| it.handle == own));
        if world.has_quit() || watched.is_none_or(|it| it.finished || it.failed) {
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
        seconds = world.next_replayed_step().unwrap_or(seconds);
        world.tick(seconds).map_err(|fault| Failure::Usage(fault.to_string()))?;
        tape.save_if_due(world)?;
    }
    Ok(())
}
