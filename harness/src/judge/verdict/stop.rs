//! Decides when a running case may stop.

use std::time::Duration;

use kuberepro_scenario::plan::{Action, Case};

use super::assessment::{Assessment, expected_log, expects_success};
use super::attribution::may_be_attributed;
use super::occurrences::Occurrences;
use crate::evidence::{Ending, Origin};

/// The default of `expect.within` with `setup: succeeds`.
const WAIT_FOR_LINE: Duration = Duration::from_secs(10);
/// Its default otherwise.
const WAIT_FOR_DEATH: Duration = Duration::from_secs(3);
/// A cluster that has one problem after another for this long, as on an overloaded machine, gets no verdict.
const UNSETTLED_LIMIT: Duration = Duration::from_mins(5);

/// Whether more watching could not change the verdict. With `full`, a component's death does not cut a step short.
pub fn may_stop(assessment: &Assessment, full: bool) -> bool {
    let Assessment { case, faults, expected, unwanted, reached_until } = assessment;
    let logs = faults.logs;
    if *reached_until || faults.deaths.iter().any(|death| logs[death.process].origin == Origin::Console) {
        return true;
    }
    let is_matched = assessment.matches().is_some();
    if !is_matched && expected.is_some_and(|expected| expected.all(|found| may_yet_count(found, assessment))) {
        return false;
    }
    let is_expected = |process| expected.is_some_and(|expected| expected.matches_exit_of(process, logs));
    let died_as_expected = is_matched && faults.deaths.iter().any(|death| is_expected(death.process));
    let will_not_recover = died_as_expected || faults.crash_loop().is_some();
    // A line that must not show may come after those that must.
    let may_be_ruled_out = case.lacks().is_some() && unwanted.is_none();
    match logs.ending {
        None => {
            // The expected line may be the error that the running step prints when it gives up.
            let running = logs.steps.last().map(|step| logs[step.process].log.as_str());
            let searches_steps =
                expected_log(case).is_none_or(|log| case.steps.iter().any(|it| it.action.log() == log));
            let needs_step_output = (running.is_some() && expected_log(case) == running && !is_matched)
                || (may_be_ruled_out && searches_steps);
            will_not_recover && !full && !needs_step_output
        }
        Some((Ending::Completed, at)) => {
            let is_settled = logs.was_seen_healthy() || !faults.is_empty() || logs.since(at) >= UNSETTLED_LIMIT;
            let is_decided = will_not_recover || (is_matched && unwanted.is_none() && expects_success(case));
            let has_waited = logs.since(at) >= wait_after_steps(case);
            (is_decided && (has_waited || !may_be_ruled_out)) || (is_settled && has_waited)
        }
        Some(_) => true,
    }
}

/// Whether a stalled case has shown all that it has to. A line that is still missing, or must not show, could yet come.
pub fn may_end_stall(assessment: &Assessment) -> bool {
    let Assessment { case, faults, .. } = assessment;
    // The steps after one that must fail need it to have ended.
    let must_fail = faults.logs.ending.is_none() && faults.logs.steps.last().is_some_and(|step| step.fails);
    !must_fail && case.lacks().is_none() && (case.expect.is_none() || assessment.matches().is_some())
}

/// Whether these occurrences count already, or will if the message repeats or outlasts a healthy start.
fn may_yet_count(occurrences: &Occurrences, assessment: &Assessment) -> bool {
    let Assessment { case, faults, .. } = assessment;
    let needs_no_fault = expects_success(case) || (assessment.is_control() && faults.ending == Ending::Completed);
    assessment.counted(occurrences).is_some()
        || may_be_attributed(occurrences, faults)
        || (needs_no_fault && occurrences.abnormal().next().is_none() && occurrences.may_repeat(faults.logs))
}

/// How long to keep watching once every step has worked, however soon the cluster is healthy.
fn wait_after_steps(case: &Case) -> Duration {
    let default = match (&case.expect, case.steps.last().filter(|step| !step.fails).map(|step| &step.action)) {
        _ if expects_success(case) => WAIT_FOR_LINE,
        // These steps check their own result, and the scenario expects nothing more.
        (None, Some(Action::Init(_) | Action::Join { .. })) => Duration::ZERO,
        _ => WAIT_FOR_DEATH,
    };
    case.expect.as_ref().and_then(|expect| expect.within).unwrap_or(default)
}
