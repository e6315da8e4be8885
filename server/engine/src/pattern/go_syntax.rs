//! Reads a Go regexp into the regex crates' tree of expressions.
//!
//! Their own parser is not used, because it gives some of Go's syntax another meaning.

use std::mem;

use regex_syntax::hir::{Capture, Class, ClassUnicode, Dot, Hir, Look, Repetition};

use super::error::{Cause, PatternError};
use super::go_class::{self, Classes, eat, next_char};

const MAX_REPEAT: u32 = 1000;
/// Compiling recurses once for each level of the tree.
const MAX_DEPTH: u32 = 500;
/// The index of every group that the translation adds.
const ADDED_GROUP: u32 = 1;

pub(super) struct Translation {
    pub hir: Hir,
    pub group_count: usize,
}

/// The index of the user's group with this number.
pub(super) fn group_index(number: usize) -> usize {
    ADDED_GROUP as usize + number
}

pub(super) fn translate(source: &str) -> Result<Translation, PatternError> {
    let error_at = |cause, remaining: usize| PatternError {
        cause,
        character: (cause != Cause::TooComplex).then(|| source[..source.len() - remaining].chars().count() + 1),
    };
    let mut translator = Translator { rest: source, ..Translator::default() };
    while !translator.rest.is_empty() {
        let remaining = translator.rest.len();
        translator.token().map_err(|cause| error_at(cause, remaining))?;
    }
    if !translator.enclosing.is_empty() {
        return Err(error_at(Cause::UnclosedGroup, translator.group.remaining_at_open));
    }
    Ok(Translation { hir: translator.group.close()?.hir, group_count: translator.group_count })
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
    hir: Hir,
    /// The largest product of nested repeat counts inside.
    copies: u32,
    depth: u32,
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
    fn close(mut self) -> Result<Atom, Cause> {
        self.earlier_branches.push(self.branch);
        let atoms = || self.earlier_branches.iter().flatten();
        let copies = atoms().map(|atom| atom.copies).max().unwrap_or(1);
        let has_sequence = self.earlier_branches.iter().any(|atoms| atoms.len() > 1);
        let levels = 1 + u32::from(has_sequence) + u32::from(self.earlier_branches.len() > 1);
        let depth = within_depth(atoms().map(|atom| atom.depth).max().unwrap_or(0) + levels)?;
        let sequence = |atoms: Vec<Atom>| Hir::concat(atoms.into_iter().map(|atom| atom.hir).collect());
        let mut branches: Vec<Hir> = self.earlier_branches.into_iter().map(sequence).collect();
        if let [first, _, ..] = branches.as_mut_slice() {
            // A capture stops regex-syntax from factoring `.*a|.*b` into `.*(?:a|b)`, which prefers another match.
            *first = captured(mem::replace(first, Hir::empty()), ADDED_GROUP);
        }
        let body = Hir::alternation(branches);
        let hir = match self.number {
            Some(number) => captured(body, group_index(number) as u32),
            None => body,
        };
        Ok(Atom { hir, copies, depth })
    }
}

fn captured(hir: Hir, index: u32) -> Hir {
    Hir::capture(Capture { index, name: None, sub: Box::new(hir) })
}

fn within_depth(depth: u32) -> Result<u32, Cause> {
    if depth > MAX_DEPTH { Err(Cause::TooComplex) } else { Ok(depth) }
}

#[derive(Default)]
struct Translator<'a> {
    rest: &'a str,
    group: Group,
    enclosing: Vec<Group>,
    group_count: usize,
    classes: Classes,
    after_repeat: bool,
}

impl Translator<'_> {
    fn token(&mut self) -> Result<(), Cause> {
        let after_repeat = mem::take(&mut self.after_repeat);
        if let Some((min, max)) = repeat_bounds(&mut self.rest) {
            return if after_repeat { Err(Cause::RepeatedRepeat) } else { self.repeat(min, max) };
        }
        let flags = self.group.flags;
        if let Some(class) = self.classes.escaped(&mut self.rest, flags.ignore_case)? {
            self.push_class(class);
            return Ok(());
        }
        match next_char(&mut self.rest) {
            Some('(') => self.open_group()?,
            Some(')') => self.close_group()?,
            Some('|') => self.group.earlier_branches.push(mem::take(&mut self.group.branch)),
            Some('^') => self.push(Hir::look(if flags.multi_line { Look::StartLF } else { Look::Start })),
            Some('$') => self.push(Hir::look(if flags.multi_line { Look::EndLF } else { Look::End })),
            Some('.') => {
                self.push(Hir::dot(if flags.dot_matches_newline { Dot::AnyChar } else { Dot::AnyCharExceptLF }))
            }
            Some('[') => {
                let class = self.classes.bracketed(&mut self.rest, flags.ignore_case)?;
                self.push_class(class);
            }
            Some('\\') => self.escape()?,
            Some(plain) => self.push_literal(plain.into())?,
            None => {}
        }
        Ok(())
    }

    fn escape(&mut self) -> Result<(), Cause> {
        let assertions = [("A", Look::Start), ("z", Look::End), ("b", Look::WordAscii), ("B", Look::WordAsciiNegate)];
        if let Some((_, look)) = assertions.into_iter().find(|(letter, _)| eat(&mut self.rest, letter)) {
            self.push(Hir::look(look));
            Ok(())
        } else if eat(&mut self.rest, "Q") {
            let (quoted, rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
            self.rest = rest;
            quoted.chars().try_for_each(|plain| self.push_literal(plain.into()))
        } else {
            let code = go_class::escaped_code(&mut self.rest)?;
            self.push_literal(code)
        }
    }

    fn push(&mut self, hir: Hir) {
        self.group.branch.push(Atom { hir, copies: 1, depth: 0 });
    }

    fn push_class(&mut self, class: ClassUnicode) {
        self.push(Hir::class(Class::Unicode(class)));
    }

    fn push_literal(&mut self, code: u32) -> Result<(), Cause> {
        let class = self.classes.range(code, code, self.group.flags.ignore_case)?;
        self.push_class(class);
        Ok(())
    }

    fn repeat(&mut self, min: u32, max: Option<u32>) -> Result<(), Cause> {
        let greedy = eat(&mut self.rest, "?") == self.group.flags.ungreedy;
        let atom = self.group.branch.pop().ok_or(Cause::NothingToRepeat)?;
        let copies = if max == Some(0) { 1 } else { atom.copies.saturating_mul(max.unwrap_or(min).max(1)) };
        if copies > MAX_REPEAT || max.is_some_and(|max| max < min) {
            return Err(Cause::RepeatCount);
        }
        let hir = Hir::repetition(Repetition { min, max, greedy, sub: Box::new(atom.hir) });
        self.group.branch.push(Atom { hir, copies, depth: within_depth(atom.depth + 1)? });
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
        let atom = mem::replace(&mut self.group, outer).close()?;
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
