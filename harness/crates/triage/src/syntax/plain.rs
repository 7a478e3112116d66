//! Classifies lines that have no log level: the output of command-line tools, and the prose around it.

use crate::pattern::{Pattern, pattern};

pub enum Plain<'a> {
    /// The error that a tool exits with.
    Fatal(&'a str),
    /// A Kubernetes event of type `Warning`.
    Event(&'a str),
    /// The first line of what kind's failed command printed.
    CommandOutput(&'a str),
    /// A usage or stack-trace hint, which shows that the previous line was a fatal error.
    ExitHint,
    /// Advice, warnings, commands and markup.
    Ignored,
    Other,
}

static IGNORED: Pattern = pattern(concat!(
    r"^(?:```|~~~|░░|-- |- |#|//|\$ |\+ |--?[a-zA-Z][\w-]*[ ,=]|\[?(?:WARN|[Ww]arning\b[:\]])|Flag --|DEBUG: ",
    r"|(?:\(\w+\) )?\[?[\w.-]+@[\w.-]+[: ][^#$]{0,80}[#$] |Unfortunately, an error|This error is likely",
    r"|Once you have found|Additionally, a control|Here is one example|If you are on a)",
    r"|\[WARNING [\w.-]+\]|If you know what you are doing|Stack Trace:$"
));
static EXIT_HINT: Pattern = pattern(r"To see the stack trace of this error|^Usage:$|^(?:Run|See) '.* --help'");
/// Fatal errors that are distinctive enough to be recognised after any prefix.
static FATAL_ANYWHERE: Pattern = pattern(concat!(
    r"\[ERROR [\w./-]+\]|\[upgrade/\w+\] FATAL: |error execution phase |Exiting due to [A-Z_]+|ERROR: failed to ",
    r"|Error response from daemon|Error from server|Unable to connect to the server|The connection to the server ",
    r"|[Ff]ailed to (?:run Kubelet:|start ContainerManager)|[\w@.-]+\.service: Failed at step "
));
static FATAL_LABEL: Pattern = pattern(r"^(?:[\w.-]+: )?(?:[Ee]rror|ERROR|[Ff]atal|FATAL): +[^\s\[{]");
/// The error that a daemon prints when it fails before its logger is set up.
static DAEMON_START_ERROR: Pattern =
    pattern(r"^(?:containerd|dockerd|crio|etcd|k3s|kubelet|kube-[a-z-]+): (?:failed to|unable to|cannot|invalid) ");
/// Kubernetes components log these as errors, then exit.
pub static PRECEDES_EXIT: Pattern = pattern(concat!(
    r#"(?i)^"?(?:command failed|failed to (?:run kubelet|start (?:ContainerManager|cAdvisor)|listen and serve"#,
    r"|(?:parse|validate) kubelet|(?:load|validate) kubelet config|set feature gates|construct kubelet|initialize internal)",
    r"|unknown (?:(?:shorthand )?flag|command)|flag provided but not defined|error running ProxyServer)"
));
/// After the reason, `kubectl describe` has an age and a source, and `kubectl get events` an object.
static EVENT: Pattern =
    pattern(r"\bWarning +[A-Z]\w+ +(?:[\d<]\S* +(?:\(x\d+ over \S+\) +)?[\w/.-]+(?:, \S+)? +|[a-z]+/\S+ +)?");
/// An event that has repeated for at least five minutes, and was seen in the last five.
pub static OLD_EVENT: Pattern = pattern(r" (?:\d+s|[1-4]m(?:\d+s)?) +\(x\d+ over (?:(?:[5-9]|\d\d+)m|\d+[hd])");
pub static ERROR_WORDS: Pattern = pattern(concat!(
    r"(?i)\b(?:fail(?:ed|ure|s)?|errors?|can ?not|can't|could ?n[o']t|unable|invalid|denied|forbidden|refused",
    r"|not (?:found|supported|permitted|allowed|valid|running|set|enabled|installed)|no such|no space|unknown|unrecognized",
    r"|unsupported|unauthorized|unexpected|timed out|(?:does ?n[o']t|already) exists?|must|requires|missing|killed",
    r"|expired|exceeded|too many|unreachable|no route|mismatch|in use|out of (?:range|memory)|only supports|(?:is|are) not|does not yet|has no)\b"
));
static PROSE: Pattern = pattern(
    r"(?:^|\s)(?:I|I'm|I've|[Ww]e|[Mm]y|me|[Oo]ur|[Tt]hanks|anyone|following|below)(?:[\s,.:]|$)|\?$|^[^:]*:$|\*\*",
);
static PROGRAM_OUTPUT: Pattern = pattern(concat!(
    r#"\S: +\S+ +\S|^\[[a-z/-]+\] |\s"[^"]+"|(?:^|\s)/\w+/"#,
    r"|\b(?:[Ff]ailed|[Uu]nable) to [a-z]+ \S+ \S",
    // By convention a Go error begins in lower case.
    r"|^(?:[a-z']+ \S+ \S+ \S|(?:error|cannot|could ?n[o']t|invalid|unknown|unexpected|no) )"
));

/// A lookup found nothing. That is often the expected answer to a check, and no failure.
pub static FAILED_LOOKUP: Pattern = pattern(concat!(
    r"(?i)not ?found|no such|(?:does ?n[o']t|already) exist|is not running|cannot (?:stat|access)",
    r"|(?:connection|was) refused|(?:unable to|cannot) connect"
));
/// The errors of docker, kubectl and git when a script checks for something that does not exist.
pub static CLIENT_LOOKUP: Pattern = pattern(concat!(
    r"(?i)Error from server \((?:NotFound|AlreadyExists)|no such (?:container|network|object|image|volume)",
    r"|Error response from daemon: (?:get \S+|network \S+|container \S+) (?:no such|not found|is not running)",
    r"|connection to the server \S+ was refused|not a git repository|cannot stat|context \S+ does not exist"
));
/// Reports only that a command failed, without the reason.
pub static BARE_EXIT: Pattern = pattern(concat!(
    r"(?i)(?:exit(?:ed with)? (?:status|code):? \d+|signal: \w+|non-zero (?:exit|return) (?:code|status):?(?: \d+)?)\W*$",
    r"|^(?:\w+ ){1,3}failed(?:\W*|, all changes have been rolled back!)$"
));
/// A shell exits with 128 and the signal's number, and `timeout` with 124.
pub static KILLED: Pattern = pattern(concat!(
    r"(?:exit(?:ed with)? (?:status|code):? (?:124|13[0479]|143)(?: from signal \w+)?",
    r"|signal: (?:killed|terminated|interrupt|aborted|segmentation fault))\W*$|^Killed$|: line \d+: +\d+ Killed "
));

pub fn classify(text: &str) -> Plain<'_> {
    if let Some(output) = text.strip_prefix("Command Output:") {
        Plain::CommandOutput(output)
    } else if EXIT_HINT.is_in(text) {
        Plain::ExitHint
    } else if IGNORED.is_match(text) && !is_listed_failure(text) {
        Plain::Ignored
    } else if let Some(event) = EVENT.find_in(text) {
        Plain::Event(&text[event.end()..])
    } else if let Some(fatal) = FATAL_ANYWHERE.find_in(text) {
        Plain::Fatal(text[fatal.start()..].trim_start_matches("ERROR: "))
    } else if let Some(label) = FATAL_LABEL.find_in(text) {
        Plain::Fatal(&text[text.floor_char_boundary(label.end() - 1)..])
    } else if is_daemon_exit(text) {
        Plain::Fatal(text)
    } else {
        Plain::Other
    }
}

/// Whether a tool's fatal error was pasted as a Markdown list item or heading.
fn is_listed_failure(text: &str) -> bool {
    let item = text.strip_prefix("- ").or_else(|| text.strip_prefix("# "));
    item.and_then(|item| FATAL_ANYWHERE.find(item)).is_some_and(|fatal| fatal.start() == 0)
}

/// Whether this is an error that only a daemon exits with.
pub fn is_daemon_exit(text: &str) -> bool {
    PRECEDES_EXIT.is_match(text) || DAEMON_START_ERROR.is_in(text)
}

/// Whether this is an error that a program printed, rather than the reporter's prose.
pub fn is_program_error(text: &str) -> bool {
    ERROR_WORDS.is_match(text) && PROGRAM_OUTPUT.is_match(text) && !PROSE.is_match(text)
}

/// A looser [`is_program_error`], for a line that is known to be a failed command's output.
pub fn is_command_error(text: &str) -> bool {
    static PROGRAM_PREFIX: Pattern = pattern(r"^[a-z][\w.-]*: \S");
    (ERROR_WORDS.is_match(text) || PROGRAM_PREFIX.is_match(text)) && !PROSE.is_match(text)
}

/// Whether the text before a log record is a message that quotes it, and not just a prefix.
pub fn may_quote(before: &str) -> bool {
    before.contains('"') || before.contains("\\n") || FATAL_ANYWHERE.is_match(before) || ERROR_WORDS.is_match(before)
}
