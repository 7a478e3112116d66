//! `clean`.

use std::io::{ErrorKind, Write};

use super::{Error, Exit, connect};
use crate::cli::Stdout;
use crate::engine::{Engine, Sweep, Swept};
use crate::{cache, progress};

#[derive(clap::Args)]
pub struct Args {
    /// Also remove the nodes that `run --keep` left
    #[arg(long)]
    kept: bool,
    /// Also remove assembled images, checkpoints and cached downloads
    #[arg(long)]
    cache: bool,
}

impl Args {
    pub async fn run(self) -> Result<Exit, Error> {
        let engine = connect().await?;
        let swept = engine.sweep(Sweep::DeadRuns { kept_too: self.kept }).await.map_err(Error::broke)?;
        let Swept { containers, networks, volumes, images, folders } = swept;
        writeln!(
            Stdout,
            "Removed: containers {containers}, networks {networks}, stray volumes {volumes}, untagged images {images}, \
             temporary folders {folders}"
        )?;
        if self.cache {
            let images = remove_images(&engine).await?;
            let folder = cache::root();
            match std::fs::remove_dir_all(&folder) {
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    return Err(Error::Broke(miette::miette!("cannot remove {}: {error}", folder.display())));
                }
                _ => writeln!(
                    Stdout,
                    "Removed: images {images}, and the checkpoints and downloads in {}",
                    folder.display()
                )?,
            }
        }
        Ok(Exit::Passed)
    }
}

async fn remove_images(engine: &Engine) -> Result<usize, Error> {
    let mut removed = 0;
    for image in engine.our_images().await.map_err(Error::broke)? {
        match engine.remove_image(&image.reference).await {
            Ok(()) => removed += 1,
            Err(in_use) => progress::note(&in_use.to_string()),
        }
    }
    Ok(removed)
}
