//! What `accept` and `review` share.

use std::io::Write;
use std::path::{Path, PathBuf};

use miette::miette;

use crate::cli::{Error, Exit, Stdout};
use crate::golden::{self, Pending, Status};
use crate::run::{CaseResult, Results};
use crate::{progress, report};

#[derive(clap::Args)]
pub struct Choosing {
    /// Scenarios, goldens, or folders of either [default: the working directory]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Take the results that a run saved, as a CI job does: a results file, or a folder that holds some (repeatable)
    #[arg(long, value_name = "RESULTS")]
    from: Vec<PathBuf>,

    /// Accept a case that failed differently, too
    #[arg(long)]
    force: bool,

    /// Where the goldens lie, as given to `run`
    #[arg(long, value_name = "DIR")]
    golden: Option<PathBuf>,
}

impl Choosing {
    /// Has `decide` deal with each result that waits. One that cannot be read does not hold up the others.
    pub fn each(&self, mut decide: impl FnMut(&Pending) -> Result<Exit, Error>) -> Result<Exit, Error> {
        let found = self.find()?;
        if found.is_empty() {
            writeln!(Stdout, "no golden has changed")?;
        }
        let mut worst = Exit::Passed;
        for pending in found {
            let exit = match pending {
                Ok(pending) => decide(&pending)?,
                Err(error) => {
                    progress::note(&format!("{:?}", miette::Report::new(error)));
                    Exit::BadInput
                }
            };
            worst = std::cmp::max_by_key(worst, exit, |exit| *exit as u8);
        }
        Ok(worst)
    }

    fn find(&self) -> Result<Vec<Result<Pending, golden::Error>>, Error> {
        if let Some(results) = self.paths.iter().find(|path| path.extension().is_some_and(|it| it == "json")) {
            let help = format!("if it holds the results of a run, write --from {}", results.display());
            return Err(Error::BadInput(miette!(help = help, "{} is no scenario and no golden", results.display())));
        }
        let found = if self.from.is_empty() {
            let everything = [self.golden.clone().unwrap_or_else(|| ".".into())];
            Pending::find(if self.paths.is_empty() { &everything } else { &self.paths }, self.golden.as_deref())
        } else {
            let results = Results::merge(&self.from).map_err(|error| Error::BadInput(error.into()))?;
            report::gaps(&results).iter().for_each(|gap| progress::warn(gap));
            Pending::among(results.cases.iter().filter_map(CaseResult::saved), &self.paths, self.golden.as_deref())
        };
        found.map_err(|error| Error::BadInput(error.into()))
    }

    pub fn accept(&self, pending: &Pending) -> Result<Exit, Error> {
        let path = shown(&pending.golden);
        match pending.accept(self.force).map_err(|error| Error::Broke(error.into()))? {
            Status::Refused { reason } => writeln!(Stdout, "refused {path}: {reason}").map(|()| Exit::Failed),
            Status::Accepted { flip: Some(flip) } => writeln!(Stdout, "accepted {path}: {flip}").map(|()| Exit::Passed),
            _ => writeln!(Stdout, "accepted {path}").map(|()| Exit::Passed),
        }
        .map_err(Error::from)
    }
}

/// From the working directory, if it lies below that.
pub fn shown(path: &Path) -> String {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}
