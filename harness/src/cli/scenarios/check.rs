//! `kuberepro check`

use std::io::Write;

use super::{Selecting, counted};
use crate::cli::{Error, Exit, Stdout};
use crate::golden;

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    selecting: Selecting,
}

impl Check {
    pub fn run(self) -> Result<Exit, Error> {
        let cases = self.selecting.cases()?;
        golden::check_unshared(&cases, None).map_err(|error| Error::BadInput(error.into()))?;
        let scenarios = cases.chunk_by(|one, next| one.scenario == next.scenario).count();
        writeln!(Stdout, "ok: {}, {}", counted(scenarios, "scenario"), counted(cases.len(), "case"))?;
        Ok(Exit::Passed)
    }
}
