//! What breaks around a case makes it an `error`, and never passes for its failure.

use std::process::{Child, Stdio};

use crate::assert_holds;
use crate::docker::{docker, objects_of};
use crate::lifecycle::{counts, run_in, start};
use crate::support::{Project, Ran};

/// It has shown its line, so any failure of its step would make it `reproduced`.
const NEARLY_REPRODUCED: &str = "steps: [run: echo the failure; sleep 600]\nexpect: {contains: the failure}";

#[track_caller]
pub fn assert_breaks(run: Child, reason: &str) {
    let case = Ran::from(run.wait_with_output().unwrap()).exits(3).case();
    assert_eq!(case["verdict"], "error");
    assert_holds(&case["reason"], reason);
}

#[test]
fn a_node_that_is_killed_makes_an_error() {
    let project = Project::scenario(NEARLY_REPRODUCED);
    let run = start(&project);
    docker(&["kill", &objects_of(&project)[0][0]]);
    assert_breaks(run, "the node control-plane was stopped or killed (exit 137)");
    assert_eq!(counts(&project), [0, 0, 0]);
}

#[test]
#[ignore = "slow"]
fn four_processes_share_one_golden_and_one_folder_of_results() {
    let project = Project::scenario("steps: [run: echo the failure; exit 1]\nexpect: {contains: the failure}");
    let runs = [(); 4].map(|()| run_in(&project).arg("--accept").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn());
    for run in runs {
        assert_eq!(Ran::from(run.unwrap().wait_with_output().unwrap()).exits(0).case()["golden"], "match");
    }
    assert_eq!(project.path("golden/scenario").read_dir().unwrap().count(), 1);
    project.run(["merge"]).exits(0);
    assert_eq!(counts(&project), [0, 0, 0]);
}

#[test]
fn no_name_leads_outside_the_output_and_golden_folders() {
    let project = Project::new();
    let matrix = "matrix: {name: [../../../up, /root]}";
    project.write("in/scenarios/...yaml", format!("image: {}\n{matrix}\nsteps: [run: exit 1]", crate::RELEASE));
    let flags = ["--out", "in/out", "--golden", "in/golden", "--accept", "--force"];
    project.run([&["run", "in/scenarios/...yaml"][..], &flags].concat()).exits(0);

    let entries = walkdir::WalkDir::new(project.path("")).into_iter().flatten();
    let files: Vec<_> = entries.filter(|it| it.file_type().is_file()).map(walkdir::DirEntry::into_path).collect();
    let within = |folder| files.iter().filter(|file| file.starts_with(project.path(folder))).count();
    assert_eq!((within("in/golden"), files.len() - within("in/out")), (2, 3), "{files:#?}");
}
