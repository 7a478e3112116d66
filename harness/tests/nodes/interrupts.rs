//! Ctrl-C, SIGHUP or SIGTERM, at each stage of a case.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use rustix::process::Signal;
use serde_json::Value;

use crate::assert_holds;
use crate::lifecycle::{counts, run_in, spawn, stop, wait_for_file};
use crate::support::Project;

/// Signals a run once it has said `words`, and checks what it leaves.
fn interrupt(project: &Project, run: &mut Command, words: &str, signal: Signal) {
    let mut run = spawn(run.arg("-v"));
    let mut said = BufReader::new(run.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(said.any(|line| line.contains(words)), "it never said {words:?}");
    stop(run, signal).exits(128 + signal.as_raw());

    assert_eq!(counts(project), [0, 0, 0], "at {words}");
    let case: Value = serde_json::from_str(&project.find("case.json").unwrap()).unwrap();
    assert_holds(&case["reason"], "interrupted");
    project.run(["merge"]).exits(3);
    let names = project.path("").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    let stray: Vec<_> =
        names.filter(|it| !["scenario.yaml", "kuberepro-out", "cache"].iter().any(|ours| it == ours)).collect();
    assert!(stray.is_empty(), "temporary files at {words}: {stray:?}");
}

#[test]
#[ignore = "slow"]
fn while_nodes_are_made_booted_used_or_removed() {
    crate::docker::assembled();
    for (stage, signal) in
        [(": create", Signal::TERM), (": boot", Signal::INT), (": step 2", Signal::HUP), (": teardown", Signal::INT)]
    {
        let project = Project::scenario("nodes: {a: , b: }\nsteps: [run: echo so far, run: sleep 1; exit 1]");
        interrupt(&project, &mut run_in(&project), stage, signal);
        assert_eq!(project.find("01-run.log").is_some_and(|it| it.contains("\nso far")), stage.contains(['2', 'w']));
    }
}

#[test]
fn a_killed_run_keeps_the_cases_that_ended_and_owes_the_others() {
    let project = Project::scenario("matrix: {n: [0, 600]}\nsteps: [run: 'echo sleeps ${{ n }}; sleep ${{ n }}']");
    let run = spawn(run_in(&project).args(["--jobs=1", "--junit=junit.xml"]));
    wait_for_file(&project, "junit.xml", r#"tests="2" failures="0" errors="1""#);
    stop(run, Signal::KILL);
    assert_holds(project.run(["merge"]).exits(3).stdout, "1 passed, 0 failed, 0 skipped, 1 not run");

    project.write("scenario.yaml", project.read("scenario.yaml").replace("sleep $", "true $"));
    let again = project.run_json(&["--failed"]).exits(0).json();
    assert_eq!((again["cases"].as_array().unwrap().len(), &again["cases"][0]["case"]), (1, &"600".into()));
}

#[test]
#[ignore = "slow"]
fn under_nohup_a_hangup_stops_nothing() {
    let project = Project::scenario("steps: [run: sleep 1]");
    let mut nohup = Command::new("nohup");
    let run = spawn(project.set_up(&mut nohup).args([env!("CARGO_BIN_EXE_kuberepro"), "run", "scenario.yaml"]));
    wait_for_file(&project, "01-run.log", "");
    assert_holds(stop(run, Signal::HUP).exits(0).stdout, "1 passed");
}

#[test]
fn while_a_tool_is_downloaded() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let mirror = format!("http://{}", server.local_addr().unwrap());
    // The checksum comes whole, and the file never does.
    let serving = std::thread::spawn(move || {
        [64, 1000].map(|length| {
            let mut stream = server.accept().unwrap().0;
            BufReader::new(&stream).lines().map(Result::unwrap).find(String::is_empty);
            write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {length}\r\n\r\n{}", "0".repeat(64)).unwrap();
            stream
        })
    });
    let project = Project::scenario("tools: {kubeadm: v1.30.3}\nsteps: [run: 'true']");
    let mut run = run_in(&project);
    run.env_remove("KUBEREPRO_NO_FETCH").env_remove("KUBEREPRO_TOOLS").env("KUBEREPRO_TOOL_MIRROR", mirror);
    interrupt(&project, run.env("XDG_CACHE_HOME", project.path("cache")), "Downloading kubeadm", Signal::TERM);
    assert_eq!(project.find("kubeadm"), None);
    serving.join().unwrap();
}
