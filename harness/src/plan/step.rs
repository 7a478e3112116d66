//! What a case does to its nodes, in order.

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use super::{Image, Lines};
use crate::scenario::Shared;

#[derive(Clone, Debug)]
pub struct Step {
    pub name: Option<String>,
    /// An index into the case's nodes.
    pub node: usize,
    pub timeout: Duration,
    pub action: Action,
}

#[derive(Clone, Debug)]
pub enum Action {
    /// A shell script, run as root.
    Run(String),
    Files(Vec<NodeFile>),
    Apply(Manifests),
    Init(Bootstrap),
    Join {
        with: Joiner,
        bootstrap: Bootstrap,
    },
    /// `kubeadm reset`, with these flags.
    Reset(Vec<String>),
    /// To the Kubernetes of that image.
    Upgrade {
        to: Image,
        flags: Vec<String>,
    },
    Partition(Partition),
    /// Ends the partitions that the node has begun.
    Heal,
    Wait(Condition),
    /// `signal` is a name without its `SIG`, such as `SEGV`.
    Signal {
        process: String,
        signal: String,
    },
    /// Gives the cluster what a `yurtadm join` needs of it.
    Openyurt(BTreeSet<YurtNeed>),
}

impl Action {
    /// The name by which `expect.log` refers to this step's output.
    pub fn log(&self) -> &'static str {
        match self {
            Self::Run(_) => "run",
            Self::Files(_) => "files",
            Self::Apply(_) => "kubectl",
            Self::Join { with: Joiner::Yurtadm, .. } => "yurtadm",
            Self::Init(_) | Self::Join { .. } | Self::Reset(_) | Self::Upgrade { .. } => "kubeadm",
            Self::Partition(_) | Self::Heal => "partition",
            Self::Wait(_) => "wait",
            Self::Signal { .. } => "signal",
            Self::Openyurt(_) => "openyurt",
        }
    }

    /// Whether it starts components, and succeeds only once they work.
    pub fn brings_up(&self) -> bool {
        matches!(self, Self::Init(_) | Self::Join { .. } | Self::Upgrade { .. })
    }
}

#[derive(Clone, Debug)]
pub struct NodeFile {
    /// Absolute.
    pub path: String,
    pub contents: Shared<Vec<u8>>,
    pub mode: u32,
}

/// For `kubectl apply`.
#[derive(Clone, Debug)]
pub struct Manifests(pub Vec<Shared<String>>);

/// As one YAML stream. With a leading `---`, kubectl does not take one that starts with JSON to be JSON throughout.
impl fmt::Display for Manifests {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|text| writeln!(f, "---\n{}", text.strip_suffix('\n').unwrap_or(text)))
    }
}

/// What a node stops taking from others.
#[derive(Clone, Debug)]
pub struct Partition {
    /// Indices into the case's nodes. Never empty.
    pub from: Vec<usize>,
    /// The node's own TCP ports. Empty is all traffic.
    pub ports: Vec<u16>,
    pub with: Refusal,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Refusal {
    /// The sender hears nothing, and waits.
    #[default]
    Drop,
    /// The sender is told "no route to host", as by firewalld.
    Reject,
}

/// What `init` and `join` have in common.
#[derive(Clone, Debug, Default)]
pub struct Bootstrap {
    /// One argument each, as typed.
    pub flags: Vec<String>,
    pub kubelet_flags: Vec<String>,
    pub patches: Vec<Patch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joiner {
    Kubeadm,
    /// kubeadm, joining a further control-plane node.
    KubeadmControlPlane,
    Yurtadm,
}

/// A change to the document of one `kind` in the kubeadm configuration.
#[derive(Clone, Debug)]
pub struct Patch {
    pub kind: String,
    /// When set, the patch is for this `apiVersion` only, as in kind.
    pub api_version: Option<String>,
    pub change: Change,
    pub origin: PatchOrigin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchOrigin {
    Step,
    /// A kind configuration, whose merges add to some lists rather than replace them.
    Kind,
}

#[derive(Clone, Debug)]
pub enum Change {
    /// A JSON merge patch: maps merge, `null` removes, all else replaces.
    Merge(serde_json::Value),
    Json6902(json_patch::Patch),
}

#[derive(Clone, Debug)]
pub enum Condition {
    /// These nodes, by index, are Ready.
    Ready(Vec<usize>),
    /// This shell script exits 0.
    Succeeds(String),
    Logged(Lines),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum YurtNeed {
    /// Nodes may read what yurthub watches.
    Rbac,
    /// yurthub's certificate requests are approved as they come.
    CsrApproval,
    /// The NodePool resource is defined.
    NodepoolCrd,
    /// Joining nodes may read NodePools.
    NodepoolAccess,
    /// A pool exists, and is named to yurtadm.
    Nodepool,
    /// The `yurthub` tool is made into an image, which is named to yurtadm.
    YurthubImage,
}
