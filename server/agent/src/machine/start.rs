//! A caller's one way to a guest, past the checks of access and into the log of writes.

use eve_iac_api::{Error, ErrorCode, MachineTarget};
use eve_iac_guest_protocol::{Order, Request};

use super::checks::{self, invalid};
use crate::caller::{Caller, find};
use crate::guests::{GuestCall, printable};
use crate::labs::lab_error;

impl Caller {
    pub async fn start(&self, machine: Option<MachineTarget>, order: Order) -> Result<GuestCall, Error> {
        let machine = machine.ok_or_else(|| invalid("the request has no `machine`; give its `lab` and `node`"))?;
        // A name that a script forgot to set must not mean root.
        if machine.login.as_deref() == Some("") {
            return Err(invalid("`login` is empty; name a user of the guest, or leave it out"));
        }
        let user = checks::name("login", machine.login.unwrap_or_default())?;
        let lab = self.lab(machine.lab, Some(&machine.node)).await?;
        let node = find(&lab, Some(&machine.node))?;
        let guest = node.guest.as_deref().ok_or_else(|| {
            let advice = "give it one, as unix:PATH or command:PROGRAM, or use `console exec`";
            Error::new(ErrorCode::NoGuestAgent, format!("node {:?} has no `guest`; {advice}", node.key))
        })?;
        self.access.may_use_local(node.origin, "a `guest`")?;
        let guest = guest.as_ref().map_err(lab_error)?;
        if let Some(what) = described(&order) {
            let who = self.access.label(&self.owner);
            tracing::info!(target: "eve_iac::write", ?who, pid = self.pid, lab = ?node.lab, node = ?node.key, login = ?user, ?what);
        }
        let call = self.agent.guests.call(guest, Request { user, order: Some(order) }, &self.agent.stop).await;
        call.map_err(|error| Error { message: self.access.concealed(error.message, &node.expansions), ..error })
    }
}

/// With no arguments and no keys, which may be secrets.
#[deny(clippy::wildcard_enum_match_arm)]
fn described(order: &Order) -> Option<String> {
    Some(printable(&match order {
        Order::Exec(exec) => format!("machine exec {}", exec.program.split(' ').next().unwrap_or_default()),
        Order::Write(file) => format!("machine copy-to {}", file.path),
        Order::Read(path) => format!("machine copy-from {path}"),
        Order::Terminal(_) => "machine terminal".to_owned(),
        Order::Ping(()) | Order::Stats(()) => return None,
        // These go on with a call whose start was logged.
        Order::Data(_) | Order::Sha256(_) | Order::Resize(_) | Order::HangUp(()) => return None,
    }))
}
