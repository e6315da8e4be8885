//! A small IOS-like simulated router, for the demo, tests and benchmarks. It forwards no packets.
//!
//! The router itself has no I/O and no clock; [`serve`] and [`serve_telnet`] put it on a byte stream.

mod clock;
mod commands;
mod config;
mod device;
mod driver;
mod grammar;
mod keyboard;
mod listing;
mod ping;
mod router;
mod screen;
mod telnet;

pub use driver::{serve, serve_telnet};

/// How a router starts. It has no `Debug`, because it holds a secret.
#[derive(Clone)]
pub struct Options {
    /// The name in the prompt.
    pub hostname: String,
    /// Whether to print the boot text and wait for Enter, or start straight at the user prompt.
    pub boot: bool,
    /// What `enable` asks for. With `None` it asks nothing.
    pub enable_secret: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { hostname: "Router".into(), boot: true, enable_secret: Some("example-placeholder".into()) }
    }
}
