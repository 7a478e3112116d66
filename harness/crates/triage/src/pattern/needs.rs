//! What the sketch of a text must show for a pattern to match. It is derived from the pattern, without compiling it.

use std::sync::LazyLock;

use regex_syntax::hir::{Class, Hir, HirKind, Repetition};

use super::sketch::{NON_ASCII, ODD_LETTERS, Probe, RUNS, SYMBOL, Sketch, Symbols};

const MAX_NEEDS: usize = 12;
/// How many spellings of the preceding symbols are worth a probe each.
const MAX_SPELLINGS: u32 = 4;
const UNKNOWN: Symbols = Symbols::MAX;

/// Every match meets all of these. The rarest is first.
pub struct Needs(Vec<Need>);

/// It is met if any of its probes is.
struct Need {
    probes: Vec<Probe>,
    /// A guess at how often it is met. It decides only the order, and so the speed.
    chance: f32,
}

/// The symbols that may be in the two places before some point of a match.
type Before = [Symbols; 2];

impl Needs {
    pub fn of(pattern: &Hir) -> Self {
        Self::after(&mut [UNKNOWN; 2], pattern)
    }

    pub fn are_met(&self, sketch: &Sketch) -> bool {
        self.0.iter().all(|need| need.probes.iter().any(|probe| sketch.has(probe)))
    }

    /// Every match meets one of these. `None` if any text may match.
    pub fn rarest(&self) -> Option<&[Probe]> {
        self.0.first().map(|need| need.probes.as_slice())
    }

    fn after(before: &mut Before, pattern: &Hir) -> Self {
        let mut needs = Self(Vec::new());
        needs.read(before, pattern);
        needs
    }

    fn read(&mut self, before: &mut Before, pattern: &Hir) {
        match pattern.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => literal.0.iter().for_each(|byte| self.read_byte(before, symbols_of([*byte]))),
            HirKind::Class(class) => {
                let symbols = Some(symbols_of(bytes_of(class))).filter(|symbols| *symbols != 0).unwrap_or(UNKNOWN);
                self.read_byte(before, symbols);
                // A character may be several bytes.
                if symbols & 1 << NON_ASCII != 0 {
                    before[0] = UNKNOWN;
                }
            }
            HirKind::Capture(group) => self.read(before, &group.sub),
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.read(before, part)),
            HirKind::Repetition(repetition) => self.read_repetition(before, repetition),
            HirKind::Alternation(branches) => self.read_alternation(before, branches),
        }
    }

    fn read_byte(&mut self, before: &mut Before, symbols: Symbols) {
        let [first, second] = std::mem::replace(before, [before[1], symbols]);
        let chance = frequency(symbols);
        if first.count_ones() * second.count_ones() <= MAX_SPELLINGS {
            let probes = each(first).flat_map(|one| each(second).map(move |two| Probe::after_pair(one, two, symbols)));
            self.add(chance * frequency(first).max(0.05) * frequency(second).max(0.05), probes);
        } else if second.count_ones() <= MAX_SPELLINGS {
            self.add(chance * frequency(second), each(second).map(|symbol| Probe::after(symbol, symbols)));
        } else {
            self.add(chance, [Probe::anywhere(symbols)].into_iter());
        }
    }

    fn read_repetition(&mut self, before: &mut Before, Repetition { min, max, sub, .. }: &Repetition) {
        let unrolled = (*min).min(3);
        (0..unrolled).for_each(|_| self.read(before, sub));
        if *max != Some(unrolled) {
            // The match may go on from here, or from the end of one more repeat.
            let mut after_more = if *max == Some(unrolled + 1) { *before } else { [UNKNOWN; 2] };
            Self::after(&mut after_more, sub);
            *before = either(*before, after_more);
        }
        let len = sub.properties().minimum_len().unwrap_or(0) * *min as usize;
        if len >= 4
            && let Some(run) = Probe::run(kinds_of_run(sub), len)
        {
            self.add(0.4_f32.powi(len as i32), [run].into_iter());
        }
    }

    /// A match meets all the needs of one branch, so it meets any union of one need from each.
    fn read_alternation(&mut self, before: &mut Before, branches: &[Hir]) {
        let start = std::mem::take(before);
        let read_branch = |branch| {
            let mut end = start;
            let needs = Self::after(&mut end, branch);
            *before = either(*before, end);
            needs.0
        };
        let branches: Vec<_> = branches.iter().map(read_branch).collect();
        if branches.iter().any(Vec::is_empty) {
            return;
        }
        for index in 0..branches.iter().map(Vec::len).max().unwrap_or(0) {
            let chosen = branches.iter().map(|needs| &needs[index % needs.len()]);
            self.add(chosen.clone().map(|need| need.chance).sum(), chosen.flat_map(|need| need.probes.iter().copied()));
        }
    }

    fn add(&mut self, chance: f32, probes: impl Iterator<Item = Probe>) {
        let place = self.0.partition_point(|need| need.chance <= chance);
        if place < MAX_NEEDS && chance < 0.5 {
            let probes: Vec<_> = probes.collect();
            if self.0.iter().all(|need| need.probes != probes) {
                self.0.truncate(MAX_NEEDS - 1);
                self.0.insert(place, Need { probes, chance });
            }
        }
    }
}

fn either(one: Before, other: Before) -> Before {
    [one[0] | other[0], one[1] | other[1]]
}

/// The kinds of run that every byte of a match continues.
fn kinds_of_run(pattern: &Hir) -> u64 {
    let narrow = |kinds: u64, byte: u8| kinds & RUNS[usize::from(byte)];
    match pattern.kind() {
        HirKind::Literal(literal) => literal.0.iter().copied().fold(u64::MAX, narrow),
        HirKind::Class(class) => bytes_of(class).fold(u64::MAX, narrow),
        other => other.subs().iter().fold(u64::MAX, |kinds, part| kinds & kinds_of_run(part)),
    }
}

/// The ASCII bytes of a class, and 0x80 for any others. A text with odd letters meets every need, so they are left out.
fn bytes_of(class: &Class) -> impl Iterator<Item = u8> {
    let ranges: Vec<(u32, u32)> = match class {
        Class::Bytes(class) => class.iter().map(|range| (range.start().into(), range.end().into())).collect(),
        Class::Unicode(class) => class
            .iter()
            .filter(|range| range.len() > 1 || !ODD_LETTERS.contains(&range.start()))
            .map(|range| (range.start().into(), range.end().into()))
            .collect(),
    };
    ranges.into_iter().flat_map(|(start, end)| start.min(0x80) as u8..=end.min(0x80) as u8)
}

fn symbols_of(bytes: impl IntoIterator<Item = u8>) -> Symbols {
    bytes.into_iter().fold(0, |symbols, byte| symbols | 1 << SYMBOL[usize::from(byte)])
}

fn each(symbols: Symbols) -> impl Iterator<Item = u8> {
    let remaining = std::iter::successors(Some(symbols), |rest| Some(rest & rest.wrapping_sub(1)));
    remaining.take_while(|rest| *rest != 0).map(|rest| rest.trailing_zeros() as u8)
}

/// Roughly what share of a message's bytes are one of these symbols.
fn frequency(symbols: Symbols) -> f32 {
    static GROUPS: LazyLock<[(Symbols, f32); 5]> = LazyLock::new(|| {
        let groups = [(" e", 0.1), ("taoinrs", 0.06), ("lcdup0", 0.03), ("fmhgbk:\"/.-", 0.015), ("vwy<>=,", 0.005)];
        groups.map(|(group, share)| (symbols_of(group.bytes()), share))
    });
    let common = GROUPS.iter().map(|(group, share)| (symbols & group).count_ones() as f32 * share);
    common.sum::<f32>() + symbols.count_ones() as f32 * 0.0002
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use regex::Regex;

    use super::*;

    fn may_match(pattern: &str, text: &str) -> bool {
        Sketch::with(text, |sketch| Needs::of(&regex_syntax::parse(pattern).unwrap()).are_met(sketch))
    }

    fn any_pattern() -> impl Strategy<Value = String> {
        let atoms = [
            "a",
            "k",
            "s",
            "ab",
            "b:1",
            "é",
            " ",
            "-",
            "[ab]",
            "[0-9]",
            "[0-9a-f]",
            "[^a]",
            "[é:]",
            ".",
            "(?i:ks)",
            "[\u{17f}\u{212a}]",
        ];
        prop::sample::select(atoms.map(String::from).to_vec()).prop_recursive(3, 12, 4, |part| {
            let repeats = prop::sample::select(vec!["?", "*", "+", "{2}", "{1,2}", "{4}", "{3,5}", "{5,}"]);
            prop_oneof![
                2 => prop::collection::vec(part.clone(), 2..5).prop_map(|parts| parts.concat()),
                1 => prop::collection::vec(part.clone(), 2..4).prop_map(|parts| format!("({})", parts.join("|"))),
                1 => (part, repeats).prop_map(|(part, repeat)| format!("(?:{part}){repeat}")),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(2000))]

        #[test]
        fn a_text_that_matches_is_never_ruled_out(
            (pattern, text) in any_pattern().prop_flat_map(|pattern| {
                (Just(pattern.clone()), prop::string::string_regex(&format!(".?{pattern}.?")).unwrap())
            })
        ) {
            prop_assert!(may_match(&pattern, &text));
        }
    }

    #[test]
    fn a_text_without_the_words_or_the_runs_of_a_pattern_is_ruled_out() {
        for (pattern, matching, other) in [
            ("(?i)no (?:space|disk) left", "NO DI\u{17f}\u{212a} LEFT", "no time left"),
            (r"x509: .* expired", "x509: it has expired", "x509: it is unknown"),
            ("[0-9a-f]{32,}", "0123456789abcdef0123456789abcdef", "0123456789 abcdef"),
            (r"[0-9]+\.[0-9]+", "v1.30", "1. a 30"),
        ] {
            assert!(Regex::new(pattern).unwrap().is_match(matching));
            assert!(may_match(pattern, matching) && !may_match(pattern, other), "{pattern}");
        }
    }
}
