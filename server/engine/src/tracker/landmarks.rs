//! Finished lines that change what the console is: banners, boots, and other people's commands.

use super::{Command, Echo, Tracker};
use crate::dialect::Kind;
use crate::text::head;

/// Of a flood, only the last lines of each read are searched.
const LANDMARK_LINES: usize = 128;

impl Tracker {
    /// Looks through the new lines for a banner, a boot, or a command that someone typed on another connection.
    pub(super) fn note_landmarks(&mut self) {
        if self.running.as_ref().is_some_and(|running| running.command.only_prints()) {
            return;
        }
        let (page, dialects) = (self.screen.page(), self.recognition.dialects.clone());
        let from = self.running.as_ref().and_then(|running| running.echo.as_ref()).map_or(0, Echo::output_from);
        let lines: Vec<_> = page.lines_back(self.lines.examined_to().max(from)).take(LANDMARK_LINES).collect();
        if lines.is_empty() {
            return;
        }
        let command = self.running.as_ref().map(|running| &running.command);
        // Any other command may merely print a boot's words, and go down later.
        let only_restarts = command.is_some_and(Command::only_restarts);
        let may_be_quoted = command.is_some_and(Command::prints_logs);
        let (mut rebooted_at, mut foreign) = (None, None);
        for (offset, line) in lines.into_iter().rev() {
            let end = offset + line.len() as u64;
            if dialects.is(Kind::Reboot, line) {
                (rebooted_at, foreign) = (Some(end), None);
                self.recognition.forget();
            }
            let in_output = self.running.as_ref().is_some_and(|running| !running.rebooting) && rebooted_at.is_none();
            if !may_be_quoted && (!in_output || only_restarts) {
                self.restarted = self.restarted || dialects.is(Kind::Restarted, line);
            }
            if !in_output {
                self.recognition.note_banner(line);
                self.booting |= self.prompts.last().is_none() && dialects.is(Kind::Boot, line);
            }
            if self.running.is_none() && !self.half_typed && offset >= self.floor {
                let typed = self.prompts.opening(line).map(|known| line[known.text.len()..].trim());
                let is_command = |text: &&str| {
                    text.starts_with(char::is_alphabetic) && !text.contains(": ") && !dialects.is(Kind::Log, text)
                };
                foreign = typed.filter(is_command).map(|text| (end, head(text, 256).to_owned())).or(foreign);
            }
        }
        if let Some(end) = rebooted_at {
            self.floor = end;
            match &mut self.running {
                Some(running) => running.rebooting = true,
                None => self.forget_boot(),
            }
        } else if let Some((end, text)) = foreign {
            self.start(Command(text), None, None);
            self.floor = end;
            self.running.iter_mut().for_each(|running| running.foreign = true);
        }
    }
}
