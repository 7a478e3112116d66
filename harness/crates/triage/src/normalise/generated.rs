//! Masks the random parts of temporary file names and of generated Kubernetes object names.

use std::borrow::Cow;

use regex::Captures;

use crate::pattern::{Pattern, pattern};

/// Either a flag, which is skipped, or a generated suffix. Kubernetes generates those without vowels.
static SUFFIX: Pattern = pattern(concat!(
    r#"(?:^|[\s"'`=(\[,:|])--?[A-Za-z][\w-]*"#,
    r"|(?:-[bcdfghj-np-tv-xz24-9]{8,10})?-([bcdfghj-np-tv-xz24-9]{5})([^\w-]|_|$)"
));
const WORDS_WITHOUT_VOWELS: [&str; 14] = [
    "https", "http2", "grpcs", "smtps", "tmpfs", "btrfs", "bpffs", "sshfs", "nfsv4", "dhcp4", "dhcp6", "pkcs7",
    "pkcs8", "tlsv2",
];

pub fn mask_suffixes(text: &str) -> Cow<'_, str> {
    // Flags are common, and capturing is slow.
    static MAY_BE_SUFFIX: Pattern = pattern(r"-[bcdfghj-np-tv-xz24-9]{5}");
    if !MAY_BE_SUFFIX.is_in(text) {
        return Cow::Borrowed(text);
    }
    SUFFIX.replace_all(text, |found: &Captures| match found.get(1) {
        Some(suffix) if !WORDS_WITHOUT_VOWELS.contains(&suffix.as_str()) => format!("-<suffix>{}", &found[2]),
        _ => found[0].to_owned(),
    })
}

static PATH: Pattern = pattern(r"[\w.<>+@-]*(?:/|[Tt]e?mp)[\w./<>+@-]*");
/// A prefilter: [`mask_name`] changes nothing in a path that has none of these.
static MAY_BE_RANDOM: Pattern = pattern(r"(?i-u)te?mp|shm|sed[a-z0-9]{6}|\d{6}|\.\.\d|\.[a-z0-9]{6}");
/// A folder or file name that marks its path as temporary.
static TEMPORARY: Pattern = pattern(r"(?i)^shm$|(?:^|[^a-z])(?:tmp|temp(?:[^a-z]|$))");
/// The default names of mktemp, Python, Rust and `sed -i`.
static DEFAULT_NAME: Pattern =
    pattern(r"^(?:(tmp\.)[A-Za-z0-9]{10}|tmp[a-z0-9_]{8}|(\.)tmp[A-Za-z0-9]{6}|sed[A-Za-z0-9]{6})(\.|$)");
/// The number in Go's temporary names, and the timestamp in the kubelet's projected volumes.
static LONG_NUMBER: Pattern = pattern(r"^\.\.\d{4}(?:_\d\d){5}\.\d+|\d{6,}\b");
/// A shell's `$$` or `$RANDOM`, after a word or alone.
static SHORT_NUMBER: Pattern = pattern(r"(^|[._-]|(?:^|[._-])[a-z]+)([1-9]\d{2,4})(\.[a-z]|$)");
static NUMBERED_WORD: Pattern = pattern(r"(?:sha\d{3}|x509|ed25519|rsa\d{4})(?:\.|$)");
static SHORT_HEX: Pattern = pattern(r"([._-])([0-9a-f]{8})(\.|$)");
/// The eight random characters that Python's tempfile adds after a prefix.
static WITH_UNDERSCORE: Pattern = pattern(r"[_-]([a-z0-9_]{8})$");
static WORDS: Pattern = pattern(r"^[a-z]{2,}(?:_[a-z]{2,})*\d*$");
static RUN: Pattern = pattern(r"(\.?)([A-Za-z0-9]{6,})");
/// What a person would write: `config2`, `README`, `apiServerCA`, `v1beta3`, `k8sconfig`.
static HUMAN_NAME: Pattern = pattern(concat!(
    r"^(?:[A-Z]+|[A-Z]?[a-z]+|[A-Z]?[a-z]{3,}(?:[A-Z][a-z]{2,})*(?:[A-Z]{2,3})?)\d*$",
    r"|^v\d+(?:alpha|beta)\d+$|^(?:k[038]s|sha\d+|base64|x509|ipv[46]|ip6|e2e)[a-z]*$"
));
static NAME_IN_CODE: Pattern = pattern(r"^[a-z0-9]+$|^[A-Za-z]*[a-z]{3}[A-Za-z]*\d*$|^[A-Z][A-Za-z]+$");
static EXTENSION: Pattern =
    pattern(r"^(?:[a-z]*config|backup|socket|service|sample|example|template|properties|stdout|stderr|sha\d{3})$");

/// Replaces the random part of each temporary name in a path with `<random>` or `<n>`.
pub fn mask_temporary_names(text: &str) -> Cow<'_, str> {
    if !MAY_BE_RANDOM.is_in(text) {
        return Cow::Borrowed(text);
    }
    PATH.replace_all(text, |path: &Captures| {
        let (mut is_below_temporary, mut is_in_temporary) = (false, false);
        let names = path[0].split('/').map(|name| {
            let is_temporary = TEMPORARY.is_match(name);
            let masked = mask_name(name, is_below_temporary || is_temporary, is_in_temporary);
            (is_below_temporary, is_in_temporary) = (is_below_temporary || is_temporary, name == "tmp");
            masked
        });
        names.collect::<Vec<_>>().join("/")
    })
}

/// Masks one path component. In a temporary folder, a name is masked even if it looks less random.
fn mask_name(name: &str, is_temporary: bool, is_in_tmp: bool) -> String {
    let name = DEFAULT_NAME.replace(name, |found: &Captures| match &found[0] {
        word if word.starts_with("tmpfs") || word.starts_with("tmpfiles") => word.to_owned(),
        _ => format!("{}<random>{}", found.get(1).or(found.get(2)).map_or("", |prefix| prefix.as_str()), &found[3]),
    });
    let name = SHORT_HEX.replace(&name, |found: &Captures| {
        let is_random = is_temporary && found[2].contains(char::is_alphabetic);
        if is_random { format!("{}<random>{}", &found[1], &found[3]) } else { found[0].to_owned() }
    });
    let mut name = LONG_NUMBER.replace_all(&name, "<n>").into_owned();
    if is_temporary {
        if !NUMBERED_WORD.is_match(&name) {
            name = SHORT_NUMBER.replace_all(&name, "$1<n>$3").into_owned();
        }
        if let Some(end) = WITH_UNDERSCORE.captures(&name).and_then(|found| found.get(1))
            && end.as_str().contains('_')
            && !WORDS.is_match(end.as_str())
        {
            name.replace_range(end.range(), "<random>");
        }
    }
    let masked = RUN.replace_all(&name, |found: &Captures| {
        let (whole, (_, [dot, run])) = (found.get_match(), found.extract());
        let is_extension = !dot.is_empty() && whole.start() > 0 && whole.end() == name.len();
        let is_random = match (is_extension, HUMAN_NAME.is_match(run)) {
            _ if name[..whole.start()].ends_with('<') => false,
            (true, true) => is_in_tmp && !EXTENSION.is_match(run),
            // Outside a temporary folder, this may be a Go `package.Function`.
            (true, false) => is_temporary || (run.len() <= 12 && !NAME_IN_CODE.is_match(run)),
            (false, is_human_name) => is_temporary && !is_human_name,
        };
        if is_random { format!("{dot}<random>") } else { whole.as_str().to_owned() }
    });
    masked.into_owned()
}
