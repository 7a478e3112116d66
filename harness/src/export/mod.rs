//! A case as a kind configuration and a script, for people who do not have kuberepro.
//!
//! kind runs `kubeadm init` and the joins by itself. What a node must do before then goes in a wrapper around its
//! kubeadm, and the remaining steps in the script.

mod config;
mod perl;
mod script;
mod search;
mod secrets;
mod shell;

pub use secrets::ask_for_secrets;

use crate::plan::{Action, Bootstrap, Case, Joiner, Step};

const CLUSTER: &str = "repro";

pub struct File {
    pub name: String,
    pub text: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the export would lack what kuberepro does not honour in the kind configuration: {}", .0.join(", "))]
    Unhonoured(Vec<String>),
    #[error("kind's nodes run containerd with runc, and {node} runs {runtime}")]
    Runtime { node: String, runtime: &'static str },
    #[error("kind always runs `kubeadm init`, and this case never does")]
    NoInit,
    #[error("kind has no way to upgrade a node")]
    Upgrade,
    #[error("step {0} comes before `init`, where kind can only run scripts and write files")]
    TooEarly(usize),
    #[error("step {0} is one that kind can take only while it creates the cluster")]
    TooLate(usize),
}

/// One node as kind has it.
struct Node<'a> {
    /// The name of its container, less the cluster's.
    kind_name: String,
    is_control_plane: bool,
    /// The steps that its wrapper takes.
    preparations: Vec<&'a Step>,
    /// Its `init` or `join`, if that is kind's to run.
    bootstrap: Option<(&'a Bootstrap, Option<Joiner>)>,
}

struct Layout<'a> {
    case: &'a Case,
    /// In the case's order.
    nodes: Vec<Node<'a>>,
    /// The index of the node that runs `init`.
    first: usize,
    /// The steps that the script takes once kind is done.
    later: &'a [Step],
}

pub fn files(case: &Case) -> Result<Vec<File>, Error> {
    let layout = Layout::of(case)?;
    let wrappers = (0..layout.nodes.len()).filter_map(|node| script::wrapper(&layout, node));
    Ok([config::file(&layout), script::file(&layout)].into_iter().chain(wrappers).collect())
}

impl<'a> Layout<'a> {
    fn of(case: &'a Case) -> Result<Self, Error> {
        if !case.cluster.unhonoured.is_empty() {
            return Err(Error::Unhonoured(case.cluster.unhonoured.clone()));
        }
        if let Some(node) = case.nodes.iter().find(|node| node.runtime.name != "containerd") {
            return Err(Error::Runtime { node: node.name.clone(), runtime: node.runtime.name });
        }
        if case.upgrades().next().is_some() {
            return Err(Error::Upgrade);
        }
        let init = case.steps.iter().position(|step| matches!(step.action, Action::Init(_))).ok_or(Error::NoInit)?;
        let blank =
            || Node { kind_name: String::new(), is_control_plane: false, preparations: Vec::new(), bootstrap: None };
        let mut nodes: Vec<_> = case.nodes.iter().map(|_| blank()).collect();
        let mut taken = 0;
        for (index, step) in case.steps.iter().enumerate() {
            let node = &mut nodes[step.node];
            match (&step.action, node.bootstrap) {
                (Action::Init(bootstrap), None) if index == init => node.bootstrap = Some((bootstrap, None)),
                (Action::Join { with, bootstrap }, None) if *with != Joiner::Yurtadm => {
                    node.bootstrap = Some((bootstrap, Some(*with)));
                }
                (Action::Run(_) | Action::Files(_), None) => continue,
                _ if index < init => return Err(Error::TooEarly(index + 1)),
                _ => break,
            }
            node.is_control_plane = !matches!(node.bootstrap, Some((_, Some(Joiner::Kubeadm))));
            taken = index + 1;
        }
        for step in case.steps[..taken].iter().filter(|it| matches!(it.action, Action::Run(_) | Action::Files(_))) {
            nodes[step.node].preparations.push(step);
        }
        let later = &case.steps[taken..];
        if let Some(index) = later.iter().position(|step| !shell::can_follow_kind(&step.action)) {
            return Err(Error::TooLate(taken + index + 1));
        }

        let mut layout = Self { case, nodes, first: case.steps[init].node, later };
        let (mut control_planes, mut workers) = (0, 0);
        for index in layout.order() {
            let node = &mut layout.nodes[index];
            let (role, count) =
                if node.is_control_plane { ("control-plane", &mut control_planes) } else { ("worker", &mut workers) };
            *count += 1;
            node.kind_name = if *count == 1 { role.to_owned() } else { format!("{role}{count}") };
        }
        Ok(layout)
    }

    /// kind runs `init` on the first control plane that it is given.
    fn order(&self) -> Vec<usize> {
        [self.first].into_iter().chain((0..self.nodes.len()).filter(|node| *node != self.first)).collect()
    }
}
