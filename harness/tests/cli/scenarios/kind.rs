//! A kind configuration as a scenario's cluster.

use kuberepro::plan::{Action, Case, Change, Condition, Joiner, Selection};
use serde_json::json;

use super::{cases, data, planned, set};
use crate::support::Project;

fn from_kind(assignments: &[(&str, &str)]) -> Case {
    planned(data("examples/from-kind.yaml"), &set(assignments)).remove(0)
}

fn nodes(case: &Case) -> Vec<String> {
    case.nodes.iter().map(|node| format!("{} {} {}", node.name, node.image, node.runtime.name)).collect()
}

#[test]
fn nodes_have_kind_s_names_and_the_scenario_can_add_to_them() {
    let case = from_kind(&[]);
    let expected = [
        "control-plane v1.30.3 containerd",
        "worker kindest/node:v1.29.4 containerd",
        "worker2 v1.30.3 docker",
        "edge v1.30.3 containerd",
    ];
    assert_eq!(nodes(&case), expected);
    assert_eq!(case.nodes[1].labels["tier"], "back");
    assert_eq!(case.nodes.iter().map(|node| node.kubeadm_patches.len()).collect::<Vec<_>>(), [0, 1, 0, 0]);
}

#[test]
fn a_set_image_replaces_the_configuration_s_and_renames_the_case() {
    let case = from_kind(&[("image", "v1.30.3")]);
    assert_eq!((nodes(&case)[1].as_str(), case.name.as_str()), ("worker v1.30.3 containerd", "image_v1.30.3"));
}

#[test]
fn the_cluster_s_settings_are_carried_over() {
    let cluster = from_kind(&[]).cluster;
    assert_eq!(format!("{} {}", cluster.pod_subnet.unwrap(), cluster.service_subnet), "10.10.0.0/16 10.20.0.0/24");
    assert_eq!((cluster.cni, cluster.kube_proxy_mode), (false, None));
    assert!(cluster.feature_gates["InPlacePodVerticalScaling"]);
    assert_eq!(cluster.runtime_config["api/alpha"], "false");
    let registry = &cluster.containerd_patches[0]["plugins"]["io.containerd.grpc.v1.cri"]["registry"];
    assert_eq!(registry["config_path"].as_str(), Some("/etc/containerd/certs.d"));

    let [merge, json6902] = &cluster.kubeadm_patches[..] else { panic!() };
    assert!(matches!(&merge.change, Change::Merge(fields) if *fields == json!({"maxPods": 20})));
    assert_eq!(json6902.api_version.as_deref(), Some("kubeadm.k8s.io/v1beta3"));
    assert!(matches!(&json6902.change, Change::Json6902(patch) if patch[0].path() == "/apiServer/certSANs/-"));
}

#[test]
fn with_no_steps_it_does_as_kind_would() {
    let yaml = "image: v1.30.3\nkind: {nodes: [{}, role: worker, role: control-plane]}";
    let case = cases(yaml, &set(&[])).remove(0);
    let steps = case.steps.iter().map(|step| match step.action {
        Action::Init(_) => (case.nodes[step.node].name.as_str(), None),
        Action::Join { with, .. } => (case.nodes[step.node].name.as_str(), Some(with)),
        _ => panic!("{step:?}"),
    });
    let expected = [
        ("control-plane", None),
        ("control-plane2", Some(Joiner::KubeadmControlPlane)),
        ("worker", Some(Joiner::Kubeadm)),
    ];
    assert_eq!(steps.collect::<Vec<_>>(), expected);
    assert_eq!(cases(&format!("{yaml}\nsteps: [init: {{}}]"), &set(&[]))[0].steps.len(), 1);
}

#[test]
fn a_warning_points_into_the_configuration_s_own_file() {
    let project = Project::new();
    project.write("s/a.yaml", "image: v1.30.3\nkind: kind.yaml");
    project.write("s/kind.yaml", "nodes:\r\n- role: control-plane\r\n  extraMounts: [hostPath: a]\r\n");
    let ran = project.run(["check", "s"]).exits(0);
    assert!(ran.stderr.contains("`extraMounts` is not honoured") && ran.stderr.contains("s/kind.yaml:3:3"), "{ran:?}");
}

/// Each step's log and node.
fn sequence(steps: &str, selection: &Selection) -> String {
    let yaml = format!("image: v1.30.3\nkind: {{nodes: [{{}}, role: worker, role: worker]}}\nsteps: {steps}");
    let case = cases(&yaml, selection).remove(0);
    let described = case.steps.iter().map(|step| match &step.action {
        Action::Init(_) => "init".to_owned(),
        Action::Join { .. } => format!("join:{}", step.node),
        Action::Reset(_) => format!("reset:{}", step.node),
        Action::Wait(Condition::Ready(nodes)) => format!("ready:{nodes:?}"),
        other => other.log().to_owned(),
    });
    described.collect::<Vec<_>>().join(" ")
}

#[test]
fn steps_with_no_init_follow_the_cluster_s_own() {
    for (steps, expected) in [
        ("[run: a, wait: ready]", "init join:1 join:2 run ready:[0, 1, 2]"),
        ("[{if: false, init: }, run: a]", "init join:1 join:2 run"),
        ("[{if: false, run: a}]", "init join:1 join:2"),
        ("[wait: ready, {node: worker, join: }]", "init join:2 ready:[0, 2] join:1"),
        ("[{node: worker, reset: }, {node: worker, join: }]", "init join:1 join:2 reset:1 join:1"),
        ("[run: a, init: ]", "run init"),
    ] {
        assert_eq!(sequence(steps, &set(&[])), expected, "{steps}");
    }
}

#[test]
fn a_control_without_the_init_still_has_the_cluster() {
    let steps = "[{name: odd, init: {flags: [--odd]}}, run: a]\ncontrol: {without: odd}";
    assert_eq!(sequence(steps, &Selection { controls: true, ..set(&[]) }), "init join:1 join:2 run");
}

fn unhonoured(keys: &str) -> Vec<String> {
    cases(&format!("image: v1.30.3\n{keys}"), &set(&[])).remove(0).cluster.unhonoured
}

#[test]
fn each_field_that_would_make_another_cluster_is_named() {
    for (keys, field) in [
        ("kind: {nodes: [extraMounts: [{hostPath: a, containerPath: /a}]]}", "`extraMounts`"),
        ("kind: {nodes: [{}, {role: worker, extraPortMappings: [containerPort: 80]}]}", "`extraPortMappings`"),
        ("kind: {nodes: [{}, {}]}", "`role: control-plane`"),
        ("kind: {nodes: [gpus: all]}", "`gpus`"),
        ("kind: {networking: {ipFamily: ipv6}}", "`ipFamily: ipv6`"),
        ("kind: {networking: {serviceSubnet: 'fd00::/112'}}", "`serviceSubnet`"),
        ("kind: {networking: {apiServerAddress: 0.0.0.0}}", "`apiServerAddress`"),
        ("kind: {networking: {apiServerPort: 6443}}", "`apiServerPort`"),
        ("kind: {networking: {dnsSearch: [a.test]}}", "`dnsSearch`"),
        ("kind: {networking: {dnsSearch: []}}\nnetwork: external", "`dnsSearch`"),
        ("kind: {containerdConfigPatchesJSON6902: [a]}", "`containerdConfigPatchesJSON6902`"),
        ("kind: {containerdConfigPatches: [a = 1]}\nruntime: docker", "`containerdConfigPatches`"),
        ("kind: {kubeadmConfigPatches: [maxPods]}", "`kubeadmConfigPatches`"),
        ("kind: {kubeadmConfigPatchesJSON6902: [{kind: InitConfiguration, patch: '[]', target: a}]}", "`target`"),
        ("kind: {fromTheFuture: true}", "`fromTheFuture`"),
    ] {
        let named = unhonoured(keys);
        assert!(matches!(&named[..], [only] if only.contains(field)), "{keys}: {named:?}");
    }
}

#[test]
fn a_field_that_changes_nothing_is_no_obstacle() {
    let keys = "kind:
  name: mine
  fromTheFuture: {}
  containerdConfigPatchesJSON6902: []
  kubeadmConfigPatches: ['kind: MasterConfiguration']
  networking: {ipFamily: ipv4, apiServerAddress: 127.0.0.1, apiServerPort: 0, dnsSearch: []}
  nodes: [{extraMounts: [], extraPortMappings: }]";
    assert_eq!(unhonoured(keys), [""; 0]);
}

#[test]
fn an_export_that_would_lack_a_field_is_refused() {
    let project = Project::new();
    project.write("a.yaml", "image: v1.30.3\nkind: {networking: {ipFamily: dual}}");
    let refusal = project.run(["export", "a.yaml"]).exits(2).stderr;
    assert!(refusal.split_once("cannot export").unwrap().1.contains("ipFamily"), "{refusal}");
    assert!(!project.path("a-kind").exists());
}
