//! The accepted result of each case, as an insta snapshot.

mod body;
mod format_1;
mod location;
mod orphans;
mod ownership;
mod pending;
mod saved;
mod snapshot;
mod stable;

use std::path::{Path, PathBuf};
use std::{fmt, io};

pub(crate) use body::coloured;
pub use body::{Excerpt, Golden};
pub use location::path;
pub(crate) use location::real_place;
pub(crate) use orphans::orphans;
pub(crate) use ownership::check_unshared;
pub(crate) use pending::Pending;
pub(crate) use saved::Saved;
use snapshot::{Snapshot, Subject};

use crate::plan::{Case, Role};
use crate::verdict::Verdict;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Check,
    /// As in CI: nothing is written, and a golden must exist.
    ReadOnly,
    Accept {
        force: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Match,
    /// The golden is in an earlier format, and matches in all that it holds.
    MatchInOldFormat,
    /// There is no golden yet. The result waits in a `.snap.new`.
    New,
    /// The result waits in a `.snap.new`.
    Differs {
        diff: String,
    },
    Accepted {
        flip: Option<Flip>,
    },
    /// The result may not be a golden: it is a control's, `skipped` or an `error`, or it needs `force`.
    Refused {
        reason: String,
    },
}

/// A change of a golden's verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flip {
    pub from: Verdict,
    pub to: Verdict,
}

impl Flip {
    fn between(old: Option<&Snapshot>, new: &Snapshot) -> Option<Self> {
        old.filter(|old| old.verdict != new.verdict).map(|old| Self { from: old.verdict, to: new.verdict })
    }
}

impl fmt::Display for Flip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the verdict flips from {} to {}", self.from, self.to)
    }
}

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("{} is not a golden: {reason}", path.display())]
    #[diagnostic(help("restore or delete it, or replace it with `kuberepro run --accept`"))]
    Corrupt { path: PathBuf, reason: String },
    #[error("{} is a snapshot that kuberepro did not write", path.display())]
    #[diagnostic(help("move it out of the way"))]
    Foreign { path: PathBuf },
    #[error("{} is in format {format}, and this kuberepro reads formats up to {}", path.display(), snapshot::FORMAT)]
    #[diagnostic(help("update kuberepro"))]
    Format { path: PathBuf, format: u64 },
    #[error("{} and {} would share their goldens, in {}", first.display(), second.display(), folder.display())]
    #[diagnostic(help("rename one of them, or give each its own --golden"))]
    Shared { first: PathBuf, second: PathBuf, folder: PathBuf },
    #[error("the results are of {scenario}, and there is no such scenario here")]
    #[diagnostic(help("work in the folder that the run was started from"))]
    NoScenario { scenario: String },
    #[error("the results name a case `{case}`, which no scenario can have")]
    NoCase { case: String },
}

impl Error {
    fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }
}

/// Compares a result with the golden at `path`, which changes only in [`Mode::Accept`].
pub fn check(path: &Path, case: &Case, golden: &Golden, mode: Mode) -> Result<Status, Error> {
    if matches!(case.role, Role::Control { .. }) {
        return Ok(Status::Refused { reason: "a control has no golden".to_owned() });
    }
    if let Some(reason) = refusal(golden.verdict, true) {
        return Ok(Status::Refused { reason });
    }
    settle(path, &Subject::of(case), &Snapshot::of(golden), mode)
}

fn settle(path: &Path, subject: &Subject, new: &Snapshot, mode: Mode) -> Result<Status, Error> {
    let old = match Snapshot::read(path) {
        Err(Error::Corrupt { .. }) if matches!(mode, Mode::Accept { .. }) => None,
        read => read?,
    };
    old.iter().try_for_each(|old| ownership::check_owner(path, old, &subject.scenario))?;
    let status = match (&old, mode) {
        (Some(old), _) if old.matches(new) && old.format >= new.format => Status::Match,
        // Only the format changes, so the verdict needs no force.
        (Some(old), Mode::Accept { .. }) if old.matches(new) => Status::Accepted { flip: None },
        (Some(old), _) if old.matches(new) => Status::MatchInOldFormat,
        (_, Mode::Accept { force }) => match refusal(new.verdict, force) {
            Some(reason) => Status::Refused { reason },
            None => Status::Accepted { flip: Flip::between(old.as_ref(), new) },
        },
        (Some(old), _) => Status::Differs { diff: body::diff(&old.body, &new.body) },
        (None, _) => Status::New,
    };
    let pending = pending::path_beside(path);
    match status {
        _ if mode == Mode::ReadOnly => {}
        Status::Match | Status::MatchInOldFormat => pending::remove(&pending)?,
        Status::Accepted { .. } => new.write(path, subject).and_then(|()| pending::remove(&pending))?,
        Status::New | Status::Differs { .. } | Status::Refused { .. } => new.write(&pending, subject)?,
    }
    Ok(status)
}

/// Why a result with this verdict may not be accepted.
fn refusal(verdict: Verdict, force: bool) -> Option<String> {
    match verdict {
        Verdict::Skipped | Verdict::Error => Some(format!("`{verdict}` is never accepted")),
        Verdict::FailedDifferently if !force => Some(format!("`{verdict}` is accepted only with --force")),
        _ => None,
    }
}
