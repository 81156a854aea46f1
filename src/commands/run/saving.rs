//! `--save` and `--load`, and ending a run in good order at a signal.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use versa_runtime::{Snapshot, World};

use crate::workspace::is_source;
use crate::{Failure, Outcome, console, files};

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
#[group(id = "saves")]
#[command(next_help_heading = "Saving and replaying")]
pub struct Options {
    /// Write the world to a file when the run ends: as JSON if its name ends in .json, and else in binary
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Go on from a saved world; --frames then counts further frames
    #[arg(long, value_name = "FILE", conflicts_with_all = ["record", "replay"])]
    pub load: Option<PathBuf>,
}

/// If the run `has_last_words`, Ctrl-C or the loss of its output ends it after its frame from now on. A second Ctrl-C
/// ends the process, should the frame never end.
pub fn catch_interrupts(has_last_words: bool) {
    if has_last_words {
        console::outlast_output();
    }
    // Without a handler the run works all the same, and only an interrupted one is lost.
    _ = ctrlc::set_handler(move || {
        if !has_last_words || IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
            console::exit_interrupted();
        }
    });
}

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed) || console::has_lost_output()
}

fn refuse(path: &Path, what: &str, cause: impl std::fmt::Display) -> Failure {
    Failure::reported(format!("can't {what} `{}`: {cause}", path.display()))
}

impl Options {
    pub fn is_given(&self) -> bool {
        self.save.is_some() || self.load.is_some()
    }

    /// Gives the world to load. A place that can't be saved to is refused before the run, which would be lost.
    pub fn open(&self) -> Result<Option<Snapshot>, Failure> {
        if let Some(path) = &self.save {
            let has_folder = std::path::absolute(path).is_ok_and(|path| path.parent().is_some_and(Path::is_dir));
            let problem = match () {
                () if is_source(path) => Some("that is the name of a script, a level or the settings".into()),
                () if path.is_dir() => Some("it is a folder".into()),
                () if !has_folder => Some("its folder isn't there".into()),
                () => files::check_writable(path).err().map(|error| error.kind().to_string()),
            };
            problem.map_or(Ok(()), |it| Err(Failure::Usage(format!("can't save to `{}`: {it}", path.display()))))?;
        }
        let Some(path) = &self.load else { return Ok(None) };
        Snapshot::from_bytes(&files::read(path)?).map(Some).map_err(|fault| refuse(path, "load", fault))
    }

    pub fn write(&self, world: &mut World) -> Outcome {
        let Some(path) = &self.save else { return Ok(()) };
        let is_json = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        let bytes =
            world.save().and_then(|it| if is_json { it.to_json().map(String::into_bytes) } else { Ok(it.to_bytes()) });
        files::replace(path, &bytes.map_err(|fault| refuse(path, "write", fault))?)
    }
}
