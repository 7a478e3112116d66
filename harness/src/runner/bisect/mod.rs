//! Finds where a failure begins or ends, among node images or a tool's releases.

pub mod candidates;
mod finding;
mod journal;
mod probe;
pub mod search;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::rc::Rc;
use std::time::{Duration, Instant};

pub use candidates::Candidates;
pub use finding::Finding;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
pub use journal::Journal;
use kuberepro_scenario::plan::Case;
pub use probe::Probe;
use probe::Sought;
use search::{Answer, Next, Tier};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use crate::judge::verdict::Verdict;
use crate::runner::{CaseResult, Runner};

const LOOK_AHEAD_INTERVAL: Duration = Duration::from_millis(200);
/// A probe that has taken this many times as long as the bad end's is likely to be good.
const LONG: f64 = 1.2;

/// A probe that has not ended, and when its case began to run.
type Running = (usize, Rc<OnceCell<Instant>>);

pub struct Bisect<'a> {
    pub runner: &'a Runner,
    /// One for each candidate.
    pub cases: &'a [Case],
    /// One for each candidate.
    pub tiers: &'a [Tier],
    /// How many runs without the failure make a candidate good.
    pub repeat: NonZeroUsize,
    pub journal: Journal,
    /// Whether to run a second probe, which the search is likely to want, beside the one that it waits for.
    pub looks_ahead: bool,
}

impl Bisect<'_> {
    /// Returns how the search ended, which is never [`Next::Probe`], and its probes in order. Looking ahead changes neither:
    /// the search learns of a probe only once it asks for it.
    pub async fn run(&self, show: impl Fn(&Probe)) -> (Next, Vec<Probe>) {
        let (mut answers, mut probes) = (vec![None; self.cases.len()], Vec::<Probe>::new());
        let (mut tasks, mut running, mut ended) = (FuturesUnordered::new(), Vec::<Running>::new(), HashMap::new());
        self.runner.slots.add_permits(self.looks_ahead.into());
        while let Next::Probe(wanted) = search::next(&answers, self.tiers) {
            let probe_of = |candidate: usize, (runs, is_resumed)| {
                Probe::new(candidate, runs, is_resumed, Sought::new(&self.cases[candidate], probes.first()))
            };
            if let Some(outcome) = ended.remove(&wanted) {
                let probe = probe_of(wanted, outcome);
                show(&probe);
                answers[wanted] = Some(probe.answer());
                probes.push(probe);
                continue;
            }
            let next = if running.iter().all(|(candidate, _)| *candidate != wanted) {
                Some(wanted)
            } else if self.looks_ahead && running.len() == 1 {
                let mut likely = answers.clone();
                for (&candidate, outcome) in &ended {
                    likely[candidate] = Some(probe_of(candidate, Clone::clone(outcome)).answer());
                }
                self.likely_next(likely, &running[0], probes.first())
            } else {
                None
            };
            if let Some(candidate) = next {
                let began = Rc::new(OnceCell::new());
                running.push((candidate, Rc::clone(&began)));
                tasks.push(self.load_or_run(candidate, probes.first().cloned(), began));
            } else if let Ok(Some((candidate, outcome))) = timeout(LOOK_AHEAD_INTERVAL, tasks.next()).await {
                running.retain(|(other, _)| *other != candidate);
                ended.insert(candidate, outcome);
            }
        }
        self.journal.remove(self.cases);
        (search::next(&answers, self.tiers), probes)
    }

    /// The candidate that follows a running probe, once that one looks good.
    fn likely_next(
        &self,
        mut answers: Vec<Option<Answer>>,
        (running, began): &Running,
        bad_end: Option<&Probe>,
    ) -> Option<usize> {
        let is_long = |bad_end: &Probe| {
            began.get().is_some_and(|began| began.elapsed().as_secs_f64() > bad_end.decisive().seconds * LONG)
        };
        // Without a bad end, this is its probe, and the good end follows in any case.
        answers[*running] = bad_end.is_none_or(is_long).then_some(Answer::Good);
        let Next::Probe(next) = search::next(&answers, self.tiers) else { return None };
        // An official release is too big to download on a guess, but the good end is no guess.
        (next != *running && (next == 0 || self.tiers[next] == Tier::Usual)).then_some(next)
    }

    /// A candidate's runs, and whether they are from the journal.
    async fn load_or_run(
        &self,
        candidate: usize,
        bad_end: Option<Probe>,
        began: Rc<OnceCell<Instant>>,
    ) -> (usize, (Vec<CaseResult>, bool)) {
        let case = &self.cases[candidate];
        if let Some(runs) = self.journal.load(case) {
            return (candidate, (runs, true));
        }
        let _ = AbortOnDropHandle::new(self.runner.prepare(case)).await;
        began.get_or_init(Instant::now);
        (candidate, (self.runs(case, Sought::new(case, bad_end.as_ref())).await, false))
    }

    async fn runs(&self, case: &Case, sought: Sought<'_>) -> Vec<CaseResult> {
        let mut runs = Vec::<CaseResult>::new();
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
        runs
    }
}
