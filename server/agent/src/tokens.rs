//! Bearer tokens. The agent keeps only their digests: they are random and long, so a fast hash is enough.

use std::net::IpAddr;
use std::sync::Arc;

use base16ct::lower::encode_string as hex;
use eve_iac_api::{Error, ErrorCode};
use ipnet::IpNet;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tonic::metadata::MetadataMap;

/// In a token's `labs`, every registered lab.
pub const ANY_LAB: &str = "*";
const MAX_NAME_BYTES: usize = 64;

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    #[default]
    Observe,
    Operate,
}

#[derive(Default)]
pub struct Token {
    pub name: Arc<str>,
    /// In lower-case hex.
    pub sha256: String,
    pub role: Role,
    pub networks: Vec<IpNet>,
    pub labs: Vec<String>,
}

/// A new token, and its digest for the configuration.
pub fn new_token() -> Result<(String, String), Error> {
    let mut random = [0; 32];
    getrandom::fill(&mut random).map_err(|error| Error::new(ErrorCode::Internal, format!("no randomness: {error}")))?;
    // The prefix lets a secret scanner find one that has leaked.
    let token = format!("eveiac_{}", hex(&random));
    let digest = hex(&Sha256::digest(&token));
    Ok((token, digest))
}

/// The token that a request carries.
pub fn authenticate(tokens: &[Arc<Token>], headers: &MetadataMap) -> Result<Arc<Token>, Error> {
    let refused = |message| Error::new(ErrorCode::Unauthenticated, message);
    let header = headers.get("authorization").and_then(|header| header.to_str().ok()?.split_once(' '));
    let (_, shown) = header
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .ok_or_else(|| refused("this agent needs a token; set EVE_IAC_TOKEN to one from its operator"))?;
    let digest = hex(&Sha256::digest(shown.trim()));
    let found = tokens.iter().find(|token| token.sha256.as_bytes().ct_eq(digest.as_bytes()).into());
    found.cloned().ok_or_else(|| refused("the agent does not know this token; check EVE_IAC_TOKEN"))
}

/// For the name of a token or a registered lab.
pub fn check_name(name: &str) -> Result<(), String> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.@".contains(&byte));
    if is_plain && name.len() <= MAX_NAME_BYTES && name.starts_with(|first: char| first.is_ascii_alphanumeric()) {
        return Ok(());
    }
    Err(format!("{name:?} is not a name; use up to {MAX_NAME_BYTES} letters, digits, and - _ . @ after the first"))
}

/// A network, or one address.
pub fn parse_network(text: &str) -> Result<IpNet, String> {
    let network = text.parse::<IpNet>().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
    let network = network.map_err(|_| format!("{text:?} is not a network; write one such as 192.0.2.0/24"))?;
    if network != network.trunc() {
        return Err(format!(
            "{text:?} mixes an address with a network; write {} or {}",
            network.trunc(),
            network.addr()
        ));
    }
    Ok(network)
}
