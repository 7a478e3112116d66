//! Lines written by a logging library: klog, logrus, zap and the like.

use std::sync::LazyLock;

use regex::Regex;

use super::{fields, plain, prefix};
use crate::pattern::{Pattern, compile, pattern};
use crate::text::sanitise;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    Unknown,
    Info,
    Warning,
    Error,
    Fatal,
}

pub struct Record<'a> {
    pub level: Level,
    /// The source file that logged it, where the header has one.
    pub caller: &'a str,
    /// All that follows the header.
    pub body: &'a str,
}

const KLOG_HEADER: &str = r"[IWEF]\d{4} \d\d:\d\d:\d\d(?:\.\d+)? +(?:\d+ )?[\w./-]+:\d+\]";
static KLOG: Pattern = pattern(KLOG_HEADER);
/// The usual case, which needs no search for the start.
static KLOG_AT_START: LazyLock<Regex> = LazyLock::new(|| compile(&format!("^{KLOG_HEADER}")));
/// What is left of klog's header when a paste begins within it.
static PARTIAL_KLOG: Pattern = pattern(r"^(?:[\d:. ]+ )?\w+\.go:\d+\]");
static LOGFMT: Pattern = pattern(r#"(?:^|\b(?:time|ts)=(?:"[^"]*"|\S+) )level=\w+ "#);
static JSON_LEVEL: Pattern = pattern(r#""(?:level|severity)": ?"\w+""#);
/// logrus on a terminal, old etcd, and zap's console format after its timestamp.
/// A lower-case `error` needs a tab after it, because many messages start with that word.
static LEVELLED: Pattern = pattern(concat!(
    r"^(?:(?:- )?(?:DEBU|INFO|WARN|ERRO|FATA|PANI)\[[^\]]*\]|[DINWEC] \| ",
    r"|(?:\d\.\d+e\+\d+\s+)?(?:DEBUG|INFO|WARN|WARNING|ERROR|FATAL|PANIC)\s|(?:debug|info|warn)\s|(?:error|fatal)\t",
    r"|\[(?:DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\]:?)"
));

/// The message of a line, without its prefix or header.
pub fn message_of(line: &str) -> String {
    let line = sanitise(line);
    let text = prefix::strip(&line).text;
    parse(text).map_or_else(|| text.to_owned(), |record| fields::message(record.body))
}

pub fn parse(text: &str) -> Option<Record<'_>> {
    // A header may follow an unknown prefix, but not a message that quotes the record.
    let is_own = |header: &regex::Match| header.start() == 0 || !plain::may_quote(&text[..header.start()]);
    if let Some(header) = KLOG_AT_START.find(text).or_else(|| KLOG.find(text).filter(is_own)) {
        let caller = header.as_str().rsplit(' ').next().unwrap_or_default();
        return Some(Record { level: level(&header.as_str()[..1]), caller, body: text[header.end()..].trim_ascii() });
    }
    if let Some(header) = PARTIAL_KLOG.find(text) {
        return Some(Record { level: Level::Unknown, caller: "", body: text[header.end()..].trim_ascii() });
    }
    if text.starts_with("{\"") {
        return json(text);
    }
    let (name, end) = match LOGFMT.find(text).filter(is_own) {
        Some(header) => (header.as_str().rsplit('=').next()?, header.end()),
        None => LEVELLED.find(text).map(|header| (header.as_str(), header.end()))?,
    };
    Some(Record { level: level(name), caller: "", body: text[end..].trim_ascii() })
}

fn json(text: &str) -> Option<Record<'_>> {
    let level = match JSON_LEVEL.find(text) {
        Some(field) => level(field.as_str().rsplit('"').nth(1)?),
        // In Kubernetes' JSON format, every record except an error has a verbosity.
        None if text.starts_with("{\"ts\":") && text.contains("\"v\":") => Level::Info,
        None if text.starts_with("{\"ts\":") => Level::Error,
        None => return None,
    };
    Some(Record { level, caller: fields::value(text, "caller").unwrap_or_default(), body: text })
}

fn level(name: &str) -> Level {
    let word = name.trim_end_matches(|character: char| !character.is_ascii_alphabetic());
    let word = word.split(['[', ' ', '\t']).find(|word| word.starts_with(char::is_alphabetic)).unwrap_or_default();
    match word.bytes().next().map(|initial| initial.to_ascii_uppercase()) {
        Some(b'W') => Level::Warning,
        Some(b'E') => Level::Error,
        Some(b'F' | b'P' | b'C') => Level::Fatal,
        _ => Level::Info,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_library() {
        for (line, level) in [
            ("F0502 10:00:01.000001       7 main.go:9] cannot start: no disk", Level::Fatal),
            (r#"E0502 10:00:01.000001 7 main.go:9] "cannot start" err="no disk" node="n1""#, Level::Error),
            (r#"time="2024-05-02T10:00:01Z" level=warning msg="cannot start" error="no disk""#, Level::Warning),
            (r#"FATA[0002] cannot start      error="no disk""#, Level::Fatal),
            (r#"{"level":"fatal","ts":1,"msg":"cannot start","error":"no disk"}"#, Level::Fatal),
            (r#"{"ts":1.5,"caller":"app/main.go:9","msg":"cannot start","err":"no disk"}"#, Level::Error),
            ("ERROR\tsetup\tcannot start\t{\"error\": \"no disk\"}", Level::Error),
            ("C | cannot start: no disk", Level::Fatal),
        ] {
            let record = parse(line).unwrap();
            assert_eq!((record.level, fields::message(record.body).as_str()), (level, "cannot start: no disk"));
        }
    }
}
