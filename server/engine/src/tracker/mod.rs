//! Follows what a console shows, whoever types, and finds the end of each command.

mod collector;
mod command;
mod echo;
mod ending;
mod landmarks;
mod lines;
mod pace;
mod prompts;
mod reading;
mod requests;
mod typing;
mod waits;

use std::sync::Arc;
use std::time::{Duration, Instant};

use collector::Collector;
pub use collector::{Output, Wanted};
pub use command::{Command, Escalation};
use echo::Echo;
pub use ending::Ended;
use lines::Lines;
use pace::Pace;
use prompts::Prompts;
pub use prompts::has_prompt_shape;
pub use reading::{Reading, Sight};
pub use typing::leaves_text;

use crate::dialect::{Dialects, Recognition};
use crate::text::Screen;
use crate::{Pattern, Phase};

/// How much text stays on the page, where the cursor can still rewrite it.
const PAGE_BYTES_RUNNING: u64 = 40 << 10;
const PAGE_BYTES_IDLE: u64 = 2 << 10;
/// A device that printed a terminal query and then nothing for this long is waiting for the reply.
const QUERY_WAIT: Duration = Duration::from_millis(40);
/// After this silence, an escape sequence that is still open will never close.
const UNSTICK_AFTER: Duration = Duration::from_secs(1);

struct Running {
    command: Command,
    echo: Option<Echo>,
    /// Only exec wants the output.
    collector: Option<Collector>,
    rx_from: u64,
    /// It ends with `?`, and no Enter was sent.
    asks_help: bool,
    paged: bool,
    rebooting: bool,
    /// Nobody typed it through us: it only looks like a command.
    foreign: bool,
}

pub struct Tracker {
    screen: Screen,
    pub recognition: Recognition,
    pub prompt_pattern: Option<Pattern>,
    prompts: Prompts,
    /// How the line above a very short prompt starts.
    header_start: Option<String>,
    lines: Lines,
    pace: Pace,
    seq: u64,
    /// Text up to this offset was there before the last Enter, and asks for nothing any more.
    floor: u64,
    seen: Reading,
    /// What will be believed if the silence lasts.
    pending: Option<Reading>,
    /// The offset of the last line that was found under log messages, and since when it has been there.
    buried: Option<(u64, Instant)>,
    /// The last reading believed, while nothing has been typed since.
    anchor: Option<Reading>,
    /// A question that no key has answered. Whatever is printed after it, Enter still would.
    unanswered: Option<Reading>,
    /// The last command has an open quote or bracket; or it leaves a shell.
    left_open: bool,
    leaving: bool,
    running: Option<Running>,
    ended: Option<Ended>,
    echoes: Option<bool>,
    half_typed: bool,
    answer_expected: bool,
    booting: bool,
    /// The command that asked for the login or password that shows, if the console itself did not.
    asker: Option<Command>,
    /// Counts of what ends all that was learnt. A reboot is a logout too.
    pub logouts: u64,
    pub reboots: u64,
    /// Since the last command, there were signs that no earlier prompt can come back: not just a promise to go down.
    pub restarted: bool,
}

impl Tracker {
    pub fn new(dialects: Arc<Dialects>, now: Instant) -> Self {
        Self {
            screen: Screen::default(),
            recognition: Recognition::new(dialects),
            prompt_pattern: None,
            prompts: Prompts::default(),
            header_start: None,
            lines: Lines::default(),
            pace: Pace::new(now),
            seq: 0,
            floor: 0,
            seen: Reading::default(),
            pending: None,
            buried: None,
            anchor: None,
            unanswered: None,
            left_open: false,
            leaving: false,
            running: None,
            ended: None,
            echoes: None,
            half_typed: false,
            answer_expected: false,
            booting: false,
            asker: None,
            logouts: 0,
            reboots: 0,
            restarted: false,
        }
    }

    /// Returns whether `bytes` held any text.
    pub fn feed(&mut self, bytes: &[u8], now: Instant) -> bool {
        self.pace.note(now, self.is_mid_output());
        self.screen.feed(bytes, self.seq);
        self.seq += bytes.len() as u64;
        if let Some(collector) = self.running.as_mut().and_then(|running| running.collector.as_mut()) {
            collector.push_raw(bytes);
        }
        self.look(now);
        self.screen.take_printed()
    }

    fn is_mid_output(&self) -> bool {
        let page = self.screen.page();
        let end = page.end() + page.line().len() as u64;
        match self.running.as_ref().map(|running| &running.echo) {
            Some(Some(echo)) => page.end() > echo.origin() && end > echo.output_from().max(self.floor + 1),
            _ => end > self.floor + 1 && self.seen.sight == Sight::Nothing,
        }
    }

    /// Reads the page anew.
    pub fn look(&mut self, now: Instant) {
        self.screen.settle(self.seq);
        let rewound_to = self.screen.page_mut().take_rewind();
        if let Some(offset) = rewound_to.filter(|offset| *offset < self.lines.examined_to()) {
            self.lines.start_at(offset);
        }
        if let Some(echo) = self.running.as_mut().and_then(|running| running.echo.as_mut()) {
            echo.follow(self.screen.page(), rewound_to, &self.recognition.dialects);
        }
        self.note_landmarks();
        self.lines.follow(self.screen.page(), &self.recognition.dialects);
        let reading = self.read();
        if self.anchor.as_ref().is_some_and(|anchor| anchor.is_same(&reading)) {
            (self.seen, self.pending) = (reading, None);
        } else {
            if reading.at_most.is_some() && self.buried.is_none_or(|(offset, _)| offset != reading.offset) {
                self.buried = Some((reading.offset, now));
            }
            self.seen = Reading::default();
            self.pending = (reading.sight != Sight::Nothing).then_some(reading);
        }
        self.trim_page();
    }

    fn trim_page(&mut self) {
        let page = self.screen.page();
        let kept = if self.running.is_some() { PAGE_BYTES_RUNNING } else { PAGE_BYTES_IDLE };
        if page.end() - page.start() < kept * 2 {
            return;
        }
        let cut = page.end() - kept;
        if let Some(Running { echo: Some(echo), collector, .. }) = &mut self.running {
            echo.settle();
            collector.iter_mut().for_each(|collector| collector.save(page, echo.output_from(), cut));
        }
        self.screen.page_mut().forget(cut);
        if self.running.is_none() {
            self.screen.page_mut().shrink();
        }
    }

    /// When `advance` next has something to do.
    pub fn due(&self) -> Option<Instant> {
        let query = self.screen.query().map(|_| self.quiet_since() + QUERY_WAIT.max(self.pace.pause()));
        let stuck = self.screen.is_stuck().then(|| self.quiet_since() + UNSTICK_AFTER);
        [self.belief_due(), query, stuck].into_iter().flatten().min()
    }

    fn belief_due(&self) -> Option<Instant> {
        let reading = self.pending.as_ref()?;
        let silent = self.quiet_since() + reading.quiet;
        Some(reading.at_most.zip(self.buried).map_or(silent, |(limit, (_, since))| silent.min(since + limit)))
    }

    /// Acts on the silence so far. Call it only when there is nothing more to read. Returns replies to terminal queries.
    pub fn advance(&mut self, now: Instant) -> Vec<u8> {
        if self.screen.is_stuck() && now >= self.quiet_since() + UNSTICK_AFTER {
            self.screen.unstick(self.seq);
            self.look(now);
        }
        let replies = self.answer_query(now);
        if self.belief_due().is_some_and(|due| due <= now)
            && let Some(reading) = self.pending.take()
        {
            self.believe(reading, now);
        }
        replies
    }

    fn answer_query(&mut self, now: Instant) -> Vec<u8> {
        let Some(probes_size) = self.screen.query() else { return Vec::new() };
        match &self.glance().sight {
            // Such a shell does not wait, and a reply that came after our next line would be typed into that command.
            Sight::Prompt(prompt) if prompt.phase == Phase::Shell && !probes_size => {
                let waits = self.recognition.answers_at_prompt(prompt.fits);
                Some(self.screen.take_replies()).filter(|_| waits).unwrap_or_default()
            }
            Sight::Prompt(_) => self.screen.take_replies(),
            _ if now >= self.quiet_since() + QUERY_WAIT.max(self.pace.pause()) => self.screen.take_replies(),
            _ => Vec::new(),
        }
    }

    fn believe(&mut self, reading: Reading, now: Instant) {
        tracing::debug!(line = ?reading.line, waited = ?reading.quiet, guessed = reading.guessed, "saw {}", reading.why);
        let running = match reading.sight {
            Sight::Pager(..) | Sight::MaybeQuestion => None,
            _ => self.running.take(),
        };
        let rebooted = running.as_ref().is_some_and(|running| running.rebooting);
        let command = running.as_ref().map(|running| running.command.clone()).filter(|_| !rebooted);
        let was_in = self.prompts.last().is_some() || self.booting;
        if rebooted {
            self.forget_boot();
        }
        match &reading.sight {
            Sight::Prompt(prompt) => {
                self.prompts.learn(prompt, reading.guessed);
                self.recognition.note_prompt(prompt.fits);
                if running.is_none() {
                    self.learn_header(&reading);
                }
                (self.half_typed, self.booting, self.asker) = (false, false, None);
            }
            Sight::Login | Sight::Password | Sight::NewPassword => {
                let nested = |command: &Command| match reading.sight {
                    Sight::Login => command.opens_login(),
                    _ => !command.may_log_out(),
                };
                self.asker = command.filter(nested).or(self.asker.take().filter(Command::opens_login));
                if self.asker.is_none() {
                    self.restarted |= was_in;
                    self.forget_login();
                }
                self.half_typed = false;
            }
            Sight::PressReturn => {
                self.restarted |= was_in;
                self.forget_login();
            }
            Sight::Pager(..) => self.recognition.note_pager(&reading.line),
            _ => {}
        }
        if let Some(running) = running {
            self.end(running, Some(reading.clone()), now);
        }
        let asks = matches!(reading.sight, Sight::Password | Sight::NewPassword) && self.asker.is_some();
        if reading.sight != Sight::MaybeQuestion {
            self.unanswered = (asks || reading.sight == Sight::Question).then(|| reading.clone());
        }
        self.answer_expected &= matches!(reading.sight, Sight::Booting);
        (self.anchor, self.seen) = (Some(reading.clone()), reading);
        self.trim_page();
    }

    /// A prompt as short as `$ ` often has the user and host on a line above.
    fn learn_header(&mut self, reading: &Reading) {
        let above = self.screen.page().lines_before(0, reading.offset).next();
        let start = above.and_then(|(_, line)| line.split_once('@')).map(|(user, _)| format!("{user}@"));
        if reading.line.trim().chars().count() <= 3 {
            self.header_start = start.filter(|start| start.len() <= 40 && !start.trim_start().contains(' '));
        }
    }

    fn forget_login(&mut self) {
        self.logouts += 1;
        (self.prompts, self.header_start, self.asker) = (Prompts::default(), None, None);
        (self.half_typed, self.booting) = (false, false);
    }

    fn forget_boot(&mut self) {
        self.forget_login();
        self.reboots += 1;
        (self.echoes, self.anchor, self.unanswered, self.booting) = (None, None, None, true);
    }

    /// The connection has ended. What the device shows is unknown, but its prompts are likely the same.
    pub fn disconnect(&mut self, now: Instant) {
        if let Some(running) = self.running.take() {
            self.end(running, None, now);
        }
        self.screen.restart(self.seq);
        self.prompts.drop_guess();
        self.floor = self.screen.page().end();
        self.lines.start_at(self.floor);
        (self.seen, self.pending, self.anchor, self.asker) = (Reading::default(), None, None, None);
        (self.half_typed, self.answer_expected, self.restarted) = (false, false, true);
        self.unanswered = None;
        self.logouts += 1;
    }

    /// What is believed to show.
    pub fn seen(&self) -> &Reading {
        &self.seen
    }

    /// What seems to show, though the silence may still be too short to believe it.
    pub fn glance(&self) -> &Reading {
        self.pending.as_ref().unwrap_or(&self.seen)
    }

    pub fn phase_of(&self, reading: &Reading) -> Phase {
        match &reading.sight {
            Sight::Nothing if self.running.is_some() => Phase::Running,
            Sight::Nothing => Phase::Unknown,
            Sight::Booting | Sight::Countdown => Phase::Booting,
            Sight::PressReturn => Phase::PressReturn,
            Sight::Login => Phase::Login,
            Sight::Password | Sight::NewPassword => Phase::Password,
            Sight::Prompt(prompt) => prompt.phase,
            Sight::HalfTyped => self.prompts.last().map_or(Phase::Unknown, |last| last.phase),
            Sight::Pager(..) => Phase::Pager,
            Sight::Question | Sight::MaybeQuestion => Phase::Question,
        }
    }

    /// The last line of the prompt or question in `reading`. Never what someone has typed after it.
    pub fn prompt_of<'a>(&'a self, reading: &'a Reading) -> &'a str {
        match reading.sight {
            Sight::Nothing | Sight::Booting | Sight::Countdown => "",
            Sight::HalfTyped => self.prompts.opening(&reading.line).map_or("", |known| known.text.trim()),
            _ => reading.line.trim(),
        }
    }

    pub fn quiet_since(&self) -> Instant {
        self.pace.last_byte()
    }

    pub fn line(&self) -> &str {
        self.screen.page().line()
    }

    pub fn asker(&self) -> Option<&Command> {
        self.asker.as_ref()
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn is_running_foreign(&self) -> bool {
        self.running.as_ref().is_some_and(|running| running.foreign)
    }

    /// Whether the running command's echo has ended, or none is to be expected.
    pub fn is_past_echo(&self) -> bool {
        let echo = self.running.as_ref().and_then(|running| running.echo.as_ref());
        self.echoes == Some(false) || echo.is_none_or(Echo::is_confirmed)
    }

    pub fn is_collecting(&self) -> bool {
        self.running.as_ref().is_some_and(|running| running.collector.is_some())
    }

    pub fn ended(&self) -> Option<&Ended> {
        self.ended.as_ref()
    }

    pub fn take_ended(&mut self) -> Option<Ended> {
        self.ended.take()
    }
}
