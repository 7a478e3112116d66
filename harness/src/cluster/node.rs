//! One node: its container, what is in it, and running commands there.

use std::net::Ipv4Addr;
use std::sync::OnceLock;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Halt, Supplies, containerd};
use crate::engine::{Archive, Command, Container, ContainerSpec, Engine, Group, ImageInfo, Output, Purpose, Subnet};
use crate::evidence::{Ending, Transcript};
use crate::image::{default_cgroup_driver, files};
use crate::obstacle::Obstacle;
use crate::plan::{Action, Case, CgroupDriver, CgroupNamespace, Image, Joiner, NodeSpec};
use crate::runtime::Variant;
use crate::tools;
use crate::version::Version;

pub const ADMIN_KUBECONFIG: &str = "/etc/kubernetes/admin.conf";

pub struct Node<'a> {
    pub spec: &'a NodeSpec,
    pub container: Container,
    pub kubernetes: Version,
    pub runtime: &'static Variant,
    pub pause_image: String,
    pub components: OnceLock<IndexMap<String, String>>,
    pub image: &'a ImageInfo,
    cgroup_namespace: CgroupNamespace,
    booted: OnceLock<Booted>,
}

/// What is known of a node only once it runs.
#[derive(Debug)]
pub struct Booted {
    pub address: Ipv4Addr,
    pub runtime_version: String,
    pub has_crictl: bool,
    /// Whether the host has loaded `br_netfilter`.
    pub filters_bridges: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NodeFacts {
    pub name: String,
    pub image: String,
    /// The name under which the engine holds it.
    pub image_reference: String,
    pub image_id: String,
    pub image_digest: Option<String>,
    pub kubernetes: Version,
    pub runtime: String,
    pub runtime_version: Option<String>,
    pub cgroup_driver: String,
    pub cgroup_namespace: CgroupNamespace,
    /// The versions of the other things in its image.
    pub components: IndexMap<String, String>,
}

impl<'a> Node<'a> {
    pub async fn create(
        engine: &Engine,
        case: &'a Case,
        index: usize,
        supplies: &'a Supplies,
        group: &Group,
        network: &Subnet,
    ) -> Result<Self, Obstacle> {
        let (spec, supplied) = (&case.nodes[index], &supplies.nodes[index]);
        let (image, kubernetes) = (&supplied.image, supplied.contents.kubernetes);
        let needs_hosts = supplied.contents.predates_private_cgroups && !engine.host().cgroup_v2;
        let cgroup_namespace =
            spec.cgroup_namespace.unwrap_or(if needs_hosts { CgroupNamespace::Host } else { CgroupNamespace::Private });
        let is_control_plane = case.steps.iter().any(|step| {
            step.node == index
                && matches!(step.action, Action::Init(_) | Action::Join { with: Joiner::KubeadmControlPlane, .. })
        });
        let container = engine.create_container(ContainerSpec {
            group,
            name: &spec.name,
            image: &image.id,
            entrypoint: ["/kuberepro/boot".to_owned()].into_iter().chain(image.start.clone()).collect(),
            env: is_control_plane.then(|| format!("KUBECONFIG={ADMIN_KUBECONFIG}")).into_iter().collect(),
            purpose: Purpose::Node { network, index, cgroup_namespace },
        });
        let mut node = Self {
            spec,
            container: container.await?,
            kubernetes,
            runtime: spec.runtime.serving(kubernetes).map_err(Obstacle::Unavailable)?,
            pause_image: String::new(),
            image,
            cgroup_namespace,
            booted: OnceLock::new(),
            components: OnceLock::new(),
        };

        let mut archive = Archive::default();
        for (path, text) in files::of_any_node() {
            archive.text(&path, text);
        }
        for tool in &supplies.tools {
            archive.program(&tools::place_in_node(&tool.name), &tool.path);
        }
        let shipped = node.container.read(containerd::CONFIG).await?.unwrap_or_default();
        let config =
            containerd::Config::adapt(&shipped, node.runtime_cgroup_driver(), &case.cluster.containerd_patches)
                .map_err(Obstacle::broke(format!("read {} in {}", containerd::CONFIG, spec.image)))?;
        node.pause_image = config.pause_image().unwrap_or_default().to_owned();
        archive.text(containerd::CONFIG, config.to_string());
        node.container.upload(archive).await?;
        Ok(node)
    }

    pub fn name(&self) -> &'a str {
        &self.spec.name
    }

    pub fn is_assembled(&self) -> bool {
        matches!(self.spec.image, Image::Assembled(_))
    }

    pub fn cgroup_driver(&self) -> CgroupDriver {
        self.spec.cgroup_driver.unwrap_or(default_cgroup_driver(self.kubernetes))
    }

    pub fn runtime_cgroup_driver(&self) -> CgroupDriver {
        self.spec.runtime_cgroup_driver.unwrap_or(self.cgroup_driver())
    }

    /// Whether its kubeadm is one that reaches the runtime through crictl, which it lacks.
    pub fn misses_crictl(&self) -> bool {
        let through_cri = self.spec.runtime.name != "docker" || self.kubernetes.since(24);
        through_cri && !self.kubernetes.since(31) && !self.booted().has_crictl
    }

    /// The one CoreDNS that is packaged works only with these releases' permissions and Corefile.
    pub fn can_run_coredns(&self) -> bool {
        !self.is_assembled() || (22..=30).contains(&self.kubernetes.minor)
    }

    /// Before 1.24, kubeadm knows dockershim by its bare path; from then on it warns of any bare path.
    pub fn cri_socket(&self) -> String {
        format!("{}{}", if self.kubernetes.since(24) { "unix://" } else { "" }, self.runtime.socket)
    }

    pub fn set_booted(&self, booted: Booted) {
        self.booted.set(booted).expect("a node boots once");
    }

    pub fn booted(&self) -> &Booted {
        self.booted.get().expect("steps run only after every node has booted")
    }

    pub fn has_booted(&self) -> bool {
        self.booted.get().is_some()
    }

    pub fn facts(&self) -> NodeFacts {
        NodeFacts {
            name: self.spec.name.clone(),
            image: self.spec.image.to_string(),
            image_reference: self.image.reference.clone(),
            image_id: self.image.id.clone(),
            image_digest: self.image.digest.clone().filter(|_| !self.is_assembled()),
            kubernetes: self.kubernetes,
            runtime: self.spec.runtime.name.to_owned(),
            runtime_version: self.booted.get().map(|booted| booted.runtime_version.clone()),
            cgroup_driver: self.cgroup_driver().name().to_owned(),
            cgroup_namespace: self.cgroup_namespace,
            components: self.components.get().cloned().unwrap_or_default(),
        }
    }

    /// Runs a step's command, with its output as evidence. If it fails, so has the step.
    pub async fn perform(&self, transcript: &mut Transcript, command: &Command) -> Result<(), Halt> {
        transcript.command(command);
        self.perform_unnamed(transcript, command).await
    }

    /// Like `perform`, for a caller that has put the command in the transcript in a shorter form.
    pub async fn perform_unnamed(&self, transcript: &mut Transcript, command: &Command) -> Result<(), Halt> {
        let mut process = self.container.spawn(command).await?;
        while let Some(line) = process.output.next().await {
            transcript.output(&line);
        }
        conclude(transcript, &process.finish().await?)
    }

    /// Runs a command of the harness's own, which nothing but a broken harness should fail.
    pub async fn ask(&self, doing: &str, command: &Command) -> Result<String, Obstacle> {
        self.succeeded(doing, self.container.run(command).await?)
    }

    pub async fn write(&self, path: &str, text: &str) -> Result<(), Obstacle> {
        self.succeeded(&format!("write {path}"), self.container.write(path, text.as_bytes(), None).await?).map(drop)
    }

    fn succeeded(&self, doing: &str, Output { code, text }: Output) -> Result<String, Obstacle> {
        match code {
            0 => Ok(text),
            _ => Err(Obstacle::Broke(format!("cannot {doing} on {} (exit {code}): {}", self.name(), text.trim()))),
        }
    }
}

/// Records a finished command's output, and ends the step if it failed.
pub fn conclude(transcript: &mut Transcript, output: &Output) -> Result<(), Halt> {
    output.text.lines().for_each(|line| transcript.output(line));
    match output.code {
        0 => Ok(()),
        code => Err(Halt::Ended(Ending::Exited { step: transcript.life, code })),
    }
}
