//! `machine exec`.

use std::io::{IsTerminal, Write, stderr, stdout};

use clap::Args;
use eve_iac_api::{Error, ExecMachineRequest, FollowMachineExecResponse, MachineExecResult};
use eve_iac_client::Client;

use super::Machine;
use crate::Outcome;
use crate::exit::Exit;
use crate::output::{Output, json, plain};
use crate::verbs::follow::ended_with_no_result;

const EXAMPLES: &str = "\
Examples:
  eve-iac machine exec ./lab n_4 -- uname -a
  eve-iac machine exec ./lab n_4 --as-login ops -- sh -c 'ls ~ | wc -l'

No shell runs, and the program gets no input. Put -- before a program whose arguments start with a dash.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct MachineExecVerb {
    #[command(flatten)]
    machine: Machine,
    /// A path, or a name on the guest's PATH
    program: String,
    /// Its arguments
    args: Vec<String>,
    /// Kill its process group after this long [default: 120000, at most 86400000]
    #[arg(long, value_name = "N")]
    timeout_ms: Option<u32>,
    /// Print the exact bytes on a terminal and on stderr too, as a redirected stdout gets them
    #[arg(long)]
    raw: bool,
    /// Print the output as it comes. Ctrl-C kills the program
    #[arg(long)]
    follow: bool,
    /// The most to keep of stdout, and of stderr [default: 4 MiB, or all with --follow; at most 16 MiB]
    #[arg(long, value_name = "N")]
    max_output_bytes: Option<u32>,
}

impl MachineExecVerb {
    pub async fn run(self, output: &Output) -> Outcome {
        let Self { machine, program, args, timeout_ms, raw, follow, max_output_bytes } = self;
        let (machine, client) = machine.connect().await?;
        let printer = Printer { output, raw, is_exact: raw || !(output.is_json() || stdout().is_terminal()) };
        let request = ExecMachineRequest {
            machine: Some(machine),
            program,
            args,
            timeout_ms,
            max_output_bytes,
            raw: printer.is_exact,
        };
        let result =
            if follow { printer.follow(&client, request).await? } else { Some(client.exec_machine(request).await?) };
        // With nothing to read its output, the program was killed.
        let Some(result) = result else { return Ok(Exit::Ok) };
        let exit = output.response(&result, result.error.as_ref(), || {
            if printer.is_exact {
                output.bytes(&result.raw_stdout)
            } else {
                output.text(&result.stdout)
            }
            printer.stderr(&result.stderr, &result.raw_stderr);
            if result.truncated {
                output.note("the output was cut short; raise --max-output-bytes, or use --follow without it");
            }
        })?;
        Ok(match Exit::of_program(result.exit_code) {
            _ if !result.ok => exit,
            // Without JSON, nothing else tells a script that it has only a part.
            Exit::Ok if result.truncated && !output.is_json() => Exit::Failed,
            exit => exit,
        })
    }
}

struct Printer<'a> {
    output: &'a Output,
    /// Stderr gets the exact bytes.
    raw: bool,
    /// Stdout does.
    is_exact: bool,
}

impl Printer<'_> {
    /// Prints the output as it comes. Returns the result, or `None` if stdout was closed before it came.
    async fn follow(&self, client: &Client, request: ExecMachineRequest) -> Result<Option<MachineExecResult>, Error> {
        let mut messages = client.follow_machine_exec(request).await?;
        while let Some(mut message) = messages.next().await? {
            let result = message.result.take();
            if !self.output.is_json() {
                if self.is_exact {
                    self.output.bytes(&message.raw_stdout);
                } else {
                    self.output.bytes(plain(&message.stdout).as_bytes());
                }
                self.stderr(&message.stderr, &message.raw_stderr);
            } else if message != FollowMachineExecResponse::default() {
                self.output.json(&json::of(&message)?);
            }
            if result.is_some() || self.output.is_closed() {
                return Ok(result);
            }
        }
        Err(ended_with_no_result())
    }

    fn stderr(&self, text: &str, bytes: &[u8]) {
        if self.raw {
            let _ = stderr().write_all(bytes);
        } else {
            self.output.usage(text);
        }
    }
}
