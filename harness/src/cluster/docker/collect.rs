//! The last of the evidence, gathered before teardown.

use std::time::{Duration, Instant};

use kuberepro_engine::Command;
use tokio::time::{sleep, timeout};

use super::node::DockerNode;
use crate::cluster::Node;
use crate::evidence::{Evidence, Origin, PodLog, ProcessRun};

/// A node can be too broken to answer.
const LIMIT: Duration = Duration::from_secs(30);
/// How often to check whether a pod's log has been removed before it could be read.
const RECOUNT_INTERVAL: Duration = Duration::from_secs(1);
const POLL_INTERVAL: Duration = Duration::from_millis(10);
const MARKER: &str = "kuberepro";
/// journald tells its readers of new lines only four times a second. Touching its file wakes them at once.
const MARK: &str = r#"
    systemd-cat --identifier "$1" echo the journal has been read up to here
    sleep 0.02
    touch --no-create /{run,var}/log/journal/*/system.journal 2>/dev/null || true"#;

const CONFIGS: &str = "tail --verbose -n +1 /kind/kubeadm.conf /kind/{patches,applied}/* /etc/kubernetes/manifests/* \
    /var/lib/kubelet/{config.yaml,kubeadm-flags.env,kubeadm-join.conf} /etc/default/kubelet \
    /etc/systemd/system/{kubelet,yurthub}.service{,.d/*} /etc/cni/net.d/* /run/kuberepro/pod-network.log \
    /etc/containerd/config.toml /etc/docker/daemon.json /etc/crio/crio.conf.d/* 2>/dev/null";

/// An assembled image's etcd and CoreDNS carry the tags that kubeadm asks for, so those tags are not listed as versions.
const COMPONENTS: &str = r#"
    . /etc/os-release
    echo "system $PRETTY_NAME"
    systemctl --version | sed -n 1p
    [ "$1" = true ] || timeout 2 /kuberepro/list-images 2>/dev/null | sed -En 's,.*/(etcd|coredns|pause):,\1 ,p'"#;

pub async fn save_objects(admin: Option<&dyn Node>, evidence: &Evidence) -> Option<()> {
    let admin = admin?;
    let list = Command::script("timeout 3 kubectl get nodes,pods --all-namespaces --output=wide 2>/dev/null");
    let objects = timeout(LIMIT, admin.run(&list)).await.ok()?.ok()?;
    evidence.folder.save(&format!("nodes/{}/files/objects.txt", admin.name()), &objects.text);
    Some(())
}

/// Returns why one of the node's logs is incomplete, if one is.
pub async fn from_node(node: &DockerNode<'_>, evidence: &Evidence) -> Option<String> {
    let details = timeout(LIMIT, async { tokio::join!(save_configs(node, evidence), read_components(node)) });
    let (incomplete, _) = tokio::join!(catch_up(node, evidence), details);
    let has_died = evidence.logs().console(node.name()).is_some_and(|console| console.death.is_some());
    Some(format!("the {} of {} could not be read to the end", incomplete.filter(|_| !has_died)?, node.name()))
}

/// Reads the node's logs as far as they go now. Returns the name of one for which that failed.
pub async fn catch_up(node: &dyn Node, evidence: &Evidence) -> Option<&'static str> {
    let (journal, pods) = (catch_up_with_journal(node, evidence), catch_up_with_pods(node, evidence));
    match tokio::join!(timeout(LIMIT, journal), timeout(LIMIT, pods)) {
        (Ok(Some(())), Ok(Some(()))) => None,
        (Ok(Some(())), _) => Some("pods' logs"),
        _ => Some("journal"),
    }
}

async fn save_configs(node: &dyn Node, evidence: &Evidence) -> Option<()> {
    let configs = node.run(&Command::script(CONFIGS)).await.ok()?.text;
    for file in format!("\n{configs}").split("\n==> ").skip(1) {
        let (path, text) = file.split_once(" <==\n").unwrap_or((file, ""));
        evidence.folder.save(&format!("nodes/{}/files{path}", node.name()), text);
    }
    Some(())
}

async fn read_components(node: &DockerNode<'_>) -> Option<()> {
    let tags_mislead = node.info.is_assembled || node.env.artifacts.tool("etcd").is_some();
    let components = Command::script(COMPONENTS).args([tags_mislead.to_string()]);
    let components = (node as &dyn Node).output_of("list the components", &components).await.ok()?;
    let versions = components.lines().filter_map(|line| line.split_once(' '));
    node.components.set(versions.map(|(name, version)| (name.to_owned(), version.to_owned())).collect()).ok()
}

/// The journal is in order, so once a new line of ours is here, so is all that came before.
async fn catch_up_with_journal(node: &dyn Node, evidence: &Evidence) -> Option<()> {
    let marks = || evidence.logs().of_node(node.name()).filter(|it| it.log == MARKER).map(ProcessRun::line_count).sum();
    let earlier: usize = marks();
    let mark = Command::script(MARK).args([MARKER]);
    node.output_of("mark the journal", &mark).await.ok()?;
    while marks() == earlier {
        sleep(POLL_INTERVAL).await;
    }
    Some(())
}

/// Waits until as many lines have come from each container as its file has now.
async fn catch_up_with_pods(node: &dyn Node, evidence: &Evidence) -> Option<()> {
    for (origin, mut count) in count_pod_lines(node).await? {
        let is_read = |count| {
            let logs = evidence.logs();
            let mut processes = logs.of_node(node.name());
            count == 0 || processes.any(|process| process.origin == origin && process.line_count() >= count)
        };
        let mut counted = Instant::now();
        while !is_read(count) {
            sleep(POLL_INTERVAL).await;
            if counted.elapsed() > RECOUNT_INTERVAL {
                let now = count_pod_lines(node).await?.into_iter().find(|(other, _)| *other == origin);
                (count, counted) = (now.map_or(0, |(_, now)| now.min(count)), Instant::now());
            }
        }
    }
    Some(())
}

async fn count_pod_lines(node: &dyn Node) -> Option<Vec<(Origin, usize)>> {
    let whole_lines =
        r"grep --text --count --with-filename --invert-match '^\S* \S* P ' /var/log/pods/*/*/*.log 2>/dev/null";
    let counts = node.run(&Command::script(whole_lines)).await.ok()?.text;
    let counts = counts.lines().filter_map(|line| line.rsplit_once(':'));
    Some(counts.filter_map(|(path, count)| Some((PodLog::origin(path)?, count.parse().ok()?))).collect())
}
