use std::io::{self, Write};
use std::path::{Path, PathBuf};

use versa_lang::config;

use crate::{Failure, Outcome, console};

const FILES: [(&str, &str); 2] =
    [("main.vs", include_str!("main.vs")), (config::FILE_NAME, include_str!("settings.toml"))];

/// Starts a project, with a script that runs and has tests
#[derive(clap::Args)]
#[command(after_help = super::examples(&[("versa new dungeon", "make the folder `dungeon`, with main.vs and versa.toml")]))]
pub struct Arguments {
    /// The project's folder. It may exist, as long as it has no main.vs and no versa.toml
    folder: PathBuf,
}

pub fn run(Arguments { folder }: Arguments) -> Outcome {
    let files = FILES.map(|(name, text)| (folder.join(name), text));
    if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(Failure::Usage(format!("`{}` is there already, so nothing was written", taken.display())));
    }
    let mut made = Vec::new();
    let written = std::fs::create_dir_all(&folder)
        .and_then(|()| files.iter().try_for_each(|(path, text)| create(path, text, &mut made)));
    if let Err(error) = written {
        // Half a project would be in the way of the next try.
        made.iter().for_each(|path| _ = std::fs::remove_file(path));
        let cause = if folder.is_file() { "it is a file".into() } else { error.kind().to_string() };
        return Err(Failure::Usage(format!("can't make a project in `{}`: {cause}", folder.display())));
    }
    console::line(&format!("Made main.vs and versa.toml in `{}`. In that folder, try:\n", folder.display()));
    console::line("  versa run\n  versa test\n  versa render main.vs -o main.svg");
    Ok(())
}

fn create<'a>(path: &'a Path, text: &str, made: &mut Vec<&'a Path>) -> io::Result<()> {
    let mut file = std::fs::File::create_new(path)?;
    made.push(path);
    file.write_all(text.as_bytes())
}
