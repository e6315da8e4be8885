//! `serve`: the process around the agent.

mod listen;
mod process;

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueHint};
use eve_iac_agent::Config;
use eve_iac_api::{Error, ErrorCode, VERSION};
use eve_iac_client::{Address, socket};
use serde_json::json;
use tokio::runtime::Builder;

use crate::exit::Exit;
use crate::output::Output;
use crate::{Outcome, runtime};

/// A name lookup cannot be cancelled, and must not hold up the exit.
const BLOCKING_WORK_GRACE: Duration = Duration::from_secs(1);

const EXAMPLES: &str = "\
Examples:
  RUST_LOG=debug eve-iac serve
  eve-iac serve --listen unix:/srv/lab/agent.sock

Other verbs start an agent by themselves. This one logs to stderr, and stops on SIGINT or SIGTERM.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Serve {
    /// A socket to listen on; may be repeated [default: your own agent's socket]
    #[arg(long, value_name = "unix:PATH")]
    listen: Vec<String>,
    /// The agent's configuration
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    config: Option<PathBuf>,
    /// Exit after this long with nothing to do
    #[arg(long, value_name = "N", hide = true)]
    idle_exit_ms: Option<u32>,
    /// Leave the caller's session and descriptors, and close stdout once listening
    #[arg(long, hide = true)]
    detach: bool,
}

impl Serve {
    pub fn run(self, output: &Output) -> Outcome {
        if self.detach {
            process::detach();
        }
        let config = self.config.as_deref().map(Config::load).transpose();
        let config = config.map_err(|error| Error::new(ErrorCode::InvalidArgument, error.to_string()))?;
        let paths = self.socket_paths()?;
        process::start_logging();
        process::raise_open_file_limit();
        let runtime = runtime(Builder::new_multi_thread())?;
        // The claims outlive the runtime, so that a successor starts only after every console is closed.
        let mut claims = Vec::new();
        let outcome = runtime.block_on(self.serve(paths, config.unwrap_or_default(), &mut claims, output));
        runtime.shutdown_timeout(BLOCKING_WORK_GRACE);
        outcome
    }

    async fn serve(
        &self,
        paths: Vec<PathBuf>,
        config: Config,
        claims: &mut Vec<listen::Claim>,
        output: &Output,
    ) -> Outcome {
        // Before binding, so that whoever can connect can also stop us cleanly.
        let stop = crate::signals::stop_signal(&[])?;
        let mut listeners = Vec::new();
        for path in &paths {
            let (listener, claim) = listen::bind(path).await?;
            listeners.push(listener);
            claims.push(claim);
        }
        self.announce(paths, output);
        let idle_exit = self.idle_exit_ms.map(|milliseconds| Duration::from_millis(milliseconds.into()));
        if let Err(error) = eve_iac_agent::serve(listeners, config, idle_exit, stop).await {
            // Logged and not returned: with --json, the one object has been printed.
            tracing::error!(%error, "the agent failed");
            return Ok(Exit::Failed);
        }
        Ok(Exit::Ok)
    }

    fn announce(&self, paths: Vec<PathBuf>, output: &Output) {
        let addresses: Vec<_> = paths.into_iter().map(|path| Address::Unix(path).to_string()).collect();
        tracing::info!(version = VERSION, pid = std::process::id(), "listening on {}", addresses.join(", "));
        if output.is_json() {
            output.json(&json!({"ok": true, "error": null, "addresses": addresses}));
        }
        if self.detach {
            process::release_stdout();
        }
    }

    fn socket_paths(&self) -> Result<Vec<PathBuf>, Error> {
        if self.listen.is_empty() {
            socket::create_default_directory()?;
            return Ok(vec![socket::default_path()]);
        }
        self.listen.iter().map(|address| listen::socket_path(address)).collect()
    }
}
