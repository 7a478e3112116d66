//! What a run leaves behind: nothing, unless asked or killed.

use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::docker::{assembled, docker, eventually, finally, objects_of};
use crate::support::{Project, Ran};
use crate::{assert_holds, keeping, turn};

const ENDLESS: &str = "steps: [run: echo started; sleep 600]";

pub fn run_in(project: &Project) -> Command {
    let mut command = project.command();
    command.args(["run", "scenario.yaml", "--json"]).env("TMPDIR", project.path(""));
    command
}

pub fn counts(project: &Project) -> [usize; 3] {
    objects_of(project).map(|ids| ids.len())
}

pub fn spawn(run: &mut Command) -> Child {
    run.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Until a file of that name, anywhere in the project, holds the text.
pub fn wait_for_file(project: &Project, name: &str, text: &str) {
    eventually(|| project.find(name).is_some_and(|found| found.contains(text)));
}

/// A run in the middle of its step.
pub fn start(project: &Project) -> Child {
    let child = spawn(&mut run_in(project));
    wait_for_file(project, "01-run.log", "");
    assert_eq!(counts(project), [1, 1, 1]);
    child
}

pub fn stop(child: Child, signal: Signal) -> Ran {
    kill_process(Pid::from_child(&child), signal).unwrap();
    child.wait_with_output().unwrap().into()
}

#[test]
fn a_failed_run_leaves_nothing() {
    let project = Project::scenario("nodes: {a: , b: }\nsteps: [run: exit 1]");
    Ran::from(run_in(&project).output().unwrap()).exits(1);
    assert_eq!(counts(&project), [0, 0, 0]);
}

#[test]
#[ignore = "slow"]
fn a_node_with_a_frozen_process_is_removed_all_the_same() {
    let project = Project::scenario(
        r#"
steps:
  - run: |
      cd /sys/fs/cgroup
      [ ! -e freezer ] || cd freezer
      mkdir -p a/b
      sleep 600 &>/dev/null &
      echo $! >a/b/cgroup.procs
      if [ -e a/b/freezer.state ]; then echo FROZEN >a/b/freezer.state; else echo 1 >a/b/cgroup.freeze; fi
"#,
    );
    Ran::from(run_in(&project).output().unwrap()).exits(0);
    assert_eq!(counts(&project), [0, 0, 0]);
}

#[test]
fn clean_removes_a_killed_runs_nodes_and_nobody_elses() {
    let _turn = turn();
    let [killed, living] = [ENDLESS; 2].map(Project::scenario);
    let run = start(&living);
    stop(start(&killed), Signal::KILL);
    let made_from_our_image = docker(&["create", "--network=none", &assembled()]);
    let _removed = finally(&["rm", "--force", &made_from_our_image]);

    killed.run(["clean"]).exits(0);
    assert_eq!((counts(&killed), counts(&living)), ([0, 0, 0], [1, 1, 1]));
    docker(&["inspect", &made_from_our_image]);
    stop(run, Signal::TERM);
}

#[test]
fn the_next_run_removes_a_killed_runs_nodes() {
    let killed = Project::scenario(ENDLESS);
    stop(start(&killed), Signal::KILL);
    Project::scenario("steps: [run: exit 1]").run_json(&[]).exits(1);
    assert_eq!(counts(&killed), [0, 0, 0]);
}

#[test]
#[ignore = "slow"]
fn a_kept_node_can_be_entered_and_outlives_clean() {
    let _alone = (keeping(), turn());
    let project = Project::scenario("steps: [run: echo broken >/clue; exit 1]");
    let case = Ran::from(run_in(&project).arg("--keep").output().unwrap()).exits(1).case();
    let [containers, networks, _] = objects_of(&project);
    let _network = finally(&["network", "rm", &networks[0]]);
    let _container = finally(&["rm", "--force", "--volumes", &containers[0]]);

    project.run(["clean"]).exits(0);
    let node = case["kept"][0].as_str().unwrap();
    assert_eq!(project.run(["shell", node, "--", "cat", "/clue"]).exits(0).stdout, "broken\n");
    assert_holds(project.run(["shell", "no-such-node"]).exits(2).stderr, node);
}

#[test]
fn without_an_engine_a_case_is_an_error_that_says_where_it_looked() {
    let project = Project::scenario(ENDLESS);
    let host = format!("unix://{}", project.path("absent.sock").display());
    let case = Ran::from(run_in(&project).env("DOCKER_HOST", &host).output().unwrap()).exits(3).case();
    assert_eq!(case["verdict"], "error");
    assert_holds(&case["reason"], &format!("{host} (from DOCKER_HOST)"));
}
