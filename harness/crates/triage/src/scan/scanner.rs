use foldhash::HashMap;

use super::event::{Crash, Event, Logged, MessageKey, Source};
use crate::component;
use crate::failure::Failure;
use crate::findings::{Findings, Noise, Occurrence, Rank, RunContext};
use crate::report::Triage;
use crate::signature::Signature;
use crate::text::truncate;
use crate::versions::Versions;

pub const MAX_CACHED: usize = 50_000;
pub const MAX_PROSE_LEN: usize = 256 * 1024;

/// Gathers the findings of any number of logs, from the events of one log after another.
#[derive(Default)]
pub struct Scanner {
    findings: Findings,
    versions: Versions,
    /// Listed after the versions that programs printed, which are more reliable.
    prose_versions: Versions,
    prose: String,
    /// How each message was classified, so that a repeat need not be normalised again.
    cache: HashMap<MessageKey, Option<(Signature, Rank)>>,
    source: Source,
    /// The latest error in a journal. It becomes fatal if systemd now reports that its program exited.
    last_error: Option<LastError>,
    pub log_count: usize,
}

struct LastError {
    program: String,
    writer: u64,
    signature: Signature,
}

impl Scanner {
    pub fn apply(&mut self, event: Event) {
        match event {
            Event::Start(source) => {
                (self.source, self.last_error) = (*source, None);
                self.log_count += 1;
            }
            Event::Clock(time) => self.findings.timeline.pass(time),
            Event::ClusterUp(time) => self.findings.timeline.mark_cluster_up(time),
            Event::Message(mut logged) => {
                if let Some(signature) = self.record(&mut logged)
                    && let Some(program) = logged.message.program.filter(|name| name != "systemd")
                {
                    self.last_error = Some(LastError { program, writer: logged.message.at.writer, signature });
                }
            }
            Event::DumpOpened => self.last_error = None,
            Event::Crash(crash) => {
                let Crash { failure, program, at } = *crash;
                let (rank, noise, context) = (Rank::Crash, Noise::Never, RunContext::Ordinary);
                let occurrence = Occurrence { failure, rank, noise, context, is_recoverable: false };
                self.findings.add(occurrence, at, |failure| self.source.attribute(failure, program.as_deref(), ""));
            }
            Event::KeptRunning(writer) => drop(self.last_error.take_if(|error| error.writer == writer)),
            Event::UnitExit(unit) => {
                if let Some(error) = self.last_error.take_if(|error| error.program.starts_with(&*unit))
                    && let Some(finding) = self.findings.kept.get_mut(&error.signature)
                {
                    finding.mark_fatal();
                }
            }
            Event::Excuse(excuse) => excuse.apply(&mut self.findings),
            Event::Version(product, version) => self.versions.add(product, version.into()),
            Event::VersionInProse(product, version) => self.prose_versions.add(product, version.into()),
            Event::Prose(line) if self.prose.len() < MAX_PROSE_LEN => self.prose.extend([&line, "\n"]),
            Event::Prose(_) => {}
            Event::End(writers) => self.findings.timeline.add(*writers),
        }
    }

    pub fn finish(self) -> Triage {
        let is_export = self.log_count > 1 && self.source.file.is_some();
        let versions = self.versions.followed_by(self.prose_versions);
        Triage { versions, prose: self.prose, ..self.findings.ranked(is_export) }
    }

    /// Records the message if it is a failure, and returns its signature.
    fn record(&mut self, Logged { message, key, classified }: &mut Logged) -> Option<Signature> {
        if let Some(&known) = self.cache.get(key) {
            let (signature, rank) = known?;
            if self.findings.repeat(signature, rank, message.at) {
                return Some(signature);
            }
        }
        let occurrence = classified.take().map_or_else(|| message.classify(), |ahead| ahead.map(|boxed| *boxed));
        let known = occurrence.map(|occurrence| {
            let known = (occurrence.failure.signature, occurrence.rank);
            let (program, caller) = (message.program.as_deref(), &message.caller);
            self.findings.add(occurrence, message.at, |failure| self.source.attribute(failure, program, caller));
            known
        });
        if self.cache.len() == MAX_CACHED {
            self.cache.clear();
        }
        self.cache.insert(*key, known);
        known.map(|(signature, _)| signature)
    }
}

impl Source {
    fn attribute(&self, failure: &mut Failure, program: Option<&str>, caller: &str) {
        let by_cause = || failure.cause.and_then(|cause| cause.component.as_deref());
        let by_text = || component::guess(&format!("{caller} {} {}", failure.message, failure.frames.join(" ")));
        let component = program.or(self.component.as_deref()).or_else(by_text).or_else(by_cause);
        failure.component = truncate(component.unwrap_or(component::UNKNOWN), 64).to_owned();
        failure.file.clone_from(&self.file);
    }
}
