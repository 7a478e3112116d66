//! Finds the values in the data of a Kubernetes Secret, whose keys can have any name.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::span::Span;
use super::values::{self, Value, after_blanks};
use crate::pattern::{Pattern, pattern};

/// As JSON, as YAML whose line breaks are lost, as Go prints it, or on `kubectl create secret`'s command line.
static OPENING: Pattern =
    pattern(r#"(?:(?:\b|\\n)[dD]ata|[sS]tringData)\\*"?: *(?:\{|map\[string\][\w\[\]]+\{|map\[| )|\bcreate secret "#);
static KEY: Pattern = pattern(r#"^[ ,]*\\*["']?([\w.-]+)\\*["']?: *"#);
static KIND: Pattern = pattern(r#"(?:\b|\\n)kind\\*"?: *\\*"?Secret(?:List)?\b|\bSecret\{"#);
static LITERAL: Pattern = pattern(r#"--from-literal[= ](\\*["'])?[\w.-]+="#);

/// kubectl prints `data` before `kind`, so any base64 value is treated as secret even if the kind is unknown.
pub fn is_secret(value: &str, is_in_a_secret: bool) -> bool {
    let is_text = |bytes: Vec<u8>| bytes.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    let is_encoded = || {
        value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
            && !values::LOCATION.is_match(value)
            && (values::is_generated(value) || BASE64_STANDARD.decode(value).is_ok_and(is_text))
    };
    !values::is_placeholder(value) && value != "null" && (is_in_a_secret || is_encoded())
}

/// Finds Secret data that is written on one line.
pub fn find_inline(text: &str, found: &mut Vec<Span>) {
    let Some(openings) = OPENING.for_text(text) else { return };
    let (mut has_kind, mut read) = (None, 0);
    while let Some(opening) = openings.find_at(text, read) {
        read = if opening.as_str().starts_with("create") {
            read_literals(text, opening.end(), found)
        } else {
            let is_in_a_secret =
                opening.as_str().contains("ringData") || *has_kind.get_or_insert_with(|| KIND.is_match(text));
            read_entries(text, opening.end(), is_in_a_secret, found)
        };
    }
}

/// Returns where the entries end.
fn read_entries(text: &str, mut at: usize, is_in_a_secret: bool, found: &mut Vec<Span>) -> usize {
    let is_enclosed = !text[..at].ends_with(' ');
    while let Some(key) = KEY.captures(&text[at..]) {
        if !is_enclosed && ["apiVersion", "kind", "metadata", "type"].contains(&&key[1]) {
            break;
        }
        let start = after_blanks(text, at + key.get_match().end());
        if let Some(bytes) = text[start..].strip_prefix('[') {
            // Go prints bytes as numbers.
            let length = bytes.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b' ').count();
            if !bytes[length..].starts_with(']') || !bytes[..length].contains(' ') {
                break;
            }
            found.push(Span::secret(start + 1..start + 1 + length));
            at = start + length + 2;
            continue;
        }
        let value = Value::at(text, start, b",}");
        let contents = &text[value.range.clone()];
        // An unquoted JSON value is a number, a boolean or a structure, and a Secret's data has none of those.
        if !value.is_quoted && (contents.starts_with('{') || key[0].contains('"')) {
            break;
        }
        at = value.end;
        if is_secret(contents, is_in_a_secret) {
            found.push(Span::secret(value.range));
        }
    }
    at
}

/// Returns where the command ends.
fn read_literals(text: &str, start: usize, found: &mut Vec<Span>) -> usize {
    let mut line_ends = text[start..].match_indices('\n').map(|(at, _)| start + at);
    let end = line_ends.find(|at| !text[..*at].ends_with('\\')).unwrap_or(text.len());
    for literal in LITERAL.captures_iter(&text[start..end]) {
        let at = start + literal.get_match().end();
        let quoted = literal.get(1).map(|quote| Value::at(text, start + quote.start(), b""));
        let range = quoted
            .filter(|value| value.is_quoted)
            .map_or_else(|| Value::at(text, at, b"").range, |value| at..value.range.end);
        found.extend(is_secret(&text[range.clone()], true).then(|| Span::secret(range)));
    }
    end
}
