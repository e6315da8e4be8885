//! One entry of `nodes`.

use std::sync::Arc;

use eve_iac_engine::Settings;

use crate::Source;
use crate::console::{self, Console};
use crate::error::LabError;
use crate::settings::SettingsReader;
use crate::spelling::{self, NODE_KEYS, SETTING_KEYS};
use crate::variables::Variables;
use crate::yaml::{self, Entry};

#[derive(Clone, Debug)]
pub struct Node {
    pub key: String,
    /// Its `name`, else its key.
    pub name: String,
    /// Its `console` with variables unexpanded and a URL's credentials masked, or nothing.
    pub console_text: String,
    /// A bad value or an unset variable spoils only the nodes that use it.
    pub target: Result<Target, LabError>,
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
    settings: SettingsReader<'a>,
    keys: Vec<&'static str>,
}

impl<'a> NodeReader<'a> {
    pub fn new(source: &'a Source<'a>, variables: &'a Variables<'a>, defaults: &[Entry]) -> Result<Self, LabError> {
        let keys = [NODE_KEYS, SETTING_KEYS].concat();
        spelling::refuse_misspellings(defaults, &keys)?;
        Ok(Self { source, variables, settings: SettingsReader::new(defaults, variables), keys })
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
        let target = name.clone().and_then(|_| self.target(node, entries, console.as_ref()));
        self.variables.check_total()?;
        Ok(Node {
            key: key.to_owned(),
            name: name.ok().flatten().unwrap_or_else(|| key.to_owned()),
            console_text: console::shown(written),
            target: target.map_err(|error| error.on_node(key).in_file(self.source.topology_file)),
        })
    }

    fn target(&mut self, node: &Entry, entries: &[Entry], console: Option<&Entry>) -> Result<Target, LabError> {
        let console = console
            .ok_or_else(|| LabError::at(node.line, format!("it has no `console`; add one: {}", console::FORMS)))?;
        Ok(Target {
            console: console::read(console, &node.key, self.source, self.variables)?,
            settings: self.settings.read(entries)?,
        })
    }
}

/// The `name` of a node or a lab, if it has one.
pub(crate) fn name(entries: &[Entry], variables: &Variables) -> Result<Option<String>, LabError> {
    let entry = yaml::get(entries, "name").filter(|entry| !entry.value.is_absent());
    Ok(entry.map(|entry| variables.expand_value(entry)).transpose()?.filter(|name| !name.is_empty()))
}
