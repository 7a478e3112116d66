//! The releases that a report mentions.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::pattern::{compile, pattern};

const MOST_OF_EACH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Product {
    Kubernetes,
    Kind,
    NodeImage,
    Runtime,
    Go,
    Yurtadm,
}

/// Each product's versions, in the order of their first mention. Those that a person typed come last.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Versions(BTreeMap<Product, Vec<String>>);

pattern!(
    /// Only literals, which are found fastest. `resourceVersion` and `APIVersion` are here to be told apart.
    MAY_NAME_ONE = r#"(?:[Rr]esourceV|APIV|v|V)ersion|kindest/node|kind:? v0|go-?1\.|(?:containerd|cri-o|docker)://|yurtadm|"kubernetes""#
);

/// A product, how a line names its version, and how that is shown.
static MENTIONS: LazyLock<Vec<(Product, Regex, &str)>> = LazyLock::new(|| {
    use Product::*;
    [
        (Kubernetes, r#"(?i)(?:kubernetes|kubelet|kubeadm|k8s|server)[ _-]?version\W{1,6}v?(1\.\d\d?\.\d+)"#, "v$1"),
        (Kubernetes, r#"(?:\] "?Version\W+(?:version=")?|"kubernetes": ")v(1\.\d+\.\d+)"#, "v$1"),
        (Kubernetes, r#"Major:"1", Minor:"\d+\+?", GitVersion:"v(1\.\d+\.\d+)"#, "v$1"),
        (Kubernetes, r#"\bkubelet --version: v(1\.\d+\.\d+)"#, "v$1"),
        (Kind, r"\bkind(?: version)?\W{1,4}v?(0\.\d+\.\d+)", "v$1"),
        (NodeImage, r"\bkindest/node:v\d+\.\d+\.\d+(?:@sha256:[0-9a-f]{64})?", "$0"),
        (Runtime, r"\b(containerd|cri-o|docker)://(\d+\.\d+\.\d+)(?:[^.\d]|$)", "$1 $2"),
        (Runtime, r#"(?:containerRuntime=|runtime |starting )"?(containerd|cri-o|docker)\b.{0,80}?[ ,]version[=: "]+v?(\d+\.\d+\.\d+)"#, "$1 $2"),
        (Runtime, r"\b(containerd|cri-o|crio) version\W+v?(\d+\.\d+\.\d+)", "$1 $2"),
        (Runtime, r"\bDocker version:? (\d+\.\d+\.\d+)", "docker $1"),
        // Not etcd's `"go-version":"go1.24.0"`, which is seldom the one that matters.
        (Go, r#"(?:^|[^"\w]|GoVersion:")go-?(1\.\d\d?(?:\.\d+)?)\b"#, "$1"),
        (Yurtadm, r#"(?i)\b(?:yurtadm|openyurt)(?: version)?(?:\W{1,4}|.{0,40}GitVersion:")v?(\d+\.\d+\.\d+)"#, "v$1"),
    ]
    .map(|(product, pattern, shown)| (product, compile(pattern), shown))
    .into()
});

/// The same, as people type them: a name, a few small words, and one release or several.
static TYPED: LazyLock<Vec<(Product, Regex)>> = LazyLock::new(|| {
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
        // "Please use kubeadm v1.22" is advice.
        compile(&format!(r"(?i)(?<advice>please use )?\b(?<name>{name}){FILLER}(?<releases>{releases})"))
    };
    vec![
        (Product::Kubernetes, named(KUBERNETES)),
        (
            Product::Kubernetes,
            compile(&format!(
                r"(?i)(?:^|[\s(])(?<releases>{RELEASE}) (?:of )?(?:kubernetes|k8s|kubeadm|kubelet|cluster)\b"
            )),
        ),
        // A row of `kubectl get nodes`.
        (Product::Kubernetes, compile(&format!(r"Ready\S*\s+\S+\s+\d\w+\s+(?<releases>{RELEASE})"))),
        (Product::Kind, named("kind")),
        (Product::Runtime, named(r"containerd(?:\.io)?|cri-?o|docker(?:[ -](?:ce|engine))?")),
        (Product::Go, named("golang|go")),
        (Product::Yurtadm, named("yurtadm|openyurt")),
    ]
});
pattern!(
    /// What follows a release is a package's revision. An address or a quantity goes on otherwise.
    TYPED_RELEASE = r"^[vV]?((\d+)\.(\d+)(\.\d+)?)(?:\.x)?(?:[-+~_].*|\.*)$"
);

impl Versions {
    pub fn of(&self, product: Product) -> &[String] {
        self.0.get(&product).map_or(&[], Vec::as_slice)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Product, &[String])> {
        self.0.iter().map(|(product, versions)| (*product, versions.as_slice()))
    }

    pub(super) fn notice(&mut self, line: &str) {
        if MAY_NAME_ONE
            .find_iter(line)
            .all(|word| word.as_str().ends_with("ceVersion") || word.as_str() == "APIVersion")
        {
            return;
        }
        for (product, pattern, shown) in MENTIONS.iter() {
            for mention in pattern.captures_iter(line) {
                let mut version = String::new();
                mention.expand(shown, &mut version);
                self.add(*product, version);
            }
        }
    }

    /// Takes a line that a person may have written.
    pub(super) fn notice_typed(&mut self, line: &str) {
        pattern!(NUMBER = r"\d\.\d");
        if !NUMBER.is_match(line) {
            return;
        }
        for (product, pattern) in TYPED.iter() {
            for mention in pattern.captures_iter(line).filter(|mention| mention.name("advice").is_none()) {
                let name = mention.name("name").map_or("", |name| name.as_str());
                for word in mention["releases"].split([' ', ',', '`', '*']) {
                    if let Some(version) = typed_version(*product, name, word) {
                        self.add(*product, version);
                    }
                }
            }
        }
    }

    pub(super) fn followed_by(mut self, others: Self) -> Self {
        for (product, versions) in others.0 {
            versions.into_iter().for_each(|version| self.add(product, version));
        }
        self
    }

    /// A whole release replaces a mention of its minor version, and goes before those of others.
    fn add(&mut self, product: Product, version: String) {
        let known = self.0.entry(product).or_default();
        let is_within = |whole: &str, minor: &str| whole.strip_prefix(minor).is_some_and(|rest| rest.starts_with('.'));
        if version.len() >= 128 || known.iter().any(|it| *it == version || is_within(it, &version)) {
            return;
        }
        known.retain(|it| !is_within(&version, it));
        let is_whole = |version: &str| version.matches('.').count() > 1;
        if known.len() < MOST_OF_EACH {
            let place = if is_whole(&version) { known.partition_point(|it| is_whole(it)) } else { known.len() };
            known.insert(place, version);
        }
    }
}

/// The word as a version is shown, if the product can have such a release.
fn typed_version(product: Product, name: &str, word: &str) -> Option<String> {
    let release = TYPED_RELEASE.captures(word)?;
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

impl fmt::Display for Product {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Kubernetes => "Kubernetes",
            Self::Kind => "kind",
            Self::NodeImage => "node image",
            Self::Runtime => "runtime",
            Self::Go => "Go",
            Self::Yurtadm => "yurtadm",
        })
    }
}
