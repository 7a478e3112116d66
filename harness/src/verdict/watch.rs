//! Deciding when a running case has shown enough, and what it showed.

use std::time::{Duration, Instant};

use super::blame::{self, Blame, Death};
use super::routine::{lost_its_lease_to_an_upgrade, started_too_soon};
use super::{Ending, Judgement, Search, Verdict};
use crate::evidence::{Life, LifeId, Logs, Origin};
use crate::plan::{Action, Case, Role, Setup};
use crate::triage::normalise_line;

/// What no cluster can be set up without, besides its container runtime.
const NEEDED: [&str; 6] = ["kubelet", "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "yurthub"];
/// A dead process's last words can reach us after the news of its death.
const LAST_WORDS: Duration = Duration::from_millis(300);
const WATCH_FOR_A_LINE: Duration = Duration::from_secs(10);
pub const WATCH_FOR_A_DEATH: Duration = Duration::from_secs(3);

pub struct Watch<'a> {
    case: &'a Case,
    runtime_units: Vec<String>,
    expected: Option<Search<'a>>,
    until: Option<Search<'a>>,
    deaths: Vec<Death>,
}

impl<'a> Watch<'a> {
    pub fn new(case: &'a Case, runtime_units: Vec<String>) -> Self {
        let until = match &case.role {
            Role::Control { until } => until.as_ref().map(Search::new),
            Role::Case => None,
        };
        let expected = case.expect.as_ref().map(|expect| Search::new(&expect.lines));
        Self { case, runtime_units, expected, until, deaths: Vec::new() }
    }

    /// Takes in what has been logged since the last call.
    pub fn observe(&mut self, logs: &Logs, now: Instant) {
        let a_match_suffices = self.a_match_suffices();
        if let Some(search) = &mut self.expected {
            match (a_match_suffices, logs.last_step_began) {
                (false, _) => search.advance(logs),
                (true, Some(began)) => search.advance_since(logs, began),
                (true, None) => {}
            }
        }
        if let Some(search) = &mut self.until {
            search.advance(logs);
        }
        for (id, life) in logs.lives() {
            let is_news = life.death.is_some() && !self.deaths.iter().any(|death| death.life == id);
            if is_news && self.is_needed(life) && now >= life.last_heard + LAST_WORDS && !self.is_routine(id, logs) {
                self.deaths.push(Death::of(logs, id));
            }
        }
    }

    /// Whether the running step can be left unfinished. With `full`, a crash loop is no reason.
    pub fn has_seen_enough(&self, logs: &Logs, full: bool) -> bool {
        let node_died = self.deaths.iter().any(|death| logs[death.life].origin == Origin::Console);
        if node_died || self.reached_until() {
            return true;
        }
        let running = logs.step.map(|step| self.case.steps[step].action.log());
        let awaits_its_words = running.is_some() && self.expected_log() == running && self.matched().is_none();
        let died_as_expected = self.matched().is_some_and(|hits| self.deaths.iter().any(|it| hits.is_in(it.life)));
        !full && !awaits_its_words && (died_as_expected || blame::repeated(&self.deaths, logs).is_some())
    }

    /// Whether more watching could change the verdict, this long after every step has worked.
    pub fn is_undecided(&self, logs: &Logs, waited: Duration) -> bool {
        let default = match (&self.case.expect, self.case.steps.last().map(|step| &step.action)) {
            _ if self.a_match_suffices() => WATCH_FOR_A_LINE,
            // These watch over their own outcome, and the scenario asks for no more.
            (None, Some(Action::Init(_) | Action::Join { .. })) => Duration::ZERO,
            _ => WATCH_FOR_A_DEATH,
        };
        let limit = self.case.expect.as_ref().and_then(|expect| expect.within).unwrap_or(default);
        let showed = self.a_match_suffices() && self.matched().is_some();
        waited < limit && !showed && !self.has_seen_enough(logs, false)
    }

    pub fn judge(mut self, logs: &Logs, ending: Ending) -> Judgement {
        self.observe(logs, Instant::now() + LAST_WORDS);
        let deaths: Vec<_> = self.deaths.iter().filter(|it| !self.was_survived(it, logs, ending)).cloned().collect();
        let broke = !deaths.is_empty() || ending.failed_step().is_some();
        let verdict = match self.matched() {
            Some(_) if broke || self.a_match_suffices() => Verdict::Reproduced,
            _ if !broke || self.reached_until() => Verdict::NotReproduced,
            _ => Verdict::FailedDifferently,
        };

        let blame = Blame { logs, ending, deaths: &deaths, matched: self.matched() };
        let (ended, blamed) = match verdict {
            Verdict::NotReproduced if self.reached_until() => ("the control reached its `until` line".to_owned(), None),
            Verdict::NotReproduced => (blame.ended(), None),
            _ => (blame.ended(), blame.decisive()),
        };
        let mut expected = Vec::new();
        for line in blame.expected_lines().into_iter().map(|(_, line)| normalise_line(line)) {
            if verdict == Verdict::Reproduced && !expected.contains(&line) {
                expected.push(line);
            }
        }
        let missing = self.expected.iter().flat_map(Search::missing).map(ToString::to_string).collect();
        let further = blamed.as_ref().map(|(life, failure)| blame.further(*life, failure)).unwrap_or_default();
        let (node, failure) = blamed.map(|(life, failure)| (logs[life].node.clone(), failure)).unzip();
        Judgement { verdict, failure, further, node, ended, expected, missing }
    }

    fn matched(&self) -> Option<&Search<'a>> {
        self.expected.as_ref().filter(|search| search.is_complete())
    }

    fn reached_until(&self) -> bool {
        self.until.as_ref().is_some_and(Search::is_complete)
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

    fn is_routine(&self, id: LifeId, logs: &Logs) -> bool {
        let expected = self.matched().is_some_and(|hits| hits.is_in(id));
        started_too_soon(&logs[id], logs) || (!expected && lost_its_lease_to_an_upgrade(&logs[id], self.case))
    }

    /// An unexpected death during an `init`, `join` or `upgrade` that went on to succeed was a stumble, not a failure.
    fn was_survived(&self, death: &Death, logs: &Logs, ending: Ending) -> bool {
        let Some((_, Some(step))) = logs[death.life].death else { return false };
        let succeeded = Some(step) < logs.step || ending == Ending::Completed;
        let proves_recovery = self.case.steps[step].action.brings_up();
        let expected = self.matched().is_some_and(|hits| hits.is_in(death.life));
        let same = self.deaths.iter().filter(|other| other.is_like(death, logs));
        succeeded && proves_recovery && !expected && same.count() == 1
    }
}
