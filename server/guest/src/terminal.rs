//! An interactive shell, which lives as long as its call.

use std::time::Duration;

use bytes::Bytes;
use eve_iac_guest_protocol::{Event, Exited, MAX_UNTYPED_BYTES, Order, Terminal};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio::time::timeout;

use crate::call::{Events, Orders, Outcome};
use crate::system::{Keyboard, Login, Shell};

const READ_BYTES: usize = 16 << 10;
/// How long a shell's last words may take, when something that left its session still holds the terminal.
const LAST_OUTPUT_TIME: Duration = Duration::from_secs(2);

pub async fn run(login: Login, terminal: Terminal, orders: Orders, events: Events) -> Outcome {
    let (mut shell, screen, keyboard) = Shell::start(login, terminal).await?;
    let _ = events.send(Event::Started(())).await;
    let mut showing = Box::pin(show(screen, &events));
    let (mut shown, mut exited) = (false, false);
    let (typed, acknowledgements) = mpsc::unbounded_channel();
    let mut typing = Box::pin(obey(orders, keyboard, typed));
    let mut acknowledging = Box::pin(acknowledge(acknowledgements, &events));
    loop {
        tokio::select! {
            () = &mut showing, if !shown => shown = true,
            () = &mut typing => break,
            () = &mut acknowledging => break,
            () = shell.wait() => {
                exited = true;
                break;
            }
        }
    }
    drop((typing, acknowledging));
    if exited && !shown {
        shell.kill_session();
        let _ = timeout(LAST_OUTPUT_TIME, &mut showing).await;
    }
    // With its last half gone, the terminal hangs up.
    drop(showing);
    events.send(Event::Exited(Exited { code: shell.end().await, ..Exited::default() })).await
}

async fn show(mut screen: impl AsyncRead + Unpin, events: &Events) {
    let mut buffer = vec![0; READ_BYTES];
    while let Ok(count @ 1..) = screen.read(&mut buffer).await
        && events.send(Event::Data(Bytes::copy_from_slice(&buffer[..count]))).await.is_ok()
    {}
}

/// Never stops reading orders, so that it sees their end even if the shell takes no keys.
async fn obey(mut orders: Orders, mut keyboard: Keyboard, typed: mpsc::UnboundedSender<u32>) {
    let mut untyped = Vec::new();
    loop {
        tokio::select! {
            order = orders.next() => match order {
                Some(Order::Data(keys)) if untyped.len() + keys.len() <= MAX_UNTYPED_BYTES => untyped.extend(keys),
                Some(Order::Resize(size)) => keyboard.resize(size),
                _ => return,
            },
            written = keyboard.keys.write(&untyped), if !untyped.is_empty() => {
                let count = written.unwrap_or(untyped.len());
                untyped.drain(..count);
                let _ = typed.send(count as u32);
            }
        }
    }
}

/// Apart from typing, so that Ctrl-C gets through while the agent is behind with the output.
async fn acknowledge(mut typed: mpsc::UnboundedReceiver<u32>, events: &Events) {
    while let Some(count) = typed.recv().await
        && events.send(Event::Typed(count)).await.is_ok()
    {}
}
