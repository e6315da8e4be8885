//! `MachineService`.

mod caller;
mod checks;
mod copy;
mod dial;
mod exec;
mod guests;
mod handshake;
mod link;
mod stats;
mod terminal;

use std::sync::Arc;

use caller::Caller;
use eve_iac_api::machine_service_server::MachineService;
use eve_iac_api::*;
use futures_util::stream::{BoxStream, StreamExt, TryStreamExt};
use guests::Guests;
use terminal::Terminals;
use tonic::{Request, Response, Status, Streaming};

use crate::access::Access;
use crate::config::Limits;
use crate::console::wire;
use crate::state::Agent;

type Reply<T> = Result<Response<T>, Status>;

pub struct Machines {
    pub guests: Guests,
    pub terminals: Terminals,
}

impl Machines {
    pub fn new(limits: &Limits) -> Self {
        Self { guests: Guests::new(limits.guests), terminals: Terminals::default() }
    }
}

pub struct MachineCalls(pub Arc<Agent>);

impl MachineCalls {
    /// All but the stats can change a guest or read its secrets, and so need the operate role.
    fn operator<T>(&self, request: &Request<T>) -> Result<Caller, Error> {
        let caller = self.observer(request);
        caller.access.may_write()?;
        Ok(caller)
    }

    /// A stop also ends every link and terminal, which must not be blamed on the guest.
    async fn unless_stopped<T>(&self, call: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        let outcome = call.await;
        if self.0.stop.is_cancelled() { Err(wire::stopped()) } else { outcome }
    }

    fn observer<T>(&self, request: &Request<T>) -> Caller {
        Caller::new(self.0.clone(), Access::of(request), request.metadata())
    }
}

#[tonic::async_trait]
impl MachineService for MachineCalls {
    async fn exec_machine(&self, request: Request<ExecMachineRequest>) -> Reply<MachineExecResult> {
        let (caller, measure) = (self.operator(&request)?, self.0.metrics.begin("machine_exec"));
        let outcome = self.unless_stopped(caller.exec(request.into_inner())).await;
        measure.end(outcome.as_ref().map_or_else(Some, |result| result.error.as_ref()).map(Error::code));
        Ok(outcome?.into())
    }

    async fn copy_to_machine(&self, request: Request<Streaming<CopyToMachineRequest>>) -> Reply<CopiedFile> {
        Ok(self.unless_stopped(self.operator(&request)?.copy_to(request.into_inner())).await?.into())
    }

    type CopyFromMachineStream = BoxStream<'static, Result<CopyFromMachineResponse, Status>>;

    async fn copy_from_machine(&self, request: Request<CopyFromMachineRequest>) -> Reply<Self::CopyFromMachineStream> {
        Ok(self.operator(&request)?.copy_from(request.into_inner()).await?.err_into().boxed().into())
    }

    async fn get_machine_stats(&self, request: Request<GetMachineStatsRequest>) -> Reply<GuestStats> {
        Ok(self.observer(&request).stats(request.into_inner()).await?.into())
    }

    type OpenMachineTerminalStream = BoxStream<'static, Result<OpenMachineTerminalResponse, Status>>;

    async fn open_machine_terminal(
        &self,
        request: Request<OpenMachineTerminalRequest>,
    ) -> Reply<Self::OpenMachineTerminalStream> {
        Ok(self.operator(&request)?.open_terminal(request.into_inner()).await?.err_into().boxed().into())
    }

    async fn send_machine_terminal(
        &self,
        request: Request<SendMachineTerminalRequest>,
    ) -> Reply<SendMachineTerminalResponse> {
        Ok(self.unless_stopped(self.operator(&request)?.send_keys(request.into_inner())).await?.into())
    }

    async fn expect_machine_terminal(
        &self,
        request: Request<ExpectMachineTerminalRequest>,
    ) -> Reply<ExpectMachineTerminalResponse> {
        Ok(self.unless_stopped(self.operator(&request)?.expect(request.into_inner())).await?.into())
    }

    async fn read_machine_terminal(
        &self,
        request: Request<ReadMachineTerminalRequest>,
    ) -> Reply<ReadMachineTerminalResponse> {
        Ok(self.operator(&request)?.read(request.into_inner()).await?.into())
    }

    async fn resize_machine_terminal(
        &self,
        request: Request<ResizeMachineTerminalRequest>,
    ) -> Reply<ResizeMachineTerminalResponse> {
        Ok(self.operator(&request)?.resize(request.into_inner()).await?.into())
    }

    async fn close_machine_terminal(
        &self,
        request: Request<CloseMachineTerminalRequest>,
    ) -> Reply<CloseMachineTerminalResponse> {
        Ok(self.operator(&request)?.close(request.into_inner()).await?.into())
    }
}
