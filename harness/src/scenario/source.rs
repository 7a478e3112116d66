//! The text of a file, and places in it.

use std::borrow::Borrow;
use std::fs::File;
use std::io::{self, Read};
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, hash};

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use super::Problem;

const LARGEST_FILE: u64 = 16 << 20;

#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
}

impl Source {
    /// Reads a file however it was saved: UTF-8 or UTF-16, with or without a BOM, with any line ending.
    pub fn read(path: &Path) -> Result<Arc<Self>, Problem> {
        let bytes = read_bounded(path)
            .map_err(|error| Problem::unplaced(format!("cannot read {}: {error}", path.display())))?;
        let unmarked = match bytes.as_slice() {
            [0, _, ..] => UTF_16BE,
            [_, 0, ..] => UTF_16LE,
            _ => UTF_8,
        };
        let (text, encoding, malformed) = unmarked.decode(&bytes);
        let source = Self::new(path, text.replace("\r\n", "\n").replace('\r', "\n"));
        match source.text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
            Some(at) => Err(source
                .span(at..at)
                .mistake(format!("this is not {} text", encoding.name()))
                .help("save the file as UTF-8")),
            None => Ok(source),
        }
    }

    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into() })
    }

    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        Span { source: Arc::clone(self), range }
    }
}

fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(io::Error::other(format!("it is larger than {} MiB", LARGEST_FILE >> 20)));
    }
    Ok(bytes)
}

#[derive(Clone)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Span {
    pub fn mistake(&self, message: impl Into<String>) -> Problem {
        Problem::unplaced(message).at(self)
    }

    pub fn warning(&self, message: impl Into<String>) -> Problem {
        self.mistake(message).into_warning()
    }

    /// The part of this span that reads `part`, or all of it if none does.
    pub fn narrowed_to(&self, part: &str) -> Self {
        match self.source.text[self.range.clone()].find(part).map(|at| self.range.start + at) {
            Some(start) => self.source.span(start..start + part.len()),
            None => self.clone(),
        }
    }

    /// The line on which this span starts.
    pub fn line(&self) -> Range<usize> {
        let (before, after) = self.source.text.split_at(self.range.start);
        before.rfind('\n').map_or(0, |at| at + 1)..before.len() + after.find('\n').unwrap_or(after.len())
    }
}

/// `file:line:column`.
impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let before = &self.source.text[..self.range.start];
        let (line, column) = (before.matches('\n').count(), before[self.line().start..].chars().count());
        write!(f, "{}:{}:{}", self.source.path.display(), line + 1, column + 1)
    }
}

/// A value as it was typed, and where. It compares as its text alone.
#[derive(Clone, Debug)]
pub struct Text {
    pub value: String,
    pub span: Span,
}

impl Text {
    /// Text from the command line, which a mistake can point at as it does into a file.
    pub fn argument(flag: &str, value: &str) -> Self {
        Self { value: value.to_owned(), span: Source::new(flag, value).span(0..value.len()) }
    }

    pub fn as_str(&self) -> &str {
        &self.value
    }

    pub fn mistake(&self, message: impl Into<String>) -> Problem {
        self.span.mistake(message)
    }

    pub fn warning(&self, message: impl Into<String>) -> Problem {
        self.span.warning(message)
    }

    /// The mistake of naming a `what` that is none of the `known` ones.
    pub fn unknown<'a>(&self, what: &str, known: impl IntoIterator<Item = &'a str>) -> Problem {
        // Such a character may look just like the right one, or like nothing.
        let odd = self.chars().find(|c| !c.is_ascii()).map(|c| format!(", which holds U+{:04X}", u32::from(c)));
        self.mistake(format!("unknown {what} `{self}`{}", odd.unwrap_or_default())).suggest(self, known)
    }

    /// Whether it was written in quotes, and so can only be text.
    pub fn is_quoted(&self) -> bool {
        self.span.source.text[self.span.range.clone()].starts_with(['"', '\''])
    }

    /// This text as a path, which is relative to the file that it stands in.
    pub fn path(&self) -> PathBuf {
        self.span.source.path.parent().unwrap_or(Path::new("")).join(&self.value)
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.value
    }
}

impl Borrow<str> for Text {
    fn borrow(&self) -> &str {
        &self.value
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Eq for Text {}

impl hash::Hash for Text {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        self.value.hash(state);
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}
