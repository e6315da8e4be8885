//! The two things that JSON allows and the YAML parser does not: surrogate pairs, and tabs anywhere between tokens.

/// The same document on the same lines, or `None` if the text is not shaped like JSON.
pub(super) fn as_yaml(text: &str) -> Option<String> {
    if !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let mut yaml = String::with_capacity(text.len());
    let mut rest = text;
    let mut in_word = false;
    while let Some(next) = take_char(&mut rest) {
        match next {
            '"' if !in_word => copy_string(&mut rest, &mut yaml)?,
            '{' | '}' | '[' | ']' | ',' | ':' => {
                in_word = false;
                yaml.push(next);
            }
            // Inside a word it may be part of unquoted YAML text, where it must stay.
            '\t' if !in_word || rest.trim_start_matches([' ', '\r', '\n']).starts_with(['\t', ',', '}', ']']) => {
                yaml.push(' ');
            }
            ' ' | '\r' | '\n' => yaml.push(next),
            'a'..='z' | 'E' | '0'..='9' | '+' | '-' | '.' => {
                in_word = true;
                yaml.push(next);
            }
            _ => return None,
        }
    }
    Some(yaml)
}

fn copy_string(rest: &mut &str, yaml: &mut String) -> Option<()> {
    yaml.push('"');
    loop {
        if let Some((character, after)) = surrogate_pair(rest) {
            yaml.push(character);
            *rest = after;
            continue;
        }
        let next = take_char(rest)?;
        yaml.push(next);
        match next {
            '"' => return Some(()),
            '\\' => yaml.push(take_char(rest)?),
            _ => {}
        }
    }
}

fn surrogate_pair(text: &str) -> Option<(char, &str)> {
    let (high, rest) = code_unit(text)?;
    let (low, rest) = code_unit(rest)?;
    let character = char::decode_utf16([high, low]).next()?.ok()?;
    (character.len_utf16() == 2).then_some((character, rest))
}

fn code_unit(text: &str) -> Option<(u16, &str)> {
    let (digits, rest) = text.strip_prefix("\\u")?.split_at_checked(4)?;
    Some((u16::from_str_radix(digits, 16).ok()?, rest))
}

fn take_char(rest: &mut &str) -> Option<char> {
    let mut chars = rest.chars();
    let next = chars.next()?;
    *rest = chars.as_str();
    Some(next)
}
