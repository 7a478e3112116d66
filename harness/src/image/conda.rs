//! Kubernetes programs from conda-forge, without a conda installation.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rattler_conda_types::{Channel, ChannelConfig, PackageName, RepoDataRecord, Subdir};
use rattler_package_streaming::read::stream_tar_bz2;
use rattler_package_streaming::seek::stream_conda_content;
use rattler_repodata_gateway::Gateway;
use sha2::{Digest, Sha256};
use tokio::sync::OnceCell;

use crate::arch::Arch;
use crate::cache::scratch::Scratch;
use crate::obstacle::{Obstacle, root_cause};
use crate::version::Version;
use crate::{atomic, cache, download, progress};

const KUBERNETES: [&str; 3] = ["kubernetes-node", "kubernetes-server", "kubernetes-client"];
const COREDNS: &str = "coredns";

fn folder() -> PathBuf {
    cache::root().join("conda")
}

/// Every build of the packages that we use.
pub struct Catalogue(Vec<RepoDataRecord>);

impl Catalogue {
    /// Takes seconds, so it is done once per process and only when an image must be built.
    pub async fn load(arch: Arch) -> Result<&'static Self, Obstacle> {
        static LOADED: OnceCell<Catalogue> = OnceCell::const_new();
        // Boxed, since the query's state is so large that the copies of it in every caller would overflow the stack.
        LOADED.get_or_try_init(|| Box::pin(Self::query(arch))).await
    }

    async fn query(arch: Arch) -> Result<Self, Obstacle> {
        let _spinner = progress::spinner("Looking up Kubernetes on conda-forge");
        let channel = Channel::from_name("conda-forge", &ChannelConfig::default_with_root_dir(folder()));
        let platform = match arch {
            Arch::Amd64 => Subdir::Linux64,
            Arch::Arm64 => Subdir::LinuxAarch64,
        };
        let names = KUBERNETES.into_iter().chain([COREDNS]).map(PackageName::new_unchecked);
        let gateway = Gateway::builder().with_cache_dir(folder().join("index")).finish();
        let answer = gateway.query([channel], [platform], names).await;
        let answer = answer.map_err(|error| {
            Obstacle::Unavailable(format!("cannot download conda-forge's index: {}", root_cause(&error)))
        })?;
        Ok(Self(answer.repodata.iter().flat_map(|records| records.iter().cloned()).collect()))
    }

    fn builds(&self, name: &str) -> impl Iterator<Item = (Version, &RepoDataRecord)> {
        let named = self.0.iter().filter(move |record| record.package_record.name.as_normalized() == name);
        named.filter_map(|record| Some((record.package_record.version.to_string().parse().ok()?, record)))
    }

    fn newest(&self, name: &str, wanted: Option<Version>) -> Option<Package> {
        let builds = self.builds(name).filter(|(version, _)| wanted.is_none_or(|wanted| wanted == *version));
        let newest = builds.max_by_key(|(version, record)| (*version, record.package_record.build_number));
        newest.map(|(_, record)| Package(record.clone()))
    }

    fn kubernetes(&self, version: Version) -> Option<Vec<Package>> {
        KUBERNETES.iter().map(|name| self.newest(name, Some(version))).collect()
    }

    fn releases(&self) -> BTreeSet<Version> {
        let versions = self.builds(KUBERNETES[0]).map(|(version, _)| version);
        versions.filter(|version| self.kubernetes(*version).is_some()).collect()
    }

    pub fn packages_of(&self, version: Version) -> Result<Vec<Package>, Obstacle> {
        let mut packages = self.kubernetes(version).ok_or_else(|| {
            let nearest = nearest(&self.releases(), version);
            Obstacle::Unavailable(format!("conda-forge has no Kubernetes {version}; {nearest}"))
        })?;
        let coredns = self.newest(COREDNS, None);
        packages.push(coredns.ok_or_else(|| Obstacle::Unavailable("conda-forge has no CoreDNS here".to_owned()))?);
        Ok(packages)
    }
}

/// The releases that can be assembled. The answer is kept for a day, since it takes as long as a probe of a bisect.
pub async fn releases(arch: Arch) -> Result<Vec<Version>, Obstacle> {
    let path = folder().join(format!("releases-{arch}.json"));
    if cache::age(&path).is_some_and(|age| age < Duration::from_hours(24))
        && let Ok(kept) = serde_json::from_slice(&std::fs::read(&path).unwrap_or_default())
    {
        return Ok(kept);
    }
    let releases = Vec::from_iter(Catalogue::load(arch).await?.releases());
    // Without the copy, the next bisect only starts more slowly.
    let _ = atomic::write(&path, serde_json::to_vec(&releases).expect("versions are JSON"));
    Ok(releases)
}

fn nearest(available: &BTreeSet<Version>, wanted: Version) -> String {
    match (available.range(..wanted).next_back(), available.range(wanted..).next()) {
        (Some(below), Some(above)) => format!("the nearest are {below} and {above}"),
        (Some(only), None) | (None, Some(only)) => format!("the nearest is {only}"),
        (None, None) => "it has none for this architecture".to_owned(),
    }
}

pub struct Package(RepoDataRecord);

impl Package {
    /// Unpacks the package's `bin` folder into `destination`, from the cache if it is there and sound.
    pub async fn unpack(&self, destination: &Path) -> Result<(), Obstacle> {
        let name = self.0.identifier.to_string();
        let expected = self.0.package_record.sha256.map(hex::encode);
        let expected = expected.ok_or_else(|| Obstacle::Broke(format!("conda-forge lists no SHA-256 for {name}")))?;
        let archive = folder().join(&self.0.package_record.subdir).join(&name);
        let lock = archive.with_added_extension("lock");
        let _lock = cache::Lock::acquire(&lock).await.map_err(Obstacle::broke(format!("lock {}", lock.display())))?;
        let cached = tokio::fs::read(&archive).await.is_ok_and(|bytes| hex::encode(Sha256::digest(bytes)) == expected);
        if !cached {
            self.download(&expected, &archive).await?;
        }

        let destination = destination.to_owned();
        let extracted = tokio::task::spawn_blocking(move || extract_programs(&archive, &destination)).await;
        extracted.unwrap_or_else(|panic| Err(panic.into())).map_err(Obstacle::broke(format!("unpack {name}")))
    }

    async fn download(&self, sha256: &str, archive: &Path) -> Result<(), Obstacle> {
        let saving = || Obstacle::broke::<io::Error>(format!("save {}", archive.display()));
        let scratch = Scratch::inside(&folder()).map_err(saving())?;
        let partial = scratch.path().join("package");
        download::file(self.0.url.as_str(), sha256, File::create(&partial).map_err(saving())?).await?;
        std::fs::rename(partial, archive).map_err(saving())
    }
}

fn extract_programs(archive: &Path, destination: &Path) -> io::Result<()> {
    let file = BufReader::new(File::open(archive)?);
    if archive.extension().is_some_and(|extension| extension == "conda") {
        unpack_programs(stream_conda_content(file).map_err(io::Error::other)?, destination)
    } else {
        unpack_programs(stream_tar_bz2(file), destination)
    }
}

fn unpack_programs(mut tar: tar::Archive<impl Read>, destination: &Path) -> io::Result<()> {
    for entry in tar.entries()? {
        let mut entry = entry?;
        if entry.path()?.starts_with("bin") {
            entry.unpack_in(destination)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_entry_of_a_package_is_written_outside_its_folder() {
        let scratch = tempfile::tempdir().unwrap();
        let (inside, outside) = (scratch.path().join("inside"), scratch.path().join("outside"));
        let unpacked = |entries: &[(&str, Option<&Path>)]| {
            let mut tar = tar::Builder::new(Vec::new());
            for (name, link) in entries {
                let mut header = tar::Header::new_old();
                header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
                if let Some(target) = link {
                    header.set_entry_type(tar::EntryType::Symlink);
                    header.set_link_name(target).unwrap();
                }
                header.set_size(0);
                header.set_cksum();
                tar.append(&header, io::empty()).unwrap();
            }
            unpack_programs(tar::Archive::new(tar.into_inner().unwrap().as_slice()), &inside)
        };
        for folder in [&inside, &outside] {
            std::fs::create_dir(folder).unwrap();
        }
        unpacked(&[("bin/kubelet", None), ("bin/../../outside/a", None)]).unwrap();
        assert!(unpacked(&[("bin/link", Some(&outside)), ("bin/link/b", None)]).is_err());
        assert!(inside.join("bin/kubelet").exists() && outside.read_dir().unwrap().count() == 0);
    }

    #[test]
    fn names_the_releases_on_either_side() {
        let available = [Version::new(1, 25, 3), Version::new(1, 29, 4), Version::new(1, 30, 3)].into();
        assert_eq!(nearest(&available, Version::new(1, 27, 0)), "the nearest are v1.25.3 and v1.29.4");
        assert_eq!(nearest(&available, Version::new(1, 99, 0)), "the nearest is v1.30.3");
    }
}
