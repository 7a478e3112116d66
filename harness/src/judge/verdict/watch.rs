//! Follows the logs of a running case.

use std::time::Duration;

use kuberepro_scenario::plan::Case;
use kuberepro_triage::Failure;

use super::assessment::{Assessment, expected_log, expects_success};
use super::control::Until;
use super::deaths::{Death, started_before_certificates};
use super::expected::Expected;
use super::faults::{Essential, Faults};
use super::judgement::Judgement;
use super::{attribution, stop};
use crate::evidence::{Logs, Origin, Search};

/// A dead process's last lines can arrive this long after the report of its death.
const LOG_DELAY: Duration = Duration::from_millis(300);

pub struct Watch<'a> {
    case: &'a Case,
    essential: Essential,
    /// Whether to wait for every step, even when a component keeps dying or the case has stalled.
    full: bool,
    expected: Option<Expected<'a>>,
    lacks: Option<Search<'a>>,
    until: Option<Until<'a>>,
    deaths: Vec<Death>,
}

impl<'a> Watch<'a> {
    pub fn new(case: &'a Case, runtime_units: Vec<String>, full: bool, until: Option<Until<'a>>) -> Self {
        let essential = Essential(runtime_units.into_iter().chain(expected_log(case).map(str::to_owned)).collect());
        let expected = case.expect.as_ref().map(|expect| Expected::new(&expect.lines));
        let lacks = case.lacks().map(|lines| Search::from_step(lines, first_searched_step(case)));
        Self { case, essential, full, expected, lacks, until, deaths: Vec::new() }
    }

    /// Reads what has been logged since the last call.
    pub fn observe(&mut self, logs: &Logs) {
        self.advance(logs, LOG_DELAY);
    }

    /// Whether more watching could not change the verdict.
    pub fn has_seen_enough(&self, logs: &Logs) -> bool {
        stop::may_stop(&self.assess(logs), self.full)
    }

    /// Whether the case has stalled, and waiting that out could not change the verdict.
    pub fn may_end_stall(&self, logs: &Logs) -> bool {
        // A join may already be ending by itself.
        let is_waiting = logs.stall.as_ref().is_some_and(|stall| !stall.ended_early);
        is_waiting && !self.full && stop::may_end_stall(&self.assess_as(logs, true))
    }

    /// Gives the verdict. The logs must have been read to their end.
    pub fn judge(&mut self, logs: &Logs) -> Judgement {
        // A death may have been recorded before the last of its lines had come.
        self.deaths.clear();
        self.advance(logs, Duration::ZERO);
        Judgement::of(&self.assess(logs))
    }

    /// Every failure that belongs to what broke, for comparing a run with a bug report.
    pub fn failures(&self, logs: &Logs) -> Vec<Failure> {
        attribution::failures(&self.assess(logs).faults)
    }

    /// A death is recorded only once its process has been quiet for `delay`, unless it is a unit's that is just as expected.
    fn advance(&mut self, logs: &Logs, delay: Duration) {
        self.expected.iter_mut().for_each(|expected| expected.advance(logs, first_searched_step(self.case)));
        self.lacks.iter_mut().for_each(|lacks| lacks.advance(logs));
        self.until.iter_mut().for_each(|until| until.advance(logs));
        for (id, process) in logs.processes() {
            let is_new = process.death.is_some() && !self.deaths.iter().any(|death| death.process == id);
            let is_expected = || {
                process.origin == Origin::Unit && self.expected.as_ref().is_some_and(|it| it.matches_exit_of(id, logs))
            };
            let is_complete = || logs.since(process.last_activity) >= delay || is_expected();
            if is_new && is_complete() && !started_before_certificates(process, logs) {
                self.deaths.extend(Death::of(logs, id));
            }
        }
    }

    fn assess<'s>(&'s self, logs: &'s Logs) -> Assessment<'s> {
        self.assess_as(logs, logs.stall.as_ref().is_some_and(|stall| stall.ended_early))
    }

    fn assess_as<'s>(&'s self, logs: &'s Logs, ends_stall: bool) -> Assessment<'s> {
        let expected = self.expected.as_ref();
        let faults = Faults::find(logs, &self.essential, &self.deaths, expected, ends_stall);
        let reached_until = self.until.as_ref().is_some_and(|until| until.is_reached(logs));
        let unwanted = self.lacks.as_ref().and_then(Search::first_found);
        Assessment { case: self.case, faults, expected, unwanted, reached_until }
    }
}

/// With `setup: succeeds`, only the lines since the last step began are searched.
fn first_searched_step(case: &Case) -> Option<usize> {
    expects_success(case).then(|| case.steps.len() - 1)
}
