//! `console history`.

use clap::Args;
use eve_iac_api::GetConsoleHistoryRequest;

use super::Target;
use crate::Outcome;
use crate::output::{Output, escaped};

const EXAMPLES: &str = "\
Examples:
  eve-iac console history ./lab n_1 --bytes 16384
  eve-iac console history ./lab n_1 --bytes 200 --escaped
  eve-iac console history ./lab n_1 --screen

It never connects: there is a history only while the agent holds the console, which is until 60 s after its
last call, session, running command or kept result.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct HistoryVerb {
    #[command(flatten)]
    target: Target,
    /// The most bytes to print, from 1 to 65536 [default: all]
    #[arg(long, value_name = "N")]
    bytes: Option<u32>,
    /// Only bytes from this number on, such as an earlier result's end_seq
    #[arg(long, value_name = "N")]
    after_seq: Option<u64>,
    /// Print the exact bytes, control sequences included
    #[arg(long)]
    raw: bool,
    /// Print the exact bytes with escapes such as \r and \x1b
    #[arg(long, conflicts_with = "raw")]
    escaped: bool,
    /// Print the screen as a terminal would show it now, for an installer, a boot menu or an editor
    #[arg(long, conflicts_with_all = ["raw", "escaped", "bytes", "after_seq"])]
    screen: bool,
}

impl HistoryVerb {
    pub async fn run(self, output: &Output) -> Outcome {
        let (lab, client) = self.target.lab.pack_and_connect().await?;
        let request = GetConsoleHistoryRequest {
            mask_secrets: false,
            lab: Some(lab),
            node: Some(self.target.node),
            session_id: self.target.session,
            max_bytes: self.bytes,
            after_seq: self.after_seq,
            screen: self.screen,
        };
        let history = client.get_console_history(request).await?;
        output.response(&history, history.error.as_ref(), || {
            if self.raw {
                output.bytes(&history.data);
            } else if self.escaped {
                output.lines(&escaped(&history.data));
            } else {
                output.text(&history.text);
            }
            if !history.highlighted_rows.is_empty() {
                let rows: Vec<_> = history.highlighted_rows.iter().map(u32::to_string).collect();
                output.note(format_args!("highlighted rows: {}", rows.join(", ")));
            }
            output.note_recovery(history.recovered, &history.session_id);
            if history.truncated && self.after_seq.is_some() {
                let (start, end) = (history.start_seq, history.end_seq);
                output.note(format_args!("not all the bytes asked for are here; these run from {start} to {end}"));
            }
        })
    }
}
