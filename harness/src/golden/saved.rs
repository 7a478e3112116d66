//! Results that a run saved, perhaps on another machine, as goldens that wait to be accepted.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::pending::Place;
use super::{Error, Golden, Pending, Snapshot, Subject, location, ownership};

/// One run of one case.
pub struct Saved<'a> {
    /// As that run named it.
    pub scenario: &'a str,
    pub case: &'a str,
    pub title: &'a str,
    pub golden: Golden,
    /// Whether it holds only what a golden in format 1 does.
    pub is_format_1: bool,
}

impl Pending {
    /// Those of `saved` that differ from their goldens here. If there are `paths`, the scenario or golden is under one.
    pub fn among<'a>(
        saved: impl IntoIterator<Item = Saved<'a>>,
        paths: &[PathBuf],
        golden_dir: Option<&Path>,
    ) -> Result<Vec<Result<Self, Error>>, Error> {
        let exists = |path: &PathBuf| path.canonicalize().map_err(Error::io("read", path));
        let paths = paths.iter().map(exists).collect::<Result<Vec<_>, _>>()?;
        let is_chosen = |file: &Path| paths.is_empty() || paths.iter().any(|it| location::real(file).starts_with(it));

        let (mut by_golden, mut errors) = (IndexMap::<PathBuf, (PathBuf, Self)>::new(), Vec::new());
        for saved in saved {
            let (scenario, pending) = match saved.placed(golden_dir) {
                Ok((scenario, pending)) if is_chosen(&scenario) || is_chosen(&pending.golden) => (scenario, pending),
                Err(error) if paths.is_empty() => {
                    errors.push(error);
                    continue;
                }
                _ => continue,
            };
            match by_golden.entry(pending.golden.clone()) {
                Entry::Vacant(entry) => _ = entry.insert((scenario, pending)),
                Entry::Occupied(entry) => match entry.into_mut() {
                    (first, _) if location::real_place(first) != location::real_place(&scenario) => {
                        let folder = location::folder(&scenario, golden_dir);
                        return Err(Error::Shared { first: first.clone(), second: scenario, folder });
                    }
                    (_, earlier) if !earlier.new.matches(&pending.new) => earlier.place = Place::Disputed,
                    _ => {}
                },
            }
        }
        errors.dedup_by_key(|error| error.to_string());
        let changed = by_golden.into_values().filter_map(|(scenario, it)| it.unless_matching(&scenario).transpose());
        Ok(changed.chain(errors.into_iter().map(Err)).collect())
    }

    fn unless_matching(self, scenario: &Path) -> Result<Option<Self>, Error> {
        let old = match Snapshot::read(&self.golden) {
            Ok(None) | Err(Error::Corrupt { .. }) => return Ok(Some(self)),
            Ok(Some(old)) => old,
            Err(error) => return Err(error),
        };
        ownership::check_owner(&self.golden, &old, scenario)?;
        Ok((matches!(self.place, Place::Disputed) || !old.matches(&self.new)).then_some(self))
    }
}

impl Saved<'_> {
    /// The file came from elsewhere, so it names a golden only by way of a scenario that is here.
    fn placed(&self, golden_dir: Option<&Path>) -> Result<(PathBuf, Pending), Error> {
        if self.case.is_empty() || !self.case.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c)) {
            return Err(Error::NoCase { case: self.case.escape_debug().to_string() });
        }
        let missing = || Error::NoScenario { scenario: self.scenario.escape_debug().to_string() };
        let scenario = found_here(Path::new(self.scenario)).ok_or_else(missing)?;
        let golden = location::folder(&scenario, golden_dir).join(location::file_name(self.case));
        let new = Snapshot::of(&self.golden);
        let new = if self.is_format_1 { Snapshot { format: 1, ..new } } else { new };
        let subject = Subject { scenario: scenario.clone(), title: self.title.to_owned() };
        Ok((scenario, Pending { golden, new, place: Place::Results(subject) }))
    }
}

/// An absolute path is another checkout's, so the longest end of it that is here stands for it.
fn found_here(named: &Path) -> Option<PathBuf> {
    let parts: Vec<_> = named.iter().collect();
    let ends = (1..parts.len()).filter(|_| named.is_absolute()).map(|start| parts[start..].iter().collect::<PathBuf>());
    let is_it = |path: &PathBuf| path.is_file() && location::source(path) == location::source(named);
    ends.chain([named.to_owned()]).find(is_it)
}
