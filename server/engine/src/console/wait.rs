//! A call that waits for a pattern. It needs no turn.
//!
//! It starts with what the ring still holds, goes on with live bytes, and lasts through redials.

use std::time::{Duration, Instant};

use super::reader::Reader;
use super::{Body, Reply, WaitRequest};
use crate::device::Device;
use crate::{Code, Fault, TOO_SLOW};

pub struct Wait {
    pub reader: Reader,
    timeout: Duration,
    deadline: Instant,
}

impl Wait {
    pub fn new(request: &WaitRequest, device: &Device, now: Instant) -> Self {
        let from = match request.from {
            // The whole ring was asked for, so nothing is missing from it.
            Some(0) => device.ring().start(),
            from => from.unwrap_or(u64::MAX),
        };
        let reader = Reader::new(&request.pattern, request.raw, from, device);
        Self { reader, timeout: request.timeout, deadline: now + request.timeout }
    }

    pub fn due(&self, device: &Device) -> Instant {
        self.reader.due(device).map_or(self.deadline, |due| due.min(self.deadline))
    }

    pub fn advance(&mut self, device: &Device, now: Instant) -> Option<Reply> {
        self.reader.catch_up(device, now);
        if let Some(found) = self.reader.found(device, now >= self.deadline, now) {
            return Some(Reply { rx_to: found.end, body: Body::Wait(found), ..Reply::showing(device) });
        }
        if self.reader.is_too_slow(device, self.deadline, now) {
            return Some(self.fail(Fault::new(Code::WaitTimeout, format!("the pattern {TOO_SLOW}")), device));
        }
        (now >= self.deadline && !self.reader.is_behind(device)).then(|| {
            let link = if device.is_connected() { "" } else { ", and the console is not connected" };
            let message = format!(
                "the pattern did not appear in {} ms{link}; compare it with the output, or give a larger timeout",
                self.timeout.as_millis()
            );
            self.fail(Fault::new(Code::WaitTimeout, message), device)
        })
    }

    pub fn fail(&self, fault: Fault, device: &Device) -> Reply {
        Reply { fault: Some(fault), body: Body::Wait(self.reader.unmatched()), ..Reply::showing(device) }
    }
}
