//! Skipping a case's `kubeadm init` where an earlier case ran the very same one.
//!
//! The node boots and is configured as usual. Only kubeadm's work is replaced, by the files that it made that time.

mod eligibility;
mod restore;
mod save;

use std::path::PathBuf;

pub use eligibility::preferred_subnet;
use kuberepro_scenario::plan::{Bootstrap, Case};
use serde_json::json;

use crate::artifacts::checkpoint::{self, Checkpoint};
use crate::artifacts::{cache, node_files};
use crate::cluster::StepContext;

/// Where `node/checkpoint` writes the files, and reads them.
const ARCHIVE: &str = "/var/tmp/checkpoint.tar.gz";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckpointMode {
    Use,
    /// Take one and restore none, after a restore has failed. Another process may have saved the same one again.
    Renew,
    Off,
}

/// One case's use of checkpoints.
pub struct Checkpoints {
    mode: CheckpointMode,
    state: State,
}

enum State {
    Unused,
    Restoring(PathBuf),
    Restored(PathBuf),
    /// To be saved if the control plane turns out healthy.
    Taken(PathBuf, Box<Checkpoint>),
}

impl Checkpoints {
    pub fn new(mode: CheckpointMode) -> Self {
        Self { mode, state: State::Unused }
    }

    pub fn may_serve(&self, case: &Case) -> bool {
        self.mode != CheckpointMode::Off && eligibility::is_restorable(case)
    }

    /// Where the checkpoint of this `init` is kept, if it may have one. The name stands for all that goes into it.
    pub(super) fn path(
        &self,
        context: &StepContext,
        options: &Bootstrap,
        config: &str,
        arguments: &[String],
    ) -> Option<PathBuf> {
        let (cluster, index, node) = (&context.cluster, context.step().node, context.node().info());
        if !self.may_serve(cluster.case) || context.index > 0 || eligibility::may_expire(config, &options.flags) {
            return None;
        }
        // `init` runs none of a join's tools, so a new build of one keeps the checkpoint.
        let tools = cluster.artifacts.tools.iter();
        let tools = tools.filter(|tool| !cluster.artifacts.join_tools.contains(&tool.name.as_str()));
        let inputs = json!({
            "kuberepro": env!("CARGO_PKG_VERSION"),
            "script": node_files::with_api("checkpoint"),
            "node_files": node_files::of_any_node(),
            "host": cluster.host,
            "cluster": cluster.case.cluster,
            "node": {"index": index, "spec": node.spec, "address": node.address, "booted": node.booted()},
            "image": cluster.artifacts.nodes[index].image.id,
            "tools": tools.map(|tool| [&tool.name, &tool.sha256]).collect::<Vec<_>>(),
            "init": {"options": options, "config": config, "arguments": arguments},
        });
        Some(checkpoint::path(&cache::fingerprint([inputs.to_string().as_str()])))
    }
}
