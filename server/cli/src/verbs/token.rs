//! `token new`. It calls no agent and writes no file.

use clap::{Subcommand, ValueEnum};
use eve_iac_agent::{ANY_LAB, check_name, new_token, parse_network};
use eve_iac_api::{Error, ErrorCode};
use serde_json::json;

use crate::Outcome;
use crate::exit::Exit;
use crate::output::Output;

const EXAMPLES: &str = "\
Example:
  eve-iac token new ci --role operate --network 192.0.2.0/24 --lab campus > ci.token

The token goes to stdout, and the line for the agent's configuration to stderr.";

#[derive(Subcommand)]
pub enum TokenVerb {
    /// Make a token, and the line that lets it in
    #[command(after_help = EXAMPLES)]
    New {
        /// Who it is for, as the agent's log will name them
        name: String,
        /// What it may do
        #[arg(long, value_enum)]
        role: Role,
        /// A network or address that it may reach; may be repeated [default: none]
        #[arg(long = "network", value_name = "CIDR")]
        networks: Vec<String>,
        /// A registered lab that it may use, or * for all; may be repeated [default: none]
        #[arg(long = "lab", value_name = "NAME")]
        labs: Vec<String>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Role {
    /// Read, wait and watch
    Observe,
    /// Type as well
    Operate,
}

impl TokenVerb {
    pub fn run(self, output: &Output) -> Outcome {
        let Self::New { name, role, networks, labs } = self;
        let invalid = |message| Error::new(ErrorCode::InvalidArgument, message);
        let mut names = labs.iter().filter(|lab| *lab != ANY_LAB).chain([&name]);
        names.try_for_each(|name| check_name(name)).map_err(invalid)?;
        networks.iter().try_for_each(|network| parse_network(network).map(drop)).map_err(invalid)?;
        let (token, sha256) = new_token()?;
        let role = if matches!(role, Role::Operate) { "operate" } else { "observe" };
        if output.is_json() {
            let entry = json!({"sha256": sha256, "role": role, "networks": networks, "labs": labs});
            output.json(&json!({"ok": true, "error": null, "name": name, "token": token, "entry": entry}));
        } else {
            output.lines(&token);
            let (networks, labs) = (json!(networks), json!(labs));
            output.usage(&format!(
                "The token is shown only once. Add this under `tokens:` in the agent's configuration, and restart it:\n  \
                 {name}: {{sha256: {sha256}, role: {role}, networks: {networks}, labs: {labs}}}\n"
            ));
        }
        Ok(Exit::Ok)
    }
}
