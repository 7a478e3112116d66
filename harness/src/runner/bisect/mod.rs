//! Finds where a failure begins or ends, among node images or a tool's releases.

pub mod candidates;
mod finding;
mod journal;
mod probe;
pub mod search;

use std::num::NonZeroUsize;
use std::pin::pin;
use std::time::Duration;

pub use candidates::Candidates;
pub use finding::Finding;
pub use journal::Journal;
use kuberepro_scenario::plan::Case;
pub use probe::Probe;
use probe::Sought;
use search::{Next, Tier};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use crate::judge::verdict::Verdict;
use crate::runner::{CaseResult, Runner};

/// A candidate, and the task that gets its images and tools.
type Preparing = (usize, AbortOnDropHandle<bool>);

pub struct Bisect<'a> {
    pub runner: &'a Runner,
    /// One for each candidate.
    pub cases: &'a [Case],
    /// One for each candidate.
    pub tiers: &'a [Tier],
    /// How many runs without the failure make a candidate good.
    pub repeat: NonZeroUsize,
    pub journal: Journal,
}

impl Bisect<'_> {
    /// Returns how the search ended, which is never [`Next::Probe`], and its probes in order.
    pub async fn run(&self, show: impl Fn(&Probe)) -> (Next, Vec<Probe>) {
        let (mut answers, mut probes) = (vec![None; self.cases.len()], Vec::new());
        let mut ahead = None;
        while let Next::Probe(candidate) = search::next(&answers, self.tiers) {
            let sought = Sought::new(&self.cases[candidate], probes.first());
            let probe = match self.journal.load(&self.cases[candidate]) {
                Some(runs) => Probe::new(candidate, runs, true, sought),
                None => {
                    // An official release is too big to download on a guess, but the good end is no guess.
                    let next = search::after_good(&answers, self.tiers, candidate);
                    let next = next.filter(|&next| next == 0 || self.tiers[next] == Tier::Usual);
                    self.probe_and_prepare(candidate, next, probes.first(), &mut ahead).await
                }
            };
            show(&probe);
            answers[candidate] = Some(probe.answer());
            probes.push(probe);
        }
        self.journal.remove(self.cases);
        (search::next(&answers, self.tiers), probes)
    }

    /// Probes `candidate`, and gets the images of `next` meanwhile once that is likely to be needed. It is when the probe
    /// outlasts that of the bad end, and so looks good.
    async fn probe_and_prepare(
        &self,
        candidate: usize,
        next: Option<usize>,
        bad_end: Option<&Probe>,
        ahead: &mut Option<Preparing>,
    ) -> Probe {
        let prepare = |index: usize| (index, AbortOnDropHandle::new(self.runner.prepare(&self.cases[index])));
        let (_, current) = ahead.take().filter(|(index, _)| *index == candidate).unwrap_or_else(|| prepare(candidate));
        *ahead = next.filter(|_| bad_end.is_none()).map(prepare);
        let _ = current.await;

        let mut probing = pin!(self.probe(candidate, Sought::new(&self.cases[candidate], bad_end)));
        let Some(bad_end) = bad_end else { return probing.await };
        if let Ok(probe) = timeout(Duration::from_secs_f64(bad_end.decisive().seconds * 1.2), &mut probing).await {
            return probe;
        }
        *ahead = next.map(prepare);
        probing.await
    }

    async fn probe(&self, candidate: usize, sought: Sought<'_>) -> Probe {
        let (case, mut runs) = (&self.cases[candidate], Vec::<CaseResult>::new());
        let is_decisive = |run: &CaseResult| sought.is_in(run) || run.verdict == Verdict::Skipped;
        while runs.len() < self.repeat.get() && !runs.last().is_some_and(is_decisive) {
            runs.push(self.runner.run(case).await);
        }
        // The decisive run goes last: a bad one, or else one that is neither good nor bad.
        runs.sort_by_key(|run| (sought.is_in(run), run.verdict != Verdict::NotReproduced));
        // The cause of a skip or an error may be fixed before the bisect resumes, so those are not saved.
        if runs.iter().all(|run| !matches!(run.verdict, Verdict::Skipped | Verdict::Error)) {
            self.journal.save(case, &runs);
        }
        Probe::new(candidate, runs, false, sought)
    }
}
