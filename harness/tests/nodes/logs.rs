//! Logs are followed to their end, whatever a step does to the processes that follow them.

use crate::assert_holds;
use crate::support::Project;

const POD_LOG: &str = "/var/log/pods/default_shop_1/shop/0.log";

#[test]
fn a_journal_whose_reader_is_killed_is_followed_again_with_no_line_lost_or_doubled() {
    let project = Project::scenario(
        "steps:\n- run: echo before | systemd-cat -t mine; sleep 0.5; pkill -KILL journalctl; echo after | systemd-cat -t mine\n\
         expect: {setup: succeeds, log: mine, contains: after}",
    );
    let journal = project.evidence(&project.run_json(&[]).exits(0).case(), "nodes/control-plane/journal.log");
    assert_eq!(["]: before", "]: after"].map(|line| journal.matches(line).count()), [1, 1]);
}

#[test]
fn so_is_a_pods_log() {
    let project = Project::scenario(&format!(
        "steps:
  - files: {{{POD_LOG}: \"- stdout F before\\n\"}}
  - wait: {{log: shop, contains: before}}
  - run: pkill -x tail; pkill -f 'declare -[A] seen'; echo '- stdout F after' >>{POD_LOG}
expect: {{setup: succeeds, log: shop, contains: after}}"
    ));
    let log =
        project.evidence(&project.run_json(&[]).exits(0).case(), "nodes/control-plane/pods/default_shop_1/shop/0.log");
    assert_eq!(log, "- stdout F before\n- stdout F after\n");
}

#[test]
fn a_journal_that_cannot_be_read_to_its_end_makes_an_error() {
    let project = Project::scenario("steps: [run: systemctl mask --now systemd-journald.socket systemd-journald]");
    let case = project.run_json(&[]).exits(3).case();
    assert_eq!(case["verdict"], "error");
    assert_holds(&case["reason"], "the journal of control-plane could not be read to the end");
}

#[test]
fn the_shells_trace_is_saved_and_is_no_evidence() {
    let project = Project::scenario("steps: [run: set -x; grep 'the clue' /etc/hosts]\nexpect: {contains: the clue}");
    let case = project.run_json(&[]).exits(1).case();
    assert_eq!(case["verdict"], "failed-differently");
    assert_holds(project.evidence(&case, "steps/01-run.log"), "+ grep 'the clue'");
}
