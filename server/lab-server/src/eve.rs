//! EVE-NG, Community and Pro.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use eve_iac_engine::{Code, Fault};
use reqwest::header::{COOKIE, HeaderValue, SET_COOKIE};
use reqwest::{RequestBuilder, StatusCode};
use serde_json::{Value, json};

use crate::http::{Http, Reply, number, segment};
use crate::listing::{ListedNode, Listing, Port, quoted};

/// A user has one session, and each login ends the one before, so it is kept for as long as it works.
#[derive(Default)]
pub(crate) struct EveSession {
    cookies: Option<HeaderValue>,
}

impl EveSession {
    pub async fn list(&mut self, http: &Http<'_>, lab: &str) -> Result<Listing, Fault> {
        let path = format!("api/labs{}/nodes", lab.split('/').map(segment).collect::<Vec<_>>().join("/"));
        let reply = loop {
            let is_new = self.cookies.is_none();
            let cookies = match &self.cookies {
                Some(cookies) => cookies,
                None => self.cookies.insert(log_in(http).await?),
            };
            let reply = send(http, http.get(&path).header(COOKIE, cookies)).await?;
            // Versions differ in the HTTP status of a dead session, but not in this word.
            if reply.body["status"] != "unauthorized" {
                break reply;
            }
            self.cookies = None;
            if is_new {
                let complaint = "ended the session at once, as it does when the user logs in elsewhere; try again";
                return Err(http.server.fault(Code::ConnectFailed, complaint));
            }
        };
        listing(http, lab, &reply)
    }
}

/// With its database down, the server says `fail` to everything, as it does to a wrong password or a missing lab.
async fn send(http: &Http<'_>, request: RequestBuilder) -> Result<Reply, Fault> {
    let reply = http.send(request).await?;
    if reply.status.is_server_error() { Err(http.server.unexpected(&reply)) } else { Ok(reply) }
}

async fn log_in(http: &Http<'_>) -> Result<HeaderValue, Fault> {
    let account = http.server.account.as_ref().ok_or_else(|| http.server.rejected())?;
    // Without `html5`, a console's URL may be a link to the browser's terminal.
    let body = json!({"username": account.username, "password": account.password, "html5": "-1"});
    let reply = send(http, http.post("api/auth/login", &body)).await?;
    match reply.body["status"].as_str() {
        Some("success") => {}
        Some("fail" | "unauthorized" | "forbidden") if reply.status != StatusCode::NOT_FOUND => {
            return Err(http.server.rejected());
        }
        _ => return Err(http.server.unexpected(&reply)),
    }
    let set = reply.headers.get_all(SET_COOKIE).iter().filter_map(|cookie| cookie.to_str().ok()?.split(';').next());
    let cookies = HeaderValue::from_str(&set.collect::<Vec<_>>().join("; ")).ok().filter(|all| !all.is_empty());
    let mut cookies = cookies.ok_or_else(|| http.server.unexpected(&reply))?;
    cookies.set_sensitive(true);
    Ok(cookies)
}

fn listing(http: &Http, lab: &str, reply: &Reply) -> Result<Listing, Fault> {
    let mut nodes: Vec<_> = match (reply.body["status"].as_str(), &reply.body["data"]) {
        (Some("success"), Value::Object(by_id)) => by_id.values().collect(),
        // PHP writes a list where the ids happen to count from 0, and for an empty lab.
        (Some("success"), Value::Array(nodes)) => nodes.iter().collect(),
        (Some("forbidden"), _) => {
            let complaint = format!("does not let this user open {}; use another `username`", quoted(lab));
            return Err(http.server.fault(Code::AuthRequired, complaint));
        }
        (Some("fail"), _) => {
            let complaint = format!("has no lab {} that it can open; check `lab` in .eve-iac.yml", quoted(lab));
            return Err(http.server.fault(Code::InvalidLab, complaint));
        }
        _ => return Err(http.server.unexpected(reply)),
    };
    nodes.sort_by_key(|node| number(&node["id"]));
    Ok(Listing::new(lab.to_owned(), nodes.into_iter().filter_map(node)))
}

fn node(node: &Value) -> Option<ListedNode> {
    // 0 and 1 are stopped, 2 and 3 running; the odd ones are locked.
    let running = matches!(number(&node["status"]), Some(2 | 3));
    let port = port(node["console"].as_str().unwrap_or_default(), node["url"].as_str().unwrap_or_default());
    // The URL's host is only the web server's name for itself.
    let kind = node["type"].as_str().unwrap_or_default().to_owned();
    Some(ListedNode { name: node["name"].as_str()?.to_owned(), running, kind, host: None, port })
}

fn port(console: &str, url: &str) -> Port {
    let digits = match (url.split_once("/client/"), url.split_once("://")) {
        (Some(_), _) if !["", "telnet"].contains(&console) => return Port::Other(console.to_owned()),
        (Some((_, link)), _) => browser_link_port(link),
        (None, Some(("telnet", address))) => address.trim_end_matches('/').rsplit(':').next().map(str::to_owned),
        (None, Some((scheme, _))) => return Port::Other(scheme.to_owned()),
        (None, None) if !["", "telnet"].contains(&console) => return Port::Other(console.to_owned()),
        (None, None) => None,
    };
    digits.and_then(|digits| digits.parse().ok()).filter(|&port| port != 0).map_or(Port::Unassigned, Port::Telnet)
}

/// For a user whom the server holds to HTML5 consoles. The link starts with the port and a NUL, in base64.
fn browser_link_port(link: &str) -> Option<String> {
    let decoded = BASE64_STANDARD_NO_PAD.decode(link.split(['?', '=']).next()?).ok()?;
    String::from_utf8(decoded.split(|&byte| byte == 0).next()?.to_vec()).ok()
}
