//! Giving out results: on standard output, in files, and to GitHub Actions.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Error, Exit, Stdout};
use crate::report::{github, html, junit, terminal};
use crate::run::{Results, Standing};
use crate::triage::mask_secrets;
use crate::{atomic, progress, workflow};

#[derive(Clone, Copy, clap::Args)]
pub struct Printing {
    /// Print the results as one JSON document
    #[arg(long)]
    json: bool,
}

impl Printing {
    /// With `--json`, standard output is the document's alone.
    pub fn show(self, text: &str) {
        if self.json {
            progress::note(&console::strip_ansi_codes(text));
        } else {
            let text = mask_secrets(text);
            let _ = progress::suspended(|| writeln!(Stdout, "{}", workflow::defused(&text)));
        }
    }

    pub fn document(self, document: &impl serde::Serialize) {
        if self.json {
            let _ = writeln!(Stdout, "{}", workflow::defused_json(document));
        }
    }
}

#[derive(clap::Args)]
pub struct Publishing {
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write them as one HTML page, with timelines and logs
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    pub printing: Printing,
}

impl Publishing {
    /// Replaces the reports of an earlier run, which would otherwise stand if this one got no further.
    pub fn supersede(&self) -> Result<(), Error> {
        let mut none = Results::new(None);
        none.superseded = true;
        self.write_drafts(&none)
    }

    /// Writes the reports of a run that has not ended.
    pub fn write_drafts(&self, results: &Results) -> Result<(), Error> {
        self.update_junit(results)?;
        write(self.html.as_deref().filter(|path| can_be_replaced(path)), || html::page(results))
    }

    pub fn update_junit(&self, results: &Results) -> Result<(), Error> {
        write(self.junit.as_deref().filter(|path| can_be_replaced(path)), || junit::xml(results))
    }

    /// Returns what the results come to.
    pub fn publish(&self, results: &Results) -> Result<Exit, Error> {
        self.printing.show(&terminal::summary(results));
        self.printing.document(results);
        if workflow::is_running() {
            // The runner reads both streams, and standard output may be a document.
            github::annotations(results).iter().for_each(|command| _ = writeln!(io::stderr(), "{command}"));
        }
        add_to_step_summary(|| github::summary(results));
        let junit = write(self.junit.as_deref(), || junit::xml(results));
        junit.and(write(self.html.as_deref(), || html::page(results))).map(|()| exit_for(results))
    }
}

fn write(path: Option<&Path>, report: impl FnOnce() -> String) -> Result<(), Error> {
    path.map_or(Ok(()), |path| atomic::write(path, report()).map_err(Error::unwritable(path)))
}

/// A pipe or a device would get one report after another.
fn can_be_replaced(path: &Path) -> bool {
    path.metadata().ok().is_none_or(|found| found.is_file() || found.is_dir())
}

pub fn add_to_step_summary(markdown: impl FnOnce() -> String) {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else { return };
    let file = File::options().create(true).append(true).open(&path);
    if let Err(error) = file.and_then(|mut file| writeln!(file, "{}", markdown())) {
        progress::warn(&format!("cannot write the step summary {}: {error}", path.display()));
    }
}

fn exit_for(results: &Results) -> Exit {
    let failed = results.is_unconfirmed() || results.count(Standing::Failed) > 0;
    let is_partial = results.superseded || !results.missing_shards.is_empty() || (results.not_run > 0 && !failed);
    if results.ran_nothing() || is_partial || results.count(Standing::Broke) > 0 {
        Exit::CouldNotTell
    } else if failed {
        Exit::Failed
    } else {
        Exit::Passed
    }
}
