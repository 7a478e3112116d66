//! Failures in which nothing dies, with kubeadm's own timeouts.

use serde_json::Value;

use crate::support::Project;
use crate::{assert_holds, turn};

const NO_RUNC: &str = "{run: mv /usr/sbin/runc /root}";
const UNKNOWN_TOKEN: &str = "node: worker, join: {flags: [--token=aaaaaa.bbbbbbbbbbbbbbbb]}";
const TWO_NODES: &str = "nodes: {control-plane: , worker: }";
const NO_REGISTRY: &str = "{run: echo 127.0.0.1 registry.example.com >>/etc/hosts}";

#[track_caller]
fn ends_early(keys: &str, code: i32, line: &str) -> Value {
    let _turn = turn();
    let case = Project::scenario(keys).run_json(&[]).exits(code).case();
    assert_eq!(case["stall"]["ended_early"], true, "{case:#}");
    assert_holds(&case["stall"]["line"], line);
    case
}

#[test]
fn a_sandbox_that_cannot_be_created_ends_the_case_and_is_named() {
    let case = ends_early(&format!("steps: [{NO_RUNC}, init: ]"), 1, "executable file not found");
    assert_eq!(case["reason"], "step 2 (kubeadm) on control-plane stalled, so the case was ended early");
    assert_eq!(case["failure"]["logged"], case["stall"]["line"]);
}

#[test]
#[ignore = "slow"]
fn a_timer_that_will_mend_the_node_is_waited_for() {
    let _turn = turn();
    let timer = "{run: systemd-run --on-active=35 --timer-property=AccuracySec=1s mv /root/runc /usr/sbin}";
    let project = Project::scenario(&format!("steps: [{NO_RUNC}, {timer}, init: ]"));
    assert_holds(project.evidence(&project.run_json(&[]).exits(0).case(), "stall.log"), ".timer on control-plane");
}

#[test]
fn a_join_that_retries_one_refusal_is_reproduced_by_that_refusal() {
    let expect = "expect: {log: kubeadm, contains: could not find a JWS signature}";
    ends_early(&format!("{TWO_NODES}\nsteps: [init: , {{{UNKNOWN_TOKEN}}}]\n{expect}"), 0, "JWS signature");
}

#[test]
#[ignore = "slow"]
fn a_stalled_join_that_must_fail_ends_in_kubeadms_own_words_and_the_case_goes_on() {
    let _turn = turn();
    let steps = format!("steps: [init: , {{{UNKNOWN_TOKEN}, fails: true}}, {{node: worker, join: }}]");
    let project = Project::scenario(&format!("image: v1.34.3\n{TWO_NODES}\n{steps}"));
    let case = project.run_json(&[]).exits(0).case();
    assert_holds(&case["notes"], "ended early");
    assert_holds(project.evidence(&case, "steps/02-kubeadm.log"), "couldn't validate the identity of the API Server");
}

#[test]
#[ignore = "slow"]
fn an_endpoint_that_only_kubeadm_uses_is_named_although_kubeadm_is_silent() {
    let init = r#"init: {patches: [{kind: ClusterConfiguration, controlPlaneEndpoint: "127.0.0.1:7443"}]}"#;
    ends_early(&format!("image: v1.34.3\nsteps: [{init}]"), 1, "127.0.0.1:7443 was refused");
}

#[test]
#[ignore = "slow"]
fn a_refused_certificate_ends_the_case() {
    let misname = r#"{run: "kubeadm init phase certs all --kubernetes-version $(</kind/version); echo 127.0.0.1 other >>/etc/hosts"}"#;
    let init =
        r#"init: {flags: [--skip-phases=certs], patches: [{kind: ClusterConfiguration, controlPlaneEndpoint: other}]}"#;
    ends_early(&format!("steps: [{misname}, {init}]"), 1, "x509: certificate is valid for");
}

#[test]
#[ignore = "slow"]
fn an_image_that_cannot_be_pulled_ends_a_wait_for_its_pod_or_for_health() {
    let pod = "{run: kubectl run app --image=registry.example.com/app}";
    let waits = ["kubectl get serviceaccount default", "kubectl wait --for=condition=Ready pod/app"];
    let [account, ready] = waits.map(|script| format!("wait: {{run: {script}}}"));
    ends_early(&format!("steps: [init: , {NO_REGISTRY}, {account}, {pod}, {ready}]"), 1, "ErrImagePull");

    let dns = "{kind: ClusterConfiguration, dns: {imageRepository: registry.example.com}}";
    let init = format!("init: {{flags: [--ignore-preflight-errors=all], patches: [{dns}]}}");
    let case = ends_early(&format!("steps: [{NO_REGISTRY}, {init}]"), 1, "ErrImagePull");
    assert_holds(&case["reason"], "coredns on control-plane is not running");
}
