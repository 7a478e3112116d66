//! YAML as a tree that remembers where each value stands, and keeps each scalar as it was typed.

mod emit;
mod parse;
mod plain;
mod syntax;

pub use emit::from_json;
use indexmap::IndexMap;
pub use parse::{documents, inside, only};
use serde_json::Value as Json;

use super::{Problem, Span, Text};

#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    /// Only a `plain` scalar, one without quotes, can stand for a number or a boolean.
    Scalar {
        text: String,
        plain: bool,
    },
    List(Vec<Node>),
    Map(IndexMap<Text, Node>),
}

impl Node {
    pub fn get(&self, key: &str) -> Option<&Node> {
        match &self.value {
            Value::Map(entries) => entries.get(key),
            _ => None,
        }
    }

    /// The value under a key, which is empty if it is new. What is no mapping becomes one.
    pub fn entry(&mut self, key: &str) -> &mut Self {
        let empty = Self { value: Value::Null, span: self.span.clone() };
        self.entries().entry(Text { value: key.to_owned(), span: empty.span.clone() }).or_insert(empty)
    }

    pub fn insert(&mut self, key: &str, node: Self) {
        self.entries().insert(Text { value: key.to_owned(), span: node.span.clone() }, node);
    }

    pub fn entries(&mut self) -> &mut IndexMap<Text, Self> {
        if !matches!(self.value, Value::Map(_)) {
            self.value = Value::Map(IndexMap::new());
        }
        let Value::Map(entries) = &mut self.value else { unreachable!("it has just been made one") };
        entries
    }

    /// The items of a list. Anything else is a list of one.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn is_empty(&self) -> bool {
        match &self.value {
            Value::Null => true,
            Value::Scalar { text, .. } => text.is_empty(),
            Value::List(items) => items.is_empty(),
            Value::Map(entries) => entries.is_empty(),
        }
    }

    pub fn text(&self) -> Option<Text> {
        match &self.value {
            Value::Scalar { text, .. } => Some(Text { value: text.clone(), span: self.span.clone() }),
            _ => None,
        }
    }

    /// The mistake of this standing where `wanted` should.
    pub fn is_not(&self, wanted: &str) -> Problem {
        let found = match &self.value {
            Value::Null => "nothing",
            Value::Scalar { .. } => "text",
            Value::List(_) => "a list",
            Value::Map(_) => "a mapping",
        };
        self.span.mistake(format!("expected {wanted}, found {found}"))
    }

    /// The tree as data for Kubernetes.
    pub fn to_json(&self) -> Json {
        match &self.value {
            Value::Null => Json::Null,
            Value::Scalar { text, plain: true } => plain::typed(text).unwrap_or_else(|| text.as_str().into()),
            Value::Scalar { text, plain: false } => text.as_str().into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(entries) => entries.iter().map(|(key, node)| (key.as_str(), node.to_json())).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::scenario::{Problems, Source};

    fn json_of(yaml: &str) -> Json {
        documents(&Source::new("test.yaml", yaml), &mut Problems::default()).unwrap()[0].to_json()
    }

    #[test]
    fn only_plain_scalars_have_a_type() {
        let read = json_of("[1, '1', true, 'true', null, 'null', 0644, 0, 0.5, 30s, 1.2.3, !!str 7, '', --- ]");
        assert_eq!(read, json!([1, "1", true, "true", null, "null", 420, 0, 0.5, "30s", "1.2.3", "7", "", "---"]));
    }

    #[test]
    fn a_mapping_s_own_keys_win_over_merged_ones() {
        let read = json_of("- &a {x: 1, y: 1}\n- &b {y: 2, z: 2}\n- {x: 3, <<: [*a, *b]}");
        assert_eq!(read[2], json!({"x": 3, "y": 1, "z": 2}));
    }
}
