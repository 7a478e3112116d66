//! `minimize`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use miette::miette;
use serde_json::json;

use super::launching::{Launching, interruptible};
use super::{Error, Exit};
use crate::atomic;
use crate::cli::publishing::Printing;
use crate::cli::scenarios::{SelectingOne, counted};
use crate::minimize::{Draft, shows_the_same};
use crate::plan::Case;
use crate::report::terminal;
use crate::run::{CaseResult, Runner};
use crate::verdict::Verdict;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selecting: SelectingOne,
    /// The file to write [default: NAME.min.yaml, beside the scenario]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// For a flaky failure: keep a part only after this many runs that lack it and do not fail
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroUsize,
    #[command(flatten)]
    launching: Launching,
    #[command(flatten)]
    printing: Printing,
}

impl Args {
    pub async fn run(self) -> Result<Exit, Error> {
        let path = self.output.clone().unwrap_or_else(|| self.selecting.path.with_extension("min.yaml"));
        if path.exists() {
            let help = "move it, or choose another file with --output";
            return Err(Error::BadInput(miette!(help = help, "{} exists already", path.display())));
        }
        let scenario = self.selecting.scenario()?;
        let mut draft = Draft::new(&scenario, &self.selecting.case(&scenario)?, &path);
        let (whole, before) = (draft.planned()?.1, draft.size());

        let runner = self.launching.runner(self.repeat).await;
        let (mut original, mut trials, mut unjudged) = (None, 0, 0);
        let work = async {
            let original = original.insert(self.run_until(&runner, &whole, |run| is_wanted(run, &whole)).await);
            self.printing.show(&terminal::case(original, false));
            if !is_wanted(original, &whole) {
                return;
            }
            let still_fails = async |case: &Case, size| {
                let run = self.run_until(&runner, case, |run| shows_the_same((case, run), (&whole, original))).await;
                let is_same = shows_the_same((case, &run), (&whole, original));
                trials += 1;
                unjudged += usize::from(matches!(run.verdict, Verdict::Skipped | Verdict::Error));
                let outcome = match run.failure {
                    _ if is_same => "the same failure".to_owned(),
                    Some(_) => format!("another failure ({})", run.reason),
                    None => format!("{} ({})", run.verdict, run.reason),
                };
                self.printing.show(&format!("With {}: {outcome}", described(size)));
                is_same
            };
            draft.shrink(still_fails).await;
        };
        let signal = interruptible(&runner, work).await?;
        let Some(original) = original.as_ref().filter(|original| is_wanted(original, &whole)) else {
            self.printing.show("Nothing was written: the scenario did not show its failure.");
            let was_judged = original.is_some_and(|it| !matches!(it.verdict, Verdict::Skipped | Verdict::Error));
            return Ok(signal.unwrap_or(if was_judged { Exit::Failed } else { Exit::CouldNotTell }));
        };

        let (text, _) = draft.planned()?;
        self.printing.show(&format!("\n{text}"));
        atomic::write(&path, text).map_err(Error::unwritable(&path))?;
        let is_smallest = signal.is_none() && unjudged == 0;
        let doubt = if is_smallest { "" } else { " Not every trial was judged, so a smaller one may exist." };
        let (from, to) = (described(before), described(draft.size()));
        self.printing.show(&format!("Wrote {}: {to}, down from {from}.{doubt}", path.display()));
        self.printing.document(&json!({
            "scenario": path.to_string_lossy(),
            "failure": original.failure,
            "trials": trials,
            "smallest": is_smallest,
        }));
        Ok(signal.unwrap_or(if is_smallest { Exit::Passed } else { Exit::CouldNotTell }))
    }

    async fn run_until(&self, runner: &Runner, case: &Case, shows: impl Fn(&CaseResult) -> bool) -> CaseResult {
        for _ in 1..self.repeat.get() {
            let run = runner.run(case).await;
            if shows(&run) {
                return run;
            }
        }
        runner.run(case).await
    }
}

/// With no `expect`, any failure is the one to keep.
fn is_wanted(run: &CaseResult, case: &Case) -> bool {
    run.failure.is_some() && (run.verdict == Verdict::Reproduced || case.expect.is_none())
}

fn described([steps, options, nodes]: [usize; 3]) -> String {
    let options = if options == 1 { "1 flag or patch".to_owned() } else { format!("{options} flags and patches") };
    format!("{}, {options}, {}", counted(steps, "step"), counted(nodes.max(1), "node"))
}
