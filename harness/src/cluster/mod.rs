//! A case's nodes: the interface that steps use, its implementation on Docker, and the checks of hosts and clusters.

pub mod activity;
pub mod addresses;
mod docker;
mod env;
pub mod health;
pub mod limits;
pub mod mounts;
mod node;
pub mod ports;
pub mod preflight;
mod state;

pub use docker::{CaseNetwork, DockerNodes, Environment, has_services};
pub use node::{ADMIN_KUBECONFIG, Booted, Node, NodeFacts, NodeInfo, OLD_ETCD_TAG, OnLine, StepError, record};
pub use state::{CaseArtifacts, Cluster, ControlPlane, NodeImage, StepContext};
