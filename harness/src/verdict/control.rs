//! How far a control must go before it may stop.

use std::time::Duration;

use super::Search;
use crate::evidence::{Ending, Logs};
use crate::plan::Lines;

/// Where a case failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FailurePoint {
    /// The last step to have begun.
    pub step: usize,
    /// How long after that step's start.
    pub after: Duration,
    /// Whether the step itself failed or was cut short, rather than something that it left behind.
    pub step_failed: bool,
}

/// A control's `until` line, which its case never gets to, and the point in the control's steps where that case fails.
pub struct Until<'a> {
    search: Search<'a>,
    point: FailurePoint,
}

impl<'a> Until<'a> {
    pub fn new(lines: &'a Lines, point: FailurePoint) -> Self {
        Self { search: Search::new(lines), point }
    }

    pub fn advance(&mut self, logs: &Logs) {
        self.search.advance(logs);
    }

    /// The line alone is not enough: only the control may print it, and before the point of failure.
    pub fn is_reached(&self, logs: &Logs) -> bool {
        let FailurePoint { step, after, step_failed } = self.point;
        let Some(began) = logs.step_began(step) else { return false };
        let has_failed = logs.ending.is_some_and(|(ending, _)| ending != Ending::Completed);
        let is_over = step_failed && (has_failed || logs.step_worked(step).is_some());
        // Twice as long, since two runs never keep the same pace.
        self.search.is_complete() && (is_over || logs.since(began) >= after * 2)
    }
}
