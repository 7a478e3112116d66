//! The shape of a scenario file. Values are still text here: `plan` gives them their meaning.

mod actions;
pub mod kind;
mod matrix;
mod step;
mod words;

pub use actions::*;
use indexmap::IndexMap;
pub use matrix::{Axis, Matrix, Range, Rule};
pub use step::{Action, Step};
pub use words::Words;

use super::read::{Fields, Record};
use super::yaml::Node;
use super::{Problem, Span, Text};

/// What a file with no `format` key is in.
const VERSION: &str = "1";

pub fn check_version(tree: &Node) -> Result<(), Problem> {
    match tree.get("format").and_then(Node::text) {
        Some(version) if version.as_str() != VERSION => {
            let mistake = version
                .mistake(format!("this scenario is in format {version}, and this kuberepro reads format {VERSION}"));
            Err(mistake.help("update kuberepro"))
        }
        _ => Ok(()),
    }
}

/// The keys that a scenario sets for all its nodes, and that a node, an axis or a control can set instead.
pub const NODE_KEYS: [&str; 5] = ["image", "runtime", "cgroup-driver", "runtime-cgroup-driver", "cgroup-namespace"];

/// Values for some of the [`NODE_KEYS`].
pub type NodeKeys = IndexMap<&'static str, Text>;

fn node_keys(fields: &mut Fields) -> NodeKeys {
    NODE_KEYS.into_iter().filter_map(|key| Some((key, fields.optional(key)?))).collect()
}

#[derive(Debug)]
pub struct File {
    pub span: Span,
    pub title: Option<Text>,
    pub report: Option<Text>,
    pub cause: Option<Text>,
    pub fix: Option<Text>,
    pub node_keys: NodeKeys,
    pub network: Option<Text>,
    pub timeout: Option<Text>,
    pub vars: IndexMap<Text, Text>,
    pub matrix: Matrix,
    pub nodes: IndexMap<Text, NodeEntry>,
    /// The path of a kind configuration, or one in place.
    pub kind: Option<Node>,
    pub tools: IndexMap<Text, Text>,
    pub steps: Vec<Step>,
    pub expect: Option<Expect>,
    pub control: Option<Control>,
}

impl File {
    /// The values that the matrix lists for a name, and its value as a variable.
    pub fn values_of(&self, name: &str) -> impl Iterator<Item = &Text> {
        let listed = if let Some(Axis::Listed(values)) = self.matrix.axes.get(name) { &values[..] } else { &[] };
        let included = self.matrix.include.iter().filter_map(move |rule| rule.values.get(name));
        listed.iter().chain(included).chain(self.vars.get(name))
    }
}

impl Record for File {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let file = Self {
            span: fields.span(),
            title: fields.optional("title"),
            report: fields.optional("report"),
            cause: fields.optional("cause"),
            fix: fields.optional("fix"),
            node_keys: node_keys(fields),
            network: fields.optional("network"),
            timeout: fields.optional("timeout"),
            vars: fields.or_empty("vars"),
            matrix: fields.or_empty("matrix"),
            nodes: fields.or_empty("nodes"),
            kind: fields.optional("kind"),
            tools: fields.or_empty("tools"),
            steps: fields.or_empty("steps"),
            expect: fields.optional("expect"),
            control: fields.optional("control"),
        };
        // `check_version` has dealt with its value.
        fields.optional::<Text>("format");
        Some(file)
    }
}

#[derive(Clone, Debug, Default)]
pub struct NodeEntry {
    pub keys: NodeKeys,
    pub labels: IndexMap<Text, Text>,
}

impl Record for NodeEntry {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        Some(Self { keys: node_keys(fields), labels: fields.or_empty("labels") })
    }
}

#[derive(Debug, Default)]
pub struct Lines {
    pub log: Option<Text>,
    pub node: Option<Text>,
    pub contains: Vec<Text>,
    pub matches: Vec<Text>,
}

impl Lines {
    fn take(fields: &mut Fields) -> Self {
        Self {
            log: fields.optional("log"),
            node: fields.optional("node"),
            contains: fields.one_or_more("contains"),
            matches: fields.one_or_more("matches"),
        }
    }
}

impl Record for Lines {
    fn from_text(text: &Text) -> Option<Self> {
        Some(Self { contains: vec![text.clone()], ..Self::default() })
    }

    fn from_fields(fields: &mut Fields) -> Option<Self> {
        if !fields.gives("contains") && !fields.gives("matches") {
            fields.lacks("the line to look for", "add `contains: some text`, or `matches:` and a regular expression");
        }
        Some(Self::take(fields))
    }
}

#[derive(Debug)]
pub struct Expect {
    pub lines: Lines,
    pub setup: Option<Text>,
    pub within: Option<Text>,
}

impl Record for Expect {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let lines = Lines::from_fields(fields)?;
        Some(Self { lines, setup: fields.optional("setup"), within: fields.optional("within") })
    }
}

#[derive(Debug)]
pub struct Control {
    pub span: Span,
    pub node_keys: NodeKeys,
    pub tools: IndexMap<Text, Text>,
    pub vars: IndexMap<Text, Text>,
    pub without: Vec<Text>,
    pub until: Option<Lines>,
    /// Every other key, which should name an axis or a variable.
    pub others: IndexMap<Text, Text>,
}

impl Control {
    pub const KEYS: [&str; 4] = ["tools", "vars", "without", "until"];
}

impl Record for Control {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        Some(Self {
            span: fields.span(),
            node_keys: node_keys(fields),
            tools: fields.or_empty("tools"),
            vars: fields.or_empty("vars"),
            without: fields.one_or_more("without"),
            until: fields.optional("until"),
            others: fields.other_texts(),
        })
    }
}
