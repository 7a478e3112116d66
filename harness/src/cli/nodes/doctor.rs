//! `doctor`.

use std::io::Write;

use console::style;

use super::{Error, Exit};
use crate::cli::Stdout;
use crate::engine::{self, Engine};
use crate::fitness::{self, Check, Machine, Severity};

#[derive(clap::Args)]
pub struct Args {
    /// Ask only whether an engine answers
    #[arg(long)]
    engine_only: bool,
}

impl Args {
    pub async fn run(self) -> Result<Exit, Error> {
        let engine = Engine::connect().await.map_err(with_fix)?;
        let checks = fitness::examine(engine.host(), &Machine::of(engine.host()).await);
        let (out, mut exit) = (&mut Stdout, Exit::Passed);
        for Check { topic, found, trouble } in &checks[..if self.engine_only { 1 } else { checks.len() }] {
            let mark = match trouble {
                None => style("ok").green(),
                Some((Severity::Warning, _)) => style("warn").yellow(),
                Some(_) => {
                    exit = Exit::CouldNotTell;
                    style("FAIL").red()
                }
            };
            writeln!(out, "{mark:4}  {topic:12}  {found}")?;
            trouble.iter().try_for_each(|(_, fix)| writeln!(out, "{:20}{fix}", ""))?;
        }
        Ok(exit)
    }
}

fn with_fix(error: engine::Error) -> Error {
    let help = match &error {
        engine::Error::Unreachable { reason, .. } if reason.contains("ermission denied") => {
            "add this user to the `docker` group, and log in again"
        }
        engine::Error::Unreachable { .. } => "start Docker, or choose another engine with `docker context use`",
        _ => return Error::broke(error),
    };
    Error::Broke(miette::miette!(help = help, "{error}"))
}
