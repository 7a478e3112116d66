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
        let (mut answers, mut probes) = (vec![None; self.cases.len()], Vec::<Probe>::new());
        let mut ahead = None;
        while let Next::Probe(candidate) = search::next(&answers, self.tiers) {
            let sought = Sought::new(&self.cases[candidate], probes.first());
            let probe = match self.journal.load(&self.cases[candidate]) {
                Some(runs) => Probe::new(candidate, runs, true, sought),
                None => {
                    let prepare =
                        |index: usize| (index, AbortOnDropHandle::new(self.runner.prepare(&self.cases[index])));
                    // An official release is too big to download on a guess, but the good end is no guess.
                    let next = search::after_good(&answers, self.tiers, candidate);
                    let next = next.filter(|&next| next == 0 || self.tiers[next] == Tier::Usual);
                    let current = ahead.take().filter(|(index, _)| *index == candidate);
                    let (_, current) = current.unwrap_or_else(|| prepare(candidate));
                    ahead = next.filter(|_| probes.is_empty()).map(prepare);
                    let _ = current.await;

                    // A probe that outlasts the bad end's is likely to be good, so that is when to prepare what would follow.
                    let bad_end = probes.first().map_or(0.0, |probe| probe.decisive().seconds);
                    let mut probing = pin!(self.probe(candidate, sought));
                    match timeout(Duration::from_secs_f64(bad_end * 1.2), &mut probing).await {
                        Ok(probe) => probe,
                        Err(_) => {
                            ahead = ahead.or_else(|| next.map(prepare));
                            probing.await
                        }
                    }
                }
            };
            show(&probe);
            answers[candidate] = Some(probe.answer());
            probes.push(probe);
        }
        self.journal.remove(self.cases);
        (search::next(&answers, self.tiers), probes)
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
