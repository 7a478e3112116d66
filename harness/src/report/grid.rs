//! The verdicts, times and failures of a run, arranged in tables.

use indexmap::{IndexMap, IndexSet};

use crate::run::{CaseResult, GoldenState, Standing};
use crate::triage::one_line;
use crate::verdict::Verdict;

const MOST_COLUMNS: usize = 6;
const LONGEST_HEADING: usize = 72;
const LONGEST_FAILURE: usize = 120;
const LONGEST_REASON: usize = 240;

pub enum Grid {
    /// The cases of one scenario, by its axes.
    Crossed {
        /// What stands over the rows' headings, and then over each column.
        headings: Vec<String>,
        rows: Vec<(String, Vec<Option<Square>>)>,
    },
    /// A row for each case.
    List(Vec<(String, Square)>),
}

pub const LIST_HEADINGS: [&str; 4] = ["case", "verdict", "time", "failure or reason"];

/// One case, however often it ran.
pub struct Square {
    /// The worst of its runs', and the index of that run.
    pub standing: Standing,
    pub run: usize,
    /// Its verdict, or how often it had each.
    pub verdicts: String,
    /// The mean of its runs'.
    pub time: String,
    /// What failed, or why the case was skipped. Empty if it simply worked.
    pub why: String,
}

/// A grid as text alone, where a crossed one has no room for each failure and so refers to notes below it.
pub struct Table {
    pub rows: Vec<Vec<String>>,
    pub notes: Vec<String>,
}

impl Grid {
    /// `quoted` is for text from scenarios and logs.
    pub fn table(&self, verdict: impl Fn(&Square) -> String, quoted: impl Fn(&str) -> String) -> Table {
        let mut notes = IndexSet::new();
        let rows = match self {
            Self::List(rows) => {
                let why = |it: &Square| if it.why.is_empty() { String::new() } else { quoted(&it.why) };
                let rows = rows.iter().map(|(case, it)| vec![quoted(case), verdict(it), it.time.clone(), why(it)]);
                std::iter::once(LIST_HEADINGS.map(str::to_owned).to_vec()).chain(rows).collect()
            }
            Self::Crossed { headings, rows } => {
                let mut cell = |square: &Option<Square>| match square {
                    Some(it) if it.why.is_empty() => format!("{}, {}", verdict(it), it.time),
                    Some(it) => format!("{}, {} [{}]", verdict(it), it.time, notes.insert_full(it.why.clone()).0 + 1),
                    None => "-".to_owned(),
                };
                let rows = rows
                    .iter()
                    .map(|(name, row)| [quoted(name)].into_iter().chain(row.iter().map(&mut cell)).collect());
                std::iter::once(headings.iter().map(|heading| quoted(heading)).collect()).chain(rows).collect()
            }
        };
        Table { rows, notes: (1..).zip(notes).map(|(number, why)| format!("[{number}] {}", quoted(&why))).collect() }
    }
}

/// The indices of each case's runs.
type Runs<'a> = IndexMap<&'a str, Vec<usize>>;

/// A grid for each scenario that varies two things or more, and a list of the other cases.
pub fn grids(results: &[CaseResult]) -> Vec<Grid> {
    let mut scenarios = IndexMap::<&str, Runs>::new();
    for (index, result) in results.iter().enumerate() {
        scenarios.entry(&result.scenario).or_default().entry(&result.case).or_default().push(index);
    }
    let (mut grids, mut list) = (Vec::new(), Vec::new());
    for (scenario, cases) in scenarios {
        let row = |runs: &Vec<usize>| (one_line(&results[runs[0]].label()), square(results, runs));
        match crossed(scenario, &cases, results) {
            Some(grid) => grids.push(grid),
            None => list.extend(cases.values().map(row)),
        }
    }
    grids.extend((!list.is_empty()).then_some(Grid::List(list)));
    grids
}

/// The axis with the fewest values makes the columns.
fn crossed(scenario: &str, cases: &Runs, results: &[CaseResult]) -> Option<Grid> {
    let mut axes = IndexMap::<&str, IndexSet<&str>>::new();
    for (axis, value) in cases.values().flat_map(|runs| &results[runs[0]].values) {
        axes.entry(axis).or_default().insert(value);
    }
    axes.retain(|axis, values| values.len() > 1 && cases.values().all(|it| results[it[0]].values.contains_key(*axis)));
    let (&across, columns) = axes.iter().rev().min_by_key(|(_, values)| values.len())?;
    if axes.len() < 2 || columns.len() > MOST_COLUMNS {
        return None;
    }

    let mut rows = IndexMap::<Vec<&str>, Vec<Option<Square>>>::new();
    for runs in cases.values() {
        let value = |axis: &str| results[runs[0]].values[axis].as_str();
        let row = rows.entry(axes.keys().filter(|axis| **axis != across).map(|axis| value(axis)).collect());
        let row = row.or_insert_with(|| columns.iter().map(|_| None).collect());
        // Two cases in one square would hide one of them.
        if row[columns.get_index_of(value(across))?].replace(square(results, runs)).is_some() {
            return None;
        }
    }
    let heading = |text: &str| console::truncate_str(&one_line(text), LONGEST_HEADING, "…").into_owned();
    Some(Grid::Crossed {
        headings: [one_line(scenario)].into_iter().chain(columns.iter().map(|it| heading(it))).collect(),
        rows: rows.into_iter().map(|(values, squares)| (heading(&values.join(", ")), squares)).collect(),
    })
}

fn square(results: &[CaseResult], runs: &[usize]) -> Square {
    let run = *runs.iter().rev().max_by_key(|&&run| results[run].standing).expect("a case has run");
    let mut counts = IndexMap::<Verdict, usize>::new();
    runs.iter().for_each(|&run| *counts.entry(results[run].verdict).or_default() += 1);
    counts.sort_keys();
    let told = counts.iter().map(|(verdict, count)| match runs.len() {
        1 => verdict.to_string(),
        all => format!("{verdict} {count} of {all}"),
    });
    let seconds = runs.iter().map(|&run| results[run].seconds).sum::<f64>() / runs.len() as f64;
    // Of a case that fails only now and then, the failure is what there is to see.
    let why = [run].iter().chain(runs).map(|&run| why(&results[run])).find(|why| !why.is_empty()).unwrap_or_default();
    let verdicts = told.collect::<Vec<_>>().join(", ");
    Square { standing: results[run].standing, run, verdicts, time: format!("{seconds:.1} s"), why }
}

fn why(result: &CaseResult) -> String {
    let what = match (&result.failure, result.verdict) {
        (Some(failure), Verdict::Reproduced | Verdict::FailedDifferently) => {
            let golden = result.snapshot.as_ref().and_then(|golden| golden.failure.as_ref());
            let message = golden.map_or(&failure.message, |excerpt| &excerpt.message);
            shortened(&format!("{}: {message}", failure.component), LONGEST_FAILURE)
        }
        _ if result.standing == Standing::Passed => String::new(),
        _ => shortened(&result.reason, LONGEST_REASON),
    };
    match result.golden {
        Some(GoldenState::Differs) => format!("differs from its golden; {what}"),
        Some(GoldenState::New) if !result.passed && result.verdict != Verdict::FailedDifferently => {
            format!("no golden; {what}")
        }
        _ => what,
    }
}

/// On one line. The middle goes, because an error ends with its cause.
fn shortened(text: &str, limit: usize) -> String {
    let text: Vec<_> = one_line(text).chars().collect();
    let kept = if text.len() <= limit {
        text
    } else {
        [&text[..limit / 2], &['…'], &text[text.len() - limit / 2..]].concat()
    };
    kept.into_iter().collect()
}
