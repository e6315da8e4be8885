//! `serve`: the process around the agent.

mod listen;
mod log_file;
mod place;
mod process;

use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueHint};
use eve_iac_agent::{Config, Listeners};
use eve_iac_api::{Error, ErrorCode, VERSION};
use eve_iac_client::{Address, socket};
use log_file::LogFile;
use place::Place;
use serde_json::json;
use tokio::net::{TcpListener, ToSocketAddrs};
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
  eve-iac serve --config /etc/eve-iac/agent.yml

Other verbs start an agent by themselves. This one logs to stderr or --log-file, and stops on SIGINT or SIGTERM.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Serve {
    /// Where to listen; may be repeated [default: the configuration's `listen`, else your own agent's socket]
    #[arg(long, value_name = "unix:PATH|HOST:PORT")]
    listen: Vec<String>,
    /// The agent's configuration [default: ~/.config/eve-iac/agent.yml, if it exists]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    config: Option<PathBuf>,
    /// Serve Prometheus metrics here, with no token [default: the configuration's `metrics_listen`, else nowhere]
    #[arg(long, value_name = "HOST:PORT")]
    metrics_listen: Option<String>,
    /// Append the log to this file, which becomes FILE.old at 16 MiB [default: stderr]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    log_file: Option<PathBuf>,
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
        let config = self.config.clone().or_else(Config::default_path).as_deref().map(Config::load).transpose();
        let config =
            config.map_err(|error| Error::new(ErrorCode::InvalidArgument, error.to_string()))?.unwrap_or_default();
        let places = self.places(&config)?;
        process::start_logging(self.open_log()?);
        process::raise_open_file_limit();
        let runtime = runtime(Builder::new_multi_thread())?;
        // The claims outlive the runtime, so that a successor starts only after every console is closed.
        let mut claims = Vec::new();
        let outcome = runtime.block_on(self.serve(places, config, &mut claims, output));
        runtime.shutdown_timeout(BLOCKING_WORK_GRACE);
        outcome
    }

    async fn serve(
        &self,
        places: Vec<Place>,
        config: Config,
        claims: &mut Vec<listen::Claim>,
        output: &Output,
    ) -> Outcome {
        // Before binding, so that whoever can connect can also stop us cleanly.
        let stop = crate::signals::stop_signal(&[])?;
        let (mut listeners, mut addresses) = (Listeners::default(), Vec::new());
        for place in places {
            match place {
                Place::Unix(path) => {
                    let (listener, claim) = listen::bind(&path).await?;
                    listeners.unix.push(listener);
                    claims.push(claim);
                    addresses.push(Address::Unix(path).to_string());
                }
                Place::Tcp(address, scheme) => {
                    let listener = bind(address).await?;
                    addresses.push(format!("{scheme}://{}", listener.local_addr().unwrap_or(address)));
                    listeners.tcp.push(listener);
                }
            }
        }
        if let Some(address) = self.metrics_listen.as_ref().or(config.metrics_listen.as_ref().filter(|_| !self.detach))
        {
            listeners.metrics = Some(bind(address).await?);
        }
        let metrics = listeners.metrics.as_ref().and_then(|listener| listener.local_addr().ok());
        self.announce(&addresses, metrics.map(|address| format!("http://{address}/metrics")), output);
        let idle_exit = self.idle_exit_ms.map(|milliseconds| Duration::from_millis(milliseconds.into()));
        if let Err(error) = eve_iac_agent::serve(listeners, config, idle_exit, Box::pin(stop)).await {
            // Logged and not returned: with --json, the one object has been printed.
            tracing::error!(%error, "the agent failed");
            return Ok(Exit::Failed);
        }
        Ok(Exit::Ok)
    }

    fn open_log(&self) -> Result<Option<LogFile>, Error> {
        let Some(path) = self.log_file.clone().or_else(|| self.detach.then(socket::default_log)) else {
            return Ok(None);
        };
        LogFile::open(path.clone(), self.detach).map(Some).map_err(|error| {
            let message = format!("cannot write the log {}: {error}; check --log-file", path.display());
            Error::new(ErrorCode::InvalidArgument, message)
        })
    }

    fn announce(&self, addresses: &[String], metrics: Option<String>, output: &Output) {
        tracing::info!(version = VERSION, pid = std::process::id(), metrics, "listening on {}", addresses.join(", "));
        if output.is_json() {
            output.json(&json!({"ok": true, "error": null, "addresses": addresses, "metrics": metrics}));
        }
        if self.detach {
            process::release_stdout();
        }
    }

    fn places(&self, config: &Config) -> Result<Vec<Place>, Error> {
        // An agent that a client starts must be where that client looks for it, and nowhere else.
        let named = if self.listen.is_empty() && !self.detach { &config.listen } else { &self.listen };
        if named.is_empty() {
            socket::create_default_directory()?;
            return Ok(vec![Place::Unix(socket::default_path())]);
        }
        named.iter().map(|text| Place::parse(text, config)).collect()
    }
}

async fn bind(address: impl ToSocketAddrs + Display) -> Result<TcpListener, Error> {
    TcpListener::bind(&address).await.map_err(|error| {
        let message = format!("cannot listen on {address}: {error}; choose another address or port");
        Error::new(ErrorCode::InvalidArgument, message)
    })
}
