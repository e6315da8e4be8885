//! The console's size, and its true screen.
//!
//! The screen is worked out from the ring when somebody asks. It is then kept for a while, so that a program which only
//! mends its picture is not lost when its first painting leaves the ring.

use std::time::{Duration, Instant};

use super::Device;
use super::link::Link;
use crate::ring::RING_BYTES;
use crate::text::{Grid, RESET, Size, Snapshot};

const KEPT_FOR: Duration = Duration::from_secs(600);
/// Older bytes are read as if they had been drawn at the oldest size that is remembered.
const MAX_EARLIER_SIZES: usize = 8;
const ENTER_OTHER_SCREEN: &str = "\x1b[?1049h";

#[derive(Default)]
pub struct Window {
    size: Size,
    /// The size that the device draws for. One that is not told, and does not ask, keeps the usual one.
    drawn_size: Size,
    /// Each with the number of the first byte that came after it had changed.
    earlier_sizes: Vec<(Size, u64)>,
    /// The number of the present connection's first byte.
    opened_at: u64,
    kept: Option<Box<KeptScreen>>,
}

struct KeptScreen {
    grid: Grid,
    /// The number of the first byte that it has not had.
    seq: u64,
    until: Instant,
}

impl Window {
    pub(super) fn due(&self) -> Option<Instant> {
        self.kept.as_ref().map(|kept| kept.until)
    }

    pub(super) fn advance(&mut self, now: Instant) {
        self.kept.take_if(|kept| kept.until <= now);
    }
}

impl Device {
    pub fn resize(&mut self, size: Size, now: Instant) {
        if std::mem::replace(&mut self.window.size, size) == size {
            return;
        }
        if let Some(link) = &mut self.link {
            link.resize(size, now);
        }
        self.follow_size();
    }

    /// Call it whenever the device may have been told the size.
    pub(super) fn follow_size(&mut self) {
        self.tracker.resize(self.window.size, self.link.as_ref().is_some_and(Link::tells_size));
        self.note_drawn_size(self.ring.end());
    }

    /// The bytes from number `seq` on are drawn for the size that the device now knows.
    pub(super) fn note_drawn_size(&mut self, seq: u64) {
        let Window { drawn_size, earlier_sizes, .. } = &mut self.window;
        let earlier = std::mem::replace(drawn_size, self.tracker.screen().size());
        if earlier != *drawn_size && earlier_sizes.last().is_none_or(|(_, end)| *end < seq) {
            earlier_sizes.push((earlier, seq));
            earlier_sizes.drain(..earlier_sizes.len().saturating_sub(MAX_EARLIER_SIZES));
        }
    }

    /// A new connection starts with a blank screen of the usual size.
    pub(super) fn open_window(&mut self, now: Instant) {
        let size = self.window.size;
        self.window = Window { size, opened_at: self.ring.end(), ..Window::default() };
        if let Some(link) = self.link.as_mut().filter(|_| size != Size::USUAL) {
            link.resize(size, now);
        }
        self.follow_size();
    }

    /// The size that the transport is to give its terminal, if that has changed.
    pub fn take_size(&mut self) -> Option<Size> {
        self.link.as_mut()?.take_size()
    }

    /// Whether a program draws on the whole screen, so that its last bytes alone would show nothing sensible.
    pub fn is_full_screen(&self) -> bool {
        let screen = self.tracker.screen();
        screen.is_on_other_screen() || screen.is_addressed() && !self.latest().is_prompt()
    }

    /// Whether the last bytes belong to a picture that will be gone when its program ends.
    pub fn is_on_other_screen(&self) -> bool {
        self.tracker.screen().is_on_other_screen()
    }

    pub fn is_following_screen(&self) -> bool {
        self.window.kept.is_some() && self.is_full_screen()
    }

    pub fn snapshot(&mut self, now: Instant) -> Snapshot {
        self.grid(now).map(Grid::snapshot).unwrap_or_default()
    }

    /// What brings a terminal of this size, in whatever state, to the console's modes and to any full-screen picture.
    pub fn drawing(&mut self, size: Size, now: Instant) -> String {
        let screen = self.tracker.screen();
        let other_screen = if screen.is_on_other_screen() { ENTER_OTHER_SCREEN } else { "" };
        let modes = [RESET, other_screen, &screen.modes().sequences()].concat();
        let region = screen.modes().region_sequence();
        let grid = if self.is_full_screen() { self.grid(now) } else { None };
        modes + &grid.map(|grid| region + &grid.painting(size)).unwrap_or_default()
    }

    /// Call it before the ring gets this many more bytes.
    pub(super) fn save_screen(&mut self, coming_bytes: usize) {
        let Some(kept) = &self.window.kept else { return };
        if (self.ring.end() - kept.seq) as usize + coming_bytes <= RING_BYTES {
            return;
        }
        // A ring full of plain lines says all that there is to say about the screen.
        if self.is_full_screen() { self.catch_screen_up() } else { self.window.kept = None }
    }

    fn grid(&mut self, now: Instant) -> Option<&Grid> {
        let until = now + KEPT_FOR;
        match &mut self.window.kept {
            Some(kept) => kept.until = until,
            None => {
                let seq = self.window.opened_at.max(self.ring.start());
                self.window.kept = Some(KeptScreen { grid: Grid::new(self.window.size)?, seq, until }.into());
            }
        }
        self.catch_screen_up();
        self.window.kept.as_ref().map(|kept| &kept.grid)
    }

    fn catch_screen_up(&mut self) {
        let Some(kept) = &mut self.window.kept else { return };
        let present = (self.window.drawn_size, self.ring.end());
        let from = kept.seq;
        let bytes = self.ring.since(from);
        for &(size, end) in self.window.earlier_sizes.iter().filter(|(_, end)| *end > from).chain([&present]) {
            kept.grid.resize(size);
            kept.grid.feed(bytes.get((kept.seq - from) as usize..(end - from) as usize).unwrap_or_default());
            kept.seq = end;
        }
    }
}
