//! GitHub Actions' workflow commands, which its runner looks for in all that a step prints.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

pub fn is_running() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// Text that the runner will not take for a command, in its current form (`::name::`) or its old one (`##[name]`).
pub fn defused(text: &str) -> Cow<'_, str> {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?mR)^(\s*:)(:)|(##)(\[)").unwrap());
    if is_running() { COMMAND.replace_all(text, "$1$3 $2$4") } else { text.into() }
}

/// The same for a JSON document, whose meaning stays as it is, less its secrets.
pub fn defused_json(document: &impl serde::Serialize) -> String {
    format!("{:#}", crate::masked::json(document)).replace("##[", r"##\u005b")
}

/// A command that marks `file` with a message. `level` is `error` or `warning`.
pub fn annotation(level: &str, file: &str, title: &str, message: &str) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    format!("::{level} file={},title={}::{}", property(file), property(title), data(message))
}
