//! The output of an exec's command, from its echo to whatever ended it.
//!
//! Only exec wants output, and its caller may have left, so the result is kept here until somebody takes it or the next
//! key makes it stale. It is cut from the rendered page, and so holds no echo, prompt, pager or escape sequence.

mod collector;
mod follower;
mod omitted;

pub use collector::{Collector, Output, Wanted};
use follower::Follower;
pub use follower::Lines;

use super::command::Command;
use super::echo::Echo;
use super::finding::{Finding, Shown};
use crate::budget::Share;
use crate::phase::Showing;
use crate::text::Page;

/// How one of exec's commands ended.
pub struct Ended {
    pub command: Command,
    /// What showed then; `None` if the connection was lost.
    pub shown: Option<Shown>,
    pub showing: Showing,
    pub is_guess: bool,
    pub was_in_configuration: bool,
    /// The echo came only after Enter, and showed another line.
    pub was_damaged: bool,
    pub output: Output,
    /// What a caller who follows the command has not yet been given.
    pub last_lines: Lines,
    /// The count of bytes received by then.
    pub rx_to: u64,
    /// The device paged the output without being asked to.
    pub was_paged: bool,
    /// The output counts against the agent's budget for as long as it is here.
    pub(super) _share: Share,
}

#[derive(Default)]
pub enum Capture {
    #[default]
    Unwanted,
    Collecting(Collector),
    Ended(Ended),
}

impl Capture {
    pub fn collector(&self) -> Option<&Collector> {
        if let Self::Collecting(collector) = self { Some(collector) } else { None }
    }

    pub fn collector_mut(&mut self) -> Option<&mut Collector> {
        if let Self::Collecting(collector) = self { Some(collector) } else { None }
    }

    pub fn follower_mut(&mut self) -> Option<&mut Follower> {
        self.collector_mut()?.follower_mut()
    }

    pub fn take_ended(&mut self) -> Option<Ended> {
        match std::mem::take(self) {
            Self::Ended(ended) => Some(ended),
            other => {
                *self = other;
                None
            }
        }
    }
}

/// Where the output of a command ends, when `finding` has ended the command. A question is part of the output.
pub fn finished_end(finding: &Finding, page: &Page) -> u64 {
    match finding.shown {
        Shown::Prompt(_) | Shown::HalfTyped => {
            finding.output_end - u64::from(page.is_after_unended_line(finding.output_end))
        }
        Shown::Login | Shown::Password => finding.offset,
        _ => page.line_end(),
    }
}

/// The same for a command that has not ended. Half an echo is not output, nor is a prompt that is about to be believed.
pub fn unfinished_end(latest: &Finding, echo: &Echo, page: &Page) -> u64 {
    if echo.is_on_typed_line(page) && echo.explains(page.line()) {
        0
    } else if latest.shown.is_prompt() && !latest.is_guess {
        latest.output_end
    } else {
        page.line_end()
    }
}
