//! The router's configuration, and its text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};
use std::hash::{DefaultHasher, Hasher};
use std::net::Ipv4Addr;

use crate::Options;

const ETHERNET_PORTS: u8 = 4;

#[derive(Clone)]
pub struct Config {
    pub hostname: String,
    pub enable_secret: Option<Digest>,
    pub domain_lookup: bool,
    pub interfaces: BTreeMap<InterfaceName, Interface>,
    /// The `network` statements of each process.
    pub ospf: BTreeMap<u64, BTreeSet<OspfNetwork>>,
    pub routes: BTreeSet<Route>,
    pub banner: Option<String>,
    pub console: ConsoleLine,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum InterfaceName {
    Loopback(u8),
    Ethernet(u8),
}

#[derive(Clone, Default)]
pub struct Interface {
    pub description: Option<String>,
    pub address: Option<Subnet>,
    pub shutdown: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subnet {
    pub address: Ipv4Addr,
    pub mask: Ipv4Addr,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Route {
    pub destination: Subnet,
    pub next_hop: Ipv4Addr,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct OspfNetwork {
    pub address: Ipv4Addr,
    pub wildcard: Ipv4Addr,
    pub area: u64,
}

/// Stored and shown, but without effect.
#[derive(Clone, Default)]
pub struct ConsoleLine {
    pub exec_timeout: Option<(u64, u64)>,
    pub logging_synchronous: bool,
}

/// Keeps a secret out of the configuration's text. It is not a cryptographic hash.
#[derive(Clone, Copy, PartialEq)]
pub struct Digest(u64);

impl Digest {
    pub fn of(secret: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(secret.as_bytes());
        Self(hasher.finish())
    }

    /// Reads the form that the configuration shows, so that it can be pasted back.
    pub fn parse(text: &str) -> Option<Self> {
        u64::from_str_radix(text.strip_prefix("5 $sim$")?, 16).ok().map(Self)
    }
}

impl InterfaceName {
    /// Accepts `GigabitEthernet0/1`, `gi 0/1`, `lo0` and their like.
    pub fn parse(text: &str) -> Option<Self> {
        let (kind, number) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
        let kind = kind.trim().to_ascii_lowercase();
        if kind.is_empty() {
            None
        } else if "loopback".starts_with(&kind) {
            number.parse().ok().map(Self::Loopback)
        } else if "gigabitethernet".starts_with(&kind) {
            number.strip_prefix("0/")?.parse().ok().filter(|&port| port < ETHERNET_PORTS).map(Self::Ethernet)
        } else {
            None
        }
    }
}

impl Subnet {
    /// `None` when the mask has holes.
    pub fn new(address: Ipv4Addr, mask: Ipv4Addr) -> Option<Self> {
        (mask.to_bits().leading_ones() == mask.to_bits().count_ones()).then_some(Self { address, mask })
    }

    pub fn network(self) -> Ipv4Addr {
        self.address & self.mask
    }

    pub fn cidr(self) -> String {
        format!("{}/{}", self.network(), self.mask.to_bits().count_ones())
    }
}

impl Config {
    pub fn new(options: Options) -> Self {
        let port = |number| (InterfaceName::Ethernet(number), Interface { shutdown: true, ..Interface::default() });
        Self {
            hostname: options.hostname,
            enable_secret: options.enable_secret.as_deref().map(Digest::of),
            domain_lookup: true,
            interfaces: (0..ETHERNET_PORTS).map(port).collect(),
            ospf: BTreeMap::new(),
            routes: BTreeSet::new(),
            banner: None,
            console: ConsoleLine::default(),
        }
    }
}

impl Display for InterfaceName {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Loopback(number) => write!(f, "Loopback{number}"),
            Self::Ethernet(port) => write!(f, "GigabitEthernet0/{port}"),
        }
    }
}

impl Display for Interface {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if let Some(description) = &self.description {
            writeln!(f, " description {description}")?;
        }
        match self.address {
            Some(Subnet { address, mask }) => writeln!(f, " ip address {address} {mask}")?,
            None => writeln!(f, " no ip address")?,
        }
        if self.shutdown {
            writeln!(f, " shutdown")?;
        }
        Ok(())
    }
}

impl Display for ConsoleLine {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if let Some((minutes, seconds)) = self.exec_timeout {
            writeln!(f, " exec-timeout {minutes} {seconds}")?;
        }
        if self.logging_synchronous {
            writeln!(f, " logging synchronous")?;
        }
        Ok(())
    }
}

impl Display for Config {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "!\nservice timestamps log datetime msec\n!\nhostname {}\n!", self.hostname)?;
        if let Some(Digest(digest)) = self.enable_secret {
            writeln!(f, "enable secret 5 $sim${digest:016x}\n!")?;
        }
        if !self.domain_lookup {
            writeln!(f, "no ip domain-lookup\n!")?;
        }
        for (name, interface) in &self.interfaces {
            writeln!(f, "interface {name}\n{interface}!")?;
        }
        for (process, networks) in &self.ospf {
            writeln!(f, "router ospf {process}")?;
            for OspfNetwork { address, wildcard, area } in networks {
                writeln!(f, " network {address} {wildcard} area {area}")?;
            }
            writeln!(f, "!")?;
        }
        for Route { destination, next_hop } in &self.routes {
            writeln!(f, "ip route {} {} {next_hop}", destination.address, destination.mask)?;
        }
        if let Some(banner) = &self.banner {
            writeln!(f, "banner motd ^C{banner}^C")?;
        }
        writeln!(f, "!\nline con 0\n{}!\nend", self.console)
    }
}
