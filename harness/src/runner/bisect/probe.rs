//! The runs of one candidate, and whether they make it good or bad.

use kuberepro_scenario::plan::Case;

use super::search::Answer;
use crate::judge::verdict::Verdict;
use crate::runner::CaseResult;

#[derive(Clone)]
pub struct Probe {
    pub candidate: usize,
    /// Never empty. The last is the one that decided.
    pub runs: Vec<CaseResult>,
    pub is_resumed: bool,
    /// The verdict of a run that shows the failure.
    pub failing: Verdict,
    /// Whether it has that verdict, but a different failure from the bad end's.
    pub has_another_failure: bool,
}

impl Probe {
    pub(super) fn new(candidate: usize, runs: Vec<CaseResult>, is_resumed: bool, sought: Sought) -> Self {
        let has_another_failure = runs.last().is_some_and(|run| run.verdict == sought.verdict && !sought.is_in(run));
        Self { candidate, runs, is_resumed, failing: sought.verdict, has_another_failure }
    }

    pub fn decisive(&self) -> &CaseResult {
        self.runs.last().expect("a probe has run")
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.runs.iter().filter(|run| run.verdict == verdict).count()
    }

    pub fn answer(&self) -> Answer {
        match self.decisive().verdict {
            _ if self.has_another_failure => Answer::Unknown,
            verdict if verdict == self.failing => Answer::Bad,
            _ if self.count(Verdict::NotReproduced) == self.runs.len() => Answer::Good,
            _ => Answer::Unknown,
        }
    }
}

/// The failure that a bisect looks for.
#[derive(Clone, Copy)]
pub(super) struct Sought<'a> {
    verdict: Verdict,
    /// The run to compare failures with. It is `None` for the bad end itself, which is probed first.
    bad_end: Option<&'a CaseResult>,
}

impl<'a> Sought<'a> {
    /// With no `expect`, it is whatever failure the bad end has.
    pub fn new(case: &Case, bad_end: Option<&'a Probe>) -> Self {
        let verdict = if case.expect.is_some() { Verdict::Reproduced } else { Verdict::FailedDifferently };
        Self { verdict, bad_end: bad_end.map(Probe::decisive).filter(|run| run.verdict == verdict) }
    }

    pub fn is_in(self, run: &CaseResult) -> bool {
        run.verdict == self.verdict && self.bad_end.is_none_or(|bad_end| run.fails_like(bad_end))
    }
}
