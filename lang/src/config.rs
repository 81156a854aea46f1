//! `versa.toml`: it marks a project's root and holds its settings.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::diagnostic::{Code, Diagnostic, Location, nearest};
use crate::project::{FileSystem, Project, decode};
use crate::schema::Schema;
use crate::source::{FileId, SourceFile, Span};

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
#[serde(default, deny_unknown_fields, expecting = "a table, written `[limits]`")]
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

/// The nearest folder around `folder` that has a `versa.toml`, spelled from the working directory where it can be.
pub fn find_root(folder: &Path) -> Option<PathBuf> {
    let absolute = Path::new(".").join(folder).canonicalize().ok()?;
    let root = absolute.ancestors().find(|ancestor| ancestor.join(FILE_NAME).is_file())?;
    let here = Path::new(".").canonicalize().unwrap_or_default();
    Some(root.strip_prefix(here).unwrap_or(root).to_owned())
}

impl Project {
    /// Reads the `versa.toml` in `root`. A fault in it becomes one of the project's diagnostics.
    pub fn read_config(&mut self, files: &dyn FileSystem, root: &Path) -> Config {
        self.read_setting(files, &root.join(FILE_NAME), Code::InvalidConfig, Config::parse).unwrap_or_default()
    }

    /// Reads the host's registry file, if the settings name one. A fault in it becomes one of the diagnostics too.
    pub fn read_registry(&mut self, files: &dyn FileSystem, root: &Path, config: &Config) -> Option<Schema> {
        self.read_setting(files, &root.join(config.registry.as_ref()?), Code::InvalidRegistry, Schema::from_json)
    }

    fn read_setting<T>(
        &mut self,
        files: &dyn FileSystem,
        path: &Path,
        code: Code,
        parse: fn(&str, FileId) -> Result<T, Box<Diagnostic>>,
    ) -> Option<T> {
        let file = FileId(self.files.len() as u32);
        let (text, fault) = match files.read(path).map(|bytes| decode(bytes, file)) {
            Ok(Ok(text)) => match parse(&text, file) {
                Ok(setting) => return Some(setting),
                Err(fault) => (Some(text), *fault),
            },
            Ok(Err(undecodable)) => (Some(undecodable.readable), Diagnostic { code, ..undecodable.diagnostic }),
            Err(error) => {
                let fault = Diagnostic::error(
                    code,
                    Location::new(file, Span::default()),
                    format!("can't read `{}`: {error}", path.display()),
                );
                (None, fault.help("check the path in versa.toml, and that the file is there"))
            }
        };
        self.add_faulty(path, SourceFile::new(path.display().to_string(), text), fault);
        None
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
                let message = (error.message().trim_end())
                    .replace("expected u64", "expected a whole number that isn't negative")
                    .replace("expected u32", &format!("expected a whole number from 0 to {}", u32::MAX));
                return diagnostic(&message).help("correct the value or the TOML here").into();
            };
            let known: Vec<&str> = quoted.collect();
            let unknown = diagnostic(&format!("unknown key `{key}`"));
            let in_limits = || toml::from_str::<Limits>(&format!("{key} = 1")).is_ok();
            Box::new(match nearest(key, &known).or_else(|| known.iter().find(|name| name.contains(key))) {
                Some(name) => unknown.correct(span, *name),
                None if key == "registry" => unknown.help("move it above `[limits]`"),
                None if in_limits() => unknown.help("put it under `[limits]`"),
                None => unknown.help(format!("the keys here are `{}`", known.join("`, `"))),
            })
        })
    }
}
