//! Running kubeadm. `init` and `join` are here, with the configuration that they share.

mod as_patches;
mod checkpoints;
mod config;
mod control_plane;
mod fold;
pub mod preflight;
mod reset;
mod restorable;
mod upgrade;

use std::time::Instant;

use super::flags::Flags;
use super::node::{Node, conclude};
use super::{Cluster, Halt, kubelet, pod_network};
use crate::engine::Command;
use crate::evidence::Transcript;
use crate::image::files;
use crate::obstacle::Obstacle;
use crate::plan::{Action, Bootstrap, Change, ClusterSpec, Joiner};
pub use as_patches::flags_as_patches;
pub use checkpoints::{Checkpoints, Progress};
pub use config::TOKEN;
use config::{CLUSTER, Config, JOIN, KUBELET, Target};
pub use control_plane::ControlPlane;
pub use restorable::network_preference;

/// Where kind puts it, and so where its users look.
const CONFIG: &str = "/kind/kubeadm.conf";
const PATCHES: &str = "/kind/patches";

impl Cluster<'_> {
    pub(super) async fn init(
        &mut self,
        index: usize,
        step: &Bootstrap,
        transcript: &mut Transcript,
    ) -> Result<(), Halt> {
        let flags = Flags::read(&step.flags);
        let mut config = Config::for_init(&self.target(index), &self.case.cluster);
        let arguments = self.configure(index, step, &mut config, transcript).await?;
        let pods = control_plane::pod_subnet(&config).unwrap_or(ClusterSpec::USUAL_PODS);
        self.prepare_kubelet(index, step, pods).await?;

        let path = self.checkpoint_path(index, &config.to_yaml(), &arguments);
        if let Some(path) = &path
            && let Some(checkpoint) = self.fitting_checkpoint(index, path)
        {
            return self.restore(index, path, checkpoint, pods, transcript).await;
        }
        let (began, earlier_notes) = (Instant::now(), self.notes.len());
        self.run_init(index, &flags, &config, arguments, pods, transcript).await?;
        let later = &self.case.steps[self.evidence.logs().steps.len()..];
        if later.iter().any(|step| step.node == index && matches!(step.action, Action::Run(_) | Action::Files(_))) {
            self.nodes[index].container.run(&Command::script(&files::with_api("await-kubelet"))).await?;
        }
        match path {
            Some(path) => self.take(path, began.elapsed(), self.notes[earlier_notes..].to_vec()).await,
            None => Ok(()),
        }
    }

    async fn run_init(
        &mut self,
        index: usize,
        flags: &Flags<'_>,
        config: &Config,
        mut arguments: Vec<String>,
        pods: ipnet::Ipv4Net,
        transcript: &mut Transcript,
    ) -> Result<(), Halt> {
        let node = &self.nodes[index];
        let mut skipped = Vec::new();
        if self.case.cluster.kube_proxy_mode.is_none() {
            skipped.push("addon/kube-proxy");
        }
        let has_own_dns = ["/imageRepository", "/dns"].iter().any(|field| !config.get(CLUSTER, field).is_null());
        if !node.can_run_coredns() && !has_own_dns {
            skipped.push("addon/coredns");
        }
        if preflight::stops_without_crictl(node, flags) {
            self.notes.extend(preflight_alone(node, "init", &arguments, transcript).await?);
            skipped.push("preflight");
        }
        if !skipped.is_empty() {
            arguments.insert(0, format!("--skip-phases={}", skipped.join(",")));
        }
        node.perform(transcript, &Command::new(["kubeadm", "init"]).args(arguments)).await?;
        let output = self.evidence.logs()[transcript.life].text();
        self.control_plane = match ControlPlane::printed(index, &output, pods) {
            None => ControlPlane::with_new_token(index, node, pods).await?,
            printed => printed,
        };
        Ok(())
    }

    pub(super) async fn join(
        &mut self,
        index: usize,
        joiner: Joiner,
        step: &Bootstrap,
        transcript: &mut Transcript,
    ) -> Result<(), Halt> {
        let flags = Flags::read(&step.flags);
        let as_control_plane = joiner == Joiner::KubeadmControlPlane || flags.lists("control-plane", "true");
        let cluster = self.joinable().await?;
        let key =
            if as_control_plane { Some(control_plane::share_certificates(self.admin(index)).await?) } else { None };
        let mut config = Config::for_join(&self.target(index), &cluster, key.as_deref());
        patch_joining_kubelet(&self.nodes[index], step, &mut config).await?;
        let mut arguments = self.configure(index, step, &mut config, transcript).await?;
        self.prepare_kubelet(index, step, cluster.pods).await?;

        let node = &self.nodes[index];
        if as_control_plane && preflight::stops_without_crictl(node, &flags) {
            self.notes.extend(preflight_alone(node, "join", &arguments, transcript).await?);
            arguments.insert(0, "--skip-phases=preflight".to_owned());
        }
        node.perform(transcript, &Command::new(["kubeadm", "join"]).args(arguments)).await
    }

    /// Gives a node what its kubelet needs before either tool starts it.
    pub(super) async fn prepare_kubelet(
        &self,
        index: usize,
        step: &Bootstrap,
        pods: ipnet::Ipv4Net,
    ) -> Result<(), Obstacle> {
        let node = &self.nodes[index];
        if self.case.cluster.cni {
            node.write(pod_network::CONFIG, &pod_network::config(pods, index)).await?;
        }
        // A joining kubelet is configured like the first, and kubeadm once copied Docker's driver. A flag outranks both.
        let driver = node.cgroup_driver();
        let differs = driver != self.admin(index).cgroup_driver() || driver != node.runtime_cgroup_driver();
        let own_driver = differs.then(|| format!("--cgroup-driver={}", driver.name()));
        kubelet::add_flags(node, &own_driver.into_iter().chain(step.kubelet_flags.clone()).collect::<Vec<_>>()).await
    }

    fn target(&self, index: usize) -> Target<'_> {
        let node = &self.nodes[index];
        Target {
            name: node.name(),
            address: node.booted().address,
            kubernetes: node.kubernetes,
            cri_socket: node.cri_socket(),
            labels: &node.spec.labels,
            cgroup_driver: node.cgroup_driver(),
            alone: self.nodes.len() == 1,
            // From 1.34 kubeadm passes the flags of etcd 3.6, unless the tag is an older one.
            etcd_tag: (node.is_assembled() && node.kubernetes.since(34)).then_some("3.5.0-debian"),
        }
    }

    /// Writes the configuration with the user's patches and flags in it, and returns kubeadm's arguments.
    async fn configure(
        &mut self,
        index: usize,
        step: &Bootstrap,
        config: &mut Config,
        transcript: &mut Transcript,
    ) -> Result<Vec<String>, Obstacle> {
        let (node, flags) = (&self.nodes[index], Flags::read(&step.flags));
        for patch in self.case.cluster.kubeadm_patches.iter().chain(&node.spec.kubeadm_patches).chain(&step.patches) {
            self.notes.extend(config.patch(patch).err());
        }
        let mut arguments = Vec::from_iter(preflight::ignore_flag(self.engine.host(), node, &flags));
        if flags.has("config") {
            arguments.extend(step.flags.clone());
        } else {
            let fields = if config.get(JOIN, "").is_null() { fold::INIT_FIELDS } else { fold::JOIN_FIELDS };
            let (kept, folded) = fold::fold(&flags, fields, config);
            if !folded.is_empty() {
                transcript
                    .note(&format!("moved into {CONFIG}, since --config excludes them: {}", Command::new(folded)));
            }
            arguments.insert(0, format!("--config={CONFIG}"));
            arguments.extend(kept);
        }
        node.write(CONFIG, &config.to_yaml()).await?;
        if !node.is_assembled() {
            control_plane::tag_pause_image(node).await?;
        }
        Ok(arguments)
    }
}

/// Runs the preflight by itself, so that the lack of crictl alone can be disregarded. Returns a note if it was.
async fn preflight_alone(
    node: &Node<'_>,
    verb: &str,
    arguments: &[String],
    transcript: &mut Transcript,
) -> Result<Option<String>, Halt> {
    // Not `--v`, which from level 5 scatters the error among stack traces.
    let shared = Flags::read(arguments).words(|it| matches!(it.name, Some("config" | preflight::IGNORE)));
    let command = Command::new(["kubeadm", verb, "phase", "preflight"]).args(shared);
    transcript.command(&command);
    let output = node.container.run(&command).await?;
    let Some((before, error)) = preflight::only_lacked_crictl(&output) else {
        return conclude(transcript, &output).map(|()| None);
    };
    before.lines().for_each(|line| transcript.output(line));
    transcript.note(&format!("disregarded: {error}"));
    Ok(Some(format!("{} has no crictl, so kubeadm's preflight could not check its runtime and images", node.name())))
}

/// A joining kubelet takes the cluster's configuration, which only kubeadm's own patches can change.
async fn patch_joining_kubelet(node: &Node<'_>, step: &Bootstrap, config: &mut Config) -> Result<(), Obstacle> {
    for (number, patch) in step.patches.iter().filter(|patch| patch.kind == KUBELET).enumerate() {
        if !node.kubernetes.since(25) {
            let reason = "kubeadm can patch a joining kubelet's configuration only from 1.25; use `kubelet-flags`";
            return Err(Obstacle::Unavailable(reason.to_owned()));
        }
        let (strategy, change) = match &patch.change {
            Change::Merge(change) => ("merge", change.to_string()),
            Change::Json6902(change) => ("json", change.to_string()),
        };
        node.write(&format!("{PATCHES}/kubeletconfiguration{number:02}+{strategy}.json"), &change).await?;
        config.set(JOIN, "/patches/directory", PATCHES.into());
    }
    Ok(())
}
