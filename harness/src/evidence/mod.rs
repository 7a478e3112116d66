//! Everything that a case's nodes log, kept in memory for the verdict and on disk for people.

mod folder;
mod journal;
mod logs;
mod pods;
mod recording;
pub mod search;
mod stall;
mod timeline;
mod trace;
mod transcript;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

pub use folder::{Folder, LogFile};
use jiff::{SignedDuration, Timestamp};
pub use journal::Journal;
pub use logs::{
    Ending, HEALTH_LIMIT, HealthCheck, HealthProblem, Line, Logs, Origin, ProcessRun, ProcessRunId, StepRun, between,
};
pub use pods::PodLog;
pub use search::Search;
pub use stall::{Activity, Stall};
pub use timeline::Moment;
pub use trace::is_trace;
pub use transcript::Transcript;

/// A handle that the tasks following a case's nodes share.
#[derive(Clone)]
pub struct Evidence {
    logs: Arc<Mutex<Logs>>,
    /// The phases of the case so far. Each lasts until the next begins.
    phases: Arc<Mutex<Vec<(String, Instant)>>>,
    /// How far the nodes' clock is ahead of ours, as when the engine runs in a virtual machine or elsewhere.
    skew: Arc<OnceLock<SignedDuration>>,
    pub folder: Folder,
}

impl Evidence {
    pub fn new(folder: Folder) -> Self {
        Self { logs: Arc::default(), phases: Arc::default(), skew: Arc::default(), folder }
    }

    /// Locks the logs, and sets their clock to the present.
    pub fn logs(&self) -> MutexGuard<'_, Logs> {
        let mut logs = self.logs.lock().unwrap_or_else(PoisonError::into_inner);
        logs.now = Timestamp::now() + self.skew.get().copied().unwrap_or_default();
        logs
    }

    /// Learns the skew from the `node_time` that a node has just reported.
    pub fn set_clock(&self, asked_at: Timestamp, node_time: Timestamp) {
        let answered_at = Timestamp::now();
        if !(asked_at..=answered_at).contains(&node_time) {
            let _ = self.skew.set(node_time.duration_since(answered_at));
        }
    }
}
