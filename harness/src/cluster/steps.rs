//! Performing one step.

use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::flags::Flags;
use super::node::{Node, conclude};
use super::{Cluster, Halt, partition};
use crate::engine::Command;
use crate::evidence::{Ending, Origin, StepRun, Transcript};
use crate::plan::{Action, Condition, Joiner, NodeFile};
use crate::verdict::Search;

const POLL: Duration = Duration::from_millis(300);

impl Cluster<'_> {
    pub async fn perform(&mut self, index: usize) -> Result<(), Halt> {
        let step = &self.case.steps[index];
        let node = &self.nodes[step.node];
        let mut transcript = Transcript::new(&self.evidence, node.name(), step.action.log(), Origin::Step(Some(index)));
        self.evidence.logs().steps.push(StepRun { life: transcript.life, brings_up: step.action.brings_up() });
        let timed_out = Halt::Ended(Ending::TimedOut { step: transcript.life, limit: step.timeout });
        timeout(step.timeout, self.act(step.node, &step.action, &mut transcript)).await.unwrap_or(Err(timed_out))
    }

    async fn act(&mut self, index: usize, action: &Action, transcript: &mut Transcript) -> Result<(), Halt> {
        let node = &self.nodes[index];
        match action {
            Action::Run(script) => run(node, script, transcript).await,
            Action::Files(files) => write_files(node, files, transcript).await,
            Action::Apply(manifests) => apply(self.admin(index), &manifests.to_string(), transcript).await,
            Action::Init(bootstrap) => self.init(index, bootstrap, transcript).await,
            Action::Join { with: Joiner::Yurtadm, bootstrap } => self.join_yurt(index, bootstrap, transcript).await,
            Action::Join { with, bootstrap } => self.join(index, *with, bootstrap, transcript).await,
            Action::Reset(flags) => self.reset(index, flags, transcript).await,
            Action::Upgrade { to, flags } => self.upgrade(index, to, flags, transcript).await,
            Action::Partition(partition) => {
                let script = partition::script(partition, |other| self.nodes[other].booted().address.to_string());
                run(node, &script, transcript).await
            }
            Action::Heal => run(node, partition::HEAL, transcript).await,
            Action::Wait(condition) => self.wait(index, condition, transcript).await,
            Action::Signal { process, signal } => send_signal(node, process, signal, transcript).await,
            Action::Openyurt(needs) => self.provide(index, needs, transcript).await,
        }
    }

    async fn wait(&self, index: usize, condition: &Condition, transcript: &mut Transcript) -> Result<(), Halt> {
        match condition {
            Condition::Succeeds(script) => {
                transcript.command(script);
                retry(&self.nodes[index], &Command::script(script), transcript).await
            }
            Condition::Ready(nodes) => {
                let wait = Command::new(["kubectl", "wait", "--for=condition=Ready", "--timeout=10s"]);
                let wait = wait.args(nodes.iter().map(|&node| format!("node/{}", self.registered_name(node))));
                transcript.command(&wait);
                retry(self.admin(index), &wait, transcript).await
            }
            Condition::Logged(lines) => {
                let mut search = Search::new(lines);
                lines.patterns.iter().for_each(|pattern| transcript.note(&format!("waiting for {pattern}")));
                while !search.is_complete() {
                    sleep(POLL).await;
                    search.advance(&self.evidence.logs());
                }
                Ok(())
            }
        }
    }

    /// What the cluster calls a node: its own name, unless its latest `init` or `join` gave another.
    fn registered_name(&self, node: usize) -> &str {
        let done = &self.case.steps[..self.evidence.logs().steps.len()];
        let flags = done.iter().rev().filter(|step| step.node == node).find_map(|step| match &step.action {
            Action::Init(bootstrap) | Action::Join { bootstrap, .. } => Some(Flags::read(&bootstrap.flags)),
            _ => None,
        });
        let given = flags.and_then(|flags| flags.0.into_iter().rfind(|flag| flag.name == Some("node-name")));
        given.map_or(self.nodes[node].name(), |flag| flag.value)
    }
}

async fn run(node: &Node<'_>, script: &str, transcript: &mut Transcript) -> Result<(), Halt> {
    transcript.command(script);
    node.perform_unnamed(transcript, &Command::script(script)).await
}

async fn write_files(node: &Node<'_>, files: &[NodeFile], transcript: &mut Transcript) -> Result<(), Halt> {
    for NodeFile { path, contents, mode } in files {
        transcript.note(&format!("writing {path} ({} bytes, mode {mode:o})", contents.len()));
        conclude(transcript, &node.container.write(path, contents, Some(*mode)).await?)?;
    }
    Ok(())
}

pub(super) async fn apply(admin: &Node<'_>, manifests: &str, transcript: &mut Transcript) -> Result<(), Halt> {
    const PATH: &str = "/kuberepro/manifests.yaml";
    admin.write(PATH, manifests).await?;
    // A pod is refused until its namespace has this account, which comes a moment after `init` returns.
    let has_account =
        "for _ in {1..60}; do kubectl get serviceaccount default 2>&1 | grep -q NotFound || break; sleep 0.3; done";
    admin.container.run(&Command::script(has_account)).await?;
    admin.perform(transcript, &Command::new(["kubectl", "apply", "--filename", PATH])).await
}

pub fn signalling(process: &str, signal: &str) -> Command {
    // By command line, since the kernel cuts a process's name to 15 characters.
    let pattern = format!("^([^ ]*/)?{}( |$)", process.replace('.', r"\."));
    Command::new(["pkill", "--echo", "--signal", signal, "--full", &pattern])
}

async fn send_signal(node: &Node<'_>, process: &str, signal: &str, transcript: &mut Transcript) -> Result<(), Halt> {
    let result = node.perform(transcript, &signalling(process, signal)).await;
    if let Err(Halt::Ended(_)) = result {
        transcript.output(&format!("error: no process named {process} runs on {}", node.name()));
    }
    result
}

/// Runs a command until it succeeds, recording its output whenever that changes.
pub(super) async fn retry(node: &Node<'_>, command: &Command, transcript: &mut Transcript) -> Result<(), Halt> {
    let mut previous = String::new();
    loop {
        let output = node.container.run(command).await?;
        if output.text != previous {
            output.text.lines().for_each(|line| transcript.output(line));
        }
        if output.code == 0 {
            return Ok(());
        }
        previous = output.text;
        sleep(POLL).await;
    }
}
