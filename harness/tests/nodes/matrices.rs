//! Many cases: in parallel, in shards, again, and in CI.

use std::process::Command;

use serde_json::Value;

use crate::support::{Project, Ran};
use crate::{assert_holds, turn};

fn column<'a>(results: &'a Value, field: &str) -> Vec<&'a str> {
    results["cases"].as_array().unwrap().iter().map(|case| case[field].as_str().unwrap()).collect()
}

#[test]
#[ignore = "slow"]
fn three_shards_together_run_each_case_once_and_merge() {
    let _turn = turn();
    // A case that saw another's file or host name would fail.
    let project = Project::scenario(
        "matrix: {a: [1, 2], b: [x, y]}\nsteps: [run: 'mkdir /var/mine; [ $(getent hosts control-plane | wc -l) = 1 ]']",
    );
    let mut ran = Vec::new();
    for shard in ["1/3", "2/3", "3/3"] {
        let results = project.run_json(&["--shard", shard, "--jobs=2"]).exits(0).json();
        ran.extend(column(&results, "case").into_iter().map(str::to_owned));
    }
    ran.sort();
    assert_eq!(ran, ["1_x", "1_y", "2_x", "2_y"]);

    std::fs::rename(project.path("kuberepro-out"), project.path("downloaded")).unwrap();
    let merged = project.run(["merge", "downloaded", "--json", "--html", "all.html"]).exits(0).json();
    assert_eq!(column(&merged, "case"), ran);
    assert_eq!(project.read("all.html").matches("nodes/control-plane/journal.log").count(), 4);
}

#[test]
#[ignore = "slow"]
fn fail_fast_stops_and_failed_takes_up_what_failed_or_was_left_out() {
    let project = Project::scenario("matrix: {code: [0, 1, 2]}\nsteps: [run: 'exit ${{ code }}']");
    let results = project.run_json(&["--fail-fast", "--jobs=1"]).exits(1).json();
    assert_eq!((column(&results, "standing"), &results["not_run"]), (vec!["passed", "failed"], &1.into()));

    let again = project.run_json(&["--failed", "--repeat=2"]).exits(1);
    assert_eq!(column(&again.json(), "case"), ["1", "2", "1", "2"]);
    assert_holds(again.stderr, "FAIL failed-differently 2 of 2");
}

#[test]
#[ignore = "slow"]
fn a_retry_that_passes_clears_only_the_cases_that_it_ran() {
    let project = Project::scenario("matrix: {n: [1, 2]}\nsteps: [run: exit 1]");
    project.run_json(&[]).exits(1);
    project.write("scenario.yaml", project.read("scenario.yaml").replace("exit 1", "exit 0"));
    project.run_json(&["--failed", "--filter= 1$"]).exits(0);
    assert_holds(project.run(["merge"]).exits(3).stdout, "not every case ran to its end: scenario.yaml 2");

    assert_eq!(column(&project.run_json(&["--failed"]).exits(0).json(), "case"), ["2"]);
    project.run(["merge"]).exits(0);
    assert!(column(&project.run_json(&["--failed"]).exits(0).json(), "case").is_empty());
}

#[test]
fn what_failed_in_ci_is_accepted_from_its_results() {
    let project = Project::scenario(
        r#"steps: [run: 'echo "Error: no $(mktemp -u keyXXXXXX) on $(hostname -i) at 10.96.0.1:443"; exit 1']
expect: {contains: no key}"#,
    );
    project.run_json(&["--ci"]).exits(1);
    project.run(["accept", "--from", "kuberepro-out"]).exits(0);
    assert_holds(project.read("golden/scenario/default.snap"), "\n  no <random> on <ip> at 10.96.0.1:443\n");
    project.run_json(&["--ci"]).exits(0);

    project.write(
        "scenario.yaml",
        project.read("scenario.yaml").replace("exit 1", "echo Error: the disk is full; exit 1"),
    );
    assert_holds(&project.run_json(&["--ci"]).exits(1).case()["diff"], "+   the disk is full");
}

#[test]
fn in_ci_a_missing_golden_fails_nothing_is_written_and_an_orphan_is_named() {
    let scenario =
        |axis| format!("matrix: {{n: [{axis}]}}\nsteps: [run: 'echo error; exit 1']\nexpect: {{contains: error}}");
    let project = Project::scenario(&scenario("old"));
    project.run_json(&["--accept"]).exits(0);
    project.write("scenario.yaml", project.read("scenario.yaml").replace("[old]", "[new]"));

    let in_ci = |command: &mut Command| Ran::from(command.env("CI", "true").output().unwrap());
    let ran = in_ci(project.command().args(["run", "scenario.yaml", "--json"])).exits(1);
    assert_eq!([&ran.case()["verdict"], &ran.case()["golden"]], ["reproduced", "new"]);
    assert_holds(&ran.stderr, "no case has the golden golden/scenario/old.snap");
    assert_eq!(project.path("golden/scenario").read_dir().unwrap().count(), 1);
}

#[test]
fn a_skip_can_be_made_a_failure() {
    let project = Project::scenario("tools: {yurtadm: v1.4.4}\nsteps: [run: yurtadm]");
    assert_eq!(project.run_json(&[]).exits(3).case()["standing"], "skipped");
    assert_eq!(project.run_json(&["--deny-skips"]).exits(1).case()["standing"], "failed");
}

#[test]
fn in_ci_a_case_with_a_golden_is_skipped_only_by_name() {
    let project =
        Project::scenario("tools: {yurtadm: v1.4.4}\nsteps: [run: yurtadm; exit 1]\nexpect: {contains: broken}");
    let standing = |flags: &[&str], code| project.run_json(flags).exits(code).case()["standing"].clone();
    assert_eq!(standing(&["--ci"], 3), "skipped");
    project.write("tool", "#!/bin/sh\necho Error: it is broken\n");
    project.run_json(&["--accept", "--tool=yurtadm=tool"]).exits(0);

    assert_eq!(standing(&[], 3), "skipped");
    assert_eq!(standing(&["--ci"], 1), "failed");
    assert_eq!(standing(&["--ci", "--allow-skip=other"], 1), "failed");
    assert_eq!(standing(&["--ci", "--deny-skips", "--allow-skip=yaml default$"], 0), "skipped");
}
