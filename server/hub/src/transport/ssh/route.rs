//! The servers on the way to an SSH console: the node's own, and any jump hosts that an OpenSSH configuration names.

use std::path::{Path, PathBuf};

use eve_iac_lab::{SshAlias, SshLogin, host_and_port};

use super::config::{HostOptions, OpenSshConfig, Proxy};
use super::expanded;

const MAX_JUMPS: usize = 8;
const USUAL_PORT: u16 = 22;

/// It has no `Debug`, as it holds secrets.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Route {
    /// In the order in which they are passed.
    pub jumps: Vec<Hop>,
    pub target: Hop,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Hop {
    pub host: String,
    pub port: u16,
    pub login: SshLogin,
    /// The configuration's keys, which need not exist.
    pub identity_files: Vec<PathBuf>,
}

impl Route {
    pub fn direct(host: &str, port: u16, login: &SshLogin) -> Self {
        let target = Hop { host: host.to_owned(), port, login: login.clone(), identity_files: Vec::new() };
        Self { jumps: Vec::new(), target }
    }

    /// The error completes a sentence about the file.
    pub fn configured(config: &OpenSshConfig, alias: &SshAlias, login: &SshLogin) -> Result<Self, String> {
        Self::through(config, alias, login, MAX_JUMPS)
    }

    /// The server that is dialled.
    pub fn first(&self) -> &Hop {
        self.jumps.first().unwrap_or(&self.target)
    }

    fn through(config: &OpenSshConfig, alias: &SshAlias, login: &SshLogin, jumps_left: usize) -> Result<Self, String> {
        let options = config.options_for(&alias.name);
        let mut route = Self { jumps: Vec::new(), target: hop(&options, alias, login)? };
        let jumps = match &options.proxy {
            Some(Proxy::Jumps(jumps)) => jumps,
            Some(Proxy::Command) => {
                return Err(format!(
                    "gives {:?} a ProxyCommand; use ProxyJump, or a `command:ssh` console",
                    alias.name
                ));
            }
            Some(Proxy::None) | None => return Ok(route),
        };
        let jumps_left = jumps_left.checked_sub(jumps.len()).ok_or_else(|| {
            format!("has more than {MAX_JUMPS} jumps before {:?}; give a jump host `ProxyJump none`", alias.name)
        })?;
        // The node's password and fingerprint are not the jump host's.
        let user = std::env::var("USER").or_else(|_| std::env::var("LOGNAME")).unwrap_or_default();
        let login = SshLogin {
            user,
            default_keys: true,
            agent: login.agent.clone(),
            passphrase: login.passphrase.clone(),
            known_hosts: login.known_hosts.clone(),
            ..SshLogin::default()
        };
        for (place, written) in jumps.iter().enumerate() {
            let alias = jump_alias(written, &alias.file)?;
            // As in `ssh`, only the first may have jumps of its own.
            if place == 0 {
                let Self { jumps, target } = Self::through(config, &alias, &login, jumps_left)?;
                route.jumps.extend(jumps.into_iter().chain([target]));
            } else {
                route.jumps.push(hop(&config.options_for(&alias.name), &alias, &login)?);
            }
        }
        Ok(route)
    }
}

fn hop(options: &HostOptions, alias: &SshAlias, login: &SshLogin) -> Result<Hop, String> {
    let host = filled(options.host_name.as_deref().unwrap_or("%h"), &[('h', &alias.name)])?.to_ascii_lowercase();
    if host.is_empty() || !host.chars().all(|mark| mark.is_alphanumeric() || ".-_:".contains(mark)) {
        return Err(format!("leads to {host:?}, which is not a host's name; correct it"));
    }
    let port = alias.port.or(options.port).unwrap_or(USUAL_PORT);
    let user = alias.user.as_ref().or(options.user.as_ref()).unwrap_or(&login.user).clone();
    if user.is_empty() {
        return Err(format!("names no User for {:?}; add one", alias.name));
    }
    let port_text = port.to_string();
    let tokens = [('d', "~"), ('h', &*host), ('n', &*alias.name), ('p', &*port_text), ('r', &*user)];
    let files = options.identity_files.iter().map(|file| filled(&file.to_string_lossy(), &tokens).map(expanded));
    let identity_files = files.collect::<Result<_, _>>()?;
    Ok(Hop { host, port, login: SshLogin { user, alias: None, ..login.clone() }, identity_files })
}

fn jump_alias(written: &str, file: &Path) -> Result<SshAlias, String> {
    let written = written.strip_prefix("ssh://").unwrap_or(written);
    let (user, address) = written.rsplit_once('@').map_or((None, written), |(user, rest)| (Some(user.into()), rest));
    let (name, port) = host_and_port(address);
    let port = port.map(str::parse).transpose().map_err(|_| format!("has the jump {written:?}; correct its port"))?;
    Ok(SshAlias { file: file.to_owned(), name: name.trim_matches(['[', ']']).to_owned(), user, port })
}

/// With OpenSSH's tokens, such as `%h`, filled in.
fn filled(text: &str, tokens: &[(char, &str)]) -> Result<String, String> {
    let (mut marks, mut whole) = (text.chars(), String::new());
    while let Some(mark) = marks.next() {
        if mark != '%' {
            whole.push(mark);
            continue;
        }
        let letter = marks.next();
        let value = tokens.iter().chain(&[('%', "%")]).find(|(known, _)| Some(*known) == letter);
        whole += value.ok_or_else(|| format!("has a token in {text:?} that we cannot fill in; write it out"))?.1;
    }
    Ok(whole)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn route(config: &str, name: &str) -> Result<Vec<String>, String> {
        let alias = SshAlias { file: PathBuf::new(), name: name.into(), user: None, port: None };
        let login = SshLogin { user: "node".into(), password: Some("secret".into()), ..SshLogin::default() };
        let folder = tempfile::tempdir().unwrap();
        let (own, included) = config.split_once("-- included\n").unwrap_or((config, ""));
        for (name, text) in [("config", own), ("more.conf", included)] {
            std::fs::write(folder.path().join(name), text.replace("HERE", &folder.path().to_string_lossy())).unwrap();
        }
        let Route { jumps, target } =
            Route::configured(&OpenSshConfig::read(&folder.path().join("config"))?, &alias, &login)?;
        assert!(jumps.iter().all(|jump| jump.login.password.is_none()) && target.login.password.is_some());
        Ok(jumps.iter().chain([&target]).map(|hop| format!("{}@{}:{}", hop.login.user, hop.host, hop.port)).collect())
    }

    #[test]
    fn the_first_value_counts_and_jumps_are_looked_up_too() {
        let config = "\u{feff}AddKeysToAgent confirm\r\n\r\nHost R?\r\n  HostName=%h.lab # a note\r\n\tport 2222\r\n\
            ProxyJump inner,me@[::1]:23\r\nHost inner\r\n ProxyJump outer\r\nMatch all\r\n ForwardAgent yes\r\n\
            Host inner outer\r\n User gate\r\nHost *\r\n Port 24\r\n";
        let expected = ["gate@outer:24", "gate@inner:24", "me@::1:23", "node@r1.lab:2222"];
        assert_eq!(route(config, "R1").unwrap(), expected);
        assert_eq!(route(config, "other").unwrap(), ["node@other:24"]);
        assert_eq!(route("Host a\nProxyCommand none\nHost *\nProxyJump b", "a").unwrap(), ["node@a:22"]);
    }

    /// Each is what `ssh -G a` says.
    #[test]
    fn what_the_library_alone_would_get_wrong() {
        for config in [
            "Port 1\nPort 2",
            "Host \"b\" 'a'\nPort 1\nPort 2\nHost *\nPort 3",
            "Host a\nProxyCommand none\nProxyJump b\nPort 1",
            "Include HERE/*.conf HERE/missing\nPort 2\n-- included\nAddKeysToAgent confirm\nHost a\nPort 1\nMatch all\nForwardAgent yes",
            "Host b\nInclude HERE/more.conf\nHost * !b\nPort 1\n-- included\nHost a\nPort 2",
        ] {
            assert_eq!(route(config, "a").unwrap(), ["node@a:1"], "{config}");
        }
    }

    #[test]
    fn what_could_lead_to_another_machine_is_refused() {
        for (config, cause) in [
            ("Host a\nProxyCommand nc %h %p", "ProxyCommand"),
            ("Host b\nUser x\nMatch exec true\nHostName elsewhere", "Match block"),
            ("User x\nProxyJump gate", "more than 8 jumps"),
            ("HostName %C", "token"),
            ("Port many", "line 1 of"),
            ("Match originalhost a\nInclude HERE/more.conf\n-- included\nPort 2", "Match block"),
            ("Include HERE/config", "includes itself"),
        ] {
            assert!(route(config, "a").is_err_and(|error| error.contains(cause)), "{config}");
        }
    }
}
