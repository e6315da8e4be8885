//! An OpenSSH configuration, as far as it says where a host is.
//!
//! The library reads the values and matches the hosts. It is given one option at a time, because it would take an
//! option's last value where `ssh` takes the first, join a Match block to the Host above it, and refuse valid options
//! that do not concern us.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ssh2_config::{Host, HostClause, HostParams, ParseRule, SshConfig};

use super::expanded;

/// With all that it includes.
const MAX_BYTES: u64 = 4 << 20;
const MAX_FILES: usize = 1024;
/// As in `ssh`.
const MAX_INCLUDE_DEPTH: usize = 16;
const READ_KEYWORDS: [&str; 5] = ["hostname", "user", "port", "identityfile", "proxyjump"];

#[derive(Default)]
pub struct OpenSshConfig {
    /// In the order of reading.
    options: Vec<(Scope, Setting)>,
    bytes: u64,
    files: usize,
}

/// The `Host` lines that an option stands under: its own, and those above each `Include` on the way to it.
#[derive(Clone, Default)]
struct Scope {
    hosts: Arc<[Host]>,
    is_under_match: bool,
}

enum Setting {
    HostName(String),
    User(String),
    Port(u16),
    IdentityFiles(Vec<PathBuf>),
    Proxy(Proxy),
}

#[derive(Clone)]
pub enum Proxy {
    None,
    Jumps(Vec<String>),
    Command,
}

/// What the configuration says about one host.
#[derive(Default)]
pub struct HostOptions {
    pub host_name: Option<String>,
    pub user: Option<String>,
    pub port: Option<u16>,
    pub identity_files: Vec<PathBuf>,
    pub proxy: Option<Proxy>,
}

impl OpenSshConfig {
    /// The error completes a sentence about the file.
    pub fn read(file: &Path) -> Result<Self, String> {
        let mut config = Self::default();
        config.add_file(file, &Scope::default())?;
        Ok(config)
    }

    pub fn options_for(&self, name: &str) -> HostOptions {
        let mut found = HostOptions::default();
        for (_, setting) in
            self.options.iter().filter(|(scope, _)| scope.hosts.iter().all(|host| host.intersects(name)))
        {
            match setting {
                Setting::HostName(host_name) => _ = found.host_name.get_or_insert_with(|| host_name.clone()),
                Setting::User(user) => _ = found.user.get_or_insert_with(|| user.clone()),
                Setting::Port(port) => _ = found.port.get_or_insert(*port),
                Setting::IdentityFiles(files) => found.identity_files.extend_from_slice(files),
                Setting::Proxy(proxy) => _ = found.proxy.get_or_insert_with(|| proxy.clone()),
            }
        }
        found
    }

    fn add_file(&mut self, file: &Path, outer: &Scope) -> Result<(), String> {
        let about = file.metadata().ok().filter(|about| about.is_file());
        self.bytes +=
            about.ok_or_else(|| format!("cannot be read, as {file:?} is not a file; check `ssh.config`"))?.len();
        self.files += 1;
        if self.bytes > MAX_BYTES || self.files > MAX_FILES || outer.hosts.len() > MAX_INCLUDE_DEPTH {
            return Err(format!(
                "is over {} MiB or {MAX_FILES} files, or includes itself; shorten it",
                MAX_BYTES >> 20
            ));
        }
        let bytes = std::fs::read(file).map_err(|error| format!("cannot be read: {file:?}: {error}"))?;
        let mut scope = outer.under(&["*".to_owned()]);
        for (number, line) in (1..).zip(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines()) {
            let (keyword, rest) = line.trim().split_once([' ', '\t', '=']).unwrap_or_default();
            let (keyword, rest) = (keyword.to_ascii_lowercase(), rest.trim_start_matches([' ', '\t', '=']));
            let at_line = |cause: &str| format!("cannot be followed: line {number} of {file:?} {cause}");
            let words = || shlex::split(rest).ok_or_else(|| at_line("has an unclosed quote; close it"));
            let setting = match keyword.as_str() {
                "host" => {
                    scope = outer.under(&words()?);
                    continue;
                }
                "match" => {
                    scope = Scope { is_under_match: true, ..outer.under(&["*".to_owned()]) };
                    continue;
                }
                "include" => {
                    words()?
                        .iter()
                        .flat_map(|pattern| included(pattern))
                        .try_for_each(|file| self.add_file(&file, &scope))?;
                    continue;
                }
                "proxycommand" => {
                    Setting::Proxy(if rest.eq_ignore_ascii_case("none") { Proxy::None } else { Proxy::Command })
                }
                _ if READ_KEYWORDS.contains(&&*keyword) => {
                    setting(&keyword, &words()?).ok_or_else(|| at_line("has no valid value; correct it"))?
                }
                _ => continue,
            };
            if !scope.is_under_match {
                self.options.push((scope.clone(), setting));
            } else if !matches!(setting, Setting::IdentityFiles(_)) {
                let advice = "give `ssh.config` a file without it, or use a `command:ssh` console";
                return Err(at_line(&format!("is in a Match block, and may change the way to a host; {advice}")));
            }
        }
        Ok(())
    }
}

impl Scope {
    fn under(&self, patterns: &[String]) -> Self {
        let clause =
            |pattern: &String| HostClause::new(pattern.trim_start_matches('!').into(), pattern.starts_with('!'));
        let host =
            Host::new(patterns.iter().map(clause).collect(), HostParams::new(&ssh2_config::DefaultAlgorithms::empty()));
        Self { hosts: self.hosts.iter().cloned().chain([host]).collect(), ..*self }
    }
}

fn setting(keyword: &str, words: &[String]) -> Option<Setting> {
    let [value] = words else { return None };
    let line = format!("{keyword} \"{value}\"");
    let params = SshConfig::default().parse(&mut line.as_bytes(), ParseRule::STRICT).ok()?.query("");
    let proxy = |jumps: Vec<String>| if value.eq_ignore_ascii_case("none") { Proxy::None } else { Proxy::Jumps(jumps) };
    (params.host_name.map(Setting::HostName))
        .or(params.user.map(Setting::User))
        .or(params.port.map(Setting::Port))
        .or(params.identity_file.map(Setting::IdentityFiles))
        .or(params.proxy_jump.map(proxy).map(Setting::Proxy))
}

/// In the order of their names. A relative path starts in `~/.ssh`, wherever the including file is.
fn included(pattern: &str) -> Vec<PathBuf> {
    let pattern = expanded("~/.ssh").join(expanded(pattern));
    glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten().filter(|file| file.is_file()).collect()
}
