//! Recognises a case that cannot go on although nothing has died. "Stalls" in `docs/verdicts.md` gives the rules.

mod obstacle;
mod progress;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use kuberepro_scenario::plan::Case;
use kuberepro_triage::{Entry, shape};
use obstacle::{Goal, Obstacle};
use progress::Progress;

use crate::evidence::{Activity, Ending, Line, Logs, Origin, ProcessRunId, Stall, between};

/// An error must come back this long after all else has gone quiet, so that it is no part of the same attempt.
const QUIET_TIME: Duration = Duration::from_secs(5);

#[derive(Debug, PartialEq, Eq)]
pub enum Outlook {
    Clear,
    /// An error blocks the case. To tell whether for good, the detector needs the nodes' [`Activity`].
    Blocked,
    Stalled,
}

pub struct Detector<'a> {
    case: &'a Case,
    lines_read: Vec<usize>,
    progress: Progress,
    /// The number of steps that had begun, and whether all had ended, when `sightings` was last emptied.
    phase: (usize, bool),
    sightings: BTreeMap<Place, Sighting>,
    /// A stall stands for as long as this blocks the case, whatever dies of it meanwhile.
    stalled_at: Option<Place>,
}

/// An obstacle and its node.
type Place = (Obstacle, String);

/// The errors that have shown an obstacle.
struct Sighting {
    process: ProcessRunId,
    latest: String,
    /// When each was logged, by the shape of its message.
    times: BTreeMap<String, Vec<Timestamp>>,
}

impl Sighting {
    fn has_repeated(&self) -> bool {
        self.times.values().any(|times| times.len() > 1)
    }
}

impl<'a> Detector<'a> {
    pub fn new(case: &'a Case) -> Self {
        let (progress, sightings) = Default::default();
        Self { case, lines_read: Vec::new(), progress, phase: (0, false), sightings, stalled_at: None }
    }

    /// Reads what has been logged since the last call, and sets or clears `logs.stall`.
    pub fn advance(&mut self, logs: &mut Logs) -> Outlook {
        let (begun, is_completed) = (logs.steps.len(), matches!(logs.ending, Some((Ending::Completed, _))));
        if std::mem::replace(&mut self.phase, (begun, is_completed)) != (begun, is_completed) {
            (self.sightings, self.stalled_at) = Default::default();
        }
        self.read(logs);
        let step = begun.checked_sub(1).filter(|_| !is_completed);
        let goal = step.map(Goal::Step).or(logs.health_problem().map(Goal::Health));
        let blocks = |(obstacle, node): &Place| goal.is_some_and(|goal| obstacle.blocks(node, goal, self.case));
        if self.stalled_at.as_ref().is_some_and(blocks) {
            return Outlook::Stalled;
        }
        let blocking: Vec<_> = self.sightings.iter().filter(|(place, _)| blocks(place)).collect();
        (self.stalled_at, logs.stall) = (None, None);
        let has_failed = logs.ending.is_some() && !is_completed;
        if blocking.is_empty() || has_failed || self.progress.is_under_way() {
            return Outlook::Clear;
        }
        if !blocking.iter().any(|((obstacle, _), sighting)| self.stands(obstacle, sighting, logs)) {
            return Outlook::Blocked;
        }
        // Errors come back in no fixed order, so the first to do so must not decide which is shown.
        let is_lasting = |((obstacle, _), it): &&(&Place, &Sighting)| !obstacle.needs_api_server() || it.has_repeated();
        let (place, Sighting { process, latest, .. }) = blocking.iter().find(is_lasting).unwrap_or(&blocking[0]);
        logs.stall = Some(Stall { step, process: *process, line: latest.clone(), ended_early: false });
        self.stalled_at = Some((*place).clone());
        Outlook::Stalled
    }

    fn read(&mut self, logs: &Logs) {
        let known = self.lines_read.len();
        for (_, process) in logs.processes().skip(known) {
            self.lines_read.push(0);
            self.progress.begins(process);
            if let Origin::Container { folder, .. } = &process.origin {
                let has_started =
                    |it: &Obstacle| matches!(it, Obstacle::Pod(pod) if folder.contains(&format!("_{pod}_")));
                self.sightings.retain(|(obstacle, _), _| !has_started(obstacle));
            }
        }
        let mut errors = Vec::new();
        for ((id, process), read) in logs.processes().zip(&mut self.lines_read) {
            for line in process.lines_after(std::mem::replace(read, process.line_count())) {
                self.progress.read(id, process, line);
                errors.extend(Obstacle::in_line(process, &line.text).map(|obstacle| (obstacle, id, line)));
            }
        }
        errors.into_iter().for_each(|(obstacle, id, line)| self.sight(obstacle, id, line, logs));
    }

    fn sight(&mut self, obstacle: Obstacle, process: ProcessRunId, line: &Line, logs: &Logs) {
        // Every kubelet fails to connect until there is an API server.
        let is_too_early = obstacle.needs_api_server() && self.progress.api_served.is_none_or(|at| line.at < at);
        if is_too_early || matches!(logs[process].origin, Origin::Retries(step) if step + 1 != logs.steps.len()) {
            return;
        }
        let sighting = self.sightings.entry((obstacle, logs[process].node.clone()));
        let sighting = sighting.or_insert(Sighting { process, latest: String::new(), times: BTreeMap::new() });
        sighting.times.entry(shape(&Entry::read(&line.text).message)).or_default().push(line.at);
        (sighting.process, sighting.latest) = (process, line.text.clone());
    }

    /// Whether one error has come back although nothing else has happened, and nothing is left that could.
    fn stands(&self, obstacle: &Obstacle, sighting: &Sighting, logs: &Logs) -> bool {
        let is_busy = |check: &&Activity| {
            !check.background.is_empty() || (!check.starting.is_empty() && obstacle.needs_api_server())
        };
        let last_busy = logs.activity.iter().rfind(is_busy).map(|check| check.at);
        let progress = match obstacle {
            Obstacle::Signature => self.progress.signing_since(logs).map(|since| since.max(self.progress.latest)),
            _ => Some(self.progress.latest),
        };
        // An attempt that began before the nodes were seen quiet may have just missed the cure. The next one cannot have.
        let time_standing = |times: &Vec<Timestamp>| {
            let first = times.iter().find(|at| Some(**at) > last_busy)?;
            let quiet = logs.activity.iter().find(|check| check.at >= *first)?;
            Some(between(quiet.at.max(progress?), *times.last()?))
        };
        sighting.times.values().any(|times| time_standing(times) >= Some(QUIET_TIME))
    }
}
