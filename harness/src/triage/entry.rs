//! One line of a log, taken by itself.

use super::catalog::{self, Normal};
use super::normalise::normalise;
use super::routine::{Routine, routine};
use super::syntax::plain::{self, Plain};
use super::syntax::record::{self, Level};
use super::syntax::{go, prefix};
use super::text::{head, tidy};

const LONGEST: usize = 8 * 1024;

pub struct Entry {
    /// Normalised.
    pub message: String,
    /// Whether it could be telling of trouble. Only a logger's plain information cannot.
    pub is_complaint: bool,
    /// Whether a process says this as it gives up.
    pub is_fatal: bool,
    has_level: bool,
}

impl Entry {
    pub fn read(line: &str) -> Self {
        let line = tidy(head(line, LONGEST));
        let text = prefix::peel(&line).text;
        let level = record::parse(text).map(|record| record.level);
        let message = normalise(&super::scan::message_of(&line));
        let is_fatal = match level {
            Some(level) => level == Level::Fatal || plain::precedes_exit(&message),
            None => matches!(plain::classify(text), Plain::LastWords(_)) || go::crash_start(text).is_some(),
        };
        let is_complaint = level != Some(Level::Info) || plain::speaks_of_trouble(&message);
        Self { message, is_complaint, is_fatal, has_level: level.is_some() }
    }

    /// While a cluster comes up, the known kinds of noise count too: no recording has every race of every release.
    pub fn routine(&self, is_coming_up: bool) -> Option<Routine> {
        if self.is_fatal {
            return None;
        }
        match (routine(&self.message), catalog::when_normal(&self.message).filter(|_| self.has_level)) {
            (Some(_), Some(Normal::Always)) => Some(Routine::Always),
            (None, Some(Normal::Always | Normal::AtFirst)) if is_coming_up => Some(Routine::UNRECORDED),
            (recorded, _) => recorded,
        }
    }
}
