//! Finds the command that a line names in the current mode, and runs it.

mod configure;
mod exec;
mod help;
mod show;

pub use configure::Banner;
pub use help::help;

use crate::device::{Device, Mode};
use crate::grammar::{self, Mismatch, Rule, Values};
use crate::listing::{Filter, Source};
use crate::ping::Ping;

type Command = Rule<fn(&mut Device, &Values) -> Reply>;
type FilterRule = Rule<fn(String) -> Filter>;

/// What the console does once a command has run.
pub enum Reply {
    Nothing,
    Print(String),
    List(Source, Filter),
    Ping(Ping),
    AskSecret,
    Confirm(Confirmable),
    ReadBanner(Banner),
    LogOut,
}

#[derive(Clone, Copy)]
pub enum Confirmable {
    ClearCounters,
    Reload,
}

const FILTERS: &[FilterRule] =
    &[("begin LINE", Filter::Begin), ("exclude LINE", Filter::Exclude), ("include LINE", Filter::Include)];

pub fn execute(device: &mut Device, line: &str) -> Reply {
    let text = line.trim_start();
    if text.is_empty() || text.starts_with('!') {
        return Reply::Nothing;
    }
    let outcome = match resolve_do(device.mode, text) {
        (mode, text) if mode.is_config() => run_config(device, text),
        (mode, text) => run_exec(device, mode, text),
    };
    outcome.unwrap_or_else(|mismatch| Reply::Print(complaint(device, line, mismatch)))
}

/// The mode that a line runs in, and the line without a leading `do`.
fn resolve_do(mode: Mode, line: &str) -> (Mode, &str) {
    match line.split_once(' ') {
        Some((word, rest)) if mode.is_config() && word.eq_ignore_ascii_case("do") => (Mode::Privileged, rest),
        _ => (mode, line),
    }
}

fn commands_of(mode: Mode) -> &'static [&'static [Command]] {
    match mode {
        Mode::User => &[exec::USER, show::USER],
        Mode::Privileged => &[exec::USER, show::USER, exec::PRIVILEGED, show::PRIVILEGED],
        Mode::Config => &[configure::EVERY_MODE, configure::GLOBAL],
        Mode::Interface(_) => &[configure::EVERY_MODE, configure::INTERFACE],
        Mode::Ospf(_) => &[configure::EVERY_MODE, configure::OSPF],
        Mode::Line => &[configure::EVERY_MODE, configure::LINE],
    }
}

fn run_exec(device: &mut Device, mode: Mode, line: &str) -> Result<Reply, Mismatch> {
    let (command, pipe) = line.split_at(pipe_position(line).unwrap_or(line.len()));
    let (action, values) = grammar::parse(commands_of(mode), command).map_err(|mismatch| match mismatch {
        Mismatch::Invalid(rest) => Mismatch::Invalid(rest + pipe.len()),
        other => other,
    })?;
    let filter = pipe.strip_prefix('|').map(|text| grammar::parse(&[FILTERS], text)).transpose()?;
    Ok(match (action(device, &values), filter) {
        (Reply::List(source, _), Some((filter, values))) => Reply::List(source, filter(values.text(0).into())),
        (reply, _) => reply,
    })
}

/// Only `show` takes a filter.
fn pipe_position(line: &str) -> Option<usize> {
    line.find('|').filter(|_| grammar::abbreviates(grammar::split(line.trim_start()).0, "show"))
}

/// A global command also works in a submode, and leaves it.
fn run_config(device: &mut Device, line: &str) -> Result<Reply, Mismatch> {
    let (action, values) = match grammar::parse(commands_of(device.mode), line) {
        Err(Mismatch::Invalid(rest)) => {
            let global = grammar::parse(commands_of(Mode::Config), line).map_err(|mismatch| match mismatch {
                Mismatch::Invalid(global_rest) => Mismatch::Invalid(rest.min(global_rest)),
                other => other,
            })?;
            device.mode = Mode::Config;
            global
        }
        local => local?,
    };
    Ok(action(device, &values))
}

fn complaint(device: &Device, line: &str, mismatch: Mismatch) -> String {
    match mismatch {
        Mismatch::Invalid(rest) => {
            let accepted = line.char_indices().take_while(|(offset, _)| offset + rest < line.len()).count();
            let indent = " ".repeat(device.prompt().chars().count() + accepted);
            format!("{indent}^\n% Invalid input detected at '^' marker.\n\n")
        }
        Mismatch::Incomplete => "% Incomplete command.\n\n".into(),
        Mismatch::Ambiguous => format!("% Ambiguous command:  \"{}\"\n", line.trim()),
    }
}

/// The reply of a command whose only effect is `change`.
fn silently<T>(_change: T) -> Reply {
    Reply::Nothing
}

fn set<T>(setting: &mut T, value: T) -> Reply {
    *setting = value;
    Reply::Nothing
}
