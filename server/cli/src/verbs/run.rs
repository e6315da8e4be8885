//! `console run`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use eve_iac_api::{ConsoleRunStep, Error, ErrorCode, RunConsoleRequest};
use eve_iac_lab::{MAX_FILE_BYTES, RunStep, parse_run_file};
use secrecy::ExposeSecret;

use super::Target;
use crate::Outcome;
use crate::output::{Output, progress};

const EXAMPLES: &str = "\
Example:
  eve-iac console run ./lab n_1 bootstrap.yaml

where bootstrap.yaml is:
  steps:
    - {expect: \"Press RETURN\", send: \"\", timeout_ms: 180000}
    - {expect: \"Router>\", send: enable}
    - {expect: \"Password:\", send_secret_env: ENABLE}
    - {expect: \"Router#\"}";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    #[command(flatten)]
    target: Target,
    /// The steps, in YAML or JSON
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// A cap on the whole run [default: each step's own time, at most 600000]
    #[arg(long, value_name = "N")]
    timeout_ms: Option<u32>,
    /// Send Enter at once if no prompt is known
    #[arg(long)]
    wake: bool,
}

impl Run {
    pub async fn run(self, output: &Output) -> Outcome {
        let steps = read_steps(&self.file)?;
        let (lab, client) = self.target.lab.pack_and_connect().await?;
        let call = client.run_console(RunConsoleRequest {
            lab: Some(lab.clone()),
            node: Some(self.target.node.clone()),
            steps: steps.iter().map(to_wire).collect(),
            timeout_ms: self.timeout_ms,
            session_id: self.target.session,
            wake: self.wake,
        });
        let mut result = progress::with_spinner(&client, &lab, &self.target.node, call).await?;
        let failed_step = usize::try_from(result.failed_step).ok().and_then(|index| steps.get(index));
        if let Some((error, step)) = result.error.as_mut().zip(failed_step) {
            error.message = format!("{} line {}: {}", self.file.display(), step.line, error.message);
        }
        output.response(&result, result.error.as_ref(), || {
            output.lines(&result.transcript);
            output.note_recovery(result.recovered, &result.session_id);
            if result.truncated {
                output.note("the console printed more than a run keeps; some text is missing");
            }
        })
    }
}

fn read_steps(path: &Path) -> Result<Vec<RunStep>, Error> {
    let invalid = |message| Error::new(ErrorCode::InvalidArgument, message);
    let name = path.to_string_lossy();
    let mut bytes = Vec::new();
    // One byte past the limit is enough for the parser to refuse the file.
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| invalid(format!("cannot read {name}: {error}; give the path of a run file")))?;
    parse_run_file(&name, &bytes, |variable| std::env::var(variable).ok()).map_err(|error| invalid(error.to_string()))
}

fn to_wire(step: &RunStep) -> ConsoleRunStep {
    ConsoleRunStep {
        expect: step.expect.clone(),
        send: step.send.clone(),
        send_secret: step.send_secret.as_ref().map(|secret| secret.expose_secret().to_owned()),
        send_raw: step.send_raw.clone(),
        timeout_ms: step.timeout_ms,
    }
}
