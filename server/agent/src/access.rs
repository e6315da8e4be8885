//! Who is calling, and what they may do. Every rule is here; `docs/agent.md` states them.

use std::net::SocketAddr;
use std::sync::Arc;

use eve_iac_api::{Error, ErrorCode};
use eve_iac_engine::{Code, Fault};
use eve_iac_lab::{Expansions, Origin};
use tonic::Request;

use crate::tokens::{ANY_LAB, Role, Token};

/// Each listener puts one in every request's extensions.
#[derive(Clone)]
pub enum Access {
    /// Whoever can open the Unix socket.
    Owner,
    Token(Arc<Token>),
}

/// Why not. It turns into `permission_denied`.
pub struct Denied(String);

impl Access {
    /// A request that no listener has marked may do nothing.
    pub fn of<T>(request: &Request<T>) -> Self {
        request.extensions().get().cloned().unwrap_or_else(|| Self::Token(Arc::default()))
    }

    /// `None` for the owner.
    pub fn token_name(&self) -> Option<Arc<str>> {
        match self {
            Self::Owner => None,
            Self::Token(token) => Some(token.name.clone()),
        }
    }

    /// For the log. The token's name comes first, as `owner` is whatever the caller says.
    pub fn label(&self, owner: &str) -> String {
        self.token_name().map_or_else(|| owner.to_owned(), |token| format!("token {token}: {owner}"))
    }

    /// How far a lab that this caller sends is trusted.
    /// A registered lab's variables come from the agent's environment, which is not a token's to see.
    pub fn concealed(&self, message: String, expansions: &Expansions) -> String {
        if matches!(self, Self::Token(_)) { expansions.conceal(&message) } else { message }
    }

    pub fn origin(&self) -> Origin {
        if matches!(self, Self::Owner) { Origin::Trusted } else { Origin::Sent }
    }

    pub fn may_manage_agent(&self) -> Result<(), Denied> {
        self.require(|_| false, || "may not stop the agent; ask its operator".to_owned())
    }

    /// For anything that types on a node, changes it, or holds a lease that could.
    pub fn may_write(&self) -> Result<(), Denied> {
        let advice = "may only observe: it can read, wait, watch and open observe sessions; ask for the operate role";
        self.require(|token| token.role == Role::Operate, || advice.to_owned())
    }

    /// For a registered lab.
    pub fn may_use_lab(&self, name: &str) -> Result<(), Denied> {
        self.require(
            |token| token.labs.iter().any(|lab| lab == name || lab == ANY_LAB),
            || format!("may not use the lab {name:?}; check the name, or have it added to the token's `labs`"),
        )
    }

    /// For a program, device, socket or file on the agent's machine, named by a lab of this origin.
    pub fn may_use_local(&self, origin: Origin, thing: &str) -> Result<(), Denied> {
        self.require(
            |_| origin == Origin::Trusted,
            || format!("may not send a lab with {thing}, which is on the agent's machine; have the lab registered"),
        )
    }

    /// Those of one host's resolved addresses that may be reached. Dial only these. No address at all is refused too.
    pub fn reachable(&self, addresses: &[SocketAddr]) -> Result<Vec<SocketAddr>, Denied> {
        let Self::Token(token) = self else { return Ok(addresses.to_vec()) };
        let is_allowed =
            |address: &&SocketAddr| token.networks.iter().any(|net| net.contains(&address.ip().to_canonical()));
        let allowed: Vec<_> = addresses.iter().filter(is_allowed).copied().collect();
        let complaint = || match addresses.first() {
            Some(first) => format!("may not reach {}; have it added to the token's `networks`", first.ip()),
            None => "may not reach a host whose address is unknown; check its name".to_owned(),
        };
        self.require(|_| !allowed.is_empty(), complaint)?;
        Ok(allowed)
    }

    fn require(&self, rule: impl FnOnce(&Token) -> bool, complaint: impl FnOnce() -> String) -> Result<(), Denied> {
        match self {
            Self::Token(token) if !rule(token) => Err(Denied(format!("the token {:?} {}", token.name, complaint()))),
            _ => Ok(()),
        }
    }
}

impl From<Denied> for Error {
    fn from(denied: Denied) -> Self {
        Self::new(ErrorCode::PermissionDenied, denied.0)
    }
}

impl From<Denied> for Fault {
    fn from(denied: Denied) -> Self {
        Self::new(Code::PermissionDenied, denied.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_passes_the_network_check_only_with_an_allowed_address() {
        let token = Token { networks: vec!["0.0.0.0/0".parse().unwrap()], ..Token::default() };
        let access = Access::Token(Arc::new(token));
        assert!(access.reachable(&["192.0.2.1:23".parse().unwrap()]).is_ok());
        assert!(access.reachable(&["[2001:db8::1]:23".parse().unwrap()]).is_err());
        assert!(access.reachable(&[]).is_err());
    }
}
