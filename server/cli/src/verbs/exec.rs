//! `console exec`.

use clap::Args;
use eve_iac_api::{ExecConsoleRequest, ExecResult};

use super::Target;
use crate::Outcome;
use crate::exit::Exit;
use crate::output::{Output, one_line, progress};

const EXAMPLES: &str = "\
Examples:
  eve-iac console exec ./lab n_1 \"show version\"
  eve-iac console exec ./lab core1 \"ping 192.0.2.1\" --timeout-ms 30000 --fail
  eve-iac console exec ./lab n_1 --interrupt

A command that times out is left running. Repeat it to collect its output: it is not sent twice.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct ExecVerb {
    #[command(flatten)]
    target: Target,
    /// One command line, quoted
    #[arg(required_unless_present = "interrupt")]
    command: Option<String>,
    /// Time for the whole call [default: 10000, at most 60000]
    #[arg(long, value_name = "N")]
    timeout_ms: Option<u32>,
    /// First abort a command left running, a question or a pager; abort this command if it times out
    #[arg(long)]
    interrupt: bool,
    /// Send Enter at once if no prompt is known
    #[arg(long)]
    wake: bool,
    /// Print the exact bytes, with echo, prompt and control sequences
    #[arg(long)]
    raw: bool,
    /// Exit with 1 if the device rejects the command
    #[arg(long)]
    fail: bool,
    /// The most output to keep [default: 4 MiB, at most 64 MiB]
    #[arg(long, value_name = "N")]
    max_output_bytes: Option<u32>,
}

impl ExecVerb {
    pub async fn run(self, output: &Output) -> Outcome {
        let (lab, client) = self.target.lab.pack_and_connect().await?;
        let call = client.exec_console(ExecConsoleRequest {
            lab: Some(lab.clone()),
            node: Some(self.target.node.clone()),
            command: Some(self.command.unwrap_or_default()),
            timeout_ms: self.timeout_ms,
            session_id: self.target.session,
            interrupt: self.interrupt,
            wake: self.wake,
            raw: self.raw,
            max_output_bytes: self.max_output_bytes,
        });
        let result = progress::with_spinner(&client, &lab, &self.target.node, call).await?;
        output.response(&result, result.error.as_ref(), || {
            if self.raw {
                output.bytes(&result.raw_output)
            } else {
                output.text(&result.output)
            }
            output.note_recovery(result.recovered, &result.session_id);
            remarks(&result).for_each(|remark| output.note(remark));
        })?;
        Ok(Exit::of_exec(&result, self.fail))
    }
}

/// What the output alone does not show.
pub fn remarks(result: &ExecResult) -> impl Iterator<Item = String> {
    let complaint = one_line(&result.device_error);
    let prompt = one_line(&result.prompt);
    [
        result.resumed.then(|| "this is the output of the same command, sent by an earlier call".to_owned()),
        result.truncated.then(|| "the output was cut short; raise --max-output-bytes".to_owned()),
        result
            .prompt_guessed
            .then(|| format!("took `{prompt}` for a new prompt; if it is not, more output may follow")),
        (!complaint.is_empty()).then(|| format!("the device complained: {complaint}")),
    ]
    .into_iter()
    .flatten()
}
