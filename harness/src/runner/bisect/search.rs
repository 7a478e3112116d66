//! The search itself: which candidate to probe next, given the answers so far.
//!
//! Candidates run from the one that is claimed good to the one that is claimed bad.

use itertools::Itertools;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Good,
    Bad,
    Unknown,
}

/// The search narrows the range with the candidates of one tier before it turns to the next, to save downloads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// A packaged release, which earlier runs may well have built, or a candidate of any other kind.
    Usual,
    /// The first or the last official release of a minor. Most failures begin between two of these.
    EdgeOfMinor,
    /// Any other official release.
    WithinMinor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    Probe(usize),
    /// The failure begins after `good` and by `bad`. Every candidate between them is unknown.
    Between {
        good: usize,
        bad: usize,
    },
    /// An end is not as claimed, or could not be judged.
    EndsNotAsClaimed,
}

/// `answers` and `tiers` have one entry for each candidate, and there are at least two.
pub fn next(answers: &[Option<Answer>], tiers: &[Tier]) -> Next {
    let last = answers.len() - 1;
    match (answers[0], answers[last]) {
        // The bad end first: it is the quicker probe, and the one that reveals a mistake in the scenario.
        (_, None) => return Next::Probe(last),
        (None, _) => return Next::Probe(0),
        (Some(Answer::Good), Some(Answer::Bad)) => {}
        _ => return Next::EndsNotAsClaimed,
    }
    let bad = answers.iter().position(|answer| *answer == Some(Answer::Bad)).unwrap_or(last);
    let good = answers[..bad].iter().rposition(|answer| *answer == Some(Answer::Good)).unwrap_or(0);
    let unprobed = (good + 1..bad).filter(|&index| answers[index].is_none());
    let Some(tier) = unprobed.clone().map(|index| tiers[index]).min() else { return Next::Between { good, bad } };
    // The middle is that of the tier's own candidates, which may be spread unevenly.
    let in_tier = (good + 1..bad).filter(|&index| tiers[index] == tier).collect_vec();
    let open = in_tier.iter().enumerate().filter(|(_, index)| answers[**index].is_none());
    let (_, middle) = open.min_by_key(|(place, _)| (2 * place + 1).abs_diff(in_tier.len())).expect("one is unprobed");
    Next::Probe(*middle)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::Answer::{Bad, Good, Unknown};
    use super::*;

    fn search(truth: &[Answer]) -> (Next, Vec<usize>) {
        search_in_tiers(truth, &vec![Tier::Usual; truth.len()])
    }

    /// How the search of `truth` ends, and what it probed. It checks on the way that nothing is probed twice.
    fn search_in_tiers(truth: &[Answer], tiers: &[Tier]) -> (Next, Vec<usize>) {
        let (mut answers, mut probed) = (vec![None; truth.len()], Vec::new());
        while let Next::Probe(index) = next(&answers, tiers) {
            assert_eq!(answers[index].replace(truth[index]), None, "{index} was probed twice");
            probed.push(index);
        }
        (next(&answers, tiers), probed)
    }

    fn answer() -> impl Strategy<Value = Answer> {
        prop_oneof![Just(Good), Just(Bad), Just(Unknown)]
    }

    fn tier() -> impl Strategy<Value = Tier> {
        prop_oneof![Just(Tier::Usual), Just(Tier::EdgeOfMinor), Just(Tier::WithinMinor)]
    }

    #[test]
    fn a_failure_that_begins_with_a_minor_takes_two_official_releases() {
        // Three minors of ten releases, each with one that is packaged.
        let tier = |index| match index % 10 {
            3 => Tier::Usual,
            0 | 9 => Tier::EdgeOfMinor,
            _ => Tier::WithinMinor,
        };
        let found = search_in_tiers(&[vec![Good; 20], vec![Bad; 10]].concat(), &(0..30).map(tier).collect_vec());
        assert_eq!(found, (Next::Between { good: 19, bad: 20 }, vec![29, 0, 13, 23, 19, 20]));
    }

    #[test]
    fn ends_that_are_not_as_claimed_stop_the_search() {
        for truth in [[Good, Bad, Good], [Bad, Good, Bad], [Bad, Bad, Good], [Good, Bad, Unknown]] {
            assert_eq!(search(&truth), (Next::EndsNotAsClaimed, vec![2, 0]));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn decisive_probes_find_the_boundary_within_the_bound(good in 1..200_usize, bad in 1..200_usize) {
            let (found, probed) = search(&[vec![Good; good], vec![Bad; bad]].concat());
            prop_assert_eq!(found, Next::Between { good: good - 1, bad: good });
            prop_assert!(probed.len() <= (good + bad).next_power_of_two().ilog2() as usize + 2);
        }

        #[test]
        fn whatever_lies_between_the_ends_the_range_is_true_and_tight(
            between in vec(answer(), 0..40),
            tiers in vec(tier(), 42),
        ) {
            let truth = [&[Good], between.as_slice(), &[Bad]].concat();
            let (Next::Between { good, bad }, _) = search_in_tiers(&truth, &tiers[..truth.len()]) else {
                panic!("the ends are as claimed")
            };
            prop_assert_eq!((truth[good], truth[bad]), (Good, Bad));
            prop_assert!(truth[good + 1..bad].iter().all(|answer| *answer == Unknown));
        }
    }
}
