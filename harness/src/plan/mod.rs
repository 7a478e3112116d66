//! The cases that a scenario stands for.

mod case;
mod control;
mod expect;
mod matrix;
mod name;
mod secrets;
mod selection;
mod shard;
mod step;
mod validate;

use std::path::PathBuf;

pub use case::*;
pub use expect::*;
pub(crate) use secrets::{Withheld, remember as remember_secret};
pub use selection::*;
pub use shard::{NotAShard, Shard};
pub use step::*;

use crate::scenario::yaml::{Node, Value};
use crate::scenario::{self, Problems, Scenario, Text};
use matrix::{Cell, Choice};

#[derive(Debug)]
pub struct Plan {
    /// In the order of the scenarios, and of each one's matrix.
    pub cases: Vec<Case>,
    pub warnings: Vec<miette::Report>,
}

/// Checks every selected case and its control, and returns the one or the other.
pub fn plan(scenarios: &[Scenario], selection: &Selection) -> Result<Plan, scenario::Error> {
    plan_after(Problems::default(), scenarios, selection)
}

/// Loads and plans in one go, so that a file that cannot be loaded does not hide the mistakes in the others.
pub fn load_and_plan(paths: &[PathBuf], selection: &Selection) -> Result<Plan, scenario::Error> {
    let mut problems = Problems::default();
    let scenarios = scenario::load_well_formed(paths, &mut problems);
    plan_after(problems, &scenarios, selection)
}

/// A scenario that has `case` alone, with no variables left in it.
pub(crate) fn flattened(scenario: &Scenario, case: &Case) -> Node {
    let choice = |name: &str, value: &str| {
        // As it was written, since its quotes count.
        let written = scenario.written.values_of(name).find(|written| written.as_str() == value);
        Choice { value: written.cloned().unwrap_or_else(|| Text::argument("a case", value)), label: None }
    };
    let cell = Cell(case.values.iter().map(|(name, value)| (name.clone(), choice(name, value))).collect());
    let mut tree = cell.tree(scenario, &mut Problems::default()).expect("the case was planned from this scenario");
    // Only as an axis does an image replace those of a kind configuration.
    if scenario.written.kind.is_some()
        && case.values.contains_key("image")
        && let Some(image) = tree.entries().shift_remove("image")
    {
        tree.entry("matrix").entry("image").value = Value::List(vec![image]);
    }
    tree
}

fn plan_after(mut problems: Problems, scenarios: &[Scenario], selection: &Selection) -> Result<Plan, scenario::Error> {
    // A scenario that could not be loaded may be the very one that the selection is meant for.
    if !problems.has_mistakes() {
        selection.check(scenarios, &mut problems);
    }
    let cases = scenarios.iter().flat_map(|scenario| cases(scenario, selection, &mut problems)).collect();
    Ok(Plan { cases, warnings: problems.finish()? })
}

fn cases(scenario: &Scenario, selection: &Selection, problems: &mut Problems) -> Vec<Case> {
    let mut cases = Vec::new();
    let mut controls = control::Controls::new(selection.controls);
    let given = secrets::Given::learn(&scenario.written, selection);
    for cell in matrix::cells(scenario, selection, &given, problems) {
        let Some(mut file) = cell.fill(scenario, problems) else { continue };
        let control = file.control.take();
        let Some(case) = validate::case(scenario, &file, &cell, Role::Case, problems) else { continue };
        let case = given.conceal(case);
        if let Some(control) = control {
            controls.add(scenario, &cell, &case, control, problems);
        }
        cases.push(case);
    }
    if let Some(control) = &scenario.written.control
        && selection.set.is_empty()
        && controls.change_nothing()
    {
        let warning = control.span.warning("this control is the same as the case that it controls");
        problems.add(warning.help("change what causes the failure; a node's own keys are not overridden"));
    }
    if selection.controls { controls.into_cases().into_iter().map(|it| given.conceal(it)).collect() } else { cases }
}
