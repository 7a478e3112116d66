//! Results, for a terminal and for CI.

pub mod bisect;
pub mod github;
mod grid;
pub mod html;
pub mod junit;
mod markdown;
pub mod terminal;

use crate::run::{CaseResult, Results, Standing};
use crate::triage::{Failure, one_line, printable};
use crate::verdict::Verdict;

const FRAMES_SHOWN: usize = 12;

/// How many of the cases stand how.
pub fn tally(cases: &[CaseResult]) -> String {
    let count = |standing| cases.iter().filter(|case| case.standing == standing).count();
    let [passed, failed, skipped, broke] =
        [Standing::Passed, Standing::Failed, Standing::Skipped, Standing::Broke].map(count);
    let broke = if broke > 0 { format!(", {broke} could not be judged") } else { String::new() };
    format!("{passed} passed, {failed} failed, {skipped} skipped{broke}")
}

/// A sentence on the whole run.
fn totals(results: &Results) -> String {
    let not_run = if results.not_run > 0 { format!(", {} not run", results.not_run) } else { String::new() };
    tally(&results.cases) + &not_run
}

/// Why these results are not those of a whole run.
pub fn gaps(results: &Results) -> Vec<String> {
    const NAMED: usize = 5;
    let mut gaps =
        Vec::from_iter(results.missing_shards.iter().map(|it| format!("the results of shard {it} are missing")));
    if results.superseded {
        gaps.push("the latest run has no results: it was stopped, or refused its input".to_owned());
    }
    if results.not_run > 0 {
        let mut names: Vec<_> = results.unfinished.iter().take(NAMED).map(|id| one_line(&id.label())).collect();
        names.extend(results.unfinished.get(NAMED).map(|_| format!("and {} more", results.unfinished.len() - NAMED)));
        let names = if names.is_empty() { String::new() } else { format!(": {}", names.join(", ")) };
        gaps.push(format!("not every case ran to its end{names}"));
    }
    gaps
}

/// What a reader should know of the run, besides its cases.
fn warnings(results: &Results) -> Vec<String> {
    let orphans = results.orphans.iter().map(|path| format!("no case has the golden {}", printable(path)));
    gaps(results).into_iter().chain(orphans).collect()
}

/// What there is to say of a case, as headings and texts.
fn rows(result: &CaseResult) -> Vec<(&'static str, String)> {
    let mut rows = vec![("why", result.reason.clone())];
    if let Some(failure) = &result.failure {
        rows.extend(failure_rows(failure, result.failed_node.as_deref().unwrap_or_default()));
    }
    rows.push(("also", result.further.iter().map(|it| it.logged.as_str()).collect::<Vec<_>>().join("\n")));
    if matches!(result.verdict, Verdict::FailedDifferently | Verdict::NotReproduced) && !result.control {
        rows.push(("not seen", result.missing.join("\n")));
    }
    rows.push(("console", result.console.join("\n")));
    rows.extend(result.restored.then(|| ("note", "`init` was restored from a checkpoint; --cold runs it".to_owned())));
    rows.extend(result.notes.iter().map(|note| ("note", note.clone())));
    rows.extend(result.golden_note.clone().map(|note| ("golden", note)));
    if result.timeline.len() > 1 {
        rows.push(("evidence", result.evidence.display().to_string()));
    }
    rows.extend(result.kept.iter().map(|container| ("kept", format!("kuberepro shell {container}"))));
    rows.into_iter().filter(|(_, text)| !text.is_empty()).map(|(name, text)| (name, printable(&text).into())).collect()
}

fn failure_rows(failure: &Failure, node: &str) -> Vec<(&'static str, String)> {
    let frames = failure.own_frames();
    let mut rows = vec![
        ("failure", format!("{} on {node}: {}", failure.component, failure.logged)),
        ("frames", frames[..frames.len().min(FRAMES_SHOWN)].join("\n")),
    ];
    if let Some(cause) = failure.cause {
        rows.extend([("cause", cause.explanation.to_string()), ("fix", cause.fix.to_string())]);
    }
    rows
}

fn word(standing: Standing) -> &'static str {
    match standing {
        Standing::Passed => "PASS",
        Standing::Failed => "FAIL",
        Standing::Skipped => "SKIP",
        Standing::Broke => "ERROR",
    }
}
