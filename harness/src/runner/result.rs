//! The result of one case. It is the JSON of `run --json`, and `case.json` in the evidence.

use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexMap;
use kuberepro_engine::Host;
use kuberepro_scenario::Version;
use kuberepro_scenario::plan::{self, Case, Role};
use kuberepro_triage::Failure;
use serde::{Deserialize, Serialize, Serializer};

use super::skips::Skip;
use crate::artifacts::tools::Tool;
use crate::cluster::NodeFacts;
use crate::cluster::ports::PortFacts;
use crate::evidence::Moment;
use crate::judge::golden::{Excerpt, Golden, Mode, Saved, Status, real_place};
use crate::judge::verdict::{FailurePoint, Judgement, StallFacts, Verdict};
use crate::support::error::HarnessError;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CaseResult {
    pub scenario: String,
    pub case: String,
    pub values: IndexMap<String, String>,
    pub verdict: Verdict,
    pub golden: Option<GoldenState>,
    pub failure: Option<Failure>,
    #[serde(serialize_with = "as_text")]
    pub evidence: PathBuf,
    pub seconds: f64,

    pub title: String,
    pub control: bool,
    pub passed: bool,
    #[serde(rename = "standing")]
    pub outcome: Outcome,
    /// Why the case ended, was skipped or is an `error`.
    pub reason: String,
    /// The node whose log holds the failure.
    pub failed_node: Option<String>,
    /// The other errors that the failed step or component ended with.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub further: Vec<Failure>,
    /// What kept the case from going on, if nothing that it could have waited for was left.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stall: Option<StallFacts>,
    pub expected: Vec<String>,
    pub missing: Vec<String>,
    /// How it compares with its golden, in words.
    pub golden_note: Option<String>,
    /// From the golden to this result.
    pub diff: Option<String>,
    /// This result as its golden would hold it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<Golden>,
    /// Whether it was skipped, and `--allow-skip` names it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub skip_allowed: bool,
    /// The last lines from the console of a node that died.
    pub console: Vec<String>,
    pub notes: Vec<String>,
    /// The containers that `--keep` left.
    pub kept: Vec<String>,
    /// The file with which the host reaches the cluster that `--keep` left.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kubeconfig: Option<String>,
    /// The nodes' ports that the host could reach.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ports: Vec<PortFacts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<ReportComparison>,
    /// Whether a checkpoint replaced its `kubeadm init`.
    pub restored: bool,
    #[serde(skip)]
    pub(super) restore_failed: bool,
    /// Where it failed.
    #[serde(skip)]
    pub point: Option<FailurePoint>,
    /// Why a control does not pass although nothing broke in it.
    #[serde(skip)]
    pub(super) control_flaw: Option<String>,
    pub timeline: Vec<Moment>,
    pub nodes: Vec<NodeFacts>,
    pub tools: Vec<ToolFacts>,
    pub host: Option<Host>,
}

/// How a case counts towards the outcome of its run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Passed,
    Skipped,
    Failed,
    #[default]
    #[serde(rename = "broke")]
    Errored,
}

impl Outcome {
    pub fn is_failure(self) -> bool {
        self >= Self::Failed
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GoldenState {
    Match,
    Differs,
    New,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ToolFacts {
    pub name: String,
    /// `None` for a binary that was given by path.
    pub release: Option<Version>,
    pub sha256: String,
}

/// How a case compares with the report of `--against`.
#[derive(Clone, Serialize, Deserialize)]
pub struct ReportComparison {
    /// `same`, `different` or `symptom-only`.
    pub outcome: String,
    /// Whether the run showed the report's failure, or one that would show as its symptom.
    pub agrees: bool,
    #[serde(serialize_with = "as_text")]
    pub comment: PathBuf,
    #[serde(skip)]
    pub side_by_side: String,
    /// The failures that were compared: the report's, and the run's.
    #[serde(skip)]
    pub failures: [Option<Failure>; 2],
}

impl ReportComparison {
    pub(super) const SAME: &str = "same";

    pub fn is_same(&self) -> bool {
        self.outcome == Self::SAME
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CaseId {
    pub scenario: String,
    pub case: String,
}

impl CaseId {
    pub fn of(case: &Case) -> Self {
        Self { scenario: case.scenario.display().to_string(), case: case.name.clone() }
    }

    pub fn label(&self) -> String {
        plan::label(&self.scenario, &self.case)
    }

    pub(super) fn key(&self) -> Key {
        (real_place(Path::new(&self.scenario)), self.case.clone())
    }
}

/// Identifies a case, however the path of its scenario was spelt.
pub(super) type Key = (PathBuf, String);

fn as_text<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

/// A path as it reads from the working directory, if it lies below it.
pub fn from_here(path: &Path) -> String {
    path.strip_prefix(std::env::current_dir().unwrap_or_default()).unwrap_or(path).display().to_string()
}

impl CaseResult {
    /// An `error`, until the case has shown otherwise.
    pub(super) fn new(case: &Case, evidence: PathBuf) -> Self {
        Self {
            scenario: case.scenario.display().to_string(),
            case: case.name.clone(),
            values: case.values.clone(),
            evidence,
            title: case.title.clone(),
            control: matches!(case.role, Role::Control { .. }),
            reason: "the run was interrupted before this case had ended".to_owned(),
            ..Self::default()
        }
    }

    pub fn label(&self) -> String {
        plan::label(&self.scenario, &self.case)
    }

    /// Whether both failed in the same way.
    pub fn fails_like(&self, other: &Self) -> bool {
        let failure = |run: &Self| run.failure.as_ref().map(|failure| (failure.signature, failure.component.clone()));
        (self.verdict, failure(self)) == (other.verdict, failure(other))
    }

    pub fn id(&self) -> CaseId {
        CaseId { scenario: self.scenario.clone(), case: self.case.clone() }
    }

    /// Removes the case's own secrets, before any golden, report or file is made of this.
    pub(super) fn redact(&mut self, case: &Case) {
        let lines = [&mut self.expected, &mut self.missing, &mut self.console, &mut self.notes].into_iter().flatten();
        let failures = self.failure.iter_mut().chain(&mut self.further);
        let messages = failures.flat_map(|failure| [&mut failure.message, &mut failure.logged, &mut failure.detail]);
        let phases = self.timeline.iter_mut().map(|moment| &mut moment.name);
        let lines = lines.chain(self.stall.iter_mut().map(|stall| &mut stall.line));
        lines.chain(messages).chain(phases).chain([&mut self.reason]).for_each(|text| case.secrets.redact(text));
    }

    pub(super) fn set_tools(&mut self, tools: &[Tool]) {
        let facts =
            |tool: &Tool| ToolFacts { name: tool.name.clone(), release: tool.release, sha256: tool.sha256.clone() };
        self.tools = tools.iter().map(facts).collect();
    }

    pub(super) fn set_judgement(&mut self, judgement: Judgement) {
        let Judgement { verdict, failure, node, ended, expected, missing, point, further, stall, .. } = judgement;
        (self.verdict, self.failure, self.failed_node) = (verdict, failure, node);
        (self.reason, self.expected, self.missing) = (self.control_flaw.clone().unwrap_or(ended), expected, missing);
        (self.point, self.further, self.stall) = (point, further, stall);
    }

    pub(super) fn set_error(&mut self, error: HarnessError) {
        (self.verdict, self.reason) = match error {
            HarnessError::Unavailable(reason) => (Verdict::Skipped, reason),
            HarnessError::Infrastructure(reason) => (Verdict::Error, reason),
        };
    }

    /// Whether the case passes, which with no golden is for `finish` to decide.
    pub(super) fn set_golden_status(&mut self, path: &Path, status: Status, mode: Mode) -> Option<bool> {
        let (shown, may_write) = (from_here(path), mode != Mode::ReadOnly);
        let (state, passes, note) = match status {
            Status::Match => (GoldenState::Match, Some(true), format!("matches {shown}")),
            Status::MatchInOldFormat => {
                (GoldenState::Match, Some(true), format!("matches {shown}, in format 1; `run --accept` updates it"))
            }
            Status::Accepted { flip } => {
                let flip = flip.map(|flip| format!(": {flip}")).unwrap_or_default();
                (GoldenState::Match, Some(true), format!("accepted as {shown}{flip}"))
            }
            Status::New if may_write => {
                (GoldenState::New, None, format!("none yet; `kuberepro accept` makes this result {shown}"))
            }
            Status::New => {
                (GoldenState::New, Some(false), format!("CI requires {shown}; make it with `kuberepro run --accept`"))
            }
            Status::Differs { diff } => {
                self.diff = Some(diff);
                let hint = if may_write { "; see `kuberepro review`" } else { "" };
                (GoldenState::Differs, Some(false), format!("differs from {shown}{hint}"))
            }
            Status::Refused { reason } => {
                let state = if path.exists() { GoldenState::Differs } else { GoldenState::New };
                (state, Some(false), format!("not written: {reason}"))
            }
        };
        (self.golden, self.golden_note) = (Some(state), Some(note));
        passes
    }

    pub(super) fn finish(&mut self, case: &Case, took: Duration, passes_golden: Option<bool>, skip: Skip) {
        self.seconds = took.as_millis() as f64 / 1000.0;
        let wanted = if case.expect.is_some() && !self.control { Verdict::Reproduced } else { Verdict::NotReproduced };
        self.passed = passes_golden.unwrap_or(self.verdict == wanted && self.control_flaw.is_none());
        self.skip_allowed = matches!((self.verdict, &skip), (Verdict::Skipped, Skip::Allowed));
        self.outcome = match (self.verdict, skip) {
            (Verdict::Skipped, Skip::Denied(why)) => {
                self.notes.push(why.to_owned());
                Outcome::Failed
            }
            (Verdict::Skipped, _) => Outcome::Skipped,
            (Verdict::Error, _) => Outcome::Errored,
            _ if self.passed => Outcome::Passed,
            _ => Outcome::Failed,
        };
    }

    /// What there is to accept. A control has nothing, and nor has a case whose skip was tolerated.
    pub fn saved(&self) -> Option<Saved<'_>> {
        let snapshot = self.snapshot.clone().filter(|snapshot| snapshot.verdict == self.verdict);
        let is_format_1 = snapshot.is_none();
        let golden = snapshot.unwrap_or_else(|| Golden {
            verdict: self.verdict,
            failure: self.failure.as_ref().map(Excerpt::of),
            expected: self.expected.clone(),
            further: Default::default(),
        });
        let Self { scenario, case, title, .. } = self;
        let can_be_accepted = self.golden.is_some() || !self.control && self.outcome.is_failure();
        can_be_accepted.then_some(Saved { scenario, case, title, golden, is_format_1 })
    }
}
