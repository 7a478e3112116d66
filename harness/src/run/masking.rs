//! Masking a result before any golden, report or file is made of it.

use super::CaseResult;
use crate::plan::Case;
use crate::triage::Failure;

impl CaseResult {
    pub(super) fn mask(&mut self, case: &Case) {
        let lines = [&mut self.expected, &mut self.missing, &mut self.console, &mut self.notes].into_iter().flatten();
        let failures = self.failure.iter_mut().chain(&mut self.further).flat_map(texts_of);
        let phases = self.timeline.iter_mut().map(|moment| &mut moment.name);
        lines.chain(failures).chain(phases).chain([&mut self.reason]).for_each(|text| case.private.mask(text));
    }
}

fn texts_of(failure: &mut Failure) -> [&mut String; 3] {
    [&mut failure.message, &mut failure.logged, &mut failure.detail]
}
