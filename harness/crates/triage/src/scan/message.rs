//! One logged message, which may span lines, and its classification as a failure.

use std::time::Duration;

use super::run;
use crate::catalog::{self, Normal};
use crate::component::{self, Layer};
use crate::failure::{Failure, Kind};
use crate::findings::{Noise, Occurrence, Position, Rank, RunContext};
use crate::pattern::{Pattern, pattern};
use crate::routine::{Routine, routine};
use crate::syntax::record::Level;
use crate::syntax::{escapes, fields, plain};
use crate::text::shorten;

const MAX_LEN: usize = 8 * 1024;
/// How long start-up noise from `noise.yaml` counts as normal, unless a recording shows it for longer.
const START_UP: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum MessageKind {
    /// A record of a logging library, or a Kubernetes event.
    Record(Level),
    /// The error that a command-line tool exited with.
    Fatal,
    /// Known to be a failed command's output.
    CommandOutput,
    /// Has no level, and may be the reporter's own prose.
    #[default]
    Unmarked,
}

#[derive(Default)]
pub struct LogMessage {
    pub text: String,
    pub kind: MessageKind,
    pub program: Option<String>,
    pub caller: String,
    pub at: Position,
    pub context: RunContext,
    /// A Kubernetes event whose age shows that it has outlasted start-up.
    pub is_old_event: bool,
    /// The tool printed its stack or usage next, so it exited.
    pub ends_its_run: bool,
    /// A kubeadm phase error that ends in a colon, and continues after a blank line.
    pub is_heading: bool,
}

static FIELD: Pattern = pattern(r#"^[\w.]+=["<]"#);
/// minikube logs the error that it exits with as a warning.
static MINIKUBE_EXIT: Pattern = pattern(r"^\S* *Exiting due to [A-Z_]+");
/// The command's output follows on the next line.
static ENDS_IN_A_COMMAND: Pattern = pattern(r#"exec(?:ute)? command: .*"$"#);

impl LogMessage {
    pub fn new(text: &str, kind: MessageKind, program: Option<&str>, at: Position) -> Self {
        let text = shorten(text, MAX_LEN).into_owned();
        let is_heading = kind == MessageKind::Fatal && text.starts_with("error execution phase") && text.ends_with(':');
        Self { text, kind, program: program.map(str::to_owned), at, is_heading, ..Self::default() }
    }

    /// Whether this is inside a multi-line klog value, which starts with `=<` and ends with `>`.
    pub fn is_in_block(&self) -> bool {
        let opened = || self.text.ends_with("=<") || self.text.contains("=< ") && !self.text.contains(" >");
        matches!(self.kind, MessageKind::Record(_)) && self.text.len() < MAX_LEN && opened()
    }

    /// Whether the next line, which has no header, continues this message.
    pub fn continues_with(&self, next: &str) -> bool {
        // A pager ends a line that it cut with `>`.
        let is_unfinished = self.text.ends_with(':')
            || ENDS_IN_A_COMMAND.is_match(&self.text)
            || escapes::has_open_quote(&self.text) && !self.text.ends_with('>');
        let is_reason = self.is_heading && plain::is_program_error(next);
        self.kind != MessageKind::Unmarked
            && self.text.len() < MAX_LEN
            && (is_unfinished || is_reason || FIELD.is_match(next))
    }

    pub fn append(&mut self, next: &str) {
        self.text.push(' ');
        self.text.push_str(&shorten(next, MAX_LEN));
    }

    /// Puts this message in front of the error that it wraps.
    pub fn wrapping(self, inner: Self) -> Self {
        let text = shorten(&format!("{}: {}", self.text, inner.text), MAX_LEN).into_owned();
        Self { text, ..inner }
    }

    pub fn is_fatal(&self) -> bool {
        matches!(self.kind, MessageKind::Fatal | MessageKind::Record(Level::Fatal))
    }

    /// Returns `None` if the message is not a failure.
    pub fn classify(&self) -> Option<Occurrence> {
        let is_record = matches!(self.kind, MessageKind::Record(_));
        let is_structured = is_record || self.text.starts_with('"');
        let message = if is_structured { fields::message(&self.text) } else { self.text.trim_end_matches('`').into() };
        let is_fatal = self.is_fatal()
            || is_record && MINIKUBE_EXIT.is_in(&message)
            || matches!(self.kind, MessageKind::Record(Level::Error | Level::Unknown))
                && plain::PRECEDES_EXIT.is_match(&message);
        let mut failure = Failure::new(if is_fatal { Kind::Fatal } else { Kind::Error }, &message, Vec::new());
        if failure.signature_text.is_empty() {
            return None;
        }
        if is_record {
            const MAX_FIELDS: usize = 4;
            let identifying_fields = fields::identifying_fields(&self.text).take(MAX_FIELDS);
            identifying_fields.for_each(|(key, value)| failure.distinguish_by(key, value));
        }
        let listed = catalog::noise_of(&failure.message);
        let normal = listed.map(|noise| noise.normal);
        let is_transient = match normal {
            Some(Normal::Always) if !is_fatal => {
                let must_clear = self.kind == MessageKind::Record(Level::Error) && listed?.must_clear;
                let (rank, noise, context) = (Rank::Warning, Noise::IfCleared(START_UP), self.context);
                return must_clear.then_some(Occurrence { failure, rank, noise, context, is_recoverable: false });
            }
            Some(Normal::AtFirst) => !is_fatal,
            Some(Normal::AtFirstEvenIfFatal) => true,
            _ => false,
        };
        let is_daemon_exit = is_fatal && self.kind != MessageKind::Fatal;
        let symptom = catalog::symptom_of(&failure.message).filter(|(symptom, _)| {
            failure.cause.is_none()
                && (!is_daemon_exit || symptom.fatal)
                && self.kind != MessageKind::Record(Level::Info)
                && !(symptom.generic && is_record)
        });
        let rank = match (symptom, self.kind) {
            _ if self.program.as_deref().is_some_and(|program| component::HOST_SERVICES.is_match(program)) => {
                failure.kind = Kind::Error;
                (is_fatal || plain::is_program_error(&message)).then_some(Rank::PossibleError)?
            }
            _ if failure.cause.is_some_and(|cause| cause.follows_any_failure) => Rank::Persistent,
            (Some((symptom, detail)), _) => {
                failure.mark_as(symptom, &detail);
                if symptom.generic && !symptom.killed { Rank::GenericSymptom } else { Rank::Symptom }
            }
            (_, MessageKind::Record(Level::Info)) if plain::ERROR_WORDS.is_match(&message) => Rank::Warning,
            (_, MessageKind::Record(Level::Info)) => return None,
            (_, MessageKind::Record(Level::Warning)) if is_transient => Rank::Warning,
            _ if is_transient && self.is_old_event => Rank::Persistent,
            _ if is_transient => Rank::Transient,
            _ if is_fatal => Rank::Fatal,
            _ if failure.cause.is_some() => Rank::KnownError,
            (_, MessageKind::Record(Level::Error)) => Rank::Error,
            (_, MessageKind::Record(Level::Warning)) if plain::ERROR_WORDS.is_match(&message) => Rank::Warning,
            (_, MessageKind::Record(_)) if plain::ERROR_WORDS.is_match(&message) => Rank::PossibleError,
            (_, MessageKind::CommandOutput) => Rank::PossibleError,
            (_, MessageKind::Unmarked) if plain::is_program_error(&message) => Rank::PossibleError,
            _ => return None,
        };
        let rank = if self.is_clean_up_output(&failure) { Rank::AfterFailure } else { rank };
        let noise = match normal {
            _ if is_transient => Noise::AtFirst(match routine(&failure.message) {
                Some(Routine::AtFirst(recorded)) => recorded.max(START_UP),
                _ => START_UP,
            }),
            Some(Normal::IfOvercome) => Noise::IfOvercome,
            _ if is_record && failure.kind == Kind::Error && failure.cause.is_none() => Noise::IfRecorded,
            _ => Noise::Never,
        };
        let is_recoverable = self.is_recoverable(&failure);
        Some(Occurrence { failure, rank, noise, context: self.context, is_recoverable })
    }

    /// Whether this is clean-up output. A daemon's error is not: a failed job may print the logs that explain it.
    fn is_clean_up_output(&self, failure: &Failure) -> bool {
        let is_from_daemon = || {
            let component = component::guess(&format!("{} {}", self.caller, failure.message));
            component.and_then(Layer::of).is_some()
                || plain::is_daemon_exit(&failure.message)
                || self.kind == MessageKind::Record(Level::Fatal) && !self.caller.is_empty()
        };
        self.context == RunContext::AfterFailure
            && failure.cause.is_none_or(|cause| cause.follows_any_failure)
            && failure.symptom.is_none_or(|symptom| symptom.generic || plain::CLIENT_LOOKUP.is_match(&failure.message))
            && !is_from_daemon()
    }

    fn is_recoverable(&self, failure: &Failure) -> bool {
        let message = &failure.message;
        match (self.context, self.kind) {
            (RunContext::Probe, _) => true,
            (RunContext::FailedCommand | RunContext::AfterFailure, _) => false,
            _ if self.ends_its_run || run::TOOL_EXIT.is_in(message) || plain::is_daemon_exit(message) => false,
            // A caller means klog, and so a daemon. The logger of crictl and nerdctl prints none.
            (_, MessageKind::Record(Level::Fatal)) if !self.caller.is_empty() => false,
            (_, MessageKind::Record(_)) => plain::FAILED_LOOKUP.is_in(message),
            _ => failure.crash_looping_container().is_none(),
        }
    }
}
