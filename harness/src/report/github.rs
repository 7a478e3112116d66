//! Results for GitHub Actions: a step's summary, and annotations.

use super::grid::{Grid, Square, Table, grids};
use super::markdown::{code, fenced, table};
use super::{terminal, totals, warnings, word};
use crate::run::{CaseResult, Results, Standing};
use crate::triage::{one_line, printable};
use crate::workflow::annotation;

/// GitHub drops a summary of over 1 MiB whole.
const LONGEST_SUMMARY: usize = 900 << 10;

pub fn summary(results: &Results) -> String {
    let warnings = warnings(results).into_iter().map(|warning| format!("**Warning:** {}", code(&warning)));
    let troubles = results.cases.iter().filter(|it| it.standing.is_trouble()).map(|result| {
        let diff = result.diff.as_ref().map(|diff| format!("\n\n{}", fenced(diff.trim_end()))).unwrap_or_default();
        let (standing, label, details) = (word(result.standing), code(&result.label()), terminal::details(result));
        format!("### {standing} {label}: {}\n\n{}{diff}", result.verdict, fenced(details.trim_end()))
    });
    let (mut text, mut left_out) = (format!("## kuberepro: {}\n\n", totals(results)), false);
    for block in warnings.chain(grids(&results.cases).iter().map(grid)).chain(troubles) {
        if text.len() + block.len() > LONGEST_SUMMARY {
            left_out = true;
        } else {
            text += &format!("{}\n\n", block.trim_end());
        }
    }
    text + if left_out { "There is more than fits here: see the HTML report.\n" } else { "" }
}

fn grid(grid: &Grid) -> String {
    let verdict = |Square { standing, verdicts, .. }: &Square| match standing {
        Standing::Passed => format!("✅ {verdicts}"),
        Standing::Skipped => format!("⏭️ {verdicts}"),
        Standing::Failed | Standing::Broke => format!("❌ **{verdicts}**"),
    };
    let Table { rows, notes } = grid.table(verdict, code);
    notes.iter().fold(table(rows), |text, note| format!("{text}\n- {note}"))
}

/// One workflow command for each case that did not pass, and for each golden that has no case.
pub fn annotations(results: &Results) -> Vec<String> {
    let error = |result: &CaseResult| {
        let message = terminal::details(result) + &printable(result.diff.as_deref().unwrap_or_default());
        let title = one_line(&format!("{}: {}", result.label(), result.verdict));
        annotation("error", result.scenario.trim_start_matches("./"), &title, message.trim_end())
    };
    let orphan =
        |path: &String| annotation("warning", path, "A golden with no case", "Delete it, or restore its case.");
    let errors = results.cases.iter().filter(|result| result.standing.is_trouble()).map(error);
    errors.chain(results.orphans.iter().map(orphan)).collect()
}
