//! Which Docker objects are ours, and whether their run still lives.

use std::collections::HashMap;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use bollard::query_parameters::ListContainersOptions;
use tempfile::NamedTempFile;

use super::{Container, Doing, Engine, Result, io_failure};

/// On every object that we make.
pub(super) const OURS: &str = "kuberepro";
/// `<host name> <lock file>`. Empty on images, so that a container which someone else makes from one has no owner.
pub(super) const OWNER: &str = "kuberepro.owner";
pub(super) const NODE: &str = "kuberepro.node";
const LOCK_PREFIX: &str = "kuberepro-run-";
const GROUP: &str = "kuberepro.group";
const KEPT: &str = "kuberepro.kept";

type Labels = HashMap<String, String>;

/// This process, known to others by a file that it keeps locked for as long as it lives.
pub(super) struct Owner {
    label: String,
    _lock: NamedTempFile,
    engine: String,
}

impl Owner {
    /// The file names the `engine`, but only once it is locked.
    pub fn new(engine: &str) -> Result<Self> {
        let lock = NamedTempFile::with_prefix(LOCK_PREFIX)
            .and_then(|file| file.as_file().lock().map(|()| file))
            .and_then(|mut file| file.write_all(engine.as_bytes()).map(|()| file))
            .map_err(|error| io_failure("be used without a lock in the temporary folder", &error))?;
        Ok(Self { label: format!("{} {}", host_name(), lock.path().display()), _lock: lock, engine: engine.to_owned() })
    }

    /// The lock files of killed runs on the same engine. Another engine's next run still needs its own.
    pub fn locks_of_killed_runs(&self) -> Vec<PathBuf> {
        let entries = std::env::temp_dir().read_dir().into_iter().flatten().flatten();
        let locks = entries.filter(|entry| {
            entry.file_name().to_string_lossy().starts_with(LOCK_PREFIX)
                && entry.file_type().is_ok_and(|it| it.is_file())
        });
        let is_left = |lock: &PathBuf| {
            std::fs::read(lock).is_ok_and(|engine| engine == self.engine.as_bytes())
                && File::open(lock).is_ok_and(|file| file.try_lock_shared().is_ok())
        };
        locks.map(|entry| entry.path()).filter(is_left).collect()
    }
}

fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

#[derive(Debug, PartialEq)]
enum Fate {
    /// Or it cannot be checked, as with a run on another machine or of another user.
    Alive,
    Killed,
    /// Its lock file is gone. So is that of a living run which has a temporary folder of its own, as in a container.
    Vanished,
}

fn fate(owner: &str) -> Fate {
    match owner.split_once(' ').filter(|(host, _)| *host == host_name()).map(|(_, lock)| File::open(lock)) {
        Some(Ok(file)) if file.try_lock_shared().is_ok() => Fate::Killed,
        Some(Err(error)) if error.kind() == ErrorKind::NotFound => Fate::Vanished,
        _ => Fate::Alive,
    }
}

/// The objects of one case or one image build, which go together.
#[derive(Clone, Debug)]
pub struct Group {
    id: String,
    kept: bool,
}

impl Group {
    pub fn new(kept: bool) -> Self {
        Self { id: format!("{:08x}", fastrand::u32(..)), kept }
    }

    pub fn name(&self) -> String {
        format!("kuberepro-{}", self.id)
    }
}

#[derive(Clone, Copy)]
pub enum Sweep<'a> {
    Group(&'a Group),
    /// All that this process made and was not asked to keep.
    ThisRun,
    /// All that runs which were surely killed left, and were not asked to keep.
    KilledRuns,
    /// All that ended runs left behind.
    DeadRuns {
        kept_too: bool,
    },
}

pub struct KeptNode {
    /// The container's name.
    pub name: String,
    pub node: String,
    pub container: Container,
}

pub(super) fn with_label(label: &str) -> Option<HashMap<String, Vec<String>>> {
    Some(HashMap::from([("label".to_owned(), vec![label.to_owned()])]))
}

impl Engine {
    pub(super) fn labels(&self, group: &Group) -> Labels {
        let kept = group.kept.to_string();
        let pairs = [(OURS, "true"), (OWNER, &self.owner.label), (GROUP, &group.id), (KEPT, &kept)];
        pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).into()
    }

    pub(super) fn covers(&self, sweep: Sweep, labels: Option<&Labels>) -> bool {
        let label = |key| labels.and_then(|labels| labels.get(key)).map_or("", String::as_str);
        let kept = label(KEPT) == "true";
        match sweep {
            Sweep::Group(group) => label(OWNER) == self.owner.label && label(GROUP) == group.id,
            Sweep::ThisRun => label(OWNER) == self.owner.label && !kept,
            Sweep::KilledRuns => !kept && fate(label(OWNER)) == Fate::Killed,
            Sweep::DeadRuns { kept_too } => (kept_too || !kept) && fate(label(OWNER)) != Fate::Alive,
        }
    }

    /// The running nodes that `--keep` left, newest first.
    pub async fn kept_nodes(&self) -> Result<Vec<KeptNode>> {
        let options = ListContainersOptions { filters: with_label(&format!("{KEPT}=true")), ..Default::default() };
        let listed = self.docker.list_containers(Some(options)).await.doing("list containers")?;
        let nodes = listed.into_iter().filter_map(|summary| {
            Some(KeptNode {
                name: summary.names?.first()?.trim_start_matches('/').to_owned(),
                node: summary.labels?.remove(NODE)?,
                container: Container { docker: self.docker.clone(), id: summary.id? },
            })
        });
        Ok(nodes.collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_owner_is_dead_only_once_it_has_let_go() {
        let owner = Owner::new("an engine").unwrap();
        let label = owner.label.clone();
        assert_eq!(fate(&label), Fate::Alive);
        owner._lock.as_file().unlock().unwrap();
        assert_eq!(fate(&label), Fate::Killed);
        drop(owner);
        assert_eq!(fate(&label), Fate::Vanished);
    }

    #[test]
    fn only_the_locks_of_killed_runs_on_the_same_engine_are_left_over() {
        let engine = format!("engine {}", fastrand::u64(..));
        let [living, killed, elsewhere] = [&engine, &engine, "another"].map(|engine| Owner::new(engine).unwrap());
        [&killed, &elsewhere].iter().for_each(|owner| owner._lock.as_file().unlock().unwrap());
        assert_eq!(living.locks_of_killed_runs(), [killed._lock.path()]);
    }

    #[test]
    fn what_has_no_owner_here_is_never_dead() {
        assert_eq!(["", "another-machine /nonexistent"].map(fate), [Fate::Alive, Fate::Alive]);
    }
}
