//! The nodes of a case.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

use super::kind::KindCluster;
use super::value;
use crate::plan::matrix::Cell;
use crate::plan::{CgroupDriver, CgroupNamespace, Image, NodeSpec};
use crate::runtime::Runtime;
use crate::scenario::format::{File, NodeEntry};
use crate::scenario::{Problem, Problems, Text};

pub fn nodes(file: &File, kind: Option<&KindCluster>, cell: &Cell, problems: &mut Problems) -> Vec<NodeSpec> {
    let entries = entries(file, kind, cell);
    for (key, value) in &file.node_keys {
        // An axis may be meant only for the nodes to use as a variable.
        if entries.values().all(|entry| entry.keys.get(key).is_some_and(|own| !own.contains(value.as_str()))) {
            let warning = value.warning(format!("this has no effect: every node sets its own `{key}`"));
            problems.add(warning.help(format!("leave `{key}` out of the nodes that it is meant for")));
        }
    }

    let mut nodes: Vec<_> = entries.iter().map(|(name, entry)| node(name, entry, file, problems)).collect();
    if let Some(kind) = kind {
        nodes.iter_mut().zip(kind.nodes.values()).for_each(|(node, kind)| node.kubeadm_patches = kind.patches.clone());
    }
    nodes
}

/// The kind configuration's nodes, with what `nodes` adds to them, and then the rest of `nodes`.
fn entries(file: &File, kind: Option<&KindCluster>, cell: &Cell) -> IndexMap<Text, NodeEntry> {
    let of_kind = kind.iter().flat_map(|kind| &kind.nodes);
    let mut entries: IndexMap<_, _> = of_kind.map(|(name, node)| (name.clone(), node.entry.clone())).collect();
    // As with kind's `--image`, so that a report's configuration can be tried on other releases unedited.
    if cell.0.contains_key("image") {
        entries.values_mut().for_each(|entry| _ = entry.keys.shift_remove("image"));
    }
    for (name, own) in file.nodes.clone() {
        let entry = entries.entry(name).or_default();
        entry.keys.extend(own.keys);
        entry.labels.extend(own.labels);
    }
    if entries.is_empty() {
        entries.insert(Text { value: "control-plane".to_owned(), span: file.span.clone() }, NodeEntry::default());
    }
    entries
}

fn node(name: &Text, entry: &NodeEntry, file: &File, problems: &mut Problems) -> NodeSpec {
    let key = |key| entry.keys.get(key).or(file.node_keys.get(key)).cloned();
    if key("image").is_none() {
        let missing = name.mistake(format!("the node `{name}` has no image"));
        problems.add(missing.help("give the scenario one, as in `image: v1.30.3`"));
    }
    problems.keep(check_name(name));
    let namespaces = [("private", CgroupNamespace::Private), ("host", CgroupNamespace::Host)];
    NodeSpec {
        name: name.to_string(),
        // A node with a mistake stays in the list, so that the steps that name it are not blamed as well.
        image: problems.optional(&key("image"), value::image).unwrap_or(Image::Published(String::new())),
        runtime: problems.optional(&key("runtime"), runtime).unwrap_or_else(Runtime::containerd),
        cgroup_driver: problems.optional(&key("cgroup-driver"), cgroup_driver),
        runtime_cgroup_driver: problems.optional(&key("runtime-cgroup-driver"), cgroup_driver),
        cgroup_namespace: problems
            .optional(&key("cgroup-namespace"), |text| value::one_of(text, "cgroup namespace", &namespaces)),
        labels: labels(&entry.labels, problems),
        kubeadm_patches: Vec::new(),
    }
}

/// The index of the node that `name` names.
pub fn index(name: &Text, nodes: &[NodeSpec]) -> Result<usize, Problem> {
    let names = || nodes.iter().map(|node| node.name.as_str());
    names().position(|known| known == name.as_str()).ok_or_else(|| name.unknown("node", names()))
}

fn check_name(name: &Text) -> Result<(), Problem> {
    static DNS_LABEL: LazyLock<Regex> = LazyLock::new(|| Regex::new("^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$").unwrap());
    if DNS_LABEL.is_match(name) {
        return Ok(());
    }
    let mended = name.to_lowercase().replace(['_', ' ', '.'], "-");
    Err(name.mistake(format!("`{name}` cannot be a node's host name")).help(match DNS_LABEL.is_match(&mended) {
        true => format!("write `{mended}`"),
        false => "use up to 63 lower-case letters and digits, with `-` only between them".to_owned(),
    }))
}

fn runtime(text: &Text) -> Result<&'static Runtime, Problem> {
    Runtime::named(text).ok_or_else(|| text.unknown("runtime", Runtime::all().iter().map(|runtime| runtime.name)))
}

fn cgroup_driver(text: &Text) -> Result<CgroupDriver, Problem> {
    value::one_of(text, "cgroup driver", &[CgroupDriver::Systemd, CgroupDriver::Cgroupfs].map(|it| (it.name(), it)))
}

fn labels(written: &IndexMap<Text, Text>, problems: &mut Problems) -> IndexMap<String, String> {
    const WORD: &str = "[A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?";
    static KEY: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("^([a-z0-9.-]{{1,253}}/)?{WORD}$")).unwrap());
    static VALUE: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("^({WORD})?$")).unwrap());
    let parts = written.iter().flat_map(|(key, value)| [(key, &*KEY), (value, &*VALUE)]);
    for (text, _) in parts.filter(|(text, form)| !form.is_match(text)) {
        let mistake = text.mistake(format!("`{text}` cannot stand in a label"));
        problems.add(mistake.help("use up to 63 letters and digits, with `-`, `_` and `.` only between them"));
    }
    written.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect()
}
