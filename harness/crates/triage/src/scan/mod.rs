//! Scans logs line by line for failures. A `log` turns its lines into events, and the `scanner` gathers those.

mod ahead;
mod dump;
mod event;
mod excuse;
mod hash;
mod log;
mod message;
mod output;
mod run;
mod scanner;

pub use ahead::Ahead;
pub use event::{Emit, Event, Source};
pub use log::{Log, read_log, read_logs};
pub use output::LogId;
pub use scanner::Scanner;
