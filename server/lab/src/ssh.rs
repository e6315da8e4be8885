//! A node's `ssh` settings: how to log in to an `ssh://` console.

use std::path::{Path, PathBuf};

use eve_iac_engine::Settings;
use secrecy::ExposeSecret;

use crate::error::LabError;
use crate::settings::refuse_controls;
use crate::spelling::{self, SSH_KEYS};
use crate::variables::Variables;
use crate::yaml::{self, Entry, Kind};
use crate::{Origin, Source};

/// As a `host_key`, it turns the check of the server's key off.
pub const ANY_HOST_KEY: &str = "any";
/// "SHA256:" and 32 bytes in base64.
const FINGERPRINT_BYTES: usize = 7 + 43;
const USUAL_CONFIG: &str = "~/.ssh/config";

/// Two nodes share a connection only if all of this is equal. It has no `Debug`, as it holds secrets.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct SshLogin {
    pub user: String,
    pub password: Option<String>,
    pub key: Option<PathBuf>,
    pub passphrase: Option<String>,
    /// An ssh-agent's socket.
    pub agent: Option<PathBuf>,
    /// Nothing else was given, so the keys of the agent's own user are tried, as `ssh` would.
    pub default_keys: bool,
    pub known_hosts: Option<PathBuf>,
    /// A fingerprint or [`ANY_HOST_KEY`], in place of a known_hosts file.
    pub host_key: Option<String>,
    /// Run in place of the shell.
    pub command: Option<String>,
    /// Outdated algorithms are offered too.
    pub legacy: bool,
    pub alias: Option<SshAlias>,
}

/// A host that an OpenSSH configuration may say more about. What the URL itself gives comes first.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SshAlias {
    pub file: PathBuf,
    /// As it was written, since `Host` lines tell capitals apart.
    pub name: String,
    pub user: Option<String>,
    pub port: Option<u16>,
}

/// The parts of an `ssh://` URL.
pub(crate) struct SshUrl {
    pub user: Option<String>,
    pub name: String,
    pub port: Option<u16>,
}

impl SshLogin {
    pub(crate) fn uses_local_files(&self) -> bool {
        let has_file = [&self.key, &self.agent, &self.known_hosts].into_iter().any(Option::is_some);
        self.default_keys || has_file || self.alias.is_some()
    }
}

/// What a node says about SSH outside its URL.
pub(crate) struct SshSettings<'a> {
    /// The node's `ssh`, then that of the defaults.
    pub mappings: [Option<&'a Entry>; 2],
    pub settings: &'a Settings,
}

impl SshSettings<'_> {
    pub fn login(
        &self,
        console: &Entry,
        url: SshUrl,
        source: &Source,
        variables: &Variables,
    ) -> Result<SshLogin, LabError> {
        let mut layers = Vec::new();
        for mapping in self.mappings.iter().flatten().take_while(|entry| !matches!(entry.value.kind, Kind::Null)) {
            let entries = mapping.value.entries().ok_or_else(|| mapping.error("must be a mapping, as {key: FILE}"))?;
            spelling::refuse_unknown(entries, SSH_KEYS)?;
            layers.push(entries);
        }
        let entry = |key| {
            let nearest = layers.iter().find_map(|entries| yaml::get(entries, key));
            nearest.filter(|entry| !matches!(entry.value.kind, Kind::Null))
        };
        let text = |key| {
            let Some(entry) = entry(key) else { return Ok(None) };
            let text = variables.expand_value(entry)?;
            refuse_controls(entry, &text, &[], "remove it").map(|()| Some(text))
        };
        let path = |key| {
            variables.charge(source.directory.len())?;
            // Only the agent knows its home, so `~/` is left for it.
            let base = |path: &str| Path::new(if path.starts_with("~/") { "" } else { source.directory });
            Ok::<_, LabError>(text(key)?.map(|path| base(&path).join(path)))
        };

        let legacy = match entry("legacy").zip(text("legacy")?) {
            Some((entry, text)) => entry.flag_in(&text)?,
            None => false,
        };
        let config = match text("config")?.and_then(|text| yaml::flag(&text)) {
            Some(is_wanted) => is_wanted.then(|| USUAL_CONFIG.into()),
            None => path("config")?,
        };
        let SshUrl { user, name, port } = url;
        let alias =
            config.map(|file| SshAlias { file, name, user: user.clone().filter(|user| !user.is_empty()), port });
        let user = user.or_else(|| self.settings.username.clone()).filter(|user| !user.is_empty());
        // The configuration may name one.
        let user = user.or_else(|| alias.is_some().then(String::new));
        let user = user.ok_or_else(|| console.error("names no user; write ssh://USER@HOST, or set `username`"))?;
        let password = text("password")?.or_else(|| Some(self.settings.password.as_ref()?.expose_secret().to_owned()));
        variables.charge(user.len() + password.as_ref().map_or(0, String::len))?;
        let host_key = text("host_key")?;
        if let Some((entry, fingerprint)) = entry("host_key").zip(host_key.as_ref())
            && fingerprint != ANY_HOST_KEY
            && !(fingerprint.starts_with("SHA256:") && fingerprint.len() == FINGERPRINT_BYTES)
        {
            return Err(entry.error("is not a fingerprint; write SHA256:..., as `ssh-keygen -l` prints it, or any"));
        }
        let (key, agent) = (path("key")?, path("agent")?);
        Ok(SshLogin {
            default_keys: source.origin == Origin::Trusted && password.is_none() && key.is_none() && agent.is_none(),
            passphrase: text("passphrase")?,
            known_hosts: path("known_hosts")?,
            command: text("command")?,
            user,
            password,
            key,
            agent,
            host_key,
            legacy,
            alias,
        })
    }
}
