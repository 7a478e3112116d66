//! Finding where a failure begins or ends, among node images or a tool's releases.

pub mod candidates;
mod finding;
mod journal;
pub mod search;

use std::collections::HashMap;
use std::num::NonZeroUsize;

pub use candidates::Candidates;
pub use finding::Finding;
pub use journal::Journal;
use search::{Answer, Next};
use tokio_util::task::AbortOnDropHandle;

use crate::plan::Case;
use crate::run::{CaseResult, Runner};
use crate::verdict::Verdict;

pub struct Bisect<'a> {
    pub runner: &'a Runner,
    /// One for each candidate.
    pub cases: &'a [Case],
    /// How often a candidate must not show the failure to be good.
    pub repeat: NonZeroUsize,
    pub journal: Journal,
}

pub struct Probe {
    pub candidate: usize,
    /// Never empty. The last is the one that decided.
    pub runs: Vec<CaseResult>,
    pub is_resumed: bool,
    /// Whether it matched `expect` with another failure than the bad end's.
    pub has_another_failure: bool,
}

impl Probe {
    /// The bad end is probed first, and so has none to be held to.
    fn new(candidate: usize, runs: Vec<CaseResult>, is_resumed: bool, bad_end: Option<&CaseResult>) -> Self {
        let has_another_failure =
            runs.last().is_some_and(|run| run.verdict == Verdict::Reproduced && !is_bad(run, bad_end));
        Self { candidate, runs, is_resumed, has_another_failure }
    }

    pub fn decisive(&self) -> &CaseResult {
        self.runs.last().expect("a probe has run")
    }

    pub fn answer(&self) -> Answer {
        match self.decisive().verdict {
            _ if self.has_another_failure => Answer::Unknown,
            Verdict::Reproduced => Answer::Bad,
            _ if self.runs.iter().all(|run| run.verdict == Verdict::NotReproduced) => Answer::Good,
            _ => Answer::Unknown,
        }
    }
}

fn is_bad(run: &CaseResult, bad_end: Option<&CaseResult>) -> bool {
    run.verdict == Verdict::Reproduced && bad_end.is_none_or(|bad_end| run.fails_like(bad_end))
}

impl Bisect<'_> {
    /// Returns how the search ended, which is never [`Next::Probe`], and its probes in order.
    pub async fn run(&self, show: impl Fn(&Probe)) -> (Next, Vec<Probe>) {
        let (mut answers, mut probes) = (vec![None; self.cases.len()], Vec::new());
        let mut preparing = HashMap::new();
        while let Next::Probe(candidate) = search::next(&answers) {
            let bad_end = probes.first().map(Probe::decisive).filter(|it| it.verdict == Verdict::Reproduced);
            let probe = match self.journal.recall(&self.cases[candidate]) {
                Some(runs) => Probe::new(candidate, runs, true, bad_end),
                None => {
                    let prepare = |index: usize| AbortOnDropHandle::new(self.runner.prepare(&self.cases[index]));
                    let own = preparing.remove(&candidate).unwrap_or_else(|| prepare(candidate));
                    preparing.clear();
                    let _ = own.await;
                    preparing.extend(search::after(&answers, candidate).into_iter().map(|it| (it, prepare(it))));
                    self.probe(candidate, bad_end).await
                }
            };
            show(&probe);
            answers[candidate] = Some(probe.answer());
            probes.push(probe);
        }
        self.journal.forget(self.cases);
        (search::next(&answers), probes)
    }

    async fn probe(&self, candidate: usize, bad_end: Option<&CaseResult>) -> Probe {
        let (case, mut runs) = (&self.cases[candidate], Vec::<CaseResult>::new());
        let is_settled = |run: &CaseResult| is_bad(run, bad_end) || run.verdict == Verdict::Skipped;
        while runs.len() < self.repeat.get() && !runs.last().is_some_and(is_settled) {
            runs.push(self.runner.run(case).await);
        }
        // A run that could not be judged says more than a later one that happened to work.
        runs.sort_by_key(|run| (is_bad(run, bad_end), run.verdict != Verdict::NotReproduced));
        // A skip or an error may have been mended by the time of a resume.
        if runs.iter().all(|run| !matches!(run.verdict, Verdict::Skipped | Verdict::Error)) {
            self.journal.remember(case, &runs);
        }
        Probe::new(candidate, runs, false, bad_end)
    }
}
