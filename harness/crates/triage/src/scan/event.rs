//! What reading a log yields. No event depends on another log, so logs can be read side by side.

use super::excuse::Excuse;
use super::hash;
use super::message::{LogMessage, MessageKind};
use crate::failure::Failure;
use crate::findings::{Occurrence, Position, RunContext, Writers};
use crate::syntax::clock::Time;
use crate::versions::Product;

pub type Emit<'a> = &'a mut dyn FnMut(Event);

pub enum Event {
    Start(Box<Source>),
    /// A line has another time than the one before it.
    Clock(Time),
    ClusterUp(Option<Time>),
    Message(Box<Logged>),
    DumpOpened,
    Crash(Box<Crash>),
    /// This writer logged an info record, so its last error was not fatal.
    KeptRunning(u64),
    /// systemd reported that this unit failed.
    UnitExit(Box<str>),
    Excuse(Box<Excuse>),
    Version(Product, Box<str>),
    VersionInProse(Product, Box<str>),
    Prose(Box<str>),
    End(Box<Writers>),
}

/// The path and the component of a log, where known.
#[derive(Default)]
pub struct Source {
    pub file: Option<String>,
    pub component: Option<String>,
}

/// A message that may be a failure.
pub struct Logged {
    pub message: LogMessage,
    pub key: MessageKey,
    /// The result of [`LogMessage::classify`], if that was done ahead.
    pub classified: Option<Option<Box<Occurrence>>>,
}

/// Everything that the classification of a message depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MessageKey {
    kind: MessageKind,
    context: RunContext,
    is_old_event: bool,
    text_hash: u64,
}

pub struct Crash {
    pub failure: Failure,
    pub program: Option<String>,
    pub at: Position,
}

impl Event {
    pub fn message(message: LogMessage) -> Self {
        let LogMessage { kind, context, is_old_event, .. } = message;
        let key = MessageKey { kind, context, is_old_event, text_hash: hash::of(&message.text, message.is_fatal()) };
        Self::Message(Box::new(Logged { message, key, classified: None }))
    }

    /// Roughly how many bytes it holds outside itself.
    pub fn size(&self) -> usize {
        let size_of_failure = |failure: &Failure| {
            let frames = failure.frames.iter().chain(failure.goroutines.iter().flat_map(|group| &group.frames));
            let texts = frames.chain([&failure.message, &failure.logged, &failure.detail, &failure.signature_text]);
            size_of::<Occurrence>() + texts.map(|text| size_of::<String>() + text.len()).sum::<usize>()
        };
        match self {
            Self::Message(logged) => {
                let Logged { message, classified, .. } = &**logged;
                let texts = message.program.iter().chain([&message.text, &message.caller]);
                size_of::<Logged>()
                    + texts.map(|text| size_of::<String>() + text.len()).sum::<usize>()
                    + classified.iter().flatten().map(|it| size_of_failure(&it.failure)).sum::<usize>()
            }
            Self::Crash(crash) => size_of_failure(&crash.failure) + crash.program.as_ref().map_or(0, String::len),
            Self::UnitExit(text) | Self::Version(_, text) | Self::VersionInProse(_, text) | Self::Prose(text) => {
                size_of::<String>() + text.len()
            }
            Self::End(writers) => writers.size(),
            Self::Start(source) => source.file.iter().chain(&source.component).map(String::len).sum(),
            Self::Excuse(_) => size_of::<Excuse>(),
            Self::Clock(_) | Self::ClusterUp(_) | Self::DumpOpened | Self::KeptRunning(_) => 0,
        }
    }
}
