//! Kubernetes programs from conda-forge, without a conda installation.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use kuberepro_engine::{Arch, root_cause};
use kuberepro_scenario::Version;
use kuberepro_scenario::tools::PACKAGED;
use rattler_conda_types::{Channel, ChannelConfig, PackageName, RepoDataRecord, Subdir};
use rattler_repodata_gateway::fetch::FetchRepoDataError;
use rattler_repodata_gateway::{Gateway, GatewayError};
use reqwest::Url;
use tokio::sync::OnceCell;

use crate::artifacts::{cache, download};
use crate::support::error::HarnessError;
use crate::support::{atomic, progress};

const KUBERNETES: [&str; 3] = ["kubernetes-node", "kubernetes-server", CLIENT];
pub const CLIENT: &str = "kubernetes-client";
pub const COREDNS: &str = "coredns";

pub(super) fn folder() -> PathBuf {
    cache::root().join("conda")
}

/// Every conda-forge build of the packages that a node image needs, and of the packaged tools.
pub struct Catalogue(Vec<RepoDataRecord>);

impl Catalogue {
    /// Takes seconds, so it is done once per process and only when an image must be built.
    pub async fn load(arch: Arch) -> Result<&'static Self, HarnessError> {
        static LOADED: OnceCell<Catalogue> = OnceCell::const_new();
        let channel =
            Channel::from_name("conda-forge", &ChannelConfig::default_with_root_dir(folder())).base_url.into();
        // Boxed because the query's future is so large that embedding it in every caller's overflows the stack.
        LOADED.get_or_try_init(|| Box::pin(Self::query(channel, folder().join("index"), arch))).await
    }

    pub async fn query(channel: Url, cache: PathBuf, arch: Arch) -> Result<Self, HarnessError> {
        let _spinner = progress::spinner("Looking up packages on conda-forge");
        let platform = match arch {
            Arch::Amd64 => Subdir::Linux64,
            Arch::Arm64 => Subdir::LinuxAarch64,
        };
        let names = KUBERNETES.into_iter().chain([COREDNS]).chain(PACKAGED).map(PackageName::new_unchecked);
        let gateway = Gateway::builder().with_client(download::client_for(&channel)?).with_cache_dir(cache).finish();
        let result = gateway.query([Channel::from_url(channel)], [platform], names).await.map_err(|error| {
            let status = match &error {
                GatewayError::ReqwestError(error) => error.status(),
                GatewayError::FetchRepoDataError(FetchRepoDataError::HttpError(error)) => error.status(),
                _ => None,
            };
            download::failure(status, format!("cannot download conda-forge's index: {}", root_cause(&error)))
        })?;
        Ok(Self(result.repodata.iter().flat_map(|records| records.iter().cloned()).collect()))
    }

    pub fn records(&self, name: &str) -> impl Iterator<Item = &RepoDataRecord> {
        self.0.iter().filter(move |record| record.package_record.name.as_normalized() == name)
    }

    fn builds(&self, name: &str) -> impl Iterator<Item = (Version, &RepoDataRecord)> {
        self.records(name).filter_map(|record| Some((record.package_record.version.to_string().parse().ok()?, record)))
    }

    /// The newest build of one version.
    pub fn newest(&self, name: &str, wanted: Version) -> Option<&RepoDataRecord> {
        let builds = self.builds(name).filter_map(|(version, record)| (version == wanted).then_some(record));
        builds.max_by_key(|record| record.package_record.build_number)
    }

    fn kubernetes(&self, version: Version) -> Option<Vec<&RepoDataRecord>> {
        KUBERNETES.iter().map(|name| self.newest(name, version)).collect()
    }

    fn releases(&self) -> BTreeSet<Version> {
        let versions = self.builds(KUBERNETES[0]).map(|(version, _)| version);
        versions.filter(|version| self.kubernetes(*version).is_some()).collect()
    }

    pub fn packages_for(&self, version: Version) -> Result<Vec<&RepoDataRecord>, HarnessError> {
        self.kubernetes(version).ok_or_else(|| {
            let nearest = nearest(&self.releases(), version);
            HarnessError::Unavailable(format!("conda-forge has no Kubernetes {version}; {nearest}"))
        })
    }
}

/// The releases of Kubernetes that are packaged. Cached for a day, because the query takes as long as running a case.
pub async fn releases(arch: Arch) -> Result<Vec<Version>, HarnessError> {
    let path = folder().join(format!("releases-{arch}.json"));
    if cache::age(&path).is_some_and(|age| age < Duration::from_hours(24))
        && let Ok(cached) = serde_json::from_slice(&std::fs::read(&path).unwrap_or_default())
    {
        return Ok(cached);
    }
    let releases = Vec::from_iter(Catalogue::load(arch).await?.releases());
    // If this fails, the next bisect only starts more slowly.
    let _ = atomic::write(&path, serde_json::to_vec(&releases).expect("versions are JSON"));
    Ok(releases)
}

pub fn nearest(available: &BTreeSet<Version>, wanted: Version) -> String {
    match (available.range(..wanted).next_back(), available.range(wanted..).next()) {
        (Some(below), Some(above)) => format!("the nearest are {below} and {above}"),
        (Some(only), None) | (None, Some(only)) => format!("the nearest is {only}"),
        (None, None) => "there is none for this architecture".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_the_releases_on_either_side() {
        let available = [Version::new(1, 25, 3), Version::new(1, 29, 4), Version::new(1, 30, 3)].into();
        assert_eq!(nearest(&available, Version::new(1, 27, 0)), "the nearest are v1.25.3 and v1.29.4");
        assert_eq!(nearest(&available, Version::new(1, 99, 0)), "the nearest is v1.30.3");
    }
}
