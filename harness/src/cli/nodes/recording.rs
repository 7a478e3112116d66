//! Saving a run's results as it goes, so that wherever it is killed, no file says that it passed.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use miette::miette;

use super::Error;
use crate::cli::publishing::Publishing;
use crate::plan::Case;
use crate::run::{CaseId, CaseResult, Results};

pub struct Recording<'a> {
    results: Results,
    path: PathBuf,
    publishing: &'a Publishing,
    /// Each case, and how many of its runs have not ended.
    left: Vec<(CaseId, usize)>,
    /// Where each of the results stands in the order of the run.
    order: Vec<usize>,
    next_save: Instant,
}

/// Marks the results at `path` as an earlier run's. Returns them as they were.
pub fn supersede(path: &Path) -> Result<Option<Results>, Error> {
    // What cannot be read cannot be taken for a pass either.
    let Ok(earlier) = Results::read(path) else { return Ok(None) };
    let mut marked = earlier.clone();
    marked.superseded = true;
    marked.save(path).or_else(|error| fs::remove_file(path).map_err(|_| unsaved(path, &error)))?;
    Ok(Some(earlier))
}

fn unsaved(path: &Path, error: &std::io::Error) -> Error {
    Error::Broke(miette!("cannot write {}: {error}", path.display()))
}

impl<'a> Recording<'a> {
    pub fn start(
        results: Results,
        path: PathBuf,
        publishing: &'a Publishing,
        cases: &[Case],
        repeat: usize,
    ) -> Result<Self, Error> {
        let left = cases.iter().map(|case| (CaseId::of(case), repeat)).collect();
        let mut this = Self { results, path, publishing, left, order: Vec::new(), next_save: Instant::now() };
        this.results.not_run = cases.len().saturating_mul(repeat);
        // The last save reports what is wrong.
        let _ = this.save();
        publishing.write_drafts(&this.results)?;
        Ok(this)
    }

    pub fn results(&self) -> &Results {
        &self.results
    }

    /// `order` counts through the cases, round after round.
    pub fn add(&mut self, order: usize, result: CaseResult) {
        const UNNOTICED: Duration = Duration::from_millis(50);
        let place = self.order.partition_point(|&earlier| earlier < order);
        self.order.insert(place, order);
        self.results.cases.insert(place, result);
        self.results.not_run -= 1;
        let case = order % self.left.len();
        self.left[case].1 -= 1;

        let started = Instant::now();
        if started >= self.next_save {
            // A file that falls behind only has more cases that did not end.
            let _ = (self.save(), self.publishing.update_junit(&self.results));
            // A large run would otherwise spend its time on saving.
            self.next_save = Instant::now() + started.elapsed().saturating_sub(UNNOTICED) * 50;
        }
    }

    pub fn save(&mut self) -> Result<(), Error> {
        self.results.unfinished = self.left.iter().filter(|(_, runs)| *runs > 0).map(|(id, _)| id.clone()).collect();
        self.results.save(&self.path).map_err(|error| unsaved(&self.path, &error))
    }
}
