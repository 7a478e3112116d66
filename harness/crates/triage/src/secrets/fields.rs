//! Finds secrets next to their name, in any syntax: `password = "x"`, `--token x`, `{Password:x}`.

use super::names::{self, SecretKind, is_name_byte};
use super::span::Span;
use super::values::{self, Quote, Separator, Value, after_blanks};
use crate::pattern::{Pattern, pattern};

/// What follows the name in `{name: DB_PASSWORD, value: x}`.
static VALUE_FIELD: Pattern = pattern(r#"^,? *\\*"?[Vv]alue\\*"?: *"#);
static SCHEME: Pattern = pattern(r"^(?i:bearer|basic|token|negotiate|ntlm) +");
static COLOUR: Pattern = pattern(r"^\x1b\[[\d;]*m");
/// Text that continues a sentence, rather than starting the next field.
static MORE_WORDS: Pattern = pattern(r#"^,? +(?:[A-Za-z']+(?:[ .,]|$)|["/\d\\])"#);
static STATUS_OR_POSITION: Pattern = pattern(r"^(?:\d{1,3}|\d+:\d+)$");

pub fn find(text: &str, found: &mut Vec<Span>) {
    let Some(stems) = names::STEM.for_text(text) else { return };
    let bytes = text.as_bytes();
    let mut read = 0;
    for stem in stems.find_iter(text) {
        if stem.start() < read {
            continue;
        }
        let lead = bytes[read..stem.start()].iter().rev().take_while(|byte| is_name_byte(**byte)).count();
        let mut start = stem.start() - lead;
        read = stem.end() + bytes[stem.end()..].iter().take_while(|byte| is_name_byte(**byte)).count();
        // Skip the letter of an escaped `\n` or `\t` before the name.
        start += usize::from(lead > 0 && text[..start].ends_with('\\'));
        if let Some(kind) = names::in_text(&text[start..read]).filter(|_| !text[..read].ends_with('.')) {
            let field = Field { text, before: &text[..start], name: &text[start..read], kind };
            let known = found.len();
            field.read(read, found);
            // Do not look for more names inside the secret.
            read = found[known..].last().map_or(read, |last| last.range.end);
        }
    }
}

struct Field<'a> {
    text: &'a str,
    before: &'a str,
    name: &'a str,
    kind: SecretKind,
}

impl Field<'_> {
    fn read(&self, name_end: usize, found: &mut Vec<Span>) {
        let text = self.text;
        let name_end = name_end + COLOUR.find(&text[name_end..]).map_or(0, |colour| colour.end());
        let name_quote = Quote::at(text, name_end);
        let Some((separator, at)) = self.separator(name_end + name_quote.map_or(0, Quote::width), name_quote) else {
            return;
        };
        if text[at..].starts_with('[') && !values::is_placeholder(&text[at..]) {
            return self.read_list(at + 1, found);
        }
        if name_quote.is_none() && self.closes_a_quotation(at) {
            return;
        }
        // Skip the backtick of Markdown inline code.
        let at = at + usize::from(text[at..].starts_with('`') && !self.before.ends_with('`'));
        let is_in_query = self.before.ends_with(['?', '&']);
        let mut value = self.value_at(at, if is_in_query { b"&" } else { b"" });
        // In `password "ann" not found`, the quoted word is the user and not the password.
        let is_user_name = text[value.end..].starts_with(" not found");
        let separator = match separator {
            Separator::Colon if value.is_quoted => Separator::Assignment,
            Separator::Space if value.is_quoted && self.kind == SecretKind::Password && !is_user_name => {
                Separator::Argument
            }
            Separator::Colon if self.is_yaml_key(&value) => {
                value.range.end =
                    if self.kind == SecretKind::Password { end_of_scalar(text, &value) } else { value.end };
                Separator::Assignment
            }
            separator => separator,
        };
        if !value.is_quoted && self.is_prose(separator, &value) {
            return;
        }
        if values::is_secret(self.kind, separator, &text[value.range.clone()]) {
            // In JSON, a number's placeholder needs quotes.
            let is_number = !value.is_quoted && text[value.range.clone()].parse::<f64>().is_ok();
            let placeholder = match name_quote.filter(|_| is_number).map(|quote| quote.backslashes) {
                Some(0) => r#""<secret>""#,
                Some(1) => r#"\"<secret>\""#,
                _ => self.kind.placeholder(),
            };
            found.push(Span { range: value.range, placeholder });
        }
    }

    /// The separator after the name that ends at `end`, and the offset of the value.
    fn separator(&self, end: usize, name_quote: Option<Quote>) -> Option<(Separator, usize)> {
        let text = self.text;
        let at = after_blanks(text, end);
        let is_flag = self.name.starts_with('-');
        // `/etc/passwd: no such file`, `registry/auth:v2`, `system:auth:x`
        let is_part = name_quote.is_none() && self.before.ends_with(['/', ':', '@']);
        if let Some(field) = VALUE_FIELD.find(&text[end..]) {
            return Some((Separator::Assignment, end + field.end()));
        }
        match text.as_bytes()[at..] {
            [b'=' | b':', b'=', ..] | [b':', b':' | b'/', b'/', ..] => None,
            [b'=', b'>', ..] => Some((Separator::Assignment, after_blanks(text, at + 2))),
            // `PASSWORD= command` sets it to nothing.
            [b'=', ..] => Some((Separator::Assignment, if at > end { after_blanks(text, at + 1) } else { at + 1 })),
            [b':', ..] if is_part => None,
            [b':', ..] if name_quote.is_some() && Quote::at(text, after_blanks(text, at + 1)).is_some() => {
                Some((Separator::Assignment, after_blanks(text, at + 1)))
            }
            [b':', b' ' | b'\t', ..] => Some((Separator::Colon, after_blanks(text, at + 1))),
            // `{Password:x}`, as Go prints a struct.
            [b':', ..] if self.kind == SecretKind::Password || self.name.starts_with(char::is_uppercase) => {
                Some((Separator::Assignment, at + 1))
            }
            [b':', ..] => Some((Separator::Colon, at + 1)),
            // In a list of arguments.
            [b',', ..] if is_flag => Some((Separator::Argument, after_blanks(text, at + 1))),
            [b'%', b'3', b'D' | b'd', ..] => Some((Separator::Assignment, at + 3)),
            [b'i', b's', b' ', ..] if at > end && !is_flag => Some((Separator::Space, at + 3)),
            [_, ..] if at > end && is_flag => Some((Separator::Argument, at)),
            [_, ..] if at > end && name_quote.is_none() && !is_part => Some((Separator::Space, at)),
            _ => None,
        }
    }

    /// Whether the quote at `at` closes a string, as in `echo 'Password: '; read`, rather than opening a value.
    fn closes_a_quotation(&self, at: usize) -> bool {
        Quote::at(self.text, at).is_some_and(|quote| {
            let next = self.text[at + quote.width()..].chars().next();
            next.is_none_or(|next| " ,;:)]}>|&\n\\\"'".contains(next)) && quote.is_open_before(self.text, at)
        })
    }

    fn value_at(&self, at: usize, stops: &[u8]) -> Value {
        let mut value = Value::at(self.text, at, stops);
        let is_authorization = || self.name.to_ascii_lowercase().ends_with("authorization");
        let scheme = SCHEME.find(&self.text[value.range.start..]).filter(|_| is_authorization());
        match scheme.map(|scheme| value.range.start + scheme.end()) {
            Some(start) if value.is_quoted => value.range.start = start,
            Some(start) => value = Value { is_quoted: true, ..Value::at(self.text, start, stops) },
            None => {}
        }
        value
    }

    fn read_list(&self, mut at: usize, found: &mut Vec<Span>) {
        const MAX_ITEMS: usize = 256;
        let mut items = Vec::new();
        while items.len() < MAX_ITEMS && !self.closes_a_quotation(after_blanks(self.text, at)) {
            let item = self.value_at(after_blanks(self.text, at), b",]");
            at = after_blanks(self.text, item.end);
            at += usize::from(self.text[at..].starts_with(','));
            if item.end == item.range.start {
                break;
            }
            items.push(item);
        }
        // kubeadm and Go put sentences in brackets too.
        let is_sentence = items.len() > 1 && !items[0].is_quoted && self.text[items[0].end..].starts_with(' ');
        if is_sentence && !self.text[items[0].range.clone()].bytes().all(|byte| byte.is_ascii_digit()) {
            return;
        }
        let secrets = items.into_iter().map(|item| item.range);
        let secrets =
            secrets.filter(|range| values::is_secret(self.kind, Separator::Assignment, &self.text[range.clone()]));
        found.extend(secrets.map(|range| Span { range, placeholder: self.kind.placeholder() }));
    }

    /// Whether the name is a YAML key. A capitalised name is a prompt, and an unindented `passwd:` is that program.
    fn is_yaml_key(&self, value: &Value) -> bool {
        let lead = self.before.trim_end_matches([' ', '-']);
        let is_first = lead.is_empty() || lead.ends_with(['\n', '$']) || lead.ends_with(r"\n");
        let is_indented = lead.len() + 1 < self.before.len();
        let is_program = self.name.ends_with("passwd") || self.name == "sshpass";
        let is_alone = || end_of_scalar(self.text, value) == value.range.end;
        let may_have_spaces = self.kind == SecretKind::Password && (is_indented || !is_program);
        let is_message = !is_indented && values::is_ordinary(&self.text[value.range.clone()]);
        is_first && !self.name.starts_with(char::is_uppercase) && (is_alone() || may_have_spaces) && !is_message
    }

    /// Whether an unquoted value is the start of a message, of another flag, or of a nested structure.
    fn is_prose(&self, separator: Separator, value: &Value) -> bool {
        let word = &self.text[value.range.clone()];
        let is_after_colon = self.text[..value.range.start].trim_end().ends_with(':');
        match separator {
            _ if word.starts_with(['{', '&', '(']) && is_after_colon => true,
            // An alternative in a regular expression.
            _ if word.starts_with('|') => true,
            _ if STATUS_OR_POSITION.is_match(word) && is_after_colon => true,
            Separator::Assignment => false,
            Separator::Argument | Separator::Space => word.starts_with(['-', '<', '(']) || word.ends_with(':'),
            Separator::Colon => {
                let continues = values::is_word(word) && MORE_WORDS.is_match(&self.text[value.end..]);
                continues || word.ends_with(':') || word.starts_with("--") || values::LOCATION.is_match(word)
            }
        }
    }
}

/// The end of a plain YAML scalar, which may contain spaces.
fn end_of_scalar(text: &str, value: &Value) -> usize {
    let rest = &text[value.range.end..];
    let line = &rest[..rest.find(['\n', '"', '\\']).unwrap_or(rest.len())];
    let scalar = line.split(" #").next().unwrap_or_default();
    value.range.end + if scalar.starts_with(' ') { scalar.trim_end().len() } else { 0 }
}
