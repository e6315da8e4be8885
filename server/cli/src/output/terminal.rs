//! The user's terminal, lent to a remote one.

use std::io::{IsTerminal, Read, Write, stdin, stdout};

use eve_iac_api::{Error, ErrorCode};
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcsetattr};
use tokio::sync::mpsc;

const READ_BYTES: usize = 16 << 10;
/// Undoes what a device may have left set: colours, character set, scroll region, keypad, mouse, paste and cursor modes.
const RESET: &[u8] =
    b"\x1b[m\x1b(B\x0f\x1b7\x1b[r\x1b8\x1b>\x1b[4;20l\x1b[?1;5;9;1000;1002;1003;1005;1006;1015;1047;2004l\x1b[?7;25h";

/// Raw mode, until this is dropped.
pub struct RawTerminal(Termios);

impl RawTerminal {
    pub fn enter() -> Result<Self, Error> {
        let enter = || {
            let cooked = tcgetattr(stdin())?;
            let mut raw = cooked.clone();
            raw.make_raw();
            tcsetattr(stdin(), OptionalActions::Now, &raw).map(|()| Self(cooked))
        };
        enter().map_err(|error| {
            Error::new(ErrorCode::InvalidArgument, format!("cannot use this terminal: {error}; try another"))
        })
    }

    /// What is typed. The thread that reads it ends with the process.
    pub fn keys(&self) -> mpsc::Receiver<Vec<u8>> {
        let (sender, keys) = mpsc::channel(4);
        std::thread::spawn(move || {
            let mut buffer = vec![0; READ_BYTES];
            while let Ok(count @ 1..) = stdin().read(&mut buffer)
                && sender.blocking_send(buffer[..count].to_vec()).is_ok()
            {}
        });
        keys
    }
}

impl Drop for RawTerminal {
    fn drop(&mut self) {
        let _ = tcsetattr(stdin(), OptionalActions::Now, &self.0);
        if stdout().is_terminal() {
            let _ = stdout().write_all(RESET).and_then(|()| stdout().flush());
        }
    }
}
