//! Console logic with no I/O and no clock.
//!
//! A [`Console`] takes bytes, calls and the time, and gives back keys to send and replies, so a five-second rule is
//! tested in microseconds. It has three layers, and each knows only the one below. `console` serves the callers: turns,
//! leases, exec, run and wait. `device` is the two byte streams. `tracker` decides what the console shows, with the
//! help of `dialect`, which holds all that is particular to a vendor. `configuration` reads configurations as
//! text. `docs/architecture.md` is the map.

mod budget;
mod configuration;
mod console;
mod device;
mod dialect;
mod fault;
mod mask;
mod pattern;
mod phase;
mod ring;
mod settings;
mod step;
mod telnet;
#[cfg(test)]
mod testing;
mod text;
mod tracker;
mod word_mask;

pub use budget::{Budget, Share, fair_share};
pub use configuration::{Notation, SourceError, check_source};
pub use console::*;
pub use device::{Unfinished, Wire};
pub use dialect::{DialectError, Dialects};
pub use fault::{Code, Fault, PROMPT_ADVICE};
pub use mask::MASK;
pub use pattern::*;
pub use phase::{Phase, Showing};
pub use ring::RING_BYTES;
pub use settings::*;
pub use step::{Answer, Keys, Step};
pub use text::{Filter, RESET, Size, Snapshot, Utf8, head, is_reordering, render, tail};
pub use word_mask::{SecretWords, WordMask};
