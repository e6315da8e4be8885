//! Which agent to call, and as whom.

use std::env::{self, VarError};
use std::path::{Path, PathBuf};

use eve_iac_api::{Error, ErrorCode};
use nix::unistd::{Uid, User};
use secrecy::SecretString;

use crate::{Address, socket};

/// How a [`Client`](crate::Client) finds its agent.
#[derive(Clone, Debug)]
pub struct Options {
    /// The agent to call; by default, the user's own.
    pub address: Option<Address>,
    /// A bearer token for every call.
    pub token: Option<SecretString>,
    /// PEM certificates to trust for `https://`, in place of the system's.
    pub ca_file: Option<PathBuf>,
    /// How others see this client.
    pub owner: String,
    /// The `eve-iac` binary that starts the user's own agent when none runs. `None` never starts one.
    pub start_with: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self { address: None, token: None, ca_file: None, owner: default_owner(), start_with: Some("eve-iac".into()) }
    }
}

impl Options {
    /// The defaults, with `EVE_IAC_AGENT`, `EVE_IAC_TOKEN` and `EVE_IAC_CA_FILE`. An empty variable counts as unset.
    pub fn from_env() -> Result<Self, Error> {
        Ok(Self {
            address: variable("EVE_IAC_AGENT")?.map(|text| text.parse()).transpose()?,
            token: variable("EVE_IAC_TOKEN")?.map(SecretString::from),
            ca_file: variable("EVE_IAC_CA_FILE")?.map(PathBuf::from),
            ..Self::default()
        })
    }

    /// The address that these options lead to.
    pub fn agent_address(&self) -> Address {
        self.address.clone().unwrap_or_else(|| Address::Unix(socket::default_path()))
    }
}

fn variable(name: &str) -> Result<Option<String>, Error> {
    match env::var(name) {
        Err(VarError::NotUnicode(_)) => {
            Err(Error::new(ErrorCode::InvalidArgument, format!("{name} is not UTF-8; export it again as text")))
        }
        value => Ok(value.ok().filter(|value| !value.is_empty())),
    }
}

/// Such as `alice (eve-iac)`.
fn default_owner() -> String {
    let user = ["USER", "LOGNAME"].into_iter().find_map(|name| variable(name).ok().flatten());
    // Containers and CI jobs often set neither.
    let user = user.or_else(|| Some(User::from_uid(Uid::effective()).ok()??.name));
    let user = user.unwrap_or_else(|| format!("uid {}", socket::own_uid()));
    let program = env::args_os().next().unwrap_or_default();
    format!("{user} ({})", Path::new(&program).file_name().unwrap_or_default().display())
}
