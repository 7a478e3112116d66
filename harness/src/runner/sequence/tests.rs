//! Whole cases on scripted nodes: the order of steps, and what ends a case.

use std::cell::RefCell;
use std::time::Duration;

use kuberepro_scenario::Scenario;
use kuberepro_scenario::plan::{self, Selection};
use serde_json::json;
use tempfile::TempDir;
use tokio::time::sleep;

use super::scripted_node::Event::{Crash, Exit, Hang, NodeDies, Print, Sleep, Unreachable};
use super::scripted_node::{Event, Script, ScriptedNode};
use crate::cluster::{CaseArtifacts, Cluster, Node};
use crate::evidence::{Ending, Evidence, Folder};
use crate::installers::kubeadm::{CheckpointMode, Checkpoints};
use crate::judge::verdict::{Judgement, Verdict, Watch};
use crate::support::error::HarnessError;

const BAD_FLAG: Event =
    Crash { unit: "kubelet", line: r#"E0102 03:04:05.1 7 run.go:74] "command failed" err="unknown flag: --gone""# };
const EXPECT_BAD_FLAG: &str = "expect: {log: kubelet, contains: unknown flag}";
/// Unlike `kubeadm init phase …`.
const INIT: &str = "kubeadm init --";
const JOIN_COMMAND: &str = "kubeadm join cp:6443 --token a.b --discovery-token-ca-cert-hash sha256:c";

#[derive(Default)]
struct Run {
    script: Script,
    full: bool,
    /// As a signal does, drops the case once a node has been given this command.
    interrupt_at: Option<&'static str>,
}

struct Ran {
    /// `None` if it was interrupted.
    result: Option<Result<Judgement, HarnessError>>,
    ending: Option<Ending>,
    commands: Vec<String>,
    folder: TempDir,
}

impl Run {
    /// Runs a scenario on the nodes `cp` and `worker`.
    async fn of(self, keys: &str) -> Ran {
        let text = format!("image: v1.34.3\nnodes: {{cp: , worker: }}\n{keys}");
        let scenario = Scenario::parse("a.yaml".as_ref(), &text).unwrap();
        let case = plan::plan(&[scenario], &Selection::default()).unwrap().cases.remove(0);
        let host = json!({"address": "", "docker": "", "kernel": "", "arch": "amd64", "cgroup_v2": true,
            "rootless": false, "cpus": 4, "memory_bytes": 8_u64 << 30});
        let (host, artifacts) = (serde_json::from_value(host).unwrap(), CaseArtifacts::default());
        let folder = tempfile::tempdir().unwrap();
        let evidence = Evidence::new(Folder::create(folder.path().to_owned()).unwrap());
        let (script, commands) = (RefCell::new(self.script), RefCell::default());
        let nodes =
            Vec::from_iter(case.nodes.iter().map(|spec| ScriptedNode::new(spec, &evidence, &script, &commands)));
        let nodes = nodes.iter().map(|node| node as &dyn Node).collect();
        let mut cluster = Cluster {
            case: &case,
            host: &host,
            artifacts: &artifacts,
            evidence: &evidence,
            nodes,
            control_plane: None,
            has_image_cni: false,
            full: self.full,
            notes: Vec::new(),
        };
        let (mut checkpoints, mut watch) =
            (Checkpoints::new(CheckpointMode::Off), Watch::new(&case, Vec::new(), self.full, None));

        let interrupt = async {
            while !self.interrupt_at.is_some_and(|text| commands.borrow().iter().any(|ran| ran.contains(text))) {
                sleep(Duration::from_millis(10)).await;
            }
        };
        let sequenced = tokio::select! {
            ended = super::run(async { Ok(()) }, &mut cluster, &mut checkpoints, &mut watch) => Some(ended),
            () = interrupt => None,
            () = sleep(Duration::from_mins(1)) => panic!("the case did not end: {commands:?}"),
        };
        let logs = evidence.logs();
        let result = sequenced.map(|ended| ended.map(|()| watch.judge(&logs)));
        Ran { result, ending: logs.ending.map(|(ending, _)| ending), commands: commands.take(), folder }
    }
}

async fn run(keys: &str, script: Script) -> Ran {
    Run { script, ..Run::default() }.of(keys).await
}

impl Ran {
    fn judgement(&self) -> &Judgement {
        self.result.as_ref().unwrap().as_ref().unwrap()
    }

    fn verdict(&self) -> Verdict {
        self.judgement().verdict
    }

    /// The commands that contain this text.
    fn commands_with(&self, text: &str) -> Vec<&str> {
        self.commands.iter().map(String::as_str).filter(|command| command.contains(text)).collect()
    }

    fn evidence(&self, file: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(file)).unwrap()
    }
}

#[tokio::test]
async fn steps_run_in_order_on_their_nodes_and_then_the_cluster_is_checked() {
    let ran = run("steps: [run: step-a, {node: worker, run: step-b}, files: {/step-c: x}]", Vec::new()).await;
    assert_eq!(
        ran.commands_with("step-"),
        ["cp: bash -ec step-a bash", "worker: bash -ec step-b bash", "cp: write /step-c"]
    );
    assert_eq!(ran.verdict(), Verdict::NotReproduced);
    assert!(ran.evidence("health.log").ends_with(" healthy\n"));
}

#[tokio::test]
async fn a_failed_step_is_the_last() {
    for (line, verdict) in [("error: no room", Verdict::Reproduced), ("error: other", Verdict::FailedDifferently)] {
        let script = vec![("step-a", vec![Print(line), Exit(3)])];
        let ran = run("steps: [run: step-a, run: step-b]\nexpect: {contains: no room}", script).await;
        assert_eq!(ran.verdict(), verdict);
        assert!(matches!(ran.ending, Some(Ending::Exited { code: 3, .. })) && ran.commands_with("step-b").is_empty());
    }
}

#[tokio::test]
async fn a_step_fails_at_its_own_limit_or_at_the_case_s() {
    for keys in ["steps: [{run: step-a, timeout: 200ms}, run: step-b]", "timeout: 200ms\nsteps: [run: step-a]"] {
        let ran = run(keys, vec![("step-a", vec![Hang])]).await;
        assert!(matches!(ran.ending, Some(Ending::TimedOut { limit, .. }) if limit.as_millis() == 200), "{keys}");
        assert_eq!((ran.verdict(), ran.commands_with("step-b").len()), (Verdict::FailedDifferently, 0));
    }
}

#[tokio::test]
async fn an_expected_death_ends_the_case_in_the_middle_of_a_step() {
    let script = vec![(INIT, vec![BAD_FLAG, Hang])];
    let ran = run(&format!("steps: [init: , run: step-b]\n{EXPECT_BAD_FLAG}"), script).await;
    assert_eq!((ran.verdict(), ran.ending, ran.commands_with("step-b").len()), (Verdict::Reproduced, None, 0));
}

#[tokio::test]
async fn a_crash_loop_ends_the_case_unless_every_step_is_waited_for() {
    let script = || vec![(INIT, vec![BAD_FLAG, BAD_FLAG, BAD_FLAG, Sleep(Duration::from_secs(3)), Exit(1)])];
    let early = run("steps: [init: ]", script()).await;
    assert_eq!((early.verdict(), early.ending), (Verdict::FailedDifferently, None));
    let full = Run { script: script(), full: true, ..Run::default() }.of("steps: [init: ]").await;
    assert!(matches!(full.ending, Some(Ending::Exited { code: 1, .. })));
    assert_eq!(full.judgement().failure.as_ref().unwrap().component, "kubelet");
}

#[tokio::test]
async fn a_refused_command_is_an_error_unless_its_node_has_died() {
    let refused = run("steps: [run: step-a]", vec![("step-a", vec![Unreachable])]).await;
    assert!(matches!(refused.result, Some(Err(HarnessError::Infrastructure(_)))));
    let died = run("steps: [run: step-a]", vec![("step-a", vec![NodeDies, Unreachable])]).await;
    assert_eq!(died.verdict(), Verdict::FailedDifferently);
}

#[tokio::test]
async fn an_interrupt_starts_no_further_step_and_leaves_what_was_printed() {
    let script = vec![("step-a", vec![Print("half done"), Hang])];
    let ran =
        Run { script, interrupt_at: Some("step-a"), ..Run::default() }.of("steps: [run: step-a, run: step-b]").await;
    assert!(ran.result.is_none() && ran.commands_with("step-b").is_empty());
    assert_eq!(ran.evidence("steps/01-run.log"), "$ step-a\nhalf done\n");
}

#[tokio::test]
async fn a_wait_retries_and_records_each_different_output_once() {
    let attempt = |line| ("step-a", vec![Print(line), Exit(1)]);
    let ran = run("steps: [wait: {run: step-a}]", vec![attempt("refused"), attempt("refused"), attempt("late")]).await;
    assert_eq!((ran.verdict(), ran.commands_with("step-a").len()), (Verdict::NotReproduced, 4));
    assert_eq!(ran.evidence("steps/01-wait.log"), "$ step-a\nrefused\nlate\n");
}

#[tokio::test]
async fn a_case_passes_only_once_its_nodes_are_healthy() {
    let unhealthy = ("kubelet.conf", vec![Print("has kubelet.conf"), Print("inactive containerd")]);
    let ran = run("steps: [run: step-a]", vec![unhealthy]).await;
    let log = ran.evidence("health.log");
    assert!(log.contains("waiting: containerd on cp is not running") && log.ends_with(" healthy\n"), "{log}");
}

#[tokio::test]
async fn each_installer_joins_the_cluster_that_init_made() {
    let steps = "tools: {yurtadm: v1.7.0}
steps: [init: , {node: worker, join: {with: yurtadm, flags: [--v=5]}}, {node: worker, join: }, wait: ready]";
    let help = "--token x --discovery-token-ca-cert-hash x";
    let ran = run(steps, vec![(INIT, vec![Print(JOIN_COMMAND)]), ("--help", vec![Print(help)])]).await;
    let ignore = "--ignore-preflight-errors=systemverification";
    let yurtadm =
        format!("worker: yurtadm join cp:6443 --token=a.b --discovery-token-ca-cert-hash=sha256:c {ignore} --v=5");
    let kubeadm = format!("worker: kubeadm join --config=/kind/kubeadm.conf {ignore}");
    assert_eq!(ran.commands_with("adm join")[1..], [yurtadm, kubeadm]);
    assert_eq!(
        ran.commands_with("kubectl wait"),
        ["cp: kubectl wait --for=condition=Ready --timeout=10s node/cp node/worker"]
    );
}

#[tokio::test]
async fn an_openyurt_step_creates_the_pool_once_its_own_definition_is_served() {
    let ran = run("steps: [init: , openyurt: ]", Vec::new()).await;
    let (_, afterwards) =
        ran.commands.split_at(ran.commands.iter().position(|it| it.contains("get nodepools")).unwrap());
    assert!(afterwards.iter().any(|command| command.contains("kubectl apply")));
}

#[tokio::test]
async fn a_step_that_must_fail_lets_the_case_go_on_and_its_output_is_no_failure() {
    let script = vec![("step-a", vec![Print("error: no room"), Exit(3)])];
    let ran = run("steps: [{run: step-a, fails: true}, run: step-b]\nexpect: {contains: no room}", script).await;
    assert_eq!((ran.verdict(), ran.commands_with("step-b").len()), (Verdict::NotReproduced, 1));
    assert!(ran.evidence("steps/01-run.log").contains("# the step exited with 3"));
}

#[tokio::test]
async fn a_step_that_must_fail_and_succeeds_reproduces_nothing() {
    for setup in ["fails", "succeeds"] {
        let keys = format!("steps: [{{run: step-a, fails: true}}]\nexpect: {{contains: no room, setup: {setup}}}");
        let ran = run(&keys, vec![("step-a", vec![Print("error: no room")])]).await;
        assert_eq!(ran.verdict(), Verdict::FailedDifferently);
        assert_eq!(ran.judgement().ended, "step 1 (run) on cp succeeded, although it has `fails: true`");
    }
}

#[tokio::test]
async fn only_a_wait_may_fail_by_running_out_of_time() {
    for (step, verdict) in
        [("run: step-a", Verdict::FailedDifferently), ("wait: {run: step-a}", Verdict::NotReproduced)]
    {
        let ran = run(&format!("steps: [{{{step}, fails: true, timeout: 200ms}}]"), vec![("step-a", vec![Hang])]).await;
        assert_eq!(ran.verdict(), verdict, "{step}");
    }
}

#[tokio::test]
async fn a_crash_loop_that_a_failing_step_began_counts_only_if_it_fails_a_later_init() {
    let keys = format!("steps: [{{init: , fails: true}}, run: step-b, init: ]\n{EXPECT_BAD_FLAG}");
    let pause = Sleep(Duration::from_secs(1));
    for (second_init, verdict) in
        [(vec![BAD_FLAG, pause], Verdict::NotReproduced), (vec![BAD_FLAG, pause, Exit(1)], Verdict::Reproduced)]
    {
        let first_init = (INIT, vec![BAD_FLAG, BAD_FLAG, pause, Exit(1)]);
        let ran = run(&keys, vec![first_init, ("step-b", vec![BAD_FLAG, pause]), (INIT, second_init)]).await;
        assert_eq!((ran.verdict(), ran.commands_with(INIT).len()), (verdict, 2));
    }
}

#[tokio::test]
async fn a_line_that_must_not_show_rules_the_failure_out() {
    for (line, verdict) in [("on /var", Verdict::Reproduced), ("on /tmp", Verdict::FailedDifferently)] {
        let script = vec![("step-a", vec![Print(line)]), ("step-b", vec![Print("error: no room"), Exit(1)])];
        let ran =
            run("steps: [run: step-a, run: step-b]\nexpect: {contains: no room, lacks: [/opt, /tmp]}", script).await;
        assert_eq!(ran.verdict(), verdict);
        assert_eq!(ran.judgement().ended.contains("`/tmp` was logged"), line == "on /tmp");
    }
}

#[tokio::test]
async fn with_setup_succeeds_only_a_line_since_the_last_step_began_rules_it_out() {
    let keys = "steps: [run: step-a, run: step-b]\nexpect: {contains: odd, lacks: fixed, setup: succeeds, within: 1s}";
    let early = run(
        keys,
        vec![("step-a", vec![Print("fixed"), Sleep(Duration::from_millis(9))]), ("step-b", vec![Print("odd")])],
    )
    .await;
    let late = run(keys, vec![("step-b", vec![Print("odd"), Print("fixed")])]).await;
    assert_eq!([early.verdict(), late.verdict()], [Verdict::Reproduced, Verdict::NotReproduced]);
}

#[tokio::test]
async fn a_death_does_not_cut_short_a_step_that_may_yet_print_a_line_that_must_not_show() {
    let script = || vec![(INIT, vec![BAD_FLAG, Sleep(Duration::from_secs(2)), Print("gave up"), Exit(1)])];
    let any_log = run("steps: [init: ]\nexpect: {contains: unknown flag, lacks: gave up}", script()).await;
    assert_eq!(any_log.verdict(), Verdict::FailedDifferently);
    let one_log =
        run("steps: [init: ]\nexpect: {log: kubelet, contains: unknown flag, lacks: gave up}", script()).await;
    assert_eq!((one_log.verdict(), one_log.ending), (Verdict::Reproduced, None));
}
