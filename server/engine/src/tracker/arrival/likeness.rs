//! How an echo that is not the typed text, letter for letter, relates to that text.
//!
//! A device may show the same line in another form, or show another line because keys were lost or changed. These tests
//! tell the two apart. They know no vendor and keep no state.

use std::collections::HashSet;

/// What stands at an end of a line that scrolls sideways.
const SCROLL_MARKS: [char; 3] = ['$', '<', '>'];
/// A shorter piece of text may be like another by chance.
pub const TELLING_BYTES: usize = 8;
/// The share of a damaged piece's letter pairs that occur in what was typed.
const MIN_LIKENESS: f32 = 0.7;
/// How many keys of a line may have turned into others, for the line to be recognised.
const MAX_CHANGED_KEYS: usize = 2;

/// Whether `shown` is all of `typed`, in a form that some devices give every line.
pub fn is_other_form(shown: &str, typed: &str) -> bool {
    let is_starred = shown.len() == typed.len() && shown.bytes().all(|byte| byte == b'*');
    let is_doubled = shown.chars().eq(typed.chars().flat_map(|key| [key, key]));
    let has_one_case = !shown.contains(char::is_lowercase) || !shown.contains(char::is_uppercase);
    let is_recased = has_one_case && shown.trim().eq_ignore_ascii_case(typed.trim());
    is_starred || is_doubled || is_recased || is_completed(shown, typed) || is_other_notation(shown, typed)
}

/// Whether the device has written out abbreviated words, as some do at each blank, or has refused repeated blanks.
fn is_completed(shown: &str, typed: &str) -> bool {
    let mut shown_words = shown.split_inclusive(' ').filter(|word| *word != " ");
    let is_written_out = |typed: &str| {
        let Some(added) = shown_words.next().and_then(|word| word.strip_prefix(typed)) else { return false };
        let is_letters = added.starts_with(|first: char| first.is_alphabetic() || first == '-');
        let is_keyword = typed.starts_with(char::is_alphabetic) && is_letters;
        added.trim().is_empty() || is_keyword && added.ends_with(' ') && added.trim() != &typed[last_char(typed)..]
    };
    let has_all_words = typed.split(' ').filter(|word| !word.is_empty()).all(is_written_out);
    // Between quotes every blank counts.
    let has_quoted_blanks = typed.contains(['"', '\'']) && typed.trim().contains("  ");
    has_all_words && shown_words.next().is_none() && !has_quoted_blanks
}

fn last_char(text: &str) -> usize {
    text.floor_char_boundary(text.len().saturating_sub(1))
}

/// Whether each character outside ASCII is shown as something in ASCII, such as `?` or `\303`, and the rest is whole.
fn is_other_notation(shown: &str, typed: &str) -> bool {
    if typed.is_ascii() || !shown.is_ascii() {
        return false;
    }
    let mut runs = typed.split(|key: char| !key.is_ascii());
    let first = runs.next().unwrap_or_default();
    let last = runs.next_back().unwrap_or_default();
    let Some(mut rest) = shown.strip_prefix(first).and_then(|rest| rest.strip_suffix(last)) else { return false };
    for run in runs.filter(|run| !run.is_empty()) {
        let Some((_, after)) = rest.get(1..).and_then(|rest| rest.split_once(run)) else { return false };
        rest = after;
    }
    !rest.is_empty()
}

/// The text between the marks of a line that scrolls, or all of it if it has none.
pub fn window(shown: &str) -> &str {
    let shown = shown.trim_end();
    let shown = shown.strip_prefix(SCROLL_MARKS).unwrap_or(shown);
    shown.strip_suffix(SCROLL_MARKS).unwrap_or(shown)
}

/// Whether `shown` has a mark at one end that was not typed.
pub fn is_scrolled(shown: &str, typed: &str) -> bool {
    let shown = shown.trim_end();
    window(shown).len() >= TELLING_BYTES && window(shown) != shown && !typed.contains(shown)
}

pub fn is_subsequence(part: &str, whole: &str) -> bool {
    let mut keys = whole.chars();
    part.chars().all(|shown| keys.any(|key| key == shown))
}

/// Whether `shown` is `typed` with some keys missing or changed, and not some other text.
pub fn is_damaged_copy(shown: &str, typed: &str) -> bool {
    let lacks_keys = shown.len() < typed.len() && shown.len() * 2 >= typed.len() && is_subsequence(shown, typed);
    let has_extra_keys = (1..=MAX_CHANGED_KEYS).contains(&shown.len().saturating_sub(typed.len()))
        && typed.len() >= TELLING_BYTES
        && is_subsequence(typed, shown);
    let changed = shown.chars().zip(typed.chars()).filter(|(shown, key)| shown != key).count();
    let has_wrong_keys =
        shown.len() == typed.len() && typed.len() >= TELLING_BYTES && (1..=MAX_CHANGED_KEYS).contains(&changed);
    lacks_keys || has_extra_keys || has_wrong_keys
}

/// The pairs of neighbouring letters in a text.
pub struct LetterPairs<'a>(HashSet<&'a [u8]>);

impl<'a> LetterPairs<'a> {
    pub fn of(text: &'a str) -> Self {
        Self(text.as_bytes().windows(2).collect())
    }

    /// Whether most of the pairs in `shown` are among these.
    pub fn make_up(&self, shown: &str) -> bool {
        let pairs = shown.as_bytes().windows(2);
        let count = pairs.len();
        count > 0 && pairs.filter(|pair| self.0.contains(pair)).count() as f32 >= count as f32 * MIN_LIKENESS
    }
}
