//! Single values: durations, images, versions and the like.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use regex::Regex;

use crate::plan::Image;
use crate::scenario::{Problem, Source, Text, likely};
use crate::version::Version;

const LONGEST_DURATION: Duration = Duration::from_hours(24 * 7);

pub fn one_of<T: Copy>(text: &Text, what: &str, choices: &[(&str, T)]) -> Result<T, Problem> {
    let found = choices.iter().find(|(name, _)| *name == text.as_str());
    found.map(|(_, choice)| *choice).ok_or_else(|| text.unknown(what, choices.iter().map(|(name, _)| *name)))
}

pub fn boolean(text: &Text) -> Result<bool, Problem> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "y" | "on" => Ok(true),
        "false" | "no" | "n" | "off" => Ok(false),
        _ => Err(text.mistake(format!("`{text}` is neither true nor false")).help("write `true` or `false`")),
    }
}

/// A step's `if`, with its variables filled in.
pub fn condition(text: &Text) -> Result<bool, Problem> {
    let sides = |operator| text.split_once(operator).map(|(left, right)| left.trim() == right.trim());
    let compared = sides("==").or(sides("!=").map(|equal| !equal));
    compared
        .map_or_else(|| boolean(text), Ok)
        .map_err(|problem| problem.help("write `true`, `false`, `A == B` or `A != B`"))
}

pub fn duration(text: &Text) -> Result<Duration, Problem> {
    match humantime::parse_duration(text) {
        Ok(Duration::ZERO) => Err(text.mistake("a time limit cannot be zero").help("leave it out for the default")),
        Ok(duration) if duration <= LONGEST_DURATION => Ok(duration),
        Ok(_) => Err(text.mistake(format!("`{text}` is more than a week")).help("minutes are `m`; `M` is months")),
        Err(_) if text.parse::<u32>().is_ok() => {
            Err(text.mistake(format!("`{text}` has no unit")).help(format!("write `{text}s` for seconds")))
        }
        Err(_) => Err(text.mistake(format!("`{text}` is not a duration")).help("write it as `90s`, `5m` or `1m 30s`")),
    }
}

/// Whether `text` is meant as a release, rightly written or not, rather than as a path or a reference.
pub fn is_like_version(text: &str) -> bool {
    static START: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^[vV]?[0-9]+([.,][^/:@]*)?$").unwrap());
    START.is_match(text)
}

pub fn version(text: &Text) -> Result<Version, Problem> {
    text.parse().map_err(|_| {
        let help = match format!("{text}.0").parse::<Version>() {
            Ok(first) => format!("add the patch number, as in `{first}`"),
            Err(_) => "write three numbers and nothing after them, as in `v1.30.3`".to_owned(),
        };
        text.mistake(format!("`{text}` is not a full version")).help(help)
    })
}

pub fn image(text: &Text) -> Result<Image, Problem> {
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
        let registry = r"([A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?|\[[0-9A-Fa-f:]+\])(:[0-9]+)?";
        let word = r"[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*";
        let (tag, digest) = ("[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}", "sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}");
        Regex::new(&format!("^({registry}/)?{word}(/{word})*(:{tag})?(@({digest}))?$")).unwrap()
    });
    if is_like_version(text) {
        return version(text).map(Image::Assembled);
    }
    if REFERENCE.is_match(text) && text.as_str() != "latest" {
        return Ok(Image::Published(text.to_string()));
    }
    Err(text.mistake(format!("`{text}` is neither a version nor an image reference")).help(if text.contains('@') {
        "a digest is `@sha256:` and all 64 of its hexadecimal digits"
    } else {
        "write a version such as `v1.30.3`, or a reference in lower case such as `kindest/node:v1.30.0`"
    }))
}

/// A path, relative to the file that names it, at which there is a file.
pub fn existing_file(text: &Text) -> Result<PathBuf, Problem> {
    let path = text.path();
    if path.is_file() {
        return Ok(path);
    }
    let folder = path.parent().map(|folder| folder.join(".")).unwrap_or_default();
    let entries = folder.read_dir().into_iter().flatten().flatten().filter(|entry| entry.path().is_file());
    let mut neighbours: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    neighbours.sort();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let help = match likely(&name, neighbours.iter().map(String::as_str)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "a path is relative to the scenario's folder".to_owned(),
    };
    Err(text.mistake(format!("there is no file at {}", path.display())).help(help))
}

/// The text of the file that `path` names.
pub fn source(path: &Text) -> Result<Arc<Source>, Problem> {
    Source::read(&existing_file(path)?).map_err(|problem| problem.at(&path.span))
}

pub fn file_mode(text: &Text) -> Result<u32, Problem> {
    let mode = u32::from_str_radix(text.strip_prefix("0o").unwrap_or(text), 8).ok().filter(|mode| *mode <= 0o7777);
    mode.ok_or_else(|| text.mistake(format!("`{text}` is not a file mode")).help("write it in octal, as in `0755`"))
}

/// The name of a signal, without its `SIG`.
pub fn signal(text: &Text) -> Result<String, Problem> {
    const SIGNALS: &str = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP \
                           TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS";
    let upper = text.to_uppercase();
    let name = upper.strip_prefix("SIG").unwrap_or(&upper);
    if SIGNALS.split(' ').any(|signal| signal == name) {
        return Ok(name.to_owned());
    }
    let unknown = text.mistake(format!("unknown signal `{text}`"));
    Err(match name.parse::<usize>().ok().and_then(|number| SIGNALS.split(' ').nth(number.checked_sub(1)?)) {
        Some(meant) => unknown.help(format!("write its name, `{meant}`")),
        None => unknown.suggest(name, SIGNALS.split(' ')),
    })
}

pub fn not_blank(text: &Text, what: &str) -> Result<String, Problem> {
    match text.trim() {
        "" => Err(text.mistake(format!("the {what} is empty")).help("fill it in, or remove it")),
        _ => Ok(text.to_string()),
    }
}
