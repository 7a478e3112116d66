//! One cell of a matrix, and the scenario as it reads there.

use indexmap::IndexMap;

use super::same;
use crate::plan::secrets;
use crate::scenario::format::{File, NODE_KEYS};
use crate::scenario::read::Read;
use crate::scenario::yaml::{Node, Value};
use crate::scenario::{Problems, Scenario, Text, Variables};
use crate::tools;

/// A choice for each axis, and then for each other name that is included or overridden.
#[derive(Clone, Default)]
pub struct Cell(pub IndexMap<String, Choice>);

#[derive(Clone)]
pub struct Choice {
    pub value: Text,
    /// What stands for this choice in the name of a case.
    pub label: Option<String>,
}

impl Cell {
    pub fn with(&self, name: &str, choice: Choice) -> Self {
        let mut cell = self.clone();
        cell.0.insert(name.to_owned(), choice);
        cell
    }

    pub fn has(&self, name: &str, value: &str) -> bool {
        self.0.get(name).is_some_and(|choice| same(&choice.value, value))
    }

    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.0.values().filter_map(|choice| choice.label.as_deref())
    }

    pub fn fill(&self, scenario: &Scenario, problems: &mut Problems) -> Option<File> {
        problems.unless_mistaken(|problems| File::read(&self.tree(scenario, problems)?, problems))
    }

    /// The scenario with its variables filled in, and the keys and tools that this cell names set.
    pub fn tree(&self, scenario: &Scenario, problems: &mut Problems) -> Option<Node> {
        let written = &scenario.written;
        let mut tree = scenario.filled(&self.variables(written, problems)?, problems);
        for (name, Choice { value, .. }) in &self.0 {
            let is_key = NODE_KEYS.contains(&name.as_str());
            let is_tool = tools::KNOWN.contains(&name.as_str()) || written.tools.contains_key(name.as_str());
            if (is_key || is_tool) && !written.vars.contains_key(name.as_str()) {
                let section = if is_key { &mut tree } else { tree.entry("tools") };
                let scalar = Value::Scalar { text: value.to_string(), plain: true };
                section.insert(name, Node { value: scalar, span: value.span.clone() });
            }
        }
        Some(tree)
    }

    fn variables(&self, written: &File, problems: &mut Problems) -> Option<Variables> {
        let mut variables = Variables(self.0.iter().map(|(name, it)| (name.clone(), it.value.clone())).collect());
        // A name that `include` gives only to other cells has the scenario's own value, or else is empty.
        for name in written.matrix.names.iter().filter(|name| !written.vars.contains_key(*name)) {
            let own = written.node_keys.get(name.as_str()).or(written.tools.get(name));
            let empty = || Text { value: String::new(), span: name.span.clone() };
            variables.0.entry(name.to_string()).or_insert_with(|| own.cloned().unwrap_or_else(empty));
        }
        for (name, value) in written.vars.iter().filter(|(name, _)| !self.0.contains_key(name.as_str())) {
            let filled = problems.keep(variables.fill(value))?;
            if filled != *value {
                secrets::remember(name, &filled);
            }
            variables.0.insert(name.to_string(), filled);
        }
        Some(variables)
    }
}
