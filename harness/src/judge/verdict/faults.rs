//! Decides what broke in a case: a step, components that died, or a cluster that did not become healthy.

use jiff::Timestamp;

use super::deaths::Death;
use super::expected::Expected;
use crate::evidence::{Ending, HEALTH_LIMIT, HealthProblem, Logs, Origin, ProcessRun};

const ALWAYS_ESSENTIAL: [&str; 6] =
    ["kubelet", "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "yurthub"];

/// The components whose death fails a case: the node itself, [`ALWAYS_ESSENTIAL`], and those with these log names.
pub struct Essential(pub Vec<String>);

impl Essential {
    pub fn contains(&self, process: &ProcessRun) -> bool {
        let mut names = ALWAYS_ESSENTIAL.into_iter().chain(self.0.iter().map(String::as_str));
        process.origin == Origin::Console || names.any(|name| process.is_named(name))
    }
}

pub struct Faults<'a> {
    pub logs: &'a Logs,
    pub essential: &'a Essential,
    pub ending: Ending,
    ended_at: Option<Timestamp>,
    /// The deaths that count as a failure.
    pub deaths: Vec<&'a Death>,
    /// The latest health check's problem, if it is not going to clear.
    pub unhealthy: Option<&'a HealthProblem>,
}

impl<'a> Faults<'a> {
    /// With `ends_stall`, they are what they would be if the case were ended at its stall.
    pub fn find(
        logs: &'a Logs,
        essential: &'a Essential,
        deaths: &'a [Death],
        expected: Option<&Expected>,
        ends_stall: bool,
    ) -> Self {
        let ended = if ends_stall { logs.ending_at_stall() } else { logs.ending };
        let (ending, ended_at) = (ended.map_or(Ending::Stopped, |(ending, _)| ending), ended.map(|(_, at)| at));
        let unhealthy = logs.health_problem().filter(|problem| ends_stall || is_permanent(problem, deaths, logs));
        let counts = |death: &&Death| {
            let is_expected = || expected.is_some_and(|expected| expected.matches_exit_of(death.process, logs));
            let is_harmless = || death.lost_api_server || is_recovered(death, deaths, logs);
            unhealthy.is_some_and(|problem| explains(death, problem, logs))
                || (essential.contains(&logs[death.process])
                    && !is_provoked(death, deaths, logs)
                    && (is_expected() || !is_harmless()))
        };
        Self { logs, essential, ending, ended_at, deaths: deaths.iter().filter(counts).collect(), unhealthy }
    }

    pub fn is_empty(&self) -> bool {
        self.ending.failed_step().is_none() && self.deaths.is_empty() && self.unhealthy.is_none()
    }

    /// The step in or after which the first fault happened, and its time.
    pub fn first(&self) -> Option<(usize, Timestamp)> {
        let deaths = self.deaths.iter().map(|death| death.at);
        let last_check = self.unhealthy.and(self.logs.checks.last()).map(|check| check.at);
        let at = deaths.chain(self.step_failed_at()).chain(last_check).min()?;
        Some((self.logs.step_at(at)?, at))
    }

    pub fn step_failed_at(&self) -> Option<Timestamp> {
        self.ending.failed_step().and(self.ended_at)
    }

    /// The first death of a component that has died more than once with one signature.
    pub fn crash_loop(&self) -> Option<&'a Death> {
        self.deaths.iter().copied().find(|death| death.count_among(self.deaths.iter().copied(), self.logs) > 1)
    }
}

/// Whether a problem has lasted for [`HEALTH_LIMIT`], or its component has repeated a death since the steps ended.
fn is_permanent(problem: &HealthProblem, deaths: &[Death], logs: &Logs) -> bool {
    let Some((_, steps_ended)) = logs.ending else { return false };
    let same_component = |other: &HealthProblem| other.node == problem.node && other.component == problem.component;
    let streak = logs.checks.iter().rev().take_while(|check| check.problem.as_ref().is_some_and(same_component));
    let deaths = deaths.iter().filter(|death| explains(death, problem, logs));
    streak.last().is_some_and(|first| logs.since(first.at) >= HEALTH_LIMIT)
        || deaths.clone().any(|death| death.at > steps_ended && death.count_among(deaths.clone(), logs) > 1)
}

fn explains(death: &Death, problem: &HealthProblem, logs: &Logs) -> bool {
    let process = &logs[death.process];
    process.node == problem.node && process.is_named(&problem.component) && !death.lost_api_server
}

/// Whether a death happened only once, during an `init`, `join` or `upgrade` that went on to succeed.
fn is_recovered(death: &Death, deaths: &[Death], logs: &Logs) -> bool {
    let Some(step) = logs.step_at(death.at) else { return false };
    logs.steps[step].brings_up && logs.step_worked(step).is_some() && death.count_among(deaths, logs) == 1
}

/// Whether a death first happened during a step that must fail: a crash loop outlasts the step that began it.
/// It counts all the same if it is the node's own, or if it recurs in an `init`, `join` or `upgrade` that fails there.
fn is_provoked(death: &Death, deaths: &[Death], logs: &Logs) -> bool {
    let first = deaths.iter().find(|other| death.is_like(other, logs)).unwrap_or(death).at;
    let had_to_fail = |step: usize| logs.steps[step].fails && logs.step_worked(step).is_none_or(|ended| first <= ended);
    let (process, failed_step) = (&logs[death.process], logs.ending.and_then(|(ending, _)| ending.failed_step()));
    let failed_a_bring_up = logs.step_at(death.at).map(|step| logs.steps[step]).is_some_and(|step| {
        step.brings_up && Some(step.process) == failed_step && logs[step.process].node == process.node
    });
    logs.step_at(first).is_some_and(had_to_fail) && process.origin != Origin::Console && !failed_a_bring_up
}
