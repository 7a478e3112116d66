//! A case passes only once what its steps set up has been seen healthy.

use serde_json::Value;

use crate::support::Project;
use crate::{assert_holds, turn};

fn after_a_join(step: &str, code: i32) -> Value {
    let _turn = turn();
    let steps = format!("nodes: {{cp: , worker: }}\nsteps: [init: , {{node: worker, join: }}, {step}]");
    Project::scenario(&steps).run_json(&[]).exits(code).case()
}

#[test]
fn a_manifest_that_the_last_step_broke_is_the_failure() {
    let _turn = turn();
    let edit = "sed -i s/--bind-address=/--widgets=/ /etc/kubernetes/manifests/kube-scheduler.yaml";
    let case = Project::scenario(&format!("steps: [init: , run: {edit}]")).run_json(&[]).exits(1).case();
    assert_eq!(case["reason"], "kube-scheduler died on control-plane");
    assert_holds(&case["failure"]["message"], "unknown flag: --widgets");
}

#[test]
#[ignore = "slow"]
fn what_stops_working_without_dying_is_named() {
    let faults = [
        ("{node: worker, run: systemctl stop kubelet}", "kubelet on worker is not running"),
        ("run: rm /etc/kubernetes/manifests/kube-scheduler.yaml", "kube-scheduler on cp has no manifest"),
        ("run: kubectl -n kube-system set image daemonset/kube-proxy kube-proxy=localhost/absent", "kube-proxy on"),
    ];
    std::thread::scope(|scope| {
        for (step, reason) in faults {
            scope.spawn(move || assert_holds(&after_a_join(step, 1)["reason"], reason));
        }
    });
}

#[test]
#[ignore = "slow"]
fn what_a_step_has_taken_away_is_not_missed() {
    for step in ["partition: ", "{node: worker, reset: }", "run: kubectl -n kube-system delete daemonset kube-proxy"] {
        assert_eq!(after_a_join(step, 0)["verdict"], "not-reproduced");
    }
}

#[test]
#[ignore = "slow"]
fn a_cluster_with_no_pod_network_is_healthy_without_coredns() {
    let _turn = turn();
    Project::scenario("kind: {networking: {disableDefaultCNI: true}}").run_json(&[]).exits(0);
}
