//! The arguments of every command that runs cases.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::{Error, Exit, Fetching, tidily};
use crate::engine::Engine;
use crate::fitness;
use crate::image::Fetch;
use crate::obstacle::Obstacle;
use crate::run::{Runner, Skips};
use crate::tools::{Override, Toolbox};

#[derive(clap::Args)]
pub struct Launching {
    /// Use this binary for a tool, or with NAME@RELEASE for one release of it (repeatable)
    #[arg(long, value_name = "NAME=PATH")]
    pub tool: Vec<Override>,
    #[command(flatten)]
    pub fetching: Fetching,
    /// Wait for every step to end, even when a component keeps dying
    #[arg(long)]
    pub full: bool,
    /// Run every `kubeadm init`, and use no checkpoint
    #[arg(long)]
    pub cold: bool,
    /// Save evidence here
    #[arg(long, value_name = "DIR", default_value = "kuberepro-out")]
    pub out: PathBuf,
}

impl Launching {
    /// A runner that gives verdicts alone. Repeats are cold, since what is flaky may lie in any step.
    pub async fn runner(&self, repeat: NonZeroUsize) -> Runner {
        let fetch = self.fetching.fetch();
        Runner {
            engine: fit_engine().await,
            toolbox: Toolbox::new(self.tool.clone(), fetch == Fetch::Allowed),
            fetch,
            full: self.full,
            cold: self.cold || repeat.get() > 1,
            keep: false,
            out: self.out.clone(),
            goldens: None,
            skips: Skips::default(),
            against: None,
        }
    }
}

async fn fit_engine() -> Result<Engine, Obstacle> {
    let engine = Engine::connect().await?;
    fitness::admit(engine.host()).await.map(|()| engine)
}

/// Does `work` and removes what it made. Returns the exit code of the signal that cut it short, if one did.
pub async fn interruptible(runner: &Runner, work: impl Future<Output = ()>) -> Result<Option<Exit>, Error> {
    let work = async {
        work.await;
        Ok(Exit::Passed)
    };
    let ended = match &runner.engine {
        Ok(engine) => tidily(engine, work).await?,
        Err(_) => work.await?,
    };
    Ok(Some(ended).filter(|ended| *ended != Exit::Passed))
}
