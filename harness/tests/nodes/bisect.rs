//! Bisecting on real nodes: images, a variable, and commits.

use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::docker::eventually;
use crate::support::{Project, Ran, repository};
use crate::{assert_holds, turn};

/// Each candidate is a script: `good…`, `bad…`, `odd…` that fails in another way, `like…` that does so after the
/// expected text, or `slow…` that never ends.
const SCRIPTED: &str = "vars: {it: good}\nexpect: {contains: the failure, within: 1ms}\nsteps:\n- run: |\n    \
    case ${{ it }} in bad*) echo the failure; exit 1 ;; odd*) exit 2 ;; \
    like*) echo the failure; echo Error: unknown flag: --other; exit 1 ;; slow*) sleep 600 ;; esac";

fn bisect(project: &Project, among: &str) -> Command {
    let (good, bad) = (among.split(',').next().unwrap(), among.rsplit(',').next().unwrap());
    let mut command = project.command();
    command.args(["bisect", "scenario.yaml", "--json", "--over=it", "--among", among, "--good", good, "--bad", bad]);
    command
}

fn probed<'a>(found: &'a Value, field: &str) -> Vec<&'a Value> {
    found["probes"].as_array().unwrap().iter().map(|probe| &probe[field]).collect()
}

#[test]
#[ignore = "slow"]
fn a_removed_flag_is_put_between_its_two_releases() {
    let _turn = turn();
    let (project, scenario) = (Project::new(), repository().join("scenarios/kubelet/removed-flag.yaml"));
    let ran = project.run([
        "bisect",
        scenario.to_str().unwrap(),
        "--good=1.23.6",
        "--bad=1.25.3",
        "--among=v1.23.6,v1.24.3,v1.25.3",
        "--json",
    ]);
    let found = ran.exits(0).json();
    assert_eq!([&found["last_good"], &found["first_bad"]], ["v1.23.6", "v1.24.3"]);
    assert_eq!(found["differences"], json!([{"name": "Kubernetes", "good": "v1.23.6", "bad": "v1.24.3"}]));
    let markdown = project.read(found["markdown"].as_str().unwrap());
    for part in ["Only Kubernetes varied", "not available: v1.24.0 to v1.24.2", "unknown flag: --network-plugin"] {
        assert_holds(&markdown, part);
    }
}

#[test]
fn another_failure_leaves_a_range_and_a_wrong_end_leaves_nothing() {
    let project = Project::scenario(SCRIPTED);
    let found = Ran::from(bisect(&project, "good,odd,bad").output().unwrap()).exits(3).json();
    assert_eq!([&found["last_good"], &found["skipped"][0], &found["first_bad"]], ["good", "odd", "bad"]);

    let found = Ran::from(bisect(&project, "good,like,bad").output().unwrap()).exits(3).json();
    assert_eq!([&found["last_good"], &found["skipped"][0], &found["first_bad"]], ["good", "like", "bad"]);

    let found = Ran::from(bisect(&project, "good1,bad,good2").arg("--repeat=2").output().unwrap()).exits(1).json();
    assert!(found["first_bad"].is_null());
    assert_eq!(probed(&found, "runs"), [2, 2]);
    assert_holds(&found["conclusion"], "good2 was given as --bad, and does not show the failure");
}

#[test]
fn a_guess_at_the_next_probe_that_proves_wrong_is_neither_waited_for_nor_counted() {
    let project =
        Project::scenario(&SCRIPTED.replace("in bad*)", "in late) sleep 12; echo the failure; exit 1 ;; bad*)"));
    let found = Ran::from(bisect(&project, "good,bad1,late,slow,bad").output().unwrap()).exits(0).json();
    assert_eq!(
        (probed(&found, "answer"), &found["first_bad"]),
        (["bad", "good", "bad", "bad"].map(Value::from).iter().collect(), &json!("bad1"))
    );
}

#[test]
fn ends_that_are_unavailable_are_unknown() {
    let found =
        Project::scenario(SCRIPTED).run(["bisect", "scenario.yaml", "--good=1.30.98", "--bad=1.30.99", "--json"]);
    assert_eq!(found.exits(3).json()["skipped"], json!(["v1.30.99", "v1.30.98"]));
}

#[test]
#[ignore = "slow"]
fn an_interrupted_bisect_resumes() {
    let project = Project::scenario(SCRIPTED);
    let child = bisect(&project, "good,slow,bad").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    eventually(|| project.path("kuberepro-out/scenario/it_slow").exists());
    let saved = || project.path("kuberepro-out/scenario").read_dir().unwrap().flatten().map(|file| file.file_name());
    eventually(|| saved().filter(|name| name.to_string_lossy().starts_with("probe-")).count() == 2);
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    Ran::from(child.wait_with_output().unwrap()).exits(130);

    let found = Ran::from(bisect(&project, "good,bad1,bad").output().unwrap()).exits(0).json();
    assert_eq!(probed(&found, "resumed"), [true, true, false]);
    assert_eq!(found["first_bad"], "bad1");
}

#[test]
#[ignore = "slow"]
fn git_bisect_run_finds_the_commit_and_skips_one_that_has_no_verdict() {
    let project = Project::scenario("steps: [run: mine]\nexpect: {contains: the failure, within: 1ms}");
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.current_dir(project.path("")).env("GIT_CONFIG_GLOBAL", "/dev/null").env("KUBEREPRO_NO_FETCH", "1");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(arguments);
        Ran::from(git.env_remove("GITHUB_STEP_SUMMARY").output().unwrap()).exits(0).stdout
    };
    git(&["init"]);
    let fails = "echo the failure; exit 1";
    for (subject, script) in
        [("a", "true"), ("b", "exit 2"), ("c", "exit 3"), ("d", "true"), ("e", fails), ("f", fails)]
    {
        project.write("mine", format!("#!/bin/sh\n# {subject}\n{script}\n"));
        git(&["add", "mine"]);
        git(&["commit", "--message", &format!("commit {subject}")]);
    }
    git(&["bisect", "start", "HEAD", "HEAD~5"]);
    let output = git(&[
        "bisect",
        "run",
        env!("CARGO_BIN_EXE_kuberepro"),
        "run",
        "scenario.yaml",
        "--git-bisect",
        "--tool=mine=mine",
    ]);
    assert_holds(output.split_once("is the first bad commit").unwrap().1, "commit e");
    assert_holds(git(&["bisect", "log"]), "# skip: ");
    assert!(!project.path("golden").exists());
    project.run(["run", "absent.yaml", "--git-bisect"]).exits(125);
    project.run(["run", "scenario.yaml", "--git-bisect", "--tool=mine=unbuilt"]).exits(125);
}
