//! Secrets that only an earlier line shows to be secrets.

use std::ops::Range;

use super::line::{Line, opens_block_scalar, without_header};
use super::names::{self, Holds};
use super::values::{self, Tie, Value};
use super::{Found, data, json};
use crate::triage::pattern::pattern;

pattern!(ESCAPED_BREAK = r"(?:\\+r)?\\+n");
pattern!(
    /// After these, kubeadm prints the certificate key on a line of its own.
    OF_CERTIFICATE_KEY = r"certificate[- ]key|upload-certs"
);
pattern!(KEY_EDGE = r"-----(BEGIN|END) [A-Z ]*PRIVATE KEY");

/// What the lines so far have left open.
#[derive(Default)]
pub struct Blocks {
    awaited: Option<Awaited>,
    data: Option<Data>,
    /// The process that opened them. The lines of others may come between, in a journal.
    speaker: String,
    /// Whether the YAML or JSON object so far has shown `kind: Secret`, and its `apiVersion`.
    is_secret: bool,
    has_version: bool,
    may_show_certificate_key: bool,
}

#[derive(Clone, Copy)]
enum Awaited {
    PrivateKey,
    /// The rest of a string of TOML, up to these quotes.
    LongString(&'static str),
    /// What is indented under `password: |`.
    BlockScalar {
        indent: usize,
    },
    /// The items, or the one value, under `password:`.
    Children {
        indent: usize,
        holds: Holds,
    },
    /// The `value:` under `name: DB_PASSWORD`.
    ValueField(Holds),
    /// The item after `- --password`.
    Argument(Holds),
}

/// The mapping under `data:` or `stringData:`.
struct Data {
    indent: usize,
    /// That of its keys, once one has come.
    key_indent: Option<usize>,
    is_secret: bool,
}

pub fn among_lines(text: &str) -> Vec<Found> {
    among(text, text.match_indices('\n').map(|(at, _)| at..at + 1))
}

/// For a file that is quoted in a log's message or in JSON.
pub fn find_among_escaped_lines(text: &str, found: &mut Vec<Found>) {
    if !text.contains(r"\n") {
        return;
    }
    // The quoted file ends where its string does.
    let closes = |at: &usize| text[at + 1..].chars().next().is_none_or(|next| ",:}] \n".contains(next));
    let mut start = 0;
    for end in json::unescaped_quotes(text).filter(closes).chain([text.len()]) {
        let string = &text[start..end];
        if string.contains(r"\n") {
            let breaks = ESCAPED_BREAK.find_iter(string).map(escaped_break);
            found.extend(among(string, breaks).into_iter().map(|found| found.shifted(start)));
        }
        start = end;
    }
}

/// Each level of quoting doubles a break's backslashes. Any beyond that are the end of the line.
fn escaped_break(found: regex::Match) -> Range<usize> {
    let backslashes = found.len() - 1;
    let start = if found.as_str().contains('r') {
        found.start()
    } else {
        found.end() - 1 - (1 << backslashes.trailing_zeros())
    };
    start..found.end()
}

fn among(text: &str, breaks: impl Iterator<Item = Range<usize>>) -> Vec<Found> {
    let (mut blocks, mut found, mut start) = (Blocks::default(), Vec::new(), 0);
    for line_break in breaks.chain(std::iter::once(text.len()..text.len())) {
        found.extend(blocks.read(&text[start..line_break.start]).into_iter().map(|found| found.shifted(start)));
        start = line_break.end;
    }
    found
}

impl Blocks {
    pub fn read(&mut self, whole: &str) -> Vec<Found> {
        let (speaker, range) = without_header(whole);
        let line = Line::new(whole, range);
        let is_open = self.awaited.is_some() || self.data.is_some();
        if line.body().is_empty() || (is_open && speaker != self.speaker) {
            return Vec::new();
        }
        let mut found = Vec::from_iter(self.read_data(&line));
        found.extend(self.read_awaited(&line));
        if self.may_show_certificate_key
            && line.body().len() == 64
            && line.body().bytes().all(|it| it.is_ascii_hexdigit())
        {
            found.push(line.start..line.end);
        }
        self.notice_openings(&line);
        if self.awaited.is_some() || self.data.is_some() {
            speaker.clone_into(&mut self.speaker);
        }
        found.into_iter().filter(|range| !values::is_stand_in(&whole[range.clone()])).map(Found::secret).collect()
    }

    fn read_data(&mut self, line: &Line) -> Option<Range<usize>> {
        self.data.take_if(|data| line.indent <= data.indent);
        let data = self.data.as_mut()?;
        let is_key = line.indent <= *data.key_indent.get_or_insert(line.indent);
        let value = if is_key { line.scalar(line.field()?.1)? } else { line.start..line.end };
        data::is_secret(&line.whole[value.clone()], data.is_secret).then_some(value)
    }

    fn read_awaited(&mut self, line: &Line) -> Option<Range<usize>> {
        let awaited = self.awaited.take()?;
        let secret =
            |holds, tie, at| line.scalar(at).filter(|value| values::is_secret(holds, tie, &line.whole[value.clone()]));
        let (goes_on, found) = match awaited {
            // An encrypted key has headers.
            Awaited::PrivateKey if matches!(line.field(), Some(("Proc-Type" | "DEK-Info", _))) => (true, None),
            Awaited::PrivateKey => {
                let body = line.scalar(line.start).filter(|it| !line.whole[it.clone()].contains([' ', '-']));
                (body.is_some(), body)
            }
            Awaited::LongString(quotes) => {
                let length = line.body().trim_end_matches(['"', '\'', '\\']).len();
                (!line.body().replace('\\', "").contains(quotes), Some(line.start..line.start + length))
            }
            Awaited::BlockScalar { indent } => {
                (line.indent > indent, (line.indent > indent).then_some(line.start..line.end))
            }
            Awaited::Children { indent, holds } if line.indent > indent && line.field().is_none() => {
                (true, secret(holds, Tie::Assignment, line.start))
            }
            Awaited::Children { .. } => (false, None),
            Awaited::ValueField(holds) => match line.field() {
                Some(("value", at)) if opens_block_scalar(&line.whole[at..line.end]) => {
                    self.awaited = Some(Awaited::BlockScalar { indent: line.indent });
                    return None;
                }
                Some(("value", at)) => (false, secret(holds, Tie::Assignment, at)),
                _ => (false, None),
            },
            Awaited::Argument(holds) => {
                let value = Some(Value::at(&line.whole[..line.end], line.start, b"").range);
                let value = value.filter(|value| values::is_secret(holds, Tie::Argument, &line.whole[value.clone()]));
                (false, value.filter(|value| !line.whole[value.clone()].starts_with('-') && line.field().is_none()))
            }
        };
        self.awaited = goes_on.then_some(awaited);
        found
    }

    fn notice_openings(&mut self, line: &Line) {
        let body = line.body();
        self.may_show_certificate_key = self.may_show_certificate_key || OF_CERTIFICATE_KEY.is_match(body);
        if let Some(edge) = KEY_EDGE.find_iter(body).last() {
            self.awaited = edge.as_str().contains("BEGIN").then_some(Awaited::PrivateKey);
        } else if matches!(self.awaited, Some(Awaited::BlockScalar { .. } | Awaited::LongString(_))) {
            // Their lines are a value, whatever they look like.
        } else if let Some((key, at)) = line.field() {
            self.notice_field(line, key, at);
        } else if body == "---" {
            (self.is_secret, self.has_version) = (false, false);
        } else if let Some(flag) = line.last_flag() {
            self.awaited = names::in_text(flag).map(Awaited::Argument);
        }
    }

    fn notice_field(&mut self, line: &Line, key: &str, at: usize) {
        let (indent, rest) = (line.indent, &line.whole[at..line.end]);
        let value = || line.scalar(at).map_or("", |value| &line.whole[value]);
        match key {
            "apiVersion" if self.data.is_none() => {
                // A second one begins the next object.
                self.is_secret &= !self.has_version;
                self.has_version = true;
            }
            "kind" if self.data.is_none() => self.is_secret = value() == "Secret",
            "data" | "stringData" if matches!(rest, "" | "{") && self.data.as_ref().is_none_or(|it| !it.is_secret) => {
                self.data = Some(Data { indent, key_indent: None, is_secret: self.is_secret || key == "stringData" });
            }
            "name" => self.awaited = names::in_text(value()).map(Awaited::ValueField),
            // With a capital it is a prompt.
            _ if matches!(rest, "" | "[") && key != "Password" => {
                self.awaited = names::in_text(key).map(|holds| Awaited::Children { indent, holds });
            }
            _ if opens_block_scalar(rest) => {
                self.awaited = names::in_text(key).map(|_| Awaited::BlockScalar { indent });
            }
            _ => {
                let quotes =
                    [r#"""""#, "'''"].into_iter().find(|quotes| rest.len() < 16 && rest.replace('\\', "") == *quotes);
                self.awaited =
                    self.awaited.or(quotes.filter(|_| names::in_text(key).is_some()).map(Awaited::LongString));
            }
        }
    }
}
