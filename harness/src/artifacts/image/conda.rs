//! Kubernetes programs from conda-forge, without a conda installation.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use kuberepro_engine::{Arch, root_cause};
use kuberepro_scenario::Version;
use kuberepro_scenario::tools::PACKAGED;
use rattler_conda_types::{Channel, ChannelConfig, PackageName, RepoDataRecord, Subdir};
use rattler_package_streaming::tokio::async_seek;
use rattler_package_streaming::tokio::fs::extract_tar_bz2;
use rattler_package_streaming::{ExtractError, read, seek};
use rattler_repodata_gateway::fetch::FetchRepoDataError;
use rattler_repodata_gateway::{Gateway, GatewayError};
use reqwest::Url;
use sha2::{Digest, Sha256};
use tokio::sync::OnceCell;
use tokio::task::spawn_blocking;

use crate::artifacts::{cache, download, tools};
use crate::support::error::HarnessError;
use crate::support::{atomic, progress};

const KUBERNETES: [&str; 3] = ["kubernetes-node", "kubernetes-server", "kubernetes-client"];
/// Its other program is as large as kubectl, and comes after it.
const CLIENT: &str = KUBERNETES[2];
pub const COREDNS: &str = "coredns";

fn folder() -> PathBuf {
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

/// Unpacks the programs that an image needs of the package into `scratch`. The package is downloaded there too, unless it is
/// CoreDNS: the image will hold all that is needed of a release, but every image needs CoreDNS.
pub async fn unpack(package: &RepoDataRecord, scratch: &Path) -> Result<(), HarnessError> {
    let name = package.identifier.to_string();
    let expected = package.package_record.sha256.map(hex::encode);
    let expected =
        expected.ok_or_else(|| HarnessError::Infrastructure(format!("conda-forge lists no SHA-256 for {name}")))?;
    let kept = folder().join(&package.package_record.subdir).join(&name);
    let (programs, is_shared): (&[&str], _) = match package.package_record.name.as_normalized() {
        COREDNS => (&[COREDNS], true),
        CLIENT => (&["kubectl"], false),
        _ => (&tools::KUBERNETES, false),
    };
    let archive = scratch.join(&name);
    let saving = |path: &Path| HarnessError::cannot::<io::Error>(format!("save {}", path.display()));
    match tokio::fs::read(&kept).await.ok().filter(|bytes| hex::encode(Sha256::digest(bytes)) == expected) {
        Some(bytes) => std::fs::write(&archive, bytes).map_err(saving(&archive))?,
        None => {
            download::file(package.url.as_str(), &expected, File::create(&archive).map_err(saving(&archive))?).await?;
            if is_shared {
                std::fs::read(&archive).and_then(|bytes| atomic::write(&kept, bytes)).map_err(saving(&kept))?;
            }
        }
    }
    let destination = scratch.to_owned();
    let unpacked = spawn_blocking(move || extract_programs(&archive, programs, &destination)).await;
    unpacked.expect("unpacking does not panic").map_err(HarnessError::cannot(format!("unpack {name}")))
}

fn extract_programs(archive: &Path, programs: &[&str], destination: &Path) -> Result<(), ExtractError> {
    fn extract_from(mut tar: tar::Archive<impl Read>, programs: &[&str], destination: &Path) -> io::Result<()> {
        let (mut entries, mut missing) = (tar.entries()?, programs.len());
        while missing > 0
            && let Some(entry) = entries.next()
        {
            let mut entry = entry?;
            let path = entry.path()?.into_owned();
            if let Some(name) = programs.iter().find(|name| path == Path::new("bin").join(name)) {
                let mut program = BufWriter::with_capacity(1 << 20, File::create(destination.join(name))?);
                io::copy(&mut entry, &mut program)?;
                program.flush()?;
                missing -= 1;
            }
        }
        Ok(())
    }
    let file = BufReader::new(File::open(archive)?);
    Ok(if is_conda(archive) {
        extract_from(seek::stream_conda_content(file)?, programs, destination)
    } else {
        extract_from(read::stream_tar_bz2(file), programs, destination)
    }?)
}

fn is_conda(archive: &Path) -> bool {
    archive.extension().is_some_and(|extension| extension == "conda")
}

/// rattler's general `extract` streams a `.conda` file, which fails for a zip that has data descriptors.
pub async fn extract(archive: &Path, destination: &Path) -> Result<(), ExtractError> {
    if is_conda(archive) {
        async_seek::extract_conda(tokio::fs::File::open(archive).await?, destination).await
    } else {
        extract_tar_bz2(archive, destination).await.map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Writes a `.conda` file of empty files and symbolic links, as a zip with data descriptors.
    fn write_package(path: &Path, entries: &[(&str, Option<&Path>)]) {
        let mut tar = tar::Builder::new(Vec::new());
        for (name, link) in entries {
            let mut header = tar::Header::new_old();
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            if let Some(target) = link {
                header.set_entry_type(tar::EntryType::Symlink);
                header.set_link_name(target).unwrap();
            }
            header.set_size(0);
            header.set_mode(0o755);
            header.set_cksum();
            tar.append(&header, io::empty()).unwrap();
        }
        let mut zip = zip::ZipWriter::new_stream(File::create(path).unwrap());
        let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        zip.start_file("pkg-test.tar.zst", stored).unwrap();
        zstd::stream::copy_encode(tar.into_inner().unwrap().as_slice(), &mut zip, 0).unwrap();
        zip.finish().unwrap();
    }

    #[tokio::test]
    async fn no_entry_of_a_package_is_written_outside_its_folder() {
        let scratch = tempfile::tempdir().unwrap();
        let [package, inside, outside] = ["a.conda", "inside", "outside"].map(|name| scratch.path().join(name));
        std::fs::create_dir(&outside).unwrap();
        write_package(&package, &[("bin/kubelet", None), ("bin/../../outside/a", None)]);
        extract(&package, &inside).await.unwrap();
        write_package(&package, &[("bin/link", Some(&outside)), ("bin/link/b", None)]);
        assert!(extract(&package, &inside).await.is_err());
        assert!(inside.join("bin/kubelet").exists() && outside.read_dir().unwrap().count() == 0);
    }

    #[test]
    fn names_the_releases_on_either_side() {
        let available = [Version::new(1, 25, 3), Version::new(1, 29, 4), Version::new(1, 30, 3)].into();
        assert_eq!(nearest(&available, Version::new(1, 27, 0)), "the nearest are v1.25.3 and v1.29.4");
        assert_eq!(nearest(&available, Version::new(1, 99, 0)), "the nearest is v1.30.3");
    }
}
