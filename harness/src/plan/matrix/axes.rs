//! The values of each axis.

use std::collections::HashSet;
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

use super::{Choice, Set, canonical, rules, same};
use crate::plan::name::Labels;
use crate::plan::secrets::Given;
use crate::plan::validate::one_of;
use crate::releases::{self, Bound};
use crate::scenario::format::{Axis, File, NODE_KEYS, Range};
use crate::scenario::{Problem, Problems, Text};

pub type Axes<'a> = IndexMap<&'a str, Vec<Choice>>;

/// The listed values, and then those that only `--set` gives.
pub fn read<'a>(file: &'a File, set: &Set, given: &Given, problems: &mut Problems) -> Axes<'a> {
    check_names(file, problems);
    let mut axes = Axes::new();
    for (name, axis) in &file.matrix.axes {
        let listed = match axis {
            Axis::Listed(values) => {
                check_values(name, values, problems);
                values.clone()
            }
            Axis::Range(range) => problems.keep(releases_in(range, name)).unwrap_or_default(),
        };
        let is_new =
            |value: &&Text| !listed.iter().chain(rules::included(&file.matrix, name)).any(|it| same(it, value));
        let values = listed.iter().chain(set.get(name.as_str()).into_iter().flatten().filter(is_new));
        let labels = Labels::among(&listed);
        let label = |value: &Text| given.label(name, value).unwrap_or_else(|| labels.of(value));
        axes.insert(name, values.map(|it| Choice { label: Some(label(it)), value: it.clone() }).collect());
    }
    axes
}

fn releases_in(range: &Range, axis: &str) -> Result<Vec<Text>, Problem> {
    let bound = |end: &Option<Text>| {
        let read = |text: &Text| text.parse::<Bound>().map_err(|error| text.mistake(error.to_string()));
        end.as_ref().map(read).transpose()
    };
    let (from, to) = (bound(&range.from)?, bound(&range.to)?);
    let each = range.each.as_ref().map(|each| one_of(each, "step", &[("minor", true), ("patch", false)]));
    let newest_of_each_minor = each.transpose()?.unwrap_or(true);

    let known = releases::of(axis);
    let mut chosen = known.clone();
    chosen.retain(|&it| from.is_none_or(|from| from.first <= it) && to.is_none_or(|to| it <= to.last));
    if chosen.is_empty() {
        return Err(range.span.mistake("no known release is in this range").help(match known.as_slice() {
            [first, .., last] => format!("those that are known run from {first} to {last}; list any others"),
            _ => format!("list the releases of {axis}"),
        }));
    }
    let groups =
        chosen.chunk_by(|one, next| newest_of_each_minor && (one.major, one.minor) == (next.major, next.minor));
    Ok(groups.filter_map(<[_]>::last).map(|it| Text { value: it.to_string(), span: range.span.clone() }).collect())
}

fn check_names(file: &File, problems: &mut Problems) {
    static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new("^[A-Za-z_][A-Za-z0-9_-]*$").unwrap());
    for name in file.matrix.names.iter().chain(file.vars.keys()).filter(|name| !NAME.is_match(name)) {
        let mistake = name.mistake(format!("`{name}` cannot name an axis or a variable"));
        problems.add(mistake.help("use letters, digits, `-` and `_`, starting with a letter"));
    }
    for name in file.vars.keys() {
        let is_passed_on = file.node_keys.get(name.as_str()).is_some_and(|value| value.contains("${{"));
        if file.matrix.axes.contains_key(name) {
            problems.add(name.mistake(format!("`{name}` is both an axis and a variable")).help("keep one of the two"));
        } else if NODE_KEYS.contains(&name.as_str()) && !is_passed_on {
            let mistake = name.mistake(format!("a variable named `{name}` would hide that key from `--set`"));
            problems.add(mistake.help(format!("rename it, or move it out of `vars` to set the nodes' {name}")));
        }
    }
    for axis in file.matrix.axes.keys() {
        let hidden = file.node_keys.get(axis.as_str()).or(file.tools.get(axis));
        if let Some(hidden) = hidden.filter(|value| value.replace(' ', "") != format!("${{{{{axis}}}}}")) {
            let warning = hidden.warning(format!("this has no effect: the axis `{axis}` sets it"));
            problems.add(warning.help("remove it, or rename the axis"));
        }
    }
}

fn check_values(axis: &Text, values: &[Text], problems: &mut Problems) {
    if values.is_empty() {
        problems.add(axis.mistake(format!("the axis `{axis}` has no values")).help("list some, or remove it"));
    }
    let mut seen = HashSet::new();
    for value in values {
        if seen.insert(canonical(value)) {
            check_is_literal(value, problems);
        } else {
            problems.add(value.mistake(format!("`{value}` is listed twice")).help("remove one of the two"));
        }
    }
}

pub fn check_is_literal(value: &Text, problems: &mut Problems) {
    if value.contains("${{") {
        let mistake = value.mistake("the values of an axis cannot use variables");
        problems.add(mistake.help("write the value out, or put it together under `vars`"));
    }
}
