//! What a kind configuration asks for, and its case would not have.

use indexmap::IndexSet;

use crate::scenario::format::kind::Others;
use crate::scenario::{Problem, Problems, Span};

#[derive(Default)]
pub struct Unhonoured {
    fields: IndexSet<String>,
    warnings: Vec<Problem>,
}

impl Unhonoured {
    pub fn add(&mut self, field: String, at: &Span, help: &str) {
        self.warnings.push(at.warning(format!("{field} is not honoured")).help(help));
        self.fields.insert(field);
    }

    pub fn add_keys(&mut self, keys: &Others) {
        self.fields.extend(keys.iter().map(|(key, _)| format!("`{key}`")));
        self.warnings.extend(keys.iter().map(|(_, warning)| warning.clone()));
    }

    /// Warns of each field, and returns their names.
    pub fn report(self, problems: &mut Problems) -> Vec<String> {
        self.warnings.into_iter().for_each(|warning| problems.add(warning.adding(", so the case is skipped")));
        self.fields.into_iter().collect()
    }
}
