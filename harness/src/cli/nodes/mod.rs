//! The commands that drive Docker.

mod bisect;
mod clean;
mod doctor;
mod image;
mod launching;
mod minimize;
mod recording;
mod run;
mod shell;
mod signals;

use tokio::runtime::Builder;

use super::{Error, Exit, examples};
use crate::engine::{Engine, Sweep};
use crate::image::Fetch;
use crate::progress;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run scenarios on real nodes, and check them against their goldens
    #[command(after_help = examples(&["run scenario.yaml", "run scenarios/ --junit junit.xml", "run scenario.yaml --against issue.txt"]))]
    Run(Box<run::Args>),
    /// Find the first node image, or release of a tool, that shows a failure
    ///
    /// Exits 0 with a boundary, 1 if an end is not as claimed, and 3 if doubt remains.
    #[command(after_help = examples(&["bisect scenario.yaml --good 1.22 --bad 1.34"]))]
    Bisect(Box<bisect::Args>),
    /// Drop the steps, flags and patches that a failure does not need
    #[command(after_help = examples(&["minimize scenario.yaml"]))]
    Minimize(Box<minimize::Args>),
    /// Build and list node images
    #[command(subcommand, after_help = examples(&["image build v1.30.3", "image list"]))]
    Image(image::Command),
    /// Say whether this machine can run nodes
    #[command(after_help = examples(&["doctor"]))]
    Doctor(doctor::Args),
    /// Enter a node that `run --keep` left
    #[command(after_help = examples(&["shell", "shell worker -- journalctl -u kubelet"]))]
    Shell(shell::Args),
    /// Remove what ended runs left behind
    #[command(after_help = examples(&["clean --kept"]))]
    Clean(clean::Args),
}

impl Command {
    pub fn run(self) -> Result<Exit, Error> {
        // As much as the main thread has: unoptimised, the query of conda's index overflows the default.
        let runtime =
            Builder::new_multi_thread().thread_stack_size(8 << 20).enable_all().build().map_err(Error::broke)?;
        let result = runtime.block_on(async {
            match self {
                Self::Run(args) => args.run().await,
                Self::Bisect(args) => args.run().await,
                Self::Minimize(args) => args.run().await,
                Self::Image(command) => command.run().await,
                Self::Doctor(args) => args.run().await,
                Self::Shell(args) => args.run().await,
                Self::Clean(args) => args.run().await,
            }
        });
        // A thread that is reading standard input would otherwise be waited for.
        runtime.shutdown_background();
        result
    }
}

#[derive(clap::Args)]
pub struct Fetching {
    /// Never pull an image or download a tool: skip what lacks one
    #[arg(long, env = "KUBEREPRO_NO_FETCH", value_parser = clap::builder::FalseyValueParser::new())]
    no_fetch: bool,
}

impl Fetching {
    fn fetch(&self) -> Fetch {
        if self.no_fetch { Fetch::Never } else { Fetch::Allowed }
    }
}

async fn connect() -> Result<Engine, Error> {
    Engine::connect().await.map_err(Error::broke)
}

/// Does `work` until it ends or a signal comes, and either way removes what it made. First it clears up after killed runs.
async fn tidily(engine: &Engine, work: impl Future<Output = Result<Exit, Error>>) -> Result<Exit, Error> {
    let mut signals = signals::Signals::listen().map_err(Error::broke)?;
    let work = async {
        // What it cannot remove is no concern of this run.
        let _ = engine.sweep(Sweep::KilledRuns).await;
        work.await
    };
    let result = tokio::select! {
        // The signal comes first, since it may also have killed a child that the work was waiting for.
        biased;
        signal = signals.next() => Ok(signal),
        result = work => result,
    };
    if result.as_ref().is_ok_and(|exit| exit.is_signal()) {
        progress::note("Interrupted: removing this run's nodes");
    }
    if let Err(error) = engine.sweep(Sweep::ThisRun).await {
        progress::note(&format!("{error}; `kuberepro clean` will try again"));
    }
    result
}
