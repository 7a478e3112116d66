//! The times at which one life logged one thing, and whether a healthy cluster would have done the same.

use std::collections::VecDeque;
use std::time::Duration;

use crate::evidence::{Life, LifeId, Line, Logs, between, is_trace};
use crate::triage::{Entry, Routine};

/// Only the latest are kept, so that a flood costs neither memory nor time.
pub const MOST_KEPT: usize = 500;
/// The kubelet repeats some complaints only every five seconds.
const LEAST_PATIENCE: Duration = Duration::from_secs(6);
const MOST_PATIENCE: Duration = Duration::from_mins(1);
/// Lines that come this close together tell of one event.
const BURST: Duration = Duration::from_millis(500);

pub struct Sightings {
    pub life: LifeId,
    all: VecDeque<Sighting>,
}

pub struct Sighting {
    pub line: Line,
    pub is_complaint: bool,
    pub rarity: Rarity,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rarity {
    /// No healthy cluster logs it.
    Unusual,
    /// A healthy cluster would have stopped logging it.
    Overdue,
    /// A healthy cluster logs it for up to this long after a start, and so could have now.
    Routine(Duration),
}

impl Sighting {
    /// `None` for a line that never tells anything.
    pub fn of(logs: &Logs, life: &Life, line: &Line) -> Option<Self> {
        // systemd names a transient unit after its command.
        if is_trace(&line.text) || (line.by_systemd && line.text.starts_with("Start")) {
            return None;
        }
        let entry = Entry::read(&line.text);
        let is_coming_up = logs.step_at(line.at).is_none_or(|step| logs.steps[step].brings_up);
        let rarity =
            match entry.recorded().or_else(|| entry.start_up_noise().filter(|_| is_coming_up && life.is_component())) {
                None => Rarity::Unusual,
                Some(Routine::Always) => return None,
                Some(Routine::AtFirst(lasts)) if logs.time_since_start(life, line.at) > lasts => Rarity::Overdue,
                Some(Routine::AtFirst(lasts)) => Rarity::Routine(lasts),
            };
        Some(Self { line: line.clone(), is_complaint: entry.is_complaint, rarity })
    }

    pub fn counts(&self) -> bool {
        !matches!(self.rarity, Rarity::Routine(_))
    }
}

impl Sightings {
    pub fn new(life: LifeId) -> Self {
        Self { life, all: VecDeque::new() }
    }

    pub fn push(&mut self, sighting: Sighting) {
        if self.all.len() == MOST_KEPT {
            self.all.pop_front();
        }
        self.all.push_back(sighting);
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Sighting> + Clone {
        self.all.iter()
    }

    /// Those that a healthy cluster would not have logged.
    pub fn counted(&self) -> impl DoubleEndedIterator<Item = &Sighting> + Clone {
        self.iter().filter(|sighting| sighting.counts())
    }

    /// The longest wait between two of them, unless they all tell of one event.
    pub fn interval(&self) -> Option<Duration> {
        let gaps = self.iter().zip(self.iter().skip(1)).map(|(one, next)| between(one.line.at, next.line.at));
        let span = between(self.all.front()?.line.at, self.all.back()?.line.at);
        gaps.max().filter(|_| span > BURST)
    }

    /// Whether the latest is so recent that another may follow. A retry may wait twice as long as the one before.
    pub fn may_recur(&self, logs: &Logs) -> bool {
        let patience = (self.interval().unwrap_or_default() * 3).clamp(LEAST_PATIENCE, MOST_PATIENCE);
        let life = &logs[self.life];
        life.is_component()
            && life.death.is_none()
            && !logs.is_replaced(self.life)
            && self.all.back().is_some_and(|last| last.is_complaint && logs.since(last.line.at) < patience)
    }
}
