//! Folding what the scan finds into distinct failures, in bounded memory.

mod finding;
mod order;
mod overflow;
mod timeline;

use std::collections::HashMap;

use self::finding::STRAY;
pub use self::finding::{Finding, Judged, Noise, Rank, Setting};
use self::overflow::Overflow;
pub use self::timeline::{Milestone, Position, Timeline};
use super::failure::Failure;
use super::signature::Signature;

/// Each rank has its own room, so a flood of errors cannot crowd out a crash.
const MOST_PER_RANK: usize = 100;

#[derive(Default)]
pub struct Findings {
    pub timeline: Timeline,
    kept: HashMap<Signature, Kept>,
    rooms: HashMap<Rank, Room>,
    overflow: Overflow,
    arrivals: u64,
}

struct Kept {
    finding: Finding,
    arrival: u64,
}

#[derive(Default)]
struct Room {
    members: Vec<Signature>,
    /// No member that may be replaced has a lower count.
    least_count: u64,
}

impl Findings {
    pub fn add(&mut self, mut judged: Judged, at: Position) {
        let (signature, rank) = (judged.failure.signature, judged.rank);
        if let Some(kept) = self.kept.get_mut(&signature) {
            return kept.finding.merge(judged, at);
        }
        let earlier = self.overflow.count(signature);
        if !self.make_room(rank, earlier + 1) {
            return self.overflow.add(signature, rank, 1, at);
        }
        if let Some(first) = self.overflow.remove(signature).filter(|first| first.0 == at.writer) {
            judged.failure.line = first.1;
        }
        judged.failure.count += earlier;
        self.arrivals += 1;
        self.rooms.entry(rank).or_default().members.push(signature);
        self.kept.insert(signature, Kept { finding: Finding::new(judged, at), arrival: self.arrivals });
    }

    /// Counts a failure that was added before. False if it has to be added anew, to take another's place.
    pub fn repeat(&mut self, signature: Signature, rank: Rank, at: Position) -> bool {
        if let Some(kept) = self.kept.get_mut(&signature).filter(|kept| kept.finding.rank <= rank) {
            kept.finding.repeat(at);
            return true;
        }
        let count = self.overflow.count(signature);
        let stays_out = count > 0 && !self.make_room(rank, count + 1);
        if stays_out {
            self.overflow.add(signature, rank, 1, at);
        }
        stays_out
    }

    pub fn get_mut(&mut self, signature: Signature) -> Option<&mut Finding> {
        self.kept.get_mut(&signature).map(|kept| &mut kept.finding)
    }

    /// What this writer last said from a line on.
    pub fn said_since(&mut self, writer: u64, line: u64) -> impl Iterator<Item = &mut Finding> {
        let all = self.kept.values_mut().map(|kept| &mut kept.finding);
        all.filter(move |finding| finding.last.writer == writer && finding.last.line >= line)
    }

    /// The failures, most decisive first, and how many more there was no room for.
    pub fn ranked(self, is_whole_cluster: bool) -> (Vec<Failure>, u64) {
        let mut kept: Vec<_> = self.kept.into_values().collect();
        kept.sort_by_key(|kept| kept.arrival);
        let findings: Vec<_> = kept.into_iter().filter_map(|kept| kept.finding.weighed(&self.timeline)).collect();
        // Over a whole cluster's logs, something always logs an error or two.
        let is_harmless = |finding: &Finding| {
            finding.rank == Rank::Error && finding.failure.count < STRAY || finding.rank > Rank::Persistent
        };
        if is_whole_cluster && self.timeline.cluster_came_up && findings.iter().all(is_harmless) {
            return (Vec::new(), 0);
        }
        (order::by_cause(findings, &self.timeline), self.overflow.errors())
    }

    /// Whether there is a place for a failure with this count. One that has repeated less gives up its own.
    fn make_room(&mut self, rank: Rank, count: u64) -> bool {
        let room = self.rooms.entry(rank).or_default();
        if room.members.len() < MOST_PER_RANK {
            return true;
        }
        if count <= room.least_count {
            return false;
        }
        // The first may be the cause of all the others, and one that rose in rank is no longer their equal.
        let replaceable = room.members.iter().enumerate().skip(1).rev().filter_map(|(index, signature)| {
            let finding = &self.kept[signature].finding;
            (finding.rank >= rank).then_some((index, finding.failure.count))
        });
        let (index, least_count) = replaceable.min_by_key(|(_, count)| *count).unwrap_or((0, u64::MAX));
        room.least_count = least_count;
        if count <= least_count {
            return false;
        }
        let signature = room.members.remove(index);
        if let Some(Kept { finding: Finding { failure, mut last, .. }, .. }) = self.kept.remove(&signature) {
            last.line = failure.line;
            self.overflow.add(signature, rank, failure.count, last);
        }
        true
    }
}
