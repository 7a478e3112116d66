//! `kubeadm init`.

use std::time::Instant;

use ipnet::IpNet;
use itertools::Itertools;
use kuberepro_engine::Command;
use kuberepro_scenario::flags::Flags;
use kuberepro_scenario::plan::{Action, Bootstrap, Step};
use serde_json::Value;

use super::checkpoints::Checkpoints;
use super::config::{CLUSTER, CONFIG, Config, INIT};
use super::retries::Retries;
use super::{configure, coredns, crictl, kube_proxy};
use crate::artifacts::node_files;
use crate::cluster::{ControlPlane, StepContext, StepError};
use crate::installers::kind_manifests::Manifests;
use crate::installers::{kubelet, pod_network};

pub async fn init(
    context: &mut StepContext<'_, '_>,
    options: &Bootstrap,
    checkpoints: &mut Checkpoints,
) -> Result<(), StepError> {
    let mut config = Config::for_init(&configure::target(context), &context.cluster.case.cluster);
    let mut manifests = Manifests::of(context.cluster);
    if manifests.cni.is_some() {
        // kind's CNI needs the cluster to allocate the nodes' ranges.
        config.set(CLUSTER, "/networking/podSubnet", context.cluster.case.cluster.pods().iter().join(",").into());
    }
    let arguments = configure::write(context, options, &mut config).await?;
    let flags = Flags::read(&arguments);
    let has_kube_proxy = context.cluster.case.cluster.kube_proxy_mode.is_some();
    if has_kube_proxy && !skips_addon("kube-proxy", &config, &flags) {
        kube_proxy::check_host(context.node(), flags.value("config").unwrap_or(CONFIG)).await?;
    }
    let given_pods = pod_subnets(&config);
    let pods = given_pods.clone().unwrap_or_else(|| context.cluster.case.cluster.pods());
    let knows_pods = given_pods.is_some() && flags.value("config") == Some(CONFIG);
    if manifests.cni.take_if(|_| !knows_pods).is_some() {
        let note =
            "the image's CNI manifest is not applied, since it needs the `podSubnet` of kuberepro's configuration";
        context.cluster.notes.push(note.to_owned());
    }
    context.cluster.has_image_cni = manifests.cni.is_some();
    let network = pod_network::prepare_first(context.cluster, context.step().node, &pods, given_pods.is_some());
    tokio::try_join!(kubelet::prepare(context, options), network)?;

    let checkpoint = checkpoints.path(context, options, &config.to_yaml(), &arguments);
    if let Some(path) = &checkpoint
        && checkpoints.restore(context, path, &pods).await?
    {
        pod_network::connect(context.cluster, context.node()).await?;
        return manifests.apply(context).await;
    }
    let started = Instant::now();
    run(context, &config, arguments).await?;
    context.cluster.control_plane = find_control_plane(context, &pods).await?;
    // A lone node needs no routes, and keeps its range unless the cluster may allocate another.
    if context.cluster.nodes.len() > 1 || given_pods.is_some() || Flags::read(&options.flags).has("config") {
        pod_network::connect(context.cluster, context.node()).await?;
    }

    let own_node = context.step().node;
    let may_edit_manifests =
        |step: &Step| step.node == own_node && matches!(step.action, Action::Run(_) | Action::Files(_));
    if context.cluster.case.steps[context.index..].iter().any(may_edit_manifests) {
        context.node().run(&Command::script(&node_files::with_api("await-kubelet"))).await?;
    }
    if let Some(path) = checkpoint {
        checkpoints.take(context.cluster, path, started.elapsed()).await?;
    }
    manifests.apply(context).await
}

async fn run(context: &mut StepContext<'_, '_>, config: &Config, arguments: Vec<String>) -> Result<(), StepError> {
    let (node, flags) = (context.node(), Flags::read(&arguments));
    let configured = configured_skips(config, &flags);
    let adapts_dns = coredns::needs_adapting(node.info()) && !skips_addon("coredns", config, &flags);
    let has_own_dns = ["/imageRepository", "/dns"].iter().any(|field| !config.get(CLUSTER, field).is_null());
    let skips_preflight = flags.lists("skip-phases", "preflight") || configured.contains(&"preflight");
    let ran_preflight = if adapts_dns && !skips_preflight {
        coredns::preflight(context, &flags).await?;
        true
    } else {
        crictl::preflight_without_it(context, "init", &arguments).await?
    };
    let phases = [
        ("addon/kube-proxy", context.cluster.case.cluster.kube_proxy_mode.is_none()),
        ("addon/coredns", adapts_dns || (!node.info().can_run_coredns() && !has_own_dns)),
        ("preflight", ran_preflight),
    ];
    let skipped: Vec<_> = phases.into_iter().filter(|(_, is_skipped)| *is_skipped).map(|(phase, _)| phase).collect();
    let skip = (!skipped.is_empty()).then(|| format!("--skip-phases={}", [configured, skipped].concat().join(",")));
    let (init, retries) =
        (Command::new(["kubeadm", "init"]).args(skip).args(&arguments), Retries::of_endpoint(context));
    tokio::select! {
        ended = node.run_logged(&mut context.transcript, &init) => ended?,
        never = retries.follow() => match never {},
    }
    if adapts_dns {
        coredns::deploy(context, &flags).await?;
    }
    Ok(())
}

/// The phases that the configuration skips. `--skip-phases` overrides them.
fn configured_skips<'a>(config: &'a Config, flags: &Flags) -> Vec<&'a str> {
    let phases = config.get(INIT, "/skipPhases").as_array().into_iter().flatten().filter_map(Value::as_str);
    phases.filter(|_| !flags.has("skip-phases")).collect()
}

/// Whether the user keeps `init` from deploying this add-on.
fn skips_addon(name: &str, config: &Config, flags: &Flags) -> bool {
    let is_skipped = |phase| flags.lists("skip-phases", phase) || configured_skips(config, flags).contains(&phase);
    flags.has("dry-run") || ["addon", &format!("addon/{name}")].into_iter().any(is_skipped)
}

/// `None` if `init` made no cluster, as with `--dry-run`.
async fn find_control_plane(context: &StepContext<'_, '_>, pods: &[IpNet]) -> Result<Option<ControlPlane>, StepError> {
    let node = context.step().node;
    let output = context.cluster.evidence.logs()[context.transcript.process].text();
    if let Some(control_plane) = read_join_command(&output, node, pods) {
        return Ok(Some(control_plane));
    }
    // The user has told `init` to print no token.
    let output = context.node().run(&Command::new(["kubeadm", "token", "create", "--print-join-command"])).await?;
    Ok(read_join_command(&output.text, node, pods))
}

/// The command that kubeadm prints holds whatever endpoint and token the user has configured.
fn read_join_command(output: &str, node: usize, pods: &[IpNet]) -> Option<ControlPlane> {
    let (_, command) = output.rsplit_once("kubeadm join ")?;
    let after = |flag| command.split_whitespace().skip_while(|word| *word != flag).nth(1).map(str::to_owned);
    Some(ControlPlane {
        node,
        endpoint: command.split_whitespace().next()?.to_owned(),
        token: after("--token").filter(|token| !token.starts_with('<'))?,
        ca_hash: after("--discovery-token-ca-cert-hash")?,
        pods: pods.to_vec(),
    })
}

fn pod_subnets(config: &Config) -> Option<Vec<IpNet>> {
    config.get(CLUSTER, "/networking/podSubnet").as_str()?.split(',').map(|range| range.trim().parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_join_command_unless_its_token_is_withheld() {
        let output =
            |token| format!("kubeadm join cp:7443 --token {token} \\\n\t--discovery-token-ca-cert-hash sha256:ab \n");
        let read = |token| read_join_command(&output(token), 0, &[]);
        let found = read("a.b").unwrap();
        assert_eq!([found.endpoint, found.token, found.ca_hash], ["cp:7443", "a.b", "sha256:ab"]);
        assert!(read("<value withheld>").is_none());
    }
}
