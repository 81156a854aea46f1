use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Outcome, console};

/// Prints a script that lets a shell complete these commands and their options
#[derive(clap::Args)]
#[command(after_help = super::examples(&[
    ("source <(versa completions bash)", "in ~/.bashrc"),
    ("source <(versa completions zsh)", "in ~/.zshrc, after compinit"),
    ("versa completions fish | source", "in ~/.config/fish/config.fish"),
    ("versa completions powershell | Out-String | Invoke-Expression", "in $PROFILE"),
]))]
pub struct Arguments {
    /// The shell to write it for
    shell: Shell,
}

pub fn run(Arguments { shell }: Arguments) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut super::Command::command(), "versa", &mut script);
    console::text(&String::from_utf8_lossy(&script));
    Ok(())
}
