//! Signatures, which decide whether two failures are the same.

use std::fmt;
use std::sync::LazyLock;

use regex::Captures;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::pattern::{Pattern, PatternTable, pattern};

/// A short id of a failure that survives changes of time, host, pid, address, home folder and source line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Signature(#[serde(with = "hex")] [u8; 6]);

impl Signature {
    pub(super) fn of(signature_text: &str) -> Self {
        let digest = Sha256::digest(signature_text);
        Self(std::array::from_fn(|index| digest[index]))
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// Removes what a normalised message keeps but differs between machines: advice, host names and versions.
static MACHINE_SPECIFIC: LazyLock<PatternTable<&str>> = LazyLock::new(|| {
    PatternTable::new([
        (r"[.!,;] +(?:[Pp]lease|This|Use|You|See|To|If|Try|Make|Ensure|Check|Run|Consider|It|Note|Did|Is|For) .*", ""),
        (r"[,;] +(?:you (?:may|might|can|should|must|need)|consider|try|make sure|did you) .*", ""),
        // The fields of a quoted record that follow its error.
        (r#"( err=".*)" (?:image|pod|node|containerID|podSandboxID)=.*"#, "$1"),
        // An address that the reporter blanked out, or one with a prefix length.
        (r"\b[\dxX]{1,3}(?:\.[\dxX*]{1,3}){3}(?:/\d+)?|<ip>/\d+", "<ip>"),
        (r"(^|\s)[\w.*-]+:(22|443|2379|2380|6443|8443|10250)\b", "$1<host>:$2"),
        // Releases word an RBAC denial differently, and these objects are named after their node.
        (r#"\b((?:leases|csinodes|pods)[\w.]*) "[^"]*" is forbidden"#, "$1 is forbidden"),
        (r#"is forbidden: User "([^"]*)" cannot (\w+).*"#, "is forbidden to $1 for $2"),
        (r#"\b(?:https?|tcp)://[^\s/":]*(:\d+)?(?:[^\s"]*[^\s":])?"#, "<host>$1"),
        (r#"(?i)\b(node|host)(?:s|name)?(?: (?:with )?name)?[ =:]+"[^"]*""#, "$1"),
        (r"(?i)\b(node|host)(?:name)?[ =:]+[a-z]+[\d.-][\w.-]*", "$1"),
        (r"\b(system:node:|nodes/|lookup )[\w.-]+", "$1"),
        (r"\b(dial (?:tcp|udp)[46]? )[\w.-]+:", "$1<host>:"),
        (r"\b(etcd|kube-apiserver|kube-scheduler|kube-controller-manager|yurt-hub)-[a-z\d.-]+", "$1"),
        (r"\bv?\d+\.\d+(?:\.\d+)?(?:[-+][\w.+-]+)?\b", ""),
        (r#"(?i)(status|code|errno|signal)"?: "?(\d+)\b"#, "$1 $2"),
        (r#" - |"? (?:err|error)=""#, ": "),
        (r" \([^()]*\)|&?\w+\{[^{}]*\}", ""),
    ])
});

/// Links of an error chain that are too common to identify a failure.
static GENERIC_LINK: Pattern = pattern(concat!(
    r"(?i)^\W*(?:permission denied|operation not (?:permitted|supported)|no such (?:file|host|device|process)",
    r"|(?:file|directory) (?:does not exist|exists)|not (?:found|a directory)|is a directory|invalid argument",
    r"|read-only file|no space left|too many open|device or resource|address already|cannot assign|input/output",
    r"|connection (?:refused|reset|timed)|no route to|network is unreachable|i/o timeout|(?:unexpected )?EOF",
    r"|context (?:deadline|canceled)|timed out waiting for the condition|request canceled|net/http|TLS handshake timeout",
    r"|exit status|signal\b|(?:dial|read|write|listen) (?:tcp|udp)|(?:get|post|put|patch|head) \W?<host>|rpc error",
    r"|executable file not found|(?:connect|bind|read|unknown|error|err|exec|stderr|stdout|output)\W*$)"
));
/// What gRPC, runc and kubeadm add in some releases and not in others.
static OPTIONAL_TEXT: Pattern =
    pattern(r"code = \w+ desc = |: unknown\W*$|,? error: exit status \d+\W*$|\bconnect: |\bgetsockopt: ");
static PATH: Pattern = pattern(r#"(^|[\s"'=(\[]|unix://)((?:/[^\s/"':,]+)+)"#);
/// Home and temporary folders, whose layout differs between users.
static USER_FOLDER: Pattern = pattern(r"^/(?:(?:home|Users)/[^/]+|root|tmp|var/tmp|(?:private/)?var/folders)/");
static HTTP_STATUS: Pattern = pattern(concat!(
    r"(?i)(?:status|code|\bhttp(?:/[\d.]+)?|\b(?:response|returned|responded|with|got|received|error))[ :=(\x22]{1,4}([345]\d\d)(?:[^\w.]|\.?$|\. )",
    r"|\b([45]\d\d)\W{1,3}(?:bad |unauthorized|forbidden|not |method not|proxy auth|request |conflict|gone|too many|internal |service |gateway )",
    r"|: ([45]\d\d)$"
));

/// The words that identify the failure behind a normalised message.
///
/// A Go error is a chain, `outer: middle: root`. The outer links vary with the caller and the release, so this keeps
/// the root and only as many links before it as are needed to be specific. It adds the file that those links are
/// about, and any HTTP status.
pub fn signature_text(message: &str) -> String {
    const SPECIFIC_WORDS: usize = 3;
    let statuses = HTTP_STATUS.for_text(message).into_iter().flat_map(|pattern| pattern.captures_iter(message));
    let local = MACHINE_SPECIFIC.rewrite(message);
    let chain = OPTIONAL_TEXT.rewrite(&local, "");
    let mut outer = chain.rsplit(": ");
    let mut links = Vec::new();
    let mut specific = 0;
    for link in outer.by_ref() {
        let as_words = |path: &Captures| format!("{} {}", &path[1], portable(&path[2]));
        let words = if link.contains('/') { words(&PATH.replace_all(link, as_words)) } else { words(link) };
        if words.is_empty() {
            continue;
        }
        if !GENERIC_LINK.is_match(link) {
            specific += 1 + words.bytes().filter(|byte| *byte == b' ').count();
        }
        links.push(words);
        if specific >= SPECIFIC_WORDS {
            break;
        }
    }
    let names_a_file = || links.iter().any(|link| link.split(' ').any(|word| word == "file"));
    let path = outer
        .next()
        .filter(|link| link.contains('/') && !names_a_file())
        .and_then(|link| PATH.captures_iter(link).last());
    links.extend(path.filter(|path| !USER_FOLDER.is_match(&path[2])).map(|path| words(&portable(&path[2]))));
    links.reverse();
    for status in statuses.map(|found| found.extract::<1>().1[0]) {
        if !links.iter().any(|link| link.split(' ').any(|word| word == status)) {
            links.push(status.to_owned());
        }
    }
    links.join(": ")
}

/// All the words of a normalised message that another machine would log too.
pub fn portable_words(message: &str) -> String {
    words(&OPTIONAL_TEXT.rewrite(&MACHINE_SPECIFIC.rewrite(message), ""))
}

/// A path as words, without the folders that differ between machines for the same file.
fn portable(path: &str) -> String {
    let personal = USER_FOLDER.find(path).map(|folder| &path[folder.end()..]);
    let path =
        personal.unwrap_or_else(|| path.strip_prefix("/var").filter(|rest| rest.starts_with("/run/")).unwrap_or(path));
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let is_program = folder.ends_with("/bin") || folder.ends_with("/sbin");
    let is_standard = |folder: &str| folder.starts_with('.') || matches!(folder, "pki" | "certs" | "etcd");
    let folders = folder.split('/').skip_while(|folder| personal.is_some() && !is_standard(folder));
    let kept: Vec<_> = folders.filter(|folder| !is_program && !folder.contains('<')).collect();
    format!("file {} {name}", kept.join(" "))
}

/// Lower-case words, without placeholders and without numbers other than ports and codes.
pub fn words(text: &str) -> String {
    let text = text.to_lowercase();
    let mut kept = String::with_capacity(text.len());
    let mut previous = "";
    for word in words_and_placeholders(&text) {
        let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
        let is_labelled = || {
            matches!(previous, "port" | "errno" | "signal" | "<ip>" | "<host>")
                || previous.ends_with("status")
                || previous.ends_with("code")
        };
        if !word.starts_with('<') && (!is_number || is_labelled()) {
            if !kept.is_empty() {
                kept.push(' ');
            }
            kept.push_str(word);
        }
        previous = word;
    }
    kept
}

/// This runs on every word of every error, where starting a regular expression would cost more than the search.
fn words_and_placeholders(mut text: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    std::iter::from_fn(move || {
        loop {
            text = &text[text.bytes().position(|byte| is_in_word(byte) || byte == b'<')?..];
            let len = match text.strip_prefix('<') {
                Some(inner) => match inner.bytes().take_while(|byte| matches!(byte, b'a'..=b'z' | b'-')).count() {
                    len @ 1.. if inner[len..].starts_with('>') => len + 2,
                    _ => {
                        text = inner;
                        continue;
                    }
                },
                None => text.bytes().take_while(|byte| is_in_word(*byte)).count(),
            };
            let word;
            (word, text) = text.split_at(len);
            return Some(word);
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn words_are_split_as_their_pattern_would(text in "[<>a1_é -]{0,12}") {
            static WORD: Pattern = pattern(r"<[a-z-]+>|[\w[^\x00-\x7f]]+");
            assert!(words_and_placeholders(&text).eq(WORD.find_iter(&text).map(|word| word.as_str())));
        }
    }

    #[test]
    fn keeps_the_specific_end_of_an_error_chain() {
        for (message, expected) in [
            ("command failed: cannot start: no widget is registered", "no widget is registered"),
            ("the widget is gone, you may need another", "the widget is gone"),
            ("cannot start: unknown widget: blue", "unknown widget: blue"),
            (
                "cannot start: open /srv/a/widget.conf: permission denied",
                "open file srv a widget conf: permission denied",
            ),
            (r#"sync: node "n1" has no widget. Please add one: see the manual"#, "node has no widget"),
        ] {
            assert_eq!(signature_text(message), expected);
        }
    }
}
