//! One program, with no shell. Its output is passed on as it comes, so none gathers in the guest.

use std::time::Duration;

use bytes::Bytes;
use eve_iac_guest_protocol::{ALL_OUTPUT, Event, Exec, Exited};

use crate::call::{Events, Orders, Outcome};
use crate::system::{Login, OutputPipe, Program};

pub async fn run(login: Login, exec: Exec, mut orders: Orders, events: Events) -> Outcome {
    let Exec { program, args, timeout_ms, max_output_bytes } = exec;
    let (mut program, stdout, stderr) = Program::start(login, program, args).await?;
    let (ended, has_ended) = tokio::sync::watch::channel(false);
    let supervise = async {
        let timed_out = tokio::select! {
            _ = program.wait() => false,
            () = tokio::time::sleep(Duration::from_millis(timeout_ms.into())) => true,
            _ = orders.next() => false,
        };
        program.kill_group();
        let code = program.wait().await;
        ended.send_replace(true);
        (code, timed_out)
    };
    let pass_on = async |mut pipe: OutputPipe, kind: fn(Bytes) -> Event| {
        let mut room = if max_output_bytes == ALL_OUTPUT { usize::MAX } else { max_output_bytes as usize };
        let (mut truncated, mut has_ended) = (false, has_ended.clone());
        while let Some(mut bytes) = pipe.read(async { _ = has_ended.wait_for(|ended| *ended).await }).await {
            truncated |= bytes.len() > room;
            bytes.truncate(room);
            room -= bytes.len();
            if !bytes.is_empty() && events.send(kind(bytes)).await.is_err() {
                break;
            }
        }
        truncated
    };
    let ((code, timed_out), stdout_cut, stderr_cut) =
        tokio::join!(supervise, pass_on(stdout, Event::Data), pass_on(stderr, Event::Stderr));
    events.send(Event::Exited(Exited { code, timed_out, truncated: stdout_cut || stderr_cut })).await
}
