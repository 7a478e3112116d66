//! Sparing a case its `kubeadm init`, where an earlier case ran the very same one.
//!
//! The node boots and is configured as ever. Only kubeadm's work is replaced, by the files that it made that time.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ipnet::Ipv4Net;
use tokio::time::sleep;

use super::ControlPlane;
use super::restorable::{is_noticed, is_perishable, is_restorable};
use crate::checkpoint::{self, Checkpoint, Record};
use crate::cluster::{Cluster, Halt, Scope};
use crate::engine::Command;
use crate::evidence::{Ending, Life, Logs, Origin, Transcript};
use crate::image::files;
use crate::plan::Action;
use crate::verdict::HEALTH_LIMIT;
use crate::{cache, storage};

const ARCHIVE: &str = "/var/tmp/checkpoint.tar.gz";
/// How long a case that has its verdict waits to see its control plane healthy, for the sake of later cases.
const SAVE_LIMIT: Duration = Duration::from_secs(45);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checkpoints {
    Use,
    /// Take one, and restore none: another process may have put back the one that failed.
    Renew,
    Off,
}

#[derive(Default)]
pub enum Progress {
    #[default]
    None,
    Restoring(PathBuf),
    Restored(PathBuf),
    /// To be saved if the control plane turns out healthy.
    Taken(PathBuf, Box<Checkpoint>),
}

impl Cluster<'_> {
    /// Where the checkpoint of the running `init` lies, if it may have one.
    pub(super) fn checkpoint_path(&self, index: usize, config: &str, arguments: &[String]) -> Option<PathBuf> {
        let Action::Init(step) = &self.case.steps[0].action else { return None };
        let is_first_step = self.evidence.logs().steps.len() == 1;
        if self.checkpoints == Checkpoints::Off
            || !is_first_step
            || !is_restorable(self.case)
            || is_perishable(config, &step.flags)
        {
            return None;
        }
        let node = &self.nodes[index];
        // `init` runs neither, so a new build of one keeps the checkpoint.
        let tools = self.supplies.tools.iter().filter(|tool| !["yurtadm", "yurthub"].contains(&tool.name.as_str()));
        let tools: Vec<_> = tools.map(|tool| (&tool.name, &tool.sha256)).collect();
        let given = format!("{:?}", (step, arguments, index, node.spec, &self.case.cluster, tools));
        let found = format!("{:?}", (&node.image.id, node.booted(), self.engine.host(), files::of_any_node()));
        let inputs = [env!("CARGO_PKG_VERSION"), &files::with_api("checkpoint"), config, &given, &found];
        Some(checkpoint::path(&cache::fingerprint(inputs)))
    }

    /// The checkpoint, unless its making showed something that this case would have noticed.
    pub(super) fn fitting_checkpoint(&mut self, index: usize, path: &Path) -> Option<Checkpoint> {
        if self.checkpoints != Checkpoints::Use {
            return None;
        }
        let checkpoint = Checkpoint::read(path).unwrap_or_else(|error| {
            self.notes.push(format!("a damaged checkpoint was discarded: {error}"));
            let _ = std::fs::remove_file(path);
            None
        })?;
        let mut logs = Logs::default();
        for (log, text) in &checkpoint.record.logs {
            let life = logs.begin(self.nodes[index].name(), log, Origin::Unit);
            text.lines().for_each(|line| logs.print(life, line));
        }
        let limit = self.case.steps[0].timeout.min(self.case.timeout);
        let is_unnoticed = !is_noticed(self.case, self.nodes[index].name(), &logs);
        (checkpoint.record.took * 2 < limit && is_unnoticed).then_some(checkpoint)
    }

    pub(super) async fn restore(
        &mut self,
        index: usize,
        path: &Path,
        Checkpoint { record, files }: Checkpoint,
        pods: Ipv4Net,
        transcript: &mut Transcript,
    ) -> Result<(), Halt> {
        self.progress = Progress::Restoring(path.to_owned());
        transcript.note(&format!("restoring a checkpoint; at {:.0} the same `kubeadm init` printed:", record.taken));
        let printed = record.logs.iter().filter(|(log, _)| log == "kubeadm").flat_map(|(_, text)| text.lines());
        printed.for_each(|line| transcript.note(line));

        let restore = script().args(["restore".to_owned(), files.len().to_string()]);
        let output = self.nodes[index].container.feed(&restore, &files).await?;
        output.text.lines().for_each(|line| transcript.note(line));
        if output.code != 0 {
            return Err(Halt::Ended(Ending::Stopped));
        }
        let Record { endpoint, token, ca_hash, notes, .. } = record;
        self.control_plane = Some(ControlPlane { node: index, endpoint, token, ca_hash, pods });
        self.notes.extend(notes);
        self.progress = Progress::Restored(path.to_owned());
        Ok(())
    }

    /// Done early, while no pod in the cluster yet claims to be running.
    pub(super) async fn take(&mut self, path: PathBuf, took: Duration, notes: Vec<String>) -> Result<(), Halt> {
        let Some(ControlPlane { node, endpoint, token, ca_hash, .. }) = self.control_plane.clone() else {
            return Ok(());
        };
        // A join would wait for this in any case, and every restore then starts with it done.
        self.joinable().await?;
        let node = &self.nodes[node];
        let packed = node.container.run(&script().args(["take"])).await?;
        let (0, Some(files)) = (packed.code, node.container.read_bytes(ARCHIVE).await?) else {
            tracing::info!("no checkpoint could be taken: {}", packed.text);
            return Ok(());
        };
        let (taken, logs) = (jiff::Timestamp::now(), Vec::new());
        let record = Record { taken, took, endpoint, token, ca_hash, notes, logs };
        self.progress = Progress::Taken(path, Box::new(Checkpoint { record, files }));
        Ok(())
    }

    /// Saves what was taken once the control plane has been seen healthy, with all that it has logged by then.
    pub async fn save_checkpoint(&mut self) {
        let Progress::Taken(path, mut checkpoint) = std::mem::take(&mut self.progress) else { return };
        self.evidence.enter("checkpoint");
        if !self.control_plane_becomes_healthy().await {
            return;
        }
        let text = |life: &Life| life.lines_after(0).flat_map(|line| [&line.text, "\n"]).collect();
        let is_own = |life: &&Life| life.node == self.first_node();
        checkpoint.record.logs =
            self.evidence.logs().lives().map(|it| it.1).filter(is_own).map(|it| (it.log.clone(), text(it))).collect();
        match checkpoint.write(&path) {
            Ok(()) => storage::trim(self.engine).await,
            Err(error) => self.notes.push(format!("cannot save the checkpoint {}: {error}", path.display())),
        }
    }

    async fn control_plane_becomes_healthy(&self) -> bool {
        let (scope, began) = (Scope::of_first_step(self.case), Instant::now());
        while began.elapsed() < SAVE_LIMIT && !self.control_plane_has_had_a_death() {
            match self.check_health(&scope).await {
                Ok(None) => return !self.control_plane_has_had_a_death(),
                Ok(Some(_)) => sleep(Duration::from_secs(1)).await,
                Err(_) => break,
            }
        }
        false
    }

    pub fn was_restored(&self) -> bool {
        matches!(self.progress, Progress::Restored(_))
    }

    /// Discards a checkpoint that may have had a part in the case's outcome, and says whether there was one.
    pub fn discard_doubtful_checkpoint(&self) -> bool {
        let path = match &self.progress {
            Progress::Restoring(path) => path,
            Progress::Restored(path) if self.control_plane_has_had_a_death() || self.restore_shows() => path,
            _ => return false,
        };
        let _ = std::fs::remove_file(path);
        true
    }

    /// What only a restart logs or breaks must not pass for the scenario's doing.
    fn restore_shows(&self) -> bool {
        let logs = self.evidence.logs();
        let is_unhealthy = logs.health_problem().is_some_and(|it| it.node == self.first_node())
            && logs.ending.is_some_and(|(_, at)| logs.since(at) >= HEALTH_LIMIT);
        is_unhealthy || is_noticed(self.case, self.first_node(), &logs)
    }

    fn control_plane_has_had_a_death(&self) -> bool {
        self.evidence.logs().lives().any(|(_, life)| life.node == self.first_node() && life.death.is_some())
    }

    fn first_node(&self) -> &str {
        self.nodes[self.case.steps[0].node].name()
    }
}

fn script() -> Command {
    Command::script(&files::with_api("checkpoint"))
}
