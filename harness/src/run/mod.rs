//! Running one case, from its supplies to its golden.

mod against;
mod control;
mod drive;
mod masking;
mod result;
mod results;
mod retry;
mod skips;

use std::path::{Path, PathBuf};
use std::time::Instant;

pub use against::{Against, Report};
pub use result::{CaseResult, GoldenState, Standing, from_here};
pub use results::{CaseId, Results};
pub use skips::{Denied, Skips};

use control::Terms;
use tokio::task::JoinHandle;

use crate::cluster::{Checkpoints, Cluster, Supplies};
use crate::engine::{Engine, Group, Sweep};
use crate::evidence::{Evidence, Folder, Origin};
use crate::golden::{self, Golden, Mode};
use crate::image::Fetch;
use crate::obstacle::Obstacle;
use crate::plan::{Case, Role};
use crate::tools::Toolbox;
use crate::verdict::{Verdict, Watch};

const CONSOLE_TAIL: usize = 10;

pub struct Runner {
    /// Without an engine every case is an `error`, and is reported like any other.
    pub engine: Result<Engine, Obstacle>,
    pub toolbox: Toolbox,
    pub fetch: Fetch,
    /// Wait for every step to end, even when a component is in a crash loop.
    pub full: bool,
    /// Neither restore a checkpoint nor take one.
    pub cold: bool,
    pub keep: bool,
    pub out: PathBuf,
    /// `None` where the verdict alone is wanted.
    pub goldens: Option<Goldens>,
    pub skips: Skips,
    pub against: Option<Report>,
}

pub struct Goldens {
    pub folder: Option<PathBuf>,
    pub mode: Mode,
}

impl Runner {
    #[tracing::instrument(name = "case", skip_all, fields(name = case.label()))]
    pub async fn run(&self, case: &Case) -> CaseResult {
        let terms = self.terms_of(case).await.unwrap_or_else(Terms::unknown);
        self.run_on_terms(case, &terms).await.0
    }

    async fn run_on_terms(&self, case: &Case, terms: &Terms<'_>) -> (CaseResult, Option<Evidence>) {
        let first = self.run_with(case, terms, if self.cold { Checkpoints::Off } else { Checkpoints::Use }).await;
        if !first.0.restore_failed {
            return first;
        }
        let (mut result, evidence) = self.run_with(case, terms, Checkpoints::Renew).await;
        let earlier = first.0.evidence.display();
        result.notes.push(format!("a checkpoint did not restore cleanly, so the case ran again: see {earlier}"));
        (result, evidence)
    }

    async fn run_with(
        &self,
        case: &Case,
        terms: &Terms<'_>,
        checkpoints: Checkpoints,
    ) -> (CaseResult, Option<Evidence>) {
        let started = Instant::now();
        let mut result = CaseResult::new(case, evidence_path(&self.scenario_folder(&case.scenario), case));
        let evidence = Folder::create(result.evidence.clone()).map(Evidence::new);
        let evidence = evidence.map_err(Obstacle::broke(format!("create {}", result.evidence.display())));
        if let Ok(evidence) = &evidence {
            // What stays if this process is interrupted or killed.
            result.save(&evidence.folder);
        }
        let attempt = async {
            Box::pin(self.attempt(case, terms, checkpoints, &evidence.clone()?, &mut result)).await?;
            result.mask(case);
            self.check_golden(case, &mut result)
        };
        let by_golden = attempt.await.map_err(|obstacle| result.obstructed(obstacle)).unwrap_or_default();
        let skip = self.skips.of(case, self.golden_of(case).is_some_and(|(path, _)| path.exists()));
        result.conclude(case, started.elapsed(), by_golden, skip);
        result.timeline = evidence.as_ref().map(Evidence::moments).unwrap_or_default();
        result.mask(case);
        if let Ok(evidence) = &evidence {
            result.save(&evidence.folder);
        }
        (result, evidence.ok())
    }

    /// Gets a case's images and tools in the background. What goes wrong is left for its run to report.
    pub fn prepare(&self, case: &Case) -> JoinHandle<()> {
        let (engine, toolbox, fetch, case) = (self.engine.clone(), self.toolbox.clone(), self.fetch, case.clone());
        tokio::spawn(async move {
            if let Ok(engine) = engine {
                let _ = Supplies::gather(&engine, &case, &toolbox, fetch).await;
            }
        })
    }

    /// Where all that is saved of a scenario goes.
    pub fn scenario_folder(&self, scenario: &Path) -> PathBuf {
        self.out.join(crate::scenario::folder_name(scenario))
    }

    async fn attempt(
        &self,
        case: &Case,
        terms: &Terms<'_>,
        checkpoints: Checkpoints,
        evidence: &Evidence,
        result: &mut CaseResult,
    ) -> Result<(), Obstacle> {
        let engine = self.engine.as_ref().map_err(Clone::clone)?;
        terms.obstacle.clone().map_or(Ok(()), Err)?;
        result.host = Some(engine.host().clone());
        evidence.enter("images and tools");
        let supplies = engine.while_it_answers(Supplies::gather(engine, case, &self.toolbox, self.fetch)).await??;
        result.record_tools(&supplies.tools);

        let keep = self.keep && !terms.is_preliminary;
        let group = Group::new(keep);
        let outcome = async {
            evidence.enter("create");
            let mut cluster = Cluster::create(engine, case, &supplies, &group, evidence, checkpoints).await?;
            let mut watch = Watch::new(case, cluster.runtime_units(), self.full, terms.until());
            let driven = drive::drive(case, &mut cluster, &mut watch, evidence).await;
            evidence.enter("collect");
            let lost_log = cluster.collect().await;
            cluster.check_intact().await?;
            (result.restored, result.restore_failed) = (cluster.was_restored(), cluster.discard_doubtful_checkpoint());
            if result.restore_failed {
                return Err(Obstacle::Broke("the checkpoint did not restore cleanly".to_owned()));
            }
            (result.nodes, result.notes) = (cluster.facts(), std::mem::take(&mut cluster.notes));
            result.console = dead_console(evidence);
            driven?;
            evidence.record_if_asked();
            let judgement = watch.judge(&evidence.logs());
            // What is lost could have held the expected line, and cannot take back one that was seen.
            match lost_log {
                Some(lost) if judgement.verdict != Verdict::Reproduced => return Err(Obstacle::Broke(lost)),
                lost => result.notes.extend(lost.into_iter().chain(terms.notes.clone())),
            }
            if judgement.verdict == Verdict::Error {
                return Err(Obstacle::Broke(judgement.ended));
            }
            result.flaw = terms.flaw(&judgement);
            result.judged(judgement);
            if let Some(report) = self.against.as_ref().filter(|_| !terms.is_preliminary) {
                result.against = Some(report.compare(case, result, watch.failures(&evidence.logs()), &evidence.folder));
            }
            cluster.save_checkpoint().await;
            result.notes.append(&mut cluster.notes);
            evidence.folder.trouble().map_or(Ok(()), |trouble| Err(Obstacle::Broke(trouble.to_owned())))
        };
        let outcome = engine.while_it_answers(outcome).await.unwrap_or_else(|lost| Err(lost.into()));
        evidence.enter("teardown");

        if keep && !result.nodes.is_empty() {
            result.kept = result.nodes.iter().map(|node| format!("{}-{}", group.name(), node.name)).collect();
        } else if let Err(error) = engine.sweep(Sweep::Group(&group)).await {
            result.notes.push(format!("{error}; `kuberepro clean` will try again"));
        }
        outcome
    }

    /// Whether the golden lets the case pass, if it has a say.
    fn check_golden(&self, case: &Case, result: &mut CaseResult) -> Result<Option<bool>, Obstacle> {
        let Some((path, mode)) = self.golden_of(case) else { return Ok(None) };
        let golden = Golden::of(case, result.verdict, result.failure.as_ref(), &result.further, &result.expected);
        let status = golden::check(&path, case, result.snapshot.insert(golden), mode);
        Ok(result.compared(&path, status.map_err(|error| Obstacle::Broke(error.to_string()))?, mode))
    }

    fn golden_of(&self, case: &Case) -> Option<(PathBuf, Mode)> {
        let (Role::Case, Some(Goldens { folder, mode })) = (&case.role, &self.goldens) else { return None };
        Some((golden::path(case, folder.as_deref()), *mode))
    }
}

/// A new folder for every run, so that none overwrites another's evidence.
fn evidence_path(scenario_folder: &Path, case: &Case) -> PathBuf {
    let run = format!("{}-{:04x}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"), fastrand::u16(..));
    scenario_folder.join(&case.name).join(run)
}

/// The last lines from the console of a node that died.
fn dead_console(evidence: &Evidence) -> Vec<String> {
    let logs = evidence.logs();
    let dead = logs.lives().find(|(_, life)| life.origin == Origin::Console && life.death.is_some());
    let last_first = dead.into_iter().flat_map(|(_, life)| life.own_words().rev().take(CONSOLE_TAIL));
    let mut tail: Vec<_> = last_first.map(str::to_owned).collect();
    tail.reverse();
    tail
}
