//! Standard output. A command does its whole job even if nothing can be printed, so that its exit code is the job's.

use std::io::{self, Write};
use std::sync::OnceLock;

static FAILURE: OnceLock<io::Error> = OnceLock::new();

/// Never fails. What could not be written is for [`lost`] to report.
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if FAILURE.get().is_none() {
            remember(io::stdout().write_all(bytes));
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        remember(io::stdout().flush());
        Ok(())
    }
}

pub fn remember(written: io::Result<()>) {
    if let Err(error) = written {
        let _ = FAILURE.set(error);
    }
}

/// Why some output is missing. A closed pipe loses none: its reader has seen enough, as with `| head`.
pub fn lost() -> Option<&'static io::Error> {
    let _ = Stdout.flush();
    FAILURE.get().filter(|error| error.kind() != io::ErrorKind::BrokenPipe)
}
