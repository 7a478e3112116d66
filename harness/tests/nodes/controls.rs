//! A control passes only if it has got past the point at which its case fails, and does not show the failure.

use serde_json::Value;

use crate::assert_holds;
use crate::support::Project;

fn control(steps: &str, change: &str, code: i32) -> Value {
    let keys = "vars: {mended: 0}\nexpect: {contains: the failure, within: 1ms}";
    Project::scenario(&format!("{keys}\nsteps:\n{steps}\ncontrol: {{{change}}}"))
        .run_json(&["--control"])
        .exits(code)
        .case()
}

#[test]
fn one_that_still_logs_the_failure_does_not_pass() {
    let case = control("- run: echo the failure; [ ${{ mended }} = 1 ]", "mended: 1", 1);
    assert_eq!(case["reason"], "nothing broke, but the control still logs the expected lines");
}

#[test]
fn one_that_leaves_out_the_step_that_fails_does_not_pass() {
    let steps = "- {name: cause, run: touch /fault}\n- {name: victim, run: '[ ! -e /fault ] || ! echo the failure'}";
    assert_holds(&control(steps, "without: [victim]", 1)["reason"], "leaves out step 2, at which its case fails");
    control(steps, "without: [cause]", 0);
}

#[test]
fn one_that_mends_nothing_does_not_stop_at_a_line_before_the_failure() {
    let steps = "- run: echo begun with ${{ mended }}; sleep 1; echo the failure; exit 1";
    for until in ["begun", "begun with 1"] {
        assert_eq!(control(steps, &format!("mended: 1, until: {until}"), 1)["verdict"], "reproduced");
    }
}

#[test]
fn one_that_gets_past_the_failure_stops_at_its_line() {
    let steps = "- run: '[ ${{ mended }} = 1 ] || { echo the failure; exit 1; }; echo got past; sleep 600'";
    assert_eq!(control(steps, "mended: 1, until: got past", 0)["reason"], "the control reached its `until` line");
}
