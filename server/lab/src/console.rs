//! A node's `console`: where its terminal is.

use std::fmt;
use std::net::Ipv6Addr;
use std::path::PathBuf;

use crate::Source;
use crate::error::LabError;
use crate::settings::whole_number;
use crate::variables::{Variables, is_lone_variable};
use crate::yaml::Entry;

const TELNET_PORT: u16 = 23;
const MAX_HOST_BYTES: usize = 253;
pub(crate) const FORMS: &str = "telnet://HOST:PORT, tcp://HOST:PORT, command:PROGRAM or sim:router";

/// How to reach a console. An IPv6 `host` has no brackets.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Console {
    Telnet {
        host: String,
        port: u16,
    },
    Tcp {
        host: String,
        port: u16,
    },
    /// `argv` is never empty.
    Command {
        argv: Vec<String>,
        directory: PathBuf,
        search_path: String,
    },
    /// `lab` is the topology file's path and `node` the node's key.
    Sim {
        lab: String,
        node: String,
    },
}

impl fmt::Debug for Console {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Telnet { host, port } => write!(f, "Telnet({host:?}, {port})"),
            Self::Tcp { host, port } => write!(f, "Tcp({host:?}, {port})"),
            // Arguments may hold secrets from variables.
            Self::Command { argv, directory, .. } => write!(f, "Command({} words, in {directory:?})", argv.len()),
            Self::Sim { lab, node } => write!(f, "Sim({lab:?}, {node:?})"),
        }
    }
}

pub(crate) fn read(entry: &Entry, node: &str, source: &Source, variables: &Variables) -> Result<Console, LabError> {
    let written = entry.text()?;
    let mut reader = Reader { entry, source, variables, expanded: false };
    if !is_lone_variable(written) {
        return reader.console(written, node);
    }
    reader.expanded = true;
    reader.console(&variables.expand_value(entry)?, node)
}

/// The console as written, but for credentials in a URL: the text is listed even when the node is refused.
pub(crate) fn shown(written: &str) -> String {
    match credentials(written) {
        Some((scheme, address)) => format!("{scheme}://********@{address}"),
        None => written.to_owned(),
    }
}

/// What lies on either side of a URL's credentials. A lone SSH user name is part of the address.
fn credentials(text: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = text.split_once("://").filter(|(scheme, _)| !scheme.contains(':'))?;
    let (user, address) = rest.rsplit_once('@')?;
    (!scheme.eq_ignore_ascii_case("ssh") || user.contains(':')).then_some((scheme, address))
}

/// Takes a console apart before it expands the parts, so that a variable cannot add a word or reshape a URL.
struct Reader<'a> {
    entry: &'a Entry,
    source: &'a Source<'a>,
    variables: &'a Variables<'a>,
    /// The whole text came from a variable.
    expanded: bool,
}

impl Reader<'_> {
    fn console(&self, text: &str, node: &str) -> Result<Console, LabError> {
        if credentials(text).is_some() {
            return Err(self.entry.error("holds credentials; move them to the node's `username` and `password`"));
        }
        let (scheme, rest) = text.split_once(':').unwrap_or_default();
        match (scheme.to_ascii_lowercase().as_str(), rest.strip_prefix("//")) {
            ("telnet", Some(address)) => {
                self.address(address, Some(TELNET_PORT)).map(|(host, port)| Console::Telnet { host, port })
            }
            ("tcp", Some(address)) => self.address(address, None).map(|(host, port)| Console::Tcp { host, port }),
            ("command", _) => self.command(rest),
            ("sim", _) => self.simulator(rest, node),
            (scheme @ ("ssh" | "serial" | "unix"), _) => Err(self
                .entry
                .error(format!("uses {scheme}:, which this version does not support; use {FORMS}"))
                .unsupported()),
            _ => Err(self.entry.error(format!("is not a console address; write {FORMS}"))),
        }
    }

    fn expand(&self, part: &str) -> Result<String, LabError> {
        if self.expanded { Ok(part.to_owned()) } else { self.variables.expand(part, self.entry) }
    }

    fn address(&self, address: &str, default_port: Option<u16>) -> Result<(String, u16), LabError> {
        let address = address.strip_suffix('/').unwrap_or(address);
        if address.contains(['/', '?', '#']) {
            return Err(self.entry.error("has a path or query; end it after HOST:PORT"));
        }
        let (host, port) = match address.rsplit_once(':') {
            Some((host, port)) if !address.ends_with(']') => (host, Some(port)),
            _ => (address, None),
        };
        let unbracketed_ipv6 = host.contains(':') && !host.starts_with('[');
        let host = host_name(&self.expand(host)?).filter(|_| !unbracketed_ipv6).ok_or_else(|| {
            self.entry
                .error("has no valid host; write a name, an IPv4 address or [an IPv6 address], and the port apart")
        })?;
        let port = match port {
            Some(port) => whole_number(&self.expand(port)?).filter(|&port| port != 0),
            None => default_port,
        };
        Ok((host, port.ok_or_else(|| self.entry.error("has no valid port; end it with :PORT, from 1 to 65535"))?))
    }

    fn command(&self, line: &str) -> Result<Console, LabError> {
        let words = shlex::split(line)
            .ok_or_else(|| self.entry.error("has an unclosed quote or a last backslash; quote it as in a shell"))?;
        self.variables.charge(words.len() * size_of::<String>())?;
        let argv = words.iter().map(|word| self.expand(word)).collect::<Result<Vec<_>, _>>()?;
        if argv.first().is_none_or(String::is_empty) {
            return Err(self.entry.error("names no program; write command:PROGRAM ARGUMENTS"));
        }
        if argv.iter().any(|word| word.contains('\0')) {
            return Err(self.entry.error("holds a NUL, which no program can be given; remove it"));
        }
        let Source { directory, search_path, .. } = *self.source;
        self.variables.charge(directory.len() + search_path.len())?;
        Ok(Console::Command { argv, directory: directory.into(), search_path: search_path.to_owned() })
    }

    fn simulator(&self, model: &str, node: &str) -> Result<Console, LabError> {
        if self.expand(model)? != "router" {
            return Err(self.entry.error("names no simulated device; write sim:router"));
        }
        let lab = format!("{}/{}", self.source.directory.trim_end_matches('/'), self.source.topology_file);
        self.variables.charge(lab.len())?;
        Ok(Console::Sim { lab, node: node.to_owned() })
    }
}

fn host_name(text: &str) -> Option<String> {
    let unbracketed = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    if let Ok(address) = unbracketed.parse::<Ipv6Addr>() {
        return Some(address.to_string());
    }
    if text.len() > MAX_HOST_BYTES || !text.chars().all(|c| c.is_alphanumeric() || matches!(c, '.' | '-' | '_')) {
        return None;
    }
    match url::Host::parse(text).ok()? {
        url::Host::Domain(name) => Some(name),
        // URLs read `010.0.0.1` as 8.0.0.1, which nobody means.
        address => Some(address.to_string()).filter(|usual| usual == text),
    }
}
