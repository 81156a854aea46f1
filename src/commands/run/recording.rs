//! `--record` and `--replay`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use versa_runtime::recording::Cue;
use versa_runtime::{Recording, World};

use super::Arguments;
use crate::{Failure, Outcome, files};

/// A run may be killed, which loses no more than this of its recording.
const SAVE_EVERY: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
#[group(id = "recordings")]
#[command(next_help_heading = "Saving and replaying")]
pub struct Options {
    /// Write all that decides this run to a file, for --replay
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Repeat a recorded run, with its seed, frames, input and options
    #[arg(long, value_name = "FILE", conflicts_with_all = ["machine", "dt", "settings", "deliveries", "seed"])]
    pub replay: Option<PathBuf>,
}

/// The recordings that a run reads and writes.
pub struct Tape {
    replayed: Option<Recording>,
    written: Option<Written>,
}

struct Written {
    path: PathBuf,
    /// What the command line adds to the world's own recording.
    options: Recording,
    next_save: Instant,
}

impl Tape {
    /// Puts the options of a replayed run in place of the command line's.
    pub fn open(arguments: &mut Arguments) -> Result<Tape, Failure> {
        let mut replayed = arguments.recordings.replay.as_deref().map(read).transpose()?;
        if let Some(recording) = &mut replayed {
            let frames = *arguments.frames.get_or_insert(recording.frames);
            (arguments.seed, arguments.dt) = (recording.seed.unwrap_or_default(), Some(recording.step));
            (arguments.machine, arguments.settings) =
                (recording.machine.take(), std::mem::take(&mut recording.settings));
            recording.cues.retain(|(frame, cue)| {
                let Cue::Send(message) = cue else { return true };
                arguments.deliveries.extend((*frame <= frames).then(|| (*frame, message.clone())));
                false
            });
        }
        let written = arguments.recordings.record.clone().map(|path| {
            let cues =
                arguments.deliveries.iter().map(|(frame, message)| (*frame, Cue::Send(message.clone()))).collect();
            let (machine, settings) = (arguments.machine.clone(), arguments.settings.clone());
            Written {
                path,
                options: Recording { machine, settings, cues, ..Recording::default() },
                next_save: Instant::now(),
            }
        });
        written.as_ref().map_or(Ok(()), |it| spare(&it.path, arguments.recordings.replay.as_deref()))?;
        Ok(Tape { replayed, written })
    }

    pub fn start(&mut self, world: &mut World) -> Outcome {
        let replayed = self.replayed.take().map_or(Ok(()), |recording| world.replay(recording));
        replayed.map_err(|fault| Failure::Usage(fault.to_string()))?;
        if self.written.is_some() {
            world.start_recording();
        }
        self.save(world)
    }

    pub fn save_if_due(&mut self, world: &World) -> Outcome {
        if self.written.as_ref().is_some_and(|it| it.next_save <= Instant::now()) { self.save(world) } else { Ok(()) }
    }

    pub fn save(&mut self, world: &World) -> Outcome {
        let Some((written, own)) = self.written.as_mut().zip(world.recording()) else { return Ok(()) };
        let start = Instant::now();
        let mut whole = Recording { seed: own.seed, step: own.step, frames: own.frames, ..written.options.clone() };
        whole.cues.extend_from_slice(&own.cues);
        whole.cues.sort_by_key(|(frame, _)| *frame);
        files::replace(&written.path, whole.to_string().as_bytes())?;
        // However long the recording grows, saving it stays a small part of the run.
        written.next_save = Instant::now() + SAVE_EVERY.max(start.elapsed() * 20);
        Ok(())
    }
}

fn read(path: &Path) -> Result<Recording, Failure> {
    Recording::parse(&path.display().to_string(), files::read(path)?).map_err(Failure::reported)
}

/// Refuses to record over anything but an old recording, so that a slip of the hand loses no work.
fn spare(path: &Path, replayed: Option<&Path>) -> Outcome {
    let old = path.is_file().then(|| std::fs::read(path).ok()).flatten().unwrap_or_default();
    let what = match replayed.and_then(|it| it.canonicalize().ok()) {
        Some(replayed) if path.canonicalize().is_ok_and(|it| it == replayed) => "is being replayed",
        _ if !old.is_empty() && Recording::parse("", old).is_err() => "is not a recording",
        _ => return Ok(()),
    };
    Err(Failure::Usage(format!("`{}` {what}, so --record won't write over it", path.display())))
}
