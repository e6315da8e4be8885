//! `console wait`.

use clap::Args;
use eve_iac_api::WaitConsoleRequest;

use super::Target;
use crate::Outcome;
use crate::output::{Output, progress};

const EXAMPLES: &str = "\
Examples:
  eve-iac console wait ./lab n_1 --expect 'Router[#>]' --timeout-ms 180000
  eve-iac console wait ./lab n_1 --expect 'neighbor (\\S+) Up' --from-now --json

It looks in the history first, and prints the text up to the end of the match.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct WaitVerb {
    #[command(flatten)]
    target: Target,
    /// A regular expression, in Go's syntax
    #[arg(long, value_name = "RE", allow_hyphen_values = true)]
    expect: String,
    /// How long to wait [default: 10000, at most 600000]
    #[arg(long, value_name = "N")]
    timeout_ms: Option<u32>,
    /// Look only from this byte number on, such as an earlier result's rx_to
    #[arg(long, value_name = "N", conflicts_with = "from_now")]
    after_seq: Option<u64>,
    /// Look only at what is still to come
    #[arg(long)]
    from_now: bool,
    /// Match and print control sequences too
    #[arg(long)]
    raw: bool,
    /// Send Enter at once if no prompt is known
    #[arg(long)]
    wake: bool,
    /// Never send Enter, however long the console is silent
    #[arg(long, conflicts_with = "wake")]
    observe: bool,
}

impl WaitVerb {
    pub async fn run(self, output: &Output) -> Outcome {
        let (lab, client) = self.target.lab.pack_and_connect().await?;
        let call = client.wait_console(WaitConsoleRequest {
            lab: Some(lab.clone()),
            node: Some(self.target.node.clone()),
            pattern: Some(self.expect),
            timeout_ms: self.timeout_ms,
            session_id: self.target.session,
            after_seq: self.after_seq,
            from_now: self.from_now,
            raw: self.raw,
            wake: self.wake,
            observe: self.observe,
        });
        let result = progress::with_spinner(&client, &lab, &self.target.node, call).await?;
        output.response(&result, result.error.as_ref(), || {
            if self.raw {
                output.bytes(result.output.as_bytes())
            } else {
                output.lines(&result.output)
            }
            output.note_recovery(result.recovered, &result.session_id);
        })
    }
}
