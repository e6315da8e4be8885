//! The agent's configuration file. `docs/agent.md` describes it.

mod file;
mod limits;

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::Read;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use eve_iac_engine::{DialectError, Dialects};
use eve_iac_lab::{Account, ServerKind, Trust, server_url};
use file::{ConfigFile, ServerFile, TlsFile, TokenFile};
pub(crate) use limits::{Limits, check_size};
use tonic::transport::{Identity, Server, ServerTlsConfig};
use url::Url;

use crate::tokens::{ANY_LAB, Token, check_name, parse_network};

const MAX_FILE_BYTES: u64 = 1 << 20;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("{}: {}", .0.display(), .1)]
    File(PathBuf, String),
    #[error(transparent)]
    Dialect(#[from] DialectError),
}

pub struct Config {
    /// As `--listen` spells them.
    pub listen: Vec<String>,
    /// As `--metrics-listen` spells it.
    pub metrics_listen: Option<String>,
    pub(crate) limits: Limits,
    pub(crate) tls: Option<ServerTlsConfig>,
    allow_plaintext: bool,
    pub(crate) tokens: Vec<Arc<Token>>,
    pub(crate) labs: BTreeMap<String, PathBuf>,
    pub(crate) servers: HashMap<ServerKind, OwnServer>,
    pub(crate) dialects: Arc<Dialects>,
    /// Where every console is recorded.
    pub(crate) record: Option<Arc<Path>>,
}

/// The server of the labs that name none.
pub(crate) struct OwnServer {
    pub url: Url,
    pub account: Option<Account>,
    pub trust: Option<Trust>,
}

impl Default for Config {
    fn default() -> Self {
        let (listen, metrics_listen, limits, tls, tokens, labs, servers, allow_plaintext) = Default::default();
        Self {
            listen,
            metrics_listen,
            limits,
            tls,
            allow_plaintext,
            tokens,
            labs,
            servers,
            dialects: Dialects::built_in(),
            record: None,
        }
    }
}

impl Config {
    pub fn load(path: &Path) -> Result<Self, ConfigError> {
        let in_file = |message| ConfigError::File(path.to_owned(), message);
        let file = ConfigFile::parse(read(path)?.trim_start_matches('\u{feff}')).map_err(in_file)?;
        let absolute = std::path::absolute(path).map_err(|error| in_file(error.to_string()))?;
        let directory = absolute.parent().unwrap_or(Path::new("/"));
        let paths = file.dialects.iter().map(|dialect| directory.join(dialect));
        let files = paths.map(|path| Ok((path.display().to_string(), read(&path)?)));
        let dialects = Dialects::with_files(&files.collect::<Result<Vec<_>, ConfigError>>()?)?;
        Self::checked(file, directory, dialects).map_err(in_file)
    }

    /// `$XDG_CONFIG_HOME/eve-iac/agent.yml`, if there is such a file.
    pub fn default_path() -> Option<PathBuf> {
        let named = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let folder = named.or_else(|| Some(std::env::home_dir()?.join(".config")))?;
        Some(folder.join("eve-iac/agent.yml")).filter(|path| path.exists())
    }

    /// The scheme that clients will use there, or why the agent must not listen there.
    pub fn scheme_for(&self, address: SocketAddr) -> Result<&'static str, &'static str> {
        match self.tls {
            _ if self.tokens.is_empty() => {
                Err("TCP needs `tokens` in the configuration; make one with `eve-iac token new`, or use unix:PATH")
            }
            Some(_) => Ok("https"),
            None if self.allow_plaintext || address.ip().to_canonical().is_loopback() => Ok("http"),
            None => Err("tokens would cross the network unencrypted; configure `tls`, or set `allow_plaintext: true`"),
        }
    }

    fn checked(file: ConfigFile, directory: &Path, dialects: Arc<Dialects>) -> Result<Self, String> {
        let mut config = Self { allow_plaintext: file.allow_plaintext, dialects, ..Self::default() };
        (config.limits, config.metrics_listen) = (file.limits.unwrap_or_default().checked()?, file.metrics_listen);
        config.record = file.record.map(|path| record_directory(&path, directory)).transpose()?;
        for address in file.listen {
            let socket = address.strip_prefix("unix:").filter(|path| !path.is_empty());
            config
                .listen
                .push(socket.map(|path| format!("unix:{}", directory.join(path).display())).unwrap_or(address));
        }
        config.tls = file.tls.map(|file| tls(&file, directory)).transpose().map_err(|cause| format!("tls: {cause}"))?;
        for (name, path) in file.labs {
            check_name(&name).map_err(|cause| format!("labs: {cause}"))?;
            let path = directory.join(path);
            eve_iac_api::pack::pack_lab(&path).map_err(|error| format!("labs.{name}: {}", error.message))?;
            config.labs.insert(name, path);
        }
        for (name, written) in file.tokens {
            check_name(&name).map_err(|cause| format!("tokens: {cause}"))?;
            let token = config.token(&name, written).map_err(|cause| format!("tokens.{name}: {cause}"))?;
            config.tokens.push(Arc::new(token));
        }
        for (kind, written) in [(ServerKind::Eve, file.eve), (ServerKind::Gns3, file.gns3)] {
            let server = written.map(|written| server(written, directory)).transpose();
            config.servers.extend(server.map_err(|cause| format!("{}: {cause}", kind.key()))?.map(|own| (kind, own)));
        }
        Ok(config)
    }

    fn token(&self, name: &str, written: TokenFile) -> Result<Token, String> {
        let sha256 = written.sha256.to_ascii_lowercase();
        if sha256.len() != 64 || !sha256.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err("`sha256` is not 64 hex digits; give the digest that `eve-iac token new` printed".to_owned());
        }
        if let Some(twin) = self.tokens.iter().find(|other| other.sha256 == sha256) {
            return Err(format!("it has the same `sha256` as {}; make a token for each", twin.name));
        }
        if let Some(lab) = written.labs.iter().find(|lab| *lab != ANY_LAB && !self.labs.contains_key(*lab)) {
            return Err(format!("the lab {lab:?} is not registered; add it under `labs`"));
        }
        let networks = written.networks.iter().map(|text| parse_network(text)).collect::<Result<_, _>>()?;
        Ok(Token { name: name.into(), sha256, role: written.role, networks, labs: written.labs })
    }
}

fn record_directory(path: &Path, directory: &Path) -> Result<Arc<Path>, String> {
    let text = path.to_string_lossy();
    if ["", "true", "false"].contains(&&*text) || text.contains("${") || text.starts_with('~') {
        return Err(
            "record: give a directory's path, in full or from this file; ${NAME} and ~ are not expanded".to_owned()
        );
    }
    Ok(directory.join(path).into())
}

fn tls(file: &TlsFile, directory: &Path) -> Result<ServerTlsConfig, String> {
    let pem = |path| read(&directory.join(path)).map_err(|error| error.to_string());
    let identity = Identity::from_pem(pem(&file.certificate)?, pem(&file.key)?);
    let tls = ServerTlsConfig::new().identity(identity).timeout(HANDSHAKE_TIMEOUT);
    // Tried now, so that the agent never says that it listens and then fails.
    let tried = Server::builder().tls_config(tls.clone());
    tried.map(|_| tls).map_err(|_| "give a PEM `certificate` and its own unencrypted PEM `key`".to_owned())
}

fn server(file: ServerFile, directory: &Path) -> Result<OwnServer, String> {
    // It would be sent as it stands, and repeated failures may lock the account.
    if [Some(&file.url), file.username.as_ref(), file.password.as_ref()]
        .iter()
        .flatten()
        .any(|text| text.contains("${"))
    {
        return Err("${NAME} is not expanded in this file; write the value, or use `password_file`".to_owned());
    }
    let url = server_url(&file.url).map_err(|fault| format!("`url` {fault}"))?;
    let account = match (file.username, file.password, file.password_file) {
        (None, None, None) => None,
        (Some(username), Some(password), None) => Some(Account { username, password }),
        (Some(username), None, Some(path)) => {
            let text = read(&directory.join(path)).map_err(|error| error.to_string())?;
            let password = text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).to_owned();
            Some(Account { username, password })
        }
        _ => return Err("give `username` with one of `password` and `password_file`".to_owned()),
    };
    let trust = match (file.ca_file.map(|path| directory.join(path)), file.verify_tls) {
        (Some(_), Some(false)) => return Err("give `ca_file` or `verify_tls: false`, not both".to_owned()),
        (Some(path), _) => {
            eve_iac_trust::ca_file(&path).map_err(|cause| format!("{cause}; check `ca_file`"))?;
            Some(Trust::CaFile(path))
        }
        (None, verify) => (verify == Some(false)).then_some(Trust::Any),
    };
    Ok(OwnServer { url, account, trust })
}

fn read(path: &Path) -> Result<String, ConfigError> {
    let mut text = String::new();
    let cause = match File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_string(&mut text)) {
        Ok(bytes) if bytes as u64 <= MAX_FILE_BYTES => return Ok(text),
        Ok(_) => format!("it is larger than {MAX_FILE_BYTES} bytes; shorten it"),
        Err(error) => format!("{error}; it must be a readable file in UTF-8"),
    };
    Err(ConfigError::File(path.to_owned(), cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn off_loopback_tcp_needs_tls_or_an_opt_out() {
        let mut config = Config { tokens: vec![Arc::default()], ..Config::default() };
        let scheme = |config: &Config, address: &str| config.scheme_for(address.parse().unwrap()).ok();
        assert_eq!([scheme(&config, "[::1]:1"), scheme(&config, "0.0.0.0:1")], [Some("http"), None]);
        config.allow_plaintext = true;
        assert_eq!(scheme(&config, "192.0.2.1:1"), Some("http"));
    }
}
