//! Writing a case out without the secrets that `--set` gave it. Those of the scenario's own file stay.

use super::Private;
use crate::plan::{self, Case, Selection};
use crate::scenario::{self, Scenario};

/// The secrets that were taken out of a case. Each has left a mark in its place.
#[derive(Clone, Default)]
pub struct Withheld(Vec<Gap>);

#[derive(Clone)]
struct Gap {
    name: String,
    value: String,
}

impl Gap {
    /// It begins as any word may, is no operator of a regular expression, and makes a shell's word need quotes.
    fn mark(&self) -> String {
        format!("SECRET%{}%", self.name)
    }
}

impl Withheld {
    /// The case with its values as they were given, but for a mark where one of `--set` holds a secret.
    pub fn values_of(case: &Case) -> (Self, Case) {
        Self::of(case, |withheld, name, value| withheld.take(name.to_owned(), value))
    }

    /// The same with a mark for each secret alone, so that `--token=…` is still a flag, planned anew.
    pub fn secrets_of(scenario: &Scenario, case: &Case) -> Result<(Self, Case), scenario::Error> {
        let given = &case.private.given;
        let (withheld, marked) = Self::of(case, |withheld, name, value| {
            let whole = given.is_wholly_secret(name, value).then_some(0..value.len());
            let places = whole.map_or_else(|| given.secrets.places(value), |whole| Vec::from([whole]));
            let mut marked = value.to_owned();
            for (index, place) in places.into_iter().enumerate().rev() {
                let name = if index == 0 { name.to_owned() } else { format!("{name}_{}", index + 1) };
                marked.replace_range(place.clone(), &withheld.take(name, &value[place]));
            }
            marked
        });
        if withheld.0.is_empty() {
            return Ok((withheld, case.clone()));
        }
        let mut tree = plan::flattened(scenario, &marked);
        tree.entries().shift_remove("control");
        let scenario = Scenario::parse(&scenario.path, &tree.to_yaml().replace("${{", "$${{"))?;
        Ok((withheld, plan::plan(&[scenario], &Selection::default())?.cases.remove(0)))
    }

    fn of(case: &Case, mark: impl Fn(&mut Self, &str, &str) -> String) -> (Self, Case) {
        let (mut withheld, mut marked) = (Self::default(), case.clone());
        let Private { given, values } = &case.private;
        for (name, value) in values {
            let is_set = given.set.iter().any(|set| (&set.0, &set.1) == (name, value));
            marked.values[name] = if is_set { mark(&mut withheld, name, value) } else { value.clone() };
        }
        (withheld, marked)
    }

    fn take(&mut self, name: String, value: &str) -> String {
        let gap = Gap { name, value: value.to_owned() };
        let mark = gap.mark();
        self.0.push(gap);
        mark
    }

    /// Each name, and its mark.
    pub fn marks(&self) -> impl Iterator<Item = (&str, String)> {
        self.0.iter().map(|gap| (gap.name.as_str(), gap.mark()))
    }

    /// Whether a mark stands for several words of a command line.
    pub fn has_spaces(&self) -> bool {
        self.0.iter().any(|gap| gap.value.contains(char::is_whitespace))
    }

    /// The text of a scenario with a variable for each mark, and the `--set` that gives them their values.
    pub fn as_variables(&self, scenario: String) -> (String, Selection) {
        let set = self.0.iter().map(|gap| (gap.name.clone(), gap.value.clone())).collect();
        let selection = Selection { set, controls: false };
        if self.0.is_empty() {
            return (scenario, selection);
        }
        let variables: String = self.0.iter().map(|gap| format!("  {}: unset\n", gap.name)).collect();
        let scenario =
            self.marks().fold(scenario, |text, (name, mark)| text.replace(&mark, &format!("${{{{ {name} }}}}")));
        (format!("# These held secrets. Give each with --set.\nvars:\n{variables}{scenario}"), selection)
    }
}
