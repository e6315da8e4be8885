//! Cuts out the stretches of a page that are not output, such as a pager's marker that the device never erased.

use std::ops::Range;

/// `omitted` are page offsets, in order, and `start` is that of `text`.
pub fn without(omitted: &[Range<u64>], text: &str, start: u64) -> String {
    let index = |offset: u64| text.floor_char_boundary(offset.saturating_sub(start) as usize);
    let starts = [0].into_iter().chain(omitted.iter().map(|range| index(range.end)));
    let ends = omitted.iter().map(|range| index(range.start)).chain([text.len()]);
    starts.zip(ends).filter_map(|(from, to)| text.get(from..to)).collect()
}
