//! The wording that every format shares.

use itertools::Itertools;
use kuberepro_engine::Command;
use kuberepro_triage::{one_line, printable};

use crate::artifacts::image::Binaries;
use crate::judge::verdict::Verdict;
use crate::runner::{CaseResult, Outcome, Results};

const FRAMES_SHOWN: usize = 12;

/// The number of cases with each outcome.
pub fn tally(cases: &[CaseResult]) -> String {
    let count = |outcome| cases.iter().filter(|case| case.outcome == outcome).count();
    let [passed, failed, skipped, errored] =
        [Outcome::Passed, Outcome::Failed, Outcome::Skipped, Outcome::Errored].map(count);
    let errored = if errored > 0 { format!(", {errored} could not be judged") } else { String::new() };
    format!("{passed} passed, {failed} failed, {skipped} skipped{errored}")
}

/// The tally, with the number of cases that did not run.
pub fn totals(results: &Results) -> String {
    let not_run = if results.not_run > 0 { format!(", {} not run", results.not_run) } else { String::new() };
    tally(&results.cases) + &not_run
}

/// How many of a case's runs had a verdict.
pub fn frequency(verdict: Verdict, count: usize, runs: usize) -> String {
    if runs == 1 { verdict.to_string() } else { format!("{verdict} {count} of {runs}") }
}

/// The ways in which these results are incomplete.
pub fn gaps(results: &Results) -> Vec<String> {
    const MAX_NAMED: usize = 5;
    let mut gaps =
        Vec::from_iter(results.missing_shards.iter().map(|shard| format!("the results of shard {shard} are missing")));
    if results.superseded {
        gaps.push("the latest run has no results: it was stopped, or its input was invalid".to_owned());
    }
    if results.not_run > 0 {
        let more = results.unfinished.len().saturating_sub(MAX_NAMED);
        let mut names = results.unfinished.iter().take(MAX_NAMED).map(|id| one_line(&id.label())).collect_vec();
        names.extend((more > 0).then(|| format!("and {more} more")));
        let names = if names.is_empty() { String::new() } else { format!(": {}", names.join(", ")) };
        gaps.push(format!("not every case ran to its end{names}"));
    }
    gaps
}

/// Warnings about the run as a whole.
pub fn warnings(results: &Results) -> Vec<String> {
    let orphans = results.orphans.iter().map(|path| format!("no case has the golden {}", printable(path)));
    gaps(results).into_iter().chain(orphans).collect()
}

/// The details of a case, as pairs of a heading and its text.
pub fn rows(result: &CaseResult) -> Vec<(&'static str, String)> {
    let mut rows = vec![("why", result.reason.clone())];
    if let Some(failure) = &result.failure {
        let node = result.failed_node.as_deref().unwrap_or_default();
        rows.push(("failure", format!("{} on {node}: {}", failure.component, failure.logged)));
        rows.push(("frames", failure.own_frames().iter().take(FRAMES_SHOWN).join("\n")));
        if let Some(cause) = failure.cause {
            rows.extend([("cause", cause.explanation.to_string()), ("fix", cause.fix.to_string())]);
        }
    }
    let is_shown = |line: &str| result.failure.as_ref().is_some_and(|failure| failure.logged == line);
    let stall = result.stall.as_ref().filter(|stall| !is_shown(&stall.line));
    rows.extend(stall.map(|stall| ("stall", format!("{} on {}: {}", stall.log, stall.node, stall.line))));
    rows.push(("also", result.further.iter().map(|error| &error.logged).join("\n")));
    if matches!(result.verdict, Verdict::FailedDifferently | Verdict::NotReproduced) && !result.control {
        rows.push(("not seen", result.missing.join("\n")));
    }
    rows.push(("console", result.console.join("\n")));
    let unusual = result.nodes.iter().filter_map(|node| {
        let binaries = node.binaries.filter(|binaries| *binaries != Binaries::CondaForge)?;
        Some(format!("{} has {binaries} binaries", node.image))
    });
    rows.push(("image", unusual.unique().join("\n")));
    rows.extend(result.restored.then(|| ("note", "`init` was restored from a checkpoint; --cold runs it".to_owned())));
    rows.extend(result.notes.iter().map(|note| ("note", note.clone())));
    rows.extend(result.golden_note.clone().map(|note| ("golden", note)));
    if result.timeline.len() > 1 {
        rows.push(("evidence", result.evidence.display().to_string()));
    }
    rows.extend(result.kept.iter().map(|container| ("kept", format!("kuberepro shell {container}"))));
    rows.extend(
        result
            .kubeconfig
            .iter()
            .map(|path| ("kept", Command::new(["kubectl", "--kubeconfig", path, "get", "nodes"]).to_string())),
    );
    let open_ports = result.ports.iter().filter(|_| !result.kept.is_empty());
    rows.extend(
        open_ports.map(|it| ("port", format!("{} port {} of {} is at {}", it.protocol, it.port, it.node, it.address))),
    );
    rows.into_iter().filter(|(_, text)| !text.is_empty()).map(|(name, text)| (name, printable(&text).into())).collect()
}

pub fn status(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Passed => "PASS",
        Outcome::Failed => "FAIL",
        Outcome::Skipped => "SKIP",
        Outcome::Errored => "ERROR",
    }
}
