//! `kuberepro merge`

use std::path::PathBuf;

use super::publishing::Publishing;
use super::{Error, Exit};
use crate::report::terminal;
use crate::run::Results;

#[derive(clap::Args)]
pub struct Merge {
    /// Results files, or folders that hold them, such as each shard's --out
    #[arg(value_name = "PATH", default_value = "kuberepro-out")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    publishing: Publishing,
}

impl Merge {
    pub fn run(self) -> Result<Exit, Error> {
        self.publishing.supersede()?;
        let results = Results::merge(&self.paths).map_err(|error| Error::BadInput(error.into()))?;
        for result in results.cases.iter().filter(|result| result.standing.is_trouble()) {
            self.publishing.printing.show(&terminal::case(result, false));
        }
        self.publishing.publish(&results)
    }
}
