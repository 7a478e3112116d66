//! The shape of kind's `Cluster` configuration, v1alpha4.
//!
//! It comes from a bug report, so a field that has no effect here is set aside rather than refused.

use indexmap::IndexMap;

use crate::scenario::read::{Fields, Record};
use crate::scenario::yaml::{self, Value};
use crate::scenario::{Problem, Span, Text};

pub const API_VERSION: &str = "kind.x-k8s.io/v1alpha4";

const NO_PORTS: &str = "no port of a node is published on the host";

/// The other keys of a mapping, each with a warning that it is not honoured.
pub type Others = Vec<(Text, Problem)>;

#[derive(Debug)]
pub struct Cluster {
    pub span: Span,
    pub kind: Option<Text>,
    pub api_version: Option<Text>,
    pub nodes: Vec<Node>,
    pub networking: Networking,
    pub feature_gates: IndexMap<Text, Text>,
    pub runtime_config: IndexMap<Text, Text>,
    pub patches: Patches,
    pub containerd_patches: Vec<Text>,
    pub others: Others,
}

impl Record for Cluster {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        // Each case names its own cluster.
        fields.unless_blank("name");
        Some(Self {
            span: fields.span(),
            kind: fields.unless_blank("kind"),
            api_version: fields.unless_blank("apiVersion"),
            nodes: fields.or_empty("nodes"),
            networking: fields.or_empty("networking"),
            feature_gates: fields.or_empty("featureGates"),
            runtime_config: fields.or_empty("runtimeConfig"),
            patches: Patches::take(fields),
            containerd_patches: fields.or_empty("containerdConfigPatches"),
            others: fields
                .rest(&[("containerdConfigPatchesJSON6902", "write it as TOML under `containerdConfigPatches`")]),
        })
    }
}

#[derive(Debug)]
pub struct Node {
    pub span: Span,
    pub role: Option<Text>,
    pub image: Option<Text>,
    pub labels: IndexMap<Text, Text>,
    pub patches: Patches,
    pub others: Others,
}

impl Record for Node {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        Some(Self {
            span: fields.span(),
            role: fields.unless_blank("role"),
            image: fields.unless_blank("image"),
            labels: fields.or_empty("labels"),
            patches: Patches::take(fields),
            others: fields.rest(&[
                ("extraMounts", "nothing of the host is mounted in a node: copy files in with a `files` step"),
                ("extraPortMappings", NO_PORTS),
            ]),
        })
    }
}

#[derive(Debug, Default)]
pub struct Networking {
    pub ip_family: Option<Text>,
    pub pod_subnet: Option<Text>,
    pub service_subnet: Option<Text>,
    pub disable_default_cni: Option<Text>,
    pub kube_proxy_mode: Option<Text>,
    /// Unlike the other lists, it asks for something when it is empty: no search domains.
    pub dns_search: Option<yaml::Node>,
    pub others: Others,
}

impl Record for Networking {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        fields.disregard_if("apiServerAddress", &["127.0.0.1"]);
        // Each has a free port chosen.
        fields.disregard_if("apiServerPort", &["0", "-1"]);
        Some(Self {
            ip_family: fields.unless_blank("ipFamily"),
            pod_subnet: fields.unless_blank("podSubnet"),
            service_subnet: fields.unless_blank("serviceSubnet"),
            disable_default_cni: fields.unless_blank("disableDefaultCNI"),
            kube_proxy_mode: fields.unless_blank("kubeProxyMode"),
            dns_search: fields.optional("dnsSearch").filter(|it: &yaml::Node| !matches!(it.value, Value::Null)),
            others: fields.rest(&[("apiServerAddress", NO_PORTS), ("apiServerPort", NO_PORTS)]),
        })
    }
}

/// Changes to kubeadm's configuration, each a YAML document inside a string.
#[derive(Debug)]
pub struct Patches {
    pub merges: Vec<Text>,
    pub json6902: Vec<Json6902>,
}

impl Patches {
    fn take(fields: &mut Fields) -> Self {
        Self {
            merges: fields.or_empty("kubeadmConfigPatches"),
            json6902: fields.or_empty("kubeadmConfigPatchesJSON6902"),
        }
    }
}

#[derive(Debug)]
pub struct Json6902 {
    pub group: Option<Text>,
    pub version: Option<Text>,
    pub kind: Text,
    pub patch: Text,
    pub others: Others,
}

impl Record for Json6902 {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let (group, version) = (fields.unless_blank("group"), fields.unless_blank("version"));
        let kind = fields.required("kind", "ClusterConfiguration");
        let patch = fields.required("patch", "'[{op: add, path: /clusterName, value: mine}]'");
        let others = fields.rest(&[]);
        Some(Self { group, version, kind: kind?, patch: patch?, others })
    }
}
