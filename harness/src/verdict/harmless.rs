//! Deaths that happen in a healthy cluster too.

use crate::evidence::{Life, Logs};
use crate::triage::Failure;

/// Before 1.19, `kubeadm init` starts the kubelet first, and lets it crash until its certificates have been written.
pub fn started_too_soon(life: &Life, logs: &Logs) -> bool {
    const NOT_YET_WRITTEN: [&str; 2] = ["bootstrap-kubelet.conf: no such file", "pki/ca.crt: no such file"];
    let Some(step) = life.death.as_ref().and_then(|(_, at)| logs.step_at(*at)) else { return false };
    let mut phases = logs[logs.steps[step].life].own_words().filter_map(|line| line.split(' ').next());
    phases.clone().any(|phase| phase == "[init]")
        && phases.find(|phase| ["[kubelet-start]", "[certs]"].contains(phase)) == Some("[kubelet-start]")
        && life.own_words().any(|line| NOT_YET_WRITTEN.iter().any(|missing| line.contains(missing)))
}

/// A controller exits when the API server restarts, as in an upgrade or after an edit of its manifest: at once if it is
/// still starting, and otherwise when its lease runs out. The health check sees whether it comes back.
pub fn lost_the_api_server(life: &Life, last_words: &Failure) -> bool {
    const UNANSWERED: [&str; 6] =
        ["connection refused", "connection reset", ": EOF", "unexpected EOF", "TLS handshake timeout", "shutting down"];
    let is_unanswered = UNANSWERED.iter().any(|words| last_words.message.contains(words));
    ["kube-controller-manager", "kube-scheduler"].iter().any(|name| life.is_called(name))
        && (is_unanswered || life.own_words().any(|line| line.to_lowercase().contains("leaderelection lost")))
}
