//! Keeps the logs' record of a stall up to date, and asks the nodes what the detector needs to know.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use kuberepro_scenario::plan::Case;
use tokio::time::sleep;

use super::WATCH_INTERVAL;
use crate::cluster::{Node, activity};
use crate::evidence::{Activity, Evidence};
use crate::judge::stall::{Detector, Outlook};

const CHECK_INTERVAL: Duration = Duration::from_secs(1);

pub async fn find(case: &Case, nodes: Vec<&dyn Node>, evidence: &Evidence) -> Infallible {
    let mut detector = Detector::new(case);
    let (mut file, mut previous, mut checked) = (None, String::new(), None::<Instant>);
    loop {
        sleep(WATCH_INTERVAL).await;
        let outlook = detector.advance(&mut evidence.logs());
        if outlook != Outlook::Blocked || checked.is_some_and(|at| at.elapsed() < CHECK_INTERVAL) {
            continue;
        }
        let check = activity::check(&nodes, evidence).await;
        let status = describe(&check);
        if status != previous {
            file.get_or_insert_with(|| evidence.folder.log("stall.log")).line(&format!("# {:.3} {status}", check.at));
        }
        evidence.logs().activity.push(check);
        (previous, checked) = (status, Some(Instant::now()));
    }
}

fn describe(Activity { background, starting, .. }: &Activity) -> String {
    let list = |title, items: &[String]| (!items.is_empty()).then(|| format!("; {title}: {}", items.join(", ")));
    let lists = [list("in the background", background), list("not up yet", starting)];
    lists.into_iter().flatten().fold("an error blocks the case".to_owned(), |status, list| status + &list)
}
