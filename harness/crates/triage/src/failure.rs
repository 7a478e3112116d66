//! A failure found in a log.

use serde::{Deserialize, Serialize};

use super::catalog::{self, Cause, Symptom};
use super::component;
use super::normalise::{clean_and_normalise, normalise};
use super::signature::{self, Signature};
use super::syntax::go;
use super::text::shorten;

const MAX_MESSAGE_LEN: usize = 900;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    /// The program that failed, or `unknown`.
    pub component: String,
    /// The normalised message, which is the same in every run.
    pub message: String,
    pub signature: Signature,
    /// The line of its first occurrence, counted from 1.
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
    /// The message as it was first logged, with secrets redacted.
    pub logged: String,
    /// The log's path within a folder or an archive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The largest groups of a crash's other goroutines.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub goroutines: Vec<GoroutineGroup>,
    /// What distinguishes this failure from others with the same cause or symptom, such as the name of a flag.
    #[serde(skip)]
    pub detail: String,
    /// The text that was hashed to make the signature.
    #[serde(skip)]
    pub(super) signature_text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    /// A Go panic, fatal error or signal dump.
    Crash,
    /// The error that a process exited with.
    Fatal,
    /// Logged by a process that kept running.
    Error,
    /// The effect of a failure elsewhere, such as a timeout.
    Symptom,
}

/// Goroutines with the same state and stack.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GoroutineGroup {
    pub count: u64,
    pub state: String,
    /// The innermost functions, without those of Go's standard library unless there are no others.
    pub frames: Vec<String>,
}

impl Failure {
    /// The crash's frames, without those that depend on the Go release or the build directory.
    pub fn own_frames(&self) -> Vec<&str> {
        go::own_functions(self.frames.iter().map(String::as_str))
    }

    /// The innermost of those frames, without their import paths.
    pub fn top_frames(&self) -> Vec<&str> {
        self.own_frames().into_iter().take(6).filter_map(|function| function.rsplit('/').next()).collect()
    }

    pub(super) fn new(kind: Kind, logged: &str, frames: Vec<String>) -> Self {
        let (logged, message) = clean_and_normalise(logged);
        let (cause, detail) = catalog::cause_of(&message, &frames).unzip();
        let detail = shorten(&detail.unwrap_or_default(), MAX_MESSAGE_LEN).into_owned();
        let fault = (kind == Kind::Crash).then(|| go::runtime_fault(&message)).flatten();
        let signature_text = match (cause, fault) {
            (Some(cause), _) => format!("{}: {}", cause.id, signature::words(&detail)),
            (None, Some(fault)) => format!("{} in {}", signature::words(fault), go::culprit(&frames)),
            (None, None) => signature::signature_text(&message),
        };
        Self {
            component: component::UNKNOWN.to_owned(),
            message: shorten(&message, MAX_MESSAGE_LEN).into_owned(),
            signature: Signature::of(&signature_text),
            line: 1,
            count: 1,
            frames,
            cause,
            kind,
            symptom: None,
            logged: shorten(&logged, MAX_MESSAGE_LEN).into_owned(),
            file: None,
            goroutines: Vec::new(),
            detail,
            signature_text: shorten(&signature_text, MAX_MESSAGE_LEN).into_owned(),
        }
    }

    /// Adds a field of the log record to the signature, unless the message already contains its value.
    pub(super) fn distinguish_by(&mut self, key: &str, value: &str) {
        let value = normalise(value);
        if self.cause.is_none() && !self.message.contains(&value) {
            let signature_text =
                format!("{}: {}", self.signature_text, signature::signature_text(&format!("{key} {value}")));
            self.signature = Signature::of(&signature_text);
            self.signature_text = shorten(&signature_text, MAX_MESSAGE_LEN).into_owned();
        }
    }

    pub(super) fn mark_as(&mut self, symptom: &'static Symptom, detail: &str) {
        self.kind = Kind::Symptom;
        self.symptom = Some(symptom);
        if !symptom.generic {
            self.detail = shorten(detail, MAX_MESSAGE_LEN).into_owned();
            self.signature_text = format!("{} {}", symptom.id, self.detail).trim_end().to_owned();
            self.signature = Signature::of(&self.signature_text);
        }
    }

    /// The name of the container, if this failure reports a crash loop.
    pub(super) fn crash_looping_container(&self) -> Option<&str> {
        let is_crash_loop = self.symptom.is_some_and(|symptom| symptom.id == "container-restarting");
        Some(self.detail.as_str()).filter(|container| is_crash_loop && !container.is_empty())
    }
}
