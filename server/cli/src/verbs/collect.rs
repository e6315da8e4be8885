//! `console collect`.

use clap::Args;
use eve_iac_api::CollectConsoleCommandRequest;

use super::{Target, exec};
use crate::Outcome;
use crate::output::{Output, progress};

const EXAMPLES: &str = "\
Examples:
  id=$(eve-iac console exec ./lab n_1 \"show tech-support\" --json | jq -r .command_id)
  eve-iac console collect ./lab n_1 \"$id\" --timeout-ms 600000

It never sends the command. A result that its caller did not get is kept for 10 minutes after the command ends.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct CollectVerb {
    #[command(flatten)]
    target: Target,
    /// The command_id of the call that sent it
    id: String,
    /// How long to wait for its end [default: 10000, at most 86400000]
    #[arg(long, value_name = "N")]
    timeout_ms: Option<u32>,
    /// Print the exact bytes, if the first call asked for them or the history still has them
    #[arg(long)]
    raw: bool,
    /// Exit with 1 if the device rejected the command
    #[arg(long)]
    fail: bool,
    /// The most output to print [default: 4 MiB, at most 64 MiB]
    #[arg(long, value_name = "N")]
    max_output_bytes: Option<u32>,
}

impl CollectVerb {
    pub async fn run(self, output: &Output) -> Outcome {
        let (lab, client) = self.target.lab.pack_and_connect().await?;
        let call = client.collect_console_command(CollectConsoleCommandRequest {
            lab: Some(lab.clone()),
            node: Some(self.target.node.clone()),
            command_id: Some(self.id),
            timeout_ms: self.timeout_ms,
            session_id: self.target.session,
            raw: self.raw,
            max_output_bytes: self.max_output_bytes,
        });
        let result = progress::with_spinner(&client, &lab, &self.target.node, call).await?;
        exec::print(&result, self.raw, self.fail, output)
    }
}
