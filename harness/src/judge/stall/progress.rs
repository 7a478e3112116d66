//! What the logs show of a cluster that is still getting somewhere.

use std::collections::HashSet;

use jiff::Timestamp;
use lazy_regex::{regex_captures, regex_is_match};

use crate::evidence::{Line, Logs, Origin, ProcessRun, ProcessRunId};

/// The containers that come with a cluster. Any other is the scenario's, and may do anything.
const STOCK_CONTAINERS: [&str; 8] = [
    "etcd",
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "kube-proxy",
    "coredns",
    "kindnet-cni",
    "local-path-provisioner",
];

/// A node, and what its runtime was asked to do.
type Request = (String, String);

#[derive(Default)]
pub struct Progress {
    /// When something new last happened.
    pub latest: Timestamp,
    /// When an API server first served.
    pub api_served: Option<Timestamp>,
    /// The controller managers that have begun to sign `cluster-info`, and when.
    signers: Vec<(ProcessRunId, Timestamp)>,
    has_own_container: bool,
    step_lines: HashSet<(usize, String)>,
    requested: HashSet<Request>,
    /// The first attempts that have not ended. A retry is no progress.
    unanswered: HashSet<Request>,
}

impl Progress {
    pub fn begins(&mut self, process: &ProcessRun) {
        if let Origin::Container { restarts: 0, .. } | Origin::Step(_) = process.origin {
            self.note(process.opened);
        }
        self.has_own_container |=
            matches!(process.origin, Origin::Container { .. }) && !STOCK_CONTAINERS.contains(&process.log.as_str());
    }

    pub fn read(&mut self, id: ProcessRunId, process: &ProcessRun, Line { at, text, .. }: &Line) {
        let is_new = match (&process.origin, process.log.as_str()) {
            (Origin::Step(Some(step)), "kubeadm") => self.step_lines.insert((*step, text.clone())),
            (Origin::Unit, "containerd" | "crio") => self.read_runtime(&process.node, text),
            (Origin::Container { .. }, "kube-apiserver") if text.contains("Serving securely on") => {
                self.api_served.get_or_insert(*at);
                true
            }
            (Origin::Container { .. }, "kube-controller-manager")
                if regex_is_match!("Caches are synced.*bootstrap_signer", text) =>
            {
                self.signers.push((id, *at));
                false
            }
            _ => false,
        };
        if is_new {
            self.note(*at);
        }
    }

    /// Whether the line says that an image was pulled or a sandbox made.
    fn read_runtime(&mut self, node: &str, line: &str) -> bool {
        let containerd = regex_captures!(r#"msg="(PullImage \S+?|RunPodSandbox for .*\})("$| returns| failed)"#, line);
        let Some((_, request, end)) = containerd else { return line.contains("Pulled image") };
        let request = (node.to_owned(), request.to_owned());
        if end != "\"" {
            self.unanswered.remove(&request);
        } else if self.requested.insert(request.clone()) {
            self.unanswered.insert(request);
        }
        end == " returns"
    }

    fn note(&mut self, at: Timestamp) {
        self.latest = self.latest.max(at);
    }

    /// Whether a pull or a container of the scenario's own could still change something.
    pub fn is_under_way(&self) -> bool {
        self.has_own_container || !self.unanswered.is_empty()
    }

    /// Since when a running controller manager has signed `cluster-info` for each token that is valid.
    pub fn signing_since(&self, logs: &Logs) -> Option<Timestamp> {
        self.signers.iter().rfind(|(id, _)| logs[*id].death.is_none() && !logs.is_replaced(*id)).map(|(_, at)| *at)
    }
}
