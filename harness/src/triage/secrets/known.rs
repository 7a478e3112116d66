//! Values that are known to be secrets, and are masked wherever they show.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{OnceLock, PoisonError, RwLock};

use aho_corasick::AhoCorasick;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::names::{self, Holds};
use super::values::{self, Tie};
use super::{Found, TOKEN, by_form, merged, replaced};

/// A shorter value would be found all over any log.
const SHORTEST: usize = 4;
/// A shorter one is masked only where it stands as a whole word.
const SHORTEST_WITHIN_A_WORD: usize = 8;

/// Those of every scenario that this process has planned, since any line that it prints may quote them.
static REMEMBERED: RwLock<Secrets> = RwLock::new(Secrets::new());

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Which {
    All,
    /// Those that no message holds by chance, as it may a word or a number.
    Distinctive,
}

#[derive(Default)]
pub struct Secrets {
    /// Each value, in each way that a log may spell it.
    spellings: BTreeSet<String>,
    searcher: OnceLock<AhoCorasick>,
}

/// Whether the whole of a value that a scenario or `--set` gives to this name is a secret.
pub fn is_given_secret(name: &str, value: &str) -> bool {
    match names::of_variable(name) {
        None => false,
        Some(Holds::Password) => !values::is_ordinary(value),
        // A flag, such as `--token=x` under `token`, is searched like any other text.
        Some(_) if value.starts_with("--") && !value.starts_with("-----") => false,
        Some(Holds::Token) => !values::is_ordinary(value) && !values::is_location(value),
        Some(holds) => values::is_secret(holds, Tie::Assignment, value),
    }
}

impl Secrets {
    const fn new() -> Self {
        Self { spellings: BTreeSet::new(), searcher: OnceLock::new() }
    }

    pub fn add(&mut self, value: &str) {
        let value = value.trim();
        // A log has a value of several lines one line at a time.
        let lines = value.lines().map(str::trim).filter(|line| line.len() >= SHORTEST_WITHIN_A_WORD);
        let is_framing = |line: &&str| line.starts_with("-----") || line.ends_with([':', '{']);
        self.spellings.extend(lines.filter(|line| !is_framing(line)).map(str::to_owned));
        if value.len() >= SHORTEST {
            self.spellings.extend(spellings(value));
        }
        self.searcher.take();
    }

    /// Adds those that their name or their look gives away, since they may show again without either.
    pub fn add_those_in(&mut self, text: &str) {
        for Found { range, placeholder } in merged(by_form(text)) {
            // A token that is cut short opens nothing, and is what the message that quotes it is about.
            let shortest = if placeholder == TOKEN { 16 } else { 6 };
            let value = &text[range];
            if value.len() >= shortest && is_distinctive(value) && !values::is_location(value) && !value.contains("${{")
            {
                self.add(value);
            }
        }
    }

    /// From now on these are masked in all that this process prints or saves.
    pub fn remember(&self) {
        if self.spellings.is_empty() {
            return;
        }
        let mut remembered = REMEMBERED.write().unwrap_or_else(PoisonError::into_inner);
        if !self.spellings.is_subset(&remembered.spellings) {
            remembered.spellings.extend(self.spellings.iter().cloned());
            remembered.searcher.take();
        }
    }

    /// Like [`super::mask_secrets`], but the same whichever other scenarios are run.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        replaced(text, [by_form(text), self.find(text, Which::All)].concat())
    }

    /// Where [`Self::mask`] would put its placeholders, in order.
    pub fn places(&self, text: &str) -> Vec<Range<usize>> {
        merged([by_form(text), self.find(text, Which::All)].concat()).into_iter().map(|found| found.range).collect()
    }

    fn find(&self, text: &str, which: Which) -> Vec<Found> {
        if self.spellings.is_empty() {
            return Vec::new();
        }
        let searcher = self.searcher.get_or_init(|| AhoCorasick::new(&self.spellings).expect("they fit in memory"));
        let stands = |range: &Range<usize>| {
            let (before, value, after) = (&text[..range.start], &text[range.clone()], &text[range.end..]);
            let is_joined = (before.ends_with(char::is_alphanumeric) && !before.ends_with(r"\n"))
                || after.starts_with(char::is_alphanumeric);
            let is_placeholder = before.ends_with('<') && after.starts_with('>') && values::is_word(value);
            let stands_out =
                if is_distinctive(value) { value.len() >= 6 } else { value.len() >= SHORTEST_WITHIN_A_WORD };
            (which == Which::All || is_distinctive(value)) && (stands_out || !is_joined) && !is_placeholder
        };
        searcher.find_overlapping_iter(text).map(|found| found.range()).filter(stands).map(Found::secret).collect()
    }
}

pub(super) fn remembered_in(text: &str, which: Which) -> Vec<Found> {
    REMEMBERED.read().unwrap_or_else(PoisonError::into_inner).find(text, which)
}

fn is_distinctive(value: &str) -> bool {
    let has_letter = value.contains(char::is_alphabetic);
    values::is_generated(value) || (has_letter && !value.split([' ', ':', '/', '_']).all(values::is_word))
}

/// As it is, as JSON, the shell, YAML and URLs escape it, and as base64.
fn spellings(value: &str) -> Vec<String> {
    let escaped = |text: &str| text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('\t', r"\t");
    let in_url = value.bytes().map(|byte| match byte {
        _ if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    });
    let mut spellings = vec![
        value.to_owned(),
        value.split_whitespace().collect::<Vec<_>>().join(" "),
        escaped(value),
        escaped(&escaped(value)),
        escaped(value).replace('&', r"\u0026").replace('<', r"\u003c").replace('>', r"\u003e"),
        value.replace('\'', r"'\''"),
        value.replace('\'', "''"),
        in_url.collect(),
        BASE64_STANDARD.encode(value),
        BASE64_STANDARD.encode(format!("{value}\n")),
    ];
    // Within longer base64, as of `user:password`, it reads in one of three ways. Its ends mix with its neighbours.
    let rests = (0..3).map(|skipped| &value.as_bytes()[skipped..]);
    let middles = rests.map(|rest| BASE64_STANDARD.encode(&rest[..rest.len() / 3 * 3]));
    spellings.extend(middles.filter(|middle| middle.len() >= SHORTEST_WITHIN_A_WORD));
    spellings
}
