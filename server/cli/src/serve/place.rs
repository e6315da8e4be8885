//! Where to listen, as `--listen` and the configuration spell it.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use eve_iac_agent::Config;
use eve_iac_api::{Error, ErrorCode};
use eve_iac_client::Address;

pub enum Place {
    Unix(PathBuf),
    /// With the scheme that clients use.
    Tcp(SocketAddr, &'static str),
}

impl Place {
    pub fn parse(text: &str, config: &Config) -> Result<Self, Error> {
        let refused = |why| Error::new(ErrorCode::InvalidArgument, format!("cannot listen on `{text}`; {why}"));
        if let Ok(Address::Unix(path)) = text.parse() {
            return Ok(Self::Unix(path));
        }
        // IPv4 sorts first, so that `localhost` is 127.0.0.1.
        let address = text.to_socket_addrs().ok().and_then(Iterator::min);
        let address = address.ok_or_else(|| refused("write unix:PATH, or HOST:PORT such as 127.0.0.1:7443"))?;
        Ok(Self::Tcp(address, config.scheme_for(address).map_err(refused)?))
    }
}
