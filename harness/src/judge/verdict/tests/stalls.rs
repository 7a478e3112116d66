//! When a case has stalled, and whether it may then end.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::evidence::Activity;
use crate::judge::stall::{Detector, Outlook};

const NO_ROUTE: &str = r#"E0102 03:04:05.1 7 node.go:1] "Unable to register node with API server" err="Post \"https://vip:6443/api/v1/nodes\": dial tcp 10.0.0.9:6443: connect: no route to host""#;
const SERVING: &str = "I0102 03:04:05.1 1 secure_serving.go:213] Serving securely on [::]:6443";
const PULL: &str = r#"time="2027-01-02T03:04:05Z" level=info msg="PullImage \"example.com/registry:2\""#;

fn no_sandbox(pod: &str) -> String {
    format!(
        r#"E0102 03:04:05.1 7 pod_workers.go:1] "Error syncing pod, skipping" err="failed to \"CreatePodSandbox\" for \"{pod}\" with CreatePodSandboxError: \"the widget is gone\"" pod="kube-system/{pod}""#
    )
}

impl Run {
    fn finds(&mut self, background: &[&str], starting: &[&str]) {
        let [background, starting] = [background, starting].map(|all| all.iter().map(ToString::to_string).collect());
        self.logs.activity.push(Activity { at: self.logs.now, background, starting });
    }

    /// The kubelet logs the line, the nodes are found quiet, and it logs the line again.
    fn is_blocked_by(&mut self, line: &str) -> ProcessRunId {
        let kubelet = self.starts("kubelet", line);
        self.finds(&[], &[]);
        self.repeats(kubelet, line, 10.0, 1);
        kubelet
    }

    fn starts_container(&mut self, name: &str, line: &str) {
        let origin = Origin::Container { folder: format!("kube-system_{name}-cp_1/{name}"), restarts: 0 };
        let process = self.logs.begin("cp", name, origin);
        self.logs.print(process, line);
    }

    fn has_stalled(&mut self) -> bool {
        Detector::new(&self.case).advance(&mut self.logs) == Outlook::Stalled
    }

    fn ends_early(&mut self) -> bool {
        self.has_stalled() && self.watch(false).may_end_stall(&self.logs)
    }
}

#[test]
fn an_error_must_come_back_after_the_nodes_were_seen_quiet() {
    let mut run = Run::of("");
    let kubelet = run.starts("kubelet", &no_sandbox("etcd-cp"));
    run.repeats(kubelet, &no_sandbox("etcd-cp"), 10.0, 5);
    assert!(!run.has_stalled());
    run.finds(&[], &[]);
    run.wait(100.0);
    assert!(!run.has_stalled(), "time alone shows nothing");
    run.repeats(kubelet, &no_sandbox("etcd-cp"), 1.0, 1);
    assert!(run.ends_early() && !run.watch(true).may_end_stall(&run.logs));

    run.logs.end_at_stall();
    let judgement = run.judge();
    assert!(run.stops() && judgement.verdict == Verdict::FailedDifferently);
    assert!(judgement.ended.contains("ended early") && judgement.stall.unwrap().line.contains("the widget is gone"));
    assert!(judgement.failure.unwrap().message.contains("the widget is gone"));
}

#[test]
fn the_failure_is_the_same_when_the_stall_is_waited_out() {
    let mut run = Run::of("");
    let kubelet = run.starts("kubelet", &no_sandbox("etcd-cp"));
    run.is_blocked_by(&no_sandbox("kube-apiserver-cp"));
    run.repeats(kubelet, &no_sandbox("kube-scheduler-cp"), 1.0, 1);
    assert!(run.has_stalled());
    run.dies("kubelet", BAD_FILE);
    run.dies("kubelet", BAD_FILE);
    let judgement = run.fails_with(TIMEOUT);
    assert!(judgement.failure.unwrap().message.contains("etcd-cp") && !judgement.stall.unwrap().ended_early);
}

#[test]
fn an_attempt_that_began_before_the_background_work_ended_proves_nothing() {
    let mut run = Run::of("");
    let kubelet = run.starts("kubelet", &no_sandbox("etcd-cp"));
    run.finds(&["process sleep on cp"], &[]);
    run.wait(1.0);
    run.finds(&[], &[]);
    run.repeats(kubelet, &no_sandbox("etcd-cp"), 30.0, 1);
    run.finds(&[], &[]);
    assert!(!run.has_stalled());
    run.repeats(kubelet, &no_sandbox("etcd-cp"), 30.0, 1);
    assert!(run.has_stalled());
}

#[test]
fn a_slow_pull_or_a_container_of_the_scenario_could_heal_it() {
    let mut run = Run::of("");
    let containerd = run.starts("containerd", &format!("{PULL}\""));
    let kubelet = run.is_blocked_by(&no_sandbox("etcd-cp"));
    assert!(!run.has_stalled());
    run.logs.print(containerd, format!("{PULL} returns image reference\""));
    assert!(!run.has_stalled());
    run.repeats(kubelet, &no_sandbox("etcd-cp"), 10.0, 1);
    assert!(run.has_stalled());
    run.starts_container("registry", "listening");
    run.repeats(kubelet, &no_sandbox("etcd-cp"), 10.0, 9);
    assert!(!run.has_stalled());
}

#[test]
fn a_kubelet_is_blocked_only_once_there_is_an_api_server() {
    let mut run = Run::of("");
    let kubelet = run.is_blocked_by(NO_ROUTE);
    run.repeats(kubelet, NO_ROUTE, 7.0, 30);
    assert!(!run.has_stalled());
    run.wait(1.0);
    run.starts_container("kube-apiserver", SERVING);
    for (starting, has_stalled) in [(["kube-apiserver on cp"].as_slice(), false), (&[], true)] {
        for _ in 0..3 {
            run.repeats(kubelet, NO_ROUTE, 7.0, 1);
            run.finds(&[], starting);
        }
        assert_eq!(run.has_stalled(), has_stalled);
    }
}

#[test]
fn a_token_is_unknown_only_once_the_controller_manager_signs() {
    let unsigned = "[discovery] Retrying due to error: could not find a JWS signature in the cluster-info ConfigMap";
    let mut run = Run::of("");
    run.starts_container("kube-apiserver", SERVING);
    let retries = run.logs.begin("cp", "kubeadm", Origin::Retries(0));
    run.logs.print(retries, unsigned);
    run.finds(&[], &[]);
    run.repeats(retries, unsigned, 5.0, 9);
    assert!(!run.has_stalled());
    run.starts_container(
        "kube-controller-manager",
        "I0102 03:04:05.1 1 a.go:1] Caches are synced for bootstrap_signer",
    );
    run.repeats(retries, unsigned, 1.0, 1);
    assert!(!run.has_stalled());
    run.repeats(retries, unsigned, 5.0, 1);
    assert!(run.has_stalled());
}

#[test]
fn only_what_the_step_waits_for_can_stall_it() {
    let wait = |script| format!("[wait: {{run: '{script}'}}]");
    for (steps, pod, has_stalled) in [
        ("[init: ]".to_owned(), "kube-apiserver-cp", true),
        ("[init: ]".to_owned(), "kube-scheduler-cp", false),
        ("[init: ]".to_owned(), "etcd-backup-cp", false),
        ("[run: kubeadm init || mend]".to_owned(), "etcd-cp", false),
        (wait("kubectl wait --for=condition=Ready pod/app --timeout=5s"), "app", true),
        (wait("kubectl wait --for=condition=Ready pod/other"), "app", false),
        (wait("kubectl wait --for=condition=Ready=false pod/app"), "app", false),
        (wait("kubectl wait --for=condition=Ready pod/app || mend"), "app", false),
    ] {
        let mut run = Run::with_steps(&steps, "");
        run.is_blocked_by(&no_sandbox(pod));
        assert_eq!(run.has_stalled(), has_stalled, "{steps} {pod}");
    }
}

#[test]
fn a_cluster_stalls_on_the_component_that_keeps_it_from_being_healthy() {
    let mut run = Run::of("");
    run.logs.end(Ending::Completed);
    run.is_blocked_by(&no_sandbox("coredns-7db6d8ff4d-x2x4z"));
    run.checks(Some("kube-proxy"));
    assert!(!run.has_stalled());
    run.checks(Some("coredns"));
    assert!(run.ends_early() && !run.stops());
    run.logs.end_at_stall();
    assert!(run.stops() && run.judge().verdict == Verdict::FailedDifferently);
}

#[test]
fn a_stall_is_waited_out_unless_the_verdict_is_known() {
    for (steps, expect, ends_early) in [
        ("[init: ]", "expect: {contains: the widget is gone}", true),
        ("[init: ]", "expect: {contains: couldn't initialize}", false),
        ("[init: ]", "expect: {log: kubelet, contains: a line that may come later}", false),
        ("[init: ]", "expect: {contains: the widget is gone, lacks: something else}", false),
        ("[{init: , fails: true}, run: mend]", "", false),
    ] {
        let mut run = Run::with_steps(steps, expect);
        run.is_blocked_by(&no_sandbox("etcd-cp"));
        assert!(run.has_stalled());
        assert_eq!(run.ends_early(), ends_early, "{steps} {expect}");
    }
}

#[test]
fn what_our_own_retries_log_matches_no_expectation() {
    let mut run = Run::of("expect: {setup: succeeds, contains: no route to host}");
    let retries = run.logs.begin("cp", "kubectl", Origin::Retries(0));
    run.logs.print(retries, "Unable to connect to the server: dial tcp 10.0.0.9:6443: connect: no route to host");
    assert_eq!(run.ends_healthy(), Verdict::NotReproduced);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(32) })]

    #[test]
    fn however_slow_the_machine_a_step_that_keeps_getting_somewhere_has_not_stalled(
        gaps in proptest::collection::vec((0.1..300.0, 0.1..4.9), 1..8),
    ) {
        let mut run = Run::of("");
        let kubelet = run.starts("kubelet", &no_sandbox("etcd-cp"));
        for (phase, (before_progress, before_error)) in gaps.into_iter().enumerate() {
            run.finds(&[], &[]);
            run.wait(before_progress);
            run.prints(&format!("[phase {phase}] done"));
            run.repeats(kubelet, &no_sandbox("etcd-cp"), before_error, 1);
            prop_assert!(!run.has_stalled());
        }
    }
}
