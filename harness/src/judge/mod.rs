//! Turns a case's logs into a verdict, and checks the result against its golden. Nothing here needs Docker.

pub mod golden;
pub mod stall;
pub mod verdict;
