//! The terminals of the people who are attached: whose size the console has, and what is drawn on them afresh.

use std::time::Instant;

use super::{CallId, Console, Event, Waking};
use crate::{RESET, Size};

impl Console {
    /// The terminal of the attach stream `id` has a new size.
    pub fn resize(&mut self, id: CallId, size: Size) {
        if let Some((_, stream)) = self.streams.iter_mut().find(|(ticket, _)| ticket.id == id) {
            stream.size = Some(size);
        }
    }

    /// The terminal of the stream `id` has missed some bytes.
    pub fn redraw(&mut self, id: CallId, now: Instant) {
        let size = self.streams.iter().find(|(ticket, _)| ticket.id == id).and_then(|(_, stream)| stream.size);
        if let Some(size) = size {
            let drawing = self.device.drawing(size, now);
            self.events.push((Some(id), Event::Drawing { seq: self.device.ring().end(), drawing }));
        }
    }

    /// The size that the transport is to give its terminal, before it sends the keys that are taken next.
    pub fn take_size(&mut self) -> Option<Size> {
        self.device.take_size()
    }

    /// The size stays as it is during a writer's turn, as a line editor would draw over the echo.
    pub(super) fn follow_size(&mut self, now: Instant) {
        if self.active_writer().is_some() {
            return;
        }
        let writers =
            self.streams.iter().filter(|(ticket, stream)| ticket.waking != Waking::Never && stream.size.is_some());
        let size = writers.max_by_key(|(_, stream)| stream.typed_at).and_then(|(_, stream)| stream.size);
        self.device.resize(size.map_or(Size::USUAL, Size::for_console), now);
    }

    /// What set the modes may be gone with the connection, and a mouse would then type on whatever comes next.
    pub(super) fn reset_terminals(&mut self) {
        let reset = Event::Drawing { seq: self.device.ring().end(), drawing: RESET.to_owned() };
        let terminals = self.streams.iter().filter(|(_, stream)| stream.size.is_some());
        self.events.extend(terminals.map(|(ticket, _)| (Some(ticket.id), reset.clone())));
    }
}
