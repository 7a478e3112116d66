//! Running many cases, as one stream of results that every kind of output reads.

use std::cell::Cell;
use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::rc::Rc;

use futures_util::{Stream, StreamExt, stream};
use kuberepro_scenario::plan::{Action, Case, Role};

use super::{CaseResult, Runner};

pub struct Schedule {
    /// How many cases run at once.
    pub jobs: NonZeroUsize,
    /// How many times each runs.
    pub repeat: NonZeroUsize,
    /// Start no further case once one has failed.
    pub fail_fast: bool,
}

pub struct Finished {
    /// Its place in the plan, which goes through all the cases once for each repeat.
    pub order: usize,
    pub result: CaseResult,
    /// Its control, if the case agrees with a bug report.
    pub control: Option<CaseResult>,
}

impl Runner {
    /// Yields each result as its case ends. Dropping the stream stops the cases that are running.
    ///
    /// A case that agrees with the runner's bug report is followed by its own among `controls`.
    pub fn run_all(&self, cases: &[Case], controls: &[Case], schedule: Schedule) -> impl Stream<Item = Finished> {
        let has_failed = Rc::new(Cell::new(false));
        let seen = Rc::clone(&has_failed);
        let order = starting_order(cases, &schedule);
        let runs = (0..schedule.repeat.get()).flat_map(move |round| {
            order.clone().into_iter().map(move |index| (round * cases.len() + index, &cases[index]))
        });
        self.slots.add_permits(schedule.jobs.get() - 1);
        // One more case stands ready for the slot of one that is being torn down, unless that one's result could stop it.
        let in_hand = schedule.jobs.get() + usize::from(!schedule.fail_fast);
        stream::iter(runs.take_while(move |_| !(schedule.fail_fast && seen.get())))
            .map(async |(order, case)| {
                let (result, control) = self.run_with_control(case, case.control_among(controls), |_| {}).await;
                Finished { order, result, control }
            })
            .buffer_unordered(in_hand)
            .inspect(move |finished| has_failed.set(has_failed.get() || finished.result.outcome.is_failure()))
    }
}

/// Among several jobs the long cases go first, so that the run does not end with one of them alone.
fn starting_order(cases: &[Case], schedule: &Schedule) -> Vec<usize> {
    let mut order = Vec::from_iter(0..cases.len());
    if schedule.jobs.get() > 1 && !schedule.fail_fast {
        order.sort_by_key(|&index| Reverse(typical_seconds(&cases[index])));
    }
    order
}

/// Rough figures from a machine with two cores. Only their ratios matter.
fn typical_seconds(case: &Case) -> u32 {
    let steps = case.steps.iter().map(|step| match &step.action {
        Action::Upgrade { .. } => 90,
        Action::Wait(_) => 5,
        action if action.brings_up() => 12,
        _ => 0,
    });
    let must_become_healthy = case.expect.is_none() || matches!(case.role, Role::Control { until: None });
    steps.sum::<u32>() + if must_become_healthy { 15 } else { 0 }
}

#[cfg(test)]
mod tests {
    use kuberepro_scenario::Scenario;
    use kuberepro_scenario::plan::{self, Selection};

    use super::*;

    #[test]
    fn long_cases_go_first_unless_the_order_matters() {
        let case = |keys: &str| {
            let scenario = Scenario::parse("a.yaml".as_ref(), &format!("image: v1.30.3\n{keys}")).unwrap();
            plan::plan(&[scenario], &Selection::default()).unwrap().cases.remove(0)
        };
        let cases = ["steps: [init: ]\nexpect: {contains: a}", "steps: [init: ]", "steps: [init: , upgrade: v1.31.4]"];
        let order = |jobs: usize, fail_fast| {
            starting_order(
                &cases.map(case),
                &Schedule { jobs: jobs.try_into().unwrap(), repeat: NonZeroUsize::MIN, fail_fast },
            )
        };
        assert_eq!([order(2, false), order(2, true), order(1, false)], [[2, 1, 0], [0, 1, 2], [0, 1, 2]]);
    }
}
