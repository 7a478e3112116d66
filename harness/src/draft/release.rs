//! Chooses the release of Kubernetes for a draft.

use kuberepro_scenario::Version;
use kuberepro_scenario::releases::{self, Bound};
use kuberepro_triage::{Product, Profile, Triage};

/// The releases that the report names, starting with the tags of its node images.
pub fn named(triage: &Triage) -> impl Iterator<Item = &str> {
    let tags = triage.versions.of(Product::NodeImage).iter().filter_map(|image| image.split([':', '@']).nth(1));
    tags.chain(triage.versions.of(Product::Kubernetes).iter().map(String::as_str))
}

/// The release that the report is about: the first that it names of those that can have the cause.
pub fn reported(triage: &Triage, profile: Option<&Profile>) -> Option<Version> {
    let named = named(triage).filter_map(|release| Some(release.parse::<Bound>().ok()?.first));
    named.min_by_key(|release| !profile.is_none_or(|profile| profile.allows(release.minor)))
}

/// The packaged release to use for `wanted`, or `None` if the shipped scenario is to keep its own.
///
/// That is the nearest patch of its minor release, or else a later release, which also lacks any flag that was removed.
pub fn nearest(wanted: Option<Version>, profile: Option<&Profile>) -> Option<Version> {
    let mut all = releases::of("image");
    all.retain(|release| suits(*release, profile));
    let Some(wanted) = wanted else { return all.pop().filter(|_| profile.is_none()) };
    let same_minor = all.iter().filter(|release| release.minor == wanted.minor);
    let nearest_patch = same_minor.min_by_key(|release| release.patch.abs_diff(wanted.patch));
    nearest_patch.or_else(|| all.iter().find(|release| **release > wanted)).or(all.last()).copied()
}

/// Whether the scenario may show its failure on this release, going by the nearest one on which it was recorded.
pub fn suits(release: Version, profile: Option<&Profile>) -> bool {
    let Some(profile) = profile else { return true };
    // With the reporter's own flag or name in it, the scenario fails on other releases than it was recorded on.
    !profile.keeps_release
        && profile.allows(release.minor)
        && (!profile.is_near_a_miss(release.minor) || !profile.details.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefers_the_same_minor_then_a_later_one() {
        for (wanted, chosen) in [
            ("1.9.1", "v1.17.2"),
            ("1.18.20", "v1.18.8"),
            ("1.23.5", "v1.23.5"),
            ("1.23.17", "v1.23.6"),
            ("1.26.0", "v1.29.4"),
            ("1.99.0", "v1.34.3"),
        ] {
            assert_eq!(nearest(wanted.parse().ok(), None).unwrap().to_string(), chosen);
        }
    }

    #[test]
    fn keeps_to_the_releases_that_can_have_the_cause() {
        let profile = Profile::all().iter().find(|profile| profile.id() == "conntrack-missing");
        assert_eq!(nearest("1.17.0".parse().ok(), profile).unwrap().to_string(), "v1.18.2");
        assert_eq!(nearest(None, profile), None);
    }
}
