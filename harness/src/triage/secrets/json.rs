//! Keeping a line of JSON JSON, whatever its strings seem to begin.

use std::ops::Range;

use super::Found;

/// Ends each secret with the string that it begins in, if the line ends with a JSON object.
pub fn keep_within_strings(line: &str, found: &mut Vec<Found>) {
    let is_candidate = !found.is_empty() && line.ends_with('}') && !line.contains('\n');
    let Some(strings) = line.find("{\"").filter(|_| is_candidate).and_then(|start| strings(line, start)) else {
        return;
    };
    found.retain_mut(|Found { range, .. }| {
        match strings[..strings.partition_point(|string| string.start <= range.start)].last() {
            Some(string) if range.start <= string.end => range.end = range.end.min(string.end),
            // Between strings, only a number can be a secret.
            Some(_) => return line[range.clone()].starts_with(char::is_alphanumeric),
            None => {}
        }
        true
    });
}

/// What is between each pair of quotes. `None` if one is left open.
fn strings(line: &str, start: usize) -> Option<Vec<Range<usize>>> {
    let quotes: Vec<_> = unescaped_quotes(line).filter(|at| *at > start).collect();
    let (pairs, odd) = quotes.as_chunks();
    odd.is_empty().then(|| pairs.iter().map(|[opening, closing]| opening + 1..*closing).collect())
}

pub fn unescaped_quotes(text: &str) -> impl Iterator<Item = usize> {
    let backslashes = |at: usize| at - text[..at].trim_end_matches('\\').len();
    text.match_indices('"').map(|(at, _)| at).filter(move |at| backslashes(*at) % 2 == 0)
}
