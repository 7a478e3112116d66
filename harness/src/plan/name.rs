//! Names of cases, which are also the file names of their goldens.
//!
//! A name is labels joined by `_`. A label holds only `a-z`, `0-9`, `.` and `-`, so no two lists of labels give one
//! name, even on a disk that ignores case.

use std::collections::{HashMap, HashSet};

use sha2::{Digest, Sha256};

use crate::scenario::Text;

const LONGEST_LABEL: usize = 48;
const LONGEST_NAME: usize = 120;

pub fn of_case<'a>(labels: impl Iterator<Item = &'a str>) -> String {
    match labels.collect::<Vec<_>>().join("_") {
        name if name.is_empty() => "default".to_owned(),
        name if name.len() > LONGEST_NAME => marked(&name[..LONGEST_NAME], &name),
        name => name,
    }
}

/// The labels of one axis's values.
pub struct Labels<'a> {
    listed: HashSet<&'a str>,
    /// How many of the listed values are simplified to each label.
    sharing: HashMap<String, usize>,
}

impl<'a> Labels<'a> {
    pub fn among(listed: impl IntoIterator<Item = &'a Text>) -> Self {
        let listed: HashSet<_> = listed.into_iter().map(Text::as_str).collect();
        let mut sharing = HashMap::new();
        listed.iter().for_each(|value| *sharing.entry(simplified(value)).or_default() += 1);
        Self { listed, sharing }
    }

    /// Takes a hash only where it must, so that most names can be read and typed.
    pub fn of(&self, value: &str) -> String {
        let label = simplified(value);
        let (is_exact, is_listed) = (label == value, self.listed.contains(value));
        let is_shared = self.sharing.get(&label).is_some_and(|&count| count > usize::from(is_listed));
        let needs_mark = if is_listed { !is_exact && is_shared } else { !is_exact || is_shared };
        if needs_mark { marked(&label, value) } else { label }
    }
}

/// Two labels, so that the name has more of them than any cell's of the matrix.
pub fn of_override(name: &str, value: &str, secret_label: Option<String>) -> String {
    let label = |text: &str| match simplified(text) {
        label if label == text => label,
        label => marked(&label, text),
    };
    format!("{}_{}", label(name), secret_label.unwrap_or_else(|| label(value)))
}

/// Numbered, since a password can be guessed from its hash. The name then outlasts a change of password too.
pub fn of_secret(masked: &str, number: usize) -> String {
    format!("{}--{number}", simplified(masked))
}

fn simplified(value: &str) -> String {
    let value = value.to_ascii_lowercase();
    let words = value.split(|c: char| !c.is_ascii_alphanumeric() && c != '.').filter(|word| !word.is_empty());
    let mut label = words.collect::<Vec<_>>().join("-");
    label.truncate(LONGEST_LABEL);
    match label.trim_matches(['.', '-']) {
        "" if value.is_empty() => "empty".to_owned(),
        "" => "value".to_owned(),
        label => label.to_owned(),
    }
}

/// No simplified value has `--` in it, so none can pass for a marked one.
fn marked(label: &str, original: &str) -> String {
    format!("{label}--{}", hex::encode(&Sha256::digest(original)[..4]))
}
