//! Ends a join that has stalled in discovery with kubeadm's own final error, which otherwise takes five minutes to come.

use std::time::Duration;

use kuberepro_engine::Command;
use tokio::time::sleep;

use super::config::{CONFIG, Config, JOIN};
use super::retries::Retries;
use crate::cluster::{StepContext, StepError};
use crate::evidence::{Evidence, Origin};

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// kubeadm finishes its first attempt however long that takes.
const SHORT_TIMEOUT: &str = "1s";

/// Runs the join. `config` is `None` if the user has given kubeadm another one.
pub async fn run_join(
    context: &mut StepContext<'_, '_>,
    join: &Command,
    config: Option<Config>,
) -> Result<(), StepError> {
    let (node, evidence, index) = (context.node(), context.cluster.evidence, context.index);
    let (retries, may_cut_short) = (Retries::of_discovery(context, config.as_ref()), may_cut_short(context));
    // kubeadm 1.30 ignores the timeout in its configuration, and before 1.18 the final error names that timeout and no
    // cause. There the error of a retry stands in for it.
    let has_timeout = node.info().since(18) && node.info().release().minor != 30;
    let step = context.transcript.process;
    let giving_up = async {
        let line = stall(evidence, index).await;
        if !has_timeout {
            evidence.logs().print(step, line);
        }
        match config.filter(|_| has_timeout && may_cut_short) {
            Some(config) => config,
            None => std::future::pending().await,
        }
    };
    let mut config = tokio::select! {
        ended = node.run_logged(&mut context.transcript, join) => return ended,
        never = retries.follow() => match never {},
        config = giving_up => config,
    };

    // Discovery comes before any change to the node, so the join can start again.
    let note = format!("the join on {} stalled, so it was ended early and run again with a short timeout", node.name());
    context.transcript.note(&note);
    context.cluster.notes.push(note);
    evidence.logs().mark_ended_early();
    node.run(&Command::new(["pkill", "--signal=KILL", "--exact", "kubeadm"])).await?;
    let original = config.to_yaml();
    let is_v1beta4 = config.get(JOIN, "/apiVersion") == "kubeadm.k8s.io/v1beta4";
    config.set(JOIN, if is_v1beta4 { "/timeouts/discovery" } else { "/discovery/timeout" }, SHORT_TIMEOUT.into());
    node.upload(CONFIG, config.to_yaml()).await?;
    let ended = node.run_logged(&mut context.transcript, join).await;
    node.upload(CONFIG, original).await?;
    ended
}

/// Not if the scenario is after a line that a component could still log. Without any `expect`, the case ends at once.
fn may_cut_short(context: &StepContext) -> bool {
    let is_about_kubeadm = |log: &Option<String>| log.as_deref().is_none_or(|log| log == "kubeadm");
    let needs_last_words = context.cluster.case.expect.as_ref().is_some_and(|it| is_about_kubeadm(&it.lines.log));
    !context.cluster.full && (context.step().fails || needs_last_words)
}

/// Waits until the step has stalled in discovery, and returns the error.
async fn stall(evidence: &Evidence, step: usize) -> String {
    loop {
        sleep(POLL_INTERVAL).await;
        let logs = evidence.logs();
        if let Some(stall) = logs.stall.as_ref().filter(|stall| logs[stall.process].origin == Origin::Retries(step)) {
            return stall.line.clone();
        }
    }
}
