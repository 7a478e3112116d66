//! Removing what a run made.

use std::time::{Duration, Instant};

use bollard::errors::Error::DockerResponseServerError;
use bollard::models::ContainerSummary;
use bollard::query_parameters::{
    ListContainersOptions, ListNetworksOptions, ListVolumesOptions, RemoveContainerOptions, RemoveVolumeOptions,
};
use futures_util::future::join_all;
use tokio::time::{sleep, timeout};

use super::ownership::{NODE, OURS, with_label};
use super::{Command, Container, Doing, Engine, Result, Sweep};
use crate::cache::scratch;

/// runc freezes a pod for a moment as it starts it, and on cgroup v1 a frozen process cannot be killed. A node that was
/// killed just then could never be removed. So all in the node is stopped first, and then thawed.
const THAW: &str = "kill -STOP -1; shopt -s globstar; tee /sys/fs/cgroup/freezer/*/**/freezer.state <<<THAWED";
const THAW_LIMIT: Duration = Duration::from_secs(5);
const CONFLICT_LIMIT: Duration = Duration::from_secs(5);

type Removed = std::result::Result<(), bollard::errors::Error>;

#[derive(Debug, Default)]
pub struct Swept {
    pub containers: usize,
    pub networks: usize,
    pub volumes: usize,
    pub images: usize,
    pub folders: usize,
}

/// Another process may be removing the same object, which the engine refuses until that is done.
async fn patiently<Removal: Future<Output = Removed>>(remove: impl Fn() -> Removal) -> Removed {
    let began = Instant::now();
    loop {
        match remove().await {
            Err(DockerResponseServerError { status_code: 403 | 409, .. }) if began.elapsed() < CONFLICT_LIMIT => {
                sleep(Duration::from_millis(100)).await;
            }
            ended => return ended,
        }
    }
}

impl Engine {
    /// Removes containers, then their networks, volumes and untagged images, by id. One failure does not spare the rest.
    pub async fn sweep(&self, sweep: Sweep<'_>) -> Result<Swept> {
        let is_for_others = matches!(sweep, Sweep::KilledRuns | Sweep::DeadRuns { .. });
        // Listed first and removed last: without its lock, what a run left is no longer known to be a killed one's.
        let (locks, folders) = if is_for_others {
            (self.owner.locks_of_killed_runs(), scratch::remove_abandoned())
        } else {
            (Vec::new(), 0)
        };
        let swept = self.while_it_answers(self.remove_all(sweep)).await??;
        locks.iter().for_each(|lock| _ = std::fs::remove_file(lock));
        // At the end of a run too, since the engine goes on committing after its client has died.
        let images = match sweep {
            Sweep::Group(_) => 0,
            _ => self.while_it_answers(self.remove_abandoned_images()).await??,
        };
        Ok(Swept { images, folders, ..swept })
    }

    async fn remove_abandoned_images(&self) -> Result<usize> {
        let abandoned = self.abandoned_images().await?;
        // One that a container uses is refused, and waits for a later sweep.
        Ok(join_all(abandoned.iter().map(|id| self.remove_image(id))).await.into_iter().flatten().count())
    }

    async fn remove_all(&self, sweep: Sweep<'_>) -> Result<Swept> {
        drop(self.making.write().await);
        let docker = &self.docker;

        let options = ListContainersOptions { all: true, filters: with_label(OURS), ..Default::default() };
        let listed = docker.list_containers(Some(options)).await.doing("list containers")?;
        let covered = listed.iter().filter(|it| self.covers(sweep, it.labels.as_ref()));
        let containers = join_all(covered.map(|container| self.remove(container))).await;

        let options = ListNetworksOptions { filters: with_label(OURS) };
        let listed = docker.list_networks(Some(options)).await.doing("list networks")?;
        let ids = listed.iter().filter(|it| self.covers(sweep, it.labels.as_ref())).flat_map(|it| &it.id);
        let networks = join_all(ids.map(|id| patiently(|| docker.remove_network(id)))).await;

        let options = ListVolumesOptions { filters: with_label(OURS) };
        let listed = docker.list_volumes(Some(options)).await.doing("list volumes")?.volumes.unwrap_or_default();
        let names = listed.iter().filter(|it| self.covers(sweep, Some(&it.labels))).map(|it| &it.name);
        let volumes =
            join_all(names.map(|name| patiently(|| docker.remove_volume(name, None::<RemoveVolumeOptions>)))).await;

        let swept = Swept {
            containers: containers.len(),
            networks: networks.len(),
            volumes: volumes.len(),
            ..Swept::default()
        };
        for removal in containers.into_iter().chain(networks).chain(volumes) {
            removal.if_found("remove what a run made")?;
        }
        Ok(swept)
    }

    async fn remove(&self, summary: &ContainerSummary) -> Removed {
        let container = Container { docker: self.docker.clone(), id: summary.id.clone().unwrap_or_default() };
        if !self.host.cgroup_v2 && summary.labels.as_ref().is_some_and(|labels| labels.contains_key(NODE)) {
            // A node that is not running refuses this, and needs none of it.
            let _ = timeout(THAW_LIMIT, container.run(&Command::script(THAW))).await;
        }
        let with_volumes = RemoveContainerOptions { force: true, v: true, link: false };
        patiently(|| self.docker.remove_container(&container.id, Some(with_volumes.clone()))).await
    }
}
