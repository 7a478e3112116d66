//! Where a case's expected patterns have shown.

use super::breakage::last_words;
use super::search::{is_meant, shows};
use super::sightings::{MOST_KEPT, Sighting, Sightings};
use crate::evidence::{LifeId, Logs};
use crate::plan::{Lines, Pattern};

/// A line that shows a pattern, and the life that logged it.
pub type Match<'a> = (LifeId, &'a str);

pub struct Expected<'a> {
    wanted: &'a Lines,
    /// How many lines of each life have been looked at.
    read: Vec<usize>,
    /// For each pattern, those of each life that has shown it.
    seen: Vec<Vec<Sightings>>,
}

impl<'a> Expected<'a> {
    pub fn new(wanted: &'a Lines) -> Self {
        Self { wanted, read: Vec::new(), seen: wanted.patterns.iter().map(|_| Vec::new()).collect() }
    }

    /// Takes in the new lines that were logged from the given step on, or with `None` at any time.
    pub fn advance(&mut self, logs: &Logs, from_step: Option<usize>) {
        self.read.resize(logs.lives().count(), 0);
        let lives = logs.lives().zip(&mut self.read).filter(|((_, life), _)| is_meant(self.wanted, life));
        for ((id, life), read) in lives {
            let lines = life.lines_after(std::mem::replace(read, life.heard()));
            let lines = lines.filter(|line| from_step.is_none() || logs.step_at(line.at) >= from_step);
            for (pattern, seen) in self.wanted.patterns.iter().zip(&mut self.seen) {
                let showing = lines.clone().filter(|line| shows(pattern, &line.text)).take(MOST_KEPT);
                for sighting in showing.filter_map(|line| Sighting::of(logs, life, line)) {
                    let place = seen.iter().position(|it| it.life == id).unwrap_or_else(|| {
                        seen.push(Sightings::new(id));
                        seen.len() - 1
                    });
                    seen[place].push(sighting);
                    // A step's output has no course to follow, so one line that counts is enough.
                    if !life.is_component() && seen[place].counted().next().is_some() {
                        break;
                    }
                }
            }
        }
    }

    /// For each pattern, a line that `accept` picks: from the first of the `preferred` to have one, else the earliest.
    pub fn lines<'s>(
        &'s self,
        preferred: &[LifeId],
        accept: impl Fn(&'s Sightings) -> Option<&'s Sighting>,
    ) -> Vec<(&'a Pattern, Option<Match<'s>>)> {
        let best = |seen: &'s Vec<Sightings>| {
            let accepted = seen.iter().filter_map(|it| Some((it.life, &accept(it)?.line)));
            let rank = |life| preferred.iter().position(|it| *it == life).unwrap_or(preferred.len());
            accepted.min_by_key(|(life, line)| (rank(*life), line.at)).map(|(life, line)| (life, line.text.as_str()))
        };
        self.wanted.patterns.iter().zip(self.seen.iter().map(best)).collect()
    }

    /// Whether every pattern has shown in a way that `holds`.
    pub fn all(&self, holds: impl Fn(&Sightings) -> bool) -> bool {
        self.seen.iter().all(|seen| seen.iter().any(&holds))
    }

    /// Whether all have shown somewhere, and one of them in this life's last words.
    pub fn is_last_words_of(&self, id: LifeId, logs: &Logs) -> bool {
        let mut own = self.seen.iter().flatten().filter(|it| it.life == id);
        self.all(|_| true) && own.any(|it| last_words(it, &logs[id]).is_some())
    }

    /// The patterns that have shown, whether or not that counts.
    pub fn shown(&self) -> impl Iterator<Item = &'a Pattern> {
        self.wanted.patterns.iter().zip(&self.seen).filter(|(_, seen)| !seen.is_empty()).map(|(pattern, _)| pattern)
    }
}
