//! Deaths that kubeadm brings about in a healthy cluster.

use crate::evidence::{Life, Logs, Origin};
use crate::plan::{Action, Case};

/// Before 1.19, `kubeadm init` starts the kubelet first, and lets it crash until its certificates have been written.
pub fn started_too_soon(life: &Life, logs: &Logs) -> bool {
    const NOT_YET_WRITTEN: [&str; 2] = ["bootstrap-kubelet.conf: no such file", "pki/ca.crt: no such file"];
    let Some((_, step)) = life.death else { return false };
    let Some((_, kubeadm)) = logs.lives().find(|(_, it)| it.origin == Origin::Step(step)) else { return false };
    let mut phases = kubeadm.own_words().filter_map(|line| line.split(' ').next());
    phases.clone().any(|phase| phase == "[init]")
        && phases.find(|phase| ["[kubelet-start]", "[certs]"].contains(phase)) == Some("[kubelet-start]")
        && life.own_words().any(|line| NOT_YET_WRITTEN.iter().any(|missing| line.contains(missing)))
}

/// An upgrade restarts the API server for longer than a lease lasts, and its new kubelet may do so again, steps later.
pub fn lost_its_lease_to_an_upgrade(life: &Life, case: &Case) -> bool {
    let Some((_, Some(step))) = life.death else { return false };
    case.steps[..=step].iter().any(|step| matches!(step.action, Action::Upgrade { .. }))
        && ["kube-controller-manager", "kube-scheduler"].iter().any(|name| life.is_called(name))
        && life.own_words().any(|line| line.to_lowercase().contains("leaderelection lost"))
}
