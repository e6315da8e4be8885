//! Console logic with no I/O and no clock. A [`Console`] takes bytes, calls and the time, and gives back keys to send
//! and replies.

mod budget;
mod console;
mod device;
mod dialect;
mod fault;
mod mask;
mod pattern;
mod phase;
mod ring;
mod settings;
mod telnet;
#[cfg(test)]
mod testing;
mod text;
mod tracker;

pub use budget::{Budget, Share, fair_share};
pub use console::*;
pub use device::Wire;
pub use dialect::{DialectError, Dialects};
pub use fault::{Code, Fault};
pub use pattern::*;
pub use phase::Phase;
pub use ring::RING_BYTES;
pub use settings::*;
pub use text::{COLUMNS, Filter, ROWS, Utf8, head, render, tail};
