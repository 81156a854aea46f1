use std::path::{Path, PathBuf};

use versa_lang::diagnostic::Diagnostic;
use versa_lang::file::Form;
use versa_lang::project::{decode, read_at_most, read_file};
use versa_lang::source::{FileId, SourceFile};
use versa_lang::text;

use crate::workspace::find_scripts;
use crate::{Failure, Outcome, console, files};

const STANDARD_INPUT: &str = "-";

/// Rewrites scripts in the standard layout
#[derive(clap::Args)]
#[command(after_help = super::examples(&[
    ("versa fmt", "format every script in this folder and below"),
    ("versa fmt --check main.vs", "only tell whether one would change"),
]))]
pub struct Arguments {
    /// Scripts, or folders to search for them; `-` filters standard input
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Change nothing: list the scripts that would change, and end with status 1 if there are any
    #[arg(long)]
    check: bool,
}

pub fn run(Arguments { mut paths, check }: Arguments) -> Outcome {
    let is_graph = |path: &Path| matches!(Form::of(path), Some(Form::Json | Form::Binary));
    if let Some(graph) = paths.iter().find(|path| is_graph(path)) {
        return Err(Failure::Usage(format!("`{}` is a graph file, and only text is formatted", graph.display())));
    }
    let filter = paths.extract_if(.., |path| path.as_os_str() == STANDARD_INPUT).last();
    let scripts = find_scripts(&paths)?.into_iter().map(|script| script.path).filter(|path| !is_graph(path));
    let mut outcome = Ok(());
    for path in scripts.chain(filter) {
        // One faulty script doesn't keep the others from being formatted.
        match format_one(&path, check) {
            Err(Failure::Script) => outcome = Err(Failure::Script),
            other => other?,
        }
    }
    outcome
}

fn format_one(path: &Path, check: bool) -> Outcome {
    let Formatted { new, is_changed } = formatted(path)?;
    if check && is_changed {
        console::line(&format!("{} is not formatted", shown(path)));
        return Err(Failure::Script);
    }
    match path.as_os_str() == STANDARD_INPUT {
        _ if check => {}
        true => console::text(&new),
        false if is_changed => files::replace(path, new.as_bytes())?,
        false => {}
    }
    Ok(())
}

pub struct Formatted {
    pub new: String,
    is_changed: bool,
}

pub fn formatted(path: &Path) -> Result<Formatted, Failure> {
    let read = match path.as_os_str() == STANDARD_INPUT {
        true => read_at_most(std::io::stdin(), 0, Form::Text.most_bytes()),
        false => read_file(path),
    };
    let bytes = read.map_err(|error| Failure::unreadable(shown(path), error))?;
    let refuse = |text: String, diagnostics: &[Diagnostic]| {
        console::show_diagnostics(vec![SourceFile::new(shown(path), Some(text)).into()], diagnostics);
        Failure::Script
    };
    let mark = if bytes.starts_with("\u{FEFF}".as_bytes()) { "\u{FEFF}" } else { "" };
    let old = decode(bytes, FileId(0)).map_err(|fault| refuse(fault.readable, &[fault.diagnostic]))?;
    match text::format(&old, FileId(0)) {
        Ok(new) => Ok(Formatted { is_changed: new != old, new: [mark, &new].concat() }),
        Err(diagnostics) => Err(refuse(old, &diagnostics)),
    }
}

fn shown(path: &Path) -> String {
    if path.as_os_str() == STANDARD_INPUT { "standard input".into() } else { path.display().to_string() }
}
