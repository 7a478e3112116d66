//! Comparing a case's result with the bug report that it is meant to confirm.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::CaseResult;
use crate::evidence::Folder;
use crate::plan::Case;
use crate::triage::{Comparison, Context, Failure, Outcome, Triage};

const COMMENT: &str = "comment.md";
const INSTALLERS: [&str; 4] = ["kubeadm", "kind", "minikube", "yurtadm"];

pub struct Report {
    pub triage: Triage,
    /// The command that repeats this run, for the comment.
    pub command: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Against {
    /// `same`, `different` or `symptom-only`.
    pub outcome: String,
    /// Whether the run showed the report's failure, or one that would show as its symptom.
    pub agrees: bool,
    #[serde(serialize_with = "super::result::as_text")]
    pub comment: PathBuf,
    #[serde(skip)]
    pub side_by_side: String,
}

impl Report {
    /// `failures` are those that belong to what broke in the run. It also saves the comment in the evidence folder.
    pub(super) fn compare(&self, case: &Case, result: &CaseResult, failures: Vec<Failure>, folder: &Folder) -> Against {
        let run = Triage { failures, ..Triage::default() };
        let mut comparison = Comparison::new(&self.triage, result.failure.as_ref(), &run);
        // An installer that has done its work tells no symptom, whatever breaks afterwards.
        let is_installers = self.triage.decisive().is_some_and(|it| INSTALLERS.contains(&it.component.as_str()));
        let failed_to_come_up = result.point.is_some_and(|it| it.step_failed && case.steps[it.step].action.brings_up());
        if let Outcome::SymptomOnly { consistent } = &mut comparison.outcome {
            *consistent &= failed_to_come_up || !is_installers || run.failures.iter().any(|it| self.shows(it));
        }

        let nodes = result.nodes.iter().map(|node| format!("{} with {}", node.image, node.runtime));
        let tools = result.tools.iter().map(|tool| match tool.release {
            Some(release) => format!("{} {release}", tool.name),
            None => format!("{} (own build)", tool.name),
        });
        let versions = Vec::from_iter(nodes.chain(tools).collect::<indexmap::IndexSet<_>>()).join(", ");
        let verdict = result.verdict.to_string();
        let context = Context {
            title: &result.title,
            case: &result.case,
            verdict: &verdict,
            versions: &versions,
            command: &self.command,
        };
        folder.save(COMMENT, &comparison.markdown(&context));

        let (outcome, agrees) = match comparison.outcome {
            Outcome::Same => ("same", true),
            Outcome::SymptomOnly { consistent } => ("symptom-only", consistent),
            Outcome::Different | Outcome::NoFailure => ("different", false),
        };
        Against {
            outcome: outcome.to_owned(),
            agrees,
            comment: folder.path().join(COMMENT),
            side_by_side: comparison.side_by_side(),
        }
    }

    fn shows(&self, failure: &Failure) -> bool {
        self.triage.decisive().is_some_and(|reported| reported.signature == failure.signature)
    }
}
