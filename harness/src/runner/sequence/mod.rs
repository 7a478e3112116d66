//! The order of a case: boot, steps and health checks, for as long as its logs have not yet shown enough.

#[cfg(test)]
mod scripted_node;
mod stalls;
#[cfg(test)]
mod tests;

use std::convert::Infallible;
use std::time::Duration;

use indicatif::ProgressBar;
use tokio::time::{sleep, timeout};

use crate::cluster::health::{self, Scope};
use crate::cluster::{Cluster, StepError};
use crate::evidence::{Ending, HealthCheck};
use crate::installers::kubeadm::Checkpoints;
use crate::judge::verdict::Watch;
use crate::steps;
use crate::support::error::HarnessError;
use crate::support::progress;

const WATCH_INTERVAL: Duration = Duration::from_millis(100);
const BOOT_LIMIT: Duration = Duration::from_secs(300);
/// By this time after a node's death, its console has reported it.
const DEATH_REPORT_DELAY: Duration = Duration::from_secs(2);
const CHECK_INTERVAL_WHILE_UNHEALTHY: Duration = Duration::from_millis(700);
const CHECK_INTERVAL_WHILE_HEALTHY: Duration = Duration::from_secs(3);

/// Returns once `watch` has seen enough, which may be in the middle of a step.
pub async fn run(
    boot: impl Future<Output = Result<(), StepError>>,
    cluster: &mut Cluster<'_>,
    checkpoints: &mut Checkpoints,
    watch: &mut Watch<'_>,
) -> Result<(), HarnessError> {
    let evidence = cluster.evidence;
    let finding_stalls = stalls::find(cluster.case, cluster.nodes.clone(), evidence);
    let working = async {
        let Err(error) = work(boot, cluster, checkpoints).await;
        // The engine refuses commands for a node that has died. Give the watch time to report that death instead.
        if let HarnessError::Infrastructure(_) = error {
            sleep(DEATH_REPORT_DELAY).await;
        }
        error
    };
    let watching = async {
        loop {
            sleep(WATCH_INTERVAL).await;
            let mut logs = evidence.logs();
            watch.observe(&logs);
            if watch.may_end_stall(&logs) {
                logs.end_at_stall();
            }
            if watch.has_seen_enough(&logs) {
                break;
            }
        }
    };
    tokio::select! {
        error = working => Err(error),
        () = watching => Ok(()),
        never = finding_stalls => match never {},
    }
}

/// Ends only on an error. When to stop is the watch's decision.
async fn work(
    boot: impl Future<Output = Result<(), StepError>>,
    cluster: &mut Cluster<'_>,
    checkpoints: &mut Checkpoints,
) -> Result<Infallible, HarnessError> {
    let Cluster { case, evidence, .. } = *cluster;
    let spinner = progress::spinner(&format!("Running {}", case.label()));
    let boot_and_steps = async {
        spinner.set_message("booting");
        evidence.enter("boot");
        let too_slow = format!("the nodes did not boot in {} s", BOOT_LIMIT.as_secs());
        timeout(BOOT_LIMIT, boot).await.map_err(|_| HarnessError::Infrastructure(too_slow))??;
        for (index, step) in case.steps.iter().enumerate() {
            let (name, node) = (step.name.as_deref().unwrap_or(step.action.log()), &case.nodes[step.node].name);
            evidence.enter(format!("step {}: {name} on {node}", index + 1));
            spinner.set_message(format!("step {} of {}: {name} on {node}", index + 1, case.steps.len()));
            steps::perform(cluster, checkpoints, index).await?;
        }
        Ok(())
    };
    let ending = match timeout(case.timeout, boot_and_steps).await {
        Ok(Ok(())) => Ending::Completed,
        Ok(Err(StepError::Failed(ending))) => ending,
        Ok(Err(StepError::Harness(error))) => return Err(error),
        // The case's limit fails the running step, as that step's own limit would.
        Err(_) => match evidence.logs().steps.last() {
            Some(running) => Ending::TimedOut { step: running.process, limit: case.timeout },
            None => {
                let reason = "the case's `timeout` ran out before its nodes had booted";
                return Err(HarnessError::Infrastructure(reason.to_owned()));
            }
        },
    };
    evidence.logs().end(ending);
    evidence.enter("watch");
    if ending == Ending::Completed { check_health(cluster, &spinner).await } else { std::future::pending().await }
}

async fn check_health(cluster: &Cluster<'_>, spinner: &ProgressBar) -> Result<Infallible, HarnessError> {
    let (evidence, scope) = (cluster.evidence, Scope::of(cluster.case));
    let (mut file, mut previous) = (evidence.folder.log("health.log"), String::new());
    loop {
        let problem = health::check(cluster, &scope).await?;
        let (status, interval) = match &problem {
            Some(problem) => (format!("waiting: {problem}"), CHECK_INTERVAL_WHILE_UNHEALTHY),
            None => ("healthy".to_owned(), CHECK_INTERVAL_WHILE_HEALTHY),
        };
        let at = evidence.logs().now;
        evidence.logs().checks.push(HealthCheck { at, problem });
        if status != previous {
            file.line(&format!("# {at:.3} {status}"));
            spinner.set_message(status.clone());
            previous = status;
        }
        sleep(interval).await;
    }
}
