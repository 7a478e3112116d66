//! Searching logs that are still growing for some lines.

use kuberepro_scenario::plan::{Lines, Pattern};

use crate::evidence::{Logs, Origin, ProcessRun};

pub struct Search<'a> {
    wanted: &'a Lines,
    /// Lines that were logged before this step began are ignored.
    from_step: Option<usize>,
    /// How many lines of each process have been looked at.
    read: Vec<usize>,
    missing: Vec<&'a Pattern>,
}

impl<'a> Search<'a> {
    pub fn new(wanted: &'a Lines) -> Self {
        Self::from_step(wanted, None)
    }

    pub fn from_step(wanted: &'a Lines, from_step: Option<usize>) -> Self {
        Self { wanted, from_step, read: Vec::new(), missing: wanted.patterns.iter().collect() }
    }

    /// A search of logs that are complete.
    pub fn through(wanted: &'a Lines, logs: &Logs) -> Self {
        let mut search = Self::new(wanted);
        search.advance(logs);
        search
    }

    pub fn advance(&mut self, logs: &Logs) {
        self.read.resize(logs.processes().count(), 0);
        for ((_, process), read) in logs.processes().zip(&mut self.read) {
            if selects(self.wanted, process) {
                let lines = process.lines_after(*read);
                let lines = lines.filter(|line| self.from_step.is_none() || logs.step_at(line.at) >= self.from_step);
                self.missing.retain(|pattern| !lines.clone().any(|line| shows(pattern, &line.text)));
            }
            *read = process.line_count();
        }
    }

    pub fn is_complete(&self) -> bool {
        self.missing.is_empty()
    }

    pub fn first_found(&self) -> Option<&'a Pattern> {
        self.wanted.patterns.iter().find(|pattern| !self.missing.iter().any(|missing| std::ptr::eq(*missing, *pattern)))
    }
}

pub fn selects(wanted: &Lines, process: &ProcessRun) -> bool {
    !matches!(process.origin, Origin::Retries(_))
        && wanted.log.as_ref().is_none_or(|log| process.is_named(log))
        && wanted.node.as_ref().is_none_or(|node| *node == process.node)
}

/// Structured logging escapes the quotes in a message, and people copy the message from where they are not escaped.
pub fn shows(pattern: &Pattern, line: &str) -> bool {
    pattern.is_in(line) || (line.contains('\\') && pattern.is_in(&line.replace('\\', "")))
}
