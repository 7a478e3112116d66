//! Extracts logs from string literals, as JSON, Ansible and Go's `%q` write them.

use crate::pattern::{Pattern, pattern};

static ESCAPE: Pattern = pattern(r"\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)");
/// A field or an array item of JSON that may hold a program's output.
static OUTPUT_FIELD: Pattern = pattern(
    r#""(?:log|MESSAGE|msg|message|(?:module_)?std(?:err|out)(?:_lines)?|output)": ?\[?"|^"[^"]* (?:[^"\\]|\\.)*",?$"#,
);

static FAILED_TASK: Pattern = pattern(r"fatal: \[[^\]]*\]: FAILED! => ");
static KILLED_TASK: Pattern = pattern(r#""rc": (?:(124|137|143)|-9)\b"#);

/// The contents of the literal that the text starts with, and what follows it. An unclosed one runs to the end.
pub fn quoted(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('"')?;
    Some(unescaped_quotes(inner).next().map_or((inner, ""), |end| (&inner[..end], &inner[end + 1..])))
}

/// The offsets of the double quotes that no backslash escapes.
pub fn unescaped_quotes(text: &str) -> impl Iterator<Item = usize> {
    let is_escaped = |at: usize| text[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1;
    memchr::memchr_iter(b'"', text.as_bytes()).filter(move |at| !is_escaped(*at))
}

pub fn has_open_quote(text: &str) -> bool {
    unescaped_quotes(text).count() % 2 == 1
}

/// Undoes one level of escaping. Unlike a JSON parser, it accepts text that was truncated or edited.
pub fn unescape(text: &str) -> String {
    let (mut plain, mut copied) = (String::with_capacity(text.len()), 0);
    for escape in ESCAPE.find_iter(text) {
        plain.push_str(&text[copied..escape.start()]);
        copied = escape.end();
        match &escape.as_str()[1..] {
            "n" => plain.push('\n'),
            "t" => plain.push('\t'),
            "r" => {}
            itself @ ("\"" | "'" | "\\" | "/") => plain.push_str(itself),
            code => match code.get(1..).and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?)) {
                Some(character) => plain.push(character),
                None => plain.push_str(escape.as_str()),
            },
        }
    }
    plain + &text[copied..]
}

/// The unescaped output of a program, if the line contains any.
pub fn embedded_output(line: &str) -> Option<String> {
    let line_break = line.find("\\n");
    if line_break.is_some_and(|at| !has_open_quote(&line[..at])) && !OUTPUT_FIELD.is_match(line) {
        return Some(unescape(line));
    }
    // One line of output, quoted within a message, is part of that message.
    let is_quotation = line_break.is_some_and(|at| line[at + 2..].starts_with('"') && !line[at + 2..].contains("\\n"));
    if (line_break.is_none() || is_quotation) && !OUTPUT_FIELD.is_match(line) {
        return None;
    }
    let mut output = String::new();
    // If the line starts inside a literal its quotes pair up wrongly, so start at the first output field.
    let field = OUTPUT_FIELD.find(line).map_or(0, |field| field.start());
    let mut rest = if has_open_quote(&line[..field]) { &line[field..] } else { line };
    // Ansible prints each stream twice: whole, and as an array of lines.
    let has_whole_streams = line.contains("\"stderr\":");
    let mut in_repeat = false;
    while let Some((literal, after)) = rest.find('"').and_then(|at| quoted(&rest[at..])) {
        if after.starts_with(':') && !literal.contains(' ') {
            in_repeat = literal == "cmd" || has_whole_streams && literal.ends_with("_lines");
        } else if !in_repeat && (literal.contains(' ') || literal.contains("\\n")) {
            output.push_str(unescape(literal).trim_end_matches('\n'));
            output.push('\n');
        }
        rest = after;
    }
    // A task that ran no program has only its `msg`, which may have no error words. Repeat it with the heading.
    if let Some(heading) = FAILED_TASK.find(line).filter(|_| !line.contains("stderr") && !line.contains("stdout")) {
        let first_words = output.lines().next().unwrap_or_default().to_owned();
        output.extend([heading.as_str(), &first_words, "\n"]);
    }
    // A killed program prints nothing, so report its exit status.
    match KILLED_TASK.captures(line).map(|task| task.get(1)) {
        Some(Some(status)) => output.extend(["exit status ", status.as_str(), "\n"]),
        Some(None) => output.push_str("signal: killed\n"),
        None => {}
    }
    Some(output)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_each_stream_of_an_ansible_result_once() {
        let result =
            r#"fatal: [n1]: FAILED! => {"rc": 1, "stderr": "a \"b\"\nc d", "stderr_lines": ["a \"b\"", "c d"]}"#;
        assert_eq!(embedded_output(result).unwrap(), "a \"b\"\nc d\n");
    }

    #[test]
    fn a_failed_task_with_only_a_message_is_still_a_failure() {
        let found = crate::read_log("", r#"fatal: [n1]: FAILED! => {"changed": false, "msg": "the widget is blue"}"#);
        assert!(found.decisive().unwrap().message.contains("the widget is blue"));
    }

    #[test]
    fn takes_a_result_whose_start_was_cut_off() {
        assert_eq!(embedded_output(r#"dget"], "rc": 1, "stderr": "a \"b\"\nc d"}"#).unwrap(), "a \"b\"\nc d\n");
    }

    #[test]
    fn leaves_one_quoted_line_in_its_message() {
        assert_eq!(embedded_output(r#"cannot turn: output "no widget\n", status 1"#), None);
    }

    #[test]
    fn takes_a_literal_that_was_cut_off() {
        assert_eq!(embedded_output(r#"output: "one\n\ttwo \u00e9 thr"#).unwrap(), "one\n\ttwo é thr\n");
    }
}
