//! How a device is reached, in our own format's terms. No part of an address can change the meaning of another.

use std::net::Ipv6Addr;

use crate::console::host_name;
use crate::error::LabError;
use crate::settings::whole_number;
use crate::ssh::ANY_HOST_KEY;

/// Options of `ssh` that lead to another machine than the one that is named.
const DETOURS: [&str; 4] = ["proxyjump", "proxycommand", "hostname", "include"];
const FLAGS_WITH_ARGUMENT: &str = "BbcDEeFIiJLlmOoPpQRSWw";

pub struct Way {
    pub console: String,
    /// Keys of a node's `ssh`.
    pub ssh: Vec<(&'static str, String)>,
}

/// A host, with what the inventory says of its port. `line` is where it says so.
pub struct Address {
    pub host: String,
    pub port: Option<String>,
    pub line: usize,
}

/// What we can honour of the options that an inventory gives to `ssh`.
#[derive(Default)]
pub struct SshOptions {
    pub is_legacy: bool,
    pub user: Option<String>,
    pub port: Option<String>,
    pub key: Option<String>,
    pub known_hosts: Option<String>,
    pub accepts_any_host_key: bool,
}

impl Way {
    pub fn telnet(address: &Address) -> Result<Self, LabError> {
        Ok(Self { console: format!("telnet://{}", address.checked()?), ssh: Vec::new() })
    }

    /// Without a user in the options, it is the node's `username`.
    pub fn ssh(address: Address, options: SshOptions) -> Result<Self, LabError> {
        let address = Address { port: address.port.or(options.port), ..address }.checked()?;
        let user = options.user.map(|user| format!("{}@", user.replace(':', "%3A"))).unwrap_or_default();
        let host_key = options.accepts_any_host_key.then(|| ANY_HOST_KEY.to_owned());
        let legacy = options.is_legacy.then(|| "true".to_owned());
        let given =
            [("key", options.key), ("known_hosts", options.known_hosts), ("host_key", host_key), ("legacy", legacy)];
        let ssh = given.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
        Ok(Self { console: format!("ssh://{user}{address}"), ssh })
    }

    /// `program` is a command line.
    pub fn in_container(
        runtime: &str,
        container: &str,
        user: Option<&str>,
        program: &str,
        line: usize,
    ) -> Result<Self, LabError> {
        let is_name = |name: &str, marks: &str| {
            name.starts_with(|first: char| first.is_ascii_alphanumeric())
                && name.chars().all(|character| character.is_ascii_alphanumeric() || marks.contains(character))
        };
        if !is_name(container, "_.-") || !user.is_none_or(|user| is_name(user, "_.-:")) {
            let message = "its container's name or user is not valid; use only letters, digits, _, . and -";
            return Err(LabError::at(line, message));
        }
        let user = user.map(|user| format!(" --user {user}")).unwrap_or_default();
        Ok(Self::program(&format!("{runtime} exec -it{user} {container} {program}")))
    }

    pub fn program(command_line: &str) -> Self {
        Self { console: format!("command:{command_line}"), ssh: Vec::new() }
    }
}

impl Address {
    fn checked(&self) -> Result<String, LabError> {
        let fault = |message| LabError::at(self.line, message);
        let host = host_name(self.host.trim())
            .ok_or_else(|| fault("its address is not valid; give a host's name or IP address"))?;
        let host = if host.parse::<Ipv6Addr>().is_ok() { format!("[{host}]") } else { host };
        let Some(port) = &self.port else { return Ok(host) };
        let port = whole_number::<u16>(port.trim()).filter(|port| *port != 0);
        Ok(format!("{host}:{}", port.ok_or_else(|| fault("its port is not valid; give a number from 1 to 65535"))?))
    }
}

impl SshOptions {
    /// Adds those of a command line. As for `ssh`, the first value of each counts. The error completes a sentence about
    /// the key that has them.
    pub fn add(&mut self, command_line: &str) -> Result<(), &'static str> {
        let mut words = shlex::split(command_line).ok_or("has an unclosed quote; quote it as in a shell")?.into_iter();
        while let Some(word) = words.next() {
            // Flags may be bundled, and the first that takes an argument has the rest of the word, or else the next.
            let Some(flags) = word.strip_prefix('-') else { continue };
            let Some(at) = flags.find(|flag| FLAGS_WITH_ARGUMENT.contains(flag)) else { continue };
            let (flag, attached) = flags[at..].split_at(1);
            let argument = if attached.is_empty() { words.next().unwrap_or_default() } else { attached.to_owned() };
            let (name, value) = match flag {
                "o" => argument.split_once(['=', ' ']).unwrap_or((&argument, "")),
                "J" => ("ProxyJump", &*argument),
                "F" => ("Include", &*argument),
                "i" => ("IdentityFile", &*argument),
                "l" => ("User", &*argument),
                "p" => ("Port", &*argument),
                _ => continue,
            };
            self.set(&name.to_ascii_lowercase(), value.trim_matches([' ', '=', '"']))?;
        }
        Ok(())
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), &'static str> {
        let setting = match name {
            _ if value == "/dev/null" || value.eq_ignore_ascii_case("none") => return Ok(()),
            _ if DETOURS.contains(&name) => {
                return Err("names a jump host or an SSH configuration, which only `ssh` itself can follow");
            }
            "stricthostkeychecking" => {
                self.accepts_any_host_key |= ["no", "off", "false"].iter().any(|no| value.eq_ignore_ascii_case(no));
                return Ok(());
            }
            "kexalgorithms" | "ciphers" | "macs" => {
                self.is_legacy |= !value.starts_with('-') && ["sha1", "cbc"].iter().any(|old| value.contains(old));
                return Ok(());
            }
            "user" => &mut self.user,
            "port" => &mut self.port,
            "identityfile" => &mut self.key,
            "userknownhostsfile" => &mut self.known_hosts,
            _ => return Ok(()),
        };
        setting.get_or_insert_with(|| value.to_owned());
        Ok(())
    }
}
