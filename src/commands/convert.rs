use std::path::{Path, PathBuf};

use versa_lang::file::{self, Form};
use versa_lang::project::{Disk, Project};

use crate::{Failure, Outcome, console, files};

/// Converts a script among text (.vs), JSON graph (.vsg) and binary graph (.vsb)
#[derive(clap::Args)]
#[command(after_help = super::examples(&[
    ("versa convert main.vs -o graph.vsg", "write a script's graph as JSON"),
    ("versa convert graph.vsg -o copy.vs", "turn it back into text"),
]))]
pub struct Arguments {
    /// The script to read
    input: PathBuf,
    /// The file to write; its ending gives the form
    #[arg(short, long)]
    output: PathBuf,
}

pub fn run(Arguments { input, output }: Arguments) -> Outcome {
    let (from, to) = (form_of(&input)?, form_of(&output)?);
    input.metadata().map_err(|error| Failure::unreadable(input.display(), error))?;
    if (from, to) == (Form::Text, Form::Text) {
        return files::replace(&output, super::fmt::formatted(&input)?.new.as_bytes());
    }
    let project = Project::of_one_file(&Disk, &input);
    if !project.diagnostics.is_empty() {
        console::show_diagnostics(project.sources(), &project.diagnostics);
        return Err(Failure::Script);
    }
    let Some(content) = file::write(&project.files[0].script, to) else {
        return Err(Failure::reported(format!(
            "`{}` is too large, or nested too deeply, for that form",
            input.display()
        )));
    };
    // The process is about to end, so freeing a large script node by node would be wasted time.
    std::mem::forget(project);
    files::replace(&output, &content)
}

fn form_of(path: &Path) -> Result<Form, Failure> {
    Form::of(path).ok_or_else(|| Failure::Usage(format!("`{}` must end in `.vs`, `.vsg` or `.vsb`", path.display())))
}
