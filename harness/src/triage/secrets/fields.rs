//! Secrets that stand beside their name, in any syntax: `password = "x"`, `--token x`, `{Password:x}`.

use super::Found;
use super::names::{self, Holds, is_name_byte};
use super::values::{self, Quote, Tie, Value, after_blanks};
use crate::triage::pattern::pattern;

pattern!(
    /// What follows the name in `{name: DB_PASSWORD, value: x}`.
    VALUE_FIELD = r#"^,? *\\*"?[Vv]alue\\*"?: *"#
);
pattern!(SCHEME = r"^(?i:bearer|basic|token|negotiate|ntlm) +");
pattern!(COLOUR = r"^\x1b\[[\d;]*m");
pattern!(
    /// More of a sentence, and not the next field.
    MORE_WORDS = r#"^,? +(?:[A-Za-z']+(?:[ .,]|$)|["/\d\\])"#
);
pattern!(STATUS_OR_PLACE = r"^(?:\d{1,3}|\d+:\d+)$");

pub fn find(text: &str, found: &mut Vec<Found>) {
    let bytes = text.as_bytes();
    let mut read = 0;
    for stem in names::stems(text) {
        if stem.start() < read {
            continue;
        }
        let lead = bytes[read..stem.start()].iter().rev().take_while(|byte| is_name_byte(**byte)).count();
        let mut start = stem.start() - lead;
        read = stem.end() + bytes[stem.end()..].iter().take_while(|byte| is_name_byte(**byte)).count();
        // The letter of an escaped line break or tab.
        start += usize::from(lead > 0 && text[..start].ends_with('\\'));
        if let Some(holds) = names::in_text(&text[start..read]).filter(|_| !text[..read].ends_with('.')) {
            let field = Field { text, before: &text[..start], name: &text[start..read], holds };
            let known = found.len();
            field.read(read, found);
            // A name within a secret names nothing further.
            read = found[known..].last().map_or(read, |last| last.range.end);
        }
    }
}

struct Field<'a> {
    text: &'a str,
    before: &'a str,
    name: &'a str,
    holds: Holds,
}

impl Field<'_> {
    fn read(&self, name_end: usize, found: &mut Vec<Found>) {
        let text = self.text;
        let name_end = name_end + COLOUR.find(&text[name_end..]).map_or(0, |colour| colour.end());
        let name_quote = Quote::at(text, name_end);
        let Some((tie, at)) = self.tie(name_end + name_quote.map_or(0, Quote::width), name_quote) else { return };
        if text[at..].starts_with('[') && !values::is_stand_in(&text[at..]) {
            return self.read_list(at + 1, found);
        }
        if name_quote.is_none() && self.closes_a_quotation(at) {
            return;
        }
        // As Markdown quotes it.
        let at = at + usize::from(text[at..].starts_with('`') && !self.before.ends_with('`'));
        let is_in_query = self.before.ends_with(['?', '&']);
        let mut value = self.value_at(at, if is_in_query { b"&" } else { b"" });
        let tie = match tie {
            Tie::Colon if value.is_quoted => Tie::Assignment,
            Tie::Space if value.is_quoted && self.holds == Holds::Password && !self.is_mention(&value) => Tie::Argument,
            Tie::Colon if self.is_yaml_key(&value) => {
                value.range.end = if self.holds == Holds::Password { end_of_scalar(text, &value) } else { value.end };
                Tie::Assignment
            }
            tie => tie,
        };
        if !value.is_quoted && self.is_prose(tie, &value) {
            return;
        }
        if values::is_secret(self.holds, tie, &text[value.range.clone()]) {
            // A number of JSON must become a string.
            let is_number = !value.is_quoted && text[value.range.clone()].parse::<f64>().is_ok();
            let placeholder = match name_quote.filter(|_| is_number).map(|quote| quote.backslashes) {
                Some(0) => r#""<secret>""#,
                Some(1) => r#"\"<secret>\""#,
                _ => self.holds.placeholder(),
            };
            found.push(Found { range: value.range, placeholder });
        }
    }

    /// How the value is tied to the name that ends at `end`, and where it begins.
    fn tie(&self, end: usize, name_quote: Option<Quote>) -> Option<(Tie, usize)> {
        let text = self.text;
        let at = after_blanks(text, end);
        let is_flag = self.name.starts_with('-');
        // `/etc/passwd: no such file`, `registry/auth:v2`, `system:auth:x`
        let is_part = name_quote.is_none() && self.before.ends_with(['/', ':', '@']);
        if let Some(field) = VALUE_FIELD.find(&text[end..]) {
            return Some((Tie::Assignment, end + field.end()));
        }
        match text.as_bytes()[at..] {
            [b'=' | b':', b'=', ..] | [b':', b':' | b'/', b'/', ..] => None,
            [b'=', b'>', ..] => Some((Tie::Assignment, after_blanks(text, at + 2))),
            // `PASSWORD= command` sets it to nothing.
            [b'=', ..] => Some((Tie::Assignment, if at > end { after_blanks(text, at + 1) } else { at + 1 })),
            [b':', ..] if is_part => None,
            [b':', ..] if name_quote.is_some() && Quote::at(text, after_blanks(text, at + 1)).is_some() => {
                Some((Tie::Assignment, after_blanks(text, at + 1)))
            }
            [b':', b' ' | b'\t', ..] => Some((Tie::Colon, after_blanks(text, at + 1))),
            // Go prints a struct so.
            [b':', ..] if self.holds == Holds::Password || self.name.starts_with(char::is_uppercase) => {
                Some((Tie::Assignment, at + 1))
            }
            [b':', ..] => Some((Tie::Colon, at + 1)),
            // In a list of arguments.
            [b',', ..] if is_flag => Some((Tie::Argument, after_blanks(text, at + 1))),
            [b'%', b'3', b'D' | b'd', ..] => Some((Tie::Assignment, at + 3)),
            [b'i', b's', b' ', ..] if at > end && !is_flag => Some((Tie::Space, at + 3)),
            [_, ..] if at > end && is_flag => Some((Tie::Argument, at)),
            [_, ..] if at > end && name_quote.is_none() && !is_part => Some((Tie::Space, at)),
            _ => None,
        }
    }

    /// The quote that ends a prompt, as in `echo 'Password: '; read`, opens no value.
    fn closes_a_quotation(&self, at: usize) -> bool {
        Quote::at(self.text, at).is_some_and(|quote| {
            let next = self.text[at + quote.width()..].chars().next();
            next.is_none_or(|next| " ,;:)]}>|&\n\\\"'".contains(next)) && quote.is_open_before(self.text, at)
        })
    }

    fn value_at(&self, at: usize, stops: &[u8]) -> Value {
        let mut value = Value::at(self.text, at, stops);
        let scheme = SCHEME.find(&self.text[value.range.start..]).filter(|_| self.name_takes_a_scheme());
        match scheme.map(|scheme| value.range.start + scheme.end()) {
            Some(start) if value.is_quoted => value.range.start = start,
            Some(start) => value = Value { is_quoted: true, ..Value::at(self.text, start, stops) },
            None => {}
        }
        value
    }

    fn name_takes_a_scheme(&self) -> bool {
        self.name.to_ascii_lowercase().ends_with("authorization")
    }

    fn read_list(&self, mut at: usize, found: &mut Vec<Found>) {
        const MOST_ITEMS: usize = 256;
        let mut items = Vec::new();
        while items.len() < MOST_ITEMS && !self.closes_a_quotation(after_blanks(self.text, at)) {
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
        let secrets = secrets.filter(|range| values::is_secret(self.holds, Tie::Assignment, &self.text[range.clone()]));
        found.extend(secrets.map(|range| Found { range, placeholder: self.holds.placeholder() }));
    }

    /// Whether the name begins its line as a key does. A prompt has a capital, and a program's own name no indent.
    fn is_yaml_key(&self, value: &Value) -> bool {
        let lead = self.before.trim_end_matches([' ', '-']);
        let is_first = lead.is_empty() || lead.ends_with(['\n', '$']) || lead.ends_with(r"\n");
        let is_indented = lead.len() + 1 < self.before.len();
        let is_program = self.name.ends_with("passwd") || self.name == "sshpass";
        let is_alone = || end_of_scalar(self.text, value) == value.range.end;
        let may_have_spaces = self.holds == Holds::Password && (is_indented || !is_program);
        let is_message = !is_indented && values::is_ordinary(&self.text[value.range.clone()]);
        is_first && !self.name.starts_with(char::is_uppercase) && (is_alone() || may_have_spaces) && !is_message
    }

    /// Whether an unquoted value is the start of a message, of another flag, or of a nested structure.
    fn is_prose(&self, tie: Tie, value: &Value) -> bool {
        let word = &self.text[value.range.clone()];
        let is_after_colon = self.text[..value.range.start].trim_end().ends_with(':');
        match tie {
            _ if word.starts_with(['{', '&', '(']) && is_after_colon => true,
            // A choice in a regular expression.
            _ if word.starts_with('|') => true,
            _ if STATUS_OR_PLACE.is_match(word) && is_after_colon => true,
            Tie::Assignment => false,
            Tie::Argument | Tie::Space => word.starts_with(['-', '<', '(']) || word.ends_with(':'),
            Tie::Colon => {
                let goes_on = values::is_word(word) && MORE_WORDS.is_match(&self.text[value.end..]);
                goes_on || word.ends_with(':') || word.starts_with("--") || values::is_location(word)
            }
        }
    }

    /// As in `password "ann" not found`, where what is quoted is whose it is.
    fn is_mention(&self, value: &Value) -> bool {
        self.text[value.end..].starts_with(" not found")
    }
}

/// A plain scalar of YAML may hold spaces.
fn end_of_scalar(text: &str, value: &Value) -> usize {
    let rest = &text[value.range.end..];
    let line = &rest[..rest.find(['\n', '"', '\\']).unwrap_or(rest.len())];
    let scalar = line.split(" #").next().unwrap_or_default();
    value.range.end + if scalar.starts_with(' ') { scalar.trim_end().len() } else { 0 }
}
