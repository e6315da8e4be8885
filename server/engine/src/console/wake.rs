//! Decides when a console with no known prompt gets an Enter. Enter is never a harmless probe.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::turns::Writer;
use super::{Console, Mode, Ticket};
use crate::Settings;
use crate::tracker::Sight;

/// An Enter that was asked for follows an unanswered one no sooner than this.
const WAKE_AGAIN: Duration = Duration::from_secs(1);
/// A node that is booting drops keys, and may come up without a word.
const BOOT_WAKE_AGAIN: Duration = Duration::from_secs(30);

/// When a call may have an Enter sent for it.
#[derive(Clone, Copy, PartialEq)]
pub enum Waking {
    Never,
    IfAsked,
    IfFirst,
    /// After the usual silence, whoever else is there.
    Always,
}

impl Console {
    pub(super) fn wake(&mut self, now: Instant) {
        let asleep = matches!(self.device.tracker.seen().sight, Sight::Nothing | Sight::Booting | Sight::PressReturn);
        let plan = self.wake_plan().filter(|(due, _)| *due <= now).map(|(_, settings)| settings.clone());
        if let Some(settings) = &plan {
            self.device.wake(settings, now);
        }
        if plan.is_some() || !asleep {
            self.leases.held.iter_mut().for_each(|lease| lease.may_wake = false);
            self.writers.iter_mut().for_each(|(ticket, _)| ticket.wake = false);
            self.waits.iter_mut().for_each(|(ticket, _)| ticket.wake = false);
            self.streams.iter_mut().for_each(|(ticket, _)| ticket.wake = false);
        }
    }

    /// When Enter is due if the silence lasts, and the settings of the client that it is for.
    pub(super) fn wake_plan(&self) -> Option<(Instant, &Arc<Settings>)> {
        let (device, sight) = (&self.device, &self.device.tracker.glance().sight);
        let started = matches!(sight, Sight::Booting | Sight::PressReturn);
        let ours_running = device.tracker.is_running() && !device.tracker.is_running_foreign();
        if !(started || *sight == Sight::Nothing) || ours_running || !device.is_ready() || self.is_person_mid_line() {
            return None;
        }
        let holder = self.writers.front().filter(|(_, writer)| writer.has_begun());
        // A run's own keys may have begun something that we do not recognise.
        let in_dialogue = holder.is_some_and(|(_, writer)| match writer {
            Writer::Run(run) => !run.is_expecting() || (run.sent && !started),
            Writer::Exec(exec) => !exec.is_approaching(),
        });
        if in_dialogue {
            return None;
        }
        let only = self.leases.exclusive().map(|lease| lease.order).or(holder.map(|(ticket, _)| ticket.order));
        let may_write = |order: u64| only.is_none_or(|only| only == order);
        let mut callers = self.tickets().filter(|ticket| ticket.waking != Waking::Never && may_write(ticket.order));
        if let Some(Ticket { settings, .. }) = callers.clone().find(|ticket| ticket.wake) {
            return Some((device.silent_since + if device.woken { WAKE_AGAIN } else { Duration::ZERO }, settings));
        }
        if device.left_mid_line || device.tracker.is_running() {
            return None;
        }
        if let Some(Ticket { settings, .. }) = callers.clone().find(|ticket| ticket.waking == Waking::Always) {
            let again = if device.woken { BOOT_WAKE_AGAIN } else { Duration::ZERO };
            return Some((device.silent_since + settings.wake_after?.max(again), settings));
        }
        if device.woken {
            return None;
        }
        let first = self.clients().map(|(order, _)| order).min().filter(|first| may_write(*first))?;
        let joined = self.leases.held.first().filter(|lease| lease.may_wake && lease.mode != Mode::Observe);
        let settings = callers
            .find(|ticket| ticket.order == first && ticket.waking == Waking::IfFirst)
            .map(|ticket| &ticket.settings);
        let settings = settings.or(joined.filter(|lease| lease.order == first).map(|lease| &lease.settings))?;
        Some((device.silent_since + settings.wake_after?, settings))
    }
}
