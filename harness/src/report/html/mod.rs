//! Results as one page that needs no other file, and runs no script.

mod logs;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::grid::{Grid, LIST_HEADINGS, Square, grids};
use super::{rows, totals, warnings, word};
use crate::evidence::Moment;
use crate::run::{CaseResult, Results};
use crate::triage::printable;

/// A second defence, should some text ever escape being escaped.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

pub fn page(results: &Results) -> String {
    let mut cases: Vec<_> = results.cases.iter().enumerate().collect();
    cases.sort_by_key(|(_, result)| !result.standing.is_trouble());
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "kuberepro: " (totals(results)) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { "kuberepro " span { (totals(results)) } }
                @for warning in warnings(results) { p.warning { "Warning: " (warning) } }
                @for it in grids(&results.cases) { (grid(&it)) }
                @for (index, result) in cases { (case(index, result, results.cases.len())) }
            }
        }
    };
    page.into_string()
}

fn grid(grid: &Grid) -> Markup {
    let verdict = |it: &Square| {
        html! {
            a.(word(it.standing)) href={ "#case-" (it.run) } { b { (word(it.standing)) } " " (it.verdicts) }
        }
    };
    html! {
        div.grid { table { @match grid {
            Grid::List(rows) => {
                tr { @for heading in LIST_HEADINGS { th scope="col" { (heading) } } }
                @for (case, it) in rows {
                    tr { th scope="row" { (case) } td { (verdict(it)) } td.time { (it.time) } td { div.why { (it.why) } } }
                }
            }
            Grid::Crossed { headings, rows } => {
                tr { @for heading in headings { th scope="col" { (heading) } } }
                @for (heading, squares) in rows {
                    tr {
                        th scope="row" { (heading) }
                        @for square in squares {
                            td { @if let Some(it) = square { (verdict(it)) " " span.time { (it.time) } div.why { (it.why) } } }
                        }
                    }
                }
            }
        } } }
    }
}

fn case(index: usize, result: &CaseResult, among: usize) -> Markup {
    html! {
        section #{ "case-" (index) } {
            h2 { b.(word(result.standing)) { (word(result.standing)) } " " (printable(&result.label())) }
            p.subtitle { (printable(&result.title)) " · " (result.verdict) (format!(" in {:.1} s", result.seconds)) }
            dl { @for (heading, text) in rows(result) { dt { (heading) } dd data-row=(heading) { (text) } } }
            @if let Some(diff) = &result.diff {
                h3 { "From the golden to this result" }
                pre.diff { @for line in printable(diff).lines() {
                    @match line.chars().next() {
                        Some('-') => del { (line) "\n" },
                        Some('+') => ins { (line) "\n" },
                        _ => { (line) "\n" },
                    }
                } }
            }
            @if !result.nodes.is_empty() { h3 { "Timeline" } (timeline(&result.timeline, result.seconds)) }
            @for (position, log) in logs::tails(&result.evidence, among).iter().enumerate() {
                @if position == 0 { h3 { "Logs" } }
                details {
                    summary { (log.name) @if log.is_cut { " (its end; the evidence has all of it)" } }
                    pre { (log.text) }
                }
            }
        }
    }
}

fn timeline(moments: &[Moment], total: f64) -> Markup {
    let share = |seconds: f64| (100.0 * seconds / total.max(0.001)).min(100.0);
    html! {
        table.timeline { @for Moment { name, at, seconds } in moments {
            tr.death[seconds.is_none()] {
                th scope="row" { (printable(name)) }
                td { (seconds.map_or_else(|| format!("at {at:.1} s"), |seconds| format!("{seconds:.1} s"))) }
                td { div style=(format!("margin-left:{:.1}%;width:{:.1}%", share(*at), share(seconds.unwrap_or(0.0)))) {} }
            }
        } }
    }
}
