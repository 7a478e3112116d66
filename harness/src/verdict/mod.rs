//! What became of a case.

mod blame;
mod routine;
mod search;
#[cfg(test)]
mod tests;
mod watch;

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use search::Search;
pub use watch::{WATCH_FOR_A_DEATH, Watch};

use crate::evidence::LifeId;
use crate::triage::Failure;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Reproduced,
    NotReproduced,
    FailedDifferently,
    Skipped,
    Error,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Reproduced => "reproduced",
            Self::NotReproduced => "not-reproduced",
            Self::FailedDifferently => "failed-differently",
            Self::Skipped => "skipped",
            Self::Error => "error",
        })
    }
}

/// How the steps of a case came to an end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Completed,
    /// The watch had seen enough.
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

impl Ending {
    fn failed_step(self) -> Option<LifeId> {
        match self {
            Self::Exited { step, .. } | Self::TimedOut { step, .. } => Some(step),
            Self::Completed | Self::Stopped => None,
        }
    }
}

#[derive(Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    /// What best explains the verdict: a cause where the logs hold one, else the symptom.
    pub failure: Option<Failure>,
    /// The other errors that the same step or dead component ended with, in the order of their messages.
    pub further: Vec<Failure>,
    /// The node whose log holds the failure.
    pub node: Option<String>,
    /// Why the case ended, in a phrase.
    pub ended: String,
    /// A line that shows each expected pattern, normalised.
    pub expected: Vec<String>,
    /// The expected patterns that no line showed.
    pub missing: Vec<String>,
}
