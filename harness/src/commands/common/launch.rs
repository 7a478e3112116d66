//! The arguments of every command that runs cases.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use kuberepro_engine::Engine;
use tokio::sync::Semaphore;

use crate::artifacts::image::Fetch;
use crate::artifacts::tools::{Override, Toolbox};
use crate::cluster::preflight;
use crate::runner::{Runner, Skips};

#[derive(Clone, clap::Args)]
pub struct FetchOptions {
    /// Never pull an image or download a tool or an official binary, and skip the cases that need one
    #[arg(long, env = "KUBEREPRO_NO_FETCH", value_parser = clap::builder::FalseyValueParser::new())]
    no_fetch: bool,
}

impl FetchOptions {
    pub fn fetch(&self) -> Fetch {
        if self.no_fetch { Fetch::Never } else { Fetch::Allowed }
    }
}

#[derive(Clone, clap::Args)]
pub struct LaunchOptions {
    /// Use this binary for a tool, or with NAME@RELEASE for one release of it (repeatable)
    #[arg(long, value_name = "NAME=PATH")]
    pub tool: Vec<Override>,
    #[command(flatten)]
    pub fetch: FetchOptions,
    /// Let a kind configuration mount this path of the host, or one below it, in a node (repeatable)
    #[arg(long, value_name = "PATH", value_parser = |path: &str| std::fs::canonicalize(path))]
    pub allow_mount: Vec<PathBuf>,
    /// Wait for every step to end, even when a component keeps dying or the step has stalled
    #[arg(long)]
    pub full: bool,
    /// Always run `kubeadm init`, instead of restoring a checkpoint
    #[arg(long)]
    pub cold: bool,
    /// Save the logs and results in this folder
    #[arg(long, value_name = "DIR", default_value = "kuberepro-out")]
    pub out: PathBuf,
}

impl LaunchOptions {
    /// Each `--tool` for a command that others will read, without the folders of this machine.
    pub fn tool_arguments(&self) -> impl Iterator<Item = String> {
        self.tool.iter().map(|Override { name, release, path }| {
            let release = release.map(|release| format!("@{release}")).unwrap_or_default();
            format!("--tool={name}{release}=./{}", path.file_name().unwrap_or_default().display())
        })
    }

    /// A runner that checks no goldens. Repeated runs use no checkpoint, since `init` may be the flaky step.
    pub async fn runner(&self, repeat: NonZeroUsize) -> Runner {
        let fetch = self.fetch.fetch();
        let checked_engine = async {
            let engine = Engine::connect().await?;
            preflight::run(engine.host()).await.map(|()| engine)
        };
        Runner {
            engine: checked_engine.await,
            toolbox: Toolbox::new(self.tool.clone(), fetch),
            fetch,
            full: self.full,
            cold: self.cold || repeat.get() > 1,
            keep: false,
            allowed_mounts: self.allow_mount.clone(),
            out: self.out.clone(),
            goldens: None,
            skips: Skips::default(),
            against: None,
            slots: Semaphore::new(1),
        }
    }
}
