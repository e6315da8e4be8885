//! Where an agent listens.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use eve_iac_api::{Error, ErrorCode};
use tonic::transport::Uri;

/// An agent's address, as `EVE_IAC_AGENT` spells it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    /// `unix:PATH`.
    Unix(PathBuf),
    /// `https://HOST:PORT`, or `http://HOST:PORT` without TLS.
    Http(Uri),
}

impl FromStr for Address {
    type Err = Error;

    /// Errors never quote the text, which may hold a credential by mistake.
    fn from_str(text: &str) -> Result<Self, Error> {
        if let Some(path) = text.strip_prefix("unix:") {
            // gRPC also spells an absolute path as unix:///path.
            let path = path.strip_prefix("//").filter(|rest| rest.starts_with('/')).unwrap_or(path);
            return if path.is_empty() { Err(malformed()) } else { Ok(Self::Unix(path.into())) };
        }
        let uri: Uri = text.parse().map_err(|_| malformed())?;
        let is_bare = uri.authority().is_some_and(|authority| !authority.as_str().contains('@'))
            && uri.host().is_some_and(|host| !host.is_empty())
            && (uri.path(), uri.query()) == ("/", None);
        match uri.scheme_str() {
            Some("http" | "https") if is_bare => Ok(Self::Http(uri)),
            _ => Err(malformed()),
        }
    }
}

fn malformed() -> Error {
    let message = "the agent's address is not valid; set EVE_IAC_AGENT to unix:PATH, http://HOST:PORT or https://HOST:PORT, or unset it";
    Error::new(ErrorCode::InvalidArgument, message)
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unix(path) => write!(f, "unix:{}", path.display()),
            Self::Http(uri) => f.write_str(uri.to_string().trim_end_matches('/')),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_print_as_they_parse() {
        for text in ["unix:/run/a.sock", "unix:a.sock", "http://127.0.0.1:7070", "https://[::1]:7070"] {
            assert_eq!(text.parse::<Address>().unwrap().to_string(), text);
        }
        assert_eq!("unix:///run/a.sock".parse::<Address>().unwrap().to_string(), "unix:/run/a.sock");
    }

    #[test]
    fn bad_addresses_are_refused_unquoted() {
        for text in ["unix:", "/run/a.sock", "lab:7070", "http://", "http://me:hunter2@lab", "http://lab/hunter2"] {
            let error = text.parse::<Address>().unwrap_err();
            assert_eq!(error.code(), ErrorCode::InvalidArgument, "{text}");
            assert!(!error.message.contains("hunter2"));
        }
    }
}
