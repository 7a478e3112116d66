//! Deduplicates and ranks the failures that a scan finds, in bounded memory.

mod finding;
mod order;
mod overflow;
mod store;
mod timeline;

pub use finding::{Noise, Occurrence, Rank, RunContext};
pub use order::NO_ANSWER;
pub use store::Findings;
pub use timeline::{Milestone, Position, Writers};
