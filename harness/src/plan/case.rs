//! One cell of a scenario's matrix: validated, with every variable filled in and every file read.

use std::collections::BTreeSet;
use std::fmt;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::time::Duration;

use indexmap::IndexMap;
use ipnet::Ipv4Net;

use super::{Action, Expect, Lines, Patch, Step};
use crate::runtime::Runtime;
use crate::version::Version;

#[derive(Clone, Debug)]
pub struct Case {
    /// The scenario file, as the user named it.
    pub scenario: PathBuf,
    pub title: String,
    pub report: Option<String>,
    /// The scenario's own words on what causes its failure, and on what mends it.
    pub cause: Option<String>,
    pub fix: Option<String>,
    /// Unique within the scenario and safe as a file name: `default`, or the matrix values.
    pub name: String,
    /// The value of each matrix axis, less its secrets.
    pub values: IndexMap<String, String>,
    pub private: super::secrets::Private,
    pub role: Role,
    /// Of a control: the cases that it is the control of.
    pub controlled: Vec<Case>,
    /// Never empty.
    pub nodes: Vec<NodeSpec>,
    pub cluster: ClusterSpec,
    pub tools: IndexMap<String, ToolSource>,
    /// Never empty.
    pub steps: Vec<Step>,
    pub expect: Option<Expect>,
    /// The limit on booting and all the steps.
    pub timeout: Duration,
}

impl Case {
    /// How the case is named to people.
    pub fn label(&self) -> String {
        label(&self.scenario.display().to_string(), &self.name)
    }

    /// All that decides how the case runs, as text, since regular expressions cannot be compared.
    pub fn behaviour(&self) -> String {
        format!("{:?}", (&self.nodes, &self.cluster, &self.tools, &self.steps, &self.expect, self.timeout))
    }

    /// The images that it needs, each once.
    pub fn images(&self) -> BTreeSet<String> {
        self.nodes.iter().map(|node| &node.image).chain(self.upgrades()).map(Image::to_string).collect()
    }

    /// The images that its steps upgrade to.
    pub fn upgrades(&self) -> impl Iterator<Item = &Image> {
        self.steps.iter().filter_map(|step| if let Action::Upgrade { to, .. } = &step.action { Some(to) } else { None })
    }
}

pub fn label(scenario: &str, case: &str) -> String {
    if case == "default" { scenario.to_owned() } else { format!("{scenario} {case}") }
}

#[derive(Clone, Debug)]
pub enum Role {
    Case,
    /// Has no golden and passes only as `not-reproduced`, which it may stop as at `until`.
    Control {
        until: Option<Lines>,
    },
}

#[derive(Clone, Debug)]
pub struct NodeSpec {
    /// A DNS label: the node's host name and its name in Kubernetes.
    pub name: String,
    pub image: Image,
    pub runtime: &'static Runtime,
    /// The kubelet's driver, and the runtime's by default. `None` is kind's choice for the version.
    pub cgroup_driver: Option<CgroupDriver>,
    pub runtime_cgroup_driver: Option<CgroupDriver>,
    /// `None` is the one that the image was built for.
    pub cgroup_namespace: Option<CgroupNamespace>,
    pub labels: IndexMap<String, String>,
    /// Applied after the cluster's patches and before the step's.
    pub kubeadm_patches: Vec<Patch>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Image {
    /// The image that kuberepro assembles from packages for this Kubernetes release.
    Assembled(Version),
    /// A Docker reference to a kind node image.
    Published(String),
}

impl fmt::Display for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Assembled(version) => version.fmt(f),
            Self::Published(reference) => reference.fmt(f),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CgroupDriver {
    Systemd,
    Cgroupfs,
}

impl CgroupDriver {
    pub fn name(self) -> &'static str {
        match self {
            Self::Systemd => "systemd",
            Self::Cgroupfs => "cgroupfs",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CgroupNamespace {
    Private,
    Host,
}

/// What holds for all the nodes of a case.
#[derive(Clone, Debug)]
pub struct ClusterSpec {
    pub network: Network,
    /// `None` tells kubeadm of none, which spares the ten seconds that the controller manager sleeps before it shares
    /// one out.
    pub pod_subnet: Option<Ipv4Net>,
    pub service_subnet: Ipv4Net,
    /// Whether each node gets a CNI configuration, without which it never becomes Ready.
    pub cni: bool,
    /// `iptables`, `ipvs` or `nftables`; `None` leaves kube-proxy out.
    pub kube_proxy_mode: Option<String>,
    pub feature_gates: IndexMap<String, bool>,
    /// The API server's `--runtime-config`.
    pub runtime_config: IndexMap<String, String>,
    pub kubeadm_patches: Vec<Patch>,
    /// Merged into containerd's configuration on every node.
    pub containerd_patches: Vec<toml::Table>,
    /// The fields of its kind configuration that would have made it another cluster. With any, the case cannot run.
    pub unhonoured: Vec<String>,
}

impl ClusterSpec {
    /// kind's.
    pub const USUAL_PODS: Ipv4Net = Ipv4Net::new_assert(Ipv4Addr::new(10, 244, 0, 0), 16);
}

impl Default for ClusterSpec {
    fn default() -> Self {
        Self {
            network: Network::default(),
            pod_subnet: None,
            service_subnet: Ipv4Net::new_assert([10, 96, 0, 0].into(), 16),
            cni: true,
            kube_proxy_mode: Some("iptables".to_owned()),
            feature_gates: IndexMap::new(),
            runtime_config: IndexMap::new(),
            kubeadm_patches: Vec::new(),
            containerd_patches: Vec::new(),
            unhonoured: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Network {
    /// Nothing leaves it, DNS included.
    #[default]
    Internal,
    /// An ordinary Docker bridge, with the host's reach.
    External,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ToolSource {
    Release(Version),
    /// Usable from the working directory.
    Path(PathBuf),
}
