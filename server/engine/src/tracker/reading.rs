//! What the end of the page looks like, and how long a silence it takes to believe that. The wait grows with the doubt.

use std::time::Duration;

use super::lines::before_log;
use super::prompts::{Kinship, MAX_PROMPT_BYTES, Prompt, has_prompt_shape, is_bracketed};
use super::requests::pager_key;
use super::waits::*;
use super::{Command, Running, Tracker, echo};
use crate::Phase;
use crate::dialect::Kind;
use crate::text::tail;

const UNDER_TEXT_LINES: usize = 12;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Sight {
    #[default]
    Nothing,
    Booting,
    /// A boot that any key would stop.
    Countdown,
    PressReturn,
    Login,
    Password,
    NewPassword,
    Prompt(Prompt),
    HalfTyped,
    /// Where in the line the marker starts, and the key that moves on.
    Pager(usize, u8),
    Question,
    MaybeQuestion,
}

#[derive(Clone, Default)]
pub struct Reading {
    pub sight: Sight,
    pub line: String,
    /// Where `line` starts on the page.
    pub offset: u64,
    /// Where the output before it ends, and the number of the first byte after that.
    pub output_end: u64,
    pub seq: Option<u64>,
    pub quiet: Duration,
    /// Believe it after this long, even with no silence.
    pub at_most: Option<Duration>,
    pub guessed: bool,
    pub why: &'static str,
}

impl Reading {
    pub fn is_same(&self, other: &Self) -> bool {
        self.offset == other.offset && self.sight == other.sight && self.line == other.line
    }

    fn at_least(self, quiet: Duration) -> Self {
        Self { quiet: self.quiet.max(quiet), ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub text: &'a str,
    pub offset: u64,
}

impl<'a> Line<'a> {
    fn end(self) -> u64 {
        self.offset + self.text.len() as u64
    }

    pub fn from(self, index: usize) -> Self {
        Line { text: &self.text[index..], offset: self.offset + index as u64 }
    }

    pub fn is(self, sight: Sight, quiet: Duration, why: &'static str) -> Reading {
        let (line, offset) = (self.text.to_owned(), self.offset);
        Reading { sight, line, offset, output_end: offset, quiet, why, ..Reading::default() }
    }
}

impl Tracker {
    pub(super) fn read(&self) -> Reading {
        let page = self.screen.page();
        let whole = Line { text: page.line(), offset: page.end() };
        let line = whole.from(whole.text.len() - tail(whole.text, MAX_PROMPT_BYTES * 2).len());
        let reading = match &self.running {
            Some(running) => self.read_running(line, running),
            None => self.read_idle(line),
        };
        let mut reading = reading.unwrap_or_else(|| self.read_nothing(line)).at_least(self.pace.pause());
        reading.seq = page.seq_of(reading.output_end).or(reading.seq);
        reading
    }

    fn read_nothing(&self, line: Line) -> Reading {
        match &self.running {
            Some(running) if running.rebooting => line.is(Sight::Booting, REBOOT, "silence after a reboot's text"),
            None if self.unanswered.is_some() => self.unanswered.clone().unwrap_or_default(),
            None if self.half_typed => line.is(Sight::HalfTyped, Duration::ZERO, "keys with no Enter"),
            None if self.booting => line.is(Sight::Booting, Duration::ZERO, "boot text"),
            _ => Reading::default(),
        }
    }

    fn read_running(&self, line: Line, running: &Running) -> Option<Reading> {
        let Some(echo) = &running.echo else { return self.read_end(line) };
        if self.screen.page().end() <= echo.origin() {
            // Only a device with no echo at all prints its next prompt on the line where we typed.
            let known = self.prompts.closing(line.text).filter(|_| !echo.explains(line.text) || self.is_unechoed(line));
            let prompt = line.from(line.text.len() - known?.text.len());
            let reading = self.read_prompt(prompt, STRANGER, "a known prompt, with no echo and no new line");
            return (prompt.offset >= self.floor && self.echoes != Some(true)).then_some(reading);
        }
        let reading = self.read_end(line).or_else(|| self.read_under_text(line, running))?;
        let is_bare = matches!(reading.sight, Sight::Prompt(_)) && reading.output_end <= echo.output_from();
        // The device may be about to paint the line again: after help, or because it echoes twice.
        let reading = match reading.sight {
            Sight::Prompt(_) if running.asks_help && running.command.0.len() > 1 => reading.at_least(STRANGER),
            _ if is_bare && running.command.never_asks() => reading.at_least(RELATIVE),
            _ => reading,
        };
        Some(match self.echoes {
            _ if echo.is_confirmed() || running.paged || matches!(reading.sight, Sight::Pager(..)) => reading,
            Some(false) => reading,
            None => reading.at_least(STRANGER),
            Some(true) => Reading { guessed: true, ..reading.at_least(MISSING_ECHO) },
        })
    }

    fn read_under_text(&self, line: Line, running: &Running) -> Option<Reading> {
        let from = running.echo.as_ref().filter(|_| line.text.is_empty() && !running.rebooting)?.output_from();
        let lines = self.screen.page().lines_back(from.max(self.floor)).take(UNDER_TEXT_LINES);
        let mut prompted = lines.filter_map(|(offset, text)| {
            let known = self.prompts.trimmed(text).or_else(|| self.prompts.opening(text))?;
            Some((Line { text, offset }, known)).filter(|_| known.text.trim().len() > 2)
        });
        let (line, known) = prompted.next()?;
        // Several prompts, or one with a command after it, are a transcript.
        let rest = line.text.get(known.text.len()..).unwrap_or_default();
        let is_command = rest.starts_with(char::is_lowercase) && !rest.contains(": ");
        if is_command || prompted.next().is_some() {
            return None;
        }
        let prompt = Line { text: &known.text, ..line };
        let reading = prompt.is(Sight::Prompt(known.clone()), UNDER_TEXT, "a known prompt under unknown text");
        Some(Reading { guessed: true, ..self.with_header(reading) })
    }

    fn is_unechoed(&self, line: Line) -> bool {
        self.prompts.opening(line.text).is_some_and(|known| line.text == known.text.repeat(2))
    }

    fn read_idle(&self, line: Line) -> Option<Reading> {
        let reading = self.read_end(line)?;
        let on_this_line = reading.offset >= self.screen.page().end();
        (!self.half_typed || on_this_line).then_some(reading)
    }

    fn read_end(&self, line: Line) -> Option<Reading> {
        if let Some(reading) = self.read_known(line).filter(|_| line.end() > self.floor) {
            return Some(reading);
        }
        let dialects = &self.recognition.dialects;
        // A prompt may open with a clock, as a log message does.
        let may_be_prompt = || {
            self.recognition.shape(line.text).0.is_some()
                || self.running.is_some() && self.prompts.closing(line.text).is_some()
        };
        let is_log = || dialects.is(Kind::Log, line.text) && !may_be_prompt();
        if line.text.trim().is_empty() || is_log() {
            let plain = self.lines.plain.as_ref()?;
            let logs_follow = plain.logs_follow || !line.text.trim().is_empty();
            let reading = self.read_buried(Line { text: &plain.text, offset: plain.offset }, logs_follow)?;
            return Some(Reading { seq: plain.seq, ..reading });
        }
        let before_log = before_log(line.text, dialects).map(|text| Line { text, ..line });
        before_log.and_then(|line| self.read_buried(line, true)).or_else(|| self.read_last(line))
    }

    fn read_known(&self, line: Line) -> Option<Reading> {
        let quiet = if self.running.is_some() || self.anchor.is_some() { Duration::ZERO } else { self.idle(BURIED) };
        if let Some(known) = self.prompts.exact(line.text) {
            // A bare `> ` inside a shell is a continuation, whatever else once had that prompt.
            let reading = self.with_header(line.is(Sight::Prompt(known.clone()), quiet, "a known prompt"));
            return (!self.is_continuation(line.text)).then_some(reading);
        }
        let pattern = self.prompt_pattern.as_ref().filter(|_| !line.text.trim().is_empty())?;
        let found = pattern.find(line.text).or_else(|| pattern.find(line.text.trim_end()))?;
        let ends_line = line.text[found.end..].trim().is_empty();
        ends_line.then(|| self.read_prompt(line, quiet.max(RELATIVE), "the node's prompt setting"))
    }

    /// Reads the line that the cursor is on.
    fn read_last(&self, line: Line) -> Option<Reading> {
        if line.end() <= self.floor || self.screen.in_painting_program() && !self.screen.line_is_reversed() {
            return None;
        }
        self.read_half_typed(line)
            .or_else(|| self.read_pager(line))
            .or_else(|| self.read_request(line))
            .or_else(|| self.read_relative(line))
            .or_else(|| self.read_stranger(line))
            .or_else(|| {
                let asks = line.text.trim_end().ends_with([':', '?']);
                asks.then(|| line.is(Sight::MaybeQuestion, BARE_COLON, "a line that ends like a question"))
            })
    }

    /// Reads a line that only blank lines and log messages have followed.
    fn read_buried(&self, line: Line, logs_follow: bool) -> Option<Reading> {
        if line.end() <= self.floor {
            return None;
        }
        let mut reading = self.read_request(line).filter(|request| match request.sight {
            Sight::PressReturn | Sight::Countdown => true,
            _ if self.running.as_ref().is_some_and(|running| running.command.never_asks()) => false,
            Sight::Question
                if ["y/n", "yes/no", "[confirm]"].iter().any(|mark| line.text.to_lowercase().contains(mark)) =>
            {
                true
            }
            _ => logs_follow,
        });
        if logs_follow && self.recognition.dialects.pager_start(line.text) == Some(0) {
            reading = Some(line.is(Sight::Pager(0, pager_key(line.text)), BURIED, "a pager's marker under log lines"));
        }
        if reading.is_none() && (logs_follow || self.running.is_none()) {
            reading = self.read_known(line).or_else(|| {
                let known = self.prompts.trimmed(line.text)?;
                Some(self.with_header(line.is(Sight::Prompt(known.clone()), Duration::ZERO, "a known prompt")))
            });
        }
        if reading.is_none() && logs_follow {
            let has_shape = || self.running.is_none() && self.recognition.shape(line.text).0.is_some();
            let relative = self.read_relative(line).filter(|relative| relative.offset == line.offset);
            reading = relative.or_else(|| self.read_stranger(line).filter(|_| has_shape()));
            reading = reading.or_else(|| self.read_half_typed(line).filter(|_| !line.text.contains(": ")));
        }
        let reading = reading?.at_least(if logs_follow { BURIED } else { self.idle(STRANGER) });
        Some(Reading { at_most: Some(BURIED_AT_MOST.max(reading.quiet)), ..reading })
    }

    fn read_relative(&self, line: Line) -> Option<Reading> {
        let unknown = Command::default();
        let command = self.running.as_ref().map_or(&unknown, |running| &running.command);
        let in_shell = self.prompts.last().is_some_and(|last| last.phase == Phase::Shell);
        let moved = in_shell && command.moves_shell() && self.recognition.shape(line.text).0 == Some(Phase::Shell);
        let closing = self.prompts.after_output(line.text, command).filter(|_| self.running.is_some());
        if let Some(known) = closing.filter(|known| !(moved && known.text.len() <= 4)) {
            let quiet = if known.text.trim().len() <= 2 { STRANGER } else { AFTER_TEXT };
            let prompt = line.from(line.text.len() - known.text.len());
            return Some(prompt.is(Sight::Prompt(known.clone()), quiet, "a known prompt after other text"));
        }
        if self.prompts.is_restyled(line.text, command) {
            return Some(self.read_prompt(line, RELATIVE, "a known prompt with a new flag or name"));
        }
        let kinship = self.prompts.kinship(line.text);
        if let Some(start) = self.prompts.relative_within(line.text).filter(|_| kinship.is_none()) {
            return Some(self.read_prompt(line.from(start), STRANGER, "a relative of a known prompt after other text"));
        }
        let quiet = match kinship {
            // The rest of a known prompt may be on its way.
            Some(_) if self.prompts.last().is_some_and(|last| last.text.starts_with(line.text)) => STRANGER,
            Some(Kinship::Mode) if self.only_prints() => STRANGER,
            Some(_) if !self.prompts.is_close(line.text) => STRANGER,
            Some(_) => RELATIVE,
            None if moved => ANSWER,
            None => return None,
        };
        Some(self.read_prompt(line, quiet, "a relative of a known prompt"))
    }

    fn read_stranger(&self, line: Line) -> Option<Reading> {
        let in_dialect = self.recognition.shape(line.text).0.is_some();
        if !has_prompt_shape(line.text) && (!in_dialect || line.text.ends_with(']')) {
            return None;
        }
        let in_banner = || self.screen.page().lines_back(self.floor).any(|(_, text)| !text.trim().is_empty());
        let unlikely = self.only_prints() || is_bracketed(line.text) || line.text == "#";
        let quiet = match &self.running {
            Some(_) if unlikely => SURPRISE,
            None if in_dialect && in_banner() => UNASKED,
            None if in_dialect && line.text.trim().len() > 1 => self.idle(UNASKED),
            _ => STRANGER,
        };
        let guessed = self.running.is_some() || !in_dialect;
        Some(Reading { guessed, ..self.read_prompt(line, quiet, "a line with the shape of a prompt") })
    }

    fn read_prompt(&self, line: Line, quiet: Duration, why: &'static str) -> Reading {
        let (phase, fits) = self.recognition.shape(line.text);
        let phase = phase.unwrap_or_else(|| match line.text.trim_end().chars().next_back() {
            Some('#') if line.text.contains("(conf") => Phase::Config,
            Some('#') => Phase::Privileged,
            Some('$' | '%' | '❯' | '➜' | 'λ') => Phase::Shell,
            _ => Phase::User,
        });
        self.with_header(line.is(
            Sight::Prompt(Prompt { text: line.text.to_owned(), phase, fits, headed: false }),
            quiet,
            why,
        ))
    }

    /// Takes the upper lines of a prompt that has several out of the output.
    pub(super) fn with_header(&self, mut reading: Reading) -> Reading {
        let page = self.screen.page();
        let fits = match &reading.sight {
            Sight::Prompt(prompt) => prompt.fits,
            _ => self.prompts.last().map_or(0, |last| last.fits),
        };
        let from = self.running.as_ref().and_then(|running| running.echo.as_ref()).map_or(0, echo::Echo::output_from);
        let known = self.prompts.trimmed(&reading.line).map(|known| known.headed);
        // Above a prompt that has always stood alone, what looks like a header is output.
        let stands_alone = known == Some(false) && self.running.is_some();
        let mut config = false;
        for (offset, text) in page.lines_before(from, reading.offset).take(3) {
            let learnt = self.header_start.as_ref().is_some_and(|start| text.starts_with(start));
            if text.trim().is_empty() {
                reading.output_end = if reading.output_end < reading.offset { offset } else { reading.offset };
                break;
            }
            let Some(is_config) = self.recognition.header(text, fits).or(learnt.then_some(false)) else { break };
            if stands_alone && !(is_config || config || learnt) || is_config && reading.line.trim_end().ends_with('>') {
                break;
            }
            (reading.output_end, config) = (offset, config || is_config);
        }
        if let Sight::Prompt(prompt) = &mut reading.sight {
            prompt.headed = known == Some(true) || reading.output_end < reading.offset;
            // Some platforms show the mode only in the header, over one and the same last line.
            if config {
                prompt.phase = Phase::Config;
            } else if reading.output_end < reading.offset && prompt.phase == Phase::Config {
                prompt.phase = self.recognition.shape(&prompt.text).0.unwrap_or(Phase::Privileged);
            }
        }
        reading
    }

    /// How long to wait for something that no command of ours is printing.
    pub(super) fn idle(&self, unasked: Duration) -> Duration {
        match () {
            () if self.running.is_some() => STRANGER,
            () if self.answer_expected => ANSWER.min(unasked),
            () => unasked,
        }
    }

    pub(super) fn only_prints(&self) -> bool {
        self.running.as_ref().is_some_and(|running| running.command.only_prints())
    }
}
