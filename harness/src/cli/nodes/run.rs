//! `run`.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use futures_util::{StreamExt, stream};
use regex::Regex;

use super::launching::{Launching, interruptible};
use super::recording::{self, Recording};
use super::{Error, Exit};
use crate::cli::publishing::Publishing;
use crate::cli::scenarios::Selecting;
use crate::cli::{output, reports};
use crate::golden::{self, Mode};
use crate::plan::{self, Case, Selection};
use crate::report::{tally, terminal};
use crate::run::{self, Denied, Goldens, Report, Results, Runner, Skips};
use crate::verdict::Verdict;
use crate::{cache, fitness, progress};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selecting: Selecting,
    /// Take only the cases that failed or were left out in a run with this --out, and have not passed since
    #[arg(long)]
    failed: bool,
    #[command(flatten)]
    launching: Launching,
    /// Run this many cases at once [default: what the processors, memory and inotify limit allow]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Run each case this many times, and say how often it had each verdict
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroUsize,
    /// Start no further case once one has not passed
    #[arg(long)]
    fail_fast: bool,
    /// Count a skipped case as a failed one
    #[arg(long)]
    deny_skips: bool,
    /// Let the cases whose "SCENARIO CASE" matches this regular expression be skipped, even in CI (repeatable)
    #[arg(long, value_name = "PATTERN")]
    allow_skip: Vec<Regex>,
    /// Leave the nodes running, for `kuberepro shell`
    #[arg(long)]
    keep: bool,
    /// Fail a case that has no golden, or has one and is skipped; write none, and name the goldens that have no case
    #[arg(long, env = "CI", value_parser = clap::builder::FalseyValueParser::new())]
    ci: bool,
    /// Make each result its case's golden
    #[arg(long, conflicts_with = "control")]
    accept: bool,
    /// With --accept, take `failed-differently` too
    #[arg(long, requires = "accept")]
    force: bool,
    /// Keep goldens here instead of in golden/
    #[arg(long, value_name = "DIR")]
    golden: Option<PathBuf>,
    /// Compare each case with this bug report, and write a comment for its issue
    #[arg(long, value_name = "REPORT")]
    against: Option<PathBuf>,
    /// Exit as `git bisect run` wants: 0 if the failure does not show, 1 if it does, 125 if that is unknown
    #[arg(long, conflicts_with_all = ["accept", "against", "failed"])]
    git_bisect: bool,
    #[command(flatten)]
    publishing: Publishing,
}

impl Args {
    pub async fn run(self) -> Result<Exit, Error> {
        match self.run_and_publish().await {
            Err(error) if self.git_bisect => {
                error.report();
                Ok(Exit::Untestable)
            }
            Ok(exit) if self.git_bisect && !exit.is_signal() && output::lost().is_some() => Ok(Exit::Untestable),
            ended => ended,
        }
    }

    async fn run_and_publish(&self) -> Result<Exit, Error> {
        let saved = Results::path(&self.launching.out, self.selecting.shard);
        let retried =
            self.failed.then(|| Results::read(&saved).and_then(|last| Ok((last, Results::later_than(&saved)?))));
        // First of all, so that nothing which stops this run leaves an earlier one's pass in its place.
        let (reports, earlier) = (self.publishing.supersede(), recording::supersede(&saved));
        let mut results = Results::new(self.selecting.shard);
        results.outstanding = reports.and(earlier)?.map(|earlier| earlier.still_to_pass()).unwrap_or_default();
        results.retry = self.failed;

        let mut cases = self.cases(&mut results)?;
        if let Some(retried) = retried {
            let kept = retried.and_then(|(last, later)| last.keep_failed(&later, &mut cases));
            kept.map_err(|error| Error::BadInput(error.into()))?;
        }
        if self.ci {
            results.orphans = self.orphans(&cases);
        }
        let against = self.against.as_deref().map(|report| self.read_report(report)).transpose()?;
        let mut recording = Recording::start(results, saved, &self.publishing, &cases, self.repeat.get())?;

        let runner = self.runner(against).await;
        let signal = interruptible(&runner, self.run_all(&runner, &cases, &mut recording)).await?;
        let (saved, results) = (recording.save(), recording.results());
        let exit = self.publishing.publish(results).and_then(|exit| saved.map(|()| exit));
        match signal {
            Some(signal) => {
                let _ = exit.map_err(Error::report);
                Ok(signal)
            }
            None => exit.map(|exit| if self.git_bisect { for_git(results) } else { exit }),
        }
    }

    /// This shard's cases. What must hold for the shards together is seen to before they are divided.
    fn cases(&self, results: &mut Results) -> Result<Vec<Case>, Error> {
        let mut whole = self.selecting.clone();
        let shard = whole.shard.take();
        let cases = whole.cases()?;
        if !self.git_bisect && !self.selecting.control {
            golden::check_unshared(&cases, self.golden.as_deref()).map_err(|error| Error::BadInput(error.into()))?;
        }
        let Some(shard) = shard else { return Ok(cases) };
        results.plan = Some(digest(&cases));
        Ok(shard.take(cases))
    }

    async fn runner(&self, against: Option<Report>) -> Runner {
        let mode = match (self.accept, self.ci) {
            (true, _) => Mode::Accept { force: self.force },
            (_, true) => Mode::ReadOnly,
            _ => Mode::Check,
        };
        let denied = match (self.deny_skips, self.ci) {
            (true, _) => Denied::All,
            (_, true) => Denied::WithAGolden,
            _ => Denied::None,
        };
        let plain = self.launching.runner(self.repeat).await;
        Runner {
            // A report is compared with all that a run says, `init` included.
            cold: plain.cold || self.against.is_some(),
            against,
            keep: self.keep,
            goldens: (!self.git_bisect).then(|| Goldens { folder: self.golden.clone(), mode }),
            skips: Skips { denied, allowed: self.allow_skip.clone() },
            ..plain
        }
    }

    async fn run_all(&self, runner: &Runner, cases: &[Case], recording: &mut Recording<'_>) {
        let jobs = match (self.jobs, &runner.engine) {
            (None, Ok(engine)) => fitness::jobs(engine.host(), cases).await,
            (jobs, _) => jobs.unwrap_or(NonZeroUsize::MIN),
        };
        let runs = recording.results().not_run;
        let bar = (runs > 1).then(|| progress::cases(runs));
        let gave_up = Cell::new(false);
        let rounds = std::iter::repeat_n(cases, self.repeat.get()).flatten().enumerate().take_while(|_| !gave_up.get());
        let running = stream::iter(rounds).map(async |(order, case)| (order, runner.run(case).await));
        let mut running = running.buffer_unordered(jobs.get());
        while let Some((order, result)) = running.next().await {
            self.publishing.printing.show(&terminal::case(&result, tracing::enabled!(tracing::Level::INFO)));
            gave_up.set(gave_up.get() || (self.fail_fast && result.standing.is_trouble()));
            recording.add(order, result);
            if let Some(bar) = &bar {
                bar.inc(1);
                bar.set_message(tally(&recording.results().cases));
            }
        }
    }

    /// Judged against all the cases of the paths, and not only against those that run.
    fn orphans(&self, running: &[Case]) -> Vec<String> {
        let Ok(mut all) = plan::load_and_plan(&self.selecting.paths, &Selection::default()) else { return Vec::new() };
        all.cases.extend_from_slice(running);
        let orphans = golden::orphans(&self.selecting.paths, &all.cases, self.golden.as_deref());
        orphans.iter().map(|path| run::from_here(path)).collect()
    }

    fn read_report(&self, path: &Path) -> Result<Report, Error> {
        let triage = reports::read(path)?;
        if triage.failures.is_empty() {
            return Err(Error::Broke(miette::miette!("{} shows no failure to compare a run with", path.display())));
        }
        let Selecting { paths, setting, control, .. } = &self.selecting;
        Ok(Report { triage, command: setting.command("run", paths).args(control.then_some("--control")).to_string() })
    }
}

/// The same on every machine that has these scenarios, wherever they lie and whatever its line endings.
fn digest(cases: &[Case]) -> String {
    let scenarios = cases.chunk_by(|one, next| one.scenario == next.scenario).map(|cases| {
        let text = std::fs::read(&cases[0].scenario).unwrap_or_default();
        cache::fingerprint(String::from_utf8_lossy(&text).lines().chain(cases.iter().map(|case| case.name.as_str())))
    });
    cache::fingerprint(scenarios.collect::<BTreeSet<_>>().iter().map(String::as_str))
}

/// One run that shows the failure makes a commit bad, and only all that do not make it good.
fn for_git(results: &Results) -> Exit {
    let count = |verdict| results.cases.iter().filter(|case| case.verdict == verdict).count();
    match (count(Verdict::Reproduced), count(Verdict::NotReproduced)) {
        (1.., _) => Exit::Failed,
        (0, good @ 1..) if good == results.cases.len() + results.not_run => Exit::Passed,
        _ => Exit::Untestable,
    }
}
