//! Patches to the configurations of kubeadm and containerd.

use super::unhonoured::Unhonoured;
use crate::plan::{Change, Joiner, Patch, PatchOrigin};
use crate::scenario::format::kind;
use crate::scenario::yaml::{self, Node, Value};
use crate::scenario::{Problem, Problems, Text};

const KINDS: [&str; 5] = [
    "ClusterConfiguration",
    "InitConfiguration",
    "JoinConfiguration",
    "KubeletConfiguration",
    "KubeProxyConfiguration",
];

/// A patch of a step. `joiner` is `None` for `init`.
pub fn of_step(node: &Node, joiner: Option<Joiner>) -> Result<Patch, Problem> {
    let patch = merge(node, PatchOrigin::Step)?;
    let (step, help) = match (joiner, patch.kind.as_str()) {
        (Some(Joiner::Yurtadm), _) => ("a join by yurtadm", "yurtadm writes its own configuration: use its flags"),
        (None, "JoinConfiguration") => ("`init`", "use InitConfiguration, or move the patch to a `join` step"),
        (None, _) | (Some(_), "JoinConfiguration" | "KubeletConfiguration") => return Ok(patch),
        (Some(_), "InitConfiguration") => ("`join`", "use JoinConfiguration, or move the patch to the `init` step"),
        (Some(_), _) => ("`join`", "it holds for the whole cluster: move the patch to the `init` step"),
    };
    let place = &node.get("kind").unwrap_or(node).span;
    Err(place.mistake(format!("a {} patch has no effect on {step}", patch.kind)).help(help))
}

/// The patches of a kind configuration.
pub fn of_kind(written: &kind::Patches, unhonoured: &mut Unhonoured, problems: &mut Problems) -> Vec<Patch> {
    let documents: Vec<_> = written.merges.iter().filter_map(|text| yaml::inside(text, problems)).flatten().collect();
    let mut patches = Vec::new();
    for document in &documents {
        if matches!(document.value, Value::Map(_)) {
            patches.extend(problems.keep(merge(document, PatchOrigin::Kind).map_err(passed_over)));
        } else {
            let field = "an item of `kubeadmConfigPatches` that is no mapping".to_owned();
            unhonoured.add(field, &document.span, "write `kind:` and the fields to change");
        }
    }
    written.json6902.iter().for_each(|patch| unhonoured.add_keys(&patch.others));
    patches.extend(written.json6902.iter().filter_map(|patch| json6902(patch, problems)));
    patches
}

/// Every release of kind passes over a patch for no known document, so the cluster is still the one that it would make.
fn passed_over(problem: Problem) -> Problem {
    problem.into_warning().adding(", so the patch is passed over, as under kind")
}

/// A mapping that names its `kind`, and holds the fields to merge into that document.
fn merge(node: &Node, origin: PatchOrigin) -> Result<Patch, Problem> {
    let serde_json::Value::Object(mut fields) = node.to_json() else {
        return Err(node.is_not("a mapping").help("write `kind:` and the fields to change, with no `|` before them"));
    };
    let kind = node.get("kind").and_then(Node::text);
    let kind = kind.ok_or_else(|| node.span.mistake("this patch has no `kind`").suggest("", KINDS))?;
    // These say which document is meant. kind once asked for `metadata` too, which kubeadm does not know.
    fields.retain(|key, _| !matches!(key.as_str(), "kind" | "apiVersion" | "metadata"));
    let api_version = node.get("apiVersion").and_then(Node::text).map(|text| text.value).filter(|it| !it.is_empty());
    Ok(Patch { kind: known_kind(&kind)?, api_version, change: Change::Merge(fields.into()), origin })
}

fn json6902(written: &kind::Json6902, problems: &mut Problems) -> Option<Patch> {
    let operations = yaml::inside(&written.patch, problems)?.first().map(Node::to_json).unwrap_or_default();
    let operations = problems.keep(serde_json::from_value(operations).map_err(|error| {
        let mistake = written.patch.mistake(format!("this is not a JSON patch: {error}"));
        mistake.help("list operations, each with `op`, `path` and perhaps `value`")
    }))?;
    let parts: Vec<_> = [&written.group, &written.version].into_iter().flatten().map(Text::as_str).collect();
    Some(Patch {
        kind: problems.keep(known_kind(&written.kind).map_err(passed_over))?,
        api_version: (!parts.is_empty()).then(|| parts.join("/")),
        change: Change::Json6902(operations),
        origin: PatchOrigin::Kind,
    })
}

fn known_kind(kind: &Text) -> Result<String, Problem> {
    if KINDS.contains(&kind.as_str()) { Ok(kind.to_string()) } else { Err(kind.unknown("kind of patch", KINDS)) }
}

pub fn toml(text: &Text) -> Result<toml::Table, Problem> {
    text.parse().map_err(|error: toml::de::Error| {
        let start = error.span().map_or(0, |span| span.start);
        let line = text[text[..start].rfind('\n').map_or(0, |at| at + 1)..].lines().next().unwrap_or_default();
        let mistake = text.span.narrowed_to(line.trim()).mistake(format!("this is not TOML: {}", error.message()));
        mistake.help("write it as in containerd's config.toml")
    })
}
