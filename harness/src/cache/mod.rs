//! The folder where downloads are kept between runs.

pub mod scratch;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};

/// `$XDG_CACHE_HOME/kuberepro`, or the platform's equivalent.
pub fn root() -> PathBuf {
    let xdg = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    xdg.or_else(dirs::cache_dir).unwrap_or_else(std::env::temp_dir).join("kuberepro")
}

/// The file in one of its folders that stands for an image.
pub fn of_image(folder: &str, reference: &str) -> PathBuf {
    root().join(folder).join(reference.replace(['/', ':'], "-"))
}

/// How long ago a file was written, if it is there.
pub fn age(path: &Path) -> Option<Duration> {
    path.metadata().ok()?.modified().ok()?.elapsed().ok()
}

/// A short name that changes whenever one of the inputs does.
pub fn fingerprint<'a>(inputs: impl IntoIterator<Item = &'a str>) -> String {
    let mut hash = Sha256::new();
    for input in inputs {
        hash.update(input);
        hash.update([0]);
    }
    hex::encode(&hash.finalize()[..5])
}

/// Held by one task of one process at a time. The system releases it if that process dies.
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Waits for the lock at `path`, creating the file and its folder.
    pub async fn acquire(path: &Path) -> io::Result<Self> {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let file = File::options().create(true).append(true).open(path)?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self { _file: file }),
                // Polled, because a blocked thread could not be interrupted.
                Err(fs::TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(100)).await,
                Err(fs::TryLockError::Error(error)) => return Err(error),
            }
        }
    }
}
