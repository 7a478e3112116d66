//! Real runs, replayed a moment at a time. `scripts/record-replays` records the scenarios in `tests/recordings`.

use std::path::Path;
use std::time::Duration;

use kuberepro_triage::Failure;

use super::Verdict::{FailedDifferently, NotReproduced, Reproduced};
use super::case_of;
use crate::evidence::{Ending, Logs};
use crate::judge::stall::Detector;
use crate::judge::verdict::{Judgement, Watch};

const TICK: Duration = Duration::from_millis(100);

struct Replay {
    judgement: Judgement,
    failures: Vec<Failure>,
    /// The logs as they were when the watch had seen enough.
    logs: Logs,
}

/// Replays a recording, with this `expect` in place of the scenario's own.
fn replay(name: &str, expect: &str) -> Replay {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/recordings").join(name);
    let recording = Logs::read(&path.with_extension("json.gz")).unwrap();
    let scenario = std::fs::read_to_string(path.with_extension("yaml")).unwrap();
    let steps = scenario.split("expect:").next().unwrap();
    let case = case_of(&if expect.is_empty() { steps.to_owned() } else { format!("{steps}expect: {{{expect}}}") });

    let (mut watch, mut logs) = (Watch::new(&case, vec!["containerd".to_owned()], false, None), Logs::default());
    let mut detector = Detector::new(&case);
    let mut now = recording.processes().next().unwrap().1.opened;
    while !watch.has_seen_enough(&logs) {
        assert!(now < recording.now + Duration::from_secs(1), "the recording ends before the case does");
        now += TICK;
        logs.replay(&recording, now);
        detector.advance(&mut logs);
        watch.observe(&logs);
        if watch.may_end_stall(&logs) {
            logs.end_at_stall();
            break;
        }
    }
    Replay { judgement: watch.judge(&logs), failures: watch.failures(&logs), logs }
}

impl Replay {
    fn has_logged(&self, text: &str) -> bool {
        self.logs.processes().any(|(_, process)| process.text().contains(text))
    }

    #[track_caller]
    fn assert_failure(&self, component: &str, text: &str) {
        let failure = self.judgement.failure.as_ref().unwrap();
        assert!(failure.component == component && failure.message.contains(text), "{failure:?}");
    }
}

const NOISE: &str = "log: kubelet, contains: connection refused";

#[test]
fn a_healthy_cluster_passes_only_once_it_has_been_seen_healthy() {
    let run = replay("healthy", "");
    assert_eq!(run.judgement.verdict, NotReproduced);
    assert!(run.logs.checks[0].problem.is_some() && run.logs.was_seen_healthy());
}

#[test]
fn nothing_that_a_healthy_start_logs_reproduces_or_confirms_anything() {
    for text in ["connection refused", "PLEG is not healthy", "forbidden", "Started kubelet"] {
        let run = replay("healthy", &format!("setup: succeeds, contains: {text}"));
        assert!(run.has_logged(text), "{text}");
        assert_eq!((run.judgement.verdict, run.failures.len()), (NotReproduced, 0), "{text}");
    }
}

#[test]
fn start_up_noise_is_no_part_of_a_failure_that_follows_it() {
    let run = replay("step-fails-after-init", NOISE);
    assert!(run.has_logged("connection refused"));
    assert_eq!(run.judgement.verdict, FailedDifferently);
    run.assert_failure("run", "no such widget");
    assert!(run.failures.iter().all(|failure| !failure.message.contains("connection refused")));
}

#[test]
fn start_up_noise_does_not_explain_an_init_that_was_cut_short() {
    let run = replay("init-cut-short", NOISE);
    assert!(run.has_logged("connection refused") && matches!(run.logs.ending, Some((Ending::TimedOut { .. }, _))));
    assert_eq!(run.judgement.verdict, FailedDifferently);
}

#[test]
fn start_up_noise_counts_once_it_has_outlasted_a_healthy_start() {
    let run = replay("api-server-never-starts", NOISE);
    assert_eq!(run.judgement.verdict, Reproduced);
    assert!(run.logs.since(run.logs.step_began(0).unwrap()) > Duration::from_secs(10));
}

#[test]
fn a_case_stops_at_the_first_expected_death_or_the_second_unexpected_one() {
    for (expect, verdict, deaths) in [("contains: --widgets", Reproduced, 1), ("", FailedDifferently, 2)] {
        let run = replay("api-server-never-starts", expect);
        assert_eq!((run.judgement.verdict, run.logs.ending), (verdict, None));
        assert_eq!(run.judgement.failure.as_ref().unwrap().count, deaths);
        run.assert_failure("kube-apiserver", "unknown flag: --widgets");
    }
}

#[test]
fn what_breaks_after_every_step_has_worked_is_the_failure() {
    for (name, component, text) in [
        ("controller-dies-late", "kube-controller-manager", "/absent.crt"),
        ("manifest-broken", "kube-scheduler", "unknown flag: --widgets"),
        ("coredns-broken", "coredns", "/absent"),
    ] {
        let run = replay(name, "");
        assert_eq!(run.judgement.verdict, FailedDifferently, "{name}");
        assert!(matches!(run.logs.ending, Some((Ending::Completed, _))), "{name}");
        run.assert_failure(component, text);
        assert_eq!(replay(name, &format!("contains: '{text}'")).judgement.verdict, Reproduced, "{name}");
    }
}

#[test]
fn a_harmless_edit_of_a_manifest_passes_once_the_new_pod_runs() {
    let run = replay("manifest-edited", "");
    assert_eq!(run.judgement.verdict, NotReproduced);
    assert!(run.logs.processes().filter(|(_, process)| process.log == "kube-apiserver").count() > 1);
}

#[test]
fn a_case_ends_at_its_stall_unless_background_work_could_mend_it() {
    let run = replay("no-sandbox", "");
    assert!(run.judgement.verdict == FailedDifferently && matches!(run.logs.ending, Some((Ending::Stalled { .. }, _))));
    run.assert_failure("kubelet", "executable file not found");
    assert_eq!(
        replay("no-sandbox", "log: containerd, contains: executable file not found").judgement.verdict,
        Reproduced
    );

    let run = replay("no-sandbox-at-first", "");
    assert!(run.has_logged("CreatePodSandboxError") && run.judgement.verdict == NotReproduced);
}
