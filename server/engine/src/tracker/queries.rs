//! Decides whether a terminal query, such as "where is the cursor?", gets its reply.
//!
//! A device that waits for the reply hangs without it. One that does not wait takes a late reply as keys, in the next
//! command. So a query is answered only when the device has stopped at it.

use std::time::{Duration, Instant};

use super::finding::Shown;
use super::view::View;
use crate::dialect::Platform;
use crate::phase::Phase;
use crate::text::Query;

/// A device that printed a query and then nothing for this long is waiting for the reply.
const QUERY_WAIT: Duration = Duration::from_millis(40);

pub fn due(view: &View) -> Option<Instant> {
    view.screen().query()?;
    Some(view.pace().last_byte() + QUERY_WAIT.max(view.pace().pause()))
}

/// The replies to send now. `shown` is what the console seems to show.
pub fn take_replies(view: &mut View, shown: &Shown, platform: Platform, now: Instant) -> Vec<u8> {
    let Some(query) = view.screen().query() else { return Vec::new() };
    match shown {
        // Most shells ask after every prompt and never wait, unless they are measuring the terminal.
        Shown::Prompt(prompt) if prompt.phase == Phase::Shell && query != Query::Size => {
            let replies = view.take_replies();
            if platform.answers_at_prompt(prompt.fits) { replies } else { Vec::new() }
        }
        Shown::Prompt(_) => view.take_replies(),
        _ if due(view).is_some_and(|due| due <= now) => view.take_replies(),
        _ => Vec::new(),
    }
}
