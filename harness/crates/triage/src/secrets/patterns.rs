//! Finds secrets by their own format, or by that of the URL or command around them.

use std::sync::LazyLock;

use regex::Captures;

use super::span::{SECRET, Span, TOKEN};
use super::values::{self, Value};
use crate::pattern::PatternTable;

struct Rule {
    /// The first group is the secret. If that group is empty, the secret is the argument that starts there.
    pattern: &'static str,
    placeholder: &'static str,
    /// An extra check on a match, since the regex crate has no look-around.
    confirm: fn(&Captures) -> bool,
}

const fn rule(placeholder: &'static str, pattern: &'static str) -> Rule {
    Rule { pattern, placeholder, confirm: |_| true }
}

impl Rule {
    const fn only_if(self, confirm: fn(&Captures) -> bool) -> Self {
        Self { confirm, ..self }
    }

    /// The pattern, with a leading `\b` extended to match after an escaped `\n` or `\t`.
    fn expression(&self) -> String {
        self.pattern.strip_prefix(r"\b").map_or(self.pattern.to_owned(), |rest| format!(r"(?:\b|\\[nt]){rest}"))
    }
}

const RULES: &[Rule] = &[
    rule(
        "<private-key>",
        concat!(
            r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----",
            r"(?:(?s:.*?)-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|(?:(?:\s|\\+[nr])*[\w+/=]{16,})*))"
        ),
    ),
    // A line of a PEM body that has lost its first line.
    rule(SECRET, r"(?mR)^[ \t]*([A-Za-z0-9+/]{56,76}={0,2})$").only_if(|found| {
        found[1].bytes().filter(u8::is_ascii_uppercase).count() >= 12 && found[1].contains(char::is_lowercase)
    }),
    // The base64 of a private key's first line, and of the start of Docker's config.json.
    rule(SECRET, r"(LS0tLS1CRUdJTiB(?:SU0EgUFJJ|QUklWQVRF|FQyBQUklW|PUEVOU1NI|FTkNSWVBU)[A-Za-z0-9+/]*=*)"),
    rule(SECRET, r"((?:eyJhdXRocyI6|ewoJImF1dGhz|ewogICJhdXRo|ewogICAgImF1dGhz)[A-Za-z0-9+/]*=*)"),
    // Bootstrap tokens, JSON web tokens, and those of k3s.
    rule(TOKEN, r"\b([a-z0-9]{6}\.[a-z0-9]{16})\b"),
    rule(TOKEN, r"\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"),
    rule(TOKEN, r"\b(K10[0-9a-f]{20,}::\w+:[\w.]+)"),
    rule(TOKEN, r"\b[Bb]earer +([\w.~+/-]{8,}=*)").only_if(|found| values::is_generated(&found[1])),
    rule(TOKEN, r"\bBasic +([A-Za-z0-9+/]{8,}=*)").only_if(|found| values::is_generated(&found[1])),
    // Tokens with a prefix that identifies their issuer.
    rule(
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
    rule(TOKEN, r"hooks\.slack\.com/services/([\w/]{20,})"),
    rule(SECRET, r#"(?i-u:certificate[-_ ]?key)(?: is)?(?:[\s:="']|\\+[nt"])*([0-9a-f]{32,})"#),
    // A password in a URL is seldom escaped, so it may hold `@` and `/`.
    rule(SECRET, r#"://[^\s/:"'<\[]*:([^\s"@]+(?:@[^\s"'@/,]*)*)@([\w<\[][\w.-]*:?)"#).only_if(is_login),
    rule(TOKEN, r"https?://([\w.~%+=-]{8,})(?::[\w-]*)?@").only_if(|found| values::is_generated(&found[1])),
    // The same with no scheme, as a proxy or a database may be written.
    rule(SECRET, r#"(?i-u:proxy)\\*["']?[=: ]+\\*["']?[\w.%@\\-]+:([^\s"/][^\s"]*)@([\w<][\w.-]*:?)"#)
        .only_if(is_login),
    rule(SECRET, r#"(?:^|[\s="']|\\n)[\w.%-]+:([^\s"/:]+)@([\w.-]+:\d{2,5}\b|<ip>:|tcp\()"#).only_if(is_login),
    rule(SECRET, r#"(?:^|[\s="'])[\w.%-]+:([^\s"/:]+)@([A-Za-z][\w.-]*:?)"#)
        .only_if(|found| is_login(found) && values::is_generated(&found[1])),
    rule(SECRET, r#"\b[Cc]ookie: ([\w.-]+=[^\s"'\\;]+(?:; [\w.-]+=[^\s"'\\;]+)+)"#),
    rule(SECRET, r#"\b[Kk]ey\\*"?(?::| ?=) *\\*"?([A-Za-z0-9+/]{32,}=*)"#)
        .only_if(|found| found[1].contains(char::is_uppercase) && values::is_generated(&found[1])),
    rule(SECRET, r"(?i-u:[?&](?:sig|signature|x-amz-signature|x-goog-signature|key)=)([\w%+/=-]{16,})"),
    rule(SECRET, r"<(?i-u:password|passphrase)>([^<\s][^<\n]*)</"),
    // `user:password`, and short flags that take a password only in these programs.
    rule(SECRET, r#"\s(?:-[uU] ?|--(?:proxy-)?user[= ])\\*["']?(?:[A-Za-z][\w.@-]*):([^\s"'\\]+)"#)
        .only_if(|found| !found[0].contains("system:") && !values::is_ordinary(&found[1])),
    rule(
        SECRET,
        r"\b(?:(?:docker|podman|nerdctl|buildah|skopeo|crane|oras|registry|oc|az) login|sshpass)(?: [^\s|;&]+)*? -p[ =]?()",
    ),
    rule(SECRET, r"\b(?:mysql|mariadb|mysqldump|mysqladmin)(?: [^\s|;&]+)*? -p()"),
    rule(SECRET, r"\bhtpasswd -[A-Za-z]*(?:b[A-Za-z]*n|n[A-Za-z]*b)[A-Za-z]* \S+ ()"),
    rule(SECRET, r"-pass(?:in|out)? pass:()"),
    rule(SECRET, r"\bredis-cli(?: [^\s|;&]+)*? -a ()"),
    rule(SECRET, r"\becho (?:-n )?()[^|\n]+\|[^|\n]*(?:--password-stdin|chpasswd)"),
];

static PATTERNS: LazyLock<PatternTable<&Rule>> =
    LazyLock::new(|| PatternTable::new(RULES.iter().map(|rule| (rule.expression(), rule))));

pub fn find(text: &str, found: &mut Vec<Span>) {
    for (pattern, Rule { placeholder, confirm, .. }) in PATTERNS.matching(text) {
        let mut from = 0;
        while let Some(captures) = pattern.captures_at(text, from) {
            let group = captures.get(1).expect("every rule has a group");
            let range = if group.is_empty() { Value::at(text, group.start(), b"").range } else { group.range() };
            from = captures.get_match().end();
            if !confirm(&captures) {
                // The rejected match may contain the start of the next URL, so resume there.
                from = group.as_str().rfind("://").map_or(from, |scheme| group.start() + scheme);
            } else if !values::is_placeholder(&text[range.clone()]) {
                found.push(Span { range, placeholder });
            }
        }
    }
}

/// Whether the match is `user:password@host`, rather than `host:port/path@…` or `image:tag@digest`.
fn is_login(found: &Captures) -> bool {
    let after_port = found[1].trim_start_matches(|first: char| first.is_ascii_digit());
    let is_port =
        (2..=5).contains(&(found[1].len() - after_port.len())) && after_port.starts_with(['/', ',', '?', '\\']);
    !is_port && !found[1].starts_with("<port>") && !matches!(&found[2], "sha256:" | "sha512:")
}
