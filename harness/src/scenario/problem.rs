//! Mistakes and warnings, each pointing at its place and saying what would mend it.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use indexmap::IndexMap;
use miette::{Diagnostic, LabeledSpan, MietteError, MietteSpanContents, Severity, SourceSpan, SpanContents};

use super::{Source, Span};
use crate::triage::secrets::{Secrets, starred};

/// Lines longer than this are not quoted: they would bury the message.
const LONGEST_QUOTED_LINE: usize = 1000;

#[derive(Clone, Debug)]
pub struct Problem {
    severity: Severity,
    message: String,
    help: Option<String>,
    span: Option<Span>,
    /// The file as it is quoted, with stars for its secrets.
    starred: OnceLock<Arc<Source>>,
}

impl Problem {
    /// A mistake that has no place in a file.
    pub fn unplaced(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), help: None, span: None, starred: OnceLock::new() }
    }

    /// Gives the problem a place, unless it has one.
    pub fn at(self, span: &Span) -> Self {
        Self { span: self.span.or_else(|| Some(span.clone())), ..self }
    }

    pub fn into_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    /// Continues the message.
    pub fn adding(self, words: &str) -> Self {
        Self { message: self.message + words, ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Offers the one of `known` that `typed` was likely meant to be, or else all of them.
    pub fn suggest<'a>(self, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<_> = known.into_iter().collect();
        match likely(typed, known.iter().copied()) {
            Some(meant) => self.help(format!("did you mean `{meant}`?")),
            None if known.is_empty() => self,
            None => self.help(format!("use one of: {}", known.join(", "))),
        }
    }

    fn quoted(&self) -> Option<&Span> {
        self.span.as_ref().filter(|span| !span.source.text.is_empty() && span.line().len() <= LONGEST_QUOTED_LINE)
    }
}

/// The one of `known` that is a slip of the fingers away from `typed`.
pub fn likely<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let letters = |word: &str| word.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    let typed = letters(typed);
    let scored = known.into_iter().map(|word| (strsim::osa_distance(&typed, &letters(word)), word));
    let (distance, word) = scored.min_by_key(|(distance, _)| *distance)?;
    (distance <= (typed.len().max(word.len()) / 3).clamp(1, 3)).then_some(word)
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A quotation is headed by its place.
        if let (Some(span), None) = (&self.span, self.quoted()) {
            write!(f, "{span:?}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

impl Diagnostic for Problem {
    fn severity(&self) -> Option<Severity> {
        Some(self.severity)
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(self.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn miette::SourceCode> {
        let source = &self.quoted()?.source;
        Some(&**self.starred.get_or_init(|| without_secrets(source)))
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let span = self.quoted()?;
        let first_line = span.range.start..span.range.end.min(span.line().end);
        Some(Box::new(std::iter::once(LabeledSpan::underline(first_line))))
    }
}

/// The last one is kept, since a file's problems come together and it may be large.
fn without_secrets(source: &Arc<Source>) -> Arc<Source> {
    static LAST: Mutex<Option<[Arc<Source>; 2]>> = Mutex::new(None);
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    last.take_if(|[of, _]| !Arc::ptr_eq(of, source));
    let [_, masked] = last.get_or_insert_with(|| {
        // The file may be too broken to be planned, which is when its secrets are otherwise learnt.
        let mut secrets = Secrets::default();
        secrets.add_those_in(&source.text);
        secrets.remember();
        [Arc::clone(source), Source::new(&source.path, starred(&source.text))]
    });
    Arc::clone(masked)
}

impl miette::SourceCode for Source {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        before: usize,
        after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let found = self.text.read_span(span, before, after)?;
        // miette counts a column in bytes, and editors in characters.
        let start = found.span().offset();
        let column = self.text.get(start - found.column()..start).map_or(found.column(), |lead| lead.chars().count());
        let (name, lines) = (self.path.display().to_string(), found.line_count());
        Ok(Box::new(MietteSpanContents::new_named(name, found.data(), *found.span(), found.line(), column, lines)))
    }
}

/// Gathers problems, so that one run shows them all. One that recurs in every cell of a matrix is kept once.
#[derive(Debug, Default)]
pub struct Problems(IndexMap<(String, Option<Place>), Problem>);

type Place = (std::path::PathBuf, usize);

impl Problems {
    pub fn add(&mut self, problem: Problem) {
        let place = problem.span.as_ref().map(|span| (span.source.path.clone(), span.range.start));
        self.0.entry((problem.message.clone(), place)).or_insert(problem);
    }

    /// Notes the problem, if there is one, and carries on without the value.
    pub fn keep<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.add(problem)).ok()
    }

    /// Reads a value that may be absent.
    pub fn optional<W, T>(&mut self, written: &Option<W>, read: impl FnOnce(&W) -> Result<T, Problem>) -> Option<T> {
        self.keep(read(written.as_ref()?))
    }

    /// What `work` makes, unless it notes a mistake on the way.
    pub fn unless_mistaken<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut own = Self::default();
        let made = work(&mut own).filter(|_| !own.has_mistakes());
        self.extend(own);
        made
    }

    pub fn extend(&mut self, others: Self) {
        others.0.into_values().for_each(|problem| self.add(problem));
    }

    pub fn has_mistakes(&self) -> bool {
        self.0.values().any(|problem| problem.severity == Severity::Error)
    }

    /// The warnings, or the mistakes if there are any, in the order in which they stand in the files.
    pub fn finish(mut self) -> Result<Vec<miette::Report>, Error> {
        self.0.sort_by(|(_, one), _, (_, other), _| one.cmp(other));
        let (mistakes, warnings): (Vec<_>, _) =
            self.0.into_values().partition(|problem| problem.severity == Severity::Error);
        if mistakes.is_empty() {
            Ok(warnings.into_iter().map(miette::Report::new).collect())
        } else {
            Err(mistakes.into())
        }
    }
}

/// Everything that is wrong with some scenario files.
#[derive(Debug, thiserror::Error, Diagnostic)]
pub enum Error {
    #[error(transparent)]
    #[diagnostic(transparent)]
    One(Problem),
    #[error("found {} mistakes", .0.len())]
    Several(#[related] Vec<Problem>),
}

impl From<Vec<Problem>> for Error {
    fn from(mut mistakes: Vec<Problem>) -> Self {
        if mistakes.len() == 1 { Self::One(mistakes.remove(0)) } else { Self::Several(mistakes) }
    }
}
