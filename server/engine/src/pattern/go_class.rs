//! Go's character classes and character escapes.
//!
//! Each function consumes from `rest`. Classes come back in brackets of their own, so that they nest, and so that case
//! is folded before a negation, as Go does it.

use super::error::Cause;

const NO_CHARACTER: &str = "[a&&b]";
const POSIX_NAMES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "word",
    "xdigit",
];
/// Lines of `name property`. The regex crates know many more names, which Go refuses.
const UNICODE_NAMES: &str = include_str!("unicode_names.txt");

pub(super) fn eat(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

pub(super) fn next_char(rest: &mut &str) -> Option<char> {
    let mut chars = rest.chars();
    let next = chars.next()?;
    *rest = chars.as_str();
    Some(next)
}

/// Go lets a pattern name surrogates, which no text holds.
pub(super) fn range(low: u32, high: u32) -> String {
    let low = char::from_u32(low).map_or(0xE000, u32::from);
    let high = char::from_u32(high).map_or(0xD7FF, u32::from);
    if low > high { NO_CHARACTER.to_owned() } else { format!(r"[\x{{{low:X}}}-\x{{{high:X}}}]") }
}

/// The class whose `[` has just been read.
pub(super) fn bracketed(rest: &mut &str) -> Result<String, Cause> {
    let negated = eat(rest, "^");
    // Even a `]` is an item when it comes first.
    let mut items = item(rest)?;
    while !eat(rest, "]") {
        items += &item(rest)?;
    }
    Ok(enclose(&items, negated))
}

fn enclose(items: &str, negated: bool) -> String {
    format!("[{}{items}]", if negated { "^" } else { "" })
}

fn item(rest: &mut &str) -> Result<String, Cause> {
    if let Some((name, after)) = rest.strip_prefix("[:").and_then(|inside| inside.split_once(":]")) {
        *rest = after;
        let known = POSIX_NAMES.contains(&name.strip_prefix('^').unwrap_or(name));
        return known.then(|| format!("[[:{name}:]]")).ok_or(Cause::UnknownClass);
    }
    if let Some(class) = escaped_class(rest)? {
        return Ok(class);
    }
    let low = range_end(rest)?;
    let high = if !rest.starts_with("-]") && eat(rest, "-") { range_end(rest)? } else { low };
    if high < low { Err(Cause::BackwardRange) } else { Ok(range(low, high)) }
}

fn range_end(rest: &mut &str) -> Result<u32, Cause> {
    match next_char(rest).ok_or(Cause::UnclosedClass)? {
        '\\' => escaped_code(rest),
        plain => Ok(plain.into()),
    }
}

/// `\d`, `\W`, `\pL` and their like, if one comes next.
pub(super) fn escaped_class(rest: &mut &str) -> Result<Option<String>, Cause> {
    let [b'\\', letter, ..] = *rest.as_bytes() else { return Ok(None) };
    let negated = letter.is_ascii_uppercase();
    let items = match letter.to_ascii_lowercase() {
        b'd' => "0-9",
        b's' => r"\t\n\f\r ",
        b'w' => "0-9A-Za-z_",
        b'p' => {
            *rest = &rest[2..];
            return unicode_class(rest, negated).map(Some).ok_or(Cause::UnknownClass);
        }
        _ => return Ok(None),
    };
    *rest = &rest[2..];
    Ok(Some(enclose(items, negated)))
}

fn unicode_class(rest: &mut &str, negated: bool) -> Option<String> {
    let (mut name, after) = if eat(rest, "{") { rest.split_once('}')? } else { rest.split_at_checked(1)? };
    *rest = after;
    let negated = negated != eat(&mut name, "^");
    let name = name.replace(['_', '-', ' '], "").to_ascii_lowercase();
    let property = UNICODE_NAMES.lines().find_map(|line| line.strip_prefix(&name)?.strip_prefix(' '))?;
    let surrogates = property == "gc=Cs";
    Some(enclose(&if surrogates { NO_CHARACTER.to_owned() } else { format!(r"\p{{{property}}}") }, negated))
}

/// The code point of the escape whose backslash has just been read.
pub(super) fn escaped_code(rest: &mut &str) -> Result<u32, Cause> {
    let octal_digits = rest.bytes().take(3).take_while(|byte| (b'0'..=b'7').contains(byte)).count();
    // A lone digit other than 0 would be a backreference.
    if octal_digits > 1 || rest.starts_with('0') {
        let (digits, after) = rest.split_at(octal_digits);
        *rest = after;
        return u32::from_str_radix(digits, 8).map_err(|_| Cause::UnknownEscape);
    }
    match next_char(rest).ok_or(Cause::TrailingBackslash)? {
        'a' => Ok(0x07),
        't' => Ok(0x09),
        'n' => Ok(0x0A),
        'v' => Ok(0x0B),
        'f' => Ok(0x0C),
        'r' => Ok(0x0D),
        'x' => hex_code(rest).ok_or(Cause::UnknownEscape),
        plain if plain.is_ascii() && !plain.is_ascii_alphanumeric() => Ok(plain.into()),
        _ => Err(Cause::UnknownEscape),
    }
}

fn hex_code(rest: &mut &str) -> Option<u32> {
    let (digits, after) = if eat(rest, "{") { rest.split_once('}')? } else { rest.split_at_checked(2)? };
    *rest = after;
    u32::from_str_radix(digits, 16).ok().filter(|&code| code <= char::MAX.into() && !digits.starts_with('+'))
}
