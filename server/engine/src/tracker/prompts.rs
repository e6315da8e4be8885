//! The prompts that a console has shown, and how a new line relates to them.

use std::collections::VecDeque;

use super::command::Command;
use crate::Phase;
use crate::dialect::Set;

const MAX_KNOWN: usize = 16;
pub const MAX_PROMPT_BYTES: usize = 256;
const ENDINGS: &[char] = &['#', '>', '$', '%', '❯', '➜', '»', 'λ'];
/// A name that a device cut short still has this much of it.
const CUT_NAME_BYTES: usize = 10;
const FLAGS: &[char] = &['*', '!', '+', '~', '^', '-', ' '];

#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    /// As shown, blanks included.
    pub text: String,
    pub phase: Phase,
    /// The dialects that have prompts of this shape.
    pub fits: Set,
    /// It has been seen with a line of its own above it.
    pub headed: bool,
}

/// How a line differs from a known prompt.
#[derive(Clone, Copy, PartialEq)]
pub enum Kinship {
    /// Only in a counter, a clock or a flag, which any command may change.
    Detail,
    /// In its mode, name or directory.
    Mode,
}

#[derive(Default)]
pub struct Prompts {
    /// Newest first.
    known: VecDeque<Prompt>,
    /// The newest is a guess that nothing was typed at yet.
    on_trial: bool,
}

impl Prompts {
    pub fn last(&self) -> Option<&Prompt> {
        self.known.front()
    }

    pub fn learn(&mut self, prompt: &Prompt, guessed: bool) {
        if self.last() != Some(prompt) {
            self.drop_guess();
            self.on_trial = guessed && self.exact(&prompt.text).is_none();
            self.known.retain(|known| known.text != prompt.text);
            self.known.truncate(MAX_KNOWN - 1);
            self.known.push_front(prompt.clone());
        }
    }

    pub fn keep_guess(&mut self) {
        self.on_trial = false;
    }

    pub fn drop_guess(&mut self) {
        if std::mem::take(&mut self.on_trial) {
            self.known.pop_front();
        }
    }

    pub fn exact(&self, line: &str) -> Option<&Prompt> {
        self.known.iter().find(|known| known.text == line)
    }

    /// The known prompt that `line` is, if blanks at its end are ignored.
    pub fn trimmed(&self, line: &str) -> Option<&Prompt> {
        self.known.iter().find(|known| known.text.trim() == line.trim())
    }

    /// The longest known prompt that `line` starts with.
    pub fn opening(&self, line: &str) -> Option<&Prompt> {
        self.known.iter().filter(|known| line.starts_with(&known.text)).max_by_key(|known| known.text.len())
    }

    /// The longest known prompt that `line` ends with.
    pub fn closing(&self, line: &str) -> Option<&Prompt> {
        self.known.iter().filter(|known| line.ends_with(&known.text)).max_by_key(|known| known.text.len())
    }

    /// Whether `line` is a known prompt with a decoration in front, or with the name that `command` gave.
    pub fn is_restyled(&self, line: &str, command: &Command) -> bool {
        let Some(last) = self.last().filter(|_| has_prompt_shape(line)) else { return false };
        let flagged = |known: &Prompt| known.text.trim().len() > 3 && undecorated(&known.text) == undecorated(line);
        self.known.iter().any(flagged) || (ending(line) == ending(&last.text) && command.names(stem(line)))
    }

    /// The known prompt that ends `line`, unless what comes before it is a decoration that `command` may have brought.
    pub fn after_output(&self, line: &str, command: &Command) -> Option<&Prompt> {
        let known = self.closing(line)?;
        let before = &line[..line.len() - known.text.len()];
        let is_tag = before.starts_with('(') && before.ends_with(") ");
        let decorated = match known.phase {
            Phase::Shell => is_tag && command.may_enter_environment(),
            _ => {
                is_tag
                    || is_bracketed(line)
                    || before.len() <= 2 && before.trim_matches(['*', '!', '+', ' ']).is_empty()
            }
        };
        (!decorated && !command.names(stem(line))).then_some(known)
    }

    /// Whether a relative keeps the last prompt's name and its closing blank, as output that only resembles it would not.
    pub fn is_close(&self, line: &str) -> bool {
        let Some(last) = self.last() else { return false };
        let longer = stem(line).len() > stem(&last.text).len() + 1 && stem(&last.text).len() < CUT_NAME_BYTES;
        let spaced = |text: &str| text.trim_end().trim_end_matches(ENDINGS).ends_with(' ');
        let same_blanks = line.ends_with(' ') == last.text.ends_with(' ') && (spaced(&last.text) || !spaced(line));
        same_blanks && (!longer || is_bracketed(line) || last.phase == Phase::Shell)
    }

    pub fn kinship(&self, line: &str) -> Option<Kinship> {
        if !has_prompt_shape(line) {
            return None;
        }
        if self.trimmed(line).is_some() || self.known.iter().any(|known| same_but_details(&known.text, line)) {
            return Some(Kinship::Detail);
        }
        self.known.iter().any(|known| same_device(&known.text, line)).then_some(Kinship::Mode)
    }

    /// Where a relative of the last prompt starts, when other text comes before it.
    pub fn relative_within(&self, line: &str) -> Option<usize> {
        let last = &self.last()?.text;
        let name = stem(last);
        let opening = &last[..last.find(name)? + name.len()];
        let start = line.rfind(opening).filter(|start| *start > 0 && name.len() > 3 && name.contains('@'))?;
        self.kinship(&line[start..]).map(|_| start)
    }
}

fn ending(line: &str) -> Option<char> {
    line.trim_end().chars().next_back()
}

/// Whether a line could be a prompt on some device.
pub fn has_prompt_shape(line: &str) -> bool {
    let text = line.trim();
    let Some(last) = ending(text).filter(|_| line.len() <= MAX_PROMPT_BYTES) else { return false };
    let body = &text[..text.len() - last.len_utf8()];
    let count = |character| text.matches(character).count();
    let balanced = count('(') == count(')') && count('[') == count(']');
    let progress = match last {
        '#' => body.ends_with('#') || body.ends_with(": "),
        '%' => body.trim_end().ends_with(|digit: char| digit.is_ascii_digit()) && !body.contains('@'),
        '>' => {
            body.ends_with("--") || body.ends_with("==") || body.contains("</") || body.ends_with('/') && count('<') > 0
        }
        _ => false,
    };
    let spaced = line.len() - line.trim_start().len() > 1 || text.contains("   ") || text.contains('\t');
    (ENDINGS.contains(&last) || is_bracketed(text)) && balanced && !progress && !spaced && loose_words(text) <= 5
}

/// Whether a prompt is all within one pair of brackets, as `<R1>` and `[R1]` are.
pub fn is_bracketed(line: &str) -> bool {
    let text = line.trim().trim_start_matches(|flag: char| flag.is_ascii_uppercase() || flag == '_');
    let inside = text.strip_prefix(['<', '[']).and_then(|text| text.strip_suffix(['>', ']']));
    inside.is_some_and(|name| {
        let status = ["ok", "done", "failed", "fail", "yes", "no", "cr"].contains(&name.to_ascii_lowercase().as_str());
        name.contains(char::is_alphabetic) && !name.contains([' ', '<', '>', '[', ']']) && !status
    })
}

/// The count of words outside brackets.
fn loose_words(text: &str) -> usize {
    let mut depth = 0;
    let separates = |character: char| {
        depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
        character == ' ' && depth <= 0
    };
    text.split(separates).filter(|word| word.contains(char::is_alphanumeric) && !word.starts_with(['(', '['])).count()
}

/// A prompt without the flags, or the `(environment)`, in front of it.
fn undecorated(prompt: &str) -> &str {
    let environment = prompt.strip_prefix('(').and_then(|rest| rest.split_once(") "));
    let rest =
        environment.map(|(_, rest)| rest).filter(|rest| rest.contains(['@', '/', '~']) && !rest.starts_with('['));
    rest.unwrap_or(prompt).trim_start_matches(['*', '!', '+'])
}

/// The part of a prompt that names the device.
pub fn stem(prompt: &str) -> &str {
    let prompt = undecorated(prompt);
    let bracket = prompt.find(['<', '[']).filter(|_| is_bracketed(prompt)).unwrap_or(0);
    let text = prompt[bracket..].trim_start_matches(|mark| FLAGS.contains(&mark) || "<[(".contains(mark));
    let is_name = |character: char| character.is_alphanumeric() || "._-@:/\\".contains(character);
    let name = &text[..text.find(|character| !is_name(character)).unwrap_or(text.len())];
    let host = name.find('@').unwrap_or(0);
    let directory = name[host..].find(':').filter(|at| host > 0 || name[at + 1..].starts_with(['/', '\\']));
    name[..directory.map_or(name.len(), |at| host + at)].trim_end_matches(':')
}

fn same_device(known: &str, line: &str) -> bool {
    let (old, new) = (stem(known), stem(line));
    let (short, long) = if old.len() <= new.len() { (old, new) } else { (new, old) };
    let shared = short.bytes().zip(long.bytes()).take_while(|(left, right)| left == right).count();
    let extended = long.strip_prefix(short).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
    let in_context = short.find('/').is_some_and(|slash| (1..shared).contains(&slash));
    let named = short.contains(char::is_alphanumeric) && (extended || in_context || shared >= CUT_NAME_BYTES);
    // A known prompt and then text is a transcript of a session.
    let quoted = line.starts_with(known.trim_end()) && !line.trim_end().ends_with('#');
    let bracketed = ending(line) != Some(']') || is_bracketed(known);
    named && bracketed && !quoted && loose_words(line) <= loose_words(known) + 1
}

/// Whether two prompts differ only in flags, and in numbers that are not part of a name.
fn same_but_details(known: &str, line: &str) -> bool {
    fn essence(prompt: &str) -> impl Iterator<Item = char> {
        let mut in_name = false;
        prompt.chars().filter(move |character| {
            in_name = character.is_alphabetic() || in_name && (character.is_ascii_digit() || "-_".contains(*character));
            in_name || !(character.is_ascii_digit() || FLAGS.contains(character))
        })
    }
    known.contains(char::is_alphabetic) && essence(known).eq(essence(line))
}
