//! How a line that is no known prompt resembles one.
//!
//! A prompt changes with the mode, the directory, a counter or a flag, but keeps the device's name. Several rules ask
//! this, both to find such a prompt and to rule one out.

use crate::tracker::knowledge::Prompts;
use crate::tracker::shape::{has_prompt_shape, is_same_but_for_details, is_same_device};

#[derive(Clone, Copy, PartialEq)]
pub enum Difference {
    /// A counter, a clock or a flag, which any command may change.
    Detail,
    /// The mode, the context or the directory.
    Mode,
}

/// How `line` differs from the known prompt that it is most like. `None` if it is like none.
pub fn difference(prompts: &Prompts, line: &str) -> Option<Difference> {
    if !has_prompt_shape(line) {
        None
    } else if prompts.trimmed(line).is_some() || prompts.any(|known| is_same_but_for_details(known, line)) {
        Some(Difference::Detail)
    } else {
        prompts.any(|known| is_same_device(known, line)).then_some(Difference::Mode)
    }
}
