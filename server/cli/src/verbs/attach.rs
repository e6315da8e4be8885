//! `console attach`.

use std::convert::Infallible;
use std::io::{IsTerminal, Write, stderr, stdin};
use std::pin::pin;
use std::time::Duration;

use clap::Args;
use eve_iac_api::{AttachConsoleRequest, ConsoleEvent, ConsoleEventKind, Error, ErrorCode, SessionMode};
use eve_iac_client::Replies;
use tokio::io::AsyncWriteExt;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::Target;
use super::sessions::Mode;
use crate::Outcome;
use crate::exit::Exit;
use crate::output::terminal::{self, RawTerminal};
use crate::output::{Output, json, one_line};
use crate::signals::stop_signal;

const EXAMPLES: &str = "\
Keys:
  Ctrl-]         Detach
  Ctrl-_ b       Send a BREAK
  Ctrl-_ Ctrl-]  Send Ctrl-] itself; Ctrl-_ twice sends Ctrl-_

Give the session id that it shows to a script or an AI agent, and you see their commands as they run.";
const DETACH: u8 = 0x1d;
const ESCAPE: u8 = 0x1f;
/// How long the agent gets to take the last keys and end the session.
const GOODBYE: Duration = Duration::from_secs(2);
/// The agent hears what has been shown after this much, which is well before it would wait for that.
const REPORTED_BYTES: usize = 4 << 10;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Attach {
    #[command(flatten)]
    target: Target,
    /// What you may do, and what is left to others; a session keeps the mode that it was opened with
    #[arg(long, value_enum, default_value = "interact", conflicts_with = "session")]
    mode: Mode,
    /// How much history to show first, up to 65536
    #[arg(long, value_name = "N", default_value_t = 4096)]
    bytes: u32,
    /// Send Enter at once if no prompt is known
    #[arg(long)]
    wake: bool,
}

impl Attach {
    pub async fn run(self, output: &Output) -> Outcome {
        if !stdin().is_terminal() {
            let message = "attach needs a terminal; in a script, use `console watch`, `exec` or `run`";
            return Err(Error::new(ErrorCode::InvalidArgument, message));
        }
        let (lab, client) = self.target.lab.pack_and_connect().await?;
        // Before the size is read, so that no change is missed.
        let resizes = signal(SignalKind::window_change()).ok();
        let first = AttachConsoleRequest {
            lab: Some(lab),
            node: Some(self.target.node),
            session_id: self.target.session,
            mode: SessionMode::from(self.mode).into(),
            history_bytes: Some(self.bytes),
            wake: self.wake,
            shown_seq: Some(0),
            ..sized()
        };
        let (requests, to_agent) = mpsc::channel(4);
        let mut events = client.attach_console(first, ReceiverStream::new(to_agent)).await?;
        let opened = events.next().await?.unwrap_or_default();
        let (node, mode) = (one_line(&opened.node), json::short_name("SessionMode", opened.mode().as_str_name()));
        let stopped = stop_signal(&[SignalKind::hangup(), SignalKind::quit()])?;
        let mut stopped = pin!(stopped);
        // A console that cannot be reached fails here, before anyone is told that they are attached.
        let next = tokio::select! {
            next = events.next() => next?,
            () = &mut stopped => return Ok(Exit::Ok),
        };
        let terminal = RawTerminal::enter()?;
        let reports = requests.downgrade();
        let _ = write!(
            stderr(),
            "eve-iac: attached to {node} ({mode}) as session {}; Ctrl-] detaches\r\n",
            opened.session_id
        );
        let typing = async {
            tokio::select! {
                () = type_until_detached(terminal.keys(), &requests) => {}
                never = follow_size(resizes, &requests) => match never {},
            }
            drop(requests);
            tokio::time::sleep(GOODBYE).await;
        };
        let ending = tokio::select! {
            shown = show(next, &mut events, reports) => shown,
            () = typing => Ok(()),
            () = stopped => Ok(()),
        };
        drop(terminal);
        output.usage("\n");
        ending?;
        output.note(format_args!("detached from {node}"));
        if output.is_json() {
            output.json(&serde_json::json!({"ok": true, "error": null, "session_id": opened.session_id}));
        }
        Ok(Exit::Ok)
    }
}

fn sized() -> AttachConsoleRequest {
    let (columns, rows) = terminal::size();
    AttachConsoleRequest { columns, rows, ..Default::default() }
}

async fn follow_size(mut resizes: Option<Signal>, requests: &mpsc::Sender<AttachConsoleRequest>) -> Infallible {
    while let Some(resizes) = &mut resizes
        && resizes.recv().await.is_some()
    {
        let _ = requests.send(sized()).await;
    }
    std::future::pending().await
}

async fn type_until_detached(mut keys: mpsc::Receiver<Vec<u8>>, requests: &mpsc::Sender<AttachConsoleRequest>) {
    let mut escaped = false;
    while let Some(typed) = keys.recv().await {
        let (parts, detached) = interpret(&typed, &mut escaped);
        for request in parts {
            let _ = requests.send(request).await;
        }
        if detached {
            return;
        }
    }
}

/// The messages for these keys, and whether they end with a detach.
fn interpret(typed: &[u8], escaped: &mut bool) -> (Vec<AttachConsoleRequest>, bool) {
    let (mut parts, mut keys, mut detached) = (Vec::new(), Vec::new(), false);
    for &key in typed {
        match (std::mem::take(escaped), key) {
            (false, DETACH) => {
                detached = true;
                break;
            }
            (false, ESCAPE) => *escaped = true,
            (true, b'b') => {
                parts.push(AttachConsoleRequest {
                    keys: std::mem::take(&mut keys),
                    send_break: true,
                    ..Default::default()
                });
            }
            (false, _) | (true, DETACH | ESCAPE) => keys.push(key),
            (true, _) => keys.extend([ESCAPE, key]),
        }
    }
    parts.push(AttachConsoleRequest { keys, ..Default::default() });
    (parts, detached)
}

/// `reports` is weak, as closing the requests is what detaches.
async fn show(
    mut first: Option<ConsoleEvent>,
    events: &mut Replies<ConsoleEvent>,
    reports: mpsc::WeakSender<AttachConsoleRequest>,
) -> Result<(), Error> {
    let mut unreported_bytes = 0;
    let (mut screen, mut away, mut last_notice) = (tokio::io::stdout(), false, String::new());
    while let Some(event) = if first.is_some() { first.take() } else { events.next().await? } {
        let notice = match event.kind() {
            ConsoleEventKind::Data => {
                if screen.write_all(&event.data).await.is_err() || screen.flush().await.is_err() {
                    break;
                }
                unreported_bytes += event.data.len();
                if let Some(reports) = reports.upgrade().filter(|_| unreported_bytes >= REPORTED_BYTES) {
                    let _ = reports
                        .send(AttachConsoleRequest { shown_seq: Some(event.end_seq), ..Default::default() })
                        .await;
                    unreported_bytes = 0;
                }
                last_notice.clear();
                continue;
            }
            ConsoleEventKind::Gap => format!("{} bytes were skipped", event.end_seq - event.seq),
            ConsoleEventKind::Connected if std::mem::take(&mut away) => "connected again".to_owned(),
            ConsoleEventKind::Disconnected | ConsoleEventKind::KeysHeld | ConsoleEventKind::KeysDropped => {
                away |= event.kind() == ConsoleEventKind::Disconnected;
                event.message
            }
            _ => continue,
        };
        if notice != last_notice {
            let _ = write!(stderr(), "\r\n[eve-iac: {}]\r\n", one_line(&notice));
            last_notice = notice;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_span_reads_and_nothing_follows_a_detach() {
        let mut escaped = false;
        let mut sent = |typed: &[u8]| {
            let (parts, detached) = interpret(typed, &mut escaped);
            (parts.into_iter().map(|part| (part.keys, part.send_break)).collect::<Vec<_>>(), detached)
        };
        assert_eq!(sent(b"a\x1f\x1d\x1fx\x1f"), (vec![(b"a\x1d\x1fx".to_vec(), false)], false));
        assert_eq!(sent(b"bh\x1dz"), (vec![(vec![], true), (b"h".to_vec(), false)], true));
    }
}
