//! A ping in progress. No packet leaves the router.

use std::net::Ipv4Addr;
use std::time::Duration;

use crate::screen::Screen;

const TIMEOUT: Duration = Duration::from_secs(1);
const MARKS_PER_LINE: u64 = 70;

pub struct Ping {
    target: Ipv4Addr,
    is_answered: bool,
    count: u64,
    sent: u64,
    started: Duration,
}

impl Ping {
    pub fn new(target: Ipv4Addr, is_answered: bool, count: u64, now: Duration) -> Self {
        Self { target, is_answered, count, sent: 0, started: now }
    }

    pub fn print_heading(&self, screen: &mut Screen) {
        let Self { count, target, .. } = self;
        screen.print("Type escape sequence to abort.\n");
        screen.print(&format!("Sending {count}, 100-byte ICMP Echos to {target}, timeout is 1 second:\n"));
    }

    /// When the next mark is due, if one is left.
    pub fn due(&self) -> Option<Duration> {
        let wait = if self.is_answered { Duration::ZERO } else { TIMEOUT * (self.sent as u32 + 1) };
        (self.sent < self.count).then_some(self.started + wait)
    }

    pub fn print_marks(&mut self, now: Duration, screen: &mut Screen) {
        while self.due().is_some_and(|due| due <= now) && !screen.is_full() {
            if self.sent > 0 && self.sent.is_multiple_of(MARKS_PER_LINE) {
                screen.print("\n");
            }
            screen.raw(if self.is_answered { b"!" } else { b"." });
            self.sent += 1;
        }
    }

    pub fn print_summary(&self, screen: &mut Screen) {
        let sent = self.sent;
        screen.print(&if self.is_answered {
            format!("\nSuccess rate is 100 percent ({sent}/{sent}), round-trip min/avg/max = 1/1/1 ms\n")
        } else {
            format!("\nSuccess rate is 0 percent (0/{sent})\n")
        });
    }
}
