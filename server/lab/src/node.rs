//! One entry of `nodes`.

use std::path::Path;
use std::sync::Arc;

use eve_iac_engine::Settings;

use crate::console::{self, Console};
use crate::error::LabError;
use crate::inventory::Host;
use crate::manifest::Named;
use crate::patterns::Patterns;
use crate::record;
use crate::secrets::{Expansions, Secrets};
use crate::settings::SettingsReader;
use crate::spelling::{self, NODE_KEYS, SETTING_KEYS};
use crate::ssh::SshSettings;
use crate::variables::Variables;
use crate::vars::{self, Vars};
use crate::yaml::{self, Entry, Kind};
use crate::{Guest, Origin, Source};

#[derive(Clone, Debug)]
pub struct Node {
    pub key: String,
    /// Its `name`, else its key.
    pub name: String,
    /// Another name that it answers to.
    pub(crate) alias: Option<String>,
    /// It is from another tool's inventory, so `console_text` has its variables filled in.
    pub is_imported: bool,
    /// Its `console` with variables unexpanded and a URL's credentials masked, or nothing.
    pub console_text: String,
    /// The name of its lab.
    pub lab: Arc<str>,
    /// That of its lab, on the caller's machine.
    pub directory: Arc<str>,
    /// Where its lab wants its console recorded.
    pub record: Option<Arc<Path>>,
    /// Those of its lab.
    pub secrets: Secrets,
    /// That of its lab.
    pub origin: Origin,
    /// Those of its lab.
    pub expansions: Arc<Expansions>,
    /// A bad value or an unset variable spoils only the nodes that use it.
    pub target: Result<Target, LabError>,
    /// Boxed, as few nodes have one.
    pub guest: Option<Box<Result<Guest, LabError>>>,
    /// It has a `guest`, and neither a `console` nor a lab server; or it is no device at all, such as a bridge.
    pub is_guest_only: bool,
    /// Its own, and those of the lab's defaults.
    groups: [Arc<[Arc<str>]>; 2],
    pub(crate) vars: Vars,
}

impl Node {
    pub fn groups(&self) -> impl Iterator<Item = &str> {
        let [own, defaults] = &self.groups;
        own.iter().chain(defaults.iter().filter(|group| !own.contains(group))).map(|group| &**group)
    }
}

/// All that a request needs to use a node.
#[derive(Clone, Debug)]
pub struct Target {
    pub console: Console,
    pub settings: Arc<Settings>,
}

pub(crate) struct NodeReader<'a> {
    source: &'a Source<'a>,
    variables: &'a Variables<'a>,
    expansions: Arc<Expansions>,
    settings: SettingsReader<'a>,
    server: &'a Named,
    keys: Vec<&'static str>,
    lab: Arc<str>,
    directory: Arc<str>,
    record: Option<Arc<Path>>,
    default_groups: Arc<[Arc<str>]>,
}

impl<'a> NodeReader<'a> {
    pub fn new(
        source: &'a Source<'a>,
        variables: &'a Variables<'a>,
        expansions: Arc<Expansions>,
        server: &'a Named,
        lab: &str,
        top: &[Entry],
        defaults: &[Entry],
    ) -> Result<Self, LabError> {
        let keys = [NODE_KEYS, SETTING_KEYS].concat();
        spelling::refuse_misspellings(defaults, &keys)?;
        let settings = SettingsReader::new(defaults, variables, Patterns::new(source.may_compile));
        let record = yaml::get(defaults, record::KEY).or(yaml::get(top, record::KEY));
        let record = record.and_then(|entry| record::directory(entry, source, variables));
        Ok(Self {
            source,
            variables,
            expansions,
            settings,
            server,
            keys,
            lab: lab.into(),
            directory: source.directory.into(),
            record,
            default_groups: vars::groups(defaults).into(),
        })
    }

    pub fn read(&mut self, node: &Entry) -> Result<Node, LabError> {
        let key = &*node.key;
        let entries = node
            .value
            .entries()
            .ok_or_else(|| node.error("must be a mapping; write its address as {console: \"telnet://HOST:PORT\"}"))?;
        spelling::refuse_misspellings(entries, &self.keys).map_err(|error| error.on_node(key))?;
        let console = self.settings.effective(entries, "console");
        let written = console.as_ref().and_then(|entry| entry.text().ok()).unwrap_or_default();
        self.variables.charge(written.len())?;
        let name = name(entries, self.variables);
        let target = match (&console, self.server) {
            (None, Some(Err(in_manifest))) => Err(in_manifest.clone()),
            _ => name
                .clone()
                .and_then(|name| self.target(node, name, entries, console.as_ref()))
                .map_err(|error| error.on_node(key).in_file(self.source.topology_file)),
        };
        let guest = yaml::get(entries, "guest").filter(|entry| !entry.value.is_absent()).map(|entry| {
            let guest = console::read_guest(entry, self.source, self.variables);
            Box::new(guest.map_err(|error| error.on_node(key).in_file(self.source.topology_file)))
        });
        self.variables.check_total()?;
        Ok(Node {
            key: key.to_owned(),
            name: name.ok().flatten().unwrap_or_else(|| key.to_owned()),
            alias: None,
            is_imported: false,
            console_text: console::shown(written),
            lab: self.lab.clone(),
            directory: self.directory.clone(),
            record: match yaml::get(entries, record::KEY) {
                Some(entry) => record::directory(entry, self.source, self.variables),
                None => self.record.clone(),
            },
            secrets: Secrets::default(),
            origin: self.source.origin,
            expansions: self.expansions.clone(),
            target,
            is_guest_only: guest.is_some() && console.is_none() && self.server.is_none(),
            guest,
            groups: [vars::groups(entries).into(), self.default_groups.clone()],
            vars: Vars::read(entries),
        })
    }

    /// A node of another tool's inventory. Every fault in it is its own, even one in the shape of our keys.
    pub fn import(&mut self, host: Host) -> Result<Node, LabError> {
        let Host { key, line, alias, labels, settings, has_no_console } = host;
        let file = self.source.topology_file;
        let mut read = |settings: Vec<Entry>| {
            let entries = labels.iter().cloned().chain(settings).collect();
            self.read(&Entry::new(key.clone(), line, Kind::Map(entries)))
        };
        let node = match settings.map_err(|fault| fault.on_node(&key)).and_then(&mut read) {
            Ok(node) => node,
            Err(fault) => Node { target: Err(fault.in_file(file)), ..read(Vec::new())? },
        };
        Ok(Node { alias, is_imported: true, is_guest_only: has_no_console, ..node })
    }

    fn target(
        &mut self,
        node: &Entry,
        name: Option<String>,
        entries: &[Entry],
        console: Option<&Entry>,
    ) -> Result<Target, LabError> {
        let settings = self.settings.read(entries)?;
        let console = match (console, self.server) {
            (Some(console), _) => {
                let ssh = SshSettings { mappings: self.settings.layers(entries, "ssh"), settings: &settings };
                console::read(console, &node.key, ssh, self.source, self.variables)?
            }
            (None, Some(Ok(server))) => {
                Console::Listed { server: server.clone(), node: name.unwrap_or_else(|| node.key.to_string()) }
            }
            (None, _) => {
                let advice = format!("name a lab server in .eve-iac.yml, or add one: {}", console::FORMS);
                return Err(LabError::at(node.line, format!("it has no `console`; {advice}")));
            }
        };
        Ok(Target { console, settings })
    }
}

/// The `name` of a node or a lab, if it has one.
pub(crate) fn name(entries: &[Entry], variables: &Variables) -> Result<Option<String>, LabError> {
    let entry = yaml::get(entries, "name").filter(|entry| !entry.value.is_absent());
    Ok(entry.map(|entry| variables.expand_value(entry)).transpose()?.filter(|name| !name.is_empty()))
}
