//! The one place where outcomes and errors become exit codes.

use std::io;
use std::path::Path;
use std::process::ExitCode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Passed = 0,
    /// A case did not pass, or two reports differ.
    Failed = 1,
    BadInput = 2,
    CouldNotTell = 3,
    /// For `git bisect run`, which takes any other code below 128 for a verdict.
    Untestable = 125,
    HungUp = 129,
    Interrupted = 130,
    Terminated = 143,
}

impl Exit {
    pub fn is_signal(self) -> bool {
        matches!(self, Self::HungUp | Self::Interrupted | Self::Terminated)
    }

    /// A verdict whose output is missing is not to be relied on.
    pub(super) fn given_the_output(self) -> Self {
        let Some(error) = super::output::lost() else { return self };
        let unwritten = Error::Output(io::Error::other(error.to_string())).report();
        if matches!(self, Self::Passed | Self::Failed) { unwritten } else { self }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// Why a command stopped short.
#[derive(Debug)]
pub enum Error {
    /// The user can mend it by changing an argument or a file.
    BadInput(miette::Report),
    /// The harness, the host or the engine broke.
    Broke(miette::Report),
    /// Standard output could not be written.
    Output(io::Error),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl From<crate::scenario::Error> for Error {
    fn from(error: crate::scenario::Error) -> Self {
        Self::BadInput(error.into())
    }
}

impl Error {
    pub fn bad_input(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::BadInput(miette::Report::from_err(error))
    }

    pub fn broke(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Broke(miette::Report::from_err(error))
    }

    /// For `map_err`, where the user chose the path.
    pub fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::BadInput(miette::miette!("cannot write {}: {error}", path.display()))
    }

    pub(super) fn report(self) -> Exit {
        let (report, exit) = match self {
            Self::BadInput(report) => (report, Exit::BadInput),
            Self::Broke(report) => (report, Exit::CouldNotTell),
            Self::Output(error) => (miette::miette!("cannot write the result: {error}"), Exit::CouldNotTell),
        };
        crate::progress::note(&format!("{report:?}"));
        exit
    }
}
