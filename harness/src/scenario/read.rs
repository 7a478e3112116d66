//! From a YAML tree to the types of the file format. Unlike serde, it goes on after a mistake, to find the rest.

use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use super::schema::Keys;
use super::yaml::{Node, Value};
use super::{Problem, Problems, Span, Text, likely};

pub trait Read: Sized {
    /// Returns `None` only after noting why.
    fn read(node: &Node, problems: &mut Problems) -> Option<Self>;

    /// The JSON Schema of what `read` takes.
    fn schema() -> Json;
}

impl Read for Node {
    fn schema() -> Json {
        json!({})
    }

    fn read(node: &Node, _: &mut Problems) -> Option<Self> {
        Some(node.clone())
    }
}

impl Read for Text {
    fn schema() -> Json {
        json!({"type": ["string", "number", "boolean"]})
    }

    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        problems.keep(node.text().ok_or_else(|| {
            node.is_not("text").help(match node.value {
                Value::Null => "give a value, or \"\" for an empty one",
                Value::Map(_) => "a value that has `: ` in it, or starts with `{`, needs quotes",
                _ => "give one value; if it starts with `[`, it needs quotes",
            })
        }))
    }
}

impl<T: Read> Read for Vec<T> {
    fn schema() -> Json {
        json!({"type": ["array", "null"], "items": T::schema()})
    }

    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        problems
            .keep(match &node.value {
                Value::Null => Ok(&[][..]),
                Value::List(items) => Ok(items.as_slice()),
                _ => Err(node.is_not("a list").help("start each item with `- `, or write `[one, another]`")),
            })
            .map(|items| items.iter().filter_map(|item| T::read(item, problems)).collect())
    }
}

impl<T: Read> Read for IndexMap<Text, T> {
    fn schema() -> Json {
        json!({"type": ["object", "null"], "additionalProperties": T::schema()})
    }

    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let entries = problems.keep(entries(node))?;
        Some(entries.into_iter().filter_map(|(key, node)| Some((key.clone(), T::read(node, problems)?))).collect())
    }
}

fn entries(node: &Node) -> Result<IndexMap<&Text, &Node>, Problem> {
    match &node.value {
        Value::Null => Ok(IndexMap::new()),
        Value::Map(entries) => Ok(entries.iter().collect()),
        Value::List(_) => Err(node.is_not("a mapping").help("write `key: value` lines, with no `- ` before them")),
        Value::Scalar { text, .. } if matches!(text.as_str(), "init" | "join" | "reset" | "heal" | "openyurt") => {
            Err(node.is_not("a mapping").help(format!("add a colon: `{text}:`")))
        }
        Value::Scalar { .. } => Err(node.is_not("a mapping").help("write `key: value`, with a space after the colon")),
    }
}

/// A list, of which a single item may stand alone.
#[derive(Debug)]
pub struct OneOrMore<T>(pub Vec<T>);

impl<T: Read> Read for OneOrMore<T> {
    fn schema() -> Json {
        json!({"anyOf": [T::schema(), {"type": "array", "items": T::schema()}]})
    }

    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        match node.value {
            Value::List(_) => Vec::read(node, problems).map(Self),
            _ => T::read(node, problems).map(|only| Self(vec![only])),
        }
    }
}

/// A mapping with a fixed set of keys.
pub trait Record: Sized {
    /// Must ask for every key, even when it gives up: those it has not asked for are unknown.
    fn from_fields(fields: &mut Fields) -> Option<Self>;

    /// What bare text stands for, if the record has such a short form.
    fn from_text(_: &Text) -> Option<Self> {
        None
    }
}

impl<T: Record> Read for T {
    /// Made of the keys that the record asks an empty mapping for.
    fn schema() -> Json {
        let text = Text::argument("the schema", "");
        let (node, problems) = (&Node { value: Value::Null, span: text.span.clone() }, &mut Problems::default());
        let mut fields =
            Fields { node, unread: IndexMap::new(), known: Keys::default(), missing: Vec::new(), problems };
        T::from_fields(&mut fields);
        let mapping = fields.known.schema();
        if T::from_text(&text).is_some() { json!({"anyOf": [Text::schema(), mapping]}) } else { mapping }
    }

    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        if let Some(short) = node.text().and_then(|text| T::from_text(&text)) {
            return Some(short);
        }
        let unread = problems.keep(entries(node))?;
        let mut fields = Fields { node, unread, known: Keys::default(), missing: Vec::new(), problems };
        let record = T::from_fields(&mut fields);
        fields.finish();
        record
    }
}

pub struct Fields<'a> {
    node: &'a Node,
    unread: IndexMap<&'a Text, &'a Node>,
    known: Keys,
    missing: Vec<Problem>,
    pub problems: &'a mut Problems,
}

impl<'a> Fields<'a> {
    pub fn span(&self) -> Span {
        self.node.span.clone()
    }

    /// A key as it stands in the file, and its value.
    pub fn entry(&mut self, key: &'static str, schema: fn() -> Json) -> Option<(&'a Text, &'a Node)> {
        self.known.named.push((key, schema));
        let index = self.unread.keys().position(|unread| unread.as_str() == key)?;
        self.unread.shift_remove_index(index)
    }

    pub fn optional<T: Read>(&mut self, key: &'static str) -> Option<T> {
        T::read(self.entry(key, T::schema)?.1, self.problems)
    }

    /// For formats in which a key with no value, or an empty one, is as good as none.
    pub fn unless_blank(&mut self, key: &'static str) -> Option<Text> {
        let (_, node) = self.entry(key, Node::schema).filter(|(_, node)| !matches!(node.value, Value::Null))?;
        Text::read(node, self.problems).filter(|text| !text.is_empty())
    }

    pub fn or_empty<T: Read + Default>(&mut self, key: &'static str) -> T {
        self.optional(key).unwrap_or_default()
    }

    pub fn one_or_more<T: Read>(&mut self, key: &'static str) -> Vec<T> {
        self.optional(key).map(|OneOrMore(items)| items).unwrap_or_default()
    }

    pub fn required<T: Read>(&mut self, key: &'static str, example: &str) -> Option<T> {
        self.known.required.push(key);
        if self.node.get(key).is_none() {
            self.lacks(&format!("`{key}`"), format!("add it, as in `{key}: {example}`"));
        }
        self.optional(key)
    }

    /// Notes that something is missing. An unknown key is taken to be the reason, and is reported instead.
    pub fn lacks(&mut self, what: &str, help: impl Into<String>) {
        self.missing.push(self.node.span.mistake(format!("{what} is missing")).help(help));
    }

    /// Whether `key` is there, with anything but an empty list.
    pub fn gives(&self, key: &str) -> bool {
        self.node.get(key).is_some_and(|node| !matches!(&node.value, Value::List(items) if items.is_empty()))
    }

    /// Takes the entries that have not been asked for and hold text.
    pub fn other_texts(&mut self) -> IndexMap<Text, Text> {
        self.known.others = Some(Text::schema);
        let texts = self.unread.extract_if(.., |_, node| node.text().is_some());
        texts.filter_map(|(key, node)| Some((key.clone(), node.text()?))).collect()
    }

    /// Takes a key whose value changes nothing, as one of these `defaults` does.
    pub fn disregard_if(&mut self, key: &str, defaults: &[&str]) {
        let is_default = |node: &Node| node.text().is_some_and(|text| defaults.contains(&text.as_str()));
        self.unread.retain(|unread, node| unread.as_str() != key || !is_default(node));
    }

    /// Takes the entries that have not been asked for. Returns the key of each that is not empty, and a warning of it
    /// with its reason if it has one.
    pub fn rest(&mut self, reasons: &[(&str, &str)]) -> Vec<(Text, Problem)> {
        self.known.others = Some(Node::schema);
        let mut known: Vec<&str> = self.known.names().collect();
        known.extend(reasons.iter().map(|(key, _)| *key));
        let warned = |(key, _): (&Text, _)| {
            let warning = key.warning(format!("`{key}` is not honoured"));
            let warning = match reasons.iter().find(|(known, _)| *known == key.as_str()) {
                Some((_, reason)) => warning.help(*reason),
                None => warning.suggest(key, known.iter().copied()),
            };
            (key.clone(), warning)
        };
        self.unread.drain(..).filter(|(_, node)| !node.is_empty()).map(warned).collect()
    }

    fn finish(self) {
        if self.unread.is_empty() {
            self.missing.into_iter().for_each(|problem| self.problems.add(problem));
            return;
        }
        for key in self.unread.keys() {
            let unknown = key.unknown("key", self.known.names());
            self.problems.add(match empty_key_before(key, self.node) {
                Some(parent) if likely(key, self.known.names()).is_none() => {
                    unknown.help(format!("if it belongs to `{parent}`, indent it further"))
                }
                _ => unknown,
            });
        }
    }
}

fn empty_key_before<'a>(key: &Text, mapping: &'a Node) -> Option<&'a Text> {
    let Value::Map(entries) = &mapping.value else { return None };
    let (before, node) = entries.get_index(entries.get_index_of(key)?.checked_sub(1)?)?;
    matches!(node.value, Value::Null).then_some(before)
}
