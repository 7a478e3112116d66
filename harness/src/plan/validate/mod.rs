//! From the file format to the validated model, for one cell.
//!
//! Each function notes what is wrong and carries on as best it can, so that one run shows every mistake.

mod bootstrap;
mod bring_up;
mod expect;
mod kind;
mod manifests;
mod nodes;
mod partition;
mod patches;
mod steps;
mod tools;
mod unhonoured;
mod value;
mod yurtadm;

use std::time::Duration;

pub use expect::lines;
pub use value::one_of;

use super::matrix::Cell;
use super::{Case, ClusterSpec, Network, Role, name};
use crate::scenario::format::File;
use crate::scenario::{Problems, Scenario, Text};

/// What a case is allowed beyond its steps, for booting and for collecting evidence.
const OVERHEAD: Duration = Duration::from_mins(2);

pub fn case(scenario: &Scenario, file: &File, cell: &Cell, role: Role, problems: &mut Problems) -> Option<Case> {
    problems.unless_mistaken(|problems| {
        let kind = match &file.kind {
            Some(written) => Some(kind::cluster(written, problems)?),
            None => None,
        };
        let networks = [("internal", Network::Internal), ("external", Network::External)];
        let network =
            problems.optional(&file.network, |it| value::one_of(it, "network", &networks)).unwrap_or_default();
        let nodes = nodes::nodes(file, kind.as_ref(), cell, problems);
        let tools = tools::tools(&file.tools, problems);
        let steps = steps::steps(file, &scenario.files, kind.as_ref(), &nodes, problems);
        let cluster = match kind {
            Some(kind) => kind.into_spec(network, &nodes, problems),
            None => ClusterSpec { network, ..ClusterSpec::default() },
        };
        let expect = file.expect.as_ref().map(|expect| expect::expect(expect, &nodes, problems));
        if let (Some(written), Role::Case, false) = (&file.expect, &role, steps.is_empty()) {
            expect::check_some_step_writes(written.lines.log.as_ref(), &steps, problems);
        }

        let watching = expect.as_ref().and_then(|expect| expect.within).unwrap_or_default();
        let longest = steps.iter().map(|step| step.timeout).sum::<Duration>() + watching + OVERHEAD;
        let file_stem = || scenario.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Some(Case {
            scenario: scenario.path.clone(),
            title: file.title.as_ref().map_or_else(file_stem, prose),
            report: file.report.as_ref().map(Text::to_string),
            cause: file.cause.as_ref().map(prose),
            fix: file.fix.as_ref().map(prose),
            name: name::of_case(cell.labels()),
            values: cell.0.iter().map(|(name, choice)| (name.clone(), choice.value.to_string())).collect(),
            timeout: problems.optional(&file.timeout, value::duration).unwrap_or(longest),
            private: Default::default(),
            role,
            controlled: Vec::new(),
            nodes,
            cluster,
            tools,
            steps,
            expect,
        })
    })
}

fn prose(text: &Text) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
