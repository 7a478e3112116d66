//! Starting nodes, up to a container runtime that serves.

use std::sync::LazyLock;
use std::time::Duration;

use futures_util::future::try_join_all;
use regex::Regex;
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::node::{Booted, Node};
use super::{Cluster, Halt, follow};
use crate::engine::{Command, Container};
use crate::evidence::{Ending, Evidence, Origin, Transcript};
use crate::image::files;
use crate::obstacle::Obstacle;

/// On cgroup v2, a command that enters a node before systemd has moved in lands in the root cgroup and spoils it.
static READY_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("Reached target .*Multi-User System|detected cgroup v1").expect("it is valid"));
/// Some hosts never pass systemd's lines on. By this time it has moved in all the same.
const READY_LINE_LIMIT: Duration = Duration::from_secs(20);

/// What a dying node's console says, and what that tends to mean.
const REASONS: [(&str, &str); 7] = [
    ("inotify", "the host has run out of inotify instances; raise fs.inotify.max_user_instances"),
    ("Too many open files", "the host has run out of inotify instances; raise fs.inotify.max_user_instances"),
    ("No space left on device", "Docker's disk is full, or the host has run out of inotify watches"),
    ("exec format error", "the image is for another architecture"),
    ("cgroup", "the image does not suit this host's cgroups, or the scenario's `cgroup-namespace`"),
    ("iptables", "the image's iptables does not work with this host's kernel"),
    ("No such file or directory", "the image lacks a file that a kind node image has"),
];

impl Cluster<'_> {
    pub async fn boot(&mut self) -> Result<(), Halt> {
        try_join_all(self.nodes.iter().map(|node| node.container.start())).await?;
        let mut consoles = Vec::new();
        for node in &self.nodes {
            let (ready, is_ready) = oneshot::channel();
            let transcript = Transcript::new(&self.evidence, node.name(), "console", Origin::Console);
            self.followers.spawn(follow_console(node.container.clone(), self.evidence.clone(), transcript, ready));
            consoles.push(is_ready);
        }
        try_join_all(self.nodes.iter().zip(consoles).map(|(node, is_ready)| await_systemd(node, is_ready))).await?;
        for node in &self.nodes {
            let (container, evidence, name) = (&node.container, &self.evidence, node.name());
            self.followers.spawn(follow::journal(container.clone(), evidence.clone(), name.to_owned()));
            self.followers.spawn(follow::pods(container.clone(), evidence.clone(), name.to_owned()));
        }
        let runtimes = try_join_all(self.nodes.iter().map(|node| start_runtime(node, &self.evidence)));
        tokio::try_join!(runtimes, read_clock(&self.nodes[0], &self.evidence)).map(drop)
    }
}

async fn read_clock(node: &Node<'_>, evidence: &Evidence) -> Result<(), Halt> {
    let asked = jiff::Timestamp::now();
    let told = node.ask("read the clock", &Command::new(["date", "--utc", "+%FT%T.%NZ"])).await?;
    evidence.set_clock(asked, told.trim().parse().map_err(Obstacle::broke("read a node's clock"))?);
    Ok(())
}

async fn follow_console(node: Container, evidence: Evidence, mut transcript: Transcript, ready: oneshot::Sender<()>) {
    let (mut console, mut ready) = (node.console(), Some(ready));
    while let Some(line) = console.next().await {
        let line = console::strip_ansi_codes(&line);
        transcript.output(&line);
        if let Some(ready) = ready.take_if(|_| READY_LINE.is_match(&line)) {
            let _ = ready.send(());
        }
    }
    // If the engine is what went away, the next request to it says so.
    if let Ok(code) = node.exit_code().await {
        let mut logs = evidence.logs();
        let tail: Vec<_> = logs[transcript.life].own_words().rev().take(5).collect();
        let reason = likely_reason(&tail).map(|reason| format!(" (likely reason: {reason})")).unwrap_or_default();
        logs.died(transcript.life, &format!("exited with {code}{reason}"));
    }
}

fn likely_reason(last_lines_first: &[&str]) -> Option<&'static str> {
    let complaints = last_lines_first.iter().filter(|line| !line.starts_with("INFO:"));
    complaints.flat_map(|line| REASONS.iter().find(|(words, _)| line.contains(words))).map(|(_, why)| *why).next()
}

async fn await_systemd(node: &Node<'_>, is_ready: oneshot::Receiver<()>) -> Result<(), Halt> {
    if let Ok(Err(_console_ended)) = timeout(READY_LINE_LIMIT, is_ready).await {
        return Err(Halt::Ended(Ending::Stopped));
    }
    let probe = Command::script(files::text("probe")).args(&node.runtime.commands);
    let answer = node.ask("wait for systemd", &probe).await?;
    let values = |key: &'static str| answer.lines().filter_map(move |line| line.strip_prefix(key));
    if let Some(command) = values("missing ").next() {
        let (image, runtime) = (&node.spec.image, node.spec.runtime.name);
        return Err(Obstacle::Unavailable(format!("the runtime {runtime} needs {command}, which {image} lacks")).into());
    }
    let address = node.container.address().await?;
    node.set_booted(Booted {
        address: address.ok_or_else(|| Obstacle::Broke(format!("Docker gave {} no address", node.name())))?,
        runtime_version: values("version ").collect::<Vec<_>>().join("; "),
        has_crictl: values("has crictl").next().is_some(),
        filters_bridges: values("has br_netfilter").next().is_some(),
    });
    Ok(())
}

async fn start_runtime(node: &Node<'_>, evidence: &Evidence) -> Result<(), Halt> {
    let mut transcript = Transcript::new(evidence, node.name(), "runtime", Origin::Step(None));
    transcript.note(&format!("setting up {}", node.spec.runtime.name));
    let setup = Command::script(node.spec.runtime.setup)
        .env("CGROUP_DRIVER", node.runtime_cgroup_driver().name())
        .env("CRI_SOCKET", &node.runtime.socket)
        .env("PAUSE_IMAGE", &node.pause_image);
    node.perform_unnamed(&mut transcript, &setup).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reason_comes_from_a_complaint_and_not_from_progress() {
        let tail = ["Exiting PID 1...", "Failed to create control group inotify object: Too many open files"];
        assert!(likely_reason(&tail).unwrap().contains("max_user_instances"));
        assert_eq!(likely_reason(&["INFO: setting iptables to detected mode: nft"]), None);
    }
}
