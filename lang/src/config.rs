//! `versa.toml`: it marks a project's root and holds its settings.

use std::path::PathBuf;

use serde::Deserialize;

use crate::diagnostic::{Code, Diagnostic, Location, nearest};
use crate::source::{FileId, Span};

pub const FILE_NAME: &str = "versa.toml";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The host's registry file, relative to the project's root.
    pub registry: Option<PathBuf>,
    pub limits: Limits,
}

/// What a running script may use. Going past a limit is a run-time error.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The work that one machine may do in one frame, in about one unit for each operation.
    pub work_per_frame: u64,
    /// The memory of one world's lists, maps, strings, machines and messages, in MiB.
    pub memory_mib: u32,
    /// How many calls may be under way at once. Tail calls don't count.
    pub call_depth: u32,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { work_per_frame: 100_000_000, memory_mib: 768, call_depth: 10_000 }
    }
}

impl Config {
    pub fn parse(text: &str, file: FileId) -> Result<Config, Box<Diagnostic>> {
        toml::from_str(text).map_err(|error| {
            let span = error.span().map(Span::new).unwrap_or_default();
            let diagnostic = |message: &str| Diagnostic::error(Code::InvalidConfig, Location::new(file, span), message);
            // serde words it as: unknown field `key`, expected one of `a`, `b`.
            let mut quoted = error.message().split('`').skip(1).step_by(2);
            let Some(key) = quoted.next().filter(|_| error.message().starts_with("unknown field")) else {
                return diagnostic(error.message().trim_end()).help("correct the value or the TOML here").into();
            };
            let known: Vec<&str> = quoted.collect();
            let unknown = diagnostic(&format!("unknown key `{key}`"));
            let in_limits = || toml::from_str::<Limits>(&format!("{key} = 1")).is_ok();
            Box::new(match nearest(key, &known).or_else(|| known.iter().find(|name| name.contains(key))) {
                Some(name) => unknown.help(format!("did you mean `{name}`?")).fix(span, *name),
                None if in_limits() => unknown.help("put it under `[limits]`"),
                None => unknown.help(format!("the keys here are `{}`", known.join("`, `"))),
            })
        })
    }
}
