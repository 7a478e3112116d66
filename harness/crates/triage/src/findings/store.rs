use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::finding::{Finding, OCCASIONAL, Occurrence, Rank};
use super::order;
use super::overflow::Overflow;
use super::timeline::{Position, Timeline};
use crate::failure::Failure;
use crate::report::Triage;
use crate::signature::Signature;

/// Each rank has its own limit, so a flood of errors cannot evict a crash.
const MAX_PER_RANK: usize = 100;

#[derive(Default)]
pub struct Findings {
    pub timeline: Timeline,
    /// In input order.
    pub kept: IndexMap<Signature, Finding, RandomState>,
    buckets: HashMap<Rank, Bucket>,
    overflow: Overflow,
}

#[derive(Default)]
struct Bucket {
    members: Vec<Signature>,
    /// A lower bound on the counts of the members that can be evicted.
    min_count: u64,
}

impl Findings {
    /// `attribute` names the failure's source. It is called only for one that is kept, as few in a flood are.
    pub fn add(&mut self, mut occurrence: Occurrence, at: Position, attribute: impl FnOnce(&mut Failure)) {
        let (signature, rank) = (occurrence.failure.signature, occurrence.rank);
        occurrence.failure.line = at.line;
        if let Some(kept) = self.kept.get_mut(&signature) {
            attribute(&mut occurrence.failure);
            return kept.merge(occurrence, at);
        }
        let earlier = self.overflow.count(signature);
        if !self.make_room(rank, earlier + 1) {
            return self.overflow.add(signature, rank, 1, at);
        }
        if let Some((_, line)) = self.overflow.remove(signature).filter(|(writer, _)| *writer == at.writer) {
            occurrence.failure.line = line;
        }
        attribute(&mut occurrence.failure);
        occurrence.failure.count += earlier;
        self.buckets.entry(rank).or_default().members.push(signature);
        self.kept.insert(signature, Finding::new(occurrence, at));
    }

    /// Counts a repeat of a known failure. Returns false if the caller must [`add`](Self::add) it again.
    pub fn repeat(&mut self, signature: Signature, rank: Rank, at: Position) -> bool {
        if let Some(kept) = self.kept.get_mut(&signature).filter(|kept| kept.rank <= rank) {
            kept.repeat(at);
            return true;
        }
        let count = self.overflow.count(signature);
        let still_overflows = count > 0 && !self.make_room(rank, count + 1);
        if still_overflows {
            self.overflow.add(signature, rank, 1, at);
        }
        still_overflows
    }

    /// The findings that this writer last logged at or after `line`.
    pub fn logged_since(&mut self, writer: u64, line: u64) -> impl Iterator<Item = &mut Finding> {
        self.kept.values_mut().filter(move |finding| finding.last.writer == writer && finding.last.line >= line)
    }

    /// The failures, most decisive first.
    pub fn ranked(self, is_whole_cluster: bool) -> Triage {
        let findings: Vec<_> =
            self.kept.into_values().filter_map(|kept| kept.with_final_rank(&self.timeline)).collect();
        // In the logs of a whole cluster, some component always logs an error or two.
        let is_harmless = |finding: &Finding| {
            finding.rank == Rank::Error && finding.failure.count < OCCASIONAL || finding.rank > Rank::Persistent
        };
        if is_whole_cluster && self.timeline.cluster_came_up && findings.iter().all(is_harmless) {
            return Triage::default();
        }
        let (failures, weak) = order::by_cause(findings, &self.timeline);
        Triage { failures, weak, omitted: self.overflow.errors(), ..Triage::default() }
    }

    /// Makes room for a failure with this count, by evicting one with a lower count if needed. Returns false if full.
    fn make_room(&mut self, rank: Rank, count: u64) -> bool {
        let bucket = self.buckets.entry(rank).or_default();
        if bucket.members.len() < MAX_PER_RANK {
            return true;
        }
        if count <= bucket.min_count {
            return false;
        }
        // Never evict the first, which may have caused the others, or one that has since been promoted.
        let replaceable = bucket.members.iter().enumerate().skip(1).rev().filter_map(|(index, signature)| {
            let finding = &self.kept[signature];
            (finding.rank >= rank).then_some((index, finding.failure.count))
        });
        let (index, min_count) = replaceable.min_by_key(|(_, count)| *count).unwrap_or((0, u64::MAX));
        bucket.min_count = min_count;
        if count <= min_count {
            return false;
        }
        let signature = bucket.members.remove(index);
        if let Some(Finding { failure, mut last, .. }) = self.kept.shift_remove(&signature) {
            last.line = failure.line;
            self.overflow.add(signature, rank, failure.count, last);
        }
        true
    }
}
