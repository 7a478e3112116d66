//! What broke in a case, and which lines belong to that.

use std::time::Duration;

use jiff::Timestamp;

use super::deaths::Death;
use super::sightings::{Rarity, Sighting, Sightings};
use crate::evidence::{Ending, HealthProblem, Life, Logs, between};

/// A process that gives up says why, and exits, within this time.
const LAST_WORDS: Duration = Duration::from_secs(2);
/// A daemon has read its configuration by this age.
const START_UP: Duration = Duration::from_secs(5);
/// The shell's codes for a command that it could not find or start.
const NOT_STARTED: [i64; 2] = [126, 127];

pub struct Breakage<'a> {
    pub logs: &'a Logs,
    pub ending: Ending,
    /// Those that count as a failure.
    pub deaths: Vec<&'a Death>,
    /// What was still wrong when the wait for a healthy cluster ended.
    pub unhealthy: Option<&'a HealthProblem>,
}

impl Breakage<'_> {
    pub fn is_none(&self) -> bool {
        self.ending.failed_step().is_none() && self.deaths.is_empty() && self.unhealthy.is_none()
    }

    /// The step in or after which the case first failed, and when.
    pub fn first(&self) -> Option<(usize, Timestamp)> {
        let deaths = self.deaths.iter().map(|death| death.at);
        let last_check = self.unhealthy.and(self.logs.checks.last()).map(|check| check.at);
        let at = deaths.chain(self.step_failed_at()).chain(last_check).min()?;
        Some((self.logs.step_at(at)?, at))
    }

    /// The first of these lines to belong to what broke. `is_needed` tells the components that a cluster is made of.
    pub fn tie<'s>(&self, sightings: &'s Sightings, is_needed: impl Fn(&Life) -> bool) -> Option<&'s Sighting> {
        let (id, life) = (sightings.life, &self.logs[sightings.life]);
        if self.is_none() {
            None
        } else if self.ending.failed_step() == Some(id) {
            sightings.counted().next().or_else(|| self.hung_at(sightings))
        } else if self.deaths.iter().any(|death| death.life == id) {
            last_words(sightings, life).or_else(|| self.standing(sightings, last_line(life)?))
        } else if !life.is_component() || self.is_a_mistyped_command() {
            None
        } else if let Some((_, died)) = life.death {
            // Something else that the failed step waited for, such as a user's own pod.
            let is_still_down = !self.logs.is_replaced(id) || Some(died) >= self.began();
            last_words(sightings, life).filter(|_| is_still_down && !is_needed(life))
        } else if self.logs.is_replaced(id) {
            None
        } else {
            let at = self.step_failed_at().or(self.first().map(|(_, at)| at)).unwrap_or(self.logs.now);
            self.standing(sightings, at).or_else(|| self.since_start_up(sightings).filter(|_| is_needed(life)))
        }
    }

    /// Whether a component's complaint could still turn out to belong to it.
    pub fn may_yet_tie(&self, sightings: &Sightings) -> bool {
        !self.is_none() && !self.is_a_mistyped_command() && sightings.may_recur(self.logs)
    }

    fn step_failed_at(&self) -> Option<Timestamp> {
        self.ending.failed_step().and(self.logs.ending).map(|(_, at)| at)
    }

    /// When the step began in which the case first failed. `None`, which is earlier than any time, while nodes boot.
    fn began(&self) -> Option<Timestamp> {
        self.logs.step_began(self.first()?.0)
    }

    fn is_a_mistyped_command(&self) -> bool {
        self.deaths.is_empty() && matches!(self.ending, Ending::Exited { code, .. } if NOT_STARTED.contains(&code))
    }

    /// A routine line, after which the step said nothing for longer than a healthy one takes.
    fn hung_at<'s>(&self, sightings: &'s Sightings) -> Option<&'s Sighting> {
        let (last, life) = (sightings.iter().next_back()?, &self.logs[sightings.life]);
        let Rarity::Routine(lasts) = last.rarity else { return None };
        let is_last_line = life.own_lines().next_back() == Some(&last.line);
        (is_last_line && between(life.opened, self.step_failed_at()?) > lasts).then_some(last)
    }

    /// A complaint that was logged as the case failed, and had not ceased by `at`.
    fn standing<'s>(&self, sightings: &'s Sightings, at: Timestamp) -> Option<&'s Sighting> {
        let mut complaints = sightings.counted().filter(|sighting| sighting.is_complaint);
        let last = complaints.clone().next_back()?;
        let has_ceased = match sightings.interval() {
            Some(interval) => between(last.line.at, at) > interval * 3 / 2 + LAST_WORDS / 4,
            None => last.rarity == Rarity::Overdue,
        };
        complaints.next().filter(|_| Some(last.line.at) >= self.began() && !has_ceased)
    }

    /// What a daemon says once of its configuration holds while it runs, unless a cluster has come up on it since.
    fn since_start_up<'s>(&self, sightings: &'s Sightings) -> Option<&'s Sighting> {
        let (logs, life) = (self.logs, &self.logs[sightings.life]);
        let said = sightings.counted().find(|it| it.is_complaint && between(life.began(), it.line.at) < START_UP)?;
        let mut bring_ups = (0..logs.steps.len()).filter(|step| logs.steps[*step].brings_up);
        let was_overcome = bring_ups.any(|step| logs.step_worked(step) > Some(said.line.at));
        (sightings.interval().is_none() && !was_overcome).then_some(said)
    }
}

fn last_line(life: &Life) -> Option<Timestamp> {
    life.own_lines().next_back().map(|line| line.at)
}

/// The first of these lines that a dead process logged on its way out, or that systemd logged of its end.
pub fn last_words<'s>(sightings: &'s Sightings, life: &Life) -> Option<&'s Sighting> {
    let end = last_line(life).filter(|_| !Death::was_killed(life));
    let is_near_the_end = |at| end.is_some_and(|end| between(at, end) <= LAST_WORDS);
    sightings.counted().find(|sighting| sighting.line.by_systemd || is_near_the_end(sighting.line.at))
}
