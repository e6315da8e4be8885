//! Callers that leave.

#![allow(clippy::unwrap_used)]

use std::pin::pin;
use std::task::{Context, Waker};
use std::time::Duration;

use eve_iac_engine::*;
use eve_iac_hub::{HubLimits, Hubs};

fn call(request: Request) -> Call {
    Call { request, session: None, owner: String::new(), token: None, settings: Default::default(), wake: true }
}

fn exec(command: &str) -> Call {
    let (command, timeout) = (command.to_owned(), Duration::from_secs(60));
    call(Request::Exec(ExecRequest { command, timeout, max_output_bytes: 4096, ..ExecRequest::default() }))
}

#[tokio::test]
async fn a_call_that_is_cancelled_before_its_hub_takes_it_is_never_typed() {
    let limits = HubLimits { hubs: 1, calls: 8, each: Capacity::default() };
    let hubs = Hubs::new(Dialects::built_in(), Budget::new(1 << 20), limits, None);
    let console = eve_iac_lab::Console::Sim { lab: String::new(), node: String::new() };
    let endpoint = hubs.resolver.resolve(&console).await.unwrap();
    let reply = async |call| hubs.call(endpoint.clone(), call).await.unwrap().reply;
    assert_eq!(reply(exec("show clock")).await.fault, None);

    assert!(pin!(reply(exec("show users"))).poll(&mut Context::from_waker(Waker::noop())).is_pending());

    assert_eq!(reply(exec("show version")).await.fault, None);
    let history = reply(call(Request::History { max_bytes: RING_BYTES, after_seq: None })).await;
    let Body::History(history) = history.body else { panic!("no history") };
    let text = String::from_utf8_lossy(&history.data);
    assert_eq!((text.contains("show users"), text.contains("show version")), (false, true));
}
