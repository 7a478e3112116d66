//! All the failures that belong to what broke, for comparing a run with a report.

use indexmap::IndexMap;

use super::breakage::Breakage;
use super::sightings::{Sighting, Sightings};
use crate::triage::{Entry, Failure, read_log, shape};

/// `is_tied` says whether the repeats of one message belong to what broke.
pub fn of(broken: &Breakage, is_tied: impl Fn(&Sightings) -> bool) -> Vec<Failure> {
    if broken.is_none() {
        return Vec::new();
    }
    let logs = broken.logs;
    let mut failures: Vec<_> = broken.deaths.iter().map(|death| death.failure.clone()).collect();
    for (id, life) in logs.lives() {
        let mut messages = IndexMap::new();
        let mut lines = Vec::new();
        for sighting in life.own_lines().filter_map(|line| Sighting::of(logs, life, line)) {
            let key = shape(&Entry::read(&sighting.line.text).message);
            let entry = messages.entry(key);
            lines.push((entry.index(), sighting.line.text.clone()));
            entry.or_insert_with(|| Sightings::new(id)).push(sighting);
        }
        let tied: Vec<_> = messages.values().map(&is_tied).collect();
        // In their order, since a crash or an error may take several lines.
        let text: String = lines.iter().filter(|(key, _)| tied[*key]).flat_map(|(_, line)| [line, "\n"]).collect();
        failures.extend(read_log(&life.log, &text).failures);
    }
    failures
}
