//! Asks EVE-NG and GNS3 where a lab's consoles are. It only reads. `docs/lab-servers.md` describes it.

mod directory;
mod eve;
mod gns3;
mod http;
mod listing;

pub use directory::{Directory, Servers};
pub use http::Server;
pub use listing::{ListedNode, Listing, Port};
