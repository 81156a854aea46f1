use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use versa_lang::diagnostic::{Diagnostic, counted};
use versa_lang::source::SourceFile;
use versa_runtime::Registry;

use super::Format;
use crate::console::{self, status};
use crate::workspace::Workspace;
use crate::{Failure, Outcome};

/// Reports faults without running anything
#[derive(clap::Args)]
#[command(after_help = super::examples(&[
    ("versa check", "check every script and level in this folder and below"),
    ("versa check --deny-warnings --format json main.vs", "for a build server"),
]))]
pub struct Arguments {
    /// Scripts, levels and templates, or folders to search for them
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// How to show the faults
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// End with status 1 on a warning too
    #[arg(long)]
    deny_warnings: bool,
}

pub fn run(arguments: Arguments) -> Outcome {
    status::show("checking", None);
    let registry = Registry::standard();
    let (mut errors, mut warnings) = (0, 0);
    for workspace in Workspace::load_all(&arguments.paths)? {
        let (of_scripts, of_levels) = workspace.check(&registry);
        let of_levels = of_levels.into_iter().map(|faults| (faults.sources, faults.diagnostics));
        for (sources, diagnostics) in [(workspace.project.sources(), of_scripts)].into_iter().chain(of_levels) {
            match arguments.format {
                Format::Text => console::show_diagnostics(sources, &diagnostics),
                Format::Json => diagnostics.iter().for_each(|it| console::line(&json(&sources, it))),
            }
            let found = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
            (errors, warnings) = (errors + found, warnings + diagnostics.len() - found);
        }
        // The process is about to end, so freeing a large project node by node would be wasted time.
        std::mem::forget(workspace);
    }
    if arguments.format == Format::Text && errors + warnings > 0 {
        console::report(&format!("{}, {}\n", counted(errors, "error"), counted(warnings, "warning")));
    }
    if errors > 0 || (arguments.deny_warnings && warnings > 0) { Err(Failure::Script) } else { Ok(()) }
}

fn json(sources: &[Arc<SourceFile>], diagnostic: &Diagnostic) -> String {
    #[derive(Serialize)]
    struct Line<'a> {
        file: &'a str,
        line: u32,
        column: u32,
        severity: &'a str,
        code: &'a str,
        message: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        help: Option<&'a str>,
        /// A graph file has no lines, so this says where.
        #[serde(skip_serializing_if = "Option::is_none")]
        node: Option<String>,
    }

    let source = &sources[diagnostic.location.file.0 as usize];
    let place = source.line_column(diagnostic.location.span.start);
    let line = Line {
        file: &source.name,
        line: place.map_or(1, |place| place.line),
        column: place.map_or(1, |place| place.column),
        severity: if diagnostic.is_error() { "error" } else { "warning" },
        code: diagnostic.code.name(),
        message: &diagnostic.message,
        help: diagnostic.help.as_deref(),
        node: diagnostic.location.node.as_ref().filter(|_| place.is_none()).map(ToString::to_string),
    };
    serde_json::to_string(&line).expect("strings and numbers always serialize")
}
