//! Putting each failure before those that it explains.

use super::finding::{Finding, REPEATED, Rank, STRAY, Setting};
use super::timeline::Timeline;
use crate::triage::component::Layer;
use crate::triage::failure::{Failure, Kind};
use crate::triage::pattern::pattern;
use crate::triage::syntax::plain;

pattern!(
    NO_ANSWER = r"(?i)connection (?:refused|reset|error)|was refused|deadline exceeded|timed out|timeout\b[^=]|timeout$"
    r"|\bEOF\b|leader ?election lost|code = Unavailable|\.sock\W.*no such file"
);
pattern!(
    SERVER = r"(?<etcd>:2379\b|etcdserver:)|(?<api>:[68]443\b|<ip>:443/api)|(?<runtime>\.sock\b)|(?<kubelet>:10248\b)"
);
pattern!(
    /// What may keep a container from running, or have it killed.
    CONTAINER_TROUBLE = r"(?i)(?:start|create|run) ?(?:container|pod ?sandbox)|OCI runtime|pull(?:ing)? ?image"
    r"|no space left|out of memory|\boom|too many open files|read-only file|input/output error"
);
pattern!(OUT_OF_MEMORY = r"(?i)out of memory: kill|oom-kill");

/// A finding, with what its words say of its place among the others.
struct Node<'a> {
    finding: &'a Finding,
    /// Of the component in trouble, which for a crash loop is not the one that logged it.
    layer: Option<Layer>,
    is_crash_loop: bool,
    got_no_answer: bool,
    /// The server that gave none.
    server: Option<Layer>,
    is_container_trouble: bool,
    is_bare_exit: bool,
    is_out_of_memory: bool,
    has_cleared: bool,
}

/// The failures that are worth showing, in order. The findings come in the order of the input.
pub fn by_cause(mut findings: Vec<Finding>, timeline: &Timeline) -> Vec<Failure> {
    // The sort is stable: among equals the first comes first, since later failures tend to follow from it.
    findings.sort_by_key(weight);
    let has_weighty = findings.first().is_some_and(|first| first.rank <= Rank::Symptom);
    let least = if has_weighty { Rank::Persistent } else { Rank::Aftermath };
    let nodes: Vec<_> = findings.iter().map(|finding| Node::new(finding, timeline)).collect();
    let (mut seen, mut failures) = (vec![false; nodes.len()], Vec::new());
    for index in (0..nodes.len()).take_while(|index| findings[*index].rank <= least) {
        place(index, &nodes, &mut seen, &mut failures);
    }
    failures
}

fn place(index: usize, nodes: &[Node], seen: &mut [bool], failures: &mut Vec<Failure>) {
    if std::mem::replace(&mut seen[index], true) {
        return;
    }
    for other in 0..nodes.len() {
        if !seen[other] && nodes[other].explains(&nodes[index]) {
            place(other, nodes, seen, failures);
        }
    }
    failures.push(nodes[index].finding.failure.clone());
}

fn weight(Finding { rank, failure, .. }: &Finding) -> impl Ord + use<> {
    let is_weaker = match rank {
        Rank::LastWords => !names_its_cause(failure),
        Rank::Error | Rank::Transient | Rank::Warning => failure.kind != Kind::Fatal && failure.count < REPEATED,
        _ => false,
    };
    let was_survived = matches!(rank, Rank::Persistent | Rank::Transient) && failure.kind != Kind::Fatal;
    // What a tool says last tells more than the progress mark before it.
    let is_weaker = is_weaker || failure.message.starts_with('✗');
    let layer = failure.crash_looping_container().and_then(Layer::of);
    (*rank, was_survived, is_weaker, failure.symptom.map(|symptom| symptom.vagueness()), layer.is_none(), layer)
}

/// A preflight check names its own.
fn names_its_cause(failure: &Failure) -> bool {
    failure.cause.is_some() || failure.message.starts_with("[ERROR ")
}

impl<'a> Node<'a> {
    fn new(finding: &'a Finding, timeline: &Timeline) -> Self {
        let Failure { message, component, .. } = &finding.failure;
        let container = finding.failure.crash_looping_container();
        let layer = Layer::of(container.unwrap_or(component));
        let got_no_answer = container.is_none() && NO_ANSWER.is_match(message);
        Self {
            finding,
            layer,
            is_crash_loop: container.is_some(),
            got_no_answer,
            server: named_server(message).or(layer.and_then(Layer::server)).filter(|_| got_no_answer),
            is_container_trouble: container.is_none() && CONTAINER_TROUBLE.is_match(message),
            is_bare_exit: plain::is_bare_exit(message),
            is_out_of_memory: OUT_OF_MEMORY.is_match(message),
            has_cleared: finding.has_cleared(timeline),
        }
    }

    fn explains(&self, other: &Self) -> bool {
        self.is_dead_server_of(other)
            || self.is_behind_crash_loop(other)
            || self.is_crash_loop_behind_error(other)
            || self.is_wrapped_by(other)
            || self.outlasts(other)
            || self.is_out_of_memory && other.finding.failure.symptom.is_some_and(|symptom| symptom.killed)
    }

    fn is_down(&self) -> bool {
        self.is_crash_loop || self.finding.rank <= Rank::LastWords
    }

    fn is_dead_server_of(&self, client: &Self) -> bool {
        let Some(server) = client.server.filter(|_| self.is_down() && self.server != client.server) else {
            return false;
        };
        // One program's log keeps its order, and what it survived may have a known cause of its own.
        let is_own = self.finding.failure.component == client.finding.failure.component;
        let yields = if client.is_down() { !is_own } else { client.finding.rank == Rank::Error };
        yields && (self.layer == Some(server) || self.layer.is_some() && self.layer == server.server())
    }

    fn is_behind_crash_loop(&self, other: &Self) -> bool {
        let Some(container) = other.finding.failure.crash_looping_container() else { return false };
        let Failure { component, message, .. } = &self.finding.failure;
        let is_about_it = component == container || self.is_container_trouble && message.contains(container);
        self.finding.rank <= Rank::Error && is_about_it
            || self.is_down() && self.layer >= Some(Layer::Etcd) && self.layer < other.layer
    }

    /// While the control plane is down, all that depends on it complains.
    fn is_crash_loop_behind_error(&self, other: &Self) -> bool {
        let Some(layer) = self.layer.filter(|layer| self.is_crash_loop && *layer <= Layer::Controller) else {
            return false;
        };
        let is_server = layer <= Layer::ApiServer;
        let follows = match other.layer {
            Some(Layer::Kubelet) => is_server || other.finding.failure.count < REPEATED,
            Some(its) => is_server && its > layer,
            None => is_server && other.got_no_answer,
        };
        follows && other.finding.rank == Rank::Error && !other.is_container_trouble
    }

    /// Whether the other is an installer's or a script's word that a command failed, and this is the command's.
    fn is_wrapped_by(&self, other: &Self) -> bool {
        let (own, wrapper) = (self.finding, other.finding);
        let is_tool = other.layer.is_none() && !matches!(&*wrapper.failure.component, "kubeadm" | "yurtadm");
        let may_wrap = matches!(wrapper.rank, Rank::LastWords | Rank::Error | Rank::Vague)
            && wrapper.setting == Setting::Ordinary
            && !names_its_cause(&wrapper.failure);
        if !is_tool || !may_wrap || self.is_bare_exit || matches!(own.rank, Rank::Warning | Rank::Aftermath) {
            return false;
        }
        let is_same_writer = own.last.writer == wrapper.last.writer;
        let is_installer = matches!(&*wrapper.failure.component, "kind" | "minikube");
        let is_within = |lines| is_same_writer && own.last.line.abs_diff(wrapper.last.line) <= lines;
        match own.setting {
            Setting::FailedCommand => {
                let is_right_above = own.failure.line.saturating_sub(wrapper.last.line) <= 6;
                let gave_up = other.is_bare_exit || wrapper.rank == Rank::LastWords && (is_installer || is_right_above);
                gave_up && is_same_writer && own.last.line >= wrapper.failure.line
            }
            _ if self.layer.is_some() && own.rank <= Rank::KnownError => is_installer || other.is_bare_exit,
            Setting::Ordinary => match own.rank {
                Rank::LastWords | Rank::KnownError | Rank::Symptom => other.is_bare_exit && is_same_writer,
                Rank::Error if wrapper.rank == Rank::LastWords => other.is_bare_exit && is_within(10),
                Rank::Error | Rank::Hint => other.is_bare_exit && is_within(2),
                _ => false,
            },
            Setting::Probe | Setting::Aftermath => false,
        }
    }

    /// What never clears says more than what came and went, and a server's absence more than what waits for it.
    fn outlasts(&self, other: &Self) -> bool {
        let (this, that) = (self.finding, other.finding);
        this.rank == Rank::Persistent
            && match that.rank {
                Rank::Error => {
                    let is_stray = other.has_cleared && that.failure.count < STRAY;
                    is_stray && this.is_after_start_up() && this.last.writer == that.last.writer
                }
                Rank::Persistent if that.failure.kind != Kind::Fatal => {
                    self.server.is_some() && (other.server.is_none() || self.server < other.server)
                }
                _ => false,
            }
    }
}

fn named_server(message: &str) -> Option<Layer> {
    let found = SERVER.captures(message)?;
    [("etcd", Layer::Etcd), ("api", Layer::ApiServer), ("runtime", Layer::Runtime), ("kubelet", Layer::Kubelet)]
        .into_iter()
        .find_map(|(name, layer)| found.name(name).map(|_| layer))
}
