//! Chooses the one failure to show for a case, preferring a cause to a symptom.

use kuberepro_triage::{Failure, Kind, read_log};

use super::assessment::Match;
use super::deaths::{Death, is_fatal, last_line, top_failure};
use super::faults::Faults;
use crate::evidence::{Ending, HealthProblem, Origin, ProcessRunId, Stall};

#[derive(Clone)]
pub struct Diagnosis {
    /// `None` for a problem that only the health check saw.
    process: Option<ProcessRunId>,
    pub node: String,
    pub failure: Failure,
}

/// Tries each source of a failure in the order that "Which failure is shown" in `docs/verdicts.md` gives.
pub fn diagnose(faults: &Faults, matches: &[Match]) -> Option<Diagnosis> {
    let has_match = |process| matches.iter().any(|(id, _)| *id == process);
    let step_error = from_step_output(faults);
    let step_cause = step_error.clone().filter(|diagnosis| diagnosis.failure.kind != Kind::Symptom);
    let stall = faults.logs.stall.as_ref();
    // The error of a retry is matched only where it stands in for kubeadm's last words.
    let is_retry = |stall: &&Stall| matches!(faults.logs[stall.process].origin, Origin::Retries(_));
    let matched_retry = stall.filter(is_retry).filter(|stall| matches.iter().any(|(_, line)| *line == stall.line));
    from_stall(faults, matched_retry)
        .or_else(|| from_death(faults, faults.deaths.iter().copied().find(|death| has_match(death.process))))
        .or_else(|| step_cause.clone().filter(|diagnosis| diagnosis.process.is_some_and(has_match)))
        .or_else(|| from_matched_line(faults, matches))
        .or_else(|| from_stall(faults, stall))
        .or_else(|| from_death(faults, faults.crash_loop()))
        .or(step_cause)
        .or_else(|| from_death(faults, faults.deaths.first().copied()))
        .or_else(|| from_component_logs(faults, step_error.is_some()))
        .or(step_error)
        .or_else(|| from_ending(faults))
}

impl Diagnosis {
    fn new(faults: &Faults, process: ProcessRunId, failure: Failure) -> Self {
        Self { process: Some(process), node: faults.logs[process].node.clone(), failure }
    }

    /// The other fatal errors of the same process, if it has ended. Its ordinary errors depend on timing.
    pub fn further_errors(&self, faults: &Faults) -> Vec<Failure> {
        let has_ended = |id: &ProcessRunId| exited_step(faults) == Some(*id) || faults.logs[*id].death.is_some();
        let Some(process) = self.process.filter(has_ended).map(|id| &faults.logs[id]) else { return Vec::new() };
        let mut further = read_log(&process.log, &process.text()).failures;
        further.retain(|failure| is_fatal(failure) && failure.signature != self.failure.signature);
        further.sort_by(|one, other| one.message.cmp(&other.message));
        further
    }
}

/// The step that exited non-zero. One that timed out never got to print its error.
fn exited_step(faults: &Faults) -> Option<ProcessRunId> {
    if let Ending::Exited { step, .. } = faults.ending { Some(step) } else { None }
}

fn from_death(faults: &Faults, death: Option<&Death>) -> Option<Diagnosis> {
    let death = death?;
    let mut failure = death.failure.clone();
    failure.count = death.count_among(faults.deaths.iter().copied(), faults.logs) as u64;
    Some(Diagnosis::new(faults, death.process, failure))
}

fn from_stall(faults: &Faults, stall: Option<&Stall>) -> Option<Diagnosis> {
    let Stall { process, line, .. } = stall?;
    Some(Diagnosis::new(faults, *process, Failure::from_line(&faults.logs[*process].log, line)))
}

fn from_step_output(faults: &Faults) -> Option<Diagnosis> {
    let step = exited_step(faults)?;
    Some(Diagnosis::new(faults, step, top_failure(&faults.logs[step])?))
}

/// The first expected line that is not from a step that exited non-zero.
fn from_matched_line(faults: &Faults, matches: &[Match]) -> Option<Diagnosis> {
    let &(id, line) = matches.iter().find(|(id, _)| exited_step(faults) != Some(*id))?;
    let process = &faults.logs[id];
    if !process.is_component() && !faults.deaths.is_empty() {
        return None;
    }
    let mut failure = Failure::from_line(&process.log, line);
    let whole_log = read_log(&process.log, &process.text()).failures;
    // Only the count and the line number are copied: the first repeat may be worded unlike the expected line.
    if let Some(same) = whole_log.iter().find(|other| other.signature == failure.signature) {
        (failure.count, failure.line) = (same.count, same.line);
    }
    Some(Diagnosis::new(faults, id, failure))
}

/// A component's error that explains why a step or a health check waited in vain.
fn from_component_logs(faults: &Faults, step_logged_symptom: bool) -> Option<Diagnosis> {
    if !step_logged_symptom && !matches!(faults.ending, Ending::TimedOut { .. }) && faults.unhealthy.is_none() {
        return None;
    }
    let processes = faults.logs.processes();
    let (id, failure) = processes
        .filter(|(_, process)| matches!(process.origin, Origin::Unit | Origin::Container { .. }))
        .filter_map(|(id, process)| Some((id, top_failure(process)?)))
        // Which ordinary error ranks first depends on timing, so none may reach a golden.
        .filter(|(_, failure)| failure.kind != Kind::Symptom && (failure.cause.is_some() || is_fatal(failure)))
        .min_by_key(|(_, failure)| failure.cause.is_none())?;
    Some(Diagnosis::new(faults, id, failure))
}

/// The last resort: the failed step's last line or exit status, its timeout, or the health check's problem.
fn from_ending(faults: &Faults) -> Option<Diagnosis> {
    let (step, message) = match faults.ending {
        Ending::Exited { step, code } => {
            (step, last_line(&faults.logs[step]).map_or_else(|| format!("exit status {code}"), str::to_owned))
        }
        Ending::TimedOut { step, .. } | Ending::Stalled { step } => (step, "the step ran out of time".to_owned()),
        Ending::DidNotFail { step } => (step, "the step had to fail, but succeeded".to_owned()),
        Ending::Completed | Ending::Stopped => {
            let HealthProblem { node, component, what } = faults.unhealthy?;
            let failure = Failure::from_line(component, &format!("{component} {what}"));
            return Some(Diagnosis { process: None, node: node.clone(), failure });
        }
    };
    Some(Diagnosis::new(faults, step, Failure::from_line(&faults.logs[step].log, &message)))
}
