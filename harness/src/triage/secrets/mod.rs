//! Keeping credentials out of everything that is printed or saved.
//!
//! A secret is told by its own look (`shapes`), by the name beside it (`fields`), by the Secret that it stands in
//! (`data`), by the lines before it (`blocks`), or by having been given as one (`known`).

mod blocks;
mod data;
mod fields;
mod json;
mod known;
mod line;
mod names;
mod shapes;
#[cfg(test)]
mod tests;
mod values;

use std::borrow::Cow;
use std::ops::Range;

use blocks::Blocks;
use known::Which;
pub use known::{Secrets, is_given_secret};

pub const SECRET: &str = "<secret>";
const TOKEN: &str = "<token>";

/// Where a secret stands in a text, and what is shown instead.
#[derive(Clone, Debug)]
struct Found {
    range: Range<usize>,
    placeholder: &'static str,
}

impl Found {
    fn secret(range: Range<usize>) -> Self {
        Self { range, placeholder: SECRET }
    }

    fn shifted(self, by: usize) -> Self {
        Self { range: self.range.start + by..self.range.end + by, ..self }
    }
}

/// The text with its tokens, keys and passwords replaced by placeholders.
pub fn mask_secrets(text: &str) -> Cow<'_, str> {
    replaced(text, [by_form(text), known::remembered_in(text, Which::All)].concat())
}

/// For a message that is yet to be recognised. A password that is also a word, such as `kubelet`, stays for now.
pub(super) fn mask_before_triage(text: &str) -> Cow<'_, str> {
    replaced(text, [by_form(text), known::remembered_in(text, Which::Distinctive)].concat())
}

/// The text with a `*` for each byte of a secret, so that offsets into it still hold.
pub fn starred(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for found in [by_form(text), known::remembered_in(text, Which::All)].concat() {
        bytes[found.range].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b'*');
    }
    String::from_utf8(bytes).expect("a secret is made of whole characters")
}

/// Masks a stream a line at a time, and follows the secrets that span lines.
#[derive(Default)]
pub struct LineMasker(Blocks);

impl LineMasker {
    pub fn mask<'a>(&mut self, line: &'a str) -> Cow<'a, str> {
        replaced(line, [within_lines(line), self.0.read(line), known::remembered_in(line, Which::All)].concat())
    }
}

fn by_form(text: &str) -> Vec<Found> {
    let mut found = within_lines(text);
    if text.contains('\n') {
        found.extend(blocks::among_lines(text));
    }
    found
}

fn within_lines(text: &str) -> Vec<Found> {
    let mut found = Vec::new();
    shapes::find(text, &mut found);
    fields::find(text, &mut found);
    data::find_inline(text, &mut found);
    blocks::find_among_escaped_lines(text, &mut found);
    json::keep_within_strings(text, &mut found);
    found
}

/// In order, with each set of overlapping ones made one.
fn merged(mut found: Vec<Found>) -> Vec<Found> {
    found.retain(|found| !found.range.is_empty());
    found.sort_by_key(|found| found.range.start);
    found.dedup_by(|next, earlier| {
        let overlaps = next.range.start < earlier.range.end;
        if overlaps {
            earlier.range.end = earlier.range.end.max(next.range.end);
        }
        overlaps
    });
    found
}

fn replaced(text: &str, found: Vec<Found>) -> Cow<'_, str> {
    if found.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    for Found { range, placeholder } in merged(found) {
        masked.extend([&text[copied..range.start], placeholder]);
        copied = range.end;
    }
    Cow::Owned(masked + &text[copied..])
}
