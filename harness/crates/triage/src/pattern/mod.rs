//! Regular expressions that are compiled on first use, with ASCII character classes.
//!
//! Hundreds are tried on each message, and hardly any match. So a `sketch` of the message is first compared with the
//! `needs` of each pattern, and only those that pass are compiled and run.

mod needs;
mod sketch;
mod table;

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::OnceLock;

use needs::Needs;
use regex::{Match, Regex, Replacer};
use sketch::Sketch;
pub use table::PatternTable;

pub struct Pattern {
    text: Cow<'static, str>,
    needs: OnceLock<Needs>,
    compiled: OnceLock<Regex>,
}

pub const fn pattern(text: &'static str) -> Pattern {
    Pattern::new(Cow::Borrowed(text))
}

impl Pattern {
    pub const fn new(text: Cow<'static, str>) -> Self {
        Self { text, needs: OnceLock::new(), compiled: OnceLock::new() }
    }

    /// The regular expression, unless the text cannot match it. This pays where several are tried on one text.
    pub fn for_text(&self, text: &str) -> Option<&Regex> {
        Sketch::with(text, |sketch| self.needs().are_met(sketch)).then(|| &**self)
    }

    /// `is_match`, by way of [`Self::for_text`].
    pub fn is_in(&self, text: &str) -> bool {
        self.for_text(text).is_some_and(|regex| regex.is_match(text))
    }

    /// `find`, by way of [`Self::for_text`].
    pub fn find_in<'a>(&self, text: &'a str) -> Option<Match<'a>> {
        self.for_text(text)?.find(text)
    }

    /// `replace_all`, by way of [`Self::for_text`].
    pub fn rewrite<'a>(&self, text: &'a str, replacement: impl Replacer) -> Cow<'a, str> {
        self.for_text(text).map_or(Cow::Borrowed(text), |regex| regex.replace_all(text, replacement))
    }

    fn needs(&self) -> &Needs {
        self.needs.get_or_init(|| Needs::of(&regex_syntax::parse(&ascii_classes(&self.text)).unwrap_or_else(wrong)))
    }
}

impl Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        self.compiled.get_or_init(|| compile(&self.text))
    }
}

pub fn compile(pattern: &str) -> Regex {
    Regex::new(&ascii_classes(pattern)).unwrap_or_else(wrong)
}

fn wrong<T>(error: impl std::error::Error) -> T {
    panic!("a built-in pattern is wrong: {error}")
}

/// Unicode classes are slow to compile, and a Unicode `\b` takes the search off its fast engine.
fn ascii_classes(pattern: &str) -> String {
    [(r"\d", "[0-9]"), (r"\w", "[0-9A-Za-z_]"), (r"\b", r"(?-u:\b)"), (r"\s", "[[:space:]]"), (r"\S", "[^[:space:]]")]
        .iter()
        .fold(pattern.to_owned(), |pattern, (class, ascii)| pattern.replace(class, ascii))
}
