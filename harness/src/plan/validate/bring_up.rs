//! The steps that bring up the cluster of a kind configuration, where the scenario's own do not.

use super::kind::KindCluster;
use super::steps::BOOTSTRAP_LIMIT;
use crate::plan::{Action, Bootstrap, Joiner, NodeSpec, Step};
use crate::scenario::format;

/// `init` on the first node and a join on each of the others, to come before the `written` steps. None if they `init`.
pub fn steps(kind: &KindCluster, nodes: &[NodeSpec], written: &[&format::Step]) -> Vec<Step> {
    if written.iter().any(|step| matches!(step.action, format::Action::Init(_))) {
        return Vec::new();
    }
    let join = |with| Action::Join { with, bootstrap: Bootstrap::default() };
    let action = |node| match kind.nodes.get_index(node) {
        _ if node == 0 => Action::Init(Bootstrap::default()),
        Some((_, node)) if node.is_control_plane => join(Joiner::KubeadmControlPlane),
        _ => join(Joiner::Kubeadm),
    };
    let members = (0..nodes.len()).filter(|node| *node == 0 || !joins_later(&nodes[*node], written));
    members.map(|node| Step { name: None, node, timeout: BOOTSTRAP_LIMIT, action: action(node) }).collect()
}

/// A node that is reset before its own `join` is meant to have been a member.
fn joins_later(node: &NodeSpec, written: &[&format::Step]) -> bool {
    let mut own = written.iter().filter(|step| step.node.as_deref() == Some(&node.name)).map(|step| &step.action);
    let first = own.find(|action| matches!(action, format::Action::Join(_) | format::Action::Reset(_)));
    matches!(first, Some(format::Action::Join(_)))
}
