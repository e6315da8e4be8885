//! `.eve-iac.yml`: the lab server that knows where the consoles are.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use url::Url;

use crate::Source;
use crate::error::LabError;
use crate::settings::refuse_controls;
use crate::spelling::{self, MANIFEST_KEYS, SERVER_KEYS};
use crate::variables::Variables;
use crate::yaml::{self, Entry};

pub const MANIFEST_FILE: &str = ".eve-iac.yml";
const MAX_VALUE_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ServerKind {
    Eve,
    Gns3,
}

/// A lab on a server.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ServerLab {
    pub kind: ServerKind,
    /// EVE-NG's path, as `/folder/name.unl`; or a GNS3 project's name or id.
    pub lab: String,
    /// `None` is the server in the agent's configuration.
    pub url: Option<Url>,
    pub account: Option<Account>,
    pub trust: Option<Trust>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Account {
    pub username: String,
    pub password: String,
}

impl fmt::Debug for Account {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Account").field("username", &self.username).finish_non_exhaustive()
    }
}

/// Which certificates an `https://` server may show, in place of the system's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Trust {
    CaFile(PathBuf),
    Any,
}

impl ServerLab {
    /// What it uses on the agent's own machine, if anything.
    pub fn local_thing(&self) -> Option<&'static str> {
        matches!(self.trust, Some(Trust::CaFile(_))).then_some("a `ca_file`")
    }
}

impl ServerKind {
    /// Its key, in a manifest and in the agent's configuration.
    pub fn key(self) -> &'static str {
        match self {
            Self::Eve => "eve",
            Self::Gns3 => "gns3",
        }
    }

    pub fn product(self) -> &'static str {
        match self {
            Self::Eve => "EVE-NG",
            Self::Gns3 => "GNS3",
        }
    }

    /// The key that names the lab.
    pub fn lab_key(self) -> &'static str {
        match self {
            Self::Eve => "lab",
            Self::Gns3 => "project",
        }
    }
}

/// A server's base URL, which ends with a slash. The error completes a sentence about the key.
pub fn server_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or("is not a server's address; write http://HOST:PORT or https://HOST")?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err("holds credentials; move them to `username` and `password`");
    }
    if url.query().is_some() || url.fragment().is_some() {
        return Err("has a ? or # part; end it after the host and port");
    }
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    Ok(url)
}

/// A bad value spoils only the nodes that need the server.
pub(crate) type Named = Option<Result<Arc<ServerLab>, LabError>>;

pub(crate) fn read(source: &Source, variables: &Variables) -> Result<Named, LabError> {
    let in_file = |error: LabError| error.in_file(MANIFEST_FILE);
    let manifest = yaml::parse(MANIFEST_FILE, source.manifest)?;
    let top = manifest.entries().unwrap_or_default();
    spelling::refuse_misspellings(top, MANIFEST_KEYS).map_err(in_file)?;
    let mut named =
        [ServerKind::Eve, ServerKind::Gns3].into_iter().filter_map(|kind| Some((kind, yaml::get(top, kind.key())?)));
    let Some((kind, entry)) = named.next() else { return Ok(None) };
    if let Some((_, second)) = named.next() {
        return Err(in_file(second.error("comes with `eve`; keep only the server that holds this lab")));
    }
    Ok(Some(server(kind, entry, source, variables).map(Arc::new).map_err(in_file)))
}

fn server(kind: ServerKind, entry: &Entry, source: &Source, variables: &Variables) -> Result<ServerLab, LabError> {
    let lab_key = kind.lab_key();
    let entries = entry.value.entries().ok_or_else(|| entry.error(format!("must be a mapping with a `{lab_key}`")))?;
    spelling::refuse_misspellings(entries, &[SERVER_KEYS, &[lab_key]].concat())?;
    let value = |key| yaml::get(entries, key).map(|entry| Ok((entry, text(entry, variables)?))).transpose();

    let lab = value(lab_key)?.filter(|(_, lab)| !lab.is_empty());
    let (lab_entry, lab) = lab.ok_or_else(|| entry.error(format!("has no `{lab_key}`; add the one to use")))?;
    let url = value("url")?.map(|(entry, text)| server_url(&text).map_err(|fault| entry.error(fault))).transpose()?;
    let account = match (value("username")?, value("password")?) {
        (Some((_, username)), Some((_, password))) => Some(Account { username, password }),
        (None, None) => None,
        (Some((entry, _)), None) => return Err(entry.error("needs a `password` beside it")),
        (None, Some((entry, _))) => return Err(entry.error("needs a `username` beside it")),
    };
    let ca_file = value("ca_file")?.map(|(_, path)| Trust::CaFile(Path::new(source.directory).join(path)));
    let trust = match value("verify_tls")? {
        Some((entry, text)) if !entry.flag_in(&text)? => match ca_file {
            Some(_) => return Err(entry.error("turns off the check that `ca_file` is for; remove one of them")),
            None => Some(Trust::Any),
        },
        _ => ca_file,
    };
    let lab = if kind == ServerKind::Eve { eve_path(lab_entry, &lab)? } else { lab };
    Ok(ServerLab { kind, lab, url, account, trust })
}

fn text(entry: &Entry, variables: &Variables) -> Result<String, LabError> {
    let text = variables.expand_value(entry)?;
    refuse_controls(entry, &text, &[], "remove it")?;
    if text.len() > MAX_VALUE_BYTES {
        return Err(entry.error(format!("is longer than {MAX_VALUE_BYTES} bytes; shorten it")));
    }
    Ok(text)
}

fn eve_path(entry: &Entry, text: &str) -> Result<String, LabError> {
    let segments: Vec<_> = text.split('/').filter(|segment| !segment.is_empty()).collect();
    if segments.is_empty() || segments.iter().any(|segment| [".", ".."].contains(segment)) {
        return Err(entry.error("is not a lab's path; write it from the top folder, as /folder/name.unl"));
    }
    let path = segments.join("/");
    Ok(format!("/{}.unl", path.strip_suffix(".unl").unwrap_or(&path)))
}
