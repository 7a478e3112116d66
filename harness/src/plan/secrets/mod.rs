//! The secrets that a scenario and `--set` give, and what is shown in their place.

mod withheld;

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use indexmap::{IndexMap, IndexSet};
use regex::Regex;

pub use withheld::Withheld;

use super::{Case, Selection, matrix, name};
use crate::scenario::format::{Axis, File, NODE_KEYS};
use crate::triage::secrets::{SECRET, Secrets, is_given_secret};

/// Those of one scenario.
#[derive(Default)]
pub struct Given {
    secrets: Secrets,
    /// The names that the scenario writes where a secret belongs, as in `--password=${{ name }}`.
    used_as_secrets: HashSet<String>,
    /// The values of each axis, and those of `--set`, that hold a secret. Their order tells them apart.
    numbered: IndexMap<String, IndexSet<String>>,
    set: Vec<(String, String)>,
}

/// What a case keeps to itself. Its `values` and its title have been masked.
#[derive(Clone, Default)]
pub struct Private {
    given: Arc<Given>,
    /// As they were given, for the names whose values hold a secret.
    values: IndexMap<String, String>,
}

impl std::fmt::Debug for Private {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Private").finish_non_exhaustive()
    }
}

impl Private {
    pub fn mask(&self, text: &mut String) {
        *text = self.given.secrets.mask(text).into_owned();
    }
}

impl Given {
    /// From here on, these are masked in all that is printed or saved.
    pub fn learn(file: &File, selection: &Selection) -> Arc<Self> {
        let mut set = selection.set.clone();
        set.retain(|(name, _)| matrix::settable(file).any(|known| known == name));
        // The name of a case must not depend on the order of the flags.
        set.sort();
        let text = &file.span.source.text;
        let mut given = Self { used_as_secrets: used_as_secrets(text), set: set.clone(), ..Self::default() };
        given.secrets.add_those_in(text);

        let axes = file.matrix.axes.iter().flat_map(|(name, axis)| match axis {
            Axis::Listed(values) => values.iter().map(|value| (name, value)).collect(),
            Axis::Range(_) => Vec::new(),
        });
        let listed = axes.chain(file.matrix.include.iter().flat_map(|rule| &rule.values));
        let choices = listed.map(|(name, value)| (name.as_str(), value.as_str()));
        let choices: Vec<_> = choices.chain(set.iter().map(|(name, value)| (name.as_str(), value.as_str()))).collect();
        let of_control = file.control.iter().flat_map(|control| control.vars.iter().chain(&control.others));
        let fixed = file.vars.iter().chain(of_control).map(|(name, value)| (name.as_str(), value.as_str()));
        for (name, value) in choices.iter().copied().chain(fixed) {
            if given.is_wholly_secret(name, value) {
                given.secrets.add(value);
            }
            given.secrets.add_those_in(value);
        }
        for (name, value) in choices {
            if given.masked(name, value).is_some() {
                given.numbered.entry(name.to_owned()).or_default().insert(value.to_owned());
            }
        }
        given.secrets.remember();
        Arc::new(given)
    }

    fn is_wholly_secret(&self, name: &str, value: &str) -> bool {
        let name = if self.used_as_secrets.contains(name) { "password" } else { name };
        !value.contains("${{") && is_given_secret(name, value)
    }

    /// `None` for a value that holds no secret.
    fn masked(&self, name: &str, value: &str) -> Option<String> {
        match () {
            () if NODE_KEYS.contains(&name) => None,
            () if self.is_wholly_secret(name, value) => Some(SECRET.to_owned()),
            () => Some(self.secrets.mask(value).into_owned()).filter(|masked| masked != value),
        }
    }

    /// What stands for a value in the name of a case, if the value holds a secret.
    pub fn label(&self, name: &str, value: &str) -> Option<String> {
        let index = self.numbered.get(name)?.get_index_of(value)?;
        Some(name::of_secret(&self.masked(name, value)?, index + 1))
    }

    /// Masks all of a case that is only there to be shown.
    pub fn conceal(self: &Arc<Self>, mut case: Case) -> Case {
        let mut private = Private { given: Arc::clone(self), values: IndexMap::new() };
        for (name, value) in &mut case.values {
            let Some(masked) = self.masked(name, value) else { continue };
            // A grid has a row for each value.
            let index = self.numbered.get(name).filter(|all| all.len() > 1).and_then(|all| all.get_index_of(value));
            let shown = index.map_or(masked.clone(), |index| format!("{masked} #{}", index + 1));
            private.values.insert(name.clone(), std::mem::replace(value, shown));
        }
        let prose = [&mut case.report, &mut case.cause, &mut case.fix].into_iter().flatten();
        prose.chain([&mut case.title]).for_each(|text| private.mask(text));
        Case { private, ..case }
    }
}

/// Masks a value from here on, if its name or its look says so.
pub fn remember(name: &str, value: &str) {
    let mut secrets = Secrets::default();
    if is_given_secret(name, value) {
        secrets.add(value);
    }
    secrets.add_those_in(value);
    secrets.remember();
}

fn used_as_secrets(text: &str) -> HashSet<String> {
    const PLAIN_WORD: &str = "variable";
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{\{ *([A-Za-z0-9_-]+) *\}\}").unwrap());
    let (mut filled, mut copied, mut names) = (String::new(), 0, IndexMap::new());
    for found in VARIABLE.captures_iter(text) {
        filled += &text[copied..found.get_match().start()];
        names.insert(filled.len()..filled.len() + PLAIN_WORD.len(), found[1].to_owned());
        filled += PLAIN_WORD;
        copied = found.get_match().end();
    }
    if names.is_empty() {
        return HashSet::new();
    }
    let places = Secrets::default().places(&(filled + &text[copied..]));
    places.iter().filter_map(|place| names.swap_remove(place)).collect()
}
