//! Patterns, each with a value, that are all tried on a text.

use std::borrow::Cow;

use super::Pattern;
use super::sketch::{Probe, Sketch};

pub struct PatternTable<T> {
    rows: Vec<(Pattern, T)>,
    /// Each row's rarest need, with its index. They are side by side because every text is checked against them all.
    probes: Vec<(Probe, usize)>,
    /// The rows that need nothing.
    unconditional: Vec<usize>,
}

impl<T> PatternTable<T> {
    pub fn new(rows: impl IntoIterator<Item = (impl Into<Cow<'static, str>>, T)>) -> Self {
        let rows: Vec<_> = rows.into_iter().map(|(text, value)| (Pattern::new(text.into()), value)).collect();
        let (mut probes, mut unconditional) = (Vec::new(), Vec::new());
        for (index, (pattern, _)) in rows.iter().enumerate() {
            match pattern.needs().rarest() {
                Some(rarest) => probes.extend(rarest.iter().map(|probe| (*probe, index))),
                None => unconditional.push(index),
            }
        }
        Self { rows, probes, unconditional }
    }

    /// The rows that match, in order.
    pub fn matching<'a>(&self, text: &'a str) -> impl Iterator<Item = &(Pattern, T)> + use<'_, 'a, T> {
        self.candidates(text).filter(|(pattern, _)| pattern.is_match(text))
    }

    /// The rows that may match, in order.
    pub fn candidates(&self, text: &str) -> impl Iterator<Item = &(Pattern, T)> + use<'_, T> {
        let mut indices = self.unconditional.clone();
        Sketch::with(text, |sketch| {
            let mut last = usize::MAX;
            for (_, index) in self.probes.iter().filter(|(probe, _)| sketch.has(probe)) {
                if std::mem::replace(&mut last, *index) != *index && self.rows[*index].0.needs().are_met(sketch) {
                    indices.push(*index);
                }
            }
        });
        indices.sort_unstable();
        indices.into_iter().map(|index| &self.rows[index])
    }
}

impl PatternTable<&str> {
    /// Replaces the matches of each pattern that matches the text as given with its value, in order.
    pub fn rewrite<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut rewritten = Cow::Borrowed(text);
        for (pattern, replacement) in self.candidates(text) {
            if (matches!(rewritten, Cow::Borrowed(_)) || pattern.is_match(text))
                && let Cow::Owned(next) = pattern.replace_all(&rewritten, *replacement)
            {
                rewritten = Cow::Owned(next);
            }
        }
        rewritten
    }
}
