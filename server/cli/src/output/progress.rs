//! A spinner and a progress bar on stderr, drawn only on a terminal and only when a call is slow.

use std::convert::Infallible;
use std::io::{IsTerminal, stderr};
use std::time::Duration;

use eve_iac_api::{GetConsoleHistoryRequest, Lab, Phase};
use eve_iac_client::Client;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use tokio::time::sleep;

use super::{json::short_name, one_line};

/// Most calls end sooner, and show nothing.
const QUIET_START: Duration = Duration::from_millis(400);
const FRAME_INTERVAL: Duration = Duration::from_millis(100);
const PHASE_INTERVAL: Duration = Duration::from_millis(500);

/// Awaits `call` under a spinner that shows the console's phase.
pub async fn with_spinner<T>(client: &Client, lab: &Lab, node: &str, call: impl Future<Output = T>) -> T {
    if !stderr().is_terminal() {
        return call.await;
    }
    let spinner = hidden("{spinner} {prefix}: {msg} ({elapsed})").with_prefix(one_line(node)).with_message("waiting");
    tokio::select! {
        biased;
        result = call => result,
        never = animate(&spinner) => match never {},
        never = follow_phase(client, lab, node, &spinner) => match never {},
    }
}

/// Runs `work`, which counts finished nodes on the bar that it is given.
pub async fn with_bar<T>(work: impl AsyncFnOnce(&ProgressBar) -> T) -> T {
    with(hidden("{spinner} [{bar:30}] {pos}{msg} nodes done ({elapsed})"), work).await
}

async fn with<T>(bar: ProgressBar, work: impl AsyncFnOnce(&ProgressBar) -> T) -> T {
    if !stderr().is_terminal() {
        return work(&bar).await;
    }
    tokio::select! {
        biased;
        result = work(&bar) => result,
        never = animate(&bar) => match never {},
    }
}

/// Runs `work`, which keeps a table up to date in the message of the bar that it is given.
pub async fn with_table<T>(work: impl AsyncFnOnce(&ProgressBar) -> T) -> T {
    with(hidden("{msg}{spinner} {pos}/{len} nodes done ({elapsed})"), work).await
}

/// Runs `work`, which counts bytes on the bar that it is given.
pub async fn with_transfer<T>(work: impl AsyncFnOnce(&ProgressBar) -> T) -> T {
    with(hidden("{spinner} [{bar:30}] {bytes}/{total_bytes}, {bytes_per_sec} ({eta} left)"), work).await
}

/// With `--all`, the total is unknown until the first result.
pub fn set_total(bar: &ProgressBar, total: usize) {
    if total > 0 {
        bar.set_length(total as u64);
        bar.set_message(format!("/{total}"));
    }
}

pub fn phase_name(phase: Phase) -> String {
    short_name("Phase", phase.as_str_name())
}

fn hidden(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner());
    ProgressBar::hidden().with_style(style.progress_chars("=> ")).with_finish(ProgressFinish::AndClear)
}

async fn animate(bar: &ProgressBar) -> Infallible {
    sleep(QUIET_START).await;
    bar.set_draw_target(ProgressDrawTarget::stderr());
    loop {
        bar.tick();
        sleep(FRAME_INTERVAL).await;
    }
}

/// History never dials, and without a session it leaves no trace on the console.
async fn follow_phase(client: &Client, lab: &Lab, node: &str, spinner: &ProgressBar) -> Infallible {
    sleep(QUIET_START).await;
    let request = GetConsoleHistoryRequest {
        screen: false,
        lab: Some(lab.clone()),
        node: Some(node.to_owned()),
        max_bytes: Some(1),
        ..Default::default()
    };
    loop {
        if let Ok(history) = client.get_console_history(request.clone()).await {
            spinner.set_message(if history.ok { phase_name(history.phase()) } else { "connecting".to_owned() });
        }
        sleep(PHASE_INTERVAL).await;
    }
}
