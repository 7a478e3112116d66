//! The forms that log lines take. Everything here looks at one line and keeps no state.

pub mod breaks;
pub mod clock;
pub mod escapes;
pub mod fields;
pub mod go;
pub mod plain;
pub mod prefix;
pub mod record;
