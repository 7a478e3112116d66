//! Holding a control to the point at which its case fails.

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::{CaseResult, Runner};
use crate::obstacle::Obstacle;
use crate::plan::{Case, Lines, Role, Step};
use crate::verdict::{FailurePoint, Judgement, Search, Until, Verdict};

/// What running its case has shown of a control.
#[derive(Default)]
pub struct Terms<'a> {
    /// Where it may stop. Without one it goes to its end.
    until: Option<(&'a Lines, FailurePoint)>,
    /// The number of the step at which its case fails, if it leaves that out.
    lacks_step: Option<usize>,
    /// What kept its case from running.
    pub obstacle: Option<Obstacle>,
    pub notes: Vec<String>,
    /// Set for that run of its case, whose result nobody sees.
    pub is_preliminary: bool,
}

impl<'a> Terms<'a> {
    pub fn unknown(obstacle: Obstacle) -> Self {
        Self { obstacle: Some(obstacle), ..Self::default() }
    }

    /// Why a control in which nothing broke does not pass.
    pub fn flaw(&self, judgement: &Judgement) -> Option<String> {
        match self.lacks_step {
            _ if judgement.verdict != Verdict::NotReproduced => None,
            _ if judgement.still_shows => {
                Some("nothing broke, but the control still logs the expected lines".to_owned())
            }
            number => Some(format!("the control leaves out step {}, at which its case fails", number?)),
        }
    }

    pub fn until(&self) -> Option<Until<'a>> {
        self.until.map(|(lines, point)| Until::new(lines, point))
    }
}

impl Runner {
    /// Runs a control's cases until one reproduces. A control that takes all their steps to the end needs none.
    pub(super) async fn terms_of<'a>(&self, control: &'a Case) -> Result<Terms<'a>, Obstacle> {
        let Role::Control { until } = &control.role else { return Ok(Terms::default()) };
        let lacks_a_step = |case: &&Case| (0..case.steps.len()).any(|step| counterpart(case, step, control).is_none());
        let mut last = None;
        for case in control.controlled.iter().filter(|case| until.is_some() || lacks_a_step(case)) {
            // In a control's role it has no golden, and no checkpoint hides the `until` line from it.
            let case = Case { role: control.role.clone(), ..case.clone() };
            let (result, evidence) =
                self.run_on_terms(&case, &Terms { is_preliminary: true, ..Terms::default() }).await;
            match (result.verdict, result.point, evidence) {
                (Verdict::Reproduced, Some(point), Some(evidence)) => {
                    let until = until.as_ref().map(|it| (it, Search::through(it, &evidence.logs()).is_complete()));
                    return Ok(terms(&case, &result, point, control, until));
                }
                (Verdict::Skipped, ..) => return Err(Obstacle::Unavailable(unknown(&result))),
                (Verdict::Error, ..) => return Err(Obstacle::Broke(unknown(&result))),
                _ => last = Some(result),
            }
        }
        let note =
            |it: CaseResult| format!("its case is {}, so it ran to its end: see {}", it.verdict, it.evidence.display());
        Ok(Terms { notes: last.map(note).into_iter().collect(), ..Terms::default() })
    }
}

fn unknown(result: &CaseResult) -> String {
    format!("its case must run first, to show where it fails: {}", result.reason)
}

/// `until` comes with whether the case logged it too.
fn terms<'a>(
    case: &Case,
    result: &CaseResult,
    point: FailurePoint,
    control: &Case,
    until: Option<(&'a Lines, bool)>,
) -> Terms<'a> {
    let number = point.step + 1;
    let mut terms = Terms::default();
    terms.notes.push(format!("its case fails at step {number}: see {}", result.evidence.display()));
    match (counterpart(case, point.step, control), until) {
        (None, _) if point.step_failed => terms.lacks_step = Some(number),
        (_, Some((_, true))) => terms.notes.push("its case logs the `until` line too, so it did not stop there".into()),
        (Some(step), Some((lines, false))) => terms.until = Some((lines, FailurePoint { step, ..point })),
        _ => {}
    }
    terms
}

/// The control's step that is this one of its case, or stands in its place.
fn counterpart(case: &Case, step: usize, control: &Case) -> Option<usize> {
    let key = |step: &'_ Step| (step.name.clone(), step.node, step.action.log(), step.action.brings_up());
    let [own, controls] = [case, control].map(|it| it.steps.iter().map(key).collect::<Vec<_>>());
    match capture_diff_slices(Algorithm::Lcs, &own, &controls).into_iter().find(|it| it.old_range().contains(&step))? {
        DiffOp::Equal { old_index, new_index, .. } => Some(new_index + step - old_index),
        DiffOp::Replace { new_index, new_len, .. } => Some(new_index + new_len - 1),
        DiffOp::Delete { .. } | DiffOp::Insert { .. } => None,
    }
}
