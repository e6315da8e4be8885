//! `ConsoleService`.

mod attach;
mod audit;
pub mod call;
mod exec;
mod follow;
mod guard;
mod listing;
mod many;
mod marks;
mod read;
mod ready;
mod reconnect;
mod run;
mod sequence;
mod sessions;
mod steps;
mod streams;
mod until;

use std::sync::Arc;

use eve_iac_api::console_service_server::ConsoleService;
use eve_iac_api::*;
use futures_util::stream::{BoxStream, StreamExt, TryStreamExt};
use tonic::{Request, Status, Streaming};

pub use self::call::Prepared;
use crate::caller::Caller;
use crate::state::Agent;
use crate::wire::Reply;

pub struct Consoles(pub Arc<Agent>);

impl Consoles {
    fn caller<T>(&self, request: &Request<T>) -> Caller {
        Caller::of(request, &self.0)
    }
}

#[tonic::async_trait]
impl ConsoleService for Consoles {
    async fn exec_console(&self, request: Request<ExecConsoleRequest>) -> Reply<ExecResult> {
        Ok(self.caller(&request).exec(request.into_inner()).await?.into())
    }

    type FollowConsoleExecStream = BoxStream<'static, Result<FollowConsoleExecResponse, Status>>;

    async fn follow_console_exec(&self, request: Request<ExecConsoleRequest>) -> Reply<Self::FollowConsoleExecStream> {
        Ok(self.caller(&request).follow(request.into_inner()).await?.err_into().boxed().into())
    }

    async fn exec_console_all(&self, request: Request<ExecConsoleAllRequest>) -> Reply<ExecConsoleAllResponse> {
        Ok(self.caller(&request).exec_all(request.into_inner()).await?.into())
    }

    async fn exec_console_until(&self, request: Request<ExecConsoleUntilRequest>) -> Reply<ExecResult> {
        Ok(self.caller(&request).exec_until(request.into_inner()).await?.into())
    }

    async fn collect_console_command(&self, request: Request<CollectConsoleCommandRequest>) -> Reply<ExecResult> {
        Ok(self.caller(&request).collect(request.into_inner()).await?.into())
    }

    async fn reconnect_console(&self, request: Request<ReconnectConsoleRequest>) -> Reply<ReconnectConsoleResponse> {
        Ok(self.caller(&request).reconnect(request.into_inner()).await?.into())
    }

    async fn exec_console_many(&self, request: Request<ExecConsoleManyRequest>) -> Reply<ExecConsoleManyResponse> {
        Ok(self.caller(&request).exec_many(request.into_inner()).await?.into())
    }

    type ExecConsoleEachStream = BoxStream<'static, Result<ExecConsoleEachResponse, Status>>;

    async fn exec_console_each(&self, request: Request<ExecConsoleManyRequest>) -> Reply<Self::ExecConsoleEachStream> {
        Ok(self.caller(&request).exec_each(request.into_inner()).await?.err_into().boxed().into())
    }

    async fn wait_console(&self, request: Request<WaitConsoleRequest>) -> Reply<WaitConsoleResponse> {
        Ok(self.caller(&request).wait(request.into_inner()).await?.into())
    }

    async fn run_console(&self, request: Request<RunConsoleRequest>) -> Reply<RunConsoleResponse> {
        Ok(self.caller(&request).run(request.into_inner()).await?.into())
    }

    async fn get_console_history(
        &self,
        request: Request<GetConsoleHistoryRequest>,
    ) -> Reply<GetConsoleHistoryResponse> {
        Ok(self.caller(&request).history(request.into_inner()).await?.into())
    }

    async fn open_console_session(
        &self,
        request: Request<OpenConsoleSessionRequest>,
    ) -> Reply<OpenConsoleSessionResponse> {
        Ok(self.caller(&request).open_session(request.into_inner()).await?.into())
    }

    async fn close_console_session(
        &self,
        request: Request<CloseConsoleSessionRequest>,
    ) -> Reply<CloseConsoleSessionResponse> {
        Ok(self.caller(&request).close_session(request.into_inner()).await?.into())
    }

    async fn list_console_sessions(
        &self,
        request: Request<ListConsoleSessionsRequest>,
    ) -> Reply<ListConsoleSessionsResponse> {
        Ok(self.caller(&request).list_sessions(request.into_inner()).await?.into())
    }

    async fn list_nodes(&self, request: Request<ListNodesRequest>) -> Reply<ListNodesResponse> {
        Ok(self.caller(&request).list_nodes(request.into_inner()).await?.into())
    }

    type WatchConsoleStream = BoxStream<'static, Result<ConsoleEvent, Status>>;

    async fn watch_console(&self, request: Request<WatchConsoleRequest>) -> Reply<Self::WatchConsoleStream> {
        Ok(self.caller(&request).watch(request.into_inner()).await?.err_into().boxed().into())
    }

    type AttachConsoleStream = BoxStream<'static, Result<ConsoleEvent, Status>>;

    async fn attach_console(
        &self,
        request: Request<Streaming<AttachConsoleRequest>>,
    ) -> Reply<Self::AttachConsoleStream> {
        Ok(self.caller(&request).attach(request.into_inner()).await?.err_into().boxed().into())
    }

    async fn wait_console_ready(&self, request: Request<WaitConsoleReadyRequest>) -> Reply<WaitConsoleReadyResponse> {
        Ok(self.caller(&request).ready(request.into_inner()).await?.into())
    }

    type WaitConsoleReadyEachStream = BoxStream<'static, Result<WaitConsoleReadyEachResponse, Status>>;

    async fn wait_console_ready_each(
        &self,
        request: Request<WaitConsoleReadyRequest>,
    ) -> Reply<Self::WaitConsoleReadyEachStream> {
        Ok(self.caller(&request).ready_each(request.into_inner()).await?.err_into().boxed().into())
    }
}
