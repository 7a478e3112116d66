//! Keeping two scenarios from sharing a golden, in one run or in two.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::snapshot::Owner;
use super::{Error, Snapshot, location};
use crate::plan::Case;

/// Refuses cases whose goldens are also another scenario's: one among them, or one that has written there before.
pub fn check_unshared(cases: &[Case], golden_dir: Option<&Path>) -> Result<(), Error> {
    let mut by_folder = HashMap::new();
    for of_scenario in cases.chunk_by(|one, next| one.scenario == next.scenario) {
        let scenario = &of_scenario[0].scenario;
        let folder = location::folder(scenario, golden_dir);
        // Goldens are checked out on disks that ignore case, too.
        if let Some(first) = by_folder.insert(location::real(&folder).to_string_lossy().to_lowercase(), scenario) {
            return Err(Error::Shared { first: first.clone(), second: scenario.clone(), folder });
        }
        for path in of_scenario.iter().map(|case| folder.join(location::file_name(&case.name))) {
            // A golden that cannot be read is its own case's error.
            if let Ok(Some(golden)) = Snapshot::read(&path) {
                check_owner(&path, &golden, scenario)?;
            }
        }
    }
    Ok(())
}

/// A golden whose own scenario is gone passes to the one that now leads to it, as after a move.
pub(super) fn check_owner(path: &Path, golden: &Snapshot, scenario: &Path) -> Result<(), Error> {
    let folder = path.parent().unwrap_or(path);
    let owner = match &golden.owner {
        Some(Owner::FromTheGolden(owner)) => folder.join(owner),
        Some(Owner::Source(source)) => location::root(scenario).join(source),
        None => return Ok(()),
    };
    let identity = |file: &Path| file.symlink_metadata().ok().map(|found| (found.dev(), found.ino()));
    let is_another = identity(&owner).is_some_and(|owner| Some(owner) != identity(scenario));
    if is_another && leads_to(&owner, folder, scenario) {
        let first = location::relative(&owner, Path::new("."));
        return Err(Error::Shared { first, second: scenario.to_owned(), folder: folder.to_owned() });
    }
    Ok(())
}

/// Whether `owner` keeps goldens in `scenario`'s folder. It does not where a golden was copied along with its scenario.
fn leads_to(owner: &Path, folder: &Path, scenario: &Path) -> bool {
    let folded = |path: &Path| location::real(path).to_string_lossy().to_lowercase();
    let below_golden_dir = |scenario| location::folder(scenario, Some(Path::new("/")));
    folded(&location::folder(owner, None)) == folded(folder)
        || folded(&below_golden_dir(owner)) == folded(&below_golden_dir(scenario))
}
