//! A kind configuration pasted in a report.

use std::sync::LazyLock;

use regex::Regex;
use serde_yaml::{Mapping, Value};

use super::command::is_impersonal;
use super::document::literal;
use crate::scenario::{Problems, Source, yaml};

const LARGEST: usize = 32 * 1024;

/// Mounts and ports concern the reporter's host. Images are chosen apart, and only from kind's own.
const CLUSTER_KEYS: &[&str] =
    &["kind", "apiVersion", "featureGates", "runtimeConfig", "kubeadmConfigPatches", "containerdConfigPatches"];
const NODE_KEYS: &[&str] = &["role", "labels", "kubeadmConfigPatches"];
const NETWORKING_KEYS: &[&str] = &["ipFamily", "podSubnet", "serviceSubnet", "disableDefaultCNI", "kubeProxyMode"];

static FIRST_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^ *(?:kind: *Cluster|apiVersion: *kind\.x-k8s\.io/[a-z0-9]+) *$").unwrap());
static YAML_LINE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(?:$|[ #]|- |[a-z][A-Za-z0-9]*:(?: |$))").unwrap());
/// Settings that name a machine, hold a credential, or have a node run a program.
static PERSONAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i)certSANs|endpoint|address|token|passw|[.]auth|[.]header|BinaryName|runtime_path|hostPath|Repository",
    )
    .unwrap()
});

/// Collects the first block of YAML that begins as a kind configuration does.
#[derive(Default)]
pub struct KindConfigFinder {
    text: String,
    /// The block's indentation, while it lasts.
    indent: Option<usize>,
}

pub struct KindConfig {
    pub config: Mapping,
    /// The names of the settings that were not carried over.
    pub left_out: Vec<String>,
}

impl KindConfigFinder {
    pub fn notice(&mut self, line: &str) {
        if self.indent.is_none() && !self.is_found() && FIRST_LINE.is_match(line) {
            self.text.clear();
            self.indent = Some(line.len() - line.trim_start().len());
        }
        let Some(indent) = self.indent else { return };
        let own = if line.is_empty() { Some("") } else { line.strip_prefix(&" ".repeat(indent)) };
        // Indented prose may follow a blank line.
        let is_prose = |own: &str| {
            self.text.ends_with("\n\n")
                && own.trim_start().starts_with(|first: char| !first.is_ascii_lowercase() && !"-#[".contains(first))
        };
        match own.filter(|own| YAML_LINE.is_match(own) && !is_prose(own) && self.text.len() + own.len() < LARGEST) {
            Some(own) => self.text.extend([own, "\n"]),
            None => self.indent = None,
        }
    }

    pub fn is_found(&self) -> bool {
        self.text.contains("kind.x-k8s.io/")
    }

    /// `None` if there is none, or it is not YAML.
    pub fn portable(&self) -> Option<KindConfig> {
        let mut problems = Problems::default();
        let documents = problems.unless_mistaken(|it| yaml::documents(&Source::new("", self.text.as_str()), it))?;
        let Value::Mapping(mut written) = as_typed(documents.first().filter(|_| self.is_found())?) else { return None };
        let (nodes, networking) = (written.shift_remove("nodes"), written.shift_remove("networking"));
        written.shift_remove("name");
        let mut left_out = Vec::new();
        let mut config = keep(&written.into(), CLUSTER_KEYS, &mut left_out);
        if let Some(networking) = networking {
            config.insert("networking".into(), keep(&networking, NETWORKING_KEYS, &mut left_out).into());
        }
        if let Some(Value::Sequence(nodes)) = nodes {
            let nodes: Vec<_> = nodes.iter().map(|node| keep(node, NODE_KEYS, &mut left_out)).collect();
            config.insert("nodes".into(), nodes.into());
        }
        left_out.retain(|key| key != "image" && key.bytes().all(|byte| byte.is_ascii_alphanumeric()));
        left_out.sort();
        left_out.dedup();
        Some(KindConfig { config, left_out })
    }
}

/// serde would read the label `1.30` as `1.3`, and `1e3` as `1000.0`.
fn as_typed(node: &yaml::Node) -> Value {
    match &node.value {
        yaml::Value::Null => Value::Null,
        yaml::Value::Scalar { text, plain } => {
            text.parse::<bool>().ok().filter(|_| *plain).map_or_else(|| text.as_str().into(), Value::from)
        }
        yaml::Value::List(items) => items.iter().map(as_typed).collect(),
        yaml::Value::Map(entries) => {
            Value::Mapping(entries.iter().map(|(key, node)| (key.as_str().into(), as_typed(node))).collect())
        }
    }
}

fn keep(written: &Value, allowed: &[&str], left_out: &mut Vec<String>) -> Mapping {
    let mut kept = Mapping::new();
    for (key, value) in written.as_mapping().into_iter().flatten() {
        let Some(name) = key.as_str() else { continue };
        match as_data(value).filter(|_| allowed.contains(&name)) {
            Some(value) => drop(kept.insert(key.clone(), value)),
            None => left_out.push(name.to_owned()),
        }
    }
    kept
}

fn names_a_secret(key: &Value, value: &Value) -> bool {
    let value = serde_yaml::to_string(value).unwrap_or_default();
    key.as_str().is_some_and(|key| !is_impersonal(&format!("{key}: {value}")))
}

/// `None` if anything within is the reporter's own.
fn as_data(value: &Value) -> Option<Value> {
    match value {
        Value::String(text) => {
            (is_impersonal(text) && !(text.contains([':', '=']) && PERSONAL.is_match(text))).then(|| literal(text))
        }
        Value::Sequence(items) => items.iter().map(as_data).collect::<Option<Vec<_>>>().map(Value::from),
        Value::Mapping(entries) => entries
            .iter()
            .map(|(key, value)| as_data(key).zip(as_data(value)).filter(|_| !names_a_secret(key, value)))
            .collect::<Option<Mapping>>()
            .map(Value::from),
        Value::Tagged(_) => None,
        scalar => Some(scalar.clone()),
    }
}
