//! What is known about particular messages, read from the files under `causes/`.

use std::sync::{LazyLock, OnceLock};

use regex::{Regex, RegexSet};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use super::pattern::{compile, compile_set};

static CAUSES: LazyLock<Table<Cause>> = LazyLock::new(|| Table::read(include_str!("../../causes/known.yaml")));
static SYMPTOMS: LazyLock<Table<Symptom>> = LazyLock::new(|| Table::read(include_str!("../../causes/symptoms.yaml")));
static NOISE: LazyLock<Table<Noise>> = LazyLock::new(|| Table::read(include_str!("../../causes/noise.yaml")));

/// A failure that has been understood before.
#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Cause {
    pub id: String,
    pub explanation: String,
    pub fix: String,
    /// A public report or page about it.
    pub source: String,
    /// The scenario that reproduces it, as a path in this repository.
    pub scenario: Option<String>,
    /// The one that does so on a published node image, if that is another.
    #[serde(skip_serializing)]
    pub published_scenario: Option<String>,
    /// The [detail](super::Failure::detail) of the failure in that scenario, where a draft may swap in another.
    #[serde(skip_serializing)]
    pub scenario_detail: Option<String>,
    /// That scenario's steps work only on its own release, so a draft does not take the report's.
    #[serde(default, skip_serializing)]
    pub(crate) scenario_keeps_image: bool,
    /// Who says it, for a log that does not tell.
    #[serde(skip_serializing)]
    pub component: Option<String>,
    #[serde(skip_serializing)]
    matches: Vec<String>,
    /// Text that one of the crash's frames must have.
    #[serde(skip_serializing)]
    frame: Option<String>,
}

/// A message that reports the effect of a failure somewhere else.
#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Symptom {
    pub id: String,
    pub meaning: String,
    /// The log to ask the reporter for.
    pub ask_for: String,
    /// The components whose failure would show this way. Empty where any might.
    #[serde(default, skip_serializing)]
    pub suspects: Vec<String>,
    /// Unrelated failures end in these words, so they do not make two messages the same.
    #[serde(default, skip_serializing)]
    pub(super) generic: bool,
    /// A daemon that dies with these words has logged the cause just before.
    #[serde(default, skip_serializing)]
    pub(super) fatal: bool,
    /// The command had no chance to say more, so this weighs as much as a symptom that is not generic.
    #[serde(default, skip_serializing)]
    pub(super) killed: bool,
    #[serde(skip_serializing)]
    matches: Vec<String>,
}

/// Messages that healthy clusters log too.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Noise {
    normal: Normal,
    /// Though never worth showing at first, it is a failure if it does not clear.
    #[serde(default)]
    must_clear: bool,
    matches: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Normal {
    Always,
    /// Until the cluster is up.
    AtFirst,
    /// Until the cluster is up, even as last words.
    AtFirstEvenIfFatal,
    /// If the same program comes up afterwards. Otherwise it keeps its full weight.
    IfOvercome,
}

impl Cause {
    /// The part of a normalised message by which this cause is known.
    pub fn telltale<'a>(&self, message: &'a str) -> Option<&'a str> {
        self.matches.iter().find_map(|pattern| compile(pattern).find(message)).map(|found| found.as_str())
    }

    pub fn all() -> &'static [Cause] {
        &CAUSES.entries
    }
}

impl Symptom {
    /// Lower for a symptom that says more.
    pub(super) fn vagueness(&self) -> usize {
        SYMPTOMS.entries.iter().take_while(|symptom| symptom.id != self.id).count()
    }
}

/// The cause of a normalised message, and what its pattern captured: the details that tell two such failures apart.
pub fn cause_of(message: &str, frames: &[String]) -> Option<(&'static Cause, String)> {
    let has_frame = |wanted: &String| frames.iter().any(|frame| frame.contains(wanted));
    let (cause, pattern) = CAUSES.matching(message).find(|(cause, _)| cause.frame.as_ref().is_none_or(has_frame))?;
    Some((cause, pattern.detail(message)))
}

/// The symptom that a normalised message is, and what its pattern captured.
pub fn symptom_of(message: &str) -> Option<(&'static Symptom, String)> {
    SYMPTOMS.matching(message).next().map(|(symptom, pattern)| (symptom, pattern.detail(message)))
}

/// What a stored result says of a cause or a symptom, whose texts may have been improved since.
#[derive(Deserialize)]
struct Stored {
    id: String,
}

pub fn known_cause<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<&'static Cause>, D::Error> {
    let stored = Option::<Stored>::deserialize(deserializer)?;
    Ok(stored.and_then(|stored| CAUSES.entries.iter().find(|cause| cause.id == stored.id)))
}

pub fn known_symptom<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<&'static Symptom>, D::Error> {
    let stored = Option::<Stored>::deserialize(deserializer)?;
    Ok(stored.and_then(|stored| SYMPTOMS.entries.iter().find(|symptom| symptom.id == stored.id)))
}

pub fn when_normal(message: &str) -> Option<Normal> {
    NOISE.matching(message).next().map(|(noise, _)| noise.normal)
}

pub fn must_clear(message: &str) -> bool {
    NOISE.matching(message).next().is_some_and(|(noise, _)| noise.must_clear)
}

trait Entry: DeserializeOwned {
    fn patterns(&self) -> &[String];
}

impl Entry for Cause {
    fn patterns(&self) -> &[String] {
        &self.matches
    }
}

impl Entry for Symptom {
    fn patterns(&self) -> &[String] {
        &self.matches
    }
}

impl Entry for Noise {
    fn patterns(&self) -> &[String] {
        &self.matches
    }
}

/// Entries whose patterns are all tried in one pass over a message.
struct Table<T> {
    entries: Vec<T>,
    patterns: Vec<Pattern>,
    set: RegexSet,
}

struct Pattern {
    entry: usize,
    text: String,
    /// A set cannot capture.
    compiled: OnceLock<Regex>,
}

impl Pattern {
    fn detail(&self, message: &str) -> String {
        let captures = self.compiled.get_or_init(|| compile(&self.text)).captures(message);
        let details = captures.iter().flat_map(|captures| captures.iter().skip(1).flatten());
        details.map(|detail| detail.as_str()).collect::<Vec<_>>().join(" ")
    }
}

impl<T: Entry> Table<T> {
    fn read(yaml: &str) -> Self {
        let entries: Vec<T> = serde_yaml::from_str(yaml).unwrap_or_else(|error| panic!("in causes/: {error}"));
        let mut patterns = Vec::new();
        for (entry, texts) in entries.iter().map(T::patterns).enumerate() {
            patterns.extend(texts.iter().map(|text| Pattern { entry, text: text.clone(), compiled: OnceLock::new() }));
        }
        let set = compile_set(patterns.iter().map(|pattern| pattern.text.as_str()));
        Self { entries, patterns, set }
    }

    /// In the order of the file.
    fn matching(&self, message: &str) -> impl Iterator<Item = (&T, &Pattern)> + use<'_, T> {
        let patterns = self.set.matches(message).into_iter().map(|index| &self.patterns[index]);
        patterns.map(|pattern| (&self.entries[pattern.entry], pattern))
    }
}
