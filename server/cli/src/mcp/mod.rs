//! `mcp`: six tools over stdio, for the labs named at the start and no others. `docs/sharing.md` describes them.

mod arguments;
mod bounds;
mod inputs;
mod many;
mod results;
mod schemas;
mod server;
mod tools;

use std::path::PathBuf;

use clap::{Args, ValueHint};
use eve_iac_api::{Error, ErrorCode};
use rmcp::ServiceExt;
use tokio::runtime::Builder;

use crate::exit::Exit;
use crate::{Outcome, lab_argument, runtime, verbs};

const EXAMPLES: &str = "\
Example, for Claude Code:
  claude mcp add eve-iac -- eve-iac mcp \"$PWD/lab\"

The labs are read once, at the start.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Mcp {
    /// Labs' directories or files, @NAME for registered labs, or consoles' URLs
    #[arg(value_name = "LAB", required = true, value_hint = ValueHint::AnyPath)]
    labs: Vec<PathBuf>,
    /// Offer only history, wait and sessions, and never wake a console
    #[arg(long)]
    read_only: bool,
    /// The same, and also exec and exec_many for commands that are known to print and do nothing else
    #[arg(long)]
    diagnose: bool,
}

/// What a model may do.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    ReadOnly,
    Diagnose,
    Full,
}

impl Mcp {
    pub fn run(self) -> Outcome {
        if self.labs.iter().any(|lab| lab_argument::is_stdin(lab)) {
            let message = "stdin carries the MCP session, so it cannot bring a lab; save the lab in a file";
            return Err(Error::new(ErrorCode::InvalidArgument, message));
        }
        let scope = match (self.diagnose, self.read_only) {
            (true, _) => Scope::Diagnose,
            (false, true) => Scope::ReadOnly,
            (false, false) => Scope::Full,
        };
        let packed = self.labs.iter().map(|lab| lab_argument::pack(lab)).collect::<Result<Vec<_>, _>>()?;
        let named = packed.iter().zip(&self.labs).map(|(lab, path)| {
            let unique = packed.iter().filter(|other| other.name == lab.name).count() == 1;
            let is_url = lab_argument::as_url(path.as_os_str()).is_some();
            (if unique || is_url { lab.name.clone() } else { path.display().to_string() }, lab.clone())
        });
        let mut options = verbs::options()?;
        options.owner = options.owner.replace("(eve-iac)", "(MCP)");
        let server = server::Server(tools::Tools::new(named.collect(), options, scope));
        let runtime = runtime(Builder::new_current_thread())?;
        let served = runtime.block_on(async {
            let running = server.serve(rmcp::transport::stdio()).await.map_err(|error| {
                let message = format!("no MCP session began: {error}; have an MCP client start this command");
                Error::new(ErrorCode::InvalidArgument, message)
            })?;
            running.waiting().await.map_err(|error| Error::new(ErrorCode::Internal, error.to_string()))
        });
        // A read of stdin may still be blocking.
        runtime.shutdown_background();
        served.map(|_| Exit::Ok)
    }
}
