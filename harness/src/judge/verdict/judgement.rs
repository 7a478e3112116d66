//! The verdict of a case that has stopped, and the facts that support it.

use humantime::format_duration;
use itertools::Itertools;
use kuberepro_triage::{Failure, normalise_line};
use serde::{Deserialize, Serialize};

use super::assessment::{Assessment, expects_success};
use super::control::FailurePoint;
use super::diagnosis::diagnose;
use super::faults::Faults;
use super::occurrences::{Baseline, Occurrences};
use crate::evidence::{Ending, Logs, Origin, ProcessRun, ProcessRunId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    Reproduced,
    NotReproduced,
    FailedDifferently,
    Skipped,
    #[default]
    Error,
}

#[derive(Debug, Default)]
pub struct Judgement {
    pub verdict: Verdict,
    /// The failure that best explains the verdict: a cause if the logs hold one, and otherwise the symptom.
    pub failure: Option<Failure>,
    /// The other fatal errors of the same step or dead component, sorted by message.
    pub further: Vec<Failure>,
    /// The node whose log holds the failure.
    pub node: Option<String>,
    /// Why the case ended, in a phrase.
    pub ended: String,
    /// A normalised line for each expected pattern.
    pub expected: Vec<String>,
    /// The expected patterns that matched no line that counts.
    pub missing: Vec<String>,
    pub stall: Option<StallFacts>,
    pub point: Option<FailurePoint>,
    /// Whether this is a control that logged the expected lines although it did not fail.
    pub still_shows: bool,
}

/// A stall as a result describes it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StallFacts {
    pub node: String,
    pub log: String,
    /// The error that kept coming back.
    pub line: String,
    /// Whether the case did not wait for the timeout.
    pub ended_early: bool,
}

impl Judgement {
    pub(super) fn of(assessment: &Assessment) -> Self {
        let Assessment { faults, expected, reached_until, .. } = assessment;
        let (logs, matches) = (faults.logs, assessment.matches().filter(|_| !assessment.is_ruled_out()));
        let verdict = match matches {
            Some(_) => Verdict::Reproduced,
            None if *reached_until || (faults.is_empty() && logs.was_seen_healthy()) => Verdict::NotReproduced,
            None if faults.is_empty() => {
                let last = logs.health_problem().map(|problem| format!(" (last: {problem})")).unwrap_or_default();
                let why = format!("the cluster neither failed nor became healthy{last}; is the machine overloaded?");
                return Self { verdict: Verdict::Error, ended: why, ..Self::default() };
            }
            None => Verdict::FailedDifferently,
        };
        let matches = matches.unwrap_or_default();
        let mut judgement = Self { verdict, ended: describe_ending(faults), ..Self::default() };
        if verdict == Verdict::NotReproduced {
            judgement.still_shows = assessment.is_control()
                && assessment.unwanted.is_none()
                && expected.is_some_and(|expected| expected.all(|found| is_present(found, logs)));
            if *reached_until {
                judgement.ended = "the control reached its `until` line".to_owned();
            }
        } else if let Some(diagnosis) = diagnose(faults, &matches) {
            judgement.further = diagnosis.further_errors(faults);
            (judgement.node, judgement.failure) = (Some(diagnosis.node), Some(diagnosis.failure));
            judgement.point = FailurePoint::of(faults);
            judgement.stall = logs.stall.as_ref().map(|stall| {
                let ProcessRun { node, log, .. } = &logs[stall.process];
                let line = Failure::from_line(log, &stall.line).logged;
                StallFacts { node: node.clone(), log: log.clone(), line, ended_early: stall.ended_early }
            });
        }
        if let Some(pattern) = assessment.unwanted {
            judgement.ended = format!("{}, and {pattern} was logged, which `expect.lacks` rules out", judgement.ended);
        }
        let expected = matches.iter().map(|(_, line)| normalise_line(line)).unique().collect();
        Self { expected, missing: describe_missing(assessment), ..judgement }
    }
}

/// Whether a control has logged an expected line. A routine line that was only slow to stop does not count.
fn is_present(occurrences: &Occurrences, logs: &Logs) -> bool {
    occurrences.abnormal().any(|occurrence| occurrence.baseline == Baseline::Absent || occurrences.may_repeat(logs))
}

fn describe_ending(faults: &Faults) -> String {
    let logs = faults.logs;
    let name = |id: ProcessRunId| match logs[id].origin {
        Origin::Step(Some(index)) => format!("step {} ({}) on {}", index + 1, logs[id].log, logs[id].node),
        _ => format!("the {} of {}", logs[id].log, logs[id].node),
    };
    match (faults.ending, faults.crash_loop().or(faults.deaths.first().copied()), faults.unhealthy) {
        (Ending::Exited { step, code }, ..) => format!("{} exited with {code}", name(step)),
        (Ending::TimedOut { step, limit }, ..) => format!("{} took over {}", name(step), format_duration(limit)),
        (Ending::Stalled { step }, ..) => format!("{} stalled, so the case was ended early", name(step)),
        (Ending::DidNotFail { step }, ..) => format!("{} succeeded, although it has `fails: true`", name(step)),
        (_, Some(death), _) => match &logs[death.process] {
            ProcessRun { origin: Origin::Console, node, death: Some((how, _)), .. } => format!("the node {node} {how}"),
            ProcessRun { log, node, .. } => format!("{log} died on {node}"),
        },
        (_, None, Some(problem)) if logs.stall.as_ref().is_some_and(|stall| stall.ended_early) => {
            format!("the cluster stalled, so the case was ended early: {problem}")
        }
        (_, None, Some(problem)) => format!("the cluster did not become healthy: {problem}"),
        (_, None, None) => "every step worked".to_owned(),
    }
}

/// Each expected pattern with no line that counts, and why if it did match a line.
fn describe_missing(assessment: &Assessment) -> Vec<String> {
    let why_not_counted = match (assessment.faults.is_empty(), expects_success(assessment.case)) {
        (true, false) => "logged, but nothing broke",
        (true, true) => "logged only as in a healthy start",
        (false, _) => "logged, but not as part of what broke",
    };
    let mut missing = Vec::new();
    for (pattern, found) in assessment.expected.iter().flat_map(|expected| &expected.patterns) {
        if found.is_empty() {
            missing.push(pattern.to_string());
        } else if found.iter().all(|occurrences| assessment.counted(occurrences).is_none()) {
            missing.push(format!("{pattern} ({why_not_counted})"));
        }
    }
    missing
}
