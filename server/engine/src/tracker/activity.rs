//! What the console is busy with, as far as the keys that were sent and the findings that were believed tell.
//!
//! The same line means different things in different states: `Password:` is a login on an idle console, and may be mere
//! output while a command runs. All changes go through [`Activity::apply`]; `docs/architecture.md` has the diagram.

use super::command::Command;
use super::echo::Echo;
use super::finding::{Finding, Shown};

#[derive(Default)]
enum ActivityState {
    /// Nothing has been believed since the last key, or since the connection was made.
    #[default]
    Unknown,
    /// The console has shown something that we believed, such as a prompt or a login, and no key has followed.
    AtRest,
    /// Keys of ours stand on the line with no Enter. `is_shown` once a finding has been believed after them.
    HalfTyped {
        is_shown: bool,
    },
    Running(Running),
    /// No key has answered this question. Whatever is printed after it, Enter still would.
    Asking {
        question: Finding,
        is_half_typed: bool,
    },
}

/// How a running command began.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Origin {
    /// We sent it and Enter, or a key that a question or a pager was waiting for.
    #[default]
    Submitted,
    /// We sent it as far as a `?`, with no Enter.
    HelpKey,
    /// Nobody typed it through us. A line only looked like a command, typed on another connection.
    Foreign,
}

#[derive(Default)]
pub struct Running {
    pub command: Command,
    pub origin: Origin,
    /// `None` if it began with no line of ours.
    pub echo: Option<Echo>,
    /// A pager has been answered during it.
    pub has_paged: bool,
    /// It has printed the words of a reboot.
    pub is_rebooting: bool,
}

pub enum ActivityEvent<'a> {
    /// A command begins. If it `answers_question`, that question may have asked for the rest of an open quote.
    Started {
        running: Running,
        answers_question: bool,
    },
    /// The `?` that was typed brought no help, so the line goes on to be this whole command.
    LineCompleted(Command),
    /// We sent a line that starts no command and may bring no answer at all: a wake, or a login.
    AnswerInvited,
    /// We sent keys with no Enter, at a prompt or elsewhere on a line that takes text.
    Typed {
        leaves_text: bool,
        at_prompt: bool,
    },
    /// We sent keys with no Enter while nothing that we know was waiting for them.
    Pressed,
    /// We answered a line that may have been a question, or gave a pager a line.
    PauseAnswered,
    PagerAnswered,
    /// A line says that the device is restarting.
    RebootAnnounced,
    Believed(&'a Finding),
    Disconnected,
}

#[derive(Default)]
pub struct Activity {
    state: ActivityState,
    /// A key of ours that started no command may still be answered.
    is_answer_invited: bool,
    /// The command that asked for the login or password that shows, if the console itself did not.
    asker: Option<Command>,
    /// The last command left a quote or a bracket open.
    is_left_open: bool,
    /// The last command may have left a shell.
    is_leaving: bool,
}

impl Activity {
    /// Returns the command that this event has ended, if any.
    pub fn apply(&mut self, event: ActivityEvent) -> Option<Running> {
        match event {
            ActivityEvent::Started { running, answers_question } => {
                self.is_left_open = running.command.is_open() || answers_question && self.is_left_open;
                self.is_leaving = running.command.may_log_out();
                self.is_answer_invited = false;
                self.state = ActivityState::Running(running);
            }
            ActivityEvent::LineCompleted(command) => {
                if let ActivityState::Running(Running { echo: Some(echo), command: typed, origin, .. }) =
                    &mut self.state
                {
                    echo.retype(command.text());
                    *typed = command;
                    *origin = Origin::Submitted;
                }
            }
            ActivityEvent::AnswerInvited => {
                self.is_answer_invited = true;
                self.state = ActivityState::Unknown;
            }
            ActivityEvent::Typed { leaves_text, at_prompt } => {
                self.is_answer_invited = true;
                // A key at a prompt may recall a line or do nothing, so that prompt must be believed afresh.
                self.state = idle_state(leaves_text, self.is_at_rest() && !at_prompt);
            }
            ActivityEvent::Pressed => {
                self.is_answer_invited = true;
                self.state = idle_state(self.is_half_typed(), self.is_at_rest());
            }
            ActivityEvent::PauseAnswered => {
                self.is_answer_invited = false;
                if self.running().is_none() {
                    self.state = ActivityState::Unknown;
                }
            }
            ActivityEvent::PagerAnswered => {
                if let ActivityState::Running(running) = &mut self.state {
                    running.has_paged = true;
                }
            }
            ActivityEvent::RebootAnnounced => match &mut self.state {
                ActivityState::Running(running) => running.is_rebooting = true,
                state => {
                    *state = ActivityState::Unknown;
                    self.asker = None;
                }
            },
            ActivityEvent::Believed(finding) => return self.believe(finding),
            ActivityEvent::Disconnected => {
                let ended = self.take_running();
                self.is_answer_invited = false;
                self.asker = None;
                self.state = ActivityState::Unknown;
                return ended;
            }
        }
        None
    }

    fn believe(&mut self, finding: &Finding) -> Option<Running> {
        let shown = &finding.shown;
        self.is_answer_invited &= *shown == Shown::Booting;
        let goes_on = match self.state {
            ActivityState::Running(_) => shown.is_pause(),
            ActivityState::Asking { .. } => *shown == Shown::MaybeQuestion,
            _ => false,
        };
        if goes_on {
            return None;
        }
        let ended = self.take_running();
        self.asker = self.asker_after(shown, ended.as_ref());
        let is_password = matches!(shown, Shown::Password | Shown::NewPassword);
        let is_fresh_line = shown.is_prompt() || shown.asks_for_credentials() || *shown == Shown::PressReturn;
        let is_half_typed = self.is_half_typed() && !is_fresh_line;
        self.state = if *shown == Shown::Question || is_password && self.asker.is_some() {
            ActivityState::Asking { question: finding.clone(), is_half_typed }
        } else {
            idle_state(is_half_typed, true)
        };
        ended
    }

    /// The command that is asking for credentials, once `shown` is believed and has `ended` a command or not.
    fn asker_after(&mut self, shown: &Shown, ended: Option<&Running>) -> Option<Command> {
        let earlier = self.asker.take();
        if shown.is_prompt() || *shown == Shown::PressReturn || ended.is_some_and(|ended| ended.is_rebooting) {
            return None;
        }
        if !shown.asks_for_credentials() {
            return earlier;
        }
        // Few commands ask for a user's name, but any may ask for a password, unless it logs out.
        let asks =
            |command: &Command| if *shown == Shown::Login { command.opens_login() } else { !command.may_log_out() };
        let latest = ended.map(|ended| ended.command.clone());
        latest.filter(asks).or(earlier.filter(Command::opens_login))
    }

    fn take_running(&mut self) -> Option<Running> {
        match std::mem::take(&mut self.state) {
            ActivityState::Running(running) => Some(running),
            other => {
                self.state = other;
                None
            }
        }
    }

    pub fn running(&self) -> Option<&Running> {
        if let ActivityState::Running(running) = &self.state { Some(running) } else { None }
    }

    pub fn command(&self) -> Option<&Command> {
        self.running().map(|running| &running.command)
    }

    pub fn echo(&self) -> Option<&Echo> {
        self.running()?.echo.as_ref()
    }

    /// The echo follows the page for itself, which changes no state here.
    pub fn echo_mut(&mut self) -> Option<&mut Echo> {
        if let ActivityState::Running(running) = &mut self.state { running.echo.as_mut() } else { None }
    }

    /// Where the running command's output starts on the page, or 0 if that is not known.
    pub fn output_from(&self) -> u64 {
        self.echo().map_or(0, Echo::output_from)
    }

    pub fn open_question(&self) -> Option<&Finding> {
        if let ActivityState::Asking { question, .. } = &self.state { Some(question) } else { None }
    }

    pub fn is_half_typed(&self) -> bool {
        matches!(self.state, ActivityState::HalfTyped { .. } | ActivityState::Asking { is_half_typed: true, .. })
    }

    /// Whether no command runs, and the console has been read since the last key that could change what it shows.
    pub fn is_at_rest(&self) -> bool {
        matches!(
            self.state,
            ActivityState::AtRest | ActivityState::HalfTyped { is_shown: true } | ActivityState::Asking { .. }
        )
    }

    pub fn is_answer_invited(&self) -> bool {
        self.is_answer_invited
    }

    pub fn asker(&self) -> Option<&Command> {
        self.asker.as_ref()
    }

    pub fn is_left_open(&self) -> bool {
        self.is_left_open
    }

    pub fn is_leaving(&self) -> bool {
        self.is_leaving
    }
}

fn idle_state(is_half_typed: bool, is_at_rest: bool) -> ActivityState {
    if is_half_typed {
        ActivityState::HalfTyped { is_shown: is_at_rest }
    } else if is_at_rest {
        ActivityState::AtRest
    } else {
        ActivityState::Unknown
    }
}
