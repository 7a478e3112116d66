//! The parts of a scenario that can be left out.

use std::ops::Range;

use crate::cluster::flags::paired;
use crate::scenario::format::Words;
use crate::scenario::read::Read;
use crate::scenario::yaml::{Node, Value};
use crate::scenario::{Problems, Text};

const FLAGS: [&str; 2] = ["flags", "kubelet-flags"];
const PATCHES: [&str; 4] =
    ["patches", "kubeadmConfigPatches", "kubeadmConfigPatchesJSON6902", "containerdConfigPatches"];

/// In the order in which they are tried: a step that goes takes its flags with it, and may free its node.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Steps,
    FlagsAndPatches,
    Nodes,
}

/// Some neighbouring items of a list, or entries of a mapping.
pub struct Part {
    /// The position of each value on the way to the list.
    path: Vec<usize>,
    items: Range<usize>,
}

/// Makes a list of each pasted command line, so that its flags can go one by one.
pub fn split_command_lines(tree: &mut Node) {
    let Some(Node { value: Value::List(steps), .. }) = tree.entries().get_mut("steps") else { return };
    let actions = steps
        .iter_mut()
        .flat_map(|step| step.entries())
        .filter(|(key, _)| ["init", "join", "reset", "upgrade"].contains(&key.as_str()));
    for (_, action) in actions.filter(|(_, action)| matches!(action.value, Value::Map(_))) {
        for (_, flags) in
            action.entries().iter_mut().filter(|(key, it)| FLAGS.contains(&key.as_str()) && it.text().is_some())
        {
            let Words(words) = Words::read(flags, &mut Problems::default()).unwrap_or_default();
            let item = |word: Text| Node { value: Value::Scalar { text: word.value, plain: true }, span: word.span };
            flags.value = Value::List(words.into_iter().map(item).collect());
        }
    }
}

pub fn of(tree: &Node, kind: Kind) -> Vec<Part> {
    let mut parts = Vec::new();
    gather(tree, kind, &mut Vec::new(), &mut parts);
    parts
}

fn gather(node: &Node, kind: Kind, path: &mut Vec<usize>, parts: &mut Vec<Part>) {
    for (position, (key, child)) in children(node).into_iter().enumerate() {
        path.push(position);
        let singly = || (0..children(child).len()).map(|index| index..index + 1).collect();
        let ranges = match (kind, key, path.len()) {
            (Kind::Steps, "steps", 1) | (Kind::Nodes, "nodes", 1) => singly(),
            (Kind::FlagsAndPatches, key, _) if FLAGS.contains(&key) => flags(child.items()),
            (Kind::FlagsAndPatches, key, _) if PATCHES.contains(&key) => singly(),
            // Not into manifests or files, which may have keys of the same names.
            (Kind::FlagsAndPatches, "" | "steps" | "init" | "join" | "reset" | "upgrade" | "kind" | "nodes", _) => {
                gather(child, kind, path, parts);
                Vec::new()
            }
            _ => Vec::new(),
        };
        parts.extend(ranges.into_iter().map(|items| Part { path: path.clone(), items }));
        path.pop();
    }
}

/// With their keys, which in a list are empty.
fn children(node: &Node) -> Vec<(&str, &Node)> {
    match &node.value {
        Value::List(items) => items.iter().map(|item| ("", item)).collect(),
        Value::Map(entries) => entries.iter().map(|(key, value)| (key.as_str(), value)).collect(),
        Value::Null | Value::Scalar { .. } => Vec::new(),
    }
}

/// A value that stands apart from its flag goes with it.
fn flags(words: &[Node]) -> Vec<Range<usize>> {
    let words: Vec<_> = words.iter().filter_map(Node::text).map(|word| word.value).collect();
    let mut end = 0;
    let range = |flag: &[_]| {
        end += flag.len();
        end - flag.len()..end
    };
    paired(&words).map(range).collect()
}

/// The tree with only the `kept` ones of `parts`.
pub fn keeping(tree: &Node, parts: &[Part], kept: &[usize]) -> Node {
    let mut tree = tree.clone();
    // From the end, so that a removal moves none of the parts still to come.
    for (_, part) in parts.iter().enumerate().rev().filter(|(index, _)| !kept.contains(index)) {
        remove(&mut tree, &part.path, &part.items);
    }
    tree
}

/// Returns whether the list has become empty, in which case its key goes too.
fn remove(node: &mut Node, path: &[usize], gone: &Range<usize>) -> bool {
    match (&mut node.value, path) {
        (Value::List(items), []) => items.drain(gone.clone()).len() > 0 && items.is_empty(),
        (Value::Map(entries), []) => entries.drain(gone.clone()).len() > 0 && entries.is_empty(),
        (Value::List(items), [position, rest @ ..]) => remove(&mut items[*position], rest, gone),
        (Value::Map(entries), [position, rest @ ..]) => {
            if remove(&mut entries[*position], rest, gone) {
                entries.shift_remove_index(*position);
            }
            if entries.is_empty() {
                node.value = Value::Null;
            }
            false
        }
        (Value::Null | Value::Scalar { .. }, _) => unreachable!("a part lies in a list or a mapping"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::minimize::Draft;
    use crate::plan;
    use crate::scenario::{Scenario, Source, yaml};

    #[test]
    fn a_flag_goes_with_its_value_and_an_empty_list_with_its_key() {
        let text = "steps:\n- init: {flags: kubeadm init --v 5 --a, patches: [{kind: A}]}\n- apply: {flags: [x]}\n- join: {flags: [--b]}";
        let mut tree = yaml::documents(&Source::new("a.yaml", text), &mut Problems::default()).unwrap().remove(0);
        split_command_lines(&mut tree);
        let parts = of(&tree, Kind::FlagsAndPatches);
        assert_eq!(parts.len(), 4);
        let kept = serde_json::json!([{"init": {"flags": ["--v", 5]}}, {"apply": {"flags": ["x"]}}, {"join": null}]);
        assert_eq!(keeping(&tree, &parts, &[0]).to_json()["steps"], kept);
    }

    #[test]
    fn what_is_kept_has_the_quotes_that_it_had() {
        let text =
            "image: v1.30.3\nmatrix: {v: ['on']}\nsteps:\n- init:\n    patches:\n    - kind: KubeletConfiguration
      a: ${{ v }}\n      b: ['0755', 0755, 'no', no]";
        let scenarios = [Scenario::parse("a.yaml".as_ref(), text).unwrap()];
        let case = plan::plan(&scenarios, &plan::Selection::default()).unwrap().cases.remove(0);
        let (written, again) = Draft::new(&scenarios[0], &case, "b.yaml".as_ref()).planned().unwrap();
        assert!(written.contains("a: \"on\"\n"), "{written}");
        assert_eq!(again.behaviour(), case.behaviour());
    }
}
