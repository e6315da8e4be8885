//! Makes a text fit for a model: without the call's secrets, and no longer than its budget.

use std::borrow::Cow;

use eve_iac_engine::{MASK, head, tail};
use serde_json::Value;

pub const TEXT_BYTES: usize = 32 << 10;
pub const LINE_BYTES: usize = 512;

pub struct Bounds {
    /// Longest first, so that no part of one is left by another.
    secrets: Vec<String>,
}

impl Bounds {
    /// From the arguments as they came, since an error in parsing them may quote one.
    pub fn of(arguments: &Value) -> Self {
        let (mut secrets, mut left) = (Vec::new(), vec![(false, arguments)]);
        while let Some((secret, value)) = left.pop() {
            match value {
                Value::Object(fields) => {
                    left.extend(fields.iter().map(|(key, value)| (secret || key == "send_secret", value)))
                }
                Value::Array(items) => left.extend(items.iter().map(|item| (secret, item))),
                Value::String(text) if secret && !text.trim().is_empty() => secrets.push(text.trim().to_owned()),
                Value::Number(number) if secret => secrets.push(number.to_string()),
                _ => {}
            }
        }
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        secrets.dedup();
        Self { secrets }
    }

    /// Keeps the head and the tail. Also returns whether anything was cut out.
    pub fn text(&self, text: &str, budget: usize) -> (String, bool) {
        let text = self.secrets.iter().fold(Cow::from(text), |text, secret| text.replace(secret, MASK).into());
        if text.len() <= budget {
            return (text.into_owned(), false);
        }
        let (start, end) = (head(&text, budget / 2), tail(&text, budget / 2));
        let cut = text.len() - start.len() - end.len();
        (
            format!("{start}\n[eve-iac: {cut} bytes cut; narrow the command, as with `| include` or `| grep`]\n{end}"),
            true,
        )
    }

    pub fn line(&self, text: &str) -> String {
        self.text(text, LINE_BYTES).0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_falls_between_characters_and_never_inside_a_secret() {
        let bounds = Bounds::of(&serde_json::json!({"steps": [{"answers": [{"send_secret": "hunter2"}]}]}));
        let (text, cut) = bounds.text(&format!("hunter2{}end", "\u{20ac}".repeat(100)), 10);
        assert!(cut && text.starts_with("*****\n[eve-iac: 303 bytes cut") && text.ends_with("]\nend"), "{text}");
    }
}
