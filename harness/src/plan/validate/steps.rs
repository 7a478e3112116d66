//! The steps of a case, and whether each can follow those before it.

use std::collections::BTreeSet;
use std::time::Duration;

use super::kind::KindCluster;
use super::{bootstrap, bring_up, expect, manifests, nodes, partition, value, yurtadm};
use crate::plan::{Action, Condition, Joiner, NodeSpec, Step, YurtNeed};
use crate::scenario::format::{self, File, Needs, Wait};
use crate::scenario::read::OneOrMore;
use crate::scenario::{Files, Problems, Span, Text};

/// Longer than kubeadm and yurtadm wait themselves, so that their own last words are heard.
pub const BOOTSTRAP_LIMIT: Duration = Duration::from_mins(6);
const STEP_LIMIT: Duration = Duration::from_mins(2);

const NEEDS: [(&str, YurtNeed); 6] = [
    ("rbac", YurtNeed::Rbac),
    ("csr-approval", YurtNeed::CsrApproval),
    ("nodepool-crd", YurtNeed::NodepoolCrd),
    ("nodepool-access", YurtNeed::NodepoolAccess),
    ("nodepool", YurtNeed::Nodepool),
    ("yurthub-image", YurtNeed::YurthubImage),
];

pub fn steps(
    file: &File,
    read: &Files,
    kind: Option<&KindCluster>,
    nodes: &[NodeSpec],
    problems: &mut Problems,
) -> Vec<Step> {
    if file.steps.is_empty() && kind.is_none() {
        problems.add(file.span.mistake("the scenario has no steps").help("add `steps:`, and `- init:` under it"));
    }
    let names: Vec<_> = file.steps.iter().filter_map(|step| step.name.as_ref()).collect();
    for (_, name) in names.iter().enumerate().filter(|(index, name)| names[..*index].contains(name)) {
        problems.add(name.mistake(format!("two steps are named `{name}`")).help("rename one of them"));
    }
    let taken: Vec<_> =
        file.steps.iter().filter(|step| problems.optional(&step.condition, value::condition) != Some(false)).collect();
    if let ([first, ..], [], None) = (file.steps.as_slice(), taken.as_slice(), kind) {
        problems.add(first.span.mistake("every step's `if` is false").help("exclude this cell of the matrix"));
    }
    let first = kind.map(|kind| bring_up::steps(kind, nodes, &taken)).unwrap_or_default();
    let (initialised, members) = (first.first().map(|init| init.node), first.iter().map(|step| step.node).collect());
    let mut sequence = Sequence { file, read, nodes, initialised, members, problems };
    first.into_iter().chain(taken.into_iter().filter_map(|step| sequence.step(step))).collect()
}

fn default_limit(action: &Action) -> Duration {
    if action.brings_up() { BOOTSTRAP_LIMIT } else { STEP_LIMIT }
}

/// What the steps so far have made of the cluster.
struct Sequence<'a> {
    file: &'a File,
    read: &'a Files,
    nodes: &'a [NodeSpec],
    /// The node that ran `init`.
    initialised: Option<usize>,
    /// The nodes that have run `init` or `join`.
    members: BTreeSet<usize>,
    problems: &'a mut Problems,
}

impl Sequence<'_> {
    fn step(&mut self, written: &format::Step) -> Option<Step> {
        // `None` is a node that does not exist, which is blamed once and no more.
        let node = written.node.as_ref().map_or(Some(0), |name| self.problems.keep(nodes::index(name, self.nodes)));
        let timeout = self.problems.optional(&written.timeout, value::duration);
        let action = self.action(&written.action, node, &written.span)?;
        let name = written.name.as_ref().map(Text::to_string);
        Some(Step { name, node: node.unwrap_or(0), timeout: timeout.unwrap_or(default_limit(&action)), action })
    }

    fn action(&mut self, written: &format::Action, node: Option<usize>, at: &Span) -> Option<Action> {
        Some(match written {
            format::Action::Run(script) => Action::Run(self.problems.keep(value::not_blank(script, "script"))?),
            format::Action::Files(files) => {
                self.needs_some(files.len(), "file", at);
                Action::Files(manifests::files(files, self.read, self.problems))
            }
            format::Action::Apply(OneOrMore(manifests)) => {
                self.needs_some(manifests.len(), "manifest", at);
                self.needs_cluster(at);
                Action::Apply(manifests::manifests(manifests, self.read, self.problems))
            }
            format::Action::Init(init) => self.init(init, node, at),
            format::Action::Join(join) => self.join(join, node, at),
            format::Action::Reset(reset) => {
                self.members.retain(|member| Some(*member) != node);
                self.initialised.take_if(|first| Some(*first) == node);
                Action::Reset(bootstrap::flags(&reset.flags, self.problems))
            }
            format::Action::Upgrade(format::Upgrade { to, flags }) => {
                self.needs_cluster(at);
                if let Some(runtime) =
                    node.map(|it| self.nodes[it].runtime.name).filter(|it| !it.starts_with("containerd"))
                {
                    self.problems.add(
                        at.mistake(format!("a node on {runtime} cannot be upgraded")).help("run it on containerd"),
                    );
                }
                Action::Upgrade {
                    flags: bootstrap::flags(flags, self.problems),
                    to: self.problems.keep(value::image(to))?,
                }
            }
            format::Action::Partition(cut) => {
                Action::Partition(partition::partition(cut, node?, self.nodes, at, self.problems))
            }
            format::Action::Heal(format::Heal) => Action::Heal,
            format::Action::Wait(wait) => Action::Wait(self.condition(wait, at)?),
            format::Action::Signal(format::Signal { process, with }) => {
                let process = self.problems.keep(value::not_blank(process, "name of the process"));
                Action::Signal { signal: self.problems.keep(value::signal(with))?, process: process? }
            }
            format::Action::Openyurt(needs) => self.openyurt(needs, at),
        })
    }

    fn init(&mut self, written: &format::Bootstrap, node: Option<usize>, at: &Span) -> Action {
        // Running it twice on one node is a failure worth reproducing.
        if let (Some(first), Some(node)) = (self.initialised, node)
            && first != node
        {
            let mistake = at.mistake(format!("`{}` has already run `init`", self.nodes[first].name));
            self.problems.add(mistake.help("add another control plane with `join: {control-plane: true}`"));
        }
        self.initialised.get_or_insert(node.unwrap_or(0));
        self.members.extend(node);
        Action::Init(bootstrap::bootstrap(written, None, self.problems))
    }

    fn join(&mut self, written: &format::Join, node: Option<usize>, at: &Span) -> Action {
        self.needs_cluster(at);
        if let Some(node) = node.filter(|node| Some(*node) == self.initialised) {
            let other = self.nodes.iter().enumerate().find(|(index, _)| !self.members.contains(index));
            let mistake = at.mistake(format!("`{}` ran `init`, so it cannot join", self.nodes[node].name));
            self.problems.add(mistake.help(match other {
                Some((_, other)) => format!("give this step `node: {}`", other.name),
                None => "add another node under `nodes`, and name it in this step's `node`".to_owned(),
            }));
        }
        self.members.extend(node);

        let with = bootstrap::joiner(written, self.problems);
        if with == Joiner::Yurtadm {
            yurtadm::check(&written.bootstrap.flags, self.file.tools.get("yurtadm"), at, self.problems);
        }
        Action::Join { with, bootstrap: bootstrap::bootstrap(&written.bootstrap, Some(with), self.problems) }
    }

    fn condition(&mut self, written: &Wait, at: &Span) -> Option<Condition> {
        match written {
            Wait::Word(word) if word.as_str() == "ready" => {
                self.needs_cluster(at);
                Some(Condition::Ready(self.members.iter().copied().collect()))
            }
            Wait::Word(word) => {
                let help = "write `ready`, or give `ready`, `run` or `contains`; to pause, use `run: sleep 5`";
                self.problems.keep(Err(word.mistake(format!("cannot wait for `{word}`")).help(help)))
            }
            Wait::Ready(names) => {
                self.needs_cluster(at);
                Some(Condition::Ready(names.iter().filter_map(|name| self.member(name)).collect()))
            }
            Wait::Run(script) => self.problems.keep(value::not_blank(script, "script")).map(Condition::Succeeds),
            Wait::Logged(lines) => Some(Condition::Logged(expect::lines(lines, self.nodes, self.problems))),
        }
    }

    fn member(&mut self, name: &Text) -> Option<usize> {
        let node = self.problems.keep(nodes::index(name, self.nodes))?;
        // Only a warning, since a script can join a node too.
        if !self.members.contains(&node) {
            let warning = name.warning(format!("`{name}` has run neither `init` nor `join` by this step"));
            self.problems.add(warning.help("wait for it after it joins"));
        }
        Some(node)
    }

    fn openyurt(&mut self, written: &Needs, at: &Span) -> Action {
        self.needs_cluster(at);
        let (Needs::Only(names) | Needs::AllWithout(names)) = written;
        let named = names.iter().filter_map(|name| self.problems.keep(value::one_of(name, "need", &NEEDS))).collect();
        let needs = match written {
            Needs::Only(_) if !names.is_empty() => named,
            _ => &BTreeSet::from(NEEDS.map(|(_, need)| need)) - &named,
        };
        if needs.contains(&YurtNeed::Nodepool) && !needs.contains(&YurtNeed::NodepoolCrd) {
            let warning = at.warning("`nodepool` cannot be made without `nodepool-crd`");
            self.problems.add(warning.help("provide both, or leave out both"));
        }
        Action::Openyurt(needs)
    }

    fn needs_cluster(&mut self, at: &Span) {
        if self.initialised.is_none() {
            let mistake = at.mistake("this step needs a cluster, and no `init` comes before it");
            self.problems.add(mistake.help("put `- init:` first, and keep it in the control"));
        }
    }

    fn needs_some(&mut self, count: usize, what: &str, at: &Span) {
        if count == 0 {
            self.problems.add(at.mistake(format!("this step has no {what}")).help("add one, or remove the step"));
        }
    }
}
