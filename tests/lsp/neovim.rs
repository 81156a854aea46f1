//! A real, headless Neovim edits a script with its own client.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::support;

#[test]
fn neovim_completes_fixes_renames_and_formats() {
    let folder = support::folder(&[
        ("versa.toml", ""),
        ("rules.vs", "/// Restores health.\nfn heal(hp: int) -> int { return hp + 1 }\n"),
        ("main.vs", "import rules\r\n\r\nfn main() {\r\n  print(\"😀 {rules.heal(random())}\")\r\n}\r\n"),
    ]);
    let script = support::repository().join("tests/lsp/neovim.lua");
    let mut neovim = Command::new("nvim");
    neovim.args(["--headless", "--clean", "-n", "-i", "NONE", "-c", "lua dofile(vim.env.SCRIPT)"]).stdin(Stdio::null());
    neovim.current_dir(folder.path()).env("SCRIPT", script).env("VERSA", env!("CARGO_BIN_EXE_versa"));
    neovim.envs(["XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"].map(|name| (name, folder.path().join(".home"))));
    let output = match neovim.output() {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound && std::env::var_os("CI").is_none() => {
            // Written past the test harness, which would hide it.
            return writeln!(std::io::stderr(), "skipped: `nvim` is not installed, so Neovim's client is not tested")
                .unwrap();
        }
        output => output.expect("CI installs Neovim"),
    };
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(read("main.vs"), "import rules\r\n\r\nfn main() { print(\"😀é {rules.mend(random() as int)}\") }\r\n");
    assert_eq!(read("rules.vs"), "/// Restores health.\nfn mend(hp: int) -> int { return hp + 1 }\n");
}
