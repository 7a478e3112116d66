//! What became of one case. It is the JSON of `run --json`, and `case.json` in the evidence.

use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize, Serializer};

use super::skips::Skip;
use super::{Against, CaseId};
use crate::cluster::NodeFacts;
use crate::engine::Host;
use crate::evidence::{Folder, Moment};
use crate::golden::{Excerpt, Golden, Mode, Saved, Status};
use crate::obstacle::Obstacle;
use crate::plan::{self, Case, Role};
use crate::tools::Tool;
use crate::triage::Failure;
use crate::verdict::{FailurePoint, Judgement, Verdict};
use crate::version::Version;

#[derive(Clone, Serialize, Deserialize)]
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
    pub standing: Standing,
    /// Why the case ended, was skipped or broke.
    pub reason: String,
    /// The node whose log holds the failure.
    pub failed_node: Option<String>,
    /// The other errors that what failed ended with.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub further: Vec<Failure>,
    pub expected: Vec<String>,
    pub missing: Vec<String>,
    /// What became of the golden, in words.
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Against>,
    /// Whether a checkpoint stood in for its `kubeadm init`.
    pub restored: bool,
    #[serde(skip)]
    pub(super) restore_failed: bool,
    /// Where it failed.
    #[serde(skip)]
    pub point: Option<FailurePoint>,
    /// Why a control does not pass although nothing broke in it.
    #[serde(skip)]
    pub(super) flaw: Option<String>,
    pub timeline: Vec<Moment>,
    pub nodes: Vec<NodeFacts>,
    pub tools: Vec<ToolFacts>,
    pub host: Option<Host>,
}

/// How a case counts towards the outcome of its run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Passed,
    Skipped,
    Failed,
    Broke,
}

impl Standing {
    pub fn is_trouble(self) -> bool {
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

pub(super) fn as_text<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

/// A path as it reads from the working directory, if it lies below it.
pub fn from_here(path: &Path) -> String {
    path.strip_prefix(std::env::current_dir().unwrap_or_default()).unwrap_or(path).display().to_string()
}

impl CaseResult {
    pub(super) fn new(case: &Case, evidence: PathBuf) -> Self {
        Self {
            scenario: case.scenario.display().to_string(),
            case: case.name.clone(),
            values: case.values.clone(),
            verdict: Verdict::Error,
            golden: None,
            failure: None,
            evidence,
            seconds: 0.0,
            title: case.title.clone(),
            control: matches!(case.role, Role::Control { .. }),
            passed: false,
            standing: Standing::Broke,
            reason: "the run was interrupted before this case had ended".to_owned(),
            failed_node: None,
            further: Vec::new(),
            expected: Vec::new(),
            missing: Vec::new(),
            golden_note: None,
            diff: None,
            snapshot: None,
            skip_allowed: false,
            console: Vec::new(),
            notes: Vec::new(),
            kept: Vec::new(),
            against: None,
            restored: false,
            restore_failed: false,
            point: None,
            flaw: None,
            timeline: Vec::new(),
            nodes: Vec::new(),
            tools: Vec::new(),
            host: None,
        }
    }

    pub fn label(&self) -> String {
        plan::label(&self.scenario, &self.case)
    }

    /// Whether both failed in one way.
    pub fn fails_like(&self, other: &Self) -> bool {
        let failure = |run: &Self| run.failure.as_ref().map(|it| (it.signature, it.component.clone()));
        (self.verdict, failure(self)) == (other.verdict, failure(other))
    }

    pub fn id(&self) -> CaseId {
        CaseId { scenario: self.scenario.clone(), case: self.case.clone() }
    }

    pub(super) fn save(&self, folder: &Folder) {
        folder.save_json("case.json", self);
    }

    pub(super) fn record_tools(&mut self, tools: &[Tool]) {
        let facts =
            |tool: &Tool| ToolFacts { name: tool.name.clone(), release: tool.release, sha256: tool.sha256.clone() };
        self.tools = tools.iter().map(facts).collect();
    }

    pub(super) fn judged(&mut self, judgement: Judgement) {
        let Judgement { verdict, failure, node, ended, expected, missing, point, further, .. } = judgement;
        (self.verdict, self.failure, self.failed_node) = (verdict, failure, node);
        (self.reason, self.expected, self.missing) = (self.flaw.clone().unwrap_or(ended), expected, missing);
        (self.point, self.further) = (point, further);
    }

    pub(super) fn obstructed(&mut self, obstacle: Obstacle) {
        (self.verdict, self.reason) = match obstacle {
            Obstacle::Unavailable(reason) => (Verdict::Skipped, reason),
            Obstacle::Broke(reason) => (Verdict::Error, reason),
        };
    }

    /// Whether the case passes, which with no golden is for `conclude` to say.
    pub(super) fn compared(&mut self, path: &Path, status: Status, mode: Mode) -> Option<bool> {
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

    pub(super) fn conclude(&mut self, case: &Case, took: Duration, by_golden: Option<bool>, skip: Skip) {
        self.seconds = took.as_millis() as f64 / 1000.0;
        let wanted = if case.expect.is_some() && !self.control { Verdict::Reproduced } else { Verdict::NotReproduced };
        self.passed = by_golden.unwrap_or(self.verdict == wanted && self.flaw.is_none());
        self.skip_allowed = matches!((self.verdict, &skip), (Verdict::Skipped, Skip::Allowed));
        self.standing = match (self.verdict, skip) {
            (Verdict::Skipped, Skip::Denied(why)) => {
                self.notes.push(why.to_owned());
                Standing::Failed
            }
            (Verdict::Skipped, _) => Standing::Skipped,
            (Verdict::Error, _) => Standing::Broke,
            _ if self.passed => Standing::Passed,
            _ => Standing::Failed,
        };
    }

    /// What there is to accept. A control has nothing, nor has a case that could be skipped and was.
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
        (self.golden.is_some() || !self.control && self.standing.is_trouble()).then_some(Saved {
            scenario,
            case,
            title,
            golden,
            is_format_1,
        })
    }
}
