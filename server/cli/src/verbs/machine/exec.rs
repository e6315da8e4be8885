//! `machine exec`.

use std::io::{IsTerminal, Write, stderr, stdout};

use clap::Args;
use eve_iac_api::ExecMachineRequest;

use super::Machine;
use crate::Outcome;
use crate::exit::Exit;
use crate::output::Output;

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
    /// The most to keep of stdout, and of stderr [default: 4 MiB, at most 16 MiB]
    #[arg(long, value_name = "N")]
    max_output_bytes: Option<u32>,
}

impl MachineExecVerb {
    pub async fn run(self, output: &Output) -> Outcome {
        let Self { machine, program, args, timeout_ms, raw, max_output_bytes } = self;
        let (machine, client) = machine.connect().await?;
        let exact = raw || !(output.is_json() || stdout().is_terminal());
        let request =
            ExecMachineRequest { machine: Some(machine), program, args, timeout_ms, max_output_bytes, raw: exact };
        let result = client.exec_machine(request).await?;
        let exit = output.response(&result, result.error.as_ref(), || {
            if exact {
                output.bytes(&result.raw_stdout)
            } else {
                output.text(&result.stdout)
            }
            if raw {
                let _ = stderr().write_all(&result.raw_stderr);
            } else {
                output.usage(&result.stderr);
            }
            if result.truncated {
                output.note("the output was cut short; raise --max-output-bytes, or write it to a file and copy that");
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
