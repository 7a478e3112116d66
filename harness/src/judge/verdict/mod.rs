//! Decides from a case's logs when the case may stop, and what its verdict is. `docs/verdicts.md` gives the rules.
//!
//! [`Watch`] follows the logs. Its answers come from these modules, each of which builds on the earlier ones:
//!
//! 1. `occurrences`, `deaths` and `expected` collect what was logged, and which processes died.
//! 2. `faults` decides what broke, and `attribution` which log lines belong to that.
//! 3. `assessment` compares those lines with the scenario's `expect`, and `diagnosis` picks the failure to show.
//! 4. `stop` decides whether to watch any longer, and `judgement` gives the verdict.

mod assessment;
mod attribution;
mod control;
mod deaths;
mod diagnosis;
mod expected;
mod faults;
mod judgement;
mod occurrences;
mod stop;
#[cfg(test)]
mod tests;
mod watch;

pub use control::{FailurePoint, Until};
pub use judgement::{Judgement, StallFacts, Verdict};
pub use watch::Watch;
