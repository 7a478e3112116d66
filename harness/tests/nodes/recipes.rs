//! Follows the pages under docs/recipes, block by block.
//!
//! A block whose first line is `# FILE` is saved as that file. Each line of an `sh` block is run, and must exit as its
//! comment says. Each line of the `text` block after it must have been printed, with `…` for any text.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use regex::Regex;

use crate::docker::{assembled_for, docker, finally, objects_of};
use crate::support::{Project, Ran, repository};
use crate::{keeping, turn};

fn follow(recipe: &str, project: &Project) {
    let page = fs::read_to_string(repository().join("docs/recipes").join(recipe)).unwrap();
    fs::create_dir(project.path("path")).unwrap();
    symlink(env!("CARGO_BIN_EXE_kuberepro"), project.path("path/kuberepro")).unwrap();
    let mut printed = String::new();
    for block in page.split("```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        match (language, body.strip_prefix("# ").and_then(|named| named.split_once('\n'))) {
            ("sh", _) => printed = body.lines().map(|line| run(line, project)).collect(),
            (_, Some((name, text))) => _ = project.write(name, text),
            ("text", None) => body.lines().for_each(|line| assert_printed(line, &printed)),
            _ => panic!("a block that is neither a file, commands nor their output: {block}"),
        }
    }
}

fn run(line: &str, project: &Project) -> String {
    let code = line.split_once("# exits ").map_or(0, |(_, code)| code[..1].parse().unwrap());
    let mut bash = Command::new("bash");
    project.set_up(&mut bash).env("TMPDIR", project.path("")).args(["-c", line]);
    bash.env("PATH", format!("{}:{}", project.path("path").display(), std::env::var("PATH").unwrap()));
    let Ran { stdout, stderr, .. } = Ran::from(bash.output().unwrap()).exits(code);
    stdout + &stderr
}

fn assert_printed(line: &str, printed: &str) {
    let pattern = line.trim().split('…').map(regex::escape).collect::<Vec<_>>().join(".*");
    assert!(Regex::new(&pattern).unwrap().is_match(printed), "{line:?} is not in:\n{printed}");
}

/// The recipe leaves a node, and the command that removes it would remove the user's too.
struct RemovingKept<'a>(&'a Project);

impl Drop for RemovingKept<'_> {
    fn drop(&mut self) {
        let [containers, networks, _] = objects_of(self.0);
        containers.iter().for_each(|id| drop(finally(&["rm", "--force", "--volumes", id])));
        networks.iter().for_each(|id| drop(finally(&["network", "rm", id])));
    }
}

#[test]
#[ignore = "slow"]
fn confirming_a_report() {
    let (_alone, project) = ((keeping(), turn()), Project::new());
    // In place of the maintainer's own build, a real kubelet that has the flag.
    let older = docker(&["create", "--network=none", &assembled_for("v1.23.6")]);
    let _removed = (finally(&["rm", &older]), RemovingKept(&project));
    docker(&["cp", &format!("{older}:/usr/bin/kubelet"), project.path("kubelet").to_str().unwrap()]);
    follow("confirm-a-report.md", &project);
}

#[test]
#[ignore = "slow"]
fn a_matrix_in_ci() {
    let (_turn, project) = (turn(), Project::new());
    // In place of the team's program.
    project.write("nodeprep", "#!/bin/sh\necho the node is ready\n");
    follow("matrix-in-ci.md", &project);
}

#[test]
#[ignore = "slow"]
fn bisecting_a_node_image() {
    let _turn = turn();
    follow("bisect-a-node-image.md", &Project::new());
}
