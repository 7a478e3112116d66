//! A checkpoint saves time, and changes no answer.

use std::fs;
use std::path::PathBuf;

use kuberepro::internal::Checkpoint;
use serde_json::Value;

use crate::support::{Project, Ran};
use crate::{RELEASE, assert_holds, turn};

/// It fails where the node of an earlier case shows.
const JOINS: &str = "steps: [init: , {node: worker, join: }]";
/// The join fails at once, so that a case takes little more than its `init`.
const REFUSED: &str = "expect: {contains: unknown flag}\nsteps: [init: , {node: worker, join: {flags: [--widgets=1]}}]";

/// The first name is unlike any other test's, so that none of them takes the address that the checkpoint is for.
const NODES: &str = "nodes: {saved: , worker: }";

fn run(project: &Project, keys: &str, flags: &[&str]) -> Value {
    project.write("scenario.yaml", format!("image: {RELEASE}\n{NODES}\n{keys}"));
    let mut command = project.command();
    command.args(["run", "scenario.yaml", "--json"]).args(flags).env("XDG_CACHE_HOME", project.path("cache"));
    Ran::from(command.output().unwrap()).exits(0).case()
}

fn saved(project: &Project) -> Vec<PathBuf> {
    let files = project.path("cache/kuberepro/checkpoints").read_dir().into_iter().flatten();
    files.map(|file| file.unwrap().path()).collect()
}

#[test]
#[ignore = "slow"]
fn a_join_after_a_restore_makes_a_healthy_cluster() {
    let _turn = turn();
    let project = Project::new();
    assert_eq!(run(&project, REFUSED, &[])["restored"], false);
    let restored = run(&project, JOINS, &[]);
    assert_eq!((&restored["restored"], &restored["verdict"]), (&true.into(), &"not-reproduced".into()));
    assert_holds(project.evidence(&restored, "steps/01-kubeadm.log"), "# restoring a checkpoint");
    let listed = project.command().args(["image", "list"]).env("XDG_CACHE_HOME", project.path("cache")).output();
    assert_holds(Ran::from(listed.unwrap()).exits(0).stdout, "1 checkpoint: ");
}

#[test]
#[ignore = "slow"]
fn a_checkpoint_is_private_to_each_case_passed_over_where_it_would_show_and_rebuilt_when_damaged() {
    let _turn = turn();
    let project = Project::new();
    assert_eq!([JOINS; 3].map(|keys| run(&project, keys, &[])["restored"].clone()), [false, true, true]);

    // Only a real `init` prints this, and leaves that in the journal.
    let awaits_init = "steps: [init: , wait: {contains: has initialized successfully}, {node: worker, join: }]";
    let reads_history = "steps: [init: , {node: worker, join: }, run: journalctl -u kubelet | grep -i rotation]";
    for keys in [awaits_init, reads_history] {
        assert_eq!(run(&project, keys, &[])["restored"], false);
    }

    // Sound as a file, and useless to a node.
    let [path] = saved(&project).try_into().unwrap();
    let mut checkpoint = Checkpoint::read(&path).unwrap().unwrap();
    checkpoint.files.truncate(1000);
    checkpoint.write(&path).unwrap();
    assert_holds(&run(&project, REFUSED, &[])["notes"], "a checkpoint did not restore");

    fs::write(&path, &fs::read(&path).unwrap()[..1000]).unwrap();
    assert_holds(&run(&project, REFUSED, &[])["notes"], "a damaged checkpoint was discarded");
    assert_eq!(run(&project, REFUSED, &[])["restored"], true);
}

#[test]
#[ignore = "slow"]
fn none_is_saved_by_a_cold_run_of_a_token_that_would_expire_or_of_a_cluster_that_is_not_healthy() {
    let _turn = turn();
    let project = Project::new();
    run(&project, REFUSED, &["--cold"]);
    let unhealthy = "patches: [{kind: KubeProxyConfiguration, mode: widgets}]";
    for init in ["flags: [--token-ttl=1m]", unhealthy] {
        run(&project, &REFUSED.replace("init: ", &format!("init: {{{init}}}")), &[]);
    }
    assert_eq!(saved(&project).len(), 0);
}
