//! Lines that have no level: what command-line tools print, and what people write around it.

use crate::triage::pattern::pattern;

pub enum Plain<'a> {
    /// A tool says why it gives up.
    LastWords(&'a str),
    /// A Kubernetes event of type `Warning`.
    Event(&'a str),
    /// The first line of what kind's failed command printed.
    CommandOutput(&'a str),
    /// Follows a tool's last words, whatever they were.
    Epilogue,
    /// Advice, warnings, commands and markup.
    Aside,
    Other,
}

pattern!(
    ASIDE = r"^(?:```|~~~|░░|-- |- |#|//|\$ |\+ |--?[a-zA-Z][\w-]*[ ,=]|\[?(?:WARN|[Ww]arning\b[:\]])|Flag --|DEBUG: "
    r"|(?:\(\w+\) )?\[?[\w.-]+@[\w.-]+[: ][^#$]{0,80}[#$] |Unfortunately, an error|This error is likely"
    r"|Once you have found|Additionally, a control|Here is one example|If you are on a)"
    r"|\[WARNING [\w.-]+\]|If you know what you are doing|Stack Trace:$"
);
pattern!(EPILOGUE = r"To see the stack trace of this error|^Usage:$|^(?:Run|See) '.* --help'");
pattern!(
    /// Distinct enough to be found behind any prefix.
    LAST_WORDS_ANYWHERE = r"\[ERROR [\w./-]+\]|error execution phase |Exiting due to [A-Z_]+|ERROR: failed to "
    r"|Error response from daemon|Error from server|Unable to connect to the server|The connection to the server "
    r"|[Ff]ailed to (?:run Kubelet:|start ContainerManager)"
);
pattern!(LAST_WORDS_LABEL = r"^(?:[\w.-]+: )?(?:[Ee]rror|ERROR|[Ff]atal|FATAL): +[^\s\[{]");
pattern!(
    /// A daemon that cannot start says so before it has a logger.
    SIGNED_COMPLAINT = r"^(?:containerd|dockerd|crio|etcd|k3s|kubelet|kube-[a-z-]+): (?:failed to|unable to|cannot|invalid) "
);
pattern!(
    /// Kubernetes components log these as errors, then exit.
    PRECEDES_EXIT = r#"(?i)^"?(?:command failed|failed to (?:run kubelet|start (?:ContainerManager|cAdvisor)|listen and serve"#
    r"|(?:parse|validate) kubelet|(?:load|validate) kubelet config|set feature gates|construct kubelet|initialize internal)"
    r"|unknown (?:shorthand )?flag|flag provided but not defined|error running ProxyServer)"
);
pattern!(
    /// After the reason, `kubectl describe` has an age and a source, and `kubectl get events` an object.
    EVENT = r"\bWarning +[A-Z]\w+ +(?:[\d<]\S* +(?:\(x\d+ over \S+\) +)?[\w/.-]+(?:, \S+)? +|[a-z]+/\S+ +)?"
);
pattern!(
    TROUBLE = r"(?i)\b(?:fail(?:ed|ure|s)?|errors?|can ?not|can't|could ?n[o']t|unable|invalid|denied|forbidden|refused"
    r"|not (?:found|supported|permitted|allowed|valid|running|set|enabled|installed)|no such|no space|unknown|unrecognized"
    r"|unsupported|unauthorized|unexpected|timed out|(?:does ?n[o']t|already) exists?|must|requires|missing|killed"
    r"|expired|exceeded|too many|unreachable|no route|mismatch|in use|out of (?:range|memory)|only supports|(?:is|are) not|does not yet|has no)\b"
);
pattern!(
    PROSE =
        r"(?:^|\s)(?:I|I'm|I've|[Ww]e|[Mm]y|me|[Oo]ur|[Tt]hanks|anyone|following|below)(?:[\s,.:]|$)|\?$|^[^:]*:$|\*\*"
);
pattern!(
    MACHINE_MADE = r#"\S: +\S+ +\S|^\[[a-z/-]+\] |\s"[^"]+"|(?:^|\s)/\w+/"#
    r"|\b(?:[Ff]ailed|[Uu]nable) to [a-z]+ \S+ \S"
    // By convention a Go error begins in lower case.
    r"|^(?:[a-z']+ \S+ \S+ \S|(?:error|cannot|could ?n[o']t|invalid|unknown|unexpected|no) )"
);

pattern!(
    FAILED_LOOKUP = r"(?i)not ?found|no such|(?:does ?n[o']t|already) exist|is not running|cannot (?:stat|access)"
    r"|(?:connection|was) refused|(?:unable to|cannot) connect"
);
pattern!(
    /// What docker, kubectl and git say to a script that asks after something.
    CLIENTS_LOOKUP = r"(?i)Error from server \((?:NotFound|AlreadyExists)|no such (?:container|network|object|image|volume)"
    r"|Error response from daemon: (?:get \S+|network \S+|container \S+) (?:no such|not found|is not running)"
    r"|connection to the server \S+ was refused|not a git repository|cannot stat|context \S+ does not exist"
);
pattern!(
    BARE_EXIT = r"(?i)(?:exit(?:ed with)? (?:status|code):? \d+|signal: \w+|non-zero (?:exit|return) (?:code|status):?(?: \d+)?)\W*$"
    r"|^(?:\w+ ){1,3}failed(?:\W*|, all changes have been rolled back!)$"
);
pattern!(
    /// A shell exits with 128 and the signal's number, and `timeout` with 124.
    KILLED = r"(?:exit(?:ed with)? (?:status|code):? (?:124|13[0479]|143)(?: from signal \w+)?"
    r"|signal: (?:killed|terminated|interrupt|aborted|segmentation fault))\W*$|^Killed$|: line \d+: +\d+ Killed "
);

pub fn classify(text: &str) -> Plain<'_> {
    if let Some(output) = text.strip_prefix("Command Output:") {
        Plain::CommandOutput(output)
    } else if EPILOGUE.is_match(text) {
        Plain::Epilogue
    } else if ASIDE.is_match(text) && !is_listed_failure(text) {
        Plain::Aside
    } else if let Some(event) = EVENT.find(text) {
        Plain::Event(&text[event.end()..])
    } else if let Some(words) = LAST_WORDS_ANYWHERE.find(text) {
        Plain::LastWords(text[words.start()..].trim_start_matches("ERROR: "))
    } else if let Some(label) = LAST_WORDS_LABEL.find(text) {
        Plain::LastWords(&text[text.floor_char_boundary(label.end() - 1)..])
    } else if is_daemons_exit(text) {
        Plain::LastWords(text)
    } else {
        Plain::Other
    }
}

/// Whether a tool's last words were pasted as an item of a list, or as a heading.
fn is_listed_failure(text: &str) -> bool {
    let item = text.strip_prefix("- ").or_else(|| text.strip_prefix("# "));
    item.and_then(|item| LAST_WORDS_ANYWHERE.find(item)).is_some_and(|words| words.start() == 0)
}

pub fn precedes_exit(message: &str) -> bool {
    PRECEDES_EXIT.is_match(message)
}

pub fn speaks_of_trouble(text: &str) -> bool {
    TROUBLE.is_match(text)
}

/// Whether something was looked for and was not there, which is an answer and need not be a failure.
pub fn is_failed_lookup(text: &str) -> bool {
    FAILED_LOOKUP.is_match(text)
}

pub fn is_clients_lookup(text: &str) -> bool {
    CLIENTS_LOOKUP.is_match(text)
}

/// Whether the message ends with the fact that a command failed, and so not with why.
pub fn is_bare_exit(message: &str) -> bool {
    BARE_EXIT.is_match(message)
}

pub fn was_killed(message: &str) -> bool {
    KILLED.is_match(message)
}

/// Whether only a daemon dies with these words.
pub fn is_daemons_exit(text: &str) -> bool {
    precedes_exit(text) || SIGNED_COMPLAINT.is_match(text)
}

/// Whether a program wrote this complaint, rather than the reporter.
pub fn is_program_complaint(text: &str) -> bool {
    speaks_of_trouble(text) && MACHINE_MADE.is_match(text) && !PROSE.is_match(text)
}

/// The same, for a line that is known to be a failed command's output.
pub fn is_commands_complaint(text: &str) -> bool {
    pattern!(SIGNED = r"^[a-z][\w.-]*: \S");
    (speaks_of_trouble(text) || SIGNED.is_match(text)) && !PROSE.is_match(text)
}

/// Whether kubectl shows an event as repeating for five minutes or more, the last time within five.
pub fn has_repeated_for_long(event: &str) -> bool {
    pattern!(AGE = r" (?:\d+s|[1-4]m(?:\d+s)?) +\(x\d+ over (?:(?:[5-9]|\d\d+)m|\d+[hd])");
    AGE.is_match(event)
}

/// Whether the text before a log record is a message that quotes it, and not just a prefix.
pub fn may_quote(before: &str) -> bool {
    before.contains('"') || before.contains("\\n") || LAST_WORDS_ANYWHERE.is_match(before) || speaks_of_trouble(before)
}
