//! One distinct failure, and the rank that it gets once the whole input has been read.

use std::time::Duration;

use super::timeline::{Episode, Position, Timeline};
use crate::failure::{Failure, Kind};
use crate::routine::{Routine, routine};
use crate::syntax::plain;

/// An error counts as repeated once it has been logged this often.
pub const REPEATED: u64 = 3;
/// A healthy cluster may log an error fewer times than this.
pub const OCCASIONAL: u64 = 10;
/// A log with fewer info lines than this is an excerpt that the reporter chose, so even a single error counts.
const MIN_FULL_LOG_LINES: u64 = 20;
const MAX_WRITERS: usize = 16;

/// How likely a finding is to be the root cause, most likely first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rank {
    Crash,
    Fatal,
    KnownError,
    Error,
    Symptom,
    /// Start-up noise that never cleared.
    Persistent,
    /// An error that is normal while a cluster starts.
    Transient,
    /// A warning or a retry that contains error words.
    Warning,
    /// A line without an error level that reads like an error.
    PossibleError,
    /// Reports only that something exited or timed out.
    GenericSymptom,
    /// Printed by a job that had already failed.
    AfterFailure,
}

/// Whether, and when, a healthy cluster logs the same message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Noise {
    Never,
    IfOvercome,
    /// Listed in `noise.yaml`, and normal for this long after a start.
    AtFirst(Duration),
    /// Like `AtFirst`, but dropped altogether unless it persists.
    IfCleared(Duration),
    /// Not looked up in `routine.tsv` yet. That is deferred because most errors in a flood are never kept.
    IfRecorded,
    Recorded(Routine),
}

impl Noise {
    fn looked_up(self, failure: &Failure) -> Self {
        if self == Self::IfRecorded { routine(&failure.message).map_or(Self::Never, Self::Recorded) } else { self }
    }
}

/// Where a message appears in the output of a tool or script, most relevant first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RunContext {
    /// The output of the command whose failure ended the run.
    FailedCommand,
    #[default]
    Ordinary,
    /// The output of a command whose caller had not failed, such as a check for whether a volume exists.
    Probe,
    /// Printed after the run had failed, such as the output of its clean-up.
    AfterFailure,
}

/// A failure as classified from one message, before the rest of the input is considered.
pub struct Occurrence {
    pub failure: Failure,
    pub rank: Rank,
    pub noise: Noise,
    pub context: RunContext,
    /// Whether the run that logged it may still succeed.
    pub is_recoverable: bool,
}

pub struct Finding {
    pub failure: Failure,
    pub rank: Rank,
    pub context: RunContext,
    pub last: Position,
    /// The run that last logged it went on to succeed.
    pub was_recovered_from: bool,
    pub is_recoverable: bool,
    noise: Noise,
    /// One for each writer, since an error may clear on one node and not on another.
    episodes: Vec<Episode>,
}

impl Finding {
    pub fn new(Occurrence { failure, rank, noise, context, is_recoverable }: Occurrence, at: Position) -> Self {
        let (noise, episodes) = (noise.looked_up(&failure), vec![Episode::new(at)]);
        Self { failure, rank, context, last: at, was_recovered_from: false, is_recoverable, noise, episodes }
    }

    pub fn repeat(&mut self, at: Position) {
        self.failure.count += 1;
        (self.last, self.was_recovered_from) = (at, false);
        match self.episodes.iter().position(|episode| episode.last.writer == at.writer) {
            Some(known) => self.episodes[known].extend(at),
            None => {
                self.episodes.truncate(MAX_WRITERS - 1);
                self.episodes.push(Episode::new(at));
            }
        }
    }

    /// Adds an occurrence that has the same signature, but other wording or another context.
    pub fn merge(&mut self, other: Occurrence, at: Position) {
        let noise = other.noise.looked_up(&other.failure);
        self.context = self.context.min(other.context);
        self.is_recoverable &= other.is_recoverable;
        if other.rank < self.rank {
            self.failure = Failure { count: self.failure.count, ..other.failure };
            (self.rank, self.noise) = (other.rank, noise);
        } else if other.rank == self.rank {
            if self.rank == Rank::Symptom {
                self.extend_message(&other.failure.message);
            }
            let is_noise_by_wording = self.rank == Rank::Symptom || matches!(self.noise, Noise::Recorded(_));
            if is_noise_by_wording && noise == Noise::Never {
                self.noise = Noise::Never;
            }
        }
        self.repeat(at);
    }

    /// The process exited right after it logged this.
    pub fn mark_fatal(&mut self) {
        if matches!(self.rank, Rank::KnownError | Rank::Error | Rank::PossibleError) {
            (self.rank, self.failure.kind, self.noise) = (Rank::Fatal, Kind::Fatal, Noise::Never);
        }
    }

    /// Demotes a failed lookup after which the program kept running.
    pub fn demote_failed_lookup(&mut self) {
        if self.failure.cause.is_none() && self.rank < Rank::Symptom {
            (self.rank, self.failure.kind) = (Rank::PossibleError, Kind::Error);
        }
    }

    /// Adjusts the rank to what the rest of the input shows. Returns `None` if it turns out to be harmless.
    pub fn with_final_rank(mut self, timeline: &Timeline) -> Option<Self> {
        if self.context == RunContext::Probe
            && timeline.kept_running_after(self.last)
            && plain::FAILED_LOOKUP.is_match(&self.failure.message)
        {
            self.demote_failed_lookup();
        }
        match self.noise {
            Noise::AtFirst(normal) | Noise::IfCleared(normal)
                if matches!(self.rank, Rank::Transient | Rank::Warning)
                    && self.episodes.iter().any(|episode| self.persists(episode, normal, timeline)) =>
            {
                self.rank = Rank::Persistent;
            }
            Noise::IfCleared(_) | Noise::Recorded(Routine::Always) => return None,
            Noise::Recorded(Routine::AtFirst(normal)) => {
                let is_abnormal = |episode: &Episode| {
                    let is_late = timeline.time_since_start(episode.last) > normal;
                    episode.length() > Some(normal) || is_late && !timeline.has_cleared(episode)
                };
                if !self.episodes.iter().any(is_abnormal) {
                    self.rank = self.rank.max(Rank::Transient);
                }
            }
            _ => {}
        }
        (!self.is_resolved(timeline)).then_some(self)
    }

    pub fn has_cleared(&self, timeline: &Timeline) -> bool {
        self.episodes.iter().all(|episode| timeline.has_cleared(episode))
    }

    pub fn is_after_start_up(&self) -> bool {
        self.episodes.iter().any(Episode::is_after_start_up)
    }

    fn persists(&self, episode: &Episode, normal: Duration, timeline: &Timeline) -> bool {
        let is_significant = episode.repeats > 1 || timeline.progress < MIN_FULL_LOG_LINES;
        let is_late = is_significant && timeline.time_since_start(episode.last) > normal;
        // A component that is up has reached its server, so a refused connection is an outage however soon it comes.
        let is_refusal = self.failure.message.contains("connection refused");
        let is_new_outage = if episode.is_after_start_up() {
            is_refusal && episode.repeats >= REPEATED || episode.length().is_none() && episode.repeats >= OCCASIONAL
        } else {
            is_refusal && episode.repeats >= OCCASIONAL && timeline.cluster_was_up_at(episode.last)
        };
        (episode.length() > Some(normal) || is_late || is_new_outage) && !timeline.has_cleared(episode)
    }

    fn is_resolved(&self, timeline: &Timeline) -> bool {
        let Self { failure, last, .. } = self;
        let Timeline { cluster_came_up, progress, .. } = *timeline;
        let can_resolve = matches!(self.noise, Noise::IfOvercome | Noise::AtFirst(_));
        let was_overcome = timeline.came_up_after(*last);
        let is_brief = failure.count < REPEATED && failure.kind == Kind::Error;
        self.was_recovered_from
            || match self.rank {
                Rank::Crash | Rank::Fatal | Rank::KnownError | Rank::Symptom => can_resolve && was_overcome,
                Rank::Error | Rank::AfterFailure => was_overcome,
                Rank::Persistent => false,
                Rank::Transient => cluster_came_up || was_overcome || is_brief && progress >= MIN_FULL_LOG_LINES,
                Rank::Warning => cluster_came_up || was_overcome || is_brief && progress > 0 && failure.cause.is_none(),
                Rank::PossibleError => was_overcome || cluster_came_up && !timeline.ever_came_up(*last),
                Rank::GenericSymptom => can_resolve && cluster_came_up,
            }
    }

    /// Appends another line of the same symptom, since kubeadm reports one symptom over several lines.
    fn extend_message(&mut self, line: &str) {
        const MAX_LEN: usize = 500;
        let message = &mut self.failure.message;
        if !message.contains(line) && message.len() + line.len() < MAX_LEN {
            *message = if line.contains(&*message) {
                line.to_owned()
            } else {
                format!("{}; {line}", message.trim_end_matches('.'))
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::findings::{Milestone, Writers};
    use crate::syntax::clock::time_in;

    const A_MINUTE: Routine = Routine::AtFirst(Duration::from_secs(60));

    /// The rank of a recorded error at these seconds, in the log of a node that came up at 0 and ends at `end`.
    fn rank(routine: Routine, seconds: &[u64], end: u64, is_fatal: bool) -> Option<Rank> {
        let (mut timeline, mut writers) = (Timeline::default(), Writers::default());
        let time = |second: u64| time_in(&format!("I0502 10:{:02}:{:02}", second / 60, second % 60));
        let advance = |writers: &mut Writers, second: u64| writers.advance(1, second, time(second), false);
        let up = advance(&mut writers, 0);
        writers.reach(Milestone::ClusterUp, up);
        timeline.mark_cluster_up(up.time);
        let failure = Failure::new(Kind::Error, "the widget is cold", Vec::new());
        let (rank, noise, context) = (Rank::Error, Noise::Recorded(routine), RunContext::Ordinary);
        let occurrence = Occurrence { failure, rank, noise, context, is_recoverable: false };
        let mut finding = Finding::new(occurrence, advance(&mut writers, seconds[0]));
        seconds[1..].iter().for_each(|second| finding.repeat(advance(&mut writers, *second)));
        timeline.pass(advance(&mut writers, end).time.unwrap());
        timeline.add(writers);
        if is_fatal {
            finding.mark_fatal();
        }
        finding.with_final_rank(&timeline).map(|finding| finding.rank)
    }

    #[test]
    fn a_routine_error_counts_if_it_lasts_too_long_or_starts_late_and_never_clears() {
        assert_eq!(rank(A_MINUTE, &[1, 20, 50], 55, false), None);
        assert_eq!(rank(A_MINUTE, &[1, 50, 100], 3000, false), Some(Rank::Error));
        assert_eq!(rank(A_MINUTE, &[900, 905], 910, false), Some(Rank::Error));
        assert_eq!(rank(A_MINUTE, &[900, 905], 3000, false), None);
        assert_eq!(rank(Routine::Always, &[1, 500, 900], 900, false), None);
    }

    #[test]
    fn a_fatal_error_counts_even_if_it_is_routine() {
        for routine in [A_MINUTE, Routine::Always] {
            assert_eq!(rank(routine, &[1], 2, true), Some(Rank::Fatal));
        }
    }
}
