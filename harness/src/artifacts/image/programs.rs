//! Getting the programs of an assembled image: those of Kubernetes, and CoreDNS.

use std::path::{Path, PathBuf};

use futures_util::future::try_join_all;
use kuberepro_engine::Arch;
use kuberepro_scenario::Version;
use kuberepro_scenario::plan::ToolSource;
use rattler_conda_types::RepoDataRecord;

use super::conda::{COREDNS, Catalogue};
use super::{Binaries, Fetch, conda_package};
use crate::artifacts::tools::{KUBERNETES, Tool, Toolbox};
use crate::support::error::HarnessError;

/// The same in every image, whatever tag kubeadm asks for. `installers/kubeadm/coredns.rs` relies on it.
const COREDNS_RELEASE: Version = Version::new(1, 8, 4);

/// The programs of Kubernetes.
pub enum Programs {
    CondaForge(Vec<&'static RepoDataRecord>),
    Official(Vec<Tool>),
    Supplied(Vec<Tool>),
}

impl Programs {
    /// conda-forge's packages of a release, or else its official binaries.
    pub async fn of_release(release: Version, arch: Arch, fetch: Fetch) -> Result<Self, HarnessError> {
        let no_packages = match Catalogue::load(arch).await.and_then(|catalogue| catalogue.packages_for(release)) {
            Err(HarnessError::Unavailable(reason)) => reason,
            packages => return packages.map(Self::CondaForge),
        };
        let (toolbox, source, mut tools) = (toolbox(fetch), ToolSource::Release(release), Vec::new());
        for name in KUBERNETES {
            tools.push(toolbox.find(name, Some(&source), arch).await.map_err(|error| match error {
                HarnessError::Unavailable(reason) => {
                    HarnessError::Unavailable(format!("{no_packages}. The official {reason}"))
                }
                error => error,
            })?);
        }
        // Nothing shows that a file in KUBEREPRO_TOOLS is the official one.
        let is_supplied = KUBERNETES.iter().any(|name| toolbox.supplied(name, Some(&source)).is_some());
        Ok(if is_supplied { Self::Supplied(tools) } else { Self::Official(tools) })
    }

    pub fn binaries(&self) -> Binaries {
        match self {
            Self::CondaForge(_) => Binaries::CondaForge,
            Self::Official(_) => Binaries::Official,
            Self::Supplied(_) => Binaries::Supplied,
        }
    }

    /// What identifies them besides their version. A published release never changes, so it needs nothing.
    pub fn checksums(&self) -> Vec<&str> {
        match self {
            Self::CondaForge(_) | Self::Official(_) => Vec::new(),
            Self::Supplied(tools) => tools.iter().map(|tool| tool.sha256.as_str()).collect(),
        }
    }

    /// The name and the file of each, and of CoreDNS. Packages are unpacked in `scratch`.
    pub async fn files(&self, arch: Arch, fetch: Fetch, scratch: &Path) -> Result<Vec<(&str, PathBuf)>, HarnessError> {
        let (mut files, coredns) = tokio::try_join!(self.of_kubernetes(scratch), coredns(arch, fetch, scratch))?;
        files.push((COREDNS, coredns));
        Ok(files)
    }

    async fn of_kubernetes(&self, scratch: &Path) -> Result<Vec<(&str, PathBuf)>, HarnessError> {
        match self {
            Self::CondaForge(packages) => {
                try_join_all(packages.iter().map(|package| conda_package::unpack(package, scratch))).await?;
                KUBERNETES.into_iter().map(|name| Ok((name, packaged(name, scratch)?))).collect()
            }
            Self::Official(tools) | Self::Supplied(tools) => {
                Ok(tools.iter().map(|tool| (tool.name.as_str(), tool.path.clone())).collect())
            }
        }
    }
}

/// conda-forge's package, or else the project's own release.
async fn coredns(arch: Arch, fetch: Fetch, scratch: &Path) -> Result<PathBuf, HarnessError> {
    match Catalogue::load(arch).await.map(|catalogue| catalogue.newest(COREDNS, COREDNS_RELEASE)) {
        Ok(Some(package)) => conda_package::unpack(package, scratch).await.and_then(|()| packaged(COREDNS, scratch)),
        Ok(None) | Err(HarnessError::Unavailable(_)) => {
            Ok(toolbox(fetch).find(COREDNS, Some(&ToolSource::Release(COREDNS_RELEASE)), arch).await?.path)
        }
        Err(error) => Err(error),
    }
}

fn packaged(name: &str, scratch: &Path) -> Result<PathBuf, HarnessError> {
    let program = Some(scratch.join(name)).filter(|path| path.exists());
    program.ok_or_else(|| HarnessError::Infrastructure(format!("conda-forge's packages lack {name}")))
}

/// It has no `--tool` flags: those are for one run, and an image outlives the run.
fn toolbox(fetch: Fetch) -> Toolbox {
    Toolbox::new(Vec::new(), fetch)
}
