//! Secrets that are told by their own look, or by that of the URL or the command around them.

use std::sync::{LazyLock, OnceLock};

use regex::{Captures, Regex, RegexSet};

use super::values::{self, Value};
use super::{Found, SECRET, TOKEN};
use crate::triage::pattern::{compile, compile_set};

struct Shape {
    /// Its first group is the secret. If that is empty, the secret is the argument that begins there.
    pattern: &'static str,
    placeholder: &'static str,
    /// What a regular expression cannot say without looking around.
    confirm: fn(&Captures) -> bool,
}

const fn shape(placeholder: &'static str, pattern: &'static str) -> Shape {
    Shape { pattern, placeholder, confirm: |_| true }
}

impl Shape {
    const fn only_if(self, confirm: fn(&Captures) -> bool) -> Self {
        Self { confirm, ..self }
    }

    /// A word may begin after an escaped line break too.
    fn expression(&self) -> String {
        self.pattern.strip_prefix(r"\b").map_or(self.pattern.to_owned(), |rest| format!(r"(?:\b|\\[nt]){rest}"))
    }
}

const SHAPES: &[Shape] = &[
    shape(
        "<private-key>",
        concat!(
            r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----",
            r"(?:(?s:.*?)-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|(?:(?:\s|\\+[nr])*[\w+/=]{16,})*))"
        ),
    ),
    // A line of a PEM body that has lost its first line.
    shape(SECRET, r"(?mR)^[ \t]*([A-Za-z0-9+/]{56,76}={0,2})$").only_if(|found| {
        found[1].bytes().filter(u8::is_ascii_uppercase).count() >= 12 && found[1].contains(char::is_lowercase)
    }),
    // The base64 of a private key's first line, and of the start of Docker's config.json.
    shape(SECRET, r"(LS0tLS1CRUdJTiB(?:SU0EgUFJJ|QUklWQVRF|FQyBQUklW|PUEVOU1NI|FTkNSWVBU)[A-Za-z0-9+/]*=*)"),
    shape(SECRET, r"((?:eyJhdXRocyI6|ewoJImF1dGhz|ewogICJhdXRo|ewogICAgImF1dGhz)[A-Za-z0-9+/]*=*)"),
    // Bootstrap tokens, JSON web tokens, and those of k3s.
    shape(TOKEN, r"\b([a-z0-9]{6}\.[a-z0-9]{16})\b"),
    shape(TOKEN, r"\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"),
    shape(TOKEN, r"\b(K10[0-9a-f]{20,}::\w+:[\w.]+)"),
    shape(TOKEN, r"\b[Bb]earer +([\w.~+/-]{8,}=*)").only_if(|found| values::is_generated(&found[1])),
    shape(TOKEN, r"\bBasic +([A-Za-z0-9+/]{8,}=*)").only_if(|found| values::is_generated(&found[1])),
    // Tokens whose issuers give them a prefix, so that they can be found.
    shape(
        TOKEN,
        concat!(
            r"\b(",
            r"(?:gh[opsur]|npm|hf|[rs]k_live|[rs]k_test)_[A-Za-z0-9]{20,}",
            r"|(?:github_pat_|dckr_[op]at_|do[opr]_v1_|gl(?:pat|dt|rt|cbt|ptt)-|GOCSPX-|sha256~)[\w-]{20,}",
            r"|(?:xox[abeprs]-|xapp-\d-|sk-(?:ant|proj)-|pypi-AgE|tskey-|AIza|ya29\.|hv[bs]\.)[\w.-]{20,}",
            r"|A[KS]IA[A-Z0-9]{16}\b|AGE-SECRET-KEY-1[A-Z0-9]{20,}",
            r")"
        ),
    ),
    shape(TOKEN, r"hooks\.slack\.com/services/([\w/]{20,})"),
    shape(SECRET, r#"(?i-u:certificate[-_ ]?key)(?: is)?(?:[\s:="']|\\+[nt"])*([0-9a-f]{32,})"#),
    // A password in a URL is seldom escaped, so it may hold `@` and `/`.
    shape(SECRET, r#"://[^\s/:"'<\[]*:([^\s"@]+(?:@[^\s"'@/,]*)*)@([\w<\[][\w.-]*:?)"#).only_if(is_login),
    shape(TOKEN, r"https?://([\w.~%+=-]{8,})(?::[\w-]*)?@").only_if(|found| values::is_generated(&found[1])),
    // The same with no scheme, as a proxy or a database may be written.
    shape(SECRET, r#"(?i-u:proxy)\\*["']?[=: ]+\\*["']?[\w.%@\\-]+:([^\s"/][^\s"]*)@([\w<][\w.-]*:?)"#)
        .only_if(is_login),
    shape(SECRET, r#"(?:^|[\s="']|\\n)[\w.%-]+:([^\s"/:]+)@([\w.-]+:\d{2,5}\b|<ip>:|tcp\()"#).only_if(is_login),
    shape(SECRET, r#"(?:^|[\s="'])[\w.%-]+:([^\s"/:]+)@([A-Za-z][\w.-]*:?)"#)
        .only_if(|found| is_login(found) && values::is_generated(&found[1])),
    shape(SECRET, r#"\b[Cc]ookie: ([\w.-]+=[^\s"'\\;]+(?:; [\w.-]+=[^\s"'\\;]+)+)"#),
    shape(SECRET, r#"\b[Kk]ey\\*"?(?::| ?=) *\\*"?([A-Za-z0-9+/]{32,}=*)"#)
        .only_if(|found| found[1].contains(char::is_uppercase) && values::is_generated(&found[1])),
    shape(SECRET, r"(?i-u:[?&](?:sig|signature|x-amz-signature|x-goog-signature|key)=)([\w%+/=-]{16,})"),
    shape(SECRET, r"<(?i-u:password|passphrase)>([^<\s][^<\n]*)</"),
    // `user:password`, and the short flags that mean a password to these programs alone.
    shape(SECRET, r#"\s(?:-[uU] ?|--(?:proxy-)?user[= ])\\*["']?(?:[A-Za-z][\w.@-]*):([^\s"'\\]+)"#)
        .only_if(|found| !found[0].contains("system:") && !values::is_ordinary(&found[1])),
    shape(
        SECRET,
        r"\b(?:(?:docker|podman|nerdctl|buildah|skopeo|crane|oras|registry|oc|az) login|sshpass)(?: [^\s|;&]+)*? -p[ =]?()",
    ),
    shape(SECRET, r"\b(?:mysql|mariadb|mysqldump|mysqladmin)(?: [^\s|;&]+)*? -p()"),
    shape(SECRET, r"\bhtpasswd -[A-Za-z]*(?:b[A-Za-z]*n|n[A-Za-z]*b)[A-Za-z]* \S+ ()"),
    shape(SECRET, r"-pass(?:in|out)? pass:()"),
    shape(SECRET, r"\bredis-cli(?: [^\s|;&]+)*? -a ()"),
    shape(SECRET, r"\becho (?:-n )?()[^|\n]+\|[^|\n]*(?:--password-stdin|chpasswd)"),
];

static ANY: LazyLock<RegexSet> = LazyLock::new(|| {
    let patterns: Vec<_> = SHAPES.iter().map(Shape::expression).collect();
    compile_set(patterns.iter().map(String::as_str))
});
/// Most are never needed, so each is compiled when it first is.
static COMPILED: [OnceLock<Regex>; SHAPES.len()] = [const { OnceLock::new() }; SHAPES.len()];

pub fn find(text: &str, found: &mut Vec<Found>) {
    if !ANY.is_match(text) {
        return;
    }
    for index in ANY.matches(text) {
        let Shape { placeholder, confirm, .. } = SHAPES[index];
        let pattern = COMPILED[index].get_or_init(|| compile(&SHAPES[index].expression()));
        let mut from = 0;
        while let Some(captures) = pattern.captures_at(text, from) {
            let group = captures.get(1).expect("every shape has a group");
            let range = if group.is_empty() { Value::at(text, group.start(), b"").range } else { group.range() };
            from = captures.get_match().end();
            if !confirm(&captures) {
                // What was taken for a password may hold the next URL.
                from = group.as_str().rfind("://").map_or(from, |scheme| group.start() + scheme);
            } else if !values::is_stand_in(&text[range.clone()]) {
                found.push(Found { range, placeholder });
            }
        }
    }
}

/// Not a port with a path after it, nor an image's tag with its digest.
fn is_login(found: &Captures) -> bool {
    let after_port = found[1].trim_start_matches(|it: char| it.is_ascii_digit());
    let is_port =
        (2..=5).contains(&(found[1].len() - after_port.len())) && after_port.starts_with(['/', ',', '?', '\\']);
    !is_port && !found[1].starts_with("<port>") && !matches!(&found[2], "sha256:" | "sha512:")
}
