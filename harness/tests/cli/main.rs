//! The commands that need no Docker, run as a user runs them.

mod manual;
mod reports;
mod results;
mod scenarios;
mod secrets;
#[path = "../support/mod.rs"]
mod support;
mod terminal;
