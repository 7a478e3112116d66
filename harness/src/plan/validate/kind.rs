//! A kind configuration as a scenario's cluster.

use indexmap::IndexMap;
use ipnet::{IpNet, Ipv4Net};

use super::unhonoured::Unhonoured;
use super::{patches, value};
use crate::plan::{ClusterSpec, Network, NodeSpec, Patch};
use crate::scenario::format::{NodeEntry, kind};
use crate::scenario::read::Read;
use crate::scenario::yaml::{self, Node};
use crate::scenario::{Problem, Problems, Text};

const ONLY_IPV4: &str = "the cluster runs on IPv4 alone";

pub struct KindCluster {
    spec: ClusterSpec,
    /// By the names that kind gives them, control planes first. Never empty.
    pub nodes: IndexMap<Text, KindNode>,
    /// The first of the containerd patches, to point at if no node runs containerd.
    containerd_patch: Option<Text>,
    dns_search: Option<Node>,
    unhonoured: Unhonoured,
}

impl KindCluster {
    /// The cluster, once it is known what the rest of the scenario lets it have.
    pub fn into_spec(mut self, network: Network, nodes: &[NodeSpec], problems: &mut Problems) -> ClusterSpec {
        let runs_containerd = nodes.iter().any(|node| node.runtime.name.starts_with("containerd"));
        if let Some(patch) = self.containerd_patch.filter(|_| !runs_containerd) {
            self.unhonoured.add("`containerdConfigPatches`".to_owned(), &patch.span, "no node runs containerd");
        }
        // On an internal network, a node has no search domains anyway.
        if let Some(domains) = self.dns_search.filter(|it| !it.is_empty() || network == Network::External) {
            self.unhonoured.add("`dnsSearch`".to_owned(), &domains.span, "change /etc/resolv.conf in a `run` step");
        }
        ClusterSpec { network, unhonoured: self.unhonoured.report(problems), ..self.spec }
    }
}

#[derive(Default)]
pub struct KindNode {
    pub is_control_plane: bool,
    pub entry: NodeEntry,
    pub patches: Vec<Patch>,
}

/// `written` is the path of a configuration, or one in place.
pub fn cluster(written: &Node, problems: &mut Problems) -> Option<KindCluster> {
    let config = match written.text() {
        Some(path) => read(&load(&path, problems)?, problems),
        None => read(written, problems),
    }?;
    let (networking, mut unhonoured) = (&config.networking, Unhonoured::default());
    unhonoured.add_keys(&config.others);
    unhonoured.add_keys(&networking.others);
    if let Some(family) = networking.ip_family.as_ref().filter(|family| family.as_str() != "ipv4") {
        unhonoured.add(format!("`ipFamily: {family}`"), &family.span, ONLY_IPV4);
    }
    let modes = ["iptables", "ipvs", "nftables", "none"].map(|mode| (mode, (mode != "none").then_some(mode)));
    let proxy_mode = problems.optional(&networking.kube_proxy_mode, |it| value::one_of(it, "kube-proxy mode", &modes));
    let gates = config.feature_gates.iter();

    let default = ClusterSpec::default();
    let spec = ClusterSpec {
        pod_subnet: subnet("podSubnet", &networking.pod_subnet, &mut unhonoured, problems)
            .or(Some(ClusterSpec::USUAL_PODS)),
        service_subnet: subnet("serviceSubnet", &networking.service_subnet, &mut unhonoured, problems)
            .unwrap_or(default.service_subnet),
        cni: problems.optional(&networking.disable_default_cni, value::boolean) != Some(true),
        kube_proxy_mode: proxy_mode.map_or(default.kube_proxy_mode, |mode| mode.map(str::to_owned)),
        feature_gates: gates
            .filter_map(|(gate, on)| Some((gate.to_string(), problems.keep(value::boolean(on))?)))
            .collect(),
        runtime_config: config.runtime_config.iter().map(|(api, value)| (api.to_string(), value.to_string())).collect(),
        kubeadm_patches: patches::of_kind(&config.patches, &mut unhonoured, problems),
        containerd_patches: config
            .containerd_patches
            .iter()
            .filter_map(|it| problems.keep(patches::toml(it)))
            .collect(),
        ..default
    };
    let containerd_patch = config.containerd_patches.iter().find(|patch| !patch.trim().is_empty()).cloned();
    let nodes = nodes(&config, &mut unhonoured, problems);
    Some(KindCluster { spec, nodes, containerd_patch, dns_search: config.networking.dns_search, unhonoured })
}

fn load(path: &Text, problems: &mut Problems) -> Option<Node> {
    let source = problems.keep(value::source(path))?;
    let documents = yaml::documents(&source, problems)?;
    problems.keep(yaml::only(documents, &source))
}

fn read(tree: &Node, problems: &mut Problems) -> Option<kind::Cluster> {
    let config = problems.unless_mistaken(|problems| kind::Cluster::read(tree, problems))?;
    for (found, wanted) in [(&config.kind, "Cluster"), (&config.api_version, kind::API_VERSION)] {
        if let Some(found) = found.as_ref().filter(|found| found.as_str() != wanted) {
            let mistake = found.mistake(format!("expected `{wanted}`, found `{found}`"));
            return problems.keep(Err(mistake.help("`kind` takes a file as `kind create cluster --config` does")));
        }
    }
    Some(config)
}

fn nodes(config: &kind::Cluster, unhonoured: &mut Unhonoured, problems: &mut Problems) -> IndexMap<Text, KindNode> {
    if config.nodes.is_empty() {
        let name = Text { value: "control-plane".to_owned(), span: config.span.clone() };
        return [(name, KindNode { is_control_plane: true, ..KindNode::default() })].into();
    }
    let roles = [("control-plane", true), ("worker", false)];
    let mut nodes = IndexMap::<Text, KindNode>::new();
    for node in &config.nodes {
        unhonoured.add_keys(&node.others);
        let is_control_plane = problems.optional(&node.role, |it| value::one_of(it, "role", &roles)).unwrap_or(true);
        let role = if is_control_plane { "control-plane" } else { "worker" };
        let name = match nodes.values().filter(|earlier| earlier.is_control_plane == is_control_plane).count() {
            0 => role.to_owned(),
            earlier => format!("{role}{}", earlier + 1),
        };
        let keys = node.image.iter().map(|image| ("image", image.clone())).collect();
        let (entry, patches) =
            (NodeEntry { keys, labels: node.labels.clone() }, patches::of_kind(&node.patches, unhonoured, problems));
        nodes.insert(Text { value: name, span: node.span.clone() }, KindNode { is_control_plane, entry, patches });
    }

    if !nodes.contains_key("control-plane") {
        problems.add(config.nodes[0].span.mistake("no node is a control plane").help("add `- role: control-plane`"));
    }
    if let Some((second, _)) = nodes.get_key_value("control-plane2") {
        let field = "the load balancer of a second `role: control-plane`".to_owned();
        let help = "to do without one, name the node under the scenario's `nodes`, and `join: {control-plane: true}`";
        unhonoured.add(field, &second.span, help);
    }
    nodes.sort_by_key(|_, node| !node.is_control_plane);
    nodes
}

/// The IPv4 one of a list of subnets.
fn subnet(key: &str, written: &Option<Text>, unhonoured: &mut Unhonoured, problems: &mut Problems) -> Option<Ipv4Net> {
    let text = written.as_ref()?;
    let parse = |part: &str| -> Result<IpNet, Problem> {
        part.trim()
            .parse()
            .map_err(|_| text.mistake(format!("`{part}` is not a subnet")).help("write it as `10.244.0.0/16`"))
    };
    let mut chosen = None;
    for subnet in problems.keep(text.split(',').map(parse).collect::<Result<Vec<_>, _>>())? {
        match subnet {
            IpNet::V4(subnet) if chosen.is_none() => chosen = Some(subnet),
            _ => unhonoured.add(format!("{subnet} in `{key}`"), &text.span, ONLY_IPV4),
        }
    }
    chosen
}
