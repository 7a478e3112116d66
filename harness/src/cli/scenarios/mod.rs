//! The commands that work on scenario and golden files. None needs Docker.

mod accept;
mod check;
mod export;
mod list;
mod pending;
mod review;
mod selecting;

pub use selecting::{Selecting, SelectingOne, warned};

use std::io::Write;

use super::{Error, Exit, Stdout, examples};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Find the mistakes in scenario files, without running them
    #[command(after_help = examples(&["check scenarios/"]))]
    Check(check::Check),
    /// List the cases that scenario files stand for
    #[command(after_help = examples(&["list scenarios/ --set runtime=docker"]))]
    List(list::List),
    /// Write a case as a kind configuration and a script, for people who do not have kuberepro
    #[command(after_help = examples(&["export scenario.yaml"]))]
    Export(export::Export),
    /// Look through changed goldens, and accept or reject each
    #[command(after_help = examples(&["review"]))]
    Review(review::Review),
    /// Accept changed goldens
    #[command(after_help = examples(&["accept scenarios/kubelet", "accept --from downloaded/results.json"]))]
    Accept(accept::Accept),
    /// Print the JSON Schema of scenario files, for an editor
    #[command(after_help = examples(&["schema > kuberepro.schema.json"]))]
    Schema,
}

impl Command {
    pub fn run(self) -> Result<Exit, Error> {
        match self {
            Self::Check(check) => check.run(),
            Self::List(list) => list.run(),
            Self::Export(export) => export.run(),
            Self::Review(review) => review.run(),
            Self::Accept(accept) => accept.run(),
            Self::Schema => Ok(writeln!(Stdout, "{:#}", crate::scenario::schema()).map(|()| Exit::Passed)?),
        }
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
