//! Runs the VS Code extension's own tests, with the `versa` that was just built.
//!
//! A test whose tools are missing is ignored and says why, unless `CI` is set: then it fails.

use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::{Arguments, Completion, Failed, Trial};

const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
const OLDEST_NODE: u32 = 20;

fn main() {
    let trials = vec![
        Trial::ignorable_test("grammar_and_snippets", || run_script("test", missing_node())),
        Trial::ignorable_test("in_real_vs_code", || {
            let browser = missing("Chromium", "CHROMIUM", "chromium");
            let editor = missing("code-server", "CODE_SERVER", "code-server");
            run_script("test:editor", missing_node().into_iter().chain(browser).chain(editor))
        }),
    ];
    // They share `node_modules`, which the first one may have to install.
    let arguments = Arguments { test_threads: Some(1), ..Arguments::from_args() };
    libtest_mimic::run(&arguments, trials).exit();
}

fn run_script(script: &str, missing: impl IntoIterator<Item = String>) -> Result<Completion, Failed> {
    let missing: Vec<String> = missing.into_iter().collect();
    if !missing.is_empty() {
        let reason = format!("NOT RUN: it needs {}; see docs/testing.md", missing.join(" and "));
        return if std::env::var_os("CI").is_some() {
            Err(reason.into())
        } else {
            Ok(Completion::ignored_with(reason))
        };
    }
    let changed = |name| extension().join(name).metadata().and_then(|file| file.modified()).ok();
    if changed("node_modules/.package-lock.json") < changed("package-lock.json") {
        npm(&["ci"])?;
    }
    npm(&["run", script]).map(|()| Completion::Completed)
}

fn extension() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("vscode-extension")
}

fn npm(arguments: &[&str]) -> Result<(), Failed> {
    let status = Command::new(NPM)
        .args(arguments)
        .current_dir(extension())
        .env("VERSA", env!("CARGO_BIN_EXE_versa"))
        .status()?;
    if status.success() { Ok(()) } else { Err(format!("`npm {}` failed", arguments.join(" ")).into()) }
}

fn missing_node() -> Option<String> {
    let version = Command::new("node").arg("--version").output().ok().and_then(|it| String::from_utf8(it.stdout).ok());
    let major = version.and_then(|version| version.trim_start_matches('v').split('.').next()?.parse().ok());
    (major < Some(OLDEST_NODE) || !is_installed(NPM)).then(|| format!("Node.js {OLDEST_NODE} or later with npm"))
}

fn missing(what: &str, variable: &str, default: &str) -> Option<String> {
    let program = std::env::var(variable).unwrap_or_else(|_| default.into());
    (!is_installed(&program)).then(|| format!("{what} (`{program}` was not found; {variable} can name it)"))
}

fn is_installed(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join(program).is_file())
}
