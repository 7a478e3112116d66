//! Deciding when a running case has shown enough, and what it showed.

use std::time::Duration;

use super::blame::Blame;
use super::breakage::Breakage;
use super::deaths::{Death, repeated};
use super::expected::{Expected, Match};
use super::harmless::started_too_soon;
use super::sightings::{Rarity, Sighting, Sightings};
use super::{FailurePoint, Judgement, Until, Verdict, failures};
use crate::evidence::{Ending, HealthProblem, Life, Logs, Origin, between};
use crate::plan::{Action, Case, Role, Setup};
use crate::triage::{Failure, normalise_line};

/// What no cluster can be set up without, besides its container runtime.
const NEEDED: [&str; 6] = ["kubelet", "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "yurthub"];
/// A dead process's last words can reach us after the news of its death.
const LAST_WORDS_DELAY: Duration = Duration::from_millis(300);
const WATCH_FOR_A_LINE: Duration = Duration::from_secs(10);
const WATCH_FOR_A_DEATH: Duration = Duration::from_secs(3);
/// How long one component may keep a cluster from being healthy.
pub const HEALTH_LIMIT: Duration = Duration::from_mins(2);
/// After this long with first one thing wrong and then another, as on a starved machine, there is no telling.
const UNSETTLED_LIMIT: Duration = Duration::from_mins(5);

pub struct Watch<'a> {
    case: &'a Case,
    runtime_units: Vec<String>,
    /// Whether every step is waited for, even when a component keeps dying.
    full: bool,
    expected: Option<Expected<'a>>,
    until: Option<Until<'a>>,
    deaths: Vec<Death>,
}

impl<'a> Watch<'a> {
    pub fn new(case: &'a Case, runtime_units: Vec<String>, full: bool, until: Option<Until<'a>>) -> Self {
        let expected = case.expect.as_ref().map(|expect| Expected::new(&expect.lines));
        Self { case, runtime_units, full, expected, until, deaths: Vec::new() }
    }

    /// Takes in what has been logged since the last call.
    pub fn observe(&mut self, logs: &Logs) {
        self.observe_after(logs, LAST_WORDS_DELAY);
    }

    fn observe_after(&mut self, logs: &Logs, silence: Duration) {
        let from_step = self.a_match_suffices().then(|| self.case.steps.len() - 1);
        self.expected.iter_mut().for_each(|expected| expected.advance(logs, from_step));
        self.until.iter_mut().for_each(|until| until.advance(logs));
        for (id, life) in logs.lives() {
            let is_news = life.death.is_some() && !self.deaths.iter().any(|death| death.life == id);
            if is_news && logs.since(life.last_heard) >= silence && !started_too_soon(life, logs) {
                self.deaths.extend(Death::of(logs, id));
            }
        }
    }

    /// Whether more watching could not change the verdict.
    pub fn has_seen_enough(&self, logs: &Logs) -> bool {
        let broken = self.breakage(logs);
        if broken.deaths.iter().any(|death| logs[death.life].origin == Origin::Console) || self.reached_until(logs) {
            return true;
        }
        let is_matched = self.matches(&broken).is_some();
        if !is_matched && self.may_yet_match(&broken) {
            return false;
        }
        let died_as_expected = is_matched && broken.deaths.iter().any(|death| self.is_expected(death, logs));
        let will_not_recover = died_as_expected || repeated(&broken.deaths, logs).is_some();
        match logs.ending {
            None => {
                let running = logs.steps.last().map(|step| logs[step.life].log.as_str());
                let awaits_its_words = running.is_some() && self.expected_log() == running && !is_matched;
                will_not_recover && !self.full && !awaits_its_words
            }
            Some((Ending::Completed, at)) => {
                let is_settled = logs.was_seen_healthy() || !broken.is_none() || logs.since(at) >= UNSETTLED_LIMIT;
                will_not_recover
                    || (is_matched && self.a_match_suffices())
                    || (is_settled && logs.since(at) >= self.least_watch())
            }
            Some(_) => true,
        }
    }

    /// For logs that are complete.
    pub fn judge(&mut self, logs: &Logs) -> Judgement {
        self.observe_after(logs, Duration::ZERO);
        let broken = self.breakage(logs);
        let (matches, reached_until) = (self.matches(&broken), self.reached_until(logs));
        let verdict = match matches {
            Some(_) => Verdict::Reproduced,
            None if reached_until || (broken.is_none() && logs.was_seen_healthy()) => Verdict::NotReproduced,
            None if broken.is_none() => {
                let last = logs.health_problem().map(|problem| format!(" (last: {problem})")).unwrap_or_default();
                let why = format!("the cluster neither failed nor became healthy{last}; is the machine overloaded?");
                return Judgement::new(Verdict::Error, why);
            }
            None => Verdict::FailedDifferently,
        };
        let blame = Blame { broken: &broken, matches: matches.as_deref().unwrap_or_default() };
        let mut judgement = Judgement::new(verdict, blame.ended());
        if verdict == Verdict::NotReproduced {
            judgement.still_shows = self.is_a_control() && self.all_expected(|it| is_present(it, logs));
            if reached_until {
                judgement.ended = "the control reached its `until` line".to_owned();
            }
        } else if let Some(blamed) = blame.decisive() {
            judgement.further = blame.further(&blamed);
            (judgement.node, judgement.failure) = (Some(blamed.node), Some(blamed.failure));
            judgement.point = self.failure_point(&broken);
        }
        for line in blame.matches.iter().map(|(_, line)| normalise_line(line)) {
            if !judgement.expected.contains(&line) {
                judgement.expected.push(line);
            }
        }
        judgement.missing = self.missing(&broken);
        judgement
    }

    /// Every failure that belongs to what broke, whether or not it was expected.
    pub fn failures(&self, logs: &Logs) -> Vec<Failure> {
        let broken = self.breakage(logs);
        failures::of(&broken, |sightings| broken.tie(sightings, |life| self.is_needed(life)).is_some())
    }

    fn breakage<'s>(&'s self, logs: &'s Logs) -> Breakage<'s> {
        let ending = logs.ending.map_or(Ending::Stopped, |(ending, _)| ending);
        let unhealthy = logs.health_problem().filter(|problem| self.will_stay_unhealthy(problem, logs));
        let counts = |death: &&Death| match &logs[death.life] {
            life if unhealthy.is_some_and(|problem| is_about(problem, life)) && !death.lost_the_api_server => true,
            life if !self.is_needed(life) => false,
            _ => self.is_expected(death, logs) || !(death.lost_the_api_server || self.was_survived(death, logs)),
        };
        Breakage { logs, ending, deaths: self.deaths.iter().filter(counts).collect(), unhealthy }
    }

    /// Its time is up, or it has died again in the same way since the steps ended, so none of them has mended it.
    fn will_stay_unhealthy(&self, problem: &HealthProblem, logs: &Logs) -> bool {
        let Some((_, ended)) = logs.ending else { return false };
        let own = self.deaths.iter().filter(|death| is_about(problem, &logs[death.life]) && !death.lost_the_api_server);
        let is_a_repeat = |death: &Death| own.clone().filter(|other| other.is_like(death, logs)).count() > 1;
        let is_alike = |it: &HealthProblem| (&it.node, &it.component) == (&problem.node, &problem.component);
        let streak = logs.checks.iter().rev().take_while(|check| check.problem.as_ref().is_some_and(is_alike));
        streak.last().is_some_and(|first| logs.since(first.at) >= HEALTH_LIMIT)
            || own.clone().any(|death| death.at > ended && is_a_repeat(death))
    }

    /// One unexpected death during an `init`, `join` or `upgrade` that went on to succeed is no failure.
    fn was_survived(&self, death: &Death, logs: &Logs) -> bool {
        let Some(step) = logs.step_at(death.at) else { return false };
        let same = self.deaths.iter().filter(|other| other.is_like(death, logs));
        logs.steps[step].brings_up && logs.step_worked(step).is_some() && same.count() == 1
    }

    /// The line that counts for `expect`, among those of one life.
    fn earned<'s>(&self, sightings: &'s Sightings, broken: &Breakage) -> Option<&'s Sighting> {
        if self.a_match_suffices() {
            sightings.counted().next()
        } else {
            broken.tie(sightings, |life| self.is_needed(life))
        }
    }

    /// A line for each expected pattern, if each has one that counts. What broke goes ahead of what only complained.
    fn matches(&self, broken: &Breakage) -> Option<Vec<Match<'_>>> {
        let preferred: Vec<_> = broken.deaths.iter().map(|it| it.life).chain(broken.ending.failed_step()).collect();
        let lines = self.expected.as_ref()?.lines(&preferred, |sightings| self.earned(sightings, broken));
        lines.into_iter().map(|(_, line)| line).collect()
    }

    /// Whether all that is missing is for a complaint to come again, or to outlast those of a healthy start.
    fn may_yet_match(&self, broken: &Breakage) -> bool {
        let needs_no_failure = self.a_match_suffices() || (self.is_a_control() && broken.ending == Ending::Completed);
        self.all_expected(|sightings| {
            self.earned(sightings, broken).is_some()
                || broken.may_yet_tie(sightings)
                || (needs_no_failure && sightings.counted().next().is_none() && sightings.may_recur(broken.logs))
        })
    }

    fn missing(&self, broken: &Breakage) -> Vec<String> {
        let Some(expected) = &self.expected else { return Vec::new() };
        let lines = expected.lines(&[], |sightings| self.earned(sightings, broken));
        let missing = lines.into_iter().filter(|(_, line)| line.is_none()).map(|(pattern, _)| pattern);
        let described = missing.map(|pattern| match expected.shown().any(|shown| std::ptr::eq(shown, pattern)) {
            true if broken.is_none() && !self.a_match_suffices() => format!("{pattern} (logged, but nothing broke)"),
            true if broken.is_none() => format!("{pattern} (logged only as in a healthy start)"),
            true => format!("{pattern} (logged, but not as part of what broke)"),
            false => pattern.to_string(),
        });
        described.collect()
    }

    fn failure_point(&self, broken: &Breakage) -> Option<FailurePoint> {
        let logs = broken.logs;
        let (step, at) = broken.first().or(Some((logs.steps.len().checked_sub(1)?, logs.now)))?;
        let after = between(logs.step_began(step)?, at);
        let was_cut_short = logs.steps[step].brings_up && logs.step_worked(step).is_none();
        let step_failed = was_cut_short || broken.ending.failed_step() == Some(logs.steps[step].life);
        Some(FailurePoint { step, after, step_failed })
    }

    /// How long to watch once every step has worked, however soon the cluster is healthy.
    fn least_watch(&self) -> Duration {
        let default = match (&self.case.expect, self.case.steps.last().map(|step| &step.action)) {
            _ if self.a_match_suffices() => WATCH_FOR_A_LINE,
            // These watch over their own outcome, and the scenario asks for no more.
            (None, Some(Action::Init(_) | Action::Join { .. })) => Duration::ZERO,
            _ => WATCH_FOR_A_DEATH,
        };
        self.case.expect.as_ref().and_then(|expect| expect.within).unwrap_or(default)
    }

    fn all_expected(&self, holds: impl Fn(&Sightings) -> bool) -> bool {
        self.expected.as_ref().is_some_and(|expected| expected.all(holds))
    }

    fn is_expected(&self, death: &Death, logs: &Logs) -> bool {
        self.expected.as_ref().is_some_and(|expected| expected.is_last_words_of(death.life, logs))
    }

    fn reached_until(&self, logs: &Logs) -> bool {
        self.until.as_ref().is_some_and(|until| until.is_reached(logs))
    }

    fn is_a_control(&self) -> bool {
        matches!(self.case.role, Role::Control { .. })
    }

    fn a_match_suffices(&self) -> bool {
        self.case.expect.as_ref().is_some_and(|expect| expect.setup == Setup::Succeeds)
    }

    fn expected_log(&self) -> Option<&str> {
        self.case.expect.as_ref()?.lines.log.as_deref()
    }

    fn is_needed(&self, life: &Life) -> bool {
        let mut names =
            NEEDED.into_iter().chain(self.runtime_units.iter().map(String::as_str)).chain(self.expected_log());
        life.origin == Origin::Console || names.any(|name| life.is_called(name))
    }
}

fn is_about(problem: &HealthProblem, life: &Life) -> bool {
    life.node == problem.node && life.is_called(&problem.component)
}

/// A routine line that was only slow to cease is not the failure.
fn is_present(sightings: &Sightings, logs: &Logs) -> bool {
    sightings.counted().any(|sighting| sighting.rarity == Rarity::Unusual || sightings.may_recur(logs))
}
