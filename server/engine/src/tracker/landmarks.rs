//! Finished lines that change what the console is: banners, boots, and commands typed on another connection.
//!
//! The rules look only at the end of the page, but these lines may scroll by within one read. So each new line passes
//! here once. A command's output may quote any of them, which is why most count only while no command is printing.

use super::activity::Activity;
use super::command::Command;
use super::knowledge::Knowledge;
use super::view::View;
use crate::dialect::{Clue, Dialects, Kind};
use crate::text::head;

/// Of a flood, only the last lines of each read are searched.
const MAX_LINES: usize = 128;
const MAX_FOREIGN_COMMAND_BYTES: usize = 256;

/// A line after which the fresh text begins anew. `end` is the offset of that line's end.
pub enum Landmark {
    Reboot { end: u64 },
    ForeignCommand { end: u64, text: String },
}

/// Learns from the lines that the view has not yet examined, and returns the last such line.
pub fn scan(view: &View, activity: &Activity, knowledge: &mut Knowledge, dialects: &Dialects) -> Option<Landmark> {
    let command = activity.command();
    if command.is_some_and(Command::only_prints) {
        return None;
    }
    let from = view.examined_to().max(activity.output_from());
    let lines: Vec<_> = view.page().lines_back(from).take(MAX_LINES).collect();
    let mut is_output = activity.running().is_some_and(|running| !running.is_rebooting);
    let mut reboot = None;
    let mut foreign = None;
    for (offset, line) in lines.into_iter().rev() {
        let end = offset + line.len() as u64;
        if dialects.is(Kind::Reboot, line) && (takes_word_for_reboot(activity) || is_proof(line, command, dialects)) {
            reboot = Some(Landmark::Reboot { end });
            is_output = false;
            knowledge.forget_platform();
        }
        if may_prove_restart(command, is_output) && dialects.is(Kind::Restarted, line) {
            knowledge.note_restart();
        }
        if !is_output {
            knowledge.note_clue(Clue::Banner(dialects.owners(Kind::Banner, line)));
            if dialects.is(Kind::Boot, line) {
                knowledge.note_boot_text();
            }
        }
        let may_be_foreign = command.is_none() && !activity.is_half_typed() && offset >= view.fresh_from();
        if may_be_foreign && let Some(text) = foreign_command(line, knowledge, dialects) {
            foreign = Some(Landmark::ForeignCommand { end, text: head(text, MAX_FOREIGN_COMMAND_BYTES).to_owned() });
        }
    }
    reboot.or(foreign)
}

/// A script may speak of rebooting something else, and then ask a question that a wake's Enter would answer.
fn takes_word_for_reboot(activity: &Activity) -> bool {
    let is_mid_dialogue =
        activity.running().is_some() || activity.open_question().is_some() || activity.is_half_typed();
    !is_mid_dialogue || activity.running().is_some_and(|running| running.is_rebooting || activity.is_restart_asked())
}

fn is_proof(line: &str, command: Option<&Command>, dialects: &Dialects) -> bool {
    dialects.is(Kind::BootProof, line) && !command.is_some_and(Command::prints_logs)
}

/// Any command but one that only restarts may merely print a boot's words, and go down later.
fn may_prove_restart(command: Option<&Command>, is_output: bool) -> bool {
    command.is_none_or(|command| !command.prints_logs() && (!is_output || command.only_restarts()))
}

/// The text after a known prompt, if it reads like a command and not like a message that landed there.
fn foreign_command<'a>(line: &'a str, knowledge: &Knowledge, dialects: &Dialects) -> Option<&'a str> {
    let text = knowledge.prompts().text_after(line)?.trim();
    let is_command = text.starts_with(char::is_alphabetic) && !text.contains(": ") && !dialects.is(Kind::Log, text);
    is_command.then_some(text)
}
