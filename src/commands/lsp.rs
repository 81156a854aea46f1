use versa_lsp::Ending;
use versa_runtime::Registry;

use crate::{Failure, Outcome};

/// Runs the language server, which an editor starts
#[derive(clap::Args)]
pub struct Arguments {
    /// Changes nothing; many editors pass it
    #[arg(long)]
    stdio: bool,
}

pub fn run(_: Arguments) -> Outcome {
    // The allocator asks for huge pages, whose unused parts add much to a process that stays open all day.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    match versa_lsp::serve(Registry::standard().schema().clone()) {
        Ok(Ending::Orderly) => Ok(()),
        // The protocol asks for status 1 when there was no `shutdown`.
        Ok(Ending::Abrupt) => Err(Failure::Script),
        Err(error) => Err(Failure::Usage(format!("can't start the language server: {error}"))),
    }
}
