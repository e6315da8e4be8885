//! Go's character classes and character escapes.
//!
//! Each function consumes from `rest`. Case is folded before a negation, as Go does it.

use std::sync::LazyLock;

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use super::error::Cause;

/// In all the classes of one pattern. `\pL` has about 700.
const MAX_RANGES: usize = 1 << 17;
const POSIX_NAMES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "word",
    "xdigit",
];
/// Lines of `name property`. The regex crates know many more names, which Go refuses.
const UNICODE_NAMES: &str = include_str!("unicode_names.txt");
/// Folding looks at every character of a class, which takes milliseconds for a wide one. Only these can change.
static CASED: LazyLock<ClassUnicode> = LazyLock::new(|| known_class(r"\p{Changes_When_Casemapped}"));

pub(super) fn eat(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

pub(super) fn next_char(rest: &mut &str) -> Option<char> {
    let mut chars = rest.chars();
    let next = chars.next()?;
    *rest = chars.as_str();
    Some(next)
}

/// Reads the classes of one pattern, and refuses too many before they cost much.
#[derive(Default)]
pub(super) struct Classes {
    ranges: usize,
}

impl Classes {
    /// Go lets a pattern name surrogates, which no text holds.
    pub fn range(&mut self, low: u32, high: u32, ignore_case: bool) -> Result<ClassUnicode, Cause> {
        let low = char::from_u32(low).unwrap_or('\u{E000}');
        let high = char::from_u32(high).unwrap_or('\u{D7FF}');
        self.finish(ClassUnicode::new((low <= high).then(|| ClassUnicodeRange::new(low, high))), ignore_case, false)
    }

    /// The class whose `[` has just been read.
    pub fn bracketed(&mut self, rest: &mut &str, ignore_case: bool) -> Result<ClassUnicode, Cause> {
        let negated = eat(rest, "^");
        // Even a `]` is an item when it comes first.
        let mut ranges = self.item(rest, ignore_case)?.ranges().to_vec();
        while !eat(rest, "]") {
            ranges.extend(self.item(rest, ignore_case)?.ranges());
        }
        let mut class = ClassUnicode::new(ranges);
        if negated {
            class.negate();
        }
        Ok(class)
    }

    /// `\d`, `\W`, `\pL` and their like, if one comes next.
    pub fn escaped(&mut self, rest: &mut &str, ignore_case: bool) -> Result<Option<ClassUnicode>, Cause> {
        let [b'\\', letter, ..] = *rest.as_bytes() else { return Ok(None) };
        let negated = letter.is_ascii_uppercase();
        let regex = match letter.to_ascii_lowercase() {
            b'd' => "[0-9]",
            b's' => r"[\t\n\f\r ]",
            b'w' => "[0-9A-Za-z_]",
            b'p' => {
                *rest = &rest[2..];
                let (class, has_caret) = unicode_class(rest).ok_or(Cause::UnknownClass)?;
                return self.finish(class, ignore_case, negated != has_caret).map(Some);
            }
            _ => return Ok(None),
        };
        *rest = &rest[2..];
        self.finish(known_class(regex), ignore_case, negated).map(Some)
    }

    fn item(&mut self, rest: &mut &str, ignore_case: bool) -> Result<ClassUnicode, Cause> {
        if let Some((mut name, after)) = rest.strip_prefix("[:").and_then(|inside| inside.split_once(":]")) {
            *rest = after;
            let negated = eat(&mut name, "^");
            if !POSIX_NAMES.contains(&name) {
                return Err(Cause::UnknownClass);
            }
            return self.finish(known_class(&format!("[[:{name}:]]")), ignore_case, negated);
        }
        if let Some(class) = self.escaped(rest, ignore_case)? {
            return Ok(class);
        }
        let low = range_end(rest)?;
        let high = if !rest.starts_with("-]") && eat(rest, "-") { range_end(rest)? } else { low };
        if high < low { Err(Cause::BackwardRange) } else { self.range(low, high, ignore_case) }
    }

    fn finish(&mut self, mut class: ClassUnicode, ignore_case: bool, negated: bool) -> Result<ClassUnicode, Cause> {
        if ignore_case {
            fold_case(&mut class);
        }
        if negated {
            class.negate();
        }
        self.ranges += class.ranges().len();
        if self.ranges > MAX_RANGES { Err(Cause::TooComplex) } else { Ok(class) }
    }
}

fn fold_case(class: &mut ClassUnicode) {
    let mut cased = class.clone();
    cased.intersect(&CASED);
    cased.case_fold_simple();
    class.union(&cased);
}

/// The characters of a class in the regex crates' own syntax. Surrogates are unknown to them, and so have none.
fn known_class(regex: &str) -> ClassUnicode {
    match regex_syntax::parse(regex).map(|hir| hir.into_kind()) {
        Ok(HirKind::Class(Class::Unicode(class))) => class,
        Ok(HirKind::Literal(only)) => {
            ClassUnicode::new(String::from_utf8_lossy(&only.0).chars().map(|only| ClassUnicodeRange::new(only, only)))
        }
        _ => ClassUnicode::empty(),
    }
}

fn range_end(rest: &mut &str) -> Result<u32, Cause> {
    match next_char(rest).ok_or(Cause::UnclosedClass)? {
        '\\' => escaped_code(rest),
        plain => Ok(plain.into()),
    }
}

/// The class whose `\p` has just been read, and whether its name has a `^`.
fn unicode_class(rest: &mut &str) -> Option<(ClassUnicode, bool)> {
    let (mut name, after) = if eat(rest, "{") { rest.split_once('}')? } else { rest.split_at_checked(1)? };
    *rest = after;
    let has_caret = eat(&mut name, "^");
    let name = name.replace(['_', '-', ' '], "").to_ascii_lowercase();
    let property = UNICODE_NAMES.lines().find_map(|line| line.strip_prefix(&name)?.strip_prefix(' '))?;
    Some((known_class(&format!(r"\p{{{property}}}")), has_caret))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_cased_characters_have_another_case() {
        let mut others = CASED.clone();
        others.negate();
        for character in others.iter().flat_map(|range| range.start()..=range.end()) {
            let alone = ClassUnicode::new([ClassUnicodeRange::new(character, character)]);
            let mut folded = alone.clone();
            folded.case_fold_simple();
            assert_eq!(folded, alone);
        }
    }

    #[test]
    fn every_name_but_that_of_the_surrogates_has_characters() {
        for (name, property) in UNICODE_NAMES.lines().filter_map(|line| line.split_once(' ')) {
            let is_empty = known_class(&format!(r"\p{{{property}}}")).ranges().is_empty();
            assert_eq!(is_empty, property == "gc=Cs", "{name}");
        }
    }
}
