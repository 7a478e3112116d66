//! `image build` and `image list`.

use std::collections::BTreeMap;
use std::io::Write;

use indicatif::HumanBytes;

use super::{Error, Exit, Fetching, connect, examples, tidily};
use crate::cli::Stdout;
use crate::cli::scenarios::counted;
use crate::image;
use crate::plan::Image;
use crate::storage::{self, Item, Kind};
use crate::version::Version;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Assemble the node image of a Kubernetes release, and print its Docker reference
    #[command(after_help = examples(&["image build v1.30.3"]))]
    Build(Build),
    /// List the node images that have been assembled, and the disk that they and checkpoints take
    #[command(after_help = examples(&["image list"]))]
    List,
}

#[derive(clap::Args)]
pub struct Build {
    /// A release, such as v1.30.3
    version: Version,
    #[command(flatten)]
    fetching: Fetching,
}

impl Command {
    pub async fn run(self) -> Result<Exit, Error> {
        let engine = connect().await?;
        match self {
            Self::Build(Build { version, fetching }) => {
                let build = async {
                    let built = image::obtain(&engine, &Image::Assembled(version), fetching.fetch()).await;
                    writeln!(Stdout, "{}", built.map_err(Error::broke)?.reference)?;
                    Ok(Exit::Passed)
                };
                tidily(&engine, build).await
            }
            Self::List => list(&storage::items(&engine).await.map_err(Error::broke)?),
        }
    }
}

fn list(items: &[Item]) -> Result<Exit, Error> {
    let (mut images, mut bases, mut checkpoints) = (BTreeMap::new(), 0, Vec::new());
    for Item { kind, bytes, .. } in items {
        match kind {
            Kind::NodeImage(reference) => _ = images.insert(reference, *bytes),
            Kind::Base(_) => bases += bytes,
            Kind::Checkpoint(_) => checkpoints.push(*bytes),
        }
    }
    let out = &mut Stdout;
    images.iter().try_for_each(|(reference, bytes)| writeln!(out, "{reference}  {}", HumanBytes(*bytes)))?;
    writeln!(out, "Their shared base: {}", HumanBytes(bases))?;
    writeln!(out, "{}: {}", counted(checkpoints.len(), "checkpoint"), HumanBytes(checkpoints.iter().sum()))?;
    let [total, limit] = [items.iter().map(|item| item.bytes).sum(), storage::limit()].map(HumanBytes);
    writeln!(out, "In all: {total}, of a limit of {limit}")?;
    Ok(Exit::Passed)
}
