//! What a server says about one lab.

use std::collections::HashMap;

use eve_iac_engine::{Code, Fault, head};
use eve_iac_lab::MAX_NODES;

const MAX_NAME_BYTES: usize = 256;
const MAX_NAMED: usize = 8;

pub struct Listing {
    /// The same however the lab was named.
    pub lab_id: String,
    /// In the server's order, each once.
    names: Vec<String>,
    nodes: HashMap<String, Vec<ListedNode>>,
}

pub struct ListedNode {
    pub name: String,
    pub running: bool,
    /// The emulator, such as `qemu` or `vpcs`, or empty.
    pub kind: String,
    /// `None` is the server's own.
    pub host: Option<String>,
    pub port: Port,
}

pub enum Port {
    Telnet(u16),
    /// As on a stopped node, where ports are given out at the start.
    Unassigned,
    /// A console of this other type.
    Other(String),
}

impl Listing {
    pub(crate) fn new(lab_id: String, listed: impl Iterator<Item = ListedNode>) -> Self {
        let (mut names, mut nodes) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for node in listed.filter(|node| (1..=MAX_NAME_BYTES).contains(&node.name.len())).take(MAX_NODES) {
            let namesakes = nodes.entry(node.name.clone()).or_default();
            if namesakes.is_empty() {
                names.push(node.name.clone());
            }
            namesakes.push(node);
        }
        Self { lab_id, names, nodes }
    }

    pub fn names(&self) -> Result<&[String], Fault> {
        if self.names.is_empty() {
            return Err(Fault::new(Code::InvalidLab, "the lab on the server has no nodes; add some there"));
        }
        Ok(&self.names)
    }

    /// A node with a console that can be used once it runs.
    pub fn find(&self, name: &str) -> Result<&ListedNode, Fault> {
        let shown = quoted(name);
        match self.nodes.get(name).map_or(&[][..], Vec::as_slice) {
            [] => {
                let message = format!("the server's lab has no node {shown}; its nodes are {}", some(self.names()?));
                Err(Fault::new(Code::NodeNotFound, format!("{message}; give one of those as the node's `name`")))
            }
            [ListedNode { port: Port::Other(kind), .. }] => {
                let message =
                    format!("the console of {shown} is of type {}; set it to telnet on the server", quoted(kind));
                Err(Fault::new(Code::Unsupported, message))
            }
            [node] => Ok(node),
            _ => Err(Fault::new(Code::InvalidLab, format!("the server's lab has several nodes {shown}; rename them"))),
        }
    }
}

/// A server's text, made short and safe for a terminal.
pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", head(text, MAX_NAME_BYTES))
}

pub(crate) fn some(names: &[impl AsRef<str>]) -> String {
    let shown: Vec<_> = names.iter().take(MAX_NAMED).map(|name| quoted(name.as_ref())).collect();
    shown.join(", ") + if names.len() > MAX_NAMED { " and more" } else { "" }
}
