//! A node's `console`: where its terminal is.

use std::fmt;
use std::net::Ipv6Addr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::LabError;
use crate::settings::whole_number;
use crate::ssh::{SshSettings, SshUrl};
use crate::variables::{Variables, is_lone_variable};
use crate::yaml::Entry;
use crate::{Guest, GuestPort, Origin, SerialLine, ServerLab, Source, SshLogin};

const TELNET_PORT: u16 = 23;
const SSH_PORT: u16 = 22;
const MAX_HOST_BYTES: usize = 253;
pub(crate) const FORMS: &str =
    "telnet://HOST:PORT, tcp://HOST:PORT, ssh://USER@HOST, serial:PATH, unix:PATH, command:PROGRAM or sim:router";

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
    Ssh {
        host: String,
        port: u16,
        login: Arc<SshLogin>,
    },
    Serial {
        path: PathBuf,
        line: SerialLine,
    },
    Unix {
        path: PathBuf,
    },
    /// Wherever the lab server says that the node of this name is.
    Listed {
        server: Arc<ServerLab>,
        node: String,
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

/// The network addresses that connecting to a console reaches, which a caller must be allowed.
pub enum Reach<'a> {
    Host {
        host: &'a str,
        port: u16,
    },
    /// Wherever this lab server says that the node is.
    LabServer {
        server: &'a ServerLab,
        node: &'a str,
    },
    /// None at all. What it uses instead is [`Console::local_thing`].
    ThisMachine,
}

/// These two decide who may use a console, so a new kind does not compile until it has answered both.
#[deny(clippy::wildcard_enum_match_arm)]
impl Console {
    pub fn reach(&self) -> Reach<'_> {
        match self {
            Self::Telnet { host, port } | Self::Tcp { host, port } | Self::Ssh { host, port, .. } => {
                Reach::Host { host, port: *port }
            }
            Self::Listed { server, node } => Reach::LabServer { server, node },
            Self::Serial { .. } | Self::Unix { .. } | Self::Command { .. } | Self::Sim { .. } => Reach::ThisMachine,
        }
    }

    /// What it uses on the agent's own machine, if anything.
    pub fn local_thing(&self) -> Option<&'static str> {
        match self {
            Self::Command { .. } => Some("a command: console"),
            Self::Serial { .. } => Some("a serial: console"),
            Self::Unix { .. } => Some("a unix: console"),
            Self::Ssh { login, .. } => {
                login.uses_local_files().then_some("an SSH key, agent, configuration or known_hosts file")
            }
            Self::Listed { server, .. } => server.local_thing(),
            Self::Telnet { .. } | Self::Tcp { .. } | Self::Sim { .. } => None,
        }
    }
}

impl fmt::Debug for Console {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Telnet { host, port } => write!(f, "Telnet({host:?}, {port})"),
            Self::Tcp { host, port } => write!(f, "Tcp({host:?}, {port})"),
            Self::Ssh { host, port, login } => write!(f, "Ssh({:?}, {host:?}, {port})", login.user),
            Self::Serial { path, line } => write!(f, "Serial({path:?}, {})", line.baud),
            Self::Unix { path } => write!(f, "Unix({path:?})"),
            Self::Listed { server, node } => write!(f, "Listed({:?}, {node:?})", server.lab),
            // Arguments may hold secrets from variables.
            Self::Command { argv, directory, .. } => write!(f, "Command({} words, in {directory:?})", argv.len()),
            Self::Sim { lab, node } => write!(f, "Sim({lab:?}, {node:?})"),
        }
    }
}

pub(crate) fn read(
    entry: &Entry,
    node: &str,
    ssh: SshSettings,
    source: &Source,
    variables: &Variables,
) -> Result<Console, LabError> {
    let (reader, text) = Reader::new(entry, source, variables)?;
    reader.console(&text, node, &ssh)
}

pub(crate) fn read_guest(entry: &Entry, source: &Source, variables: &Variables) -> Result<Guest, LabError> {
    let (reader, text) = Reader::new(entry, source, variables)?;
    if text.eq_ignore_ascii_case("console") {
        return Ok(Guest::Console);
    }
    let (scheme, rest) = text.split_once(':').unwrap_or_default();
    match scheme.to_ascii_lowercase().as_str() {
        "unix" => reader.path(rest).map(GuestPort::Unix).map(Guest::Agent),
        "command" => {
            let (directory, search_path) = (source.directory.into(), source.search_path.to_owned());
            Ok(Guest::Agent(GuestPort::Command { argv: reader.words(rest)?, directory, search_path }))
        }
        _ => Err(entry.error("is not a guest's address; write unix:PATH, command:PROGRAM or console")),
    }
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

impl<'a> Reader<'a> {
    fn new(entry: &'a Entry, source: &'a Source, variables: &'a Variables) -> Result<(Self, String), LabError> {
        let expanded = is_lone_variable(entry.text()?);
        let text = if expanded { variables.expand_value(entry)? } else { entry.text()?.to_owned() };
        Ok((Self { entry, source, variables, expanded }, text))
    }

    fn console(&self, text: &str, node: &str, ssh: &SshSettings) -> Result<Console, LabError> {
        if credentials(text).is_some() {
            return Err(self.entry.error("holds credentials; move them to the node's `username` and `password`"));
        }
        let (scheme, rest) = text.split_once(':').unwrap_or_default();
        match (scheme.to_ascii_lowercase().as_str(), rest.strip_prefix("//")) {
            ("telnet", Some(address)) => {
                self.address(address, Some(TELNET_PORT)).map(|(host, port)| Console::Telnet { host, port })
            }
            ("tcp", Some(address)) => self.address(address, None).map(|(host, port)| Console::Tcp { host, port }),
            ("command", _) => {
                let (directory, search_path) = (self.source.directory.into(), self.source.search_path.to_owned());
                Ok(Console::Command { argv: self.words(rest)?, directory, search_path })
            }
            ("sim", _) => self.simulator(rest, node),
            ("ssh", Some(address)) => self.ssh(address, ssh),
            ("serial", _) => self.serial(rest),
            ("unix", _) => self.path(rest).map(|path| Console::Unix { path }),
            _ => Err(self.entry.error(format!("is not a console address; write {FORMS}"))),
        }
    }

    fn expand(&self, part: &str) -> Result<String, LabError> {
        if self.expanded { Ok(part.to_owned()) } else { self.variables.expand(part, self.entry) }
    }

    fn address(&self, address: &str, default_port: Option<u16>) -> Result<(String, u16), LabError> {
        if address.strip_suffix('/').unwrap_or(address).contains(['/', '?', '#']) {
            return Err(self.entry.error("has a path or query; end it after HOST:PORT"));
        }
        let (host, port) = host_and_port(address);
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

    fn ssh(&self, address: &str, ssh: &SshSettings) -> Result<Console, LabError> {
        let (user, address) = match address.rsplit_once('@') {
            Some((user, address)) => (Some(self.expand(&user.replace("%3A", ":").replace("%3a", ":"))?), address),
            None => (None, address),
        };
        let (host, port) = self.address(address, Some(SSH_PORT))?;
        let (name, written_port) = host_and_port(address);
        let name = self.expand(name)?.trim_matches(['[', ']']).to_owned();
        let url = SshUrl { user, name, port: written_port.map(|_| port) };
        Ok(Console::Ssh { host, port, login: Arc::new(ssh.login(self.entry, url, self.source, self.variables)?) })
    }

    fn serial(&self, text: &str) -> Result<Console, LabError> {
        let (path, settings) = text.split_once('?').unwrap_or((text, ""));
        let mut line = SerialLine::default();
        for setting in settings.split('&').filter(|setting| !setting.is_empty()) {
            let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
            line.set(name, &self.expand(value)?).map_err(|fault| self.entry.error(fault))?;
        }
        Ok(Console::Serial { path: self.path(path)?, line })
    }

    fn path(&self, text: &str) -> Result<PathBuf, LabError> {
        // As URLs spell an absolute path.
        let path = self.expand(text.strip_prefix("//").filter(|rest| rest.starts_with('/')).unwrap_or(text).trim())?;
        if path.is_empty() || path.contains(char::is_control) {
            return Err(self.entry.error("has no valid path; write one after the colon"));
        }
        self.variables.charge(self.source.directory.len())?;
        Ok(Path::new(self.source.directory).join(path))
    }

    fn words(&self, line: &str) -> Result<Vec<String>, LabError> {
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
        self.variables.charge(self.source.directory.len() + self.source.search_path.len())?;
        Ok(argv)
    }

    fn simulator(&self, model: &str, node: &str) -> Result<Console, LabError> {
        if self.expand(model)? != "router" {
            return Err(self.entry.error("names no simulated device; write sim:router"));
        }
        // A sender chooses its `directory`, and must not reach a trusted lab's simulator by that.
        let realm = if self.source.origin == Origin::Sent { "sent:" } else { "" };
        let lab = format!("{realm}{}/{}", self.source.directory.trim_end_matches('/'), self.source.topology_file);
        self.variables.charge(lab.len())?;
        Ok(Console::Sim { lab, node: node.to_owned() })
    }
}

/// Takes `HOST:PORT` apart. An IPv6 host keeps its brackets.
pub fn host_and_port(address: &str) -> (&str, Option<&str>) {
    let address = address.strip_suffix('/').unwrap_or(address);
    match address.rsplit_once(':') {
        Some((host, port)) if !address.ends_with(']') => (host, Some(port)),
        _ => (address, None),
    }
}

pub(crate) fn host_name(text: &str) -> Option<String> {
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
