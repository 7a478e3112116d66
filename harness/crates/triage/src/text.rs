//! Makes untrusted text safe to print.

use std::borrow::Cow;

use crate::pattern::{Pattern, pattern};

static UNPRINTABLE: Pattern = pattern(concat!(
    r"(?:\x1b\[|\x{9b})[0-?]*[ -/]*[@-~]",
    r"|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)",
    r"|\x1b[ -/]*[0-~]",
    r"|[\x00-\x08\x0b-\x1f\x7f-\x{9f}]",
    // Invisible, or able to reorder what a terminal shows.
    r"|[\x{61c}\x{200b}\x{200e}\x{200f}\x{2028}-\x{202e}\x{2060}\x{2066}-\x{2069}\x{feff}]"
));

/// The text without control characters and escape sequences. Tabs and newlines stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    if is_plain_ascii(text) { Cow::Borrowed(text) } else { UNPRINTABLE.replace_all(text, "") }
}

/// [`printable`], with typographic spaces and quotes replaced by ASCII ones.
pub fn sanitise(text: &str) -> Cow<'_, str> {
    if is_plain_ascii(text) {
        return Cow::Borrowed(text);
    }
    let plain = |character| match character {
        '\u{a0}' | '\u{2002}'..='\u{200a}' | '\u{202f}' | '\u{3000}' => ' ',
        '“' | '”' => '"',
        '‘' | '’' => '\'',
        other => other,
    };
    printable(text).chars().map(plain).collect()
}

fn is_plain_ascii(text: &str) -> bool {
    all_bytes(text, |byte| (b' '..=b'~').contains(&byte) | (byte == b'\t') | (byte == b'\n'))
}

/// `all`, for tests that run on every line. If the test has no branch, the compiler vectorises each chunk.
pub fn all_bytes(text: &str, test: impl Fn(u8) -> bool) -> bool {
    let passes = |chunk: &[u8; 16]| chunk.iter().fold(true, |all, byte| all & test(*byte));
    match text.as_bytes().last_chunk() {
        // It overlaps the others, so that no bytes are left to test one by one.
        Some(last) => passes(last) && text.as_bytes().as_chunks().0.iter().all(passes),
        None => text.bytes().all(&test),
    }
}

/// Cuts the text to `limit` bytes by dropping its middle, because a Go error ends with its root cause.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    const GAP: &str = " … ";
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    let half = (limit - GAP.len()) / 2;
    let (head, tail) = (text.floor_char_boundary(half), text.ceil_char_boundary(text.len() - half));
    Cow::Owned([&text[..head], GAP, &text[tail..]].concat())
}

/// At most the first `limit` bytes, cut at a character boundary.
pub fn truncate(text: &str, limit: usize) -> &str {
    &text[..text.floor_char_boundary(limit)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printable_drops_whole_escape_sequences_and_keeps_layout() {
        assert_eq!(printable("\x1b[1;31mred\x1b[0m\t\x1b]0;title\x07é\r\n\u{202e}\x08"), "red\té\n");
    }

    #[test]
    fn a_control_character_is_dropped_wherever_it_is() {
        for (before, after) in itertools::iproduct!(0..40, 0..20) {
            let text = format!("{}\x07{}", "a".repeat(before), "a".repeat(after));
            assert_eq!(sanitise(&text), "a".repeat(before + after));
        }
    }

    #[test]
    fn shortening_keeps_both_ends() {
        assert_eq!(shorten("first éééééééééé last", 15), "first …  last");
    }
}
