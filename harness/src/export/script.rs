//! The script of an export, and the wrappers around its nodes' kubeadm.

use super::shell::{self, UNPASSABLE, quoted};
use super::{CLUSTER, File, Layout, config, search};
use crate::cluster::kubeadm::flags_as_patches;
use crate::engine::Command;
use crate::plan::{Action, Condition, Pattern, Setup, Step, ToolSource};
use crate::triage::one_line;

const ON: &str = r#"
# on NODE SECONDS SCRIPT [NODE LOG]: runs a script in a node, and keeps its output as that log.
on() {
  mkdir -p "repro-logs/repro-${4:-$1}/steps"
  docker exec "repro-$1" timeout "$2" bash -ec "$3" 2>&1 | tee -a ${5:+"repro-logs/repro-$4/steps/$5.log"}
  return "${PIPESTATUS[0]}"
}"#;

pub(super) fn file(layout: &Layout) -> File {
    let case = layout.case;
    let outcome = if case.expect.is_some() { "the failure shows" } else { "every step works" };
    let mut lines = vec![
        "#!/usr/bin/env bash".to_owned(),
        format!("# {}", one_line(&case.title)),
        format!("# Needs kind and Docker. Exits 0 if {outcome}. IMAGE=… tries another node image."),
        "cd \"$(dirname \"$0\")\" || exit".to_owned(),
    ];
    for (name, source) in &case.tools {
        let release = if let ToolSource::Release(release) = source { format!(" {release}") } else { String::new() };
        lines.push(format!(
            "[ -x {name} ] || {{ echo 'Put {name}{release}, built for Linux, in this folder.'; exit 2; }}"
        ));
    }
    if layout.searches().flat_map(|lines| &lines.patterns).any(|pattern| matches!(pattern, Pattern::Matches(_))) {
        lines.push(
            "command -v perl >/dev/null || { echo 'Install Perl, for the regular expressions.'; exit 2; }".to_owned(),
        );
    }
    lines.extend([
        "export KUBECONFIG=$PWD/kubeconfig".to_owned(),
        format!("! kind get clusters 2>/dev/null | grep -qx {CLUSTER} || {{ echo 'A cluster named {CLUSTER} exists.'; exit 2; }}"),
        format!("trap 'kind delete cluster --name {CLUSTER}' EXIT"),
    ]);
    if !layout.later.is_empty() {
        lines.push(ON.to_owned());
    }
    if layout.searches().next().is_some() {
        lines.push(format!("\n{}", search::FUNCTIONS.trim_end()));
    }
    lines.push("\nsteps() (\n  set -e".to_owned());
    lines.push(format!(
        "  kind create cluster --name {CLUSTER} --config {} --retain ${{IMAGE:+--image \"$IMAGE\"}} 2>&1 |\n    \
         tee repro-logs/kind.txt\n  [ \"${{PIPESTATUS[0]}}\" -eq 0 ]",
        config::NAME
    ));
    for (index, step) in layout.later.iter().enumerate() {
        lines.extend(search::mark(layout).filter(|_| index + 1 == layout.later.len()));
        lines.extend(later(layout, step));
    }
    lines.push(")\nrm -rf repro-logs && mkdir repro-logs\nsteps 2>&1 | tee repro-logs/steps.log".to_owned());
    lines.push("status=${PIPESTATUS[0]}".to_owned());
    lines.push(case.expect.as_ref().map_or("exit \"$status\"".to_owned(), |expect| search::verdict(layout, expect)));
    File { name: "reproduce.sh".to_owned(), text: lines.join("\n") + "\n" }
}

fn later(layout: &Layout, step: &Step) -> Vec<String> {
    let seconds = step.timeout.as_secs().max(1);
    let on = |node: usize, script: &str| format!("  on {} {seconds} {}", layout.nodes[node].kind_name, quoted(script));
    let own_node = &layout.nodes[step.node].kind_name;
    let mut lines = Vec::from_iter(step.name.as_ref().map(|name| format!("  # {}", one_line(name))));
    if let Action::Join { .. } = step.action {
        let names = format!("{CLUSTER}-{own_node} {}", layout.case.nodes[step.node].name);
        lines.push("  # kind has joined this node already, so it leaves first.".to_owned());
        lines.push(on(layout.first, &format!("kubectl delete node --ignore-not-found {names}")));
    }
    lines.push(match &step.action {
        Action::Wait(Condition::Logged(awaited)) => search::wait(layout, awaited, seconds),
        action => {
            let (node, script) = shell::of(layout, step);
            format!("{} {own_node} {}", on(node, &script), action.log())
        }
    });
    lines
}

/// `None` for a node whose kubeadm can run as kind runs it.
pub(super) fn wrapper(layout: &Layout, index: usize) -> Option<File> {
    let node = &layout.nodes[index];
    let flags = node.bootstrap.map(|(bootstrap, joiner)| flags_as_patches(&bootstrap.flags, joiner).1);
    let flags = flags.unwrap_or_default();
    // kind saves all that is under /var/log.
    let prepare = |step: &&Step| {
        let (script, log) = (quoted(&shell::of(layout, step).1), format!("/var/log/{}.log", step.action.log()));
        format!("bash -ec {script} >>{log} 2>&1 || {{ echo 'A step failed: see {log}.'; exit 1; }}")
    };
    let mut commands: Vec<_> = node.preparations.iter().map(prepare).collect();
    let expects_kubeadms_words =
        layout.case.expect.as_ref().is_some_and(|it| it.lines.log.as_deref() == Some("kubeadm"));
    let is_last = layout.case.steps.last().is_some_and(|step| step.node == index) && layout.later.is_empty();
    if expects_kubeadms_words && is_last {
        commands.push("# kind skips the preflight.".to_owned());
        commands.push(format!("/usr/bin/kubeadm \"$1\" phase preflight --config /kind/kubeadm.conf {UNPASSABLE}"));
    }
    if needs_output_of_success(layout) {
        commands.insert(
            0,
            "# kind shows kubeadm's output only if it fails.\nexec &> >(tee -a /var/log/kubeadm.log)".to_owned(),
        );
    }
    if commands.is_empty() && flags.is_empty() {
        return None;
    }
    let text = format!(
        "#!/bin/bash\n# Stands in front of this node's kubeadm, to do what kind has no setting for.\nset -e\n\
         case $1 in init | join) ;; *) exec /usr/bin/kubeadm \"$@\" ;; esac\n{}exec /usr/bin/kubeadm \"$@\" {}",
        commands.iter().flat_map(|command| [command, "\n"]).collect::<String>(),
        Command::new(flags),
    );
    Some(File { name: format!("kubeadm-{}", node.kind_name), text: text.trim_end().to_owned() + "\n" })
}

/// Whether a search may be for what kind's kubeadm says while it works.
fn needs_output_of_success(layout: &Layout) -> bool {
    let expect = layout.case.expect.as_ref();
    let is_for_failure = |lines| expect.is_some_and(|it| it.setup == Setup::Fails && std::ptr::eq(lines, &it.lines));
    layout.searches().any(|lines| lines.log.as_deref().is_none_or(|log| log == "kubeadm") && !is_for_failure(lines))
}
