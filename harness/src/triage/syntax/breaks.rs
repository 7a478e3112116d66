//! Finding where the line breaks were, in text that has lost them.

use super::escapes::has_open_quote;
use super::prefix::{self, Peeled};
use super::record::{self, Record};
use crate::triage::pattern::pattern;
use crate::triage::text::head;

pattern!(
    HEADER = r"[IWEF]\d{4} \d\d:\d\d:\d\d\.\d|[A-Z][a-z]{2} [ \d]?\d \d\d:\d\d:\d\d \S+ [\w.-]+(?:\[\d+\])?: "
    r"|\d{4}-\d\d-\d\dT[\d:.+Z-]+ (?:std(?:out|err) [FP]|\S+ [\w.-]+\[\d+\]:) "
    r#"|time="\d{4}-|\{"(?:log|level)":|panic: |fatal error: |goroutine \d+ (?:gp=[^\[]*)?\["#
);
pattern!(
    /// Phrases that begin a line of a tool's output, but may stand anywhere in a logged message.
    OPENING = r"\[(?:ERROR|WARNING) [\w.-]+\]|\[(?:init|preflight|certs|kubelet-\w+|wait-control-plane|discovery|api-check)\] "
    r"|error execution phase |To see the stack trace|Unfortunately, an|This error is likely|ERROR: |Command Output: "
    r"|couldn't initialize a Kub|Stack Trace:|\[signal SIG|PC=0x|SIG[A-Z]{3,4}: |k8s\.io/kubernetes/cmd/kubeadm/\S+\s+\S+\.go:"
);

pattern!(
    /// Those that are worth the risk of cutting a logged message short.
    TROUBLE_OPENING = r"\[ERROR |\[kubelet-check\] |(?:Error: )?error execution phase |Unfortunately, an|ERROR: failed"
    r"|couldn't initialize a Kub"
);

/// One line as its program wrote it.
pub struct Line<'a> {
    pub program: Option<&'a str>,
    pub prefix: &'a str,
    /// Without its prefix.
    pub text: &'a str,
    pub record: Option<Record<'a>>,
}

/// The text up to its first lost line break, and what follows.
pub fn first_line(text: &str) -> (Line<'_>, &str) {
    // Looking no further than need be keeps the time linear when there are many.
    let mut reach = 1024;
    loop {
        let seen = head(text, reach).trim_ascii_end();
        let Peeled { program, text: peeled } = prefix::peel(seen);
        let record = record::parse(peeled);
        let body = record.as_ref().map_or(peeled, |record| record.body);
        let header = may_have_header(body).then(|| first_break(body, &HEADER)).flatten();
        let opening = if record.is_some() { &TROUBLE_OPENING } else { &OPENING };
        let lost_break = first_break(&body[..header.unwrap_or(body.len())], opening).or(header);
        if lost_break.is_some() || reach >= text.len() {
            let (body, rest) = body.split_at(lost_break.unwrap_or(body.len()));
            let record = record.map(|record| Record { body: body.trim_ascii_end(), ..record });
            let prefix = &seen[..seen.len() - peeled.len()];
            let line = Line { program, prefix, text: peeled[..peeled.len() - rest.len()].trim_ascii_end(), record };
            return (line, if rest.is_empty() { "" } else { &text[seen.len() - rest.len()..] });
        }
        reach *= 4;
    }
}

/// Nearly every line of a journal is asked, and this is several times faster than [`HEADER`].
fn may_have_header(text: &str) -> bool {
    pattern!(CLOCKLESS = r#"\{"log|\{"level|panic: |fatal error: |goroutine "#);
    let is_in_clock = |colon: usize| matches!(text.as_bytes()[colon..], [_, b'0'..=b'9', b'0'..=b'9', b':', ..]);
    memchr::memchr_iter(b':', text.as_bytes()).any(is_in_clock) || CLOCKLESS.is_match(text)
}

/// A good place to cut text that is too long to hold.
pub fn last_header(text: &str) -> Option<usize> {
    HEADER.find_iter(text).map(|header| header.start()).filter(|at| is_break(&text[..*at])).last()
}

pub fn starts_a_line(text: &str) -> bool {
    [&HEADER, &OPENING].iter().any(|pattern| pattern.find(text).is_some_and(|found| found.start() == 0))
}

fn first_break(text: &str, pattern: &regex::Regex) -> Option<usize> {
    // Each check below reads much of the text, so only the first few candidates get them.
    const CHECKED: usize = 8;
    let is_likely = |found: &regex::Match| match found.as_str() {
        "panic: " | "fatal error: " => text[found.end()..].contains("goroutine "),
        // A pager may have cut the line before within its quotes.
        klog if klog.ends_with(|last: char| last.is_ascii_digit()) && !text.starts_with('{') => true,
        // A phrase between quotes is part of the message.
        _ => !has_open_quote(&text[..found.start()]),
    };
    let candidates = pattern.find_iter(text).filter(|found| is_break(&text[..found.start()]));
    candidates.enumerate().find(|(index, found)| *index >= CHECKED || is_likely(found)).map(|(_, found)| found.start())
}

/// A message that quotes another line introduces it with a colon, a quote or an escape.
fn is_break(before: &str) -> bool {
    const ENDS_A_LINE: [&str; 3] = ["occurred: ", "[running]: ", "[syscall]: "];
    let is_introduced = [": ", ":", "=", "=\"", " \"", "\\\"", ":\"", "\\n", "\\t", " a ", "/", "-"];
    !before.trim_ascii().is_empty()
        && (ENDS_A_LINE.iter().any(|end| before.ends_with(end))
            || !is_introduced.iter().any(|end| before.ends_with(end)))
}
