//! One distinct failure, and how much it weighs once the whole input has been read.

use std::time::Duration;

use super::timeline::{Episode, Position, Timeline};
use crate::triage::failure::{Failure, Kind};
use crate::triage::routine::{Routine, routine};
use crate::triage::syntax::plain;

/// An error counts as repeated once it has been logged this often.
pub const REPEATED: u64 = 3;
/// A healthy cluster may log an error fewer times than this.
pub const STRAY: u64 = 10;
/// With fewer ordinary lines than this, the reporter picked the errors, and so even one counts.
const WHOLE_LOG: u64 = 20;
const MOST_WRITERS: usize = 16;

/// How much a finding explains, most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rank {
    Crash,
    LastWords,
    KnownError,
    Error,
    Symptom,
    /// Start-up noise that never cleared.
    Persistent,
    /// An error that is normal while a cluster starts.
    Transient,
    /// A warning or a retry that speaks of trouble.
    Warning,
    /// A line with no level that sounds like trouble.
    Hint,
    /// Says only that something exited or timed out.
    Vague,
    /// Printed by a job that had already failed.
    Aftermath,
}

/// When a healthy cluster logs the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Noise {
    Never,
    IfOvercome,
    /// Listed in `noise.yaml`, and normal for this long after a start.
    AtFirst(Duration),
    /// The same, and not worth showing within that time.
    IfCleared(Duration),
    /// Not looked up yet, since most of a flood of errors is never kept.
    IfRecorded,
    Recorded(Routine),
}

impl Noise {
    fn looked_up(self, failure: &Failure) -> Self {
        if self == Self::IfRecorded { routine(&failure.message).map_or(Self::Never, Self::Recorded) } else { self }
    }
}

/// Where a line stands in the run of a tool or a script. The one that weighs most comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Setting {
    /// The output of the command whose failure ended the run.
    FailedCommand,
    Ordinary,
    /// The output of a command whose caller had not given up.
    Probe,
    Aftermath,
}

/// A failure as one statement shows it.
pub struct Judged {
    pub failure: Failure,
    pub rank: Rank,
    pub noise: Noise,
    pub setting: Setting,
    /// Whether the run in which it was said may still succeed.
    pub is_recoverable: bool,
}

pub struct Finding {
    pub failure: Failure,
    pub rank: Rank,
    pub setting: Setting,
    pub last: Position,
    /// The run in which it was last said went on to succeed.
    pub was_recovered_from: bool,
    pub is_recoverable: bool,
    noise: Noise,
    /// One for each writer, since an error may clear on one node and not on another.
    episodes: Vec<Episode>,
}

impl Finding {
    pub fn new(Judged { failure, rank, noise, setting, is_recoverable }: Judged, at: Position) -> Self {
        let (noise, episodes) = (noise.looked_up(&failure), vec![Episode::new(at)]);
        Self { failure, rank, setting, last: at, was_recovered_from: false, is_recoverable, noise, episodes }
    }

    pub fn repeat(&mut self, at: Position) {
        self.failure.count += 1;
        (self.last, self.was_recovered_from) = (at, false);
        match self.episodes.iter().position(|episode| episode.last.writer == at.writer) {
            Some(known) => self.episodes[known].extend(at),
            None => {
                self.episodes.truncate(MOST_WRITERS - 1);
                self.episodes.push(Episode::new(at));
            }
        }
    }

    /// Takes in the same failure in other words, or in another setting.
    pub fn merge(&mut self, other: Judged, at: Position) {
        let noise = other.noise.looked_up(&other.failure);
        self.setting = self.setting.min(other.setting);
        self.is_recoverable &= other.is_recoverable;
        if other.rank < self.rank {
            self.failure = Failure { count: self.failure.count, ..other.failure };
            (self.rank, self.noise) = (other.rank, noise);
        } else if other.rank == self.rank {
            if self.rank == Rank::Symptom {
                self.elaborate(&other.failure.message);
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
        if matches!(self.rank, Rank::KnownError | Rank::Error | Rank::Hint) {
            (self.rank, self.failure.kind, self.noise) = (Rank::LastWords, Kind::Fatal, Noise::Never);
        }
    }

    /// Whoever looked for something, and did not find it, carried on.
    pub fn mark_survived(&mut self) {
        if self.failure.cause.is_none() && self.rank < Rank::Symptom {
            (self.rank, self.failure.kind) = (Rank::Hint, Kind::Error);
        }
    }

    /// With the rank that the rest of the input gives it, unless that shows it to be no failure.
    pub fn weighed(mut self, timeline: &Timeline) -> Option<Self> {
        if self.setting == Setting::Probe
            && timeline.carried_on_after(self.last)
            && plain::is_failed_lookup(&self.failure.message)
        {
            self.mark_survived();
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
        (!self.has_passed(timeline)).then_some(self)
    }

    pub fn has_cleared(&self, timeline: &Timeline) -> bool {
        self.episodes.iter().all(|episode| timeline.has_cleared(episode))
    }

    pub fn is_after_start_up(&self) -> bool {
        self.episodes.iter().any(Episode::is_after_start_up)
    }

    fn persists(&self, episode: &Episode, normal: Duration, timeline: &Timeline) -> bool {
        let is_telling = episode.repeats > 1 || timeline.progress < WHOLE_LOG;
        let is_late = is_telling && timeline.time_since_start(episode.last) > normal;
        // What is up has reached its server, so a refusal is an outage however soon it comes.
        let is_refusal = self.failure.message.contains("connection refused");
        let is_relapse = if episode.is_after_start_up() {
            is_refusal && episode.repeats >= REPEATED || episode.length().is_none() && episode.repeats >= STRAY
        } else {
            is_refusal && episode.repeats >= STRAY && timeline.cluster_was_up_at(episode.last)
        };
        (episode.length() > Some(normal) || is_late || is_relapse) && !timeline.has_cleared(episode)
    }

    fn has_passed(&self, timeline: &Timeline) -> bool {
        let Self { failure, last, .. } = self;
        let Timeline { cluster_came_up, progress, .. } = *timeline;
        let may_pass = matches!(self.noise, Noise::IfOvercome | Noise::AtFirst(_));
        let was_overcome = timeline.came_up_after(*last);
        let is_brief = failure.count < REPEATED && failure.kind == Kind::Error;
        self.was_recovered_from
            || match self.rank {
                Rank::Crash | Rank::LastWords | Rank::KnownError | Rank::Symptom => may_pass && was_overcome,
                Rank::Error | Rank::Aftermath => was_overcome,
                Rank::Persistent => false,
                Rank::Transient => cluster_came_up || was_overcome || is_brief && progress >= WHOLE_LOG,
                Rank::Warning => cluster_came_up || was_overcome || is_brief && progress > 0 && failure.cause.is_none(),
                Rank::Hint => was_overcome || cluster_came_up && !timeline.ever_came_up(*last),
                Rank::Vague => may_pass && cluster_came_up,
            }
    }

    /// kubeadm tells one symptom in several lines.
    fn elaborate(&mut self, message: &str) {
        const ROOM: usize = 500;
        let told = &mut self.failure.message;
        if !told.contains(message) && told.len() + message.len() < ROOM {
            *told = if message.contains(&*told) {
                message.to_owned()
            } else {
                format!("{}; {message}", told.trim_end_matches('.'))
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::triage::findings::Milestone;
    use crate::triage::syntax::clock::time_in;

    const A_MINUTE: Routine = Routine::AtFirst(Duration::from_secs(60));

    /// The rank of a recorded error at these seconds, in the log of a node that came up at 0 and ends at `end`.
    fn rank(routine: Routine, seconds: &[u64], end: u64, is_fatal: bool) -> Option<Rank> {
        let mut timeline = Timeline::default();
        let advance = |timeline: &mut Timeline, second: u64| {
            let time = time_in(&format!("I0502 10:{:02}:{:02}", second / 60, second % 60));
            timeline.advance(1, second, time, false)
        };
        let up = advance(&mut timeline, 0);
        timeline.reach(Milestone::ClusterUp, up);
        let failure = Failure::new(Kind::Error, "the widget is cold", Vec::new());
        let (rank, noise, setting) = (Rank::Error, Noise::Recorded(routine), Setting::Ordinary);
        let judged = Judged { failure, rank, noise, setting, is_recoverable: false };
        let mut finding = Finding::new(judged, advance(&mut timeline, seconds[0]));
        seconds[1..].iter().for_each(|second| finding.repeat(advance(&mut timeline, *second)));
        advance(&mut timeline, end);
        if is_fatal {
            finding.mark_fatal();
        }
        finding.weighed(&timeline).map(|finding| finding.rank)
    }

    #[test]
    fn a_recorded_error_counts_if_it_outlasts_its_while_or_comes_late_and_stays() {
        assert_eq!(rank(A_MINUTE, &[1, 20, 50], 55, false), None);
        assert_eq!(rank(A_MINUTE, &[1, 50, 100], 3000, false), Some(Rank::Error));
        assert_eq!(rank(A_MINUTE, &[900, 905], 910, false), Some(Rank::Error));
        assert_eq!(rank(A_MINUTE, &[900, 905], 3000, false), None);
        assert_eq!(rank(Routine::Always, &[1, 500, 900], 900, false), None);
    }

    #[test]
    fn last_words_count_whatever_was_recorded() {
        for routine in [A_MINUTE, Routine::Always] {
            assert_eq!(rank(routine, &[1], 2, true), Some(Rank::LastWords));
        }
    }
}
