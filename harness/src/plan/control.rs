//! Controls: a case with the change under which its failure must go away.

use indexmap::IndexMap;

use super::matrix::{self, Cell, Choice};
use super::{Case, Role, name, validate};
use crate::scenario::format::{Control, File};
use crate::scenario::{Problems, Scenario, Text};

/// The distinct controls of one scenario.
pub struct Controls {
    /// Otherwise they are only checked.
    are_wanted: bool,
    by_behaviour: IndexMap<String, Case>,
    /// `None` until there is one.
    some_differs: Option<bool>,
}

impl Controls {
    pub fn new(are_wanted: bool) -> Self {
        Self { are_wanted, by_behaviour: IndexMap::new(), some_differs: None }
    }

    pub fn add(&mut self, scenario: &Scenario, cell: &Cell, case: &Case, control: Control, problems: &mut Problems) {
        let Some(control) = problems.unless_mistaken(|it| of_cell(scenario, cell, &control, it)) else { return };
        self.some_differs = Some(self.some_differs == Some(true) || control.behaviour() != case.behaviour());
        if self.are_wanted {
            let key = format!("{}{:?}", control.behaviour(), control.role);
            self.by_behaviour.entry(key).or_insert(control).controlled.push(case.clone());
        }
    }

    pub fn change_nothing(&self) -> bool {
        self.some_differs == Some(false)
    }

    pub fn into_cases(self) -> Vec<Case> {
        let mut cases: Vec<_> = self.by_behaviour.into_values().collect();
        // Controls that differ only by a variable in the control itself would share a name.
        let mut seen = IndexMap::<String, usize>::new();
        for case in &mut cases {
            let count = seen.entry(case.name.clone()).or_default();
            *count += 1;
            if *count > 1 {
                case.name += &format!("--{count}");
            }
        }
        cases
    }
}

fn of_cell(scenario: &Scenario, cell: &Cell, control: &Control, problems: &mut Problems) -> Option<Case> {
    let mut cell = cell.clone();
    for (name, value) in overrides(control, &scenario.written, problems) {
        cell = cell.with(name, Choice { value: value.clone(), label: None });
    }
    let mut file = cell.fill(scenario, problems)?;
    file.tools.extend(control.tools.clone());
    leave_out(&control.without, &mut file, problems);

    let mut case = validate::case(scenario, &file, &cell, Role::Control { until: None }, problems)?;
    let until = file.control.as_ref().and_then(|control| control.until.as_ref());
    case.role = Role::Control { until: until.map(|until| validate::lines(until, &case.nodes, problems)) };
    case.name = name::of_case(std::iter::once("control").chain(cell.labels()));
    Some(case)
}

fn overrides<'a>(control: &'a Control, file: &File, problems: &mut Problems) -> Vec<(&'a str, &'a Text)> {
    let variables = || file.matrix.names.iter().chain(file.vars.keys()).map(Text::as_str);
    for name in control.vars.keys().filter(|name| !variables().any(|known| known == name.as_str())) {
        problems.add(name.unknown("variable", variables()));
    }
    for key in control.others.keys().filter(|key| !matrix::settable(file).any(|known| known == key.as_str())) {
        problems.add(key.unknown("key", matrix::settable(file).chain(Control::KEYS)));
    }

    let tool_axes = control.tools.iter().filter(|(name, _)| file.matrix.names.contains(*name));
    let named = control.vars.iter().chain(&control.others).chain(tool_axes).map(|(name, value)| (name.as_str(), value));
    let overrides: Vec<_> = control.node_keys.iter().map(|(key, value)| (*key, value)).chain(named).collect();
    if overrides.is_empty() && control.tools.is_empty() && control.without.is_empty() {
        let help = "give it an `image`, `runtime`, `tools` or `vars` of its own, or name steps to go `without`";
        problems.add(control.span.mistake("this control changes nothing").help(help));
    }
    overrides
}

fn leave_out(names: &[Text], file: &mut File, problems: &mut Problems) {
    let known: Vec<_> = file.steps.iter().filter_map(|step| step.name.as_deref()).collect();
    for name in names.iter().filter(|name| !known.contains(&name.as_str())) {
        let unknown = name.unknown("step", known.iter().copied());
        problems.add(if known.is_empty() { unknown.help(format!("give the step `name: {name}`")) } else { unknown });
    }
    file.steps.retain(|step| step.name.as_ref().is_none_or(|name| !names.contains(name)));
    if let (Some(name), [], None) = (names.first(), file.steps.as_slice(), &file.kind) {
        problems.add(name.mistake("the control leaves out every step").help("leave out only the cause"));
    }
}
