//! Following the run of a tool or a script: whose output a line is, and whether the run has failed or succeeded.

use crate::triage::findings::{Findings, Milestone, Position, Rank, Setting};
use crate::triage::pattern::pattern;
use crate::triage::syntax::plain;

pattern!(
    MILESTONE = r"(?<finished>has initialized successfully|This node has joined the cluster|Set kubectl context to"
    r"|Done! kubectl is now|SUCCESS! Your cluster was upgraded|Cluster '[\w.-]+' created successfully"
    r"|Pipeline\[\w+\] execute successful|succeeded in creating a new cluster|Finished building Kubernetes cluster succ"
    r"|You can now use your cluster|^Job succeeded|^Finished: SUCCESS|Apply complete! Resources)"
    r"|(?<cluster>Successfully registered node|Node was previously registered|k3s is up and running)"
    r#"|(?<ready>it just became ready|event="?NodeReady|Recording NodeReady)"#
    r#"|(?<started>"Kubelet version"|\] Version: v1|Starting Kubernetes Scheduler|starting containerd)"#
    r"|containerd successfully booted|Daemon has completed initialization|ready to serve client requests"
    r"|[Ss]uccessfully acquired lease|all system priority classes are created|yurthub server and begin to serve"
);
pattern!(
    /// The first line of a tool that sets up a cluster.
    BANNER = r#"^(?:Creating cluster "|\[init\] Using Kubernetes|\[preflight\] Running pre-flight|.{0,16}\bminikube v\d)"#
);
pattern!(
    /// The reporter's own lines, which part one pasted output from the next.
    BREAK = r"^(?:```|~~~|#{2,} |\$ |(?:\(\w+\) )?\[?[\w.-]+@[\w.-]+[: ][^#$]{0,80}[#$] |We )|(?:^|\s)(?:I|I'm|I've|[Mm]y) [a-z]"
);
pattern!(
    /// What a tool says only when it gives up.
    FINAL_WORDS = r"Exiting due to |failed to create cluster|error execution phase|\[ERROR [\w./-]+\]"
);
pattern!(
    /// A job that has failed tidies up.
    CLEAN_UP = r"(?i)^(?:\[[^\]]*|\W*(?:\w+ ){0,2})\b(?:clean(?:ing)?[ -]?up|tear(?:ing)?[ -]?down|post[ -]job|after_script)\b"
    r"|^Deleting cluster |Process completed with exit code|^make(?:\[\d+\])?: \*\*\*|^Uploading artifacts"
);
pattern!(
    /// What follows is a log that was fetched to explain the failure.
    FETCHED_LOG = r"(?i)\blogs?\b[^:]*:$|^==> .* <==$|^\+ .*(?:journalctl|dmesg|\blogs\b)"
);
pattern!(STDERR = r"^(?:stderr:|stderr \*\*|STDERR:)$");
pattern!(PLAY_RECAP = r": ok=\d+ +changed=\d+ +unreachable=(\d+) +failed=(\d+)");

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Running,
    GaveUp,
    /// Nothing more can come from the command that failed.
    Over,
}

#[derive(Default)]
pub struct Run {
    stage: Stage,
    /// Whose error output is being quoted.
    quoted: Option<Setting>,
    has_quoted_a_line: bool,
    /// The first line after the reporter's own.
    pasted_from: u64,
    started_at: u64,
    last_words_at: Option<u64>,
    /// Where Ansible summed up, and whether any host had failed.
    recap: Option<(Position, bool)>,
}

/// What a line says of its program's progress.
#[derive(Clone, Copy)]
pub enum Progress {
    Reached(Milestone),
    /// A tool has done all that it was asked.
    Finished,
    /// A tool begins.
    Banner,
}

impl Progress {
    pub fn of(text: &str, is_record: bool) -> Option<Self> {
        if !MILESTONE.is_match(text) {
            return (!is_record && BANNER.is_match(text)).then_some(Self::Banner);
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

impl Run {
    pub fn note_progress(&mut self, progress: Progress, at: Position, findings: &mut Findings) {
        match progress {
            Progress::Reached(milestone) => findings.timeline.reach(milestone, at),
            Progress::Finished => {
                findings.timeline.reach(Milestone::ClusterUp, at);
                if self.stage == Stage::Running {
                    self.recover(at, findings);
                }
            }
            Progress::Banner if self.quoted.is_none() => {
                let earlier = findings.said_since(at.writer, self.pasted_from.max(self.started_at));
                earlier
                    .filter(|finding| finding.is_recoverable && plain::is_clients_lookup(&finding.failure.message))
                    .for_each(|finding| finding.mark_survived());
                (self.stage, self.started_at) = (Stage::Running, at.line);
            }
            Progress::Banner => {}
        }
    }

    /// Takes a line that has no level, and what stood before it.
    pub fn note_plain(&mut self, prefix: &str, text: &str, at: Position) {
        let has_prefix = prefix.ends_with("stderr: ");
        let is_heading = text.starts_with("Command Output:") || STDERR.is_match(text);
        if (is_heading || has_prefix || text == "stdout:") && self.last_words_at.is_some_and(|line| at.line - line <= 2)
        {
            self.give_up();
        }
        if text == "Command Output:" && self.stage == Stage::Over {
            self.quoted = None;
        } else if is_heading || has_prefix {
            self.quoted = Some(if self.stage == Stage::Running { Setting::Probe } else { Setting::FailedCommand });
            self.has_quoted_a_line = !text.ends_with([':', '*']);
        } else if text.is_empty() || text.starts_with("/stderr") || text.starts_with("To see the stack trace") {
            self.quoted = self.quoted.filter(|_| !self.has_quoted_a_line);
        } else if BREAK.is_match(text) {
            *self = Self { pasted_from: at.line, recap: self.recap, ..Self::default() };
        } else if self.stage != Stage::Running && CLEAN_UP.is_match(text) {
            (self.stage, self.quoted) = (Stage::Over, None);
        } else if self.stage == Stage::Over && self.quoted.is_none() && FETCHED_LOG.is_match(text) {
            self.stage = Stage::GaveUp;
        } else if let Some(host) = text.contains("unreachable=").then(|| PLAY_RECAP.captures(text)).flatten() {
            let has_failed = &host[1] != "0" || &host[2] != "0" || self.recap.is_some_and(|recap| recap.1);
            self.recap = Some((at, has_failed));
        } else {
            self.has_quoted_a_line = true;
        }
    }

    /// Takes a record. One of ordinary progress comes from a caller that has carried on.
    pub fn note_record(&mut self, is_progress: bool) {
        self.has_quoted_a_line = true;
        self.quoted = self.quoted.filter(|quoted| !is_progress || *quoted != Setting::Probe);
    }

    /// The setting of a statement, which may itself end the run.
    pub fn note_statement(&mut self, text: &str, is_record: bool, is_last_words: bool, line: u64) -> Setting {
        let is_final = is_final_words(text);
        let setting = match (self.stage, self.quoted) {
            (Stage::Over, Some(quoted)) if is_record || is_final => quoted,
            (Stage::Over, _) if !is_final => Setting::Aftermath,
            (_, Some(quoted)) => quoted,
            (Stage::GaveUp, None) if !is_final && plain::is_clients_lookup(text) => Setting::Aftermath,
            _ => Setting::Ordinary,
        };
        if setting == Setting::Ordinary {
            self.last_words_at = is_last_words.then_some(line).or(self.last_words_at);
            if (is_last_words || !is_record) && plain::was_killed(text) {
                self.stage = Stage::Over;
            } else if is_final {
                self.give_up();
            }
        }
        setting
    }

    /// Ansible prints every task that fails, also those whose failure it was told to ignore.
    pub fn finish(&self, findings: &mut Findings) {
        if let Some((at, false)) = self.recap {
            let in_play = findings.said_since(at.writer, self.pasted_from).filter(|it| it.last.line < at.line);
            in_play.for_each(|finding| finding.was_recovered_from |= finding.rank != Rank::Crash);
        }
    }

    fn give_up(&mut self) {
        if self.stage == Stage::Running {
            self.stage = Stage::GaveUp;
        }
    }

    fn recover(&self, at: Position, findings: &mut Findings) {
        for finding in findings.said_since(at.writer, self.pasted_from).filter(|finding| finding.is_recoverable) {
            // Before the tool began, only a probe leads up to it. Anything else was an attempt that failed.
            finding.was_recovered_from |= finding.last.line > self.started_at
                || finding.setting == Setting::Probe
                || plain::is_failed_lookup(&finding.failure.message);
        }
    }
}

pub fn is_final_words(text: &str) -> bool {
    FINAL_WORDS.is_match(text)
}
