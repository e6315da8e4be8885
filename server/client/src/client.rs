//! One typed method for each RPC.

use std::io::{Write, stderr};
use std::sync::{Arc, Once};

use eve_iac_api::agent_service_client::AgentServiceClient;
use eve_iac_api::config_service_client::ConfigServiceClient;
use eve_iac_api::console_service_client::ConsoleServiceClient;
use eve_iac_api::*;
use secrecy::{ExposeSecret, SecretString};
use tokio_stream::{Stream, StreamExt};
use tonic::metadata::{AsciiMetadataValue, MetadataMap};
use tonic::transport::Channel;
use tonic::{Request, Response, Status, Streaming};

use crate::channel::{self, call_error};
use crate::{Address, Options, lab_key};

const MAX_OWNER_BYTES: usize = 128;

/// A connection to an agent. Clones share it, and their calls run at once.
///
/// `Err` is a request that was refused or an agent that is gone. What happened on a console is in the result's `ok`
/// and `error`. No call is ever retried.
#[derive(Clone, Debug)]
pub struct Client {
    pub(crate) channel: Channel,
    address: Address,
    headers: MetadataMap,
    version_reported: Arc<Once>,
}

macro_rules! calls {
    ($service:ident: $($(#[$doc:meta])* $name:ident($request:ty) -> $response:ty;)*) => {$(
        $(#[$doc])*
        pub async fn $name(&self, message: $request) -> Result<$response, Error> {
            let request = self.request(message.lab.as_ref().map(lab_key), message);
            self.reply(self.$service().$name(request).await)
        }
    )*};
}

macro_rules! streams {
    ($service:ident: $($(#[$doc:meta])* $name:ident($request:ty) -> $item:ty;)*) => {$(
        $(#[$doc])*
        pub async fn $name(&self, message: $request) -> Result<Replies<$item>, Error> {
            let request = self.request(message.lab.as_ref().map(lab_key), message);
            self.reply(self.$service().$name(request).await).map(Replies)
        }
    )*};
}

impl Client {
    /// Connects to the agent that the environment names, else to the user's own, which it starts if need be.
    pub async fn connect() -> Result<Self, Error> {
        Self::connect_with(Options::from_env()?).await
    }

    /// Connects as `options` say.
    pub async fn connect_with(options: Options) -> Result<Self, Error> {
        let headers = headers(&options)?;
        let channel = channel::open(&options).await?;
        Ok(Self { channel, address: options.agent_address(), headers, version_reported: Arc::new(Once::new()) })
    }

    /// Where the agent listens.
    pub fn address(&self) -> &Address {
        &self.address
    }

    calls! { consoles:
        /// Runs one command and returns its output when the prompt returns.
        exec_console(ExecConsoleRequest) -> ExecResult;
        /// Runs several commands on one node, in one turn.
        exec_console_all(ExecConsoleAllRequest) -> ExecConsoleAllResponse;
        /// Repeats a read-only command until its output matches.
        exec_console_until(ExecConsoleUntilRequest) -> ExecResult;
        /// Waits for a command that an earlier call sent, and returns its result.
        collect_console_command(CollectConsoleCommandRequest) -> ExecResult;
        /// Drops the connection to a console, and dials again.
        reconnect_console(ReconnectConsoleRequest) -> ReconnectConsoleResponse;
        /// Runs read-only commands on several nodes at once.
        exec_console_many(ExecConsoleManyRequest) -> ExecConsoleManyResponse;
        /// Waits for a pattern, first in the history and then in live output.
        wait_console(WaitConsoleRequest) -> WaitConsoleResponse;
        /// Walks through expect and send steps.
        run_console(RunConsoleRequest) -> RunConsoleResponse;
        /// Takes a lease on a console.
        open_console_session(OpenConsoleSessionRequest) -> OpenConsoleSessionResponse;
        /// Ends a lease.
        close_console_session(CloseConsoleSessionRequest) -> CloseConsoleSessionResponse;
        /// Lists the leases on the lab's consoles.
        list_console_sessions(ListConsoleSessionsRequest) -> ListConsoleSessionsResponse;
        /// Lists the lab's nodes in file order.
        list_nodes(ListNodesRequest) -> ListNodesResponse;
        /// Waits until each node is at a usable prompt.
        wait_console_ready(WaitConsoleReadyRequest) -> WaitConsoleReadyResponse;
    }

    /// Returns the last bytes that the console printed, or its screen. It never dials.
    pub async fn get_console_history(
        &self,
        message: GetConsoleHistoryRequest,
    ) -> Result<GetConsoleHistoryResponse, Error> {
        let is_for_screen = message.screen;
        let request = self.request(message.lab.as_ref().map(lab_key), message);
        let history = self.reply(self.consoles().get_console_history(request).await)?;
        // An older agent ignores `screen`, and its history must not pass for one.
        if is_for_screen && history.ok && history.cursor_row == 0 {
            let message = "this agent is too old to give a screen; upgrade it, or restart it with `eve-iac agent stop`";
            return Err(Error::new(ErrorCode::Unsupported, message));
        }
        Ok(history)
    }

    streams! { consoles:
        /// The same as [`Self::exec_console`], with the output as its lines are finished.
        follow_console_exec(ExecConsoleRequest) -> FollowConsoleExecResponse;
        /// The same as [`Self::exec_console_many`], with each result as its target finishes.
        exec_console_each(ExecConsoleManyRequest) -> ExecConsoleEachResponse;
        /// The same as [`Self::wait_console_ready`], with each node's progress.
        wait_console_ready_each(WaitConsoleReadyRequest) -> WaitConsoleReadyEachResponse;
        /// Streams what a console prints.
        watch_console(WatchConsoleRequest) -> ConsoleEvent;
    }

    calls! { configs:
        /// Reads running configurations.
        get_config(GetConfigRequest) -> ConfigResponse;
        /// Says what a push would change.
        diff_config(DiffConfigRequest) -> ConfigResponse;
        /// Sends each node its source.
        push_config(PushConfigRequest) -> ConfigResponse;
    }

    streams! { configs:
        /// The same as [`Self::get_config`], with each result as its node finishes.
        get_config_each(GetConfigRequest) -> ConfigEachResponse;
        /// The same as [`Self::diff_config`], with each result as its node finishes.
        diff_config_each(DiffConfigRequest) -> ConfigEachResponse;
        /// The same as [`Self::push_config`], with each result as its node finishes.
        push_config_each(PushConfigRequest) -> ConfigEachResponse;
    }

    /// Attaches as `first` says, and then types what `keys` brings, until that ends.
    pub async fn attach_console(
        &self,
        first: AttachConsoleRequest,
        keys: impl Stream<Item = AttachConsoleRequest> + Send + 'static,
    ) -> Result<Replies<ConsoleEvent>, Error> {
        let request = self.request(first.lab.as_ref().map(lab_key), tokio_stream::once(first).chain(keys));
        self.reply(self.consoles().attach_console(request).await).map(Replies)
    }

    /// Reports the agent's version and load.
    pub async fn get_agent_status(&self) -> Result<GetAgentStatusResponse, Error> {
        self.reply(self.agent().get_agent_status(self.request(None, GetAgentStatusRequest {})).await)
    }

    /// Asks the agent to stop. [`stop_agent`](crate::stop_agent) also waits until it has.
    pub async fn stop_agent(&self) -> Result<StopAgentResponse, Error> {
        self.reply(self.agent().stop_agent(self.request(None, StopAgentRequest {})).await)
    }

    fn consoles(&self) -> ConsoleServiceClient<Channel> {
        ConsoleServiceClient::new(self.channel.clone()).max_decoding_message_size(MAX_RESPONSE_BYTES)
    }

    fn configs(&self) -> ConfigServiceClient<Channel> {
        ConfigServiceClient::new(self.channel.clone()).max_decoding_message_size(MAX_RESPONSE_BYTES)
    }

    fn agent(&self) -> AgentServiceClient<Channel> {
        AgentServiceClient::new(self.channel.clone())
    }

    pub(crate) fn request<T>(&self, lab_key: Option<String>, message: T) -> Request<T> {
        let mut headers = self.headers.clone();
        if let Some(key) = lab_key.and_then(|key| key.parse().ok()) {
            headers.insert(LAB_HEADER, key);
        }
        Request::from_parts(headers, Default::default(), message)
    }

    pub(crate) fn reply<T>(&self, reply: Result<Response<T>, Status>) -> Result<T, Error> {
        self.report_version(reply.as_ref().map_or_else(Status::metadata, Response::metadata));
        reply.map(Response::into_inner).map_err(call_error)
    }

    fn report_version(&self, headers: &MetadataMap) {
        let version = headers.get(VERSION_HEADER).and_then(|version| version.to_str().ok());
        let Some(version) = version.filter(|&version| version != VERSION) else { return };
        self.version_reported.call_once(|| {
            let _ = writeln!(
                stderr(),
                "eve-iac: the agent is version {version} and this client is {VERSION}; \
                 restart the agent (`eve-iac agent stop`) when its consoles are free"
            );
        });
    }
}

/// The messages of a call that streams. Dropping it cancels the call.
#[derive(Debug)]
pub struct Replies<T>(pub(crate) Streaming<T>);

impl<T> Replies<T> {
    /// The next message, or `None` after the last.
    pub async fn next(&mut self) -> Result<Option<T>, Error> {
        self.0.message().await.map_err(call_error)
    }
}

fn headers(options: &Options) -> Result<MetadataMap, Error> {
    let mut headers = MetadataMap::new();
    let printable = options.owner.chars().map(|c| if c.is_ascii_graphic() || c == ' ' { c } else { '?' });
    if let Ok(owner) = printable.take(MAX_OWNER_BYTES).collect::<String>().trim().parse() {
        headers.insert(OWNER_HEADER, owner);
    }
    if let Some(token) = &options.token {
        headers.insert("authorization", bearer(token)?);
    }
    Ok(headers)
}

fn bearer(token: &SecretString) -> Result<AsciiMetadataValue, Error> {
    let token = token.expose_secret().trim();
    let header = format!("Bearer {token}").parse::<AsciiMetadataValue>().ok();
    let mut header = header.filter(|_| token.bytes().all(|byte| byte.is_ascii_graphic())).ok_or_else(|| {
        Error::new(ErrorCode::InvalidArgument, "the token must be printable ASCII with no spaces; check EVE_IAC_TOKEN")
    })?;
    header.set_sensitive(true);
    Ok(header)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_token_is_sent_but_never_printed() {
        let options = Options { token: Some("hunter2\n".into()), ..Options::default() };
        let headers = headers(&options).unwrap();
        assert_eq!(headers.get("authorization").unwrap(), "Bearer hunter2");
        assert!(!format!("{headers:?} {options:?}").contains("hunter2"));
        assert!(!bearer(&"hunter2\nx".into()).unwrap_err().message.contains("hunter2"));
    }

    #[test]
    fn any_owner_fits_a_header() {
        let options = Options { owner: format!("zo\u{eb}\n{}", "x".repeat(200)), ..Options::default() };
        let owner = format!("zo??{}", "x".repeat(MAX_OWNER_BYTES - 4));
        assert_eq!(headers(&options).unwrap().get(OWNER_HEADER).unwrap(), owner.as_str());
    }
}
