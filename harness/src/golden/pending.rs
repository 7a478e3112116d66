//! Results that wait to be accepted or rejected.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::{DirEntry, WalkDir};

use super::{Error, Flip, Mode, Snapshot, Status, Subject, body, location, refusal, settle};
use crate::scenario;

#[derive(Debug)]
pub struct Pending {
    /// The golden that it would become.
    pub golden: PathBuf,
    pub(super) new: Snapshot,
    pub(super) place: Place,
}

#[derive(Debug)]
pub(super) enum Place {
    /// In a `.snap.new` beside the golden.
    Beside,
    /// In the results of a run.
    Results(Subject),
    /// There too, but the case was repeated and its runs disagree.
    Disputed,
}

impl Pending {
    /// What waits at or under `paths`, which may be goldens, scenarios, or folders of either.
    ///
    /// A project's own insta snapshots are passed over.
    pub fn find(paths: &[PathBuf], golden_dir: Option<&Path>) -> Result<Vec<Result<Self, Error>>, Error> {
        let within = golden_dir.map(|folder| folder.canonicalize().map_err(Error::io("read", folder))).transpose()?;
        let mut found = BTreeSet::new();
        for path in paths {
            let path = if path_beside(path).is_file() { &path_beside(path) } else { path };
            for file in files_under(&path.canonicalize().map_err(Error::io("read", path))?) {
                if scenario::is_yaml(&file) {
                    let entries = location::folder(&file, within.as_deref()).read_dir().into_iter().flatten();
                    found.extend(entries.flatten().map(|entry| entry.path()));
                } else if within.as_ref().is_none_or(|folder| file.starts_with(folder)) {
                    found.insert(file);
                }
            }
        }
        let pending = found.iter().filter(|file| file.to_string_lossy().ends_with(".snap.new"));
        Ok(pending.filter_map(|file| Self::read(file).transpose()).collect())
    }

    fn read(path: &Path) -> Result<Option<Self>, Error> {
        match Snapshot::read(path) {
            Err(Error::Foreign { .. }) => Ok(None),
            read => Ok(read?.map(|new| Self { golden: path.with_extension(""), new, place: Place::Beside })),
        }
    }

    /// How this differs from the golden. Against none, or one that cannot be read, every line is new.
    pub fn diff(&self) -> String {
        let old = Snapshot::read(&self.golden).ok().flatten();
        body::diff(old.as_ref().map_or("", |old| &old.body), &self.new.body)
    }

    pub fn accept(&self, force: bool) -> Result<Status, Error> {
        match (&self.place, refusal(self.new.verdict, force)) {
            (Place::Disputed, _) => Ok(Status::Refused { reason: "its runs had different results".to_owned() }),
            (_, Some(reason)) => Ok(Status::Refused { reason }),
            (Place::Results(subject), None) => settle(&self.golden, subject, &self.new, Mode::Accept { force }),
            (Place::Beside, None) => {
                let flip = Flip::between(Snapshot::read(&self.golden).ok().flatten().as_ref(), &self.new);
                fs::rename(path_beside(&self.golden), &self.golden).map_err(Error::io("write", &self.golden))?;
                Ok(Status::Accepted { flip })
            }
        }
    }

    pub fn reject(&self) -> Result<(), Error> {
        match self.place {
            Place::Beside => remove(&path_beside(&self.golden)),
            Place::Results(_) | Place::Disputed => Ok(()),
        }
    }
}

pub(super) fn path_beside(golden: &Path) -> PathBuf {
    golden.with_added_extension("new")
}

pub(super) fn remove(pending: &Path) -> Result<(), Error> {
    match fs::remove_file(pending) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.map_err(Error::io("remove", pending)),
    }
}

pub(super) fn files_under(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_searched = |entry: &DirEntry| {
        let is_build_output = entry.path().join("CACHEDIR.TAG").exists();
        entry.depth() == 0 || !(entry.file_name().to_string_lossy().starts_with('.') || is_build_output)
    };
    let entries = WalkDir::new(path).into_iter().filter_entry(is_searched).flatten();
    entries.filter(|entry| !entry.file_type().is_dir()).map(DirEntry::into_path)
}
