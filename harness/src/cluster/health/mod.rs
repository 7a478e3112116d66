//! Looking for the signs that a cluster works: see "When a cluster is healthy" in `docs/verdicts.md`.

mod objects;
mod pods;
mod scope;
mod state;

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use tokio::time::timeout;

pub use scope::Scope;

use super::Cluster;
use super::node::Node;
use crate::engine::{self, Command};
use crate::evidence::{HealthProblem, between};
use crate::image::files;
use crate::obstacle::Obstacle;
use crate::plan::Action;
use objects::Objects;
use pods::{Fault, Probe, items};
use state::NodeState;

const CONTROLLER_MANAGER: &str = "kube-controller-manager";
const ANSWER_LIMIT: Duration = Duration::from_secs(45);
/// Its health endpoint lists this many checks at most until it has started every controller, and before 1.23 always.
const CHECKS_WITHOUT_CONTROLLERS: usize = 3;
/// Where that tells nothing: a controller that cannot start has ended the process by now.
const CONTROLLERS_STARTED: Duration = Duration::from_secs(8);

enum Stop {
    Unhealthy(HealthProblem),
    Obstacle(Obstacle),
}

impl From<engine::Error> for Stop {
    fn from(error: engine::Error) -> Self {
        Self::Obstacle(error.into())
    }
}

/// A node that belongs to the cluster.
struct Member<'a> {
    node: &'a Node<'a>,
    state: NodeState,
    /// When the state was read.
    at: Timestamp,
    is_cut_off: bool,
    /// Whether it should have a pod network.
    has_network: bool,
    /// How many checks its controller manager lists.
    controller_checks: usize,
}

impl Cluster<'_> {
    /// The first thing that is wrong, if anything is.
    pub async fn check_health(&self, scope: &Scope) -> Result<Option<HealthProblem>, Obstacle> {
        match timeout(ANSWER_LIMIT, self.check_all(scope)).await {
            Ok(Ok(())) => Ok(None),
            Ok(Err(Stop::Unhealthy(problem))) => Ok(Some(problem)),
            Ok(Err(Stop::Obstacle(obstacle))) => Err(obstacle),
            Err(_) => Err(Obstacle::Broke(format!("the nodes did not answer within {} s", ANSWER_LIMIT.as_secs()))),
        }
    }

    async fn check_all(&self, scope: &Scope) -> Result<(), Stop> {
        let mut members = Vec::new();
        for index in 0..self.nodes.len() {
            members.extend(self.check_node(index, scope).await?);
        }
        // A cluster whose control plane has been reset has no more to show.
        let is_admin = |it: &Member| it.state.has("admin.conf") && it.state.manifest_of("kube-apiserver").is_some();
        let ran_init =
            |it: &Member| self.control_plane.as_ref().is_some_and(|c| self.nodes[c.node].name() == it.name());
        let Some(admin) = members.iter().position(ran_init).or(members.iter().position(is_admin)) else {
            return Ok(());
        };
        members[admin].is_cut_off = false;
        members.swap(0, admin);
        let is_partitioned = !scope.cut_off.is_empty();
        members.retain(|member| !member.is_cut_off);

        let admin = &members[0];
        let ask = Command::script(&files::with_api("health/objects")).args(objects::PATHS);
        let answer = admin.node.container.run(&ask).await?;
        let objects = Objects::parse(&answer.text).ok_or_else(|| admin.unhealthy("kube-apiserver", "is not ready"))?;
        let changed = self.last_change(scope);
        if admin.node.kubernetes.since(17) {
            check_controllers(&members, &objects, changed, |name| self.has_run(name))?;
        }
        members.iter().try_for_each(|member| member.check_registered(&objects, changed))?;
        check_add_ons(&members, &objects, is_partitioned).await
    }

    /// What can be seen on the node alone. `None` for one that is no part of a cluster.
    async fn check_node(&self, index: usize, scope: &Scope) -> Result<Option<Member<'_>>, Stop> {
        let node = &self.nodes[index];
        let report = Command::script(files::text("health/state")).args(&node.runtime.units);
        let state = NodeState::parse(&node.container.run(&report).await?.text);
        // A script may have run kubeadm by itself, to reset a node or to set one up.
        let is_set_up = scope.set_up.contains(&index) && state.has("kubelet.conf");
        if !is_set_up && (!state.runs_a_kubelet() || scope.cut_off.contains(&index)) {
            return Ok(None);
        }
        let mut member = Member {
            node,
            at: self.evidence.logs().now,
            is_cut_off: scope.cut_off.contains(&index),
            has_network: state.has("cni") || (is_set_up && self.case.cluster.cni),
            controller_checks: 0,
            state,
        };
        if let Some(unit) = member.state.inactive.first() {
            return Err(member.unhealthy(unit, "is not running"));
        }
        let mut probes = Vec::new();
        for manifest in &member.state.manifests {
            probes.extend(pods::check_static(manifest, &member.state).map_err(|fault| member.at_fault(fault))?);
        }
        for probe in probes.iter_mut().filter(|it| it.component == CONTROLLER_MANAGER && !it.url.contains('?')) {
            probe.url.push_str("?verbose");
        }
        let checks = probes.iter().zip(member.probe(&probes).await?);
        member.controller_checks = checks.filter(|(it, _)| it.component == CONTROLLER_MANAGER).map(|(_, n)| n).sum();
        Ok(Some(member))
    }

    fn has_run(&self, component: &str) -> bool {
        self.evidence.logs().lives().any(|(_, life)| life.is_called(component))
    }

    /// A sign of life counts only if it is later than this. What an `init` or a `join` has just started is new in any case.
    fn last_change(&self, scope: &Scope) -> Option<Timestamp> {
        let starts_afresh = matches!(self.case.steps[scope.last_change].action, Action::Init(_) | Action::Join { .. });
        self.evidence.logs().step_worked(scope.last_change).filter(|_| !starts_afresh)
    }
}

/// A controller that never ran, as when `init` skipped its phase, is not missed.
fn check_controllers(
    members: &[Member],
    objects: &Objects,
    changed: Option<Timestamp>,
    has_run: impl Fn(&str) -> bool,
) -> Result<(), Stop> {
    for name in [CONTROLLER_MANAGER, "kube-scheduler"] {
        let hosts: Vec<_> = members.iter().filter_map(|it| Some((it, &it.state.manifest_of(name)?.pod))).collect();
        let Some(&(host, pod)) = hosts.first() else {
            if has_run(name) {
                return Err(members[0].unhealthy(name, "has no manifest"));
            }
            continue;
        };
        if items(&pod["spec"]["containers"][0]["command"]).any(|flag| flag == "--leader-elect=false") {
            continue;
        }
        let started = hosts.iter().filter_map(|(member, pod)| member.start_of(pod)).min();
        let lease = objects.lease("kube-system", name).filter(|lease| Some(lease.renewed) > changed.max(started));
        let lease = lease.ok_or_else(|| host.unhealthy(name, "does not hold its lease"))?;
        let has_started = hosts.iter().any(|(member, _)| member.controller_checks > CHECKS_WITHOUT_CONTROLLERS)
            || lease.acquired.is_some_and(|acquired| between(acquired, lease.renewed) >= CONTROLLERS_STARTED);
        if name == CONTROLLER_MANAGER && !has_started {
            return Err(host.unhealthy(name, "has not started its controllers"));
        }
    }
    Ok(())
}

async fn check_add_ons(members: &[Member<'_>], objects: &Objects, is_partitioned: bool) -> Result<(), Stop> {
    let admin = &members[0];
    let has_dns = members.iter().all(|member| member.has_network) && admin.node.can_run_coredns();
    for (name, label) in [("kube-proxy", "kube-proxy")].into_iter().chain(has_dns.then_some(("coredns", "kube-dns"))) {
        for pod in objects.pods_of(label) {
            let is_its_node = |it: &&Member| it.registered_name(objects) == pod["spec"]["nodeName"].as_str();
            match members.iter().find(is_its_node) {
                Some(member) => {
                    let probes = pods::check(pod, &member.state).map_err(|fault| member.at_fault(fault))?;
                    // CoreDNS reaches the API server through a Service, and so is ready only beside kube-proxy.
                    if !objects.pods_of("kube-proxy").is_empty() {
                        member.probe(&probes).await?;
                    }
                }
                None if pod["spec"]["nodeName"].is_null() => return Err(admin.unhealthy(name, "has no node to run on")),
                None => {}
            }
        }
        if !objects.is_rolled_out(name, label) && !is_partitioned {
            return Err(admin.unhealthy(name, "has not been rolled out"));
        }
    }
    Ok(())
}

impl Member<'_> {
    fn name(&self) -> &str {
        self.node.name()
    }

    fn unhealthy(&self, component: &str, what: &str) -> Stop {
        self.at_fault((component.to_owned(), what.to_owned()))
    }

    fn at_fault(&self, (component, what): Fault) -> Stop {
        Stop::Unhealthy(HealthProblem { node: self.name().to_owned(), component, what })
    }

    fn start_of(&self, pod: &Value) -> Option<Timestamp> {
        Some(self.at - self.state.process(pod, &pod["spec"]["containers"][0])?.age)
    }

    fn registered_name<'o>(&self, objects: &'o Objects) -> Option<&'o str> {
        objects.node(self.name(), self.node.booted().address)?["metadata"]["name"].as_str()
    }

    fn check_registered(&self, objects: &Objects, changed: Option<Timestamp>) -> Result<(), Stop> {
        let node = objects.node(self.name(), self.node.booted().address);
        let node = node.ok_or_else(|| self.unhealthy("kubelet", "has no node in the cluster"))?;
        let lease = self.registered_name(objects).and_then(|name| objects.lease("kube-node-lease", name));
        if changed.is_some() && lease.map(|lease| lease.renewed) <= changed {
            Err(self.unhealthy("kubelet", "does not renew its node's lease"))
        } else if self.has_network && !(self.state.has("cni") && objects::is_ready(node)) {
            Err(self.unhealthy("kubelet", "does not have a Ready node"))
        } else {
            Ok(())
        }
    }

    /// How many checks each endpoint lists.
    async fn probe(&self, probes: &[Probe]) -> Result<Vec<usize>, Stop> {
        if probes.is_empty() {
            return Ok(Vec::new());
        }
        let ask = Command::script(files::text("health/probe")).args(probes.iter().map(|probe| &probe.url));
        let answers = self.node.container.run(&ask).await?.text;
        let mut answers = answers.lines().map(|answer| answer.strip_prefix("up ")?.parse().ok());
        let checks =
            |it: &Probe| answers.next().flatten().ok_or_else(|| self.unhealthy(&it.component, "fails its probe"));
        probes.iter().map(checks).collect()
    }
}
