//! The Debian layer that all assembled images share.

use std::fs::File;
use std::io::ErrorKind;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};

use super::builder::Layer;
use super::{Fetch, built_once, files};
use crate::cache::scratch::Scratch;
use crate::engine::{Archive, Engine, ImageSettings, Purpose};
use crate::obstacle::Obstacle;
use crate::{cache, progress};

const OFFICIAL_DEBIAN: &str = "debian:bookworm-slim";

fn script() -> &'static str {
    files::text("build/base")
}

pub fn reference(engine: &Engine) -> String {
    format!("kuberepro/base:{}", cache::fingerprint([script(), &engine.host().arch.to_string()]))
}

pub async fn obtain(engine: &Engine, fetch: Fetch) -> Result<String, Obstacle> {
    let reference = reference(engine);
    let build = async {
        let layer = Layer {
            doing: "Installing systemd and the container runtimes".to_owned(),
            parent: &bare_debian(engine, fetch).await?,
            files: Archive::default(),
            script: script(),
            purpose: Purpose::Install,
            settings: ImageSettings::default(),
        };
        layer.build(engine, &reference).await
    };
    Ok(built_once(engine, &reference, build).await?.reference)
}

/// Debian with nothing but apt, from whichever source needs the least: the engine, mmdebstrap, a registry.
async fn bare_debian(engine: &Engine, fetch: Fetch) -> Result<String, Obstacle> {
    if engine.find_image(OFFICIAL_DEBIAN).await?.is_some() {
        return Ok(OFFICIAL_DEBIAN.to_owned());
    }
    let bootstrapped = "kuberepro/debian:bookworm";
    match built_once(engine, bootstrapped, bootstrap(engine, bootstrapped)).await {
        Err(Obstacle::Unavailable(why_not)) => match super::published(engine, OFFICIAL_DEBIAN, fetch).await {
            Err(Obstacle::Unavailable(nor)) => Err(Obstacle::Unavailable(format!("no Debian base: {why_not}; {nor}"))),
            pulled => Ok(pulled?.reference),
        },
        built => Ok(built?.reference),
    }
}

async fn bootstrap(engine: &Engine, reference: &str) -> Result<(), Obstacle> {
    let scratch = Scratch::new().map_err(Obstacle::broke("make a temporary folder"))?;
    let root = scratch.path().join("root.tar");
    let written = File::create(&root).map_err(Obstacle::broke("make a temporary file"))?;
    let mut command = tokio::process::Command::new("mmdebstrap");
    command.args(["--variant=apt", &format!("--architectures={}", engine.host().arch), "bookworm", "-"]);
    let running = match command.process_group(0).stdin(Stdio::null()).stdout(written).stderr(Stdio::piped()).spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Err(Obstacle::Unavailable("mmdebstrap is not installed".to_owned()));
        }
        spawned => spawned.map_err(Obstacle::broke("start mmdebstrap"))?,
    };
    let _spinner = progress::spinner("Bootstrapping Debian 12");
    let mut group = ProcessGroup(running.id().and_then(|id| Pid::from_raw(id.cast_signed())));
    let output = running.wait_with_output().await.map_err(Obstacle::broke("wait for mmdebstrap"))?;
    group.0 = None;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        let error = said.lines().find(|line| line.starts_with("E: ")).or(said.lines().last());
        return Err(Obstacle::Unavailable(format!("mmdebstrap failed ({})", error.unwrap_or("in silence"))));
    }
    Ok(engine.import(reference, File::open(root).map_err(Obstacle::broke("open a temporary file"))?).await?)
}

/// Terminated if it is dropped, upon which mmdebstrap removes its own files.
struct ProcessGroup(Option<Pid>);

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        if let Some(leader) = self.0 {
            let _ = kill_process_group(leader, Signal::TERM);
        }
    }
}
