//! A whole lab.

use std::collections::BTreeSet;
use std::sync::Arc;

use eve_iac_engine::{SecretWords, Settings};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Map, Value as Json};

use crate::error::{LabError, quoted};
use crate::inventory::{self, Inventory};
use crate::lookup::{Index, NodeNotFound};
use crate::manifest::{self, Named, ServerLab};
use crate::node::{self, Node, NodeReader};
use crate::patterns::MayCompile;
use crate::secrets::{Expansions, Secrets};
use crate::spelling::{self, TOPOLOGY_KEYS};
use crate::variables::Variables;
use crate::vars::Vars;
use crate::yaml::{self, Entry, Kind, Value};

/// The most nodes in one lab.
pub const MAX_NODES: usize = 100_000;
/// The file that a lab's directory stands for.
const TOPOLOGY_FILE: &str = "topology.yml";

/// Who wrote a lab.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// The agent's owner: it came over the Unix socket, or is registered.
    #[default]
    Trusted,
    /// It came with a token.
    Sent,
}

/// A packed lab. It has no `Debug`, as it holds secrets.
#[derive(Clone, Default)]
pub struct Source<'a> {
    /// The name of the lab's directory.
    pub name: &'a str,
    pub directory: &'a str,
    pub topology_file: &'a str,
    pub topology: &'a [u8],
    pub manifest: &'a [u8],
    /// Names and values.
    pub variables: Vec<(&'a str, &'a str)>,
    /// The caller's `PATH`.
    pub search_path: &'a str,
    pub origin: Origin,
    /// The lab server's nodes, which stand in for an absent `nodes`.
    pub listed_nodes: &'a [String],
    pub may_compile: Option<MayCompile<'a>>,
}

#[derive(Clone, Debug)]
pub struct Lab {
    /// The topology's `name`, else the directory's.
    pub name: String,
    nodes: Vec<Node>,
    index: Index,
    nodes_from: Option<Arc<ServerLab>>,
    expanded_bytes: usize,
    secrets: Secrets,
    pub expansions: Arc<Expansions>,
    default_vars: Vars,
    /// What `vars` are filled in from, and the name of their file.
    variables: Vec<(String, SecretString)>,
    topology_file: String,
}

impl Lab {
    /// Fails for faults in a file's shape. Those in one node's values are left in its `target`.
    pub fn parse(source: &Source) -> Result<Self, LabError> {
        let variables = Variables::new(&source.variables);
        let server = manifest::read(source, &variables)?;
        let in_file = |error: LabError| error.in_file(source.topology_file);
        let topology = yaml::parse(source.topology_file, source.topology)
            .map_err(|error| inventory::explain_unparsed(source.topology).map_or(error, in_file))?;
        // Beside a lab server, a topology.yml needs no `nodes`, and may have any other tool's keys.
        let is_ours = server.is_some() && source.topology_file == TOPOLOGY_FILE;
        if let Some(inventory) = (!is_ours).then(|| inventory::read(&topology, &variables)).flatten() {
            return inventory.and_then(|inventory| Self::import(inventory, source, &variables)).map_err(in_file);
        }
        let has_nodes = topology.entries().is_none_or(|top| yaml::get(top, "nodes").is_some());
        let nodes_from = server.clone().filter(|_| !has_nodes).transpose()?;
        Self::read(&topology, source, &variables, &server, nodes_from).map_err(in_file)
    }

    /// The server whose nodes are this lab's, as the topology lists none. Parse again with its `listed_nodes`.
    pub fn nodes_from(&self) -> Option<&ServerLab> {
        self.nodes_from.as_deref()
    }

    /// Its passwords, passphrases and `send_secret`s.
    pub fn secrets(&self) -> &SecretWords {
        &self.secrets.0
    }

    /// In file order.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The keys of the nodes that `all` means: those that have only a guest are left out.
    pub fn console_keys(&self) -> impl Iterator<Item = String> {
        self.with_console().map(|node| node.key.clone())
    }

    /// The keys of the nodes that have a console and are in any of these groups. Each group must have one.
    pub fn keys_in_groups(&self, groups: &[String]) -> Result<Vec<String>, String> {
        const MAX_LISTED: usize = 20;
        let known: BTreeSet<_> = self.with_console().flat_map(Node::groups).collect();
        if let Some(unknown) = groups.iter().find(|group| !known.contains(group.as_str())) {
            let listed: Vec<_> = known.iter().take(MAX_LISTED).map(|group| quoted(group)).collect();
            let advice = if listed.is_empty() {
                "give nodes `groups: [NAME]`".to_owned()
            } else {
                format!("use {}", listed.join(", "))
            };
            return Err(format!("no node is in the group {}; {advice}", quoted(unknown)));
        }
        let wanted: BTreeSet<_> = groups.iter().map(String::as_str).collect();
        let members = self.with_console().filter(|node| node.groups().any(|group| wanted.contains(group)));
        Ok(members.map(|node| node.key.clone()).collect())
    }

    /// What a node's templates see: its `vars` over those of the defaults, and its `name`.
    pub fn template_context(&self, node: &Node) -> Result<Json, LabError> {
        let values: Vec<_> = self.variables.iter().map(|(name, value)| (&**name, value.expose_secret())).collect();
        let variables = Variables::new(&values);
        let mut context = Map::new();
        for vars in [&self.default_vars, &node.vars] {
            vars.merge_into(&mut context, &variables)
                .map_err(|error| error.on_node(&node.key).in_file(&self.topology_file))?;
        }
        context.insert("name".to_owned(), node.name.as_str().into());
        Ok(context.into())
    }

    /// Roughly the memory that it takes.
    pub fn weight(&self) -> usize {
        self.expanded_bytes + self.nodes.len() * (size_of::<Node>() + size_of::<Settings>())
    }

    /// The node with this key, else the one with this name.
    pub fn find(&self, key_or_name: &str) -> Result<&Node, NodeNotFound> {
        self.index.find(&self.nodes, key_or_name)
    }

    pub(crate) fn with_console(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| !node.is_guest_only)
    }

    /// Whether any node has this key or name.
    pub(crate) fn has(&self, key_or_name: &str) -> bool {
        self.index.has(key_or_name)
    }

    fn read(
        topology: &Value,
        source: &Source,
        variables: &Variables,
        server: &Named,
        nodes_from: Option<Arc<ServerLab>>,
    ) -> Result<Self, LabError> {
        let top = topology.entries().unwrap_or_default();
        spelling::refuse_misspellings(top, TOPOLOGY_KEYS)?;
        let listed = nodes_from.as_ref().map(|_| as_nodes(source.listed_nodes));
        let nodes = yaml::get(top, "nodes").or(listed.as_ref()).ok_or_else(|| {
            let advice = format!("add nodes: {{n_1: {{console: \"sim:router\"}}}}, {}", inventory::OTHER_FORMATS);
            LabError::at(topology.line, format!("the file has no `nodes`; {advice}"))
        })?;
        let entries = mapping(nodes, "n_1: {console: ...}")?;
        if entries.len() > MAX_NODES {
            return Err(nodes.error(format!("has more than {MAX_NODES} nodes; split the lab")));
        }
        let defaults = yaml::get(top, "defaults").map(|entry| mapping(entry, "username: admin")).transpose()?;
        // The name is only a label, so an unset variable in it stops nothing.
        let name = node::name(top, variables).ok().flatten().unwrap_or_else(|| source.name.to_owned());
        let expansions = Arc::new(Expansions::new(source.variables.iter().copied()));
        let mut reader =
            NodeReader::new(source, variables, expansions.clone(), server, &name, top, defaults.unwrap_or_default())?;
        let nodes = entries.iter().map(|entry| reader.read(entry)).collect::<Result<_, _>>()?;
        let default_vars = Vars::read(defaults.unwrap_or_default());
        Ok(Self { nodes_from, ..Self::of(name, nodes, default_vars, expansions, source, variables) })
    }

    fn import(inventory: Inventory, source: &Source, variables: &Variables) -> Result<Self, LabError> {
        if inventory.hosts.len() > MAX_NODES {
            return Err(LabError::new(format!("the file has more than {MAX_NODES} nodes; split the lab")));
        }
        let name = inventory.name.unwrap_or_else(|| source.name.to_owned());
        let expansions = Arc::new(Expansions::new(source.variables.iter().copied()));
        let mut reader = NodeReader::new(source, variables, expansions.clone(), &None, &name, &[], &[])?;
        let nodes = inventory.hosts.into_iter().map(|host| reader.import(host)).collect::<Result<_, _>>()?;
        Ok(Self::of(name, nodes, Vars::default(), expansions, source, variables))
    }

    fn of(
        name: String,
        mut nodes: Vec<Node>,
        default_vars: Vars,
        expansions: Arc<Expansions>,
        source: &Source,
        variables: &Variables,
    ) -> Self {
        let secrets = Secrets::of(&nodes);
        for node in &mut nodes {
            node.secrets = secrets.clone();
        }
        let vars_bytes = nodes.iter().map(|node| node.vars.weight()).sum::<usize>() + default_vars.weight();
        Self {
            name,
            default_vars,
            variables: source.variables.iter().map(|(name, value)| (name.to_string(), (*value).into())).collect(),
            topology_file: source.topology_file.to_owned(),
            index: Index::new(&nodes),
            secrets,
            expansions,
            nodes,
            nodes_from: None,
            expanded_bytes: variables.expanded_bytes() + vars_bytes,
        }
    }
}

fn as_nodes(names: &[String]) -> Entry {
    Entry::new("nodes", 1, Kind::Map(names.iter().map(|name| Entry::new(name.as_str(), 1, Kind::Empty)).collect()))
}

pub(crate) fn mapping<'a>(entry: &'a Entry, example: &str) -> Result<&'a [Entry], LabError> {
    entry.value.entries().ok_or_else(|| entry.error(format!("must be a mapping; put lines such as {example} under it")))
}
