//! Asks the nodes what is going on in them that their logs do not show.

use std::time::Duration;

use futures_util::future::join_all;
use kuberepro_engine::Command;
use tokio::time::timeout;

use super::Node;
use crate::artifacts::node_files;
use crate::evidence::{Activity, Evidence};

const ANSWER_LIMIT: Duration = Duration::from_secs(15);

pub async fn check(nodes: &[&dyn Node], evidence: &Evidence) -> Activity {
    let (mut background, mut starting) = (Vec::new(), Vec::new());
    for (node, report) in nodes.iter().zip(join_all(nodes.iter().map(|node| report(*node))).await) {
        // A node that does not answer may be doing anything.
        for line in report.as_deref().unwrap_or("background work that could not be listed").lines() {
            let on_node = |what| format!("{what} on {}", node.name());
            background.extend(line.strip_prefix("background ").map(on_node));
            starting.extend(line.strip_prefix("starting ").map(on_node));
        }
    }
    Activity { at: evidence.logs().now, background, starting }
}

async fn report(node: &dyn Node) -> Option<String> {
    let command = Command::script(&node_files::with_api("activity")).args(&node.info().runtime.units);
    timeout(ANSWER_LIMIT, node.output_of("list what is going on", &command)).await.ok()?.ok()
}
