use std::io::Write;
use std::path::{Path, PathBuf};

use crate::cli::{Error, Exit, Stdout};
use crate::triage::{Comparison, Outcome};
use crate::workflow;

#[derive(clap::Args)]
pub struct Arguments {
    /// A report, in any form that `triage` reads
    #[arg(value_name = "A")]
    first: PathBuf,
    /// The report to compare it with
    #[arg(value_name = "B")]
    second: PathBuf,
}

impl Arguments {
    pub fn run(self) -> Result<Exit, Error> {
        if self.first == Path::new("-") && self.second == self.first {
            return Err(Error::BadInput(miette::miette!("only one of the reports can be standard input")));
        }
        let (first, second) = (super::read(&self.first)?, super::read(&self.second)?);
        let (first_name, second_name) = (self.first.to_string_lossy(), self.second.to_string_lossy());
        let comparison = Comparison::of_reports([(&first_name, &first), (&second_name, &second)]);
        write!(Stdout, "{}", workflow::defused(&comparison.side_by_side()))?;
        Ok(match comparison.outcome {
            Outcome::Same => Exit::Passed,
            Outcome::Different | Outcome::SymptomOnly { .. } => Exit::Failed,
            Outcome::NoFailure => Exit::CouldNotTell,
        })
    }
}
