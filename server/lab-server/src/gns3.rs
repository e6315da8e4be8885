//! GNS3, versions 2 and 3. It never opens a project, nor listens to one, which would close it on leaving.

use std::net::IpAddr;

use eve_iac_engine::{Code, Fault};
use reqwest::StatusCode;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::http::{Http, Reply, number, segment};
use crate::listing::{ListedNode, Listing, Port, quoted, some};

#[derive(Default)]
pub(crate) enum Gns3Session {
    #[default]
    None,
    /// Credentials, if any, go with each request.
    V2,
    V3 {
        token: String,
    },
}

impl Gns3Session {
    pub async fn list(&mut self, http: &Http<'_>, project: &str) -> Result<Listing, Fault> {
        // A user with rights to one project does not find it in the list.
        if let Ok(id) = Uuid::try_parse(project)
            && let Some(listing) = self.nodes(http, &id.to_string()).await?
        {
            return Ok(listing);
        }
        let no_list = || http.server.fault(Code::InvalidLab, "answered 404 Not Found, unlike its API; check the `url`");
        let projects = self.get_list(http, "projects").await?.ok_or_else(no_list)?;
        let found = projects.iter().find(|each| each["project_id"] == project || each["name"] == project);
        let Some(id) = found.and_then(|found| found["project_id"].as_str()) else {
            let names: Vec<_> = projects.iter().filter_map(|each| each["name"].as_str()).collect();
            let others = if names.is_empty() { "none".to_owned() } else { some(&names) };
            let by_id = if matches!(self, Self::V3 { .. }) {
                ". A user with rights to one project must give its id"
            } else {
                ""
            };
            let complaint =
                format!("has no project {}, but {others}; check `project` in .eve-iac.yml{by_id}", quoted(project));
            return Err(http.server.fault(Code::InvalidLab, complaint));
        };
        self.nodes(http, id).await?.ok_or_else(no_list)
    }

    async fn nodes(&mut self, http: &Http<'_>, id: &str) -> Result<Option<Listing>, Fault> {
        let nodes = self.get_list(http, &format!("projects/{}/nodes", segment(id))).await?;
        Ok(nodes.map(|nodes| Listing::new(id.to_owned(), nodes.iter().filter_map(node))))
    }

    /// `None` if the server has nothing at that path.
    async fn get_list(&mut self, http: &Http<'_>, path: &str) -> Result<Option<Vec<Value>>, Fault> {
        loop {
            let is_new = matches!(self, Self::None);
            if is_new {
                *self = Self::open(http).await?;
            }
            let request = match (&*self, &http.server.account) {
                (Self::V3 { token }, _) => http.get(&format!("v3/{path}")).bearer_auth(token),
                (_, Some(account)) => {
                    http.get(&format!("v2/{path}")).basic_auth(&account.username, Some(&account.password))
                }
                (_, None) => http.get(&format!("v2/{path}")),
            };
            let reply = match http.send(request).await? {
                Reply { status: StatusCode::OK, body: Value::Array(list), .. } => return Ok(Some(list)),
                reply => reply,
            };
            // The token may have expired, or the server been upgraded.
            *self = Self::None;
            match reply.status {
                StatusCode::UNAUTHORIZED | StatusCode::NOT_FOUND if !is_new => {}
                StatusCode::NOT_FOUND if !reply.body.is_null() => return Ok(None),
                StatusCode::UNAUTHORIZED => return Err(http.server.rejected()),
                StatusCode::FORBIDDEN => {
                    let complaint =
                        "does not let this user see the project; check `project`, or use another `username`";
                    return Err(http.server.fault(Code::AuthRequired, complaint));
                }
                _ => return Err(http.server.unexpected(&reply)),
            }
        }
    }

    async fn open(http: &Http<'_>) -> Result<Self, Fault> {
        if http.send(http.get("v3/version")).await?.body["version"].as_str().is_none() {
            return Ok(Self::V2);
        }
        let account = http.server.account.as_ref().ok_or_else(|| http.server.rejected())?;
        let body = json!({"username": account.username, "password": account.password});
        let reply = http.send(http.post("v3/access/users/authenticate", &body)).await?;
        match reply.body["access_token"].as_str() {
            Some(token) => Ok(Self::V3 { token: token.to_owned() }),
            None if reply.status == StatusCode::UNAUTHORIZED => Err(http.server.rejected()),
            None => Err(http.server.unexpected(&reply)),
        }
    }
}

fn node(node: &Value) -> Option<ListedNode> {
    let number = number(&node["console"]).and_then(|port| u16::try_from(port).ok()).filter(|&port| port != 0);
    let port = match node["console_type"].as_str().unwrap_or("none") {
        "telnet" => number.map_or(Port::Unassigned, Port::Telnet),
        other => Port::Other(other.to_owned()),
    };
    let host = node["console_host"].as_str().filter(|host| !means_itself(host)).map(str::to_owned);
    // A closed project's nodes have no status.
    let (running, kind) = (node["status"] == "started", node["node_type"].as_str().unwrap_or_default().to_owned());
    Some(ListedNode { name: node["name"].as_str()?.to_owned(), running, kind, host, port })
}

/// The server's loopback is not ours.
fn means_itself(host: &str) -> bool {
    let address = host.parse::<IpAddr>().map(|address| address.to_canonical());
    ["", "localhost"].contains(&host) || address.is_ok_and(|address| address.is_unspecified() || address.is_loopback())
}
