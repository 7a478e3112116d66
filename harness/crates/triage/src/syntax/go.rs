//! Parses the lines of a Go traceback. Frames are parsed from the right, so any line prefix is tolerated.

use crate::pattern::{Pattern, pattern};
use crate::text::all_bytes;

static CRASH: Pattern = pattern(
    r"(?:panic: |fatal error: |\bSIG[A-Z]{3,4}: [a-z]|runtime: goroutine stack exceeds|unexpected fault address )",
);
static RECOVERED_PANIC: Pattern = pattern(r"(?:[Oo]bserved a panic(?: in reconciler)?|panic serving \S+): ");
static GOROUTINE: Pattern = pattern(r"goroutine \d+ (?:gp=[^\[]*)?\[[^\]]+\]:?");
static FRAME_AND_SOURCE: Pattern =
    pattern(r"(created by )?([\w./%*()\[\]·-]+?)(?:\([0-9a-fx?{}_., ]*\)| in goroutine \d+)?\s+\S+\.(?:go|s):\d+");
/// A call that a pager or a paste cut off in its arguments.
pub static TRUNCATED_CALL: Pattern = pattern(r"^(\S+\.\S+)\(\{*0x[0-9a-fx?{}_., ]*>?$");
/// A function in an error's stack, which has no arguments.
pub static BARE_FUNCTION: Pattern = pattern(r#"^(?:[\w.-]+: +)?(?:[\w.-]+/\S+|main|runtime)\.[\w(][^\s"]*$"#);
static CLOSURE: Pattern = pattern(r"\.(?:func|gowrap|deferwrap)\d+|\.glob\.|·dwrap·|-fm$|-range\d");
static STANDARD_LIBRARY: Pattern = pattern(concat!(
    r"^(?:archive|bufio|bytes|cmp|compress|container|context|crypto|database|debug|encoding|errors",
    r"|flag|fmt|hash|html|internal|io|iter|log|maps|math|mime|net|os|path|reflect|regexp|runtime|slices|sort|strconv",
    r"|strings|sync|syscall|testing|text|time|unicode|unique)(?:/|\.[^/]*$)"
));
/// Functions that are on the stack only to log or pass on a panic.
static PANIC_HANDLERS: Pattern =
    pattern(r"apimachinery/pkg/util/runtime\.|k8s\.io/klog|golang/glog|go\.uber\.org/zap|sirupsen/logrus|capnslog");
static COMMON_FAULT: Pattern = pattern(concat!(
    r"invalid memory address or nil pointer dereference|(?:index|slice bounds) out of range",
    r"|assignment to entry in nil map|(?:close of|send on) (?:closed|nil) channel"
));
static OTHER_FAULT: Pattern = pattern(
    r#"(?:(?:runtime error|fatal error|interface conversion|reflect|sync): |^SIG[A-Z]+: |^goroutine dump)[^\[(;"]*"#,
);

/// The text from `panic:`, `fatal error:` or a signal name onwards.
pub fn crash_start(text: &str) -> Option<&str> {
    let (before, crash) = text.split_at(CRASH.find(text)?.start());
    // In prose it is quoted as inline code.
    if before.ends_with('`') { crash.split('`').next() } else { Some(crash) }
}

/// The reason of a panic that a handler logged.
pub fn recovered_panic(message: &str) -> Option<&str> {
    let reason = &message[RECOVERED_PANIC.find(message)?.end()..];
    // Kubernetes prints the value as Go syntax, then as text in brackets.
    let as_text = reason.rfind("(runtime error: ").map(|at| reason[at + 1..].trim_end_matches(')'));
    Some(as_text.unwrap_or(reason))
}

/// The state in a goroutine's header, without its duration, and the text after the header.
pub fn goroutine_header(line: &str) -> Option<(&str, &str)> {
    // Fast path for a header as Go prints it.
    if let Some(numbered) = line.strip_prefix("goroutine ")
        && let rest = numbered.trim_start_matches(|digit: char| digit.is_ascii_digit())
        && let Some(state) = rest.strip_prefix(" [").and_then(|rest| rest.strip_suffix("]:"))
        && rest.len() < numbered.len()
        && !state.is_empty()
        && !state.contains(']')
    {
        return Some((state.split(['[', ',']).next()?, ""));
    }
    let header = GOROUTINE.find_in(line)?;
    let state = header.as_str().split(['[', ',', ']']).nth(1)?;
    Some((state, &line[header.end()..]))
}

/// `pkg.(*T).Method` of a line that ends in `pkg.(*T).Method(0x1, {0x2?, ...})`.
pub fn called_function(line: &str) -> Option<&str> {
    let call = line.strip_suffix(')')?;
    let open = memchr::memrchr(b'(', call.as_bytes())?;
    let start = memchr::memrchr2(b' ', b'\t', &call.as_bytes()[..open]).map_or(0, |blank| blank + 1);
    let function = call[start..open].trim_start_matches(['>', '|', '`']);
    let has_only_words = all_bytes(&call[open + 1..], is_in_arguments);
    (has_only_words && !function.is_empty()).then_some(function)
}

/// Half of a dump's lines are checked with this, so it has no branch.
fn is_in_arguments(byte: u8) -> bool {
    let is_digit = (byte.wrapping_sub(b'0') < 10) | (byte.wrapping_sub(b'a') < 6);
    b"x?{}, ._".iter().fold(is_digit, |is_known, mark| is_known | (byte == *mark))
}

/// The function of a `created by` line.
pub fn creator(line: &str) -> Option<&str> {
    const LABEL: &str = "created by ";
    let rest = line.strip_prefix(LABEL).or_else(|| Some(line.split_once(LABEL)?.1))?;
    let (function, after) = rest.split_at(memchr::memchr2(b' ', b'"', rest.as_bytes()).unwrap_or(rest.len()));
    (function.contains('.') && (after.is_empty() || after.starts_with(" in goroutine "))).then_some(function)
}

/// Whether this is the `file.go:12 +0x1d` line under a function.
pub fn is_source_line(line: &str) -> bool {
    let Some(colon) = memchr::memrchr(b':', line.as_bytes()) else { return false };
    let (file, rest) = (&line[..colon], &line.as_bytes()[colon + 1..]);
    let rest = &rest[rest.iter().take_while(|byte| byte.is_ascii_digit()).count()..];
    (file.ends_with(".go") || file.ends_with(".s") || file.ends_with("<autogenerated>"))
        && (rest.is_empty() || rest.starts_with(b" +0x") || rest.starts_with(b" fp="))
}

/// The frames of a traceback whose line breaks were lost, each as `(is a "created by" frame, function)`.
pub fn inline_frames(text: &str) -> impl Iterator<Item = (bool, &str)> {
    FRAME_AND_SOURCE.captures_iter(text).filter_map(|frame| Some((frame.get(1).is_some(), frame.get(2)?.as_str())))
}

/// Function names without the standard library, closure suffixes or repeats, all of which vary with the compiler.
pub fn own_functions<'a>(frames: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut functions: Vec<_> = frames.filter(|frame| !frame.starts_with("created by ")).filter_map(own).collect();
    functions.dedup();
    functions
}

fn own(function: &str) -> Option<&str> {
    // The standard library vendors packages too.
    if function.starts_with("vendor/") || !function.contains('.') {
        return None;
    }
    let function = function.rsplit("/vendor/").next()?;
    (!STANDARD_LIBRARY.is_match(function)).then(|| enclosing_function(function))
}

/// Strips a closure's suffix: its number, and since Go 1.21 the names of the functions inlined around it.
fn enclosing_function(function: &str) -> &str {
    let Some(closure) = CLOSURE.find(function) else { return function };
    let function = &function[..closure.start()];
    let name = function.rfind('/').unwrap_or(0);
    let parts = if function[name..].split('.').nth(1).is_some_and(|part| part.starts_with('(')) { 3 } else { 2 };
    let is_separator = |at: &usize| !function[..*at].ends_with(['[', '.']);
    let end = function[name..].match_indices('.').map(|(at, _)| name + at).filter(is_separator).nth(parts - 1);
    &function[..end.unwrap_or(function.len())]
}

/// The function to blame, without its import path, which differs between releases and mirrors.
pub fn culprit(frames: &[String]) -> &str {
    let functions = || frames.iter().map(|frame| frame.trim_start_matches("created by "));
    // The frames above the last `panic` are deferred handlers.
    let handlers = frames.iter().rposition(|frame| frame == "panic").unwrap_or(0);
    let blamed = functions().skip(handlers).filter_map(own).find(|function| !PANIC_HANDLERS.is_match(function));
    blamed.or_else(|| functions().next()).and_then(|function| function.rsplit('/').next()).unwrap_or_default()
}

/// The generic text of a crash that the Go runtime raised, without the numbers that only some releases print.
pub fn runtime_fault(message: &str) -> Option<&str> {
    [&COMMON_FAULT, &OTHER_FAULT].iter().find_map(|fault| fault.find_in(message)).map(|fault| fault.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn own_functions_are_the_same_from_every_compiler() {
        let old = ["panic", "sort.Slice", "a.io/x/vendor/b.io/y.(*T).Run.func1", "b.io/y.(*T).Run", "main.main"];
        let new = ["internal/sync.(*Mutex).Lock", "b.io/y.(*T).Run.Until.func3", "main.main.gowrap1", "runtime.main"];
        assert_eq!(own_functions(old.into_iter()), ["b.io/y.(*T).Run", "main.main"]);
        assert_eq!(own_functions(new.into_iter()), ["b.io/y.(*T).Run", "main.main"]);
    }
}
