//! The kind configuration of an export.

use serde_json::{Map, Value, json};

use super::{File, Layout, script};
use crate::bisect::candidates::version_of;
use crate::cluster::flags::paired;
use crate::cluster::kubeadm::flags_as_patches;
use crate::image::default_cgroup_driver;
use crate::plan::{Action, CgroupDriver, Change, ClusterSpec, Image, NodeSpec, Patch};
use crate::scenario::yaml::from_json as yaml;
use crate::triage::one_line;

pub const NAME: &str = "kind.yaml";

pub(super) fn file(layout: &Layout) -> File {
    let (case, defaults) = (layout.case, ClusterSpec::default());
    let cluster = &case.cluster;
    let networking = json!({
        "podSubnet": cluster.pod_subnet.map(|subnet| subnet.to_string()),
        "serviceSubnet": (cluster.service_subnet != defaults.service_subnet).then(|| cluster.service_subnet.to_string()),
        "disableDefaultCNI": (!cluster.cni).then_some(true),
        "kubeProxyMode": (cluster.kube_proxy_mode != defaults.kube_proxy_mode)
            .then(|| cluster.kube_proxy_mode.as_deref().unwrap_or("none")),
    });
    let first = &case.nodes[layout.first];
    let containerd =
        runtime_driver_patch(first).into_iter().chain(cluster.containerd_patches.iter().map(ToString::to_string));
    let (merges, json_patches) = sorted(cluster.kubeadm_patches.iter());
    let config = json!({
        "kind": "Cluster",
        "apiVersion": "kind.x-k8s.io/v1alpha4",
        "networking": without_blanks(networking),
        "featureGates": cluster.feature_gates,
        "runtimeConfig": cluster.runtime_config,
        "containerdConfigPatches": containerd.collect::<Vec<_>>(),
        "kubeadmConfigPatches": merges.iter().map(yaml).collect::<Vec<_>>(),
        "kubeadmConfigPatchesJSON6902": json_patches,
        "nodes": layout.order().into_iter().map(|index| node(layout, index)).collect::<Vec<_>>(),
    });
    let is_assembled = case.nodes.iter().any(|node| matches!(node.image, Image::Assembled(_)));
    let swap = "# kuberepro ran images that it assembled. These are kind's of the same releases.\n";
    let text = format!(
        "# {}\n{}{}",
        one_line(&case.title),
        if is_assembled { swap } else { "" },
        yaml(&without_blanks(config))
    );
    File { name: NAME.to_owned(), text }
}

fn node(layout: &Layout, index: usize) -> Value {
    let (spec, node) = (&layout.case.nodes[index], &layout.nodes[index]);
    let mut own = Vec::new();
    let mut registration = Map::new();
    if layout.later.iter().any(|step| mentions(&step.action, &spec.name)) {
        registration.insert("name".to_owned(), spec.name.clone().into());
    }
    let step_patches = node.bootstrap.iter().flat_map(|(bootstrap, _)| &bootstrap.patches);
    let (merges, json_patches) = sorted(spec.kubeadm_patches.iter().chain(step_patches));
    own.extend(spec.cgroup_driver.map(|it| json!({"kind": "KubeletConfiguration", "cgroupDriver": it.name()})));
    own.extend(merges);
    if let Some((bootstrap, joiner)) = node.bootstrap {
        own.extend(flags_as_patches(&bootstrap.flags, joiner).0);
        registration.insert("kubeletExtraArgs".to_owned(), kubelet_arguments(spec, &bootstrap.kubelet_flags));
    }
    let registration = without_blanks(registration.into());
    if registration != json!({}) {
        let kind = if index == layout.first { "InitConfiguration" } else { "JoinConfiguration" };
        own.push(json!({"kind": kind, "nodeRegistration": registration}));
    }

    let mount =
        |file: &str, path: &str| json!({"hostPath": format!("./{file}"), "containerPath": path, "readOnly": true});
    let wrapper = script::wrapper(layout, index).map(|file| mount(&file.name, "/usr/local/sbin/kubeadm"));
    let tools = layout.case.tools.keys().map(|name| mount(name, &crate::tools::place_in_node(name)));
    without_blanks(json!({
        "role": if node.is_control_plane { "control-plane" } else { "worker" },
        "image": match &spec.image {
            Image::Assembled(version) => format!("kindest/node:{version}"),
            Image::Published(reference) => reference.clone(),
        },
        "labels": spec.labels,
        "extraMounts": wrapper.into_iter().chain(tools).collect::<Vec<_>>(),
        "kubeadmConfigPatches": own.iter().map(yaml).collect::<Vec<_>>(),
        "kubeadmConfigPatchesJSON6902": json_patches,
    }))
}

fn mentions(action: &Action, name: &str) -> bool {
    match action {
        Action::Apply(manifests) => manifests.to_string().contains(name),
        Action::Files(files) => files.iter().any(|file| String::from_utf8_lossy(&file.contents).contains(name)),
        other => format!("{other:?}").contains(name),
    }
}

/// kind has one containerd configuration for all nodes.
fn runtime_driver_patch(node: &NodeSpec) -> Option<String> {
    let driver = node.runtime_cgroup_driver.or(node.cgroup_driver)?;
    let is_default = version_of(&node.image.to_string()).map(default_cgroup_driver) == Some(driver);
    let table = r#"[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]"#;
    (!is_default).then(|| format!("{table}\nSystemdCgroup = {}\n", driver == CgroupDriver::Systemd))
}

/// A map, or for kubeadm's v1beta4 a list.
fn kubelet_arguments(node: &NodeSpec, words: &[String]) -> Value {
    let flags = paired(words).map(|words| {
        let flag = words[0].trim_start_matches('-');
        flag.split_once('=').unwrap_or((flag, words.get(1).map_or("true", String::as_str)))
    });
    if version_of(&node.image.to_string()).is_some_and(|version| version.since(36)) {
        flags.map(|(name, value)| json!({"name": name, "value": value})).collect()
    } else {
        flags.collect()
    }
}

/// The merge patches, and the JSON patches in the form that kind takes.
fn sorted<'a>(patches: impl Iterator<Item = &'a Patch>) -> (Vec<Value>, Vec<Value>) {
    let (mut merges, mut json_patches) = (Vec::new(), Vec::new());
    for Patch { kind, api_version, change, .. } in patches {
        match change {
            Change::Merge(change) => {
                let mut patch = without_blanks(json!({"kind": kind, "apiVersion": api_version}));
                patch.as_object_mut().expect("it is one").extend(change.as_object().cloned().unwrap_or_default());
                merges.push(patch);
            }
            Change::Json6902(change) => {
                let (group, version) =
                    api_version.as_deref().map(|it| it.split_once('/').unwrap_or(("", it))).unwrap_or_default();
                json_patches
                    .push(json!({"group": group, "version": version, "kind": kind, "patch": change.to_string()}));
            }
        }
    }
    (merges, json_patches)
}

fn without_blanks(mut mapping: Value) -> Value {
    if let Value::Object(entries) = &mut mapping {
        entries.retain(|_, value| ![json!(null), json!([]), json!({})].contains(value));
    }
    mapping
}
