//! Comparing with a golden in format 1, which holds less: no further errors, no address, and not every flag whole.

use std::sync::LazyLock;

use regex::Regex;

use super::body::{FURTHER_HEADING, LONGEST_LINE};
use crate::triage::normalise;

/// Whether two bodies are the same in all that format 1 records.
pub fn agree(one: &str, other: &str) -> bool {
    let (one, other) = (lines(one), lines(other));
    one.len() == other.len() && one.into_iter().zip(other).all(|(one, other)| lines_agree(one, other))
}

fn lines(body: &str) -> Vec<&str> {
    body.lines().take_while(|line| *line != FURTHER_HEADING).filter(|line| !line.is_empty()).collect()
}

fn lines_agree(one: &str, other: &str) -> bool {
    // An address is longer than its placeholder, so the two formats cut a long line at different words.
    let is_cut = [one, other].iter().any(|line| line.chars().count() >= LONGEST_LINE);
    let compared = if is_cut { LONGEST_LINE * 3 / 4 } else { usize::MAX };
    blurred(one).chars().take(compared).eq(blurred(other).chars().take(compared))
}

fn blurred(line: &str) -> String {
    /// Format 1 took any five such letters for a generated suffix, even in a flag.
    static SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:-[bcdfghj-np-tv-xz24-9]{8,10})?-[bcdfghj-np-tv-xz24-9]{5}([^0-9A-Za-z-]|$)").unwrap()
    });
    SUFFIX.replace_all(&normalise(line), "-<suffix>$1").into_owned()
}
