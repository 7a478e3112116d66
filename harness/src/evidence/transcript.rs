//! The record of one step: the commands that ran, and what they printed.

use std::fmt::Display;

use super::trace::ShellTrace;
use super::{Evidence, LogFile, Origin, ProcessRunId};

pub struct Transcript {
    pub process: ProcessRunId,
    evidence: Evidence,
    file: LogFile,
    trace: ShellTrace,
}

impl Transcript {
    pub fn new(evidence: &Evidence, node: &str, log: &str, origin: Origin) -> Self {
        let name = match origin {
            Origin::Step(Some(index)) => format!("steps/{:02}-{log}.log", index + 1),
            Origin::Retries(index) => format!("steps/{:02}-retries.log", index + 1),
            _ => format!("nodes/{node}/{log}.log"),
        };
        let process = evidence.logs().begin(node, log, origin);
        Self { process, evidence: evidence.clone(), file: evidence.folder.log(&name), trace: ShellTrace::default() }
    }

    /// Commands, their trace and notes go to disk only: an expectation must never match the scenario's own text.
    pub fn command(&mut self, command: impl Display) {
        let command = command.to_string();
        command.lines().for_each(|line| self.file.line(&format!("$ {line}")));
        self.trace = ShellTrace::of(&command);
    }

    pub fn note(&mut self, note: &str) {
        self.file.line(&format!("# {note}"));
    }

    pub fn output(&mut self, line: &str) {
        self.file.line(line);
        if !self.trace.repeats(line) {
            self.evidence.logs().print(self.process, line);
        }
    }
}
