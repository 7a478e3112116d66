//! What a golden says, short enough to read in a pull request.

use std::collections::BTreeSet;

use console::style;
use serde::de::IntoDeserializer;
use serde::de::value::Error as ValueError;
use serde::{Deserialize, Serialize};

use crate::cache::fingerprint;
use crate::verdict::Verdict;

/// Before the further errors. With them and the header, a file stays under 50 lines.
const MOST_LINES: usize = 31;
const MOST_MESSAGE_LINES: usize = 5;
const MOST_FRAMES: usize = 12;
const MOST_FURTHER: usize = 6;
pub(super) const LONGEST_LINE: usize = 1000;
pub(super) const FURTHER_HEADING: &str = "further errors:";

/// A case's result. All its text is already normalised.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Golden {
    pub verdict: Verdict,
    pub failure: Option<Excerpt>,
    /// The lines that matched `expect`.
    pub expected: Vec<String>,
    /// The other errors that what failed ended with. Their order does not count.
    pub further: BTreeSet<String>,
}

/// The decisive failure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    pub component: String,
    pub message: String,
    /// Innermost first.
    pub frames: Vec<String>,
}

impl Golden {
    pub(super) fn render(&self) -> String {
        let mut lines = vec![format!("verdict: {}", self.verdict)];
        if let Some(Excerpt { component, message, frames }) = &self.failure {
            lines.extend([String::new(), format!("failure in {}:", printable(component))]);
            lines.extend(section("  ", std::slice::from_ref(message), MOST_MESSAGE_LINES));
            lines.extend(section("    at ", frames, MOST_FRAMES));
        }
        if !self.expected.is_empty() {
            lines.extend([String::new(), "expected lines:".to_owned()]);
            lines.extend(section("  ", &self.expected, MOST_LINES - lines.len() - 1));
        }
        let further: Vec<_> = self.further.iter().map(|it| printable(it)).filter(|it| !it.is_empty()).collect();
        if !further.is_empty() {
            let (shown, rest) = further.split_at(further.len().min(MOST_FURTHER));
            lines.extend([String::new(), FURTHER_HEADING.to_owned()]);
            lines.extend(shown.iter().map(|error| format!("  {error}")));
            if !rest.is_empty() {
                // A change among those that are cut must still change the golden.
                lines.push(format!(
                    "  ... {} more, digest {}",
                    rest.len(),
                    fingerprint(rest.iter().map(String::as_str))
                ));
            }
        }
        lines.join("\n")
    }
}

/// The first `most` lines. How many more there were is not said, since that may change from run to run.
fn section(prefix: &str, texts: &[String], most: usize) -> Vec<String> {
    let mut all = texts.iter().flat_map(|text| text.lines()).map(printable).filter(|line| !line.is_empty());
    let mut lines: Vec<_> = all.by_ref().take(most).map(|line| format!("{prefix}{line}")).collect();
    if all.next().is_some() {
        lines.push(format!("{}...", prefix.trim_end_matches("at ")));
    }
    lines
}

/// Without what an editor, git or a terminal would change or obey.
fn printable(line: &str) -> String {
    let line = console::strip_ansi_codes(line);
    let line: String = line.chars().take(LONGEST_LINE).map(|c| if c.is_control() { ' ' } else { c }).collect();
    line.trim().to_owned()
}

pub(super) fn verdict_of(body: &str) -> Option<Verdict> {
    let word = body.lines().next()?.strip_prefix("verdict: ")?;
    Verdict::deserialize(IntoDeserializer::<ValueError>::into_deserializer(word)).ok()
}

/// Every line is shown: a body is short, and the whole of it is the context.
pub(super) fn diff(old: &str, new: &str) -> String {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let diff = similar::TextDiff::from_slices(&old, &new);
    diff.iter_all_changes()
        .map(|change| format!("{} {}", change.tag(), change.value()).trim_end().to_owned() + "\n")
        .collect()
}

/// A diff in red and green, if standard output shows colours.
pub fn coloured(diff: &str) -> String {
    let paint = |line: &str| match line.chars().next() {
        Some('-') => format!("{}\n", style(line).red()),
        Some('+') => format!("{}\n", style(line).green()),
        _ => format!("{line}\n"),
    };
    diff.lines().map(paint).collect()
}
