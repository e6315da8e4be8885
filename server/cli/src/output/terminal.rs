//! The user's terminal, lent to a remote one.

use std::io::{IsTerminal, Read, Write, stdin, stdout};

use eve_iac_api::{Error, ErrorCode};
use eve_iac_engine::{RESET, Size};
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcgetwinsize, tcsetattr};
use tokio::sync::mpsc;

const READ_BYTES: usize = 16 << 10;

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
            let _ = stdout().write_all(RESET.as_bytes()).and_then(|()| stdout().flush());
        }
    }
}

/// The columns and rows of the user's terminal, or as many of them as a console can have. Both are 0 if it does not say.
pub fn size() -> (u32, u32) {
    let known = tcgetwinsize(stdin()).ok().filter(|size| size.ws_col > 0 && size.ws_row > 0);
    known.map_or((0, 0), |size| {
        (size.ws_col.min(Size::LARGEST.columns).into(), size.ws_row.min(Size::LARGEST.rows).into())
    })
}
