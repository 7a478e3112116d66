//! Steps that would never end by themselves.

use std::fs;
use std::process::Stdio;

use crate::assert_holds;
use crate::docker::eventually;
use crate::lifecycle::{counts, run_in};
use crate::support::{Project, Ran};

#[test]
fn a_child_that_a_step_leaves_behind_holds_nothing_up() {
    let project = Project::scenario("steps: [{timeout: 60s, run: 'sleep 600 & echo left'}, run: pgrep -x sleep]");
    Ran::from(run_in(&project).output().unwrap()).exits(0);
    assert_eq!(counts(&project), [0, 0, 0]);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "slow"]
fn endless_output_ends_at_the_limit_and_in_little_memory() {
    for step in ["run: cat /dev/zero", "wait: {run: 'yes $(seq 900)'}"] {
        let project = Project::scenario(&format!("steps: [{{timeout: 6s, {step}}}]"));
        let (results, mut peak) = (fs::File::create(project.path("results")).unwrap(), 0);
        let mut run = run_in(&project).stdout(results).stderr(Stdio::null()).spawn().unwrap();
        let status = format!("/proc/{}/status", run.id());
        eventually(|| {
            let status = fs::read_to_string(&status).unwrap_or_default();
            let high =
                status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.replace("kB", "").trim().parse().ok());
            peak = high.unwrap_or(peak);
            run.try_wait().unwrap().is_some()
        });
        assert_eq!(run.wait().unwrap().code(), Some(1));
        assert_holds(project.read("results"), "took over 6s");
        assert!((1..256 << 10).contains(&peak), "{step}: {peak} KiB");
        assert_eq!(counts(&project), [0, 0, 0]);
    }
}
