//! A cluster as its steps see it: the nodes, and what earlier steps have set up on them.

use indexmap::IndexMap;
use ipnet::IpNet;
use kuberepro_engine::{Host, ImageInfo};
use kuberepro_scenario::plan::{Case, Image, Step};

use super::Node;
use crate::artifacts::image::Contents;
use crate::artifacts::tools::Tool;
use crate::evidence::{Evidence, Transcript};
use crate::support::error::HarnessError;

pub struct Cluster<'a> {
    pub case: &'a Case,
    pub host: &'a Host,
    pub artifacts: &'a CaseArtifacts,
    pub evidence: &'a Evidence,
    /// In the order of the case's nodes.
    pub nodes: Vec<&'a dyn Node>,
    /// Set once an `init` has succeeded.
    pub control_plane: Option<ControlPlane>,
    /// Whether the pods get their addresses from the CNI of the nodes' image, and not from ours.
    pub has_image_cni: bool,
    /// Whether a step that has stalled must be left to run into its own timeout.
    pub full: bool,
    /// What a reader of the result should know, such as a patch that was not applied.
    pub notes: Vec<String>,
}

/// The images and tools that one case needs, all at hand before anything boots.
#[derive(Default)]
pub struct CaseArtifacts {
    /// One for each node.
    pub nodes: Vec<NodeImage>,
    /// Those that steps upgrade to.
    pub upgrades: IndexMap<Image, NodeImage>,
    /// The images of the servers beside the nodes, and of the gateway from the host, if the case has those.
    pub services: Option<String>,
    pub gateway: Option<String>,
    pub tools: Vec<Tool>,
    /// The names of the tools that only a join runs.
    pub join_tools: Vec<&'static str>,
    /// Why an optional tool is missing. That matters only to a join that gets far enough to need it.
    pub missing_tools: IndexMap<&'static str, HarnessError>,
}

impl CaseArtifacts {
    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.name == name)
    }
}

pub struct NodeImage {
    pub image: ImageInfo,
    pub contents: Contents,
}

/// What a joining node needs to know of the first one.
#[derive(Clone, Default)]
pub struct ControlPlane {
    /// The index of the node that ran `init`.
    pub node: usize,
    pub endpoint: String,
    pub token: String,
    pub ca_hash: String,
    /// The subnets of its pods, one for each family.
    pub pods: Vec<IpNet>,
}

impl<'a> Cluster<'a> {
    /// The node that ran `init`, which has the administrator's kubeconfig.
    pub fn admin(&self) -> Option<&'a dyn Node> {
        Some(self.nodes[self.control_plane.as_ref()?.node])
    }
}

/// A step that is being performed.
pub struct StepContext<'s, 'a> {
    pub cluster: &'s mut Cluster<'a>,
    /// Its index among the case's steps.
    pub index: usize,
    pub transcript: Transcript,
}

impl<'a> StepContext<'_, 'a> {
    pub fn step(&self) -> &'a Step {
        &self.cluster.case.steps[self.index]
    }

    pub fn node(&self) -> &'a dyn Node {
        self.cluster.nodes[self.step().node]
    }

    /// The node that ran `init`. Without one, a script may have set up the step's own node.
    pub fn admin(&self) -> &'a dyn Node {
        self.cluster.admin().unwrap_or(self.node())
    }
}
