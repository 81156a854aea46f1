//! The peers' runners. They are built into `target/peers` on first use, unless `VERSA_PEERS` names a folder of them.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::support::Outcome;

pub struct Peer {
    pub title: &'static str,
    /// The feature of `benches/peers` that selects it.
    pub feature: &'static str,
    pub mode: &'static str,
}

pub const LUAJIT_INTERPRETER: Peer = Peer { title: "luajit -joff", feature: "luajit", mode: "--interpret" };
pub const LUAJIT: Peer = Peer { title: "LuaJIT", feature: "luajit", mode: "--native" };
pub const LUAU: Peer = Peer { title: "Luau", feature: "luau", mode: "--interpret" };
pub const LUAU_NATIVE: Peer = Peer { title: "Luau native", feature: "luau", mode: "--native" };

impl Peer {
    /// The program that runs benchmarks on it, built if need be.
    pub fn runner(&self) -> Outcome<PathBuf> {
        let file = format!("peer-{}{EXE_SUFFIX}", self.feature);
        if let Some(folder) = env::var_os("VERSA_PEERS") {
            let runner = Path::new(&folder).join(&file);
            return if runner.is_file() {
                Ok(runner)
            } else {
                Err(format!("VERSA_PEERS names a folder with no {file}"))
            };
        }
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("peers");
        let runner = folder.join(file);
        if !runner.is_file() {
            let status = Command::new(env!("CARGO"))
                .args(["build", "--release", "--locked", "--features", self.feature, "--target-dir"])
                .arg(&folder)
                .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers"))
                // Without this the vendored Luau keeps its assertions, even in a release build, and is much slower.
                .env("LUAU_CXXFLAGS", "-DNDEBUG")
                .status()
                .map_err(|error| format!("can't start cargo: {error}"))?;
            if !status.success() {
                return Err(format!("{} didn't build; the peers need a C and C++ compiler, and make", self.title));
            }
            fs::copy(folder.join(format!("release/peer{EXE_SUFFIX}")), &runner)
                .map_err(|error| format!("can't write {}: {error}", runner.display()))?;
        }
        Ok(runner)
    }
}
