//! The configuration as it is written.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::Limits;
use crate::tokens::Role;

/// Paths are relative to the file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConfigFile {
    pub listen: Vec<String>,
    pub tls: Option<TlsFile>,
    pub allow_plaintext: bool,
    pub tokens: BTreeMap<String, TokenFile>,
    pub labs: BTreeMap<String, PathBuf>,
    pub eve: Option<ServerFile>,
    pub gns3: Option<ServerFile>,
    pub dialects: Vec<PathBuf>,
    pub limits: Option<Limits>,
    pub metrics_listen: Option<String>,
    pub record: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mapping with `certificate` and `key`")]
pub struct TlsFile {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mapping, as `eve-iac token new` prints it")]
pub struct TokenFile {
    pub sha256: String,
    pub role: Role,
    #[serde(default)]
    pub networks: Vec<String>,
    #[serde(default)]
    pub labs: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mapping with `url`")]
pub struct ServerFile {
    pub url: String,
    pub username: Option<String>,
    pub password: Option<String>,
    pub password_file: Option<PathBuf>,
    pub ca_file: Option<PathBuf>,
    pub verify_tls: Option<bool>,
}

impl ConfigFile {
    pub fn parse(text: &str) -> Result<Self, String> {
        // This reader refuses a key that comes twice, where serde would let the second token replace the first.
        eve_iac_lab::yaml::parse("", text.as_bytes())
            .map_err(|error| error.to_string().trim_start_matches([' ', ':']).to_owned())?;
        let file: Option<Self> = serde_yaml::from_str(text).map_err(|error| without_values(&error.to_string()))?;
        Ok(file.unwrap_or_default())
    }
}

/// serde quotes what it did not expect, which may be a password or a token in the wrong place.
fn without_values(message: &str) -> String {
    let found = ["invalid type", "invalid value", "unknown variant", "unknown field"];
    let start = found.iter().filter_map(|words| Some((message.find(words)?, words))).min();
    let Some(((start, words), end)) = start.zip(message.rfind(", expected")) else { return message.to_owned() };
    let in_account = ["eve", "gns3"].iter().any(|key| message.starts_with(key));
    let quoted = message.get(start + words.len()..end).unwrap_or_default();
    if *words == "unknown field" && !in_account && quoted.len() < 32 && !quoted.contains(':') {
        return message.to_owned();
    }
    [&message[..start], words, &message[end..]].concat()
}
