//! One finding in a log.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::catalog::{self, Cause, Symptom};
use super::normalise::{normalise, restore};
use super::signature::{self, Signature};
use super::syntax::go;
use super::text::shorten;
use super::{component, scan};

const LONGEST_MESSAGE: usize = 900;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    /// The program that failed, or `unknown`.
    pub component: String,
    /// Normalised: the same in every run.
    pub message: String,
    pub signature: Signature,
    /// Where it first shows, counted from 1.
    pub line: u64,
    pub count: u64,
    /// The functions on the stack that crashed, innermost first.
    pub frames: Vec<String>,
    #[serde(deserialize_with = "catalog::known_cause")]
    pub cause: Option<&'static Cause>,
    pub kind: Kind,
    /// What a [`Kind::Symptom`] means, and which log holds its cause.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "catalog::known_symptom")]
    pub symptom: Option<&'static Symptom>,
    /// The message as it was first logged, less its secrets.
    pub logged: String,
    /// The log's path within a folder or an archive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The largest groups of a crash's other goroutines.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub goroutines: Vec<GoroutineGroup>,
    /// What tells this failure from others with its known cause or symptom, such as the name of a flag.
    #[serde(skip)]
    pub detail: String,
    /// The words that the signature is a hash of.
    #[serde(skip)]
    pub(super) essence: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A Go panic, fatal error or signal dump.
    Crash,
    /// A process's last words.
    Fatal,
    /// Logged by a process that carried on.
    Error,
    /// Says that something went wrong elsewhere, and not what.
    Symptom,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Crash => "crash",
            Self::Fatal => "fatal",
            Self::Error => "error",
            Self::Symptom => "symptom",
        })
    }
}

/// Goroutines with the same state and stack.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GoroutineGroup {
    pub count: u64,
    pub state: String,
    /// The innermost functions outside Go's own library, if it has any.
    pub frames: Vec<String>,
}

impl Failure {
    /// A failure made of one line, whatever its level.
    pub fn from_line(component: &str, line: &str) -> Self {
        let found = super::read_log(component, line).failures.into_iter().next();
        found.unwrap_or_else(|| Self::new(Kind::Error, &scan::message_of(line), Vec::new()).by(component))
    }

    /// The functions of the crash that do not depend on which Go release compiled it, or where.
    pub fn own_frames(&self) -> Vec<&str> {
        go::own_functions(self.frames.iter().map(String::as_str))
    }

    pub(super) fn new(kind: Kind, logged: &str, frames: Vec<String>) -> Self {
        let logged = restore(logged);
        let message = normalise(&logged);
        let (cause, detail) = catalog::cause_of(&message, &frames).unzip();
        let detail = shorten(&detail.unwrap_or_default(), LONGEST_MESSAGE).into_owned();
        let essence = match (cause, go::runtime_fault(&message).filter(|_| kind == Kind::Crash)) {
            (Some(cause), _) => format!("{}: {}", cause.id, signature::words(&detail)),
            (None, Some(fault)) => format!("{} in {}", signature::words(fault), go::culprit(&frames)),
            (None, None) => signature::essence(&message),
        };
        Self {
            component: component::UNKNOWN.to_owned(),
            message: shorten(&message, LONGEST_MESSAGE).into_owned(),
            signature: Signature::of(&essence),
            line: 1,
            count: 1,
            frames,
            cause,
            kind,
            symptom: None,
            logged: shorten(&logged, LONGEST_MESSAGE).into_owned(),
            file: None,
            goroutines: Vec::new(),
            detail,
            essence: shorten(&essence, LONGEST_MESSAGE).into_owned(),
        }
    }

    pub(super) fn by(self, component: &str) -> Self {
        Self { component: component.to_owned(), ..self }
    }

    /// Tells it from others by a field of its record that the message leaves out.
    pub(super) fn distinguish_by(&mut self, key: &str, value: &str) {
        let value = normalise(value);
        if self.cause.is_none() && !self.message.contains(&value) {
            let essence = format!("{}: {}", self.essence, signature::essence(&format!("{key} {value}")));
            self.signature = Signature::of(&essence);
            self.essence = shorten(&essence, LONGEST_MESSAGE).into_owned();
        }
    }

    pub(super) fn mark_as(&mut self, symptom: &'static Symptom, detail: &str) {
        self.kind = Kind::Symptom;
        self.symptom = Some(symptom);
        if !symptom.generic {
            self.detail = shorten(detail, LONGEST_MESSAGE).into_owned();
            self.essence = format!("{} {}", symptom.id, self.detail).trim_end().to_owned();
            self.signature = Signature::of(&self.essence);
        }
    }

    /// The container that the kubelet keeps restarting, if this says so and names it.
    pub(super) fn crash_looping_container(&self) -> Option<&str> {
        let is_crash_loop = self.symptom.is_some_and(|symptom| symptom.id == "container-restarting");
        Some(self.detail.as_str()).filter(|container| is_crash_loop && !container.is_empty())
    }
}
