//! Progress bars and notes on standard error, drawn so that parallel tasks do not garble them.

use std::io::Write;
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use tracing::Level;

use crate::triage::mask_secrets;
use crate::workflow;

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Runs `print` with the bars out of its way.
pub fn suspended<T>(print: impl FnOnce() -> T) -> T {
    BARS.suspend(print)
}

/// Said at every level.
pub fn note(text: &str) {
    let _ = suspended(|| writeln!(std::io::stderr(), "{}", workflow::defused(&mask_secrets(text))));
}

pub fn warn(text: &str) {
    if tracing::enabled!(Level::WARN) {
        note(&format!("warning: {text}"));
    }
}

/// What takes the time, which `--quiet` leaves out.
pub fn tell(text: &str) {
    if is_wanted() {
        note(text);
    }
}

fn is_wanted() -> bool {
    tracing::enabled!(Level::INFO)
}

/// Takes the events of `tracing`, each of which comes in one write.
pub struct Log;

impl Write for Log {
    fn write(&mut self, event: &[u8]) -> std::io::Result<usize> {
        note(String::from_utf8_lossy(event).trim_end());
        Ok(event.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// A bar over `total` cases, which stays above their spinners.
pub fn cases(total: usize) -> ProgressBar {
    draw(ProgressBar::new(total as u64), "[{bar:30}] {pos}/{len} cases {elapsed} {msg}", "")
}

/// A bar over `total` bytes, until it is dropped.
pub fn bytes(label: &str, total: u64) -> ProgressBar {
    start(ProgressBar::new(total), "{prefix} [{bar:30}] {bytes}/{total_bytes}", label)
}

/// A spinner for work of unknown length, until it is dropped.
pub fn spinner(label: &str) -> ProgressBar {
    start(ProgressBar::new_spinner(), "{spinner} {prefix} {elapsed} {wide_msg}", label)
}

fn start(bar: ProgressBar, template: &str, label: &str) -> ProgressBar {
    // A CI log has no bars, but should still say what takes the time.
    if BARS.is_hidden() {
        tell(label);
    }
    draw(bar, template, label)
}

fn draw(bar: ProgressBar, template: &str, label: &str) -> ProgressBar {
    if !is_wanted() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template(template).expect("the template is valid").progress_chars("=> ");
    let bar = BARS
        .add(bar.with_style(style).with_prefix(mask_secrets(label).into_owned()).with_finish(ProgressFinish::AndClear));
    bar.enable_steady_tick(Duration::from_millis(120));
    bar
}
