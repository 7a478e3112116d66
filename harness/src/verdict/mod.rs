//! What became of a case.

mod blame;
mod breakage;
mod control;
mod deaths;
mod expected;
mod failures;
mod harmless;
mod search;
mod sightings;
#[cfg(test)]
mod tests;
mod watch;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use control::{FailurePoint, Until};
pub use search::Search;
pub use watch::{HEALTH_LIMIT, Watch};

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
    /// The expected patterns that no line showed in a way that counts.
    pub missing: Vec<String>,
    pub point: Option<FailurePoint>,
    /// Whether a control that did not fail logged the expected lines all the same.
    pub still_shows: bool,
}

impl Judgement {
    fn new(verdict: Verdict, ended: String) -> Self {
        let (further, expected, missing) = Default::default();
        Self { verdict, failure: None, further, node: None, ended, expected, missing, point: None, still_shows: false }
    }
}
