//! A component's death, and what it died of.

use jiff::Timestamp;

use super::harmless::lost_the_api_server;
use crate::evidence::{Life, LifeId, Logs};
use crate::triage::{Failure, Kind, read_log};

pub struct Death {
    pub life: LifeId,
    pub at: Timestamp,
    pub failure: Failure,
    pub lost_the_api_server: bool,
}

impl Death {
    /// `None` for a life that goes on.
    pub fn of(logs: &Logs, id: LifeId) -> Option<Self> {
        let life = &logs[id];
        let (how, at) = life.death.as_ref()?;
        let last_line = last_line(life).filter(|_| !Self::was_killed(life));
        let ends_in_a_symptom =
            || last_line.is_some_and(|line| Failure::from_line(&life.log, line).kind == Kind::Symptom);
        let last_words = worst(life).filter(|worst| is_deadly(worst) || (worst.cause.is_some() && ends_in_a_symptom()));
        let failure = last_words.unwrap_or_else(|| Failure::from_line(&life.log, last_line.unwrap_or(how)));
        Some(Self { life: id, at: *at, lost_the_api_server: lost_the_api_server(life, &failure), failure })
    }

    /// The last lines of a process that was killed have nothing to do with its death.
    pub fn was_killed(life: &Life) -> bool {
        life.death.as_ref().is_some_and(|(how, _)| how.contains("code=killed") || how.contains("code=dumped"))
    }

    pub fn is_like(&self, other: &Self, logs: &Logs) -> bool {
        logs[self.life].is_like(&logs[other.life]) && self.failure.signature == other.failure.signature
    }
}

/// The first death that happened twice.
pub fn repeated<'a>(deaths: &[&'a Death], logs: &Logs) -> Option<&'a Death> {
    let has_a_twin = |death: &&Death| deaths.iter().any(|other| other.life != death.life && other.is_like(death, logs));
    deaths.iter().copied().find(has_a_twin)
}

pub fn worst(life: &Life) -> Option<Failure> {
    read_log(&life.log, &life.text()).failures.into_iter().next()
}

pub fn is_deadly(failure: &Failure) -> bool {
    matches!(failure.kind, Kind::Crash | Kind::Fatal)
}

pub fn last_line(life: &Life) -> Option<&str> {
    life.own_words().rfind(|line| !line.trim().is_empty())
}
