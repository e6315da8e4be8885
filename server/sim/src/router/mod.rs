//! The console's state machine: keys and the time in, bytes out.

#[cfg(test)]
mod tests;

use std::mem;
use std::time::Duration;

use crate::Options;
use crate::commands::{self, Banner, Confirmable, Reply};
use crate::config::Digest;
use crate::device::{Device, Mode};
use crate::keyboard::{Key, Keyboard, Line};
use crate::listing::{Listing, Progress};
use crate::ping::Ping;
use crate::screen::Screen;

const BOOT_TEXT: &str = concat!(
    "\nSystem Bootstrap, Version ",
    env!("CARGO_PKG_VERSION"),
    "\neve-iac simulated router: this is a simulator, not a real device.\n",
    "Loading the saved configuration... [OK]\n",
    "\nPress RETURN to get started!\n\n",
);
const MORE: &[u8] = b" --More-- ";
const ERASE_MORE: &[u8] = b"\x08\x08\x08\x08\x08\x08\x08\x08\x08        \x08\x08\x08\x08\x08\x08\x08\x08\x08";
const SECRET_TRIES: u8 = 3;

/// When [`Router::advance`] has more to do, other than after input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    Now,
    At(Duration),
    OnInput,
}

#[derive(Default)]
enum State {
    PressReturn,
    #[default]
    Prompt,
    Secret {
        tries_left: u8,
    },
    Confirm(Confirmable),
    Banner(Banner),
    Listing(Listing),
    More(Listing),
    Ping(Ping),
}

pub struct Router {
    device: Device,
    state: State,
    keyboard: Keyboard,
    line: Line,
    screen: Screen,
}

impl Router {
    pub fn new(options: Options) -> Self {
        let boot = options.boot;
        let mut router = Self {
            device: Device::new(options),
            state: State::Prompt,
            keyboard: Keyboard::default(),
            line: Line::default(),
            screen: Screen::default(),
        };
        router.state = if boot { router.boot() } else { router.prompt_after("\n") };
        router
    }

    pub fn receive(&mut self, bytes: impl IntoIterator<Item = u8>) {
        bytes.into_iter().for_each(|byte| self.keyboard.receive(byte));
    }

    /// Does what can be done by `now`, the time since the start, and returns a bounded piece of output.
    pub fn advance(&mut self, now: Duration) -> (Vec<u8>, Next) {
        self.device.now = now;
        let next = loop {
            if self.screen.is_full() {
                break Next::Now;
            }
            let pause;
            (self.state, pause) = match mem::take(&mut self.state) {
                State::Listing(listing) => self.continue_listing(listing),
                State::Ping(ping) => self.continue_ping(ping),
                state => match self.keyboard.next_key() {
                    Some(key) => (self.press(state, key), None),
                    None => (state, Some(Next::OnInput)),
                },
            };
            if let Some(next) = pause {
                break next;
            }
        };
        (mem::take(&mut self.screen).into_bytes(), next)
    }

    fn continue_listing(&mut self, mut listing: Listing) -> (State, Option<Next>) {
        match listing.print_some(&mut self.screen) {
            Progress::Running if !self.keyboard.take_abort() => (State::Listing(listing), Some(Next::Now)),
            Progress::Running | Progress::Done => (self.prompt_after(""), None),
            Progress::PageFull => {
                self.screen.raw(MORE);
                (State::More(listing), None)
            }
        }
    }

    fn continue_ping(&mut self, mut ping: Ping) -> (State, Option<Next>) {
        let now = self.device.now;
        ping.print_marks(now, &mut self.screen);
        match ping.due() {
            Some(due) if !self.keyboard.take_abort() => {
                (State::Ping(ping), Some(if due <= now { Next::Now } else { Next::At(due) }))
            }
            _ => {
                ping.print_summary(&mut self.screen);
                (self.prompt_after(""), None)
            }
        }
    }

    fn press(&mut self, state: State, key: Key) -> State {
        match (state, key) {
            (State::PressReturn, Key::Enter) => self.log_in(),
            (State::More(listing), key) => self.turn_page(listing, key),
            (State::Confirm(action), Key::Enter | Key::Text(b'y' | b'Y')) => self.confirm(action),
            (State::Confirm(_), _) => self.prompt_after("\n"),
            (State::Prompt | State::Banner(_), Key::CtrlC) => self.break_out("^C\n"),
            (State::Prompt | State::Banner(_), Key::CtrlZ) => self.break_out("^Z\n"),
            (State::Prompt, Key::Text(b'?')) => self.help(),
            (State::Prompt, Key::Enter) => self.submit_command(),
            (State::Banner(banner), Key::Enter) => self.submit_banner_line(banner),
            (State::Secret { tries_left }, Key::Enter) => self.submit_secret(tries_left),
            (State::Secret { .. }, Key::CtrlC) => self.break_out("\n"),
            (state @ State::Secret { .. }, key) => {
                self.line.edit(key, &mut Screen::default());
                state
            }
            (state @ (State::Prompt | State::Banner(_)), key) => {
                self.line.edit(key, &mut self.screen);
                state
            }
            (state, _) => state,
        }
    }

    fn print_then(&mut self, text: &str, state: State) -> State {
        self.screen.print(text);
        state
    }

    fn prompt_after(&mut self, text: &str) -> State {
        self.screen.print(text);
        self.print_then(&self.device.prompt(), State::Prompt)
    }

    fn boot(&mut self) -> State {
        self.device.reboot();
        self.print_then(BOOT_TEXT, State::PressReturn)
    }

    fn log_in(&mut self) -> State {
        if let Some(banner) = &self.device.running.banner {
            self.screen.print(banner);
        }
        self.prompt_after("\n")
    }

    fn log_out(&mut self) -> State {
        self.device.log_out();
        let text =
            format!("\n{} con0 is now available\n\nPress RETURN to get started.\n\n", self.device.running.hostname);
        self.print_then(&text, State::PressReturn)
    }

    fn break_out(&mut self, echo: &str) -> State {
        self.line.take();
        self.device.leave_config();
        self.prompt_after(echo)
    }

    fn help(&mut self) -> State {
        let typed = self.line.text();
        let state = self.prompt_after(&format!("?\n{}", commands::help(self.device.mode, &typed)));
        self.print_then(&typed, state)
    }

    fn submit_command(&mut self) -> State {
        self.screen.print("\n");
        match commands::execute(&mut self.device, &self.line.take()) {
            Reply::Nothing => self.prompt_after(""),
            Reply::Print(text) => self.prompt_after(&text),
            Reply::List(source, filter) => State::Listing(Listing::new(source, filter, self.device.page_rows())),
            Reply::Ping(ping) => {
                ping.print_heading(&mut self.screen);
                State::Ping(ping)
            }
            Reply::AskSecret => self.ask_secret(SECRET_TRIES),
            Reply::Confirm(action) => self.ask_to_confirm(action),
            Reply::ReadBanner(banner) => {
                let text = format!("Enter TEXT message.  End with the character '{}'.\n", banner.delimiter);
                self.print_then(&text, State::Banner(banner))
            }
            Reply::LogOut => self.log_out(),
        }
    }

    fn submit_banner_line(&mut self, mut banner: Banner) -> State {
        if banner.read_line(&self.line.take(), &mut self.device) {
            self.prompt_after("\n")
        } else {
            self.print_then("\n", State::Banner(banner))
        }
    }

    fn ask_secret(&mut self, tries_left: u8) -> State {
        self.print_then("Password: ", State::Secret { tries_left })
    }

    fn submit_secret(&mut self, tries_left: u8) -> State {
        self.screen.print("\n");
        if self.device.running.enable_secret == Some(Digest::of(&self.line.take())) {
            self.device.mode = Mode::Privileged;
            self.prompt_after("")
        } else if tries_left > 1 {
            self.ask_secret(tries_left - 1)
        } else {
            self.prompt_after("% Bad secrets\n\n")
        }
    }

    fn ask_to_confirm(&mut self, action: Confirmable) -> State {
        let question = match action {
            Confirmable::ClearCounters => "Clear \"show interface\" counters on all interfaces [confirm]",
            Confirmable::Reload => "Proceed with reload? [confirm]",
        };
        self.print_then(question, State::Confirm(action))
    }

    fn confirm(&mut self, action: Confirmable) -> State {
        self.screen.print("\n");
        match action {
            Confirmable::ClearCounters => {
                let line = self.device.log("%CLEAR-5-COUNTERS: Clear counter on all interfaces by console");
                self.prompt_after(&line)
            }
            Confirmable::Reload => {
                self.screen.print(&self.device.log("%SYS-5-RELOAD: Reload requested by console."));
                self.boot()
            }
        }
    }

    fn turn_page(&mut self, mut listing: Listing, key: Key) -> State {
        self.screen.raw(ERASE_MORE);
        match key {
            Key::Text(b' ') => listing.allow(self.device.page_rows()),
            Key::Enter => listing.allow(1),
            _ => return self.prompt_after(""),
        }
        State::Listing(listing)
    }
}
