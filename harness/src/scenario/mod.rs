//! Scenario files: reading them and pointing at their mistakes.

mod discover;
pub(crate) mod format;
mod problem;
pub(crate) mod read;
mod schema;
mod shared;
mod source;
mod template;
pub(crate) mod yaml;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use discover::is_yaml;
pub use problem::{Error, Problem};
pub(crate) use problem::{Problems, likely};
use read::Read;
pub use schema::schema;
pub(crate) use shared::Files;
pub use shared::Shared;
pub use source::{Source, Span, Text};
pub(crate) use template::Variables;
use yaml::{Node, Value};

/// A file that has the shape of a scenario. Its values are checked when it is planned.
#[derive(Debug)]
pub struct Scenario {
    /// As the user named it.
    pub path: PathBuf,
    /// As it was written, with no variable filled in.
    pub(crate) written: format::File,
    /// Less the sections that define variables.
    tree: Node,
    /// What `from` names, shared with the scenarios that were loaded with this one.
    pub(crate) files: Arc<Files>,
}

/// Reads the scenario files that `paths` name, and those in the folders that they name.
pub fn load_all(paths: &[PathBuf]) -> Result<Vec<Scenario>, Error> {
    let mut problems = Problems::default();
    let scenarios = load_well_formed(paths, &mut problems);
    problems.finish().map(|_| scenarios)
}

/// Reads the scenarios that can be read, and notes what is wrong with the others.
pub(crate) fn load_well_formed(paths: &[PathBuf], problems: &mut Problems) -> Vec<Scenario> {
    let candidates = discover::candidates(paths, problems);
    if candidates.is_empty() {
        let places: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
        let none = Problem::unplaced(format!("found no scenario in {}", places.join(", ")));
        problems.add(none.help("a scenario is a .yaml or .yml file; `kuberepro new` writes one"));
    }
    let files = Arc::default();
    let load = |candidate: discover::Candidate| {
        problems.unless_mistaken(|problems| {
            problems.extend(candidate.problems);
            Scenario::read(candidate.path, candidate.tree?, Arc::clone(&files), problems)
        })
    };
    candidates.into_iter().filter_map(load).collect()
}

/// What the folders of a scenario's goldens and evidence are called.
pub(crate) fn folder_name(scenario: &Path) -> &OsStr {
    // The stem of `...yaml` would lead upwards.
    let stem = scenario.file_stem().filter(|stem| !matches!(stem.to_str(), Some("." | "..")));
    stem.or(scenario.file_name()).unwrap_or_default()
}

impl Scenario {
    fn read(path: PathBuf, mut tree: Node, files: Arc<Files>, problems: &mut Problems) -> Option<Self> {
        if discover::is_kubernetes_object(&tree) {
            let mistake = tree.span.mistake("this is a Kubernetes object or a kind configuration, not a scenario");
            problems.add(mistake.help("name it in a scenario, with `kind: FILE` or `apply: {from: FILE}`"));
            return None;
        }
        // First, since the keys of a newer format would all be reported as misspelt.
        problems.keep(format::check_version(&tree))?;
        let written = format::File::read(&tree, problems)?;
        if let Value::Map(entries) = &mut tree.value {
            entries.retain(|key, _| !matches!(key.as_str(), "matrix" | "vars"));
        }
        Some(Self { path, written, tree, files })
    }

    /// Reads `text` as if it were the file at `path`.
    pub fn parse(path: &Path, text: &str) -> Result<Self, Error> {
        let (source, mut problems) = (Source::new(path, text), Problems::default());
        let tree = yaml::documents(&source, &mut problems).and_then(|all| problems.keep(yaml::only(all, &source)));
        let scenario = tree.and_then(|tree| Self::read(path.to_owned(), tree, Arc::default(), &mut problems));
        problems.finish().map(|_| scenario.expect("a scenario is refused only for a mistake"))
    }

    /// The file with `variables` filled in.
    pub(crate) fn filled(&self, variables: &Variables, problems: &mut Problems) -> Node {
        let mut tree = self.tree.clone();
        variables.fill_tree(&mut tree, problems);
        tree
    }
}
