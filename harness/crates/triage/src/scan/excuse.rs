//! Excuses the errors that a run turns out to have survived.

use crate::findings::{Findings, Position, Rank, RunContext};
use crate::syntax::plain;

/// It applies to what the writer at `at` has logged from line `since` on.
pub struct Excuse {
    pub reason: Reason,
    pub at: Position,
    pub since: u64,
}

pub enum Reason {
    /// A script went on to start a tool.
    ToolStarted,
    /// The tool that started at this line finished successfully.
    Succeeded { started_at: u64 },
    /// Ansible's recap shows no failure.
    PlaySucceeded,
}

impl Excuse {
    pub fn apply(&self, findings: &mut Findings) {
        for finding in findings.logged_since(self.at.writer, self.since) {
            let message = &finding.failure.message;
            match self.reason {
                Reason::ToolStarted if finding.is_recoverable && plain::CLIENT_LOOKUP.is_match(message) => {
                    finding.demote_failed_lookup();
                }
                // Before the tool started, only probes and lookups are excused. Any other error was a failed attempt.
                Reason::Succeeded { started_at } if finding.is_recoverable => {
                    finding.was_recovered_from |= finding.last.line > started_at
                        || finding.context == RunContext::Probe
                        || plain::FAILED_LOOKUP.is_match(message);
                }
                Reason::PlaySucceeded if finding.last.line < self.at.line => {
                    finding.was_recovered_from |= finding.rank != Rank::Crash;
                }
                _ => {}
            }
        }
    }
}
