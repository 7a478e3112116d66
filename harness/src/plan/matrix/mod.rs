//! The cells of a scenario's matrix, as `include`, `exclude` and `--set` shape it.

mod axes;
mod cell;
mod rules;

use indexmap::IndexMap;

pub use cell::{Cell, Choice};

use super::secrets::Given;
use super::{Selection, name};
use crate::scenario::format::{File, NODE_KEYS};
use crate::scenario::{Problems, Scenario, Text};
use crate::version::Version;

const MOST_CELLS: usize = 50_000;

/// The values that `--set` gives each name.
type Set<'a> = IndexMap<&'a str, Vec<Text>>;

/// The names that `--set` and a control can give a value to.
pub fn settable(file: &File) -> impl Iterator<Item = &str> {
    file.matrix.names.iter().chain(file.vars.keys()).chain(file.tools.keys()).map(Text::as_str).chain(NODE_KEYS)
}

pub fn cells(scenario: &Scenario, selection: &Selection, given: &Given, problems: &mut Problems) -> Vec<Cell> {
    problems.unless_mistaken(|problems| expand(&scenario.written, selection, given, problems)).unwrap_or_default()
}

fn expand(file: &File, selection: &Selection, given: &Given, problems: &mut Problems) -> Option<Vec<Cell>> {
    let set = set_values(file, selection);
    let axes = axes::read(file, &set, given, problems);
    rules::check(&file.matrix, &axes, problems);
    let is_included = |name: &str, value: &Text| rules::included(&file.matrix, name).any(|it| same(it, value));
    let (narrowing, overriding): (Set, Set) = set
        .into_iter()
        .partition(|(name, values)| axes.contains_key(name) || values.iter().all(|value| is_included(name, value)));

    let written = axes.values().map(Vec::len).fold(1, usize::saturating_mul).saturating_add(file.matrix.include.len());
    let size = overriding.values().map(Vec::len).fold(written, usize::saturating_mul);
    if size > MOST_CELLS {
        let place = file.matrix.names.first().map_or(&file.span, |axis| &axis.span);
        problems.add(place.mistake(format!("the matrix has more than {MOST_CELLS} cells")).help("use fewer values"));
    }
    if problems.has_mistakes() {
        return None;
    }

    let product = axes.iter().fold(vec![Cell::default()], |cells, (axis, choices)| {
        cells.iter().flat_map(|cell| choices.iter().map(|choice| cell.with(axis, choice.clone()))).collect()
    });
    let mut cells = rules::apply(&file.matrix, &axes, given, product, problems);
    cells.retain(|cell| narrowing.iter().all(|(name, values)| values.iter().any(|value| cell.has(name, value))));
    for (name, values) in &overriding {
        cells = cells.iter().flat_map(|cell| values.iter().map(|it| overridden(file, given, cell, name, it))).collect();
    }
    Some(cells)
}

fn set_values<'a>(file: &File, selection: &'a Selection) -> Set<'a> {
    let mut set = Set::new();
    for (name, value) in selection.set.iter().filter(|(name, _)| settable(file).any(|known| known == name)) {
        let values = set.entry(name).or_default();
        if !values.iter().any(|earlier| same(earlier, value)) {
            values.push(Text::argument(&format!("--set {name}"), value));
        }
    }
    // The name of a case must not depend on the order of the flags.
    set.sort_keys();
    set
}

/// The cell's name changes only if the value does.
fn overridden(file: &File, given: &Given, cell: &Cell, name: &str, value: &Text) -> Cell {
    if cell.has(name, value) {
        return cell.clone();
    }
    let written = file.vars.get(name).or(file.node_keys.get(name)).or(file.tools.get(name));
    // Even the scenario's own image changes the case when it replaces those of a kind configuration.
    let written = written.filter(|_| !cell.0.contains_key(name) && (name != "image" || file.kind.is_none()));
    let choice = match written.filter(|written| same(written, value) && !written.contains("${{")) {
        Some(written) => Choice { value: written.clone(), label: None },
        None => Choice { label: Some(name::of_override(name, value, given.label(name, value))), value: value.clone() },
    };
    cell.with(name, choice)
}

/// A release is the same with or without its `v`.
fn canonical(value: &str) -> &str {
    value.strip_prefix('v').filter(|_| value.parse::<Version>().is_ok()).unwrap_or(value)
}

fn same(one: &str, other: &str) -> bool {
    canonical(one) == canonical(other)
}
