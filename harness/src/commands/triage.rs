//! `kuberepro triage`

use std::path::PathBuf;

use serde_json::json;

use crate::commands::common::{Error, Exit, stdout};
use crate::output;
use crate::support::{github_actions, progress};

#[derive(clap::Args)]
pub struct Args {
    /// A pasted issue or log, a folder of logs, a .gz, .tar.gz or .zip, or `-` for standard input
    #[arg(value_name = "FILE|DIR|-")]
    report: PathBuf,
    /// Show every failure, with whole stack traces
    #[arg(long)]
    all: bool,
    /// Print the result as one JSON document
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<Exit, Error> {
        let triage = kuberepro_triage::read_path(&self.report).map_err(Error::bad_input)?;
        triage.warnings.iter().for_each(|warning| progress::warn(warning));
        let candidates = triage.candidates();
        if self.json {
            let mut document = json!(triage);
            document["candidates"] = json!(candidates);
            stdout::println(&github_actions::escape_json(&document));
        } else {
            stdout::print(&github_actions::escape_commands(&output::triage::text(&triage, &candidates, self.all)));
        }
        Ok(Exit::Passed)
    }
}
