//! Follows what a console shows, whoever types, and finds the end of each command.
//!
//! The work is in five parts, and data flows one way through them. Bytes go into the [`view`]. The [`rules`] read that
//! view, the [`knowledge`] and the [`activity`], and give a finding with a doubt. The [`belief`] holds the finding
//! until the console has been silent for long enough. Only then does it change the knowledge and the activity, and end
//! a command. This file is that loop. `keys.rs` is what our own keys do to it, `typing.rs` is the check of a line's
//! echo before its Enter, `following.rs` hands output on as it comes, and `answers.rs` is what the rest of the engine
//! may ask.

mod activity;
mod advice;
mod answers;
mod arrival;
mod backlog;
mod belief;
mod command;
mod echo;
mod finding;
mod following;
mod keys;
mod knowledge;
mod landmarks;
mod output;
mod paging;
mod queries;
mod rules;
mod shape;
mod typing;
mod view;

use std::sync::Arc;
use std::time::Instant;

use activity::{Activity, ActivityEvent, Origin, Running};
pub use arrival::Verdict;
use belief::Belief;
pub use command::{Command, Escalation};
pub use echo::Echoing;
use finding::Prompt;
pub use finding::{Finding, Shown};
pub use keys::{Entered, leaves_text};
pub use knowledge::Epoch;
use knowledge::Knowledge;
use landmarks::Landmark;
use output::Capture;
pub use output::{Ended, Lines, Output, Wanted};
use rules::Scene;
pub use shape::has_prompt_shape;
pub use typing::{Erasure, MAX_UNEDITED_BYTES};
use view::View;

use crate::dialect::{Clue, Dialects, Kind, Platform};
use crate::phase::Phase;
use crate::settings::Settings;
use crate::text::{Screen, Size};

/// How many lines at the start of a version listing may name the platform.
const VERSION_LINES: usize = 12;

pub struct Tracker {
    dialects: Arc<Dialects>,
    view: View,
    knowledge: Knowledge,
    activity: Activity,
    belief: Belief,
    capture: Capture,
    /// The caller of the command that is captured has gone.
    is_unattended: bool,
    cut_short: Option<Output>,
}

/// Bytes and time in. The `settings` are always those of whoever holds the turn.
impl Tracker {
    pub fn new(dialects: Arc<Dialects>, now: Instant) -> Self {
        Self {
            dialects,
            view: View::new(now),
            knowledge: Knowledge::default(),
            activity: Activity::default(),
            belief: Belief::default(),
            capture: Capture::default(),
            is_unattended: false,
            cut_short: None,
        }
    }

    /// Returns whether `bytes` held any text.
    pub fn feed(&mut self, bytes: &[u8], settings: &Settings, now: Instant) -> bool {
        let has_text = self.view.feed(bytes, self.is_mid_output(), now);
        if let Some(collector) = self.capture.collector_mut() {
            collector.push_raw(bytes);
        }
        if let Some(arrival) = self.activity.arrival_mut() {
            arrival.feed(bytes, &self.dialects, now);
        }
        self.look(settings, now);
        has_text
    }

    /// Reads the page anew.
    pub fn look(&mut self, settings: &Settings, now: Instant) {
        let rewound_to = self.view.settle();
        if let Some(echo) = self.activity.echo_mut() {
            echo.follow(self.view.page(), rewound_to, &self.dialects);
        }
        if let Some(landmark) = landmarks::scan(&self.view, &self.activity, &mut self.knowledge, &self.dialects) {
            self.pass(landmark);
        }
        self.view.follow_lines(&self.dialects);
        let scene = Scene::new(&self.view, &self.knowledge, &self.activity, settings, self.platform(settings));
        let finding = if self.activity.is_typing() { Finding::default() } else { rules::find(&scene) };
        self.belief.consider(finding, now);
        self.read_finished_lines(rewound_to, settings);
        self.trim_page();
    }

    /// The next writer has another `prompt` setting, so what only the last one vouched for is no longer known.
    pub fn forget_prompts_from_setting(&mut self) {
        self.knowledge.forget_prompts_from_setting();
    }

    /// When `advance` next has something to do.
    pub fn due(&self) -> Option<Instant> {
        [self.belief.due(self.view.pace()), queries::due(&self.view), self.view.unstick_due()]
            .into_iter()
            .flatten()
            .min()
    }

    /// Acts on the silence so far. Call it only when there is nothing more to read. Returns replies to terminal
    /// queries.
    pub fn advance(&mut self, settings: &Settings, now: Instant) -> Vec<u8> {
        if self.view.unstick_due().is_some_and(|due| due <= now) {
            self.view.unstick();
            self.look(settings, now);
        }
        let platform = Platform::new(&self.dialects, self.knowledge.clues(), settings.dialect.as_deref());
        let under_keys = self.shell_prompt_under_keys().map(Shown::Prompt);
        let shown = under_keys.as_ref().unwrap_or(&self.belief.latest().shown);
        let replies = queries::take_replies(&mut self.view, shown, platform, now);
        if let Some(finding) = self.belief.take_due(self.view.pace(), now) {
            self.believe(finding, now);
        }
        replies
    }

    /// The connection has ended, and with it any command.
    pub fn disconnect(&mut self) {
        if let Some(running) = self.activity.apply(ActivityEvent::Disconnected) {
            self.end(running, None);
        }
        self.view.disconnect();
        self.knowledge.disconnect();
        self.belief.clear();
    }

    /// Whether the device has begun to answer, so that the time until the next read says something of its pace.
    fn is_mid_output(&self) -> bool {
        let page = self.view.page();
        // One character may be only the line end that answers our Enter.
        let has_text = page.line_end() > self.view.fresh_from() + 1;
        match self.activity.echo() {
            Some(echo) => has_text && !echo.is_on_typed_line(page) && page.line_end() > echo.output_from(),
            None => has_text && self.believed().shown == Shown::Nothing,
        }
    }

    fn pass(&mut self, landmark: Landmark) {
        match landmark {
            Landmark::Reboot { end } => {
                self.activity.apply(ActivityEvent::RebootAnnounced);
                self.view.start_fresh_text_at(end);
                // A command may only be speaking of a reboot, so its prompts stay known until it has ended.
                if !self.is_running() {
                    self.knowledge.reboot();
                    self.belief.forget_last_believed();
                }
            }
            Landmark::ForeignCommand { end, text } => {
                let command = Command::classify(&text, &self.dialects);
                self.start(Running { command, origin: Origin::Foreign, ..Running::default() });
                self.view.start_fresh_text_at(end);
            }
        }
    }

    fn believe(&mut self, finding: Finding, now: Instant) {
        let Finding { rule, doubt, caution, is_guess, description, .. } = &finding;
        // What somebody has typed may be a password.
        let has_keys = finding.shown == Shown::HalfTyped || self.activity.is_half_typed();
        let line = Some(&finding.line).filter(|_| !has_keys && (finding.shown.is_prompt() || !self.has_keys_ahead()));
        let waited = now.saturating_duration_since(self.last_byte_at());
        tracing::debug!(rule, ?line, doubt = ?doubt.max(caution), ?waited, guessed = is_guess, "saw {description}");
        let ended = self.activity.apply(ActivityEvent::Believed(&finding));
        self.learn(&finding, ended.as_ref());
        if let Some(running) = ended {
            self.end(running, Some(&finding));
        }
        self.belief.believe(finding);
        self.trim_page();
    }

    /// Learns from a finding that is now believed, and that has `ended` a command or not.
    fn learn(&mut self, finding: &Finding, ended: Option<&Running>) {
        let is_own_login = finding.shown.asks_for_credentials() && self.activity.asker().is_none();
        let is_logged_out = is_own_login || finding.shown == Shown::PressReturn;
        if is_logged_out && self.knowledge.has_been_past_login() {
            self.knowledge.note_restart();
        }
        if ended.is_some_and(|running| running.is_rebooting) {
            self.knowledge.reboot();
        }
        if ended.is_some_and(|running| running.command.may_change_echo()) {
            self.knowledge.forget_echo();
        }
        match &finding.shown {
            _ if is_logged_out => self.knowledge.log_out(),
            Shown::Prompt(prompt) => {
                self.learn_platform(prompt, ended);
                self.knowledge.learn_prompt(prompt, finding.is_guess);
                if ended.is_none() {
                    let above = self.view.page().lines_before(0, finding.offset).next();
                    self.knowledge.learn_header(&finding.line, above.map(|(_, line)| line));
                    if rules::has_context_line(self.view.page(), finding.offset) {
                        self.knowledge.note_context_line();
                    }
                }
            }
            Shown::Pager(_) => self.knowledge.note_clue(Clue::Pager(self.dialects.owners(Kind::Pager, &finding.line))),
            _ => {}
        }
    }

    /// Notes which platforms share a prompt that is not the last one.
    fn learn_platform(&mut self, prompt: &Prompt, ended: Option<&Running>) {
        let last = self.knowledge.prompts().last().map(|last| last.text.as_str());
        if last == Some(&prompt.text) {
            return;
        }
        let is_other_host = last.and_then(shape::host_name).is_some_and(|host| !shape::names_host(&prompt.text, host));
        self.knowledge.note_clue(Clue::of_shared_prompt(&prompt.text, &self.dialects));
        if is_other_host && ended.is_some_and(|running| running.command.leads_elsewhere()) {
            self.knowledge.change_host();
        }
    }

    /// Keeps the result of a command that `finding` has ended, or with `None` a lost connection, if it is wanted.
    fn end(&mut self, running: Running, finding: Option<&Finding>) {
        let (Capture::Collecting(mut collector), Some(echo)) = (std::mem::take(&mut self.capture), running.echo) else {
            return;
        };
        let page = self.view.page();
        let output_end = match finding {
            Some(finding) => output::finished_end(finding, page),
            None => output::unfinished_end(self.latest(), &echo, page),
        };
        let last_lines = collector.take_lines_to_end(page, echo.output_from()..output_end);
        let (output, _share) = collector.finish(page, echo.output_from()..output_end);
        let prompt = finding.filter(|finding| finding.shown.is_prompt());
        let is_known_to_echo = self.knowledge.echoing() == Echoing::Yes;
        // An echoing device that answers with a bare prompt has got the Enter alone.
        let has_vanished = is_known_to_echo && !echo.has_begun() && prompt.is_some() && output.text.trim().is_empty();
        let was_damaged = running.arrival.is_some_and(|arrival| {
            let is_copy = self.knowledge.echoing() != Echoing::No && arrival.was_damaged(is_known_to_echo);
            is_copy || has_vanished && running.origin == Origin::Submitted
        });
        if prompt.is_some() && echo.has_text() && !running.command.may_change_echo() {
            self.knowledge.learn_echo(echo.has_begun() || was_damaged && !has_vanished);
        }
        if let Some(prompt) = prompt.filter(|prompt| rules::opens_a_line(&prompt.line, &output.text, &self.dialects)) {
            self.knowledge.note_opened_line(&prompt.line);
        }
        if running.command.shows_version() {
            for line in output.text.lines().take(VERSION_LINES) {
                self.knowledge.note_clue(Clue::Banner(self.dialects.owners(Kind::Banner, line)));
            }
        }
        self.capture = Capture::Ended(Ended {
            shown: finding.map(|finding| finding.shown.clone()),
            showing: finding.map(|finding| self.showing(finding)).unwrap_or_default(),
            is_guess: finding.is_some_and(|finding| finding.is_guess),
            was_in_configuration: running.phase == Some(Phase::Config),
            was_damaged,
            output,
            last_lines,
            rx_to: self.view.received(),
            was_paged: running.paging.has_begun() && !running.command.names_pager(),
            command: running.command,
            _share,
        });
    }

    pub fn screen(&self) -> &Screen {
        self.view.screen()
    }

    /// `is_told` says whether the connection tells the device its size.
    pub fn resize(&mut self, size: Size, is_told: bool) {
        self.view.resize(size, is_told, !self.is_running());
    }

    /// Forgets the top of a page that has grown long, after saving what of it is wanted output.
    fn trim_page(&mut self) {
        let is_running = self.is_running();
        let Some(cut) = self.view.excess(is_running) else { return };
        let is_typing = self.activity.is_typing();
        if let Some(echo) = self.activity.echo_mut() {
            echo.stop();
            if let Some(collector) = self.capture.collector_mut().filter(|_| !is_typing) {
                collector.save(self.view.page(), echo.output_from()..cut);
            }
        }
        self.view.forget(cut, is_running);
    }
}
