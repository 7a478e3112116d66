//! What healthy clusters log, as `scripts/record-routine` recorded it in `causes/routine.tsv`.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use super::pattern::pattern;

/// The recording machine may have been this many times as fast as the one that wrote a log.
const SLACK: u32 = 2;
const LEAST_WHILE: Duration = Duration::from_secs(30);

static RECORDED: LazyLock<HashMap<&str, Routine>> = LazyLock::new(|| {
    let rows = include_str!("../../causes/routine.tsv").lines().filter(|row| !row.starts_with('#'));
    rows.map(|row| parse(row).unwrap_or_else(|| panic!("in causes/routine.tsv: {row}"))).collect()
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Routine {
    /// A healthy cluster never stops logging it.
    Always,
    /// It may be logged for this long after a start.
    AtFirst(Duration),
}

impl Routine {
    /// For start-up noise that is known by a pattern, and that no recording has.
    pub(super) const UNRECORDED: Self = Self::AtFirst(Duration::from_mins(1));
}

/// Whether healthy clusters log this normalised message too, and for how long.
pub fn routine(message: &str) -> Option<Routine> {
    RECORDED.get(shape(message).as_str()).copied()
}

/// The plain words of a normalised message. Names, addresses, paths and numbers differ between clusters.
pub fn shape(message: &str) -> String {
    const MOST_WORDS: usize = 40;
    pattern!(NAME = r#""[^"\s]*"|<[a-z-]+>|&?\w*\{.*\}|\S*[\w>][\d/._=-]+[\w<"]\S*"#);
    let message = NAME.replace_all(message, " ").to_lowercase();
    let words: Vec<_> = message.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| word.len() > 1).collect();
    // A Go error ends with its cause, so a long one loses its middle.
    let (start, end) = words.split_at(words.len().min(MOST_WORDS / 2));
    [start, &end[end.len().saturating_sub(MOST_WORDS / 2)..]].concat().join(" ")
}

fn parse(row: &str) -> Option<(&str, Routine)> {
    let (seconds, shape) = row.split_once('\t')?;
    let routine = match seconds {
        "always" => Routine::Always,
        _ => Routine::AtFirst(Duration::from_secs(seconds.parse().ok()?) * SLACK + LEAST_WHILE),
    };
    Some((shape, routine))
}
