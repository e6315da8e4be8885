//! One task per console. It joins the engine to a transport and a clock, and takes calls from a mailbox.

mod endpoint;
mod line;
mod registry;
mod task;
mod transport;

pub use registry::{HubStatus, Hubs, Served, Stopped};
