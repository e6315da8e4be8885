//! The output of a command that somebody follows, or that its caller has left running.
//!
//! A line that has been handed out cannot be taken back. So a finished line is held while it may still turn out to be
//! no output: the header of a prompt that is on its way, or a prompt or a pager that a log message has pushed up.

use super::output::{Capture, Lines, Output, Wanted};
use super::rules::{self, Scene};
use super::{Echoing, Tracker};
use crate::dialect::Kind;
use crate::settings::Settings;

impl Tracker {
    /// A caller takes over the command whose output is being collected, or has just sent it.
    pub fn attend(&mut self, wanted: Wanted, follows: bool, settings: &Settings) {
        self.is_unattended = false;
        if let Some(collector) = self.capture.collector_mut() {
            collector.want(wanted);
            if follows {
                collector.follow();
                self.read_finished_lines(None, settings);
            }
        }
    }

    /// The caller has gone, and the command's output is collected for a later one.
    pub fn leave_unattended(&mut self) {
        self.is_unattended = true;
        if let Some(collector) = self.capture.collector_mut() {
            collector.stop_following();
        }
    }

    /// Whether the output that is captured is still that of the command whose caller has gone.
    pub fn is_unattended(&self) -> bool {
        self.is_unattended
    }

    /// Nobody will ask for the output of the last command any more, or keys are sent that would be mixed into it.
    pub fn discard_output(&mut self) {
        if std::mem::take(&mut self.is_unattended) {
            self.cut_short = self.output_so_far();
        }
        self.capture = Capture::Unwanted;
    }

    /// What an unattended command had printed when its output had to be discarded.
    pub fn take_cut_short(&mut self) -> Option<Output> {
        self.cut_short.take()
    }

    pub fn take_lines(&mut self) -> Lines {
        self.capture.follower_mut().map(|follower| follower.take()).unwrap_or_default()
    }

    /// The same with all that is held back, for a caller who stops following.
    pub fn take_lines_so_far(&mut self) -> Lines {
        let Some(output) = self.offsets_so_far() else { return Lines::default() };
        let page = self.view.page();
        self.capture.collector_mut().map(|collector| collector.take_lines_to_end(page, output)).unwrap_or_default()
    }

    /// `rewound_to` is the lowest offset that the cursor has gone back to since the last time.
    pub(super) fn read_finished_lines(&mut self, rewound_to: Option<u64>, settings: &Settings) {
        let Some(follower) = self.capture.follower_mut() else { return };
        if let Some(offset) = rewound_to {
            follower.rewind(offset);
        }
        let Some(echo) = self.activity.echo().filter(|_| !self.activity.is_typing()) else { return };
        if self.knowledge.echoing() == Echoing::Yes && !echo.is_whole() && !echo.is_over() {
            return;
        }
        let output = echo.output_from()..self.end_of_sure_output(settings);
        if let Some(follower) = self.capture.follower_mut() {
            follower.read(self.view.page(), output);
        }
    }

    fn end_of_sure_output(&self, settings: &Settings) -> u64 {
        let page = self.view.page();
        let latest = self.latest();
        let found = (latest.shown.is_prompt() || latest.shown.is_pause()).then_some(latest.output_end);
        // While a log message is half printed, no rule finds the prompt or the pager above it.
        let may_wait =
            |text: &str| self.knowledge.prompts().trimmed(text).is_some() || self.dialects.is(Kind::Pager, text);
        let fresh_from = self.activity.output_from().max(self.view.fresh_from().min(page.end()));
        let above = self.view.last_plain_line().filter(|line| line.offset >= fresh_from && may_wait(&line.text));
        let end = found.into_iter().chain(above.map(|line| line.offset)).fold(page.end(), u64::min);
        let scene = Scene::new(&self.view, &self.knowledge, &self.activity, settings, self.platform(settings));
        let end = rules::possible_header_start(&scene, end);
        end - u64::from(page.is_after_unended_line(end))
    }
}
