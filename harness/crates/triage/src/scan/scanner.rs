use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use foldhash::HashMap;

use super::dump::Dump;
use super::hash;
use super::message::{LogMessage, MessageKind};
use crate::component;
use crate::failure::Failure;
use crate::findings::{Findings, Noise, Occurrence, Position, Rank, RunContext};
use crate::report::Triage;
use crate::signature::Signature;
use crate::syntax::clock::Time;
use crate::text::truncate;
use crate::versions::Versions;

const MAX_CACHED: usize = 50_000;
const MAX_PROSE_LEN: usize = 256 * 1024;
const MAX_PROSE_LINE_LEN: usize = 2048;

/// Everything that the classification of a message depends on.
#[derive(PartialEq, Eq, Hash)]
struct CacheKey {
    kind: MessageKind,
    context: RunContext,
    is_old_event: bool,
    text_hash: u64,
}

/// Gathers the findings of any number of logs.
#[derive(Default)]
pub struct Scanner {
    pub findings: Findings,
    pub versions: Versions,
    /// Listed after the versions that programs printed, which are more reliable.
    prose_versions: Versions,
    prose: String,
    /// How each message was classified, so that a repeat need not be normalised again.
    cache: HashMap<CacheKey, Option<(Signature, Rank)>>,
    /// The path and the component of the current log, where known.
    file: Option<String>,
    component: Option<String>,
    log_count: usize,
}

impl Scanner {
    pub fn start_log(&mut self, file: Option<String>, component: Option<String>) {
        (self.file, self.component) = (file, component);
        self.log_count += 1;
    }

    pub fn finish(self) -> Triage {
        let is_export = self.log_count > 1 && self.file.is_some();
        let versions = self.versions.followed_by(self.prose_versions);
        Triage { versions, prose: self.prose, ..self.findings.ranked(is_export) }
    }

    /// Takes a line that is no log record, and that a person may have written.
    pub fn read_prose(&mut self, line: &str) {
        self.prose_versions.collect_from_prose(line);
        if self.prose.len() < MAX_PROSE_LEN {
            self.prose.extend([truncate(line, MAX_PROSE_LINE_LEN), "\n"]);
        }
    }

    pub fn advance(&mut self, program: Option<&str>, line: u64, time: Option<Time>, is_progress: bool) -> Position {
        let writer = BuildHasherDefault::<DefaultHasher>::new().hash_one((self.log_count, program));
        self.findings.timeline.advance(writer, line, time, is_progress)
    }

    /// Records the message if it is a failure, and returns its signature.
    pub fn record(&mut self, message: &LogMessage) -> Option<Signature> {
        let LogMessage { kind, context, is_old_event, at, .. } = *message;
        let key = CacheKey { kind, context, is_old_event, text_hash: hash::of(&message.text, message.is_fatal()) };
        if let Some(&known) = self.cache.get(&key) {
            let (signature, rank) = known?;
            if self.findings.repeat(signature, rank, at) {
                return Some(signature);
            }
        }
        let known = message.classify().map(|occurrence| {
            let failure = self.attribute(occurrence.failure, message.program.as_deref(), &message.caller, at.line);
            let known = (failure.signature, occurrence.rank);
            self.findings.add(Occurrence { failure, ..occurrence }, at);
            known
        });
        if self.cache.len() == MAX_CACHED {
            self.cache.clear();
        }
        self.cache.insert(key, known);
        known.map(|(signature, _)| signature)
    }

    pub fn close_dump(&mut self, mut dump: Dump) {
        let (program, line) = (dump.program.take(), dump.line);
        if let Some(crash) = dump.finish() {
            let failure = self.attribute(crash, program.as_deref(), "", line);
            let at = self.advance(program.as_deref(), line, None, false);
            let (rank, noise, context) = (Rank::Crash, Noise::Never, RunContext::Ordinary);
            self.findings.add(Occurrence { failure, rank, noise, context, is_recoverable: false }, at);
        }
    }

    fn attribute(&self, failure: Failure, program: Option<&str>, caller: &str, line: u64) -> Failure {
        let by_cause = || failure.cause.and_then(|cause| cause.component.as_deref());
        let by_text = || component::guess(&format!("{caller} {} {}", failure.message, failure.frames.join(" ")));
        let component = program.or(self.component.as_deref()).or_else(by_text).or_else(by_cause);
        let component = truncate(component.unwrap_or(component::UNKNOWN), 64).to_owned();
        Failure { component, line, file: self.file.clone(), ..failure }
    }
}
