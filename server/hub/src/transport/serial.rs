//! A serial port.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use eve_iac_lab::{Flow, Parity, SerialLine};
use rustix::fs::{Mode, OFlags};
use serial2_tokio::{CharSize, FlowControl, SerialPort, Settings, StopBits};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::task::JoinHandle;

use super::{Transport, is_readable};

pub struct Serial {
    port: SerialPort,
    /// Holds the lock that picocom and pySerial respect: two readers would each get half of the bytes.
    device: File,
    breaking: Option<JoinHandle<rustix::io::Result<()>>>,
}

pub fn open(path: &Path, line: SerialLine) -> Result<Serial, String> {
    lock_and_open(path, line).map_err(|error| {
        let advice = match error.kind() {
            io::ErrorKind::PermissionDenied => "add the agent's user to the port's group, often dialout",
            io::ErrorKind::ResourceBusy => "close the program that has it",
            _ => "check the node's `serial:` path and line settings",
        };
        format!("could not open the serial port {path:?}: {error}; {advice}")
    })
}

fn lock_and_open(path: &Path, line: SerialLine) -> io::Result<Serial> {
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let device = File::from(rustix::fs::open(path, flags, Mode::empty())?);
    if !rustix::termios::isatty(&device) {
        return Err(io::Error::other("it is not a terminal device"));
    }
    if let Err(TryLockError::WouldBlock) = device.try_lock() {
        return Err(io::ErrorKind::ResourceBusy.into());
    }
    let port = SerialPort::open(path, |mut settings: Settings| {
        settings.set_raw();
        settings.set_baud_rate(line.baud)?;
        settings.set_char_size(if line.data_bits == 7 { CharSize::Bits7 } else { CharSize::Bits8 });
        settings.set_stop_bits(if line.stop_bits == 2 { StopBits::Two } else { StopBits::One });
        settings.set_parity(match line.parity {
            Parity::None => serial2_tokio::Parity::None,
            Parity::Even => serial2_tokio::Parity::Even,
            Parity::Odd => serial2_tokio::Parity::Odd,
        });
        settings.set_flow_control(match line.flow {
            Flow::None => FlowControl::None,
            Flow::RtsCts => FlowControl::RtsCts,
            Flow::XonXoff => FlowControl::XonXoff,
        });
        Ok(settings)
    })?;
    Ok(Serial { port, device, breaking: None })
}

impl Transport for Serial {
    fn has_input(&self) -> bool {
        is_readable(&self.device)
    }

    fn poll_break(&mut self, context: &mut Context) -> Poll<io::Result<()>> {
        let breaking = match &mut self.breaking {
            Some(breaking) => breaking,
            None => {
                // It blocks until what was written has left, and then for a quarter of a second.
                let device = self.device.try_clone()?;
                self.breaking.insert(tokio::task::spawn_blocking(move || rustix::termios::tcsendbreak(device)))
            }
        };
        let sent = ready!(Pin::new(breaking).poll(context));
        self.breaking = None;
        Poll::Ready(Ok(sent??))
    }
}

impl AsyncRead for Serial {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        Pin::new(&mut self.port).poll_read(context, buffer)
    }
}

write_to_field!(Serial, port);
