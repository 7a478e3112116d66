//! Results as people read them.

use console::{Alignment, StyledObject, measure_text_width, pad_str, style};

use super::grid::{Grid, Table, grids};
use super::{rows, totals, warnings, word};
use crate::golden;
use crate::run::{CaseResult, Results, Standing};
use crate::triage::{one_line, printable};

const MARGIN: usize = 11;

/// With `timeline`, it also says where the time went.
pub fn case(result: &CaseResult, timeline: bool) -> String {
    let (label, verdict) = (one_line(&result.label()), style(result.verdict).bold());
    let mut text = format!("{:5} {label}: {verdict} in {:.1} s\n", painted(result.standing), result.seconds);
    text.push_str(&details(result));
    if let Some(diff) = &result.diff {
        text.push_str(&row("", &golden::coloured(&printable(diff))));
    }
    if timeline {
        let phases = result.timeline.iter().map(|moment| match moment.seconds {
            Some(seconds) => format!("{seconds:6.2} s  {}\n", one_line(&moment.name)),
            None => format!("{:10}{} at {:.2} s\n", "", one_line(&moment.name), moment.at),
        });
        text.push_str(&row("time", &phases.collect::<String>()));
    }
    if let Some(against) = &result.against {
        let comment = against.comment.display();
        text.push_str(&format!("\n{}\nA comment for the issue is in {comment}\n", against.side_by_side.trim_end()));
    }
    text
}

/// All but the first line and the golden's diff, in plain text.
pub(super) fn details(result: &CaseResult) -> String {
    rows(result).iter().map(|(heading, body)| row(heading, body)).collect()
}

pub(super) fn row(heading: &str, body: &str) -> String {
    let headings = std::iter::once(heading).chain(std::iter::repeat(""));
    headings.zip(body.lines()).map(|(heading, line)| format!("  {heading:0$}{line}\n", MARGIN - 2)).collect()
}

fn painted(standing: Standing) -> StyledObject<&'static str> {
    let word = style(word(standing)).bold();
    match standing {
        Standing::Passed => word.green(),
        Standing::Skipped => word.yellow(),
        Standing::Failed | Standing::Broke => word.red(),
    }
}

/// The grid of verdicts, unless there is only one, and the totals.
pub fn summary(results: &Results) -> String {
    let grids = if results.cases.len() > 1 { grids(&results.cases) } else { Vec::new() };
    let warnings = warnings(results).into_iter().map(|warning| format!("warning: {warning}\n"));
    grids.iter().map(|it| grid(it) + "\n").chain(warnings).chain([totals(results)]).collect()
}

fn grid(grid: &Grid) -> String {
    let Table { mut rows, notes } = grid.table(|it| format!("{} {}", painted(it.standing), it.verdicts), str::to_owned);
    rows[0].iter_mut().for_each(|heading| *heading = style(&heading).bold().to_string());
    notes.iter().fold(table(&rows), |text, note| text + note + "\n")
}

/// Rows of equal length, in columns.
pub(super) fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(text, width)| pad_str(text, *width, Alignment::Left, None));
        format!("{}\n", cells.collect::<Vec<_>>().join("   ").trim_end())
    };
    rows.iter().map(line).collect()
}
