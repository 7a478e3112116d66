//! Parses the `key="value"` and JSON fields of a structured record, which may be truncated.

use super::escapes::{self, unescape};
use crate::pattern::{Pattern, pattern};

static KEY: Pattern = pattern(r#"(?:^|\s)[\w.]+=|[{,] ?"[\w.]+": ?"#);
static AFTER_VALUE: Pattern = pattern(r#"^(?:$| +[\w.]+=|, ?"[\w.-]+":|\}$)"#);

/// A record's body as one sentence: its message, then the error that it carries.
pub fn message(body: &str) -> String {
    let mut all = fields(body).peekable();
    let first = all.peek().map(|field| field.start);
    let error = error_in(all).filter(|error| *error != "<nil>");
    let summary = match (quoted(body), first) {
        (Some((summary, rest)), _) if rest.is_empty() || error.is_some() => summary,
        (Some((summary, rest)), Some(_)) => return format!("{}{rest}", unescape(summary)),
        (_, Some(0)) => value(body, "msg").or_else(|| value(body, "message")).unwrap_or(body),
        // zap's console form has the logger and the caller first, between tabs.
        (_, Some(first)) if error.is_some() => body[..first].trim_end().rsplit('\t').next().unwrap_or_default(),
        _ => return body.to_owned(),
    };
    match error {
        Some(error) if summary != body => {
            format!("{}: {}", unescape(summary).trim_end_matches([':', '.']), unescape(error))
        }
        _ => unescape(summary),
    }
}

/// The first `err`, or else the first `error`, or else the first `panic`.
fn error_in<'a>(fields: impl Iterator<Item = Field<'a>>) -> Option<&'a str> {
    let (mut error, mut panic) = (None, None);
    for Field { key, value, .. } in fields {
        match key {
            "err" => return Some(value),
            "error" => error = error.or(Some(value)),
            "panic" => panic = panic.or(Some(value)),
            _ => {}
        }
    }
    error.or(panic)
}

/// A structured klog body without the fields after its error, unless those include [`identifying_fields`].
pub fn up_to_error(body: &str) -> &str {
    static IDENTIFYING_KEY: Pattern = pattern(r" (?:status|statusCode|code|path|file)=");
    let rest = quoted(body).and_then(|(_, fields)| quoted(fields.strip_prefix(" err=")?));
    rest.filter(|(_, rest)| !IDENTIFYING_KEY.is_match(rest)).map_or(body, |(_, rest)| &body[..body.len() - rest.len()])
}

/// The keys and values of the fields that give a status code or a file.
pub fn identifying_fields(body: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_identifying = |field: &Field| match field.key {
        "status" | "statusCode" | "code" => field.value.starts_with(|first: char| first.is_ascii_digit()),
        "path" | "file" => field.value.starts_with('/') && !field.value.contains(".go:"),
        _ => false,
    };
    static ANY_KEY: Pattern = pattern(r#"(?:status|[Cc]ode|path|file)[="]"#);
    ANY_KEY
        .is_match(body)
        .then(|| fields(body))
        .into_iter()
        .flatten()
        .filter(is_identifying)
        .map(|field| (field.key, field.value))
}

/// The value of a field, still escaped.
pub fn value<'a>(body: &'a str, key: &str) -> Option<&'a str> {
    fields(body).find(|field| field.key == key).map(|field| field.value)
}

/// Like [`escapes::quoted`], but tolerates inner quotes whose backslashes were lost in pasting.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let (value, rest) = escapes::quoted(text)?;
    let opens_a_quotation = value.ends_with([' ', '=', '[', '(', '{', ':', '\\'])
        && rest.starts_with(|next: char| next.is_alphanumeric() || "/\"<[".contains(next));
    if !opens_a_quotation {
        return Some((value, rest));
    }
    let inner = &text[1..];
    // Inner quotes come in pairs, so only every second quote can close the value.
    let end = inner.match_indices('"').step_by(2).map(|(at, _)| at).find(|at| AFTER_VALUE.is_match(&inner[at + 1..]));
    Some(end.map_or((inner.trim_end_matches('"'), ""), |end| (&inner[..end], &inner[end + 1..])))
}

struct Field<'a> {
    start: usize,
    key: &'a str,
    value: &'a str,
}

fn fields(body: &str) -> impl Iterator<Item = Field<'_>> {
    let has_keys = body.contains('=') || body.contains("\":");
    let mut position = if has_keys { quoted(body).map_or(0, |(_, rest)| body.len() - rest.len()) } else { body.len() };
    std::iter::from_fn(move || {
        let found = KEY.find_at(body, position)?;
        let key = found.as_str().trim_matches(|edge: char| !edge.is_ascii_alphanumeric() && !matches!(edge, '_' | '.'));
        let (start, rest) = (found.start(), &body[found.end()..]);
        // klog puts a multi-line value between `<` and `>`.
        let block = || rest.strip_prefix("< ").map(|block| block.rsplit_once(" >").unwrap_or((block, "")));
        let bare = || rest.split_at(rest.find([' ', ',']).unwrap_or(rest.len()));
        let (value, rest) = quoted(rest).or_else(block).unwrap_or_else(bare);
        position = body.len() - rest.len();
        Some(Field { start, key, value })
    })
}
