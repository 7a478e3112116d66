//! One attempt at a case: its artifacts, its nodes, its verdict, its teardown and its golden.

use std::path::PathBuf;
use std::time::Instant;

use itertools::Itertools;
use kuberepro_engine::{Engine, Group, Sweep};
use kuberepro_scenario::plan::{Case, Role};
use tokio::sync::SemaphorePermit;

use super::control::ControlRules;
use super::{CaseResult, Goldens, Runner, against, kubeconfig, prepare, sequence};
use crate::artifacts::storage;
use crate::cluster::{CaseArtifacts, CaseNetwork, Cluster, DockerNodes, Environment, mounts, ports};
use crate::evidence::{Evidence, Folder, Logs, Origin};
use crate::installers::kubeadm::{self, CheckpointMode, Checkpoints};
use crate::judge::golden::{self, Golden, Mode};
use crate::judge::verdict::{Until, Verdict, Watch};
use crate::support::error::HarnessError::{self, Infrastructure};

const RESULT_FILE: &str = "case.json";
const CONSOLE_TAIL: usize = 10;

struct Attempt<'a> {
    runner: &'a Runner,
    case: &'a Case,
    rules: &'a ControlRules<'a>,
    checkpoints: Checkpoints,
    evidence: &'a Evidence,
    /// Filled in as the attempt goes, so that one which ends in an error still says what it ran on.
    result: &'a mut CaseResult,
    slot: Option<SemaphorePermit<'a>>,
}

impl Runner {
    pub(super) async fn attempt(
        &self,
        case: &Case,
        rules: &ControlRules<'_>,
        mode: CheckpointMode,
    ) -> (CaseResult, Option<Evidence>) {
        let slot = self.slots.acquire().await.ok();
        let started = Instant::now();
        // Every run has its own folder, so that none overwrites another's evidence.
        let run = unique_name();
        let mut result = CaseResult::new(case, self.scenario_folder(&case.scenario).join(&case.name).join(run));
        let evidence = Folder::create(result.evidence.clone()).map(Evidence::new);
        let evidence = evidence.map_err(HarnessError::cannot(format!("create {}", result.evidence.display())));
        let judged = async {
            let evidence = evidence.as_ref().map_err(Clone::clone)?;
            // This is what remains if the process is interrupted or killed.
            evidence.folder.save_json(RESULT_FILE, &result);
            let checkpoints = Checkpoints::new(mode);
            Box::pin(Attempt { runner: self, case, rules, checkpoints, evidence, result: &mut result, slot }.run())
                .await?;
            result.redact(case);
            self.check_golden(case, &mut result)
        };
        let passes_golden = judged.await.map_err(|error| result.set_error(error)).unwrap_or_default();

        let skip = self.skips.of(case, self.golden_of(case).is_some_and(|(path, _)| path.exists()));
        result.finish(case, started.elapsed(), passes_golden, skip);
        result.timeline = evidence.as_ref().map(Evidence::moments).unwrap_or_default();
        result.redact(case);
        if let Ok(evidence) = &evidence {
            evidence.folder.save_json(RESULT_FILE, &result);
        }
        (result, evidence.ok())
    }

    /// Whether the case passes by its golden, or `None` if no golden decides that.
    fn check_golden(&self, case: &Case, result: &mut CaseResult) -> Result<Option<bool>, HarnessError> {
        let Some((path, mode)) = self.golden_of(case) else { return Ok(None) };
        let golden = Golden::of(case, result.verdict, result.failure.as_ref(), &result.further, &result.expected);
        let status = golden::check(&path, case, result.snapshot.insert(golden), mode);
        Ok(result.set_golden_status(&path, status.map_err(|error| Infrastructure(error.to_string()))?, mode))
    }

    fn golden_of(&self, case: &Case) -> Option<(PathBuf, Mode)> {
        let (Role::Case, Some(Goldens { folder, mode })) = (&case.role, &self.goldens) else { return None };
        Some((golden::path(case, folder.as_deref()), *mode))
    }
}

impl Attempt<'_> {
    async fn run(mut self) -> Result<(), HarnessError> {
        let Runner { engine, toolbox, fetch, keep, .. } = self.runner;
        let engine = engine.as_ref().map_err(Clone::clone)?;
        let toolbox = &toolbox.keeping_releases_of(&self.rules.own_tools);
        self.rules.error.clone().map_or(Ok(()), Err)?;
        self.result.host = Some(engine.host().clone());
        let keep = *keep && !self.rules.is_auxiliary;
        mounts::check(self.case, &self.runner.allowed_mounts)?;
        self.evidence.enter("images and tools");
        let mut artifacts = engine.with_heartbeat(prepare::artifacts(engine, self.case, toolbox, *fetch)).await??;
        artifacts.gateway = engine.with_heartbeat(prepare::gateway(engine, self.case, keep, *fetch)).await??;
        self.result.set_tools(&artifacts.tools);

        let _turn = ports::take_turn(self.case).await?;
        let group = Group::new(keep);
        let ran = engine.with_heartbeat(self.run_on_nodes(engine, &artifacts, &group)).await;

        self.evidence.enter("teardown");
        // The next case may boot meanwhile, unless it could need this one's subnet to restore a checkpoint.
        drop(self.slot.take_if(|_| !self.checkpoints.may_serve(self.case)));
        if keep && !self.result.nodes.is_empty() {
            self.result.kept = self.result.nodes.iter().map(|node| format!("{}-{}", group.name(), node.name)).collect();
        } else if let Err(error) = engine.sweep(Sweep::Group(&group)).await {
            self.result.notes.push(format!("{error}; `kuberepro clean` will try again"));
        }
        ran?
    }

    async fn run_on_nodes(
        &mut self,
        engine: &Engine,
        artifacts: &CaseArtifacts,
        group: &Group,
    ) -> Result<(), HarnessError> {
        let Self { case, evidence, .. } = *self;
        evidence.enter("create");
        let network = &CaseNetwork::create(engine, case, group, kubeadm::preferred_subnet(case)).await?;
        let docker = DockerNodes::create(Environment { engine, case, artifacts, evidence, group, network }).await?;
        let (host, nodes) = (engine.host(), docker.nodes());
        let mut cluster = Cluster {
            case,
            host,
            artifacts,
            evidence,
            nodes,
            control_plane: None,
            has_image_cni: false,
            full: self.runner.full,
            notes: Vec::new(),
        };
        let runtime_units = cluster.nodes.iter().flat_map(|node| node.info().runtime.units.clone()).collect();
        let until = self.rules.until.map(|(lines, point)| Until::new(lines, point));
        let mut watch = Watch::new(case, runtime_units, self.runner.full, until);
        let sequenced = sequence::run(docker.boot(), &mut cluster, &mut self.checkpoints, &mut watch).await;

        evidence.enter("collect");
        let incomplete_log = docker.collect(cluster.admin()).await;
        docker.check_intact().await?;
        self.result.restored = self.checkpoints.was_restored();
        self.result.restore_failed = self.checkpoints.discard_if_suspect(&cluster);
        if self.result.restore_failed {
            return Err(Infrastructure("the checkpoint did not restore cleanly".to_owned()));
        }
        self.result.nodes = docker.facts();
        self.result.notes = docker.notes().chain(cluster.notes.drain(..)).unique().collect();
        self.result.console = dead_console(&evidence.logs());
        self.result.ports = docker.ports().to_vec();
        if let Some(server) = docker.api_server().filter(|_| group.is_kept()) {
            self.result.kubeconfig =
                kubeconfig::save(&cluster, group, server).await?.map(|path| path.display().to_string());
        }
        sequenced?;

        evidence.record_if_asked();
        self.judge(&mut watch, incomplete_log)?;
        if self.checkpoints.save(&mut cluster).await {
            storage::trim(engine).await;
        }
        self.result.notes.append(&mut cluster.notes);
        evidence.folder.write_error().map_or(Ok(()), |error| Err(Infrastructure(error.to_owned())))
    }

    fn judge(&mut self, watch: &mut Watch, incomplete_log: Option<String>) -> Result<(), HarnessError> {
        let judgement = watch.judge(&self.evidence.logs());
        // The missing part could have held the expected line, or one that must not show. It cannot undo a line that was seen.
        match incomplete_log {
            Some(reason) if judgement.verdict != Verdict::Reproduced || self.case.lacks().is_some() => {
                return Err(Infrastructure(reason));
            }
            note => self.result.notes.extend(note.into_iter().chain(self.rules.notes.clone())),
        }
        if judgement.verdict == Verdict::Error {
            return Err(Infrastructure(judgement.ended));
        }
        self.result.control_flaw = self.rules.flaw(&judgement);
        self.result.set_judgement(judgement);
        if let Some(report) = self.runner.against.as_ref().filter(|_| !self.rules.is_auxiliary) {
            let failures = watch.failures(&self.evidence.logs());
            self.result.against = Some(against::compare(report, self.case, self.result, failures));
        }
        Ok(())
    }
}

/// A folder's name that sorts by time.
pub fn unique_name() -> String {
    format!("{}-{:04x}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"), fastrand::u16(..))
}

/// The last lines from the console of a node that died.
fn dead_console(logs: &Logs) -> Vec<String> {
    let dead = logs.processes().find(|(_, process)| process.origin == Origin::Console && process.death.is_some());
    let lines: Vec<_> = dead.into_iter().flat_map(|(_, console)| console.messages()).collect();
    lines[lines.len().saturating_sub(CONSOLE_TAIL)..].iter().map(ToString::to_string).collect()
}
