//! Steps as shell scripts that run in a kind node.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::{CLUSTER, Layout};
use crate::cluster::flags::Flags;
use crate::cluster::kubeadm::TOKEN;
use crate::cluster::{openyurt, partition, signalling};
use crate::engine::Command;
use crate::image::files;
use crate::plan::{Action, Bootstrap, Condition, Joiner, NodeFile, Step, ToolSource, YurtNeed};

/// What kubeadm's preflight cannot pass in a container. Early yurtadm releases know the names only in lower case.
pub const UNPASSABLE: &str = "--ignore-preflight-errors=systemverification,swap,fileexisting-crictl,\
    filecontent--proc-sys-net-bridge-bridge-nf-call-iptables";

pub fn quoted(word: &str) -> String {
    Command::new([word]).to_string()
}

pub fn can_follow_kind(action: &Action) -> bool {
    match action {
        Action::Init(_) | Action::Join { with: Joiner::KubeadmControlPlane, .. } => false,
        Action::Join { bootstrap, .. } => bootstrap.patches.is_empty(),
        _ => true,
    }
}

/// The node to run a step in, and the script.
pub(super) fn of(layout: &Layout, step: &Step) -> (usize, String) {
    let retried = |script: &str| format!("until bash -ec {}; do sleep 1; done", quoted(script));
    match &step.action {
        Action::Run(script) => (step.node, script.trim_end().to_owned()),
        Action::Files(files) => (step.node, files.iter().map(written).collect::<Vec<_>>().join("\n")),
        Action::Apply(manifests) => (layout.first, applied(&manifests.to_string())),
        Action::Join { with, bootstrap } => (step.node, join(layout, *with, bootstrap)),
        Action::Wait(Condition::Ready(_)) => (layout.first, retried("kubectl wait --for=condition=Ready nodes --all")),
        Action::Wait(Condition::Succeeds(script)) => (step.node, retried(script.trim_end())),
        Action::Signal { process, signal } => (step.node, signalling(process, signal).to_string()),
        Action::Openyurt(needs) => (layout.first, provided(needs)),
        Action::Reset(flags) => (step.node, Command::new(["kubeadm", "reset", "--force"]).args(flags).to_string()),
        Action::Partition(cut) => {
            (step.node, partition::script(cut, |node| format!("{CLUSTER}-{}", layout.nodes[node].kind_name)))
        }
        Action::Heal => (step.node, partition::HEAL.to_owned()),
        Action::Init(_) | Action::Upgrade { .. } | Action::Wait(Condition::Logged(_)) => {
            unreachable!("no layout runs such a step in a node")
        }
    }
}

/// `command`, with `text` on its standard input.
fn fed(command: &str, text: &str) -> String {
    let end =
        (0..).map(|length| format!("END{}", "_".repeat(length))).find(|end| !text.lines().any(|line| line == end));
    format!("{command} <<\"{0}\"\n{1}\n{0}", end.expect("a text is finite"), text.strip_suffix('\n').unwrap_or(text))
}

fn written(NodeFile { path, contents, mode }: &NodeFile) -> String {
    let path = quoted(path);
    let write = match str::from_utf8(contents) {
        Ok(text) if text.ends_with('\n') && !text.contains('\0') => fed(&format!("cat >{path}"), text),
        Ok(text) if !text.contains('\0') => format!("printf %s {} >{path}", quoted(text)),
        _ => fed(&format!("base64 -d >{path}"), &BASE64_STANDARD.encode(contents.as_slice())),
    };
    format!("mkdir -p \"$(dirname {path})\"\n{write}\nchmod {mode:o} {path}")
}

fn applied(manifests: &str) -> String {
    let has_account = "until kubectl get serviceaccount default &>/dev/null; do sleep 1; done";
    format!("{has_account}\n{}", fed("kubectl apply -f -", manifests))
}

fn provided(needs: &BTreeSet<YurtNeed>) -> String {
    let mut commands =
        Vec::from_iter(Some(openyurt::manifests(needs)).filter(|it| !it.is_empty()).map(|it| applied(&it)));
    if needs.contains(&YurtNeed::Nodepool) && needs.contains(&YurtNeed::NodepoolCrd) {
        commands.push("until kubectl get nodepools &>/dev/null; do sleep 1; done".to_owned());
        commands.push(fed("kubectl apply -f -", files::text("openyurt/nodepool.yaml")));
    }
    if needs.contains(&YurtNeed::CsrApproval) {
        commands.push(fed("cat >/approve-certificates", files::text("openyurt/approve-certificates")));
        commands.push("systemd-run --setenv=KUBECONFIG --setenv=HOME bash /approve-certificates".to_owned());
    }
    commands.join("\n")
}

/// kind has joined every node, so this one first leaves.
fn join(layout: &Layout, joiner: Joiner, bootstrap: &Bootstrap) -> String {
    let flags = Flags::read(&bootstrap.flags);
    let mut supplied = vec![("token", TOKEN), ("cri-socket", "unix:///run/containerd/containerd.sock")];
    if !flags.has("discovery-token-ca-cert-hash") {
        supplied.push(("discovery-token-unsafe-skip-ca-verification", "true"));
    }
    if joiner == Joiner::Yurtadm {
        let since =
            |minor| !matches!(layout.case.tools.get("yurtadm"), Some(ToolSource::Release(it)) if !it.since(minor));
        let has_pool = |step: &Step| matches!(&step.action, Action::Openyurt(it) if it.contains(&YurtNeed::Nodepool));
        supplied.extend(since(2).then_some(("reuse-cni-bin", "true")));
        supplied.extend((since(4) && layout.later.iter().any(has_pool)).then_some(("nodepool-name", openyurt::POOL)));
    }
    let command = Command::new([if joiner == Joiner::Yurtadm { "yurtadm" } else { "kubeadm" }, "join"])
        .args((!flags.has_positional()).then(|| format!("{CLUSTER}-control-plane:6443")))
        .args(supplied.iter().filter(|(flag, _)| !flags.has(flag)).map(|(flag, value)| format!("--{flag}={value}")))
        .args((!flags.lists("ignore-preflight-errors", "all")).then_some(UNPASSABLE))
        .args(&bootstrap.flags);
    let kubelet = Some(bootstrap.kubelet_flags.join(" ")).filter(|flags| !flags.is_empty());
    let kubelet =
        kubelet.map(|it| format!("echo {} >>/etc/default/kubelet\n", quoted(&format!("KUBELET_EXTRA_ARGS={it}"))));
    format!("/usr/bin/kubeadm reset --force &>/dev/null\n{}{command}", kubelet.unwrap_or_default())
}
