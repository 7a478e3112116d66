//! The nodes of one case, and the steps that are performed on them.

mod boot;
mod collect;
mod containerd;
pub(crate) mod flags;
mod follow;
mod health;
mod intact;
pub(crate) mod kubeadm;
mod kubelet;
pub mod limits;
mod node;
pub(crate) mod openyurt;
pub(crate) mod partition;
mod pod_network;
mod steps;
mod supplies;
mod yurtadm;

use std::collections::BTreeSet;

use futures_util::future::try_join_all;
use tokio::task::JoinSet;

pub use health::Scope;
pub use kubeadm::Checkpoints;
pub use node::NodeFacts;
pub(crate) use steps::signalling;
pub use supplies::Supplies;

use crate::engine::{self, Engine, Group};
use crate::evidence::{Ending, Evidence};
use crate::obstacle::Obstacle;
use crate::plan::{Case, YurtNeed};
use kubeadm::{ControlPlane, Progress};
use node::Node;

pub struct Cluster<'a> {
    case: &'a Case,
    engine: &'a Engine,
    supplies: &'a Supplies,
    evidence: Evidence,
    nodes: Vec<Node<'a>>,
    /// Set once an `init` has succeeded.
    control_plane: Option<ControlPlane>,
    /// What `openyurt` steps have provided.
    provided: BTreeSet<YurtNeed>,
    /// What a reader of the result should know, such as an error that was disregarded.
    pub notes: Vec<String>,
    checkpoints: Checkpoints,
    progress: Progress,
    /// They end when this is dropped.
    followers: JoinSet<()>,
}

/// Why the steps cannot go on.
pub enum Halt {
    /// Something in a node failed, which is for the verdict to judge.
    Ended(Ending),
    Obstacle(Obstacle),
}

impl From<Obstacle> for Halt {
    fn from(obstacle: Obstacle) -> Self {
        Self::Obstacle(obstacle)
    }
}

impl From<engine::Error> for Halt {
    fn from(error: engine::Error) -> Self {
        Self::Obstacle(error.into())
    }
}

impl<'a> Cluster<'a> {
    /// Makes the network and the nodes, and starts none.
    pub async fn create(
        engine: &'a Engine,
        case: &'a Case,
        supplies: &'a Supplies,
        group: &Group,
        evidence: &Evidence,
        checkpoints: Checkpoints,
    ) -> Result<Self, Obstacle> {
        let network = engine.create_network(group, case.cluster.network, kubeadm::network_preference(case)).await?;
        let nodes = (0..case.nodes.len()).map(|index| Node::create(engine, case, index, supplies, group, &network));
        Ok(Self {
            case,
            engine,
            supplies,
            evidence: evidence.clone(),
            nodes: try_join_all(nodes).await?,
            control_plane: None,
            provided: BTreeSet::new(),
            notes: Vec::new(),
            checkpoints,
            progress: Progress::None,
            followers: JoinSet::new(),
        })
    }

    pub fn runtime_units(&self) -> Vec<String> {
        self.nodes.iter().flat_map(|node| node.runtime.units.clone()).collect()
    }

    pub fn facts(&self) -> Vec<NodeFacts> {
        self.nodes.iter().map(Node::facts).collect()
    }

    /// The node that has the administrator's kubeconfig: the one that ran `init`, or else `fallback`.
    fn admin(&self, fallback: usize) -> &Node<'a> {
        &self.nodes[self.control_plane.as_ref().map_or(fallback, |control_plane| control_plane.node)]
    }
}
