//! Fetching a published file into the cache. Nothing arrives there until it has passed every check.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use flate2::read::GzDecoder;

use super::catalogue::{Asset, Contents};
use super::{Fault, executable};
use crate::arch::Arch;
use crate::cache::scratch::Scratch;
use crate::download;

pub struct Download {
    pub asset: Asset,
    pub mirror: Option<String>,
    pub arch: Arch,
}

impl Download {
    /// Leaves `tool` in `folder`, along with any other tools that came in the same file.
    pub async fn into_folder(self, tool: &str, folder: &Path) -> Result<(), Fault> {
        let published = self.published_checksum().await?;
        let staging = Scratch::inside(folder).map_err(Fault::io(folder))?;
        let saved = staging.path().join(self.asset.file_name());
        download::file(&self.url(&self.asset.path), &published, File::create(&saved).map_err(Fault::io(&saved))?)
            .await?;

        let (tool, folder) = (tool.to_owned(), folder.to_owned());
        super::blocking(move || self.install(&tool, staging.path(), &folder)).await
    }

    fn url(&self, path: &str) -> String {
        format!("{}{path}", self.mirror.as_deref().unwrap_or(self.asset.origin).trim_end_matches('/'))
    }

    async fn published_checksum(&self) -> Result<String, Fault> {
        let (url, name) = (self.url(&self.asset.checksums), self.asset.file_name());
        checksum_of(name, &download::text(&url).await?)
            .ok_or_else(|| Fault::Unavailable(format!("{url} has no checksum for {name}")))
    }

    fn install(&self, tool: &str, staging: &Path, folder: &Path) -> Result<(), Fault> {
        let (url, saved) = (self.url(&self.asset.path), staging.join(self.asset.file_name()));
        let tools = match &self.asset.contents {
            Contents::Binary => &[tool.to_owned()][..],
            Contents::Archive { folder, tools } => {
                unpack(&saved, folder, tools, staging).map_err(|cause| Fault::Archive { url: url.clone(), cause })?;
                tools
            }
        };
        tools.iter().try_for_each(|tool| executable::check(&staging.join(tool), &url, self.arch))?;
        tools.iter().try_for_each(|tool| {
            let (staged, cached) = (staging.join(tool), folder.join(tool));
            let sha256 = executable::sha256(&staged)?;
            crate::atomic::write(&cached.with_added_extension("sha256"), sha256)
                .and_then(|()| fs::set_permissions(&staged, fs::Permissions::from_mode(0o755)))
                .and_then(|()| fs::rename(&staged, &cached))
                .map_err(Fault::io(&cached))
        })
    }
}

/// Reads the output of `sha256sum`, or a checksum that stands alone.
fn checksum_of(name: &str, text: &str) -> Option<String> {
    let checksums = text.lines().filter_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [alone] if alone == text.trim() => Some(alone),
        [checksum, file] if file.rsplit(['/', '*']).next() == Some(name) => Some(checksum),
        _ => None,
    });
    checksums.map(str::to_lowercase).find(|it| it.len() == 64 && it.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// Copies out the named files alone, so that no path in the archive decides where anything is written.
fn unpack(archive: &Path, folder: &str, tools: &[String], into: &Path) -> io::Result<()> {
    for entry in tar::Archive::new(GzDecoder::new(File::open(archive)?)).entries()? {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        let tool = tools.iter().find(|tool| path.strip_prefix(".").unwrap_or(&path) == Path::new(folder).join(tool));
        if let Some(tool) = tool.filter(|_| entry.header().entry_type().is_file()) {
            io::copy(&mut entry, &mut File::create(into.join(tool))?)?;
        }
    }
    match tools.iter().find(|tool| !into.join(tool).exists()) {
        Some(tool) => Err(io::Error::other(format!("it holds no {}", Path::new(folder).join(tool).display()))),
        None => Ok(()),
    }
}
