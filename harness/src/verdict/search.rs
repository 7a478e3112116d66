//! Looking for lines in logs that are still growing.

use jiff::Timestamp;

use crate::evidence::{Life, LifeId, Line, Logs, Origin};
use crate::plan::{Lines, Pattern};

type Hit = (LifeId, String);

pub struct Search<'a> {
    wanted: &'a Lines,
    /// How many lines of each life have been looked at.
    read: Vec<usize>,
    /// For each pattern, the first line of each life to show it, in the order of their arrival.
    hits: Vec<Vec<Hit>>,
}

impl<'a> Search<'a> {
    pub fn new(wanted: &'a Lines) -> Self {
        Self { wanted, read: Vec::new(), hits: vec![Vec::new(); wanted.patterns.len()] }
    }

    pub fn advance(&mut self, logs: &Logs) {
        self.advance_over(logs, |_, _| true);
    }

    /// Counts only what the running step printed, and what others logged after it `began`.
    pub fn advance_since(&mut self, logs: &Logs, began: Timestamp) {
        self.advance_over(logs, |life, line| life.origin == Origin::Step(logs.step) || line.at >= Some(began));
    }

    fn advance_over(&mut self, logs: &Logs, counts: impl Fn(&Life, &Line) -> bool) {
        self.read.resize(logs.lives().count(), 0);
        for ((id, life), read) in logs.lives().zip(&mut self.read) {
            let is_wanted = self.wanted.log.as_ref().is_none_or(|log| life.is_called(log))
                && self.wanted.node.as_ref().is_none_or(|node| *node == life.node);
            if is_wanted {
                let patterns = self.wanted.patterns.iter().zip(&mut self.hits);
                for (pattern, hits) in patterns.filter(|(_, hits)| hit_in(hits, id).is_none()) {
                    let line = life.lines_after(*read).find(|line| counts(life, line) && shows(pattern, &line.text));
                    hits.extend(line.map(|line| (id, line.text.clone())));
                }
            }
            *read = life.heard();
        }
    }

    pub fn is_complete(&self) -> bool {
        self.missing().next().is_none()
    }

    pub fn has_found_any(&self) -> bool {
        self.hits.iter().any(|hits| !hits.is_empty())
    }

    /// A line for each pattern that has shown: from the first of the `preferred` to have one, else the first to arrive.
    pub fn lines(&self, preferred: &[LifeId]) -> Vec<(LifeId, &str)> {
        let chosen =
            self.hits.iter().filter_map(|hits| preferred.iter().find_map(|life| hit_in(hits, *life)).or(hits.first()));
        chosen.map(|(life, line)| (*life, line.as_str())).collect()
    }

    pub fn is_in(&self, life: LifeId) -> bool {
        self.hits.iter().any(|hits| hit_in(hits, life).is_some())
    }

    pub fn missing(&self) -> impl Iterator<Item = &Pattern> {
        self.wanted.patterns.iter().zip(&self.hits).filter(|(_, hits)| hits.is_empty()).map(|(pattern, _)| pattern)
    }
}

fn hit_in(hits: &[Hit], life: LifeId) -> Option<&Hit> {
    hits.iter().find(|(shown_by, _)| *shown_by == life)
}

/// Structured logging escapes the quotes in a message, which people copy from wherever they were not.
fn shows(pattern: &Pattern, line: &str) -> bool {
    pattern.is_in(line) || (line.contains('\\') && pattern.is_in(&line.replace('\\', "")))
}
