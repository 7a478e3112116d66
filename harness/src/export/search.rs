//! How an export looks for lines, in the logs that kind saves and in the output of its own steps.

use super::shell::quoted;
use super::{Layout, perl};
use crate::plan::{Action, Condition, Expect, Lines, Pattern, Setup};
use crate::triage::one_line;

/// The shell functions that the commands here call.
pub const FUNCTIONS: &str = include_str!("search.sh");
/// The logs that `kind export logs` writes files for.
const SAVED_BY_KIND: [&str; 5] = ["kubelet", "containerd", "console", "journal", "serial"];

impl Layout<'_> {
    /// All that the script looks for.
    pub(super) fn searches(&self) -> impl Iterator<Item = &Lines> {
        let awaited = self.later.iter().filter_map(|step| match &step.action {
            Action::Wait(Condition::Logged(lines)) => Some(lines),
            _ => None,
        });
        awaited.chain(self.case.expect.iter().map(|expect| &expect.lines))
    }
}

/// A loop in the steps, which fails them once `seconds` have passed.
pub(super) fn wait(layout: &Layout, lines: &Lines, seconds: u64) -> String {
    let (collect, search) = (collect(layout, lines), search(layout, lines, "all_lines"));
    format!(
        "  deadline=$((SECONDS + {seconds}))\n  until {collect}\n  {search}\n  \
         do [ $SECONDS -lt $deadline ]; sleep 1; done"
    )
}

/// What comes before the last step, where only later lines count.
pub(super) fn mark(layout: &Layout) -> Option<String> {
    let expect = layout.case.expect.as_ref().filter(|expect| expect.setup == Setup::Succeeds)?;
    Some(format!("  {} || true\n  mark", collect(layout, &expect.lines)))
}

/// The end of the script, where `$status` is that of the steps.
pub(super) fn verdict(layout: &Layout, expect: &Expect) -> String {
    let reading = match expect.setup {
        Setup::Fails => {
            "# Where every step worked, a line shows a failure only if its process died.\n\
             if [ \"$status\" -ne 0 ]; then reader=all_lines; else reader=last_words; fi"
        }
        Setup::Succeeds if layout.later.is_empty() => "reader=all_lines",
        Setup::Succeeds => {
            "[ -e repro-logs/marked ] || { echo 'The last step was not reached.'; exit 1; }\nreader=new_lines"
        }
    };
    let (collect, search) = (collect(layout, &expect.lines), search(layout, &expect.lines, "$reader"));
    let within = expect.within.map_or(if expect.setup == Setup::Fails { 5.0 } else { 10.0 }, |it| it.as_secs_f64());
    format!("sleep {within}\n{collect}\n\n{reading}\necho 'The expected lines:'\n{search}")
}

fn log(lines: &Lines) -> &str {
    lines.log.as_deref().unwrap_or_default().trim_end_matches(".service")
}

fn collect(layout: &Layout, lines: &Lines) -> String {
    let is_a_step_s = |log: &str| layout.case.steps.iter().any(|step| step.action.log() == log);
    match log(lines) {
        log if log.is_empty() || log.contains('/') || SAVED_BY_KIND.contains(&log) || is_a_step_s(log) => {
            "collect".to_owned()
        }
        unit => format!("collect {}", quoted(unit)),
    }
}

/// Succeeds if each pattern shows on some line.
fn search(layout: &Layout, lines: &Lines, reader: &str) -> String {
    let node = layout.case.nodes.iter().position(|node| Some(&node.name) == lines.node.as_ref());
    let node = node.map_or("''", |node| &layout.nodes[node].kind_name);
    let messages = format!("messages {reader} {node} {}", quoted(log(lines)));
    let command = |pattern: &Pattern| match pattern {
        Pattern::Contains(text) => format!("{messages} | contains {}", quoted(text)),
        Pattern::Matches(regex) => {
            let (typed, perl) = (regex.as_str(), perl::pattern(regex));
            let comment = if perl == typed { String::new() } else { format!("# {}\n  ", one_line(typed)) };
            format!("{comment}{messages} | matches {}", quoted(&perl))
        }
    };
    lines.patterns.iter().map(command).collect::<Vec<_>>().join(" &&\n  ")
}
