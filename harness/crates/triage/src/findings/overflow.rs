//! Counts the failures that did not fit, so that one which keeps repeating can replace a rarer one.

use foldhash::HashMap;

use super::finding::Rank;
use super::timeline::Position;
use crate::signature::Signature;

const MAX_COUNTERS: usize = 50_000;

#[derive(Default)]
pub struct Overflow {
    counters: HashMap<Signature, Counter>,
    dropped_errors: u64,
}

struct Counter {
    count: u64,
    is_error: bool,
    writer: u64,
    first_line: u64,
}

impl Overflow {
    pub fn count(&self, signature: Signature) -> u64 {
        self.counters.get(&signature).map_or(0, |counter| counter.count)
    }

    pub fn add(&mut self, signature: Signature, rank: Rank, count: u64, at: Position) {
        if self.counters.len() == MAX_COUNTERS && !self.counters.contains_key(&signature) {
            self.drop_rarest_half();
        }
        let first = Counter { count: 0, is_error: rank <= Rank::Error, writer: at.writer, first_line: at.line };
        self.counters.entry(signature).or_insert(first).count += count;
    }

    /// Returns the writer and the line of its first occurrence.
    pub fn remove(&mut self, signature: Signature) -> Option<(u64, u64)> {
        self.counters.remove(&signature).map(|counter| (counter.writer, counter.first_line))
    }

    /// How many distinct errors were left out.
    pub fn errors(&self) -> u64 {
        self.dropped_errors + self.counters.values().filter(|counter| counter.is_error).count() as u64
    }

    fn drop_rarest_half(&mut self) {
        let mut counts: Vec<_> = self.counters.values().map(|counter| counter.count).collect();
        let median = *counts.select_nth_unstable(MAX_COUNTERS / 2).1;
        self.counters.retain(|_, counter| {
            self.dropped_errors += u64::from(counter.is_error && counter.count <= median);
            counter.count > median
        });
    }
}
