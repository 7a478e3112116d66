use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use miette::miette;

use crate::cli::{Error, Exit, Stdout};
use crate::{atomic, draft, progress, scenario};

const FILE: &str = "scenario.yaml";
const SCHEMA: &str = "kuberepro.schema.json";

#[derive(clap::Args)]
pub struct Arguments {
    /// Draft it from this bug report, in any form that `triage` reads
    #[arg(long, value_name = "REPORT")]
    from: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self) -> Result<Exit, Error> {
        let mut out = Stdout;
        let Some(report) = &self.from else {
            create(draft::STARTER)?;
            writeln!(out, "Wrote {FILE}. Next: kuberepro run {FILE}")?;
            return Ok(Exit::Passed);
        };
        let draft = draft::from_report(report).map_err(|error| match error {
            draft::Error::Report(error) => Error::bad_input(error),
            error => Error::broke(error),
        })?;
        super::warn_of_gaps(&draft.triage);
        create(&draft.yaml)?;
        draft.guesses.iter().try_for_each(|guess| writeln!(out, "guess: {guess}"))?;
        writeln!(out, "Wrote {FILE}. Read it, then: kuberepro run {FILE} --against {}", as_argument(report))?;
        Ok(Exit::Passed)
    }
}

fn create(yaml: &str) -> Result<(), Error> {
    let yaml = format!("# yaml-language-server: $schema={SCHEMA}\n{yaml}");
    File::create_new(FILE).and_then(|mut file| file.write_all(yaml.as_bytes())).map_err(|error| {
        match error.kind() {
            ErrorKind::AlreadyExists => {
                Error::BadInput(miette!(help = "move it, or work in another folder", "{FILE} exists already"))
            }
            _ => Error::BadInput(miette!("cannot write {FILE}: {error}")),
        }
    })?;
    if let Err(error) = atomic::write(Path::new(SCHEMA), format!("{:#}\n", scenario::schema())) {
        progress::warn(&format!("cannot write {SCHEMA}, from which editors complete keys: {error}"));
    }
    Ok(())
}

fn as_argument(report: &Path) -> String {
    let name = crate::triage::printable(&report.to_string_lossy()).into_owned();
    shlex::try_quote(&name).ok().filter(|_| name != "-").map_or_else(|| "REPORT".to_owned(), Into::into)
}
