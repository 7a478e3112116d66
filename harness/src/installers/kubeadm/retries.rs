//! kubeadm retries some requests for minutes without a word. This makes the same request beside it, to log why it fails.

use std::convert::Infallible;
use std::time::Duration;

use kuberepro_engine::Command;
use tokio::time::sleep;

use super::config::{Config, JOIN};
use crate::cluster::{ADMIN_KUBECONFIG, Node, StepContext};
use crate::evidence::{Evidence, Logs, Origin, ProcessRunId, Transcript};

/// A request that works has been answered by then, so a healthy start costs nothing.
const SILENCE: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// A request of the running step.
pub struct Retries<'a> {
    node: &'a dyn Node,
    evidence: &'a Evidence,
    index: usize,
    step: ProcessRunId,
    /// kubeadm makes the request after it has printed the first of these, and prints the second once it has worked.
    between: [&'static str; 2],
    log: &'static str,
    command: Option<Command>,
}

impl<'a> Retries<'a> {
    /// A join's request for `cluster-info`. The CA hash fits no cluster, so the command stops before it changes the node.
    pub fn of_discovery(context: &StepContext<'_, 'a>, config: Option<&Config>) -> Self {
        let field = |name| config?.get(JOIN, &format!("/discovery/bootstrapToken/{name}")).as_str();
        let command = field("apiServerEndpoint").zip(field("token")).map(|(endpoint, token)| {
            Command::new(["kubeadm", "join", "phase", "kubelet-start", "--v=1", endpoint, "--token", token])
                .args(["--cri-socket".to_owned(), context.node().info().cri_socket()])
                .args([format!("--discovery-token-ca-cert-hash=sha256:{:064}", 0)])
        });
        Self::new(context, ["Running pre-flight checks", "Reading configuration from"], "kubeadm", command)
    }

    /// The first request of an `init` to `controlPlaneEndpoint`. From 1.33 not even the kubelet uses that address.
    pub fn of_endpoint(context: &StepContext<'_, 'a>) -> Self {
        let script = r#"for _ in {1..30}; do kubectl --kubeconfig "$1" get --raw /version && break; sleep 1; done"#;
        let command = Command::script(script).args([ADMIN_KUBECONFIG]);
        Self::new(context, ["kube-apiserver is healthy after", "[upload-config]"], "kubectl", Some(command))
    }

    fn new(
        context: &StepContext<'_, 'a>,
        between: [&'static str; 2],
        log: &'static str,
        command: Option<Command>,
    ) -> Self {
        let (node, evidence, step) = (context.node(), context.cluster.evidence, context.transcript.process);
        Self { node, evidence, index: context.index, step, between, log, command }
    }

    /// Runs beside the step's own command, and is dropped when that ends.
    pub async fn follow(&self) -> Infallible {
        let [begins, has_worked] = self.between;
        self.until(|logs| self.has_printed(begins, logs) && logs.since(logs[self.step].last_activity) >= SILENCE).await;
        if let Some(command) = &self.command {
            tokio::select! {
                biased;
                () = self.until(|logs| self.has_printed(has_worked, logs)) => {}
                () = self.record(command) => {}
            }
        }
        std::future::pending().await
    }

    /// Neither the command's exit code nor its refusal of our CA hash says anything about the step.
    async fn record(&self, command: &Command) {
        let mut transcript = Transcript::new(self.evidence, self.node.name(), self.log, Origin::Retries(self.index));
        transcript.command(command);
        let mut on_line = |line: &str| {
            if !line.contains("public key") {
                transcript.output(line);
            }
        };
        let _ = self.node.follow(command, &mut on_line).await;
    }

    fn has_printed(&self, text: &str, logs: &Logs) -> bool {
        logs[self.step].messages().any(|line| line.contains(text))
    }

    async fn until(&self, condition: impl Fn(&Logs) -> bool) {
        while !condition(&self.evidence.logs()) {
            sleep(POLL_INTERVAL).await;
        }
    }
}
