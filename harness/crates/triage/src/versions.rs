//! The releases that a report mentions.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Serialize;

use super::pattern::{Pattern, PatternTable, pattern};

const MAX_PER_PRODUCT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum Product {
    #[strum(to_string = "Kubernetes")]
    Kubernetes,
    Kind,
    #[strum(to_string = "node image")]
    NodeImage,
    Runtime,
    #[strum(to_string = "Go")]
    Go,
    Yurtadm,
}

/// Each product's versions in order of first mention. Versions that programs printed come before those in prose.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Versions(BTreeMap<Product, Vec<String>>);

/// A fast prefilter of literals. It matches `resourceVersion` and `APIVersion` so that they can be skipped.
static MAY_HAVE_VERSION: Pattern = pattern(
    r#"(?:[Rr]esourceV|APIV|v|V)ersion|kindest/node|kind:? v0|go-?1\.|(?:containerd|cri-o|docker)://|yurtadm|"kubernetes""#,
);

/// Versions as programs print them: the product, a pattern, and a template for the result.
static MENTIONS: LazyLock<PatternTable<(Product, &str)>> = LazyLock::new(|| {
    use Product::*;
    let mentions = [
        (Kubernetes, r#"(?i)(?:kubernetes|kubelet|kubeadm|k8s|server)[ _-]?version\W{1,6}v?(1\.\d\d?\.\d+)"#, "v$1"),
        (Kubernetes, r#"(?:\] "?Version\W+(?:version=")?|"kubernetes": ")v(1\.\d+\.\d+)"#, "v$1"),
        (Kubernetes, r#"Major:"1", Minor:"\d+\+?", GitVersion:"v(1\.\d+\.\d+)"#, "v$1"),
        (Kubernetes, r#"\bkubelet --version: v(1\.\d+\.\d+)"#, "v$1"),
        (Kind, r"\bkind(?: version)?\W{1,4}v?(0\.\d+\.\d+)", "v$1"),
        (NodeImage, r"\bkindest/node:v\d+\.\d+\.\d+(?:@sha256:[0-9a-f]{64})?", "$0"),
        (Runtime, r"\b(containerd|cri-o|docker)://(\d+\.\d+\.\d+)(?:[^.\d]|$)", "$1 $2"),
        (
            Runtime,
            r#"(?:containerRuntime=|runtime |starting )"?(containerd|cri-o|docker)\b.{0,80}?[ ,]version[=: "]+v?(\d+\.\d+\.\d+)"#,
            "$1 $2",
        ),
        (Runtime, r"\b(containerd|cri-o|crio) version\W+v?(\d+\.\d+\.\d+)", "$1 $2"),
        (Runtime, r"\bDocker version:? (\d+\.\d+\.\d+)", "docker $1"),
        // Skips etcd's `"go-version":"go1.24.0"`, which is seldom the relevant Go version.
        (Go, r#"(?:^|[^"\w]|GoVersion:")go-?(1\.\d\d?(?:\.\d+)?)\b"#, "$1"),
        (Yurtadm, r#"(?i)\b(?:yurtadm|openyurt)(?: version)?(?:\W{1,4}|.{0,40}GitVersion:")v?(\d+\.\d+\.\d+)"#, "v$1"),
    ];
    PatternTable::new(mentions.map(|(product, pattern, template)| (pattern, (product, template))))
});

/// Versions as people write them: a product name, some filler words, and one or more releases.
static PROSE_MENTIONS: LazyLock<PatternTable<Product>> = LazyLock::new(|| {
    const FILLER: &str = concat!(
        r"(?:[\s:=@/_*`'\x22(),|-]|\([^()\d]*\)|ver\.|versions?|ver|release|cluster|server|binary|package|nodes?|workers?",
        r"|masters?|the|our|my|is|are|was|has|at|on|to|from|of|in|runs?|running|upgraded?|installed|currently|now|still)*?"
    );
    const KUBERNETES: &str = concat!(
        "kubernetes|k8s|k3s|kube(?:adm|let|ctl|-apiserver|-proxy|-scheduler|-controller-manager)?",
        "|control[ -]plane|cluster|nodes|workers?|masters?"
    );
    const RELEASE: &str = r"v?\d{1,2}\.\d\d?(?:\.(?:\d+|x))?[\w.%+~-]*";
    const AND: &str = r"[`*]*(?:,|,? (?:to|and|or|->|→)) [`*]*";
    let named = |name: &str| {
        let releases = format!("{RELEASE}(?:{AND}{RELEASE})*");
        // "Please use kubeadm v1.22" is advice, not the installed version.
        format!(r"(?i)(?<advice>please use )?\b(?<name>{name}){FILLER}(?<releases>{releases})")
    };
    let release_first =
        format!(r"(?i)(?:^|[\s(])(?<releases>{RELEASE}) (?:of )?(?:kubernetes|k8s|kubeadm|kubelet|cluster)\b");
    let mentions = [
        (Product::Kubernetes, named(KUBERNETES)),
        (Product::Kubernetes, release_first),
        // A row of `kubectl get nodes`.
        (Product::Kubernetes, format!(r"Ready\S*\s+\S+\s+\d\w+\s+(?<releases>{RELEASE})")),
        (Product::Kind, named("kind")),
        (Product::Runtime, named(r"containerd(?:\.io)?|cri-?o|docker(?:[ -](?:ce|engine))?")),
        (Product::Go, named("golang|go")),
        (Product::Yurtadm, named("yurtadm|openyurt")),
    ];
    PatternTable::new(mentions.map(|(product, pattern)| (pattern, product)))
});
/// A release with an optional package revision. It rejects an IP address or a quantity such as `1.25s`.
static PROSE_RELEASE: Pattern = pattern(r"^[vV]?((\d+)\.(\d+)(\.\d+)?)(?:\.x)?(?:[-+~_].*|\.*)$");

impl Versions {
    pub fn of(&self, product: Product) -> &[String] {
        self.0.get(&product).map_or(&[], Vec::as_slice)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Product, &[String])> {
        self.0.iter().map(|(product, versions)| (*product, versions.as_slice()))
    }

    pub(super) fn followed_by(mut self, others: Self) -> Self {
        for (product, versions) in others.0 {
            versions.into_iter().for_each(|version| self.add(product, version));
        }
        self
    }

    /// A full version (1.28.3) replaces its minor version (1.28), and sorts before other minor versions.
    pub(super) fn add(&mut self, product: Product, version: String) {
        let known = self.0.entry(product).or_default();
        let is_within = |whole: &str, minor: &str| whole.strip_prefix(minor).is_some_and(|rest| rest.starts_with('.'));
        if version.len() >= 128 || known.iter().any(|other| *other == version || is_within(other, &version)) {
            return;
        }
        known.retain(|other| !is_within(&version, other));
        let is_full = |version: &str| version.matches('.').count() > 1;
        if known.len() < MAX_PER_PRODUCT {
            let place = if is_full(&version) { known.partition_point(|other| is_full(other)) } else { known.len() };
            known.insert(place, version);
        }
    }
}

/// Calls `found` with each version that a program printed in the line.
pub fn find(line: &str, mut found: impl FnMut(Product, String)) {
    let is_unrelated = |word: regex::Match| word.as_str().ends_with("ceVersion") || word.as_str() == "APIVersion";
    if MAY_HAVE_VERSION.find_iter(line).all(is_unrelated) {
        return;
    }
    for (pattern, (product, template)) in MENTIONS.candidates(line) {
        for mention in pattern.captures_iter(line) {
            let mut version = String::new();
            mention.expand(template, &mut version);
            found(*product, version);
        }
    }
}

/// Calls `found` with each version in a line that a person may have written.
pub fn find_in_prose(line: &str, mut found: impl FnMut(Product, String)) {
    static NUMBER: Pattern = pattern(r"\d\.\d");
    if !NUMBER.is_match(line) {
        return;
    }
    for (pattern, product) in PROSE_MENTIONS.candidates(line) {
        for mention in pattern.captures_iter(line).filter(|mention| mention.name("advice").is_none()) {
            let name = mention.name("name").map_or("", |name| name.as_str());
            for word in mention["releases"].split([' ', ',', '`', '*']) {
                if let Some(version) = prose_version(*product, name, word) {
                    found(*product, version);
                }
            }
        }
    }
}

/// Formats the word as a version, if it is a plausible release of the product.
fn prose_version(product: Product, name: &str, word: &str) -> Option<String> {
    let release = PROSE_RELEASE.captures(word)?;
    let (number, major) = (&release[1], &release[2]);
    // A bare 1.5 is more often a quantity.
    let is_distinct = release.get(4).is_some() || release[3].len() == 2 || word.starts_with('v');
    match product {
        Product::Kubernetes if major == "1" && is_distinct => Some(format!("v{number}")),
        Product::Kind if major == "0" && is_distinct => Some(format!("v{number}")),
        Product::Go if major == "1" && is_distinct => Some(number.to_owned()),
        Product::Yurtadm => Some(format!("v{number}")),
        Product::Runtime => {
            let name = name.to_lowercase();
            let runtime = ["containerd", "docker"].into_iter().find(|runtime| name.starts_with(runtime));
            Some(format!("{} {number}", runtime.unwrap_or("cri-o")))
        }
        _ => None,
    }
}
