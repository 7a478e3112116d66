//! `${{ name }}`. It is filled in after parsing, so that no value can alter the structure of a file.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

use super::yaml::{Node, Value};
use super::{Problem, Problems, Text};

/// Variables may be made of variables, which could otherwise double their way to any size.
const LONGEST_VALUE: usize = 16 << 20;
const MOST_EXPANSIONS: usize = 10_000;
const LONGEST_EXPANSION: usize = 4096;

/// The escape, a whole placeholder, or the start of one that is never closed.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\$\{\{|\$\{\{(?:(.*?)\}\})?").unwrap());

/// The value of each axis and variable.
#[derive(Clone, Debug, Default)]
pub struct Variables(pub IndexMap<String, Text>);

impl Variables {
    pub fn fill(&self, text: &Text) -> Result<Text, Problem> {
        let mut filled = String::new();
        let mut copied = 0;
        for found in PLACEHOLDER.captures_iter(text) {
            let whole = found.get_match();
            let place = || text.span.narrowed_to(whole.as_str());
            filled += &text[copied..whole.start()];
            copied = whole.end();
            match found.get(1).map(|name| name.as_str().trim()) {
                Some(name) => match self.0.get(name) {
                    // A mistake in this value is then shown where the value was written.
                    Some(value) if whole.len() == text.len() => return Ok(value.clone()),
                    Some(value) => filled += value,
                    None => return Err(self.unknown(&Text { value: name.to_owned(), span: place() })),
                },
                None if whole.as_str().starts_with("$$") => filled += "${{",
                None => {
                    let help = "close it with `}}`, or write `$${{` for a literal one";
                    return Err(place().mistake("`${{` is never closed").help(help));
                }
            }
            if filled.len() > LONGEST_VALUE {
                let message = format!("this expands to more than {} MiB", LONGEST_VALUE >> 20);
                return Err(text.mistake(message).help("keep it in a file, and use `from`"));
            }
        }
        Ok(Text { value: filled + &text[copied..], span: text.span.clone() })
    }

    pub fn fill_tree(&self, node: &mut Node, problems: &mut Problems) {
        match &mut node.value {
            Value::Null => {}
            Value::Scalar { text, plain } => {
                if let Some(filled) = problems.keep(self.fill(&Text { value: text.clone(), span: node.span.clone() })) {
                    // Only now is it known whether a variable's value had quotes.
                    *plain &= !filled.is_quoted();
                    (*text, node.span) = (filled.value, filled.span);
                }
            }
            Value::List(items) => items.iter_mut().for_each(|item| self.fill_tree(item, problems)),
            Value::Map(entries) => {
                for (key, mut value) in std::mem::take(entries) {
                    self.fill_tree(&mut value, problems);
                    let key = problems.keep(self.fill(&key)).unwrap_or(key);
                    if entries.insert(key.clone(), value).is_some() {
                        problems.add(key.mistake(format!("`{key}` is given twice")).help("keep one of the two"));
                    }
                }
            }
        }
    }

    fn unknown(&self, name: &Text) -> Problem {
        let unknown = name.unknown("variable", self.0.keys().map(String::as_str));
        match name.strip_prefix("matrix.").or_else(|| name.strip_prefix("vars.")) {
            Some(bare) => unknown.help(format!("write `${{{{ {bare} }}}}`")),
            None if self.0.is_empty() => {
                unknown.help("define it under `vars` or `matrix`, or write `$${{` for a literal `${{`")
            }
            None => unknown,
        }
    }
}

/// The texts that `template` can become, given every value that each name can have.
pub fn expansions(template: &str, values_of: impl Fn(&str) -> Vec<Text>) -> Vec<String> {
    let (mut open, mut done) = (vec![template.to_owned()], Vec::new());
    // Bounded, since the file has not been checked: a variable may be made of itself.
    for _ in 0..MOST_EXPANSIONS {
        let Some(text) = open.pop() else { break };
        let Some(found) = PLACEHOLDER.captures_iter(&text).find(|found| found.get(1).is_some()) else {
            done.push(text);
            continue;
        };
        let filled = values_of(found[1].trim()).into_iter().map(|value| text.replacen(&found[0], &value, 1));
        open.extend(filled.filter(|text| text.len() <= LONGEST_EXPANSION).take(MOST_EXPANSIONS - open.len()));
    }
    done
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fill(template: &str, value: &str) -> String {
        let variables = Variables([("a".to_owned(), Text::argument("test", value))].into());
        variables.fill(&Text::argument("test", template)).unwrap().value
    }

    #[test]
    fn spaces_in_a_placeholder_are_optional() {
        assert_eq!(fill("${{a}}-${{  a }}", "1"), "1-1");
    }

    #[test]
    fn a_second_dollar_escapes() {
        assert_eq!(fill("$${{ a }} ${{ a }} $$ ${a} {{ a }}", "1"), "${{ a }} 1 $$ ${a} {{ a }}");
    }

    #[test]
    fn a_value_is_not_filled_in_again() {
        assert_eq!(fill("<${{ a }}>", "${{ a }}"), "<${{ a }}>");
    }
}
