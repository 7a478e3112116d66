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

    /// Whether healthy clusters were recorded logging it.
    pub fn recorded(&self) -> Option<Routine> {
        let recorded = routine(&self.message).filter(|_| !self.is_fatal)?;
        Some(if self.noise() == Some(Normal::Always) { Routine::Always } else { recorded })
    }

    /// Whether it is a known kind of start-up noise. No recording has every race of every release.
    pub fn start_up_noise(&self) -> Option<Routine> {
        let is_noise = matches!(self.noise(), Some(Normal::Always | Normal::AtFirst));
        (is_noise && !self.is_fatal).then_some(Routine::UNRECORDED)
    }

    fn noise(&self) -> Option<Normal> {
        catalog::when_normal(&self.message).filter(|_| self.has_level)
    }
}
