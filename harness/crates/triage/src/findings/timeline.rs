//! Tracks when each program started, came up and last logged, to decide whether its errors have cleared.

use std::time::Duration;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::syntax::clock::Time;

const MAX_WRITERS: usize = 10_000;
/// Kubernetes backs off for five minutes at most. After twice that, a repeat is a new episode.
const MAX_PAUSE: Duration = Duration::from_secs(600);
/// An error has not cleared until it has been absent this long. The kubelet repeats one every ten seconds.
const MIN_QUIET_PERIOD: Duration = Duration::from_secs(30);

/// A place in the input.
#[derive(Clone, Copy, Debug, Default)]
pub struct Position {
    /// Identifies one program in one log.
    pub writer: u64,
    pub line: u64,
    pub time: Option<Time>,
    /// The line where the writer reported that it is up, if it has done so since it last started.
    up_since: Option<u64>,
}

/// A stage of start-up that a program reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Milestone {
    Started,
    Up,
    /// Up, in a way that proves that the cluster is up too.
    ClusterUp,
    /// The node became Ready.
    Ready,
}

#[derive(Clone, Copy, Default)]
struct Writer {
    /// When it first logged, or last reached a milestone.
    began: Option<Time>,
    latest: Option<Time>,
    up_since: Option<u64>,
    // The number of the last line of each kind.
    success: Option<u64>,
    ready: Option<u64>,
    progress: Option<u64>,
}

/// The programs in one log.
#[derive(Default)]
pub struct Writers {
    known: IndexMap<u64, Writer, RandomState>,
    progress: u64,
}

#[derive(Default)]
pub struct Timeline {
    writers: IndexMap<u64, Writer, RandomState>,
    end: Option<Time>,
    cluster_up_at: Option<Time>,
    pub cluster_came_up: bool,
    /// How many lines were ordinary info records.
    pub progress: u64,
}

/// The latest unbroken run of one writer's repeats of a message.
#[derive(Clone, Copy, Debug)]
pub struct Episode {
    pub last: Position,
    pub repeats: u64,
    began: Option<Time>,
    longest_pause: Duration,
}

impl Writers {
    /// Records that the writer logged a line.
    pub fn advance(&mut self, writer: u64, line: u64, time: Option<Time>, is_progress: bool) -> Position {
        self.progress += u64::from(is_progress);
        let mut up_since = None;
        if self.known.len() < MAX_WRITERS {
            let known = self.known.entry(writer).or_default();
            (known.began, known.latest) = (known.began.or(time), time.or(known.latest));
            known.progress = is_progress.then_some(line).or(known.progress);
            up_since = known.up_since;
        }
        Position { writer, line, time, up_since }
    }

    pub fn reach(&mut self, milestone: Milestone, at: Position) {
        let Some(writer) = self.known.get_mut(&at.writer) else { return };
        writer.began = at.time.or(writer.latest);
        match milestone {
            Milestone::Started => writer.up_since = None,
            Milestone::Up | Milestone::ClusterUp => (writer.up_since, writer.success) = (Some(at.line), Some(at.line)),
            Milestone::Ready => writer.ready = Some(at.line),
        }
    }

    /// Roughly how many bytes they take up.
    pub fn size(&self) -> usize {
        self.known.capacity() * size_of::<(u64, Writer)>()
    }
}

impl Timeline {
    /// Records that a line was logged at this time.
    pub fn pass(&mut self, time: Time) {
        self.end = Time::later_of(self.end, Some(time));
    }

    pub fn mark_cluster_up(&mut self, time: Option<Time>) {
        self.cluster_came_up = true;
        self.cluster_up_at = Time::later_of(self.cluster_up_at, time);
    }

    /// Adds the writers of a log that has been read to its end.
    pub fn add(&mut self, writers: Writers) {
        self.progress += writers.progress;
        self.writers.extend(writers.known.into_iter().take(MAX_WRITERS - self.writers.len()));
    }

    pub fn ever_came_up(&self, at: Position) -> bool {
        self.writer(at).success.is_some()
    }

    pub fn came_up_after(&self, at: Position) -> bool {
        self.writer(at).success > Some(at.line)
    }

    pub fn kept_running_after(&self, at: Position) -> bool {
        self.writer(at).progress > Some(at.line)
    }

    /// Whether the cluster came up, and did so before `at` as far as the timestamps show.
    pub fn cluster_was_up_at(&self, at: Position) -> bool {
        self.cluster_came_up && between(self.cluster_up_at, at.time) != Some(Duration::ZERO)
    }

    /// How long after the latest start, of its writer or of a node, this line was logged.
    pub fn time_since_start(&self, at: Position) -> Duration {
        let since_node = between(self.cluster_up_at, at.time).filter(|since| !since.is_zero());
        between(self.writer(at).began, at.time).unwrap_or_default().min(since_node.unwrap_or(Duration::MAX))
    }

    /// Whether the writer later reported success, or the logs continue well past the next expected repeat.
    pub fn has_cleared(&self, episode: &Episode) -> bool {
        const BRIEF: Duration = Duration::from_secs(120);
        let writer = self.writer(episode.last);
        // Logs may be in different time zones, so another writer's clock can only end a brief episode.
        let end = if episode.length() < Some(BRIEF) { self.end } else { writer.latest };
        writer.success.max(writer.ready) > Some(episode.last.line)
            || between(episode.last.time, end) > Some(MIN_QUIET_PERIOD.max(episode.longest_pause * 3))
    }

    fn writer(&self, at: Position) -> Writer {
        self.writers.get(&at.writer).copied().unwrap_or_default()
    }
}

impl Episode {
    pub fn new(at: Position) -> Self {
        Self { last: at, repeats: 1, began: at.time, longest_pause: Duration::ZERO }
    }

    pub fn extend(&mut self, at: Position) {
        let pause = between(self.last.time, at.time).unwrap_or_default();
        let has_come_up_since = at.up_since > self.last.up_since;
        *self = if has_come_up_since || pause > MAX_PAUSE {
            Self::new(at)
        } else {
            let longest_pause = self.longest_pause.max(pause);
            Self { last: at, repeats: self.repeats + 1, began: self.began.or(at.time), longest_pause }
        };
    }

    /// `None` if the log has no timestamps.
    pub fn length(&self) -> Option<Duration> {
        between(self.began, self.last.time)
    }

    pub fn is_after_start_up(&self) -> bool {
        self.last.up_since.is_some()
    }
}

fn between(earlier: Option<Time>, later: Option<Time>) -> Option<Duration> {
    Some(later?.since(earlier?))
}
