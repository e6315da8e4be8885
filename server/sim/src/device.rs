//! What commands read and change.

use std::collections::VecDeque;
use std::time::Duration;

use crate::config::{Config, InterfaceName};
use crate::{Options, clock};

const DEFAULT_TERMINAL_LENGTH: u64 = 24;
const MAX_LOG_LINES: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    User,
    Privileged,
    Config,
    Interface(InterfaceName),
    Ospf(u64),
    Line,
}

impl Mode {
    pub fn is_config(self) -> bool {
        !matches!(self, Self::User | Self::Privileged)
    }
}

pub struct Device {
    pub running: Config,
    pub startup: Config,
    pub mode: Mode,
    pub terminal_length: u64,
    pub log: VecDeque<String>,
    /// Time since the simulator started.
    pub now: Duration,
    pub booted_at: Duration,
}

impl Device {
    pub fn new(options: Options) -> Self {
        let config = Config::new(options);
        Self {
            running: config.clone(),
            startup: config,
            mode: Mode::User,
            terminal_length: DEFAULT_TERMINAL_LENGTH,
            log: VecDeque::new(),
            now: Duration::ZERO,
            booted_at: Duration::ZERO,
        }
    }

    pub fn prompt(&self) -> String {
        let suffix = match self.mode {
            Mode::User => ">",
            Mode::Privileged => "#",
            Mode::Config => "(config)#",
            Mode::Interface(_) => "(config-if)#",
            Mode::Ospf(_) => "(config-router)#",
            Mode::Line => "(config-line)#",
        };
        format!("{}{suffix}", self.running.hostname)
    }

    /// Lines of output per page; the pager's marker takes the terminal's last one.
    pub fn page_rows(&self) -> u64 {
        match self.terminal_length {
            0 => u64::MAX,
            length => (length - 1).max(1),
        }
    }

    /// Records an event and returns its log line.
    pub fn log(&mut self, event: &str) -> String {
        let line = format!("{}: {event}\n", clock::stamp(self.now));
        if self.log.len() == MAX_LOG_LINES {
            self.log.pop_front();
        }
        self.log.push_back(line.clone());
        line
    }

    pub fn leave_config(&mut self) {
        if self.mode.is_config() {
            self.mode = Mode::Privileged;
            self.log("%SYS-5-CONFIG_I: Configured from console by console");
        }
    }

    pub fn log_out(&mut self) {
        self.mode = Mode::User;
        self.terminal_length = DEFAULT_TERMINAL_LENGTH;
    }

    pub fn reboot(&mut self) {
        self.log_out();
        self.running = self.startup.clone();
        self.booted_at = self.now;
        self.log.clear();
        self.log("%SYS-5-RESTART: System restarted");
    }
}
