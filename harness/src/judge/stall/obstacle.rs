//! The errors that keep a cluster from coming up although nothing dies, and what each holds up.

use kuberepro_scenario::plan::{Action, Case, Condition, Joiner};
use lazy_regex::{regex_captures, regex_is_match};

use crate::evidence::{HealthProblem, Origin, ProcessRun};

/// Where several block a case, the first in this order is the one to show.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    /// The pod of this name cannot get its sandbox, its image or its container.
    Pod(String),
    /// The kubelet is refused the certificate with which it would join.
    Bootstrap,
    /// The kubelet cannot reach the API server, or does not trust it.
    Connection(Call),
    /// The API server does not accept the kubelet's certificate.
    Credentials(Call),
    /// The request that kubeadm is retrying fails.
    Request,
    /// The cluster has not signed its `cluster-info` for the token of a join.
    Signature,
}

/// What the kubelet wanted of the API server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Call {
    Register,
    Lease,
}

/// What a case is waiting for.
#[derive(Clone, Copy)]
pub enum Goal<'a> {
    Step(usize),
    Health(&'a HealthProblem),
}

impl Obstacle {
    pub fn in_line(process: &ProcessRun, line: &str) -> Option<Self> {
        let obstacle = match process.origin {
            Origin::Unit if process.is_named("kubelet") => Self::of_kubelet(line),
            Origin::Retries(_) => Self::of_retry(line),
            _ => None,
        };
        obstacle.filter(|_| !may_pass(line))
    }

    fn of_kubelet(line: &str) -> Option<Self> {
        if line.contains("Error syncing pod") {
            // A back-off only repeats the last error, which may have been mended since.
            let is_attempt = regex_is_match!(
                " with (CreatePodSandboxError|CreateContainerError|ErrImagePull|ErrImageNeverPull|InvalidImageName):",
                line
            );
            let (_, name, name_before_1_21) = regex_captures!(r#" pod="[^"/]+/([^"]+)"|\("([^"_]+)_"#, line)?;
            return is_attempt.then(|| Self::Pod([name, name_before_1_21].concat()));
        }
        let is_unreachable = || {
            regex_is_match!(
                "https://.*(dial tcp|proxyconnect|x509: |remote error: tls: .*certificate|: Forbidden)",
                line
            )
        };
        let call = if line.contains("cannot create certificate signing request") {
            return (is_unreachable() || regex_is_match!("Unauthorized|is forbidden", line)).then_some(Self::Bootstrap);
        } else if line.contains("Unable to register node") {
            Call::Register
        } else {
            regex_is_match!("[Ff]ailed to (update|ensure) (node )?lease", line).then_some(Call::Lease)?
        };
        if is_unreachable() {
            Some(Self::Connection(call))
        } else {
            line.contains("Unauthorized").then_some(Self::Credentials(call))
        }
    }

    fn of_retry(line: &str) -> Option<Self> {
        if !regex_is_match!(
            "Retrying due to error|will try again|Failed to connect|(connect|connection) to the server",
            line
        ) {
            return None;
        }
        let is_unsigned = regex_is_match!("JWS signature|is invalid for this cluster", line);
        Some(if is_unsigned { Self::Signature } else { Self::Request })
    }

    /// Whether it would go away if only the API server finished starting.
    pub fn needs_api_server(&self) -> bool {
        !matches!(self, Self::Pod(_))
    }

    /// Whether the goal is out of reach for as long as this stands on `node`.
    pub fn blocks(&self, node: &str, goal: Goal, case: &Case) -> bool {
        let step = match goal {
            Goal::Health(problem) => return problem.node == node && self.keeps_down(&problem.component),
            Goal::Step(index) => &case.steps[index],
        };
        let is_here = |index: usize| case.nodes[index].name == node;
        // Before 1.33, kubeadm does not wait for the other two static pods.
        let stops_api_server = ["etcd", "kube-apiserver"].iter().any(|pod| *self == Self::Pod(format!("{pod}-{node}")));
        match (&step.action, self) {
            (Action::Wait(Condition::Succeeds(script)), Self::Pod(pod)) => awaited_pod(script) == Some(pod),
            (Action::Wait(Condition::Ready(nodes)), _) => {
                nodes.iter().all(|it| is_here(*it)) && self.keeps_down("kubelet")
            }
            _ if !is_here(step.node) => false,
            (Action::Join { with: Joiner::Yurtadm, .. }, _) => false,
            (Action::Init(_) | Action::Join { .. } | Action::Upgrade { .. }, Self::Pod(_)) => stops_api_server,
            // A kubelet asks for a certificate during `init` too, but has one that works.
            (Action::Init(_), _) => *self != Self::Bootstrap,
            // Until it has its certificate, a joining kubelet is anonymous.
            (Action::Join { .. }, _) => !matches!(self, Self::Credentials(_)),
            _ => false,
        }
    }

    fn keeps_down(&self, component: &str) -> bool {
        match self {
            Self::Pod(pod) => pod.strip_prefix(component).is_some_and(|rest| rest.starts_with('-')),
            Self::Connection(_) | Self::Credentials(_) => component == "kubelet",
            Self::Bootstrap | Self::Request | Self::Signature => false,
        }
    }
}

/// Whether an error is of the kind that a slow machine, a busy server or a clock that runs behind gives.
fn may_pass(line: &str) -> bool {
    // An address that does not answer at all is not merely slow.
    let is_unanswered = regex_is_match!("dial tcp.*i/o timeout", line);
    let is_slow = regex_is_match!(r"(?i)deadline ?exceeded|context canceled|timed out|timeout([^=]|$)", line);
    let is_busy = regex_is_match!(
        "(?i)EOF|reset by peer|too ?many ?requests|QPS exceeded|unavailable|bad gateway|internal server error|\
         unable to handle|is reserved for|already in use|resource busy|cannot allocate memory",
        line
    );
    let is_early = line.contains("not yet valid") && !line.contains(" is after ");
    (is_slow && !is_unanswered) || is_busy || is_early
}

/// The pod for which a script waits to be Ready, if it does nothing else.
fn awaited_pod(script: &str) -> Option<&str> {
    let is_one_wait = regex_is_match!(r"^kubectl [\w =/.-]+$", script.trim()) && script.contains(" wait ");
    let awaits_ready = regex_is_match!(r"(?i)--for[= ]condition=Ready(\s|$)", script);
    regex_captures!(r" pods?[/ ](\w[\w.-]*)", script).map(|(_, name)| name).filter(|_| is_one_wait && awaits_ready)
}
