//! JSON over HTTP, to one server at addresses that have been checked.

use std::iter::successors;
use std::net::SocketAddr;

use eve_iac_engine::{Code, Fault};
use eve_iac_lab::{Account, ServerKind, Trust};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::{Client, RequestBuilder, StatusCode, redirect};
use serde_json::Value;
use url::Url;

const MAX_REPLY_BYTES: usize = 16 << 20;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// A server, and who we are to it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Server {
    pub kind: ServerKind,
    pub url: Url,
    /// The only ones that are dialled: the URL's host is not resolved again.
    pub addresses: Vec<SocketAddr>,
    pub account: Option<Account>,
    pub trust: Option<Trust>,
}

pub(crate) struct Http<'a> {
    pub server: &'a Server,
    pub client: &'a Client,
}

pub(crate) struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// Null unless it is JSON.
    pub body: Value,
}

impl Server {
    /// A fault that starts with the server's name.
    pub(crate) fn fault(&self, code: Code, complaint: impl AsRef<str>) -> Fault {
        let url = self.url.as_str().trim_end_matches('/');
        Fault::new(code, format!("{} at {url} {}", self.kind.product(), complaint.as_ref()))
    }

    pub(crate) fn rejected(&self) -> Fault {
        let complaint = if self.account.is_some() { "rejected the login; check" } else { "wants a login; set" };
        let place = format!("under `{}` in .eve-iac.yml or in the agent's configuration", self.kind.key());
        self.fault(Code::AuthRequired, format!("{complaint} `username` and `password` {place}"))
    }

    /// The body is never quoted: it may repeat what was sent.
    pub(crate) fn unexpected(&self, reply: &Reply) -> Fault {
        let status = reply.status;
        let page = if reply.body.is_null() { " with a page that is not JSON" } else { "" };
        if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
            self.fault(Code::ConnectFailed, format!("answered {status}{page}; check the server and try again"))
        } else {
            self.fault(Code::InvalidLab, format!("answered {status}{page}, unlike its API; check the `url`"))
        }
    }

    pub(crate) fn client(&self) -> Result<Client, Fault> {
        let provider = eve_iac_trust::provider();
        let mut builder = Client::builder().no_proxy().redirect(redirect::Policy::none()).pool_max_idle_per_host(0);
        if let Some(name) = self.url.domain() {
            builder = builder.resolve_to_addrs(name, &self.addresses);
        }
        builder = match &self.trust {
            // With no redirects, plain HTTP needs no certificates, and the system may have none.
            _ if self.url.scheme() == "http" => builder.tls_certs_only([]),
            None => builder,
            Some(Trust::Any) => builder.tls_danger_accept_invalid_certs(true),
            Some(Trust::CaFile(path)) => {
                let verifier = eve_iac_trust::ca_file(path)
                    .map_err(|cause| Fault::new(Code::InvalidLab, format!("{cause}; check `ca_file`")))?;
                let tls = rustls::ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
                let tls = tls
                    .map_err(|error| self.unreachable(&error))?
                    .dangerous()
                    .with_custom_certificate_verifier(verifier);
                builder.tls_backend_preconfigured(tls.with_no_client_auth())
            }
        };
        builder.build().map_err(|error| self.unreachable(&error))
    }

    fn unreachable(&self, first: &(dyn std::error::Error + 'static)) -> Fault {
        let cause = successors(Some(first), |error| error.source()).last().unwrap_or(first).to_string();
        if cause.contains("certificate") {
            let advice = "give its certificate as `ca_file`, or set `verify_tls: false`";
            return self.fault(Code::InvalidLab, format!("is not trusted ({cause}); {advice}"));
        }
        self.fault(Code::ConnectFailed, format!("cannot be reached: {cause}; check that it runs, and the `url`"))
    }
}

impl Http<'_> {
    pub fn get(&self, path: &str) -> RequestBuilder {
        self.client.get(format!("{}{path}", self.server.url))
    }

    pub fn post(&self, path: &str, body: &Value) -> RequestBuilder {
        let request = self.client.post(format!("{}{path}", self.server.url));
        request.header(CONTENT_TYPE, "application/json").body(body.to_string())
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Reply, Fault> {
        let unreachable = |error| self.server.unreachable(&error);
        let mut response = request.send().await.map_err(unreachable)?;
        if response.status().is_redirection() {
            let complaint = "redirects elsewhere, which is not followed; give the final `url`, which may be https://";
            return Err(self.server.fault(Code::InvalidLab, complaint));
        }
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_REPLY_BYTES {
                let complaint = format!("sent more than {} MiB; check the `url`", MAX_REPLY_BYTES >> 20);
                return Err(self.server.fault(Code::InvalidLab, complaint));
            }
        }
        let body = serde_json::from_slice(&body).unwrap_or_default();
        Ok(Reply { status: response.status(), headers: std::mem::take(response.headers_mut()), body })
    }
}

/// Text as one segment of a path.
pub(crate) fn segment(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

/// Servers send some numbers as text.
pub(crate) fn number(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}
