//! The last of the evidence, gathered before teardown.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use tokio::time::{sleep, timeout};

use super::Cluster;
use super::node::Node;
use crate::engine::Command;
use crate::evidence::{Evidence, Life, Origin, PodLog};

/// A node can be too broken to answer.
const LIMIT: Duration = Duration::from_secs(30);
/// How often to see whether a pod's log has been removed before it could be read.
const RECOUNT: Duration = Duration::from_secs(1);
const GLANCE: Duration = Duration::from_millis(10);
const MARKER: &str = "kuberepro";

const CONFIGS: &str = "tail --verbose -n +1 /kind/kubeadm.conf /kind/patches/* /etc/kubernetes/manifests/* \
    /var/lib/kubelet/{config.yaml,kubeadm-flags.env,kubeadm-join.conf} /etc/default/kubelet \
    /etc/systemd/system/{kubelet,yurthub}.service{,.d/*} /etc/cni/net.d/* \
    /etc/containerd/config.toml /etc/docker/daemon.json /etc/crio/crio.conf.d/* 2>/dev/null";

/// The tags of an assembled image's etcd and CoreDNS are kubeadm's wishes, and not their versions.
const COMPONENTS: &str = r#"
    . /etc/os-release
    echo "system $PRETTY_NAME"
    systemctl --version | sed -n 1p
    [ "$1" = true ] || timeout 2 /kuberepro/list-images 2>/dev/null | sed -En 's,.*/(etcd|coredns|pause):,\1 ,p'"#;

impl Cluster<'_> {
    /// Catches up with the logs and saves the configurations. Returns a log that could not be read to its end.
    pub async fn collect(&self) -> Option<String> {
        let nodes = self.nodes.iter().filter(|node| node.has_booted());
        let nodes = join_all(nodes.map(|node| collect_node(node, &self.evidence)));
        let (lost, _) = tokio::join!(nodes, timeout(LIMIT, self.save_objects()));
        lost.into_iter().flatten().next()
    }

    async fn save_objects(&self) -> Option<()> {
        let admin = &self.nodes[self.control_plane.as_ref()?.node];
        let script = "timeout 3 kubectl get nodes,pods --all-namespaces --output=wide 2>/dev/null";
        let objects = admin.container.run(&Command::script(script)).await.ok()?;
        self.evidence.folder.save(&format!("nodes/{}/files/objects.txt", admin.name()), &objects.text);
        Some(())
    }
}

async fn collect_node(node: &Node<'_>, evidence: &Evidence) -> Option<String> {
    let (journal, pods, _) = tokio::join!(
        timeout(LIMIT, catch_up_with_journal(node, evidence)),
        timeout(LIMIT, catch_up_with_pods(node, evidence)),
        timeout(LIMIT, async { tokio::join!(save_configs(node, evidence), read_components(node)) }),
    );
    let is_dead = |life: &Life| life.node == node.name() && life.origin == Origin::Console && life.death.is_some();
    let lost = match (journal, pods) {
        (Ok(Some(())), Ok(Some(()))) => return None,
        _ if evidence.logs().lives().any(|(_, life)| is_dead(life)) => return None,
        (Ok(Some(())), _) => "pods' logs",
        _ => "journal",
    };
    Some(format!("the {lost} of {} could not be read to the end", node.name()))
}

async fn save_configs(node: &Node<'_>, evidence: &Evidence) -> Option<()> {
    let configs = node.container.run(&Command::script(CONFIGS)).await.ok()?.text;
    for file in format!("\n{configs}").split("\n==> ").skip(1) {
        let (path, text) = file.split_once(" <==\n").unwrap_or((file, ""));
        evidence.folder.save(&format!("nodes/{}/files{path}", node.name()), text);
    }
    Some(())
}

async fn read_components(node: &Node<'_>) -> Option<()> {
    let components = Command::script(COMPONENTS).args([node.is_assembled().to_string()]);
    let components = node.ask("list the components", &components).await.ok()?;
    let versions = components.lines().filter_map(|line| line.split_once(' '));
    node.components.set(versions.map(|(name, version)| (name.to_owned(), version.to_owned())).collect()).ok()
}

/// The journal is in order, so once a new line of ours is here, so is all that came before.
async fn catch_up_with_journal(node: &Node<'_>, evidence: &Evidence) -> Option<()> {
    let mark = Command::new(["systemd-cat", "--identifier", MARKER, "echo", "end of the case"]);
    node.ask("mark the journal", &mark).await.ok()?;
    while !evidence.logs().lives().any(|(_, life)| life.node == node.name() && life.log == MARKER) {
        sleep(GLANCE).await;
    }
    Some(())
}

/// Waits until as many lines have come from each container as its file has now.
async fn catch_up_with_pods(node: &Node<'_>, evidence: &Evidence) -> Option<()> {
    for (origin, mut count) in count_pod_lines(node).await? {
        let is_read = |count| {
            let is_it = |life: &Life| life.node == node.name() && life.origin == origin && life.heard() >= count;
            count == 0 || evidence.logs().lives().any(|(_, life)| is_it(life))
        };
        let mut counted = Instant::now();
        while !is_read(count) {
            sleep(GLANCE).await;
            if counted.elapsed() > RECOUNT {
                let now = count_pod_lines(node).await?.into_iter().find(|(other, _)| *other == origin);
                (count, counted) = (now.map_or(0, |(_, now)| now.min(count)), Instant::now());
            }
        }
    }
    Some(())
}

async fn count_pod_lines(node: &Node<'_>) -> Option<Vec<(Origin, usize)>> {
    let whole_lines =
        r"grep --text --count --with-filename --invert-match '^\S* \S* P ' /var/log/pods/*/*/*.log 2>/dev/null";
    let counts = node.container.run(&Command::script(whole_lines)).await.ok()?.text;
    let counts = counts.lines().filter_map(|line| line.rsplit_once(':'));
    Some(counts.filter_map(|(path, count)| Some((PodLog::origin(path)?, count.parse().ok()?))).collect())
}
