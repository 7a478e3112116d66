//! Performing a case's steps and then checking its cluster, while watching its logs until they have shown enough.

use std::convert::Infallible;
use std::time::Duration;

use tokio::time::{sleep, timeout};

use crate::cluster::{Cluster, Halt, Scope};
use crate::evidence::{Ending, Evidence, HealthCheck};
use crate::obstacle::Obstacle;
use crate::plan::Case;
use crate::progress;
use crate::verdict::Watch;

const GLANCE: Duration = Duration::from_millis(100);
const BOOT_LIMIT: Duration = Duration::from_secs(300);
/// How long after a node's death its console has surely reported it.
const DEATH_NOTICE: Duration = Duration::from_secs(2);
const CHECK_WHILE_UNHEALTHY: Duration = Duration::from_millis(700);
const CHECK_WHILE_HEALTHY: Duration = Duration::from_secs(3);

pub async fn drive(
    case: &Case,
    cluster: &mut Cluster<'_>,
    watch: &mut Watch<'_>,
    evidence: &Evidence,
) -> Result<(), Obstacle> {
    let working = async {
        let Err(obstacle) = work(case, cluster, evidence).await;
        // The engine refuses commands for a node that has died, and that death is the watch's to report.
        if let Obstacle::Broke(_) = obstacle {
            sleep(DEATH_NOTICE).await;
        }
        obstacle
    };
    let watching = async {
        loop {
            sleep(GLANCE).await;
            let logs = evidence.logs();
            watch.observe(&logs);
            if watch.has_seen_enough(&logs) {
                break;
            }
        }
    };
    tokio::select! {
        obstacle = working => Err(obstacle),
        () = watching => Ok(()),
    }
}

/// Never ends by itself: when a case has shown enough is for the watch to say.
async fn work(case: &Case, cluster: &mut Cluster<'_>, evidence: &Evidence) -> Result<Infallible, Obstacle> {
    let spinner = progress::spinner(&format!("Running {}", case.label()));
    let say = |doing: String| spinner.set_message(doing);
    let ending = match timeout(case.timeout, perform_all(case, cluster, evidence, say)).await {
        Ok(Ok(())) => Ending::Completed,
        Ok(Err(Halt::Ended(ending))) => ending,
        Ok(Err(Halt::Obstacle(obstacle))) => return Err(obstacle),
        Err(_) => out_of_time(case, evidence)?,
    };
    evidence.logs().end(ending);
    evidence.enter("watch");
    if ending == Ending::Completed {
        check_health(case, cluster, evidence, say).await
    } else {
        std::future::pending().await
    }
}

async fn perform_all(
    case: &Case,
    cluster: &mut Cluster<'_>,
    evidence: &Evidence,
    say: impl Fn(String),
) -> Result<(), Halt> {
    say("booting".to_owned());
    evidence.enter("boot");
    let too_slow = || Obstacle::Broke(format!("the nodes did not boot in {} s", BOOT_LIMIT.as_secs()));
    timeout(BOOT_LIMIT, cluster.boot()).await.map_err(|_| too_slow())??;
    for (index, step) in case.steps.iter().enumerate() {
        let (what, node) = (step.name.as_deref().unwrap_or(step.action.log()), &case.nodes[step.node].name);
        evidence.enter(format!("step {}: {what} on {node}", index + 1));
        say(format!("step {} of {}: {what} on {node}", index + 1, case.steps.len()));
        cluster.perform(index).await?;
    }
    Ok(())
}

async fn check_health(
    case: &Case,
    cluster: &Cluster<'_>,
    evidence: &Evidence,
    say: impl Fn(String),
) -> Result<Infallible, Obstacle> {
    let (scope, mut file, mut last_said) = (Scope::of(case), evidence.folder.log("health.log"), String::new());
    loop {
        let problem = cluster.check_health(&scope).await?;
        let pause = if problem.is_some() { CHECK_WHILE_UNHEALTHY } else { CHECK_WHILE_HEALTHY };
        let said = problem.as_ref().map_or_else(|| "healthy".to_owned(), |problem| format!("waiting: {problem}"));
        let at = evidence.logs().now;
        evidence.logs().checks.push(HealthCheck { at, problem });
        if said != last_said {
            file.line(&format!("# {at:.3} {said}"));
            say(said.clone());
            last_said = said;
        }
        sleep(pause).await;
    }
}

/// The case's limit is the running step's failure, as that step's own would be.
fn out_of_time(case: &Case, evidence: &Evidence) -> Result<Ending, Obstacle> {
    let ending =
        evidence.logs().steps.last().map(|running| Ending::TimedOut { step: running.life, limit: case.timeout });
    ending.ok_or_else(|| Obstacle::Broke("the case's `timeout` ran out before its nodes had booted".to_owned()))
}
