//! Orders failures so that each comes before those that it explains.

use super::finding::{Finding, OCCASIONAL, REPEATED, Rank, RunContext};
use super::timeline::Timeline;
use crate::component::Layer;
use crate::failure::{Failure, Kind};
use crate::pattern::{Pattern, pattern};
use crate::syntax::plain;

pub static NO_ANSWER: Pattern = pattern(concat!(
    r"(?i)connection (?:refused|reset|error)|was refused|deadline exceeded|timed out|timeout\b[^=]|timeout$",
    r"|\bEOF\b|leader ?election lost|code = Unavailable|\.sock\W.*no such file"
));
static SERVER: Pattern =
    pattern(r"(?<etcd>:2379\b|etcdserver:)|(?<api>:[68]443\b|<ip>:443/api)|(?<runtime>\.sock\b)|(?<kubelet>:10248\b)");
/// Errors that can stop a container from starting, or get it killed.
static CONTAINER_ERROR: Pattern = pattern(concat!(
    r"(?i)(?:start|create|run) ?(?:container|pod ?sandbox)|OCI runtime|pull(?:ing)? ?image",
    r"|no space left|out of memory|\boom|too many open files|read-only file|input/output error"
));
static OUT_OF_MEMORY: Pattern = pattern(r"(?i)out of memory: kill|oom-kill");

/// A finding, with the facts that decide which other findings it explains.
struct Annotated<'a> {
    finding: &'a Finding,
    /// The layer of the failing component. For a crash loop that is the container, not the kubelet that logged it.
    layer: Option<Layer>,
    is_crash_loop: bool,
    got_no_answer: bool,
    /// The server that did not answer.
    server: Option<Layer>,
    is_container_error: bool,
    is_bare_exit: bool,
    is_out_of_memory: bool,
    has_cleared: bool,
}

/// The failures worth showing, causes first, and the weak signs that they hide. `findings` must be in input order.
pub fn by_cause(mut findings: Vec<Finding>, timeline: &Timeline) -> (Vec<Failure>, Vec<Failure>) {
    // The sort is stable, so the earliest of equal findings stays first. Later failures tend to follow from it.
    findings.sort_by_key(sort_key);
    let has_strong_finding = findings.first().is_some_and(|first| first.rank <= Rank::Symptom);
    let lowest_rank = if has_strong_finding { Rank::Persistent } else { Rank::AfterFailure };
    let annotated: Vec<_> = findings.iter().map(|finding| Annotated::new(finding, timeline)).collect();
    let (mut seen, mut failures) = (vec![false; annotated.len()], Vec::new());
    for index in (0..annotated.len()).take_while(|index| findings[*index].rank <= lowest_rank) {
        place(index, &annotated, &mut seen, &mut failures);
    }
    let hidden = findings.iter().zip(seen).filter(|(finding, seen)| !seen && finding.rank != Rank::Transient);
    (failures, hidden.map(|(finding, _)| finding.failure.clone()).collect())
}

/// Depth-first: pushes whatever explains the finding at `index`, then that finding.
fn place(index: usize, annotated: &[Annotated], seen: &mut [bool], failures: &mut Vec<Failure>) {
    if std::mem::replace(&mut seen[index], true) {
        return;
    }
    for other in 0..annotated.len() {
        if !seen[other] && annotated[other].explains(&annotated[index]) {
            place(other, annotated, seen, failures);
        }
    }
    failures.push(annotated[index].finding.failure.clone());
}

fn sort_key(Finding { rank, failure, .. }: &Finding) -> impl Ord + use<> {
    let is_weaker = match rank {
        Rank::Fatal => !names_its_cause(failure),
        Rank::Error | Rank::Transient | Rank::Warning => failure.kind != Kind::Fatal && failure.count < REPEATED,
        _ => false,
    };
    let is_non_fatal = matches!(rank, Rank::Persistent | Rank::Transient) && failure.kind != Kind::Fatal;
    // kind marks the failed step with ✗ and then prints the error, which is more useful.
    let is_weaker = is_weaker || failure.message.starts_with('✗');
    let layer = failure.crash_looping_container().and_then(Layer::of);
    (*rank, is_non_fatal, is_weaker, failure.symptom.map(|symptom| symptom.priority()), layer.is_none(), layer)
}

/// A failed preflight check states its cause even if the catalogue does not know it.
fn names_its_cause(failure: &Failure) -> bool {
    failure.cause.is_some() || failure.message.starts_with("[ERROR ")
}

impl<'a> Annotated<'a> {
    fn new(finding: &'a Finding, timeline: &Timeline) -> Self {
        let Failure { message, component, .. } = &finding.failure;
        let container = finding.failure.crash_looping_container();
        let layer = Layer::of(container.unwrap_or(component));
        let got_no_answer = container.is_none() && NO_ANSWER.is_in(message);
        Self {
            finding,
            layer,
            is_crash_loop: container.is_some(),
            got_no_answer,
            server: named_server(message).or(layer.and_then(Layer::server)).filter(|_| got_no_answer),
            is_container_error: container.is_none() && CONTAINER_ERROR.is_in(message),
            is_bare_exit: plain::BARE_EXIT.is_in(message),
            is_out_of_memory: OUT_OF_MEMORY.is_in(message),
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
        self.is_crash_loop || self.finding.rank <= Rank::Fatal
    }

    fn is_dead_server_of(&self, client: &Self) -> bool {
        let Some(server) = client.server.filter(|_| self.is_down() && self.server != client.server) else {
            return false;
        };
        // Two fatal errors of one program keep their order. A non-fatal error yields only if its cause is unknown.
        let is_own = self.finding.failure.component == client.finding.failure.component;
        let yields = if client.is_down() { !is_own } else { client.finding.rank == Rank::Error };
        yields && (self.layer == Some(server) || self.layer.is_some() && self.layer == server.server())
    }

    fn is_behind_crash_loop(&self, other: &Self) -> bool {
        let Some(container) = other.finding.failure.crash_looping_container() else { return false };
        let Failure { component, message, .. } = &self.finding.failure;
        let is_about_it = component == container || self.is_container_error && message.contains(container);
        self.finding.rank <= Rank::Error && is_about_it
            || self.is_down() && self.layer >= Some(Layer::Etcd) && self.layer < other.layer
    }

    /// While the control plane is down, everything that depends on it logs errors.
    fn is_crash_loop_behind_error(&self, other: &Self) -> bool {
        let Some(layer) = self.layer.filter(|layer| self.is_crash_loop && *layer <= Layer::Controller) else {
            return false;
        };
        let is_server = layer <= Layer::ApiServer;
        let follows = match other.layer {
            Some(Layer::Kubelet) => is_server || other.finding.failure.count < REPEATED,
            Some(other_layer) => is_server && other_layer > layer,
            None => is_server && other.got_no_answer,
        };
        follows && other.finding.rank == Rank::Error && !other.is_container_error
    }

    /// Whether `other` is an installer or script reporting that a command failed, and `self` is that command's error.
    fn is_wrapped_by(&self, other: &Self) -> bool {
        let (own, wrapper) = (self.finding, other.finding);
        let is_tool = other.layer.is_none() && !matches!(&*wrapper.failure.component, "kubeadm" | "yurtadm");
        let may_wrap = matches!(wrapper.rank, Rank::Fatal | Rank::Error | Rank::GenericSymptom)
            && wrapper.context == RunContext::Ordinary
            && !names_its_cause(&wrapper.failure);
        if !is_tool || !may_wrap || self.is_bare_exit || matches!(own.rank, Rank::Warning | Rank::AfterFailure) {
            return false;
        }
        let is_same_writer = own.last.writer == wrapper.last.writer;
        let is_installer = matches!(&*wrapper.failure.component, "kind" | "minikube");
        let is_within = |lines| is_same_writer && own.last.line.abs_diff(wrapper.last.line) <= lines;
        match own.context {
            RunContext::FailedCommand => {
                let is_right_above = own.failure.line.saturating_sub(wrapper.last.line) <= 6;
                let has_failed = other.is_bare_exit || wrapper.rank == Rank::Fatal && (is_installer || is_right_above);
                has_failed && is_same_writer && own.last.line >= wrapper.failure.line
            }
            _ if self.layer.is_some() && own.rank <= Rank::KnownError => is_installer || other.is_bare_exit,
            RunContext::Ordinary => match own.rank {
                Rank::Fatal | Rank::KnownError | Rank::Symptom => other.is_bare_exit && is_same_writer,
                Rank::Error if wrapper.rank == Rank::Fatal => other.is_bare_exit && is_within(10),
                Rank::Error | Rank::PossibleError => other.is_bare_exit && is_within(2),
                _ => false,
            },
            RunContext::Probe | RunContext::AfterFailure => false,
        }
    }

    /// An error that never clears outranks one that did, and an unreachable server outranks what waits for it.
    fn outlasts(&self, other: &Self) -> bool {
        let (this, that) = (self.finding, other.finding);
        this.rank == Rank::Persistent
            && match that.rank {
                Rank::Error => {
                    let is_occasional = other.has_cleared && that.failure.count < OCCASIONAL;
                    is_occasional && this.is_after_start_up() && this.last.writer == that.last.writer
                }
                Rank::Persistent if that.failure.kind != Kind::Fatal => {
                    self.server.is_some() && (other.server.is_none() || self.server < other.server)
                }
                _ => false,
            }
    }
}

fn named_server(message: &str) -> Option<Layer> {
    let found = SERVER.for_text(message)?.captures(message)?;
    [("etcd", Layer::Etcd), ("api", Layer::ApiServer), ("runtime", Layer::Runtime), ("kubelet", Layer::Kubelet)]
        .into_iter()
        .find_map(|(name, layer)| found.name(name).map(|_| layer))
}
