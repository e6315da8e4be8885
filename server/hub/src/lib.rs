//! One task per console. It joins the engine to a transport and a clock, and takes calls from a mailbox.

mod aside;
mod call;
mod endpoint;
mod entry;
mod feed;
mod files;
mod line;
mod listed;
mod mailbox;
mod peer;
mod record;
mod recording;
mod registry;
mod table;
mod task;
mod transport;
mod unfinished;

pub use aside::aside;
pub use call::{Ending, Followed, Following, Keyboard, Stopped, Stream};
pub use endpoint::{Endpoint, Resolver, Usage};
pub use mailbox::Typed;
pub use record::{Mark, Record, Records, Subject};
pub use registry::{HubLimits, HubStatus, Hubs, Served};
pub use unfinished::Notebook;
