//! Running cases: one from its artifacts to its golden, and many at once.

mod against;
mod attempt;
pub mod bisect;
mod control;
mod failed;
pub mod kubeconfig;
mod prepare;
mod result;
mod results;
mod sequence;
mod skips;
mod suite;

use std::path::{Path, PathBuf};

pub use against::Conclusion;
pub use attempt::unique_name;
use control::ControlRules;
use kuberepro_engine::Engine;
use kuberepro_scenario::plan::Case;
use kuberepro_triage::Triage;
pub use result::{CaseId, CaseResult, GoldenState, Outcome, from_here};
pub use results::Results;
pub use skips::{Denied, Skips};
pub use suite::{Finished, Schedule};
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;

use crate::artifacts::image::Fetch;
use crate::artifacts::tools::Toolbox;
use crate::evidence::Evidence;
use crate::installers::kubeadm::CheckpointMode;
use crate::judge::golden::Mode;
use crate::judge::verdict::Verdict;
use crate::support::error::HarnessError;

pub struct Runner {
    /// Without an engine every case is an `error`, and is reported like any other.
    pub engine: Result<Engine, HarnessError>,
    pub toolbox: Toolbox,
    pub fetch: Fetch,
    /// Wait for every step to end, even when a component is in a crash loop or the step has stalled.
    pub full: bool,
    /// Neither restore a checkpoint nor take one.
    pub cold: bool,
    pub keep: bool,
    /// The paths of the host, outside a scenario's folder, below which a node may have a mount.
    pub allowed_mounts: Vec<PathBuf>,
    pub out: PathBuf,
    /// `None` where only the verdict is wanted.
    pub goldens: Option<Goldens>,
    pub skips: Skips,
    /// The bug report that each case is compared with.
    pub against: Option<Triage>,
    /// One permit for each case that may run at once. There is one until a suite or a bisect adds more.
    pub slots: Semaphore,
}

pub struct Goldens {
    pub folder: Option<PathBuf>,
    pub mode: Mode,
}

impl Runner {
    pub async fn run(&self, case: &Case) -> CaseResult {
        self.run_for_evidence(case).await.0
    }

    #[tracing::instrument(name = "case", skip_all, fields(name = case.label()))]
    async fn run_for_evidence(&self, case: &Case) -> (CaseResult, Option<Evidence>) {
        let rules = self.control_rules(case).await;
        self.run_with_rules(case, &rules).await
    }

    /// Fetches a case's images and tools in the background, and says whether it could. If not, the case's own run says why.
    pub fn prepare(&self, case: &Case) -> JoinHandle<bool> {
        let (engine, toolbox, fetch, case) = (self.engine.clone(), self.toolbox.clone(), self.fetch, case.clone());
        tokio::spawn(async move {
            let Ok(engine) = engine else { return false };
            prepare::artifacts(&engine, &case, &toolbox, fetch).await.is_ok()
        })
    }

    /// Where all that is saved of a scenario goes.
    pub fn scenario_folder(&self, scenario: &Path) -> PathBuf {
        self.out.join(kuberepro_scenario::folder_name(scenario))
    }

    /// For a control, runs its cases until one reproduces, to learn where that one fails.
    async fn control_rules<'a>(&self, control: &'a Case) -> ControlRules<'a> {
        let mut rules = ControlRules::default();
        for case in control::cases_to_run_first(control) {
            let preliminary = ControlRules { is_auxiliary: true, ..ControlRules::default() };
            let (result, evidence) = self.run_with_rules(&case, &preliminary).await;
            rules = ControlRules::learn(control, &case, &result, evidence.as_ref());
            if rules.error.is_some() || (result.verdict == Verdict::Reproduced && result.point.is_some()) {
                break;
            }
        }
        rules
    }

    /// A case whose checkpoint may have changed its result runs a second time, with a real `init`.
    async fn run_with_rules(&self, case: &Case, rules: &ControlRules<'_>) -> (CaseResult, Option<Evidence>) {
        let first = self.attempt(case, rules, if self.cold { CheckpointMode::Off } else { CheckpointMode::Use }).await;
        if !first.0.restore_failed {
            return first;
        }
        let (mut result, evidence) = self.attempt(case, rules, CheckpointMode::Renew).await;
        let earlier = first.0.evidence.display();
        result.notes.push(format!("a checkpoint did not restore cleanly, so the case ran again: see {earlier}"));
        (result, evidence)
    }
}
