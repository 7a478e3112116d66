//! Reads logs and bug reports, and says what failed. It needs no Docker, and nothing else of this crate.
//!
//! `input` turns files into lines, `syntax` knows the forms of a line, `scan` follows a log through them,
//! `catalog` recognises particular messages, and `findings` folds and ranks the result.

mod catalog;
mod comparison;
mod component;
mod entry;
mod failure;
mod findings;
mod input;
mod normalise;
mod pattern;
mod quoting;
mod routine;
mod scan;
pub(crate) mod secrets;
mod signature;
mod syntax;
mod text;
mod versions;

use serde::Serialize;

pub use catalog::{Cause, Symptom};
pub use comparison::{Comparison, Context, Outcome};
pub use entry::Entry;
pub use failure::{Failure, GoroutineGroup, Kind};
pub(crate) use input::read_path_showing;
pub use input::{ReadError, read_path, read_stream};
pub use normalise::normalise_line;
pub(crate) use normalise::{mask_addresses, normalise, normalise_keeping_settings};
pub(crate) use quoting::{code, fenced};
pub use routine::{Routine, routine, shape};
pub use secrets::mask_secrets;
pub use signature::Signature;
pub(crate) use text::one_line;
pub use text::printable;
pub use versions::{Product, Versions};

use scan::{Origin, Scanner};

/// What a report, or the logs of a run, come to.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Triage {
    /// The most decisive first. Empty for a healthy log.
    pub failures: Vec<Failure>,
    pub versions: Versions,
    /// How many further errors there was no room for.
    pub omitted: u64,
    /// What could not be read, such as the end of an archive.
    pub warnings: Vec<String>,
}

impl Triage {
    pub fn decisive(&self) -> Option<&Failure> {
        self.failures.first()
    }

    /// The decisive failure and its equals: a second crash, say, or another failed preflight check.
    fn leading(&self) -> impl Iterator<Item = &Failure> {
        let is_equal = |failure: &&Failure| {
            let is_weighty = matches!(failure.kind, Kind::Crash | Kind::Fatal) || failure.cause.is_some();
            is_weighty && failure.kind == self.failures[0].kind
        };
        self.decisive().into_iter().chain(self.failures.iter().skip(1).take_while(is_equal))
    }
}

/// Reads the bare output of one component.
pub fn read_log(component: &str, text: &str) -> Triage {
    read_logs([(component, text)])
}

/// Reads `(component, text)` pairs, and ranks their failures together.
pub fn read_logs<'a>(logs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Triage {
    let mut scanner = Scanner::default();
    for (component, text) in logs {
        let mut log = scanner.open(Origin { file: None, component: Some(component.to_owned()) });
        (1..).zip(text.lines()).for_each(|(number, line)| log.read(number, line));
        log.finish();
    }
    scanner.finish()
}
