//! Joining the lines that a terminal or an editor wrapped.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use crate::triage::pattern::pattern;
use crate::triage::syntax::{breaks, escapes, go, prefix, record};
use crate::triage::text::printable;

const TERMINAL_WIDTHS: RangeInclusive<usize> = 60..=250;
const EDITOR_WIDTHS: RangeInclusive<usize> = 60..=132;
const COMMON_WIDTHS: [usize; 4] = [80, 100, 120, 132];
const LONGEST_JOINED: usize = 64 * 1024;

pattern!(
    /// How a program begins a line, and a message seldom goes on.
    LABEL = r"^(?:(?:[\w.-]+: )?(?:[Ee]rror|ERROR|[Ff]atal|FATAL|[Ww]arning|WARNING): |Usage:|Error (?:from server|response from)"
    r"|\S{1,2} +Exiting due to|[✓✗] |std(?:out|err):|\$ |\+ [a-z]|Flag --|\s*Warning +[A-Z]\w+ )"
);
pattern!(
    /// A whole word that begins many a message. The rest of a word that was cut would not spell it.
    FIRST_WORD = r"(?i)^(?:(?:failed|unable|cannot|could|couldn't|error|invalid|unknown|unexpected|no|the|this|your|please"
    r"|open|exit|found|see) |(?:ba)?sh: |(?:kube[a-z-]+|docker|containerd|etcd|crictl): |\[[a-z/-]+\] )"
);
pattern!(CAPITALISED = r"^[A-Z][a-z]+[ :]");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Wrap {
    /// As a terminal does it, in the middle of a word.
    AtColumn(usize),
    /// As an editor does it.
    BetweenWords(usize),
}

pub struct Unwrapper {
    wrap: Option<Wrap>,
    number: u64,
    held: String,
    /// Where the latest piece of the held line begins.
    latest: usize,
}

impl Unwrapper {
    /// Looks at the start of a text to see whether, and how, it was wrapped.
    pub fn suiting(sample: &str) -> Self {
        Self { wrap: Wrap::of(sample), number: 0, held: String::new(), latest: 0 }
    }

    pub fn push(&mut self, number: u64, line: &str, take: &mut dyn FnMut(u64, &str)) {
        let Some(wrap) = self.wrap else { return take(number, line) };
        let line = printable(line);
        match wrap.joint(&self.held, self.latest, &line).filter(|_| self.held.len() < LONGEST_JOINED) {
            Some(joint) => {
                let rest = if self.held.starts_with("> ") { line.trim_start_matches("> ") } else { &line };
                self.held.push_str(joint);
                self.held.push_str(rest);
                self.latest = self.held.len() - rest.len();
            }
            None => {
                self.flush(take);
                self.number = number;
                self.held.push_str(&line);
            }
        }
    }

    pub fn flush(&mut self, take: &mut dyn FnMut(u64, &str)) {
        if self.number > 0 {
            take(self.number, &self.held);
        }
        self.held.clear();
        self.latest = 0;
    }
}

impl Wrap {
    fn of(sample: &str) -> Option<Self> {
        let lines: Vec<_> = sample.lines().map(printable).collect();
        let first = lines.iter().position(|line| starts_afresh(line) || line.starts_with('"')).unwrap_or(0);
        let last = lines.iter().rposition(|line| starts_afresh(line) || is_frame(line)).unwrap_or(0).max(first);
        let is_filled = |line: &&Cow<str>| !line.trim().is_empty() && !line.starts_with("```");
        let start = first - lines[..first].iter().rev().take_while(is_filled).count();
        let end = last + lines.get(last..)?.iter().take_while(is_filled).count();
        // Prose around the log has its own width. The lines just above may be prose, or a message with no header.
        [&lines[start..end], &lines[first..end]].into_iter().find_map(Self::of_log)
    }

    fn of_log(log: &[Cow<str>]) -> Option<Self> {
        // An editor leaves a word whole, however long.
        let is_breakable = |line: &&Cow<str>| line.trim().contains(' ') && !is_frame(line);
        let width = log.iter().map(|line| columns(line)).max()?;
        let text_width = log.iter().filter(is_breakable).map(|line| columns(line)).max().unwrap_or(width);

        let joints = |wrap: Self| log.windows(2).filter(|pair| wrap.joint(&pair[0], 0, &pair[1]).is_some()).count();
        let (at_column, between_words) = (joints(Self::AtColumn(width)), joints(Self::BetweenWords(text_width)));
        // A line that repeats is as long each time, and proves nothing.
        let mut full: Vec<_> = log.iter().filter(|line| columns(line) == width).map(|line| letters(line)).collect();
        full.dedup();
        // Any line may happen to have a terminal's width, so what follows must look like its rest.
        let is_cut = |pair: &[Cow<str>]| columns(&pair[0]) == width && goes_on(&pair[0], &pair[1]);
        let is_proven = (full.len() >= 2 || COMMON_WIDTHS.contains(&width)) && log.windows(2).any(is_cut);
        // Few of an editor's lines end in the last column.
        if is_proven && at_column * 2 > between_words && TERMINAL_WIDTHS.contains(&width) {
            return Some(Self::AtColumn(width));
        }
        let is_common = between_words >= 2 && between_words * 5 >= log.len();
        (is_common && EDITOR_WIDTHS.contains(&text_width)).then_some(Self::BetweenWords(text_width))
    }

    /// What stood between two lines, if they were one. The first may have been joined already, last at `latest`.
    fn joint(self, joined: &str, latest: usize, next: &str) -> Option<&'static str> {
        let line = &joined[latest..];
        let first_word = next.split_whitespace().find(|word| *word != ">")?;
        let joint = match self {
            Self::AtColumn(width) if columns(line) == width => "",
            // Copying drops a space in the last column.
            Self::AtColumn(width) if columns(line) + 1 == width => " ",
            Self::BetweenWords(width) if columns(line) + 1 + columns(first_word) > width && !is_frame(next) => " ",
            _ => return None,
        };
        let is_whole = go::called_function(line).is_some()
            || go::is_source_line(line) && (next.contains('(') || next.contains('/'));
        let is_whole = is_whole || line.ends_with("]:") && line.contains("goroutine ");
        // An unknown prefix, such as a machine's name, shows itself by repeating.
        let is_prefixed = first_word.ends_with(':') && line.trim_start().starts_with(first_word);
        let is_new = || {
            let text = prefix::peel(next).text;
            let is_record = record::parse(text).is_some() && !next.starts_with(|first: char| first.is_lowercase());
            (LABEL.is_match(text) || is_record || joint.is_empty() && FIRST_WORD.is_match(next))
                && !is_unfinished(joined)
        };
        (!is_whole && !is_prefixed && !starts_afresh(next) && !is_new() && !next.starts_with("```")).then_some(joint)
    }
}

/// Whether there is a sign that the next line is the rest of this one.
fn goes_on(line: &str, next: &str) -> bool {
    let is_own_line =
        starts_afresh(next) || CAPITALISED.is_match(next) || LABEL.is_match(next) || FIRST_WORD.is_match(next);
    !next.is_empty() && (is_unfinished(line) || !is_own_line)
}

fn is_unfinished(line: &str) -> bool {
    line.ends_with([' ', ':', ',', '=']) || escapes::has_open_quote(line)
}

fn starts_afresh(line: &str) -> bool {
    let peeled = prefix::peel(line);
    peeled.program.is_some() || breaks::starts_a_line(line.trim_start()) || breaks::starts_a_line(peeled.text)
}

fn is_frame(line: &str) -> bool {
    go::called_function(line).is_some() || go::is_source_line(line)
}

fn columns(line: &str) -> usize {
    line.chars().count()
}

fn letters(line: &str) -> String {
    line.chars().filter(char::is_ascii_alphabetic).collect()
}
