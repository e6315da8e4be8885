//! `console ready`.

use std::time::{Duration, Instant};

use clap::{ArgGroup, Args};
use eve_iac_api::{Error, ErrorCode, ReadyResult, WaitConsoleReadyRequest, WaitConsoleReadyResponse};
use eve_iac_client::Client;
use indicatif::ProgressBar;

use super::LabPath;
use crate::Outcome;
use crate::exit::Exit;
use crate::output::{Output, Table, duration, json, one_line, progress};

const EXAMPLES: &str = "\
Examples:
  eve-iac console ready ./lab --all --timeout-ms 900000
  eve-iac console exec ./lab n_3 reboot; eve-iac console ready ./lab --node n_3 --after-reboot

It waits for nodes that are stopped or refuse connections, wakes them, and logs in with the lab's
`username`, `password` and `login` steps.";
const LIVE_ROWS: usize = 20;
/// Above this many nodes, the live table is not redrawn for every change.
const FEW_NODES: usize = 200;
const REDRAW_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("which").required(true))]
#[command(override_usage = "eve-iac console ready [OPTIONS] <LAB> <--node <NODE>...|--all>")]
pub struct Ready {
    #[command(flatten)]
    lab: LabPath,
    /// The nodes' keys or names
    #[arg(long = "node", value_name = "NODE", num_args = 1.., group = "which")]
    nodes: Vec<String>,
    /// Every node, in file order
    #[arg(long, group = "which")]
    all: bool,
    /// Accept no prompt until the console has shown a restart since its last command
    #[arg(long)]
    after_reboot: bool,
    /// Time for each node [default: 600000, at most 3600000]
    #[arg(long, value_name = "N")]
    timeout_ms: Option<u32>,
    /// Use these sessions: one for each node, in the same order ("" for none)
    #[arg(long = "session", value_name = "ID", num_args = 1.., conflicts_with = "all")]
    sessions: Vec<String>,
}

impl Ready {
    pub async fn run(self, output: &Output) -> Outcome {
        let (lab, client) = self.lab.pack_and_connect().await?;
        let Self { nodes, all, after_reboot, timeout_ms, sessions: session_ids, .. } = self;
        let request = WaitConsoleReadyRequest { lab: Some(lab), nodes, all, timeout_ms, after_reboot, session_ids };
        let results = progress::with_table(async |bar| collect(&client, request, bar).await).await?;
        let exit = results.iter().map(|result| Exit::of(result.error.as_ref())).fold(Exit::Ok, Exit::and);
        if output.is_json() {
            output.json(&json::of(&WaitConsoleReadyResponse::of(results))?);
            return Ok(exit);
        }
        output.lines(&table(results.iter()));
        for result in &results {
            output.note_recovery(result.recovered, &result.session_id);
            result.error.iter().for_each(|error| output.note(format_args!("{}: {error}", one_line(&result.node))));
        }
        Ok(exit)
    }
}

async fn collect(
    client: &Client,
    request: WaitConsoleReadyRequest,
    bar: &ProgressBar,
) -> Result<Vec<ReadyResult>, Error> {
    let mut stream = client.wait_console_ready_each(request).await?;
    let (mut results, mut drawn) = (Vec::new(), Instant::now());
    while let Some(each) = stream.next().await? {
        results.resize(each.total as usize, ReadyResult::default());
        results.get_mut(each.index as usize).into_iter().zip(each.result).for_each(|(slot, result)| *slot = result);
        bar.set_length(each.total.into());
        bar.inc(each.done.into());
        if results.len() <= FEW_NODES || drawn.elapsed() > REDRAW_INTERVAL {
            let shown = results.iter().filter(|result| results.len() <= LIVE_ROWS || !result.ok);
            bar.set_message(table(shown.take(LIVE_ROWS)));
            drawn = Instant::now();
        }
    }
    if results.iter().any(|result| !result.ok && result.error.is_none()) {
        return Err(Error::new(
            ErrorCode::NoAgent,
            "the agent did not answer for every node; check `eve-iac agent status`",
        ));
    }
    Ok(results)
}

fn table<'a>(results: impl Iterator<Item = &'a ReadyResult>) -> String {
    let mut table = Table::new(["NODE", "STATE", "PHASE", "PROMPT", "TIME"]);
    for result in results {
        let state = match &result.error {
            Some(error) => error.code().name(),
            None if result.ok => "ready".to_owned(),
            None => if result.connected { "waiting" } else { "connecting" }.to_owned(),
        };
        let (phase, time) = (progress::phase_name(result.phase()), duration(result.elapsed_ms));
        table.row([&result.node, &state, &phase, &result.prompt, &time]);
    }
    table.render()
}
