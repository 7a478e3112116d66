//! One thing that a program said, and whether it is a failure.

use std::time::Duration;

use super::run;
use crate::triage::catalog::{self, Normal};
use crate::triage::component::{self, Layer};
use crate::triage::failure::{Failure, Kind};
use crate::triage::findings::{Judged, Noise, Position, Rank, Setting};
use crate::triage::pattern::pattern;
use crate::triage::routine::{Routine, routine};
use crate::triage::syntax::record::Level;
use crate::triage::syntax::{escapes, fields, plain};
use crate::triage::text::shorten;

const LONGEST: usize = 8 * 1024;
/// How long what `noise.yaml` lists as normal at first stays so, unless a recording shows it for longer.
const START_UP: Duration = Duration::from_secs(120);

/// How it was said.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Voice {
    Logged(Level),
    /// Printed by a tool as it gave up.
    LastWords,
    /// Known to be a failed command's output.
    Output,
    /// Has no level, and may be the reporter's own words.
    Remark,
}

pub struct Statement {
    pub text: String,
    pub voice: Voice,
    pub program: Option<String>,
    pub caller: String,
    pub at: Position,
    pub setting: Setting,
    /// An event that kubectl shows to have outlasted any start-up.
    pub is_old_event: bool,
    /// The tool printed its stack or its usage next.
    pub ends_its_run: bool,
    /// A phase's error that ends in a colon goes on in the paragraphs below them.
    pub is_heading: bool,
}

pattern!(FIELD = r#"^[\w.]+=["<]"#);
pattern!(
    /// The command's output follows on the next line.
    ENDS_IN_A_COMMAND = r#"exec(?:ute)? command: .*"$"#
);

impl Statement {
    pub fn new(text: &str, voice: Voice, program: Option<&str>, at: Position) -> Self {
        let text = shorten(text, LONGEST).into_owned();
        let is_heading = voice == Voice::LastWords && text.starts_with("error execution phase") && text.ends_with(':');
        Self {
            text,
            voice,
            program: program.map(str::to_owned),
            caller: String::new(),
            at,
            setting: Setting::Ordinary,
            is_old_event: false,
            ends_its_run: false,
            is_heading,
        }
    }

    /// Whether klog has opened a value of several lines, and not yet closed it.
    pub fn is_in_block(&self) -> bool {
        let opened = || self.text.ends_with("=<") || self.text.contains("=< ") && !self.text.contains(" >");
        matches!(self.voice, Voice::Logged(_)) && self.text.len() < LONGEST && opened()
    }

    /// Whether a line with no header of its own is the rest of this one.
    pub fn continues_with(&self, next: &str) -> bool {
        // A pager ends a line that it cut with `>`.
        let is_unfinished = self.text.ends_with(':')
            || ENDS_IN_A_COMMAND.is_match(&self.text)
            || escapes::has_open_quote(&self.text) && !self.text.ends_with('>');
        let is_reason = self.is_heading && plain::is_program_complaint(next);
        self.voice != Voice::Remark && self.text.len() < LONGEST && (is_unfinished || is_reason || FIELD.is_match(next))
    }

    pub fn append(&mut self, next: &str) {
        self.text.push(' ');
        self.text.push_str(&shorten(next, LONGEST));
    }

    /// Puts this message in front of the error that it wraps.
    pub fn wrapping(self, inner: Self) -> Self {
        let text = shorten(&format!("{}: {}", self.text, inner.text), LONGEST).into_owned();
        Self { text, ..inner }
    }

    pub fn is_last_words(&self) -> bool {
        matches!(self.voice, Voice::LastWords | Voice::Logged(Level::Fatal))
    }

    pub fn message(&self) -> String {
        let is_structured = matches!(self.voice, Voice::Logged(_)) || self.text.starts_with('"');
        if is_structured { fields::message(&self.text) } else { self.text.trim_end_matches('`').to_owned() }
    }

    pub fn judge(&self) -> Option<Judged> {
        let message = self.message();
        let has_died = self.is_last_words()
            || matches!(self.voice, Voice::Logged(Level::Error | Level::Unknown)) && plain::precedes_exit(&message);
        let mut failure = Failure::new(if has_died { Kind::Fatal } else { Kind::Error }, &message, Vec::new());
        if failure.essence.is_empty() {
            return None;
        }
        if matches!(self.voice, Voice::Logged(_)) {
            const MOST_PARTICULARS: usize = 4;
            let particulars = fields::particulars(&self.text).take(MOST_PARTICULARS);
            particulars.for_each(|(key, value)| failure.distinguish_by(key, value));
        }
        let normal = catalog::when_normal(&failure.message);
        let is_transient = match normal {
            Some(Normal::Always) if !has_died => {
                let must_clear = self.voice == Voice::Logged(Level::Error) && catalog::must_clear(&failure.message);
                let (rank, noise) = (Rank::Warning, Noise::IfCleared(START_UP));
                return must_clear.then_some(Judged {
                    failure,
                    rank,
                    noise,
                    setting: self.setting,
                    is_recoverable: false,
                });
            }
            Some(Normal::AtFirst) => !has_died,
            Some(Normal::AtFirstEvenIfFatal) => true,
            _ => false,
        };
        let is_daemon_death = has_died && self.voice != Voice::LastWords;
        let symptom = catalog::symptom_of(&failure.message).filter(|(symptom, _)| {
            failure.cause.is_none()
                && (!is_daemon_death || symptom.fatal)
                && self.voice != Voice::Logged(Level::Info)
                && !(symptom.generic && matches!(self.voice, Voice::Logged(_)))
        });
        let rank = match (symptom, self.voice) {
            _ if self.program.as_deref().is_some_and(component::is_bystander) => {
                failure.kind = Kind::Error;
                (has_died || plain::is_program_complaint(&message)).then_some(Rank::Hint)?
            }
            (Some((symptom, detail)), _) => {
                failure.mark_as(symptom, &detail);
                if symptom.generic && !symptom.killed { Rank::Vague } else { Rank::Symptom }
            }
            (_, Voice::Logged(Level::Info)) if plain::speaks_of_trouble(&message) => Rank::Warning,
            (_, Voice::Logged(Level::Info)) => return None,
            (_, Voice::Logged(Level::Warning)) if is_transient => Rank::Warning,
            _ if is_transient && self.is_old_event => Rank::Persistent,
            _ if is_transient => Rank::Transient,
            _ if has_died => Rank::LastWords,
            _ if failure.cause.is_some() => Rank::KnownError,
            (_, Voice::Logged(Level::Error)) => Rank::Error,
            (_, Voice::Logged(Level::Warning)) if plain::speaks_of_trouble(&message) => Rank::Warning,
            (_, Voice::Logged(_)) if plain::speaks_of_trouble(&message) => Rank::Hint,
            (_, Voice::Output) => Rank::Hint,
            (_, Voice::Remark) if plain::is_program_complaint(&message) => Rank::Hint,
            _ => return None,
        };
        let rank = if self.is_aftermath(&failure) { Rank::Aftermath } else { rank };
        let is_survived_record = matches!(self.voice, Voice::Logged(_)) && failure.kind == Kind::Error;
        let noise = match normal {
            _ if is_transient => Noise::AtFirst(match routine(&failure.message) {
                Some(Routine::AtFirst(recorded)) => recorded.max(START_UP),
                _ => START_UP,
            }),
            Some(Normal::IfOvercome) => Noise::IfOvercome,
            _ if is_survived_record && failure.cause.is_none() => Noise::IfRecorded,
            _ => Noise::Never,
        };
        let is_recoverable = self.is_recoverable(&failure);
        Some(Judged { failure, rank, noise, setting: self.setting, is_recoverable })
    }

    /// A job that has failed may go on to print the logs that say why.
    fn is_aftermath(&self, failure: &Failure) -> bool {
        let is_daemons = || {
            let component = component::guess(&format!("{} {}", self.caller, failure.message));
            component.and_then(Layer::of).is_some()
                || plain::is_daemons_exit(&failure.message)
                || self.voice == Voice::Logged(Level::Fatal) && !self.caller.is_empty()
        };
        self.setting == Setting::Aftermath
            && failure.cause.is_none()
            && failure.symptom.is_none_or(|symptom| symptom.generic || plain::is_clients_lookup(&failure.message))
            && !is_daemons()
    }

    fn is_recoverable(&self, failure: &Failure) -> bool {
        let message = &failure.message;
        match (self.setting, self.voice) {
            (Setting::Probe, _) => true,
            (Setting::FailedCommand | Setting::Aftermath, _) => false,
            _ if self.ends_its_run || run::is_final_words(message) || plain::is_daemons_exit(message) => false,
            // klog names its caller, and crictl's and nerdctl's logger does not.
            (_, Voice::Logged(Level::Fatal)) if !self.caller.is_empty() => false,
            (_, Voice::Logged(_)) => plain::is_failed_lookup(message),
            _ => failure.crash_looping_container().is_none(),
        }
    }
}
