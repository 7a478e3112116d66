//! The Debian layer that all assembled images share.

use std::fs::File;
use std::io::ErrorKind;
use std::process::Stdio;

use kuberepro_engine::{Archive, Engine, ImageSettings, Purpose};
use rustix::process::{Pid, Signal, kill_process_group};

use super::layer::Layer;
use super::{Fetch, ensure};
use crate::artifacts::cache::scratch::Scratch;
use crate::artifacts::{cache, node_files};
use crate::support::error::HarnessError;
use crate::support::progress;

const OFFICIAL_DEBIAN: &str = "debian:bookworm-slim";
const SCRIPT: &str = "build/base";
const IMAGE_ROOT: &str = "any/kuberepro/image-root";

pub fn reference(engine: &Engine) -> String {
    let [script, image_root] = [SCRIPT, IMAGE_ROOT].map(node_files::text);
    format!("kuberepro/base:{}", cache::fingerprint([script, image_root, &engine.host().arch.to_string()]))
}

pub async fn obtain(engine: &Engine, fetch: Fetch) -> Result<String, HarnessError> {
    let reference = reference(engine);
    let build = async {
        let mut files = Archive::default();
        files.text("/build/image-root", node_files::text(IMAGE_ROOT));
        let layer = Layer {
            description: "Installing systemd and the container runtimes".to_owned(),
            parent: &minimal_debian(engine, fetch).await?,
            files,
            script: node_files::text(SCRIPT),
            purpose: Purpose::Install,
            settings: ImageSettings::default(),
        };
        layer.build(engine, &reference).await
    };
    Ok(ensure::built(engine, &reference, build).await?.reference)
}

/// The base image with the servers that run beside a case's nodes.
pub async fn with_services(engine: &Engine, fetch: Fetch) -> Result<String, HarnessError> {
    let script = node_files::text("build/services");
    let reference = format!("kuberepro/services:{}", cache::fingerprint([script, &reference(engine)]));
    let build = async {
        let layer = Layer {
            description: "Installing the load balancer, the registry and the proxy".to_owned(),
            parent: &obtain(engine, fetch).await?,
            files: Archive::default(),
            script,
            purpose: Purpose::Install,
            settings: ImageSettings::default(),
        };
        layer.build(engine, &reference).await
    };
    Ok(ensure::built(engine, &reference, build).await?.reference)
}

/// A minimal Debian with apt. Uses a local image if there is one, then tries mmdebstrap, and then a registry.
async fn minimal_debian(engine: &Engine, fetch: Fetch) -> Result<String, HarnessError> {
    // An arm64 engine that emulates amd64 may hold that architecture's image under the same name.
    if engine.find_image(OFFICIAL_DEBIAN).await?.is_some_and(|image| ensure::native(engine, image).is_ok()) {
        return Ok(OFFICIAL_DEBIAN.to_owned());
    }
    let bootstrapped = "kuberepro/debian:bookworm";
    match ensure::built(engine, bootstrapped, bootstrap(engine, bootstrapped)).await {
        Err(HarnessError::Unavailable(build_error)) => match ensure::pulled(engine, OFFICIAL_DEBIAN, fetch).await {
            Err(HarnessError::Unavailable(pull_error)) => Err(HarnessError::Unavailable(format!(
                "cannot build or pull a Debian base: {build_error}; {pull_error}"
            ))),
            pulled => Ok(pulled?.reference),
        },
        built => Ok(built?.reference),
    }
}

async fn bootstrap(engine: &Engine, reference: &str) -> Result<(), HarnessError> {
    let scratch = Scratch::new().map_err(HarnessError::cannot("make a temporary folder"))?;
    let root = scratch.path().join("root.tar");
    let tar = File::create(&root).map_err(HarnessError::cannot("make a temporary file"))?;
    let mut command = tokio::process::Command::new("mmdebstrap");
    command.args(["--variant=apt", &format!("--architectures={}", engine.host().arch), "bookworm", "-"]);
    let child = match command.process_group(0).stdin(Stdio::null()).stdout(tar).stderr(Stdio::piped()).spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Err(HarnessError::Unavailable("mmdebstrap is not installed".to_owned()));
        }
        spawned => spawned.map_err(HarnessError::cannot("start mmdebstrap"))?,
    };
    let _spinner = progress::spinner("Bootstrapping Debian 12");
    // If this task is cancelled, SIGTERM makes mmdebstrap remove its own files.
    let leader = child.id().and_then(|id| Pid::from_raw(id.cast_signed()));
    let terminate =
        leader.map(|leader| scopeguard::guard(leader, |leader| _ = kill_process_group(leader, Signal::TERM)));
    let output = child.wait_with_output().await.map_err(HarnessError::cannot("wait for mmdebstrap"))?;
    terminate.map(scopeguard::ScopeGuard::into_inner);
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        let error = stderr.lines().find(|line| line.starts_with("E: ")).or(stderr.lines().last());
        let error = error.unwrap_or("it printed no error");
        return Err(HarnessError::Unavailable(format!("mmdebstrap failed ({error})")));
    }
    Ok(engine.import(reference, File::open(root).map_err(HarnessError::cannot("open a temporary file"))?).await?)
}
