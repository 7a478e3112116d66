//! Which cases a checkpoint may serve without changing their answer.

use crate::cache;
use crate::evidence::Logs;
use crate::plan::{Action, Case, Condition, Lines, Network, Role, Setup};
use crate::verdict::Search;

/// Settings that can make something run out before a checkpoint would, and a configuration that may hide any.
const PERISHABLE: [&str; 6] = ["ttl", "expires", "validityperiod", "upload-certs", "signing-duration", "--config"];

pub fn is_perishable(config: &str, flags: &[String]) -> bool {
    let settings = format!("{config} {}", flags.join(" ")).to_lowercase();
    PERISHABLE.iter().any(|word| settings.contains(word))
}

/// Whether the case's first step is an `init` that only prepares for what is under test.
///
/// An earlier step could leave what no file holds, such as a process or a mount.
pub fn may_be_spared(case: &Case) -> bool {
    matches!(case.steps[0].action, Action::Init(_))
        && case.cluster.network == Network::Internal
        && (case.steps.len() > 1 || case.expect.is_none())
}

/// A checkpoint holds its node's address, so cases that could share one ask for the same range.
pub fn network_preference(case: &Case) -> usize {
    let first = &case.steps[0];
    let start = format!("{:?}", (&first.action, &case.nodes[first.node], &case.cluster, case.nodes.len() == 1));
    usize::from_str_radix(&cache::fingerprint([start.as_str()])[..4], 16).expect("a fingerprint is hexadecimal")
}

/// All that the case looks for in logs, from its start on.
pub fn searches(case: &Case) -> impl Iterator<Item = &Lines> {
    let expected = case.expect.iter().filter(|expect| expect.setup == Setup::Fails).map(|expect| &expect.lines);
    let until = if let Role::Control { until } = &case.role { until.as_ref() } else { None };
    let awaited = case.steps.iter().filter_map(|step| match &step.action {
        Action::Wait(Condition::Logged(lines)) => Some(lines),
        _ => None,
    });
    expected.chain(until).chain(awaited)
}

pub fn shows_any<'a>(mut searches: impl Iterator<Item = &'a Lines>, logs: &Logs) -> bool {
    searches.any(|lines| {
        let mut search = Search::new(lines);
        search.advance(logs);
        search.has_found_any()
    })
}
