//! An existing container: its lifecycle, its files and its console.

use std::io::Read;

use bollard::Docker;
use bollard::query_parameters::{
    DownloadFromContainerOptions, ListContainersOptions, LogsOptions, StopContainerOptions, UploadToContainerOptions,
};
use futures_util::TryStreamExt;

use crate::error::Context;
use crate::lines::Lines;
use crate::{Archive, Engine, Error, Result, labels};

#[derive(Clone)]
pub struct Container {
    pub(crate) docker: Docker,
    pub(crate) id: String,
}

pub struct KeptNode {
    /// The container's name.
    pub name: String,
    pub node: String,
    pub container: Container,
}

impl Engine {
    /// The running nodes of kept groups, newest first.
    pub async fn kept_nodes(&self) -> Result<Vec<KeptNode>> {
        let filters = labels::filter(&format!("{}=true", labels::KEPT));
        let options = ListContainersOptions { filters, ..Default::default() };
        let listed = self.docker.list_containers(Some(options)).await.context("list containers")?;
        let nodes = listed.into_iter().filter_map(|summary| {
            Some(KeptNode {
                name: summary.names?.first()?.trim_start_matches('/').to_owned(),
                node: summary.labels?.remove(labels::NODE)?,
                container: Container { docker: self.docker.clone(), id: summary.id? },
            })
        });
        Ok(nodes.collect())
    }
}

impl Container {
    pub async fn start(&self) -> Result<()> {
        self.docker.start_container(&self.id, None).await.context("start a container")
    }

    /// Sends the image's stop signal, and kills what is left after this many seconds.
    pub async fn stop(&self, seconds: i32) -> Result<()> {
        let options = StopContainerOptions { t: Some(seconds), ..Default::default() };
        self.docker.stop_container(&self.id, Some(options)).await.context("stop a container")
    }

    /// Also works before the container starts. It cannot write to file systems that the container mounted itself.
    pub async fn upload(&self, archive: Archive) -> Result<()> {
        const ACTION: &str = "copy files into a container";
        let (tar, packing) = archive.pack();
        let options = UploadToContainerOptions { path: "/".to_owned(), ..Default::default() };
        let uploaded = self.docker.upload_to_container(&self.id, Some(options), bollard::body_try_stream(tar)).await;
        match packing.await.expect("packing does not panic") {
            // A broken pipe only means that the engine has stopped reading. Its answer says why.
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(Error::io(ACTION)(error)),
            _ => uploaded.context(ACTION),
        }
    }

    /// Streams a file or a folder into a folder of another container.
    pub async fn copy(&self, path: &str, other: &Self, folder: &str) -> Result<()> {
        let tar =
            self.docker.download_from_container(&self.id, Some(DownloadFromContainerOptions { path: path.to_owned() }));
        let options = UploadToContainerOptions { path: folder.to_owned(), ..Default::default() };
        let body = bollard::body_try_stream(tar.map_err(std::io::Error::other));
        self.docker.upload_to_container(&other.id, Some(options), body).await.context("copy files between containers")
    }

    /// Reads a small text file, or returns `None` if it is missing. Also works before the container starts.
    pub async fn read(&self, path: &str) -> Result<Option<String>> {
        Ok(self.read_bytes(path).await?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    pub async fn read_bytes(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let action = format!("read {path} in a container");
        let options = DownloadFromContainerOptions { path: path.to_owned() };
        let chunks = self.docker.download_from_container(&self.id, Some(options)).map_ok(Vec::from);
        let Some(tar) = chunks.try_concat().await.optional(&action)? else { return Ok(None) };
        let first_file = || {
            let mut bytes = Vec::new();
            if let Some(entry) = tar::Archive::new(tar.as_slice()).entries()?.next() {
                entry?.read_to_end(&mut bytes)?;
            }
            Ok(Some(bytes))
        };
        first_file().map_err(Error::io(&action))
    }

    /// Follows the output of process 1, from the container's first start until it next exits.
    pub fn console(&self) -> Lines {
        let options = LogsOptions { follow: true, stdout: true, stderr: true, ..Default::default() };
        Lines::new(Box::pin(self.docker.logs(&self.id, Some(options))))
    }

    /// Waits for process 1 to exit.
    pub async fn exit_code(&self) -> Result<i64> {
        match self.docker.wait_container(&self.id, None).try_next().await {
            Err(bollard::errors::Error::DockerContainerWaitError { code, .. }) => Ok(code),
            other => Ok(other.context("wait for a container")?.map_or(0, |exit| exit.status_code)),
        }
    }

    /// The exit code of process 1, or `None` while it runs.
    pub async fn try_exit_code(&self) -> Result<Option<i64>> {
        let details = self.docker.inspect_container(&self.id, None).await.context("inspect a container")?;
        Ok(details.state.filter(|state| state.running != Some(true)).and_then(|state| state.exit_code))
    }

    /// The port of the host at which a running container's port, such as `80/tcp`, is published.
    pub async fn host_port(&self, port: &str) -> Result<Option<u16>> {
        let details = self.docker.inspect_container(&self.id, None).await.context("inspect a container")?;
        let bindings = details.network_settings.and_then(|settings| settings.ports?.remove(port)?);
        Ok(bindings.into_iter().flatten().find_map(|binding| binding.host_port?.parse().ok()))
    }
}
