//! Everything that a case's nodes say, kept in memory for the verdict and on disk for people.

mod folder;
mod journal;
mod logs;
mod pods;
mod recording;
mod timeline;
mod trace;
mod transcript;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use jiff::{SignedDuration, Timestamp};

pub use folder::{Folder, LogFile};
pub use journal::Journal;
pub use logs::{Ending, HealthCheck, HealthProblem, Life, LifeId, Line, Logs, Origin, StepRun, between};
pub use pods::PodLog;
pub use timeline::Moment;
use timeline::Timeline;
pub use trace::is_trace;
pub use transcript::Transcript;

/// A handle that the tasks following a case's nodes share.
#[derive(Clone)]
pub struct Evidence {
    logs: Arc<Mutex<Logs>>,
    timeline: Arc<Mutex<Timeline>>,
    /// How far the nodes' clock is ahead of ours, as when the engine runs in a virtual machine or elsewhere.
    skew: Arc<OnceLock<SignedDuration>>,
    pub folder: Folder,
}

impl Evidence {
    pub fn new(folder: Folder) -> Self {
        Self { logs: Arc::default(), timeline: Arc::default(), skew: Arc::default(), folder }
    }

    /// With their clock set to the present.
    pub fn logs(&self) -> MutexGuard<'_, Logs> {
        let mut logs = self.logs.lock().unwrap_or_else(PoisonError::into_inner);
        logs.now = Timestamp::now() + self.skew.get().copied().unwrap_or_default();
        logs
    }

    /// Takes in the time that a node has just `told`, when it was `asked`.
    pub fn set_clock(&self, asked: Timestamp, told: Timestamp) {
        let answered = Timestamp::now();
        if !(asked..=answered).contains(&told) {
            let _ = self.skew.set(told.duration_since(answered));
        }
    }

    /// Begins the next phase of the case.
    pub fn enter(&self, phase: impl Into<String>) {
        let phase = phase.into();
        tracing::info!("{phase}");
        self.timeline().enter(phase);
    }

    pub fn moments(&self) -> Vec<Moment> {
        self.timeline().moments(&self.logs())
    }

    fn timeline(&self) -> MutexGuard<'_, Timeline> {
        self.timeline.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
