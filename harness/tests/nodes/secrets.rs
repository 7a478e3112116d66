//! Secrets that a case is given, and prints.

use crate::support::{Project, Ran, assert_holds};

const SCENARIO: &str = r#"
title: Logging in with ${{ token }}
vars: {token: none, password: none}
steps:
  - run: "true"
  - name: as ${{ token }}
    run: |
      echo -n '${{ token }}' | base64
      echo 'Error: unknown flag: --${{ password }} for ${{ token }} at Password:'
      exit 1
expect: {contains: "for ${{ token }}"}
"#;
const SET: [&str; 2] = ["--set=token=Sw0rdfish", "--set=password=swordplay"];

/// All that was printed, and the name and the text of every file.
fn assert_no_secret(project: &Project, ran: &Ran) {
    let files = walkdir::WalkDir::new(project.path("")).into_iter().flatten();
    let files = files.map(|it| format!("{:?}\n{}", it.path(), std::fs::read_to_string(it.path()).unwrap_or_default()));
    for text in files.chain([ran.stdout.clone(), ran.stderr.clone()]) {
        assert!(!["w0rdfish", "swordplay", "U3cwcmRmaXNo"].iter().any(|secret| text.contains(secret)), "{text}");
    }
}

#[test]
fn a_run_shows_nothing_that_was_set_as_a_secret() {
    let project = Project::scenario(SCENARIO);
    project.write("report.log", "Error: unknown flag: --other\n");
    let outputs = ["-vv", "--accept", "--junit=junit.xml", "--html=report.html", "--against=report.log"];
    let ran = project.run_json(&[&outputs[..], &SET].concat()).exits(1);
    assert_no_secret(&project, &ran);

    let saved: serde_json::Value = serde_json::from_str(&project.evidence(&ran.case(), "case.json")).unwrap();
    assert_eq!([&saved["verdict"], &saved["failure"]["cause"]["id"]], ["reproduced", "unknown-flag"]);
    assert_holds(project.find("password_secret--1_token_secret--1.snap").unwrap(), "for <secret> at Password:");
    assert_holds(project.find("comment.md").unwrap(), "'--set=token=<secret>'");
}

#[test]
#[ignore = "slow"]
fn a_minimized_scenario_asks_for_the_secrets_that_were_set() {
    let project = Project::scenario(SCENARIO);
    assert_no_secret(&project, &project.run(["minimize", "scenario.yaml", "--json"].iter().chain(&SET)).exits(0));
    assert_holds(project.read("scenario.min.yaml"), "--${{ password }} for ${{ token }}");
    assert!(!project.read("scenario.min.yaml").contains("true"));
    project.run(["check", "scenario.min.yaml"].iter().chain(&SET)).exits(0);
}
