//! Tests the rules of the verdict on made-up logs, and on recordings of real runs.

mod controls;
mod deaths;
mod health;
mod lines;
mod replay;
mod stalls;

use std::time::Duration;

use kuberepro_scenario::Scenario;
use kuberepro_scenario::plan::{self, Case, Selection, Step};

use super::{Judgement, Verdict, Watch};
use crate::evidence::{Ending, HealthCheck, HealthProblem, Logs, Origin, ProcessRunId, StepRun};

const BAD_FLAG: &str = r#"E0102 03:04:05.1 7 run.go:74] "command failed" err="unknown flag: --gone""#;
const BAD_FILE: &str = r#"E0102 03:04:05.1 7 run.go:74] "command failed" err="failed to load \"x.yaml\"""#;
const RETRY: &str = r#"E0102 03:04:05.1 7 kubelet.go:1] "Error getting node" err="node \"cp\" not found""#;
const COMPLAINT: &str = r#"E0102 03:04:05.1 7 disk.go:1] "Could not sync the widget" err="the disk is degraded""#;
const TIMEOUT: &str = "error execution phase wait-control-plane: couldn't initialize a Kubernetes cluster";

/// The scenario's first case, or its control if it has one.
fn case_of(text: &str) -> Case {
    let scenario = Scenario::parse("scenario.yaml".as_ref(), text).unwrap();
    let selection = Selection { set: Vec::new(), controls: text.contains("\ncontrol:") };
    plan::plan(&[scenario], &selection).unwrap().cases.remove(0)
}

/// A case on one node, with a clock that moves only when told to.
struct Run {
    case: Case,
    logs: Logs,
}

impl Run {
    /// A run in the middle of its `init`, whose scenario also has these keys.
    fn of(keys: &str) -> Self {
        Self::with_steps("[init: ]", keys)
    }

    fn with_steps(steps: &str, keys: &str) -> Self {
        let case = case_of(&format!("image: v1.30.3\nnodes: {{cp: }}\nsteps: {steps}\n{keys}"));
        let mut run = Self { case, logs: Logs::default() };
        run.next_step();
        run
    }

    fn wait(&mut self, seconds: f64) {
        self.logs.now += Duration::from_secs_f64(seconds);
    }

    fn next_step(&mut self) {
        self.wait(0.01);
        let index = self.logs.steps.len();
        let Step { action, fails, .. } = &self.case.steps[index];
        let process = self.logs.begin("cp", action.log(), Origin::Step(Some(index)));
        self.logs.steps.push(StepRun { process, brings_up: action.brings_up(), fails: *fails });
    }

    fn step(&self) -> ProcessRunId {
        self.logs.steps.last().unwrap().process
    }

    fn prints(&mut self, line: &str) {
        self.logs.print(self.step(), line);
    }

    /// Starts a component, which logs this line.
    fn starts(&mut self, log: &str, line: &str) -> ProcessRunId {
        let process = self.logs.begin("cp", log, Origin::Unit);
        self.logs.print(process, line);
        process
    }

    /// Logs the line `times` times, waiting `interval` seconds before each.
    fn repeats(&mut self, process: ProcessRunId, line: &str, interval: f64, times: usize) {
        for _ in 0..times {
            self.wait(interval);
            self.logs.print(process, line);
        }
    }

    fn dies(&mut self, log: &str, error: &str) {
        let process = self.starts(log, error);
        self.exits(process);
    }

    fn exits(&mut self, process: ProcessRunId) {
        self.logs.died(process, "Main process exited, code=exited, status=1/FAILURE");
        self.wait(0.5);
    }

    /// Records a health check that finds this component at fault, or with `None` finds the cluster healthy.
    fn checks(&mut self, at_fault: Option<&str>) {
        let problem = at_fault.map(|name| HealthProblem {
            node: "cp".into(),
            component: name.into(),
            what: "is not running".into(),
        });
        self.logs.checks.push(HealthCheck { at: self.logs.now, problem });
    }

    fn watch(&self, full: bool) -> Watch<'_> {
        let mut watch = Watch::new(&self.case, vec!["containerd".to_owned()], full, None);
        watch.observe(&self.logs);
        watch
    }

    fn stops(&self) -> bool {
        self.watch(false).has_seen_enough(&self.logs)
    }

    fn judge(&self) -> Judgement {
        self.watch(false).judge(&self.logs)
    }

    fn ends_healthy(&mut self) -> Verdict {
        self.logs.end(Ending::Completed);
        self.checks(None);
        self.judge().verdict
    }

    fn fails_with(&mut self, error: &str) -> Judgement {
        self.prints(error);
        self.logs.end(Ending::Exited { step: self.step(), code: 1 });
        self.judge()
    }

    fn times_out(&mut self) -> Verdict {
        self.logs.end(Ending::TimedOut { step: self.step(), limit: Duration::ZERO });
        self.judge().verdict
    }
}
