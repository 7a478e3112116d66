//! Counts of the failures that there is no room to keep, so that one which goes on repeating can earn a place.

use std::collections::HashMap;

use super::{Position, Rank};
use crate::triage::signature::Signature;

const MOST_TALLIES: usize = 50_000;

#[derive(Default)]
pub struct Overflow {
    tallies: HashMap<Signature, Tally>,
    forgotten_errors: u64,
}

struct Tally {
    count: u64,
    is_error: bool,
    writer: u64,
    first_line: u64,
}

impl Overflow {
    pub fn count(&self, signature: Signature) -> u64 {
        self.tallies.get(&signature).map_or(0, |tally| tally.count)
    }

    pub fn add(&mut self, signature: Signature, rank: Rank, count: u64, at: Position) {
        if self.tallies.len() == MOST_TALLIES && !self.tallies.contains_key(&signature) {
            self.forget_the_rarest();
        }
        let first = Tally { count: 0, is_error: rank <= Rank::Error, writer: at.writer, first_line: at.line };
        self.tallies.entry(signature).or_insert(first).count += count;
    }

    /// Returns the writer and the line where it first showed.
    pub fn remove(&mut self, signature: Signature) -> Option<(u64, u64)> {
        self.tallies.remove(&signature).map(|tally| (tally.writer, tally.first_line))
    }

    /// How many distinct errors were left out.
    pub fn errors(&self) -> u64 {
        self.forgotten_errors + self.tallies.values().filter(|tally| tally.is_error).count() as u64
    }

    fn forget_the_rarest(&mut self) {
        let mut counts: Vec<_> = self.tallies.values().map(|tally| tally.count).collect();
        let median = *counts.select_nth_unstable(MOST_TALLIES / 2).1;
        self.tallies.retain(|_, tally| {
            self.forgotten_errors += u64::from(tally.is_error && tally.count <= median);
            tally.count > median
        });
    }
}
