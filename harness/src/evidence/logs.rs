//! All that a verdict rests on: the logs, divided into the lives of the processes that wrote them, and what the steps
//! and the health checks did when. Every time is on the nodes' clock.

use std::collections::VecDeque;
use std::fmt;
use std::ops::Index;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Past this, a life forgets its oldest lines. They stay on disk.
const BYTES_PER_LIFE: usize = 16 << 20;

#[derive(Default, Serialize, Deserialize)]
pub struct Logs {
    pub now: Timestamp,
    pub(super) lives: Vec<Life>,
    /// Those that have begun. Each but the last has worked.
    pub steps: Vec<StepRun>,
    /// How and when the steps came to an end.
    pub ending: Option<(Ending, Timestamp)>,
    /// The health checks that followed the steps.
    pub checks: Vec<HealthCheck>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LifeId(pub(super) usize);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct StepRun {
    pub life: LifeId,
    /// Whether it starts components, and succeeds only once they work.
    pub brings_up: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Completed,
    /// The case ended before its steps did.
    Stopped,
    Exited {
        step: LifeId,
        code: i64,
    },
    TimedOut {
        step: LifeId,
        limit: Duration,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct HealthCheck {
    pub at: Timestamp,
    /// The first thing that was wrong.
    pub problem: Option<HealthProblem>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HealthProblem {
    pub node: String,
    /// The name of its log.
    pub component: String,
    /// The rest of a sentence about the component, the same in every run.
    pub what: String,
}

/// One run of a step, a unit or a container, from its start to its end.
#[derive(Serialize, Deserialize)]
pub struct Life {
    pub node: String,
    pub log: String,
    pub origin: Origin,
    /// When it came to our notice.
    pub opened: Timestamp,
    /// How it died, and when that came to our notice.
    pub death: Option<(String, Timestamp)>,
    pub last_heard: Timestamp,
    pub(super) lines: VecDeque<Line>,
    #[serde(skip)]
    forgotten: usize,
    #[serde(skip)]
    bytes: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// Process 1 of the node.
    Console,
    /// A step, or with `None` the harness's own work before or after the steps.
    Step(Option<usize>),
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
    /// systemd's words about a unit, rather than the unit's own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_systemd: bool,
}

/// Zero if `later` is not.
pub fn between(earlier: Timestamp, later: Timestamp) -> Duration {
    later.duration_since(earlier).try_into().unwrap_or_default()
}

impl fmt::Display for HealthProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {} {}", self.component, self.node, self.what)
    }
}

impl Ending {
    pub fn failed_step(self) -> Option<LifeId> {
        match self {
            Self::Exited { step, .. } | Self::TimedOut { step, .. } => Some(step),
            Self::Completed | Self::Stopped => None,
        }
    }
}

impl Logs {
    pub fn begin(&mut self, node: &str, log: &str, origin: Origin) -> LifeId {
        self.lives.push(Life {
            node: node.to_owned(),
            log: log.to_owned(),
            origin,
            opened: self.now,
            death: None,
            last_heard: self.now,
            lines: VecDeque::new(),
            forgotten: 0,
            bytes: 0,
        });
        LifeId(self.lives.len() - 1)
    }

    /// In the order in which they began.
    pub fn lives(&self) -> impl DoubleEndedIterator<Item = (LifeId, &Life)> {
        self.lives.iter().enumerate().map(|(index, life)| (LifeId(index), life))
    }

    /// Adds a line that has no time of its own.
    pub fn print(&mut self, id: LifeId, text: impl Into<String>) {
        self.push(id, Line { at: self.now, text: text.into(), by_systemd: false });
    }

    pub fn push(&mut self, id: LifeId, line: Line) {
        let weight = |line: &Line| line.text.len() + size_of::<Line>();
        let life = &mut self.lives[id.0];
        life.last_heard = self.now;
        life.bytes += weight(&line);
        life.lines.push_back(line);
        while life.bytes > BYTES_PER_LIFE
            && let Some(oldest) = life.lines.pop_front()
        {
            life.bytes -= weight(&oldest);
            life.forgotten += 1;
        }
    }

    /// Only the first report of a death counts.
    pub fn died(&mut self, id: LifeId, how: &str) {
        let life = &mut self.lives[id.0];
        if life.death.is_none() {
            (life.death, life.last_heard) = (Some((how.to_owned(), self.now)), self.now);
        }
    }

    pub fn end(&mut self, ending: Ending) {
        self.ending = Some((ending, self.now));
    }

    pub fn since(&self, earlier: Timestamp) -> Duration {
        between(earlier, self.now)
    }

    pub fn step_began(&self, step: usize) -> Option<Timestamp> {
        Some(self[self.steps.get(step)?.life].opened)
    }

    /// When a step was seen to have worked.
    pub fn step_worked(&self, step: usize) -> Option<Timestamp> {
        let completed = self.ending.filter(|(ending, _)| *ending == Ending::Completed).map(|(_, at)| at);
        self.step_began(step + 1).or(completed)
    }

    /// The last step to have begun by that time.
    pub fn step_at(&self, at: Timestamp) -> Option<usize> {
        self.steps.iter().rposition(|step| self[step.life].opened <= at)
    }

    /// How long after a start a life logged something: after its own, or that of a later `init`, `join` or `upgrade`.
    pub fn time_since_start(&self, life: &Life, at: Timestamp) -> Duration {
        let bring_ups = self.steps.iter().filter(|step| step.brings_up).map(|step| self[step.life].opened);
        between(bring_ups.filter(|began| *began <= at).fold(life.began(), Timestamp::max), at)
    }

    /// Whether the same component has been started again since this life's last line.
    pub fn is_replaced(&self, id: LifeId) -> bool {
        let life = &self[id];
        let ended = life.lines.back().map_or(life.opened, |line| line.at);
        self.lives[id.0 + 1..].iter().any(|later| later.is_like(life) && later.began() >= ended)
    }

    pub fn health_problem(&self) -> Option<&HealthProblem> {
        self.checks.last()?.problem.as_ref()
    }

    pub fn was_seen_healthy(&self) -> bool {
        self.checks.last().is_some_and(|check| check.problem.is_none())
    }
}

impl Index<LifeId> for Logs {
    type Output = Life;

    fn index(&self, id: LifeId) -> &Life {
        &self.lives[id.0]
    }
}

impl Life {
    pub fn began(&self) -> Timestamp {
        self.lines.front().map_or(self.opened, |line| line.at.min(self.opened))
    }

    /// How many lines it has ever had.
    pub fn heard(&self) -> usize {
        self.forgotten + self.lines.len()
    }

    /// The lines that came after the first `heard`.
    pub fn lines_after(&self, heard: usize) -> impl DoubleEndedIterator<Item = &Line> + Clone {
        self.lines.range(heard.saturating_sub(self.forgotten)..)
    }

    pub fn own_lines(&self) -> impl DoubleEndedIterator<Item = &Line> + Clone {
        self.lines.iter().filter(|line| !line.by_systemd)
    }

    pub fn own_words(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        self.own_lines().map(|line| line.text.as_str())
    }

    pub fn text(&self) -> String {
        self.own_words().flat_map(|line| [line, "\n"]).collect()
    }

    pub fn is_component(&self) -> bool {
        !matches!(self.origin, Origin::Step(_))
    }

    /// Whether both are lives of one component on one node.
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.node, &self.log) == (&other.node, &other.log)
    }

    /// Whether a scenario's `log:` means this. `yurthub` is a unit in one release and the pod `yurt-hub` in another.
    pub fn is_called(&self, name: &str) -> bool {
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
        assert!(logs[id].bytes <= BYTES_PER_LIFE);
        assert_eq!(logs[id].heard(), 40);
        assert!(logs[id].lines_after(39).next().unwrap().text.starts_with("39 "));
    }
}
