//! A kind-style node image for one Kubernetes release, made from packages.

use super::builder::Layer;
use super::conda::Catalogue;
use super::{Fetch, base, built_once, default_cgroup_driver, files};
use crate::cache::scratch::Scratch;
use crate::engine::{Archive, Engine, ImageInfo, ImageSettings, Purpose};
use crate::obstacle::Obstacle;
use crate::plan::CgroupDriver;
use crate::version::Version;
use crate::{cache, storage};

pub const REPOSITORY: &str = "kuberepro/node";

/// Where each program goes. Those under `/build` end up in the preloaded images.
const PROGRAMS: [(&str, &str); 8] = [
    ("kubeadm", "/usr/bin"),
    ("kubelet", "/usr/bin"),
    ("kubectl", "/usr/bin"),
    ("kube-apiserver", "/build/bin"),
    ("kube-controller-manager", "/build/bin"),
    ("kube-scheduler", "/build/bin"),
    ("kube-proxy", "/build/bin"),
    ("coredns", "/build/bin"),
];

pub async fn obtain(engine: &Engine, version: Version, fetch: Fetch) -> Result<ImageInfo, Obstacle> {
    let (script, texts) = (&files::with_containerd("build/node"), texts(version));
    let base = base::reference(engine);
    let inputs = texts.iter().flat_map(|(path, text)| [path.as_str(), text]).chain([script.as_str(), &base]);
    let reference = format!("{REPOSITORY}:{version}-{}", cache::fingerprint(inputs));

    let build = async {
        // First, so that a release that does not exist is refused before minutes go into the base.
        let packages = Catalogue::load(engine.host().arch).await?.packages_of(version)?;
        let unpacked = Scratch::new().map_err(Obstacle::broke("make a temporary folder"))?;
        let unpacking = futures_util::future::try_join_all(packages.iter().map(|it| it.unpack(unpacked.path())));
        let (base, unpacking) = tokio::join!(base::obtain(engine, fetch), unpacking);
        let (base, _) = (base?, unpacking?);

        let mut files = Archive::default();
        for (name, folder) in PROGRAMS {
            files.program(&format!("{folder}/{name}"), &unpacked.path().join("bin").join(name));
        }
        for (path, text) in &texts {
            files.text(path, text.as_str());
        }
        let doing = format!("Assembling the node image for {version}");
        Layer { doing, parent: &base, files, script, purpose: Purpose::Assemble, settings: settings() }
            .build(engine, &reference)
            .await?;
        storage::trim(engine).await;
        Ok(())
    };
    storage::note_use(&reference);
    built_once(engine, &reference, build).await
}

fn texts(version: Version) -> Vec<(String, String)> {
    let systemd = (default_cgroup_driver(version) == CgroupDriver::Systemd).to_string();
    let texts = files::of_assembled_image().into_iter();
    let texts = texts.map(|(path, text)| (path, text.replace("@SYSTEMD_CGROUP@", &systemd)));
    texts.chain([("/kind/version".to_owned(), format!("{version}\n"))]).collect()
}

fn settings() -> ImageSettings {
    ImageSettings {
        entrypoint: vec!["/usr/local/bin/entrypoint".to_owned(), "/sbin/init".to_owned()],
        env: vec!["container=docker".to_owned()],
        // systemd's signal to shut down.
        stop_signal: Some("SIGRTMIN+3".to_owned()),
    }
}
