//! Rewrites a Go regexp in the regex crates' syntax.
//!
//! Nothing is passed through: every character is spelled out and carries its own flags, so that what is special only
//! to the regex crates stays plain.

use std::mem;

use super::error::{Cause, PatternError};
use super::go_class::{self, eat, next_char};

const MAX_REPEAT: u32 = 1000;

pub(super) struct Translation {
    pub regex: String,
    pub group_count: usize,
}

/// Groups are found by name, as the translation adds some and the compiler drops those under `{0}`.
pub(super) fn group_name(number: usize) -> String {
    format!("g{number}")
}

pub(super) fn translate(source: &str) -> Result<Translation, PatternError> {
    let error_at = |cause, remaining: usize| PatternError {
        cause,
        character: Some(source[..source.len() - remaining].chars().count() + 1),
    };
    let mut translator = Translator { rest: source, ..Translator::default() };
    while !translator.rest.is_empty() {
        let remaining = translator.rest.len();
        translator.token().map_err(|cause| error_at(cause, remaining))?;
    }
    if !translator.enclosing.is_empty() {
        return Err(error_at(Cause::UnclosedGroup, translator.group.remaining_at_open));
    }
    Ok(Translation { regex: translator.group.close().regex, group_count: translator.group_count })
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignore_case: bool,
    multi_line: bool,
    dot_matches_newline: bool,
    ungreedy: bool,
}

/// Something that a repeat can apply to.
struct Atom {
    regex: String,
    /// The largest product of nested repeat counts inside.
    copies: u32,
}

#[derive(Default)]
struct Group {
    number: Option<usize>,
    flags: Flags,
    remaining_at_open: usize,
    earlier_branches: Vec<Vec<Atom>>,
    branch: Vec<Atom>,
}

impl Group {
    fn close(mut self) -> Atom {
        self.earlier_branches.push(self.branch);
        let copies = self.earlier_branches.iter().flatten().map(|atom| atom.copies).max().unwrap_or(1);
        let mut branches: Vec<String> =
            self.earlier_branches.into_iter().map(|atoms| atoms.into_iter().map(|atom| atom.regex).collect()).collect();
        if let [first, _, ..] = branches.as_mut_slice() {
            // A capture stops regex-syntax from factoring `.*a|.*b` into `.*(?:a|b)`, which prefers another match.
            *first = format!("({first})");
        }
        let body = branches.join("|");
        let regex = match self.number {
            Some(number) => format!("(?P<{}>{body})", group_name(number)),
            None => format!("(?:{body})"),
        };
        Atom { regex, copies }
    }
}

#[derive(Default)]
struct Translator<'a> {
    rest: &'a str,
    group: Group,
    enclosing: Vec<Group>,
    group_count: usize,
    after_repeat: bool,
}

impl Translator<'_> {
    fn token(&mut self) -> Result<(), Cause> {
        let after_repeat = mem::take(&mut self.after_repeat);
        if let Some((min, max)) = repeat_bounds(&mut self.rest) {
            return if after_repeat { Err(Cause::RepeatedRepeat) } else { self.repeat(min, max) };
        }
        if let Some(class) = go_class::escaped_class(&mut self.rest)? {
            self.push_characters(&class);
            return Ok(());
        }
        let flags = self.group.flags;
        match next_char(&mut self.rest) {
            Some('(') => self.open_group()?,
            Some(')') => self.close_group()?,
            Some('|') => self.group.earlier_branches.push(mem::take(&mut self.group.branch)),
            Some('^') => self.push(if flags.multi_line { "(?m:^)" } else { r"\A" }),
            Some('$') => self.push(if flags.multi_line { "(?m:$)" } else { r"\z" }),
            Some('.') => self.push(if flags.dot_matches_newline { "(?s:.)" } else { "." }),
            Some('[') => {
                let class = go_class::bracketed(&mut self.rest)?;
                self.push_characters(&class);
            }
            Some('\\') => self.escape()?,
            Some(plain) => self.push_literal(plain.into()),
            None => {}
        }
        Ok(())
    }

    fn escape(&mut self) -> Result<(), Cause> {
        let assertions = [("A", r"\A"), ("z", r"\z"), ("b", r"(?-u:\b)"), ("B", r"(?-u:\B)")];
        if let Some((_, regex)) = assertions.into_iter().find(|(letter, _)| eat(&mut self.rest, letter)) {
            self.push(regex);
        } else if eat(&mut self.rest, "Q") {
            let (quoted, rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
            self.rest = rest;
            for plain in quoted.chars() {
                self.push_literal(plain.into());
            }
        } else {
            let code = go_class::escaped_code(&mut self.rest)?;
            self.push_literal(code);
        }
        Ok(())
    }

    fn push(&mut self, regex: &str) {
        self.group.branch.push(Atom { regex: regex.to_owned(), copies: 1 });
    }

    fn push_literal(&mut self, code: u32) {
        self.push_characters(&go_class::range(code, code));
    }

    fn push_characters(&mut self, class: &str) {
        if self.group.flags.ignore_case { self.push(&format!("(?i:{class})")) } else { self.push(class) }
    }

    fn repeat(&mut self, min: u32, max: Option<u32>) -> Result<(), Cause> {
        let lazy = if eat(&mut self.rest, "?") == self.group.flags.ungreedy { "" } else { "?" };
        let atom = self.group.branch.last_mut().ok_or(Cause::NothingToRepeat)?;
        atom.copies = if max == Some(0) { 1 } else { atom.copies.saturating_mul(max.unwrap_or(min).max(1)) };
        if atom.copies > MAX_REPEAT || max.is_some_and(|max| max < min) {
            return Err(Cause::RepeatCount);
        }
        let max = max.map(|max| max.to_string()).unwrap_or_default();
        atom.regex = format!("(?:{}{{{min},{max}}}{lazy})", atom.regex);
        self.after_repeat = true;
        Ok(())
    }

    fn open_group(&mut self) -> Result<(), Cause> {
        let mut group = Group { flags: self.group.flags, remaining_at_open: self.rest.len() + 1, ..Group::default() };
        if skip_group_name(&mut self.rest)? || !eat(&mut self.rest, "?") {
            self.group_count += 1;
            group.number = Some(self.group_count);
        } else {
            read_flags(&mut self.rest, &mut group.flags)?;
            if eat(&mut self.rest, ")") {
                self.group.flags = group.flags;
                return Ok(());
            }
            if !eat(&mut self.rest, ":") {
                return Err(Cause::UnknownFlag);
            }
        }
        self.enclosing.push(mem::replace(&mut self.group, group));
        Ok(())
    }

    fn close_group(&mut self) -> Result<(), Cause> {
        let outer = self.enclosing.pop().ok_or(Cause::UnopenedGroup)?;
        let atom = mem::replace(&mut self.group, outer).close();
        self.group.branch.push(atom);
        Ok(())
    }
}

/// Whether the group is a named one.
fn skip_group_name(rest: &mut &str) -> Result<bool, Cause> {
    if !eat(rest, "?P<") && !eat(rest, "?<") {
        return Ok(false);
    }
    let (name, after) = rest.split_once('>').ok_or(Cause::GroupName)?;
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return Err(Cause::GroupName);
    }
    *rest = after;
    Ok(true)
}

fn read_flags(rest: &mut &str, flags: &mut Flags) -> Result<(), Cause> {
    set_flags(rest, flags, true);
    if eat(rest, "-") && set_flags(rest, flags, false) == 0 {
        return Err(Cause::UnknownFlag);
    }
    Ok(())
}

/// Returns how many letters it read.
fn set_flags(rest: &mut &str, flags: &mut Flags, value: bool) -> usize {
    let mut count = 0;
    for letter in rest.bytes() {
        match letter {
            b'i' => flags.ignore_case = value,
            b'm' => flags.multi_line = value,
            b's' => flags.dot_matches_newline = value,
            b'U' => flags.ungreedy = value,
            _ => break,
        }
        count += 1;
    }
    *rest = &rest[count..];
    count
}

/// Reads a repeat operator. A brace that starts no well-formed count is left to be a plain character.
fn repeat_bounds(rest: &mut &str) -> Option<(u32, Option<u32>)> {
    let mut ahead = *rest;
    let bounds = match next_char(&mut ahead)? {
        '*' => (0, None),
        '+' => (1, None),
        '?' => (0, Some(1)),
        '{' => {
            let (counts, after) = ahead.split_once('}')?;
            ahead = after;
            match counts.split_once(',').unwrap_or((counts, counts)) {
                (min, "") => (count(min)?, None),
                (min, max) => (count(min)?, Some(count(max)?)),
            }
        }
        _ => return None,
    };
    *rest = ahead;
    Some(bounds)
}

fn count(digits: &str) -> Option<u32> {
    let well_formed = matches!(digits.as_bytes(), [b'0'] | [b'1'..=b'9', ..]);
    (well_formed && digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| digits.parse().unwrap_or(u32::MAX))
}
