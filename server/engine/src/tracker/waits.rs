//! How long a silence it takes to believe each kind of line.

use std::time::Duration;

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// A known prompt in another mode. Output rarely stalls for this long, let alone on such a line.
pub const RELATIVE: Duration = ms(60);
/// Whatever comes in answer to our own Enter or login.
pub const ANSWER: Duration = ms(200);
pub const BURIED: Duration = ms(300);
/// Log messages that never pause must not hide what is under them for ever.
pub const BURIED_AT_MOST: Duration = ms(2000);
pub const AFTER_TEXT: Duration = ms(400);
/// A prompt of a dialect's shape that we did not ask for. It may be old output that a terminal server replays.
pub const UNASKED: Duration = ms(700);
pub const STRANGER: Duration = ms(1000);
/// A stranger after a command that only prints.
pub const SURPRISE: Duration = ms(2500);
pub const FIRST_PAGER: Duration = ms(50);
/// A line that may be a question, or a label whose value is slow to come.
pub const BARE_COLON: Duration = ms(3000);
/// The prompt has returned on a device that usually echoes, but the echo has not.
pub const MISSING_ECHO: Duration = ms(3000);
/// A known prompt with text of no known kind after it, which may be a message or the rest of the output.
pub const UNDER_TEXT: Duration = ms(4000);
pub const REBOOT: Duration = ms(5000);
