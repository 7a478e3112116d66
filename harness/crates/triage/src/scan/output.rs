//! Turns what one log shows into events, leaving out those that would change nothing.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::event::{Emit, Event, Source};
use super::excuse::Excuse;
use super::message::LogMessage;
use super::scanner::MAX_PROSE_LEN;
use crate::findings::{Milestone, Position, Writers};
use crate::syntax::clock::Time;
use crate::text::truncate;
use crate::versions;

const MAX_PROSE_LINE_LEN: usize = 2048;

/// Tells a log from the others of its input.
#[derive(Clone, Copy, Hash)]
pub enum LogId {
    /// How many logs came before it.
    InTurn(usize),
    /// The place of its file in a folder.
    Ahead(usize),
}

pub struct Output<'a> {
    emit: Emit<'a>,
    id: LogId,
    writers: Writers,
    clock: Option<Time>,
    /// A writer that is already known to have kept running since the last message.
    running: Option<u64>,
    prose_len: usize,
}

impl<'a> Output<'a> {
    pub fn start(emit: Emit<'a>, id: LogId, source: Source) -> Self {
        emit(Event::Start(Box::new(source)));
        Self { emit, id, writers: Writers::default(), clock: None, running: None, prose_len: 0 }
    }

    pub fn end(self) {
        (self.emit)(Event::End(Box::new(self.writers)));
    }

    pub fn emit(&mut self, event: Event) {
        (self.emit)(event);
    }

    /// Records that the program logged a line.
    pub fn advance(&mut self, program: Option<&str>, line: u64, time: Option<Time>, is_progress: bool) -> Position {
        if let Some(time) = time.filter(|time| self.clock.replace(*time) != Some(*time)) {
            self.emit(Event::Clock(time));
        }
        self.writers.advance(FixedState::default().hash_one((self.id, program)), line, time, is_progress)
    }

    pub fn reach(&mut self, milestone: Milestone, at: Position) {
        if milestone == Milestone::ClusterUp {
            self.emit(Event::ClusterUp(at.time));
        }
        self.writers.reach(milestone, at);
    }

    pub fn message(&mut self, message: LogMessage) {
        self.running = None;
        self.emit(Event::message(message));
    }

    pub fn kept_running(&mut self, writer: u64) {
        if self.running.replace(writer) != Some(writer) {
            self.emit(Event::KeptRunning(writer));
        }
    }

    pub fn excuse(&mut self, excuse: Excuse) {
        self.emit(Event::Excuse(Box::new(excuse)));
    }

    pub fn versions_in(&mut self, line: &str) {
        versions::find(line, |product, version| self.emit(Event::Version(product, version.into())));
    }

    /// Takes a line that is no log record, and that a person may have written.
    pub fn prose(&mut self, line: &str) {
        versions::find_in_prose(line, |product, version| self.emit(Event::VersionInProse(product, version.into())));
        if self.prose_len < MAX_PROSE_LEN {
            let line = truncate(line, MAX_PROSE_LINE_LEN);
            self.prose_len += line.len() + 1;
            self.emit(Event::Prose(line.into()));
        }
    }
}
