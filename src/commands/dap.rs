use std::path::PathBuf;

use clap::Parser;
use serde::Deserialize;
use serde_json::json;
use versa_runtime::debug::dap::{Adapter, Connection};
use versa_runtime::debug::{Debugger, HistoryLimits};

use super::run::{self, Driver, Observer};
use crate::{Failure, Outcome, console};

/// Runs the debug adapter, which an editor starts
#[derive(clap::Args)]
pub struct Arguments {}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Launch {
    program: PathBuf,
    cwd: Option<PathBuf>,
    /// Options of `versa run`.
    #[serde(default)]
    args: Vec<String>,
    real_time: Option<bool>,
}

#[derive(Deserialize)]
struct Attach {
    port: u16,
}

#[derive(Parser)]
#[command(name = "versa run", no_binary_name = true)]
struct RunOptions {
    #[command(flatten)]
    arguments: run::Arguments,
}

pub fn run(_: Arguments) -> Outcome {
    let opened = Connection::open(std::io::stdin(), std::io::stdout());
    let Some(connection) = opened.map_err(|error| Failure::Usage(error.to_string()))? else { return Ok(()) };
    let (sender, opening) = (connection.sender.clone(), connection.opening.clone());
    if opening.command == "attach" {
        match opening.arguments() {
            Ok(Attach { port }) => connection.forward(port),
            Err(refusal) => sender.respond(&opening, Err(refusal)),
        }
        return Ok(());
    }
    console::redirect(sender.clone());
    let mut driver = match opening.arguments().and_then(prepare) {
        Ok(driver) => driver,
        Err(refusal) => {
            sender.respond(&opening, Err(refusal));
            connection.wait_for_end();
            return Ok(());
        }
    };
    let adapter = Adapter::new(connection).on_disconnect(|| std::process::exit(0));
    let debugger = Debugger::attach(&mut driver.world, adapter).map_err(|error| Failure::Usage(error.to_string()))?;
    driver.observer = Observer::Debugger(debugger);
    let outcome = driver.run();
    if let Err(Failure::Usage(message)) = &outcome {
        console::error(message);
    }
    sender.event("exited", json!({ "exitCode": u8::from(outcome.is_err()) }));
    sender.event("terminated", json!({}));
    // The editor goes on asking until it disconnects, which ends the process.
    let Observer::Debugger(debugger) = &mut driver.observer else { return Ok(()) };
    debugger.limit_history(HistoryLimits { bytes: 0, frames: 0 });
    while debugger.is_attached() {
        debugger.serve(&mut driver.world, &mut (), |_, (), _| {});
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    Ok(())
}

fn prepare(Launch { program, cwd, args, real_time }: Launch) -> Result<Driver, String> {
    if let Some(folder) = cwd {
        std::env::set_current_dir(&folder).map_err(|error| format!("can't go to `{}`: {error}", folder.display()))?;
    }
    let words = args.into_iter().map(Into::into).chain(["--".into(), program.clone().into_os_string()]);
    let mut arguments = RunOptions::try_parse_from(words).map_err(|error| error.to_string())?.arguments;
    if arguments.profile {
        return Err("a debugged run can't be profiled; use `versa run --profile`".into());
    }
    arguments.watch = true;
    let mut driver = Driver::new(arguments).map_err(|failure| match failure {
        Failure::Usage(message) => message,
        Failure::Script => format!("`{}` has errors; the debug console lists them", program.display()),
    })?;
    driver.is_paced = real_time.unwrap_or(true);
    Ok(driver)
}
