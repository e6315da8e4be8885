//! `console reconnect`.

use clap::Args;
use eve_iac_api::ReconnectConsoleRequest;

use super::Target;
use crate::Outcome;
use crate::output::Output;

const EXAMPLES: &str = "\
Examples:
  eve-iac console reconnect ./lab n_1

A call whose command is running fails with connection_lost, and a command: console is started anew. Sessions, history
and watchers stay.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct ReconnectVerb {
    #[command(flatten)]
    target: Target,
}

impl ReconnectVerb {
    pub async fn run(self, output: &Output) -> Outcome {
        let (lab, client) = self.target.lab.pack_and_connect().await?;
        let request =
            ReconnectConsoleRequest { lab: Some(lab), node: Some(self.target.node), session_id: self.target.session };
        let result = client.reconnect_console(request).await?;
        output.response(&result, result.error.as_ref(), || output.note_recovery(result.recovered, &result.session_id))
    }
}
