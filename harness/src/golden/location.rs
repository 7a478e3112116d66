//! Where a golden lies.

use std::path::{Component, Path, PathBuf};

use crate::plan::Case;

/// `golden/<the scenario's path below scenarios/>/<case>.snap`, with `golden_dir` in place of `golden/` if given.
pub fn path(case: &Case, golden_dir: Option<&Path>) -> PathBuf {
    folder(&case.scenario, golden_dir).join(file_name(&case.name))
}

pub fn file_name(case: &str) -> String {
    format!("{case}.snap")
}

/// The folder that holds the goldens of a scenario.
pub fn folder(scenario: &Path, golden_dir: Option<&Path>) -> PathBuf {
    let Home { root, below, .. } = Home::of(scenario);
    golden_dir
        .map_or_else(|| root.join("golden"), Path::to_owned)
        .join(below.with_file_name(crate::scenario::folder_name(scenario)))
}

/// The scenario's path as it reads from beside `golden/`, the same on every machine.
pub fn source(scenario: &Path) -> String {
    let Home { is_in_scenarios, below, .. } = Home::of(scenario);
    let parts = below.iter().map(|part| part.to_string_lossy());
    is_in_scenarios.then_some("scenarios".into()).into_iter().chain(parts).collect::<Vec<_>>().join("/")
}

/// The folder from which a scenario's [`source`] reads.
pub fn root(scenario: &Path) -> PathBuf {
    Home::of(scenario).root
}

/// The way from a folder to a file. The file itself may be a link, since its own name places its goldens.
pub fn relative(file: &Path, folder: &Path) -> PathBuf {
    let (file, folder) = (real_place(file), real(folder));
    let shared = file.components().zip(folder.components()).take_while(|(one, other)| one == other).count();
    folder.components().skip(shared).map(|_| Component::ParentDir).chain(file.components().skip(shared)).collect()
}

/// A file's name in its real folder.
pub fn real_place(file: &Path) -> PathBuf {
    real(file.parent().unwrap_or(file)).join(file.file_name().unwrap_or_default())
}

/// Absolute, and free of links as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let resolved = |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(resolved).map_or_else(|| path.clone(), |real| real.components().collect())
}

struct Home {
    /// The folder that holds `golden/`.
    root: PathBuf,
    is_in_scenarios: bool,
    /// The scenario's path below `scenarios/`, or else its file name.
    below: PathBuf,
}

impl Home {
    fn of(scenario: &Path) -> Self {
        // The real folder, since how the path was spelt depends on the working directory.
        let folder = real(scenario.parent().unwrap_or(scenario));
        let name = Path::new(scenario.file_name().unwrap_or_default());
        let scenarios = folder.ancestors().find(|ancestor| ancestor.ends_with("scenarios"));
        match scenarios.and_then(|scenarios| Some((scenarios.parent()?, folder.strip_prefix(scenarios).ok()?))) {
            Some((root, below)) => Self { root: root.to_owned(), is_in_scenarios: true, below: below.join(name) },
            None => Self { root: folder, is_in_scenarios: false, below: name.to_owned() },
        }
    }
}
