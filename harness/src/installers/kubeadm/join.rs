//! `kubeadm join`.

use async_trait::async_trait;
use kuberepro_engine::Command;
use kuberepro_scenario::flags::Flags;
use kuberepro_scenario::plan::{Bootstrap, Case, Change};

use super::config::{CONFIG, Config, JOIN, KUBELET};
use super::{configure, crictl, discovery};
use crate::cluster::{Node, StepContext, StepError};
use crate::installers::installer::{Installer, JoinTarget, await_joinable};
use crate::installers::{kubelet, pod_network};
use crate::support::error::HarnessError;

const PATCHES: &str = "/kind/patches";

pub struct Kubeadm {
    /// Whether the node joins as a further control plane. The user's own `--control-plane` has the same effect.
    pub control_plane: bool,
}

#[async_trait(?Send)]
impl Installer for Kubeadm {
    async fn join(&self, context: &mut StepContext<'_, '_>, options: &Bootstrap) -> Result<(), StepError> {
        let as_control_plane = self.control_plane || Flags::read(&options.flags).lists("control-plane", "true");
        let control_plane = await_joinable(context.cluster).await?;
        let key = if as_control_plane { Some(upload_certificates(context.admin()).await?) } else { None };
        let mut config = Config::for_join(&configure::target(context), &control_plane, key.as_deref());
        write_kubelet_patches(context.node(), options, &mut config).await?;
        let arguments = configure::write(context, options, &mut config).await?;
        kubelet::prepare(context, options).await?;
        pod_network::connect(context.cluster, context.node()).await?;

        // A worker's preflight pulls no images, and so needs no crictl.
        let preflight_has_run = as_control_plane && crictl::preflight_without_it(context, "join", &arguments).await?;
        let command = Command::new(["kubeadm", "join"]).args(preflight_has_run.then_some("--skip-phases=preflight"));
        let config = (!Flags::read(&options.flags).has("config")).then_some(config);
        discovery::run_join(context, &command.args(arguments), config).await
    }

    fn join_command(&self, _: &Case, _: usize, target: &JoinTarget, options: &Bootstrap) -> Command {
        target.command("kubeadm", &[], |_| true, options)
    }
}

/// Uploads the cluster's certificates for a further control-plane node, and returns the key to them.
async fn upload_certificates(admin: &dyn Node) -> Result<String, HarnessError> {
    let upload = Command::new(["kubeadm", "init", "phase", "upload-certs", "--upload-certs", "--config", CONFIG]);
    let output = admin.output_of("upload the certificates", &upload).await?;
    let key = output.lines().map(str::trim).find(|line| line.len() == 64 && hex::decode(line).is_ok());
    key.map(str::to_owned)
        .ok_or_else(|| HarnessError::Infrastructure(format!("kubeadm printed no certificate key: {output}")))
}

/// A joining kubelet takes the cluster's configuration, which only kubeadm's own patches can change.
async fn write_kubelet_patches(node: &dyn Node, options: &Bootstrap, config: &mut Config) -> Result<(), HarnessError> {
    for (number, patch) in options.patches.iter().filter(|patch| patch.kind == KUBELET).enumerate() {
        if !node.info().since(25) {
            let reason = "kubeadm can patch a joining kubelet's configuration only from 1.25; use `kubelet-flags`";
            return Err(HarnessError::Unavailable(reason.to_owned()));
        }
        let (strategy, change) = match &patch.change {
            Change::Merge(change) => ("merge", change.to_string()),
            Change::Json6902(change) => ("json", change.to_string()),
        };
        node.upload(&format!("{PATCHES}/kubeletconfiguration{number:02}+{strategy}.json"), change).await?;
        config.set(JOIN, "/patches/directory", PATCHES.into());
    }
    Ok(())
}
