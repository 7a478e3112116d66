//! All that a verdict rests on: the logs, divided by the process that wrote them, and the times of the steps and the
//! health checks. Every time is on the nodes' clock.

use std::collections::VecDeque;
use std::ops::Index;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Activity, Stall};

/// How long one component may keep a cluster from being healthy.
pub const HEALTH_LIMIT: Duration = Duration::from_mins(2);
/// Past this, a process's oldest lines are dropped from memory. They stay on disk.
const BYTES_PER_PROCESS: usize = 16 << 20;

#[derive(Default, Serialize, Deserialize)]
pub struct Logs {
    pub now: Timestamp,
    pub(super) processes: Vec<ProcessRun>,
    /// The steps that have begun. All but the last have ended as the scenario says they must.
    pub steps: Vec<StepRun>,
    /// How and when the steps came to an end.
    pub ending: Option<(Ending, Timestamp)>,
    /// The health checks that followed the steps.
    pub checks: Vec<HealthCheck>,
    /// What was going on in the nodes, for as long as an error blocked the case.
    #[serde(default)]
    pub activity: Vec<Activity>,
    #[serde(skip)]
    pub stall: Option<Stall>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProcessRunId(pub(super) usize);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct StepRun {
    pub process: ProcessRunId,
    /// Whether it starts components, and succeeds only once they work.
    pub brings_up: bool,
    /// Whether the scenario says that it must fail.
    #[serde(default)]
    pub fails: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Completed,
    /// The case ended before its steps did.
    Stopped,
    Exited {
        step: ProcessRunId,
        code: i64,
    },
    TimedOut {
        step: ProcessRunId,
        limit: Duration,
    },
    /// The step could not go on, and was not waited for.
    Stalled {
        step: ProcessRunId,
    },
    /// A step that had to fail did not.
    DidNotFail {
        step: ProcessRunId,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct HealthCheck {
    pub at: Timestamp,
    /// The first thing that was wrong.
    pub problem: Option<HealthProblem>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, derive_more::Display)]
#[display("{component} on {node} {what}")]
pub struct HealthProblem {
    pub node: String,
    /// The name of its log.
    pub component: String,
    /// What is wrong with it, such as "is not running". It is the same in every run.
    pub what: String,
}

/// One run of a step, a unit or a container, from its start to its end.
#[derive(Serialize, Deserialize)]
pub struct ProcessRun {
    pub node: String,
    pub log: String,
    pub origin: Origin,
    /// When we first saw it.
    pub opened: Timestamp,
    /// How it died, and when we learnt of that.
    pub death: Option<(String, Timestamp)>,
    /// When its last line or its death arrived.
    pub last_activity: Timestamp,
    /// Whether a `restart` step has ended it, so that its end is no death.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    was_shut_down: bool,
    pub(super) lines: VecDeque<Line>,
    #[serde(skip)]
    dropped: usize,
    #[serde(skip)]
    bytes: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// Process 1 of the node.
    Console,
    /// A step, or with `None` the harness's own work before or after the steps.
    Step(Option<usize>),
    /// A command of ours that repeats a request which this step is retrying in silence. No `expect` is matched against it.
    Retries(usize),
    Unit,
    /// A container, by its log folder and how often it has been restarted.
    Container {
        folder: String,
        restarts: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub at: Timestamp,
    pub text: String,
    /// Whether systemd wrote this about the unit, rather than the unit itself.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_systemd: bool,
}

/// Zero if the two are in the wrong order.
pub fn between(earlier: Timestamp, later: Timestamp) -> Duration {
    later.duration_since(earlier).try_into().unwrap_or_default()
}

impl Ending {
    pub fn failed_step(self) -> Option<ProcessRunId> {
        match self {
            Self::Exited { step, .. } | Self::TimedOut { step, .. } => Some(step),
            Self::Stalled { step } | Self::DidNotFail { step } => Some(step),
            Self::Completed | Self::Stopped => None,
        }
    }
}

impl Logs {
    pub fn begin(&mut self, node: &str, log: &str, origin: Origin) -> ProcessRunId {
        self.processes.push(ProcessRun {
            node: node.to_owned(),
            log: log.to_owned(),
            origin,
            opened: self.now,
            death: None,
            last_activity: self.now,
            was_shut_down: false,
            lines: VecDeque::new(),
            dropped: 0,
            bytes: 0,
        });
        ProcessRunId(self.processes.len() - 1)
    }

    /// In the order in which they began.
    pub fn processes(&self) -> impl DoubleEndedIterator<Item = (ProcessRunId, &ProcessRun)> {
        self.processes.iter().enumerate().map(|(index, process)| (ProcessRunId(index), process))
    }

    pub fn of_node(&self, node: &str) -> impl Iterator<Item = &ProcessRun> {
        self.processes.iter().filter(move |process| process.node == node)
    }

    pub fn console(&self, node: &str) -> Option<&ProcessRun> {
        self.of_node(node).find(|process| process.origin == Origin::Console)
    }

    pub fn has_death_on(&self, node: &str) -> bool {
        self.of_node(node).any(|process| process.death.is_some())
    }

    /// Adds a line that has no time of its own.
    pub fn print(&mut self, id: ProcessRunId, text: impl Into<String>) {
        self.push(id, Line { at: self.now, text: text.into(), by_systemd: false });
    }

    pub fn push(&mut self, id: ProcessRunId, line: Line) {
        let size = |line: &Line| line.text.len() + size_of::<Line>();
        let process = &mut self.processes[id.0];
        process.last_activity = self.now;
        process.bytes += size(&line);
        process.lines.push_back(line);
        while process.bytes > BYTES_PER_PROCESS
            && let Some(oldest) = process.lines.pop_front()
        {
            process.bytes -= size(&oldest);
            process.dropped += 1;
        }
    }

    /// Only the first report of a death counts.
    pub fn died(&mut self, id: ProcessRunId, how: &str) {
        let process = &mut self.processes[id.0];
        if process.death.is_none() && !process.was_shut_down {
            (process.death, process.last_activity) = (Some((how.to_owned(), self.now)), self.now);
        }
    }

    /// From now on, the end of a unit or a container that has run on this node is no death.
    pub fn shut_down(&mut self, node: &str) {
        let processes = self.processes.iter_mut().filter(|it| it.node == node && it.origin != Origin::Console);
        processes.for_each(|process| process.was_shut_down = true);
    }

    pub fn end(&mut self, ending: Ending) {
        self.ending = Some((ending, self.now));
    }

    pub fn since(&self, earlier: Timestamp) -> Duration {
        between(earlier, self.now)
    }

    pub fn step_began(&self, step: usize) -> Option<Timestamp> {
        Some(self[self.steps.get(step)?.process].opened)
    }

    /// When a step ended as the scenario says it must.
    pub fn step_worked(&self, step: usize) -> Option<Timestamp> {
        let completed = self.ending.filter(|(ending, _)| *ending == Ending::Completed).map(|(_, at)| at);
        self.step_began(step + 1).or(completed)
    }

    /// The last step to have begun by that time.
    pub fn step_at(&self, at: Timestamp) -> Option<usize> {
        self.steps.iter().rposition(|step| self[step.process].opened <= at)
    }

    /// How long before `at` the process started, or else a later `init`, `join` or `upgrade`.
    pub fn time_since_start(&self, process: &ProcessRun, at: Timestamp) -> Duration {
        let bring_ups = self.steps.iter().filter(|step| step.brings_up).map(|step| self[step.process].opened);
        between(bring_ups.filter(|began| *began <= at).fold(process.began(), Timestamp::max), at)
    }

    /// Whether the same component has been started again since this process's last line.
    pub fn is_replaced(&self, id: ProcessRunId) -> bool {
        let process = &self[id];
        let ended = process.lines.back().map_or(process.opened, |line| line.at);
        self.processes[id.0 + 1..].iter().any(|later| later.is_like(process) && later.began() >= ended)
    }

    pub fn health_problem(&self) -> Option<&HealthProblem> {
        self.checks.last()?.problem.as_ref()
    }

    pub fn was_seen_healthy(&self) -> bool {
        self.checks.last().is_some_and(|check| check.problem.is_none())
    }
}

impl Index<ProcessRunId> for Logs {
    type Output = ProcessRun;

    fn index(&self, id: ProcessRunId) -> &ProcessRun {
        &self.processes[id.0]
    }
}

impl ProcessRun {
    pub fn began(&self) -> Timestamp {
        self.lines.front().map_or(self.opened, |line| line.at.min(self.opened))
    }

    /// How many lines it has ever had.
    pub fn line_count(&self) -> usize {
        self.dropped + self.lines.len()
    }

    /// The lines that came after the first `count`.
    pub fn lines_after(&self, count: usize) -> impl DoubleEndedIterator<Item = &Line> + Clone {
        self.lines.range(count.saturating_sub(self.dropped)..)
    }

    pub fn own_lines(&self) -> impl DoubleEndedIterator<Item = &Line> + Clone {
        self.lines.iter().filter(|line| !line.by_systemd)
    }

    pub fn messages(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        self.own_lines().map(|line| line.text.as_str())
    }

    pub fn text(&self) -> String {
        self.messages().flat_map(|line| [line, "\n"]).collect()
    }

    pub fn is_component(&self) -> bool {
        !matches!(self.origin, Origin::Step(_) | Origin::Retries(_))
    }

    /// Whether both are runs of one component on one node.
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.node, &self.log) == (&other.node, &other.log)
    }

    /// Whether a scenario's `log:` means this. `yurthub` is a unit in one release and the pod `yurt-hub` in another.
    pub fn is_named(&self, name: &str) -> bool {
        let letters = |name: &str| name.trim_end_matches(".service").replace('-', "");
        self.log == name || letters(&self.log) == letters(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endless_output_is_bounded_and_keeps_its_numbering() {
        let mut logs = Logs::default();
        let id = logs.begin("node", "run", Origin::Step(Some(0)));
        for number in 0..40 {
            logs.print(id, format!("{number} {}", "y".repeat(1 << 20)));
        }
        assert!(logs[id].bytes <= BYTES_PER_PROCESS);
        assert_eq!(logs[id].line_count(), 40);
        assert!(logs[id].lines_after(39).next().unwrap().text.starts_with("39 "));
    }
}
