//! Takes a tool's arguments as models really write them: with every unused field filled in, and numbers as `5000.0`.

use serde_json::{Map, Value};

/// An empty one of these is a keystroke: Enter alone.
const LINES: [&str; 2] = ["send", "send_secret"];
/// Each of its items is a line, however empty.
const LIST_OF_LINES: &str = "send_lines";
/// An empty one counts, as each has a number.
const STEPS: &str = "steps";
/// An exec requires it, and it is empty in one that only aborts.
const COMMAND: &str = "command";

/// The arguments without the values that say nothing.
pub fn tidied(mut arguments: Value) -> Value {
    if let Value::Object(fields) = &mut arguments {
        let command = fields.remove(COMMAND).filter(|command| !command.is_null());
        tidy_fields(fields, false);
        fields.extend(command.map(|command| (COMMAND.to_owned(), command)));
    }
    arguments
}

fn tidy_fields(fields: &mut Map<String, Value>, is_answer: bool) {
    let enter = meant_enter(fields, is_answer);
    fields.retain(|name, value| {
        tidy(name, value);
        Some(name.as_str()) == enter || !is_empty(value)
    });
}

fn tidy(name: &str, value: &mut Value) {
    match value {
        Value::Object(fields) => tidy_fields(fields, name == "answers"),
        Value::Array(items) if name != LIST_OF_LINES => items.retain_mut(|item| {
            tidy(name, item);
            name == STEPS || !is_empty(item)
        }),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|real| *real == *real as u64 as f64) {
                *value = (whole as u64).into();
            }
        }
        _ => {}
    }
}

/// The field whose empty line is to be sent. Beside other empty texts it only fills a blank, and must press no key;
/// but an answer has to send something.
fn meant_enter(fields: &Map<String, Value>, is_answer: bool) -> Option<&'static str> {
    let is_text = |name: &&str| fields.get(*name).is_some_and(Value::is_string);
    let says = |name: &str| fields.get(name).is_some_and(|value| !is_empty(value));
    let sends_otherwise = LINES.into_iter().chain(["send_raw", LIST_OF_LINES, "send_break"]).any(says);
    let is_alone = LINES.into_iter().chain(["send_raw"]).filter(is_text).count() == 1;
    let is_meant = if is_answer { says("expect") } else { is_alone };
    LINES.into_iter().find(is_text).filter(|_| is_meant && !sends_otherwise)
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn blanks_go_and_whole_numbers_become_integers() {
        let filled = json!({"lab": "", "command": "", "nodes": [""], "all": true, "wake": null, "timeout_ms": 5000.0,
            "after_seq": 0.0, "max_bytes": 1.5, "targets": [{"node": "", "command": ""}]});
        assert_eq!(tidied(filled), json!({"command": "", "all": true, "timeout_ms": 5000, "max_bytes": 1.5}));
    }

    #[test]
    fn an_empty_line_is_enter_only_where_it_cannot_be_a_blank() {
        for (step, meant) in [
            (json!({"send": "", "send_raw": null, "send_lines": []}), json!({"send": ""})),
            (json!({"send_secret": ""}), json!({"send_secret": ""})),
            (json!({"expect": "#", "send": "", "send_secret": "", "send_raw": ""}), json!({"expect": "#"})),
            (json!({"send": "", "send_lines": ["a", ""]}), json!({"send_lines": ["a", ""]})),
            (json!({"send": "show", "send_secret": "", "send_break": false}), json!({"send": "show"})),
            (json!({"answers": [{"expect": "", "send": "", "max": 0}]}), json!({})),
            (
                json!({"answers": [{"expect": "sure", "send": "", "send_secret": ""}]}),
                json!({"answers": [{"expect": "sure", "send": ""}]}),
            ),
        ] {
            assert_eq!(tidied(json!({"steps": [step]})), json!({"steps": [meant]}));
        }
    }
}
