//! Which names of fields, flags and variables stand for a secret.

use super::{SECRET, TOKEN};
use crate::triage::pattern::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// Chosen by a person, so it may look like anything.
    Password,
    Token,
    /// Made by a program. A word under such a name, as in `auth: webhook`, is a setting.
    Key,
    /// A secret, or only the name of a Kubernetes Secret.
    SecretOrItsName,
}

impl Holds {
    pub fn placeholder(self) -> &'static str {
        if self == Self::Token { TOKEN } else { SECRET }
    }
}

pattern!(
    /// Every name that holds a secret has one of these in it.
    STEM = r"(?i-u)pass|pwd|pw\b|secret|accesssig|token|auth|cred|key|dockerc|cookie|psk"
);

/// How a name ends, in lower case and without punctuation.
const ENDINGS: &[(Holds, &str)] = &[
    (
        Holds::Password,
        "password passwords passwd passphrase passcode requirepass masterauth sshpass pgpass storepass keypass bindpw \
         tokensecret clientsecret jwtsecret apisecret appsecret sharedsecret signingsecret sessionsecret cookiesecret \
         consumersecret secretaccesskey",
    ),
    (Holds::Token, "token authorization"),
    (
        Holds::Key,
        "auth authentication credential credentials creds cookie psk dockerconfigjson dockercfg apikey accesskey \
         secretkey accountkey privatekey certificatekey certkey encryptionkey signingkey masterkey licensekey authkey \
         sharedkey sshkey clientkey unsealkey keydata secretid sharedaccesssignature",
    ),
    (Holds::SecretOrItsName, "secret"),
];

/// Words that may follow, as in `password-b64`. Others, as in `password-file`, make it the name of something else.
const QUALIFIERS: &[&str] = &["value", "string", "text", "base64", "b64", "hash", "old", "new", "good", "bad"];

pub fn stems(text: &str) -> regex::Matches<'static, '_> {
    STEM.find_iter(text)
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// What a name that was met in a log or a configuration holds.
pub fn in_text(name: &str) -> Option<Holds> {
    // The shell's folder, and the word of a test runner.
    if !STEM.is_match(name) || matches!(name, "PWD" | "pwd" | "PASS") {
        return None;
    }
    let words = words(name);
    let whole = words.concat();
    let ending = ENDINGS.iter().find(|(_, endings)| endings.split(' ').any(|ending| whole.ends_with(ending)));
    let is_environment = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    match (ending.map(|(holds, _)| *holds), words.last()?.as_str()) {
        (Some(Holds::SecretOrItsName), _) if is_environment && words.len() > 1 => Some(Holds::Password),
        (Some(holds), _) => Some(holds),
        (None, "pass" | "pwd" | "pw") => Some(if words.len() > 1 { Holds::Password } else { Holds::Key }),
        (None, "key") if name.ends_with(".key") || (is_environment && words.len() > 1) => Some(Holds::Key),
        _ => None,
    }
}

/// What a scenario's axis or variable holds. Its author chose the name, so less doubt is due.
pub fn of_variable(name: &str) -> Option<Holds> {
    let words = words(name.strip_suffix('s').filter(|name| !name.ends_with('s')).unwrap_or(name));
    match words.last()?.as_str() {
        "pass" | "pw" | "pwd" => Some(Holds::Password),
        "secret" | "pat" | "jwt" | "bearer" | "cred" | "credential" => Some(Holds::Token),
        last => match in_text(&words.join("-")) {
            Some(Holds::Key) if last == "key" => Some(Holds::Token),
            None if last == "key" => Some(Holds::SecretOrItsName),
            holds => holds,
        },
    }
}

/// Split at punctuation and at capitals, in lower case, and less what only qualifies the name.
fn words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut previous = ' ';
    for character in name.chars() {
        if !character.is_ascii_alphanumeric() || (character.is_ascii_uppercase() && previous.is_ascii_lowercase()) {
            words.push(String::new());
        }
        let word = words.last_mut().expect("it began with one");
        word.extend(Some(character.to_ascii_lowercase()).filter(char::is_ascii_alphanumeric));
        previous = character;
    }
    let unnumbered = |word: &str| word.trim_end_matches(|it: char| it.is_ascii_digit()).len();
    while words.last().is_some_and(|word| unnumbered(word) < 2 || QUALIFIERS.contains(&word.as_str())) {
        words.pop();
    }
    words.retain(|word| !word.is_empty());
    if let Some(last) = words.last_mut() {
        last.truncate(unnumbered(last));
    }
    words
}
