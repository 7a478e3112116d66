//! JSON whose strings are masked before it is serialised, so that it stays JSON.

use serde_json::Value;

use crate::triage::secrets::{LineMasker, mask_secrets};

/// Programs read these back: a password that happens to be `passed` must not change them. None quotes a log.
const OUR_OWN: &[&str] = &[
    "verdict",
    "standing",
    "golden",
    "answer",
    "outcome",
    "finds",
    "kind",
    "signature",
    "cause",
    "symptom",
    "scenario",
    "case",
    "evidence",
    "comment",
    "markdown",
    "nodes",
    "tools",
    "host",
    "shard",
    "snapshot",
];

pub fn json(document: &impl serde::Serialize) -> Value {
    let mut document = serde_json::to_value(document).expect("it is JSON");
    mask(&mut document, &mut LineMasker::default());
    document
}

/// The `text` of each item of a list is the next line of a log.
fn mask(value: &mut Value, log: &mut LineMasker) {
    match value {
        Value::String(text) => *text = mask_secrets(text).into_owned(),
        Value::Array(items) => {
            let mut log = LineMasker::default();
            items.iter_mut().for_each(|item| mask(item, &mut log));
        }
        Value::Object(fields) => {
            for (key, value) in fields.iter_mut().filter(|(key, _)| !OUR_OWN.contains(&key.as_str())) {
                match value {
                    Value::String(line) if key == "text" => *line = log.mask(line).into_owned(),
                    value => mask(value, log),
                }
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_secret_is_followed_over_the_lines_of_a_log() {
        let log = |dsn: &str| json!({"lines": [{"text": "stringData:"}, {"text": format!("  dsn: {dsn}")}]});
        assert_eq!(super::json(&log("mine")), log("<secret>"));
    }
}
