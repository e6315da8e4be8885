//! Cuts a command's output out of the page.

use std::time::Instant;

use super::{Echo, Output, Reading, Running, Sight, Tracker};
use crate::budget::Share;

const BANNER_LINES: usize = 12;

/// How one of exec's commands ended.
pub struct Ended {
    /// What showed then; `None` if the connection was lost.
    pub reading: Option<Reading>,
    pub output: Output,
    pub rx_from: u64,
    pub rx_to: u64,
    pub paged: bool,
    pub at: Instant,
    _share: Share,
}

impl Tracker {
    pub(super) fn end(&mut self, running: Running, reading: Option<Reading>, now: Instant) {
        let (Some(echo), Some(collector)) = (running.echo, running.collector) else { return };
        let page = self.screen.page();
        let to = match &reading {
            Some(Reading { sight: Sight::Prompt(_) | Sight::HalfTyped, output_end, .. }) => *output_end,
            Some(Reading { sight: Sight::Login | Sight::Password, offset, .. }) => *offset,
            Some(_) => page.end() + page.line().len() as u64,
            None => self.unfinished_end(&echo),
        };
        let (output, _share) = collector.finish(page, echo.output_from(), to);
        if reading.as_ref().is_some_and(|reading| matches!(reading.sight, Sight::Prompt(_))) && echo.has_text() {
            // One missing echo makes a device doubtful, and a second makes it one that does not echo.
            self.echoes = if echo.has_begun() { Some(true) } else { (self.echoes != Some(true)).then_some(false) };
        }
        if running.command.shows_version() {
            output.text.lines().take(BANNER_LINES).for_each(|line| self.recognition.note_banner(line));
        }
        let (rx_from, rx_to, paged) = (running.rx_from, self.seq, running.paged && !running.command.names_pager());
        self.ended = Some(Ended { reading, output, rx_from, rx_to, paged, at: now, _share });
    }

    /// What the running command has printed, and the number of its first byte.
    pub fn output_so_far(&self) -> Option<(Output, u64)> {
        let Some(Running { echo: Some(echo), collector: Some(collector), rx_from, .. }) = &self.running else {
            return None;
        };
        Some((collector.copy(self.screen.page(), echo.output_from(), self.unfinished_end(echo)), *rx_from))
    }

    /// Half an echo is not output, nor is a prompt that is about to be believed.
    fn unfinished_end(&self, echo: &Echo) -> u64 {
        let page = self.screen.page();
        match self.glance() {
            _ if page.end() <= echo.origin() && echo.explains(page.line()) => 0,
            Reading { sight: Sight::Prompt(_), guessed: false, output_end, .. } => *output_end,
            _ => page.end() + page.line().len() as u64,
        }
    }
}
