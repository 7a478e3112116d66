//! The rules of the verdict, on logs written here. Real nodes are in `tests/nodes`.

use std::time::{Duration, Instant};

use super::{Ending, Judgement, Verdict, Watch};
use crate::evidence::{LifeId, Line, Logs, Origin};
use crate::plan::{self, Case, Selection};
use crate::triage::normalise_line;

const BAD_FLAG: &str = r#"E0102 03:04:05.1 7 run.go:74] "command failed" err="unknown flag: --gone""#;
const BAD_FILE: &str = r#"E0102 03:04:05.1 7 run.go:74] "command failed" err="failed to load \"x.yaml\"""#;
const RETRY: &str = r#"E0102 03:04:05.1 7 kubelet.go:1] "Error getting node" err="node \"cp\" not found""#;
const TIMEOUT: &str = "error execution phase wait-control-plane: couldn't initialize a Kubernetes cluster";

struct Run {
    case: Case,
    logs: Logs,
    step: LifeId,
}

impl Run {
    /// A case with the given further keys, in the middle of its `init`.
    fn of(keys: &str) -> Self {
        Self::with_steps("[init: ]", keys)
    }

    fn with_steps(steps: &str, keys: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scenario.yaml");
        std::fs::write(&path, format!("title: t\nimage: v1.30.3\nsteps: {steps}\n{keys}")).unwrap();
        let selection = Selection { set: Vec::new(), controls: keys.contains("control:") };
        let case = plan::load_and_plan(&[path], &selection).unwrap().cases.remove(0);
        let mut logs = Logs::default();
        logs.step = Some(0);
        let step = logs.begin("cp", "kubeadm", Origin::Step(Some(0)));
        Self { case, logs, step }
    }

    fn logs(&mut self, log: &str, line: impl Into<Line>) -> LifeId {
        let life = self.logs.begin("cp", log, Origin::Unit);
        self.logs[life].push(line);
        life
    }

    fn dies(&mut self, log: &str, last_words: &str) {
        let life = self.logs(log, last_words.to_owned());
        self.logs.died(life, "Main process exited, code=exited, status=1/FAILURE");
    }

    fn watch(&self) -> Watch<'_> {
        let mut watch = Watch::new(&self.case, Vec::new());
        watch.observe(&self.logs, Instant::now() + Duration::from_secs(1));
        watch
    }

    fn stops(&self) -> bool {
        self.watch().has_seen_enough(&self.logs, false)
    }

    fn judge(&self, ending: Ending) -> Judgement {
        self.watch().judge(&self.logs, ending)
    }

    fn fails_saying(&mut self, words: &str) -> Judgement {
        self.logs[self.step].push(words.to_owned());
        self.judge(Ending::Exited { step: self.step, code: 1 })
    }
}

#[test]
fn a_last_init_is_watched_further_only_for_an_expected_failure() {
    let is_watched = |keys| {
        let run = Run::of(keys);
        run.watch().is_undecided(&run.logs, Duration::ZERO)
    };
    assert_eq!(["", "expect: {contains: late}"].map(is_watched), [false, true]);
}

#[test]
fn one_expected_death_is_enough_unless_the_run_is_full() {
    let mut run = Run::of(r#"expect: {log: kubelet, contains: 'load "x.yaml"'}"#);
    run.dies("kubelet", BAD_FILE);
    assert!(run.stops());
    assert!(!run.watch().has_seen_enough(&run.logs, true));
    assert_eq!(run.judge(Ending::Stopped).verdict, Verdict::Reproduced);
}

#[test]
fn an_unexpected_death_must_happen_twice_with_one_signature() {
    let mut run = Run::of("expect: {log: kubelet, contains: something else}");
    run.dies("kubelet", BAD_FILE);
    run.dies("kubelet", BAD_FLAG);
    assert!(!run.stops());
    run.dies("kubelet", BAD_FLAG);
    assert!(run.stops());

    let judgement = run.judge(Ending::Stopped);
    assert_eq!(judgement.verdict, Verdict::FailedDifferently);
    assert!(judgement.failure.unwrap().message.contains("--gone"));
    assert_eq!(judgement.missing, ["`something else`"]);
}

#[test]
fn retries_and_the_deaths_of_bystanders_stop_nothing() {
    let mut run = Run::of("expect: {log: kubelet, contains: not found}");
    for _ in 0..3 {
        run.logs("kubelet", RETRY.to_owned());
        run.dies("coredns", BAD_FLAG);
    }
    assert!(!run.stops());
    assert_eq!(run.judge(Ending::Completed).verdict, Verdict::NotReproduced);
}

#[test]
fn a_steps_final_words_are_waited_for_and_the_cause_is_still_shown() {
    let mut run = Run::of("expect: {log: kubeadm, contains: wait-control-plane}");
    run.dies("kubelet", BAD_FLAG);
    run.dies("kubelet", BAD_FLAG);
    assert!(!run.stops());

    let judgement = run.fails_saying(TIMEOUT);
    assert_eq!(judgement.verdict, Verdict::Reproduced);
    assert_eq!(judgement.failure.unwrap().component, "kubelet");
}

#[test]
fn a_match_in_another_log_is_no_match() {
    let mut run = Run::of("expect: {log: kubelet, contains: wait-control-plane}");
    assert_eq!(run.fails_saying(TIMEOUT).verdict, Verdict::FailedDifferently);
}

#[test]
fn a_match_in_what_broke_is_shown_whichever_line_came_first() {
    const BYSTANDER: &str = r#"level=info msg="skip loading plugin" error="aufs failed""#;
    const REFUSAL: &str = "error execution phase preflight: a check failed";
    for (culprit, words) in [("kubeadm", REFUSAL), ("kubelet", BAD_FLAG)] {
        let judged = [true, false].map(|bystander_is_first| {
            let mut run = Run::of("expect: {contains: failed}");
            let case = run.case.clone();
            let mut watch = Watch::new(&case, Vec::new());
            for is_the_bystander in [bystander_is_first, !bystander_is_first] {
                match culprit {
                    _ if is_the_bystander => _ = run.logs("containerd", BYSTANDER.to_owned()),
                    "kubelet" => run.dies(culprit, words),
                    _ => run.logs[run.step].push(words.to_owned()),
                }
                watch.observe(&run.logs, Instant::now() + Duration::from_secs(1));
            }
            let stops = watch.has_seen_enough(&run.logs, false);
            let judgement = watch.judge(&run.logs, Ending::Exited { step: run.step, code: 1 });
            (stops, judgement.failure.unwrap().component, judgement.expected)
        });
        let wanted = (culprit == "kubelet", culprit.to_owned(), vec![normalise_line(words)]);
        assert_eq!(judged, [wanted.clone(), wanted]);
    }
}

#[test]
fn a_single_death_that_init_got_past_is_no_failure() {
    let mut run = Run::of("");
    run.dies("kubelet", BAD_FILE);
    assert_eq!(run.judge(Ending::Completed).verdict, Verdict::NotReproduced);
    run.dies("kubelet", BAD_FILE);
    assert_eq!(run.judge(Ending::Completed).verdict, Verdict::FailedDifferently);
}

#[test]
fn only_an_old_kubeadm_may_start_the_kubelet_before_its_files_exist() {
    for (first_phase, stops) in [("[kubelet-start] Starting the kubelet", false), ("[certs] Generating", true)] {
        let mut run = Run::of("");
        for line in ["[init] Using Kubernetes version", first_phase] {
            run.logs[run.step].push(line.to_owned());
        }
        for _ in 0..2 {
            run.dies("kubelet", "Error: stat /etc/kubernetes/bootstrap-kubelet.conf: no such file or directory");
        }
        assert_eq!(run.stops(), stops, "{first_phase}");
    }
}

#[test]
fn a_lease_that_is_lost_to_an_upgrade_is_no_failure_unless_expected() {
    const LOST: &str = r#"E0102 03:04:05.1 1 server.go:303] "Leaderelection lost""#;
    let after_two_deaths = |step, last_words, keys| {
        let mut run = Run::with_steps("[init: , upgrade: v1.31.4, run: kubectl version]", keys);
        run.logs.step = Some(step);
        for _ in 0..2 {
            run.dies("kube-scheduler", last_words);
        }
        (run.stops(), run.judge(Ending::Completed).verdict)
    };
    assert_eq!(after_two_deaths(0, LOST, ""), (true, Verdict::FailedDifferently));
    assert_eq!(after_two_deaths(1, LOST, ""), (false, Verdict::NotReproduced));
    assert_eq!(after_two_deaths(2, LOST, ""), (false, Verdict::NotReproduced));
    assert_eq!(after_two_deaths(1, BAD_FLAG, ""), (true, Verdict::FailedDifferently));
    assert_eq!(after_two_deaths(1, LOST, "expect: {contains: election lost}"), (true, Verdict::Reproduced));
}

#[test]
fn where_a_match_suffices_only_lines_since_the_last_step_count() {
    let mut run = Run::of("expect: {log: kubelet, contains: not found, setup: succeeds}");
    let at = |second| Line { at: jiff::Timestamp::from_second(second).ok(), ..RETRY.to_owned().into() };
    run.logs.last_step_began = at(10).at;
    run.logs("kubelet", at(9));
    assert_eq!(run.judge(Ending::Completed).verdict, Verdict::NotReproduced);
    assert!(run.watch().is_undecided(&run.logs, Duration::from_secs(9)));
    assert!(!run.watch().is_undecided(&run.logs, Duration::from_secs(10)));

    run.logs("kubelet", at(11));
    assert_eq!(run.judge(Ending::Completed).verdict, Verdict::Reproduced);
}

#[test]
fn a_control_stops_at_its_until_line_whatever_fails_after() {
    let mut run = Run::of("expect: {log: kubeadm, contains: crash}\ncontrol: {image: v1.29.4, until: got past}");
    assert!(!run.stops());
    run.logs[run.step].push("got past it".to_owned());
    assert!(run.stops());
    assert_eq!(run.fails_saying(TIMEOUT).verdict, Verdict::NotReproduced);
    assert_eq!(run.fails_saying("error: crash").verdict, Verdict::Reproduced);
}
