//! Images: looking up, pulling, importing, committing and removing them.

use std::collections::HashMap;
use std::fs::File;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bollard::models::ContainerConfig;
use bollard::query_parameters::{CommitContainerOptions, CreateImageOptions, ListImagesOptions, RemoveImageOptions};
use futures_util::{StreamExt, TryStreamExt};

use super::ownership::{OURS, OWNER, with_label};
use super::{Container, Doing, Engine, Error, Result, archive, credentials, reference};
use crate::progress;

/// An image's comment, before the id of its container. Unlike a label, it does not pass to what is built on the image.
const COMMITTED_FROM: &str = "kuberepro committed ";

#[derive(Clone, Debug)]
pub struct ImageInfo {
    pub reference: String,
    pub id: String,
    /// The registry's digest, for an image that was pulled.
    pub digest: Option<String>,
    /// The entrypoint, followed by the command.
    pub start: Vec<String>,
    pub architecture: String,
}

pub struct OurImage {
    pub reference: String,
    /// Less what it shares with its parent.
    pub bytes: u64,
    pub made: SystemTime,
}

/// What a committed image starts, and how.
#[derive(Default)]
pub struct ImageSettings {
    pub entrypoint: Vec<String>,
    pub env: Vec<String>,
    pub stop_signal: Option<String>,
}

impl Engine {
    pub async fn find_image(&self, name: &str) -> Result<Option<ImageInfo>> {
        let found = self.docker.inspect_image(name).await.if_found(&format!("inspect the image {name}"))?;
        Ok(found.map(|image| {
            let config = image.config.unwrap_or_default();
            let digests = image.repo_digests.unwrap_or_default();
            let (repository, _) = reference::split(name);
            let digest = digests.iter().map(|it| reference::split(it)).find(|(known, _)| repository.ends_with(known));
            ImageInfo {
                reference: name.to_owned(),
                id: image.id.unwrap_or_default(),
                digest: digest.map(|(_, digest)| digest.to_owned()),
                start: config.entrypoint.into_iter().chain(config.cmd).flatten().collect(),
                architecture: image.architecture.unwrap_or_default(),
            }
        }))
    }

    /// Pulls with the user's credentials, showing progress.
    pub async fn pull(&self, name: &str) -> Result<()> {
        let (repository, tag) = reference::split(name);
        let options = CreateImageOptions {
            from_image: Some(repository.to_owned()),
            tag: Some(tag.to_owned()),
            ..Default::default()
        };
        let login = credentials::of(reference::registry(name)).await?;
        let bar = progress::bytes(&format!("Pulling {name}"), 0);
        let mut layers = HashMap::new();
        let mut updates = self.docker.create_image(Some(options), None, login);
        let mut has_begun = false;
        while let Some(update) = updates.next().await {
            let update = update.map_err(|error| {
                let (image, reason) = (name.to_owned(), super::reason(&error));
                if has_begun {
                    Error::Refused { doing: format!("finish pulling {image}"), reason }
                } else {
                    Error::NoImage { image, reason }
                }
            })?;
            has_begun |= update.status.as_deref() == Some("Pulling fs layer");
            if let (Some("Downloading"), Some(detail)) = (update.status.as_deref(), update.progress_detail) {
                layers.insert(update.id, [detail.current, detail.total].map(|n| n.unwrap_or(0).unsigned_abs()));
                bar.set_length(layers.values().map(|[_, total]| total).sum());
                bar.set_position(layers.values().map(|[current, _]| current).sum());
            }
        }
        Ok(())
    }

    /// Makes an image of a root file system in a tar file.
    pub async fn import(&self, name: &str, root: File) -> Result<()> {
        let (repository, tag) = reference::split(name);
        let options = CreateImageOptions {
            from_src: Some("-".to_owned()),
            repo: Some(repository.to_owned()),
            tag: Some(tag.to_owned()),
            changes: vec![format!("LABEL {OURS}=true")],
            ..Default::default()
        };
        let body = bollard::body_try_stream(archive::stream(root));
        let updates = self.docker.create_image(Some(options), Some(body), None);
        updates.try_collect::<Vec<_>>().await.map(drop).doing("import an image")
    }

    /// The images that we made, newest first.
    pub async fn our_images(&self) -> Result<Vec<OurImage>> {
        let options = ListImagesOptions { filters: with_label(OURS), ..Default::default() };
        let mut images = self.docker.list_images(Some(options)).await.doing("list images")?;
        images.sort_by_key(|image| std::cmp::Reverse(image.created));
        let described = images.iter().filter_map(|image| {
            let parent = images.iter().find(|parent| parent.id == image.parent_id);
            Some(OurImage {
                // The label is inherited by what others build on our images; the name is not.
                reference: image.repo_tags.iter().find(|tag| tag.starts_with("kuberepro/"))?.clone(),
                bytes: (image.size - parent.map_or(0, |parent| parent.size)).unsigned_abs(),
                made: UNIX_EPOCH + Duration::from_secs(image.created.unsigned_abs()),
            })
        });
        Ok(described.collect())
    }

    /// The ids of the images that we committed, that have no name, and whose build is over.
    pub(super) async fn abandoned_images(&self) -> Result<Vec<String>> {
        let mut filters = with_label(OURS).unwrap_or_default();
        filters.insert("dangling".to_owned(), vec!["true".to_owned()]);
        let options = ListImagesOptions { filters: Some(filters), ..Default::default() };
        let mut abandoned = Vec::new();
        for listed in self.docker.list_images(Some(options)).await.doing("list images")? {
            let inspect = async || self.docker.inspect_image(&listed.id).await.if_found("inspect an image");
            let comment = inspect().await?.and_then(|image| image.comment).unwrap_or_default();
            let Some(builder) = comment.strip_prefix(COMMITTED_FROM) else { continue };
            // A build keeps its container until the image is named, so the names are read after that has gone.
            if self.docker.inspect_container(builder, None).await.if_found("inspect a container")?.is_none()
                && let Some(image) = inspect().await?
                && image.repo_tags.iter().chain(&image.repo_digests).all(Vec::is_empty)
            {
                abandoned.push(listed.id);
            }
        }
        Ok(abandoned)
    }

    /// The tags of a repository that the engine holds.
    pub async fn tags_of(&self, repository: &str) -> Result<Vec<String>> {
        let filters = Some(HashMap::from([("reference".to_owned(), vec![repository.to_owned()])]));
        let options = ListImagesOptions { filters, ..Default::default() };
        let images = self.docker.list_images(Some(options)).await.doing("list images")?;
        Ok(images.iter().flat_map(|image| &image.repo_tags).map(|name| reference::split(name).1.to_owned()).collect())
    }

    /// Fails for an image that a container uses.
    pub async fn remove_image(&self, name: &str) -> Result<()> {
        let removal = self.docker.remove_image(name, None::<RemoveImageOptions>, None).await;
        removal.if_found(&format!("remove {name}")).map(drop)
    }
}

impl Container {
    pub async fn commit(&self, name: &str, settings: ImageSettings) -> Result<()> {
        let (repository, tag) = reference::split(name);
        let options = CommitContainerOptions {
            container: Some(self.id.clone()),
            comment: Some(format!("{COMMITTED_FROM}{}", self.id)),
            repo: Some(repository.to_owned()),
            tag: Some(tag.to_owned()),
            ..Default::default()
        };
        let config = ContainerConfig {
            entrypoint: Some(settings.entrypoint),
            stop_signal: settings.stop_signal,
            env: Some(settings.env),
            labels: Some(HashMap::from([(OWNER.to_owned(), String::new())])),
            ..Default::default()
        };
        self.docker.commit_container(options, config).await.map(drop).doing("commit an image")
    }
}
