//! `agent status`, `start` and `stop`.

use clap::Subcommand;
use eve_iac_api::GetAgentStatusResponse;
use eve_iac_client::{Client, Options, stop_agent};
use serde_json::{Value, json};

use super::options;
use crate::Outcome;
use crate::exit::Exit;
use crate::output::{Output, duration, json};

#[derive(Subcommand)]
pub enum AgentVerb {
    /// Show the agent's version and load; exit with 3 if none runs
    Status,
    /// Start your own agent unless it runs already, and print its address
    Start,
    /// Stop the agent, closing every console, and wait until it is gone
    Stop,
}

impl AgentVerb {
    pub async fn run(self, output: &Output) -> Outcome {
        match self {
            Self::Status => report(Options { start_with: None, ..options()? }, output, describe).await,
            Self::Start => report(options()?, output, |address, _| address.to_owned()).await,
            Self::Stop => stop(output).await,
        }
    }
}

async fn report(options: Options, output: &Output, as_text: fn(&str, &GetAgentStatusResponse) -> String) -> Outcome {
    let client = Client::connect_with(options).await?;
    let (status, address) = (client.get_agent_status().await?, client.address().to_string());
    if output.is_json() {
        let mut object = json::of(&status)?;
        object["address"] = address.into();
        object["error"] = Value::Null;
        output.json(&object);
    } else {
        output.lines(&as_text(&address, &status));
    }
    Ok(Exit::Ok)
}

fn describe(address: &str, status: &GetAgentStatusResponse) -> String {
    let fields = [
        ("address", address.to_owned()),
        ("version", status.version.clone()),
        ("pid", status.pid.to_string()),
        ("uptime", duration(status.uptime_ms)),
        ("consoles", status.hubs.to_string()),
        ("sessions", status.sessions.to_string()),
        ("calls", status.calls.to_string()),
    ];
    fields.map(|(name, value)| format!("{name:10}{value}\n")).concat()
}

async fn stop(output: &Output) -> Outcome {
    let stopped = stop_agent(options()?).await?;
    if output.is_json() {
        output.json(&json!({"ok": true, "error": null, "stopped": stopped}));
    } else if !stopped {
        output.note("no agent was running");
    }
    Ok(Exit::Ok)
}
