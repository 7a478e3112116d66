//! Tracks the run of a tool or script: which command printed a line, and whether the run failed or succeeded.

use super::excuse::{Excuse, Reason};
use super::output::Output;
use crate::findings::{Milestone, Position, RunContext};
use crate::pattern::{Pattern, pattern};
use crate::syntax::plain;

static MILESTONE: Pattern = pattern(concat!(
    r"(?<finished>has initialized successfully|This node has joined the cluster|Set kubectl context to",
    r"|Done! kubectl is now|SUCCESS! Your cluster was upgraded|Cluster '[\w.-]+' created successfully",
    r"|Pipeline\[\w+\] execute successful|succeeded in creating a new cluster|Finished building Kubernetes cluster succ",
    r"|You can now use your cluster|^Job succeeded|^Finished: SUCCESS|Apply complete! Resources)",
    r"|(?<cluster>Successfully registered node|Node was previously registered|k3s is up and running)",
    r#"|(?<ready>it just became ready|event="?NodeReady|Recording NodeReady)"#,
    r#"|(?<started>"Kubelet version"|\] Version: v1|Starting Kubernetes Scheduler|starting containerd)"#,
    r"|containerd successfully booted|Daemon has completed initialization|ready to serve client requests",
    r"|[Ss]uccessfully acquired lease|all system priority classes are created|yurthub server and begin to serve"
));
/// The first line of a tool that sets up a cluster.
static BANNER: Pattern = pattern(
    r#"^(?:Creating cluster "|\[init\] Using Kubernetes|\[preflight\] Running pre-flight|.{0,16}\bminikube v\d)"#,
);
/// Lines that the reporter wrote, which separate one pasted output from the next.
static PASTE_BOUNDARY: Pattern = pattern(
    r"^(?:```|~~~|#{2,} |\$ |(?:\(\w+\) )?\[?[\w.-]+@[\w.-]+[: ][^#$]{0,80}[#$] |We )|(?:^|\s)(?:I|I'm|I've|[Mm]y) [a-z]",
);
/// What a tool prints only when it exits with an error.
pub static TOOL_EXIT: Pattern =
    pattern(r"Exiting due to |failed to create cluster|error execution phase|\[ERROR [\w./-]+\]");
/// The start of a failed job's clean-up.
static CLEAN_UP: Pattern = pattern(concat!(
    r"(?i)^(?:\[[^\]]*|\W*(?:\w+ ){0,2})\b(?:clean(?:ing)?[ -]?up|tear(?:ing)?[ -]?down|post[ -]job|after_script)\b",
    r"|^Deleting cluster |Process completed with exit code|^make(?:\[\d+\])?: \*\*\*|^Uploading artifacts"
));
/// The heading of a log that was fetched to explain the failure.
static FETCHED_LOG: Pattern = pattern(r"(?i)\blogs?\b[^:]*:$|^==> .* <==$|^\+ .*(?:journalctl|dmesg|\blogs\b)");
static STDERR: Pattern = pattern(r"^(?:stderr:|stderr \*\*|STDERR:)$");
static PLAY_RECAP: Pattern = pattern(r": ok=\d+ +changed=\d+ +unreachable=(\d+) +failed=(\d+)");

/// In the order that a failing run goes through them.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    #[default]
    Running,
    Failed,
    /// The failed command has no more output, so what follows is clean-up.
    CleaningUp,
}

#[derive(Default)]
pub struct ToolRun {
    stage: Stage,
    /// Set while a command's stderr is being quoted, to the context of that command.
    quoted: Option<RunContext>,
    has_quoted_a_line: bool,
    /// The line at which the current paste starts.
    pasted_from: u64,
    started_at: u64,
    last_fatal_line: Option<u64>,
    /// The position of Ansible's PLAY RECAP, and whether any host failed.
    recap: Option<(Position, bool)>,
}

/// The progress that a line reports.
#[derive(Clone, Copy)]
pub enum Progress {
    Reached(Milestone),
    /// A tool finished successfully.
    Finished,
    /// A tool started.
    Banner,
}

impl Progress {
    pub fn of(text: &str, is_record: bool) -> Option<Self> {
        if !MILESTONE.is_match(text) {
            return (!is_record && BANNER.is_in(text)).then_some(Self::Banner);
        }
        let found = MILESTONE.captures(text)?;
        let named = [
            ("finished", Self::Finished),
            ("cluster", Self::Reached(Milestone::ClusterUp)),
            ("ready", Self::Reached(Milestone::Ready)),
            ("started", Self::Reached(Milestone::Started)),
        ];
        let named = named.into_iter().find_map(|(name, progress)| found.name(name).map(|_| progress));
        named.or(Some(Self::Reached(Milestone::Up)))
    }
}

impl ToolRun {
    pub fn track_progress(&mut self, progress: Progress, at: Position, output: &mut Output) {
        match progress {
            Progress::Reached(milestone) => output.reach(milestone, at),
            Progress::Finished => {
                output.reach(Milestone::ClusterUp, at);
                if self.stage == Stage::Running {
                    output.excuse(Excuse {
                        reason: Reason::Succeeded { started_at: self.started_at },
                        at,
                        since: self.pasted_from,
                    });
                }
            }
            Progress::Banner if self.quoted.is_none() => {
                output.excuse(Excuse { reason: Reason::ToolStarted, at, since: self.pasted_from.max(self.started_at) });
                (self.stage, self.started_at) = (Stage::Running, at.line);
            }
            Progress::Banner => {}
        }
    }

    /// Updates the state from a line that has no log level.
    pub fn track_plain(&mut self, prefix: &str, text: &str, at: Position) {
        let has_prefix = prefix.ends_with("stderr: ");
        let is_heading = text.starts_with("Command Output:") || STDERR.is_in(text);
        if (is_heading || has_prefix || text == "stdout:")
            && self.last_fatal_line.is_some_and(|line| at.line - line <= 2)
        {
            self.stage = self.stage.max(Stage::Failed);
        }
        if text == "Command Output:" && self.stage == Stage::CleaningUp {
            self.quoted = None;
        } else if is_heading || has_prefix {
            self.quoted =
                Some(if self.stage == Stage::Running { RunContext::Probe } else { RunContext::FailedCommand });
            self.has_quoted_a_line = !text.ends_with([':', '*']);
        } else if text.is_empty() || text.starts_with("/stderr") || text.starts_with("To see the stack trace") {
            self.quoted = self.quoted.filter(|_| !self.has_quoted_a_line);
        } else if PASTE_BOUNDARY.is_match(text) {
            *self = Self { pasted_from: at.line, recap: self.recap, ..Self::default() };
        } else if self.stage != Stage::Running && CLEAN_UP.is_in(text) {
            (self.stage, self.quoted) = (Stage::CleaningUp, None);
        } else if self.stage == Stage::CleaningUp && self.quoted.is_none() && FETCHED_LOG.is_in(text) {
            self.stage = Stage::Failed;
        } else if let Some(host) = text.contains("unreachable=").then(|| PLAY_RECAP.captures(text)).flatten() {
            let has_failed = &host[1] != "0" || &host[2] != "0" || self.recap.is_some_and(|recap| recap.1);
            self.recap = Some((at, has_failed));
        } else {
            self.has_quoted_a_line = true;
        }
    }

    /// Updates the state from a log record. An info record shows that the caller of a probe kept running.
    pub fn track_record(&mut self, is_progress: bool) {
        self.has_quoted_a_line = true;
        self.quoted = self.quoted.filter(|quoted| !is_progress || *quoted != RunContext::Probe);
    }

    /// Returns the context of a message, and notes whether the message ends the run.
    pub fn track_message(&mut self, text: &str, is_record: bool, is_fatal: bool, line: u64) -> RunContext {
        let is_exit = TOOL_EXIT.is_match(text);
        let context = match (self.stage, self.quoted) {
            (Stage::CleaningUp, Some(quoted)) if is_record || is_exit => quoted,
            (Stage::CleaningUp, _) if !is_exit => RunContext::AfterFailure,
            (_, Some(quoted)) => quoted,
            (Stage::Failed, None) if !is_exit && plain::CLIENT_LOOKUP.is_in(text) => RunContext::AfterFailure,
            _ => RunContext::Ordinary,
        };
        if context == RunContext::Ordinary {
            self.last_fatal_line = is_fatal.then_some(line).or(self.last_fatal_line);
            if (is_fatal || !is_record) && plain::KILLED.is_in(text) {
                self.stage = Stage::CleaningUp;
            } else if is_exit {
                self.stage = self.stage.max(Stage::Failed);
            }
        }
        context
    }

    /// Ansible prints every failed task, even ignored ones. If its recap shows no failure, they were all ignored.
    pub fn finish(&self, output: &mut Output) {
        if let Some((at, false)) = self.recap {
            output.excuse(Excuse { reason: Reason::PlaySucceeded, at, since: self.pasted_from });
        }
    }
}
