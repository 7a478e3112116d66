//! What the logs hold of a case that cannot go on although nothing has died.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Ending, Logs, ProcessRunId};

/// What is going on in the nodes at one moment, and could still change them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Activity {
    pub at: Timestamp,
    /// The processes, units and timers that the scenario has set going.
    pub background: Vec<String>,
    /// The static pods that the API server's clients may be waiting for.
    pub starting: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stall {
    /// The step that cannot end well, or `None` if it is the cluster that cannot become healthy.
    pub step: Option<usize>,
    pub process: ProcessRunId,
    /// The error that keeps coming back.
    pub line: String,
    pub ended_early: bool,
}

impl Logs {
    /// How the steps end if the stall is not waited out.
    pub fn ending_at_stall(&self) -> Option<(Ending, Timestamp)> {
        let stalled = self.stall.as_ref()?.step.map(|step| Ending::Stalled { step: self.steps[step].process });
        self.ending.or(stalled.map(|ending| (ending, self.now)))
    }

    pub fn end_at_stall(&mut self) {
        self.ending = self.ending_at_stall();
        self.mark_ended_early();
    }

    pub fn mark_ended_early(&mut self) {
        self.stall.iter_mut().for_each(|stall| stall.ended_early = true);
    }
}
