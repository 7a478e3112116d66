//! Looking for lines in logs that are still growing, whatever they mean.

use crate::evidence::{Life, Logs};
use crate::plan::{Lines, Pattern};

pub struct Search<'a> {
    wanted: &'a Lines,
    /// How many lines of each life have been looked at.
    read: Vec<usize>,
    missing: Vec<&'a Pattern>,
}

impl<'a> Search<'a> {
    pub fn new(wanted: &'a Lines) -> Self {
        Self { wanted, read: Vec::new(), missing: wanted.patterns.iter().collect() }
    }

    /// A search of logs that grow no more.
    pub fn through(wanted: &'a Lines, logs: &Logs) -> Self {
        let mut search = Self::new(wanted);
        search.advance(logs);
        search
    }

    pub fn advance(&mut self, logs: &Logs) {
        self.read.resize(logs.lives().count(), 0);
        for ((_, life), read) in logs.lives().zip(&mut self.read) {
            if is_meant(self.wanted, life) {
                self.missing.retain(|pattern| !life.lines_after(*read).any(|line| shows(pattern, &line.text)));
            }
            *read = life.heard();
        }
    }

    pub fn is_complete(&self) -> bool {
        self.missing.is_empty()
    }

    pub fn has_found_any(&self) -> bool {
        self.missing.len() < self.wanted.patterns.len()
    }
}

pub fn is_meant(wanted: &Lines, life: &Life) -> bool {
    wanted.log.as_ref().is_none_or(|log| life.is_called(log))
        && wanted.node.as_ref().is_none_or(|node| *node == life.node)
}

/// Structured logging escapes the quotes in a message, which people copy from wherever they were not.
pub fn shows(pattern: &Pattern, line: &str) -> bool {
    pattern.is_in(line) || (line.contains('\\') && pattern.is_in(&line.replace('\\', "")))
}
