//! Which lines are obstacles. The rules for a whole case are tested with those of its verdict.

use super::obstacle::{Call, Obstacle};
use crate::evidence::{Logs, Origin};

fn obstacle(log: &str, origin: Origin, line: &str) -> Option<Obstacle> {
    let mut logs = Logs::default();
    let process = logs.begin("cp", log, origin);
    Obstacle::in_line(&logs[process], line)
}

fn of_kubelet(line: &str) -> Option<Obstacle> {
    obstacle("kubelet", Origin::Unit, line)
}

fn of_pod(reason: &str, error: &str) -> Option<Obstacle> {
    of_kubelet(&format!(
        r#""Error syncing pod, skipping" err="failed to \"StartContainer\" for \"a\" with {reason}: \"{error}\"" pod="default/app""#
    ))
}

fn of_registering(error: &str) -> Option<Obstacle> {
    of_kubelet(&format!(r#""Unable to register node with API server" err="{error}" node="cp""#))
}

#[test]
fn a_pod_is_named_in_both_formats() {
    assert_eq!(of_pod("ErrImagePull", "not found"), Some(Obstacle::Pod("app".into())));
    let old = r#"Error syncing pod b8 ("etcd-cp_kube-system(b8)"), skipping: failed to "CreatePodSandbox" for "etcd-cp_kube-system(b8)" with CreatePodSandboxError: "no""#;
    assert_eq!(of_kubelet(old), Some(Obstacle::Pod("etcd-cp".into())));
}

#[test]
fn a_back_off_is_no_attempt() {
    assert_eq!(of_pod("ImagePullBackOff", r#"Back-off pulling image \\\"a\\\": ErrImagePull: not found"#), None);
    assert_eq!(of_pod("CrashLoopBackOff", "back-off 10s restarting failed container"), None);
}

#[test]
fn what_a_slow_machine_or_a_busy_registry_gives_is_no_obstacle() {
    for error in [
        "rpc error: code = DeadlineExceeded desc = context deadline exceeded",
        "failed to reserve sandbox name a: name a is reserved for b",
        "failed to copy: read tcp 10.0.0.2:4->10.0.0.1:443: i/o timeout",
        "failed to copy: unexpected EOF",
        "net/http: TLS handshake timeout",
        "429 Too Many Requests",
        "503 Service Unavailable",
        "unable to apply cgroup configuration: Timeout waiting for systemd to create a.scope",
    ] {
        assert_eq!(of_pod("ErrImagePull", error), None, "{error}");
    }
    assert!(of_pod("ErrImagePull", "code = DeadlineExceeded desc = dial tcp 10.0.0.1:443: i/o timeout").is_some());
}

#[test]
fn a_certificate_is_an_obstacle_unless_time_will_mend_it() {
    let refused = |why: &str| of_registering(&format!(r#"Post \"https://cp:6443/api/v1/nodes\": x509: {why}"#));
    let validity = "certificate has expired or is not yet valid";
    assert_eq!(refused("certificate signed by unknown authority"), Some(Obstacle::Connection(Call::Register)));
    assert!(refused(&format!("{validity}: current time 2027-01-02 is after 2026-01-02")).is_some());
    assert_eq!(refused(&format!("{validity}: current time 2027-01-02 is before 2027-01-03")), None);
    assert_eq!(refused(validity), None);
}

#[test]
fn what_a_kubelet_logs_while_it_waits_for_others_is_no_obstacle() {
    for error in [
        r#"nodes is forbidden: User \"system:anonymous\" cannot create resource \"nodes\""#,
        r#"Post \"https://load-balancer:6443/api/v1/nodes\": EOF"#,
        r#"Post \"http://127.0.0.1:10261/api/v1/nodes\": dial tcp 127.0.0.1:10261: connect: connection refused"#,
    ] {
        assert_eq!(of_registering(error), None, "{error}");
    }
}

#[test]
fn a_retry_is_read_in_the_words_of_each_release() {
    let retry = |line| obstacle("kubeadm", Origin::Retries(0), line);
    for line in [
        r#"[discovery] Failed to connect to API Server "cp:6443": token id "a" is invalid for this cluster or it has expired"#,
        r#"[discovery] The cluster-info ConfigMap does not yet contain a JWS signature for token ID "a", will try again"#,
        "[discovery] Retrying due to error: could not find a JWS signature in the cluster-info ConfigMap",
    ] {
        assert_eq!(retry(line), Some(Obstacle::Signature), "{line}");
    }
    let request = r#"[discovery] Failed to request cluster-info, will try again: Get "https://cp:6443/?timeout=10s": "#;
    assert_eq!(obstacle("kubeadm", Origin::Retries(0), &format!("{request}Forbidden")), Some(Obstacle::Request));
    assert_eq!(obstacle("kubeadm", Origin::Retries(0), &format!("{request}context deadline exceeded")), None);
    assert_eq!(retry(r#"[discovery] Waiting for the cluster-info ConfigMap to receive a JWS signature"#), None);
}
