//! Temporary folders that a later run removes if their process is killed.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::Duration;

use tempfile::{NamedTempFile, TempDir};
use walkdir::WalkDir;

const PREFIX: &str = "kuberepro-scratch-";
const LOCK: &str = ".lock";
/// A folder that has no lock after this long is not about to get one.
const LOCKING_LIMIT: Duration = Duration::from_mins(1);
/// `tools/<release>/<architecture>/<folder>`
const DEEPEST_IN_CACHE: usize = 4;

/// Locked for as long as it is in use, and removed when it is dropped.
pub struct Scratch {
    folder: TempDir,
    _lock: File,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        Self::inside(&std::env::temp_dir())
    }

    /// For what is to be renamed into the cache, which must be on the same file system.
    pub fn inside(parent: &Path) -> io::Result<Self> {
        let folder = TempDir::with_prefix_in(PREFIX, parent)?;
        // Named only once it is held, so that no one finds it free.
        let lock = NamedTempFile::new_in(&folder)?;
        lock.as_file().lock()?;
        Ok(Self { _lock: lock.persist(folder.path().join(LOCK))?, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Removes the folders of processes that have died, and returns how many.
pub fn remove_abandoned() -> usize {
    remove_below(&std::env::temp_dir(), 1) + remove_below(&super::root(), DEEPEST_IN_CACHE)
}

fn remove_below(root: &Path, depth: usize) -> usize {
    let entries = WalkDir::new(root).min_depth(1).max_depth(depth).into_iter().flatten();
    let folders = entries.filter(|it| it.file_type().is_dir() && it.file_name().to_string_lossy().starts_with(PREFIX));
    let abandoned: Vec<_> = folders.filter(|folder| is_abandoned(folder.path())).collect();
    abandoned.iter().filter(|folder| fs::remove_dir_all(folder.path()).is_ok()).count()
}

fn is_abandoned(folder: &Path) -> bool {
    match File::open(folder.join(LOCK)) {
        Ok(lock) => lock.try_lock_shared().is_ok(),
        Err(error) => error.kind() == io::ErrorKind::NotFound && super::age(folder) > Some(LOCKING_LIMIT),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_folder_that_no_one_holds_is_removed() {
        let root = tempfile::tempdir().unwrap();
        let [living, killed] = [(); 2].map(|()| Scratch::inside(root.path()).unwrap());
        fs::write(killed.path().join("kubelet"), "").unwrap();
        killed._lock.unlock().unwrap();
        let [being_made, not_ours] = [PREFIX, "other"].map(|name| root.path().join(name));
        [&being_made, &not_ours].into_iter().for_each(|folder| fs::create_dir(folder).unwrap());

        assert_eq!(remove_below(root.path(), 1), 1);
        assert_eq!([killed.path(), living.path(), &being_made, &not_ours].map(Path::exists), [false, true, true, true]);
    }
}
