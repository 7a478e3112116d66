//! Reading logs line by line, and noting what in them is a failure.

mod dump;
mod log;
mod run;
mod shape;
mod statement;

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

pub use log::Log;

use self::dump::Dump;
use self::statement::{Statement, Voice};
use super::failure::Failure;
use super::findings::{Findings, Judged, Noise, Position, Rank, Setting};
use super::signature::Signature;
use super::syntax::clock::Time;
use super::syntax::{fields, prefix, record};
use super::text::{head, tidy};
use super::versions::Versions;
use super::{Triage, component};

const MOST_SHAPES: usize = 50_000;

/// What is known of a log before it is read.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub file: Option<String>,
    pub component: Option<String>,
}

/// All that a statement's judgement depends on.
#[derive(PartialEq, Eq, Hash)]
struct Shape {
    voice: Voice,
    setting: Setting,
    is_old_event: bool,
    words: u64,
}

/// Gathers the findings of any number of logs.
#[derive(Default)]
pub struct Scanner {
    findings: Findings,
    versions: Versions,
    /// These go after those that programs gave, which are surer.
    typed_versions: Versions,
    /// What became of each shape of statement that has been judged.
    shapes: HashMap<Shape, Option<(Signature, Rank)>>,
    origin: Origin,
    logs: usize,
}

impl Scanner {
    pub fn open(&mut self, origin: Origin) -> Log<'_> {
        self.origin = origin;
        self.logs += 1;
        Log::new(self)
    }

    pub fn finish(self) -> Triage {
        let is_export = self.logs > 1 && self.origin.file.is_some();
        let (failures, omitted) = self.findings.ranked(is_export);
        Triage { failures, versions: self.versions.followed_by(self.typed_versions), omitted, warnings: Vec::new() }
    }

    pub fn notice_versions(&mut self, line: &str) {
        self.versions.notice(line);
    }

    fn advance(&mut self, program: Option<&str>, line: u64, time: Option<Time>, is_progress: bool) -> Position {
        let writer = BuildHasherDefault::<DefaultHasher>::new().hash_one((self.logs, program));
        self.findings.timeline.advance(writer, line, time, is_progress)
    }

    fn hear(&mut self, statement: &Statement) -> Option<Signature> {
        let Statement { voice, setting, is_old_event, at, .. } = *statement;
        let shape =
            Shape { voice, setting, is_old_event, words: shape::of(&statement.text, statement.is_last_words()) };
        if let Some(&known) = self.shapes.get(&shape) {
            let (signature, rank) = known?;
            if self.findings.repeat(signature, rank, at) {
                return Some(signature);
            }
        }
        let known = statement.judge().map(|judged| {
            let failure = self.attribute(judged.failure, statement.program.as_deref(), &statement.caller, at.line);
            let known = (failure.signature, judged.rank);
            self.findings.add(Judged { failure, ..judged }, at);
            known
        });
        if self.shapes.len() == MOST_SHAPES {
            self.shapes.clear();
        }
        self.shapes.insert(shape, known);
        known.map(|(signature, _)| signature)
    }

    fn close_dump(&mut self, mut dump: Dump) {
        let (program, line) = (dump.program.take(), dump.line);
        if let Some(crash) = dump.finish() {
            let failure = self.attribute(crash, program.as_deref(), "", line);
            let at = self.advance(program.as_deref(), line, None, false);
            let (rank, noise, setting) = (Rank::Crash, Noise::Never, Setting::Ordinary);
            self.findings.add(Judged { failure, rank, noise, setting, is_recoverable: false }, at);
        }
    }

    fn attribute(&self, failure: Failure, program: Option<&str>, caller: &str, line: u64) -> Failure {
        let by_cause = || failure.cause.and_then(|cause| cause.component.as_deref());
        let by_clues = || component::guess(&format!("{caller} {} {}", failure.message, failure.frames.join(" ")));
        let component = program.or(self.origin.component.as_deref()).or_else(by_clues).or_else(by_cause);
        let component = head(component.unwrap_or(component::UNKNOWN), 64);
        Failure { line, file: self.origin.file.clone(), ..failure.clone().by(component) }
    }
}

/// What a line says, whatever its level.
pub fn message_of(line: &str) -> String {
    let line = tidy(line);
    let text = prefix::peel(&line).text;
    record::parse(text).map_or_else(|| text.to_owned(), |record| fields::message(record.body))
}
