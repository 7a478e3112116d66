//! What a report says about the machine and the tools, which rules some causes out and makes others likelier.

use itertools::Itertools;
use serde::Deserialize;

use super::profile::Profile;
use crate::pattern::{Pattern, compile, pattern};
use crate::report::Triage;
use crate::versions::Product;

static KIND: Pattern =
    pattern(r"kindest/node|kind create cluster|kind\.x-k8s\.io|/kind/kubeadm\.conf|Ensuring node image");
static OPENYURT: Pattern = pattern(r"(?i)yurt");
static CGROUP_VERSION: Pattern =
    pattern(r#"(?i)cgroup ?version\W{1,4}v?([12])\b|(?:detected|using|uses?|with|on) cgroups? ?v([12])\b|cgroup(2)fs"#);
/// A runtime's socket in a flag, an error or kubeadm's advice. A mere mention may be of the host's Docker.
static SOCKET: Pattern = pattern(concat!(
    r"(?:cri-socket|criSocket|runtime-endpoint|dial unix|for endpoint)\W+\S*?(containerd|crio|docker)",
    r"|containers running in (docker)"
));
static STEP: Pattern = pattern(r"(?:kubeadm|yurtadm)[`\x22]? +(init|join|upgrade)|\[(init|upgrade)[\]/]");
static INSTALLER: Pattern = pattern(r"kubeadm (?:init|join|upgrade)|\[(?:init|upgrade)[\]/]|error execution phase");

/// For each minor release, the first patch whose node image was built for kind 0.20 or later.
const FIRST_IMAGES_OF_KIND_0_20: [(u32, u32); 7] = [(21, 14), (22, 17), (23, 17), (24, 15), (25, 11), (26, 6), (27, 3)];

/// Something that a machine must have for a cause to be possible.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Need {
    CgroupsV1,
    CgroupsV2,
    Containerd,
    Docker,
    Kind,
    NoKind,
    /// A node image from before kind 0.20, under a kind that may be later.
    OldNodeImage,
    Yurtadm,
}

#[derive(Debug)]
pub struct Facts<'a> {
    report: &'a Triage,
    /// Its prose and its failures.
    text: String,
    pub is_kind: bool,
    /// The nodes' runtime, if the report names the socket of only one.
    pub runtime: Option<&'static str>,
    /// The host's cgroup version, if the report states only one.
    pub cgroup_version: Option<u8>,
}

impl<'a> Facts<'a> {
    pub fn of(report: &'a Triage) -> Self {
        let failures = report
            .failures
            .iter()
            .flat_map(|failure| [&failure.component, &failure.logged].into_iter().chain(&failure.frames));
        let text = failures.chain([&report.prose]).join("\n");
        let is_kind = KIND.is_in(&text) || report.failures.iter().any(|failure| failure.component == "kind");
        let runtime = match captured(&SOCKET, &text).all_equal_value() {
            _ if is_kind => Some("containerd"),
            Ok("containerd") => Some("containerd"),
            Ok("crio") => Some("cri-o"),
            Ok(_) => Some("docker"),
            Err(_) => None,
        };
        let cgroup_version = captured(&CGROUP_VERSION, &text).all_equal_value().ok().and_then(|it| it.parse().ok());
        Self { report, text, is_kind, runtime, cgroup_version }
    }

    pub(super) fn rule_out(&self, profile: &Profile) -> bool {
        let releases = self.report.versions.of(Product::Kubernetes);
        !releases.is_empty() && !releases.iter().any(|release| profile.allows(numbers(release).0))
            || profile.needs.iter().any(|need| self.meet(*need) == Some(false))
            || profile.only_if.as_ref().is_some_and(|pattern| !compile(pattern).is_match(&self.text))
            || profile.unless.as_ref().is_some_and(|pattern| compile(pattern).is_match(&self.text))
    }

    /// The text that matches the profile's hint.
    pub(super) fn hint(&self, profile: &Profile) -> Option<&str> {
        compile(profile.hint.as_ref()?).find(&self.text).map(|found| found.as_str())
    }

    /// Whether the report shows commands of kubeadm, and this is not one of them.
    pub(super) fn lack_step(&self, step: &str) -> bool {
        let steps = captured(&STEP, &self.text).collect_vec();
        !step.is_empty() && !steps.is_empty() && !steps.contains(&step)
    }

    /// Whether the report's release is nearer to one that did not show this cause than to one that did.
    pub(super) fn are_near_a_miss(&self, profile: &Profile) -> bool {
        let releases = self.report.versions.of(Product::Kubernetes);
        !releases.is_empty() && releases.iter().all(|release| profile.is_near_a_miss(numbers(release).0))
    }

    pub(super) fn old_node_image(&self) -> Option<&str> {
        let is_old = |image: &&String| {
            let (minor, patch) = numbers(image);
            minor < 21 || FIRST_IMAGES_OF_KIND_0_20.iter().any(|first| first.0 == minor && patch < first.1)
        };
        let kinds = self.report.versions.of(Product::Kind);
        let may_be_new = kinds.is_empty() || kinds.iter().any(|kind| numbers(kind).0 >= 20);
        let image = self.report.versions.of(Product::NodeImage).first().filter(is_old).filter(|_| may_be_new)?;
        image.split('@').next()
    }

    /// `None` if the report does not say.
    fn meet(&self, need: Need) -> Option<bool> {
        match need {
            Need::CgroupsV1 => self.cgroup_version.map(|version| version == 1),
            Need::CgroupsV2 => self.cgroup_version.map(|version| version == 2),
            Need::Containerd => self.runtime.map(|runtime| runtime == "containerd"),
            Need::Docker => self.runtime.map(|runtime| runtime == "docker"),
            // A log from inside a node need not mention kind, but the output of its installer would.
            Need::Kind => Some(self.is_kind).filter(|is_kind| *is_kind || INSTALLER.is_match(&self.text)),
            Need::NoKind => self.is_kind.then_some(false),
            Need::OldNodeImage => Some(self.old_node_image().is_some()),
            Need::Yurtadm => {
                Some(OPENYURT.is_match(&self.text)).filter(|is_named| *is_named || INSTALLER.is_match(&self.text))
            }
        }
    }
}

/// The group that took part in each match.
fn captured<'t>(pattern: &Pattern, text: &'t str) -> impl Iterator<Item = &'t str> {
    pattern
        .for_text(text)
        .into_iter()
        .flat_map(|regex| regex.captures_iter(text))
        .filter_map(|found| found.iter().skip(1).flatten().next())
        .map(|group| group.as_str())
}

/// The minor and patch numbers of a version or of an image's tag.
pub(super) fn numbers(version: &str) -> (u32, u32) {
    let mut numbers = version.split(['.', '@']).skip(1).map(|number| number.parse().unwrap_or_default());
    (numbers.next().unwrap_or_default(), numbers.next().unwrap_or_default())
}
