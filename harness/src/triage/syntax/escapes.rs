//! Logs inside string literals, as JSON, Ansible and Go's `%q` write them.

use crate::triage::pattern::pattern;

pattern!(ESCAPE = r"\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)");
pattern!(
    /// A field or an array item of JSON that may hold a program's output.
    OUTPUT_FIELD = r#""(?:log|MESSAGE|msg|message|(?:module_)?std(?:err|out)(?:_lines)?|output)": ?\[?"|^"[^"]* (?:[^"\\]|\\.)*",?$"#
);

pattern!(FAILED_TASK = r"fatal: \[[^\]]*\]: FAILED! => ");
pattern!(KILLED_TASK = r#""rc": (?:(124|137|143)|-9)\b"#);

/// The contents of the literal that the text starts with, and what follows it. An unclosed one runs to the end.
pub fn quoted(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('"')?;
    Some(closing_quote(inner).map_or((inner, ""), |end| (&inner[..end], &inner[end + 1..])))
}

fn closing_quote(text: &str) -> Option<usize> {
    let is_escaped = |at: usize| text[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1;
    memchr::memchr_iter(b'"', text.as_bytes()).find(|at| !is_escaped(*at))
}

pub fn has_open_quote(mut text: &str) -> bool {
    let mut open = false;
    while let Some(at) = closing_quote(text) {
        (open, text) = (!open, &text[at + 1..]);
    }
    open
}

/// Undoes one level of escaping. Unlike a JSON parser, it takes text that was cut or edited.
pub fn unescape(text: &str) -> String {
    let plain = |escape: &regex::Captures| match &escape[0][1..] {
        "n" => "\n".to_owned(),
        "t" => "\t".to_owned(),
        "r" => String::new(),
        itself @ ("\"" | "'" | "\\" | "/") => itself.to_owned(),
        code => {
            let character = code.get(1..).and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?));
            character.map_or_else(|| escape[0].to_owned(), String::from)
        }
    };
    ESCAPE.replace_all(text, plain).into_owned()
}

/// The output that a line carries in escaped form, if it does.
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
    // A line that begins within a literal has its quotes the wrong way round.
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
    // A task that ran no program has only its message to show, which need not sound like a failure.
    if let Some(heading) = FAILED_TASK.find(line).filter(|_| !line.contains("stderr") && !line.contains("stdout")) {
        let first_words = output.lines().next().unwrap_or_default().to_owned();
        output.extend([heading.as_str(), &first_words, "\n"]);
    }
    // A program that was killed has printed nothing about it.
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
        let found =
            crate::triage::read_log("", r#"fatal: [n1]: FAILED! => {"changed": false, "msg": "the widget is blue"}"#);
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
